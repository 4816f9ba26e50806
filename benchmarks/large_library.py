"""How importing and the standings grow with a library, in processor time.

python -m benchmarks.large_library
"""

import random
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.judging import long_game
from cardref.club.entering import import_record
from cardref.club.standings import standings_of
from cardref.saved.library import Library
from referee.cards import PLAYERS
from referee.record import Record

SIZES = (100, 1000)
RESTARTS = 3
GAMES_A_PLAYER, BEST_OF = 10, 3


def records(count: int) -> Iterator[Record]:
    """Each game is one round. Its length matters only when it is judged."""
    chance, game = random.Random(0), long_game(1)
    for number in range(count):
        if number % BEST_OF == 0:
            names = [f"Member {each}" for each in chance.sample(range(count // GAMES_A_PLAYER), 2)]
        yield replace(
            game,
            names=dict(zip(PLAYERS, names, strict=True)),
            played=datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=number),
            best_of=BEST_OF,
            winner=chance.choice(PLAYERS),
        )


@contextmanager
def timed(label: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{label}: {time.process_time() - start:.3f} s")


def main() -> None:
    for count in SIZES:
        with TemporaryDirectory() as folder:
            games = list(records(count))
            with closing(Library(Path(folder))) as library, timed(f"Importing {count} games"):
                for record in games:
                    import_record(library, record, "Game")
            for when in ("the first time", *["after a restart"] * RESTARTS):
                with closing(Library(Path(folder))) as library, timed(f"Their standings, {when}"):
                    standings_of(library.results()).model_dump_json()


if __name__ == "__main__":
    main()
