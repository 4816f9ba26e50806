"""How long the standings of a large library take to load, from a server that has just started.

python -m benchmarks.standings
"""

import random
import time
import urllib.request
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.judging import long_game
from cardref.saved.library import Library, new_info
from cardref.server.app import create_app
from cardref.server.listener import Listener
from cardref.settings import Settings
from cardref.shapes import Declared
from referee.cards import PLAYERS

GAMES, PEOPLE = 1000, 40


def fill(library: Library) -> None:
    """Each game is one round. Its length matters only the first time, when it is judged."""
    chance, events = random.Random(0), long_game(1).events
    for number in range(GAMES):
        if number % 3 == 0:
            names = [f"Member {each}" for each in chance.sample(range(PEOPLE), 2)]
        settings, declared = Settings(best_of=3).with_names(*names), Declared(winner=chance.choice(PLAYERS))
        library.add(new_info(settings, f"Game {number}", finished=True, declared=declared), events)


def time_loading(folder: Path, label: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with closing(Library(folder)) as library, Listener(create_app(library), port=0) as server:
        start = time.process_time()
        with direct.open(server.url("/api/standings")) as answer:
            size = len(answer.read())
        print(f"{label}: {time.process_time() - start:.2f} s of CPU, {size // 1000} kB")


def main() -> None:
    with TemporaryDirectory() as folder:
        with closing(Library(Path(folder))) as library:
            fill(library)
        time_loading(Path(folder), f"{GAMES} games that have never been listed")
        time_loading(Path(folder), f"{GAMES} games, after a restart")


if __name__ == "__main__":
    main()
