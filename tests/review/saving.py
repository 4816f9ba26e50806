"""Saved games to test on."""

from cardref.reviews.reviewing import review
from cardref.settings import Settings
from tests.live.scripted import ROUND, ScriptedWatcher
from vision.media.video import Video

NAMES = {"A": "Ann", "B": "Bob"}


def reviewed(library, video, events=ROUND, names=NAMES, title="Café match", watcher=None):
    game = library.create(Settings().changed(names=names), title, live=False, video=video)
    review(game, Video(video), watcher or ScriptedWatcher(events))
    return game
