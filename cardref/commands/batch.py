"""Reviews many files, in which one bad file does not stop the rest."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from queue import Queue

from cardref.announcements import Announcement, Announcer
from cardref.exporting import MARKED, export, export_stills
from cardref.reviews.moment import MomentRuling, settle
from cardref.reviews.reviewing import Reading, WrongGame, open_video, played_before, review_video, title_of
from cardref.reviews.summary import Summary, summarise
from cardref.reviews.unsaved import unsaved_game
from cardref.saved.library import Library
from cardref.settings import Settings
from referee.errors import BadInput
from referee.verdicts import Verdict
from vision.media.video import SUFFIXES, Video
from vision.media.video_file import is_folder

# What follows a moment can still change how the tracker reads it.
LOOK_AHEAD_SECONDS = 6.0
POLL_SECONDS = 0.1

#: Is given the file, what is being done to it, and the share that is done.
BatchProgress = Callable[[Path, str, float | None], None]


@dataclass(frozen=True)
class Plan:
    """What to do with each file."""

    settings: Settings
    reading: Reading
    start: float = 0
    at: float | None = None
    exports: tuple[str, ...] = ()
    folder: Path = Path()
    upright: bool = False
    slowed: float | None = None
    parts: tuple[Path, ...] = ()  # the files that follow it in one recording


@dataclass
class FileOutcome:
    """A file can have verdicts and a problem too, as when an export cannot be written."""

    path: Path
    problem: str | None = None
    settings: Settings | None = None  # as the game was recognised
    verdicts: tuple[Verdict, ...] = ()
    announcements: list[Announcement] = field(default_factory=list)  # only as live
    summary: Summary | None = None
    ruling: MomentRuling | None = None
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


def review_all(
    paths: Sequence[Path], plan: Plan, jobs: int, progress: BatchProgress
) -> Iterator[FileOutcome]:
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


def review_file(path: Path, plan: Plan, progress: BatchProgress) -> FileOutcome:
    outcome = FileOutcome(path)
    try:
        for each in (path, *plan.parts):
            if is_folder(each):
                raise BadInput(f"the folder {each} holds no videos")
            if any("\ud800" <= letter <= "\udfff" for letter in str(each.absolute())):
                raise BadInput(f"the path of {each} is not valid Unicode, so it cannot be saved: rename it")
        video = open_video([path, *plan.parts] if plan.parts else path, plan.slowed)
        with closing(Library()) as library:
            _review(library, video, plan, outcome, partial(progress, path))
    except WrongGame as error:
        outcome.problem = f"{error}. Leave out --game, or give --game {error.games[0]}"
    except BadInput as error:
        outcome.problem = str(error)
    return outcome


def _review(
    library: Library,
    video: Video,
    plan: Plan,
    outcome: FileOutcome,
    progress: Callable[[str, float | None], None],
) -> None:
    reading = plan.reading
    if plan.at is None:
        title = title_of(video.path.name)
        game = library.create(plan.settings, title, live=False, video=video.path, start=plan.start)
        library.hold(game.id)
    else:
        game = unsaved_game(plan.settings, video, plan.start)
        reading = replace(reading, end=reading.end or plan.at + LOOK_AHEAD_SECONDS)
    if reading.as_live:
        announcer = Announcer()
        game.listeners.append(lambda report: outcome.announcements.extend(announcer.announcements(report)))
    try:
        review_video(game, video, reading, partial(progress, "Reviewing"), played_before(library))
    except BaseException:
        # What was judged before Ctrl+C or a full disk is kept.
        if plan.at is None and (game.info.finished or not game.log):
            library.delete(game.id)
        raise
    outcome.ruling = None if plan.at is None else settle(game, plan.at)
    outcome.settings, outcome.verdicts, outcome.summary = (
        game.settings,
        game.judgement.verdicts,
        summarise(game),
    )
    if outcome.ruling:
        outcome.stills = export_stills(game, video, outcome.ruling.t, plan.folder)
    exporting = partial(progress, "Exporting")
    outcome.files += export(game, video, plan.exports, plan.folder, exporting, upright=plan.upright)


def _is_recording(path: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return (
        path.suffix.lower() in SUFFIXES and not is_hidden and f".{MARKED}" not in path.name and path.is_file()
    )


News = Queue[tuple[Path, str, float | None]]


def _in_own_process(path: Path, plan: Plan, news: News) -> FileOutcome:
    """A process for each file: in a shared pool, one that crashed would take the others with it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            return process.submit(_review_and_tell, path, plan, news).result()
        except BrokenProcessPool:
            return FileOutcome(path, f"the review of {path} stopped abruptly, perhaps for lack of memory")


def _review_and_tell(path: Path, plan: Plan, news: News) -> FileOutcome:
    last = None

    def tell(path: Path, stage: str, share: float | None) -> None:
        nonlocal last
        if (now := (path, stage, share and round(share, 2))) != last:
            news.put(last := now)

    return review_file(path, plan, tell)


def _outcome(future: Future[FileOutcome], news: News, progress: BatchProgress) -> FileOutcome:
    while True:
        is_done = wait([future], POLL_SECONDS).done
        while not news.empty():
            progress(*news.get())
        if is_done:
            return future.result()
