"""Refereeing a rendered game as a live table would: from its pixels, or from a recording."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from benchmarks.scoring import Call, Outcome
from datasets.games import RenderedGame
from referee.events import Event
from referee.games import find_game
from referee.rejudging import Rejudge
from vision.detection.detector import Detector
from vision.table.recording import Entry, RecordingWriter, read_recording
from vision.tracking.tracker import Tracker
from vision.view import News
from vision.watcher import TableWatcher

# A call that is withdrawn and made again within this time is the same call.
SAME_CALL_SECONDS = 1.0


@cache
def _detector() -> Detector:
    return Detector.load()


def referee(game: RenderedGame, keep: Path | None = None, live: bool = True) -> Outcome:
    """Observations are saved in the folder `keep`, and replayed from there the next time."""
    name, rules, advice = game.settings.game, game.settings.rules, set[str]()
    recording = recording_of(game, keep) if keep else None
    if recording and recording.exists():
        news = replayed(name, rules, read_recording(recording), live)
    else:
        news = watched(game, advice, recording, live)
    return Outcome(game, calls_shown(name, rules, news, live), advice)


def recording_of(game: RenderedGame, folder: Path) -> Path:
    return folder / f"{game.settings.seed}-{zlib.crc32(repr(game.settings).encode()):08x}.xz"


def watched(game: RenderedGame, advice: set[str], recording: Path | None, live: bool) -> Iterator[News]:
    """Adds the topics that were raised before the first card to `advice`."""
    watcher = TableWatcher(game.settings.game, game.settings.rules, detector=_detector(), live=live)
    first_play = game.truth[0]["t"] if game.truth else game.seconds
    with ExitStack() as stack:
        if recording:
            recording.parent.mkdir(parents=True, exist_ok=True)
            writer = stack.enter_context(closing(RecordingWriter(recording.with_suffix(".part"))))
            watcher.listeners.append(writer.add)
        for frame in game.frames():
            yield watcher.update(frame)
            if frame.t < first_play:
                advice |= {note.topic for note in watcher.view.advice}
        yield watcher.finish()
    if recording:
        recording.with_suffix(".game").write_text(game.record, "utf-8")
        recording.with_suffix(".part").replace(recording)


def replayed(game: str, rules: Mapping[str, str], entries: Iterable[Entry], live: bool) -> Iterator[News]:
    tracker = Tracker.of(find_game(game), rules, live=live)
    yield from map(tracker.update, entries)
    yield tracker.finish()


def calls_shown(game: str, rules: Mapping[str, str], all_news: Iterable[News], live: bool) -> list[Call]:
    """The final verdicts and, if `live`, each foul or slap winner that was shown and then withdrawn."""
    log: dict[str, Event] = {}
    rejudge, announced = Rejudge(), dict[tuple[object, ...], Call]()
    for news in filter(None, all_news):
        for retracted in news.retracted:
            del log[retracted]
        log |= {event.id: event for event in news.events}
        for verdict in rejudge(game, rules, log.values()).verdicts if live else ():
            if verdict.kind in ("illegal", "slap") and verdict.player:
                announced[verdict.id, verdict.player] = verdict.to_json()
    calls = [verdict.to_json() for verdict in rejudge(game, rules, log.values()).verdicts]
    for call in announced.values():
        if not any(_is_same_call(call, other) for other in calls):
            calls.append(call | {"withdrawn": True})
    return calls


def _is_same_call(one: Call, other: Call) -> bool:
    is_alike = all(one.get(name) == other.get(name) for name in ("kind", "player", "rule"))
    return is_alike and abs(one["t"] - other["t"]) < SAME_CALL_SECONDS
