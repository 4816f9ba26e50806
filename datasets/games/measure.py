"""Measures the scanner's faults on rendered games, for the simulator of sightings."""

from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from datasets.games import MALICE, SPIT, RenderedGame, Settings
from datasets.games.options import add_options
from datasets.games.simulation.faults import FAULTS_FILE, UNSEEN, Faults
from datasets.games.simulation.tally import FaultTally
from referee.errors import BadInput
from vision.detection.detector import Detector
from vision.media.frames import Image
from vision.table.observer import Observer
from vision.table.sighting import Sighting

MOST_EXAMPLES = 200  # of each kind
Look = tuple[Sighting, Image]  # with the matrix from its table coordinates to the frame's pixels


def observed(game: RenderedGame, detector: Detector) -> Iterator[Look]:
    observer = Observer(detector)
    for frame in game.frames():
        if observer.look(frame) and observer.last:
            yield observer.last[1], observer.last[0].to_frame


def tallied(game: RenderedGame, looks: Iterable[Look]) -> FaultTally:
    view = game.exact_view()
    tally, plane = FaultTally(view), view.projection.matrix[:, [0, 1, 3]]
    for sighting, to_frame in looks:
        if sighting.t >= game.steady_from:
            to_view = plane @ np.linalg.inv(game.table_to_picture(sighting.t)) @ to_frame
            tally.add(sighting, game.stage_time(sighting.t), to_view)
    return tally


def gathered(tallies: list[FaultTally], made_by: str) -> Faults:
    examples: dict[str, list[list[Any]]] = defaultdict(list)
    for tally in tallies:
        for kind, rows in tally.examples.items():
            examples[kind] += rows
    kept = {kind: Random(0).sample(rows, min(len(rows), MOST_EXAMPLES)) for kind, rows in examples.items()}
    counts = [{situation: dict(seen) for situation, seen in sorted(t.counts.items())} for t in tallies]
    return Faults(counts, kept, [tally.table for tally in tallies], made_by)


def summary(faults: Faults) -> str:
    """A Markdown table of what became of each thing that was there, as shares of the looks at it."""
    covers = "clear", "touched", "hidden20", "hidden40", "hidden60", "hidden80"
    situations = [f"{side} top {cover}" for side in ("face", "back") for cover in covers]
    names = {"right": "Right", UNSEEN: "Missed", "unread": "Unread", "wrong": "Misread"}
    names |= {"under": "Card beneath", "flipped": "Wrong side", "doubled": "Doubled"}
    rows = [["Situation", "Looks", *names.values()], ["---"] * (len(names) + 2)]
    for situation in [*situations, "hand whole alone", "hand whole under", "hand part"]:
        seen: Counter[str] = Counter()
        for outcome, number in faults.pooled.get(situation, {}).items():
            seen["right" if outcome == "seen" else outcome.removesuffix("-held")] += number
        if total := seen.total():
            rows.append([situation, str(total), *(f"{seen[name] / total:.1%}" for name in names)])
    phantoms, looks = (sum(len(t["phantoms"]) for t in faults.tables), sum(t["looks"] for t in faults.tables))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{phantoms} phantoms in {looks} looks."


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m datasets.games.measure", description=__doc__)
    parser.add_argument("--games", type=int, default=12, help="from seed 0; every fourth is Spite and Malice")
    parser.add_argument("--out", type=Path, default=FAULTS_FILE, help="by default, the simulator's own file")
    add_options(parser)
    args = parser.parse_args(arguments)
    if args.games < 1:
        parser.error("--games must be at least 1")
    if not args.out.parent.is_dir() or args.out.is_dir():
        parser.error(f"{args.out} is no place for a file")
    try:
        forced = [{"game": MALICE if n % 4 == 3 else SPIT, "seconds": 45} for n in range(args.games)]
        settings = [Settings.varied(seed, **own | dict(args.set)) for seed, own in enumerate(forced)]
    except BadInput as error:
        parser.error(str(error))
    detector, tallies = Detector.load(), []
    for each in settings:
        game = RenderedGame(each, args.art)
        tallies.append(tallied(game, observed(game, detector)))
        print(f"Seed {each.seed} is measured.", flush=True)
    faults = gathered(tallies, f"python -m datasets.games.measure, on {args.games} composited games")
    faults.save(args.out)
    print(f"\n{summary(faults)}")


if __name__ == "__main__":
    main()
