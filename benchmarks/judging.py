"""How long it takes to read and judge a record, and whether that grows linearly.

python -m benchmarks.judging
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cardref import Record, judge, read_record, write_record
from referee.rejudging import Rejudge

REPEATS = 5
ROUND_SECONDS = 100.0
RANKS = "A23456789TJQK"
# Fifteen cards that go one after another on a 7.
RUN = [RANKS[(7 + n) % len(RANKS)] + ("C" if n < len(RANKS) else "S") for n in range(15)]


def spit_round() -> Record:
    """A plays out and takes the big pile. That leaves 26 cards each, so the round can be repeated."""
    piles = [RUN[start : start + size] for size, start in enumerate((0, 1, 3, 6, 10), 1)]
    lines = [f"deal A {' '.join(pile[0] for pile in piles)}", "deal B QH 4D AS 4S JD"]
    lines += ["move A 7H spit C2", "move B KD spit C1", "move B 4D B2 C1", "move B 4D C1 B2"]
    for number, pile in enumerate(piles, 1):
        for card in pile:
            lines += [f"turn A {card} A{number}"] * (card != pile[0]) + [f"move A {card} A{number} C2"]
    return read_record("\n".join(f"{t} {line}" for t, line in enumerate([*lines, "slap A C2"])))


def long_game(rounds: int) -> Record:
    once = spit_round()
    events = (
        replace(event, t=event.t + n * ROUND_SECONDS, id=f"{n}.{event.id}")
        for n in range(rounds)
        for event in once.events
    )
    return replace(once, events=tuple(events))


def cpu_seconds(work: Callable[[], object]) -> float:
    """The best of a few runs."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    print("| Events | Reading | Judging, typed | Judging, camera | Again, live |")
    print("| --- " * 5 + "|")
    for rounds in (10, 100, 1000):
        record = long_game(rounds)
        jobs: tuple[Callable[[], object], ...] = (
            partial(read_record, write_record(record)),
            partial(judge, record),
            partial(judge, replace(record, camera=True)),
        )
        again = cpu_seconds(partial(Rejudge(), record.game, record.rules, record.events))
        count = len(record.events)
        cells = (f"{s * 1e3:.0f} ms ({s / count * 1e6:.0f} us each)" for s in map(cpu_seconds, jobs))
        print(f"| {count:,} |", " | ".join(cells), f"| {again * 1e3:.0f} ms |")


if __name__ == "__main__":
    main()
