"""Which game is on the table: each kind of table is followed for a while, and one pulls ahead."""

from collections import deque
from dataclasses import replace
from statistics import mode

from referee.events import Move, See
from referee.games import GAMES
from referee.rulebook import ActionKind, Rulebook
from vision.tracking.clues import Clue, Tick
from vision.tracking.hypothesis import Terms, terms_of
from vision.tracking.search import Search
from vision.tracking.seating import Scene

# A plain game's score leads all others' by the first, and that of a game that people chose by the second.
PLAIN_LEAD, OVERRULING_LEAD = 5.0, 10.0
# So many cards show at its deal.
PLAIN_DEAL = 9
# Or else so many have gone to its centre: few if any card was dealt face up, some if it has a place for
# every pile in view, and otherwise many.
FEW_PLAYS, SOME_PLAYS, MANY_PLAYS = 2, 3, 6
# No game is plain that has no place for more face-up piles than this.
MOST_STRAYS = 2
# Apart from the stockpiles of Spit, no game has more face-down piles.
MOST_PACKS = 6
# Packs are counted over this many ticks, since a pile that was won lies apart for a while.
COUNTING_TICKS = 24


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
            if others:
                # With no rules, any card is as good as a fair play.
                weights = {**terms.weights, ActionKind.MOVE: terms.weights[ActionKind.PLAY]}
                terms = replace(terms, rulebook=Rulebook(terms.layout, {}), weights=weights)
            elif chosen and _table_of(chosen) == table:
                terms = chosen
            self._searches[tuple(each.game.name for each in alike[table])] = Search(terms)
        self._chosen = chosen.game.name if chosen else None
        self.games: tuple[str, ...] = ()
        self._scenes: deque[Scene] = deque(maxlen=COUNTING_TICKS)

    @property
    def players(self) -> int:
        """In a slapping game, how many packs lie round the table. Otherwise 0."""
        packs = mode(len(scene.backs) for scene in self._scenes) if len(self.games) > 1 else 0
        return packs if 1 < packs <= MOST_PACKS else 0

    @property
    def searches(self) -> list[Search]:
        return list(self._searches.values())

    def settle(self, clue: Clue) -> None:
        if isinstance(clue, Tick):
            self._scenes.append(clue.scene.readings[0])
        for search in self.searches:
            search.settle(clue)
        if (games := self._ahead()) and _is_plain(games, self._searches[games], self._scenes[-1]):
            self.games = games

    def conclude(self) -> None:
        """No more will be seen, so a short clip must make do with the plays that it had."""
        if not self.games and (games := self._ahead()):
            search, scene = self._searches[games], self._scenes[-1]
            fits = not search.beam[0].is_playing or _strays(search, scene) <= MOST_STRAYS
            if fits and _plays(games, search) >= FEW_PLAYS and not _is_crowded(search, scene):
                self.games = games

    def _ahead(self) -> tuple[str, ...]:
        scores = {games: search.beam[0].score for games, search in self._searches.items()}
        best = max(scores, key=scores.__getitem__)
        leads = (
            scores[best] - score > (OVERRULING_LEAD if self._chosen in games else PLAIN_LEAD)
            for games, score in scores.items()
            if games != best
        )
        return best if self._scenes and all(leads) else ()


def _is_plain(games: tuple[str, ...], search: Search, scene: Scene) -> bool:
    leader, strays = search.beam[0], _strays(search, scene)
    # Many strays lie about while another game is being dealt.
    if not (leader.is_playing and leader.round) or strays > MOST_STRAYS:
        return False
    plays = _plays(games, search)
    if not leader.round.is_joined and (dealt := sum(top is not None for top in leader.round.founders)):
        return dealt >= PLAIN_DEAL or plays >= FEW_PLAYS
    is_tidy = strays <= 0 and len(scene.backs) <= MOST_PACKS and not _is_crowded(search, scene)
    return plays >= (SOME_PLAYS if is_tidy else MANY_PLAYS)


def _strays(search: Search, scene: Scene) -> int:
    return len(scene.faces) - sum(pile[-1].face_up for pile in search.beam[0].piles if pile)


def _plays(games: tuple[str, ...], search: Search) -> int:
    """The cards that went fairly to the centre. Games that look alike are followed with no rules."""
    leader, layout = search.beam[0], search.terms.layout
    events = [act.event for act in (*search.closed, *leader.acts) if games[1:] or not act.is_foul]
    moves = (event for event in events if isinstance(event, Move) and event.card)
    plays = sum(layout.zones[int(move.target)].owner is None for move in moves)
    # Side stacks take any card, so other games pass for theirs, though with more that is not explained.
    if layout.discards and leader.round and leader.round.is_joined:
        return plays - sum(isinstance(event, See) for event in events) - (leader.round.number - 1)
    return plays


def _is_crowded(search: Search, scene: Scene) -> bool:
    """Whether its side stacks could as well be the stockpiles of Spit."""
    return search.terms.layout.discards and len(scene.faces) >= PLAIN_DEAL
