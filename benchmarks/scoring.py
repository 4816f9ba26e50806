"""Comparing the verdicts on a rendered game with the right ones, and printing the results."""

from argparse import ArgumentParser, ArgumentTypeError
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from datasets.games import SPIT, RenderedGame
from datasets.games.options import add_options

Call = dict[str, Any]  # a verdict as JSON
GROUPS = {
    "spit": "plays", "play": "plays", "discard": "plays", "illegal": "fouls", "stall": "stalls",
    "late": "returns", "take_back": "returns", "slap": "slaps",
    "round_over": "endings", "pile_won": "endings", "game_over": "endings",
}  # fmt: skip
SLACK_SECONDS = {"plays": 0.75, "fouls": 1.0, "stalls": 1.5, "slaps": 0.5, "endings": 1.5, "returns": 1.0}


@dataclass
class Outcome:
    """What the referee made of one game."""

    game: RenderedGame
    calls: list[Call]
    advice: set[str] = field(default_factory=set)  # the topics raised before the first card was played
    found: list[tuple[Call, Call]] = field(default_factory=list)  # the truth, and the call that matched it
    missed: list[Call] = field(default_factory=list)
    extra: list[Call] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.extra = [call for call in self.calls if call["kind"] in GROUPS]
        for truth in (truth for truth in self.game.truth if truth["kind"] in GROUPS):
            matches = [call for call in self.extra if self._agree(truth, call) and "withdrawn" not in call]
            if matches:
                self.extra.remove(matches[0])
            if not truth.get("optional"):
                if matches:
                    self.found.append((truth, matches[0]))
                else:
                    self.missed.append(truth)

    def _agree(self, truth: Call, call: Call) -> bool:
        names = {"kind", "player", "card", "rule", "cards", "pile"} & truth.keys()
        if truth.get("rule") == "must-play":
            names.discard("card")  # any playable card will do
        if self.game.settings.game != SPIT or truth["kind"] == "illegal":
            names.discard("pile")  # stacks come and go, and nothing marks their places
        in_time = abs(call["t"] - truth["t"]) <= SLACK_SECONDS[GROUPS[truth["kind"]]]
        return in_time and all(call.get(name) == truth[name] for name in names)

    def accusations(self) -> Iterator[tuple[float, bool]]:
        """The confidence of each foul that was called or suspected, and whether it was real."""
        fouls = [truth for truth in self.game.truth if truth["kind"] == "illegal"]
        for call in self.calls:
            if "rule" in call:
                yield call["confidence"], any(self._agree(foul, call | {"kind": "illegal"}) for foul in fouls)

    def slaps(self) -> Iterator[tuple[bool, str]]:
        """For each real slap, whether two hands landed within a frame, and what was made of it."""
        found = [truth for truth, _ in self.found]
        named = [call for call in self.extra if call["kind"] == "slap" and call["player"]]
        for truth in (truth for truth in found + self.missed if truth["kind"] == "slap"):
            hands = [t for t, _ in self.game.slaps if abs(t - truth["t"]) * self.game.settings.fps < 1]
            near = (call for call in named if abs(call["t"] - truth["t"]) <= SLACK_SECONDS["slaps"])
            is_wrong = any(call["player"] != truth["player"] for call in near)
            yield len(hands) > 1, "wrong" if is_wrong else "right" if truth in found else "unnamed"

    @property
    def tally(self) -> Counter[str]:
        """Counts such as "found plays", "missed rank" and "extra fouls"."""
        tally = Counter(games=1)
        tally["seconds"] = round(self.game.seconds)
        tally["doubts"] = sum(call["kind"] in ("unsure", "resync") for call in self.calls)
        found = [truth for truth, _ in self.found]
        for fate, calls in (("found", found), ("missed", self.missed), ("extra", self.extra)):
            tally.update(f"{fate} {GROUPS[call['kind']]}" for call in calls)
            tally.update(f"{fate} {call['rule']}" for call in calls if call["kind"] == "illegal")
        return tally

    def mistakes(self) -> list[str]:
        doubts = [call for call in self.calls if call["kind"] in ("unsure", "resync")]
        fates = (("missed", self.missed), ("extra", self.extra), ("doubt", doubts))
        listed = sorted(
            ((fate, call) for fate, calls in fates for call in calls), key=lambda row: row[1]["t"]
        )
        names = "kind", "player", "card", "pile", "rule", "cards", "margin_ms", "confidence", "withdrawn"
        return [
            f"{call['t']:8.2f} {fate:6} " + " ".join(str(call[name]) for name in names if name in call)
            for fate, call in listed
        ]


def seed_range(text: str) -> range:
    first, colon, last = text.partition(":")
    if not (first.isdecimal() and (not colon or (last.isdecimal() and int(last) > int(first)))):
        raise ArgumentTypeError(f"{text} is neither a seed nor a range of seeds such as 0:20")
    return range(int(first), int(last) if colon else int(first) + 1)


def benchmark_parser(module: str, description: str | None) -> ArgumentParser:
    parser = ArgumentParser(prog=f"python -m benchmarks.{module}", description=description)
    parser.add_argument(
        "--seeds", type=seed_range, metavar="FIRST:END", help="one game a seed; END is left out"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list each mistake")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save observations here, and replay them")
    parser.add_argument("--review", action="store_true", help="look ahead, as a review does")
    add_options(parser)
    return parser


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "-"


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    cells = [list(heading), ["---"] * len(heading), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    print()
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |")
