"""How each player played, by round. docs/reviewing.md defines each figure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median

from cardref.saved.state import GameState
from referee.cards import Card, Player
from referee.corrections import Correction
from referee.events import Blind, Event, Move, See
from referee.game import Game
from referee.games import find_game
from referee.rejudging import replay
from referee.standing import Standing
from referee.verdicts import Kind, Verdict

# A player who sits on a playable card for this long has not seen it.
OVERLOOKED_SECONDS = 2.0

Chance = tuple[Card, str]


@dataclass(frozen=True)
class PlayerFigures:
    """None marks a figure that the game does not have, or that nothing was seen to measure."""

    plays: int
    plays_per_minute: float | None
    reaction_seconds: float | None
    longest_run: int
    fouls: int
    overlooked: int | None
    races_won: int | None
    slaps_won: int | None
    payoff_played: int | None
    payoff_missed: int | None
    #: Times, and the count that decides the game from then on; None while it is not known.
    cards_left: tuple[tuple[float, int | None], ...]
    piles_won: int | None


@dataclass(frozen=True)
class Figures:
    start: float
    end: float
    players: dict[Player, PlayerFigures]
    count_title: str  # what `cards_left` counts


@dataclass(frozen=True)
class Statistics:
    whole: Figures
    rounds: tuple[Figures, ...]


@dataclass
class _Tally:
    """One player's round, so far."""

    counts: Counter[str] = field(default_factory=Counter)
    reactions: list[float] = field(default_factory=list)
    cards_left: list[tuple[float, int | None]] = field(default_factory=list)
    run: int = 0
    longest_run: int = 0
    #: Each card that could go to the centre, and since when the player has been free to play it.
    chances: dict[Chance, float] = field(default_factory=dict)


class _RoundTally:
    def __init__(self, game: Game, players: Sequence[Player]) -> None:
        self.tallies = {player: _Tally() for player in players}
        self.start: float | None = None
        self.end = 0.0
        self._count_name = next(iter(game.presentation.counts), "")

    def follow(self, event: Event, verdicts: Sequence[Verdict], standing: Standing) -> None:
        for verdict in verdicts:
            self._count(verdict, event)
        for player, tally in self.tallies.items():
            if isinstance(event, Blind | See):
                # Nobody is blamed, or timed, for what the camera missed.
                tally.chances = {}
            elif not standing.disputes:
                self._follow_chances(player, event, standing)
            elif standing.turn is None:
                tally.chances = {}
            left = standing.counts.get(player, {}).get(self._count_name)
            is_news = not tally.cards_left or tally.cards_left[-1][1] != left
            if is_news and self.start is not None:
                tally.cards_left.append((event.t, left))

    def _count(self, verdict: Verdict, event: Event) -> None:
        if verdict.kind in (Kind.SPIT, Kind.PLAY, Kind.DISCARD, Kind.LATE, Kind.ILLEGAL):
            self.start = verdict.t if self.start is None else self.start
            self.end = verdict.t
        for hand in verdict.hands:
            if hand.reaction_ms is not None:
                self.tallies[hand.player].reactions.append(hand.reaction_ms / 1000)
        if verdict.player not in self.tallies:
            return
        own = self.tallies[verdict.player]
        own.counts[verdict.kind] += 1
        if verdict.kind is Kind.PLAY and isinstance(event, Move):
            for tally in self.tallies.values():
                tally.run = tally.run + 1 if tally is own else 0
            own.longest_run = max(own.longest_run, own.run)
            own.counts["payoff played"] += event.source.endswith("payoff")
            if event.card and (since := own.chances.get((event.card, event.source))) is not None:
                own.reactions.append(verdict.t - since)
        elif verdict.kind is Kind.LATE:
            self.tallies[verdict.player.opponent].counts["races"] += 1
        elif verdict.kind in (Kind.SPIT, Kind.DISCARD):
            own.run = 0
            if verdict.kind is Kind.DISCARD:
                own.counts["payoff missed"] += any(source.endswith("payoff") for _, source in own.chances)

    def _follow_chances(self, player: Player, event: Event, standing: Standing) -> None:
        tally = self.tallies[player]
        moves = (each for each in standing.legal_moves if each.player is player and each.target[0] == "C")
        now = {(move.card, move.source) for move in moves}
        if isinstance(event, Move) and event.player is player and event.source != "spit":
            # One hand plays one card, so the wait for every other starts again.
            tally.chances = {}
        lost = [since for chance, since in tally.chances.items() if chance not in now]
        tally.counts["overlooked"] += sum(event.t - since >= OVERLOOKED_SECONDS for since in lost)
        tally.chances = {chance: tally.chances.get(chance, event.t) for chance in now}


def statistics_of(state: GameState) -> Statistics:
    settings = state.info.settings
    return measure(settings.game, settings.rules, state.log.values(), state.rulings)


def measure(
    game: str, rules: dict[str, str], log: Iterable[Event], corrections: Iterable[Correction] = ()
) -> Statistics:
    played = find_game(game)
    players = played.layout(rules).players
    by_number: dict[int, _RoundTally] = {}
    for event, verdicts, standing in replay(game, rules, log, corrections):
        if standing.round not in by_number:
            by_number[standing.round] = _RoundTally(played, players)
        by_number[standing.round].follow(event, verdicts, standing)
    rounds = [each for each in by_number.values() if each.start is not None]
    whole = _figures(rounds, played, players)
    return Statistics(whole, tuple(_figures([each], played, players) for each in rounds))


def _figures(rounds: Sequence[_RoundTally], game: Game, players: Sequence[Player]) -> Figures:
    minutes = sum(each.end - (each.start or 0) for each in rounds) / 60

    def of(player: Player) -> PlayerFigures:
        tallies = [each.tallies[player] for each in rounds]
        counts = sum((tally.counts for tally in tallies), Counter[str]())
        reactions = [seconds for tally in tallies for seconds in tally.reactions]

        def counted(figure: str, name: str) -> int | None:
            return counts[name] if figure in game.presentation.figures else None

        return PlayerFigures(
            plays=counts[Kind.PLAY],
            plays_per_minute=round(counts[Kind.PLAY] / minutes, 1) if minutes else None,
            reaction_seconds=round(median(reactions), 2) if reactions else None,
            longest_run=max((tally.longest_run for tally in tallies), default=0),
            fouls=counts[Kind.ILLEGAL],
            overlooked=counted("overlooked", "overlooked"),
            races_won=counted("races_won", "races"),
            slaps_won=counted("slaps_won", Kind.SLAP),
            payoff_played=counted("payoff_played", "payoff played"),
            payoff_missed=counted("payoff_missed", "payoff missed"),
            piles_won=counted("piles_won", Kind.PILE_WON),
            cards_left=tuple(point for tally in tallies for point in tally.cards_left),
        )

    start, end = (rounds[0].start or 0, rounds[-1].end) if rounds else (0, 0)
    return Figures(start, end, {player: of(player) for player in players}, game.presentation.count_title)
