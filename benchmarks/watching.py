"""Refereeing a rendered game from its pixels."""

from functools import cache

from benchmarks.scoring import Outcome
from datasets.games import RenderedGame
from referee.events import Event
from referee.judging import judge_log
from vision.detection.detector import Detector
from vision.watcher import TableWatcher


@cache
def _detector() -> Detector:
    return Detector.load()


def referee(game: RenderedGame) -> Outcome:
    watcher = TableWatcher(game.settings.game, detector=_detector())
    log: dict[str, Event] = {}
    advice: set[str] = set()
    first_play = game.truth[0]["t"] if game.truth else game.seconds
    updates = []
    for frame in game.frames():
        updates.append(watcher.update(frame))
        if frame.t < first_play:
            advice |= {note.topic for note in watcher.view.advice}
    for news in [*updates, watcher.finish()]:
        for retracted in news.retracted:
            log.pop(retracted, None)
        log |= {event.id: event for event in news.events}
    verdicts = judge_log(game.settings.game, game.settings.rules, log.values()).verdicts
    return Outcome(game, [verdict.to_json() for verdict in verdicts], advice)
