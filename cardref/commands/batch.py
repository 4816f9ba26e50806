"""Reviews many files, in which one bad file does not stop the rest."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import Queue

from cardref import pipeline
from cardref.announcements import Announcement, Announcer
from cardref.exporting import MARKED, export, export_stills
from cardref.reviews.moment import Ruling, settle
from cardref.reviews.reviewing import review, title_of
from cardref.reviews.summary import Summary, summarise
from cardref.saved.library import Library
from cardref.settings import Settings
from referee.errors import BadInput
from referee.verdicts import Verdict
from vision.media.video import SUFFIXES, Video, is_folder

# What follows a moment can still change how the tracker reads it.
LOOK_AHEAD_SECONDS = 6.0
POLL_SECONDS = 0.1

#: Is given the file, what is being done to it, and the share that is done.
BatchProgress = Callable[[Path, str, float | None], None]


@dataclass(frozen=True)
class Plan:
    """What to do with each file."""

    settings: Settings
    weights: Path | None = None
    start: float = 0
    end: float | None = None
    at: float | None = None
    exports: tuple[str, ...] = ()
    folder: Path | None = None
    as_live: bool = False
    slowed: float = 1


@dataclass
class Outcome:
    """A file can have verdicts and a problem too, as when an export cannot be written."""

    path: Path
    problem: str | None = None
    verdicts: tuple[Verdict, ...] = ()
    announcements: list[Announcement] = field(default_factory=list)  # only as live
    summary: Summary | None = None
    ruling: Ruling | None = None
    stills: Path | None = None
    files: list[Path] = field(default_factory=list)


def videos_in(paths: Iterable[Path]) -> list[Path]:
    """Each file once, with folders replaced by the videos in and below them."""
    found: dict[Path, Path] = {}
    for path in paths:
        inside = (
            sorted(each for each in path.rglob("*") if _is_recording(each, path)) if is_folder(path) else []
        )
        for each in inside or [path]:
            found.setdefault(each.absolute(), each)
    return list(found.values())


def review_all(paths: Sequence[Path], plan: Plan, jobs: int, progress: BatchProgress) -> Iterator[Outcome]:
    """The outcomes in the order of `paths`."""
    if jobs == 1 or len(paths) == 1:
        yield from (review_file(path, plan, progress) for path in paths)
        return
    with multiprocessing.get_context("spawn").Manager() as manager:
        news = manager.Queue()
        threads = ThreadPoolExecutor(jobs)
        try:
            for future in [threads.submit(_in_own_process, path, plan, news) for path in paths]:
                yield _outcome(future, news, progress)
        finally:
            threads.shutdown(cancel_futures=True)


def review_file(path: Path, plan: Plan, progress: BatchProgress) -> Outcome:
    outcome = Outcome(path)
    try:
        if is_folder(path):
            raise BadInput(f"the folder {path} holds no videos")
        if any("\ud800" <= letter <= "\udfff" for letter in str(path.absolute())):
            raise BadInput(f"the path of {path} is not valid Unicode, so it cannot be saved: rename it")
        video = Video(path, str(path), plan.slowed)
        with closing(Library()) as library:
            _review(library, video, plan, outcome, progress)
    except BadInput as error:
        outcome.problem = str(error)
    return outcome


def _review(library: Library, video: Video, plan: Plan, outcome: Outcome, progress: BatchProgress) -> None:
    watcher = pipeline.table_watcher(plan.settings, plan.weights, plan.as_live)
    end = plan.at + LOOK_AHEAD_SECONDS if plan.end is None and plan.at is not None else plan.end
    game = library.create(
        plan.settings, title_of(video.path.name), live=False, video=video.path, start=plan.start
    )
    library.hold(game.id)
    if plan.as_live:
        announcer = Announcer()
        game.listeners.append(lambda report: outcome.announcements.extend(announcer.announcements(report)))
    try:
        review(game, video, watcher, partial(progress, video.path, "Reviewing"), end)
        outcome.ruling = None if plan.at is None else settle(game, plan.at)
    except BaseException:
        # What was judged before Ctrl+C or a full disk is kept.
        if game.info.finished or not game.log:
            library.delete(game.id)
        raise
    outcome.verdicts, outcome.summary = game.judgement.verdicts, summarise(game)
    if outcome.ruling:
        outcome.stills = export_stills(
            game, video, outcome.ruling.t, plan.folder or library.game_folder(game.id)
        )
    outcome.files += export(
        game, video, plan.exports, plan.folder or Path(), partial(progress, video.path, "Exporting")
    )


def _is_recording(path: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return (
        path.suffix.lower() in SUFFIXES and not is_hidden and f".{MARKED}" not in path.name and path.is_file()
    )


News = Queue[tuple[Path, str, float | None]]


def _in_own_process(path: Path, plan: Plan, news: News) -> Outcome:
    """A process for each file: in a shared pool, one that crashed would take the others with it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            return process.submit(_review_and_tell, path, plan, news).result()
        except BrokenProcessPool:
            return Outcome(path, f"the review of {path} stopped abruptly, perhaps for lack of memory")


def _review_and_tell(path: Path, plan: Plan, news: News) -> Outcome:
    last = None

    def tell(path: Path, stage: str, share: float | None) -> None:
        nonlocal last
        if (now := (path, stage, share and round(share, 2))) != last:
            news.put(last := now)

    return review_file(path, plan, tell)


def _outcome(future: Future[Outcome], news: News, progress: BatchProgress) -> Outcome:
    while True:
        is_done = wait([future], POLL_SECONDS).done
        while not news.empty():
            progress(*news.get())
        if is_done:
            return future.result()
