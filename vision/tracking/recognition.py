"""Which game is on the table: each kind of table is followed for a while, and one pulls ahead."""

from dataclasses import replace

from referee.events import Move
from referee.games import GAMES
from referee.rulebook import Rulebook
from vision.tracking.clues import Clue
from vision.tracking.hypothesis import Terms, terms_of
from vision.tracking.search import Search

# A game is plain when its score leads all others' by this much, and so many cards have gone to its centre,
# or so many show at its deal.
PLAIN_LEAD, PLAIN_PLAYS, PLAIN_DEAL = 5.0, 2, 9
# In the middle of play, one game's rows look like another's, so it takes this many.
PLAIN_ROW_PLAYS = 6
# A game that is this far behind is followed no further.
HOPELESS = 30.0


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

    @property
    def searches(self) -> list[Search]:
        return list(self._searches.values())

    def settle(self, clue: Clue) -> None:
        for search in self.searches:
            search.settle(clue)
        (games, first), (_, second), *_ = sorted(
            self._searches.items(), key=lambda each: -each[1].beam[0].score
        )
        leader = first.beam[0]
        if len(self._searches) > 2:
            self._searches = {
                names: each
                for names, each in self._searches.items()
                if each is second or each.beam[0].score > leader.score - HOPELESS
            }
        if leader.is_playing and leader.round and leader.score - second.beam[0].score > PLAIN_LEAD:
            moves = [act.event for act in (*first.closed, *leader.acts) if isinstance(act.event, Move)]
            plays = sum(first.terms.layout.zones[int(move.target)].owner is None for move in moves)
            dealt = 0 if leader.round.is_joined else sum(top is not None for top in leader.round.founders)
            has_rows = leader.round.is_joined and first.terms.layout.player_piles
            if plays >= (PLAIN_ROW_PLAYS if has_rows else PLAIN_PLAYS) or dealt >= PLAIN_DEAL:
                self.games = games
