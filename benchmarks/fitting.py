"""Fits the tracker's costs, by counting what the camera made of rendered games whose moves are known.

Each game is followed with a prior that knows the true record, so the best story is the true one. What that
story had to pay for is counted, and each count becomes a cost.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.games import fouls, honest, neighbours
from benchmarks.slaps import foul as hand_fouls
from benchmarks.slaps import race
from benchmarks.watching import referee
from datasets.art import Art
from datasets.games import RenderedGame, Settings
from datasets.games.options import art_folder
from referee.cards import Player
from referee.events import Event, Handle, Move, Slap, TwoHands
from referee.games import find_game
from referee.layout import Zone
from referee.prior import NEVER, Lying, Outlook, Position, Prior, Step
from referee.record import read_record
from vision.table.recording import read_recording
from vision.table.sights import SPELLS
from vision.tracking.costs import SHIPPED, Choice, Costs, shipped_costs
from vision.tracking.moment import Terms
from vision.tracking.tracker import Tracker

# What an action that is not in the record costs, and what a gesture that is there earns.
UNTRUE, UNNAMED, TRUE_GESTURE = 9.0, 2.0, -6.0
DISBELIEF, ODDITY = 1.5, 5.0
SLACK_SECONDS = 0.4
ROUNDS = 2


class KnowingPrior(Prior):
    """The game's own prior, but for knowing what happened."""

    def __init__(self, prior: Prior, events: Sequence[Event]) -> None:
        super().__init__(prior.layout, prior.rules)
        self._prior, self._events = prior, events

    def _near(self, kind: type[Event], t: float, player: Player, slack: float = SLACK_SECONDS) -> list[Event]:
        near = (event for event in self._events if abs(event.t - t) < slack)
        return [event for event in near if isinstance(event, kind) and getattr(event, "player", "") is player]

    def _hides(self, pile: str) -> bool:
        return any(zone.hidden and zone.title == pile for zone in self.layout.zones)

    def deals(self, piles: int) -> Sequence[tuple[float, Sequence[int]]]:
        return self._prior.deals(piles)

    def begin(self, piles: Sequence[Sequence[Lying]], joined: bool) -> object:
        return self._prior.begin(piles, joined)

    def move(self, position: Position, step: Step) -> Outlook:
        outlook = self._prior.move(position, step)
        is_true = any(
            isinstance(move, Move)
            and step.card.card in (None, move.card)
            and move.target.startswith("C") == (step.target.owner is None)
            and self._hides(move.source) == step.source.hidden
            for move in self._near(Move, step.t, step.player, 2 * SLACK_SECONDS)
        )
        cost = NEVER if outlook.cost == NEVER else outlook.cost / 3 + UNTRUE * (not is_true)
        return outlook._replace(cost=cost + UNNAMED * (step.card.card is None), grounds=(), excuse=NEVER)

    def slap(self, position: Position, t: float, player: Player, zone: Zone) -> Outlook:
        return _known(self._prior.slap(position, t, player, zone), self._near(Slap, t, player, 0.2))

    def handle(self, position: Position, player: Player, zone: Zone) -> Outlook:
        handled = [event for event in self._events if isinstance(event, Handle) and event.player is player]
        return _known(self._prior.handle(position, player, zone), handled)

    def two_hands(self, position: Position, t: float, player: Player) -> Outlook:
        return _known(self._prior.two_hands(position, t, player), self._near(TwoHands, t, player, 1.0))

    def take(self, position: Position, player: Player, zone: Zone) -> Outlook:
        return self._prior.take(position, player, zone)

    def errand(self, position: Position, player: Player, zone: Zone) -> Outlook | None:
        return self._prior.errand(position, player, zone)

    def lapse(self, position: Position, t: float) -> Outlook | None:
        return self._prior.lapse(position, t)

    def clear(self, position: Position, zone: Zone) -> float:
        return self._prior.clear(position, zone)

    def gather(self, position: Position) -> float:
        return self._prior.gather(position)


def _known(outlook: Outlook, true_events: Sequence[Event]) -> Outlook:
    return outlook._replace(cost=TRUE_GESTURE if true_events and outlook.cost < NEVER else NEVER)


class TrustingCosts(Costs):
    """Believes every sight that can be believed. Else a kind that is often false would always count so."""

    def __call__(self, choice: str, outcome: str) -> float:
        if outcome == "where a face lies":  # else a card that is lifted and put back would count so
            return ODDITY + DISBELIEF
        if choice.endswith(SPELLS):
            return 0.0 if outcome == "believed" else DISBELIEF + super().__call__(choice, outcome) / 2
        return min(super().__call__(choice, outcome), ODDITY)


def counted(recording: Path, costs: Costs) -> Counter[Choice]:
    record = read_record(recording.with_suffix(".game").read_text("utf-8"))
    game = find_game(record.game)
    knowing = replace(game, prior=lambda *terms: KnowingPrior(game.prior(*terms), record.events))
    tracker = Tracker(Terms(knowing, game.rules(record.rules), TrustingCosts(costs.table), fitting=True))
    for entry in read_recording(recording):
        tracker.update(entry)
    tracker.finish()
    counts: Counter[Choice] = Counter()
    payment = tracker.beam[0].paid
    while payment:
        counts[payment.choice] += 1
        payment = payment.before
    return counts


def fitting_games() -> Iterator[Settings]:
    """Honest games, games with fouls, the ends of rounds, where slaps are, and the other games."""
    suites = {
        honest: range(70100, 70160),
        fouls: range(70000, 70024),
        hand_fouls: range(60000, 60005),
        race: range(63200, 63260),
        neighbours: range(64000, 64024),
    }
    return (Settings.varied(seed, **forced(seed)) for forced, seeds in suites.items() for seed in seeds)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fitting", description=__doc__)
    parser.add_argument("folder", type=Path, help="of recorded sightings; an empty one is filled first")
    parser.add_argument("--art", type=art_folder, default=Art(), help="an art folder; else all is drawn")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="each counts with the last one's costs")
    args = parser.parse_args()
    for settings in () if any(args.folder.glob("*.xz")) else fitting_games():
        referee(RenderedGame(settings, args.art), keep=args.folder, live=False)
    costs = shipped_costs()
    for _ in range(args.rounds):
        with ProcessPoolExecutor() as pool:
            counts = pool.map(partial(counted, costs=costs), args.folder.glob("*.xz"))
        costs = Costs.counted(sum(counts, Counter()))
    costs.save(SHIPPED)


if __name__ == "__main__":
    main()
