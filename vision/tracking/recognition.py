"""Which game is on the table: each kind of table is followed for a while, and one pulls ahead."""

from dataclasses import replace

from referee.events import Move
from referee.games import GAMES
from referee.rulebook import Rulebook
from vision.tracking.clues import Clue, Tick
from vision.tracking.hypothesis import Terms, terms_of
from vision.tracking.search import Search

# A game is plain when its score leads all others' by this much, and so many cards show at its deal.
PLAIN_LEAD, PLAIN_DEAL = 5.0, 9
# Or else so many have gone to its centre: the first if any card was dealt face up, and the second if not.
PLAIN_PLAYS, PLAIN_PLAYS_ALONE = 2, 6
# Nor is any game plain that has no place for more face-up piles than this.
MOST_STRAYS = 2


def _table_of(terms: Terms) -> object:
    return terms.layout.centre_piles > 1, terms.layout.player_piles, terms.layout.face_up_piles


class Recognition:
    """Games whose tables look alike, as the slapping games' do, cannot be told apart."""

    def __init__(self, chosen: Terms | None) -> None:
        alike: dict[object, list[Terms]] = {}
        for game in (game for game in GAMES.values() if game.referee):
            terms = terms_of(game, None)
            alike.setdefault(_table_of(terms), []).append(terms)
        self._searches: dict[tuple[str, ...], Search] = {}
        for table, (terms, *others) in alike.items():
            if chosen and _table_of(chosen) == table:
                terms = chosen
            elif others:
                terms = replace(terms, rulebook=Rulebook(terms.layout, {}))
            self._searches[tuple(each.game.name for each in alike[table])] = Search(terms)
        self.games: tuple[str, ...] = ()
        self._faces = 0  # the face-up piles on the table

    @property
    def searches(self) -> list[Search]:
        return list(self._searches.values())

    def settle(self, clue: Clue) -> None:
        self._faces = len(clue.scene.faces) if isinstance(clue, Tick) else self._faces
        for search in self.searches:
            search.settle(clue)
        (games, first), (_, second), *_ = sorted(
            self._searches.items(), key=lambda each: -each[1].beam[0].score
        )
        leader = first.beam[0]
        if self._faces > sum(pile[-1].face_up for pile in leader.piles if pile) + MOST_STRAYS:
            return  # as while another game is being dealt
        if leader.is_playing and leader.round and leader.score - second.beam[0].score > PLAIN_LEAD:
            fair = (act for act in (*first.closed, *leader.acts) if not act.is_call)
            moves = [act.event for act in fair if isinstance(act.event, Move)]
            plays = sum(first.terms.layout.zones[int(move.target)].owner is None for move in moves)
            dealt = 0 if leader.round.is_joined else sum(top is not None for top in leader.round.founders)
            if plays >= (PLAIN_PLAYS if dealt else PLAIN_PLAYS_ALONE) or dealt >= PLAIN_DEAL:
                self.games = games
