"""Times every feature through each interface, on a small input and on one ten times larger.

python -m benchmarks.scaling [--video FILE] [--only WORD]

The small video is the middle tenth of the large one. Times are by the clock, so run it on a quiet machine.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property, partial
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import cv2
import httpx
from playwright.sync_api import Browser, sync_playwright

import cardref
from benchmarks.judging import long_game
from cardref.cli import app as commands
from cardref.exporting import HIGHLIGHTS, OF_THE_VIDEO
from cardref.exports.documents import DOCUMENTS
from cardref.exports.encoding import encode
from cardref.saved.library import Library
from cardref.server.app import create_app
from cardref.server.listener import Listener
from referee.cards import A, B
from vision.media.video import Video

GROWTH = 10
# In the small input.
ROUNDS, GAMES = 10, 30
GAMES_A_PLAYER = 5
# A webcam's frame, and a phone's photo.
PHOTO_WIDTHS = {1: 1280, GROWTH: 4608}
PATIENCE_SECONDS = 3600

Work = Callable[[], object]


@dataclass
class Inputs:
    """Everything of one size. Each thing is made when it is first needed, before the clock starts."""

    size: int
    folder: Path
    source: Video
    options: argparse.Namespace
    resources: ExitStack
    browser: Callable[[], Browser]

    @cached_property
    def video(self) -> Path:
        half = (self.options.seconds or self.source.duration or 0) / 2
        # A game begins with a still table, which costs next to nothing.
        start, end = (half * (1 + side * self.size / GROWTH) for side in (-1, 1))
        encode(self.source, path := self.folder / "game.mp4", lambda *_: None, start=start, end=end)
        return path

    @cached_property
    def photo(self) -> Path:
        image = self.source.frame_at((self.source.duration or 0) / 2).image()
        scale = PHOTO_WIDTHS[self.size] / image.shape[1]
        cv2.imwrite(str(path := self.folder / "table.jpg"), cv2.resize(image, None, fx=scale, fy=scale))
        return path

    @cached_property
    def record(self) -> Path:
        path = self.folder / "long.game"
        path.write_text(cardref.write_record(long_game(self.options.rounds * self.size)), encoding="utf-8")
        return path

    @cached_property
    def records(self) -> list[Path]:
        """Matches of three games, among as many more players as there are more games."""
        count, paths = self.options.games * self.size, []
        people = max(count // GAMES_A_PLAYER, 3)
        for number in range(count):
            first = number // 3 % people
            second = (first + 1 + number // 3 // people % (people - 1)) % people
            names = {A: f"Member {first}", B: f"Member {second}"}
            played = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=number)
            record = replace(long_game(1), names=names, played=played, best_of=3, winner=(A, B)[number % 2])
            paths.append(self.folder / f"{number}.game")
            paths[-1].write_text(cardref.write_record(record), encoding="utf-8")
        return paths

    @cached_property
    def club(self) -> str:
        """The name of a data folder that holds `records`."""
        self.run("club", "games", "import", *self.records)
        return "club"

    @cached_property
    def long(self) -> str:
        """One whose game 1 is `record`."""
        self.run("long", "games", "import", self.record)
        return "long"

    @cached_property
    def filmed(self) -> str:
        """One whose game 1 is a review of `video`."""
        self.run("filmed", "review", self.video, *self.choices)
        return "filmed"

    @property
    def choices(self) -> list[str]:
        return ["--game", self.options.game, *(f"--rule={each}" for each in self.options.rule)]

    def run(self, home: str, *arguments: object) -> None:
        command = [sys.executable, "-m", "cardref", *map(str, arguments)]
        environment = os.environ | {"CARDREF_HOME": str(self.folder / home)}
        subprocess.run(command, cwd=self.folder, env=environment, check=True, capture_output=True, text=True)

    def served(self, home: str) -> httpx.Client:
        """A server that has just started, and so remembers nothing."""
        (self.folder / home).mkdir(exist_ok=True)
        library = self.resources.enter_context(closing(Library(self.folder / home)))
        url = self.resources.enter_context(Listener(create_app(library), port=0)).url()
        return self.resources.enter_context(
            httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE_SECONDS)
        )


#: A feature, an interface, and what gets its input ready and gives the work to time.
Case = tuple[str, str, Callable[[Inputs], Work]]


def cases() -> Iterator[Case]:
    names = [each.name or getattr(each.callback, "__name__", "") for each in commands.registered_commands]
    for words in [["--help"], *([name, "--help"] for name in (*names, "games", "deck"))]:
        yield f"start-up: {' '.join(words)}", "command", _command("empty", *words)
    yield "judge", "command", lambda i: partial(i.run, "empty", "judge", i.record)
    yield "judge", "Python", lambda i: partial(cardref.judge, i.record)
    yield "detect", "command", lambda i: partial(i.run, "empty", "detect", i.photo)
    yield "detect", "Python", _detecting
    for name in ("track", "slap"):
        if name in names:
            yield name, "command", partial(_on_the_video, name)
    yield from _reviews()
    yield from _exports()
    yield "import", "command", lambda i: partial(i.run, "imported", "games", "import", *i.records)
    yield "import", "HTTP", _uploading_records
    yield "library", "command", lambda i: partial(i.run, i.club, "games")
    yield "library", "HTTP", partial(_getting, "club", "/api/games")
    yield "library", "page", partial(_opening, "club", "/library", "#games h3")
    yield "standings", "HTTP", partial(_getting, "club", "/api/standings")
    yield "standings", "page", partial(_opening, "club", "/standings", "tbody tr")
    yield "statistics", "HTTP", partial(_getting, "long", "/api/games/1/statistics")
    yield "review page", "page", partial(_opening, "long", "/review?game=1", ".statistics")


def _reviews() -> Iterator[Case]:
    yield "review", "command", lambda i: partial(i.run, "reviewed", "review", i.video, *i.choices)
    yield "review, recognising the game", "command", lambda i: partial(i.run, "recognised", "review", i.video)
    yield "review", "HTTP", _uploading_video
    yield "review", "Python", lambda i: partial(cardref.review, i.video, i.options.game, _rules(i))
    yield "Table.update", "Python", _feeding


def _exports() -> Iterator[Case]:
    for form in DOCUMENTS:
        yield f"export {form}", "command", partial(_exporting, "long", form)
        yield f"export {form}", "HTTP", partial(_getting, "long", f"/api/games/1/export/{form}")
    for form in (*OF_THE_VIDEO, *HIGHLIGHTS):
        yield f"export {form}", "command", partial(_exporting, "filmed", form)
    yield "export video", "HTTP", partial(_filming, "video")
    yield "export highlights", "HTTP", partial(_filming, "highlight")


def _command(home: str, *arguments: str) -> Callable[[Inputs], Work]:
    return lambda inputs: partial(inputs.run, home, *arguments)


def _rules(inputs: Inputs) -> dict[str, Any]:
    return dict(each.split("=", 1) for each in inputs.options.rule)


def _detecting(inputs: Inputs) -> Work:
    # The first call loads the networks.
    cardref.detect(inputs.photo)
    return partial(cardref.detect, inputs.photo)


def _on_the_video(name: str, inputs: Inputs) -> Work:
    return partial(inputs.run, "empty", name, inputs.video, "--json")


def _feeding(inputs: Inputs) -> Work:
    table, video = cardref.Table(inputs.options.game, _rules(inputs)), Video(inputs.video)
    return lambda: sum(len(table.update(frame.image(), frame.t).new) for frame in video.frames())


def _exporting(home: str, form: str, inputs: Inputs) -> Work:
    return partial(inputs.run, getattr(inputs, home), "games", "export", 1, form)


def _getting(home: str, path: str, inputs: Inputs) -> Work:
    http = inputs.served(getattr(inputs, home))
    return lambda: http.get(path).raise_for_status()


def _opening(home: str, path: str, ready: str, inputs: Inputs) -> Work:
    url = inputs.served(getattr(inputs, home)).base_url.join(path)
    page = inputs.resources.enter_context(closing(inputs.browser().new_page()))
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    return lambda: (page.goto(str(url)), page.wait_for_selector(ready))


def _uploading_records(inputs: Inputs) -> Work:
    http, paths = inputs.served("uploaded records"), inputs.records
    post = partial(http.post, "/api/uploads/record")
    return lambda: [post(params={"name": p.name}, content=p.read_bytes()).raise_for_status() for p in paths]


def _uploading_video(inputs: Inputs) -> Work:
    http, content = inputs.served("uploaded video"), inputs.video.read_bytes()
    settings = json.dumps({"game": inputs.options.game, "rules": _rules(inputs)})
    asked = {"name": "game.mp4", "settings": settings}
    return lambda: _await_job(http, http.post("/api/uploads/video", params=asked, content=content))


def _filming(form: str, inputs: Inputs) -> Work:
    http = inputs.served(inputs.filmed)
    return lambda: _await_job(http, http.post(f"/api/games/1/export/{form}", json={}))


def _await_job(http: httpx.Client, answer: httpx.Response) -> None:
    while (job := answer.raise_for_status().json())["state"] != "done":
        if job["state"] == "failed":
            raise RuntimeError(job["problem"])
        time.sleep(0.05)
        answer = http.get(f"/api/jobs/{job['id']}")


def _seconds(prepare: Callable[[Inputs], Work], inputs: Inputs) -> float:
    with inputs.resources:
        work = prepare(inputs)
        began = time.perf_counter()
        work()
        return time.perf_counter() - began


def _row(feature: str, prepare: Callable[[Inputs], Work], small: Inputs, large: Inputs) -> str:
    try:
        first = _seconds(prepare, small)
        if feature.startswith("start-up"):
            return f"{first:.2f} s | | "
        second = _seconds(prepare, large)
    except subprocess.CalledProcessError as error:
        return f"failed: {error.stderr.strip().splitlines()[-1]} | | "
    except (cardref.BadInput, httpx.HTTPStatusError, RuntimeError) as error:
        return f"failed: {str(error).splitlines()[0]} | | "
    return f"{first:.2f} s | {second:.2f} s | {second / first:.1f}"


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--video", type=Path, default=str(resources.files("cardref") / "sample/spit.mp4"))
    parser.add_argument("--game", default="spit")
    parser.add_argument("--rule", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--seconds", type=float, help="of the large video; by default, all of it")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="in the small record")
    parser.add_argument("--games", type=int, default=GAMES, help="in the small library")
    parser.add_argument("--only", action="append", metavar="WORD", help="the features that have this word")
    return parser.parse_args()


def main() -> None:
    options = _options()
    with TemporaryDirectory() as name, sync_playwright() as playwright:
        os.environ["CARDREF_HOME"] = str(Path(name) / "home")
        browser = cache(lambda: playwright.chromium.launch(executable_path=shutil.which("chromium")))
        small, large = (
            Inputs(size, Path(mkdtemp(dir=name)), Video(options.video), options, ExitStack(), browser)
            for size in (1, GROWTH)
        )
        print("| Feature | Interface | Small | Ten times larger | Ratio |\n" + "| --- " * 5 + "|")
        for feature, interface, prepare in cases():
            if not options.only or any(word in feature for word in options.only):
                print(f"| {feature} | {interface} | {_row(feature, prepare, small, large)} |", flush=True)


if __name__ == "__main__":
    main()
