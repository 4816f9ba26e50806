"""Reviews that leave nothing in the library."""

import math
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from copy import copy
from pathlib import Path
from tempfile import TemporaryDirectory

from cardref.choosing import chosen_or_not, with_seats
from cardref.reviews.reviewing import Reading, open_video, review_video, title_of
from cardref.saved.library import Library
from cardref.saved.saved_game import SavedGame
from cardref.settings import Settings
from referee.cards import Player
from referee.errors import BadInput
from vision.media.video import Video


def unsaved_game(settings: Settings, video: Video, start: float) -> SavedGame:
    """A game in a library of its own, which is deleted once nothing refers to the game."""
    with ExitStack() as resources:
        folder = resources.enter_context(TemporaryDirectory(prefix="cardref-"))
        library = resources.enter_context(closing(Library(Path(folder))))
        title = title_of(video.path.name)
        # A library keeps its games alive, so the caller is given a twin of which it knows nothing.
        game = copy(library.create(settings, title, live=False, video=video.path, start=start))
        weakref.finalize(game, resources.pop_all().close)
    return game


def review_unsaved(
    path: Path | Sequence[Path],
    game: str | None = None,
    rules: Mapping[str, str] | None = None,
    *,
    names: Mapping[Player, str] | None = None,
    deck: str | None = None,
    weights: Path | None = None,
    slowed: float | None = None,
    start: float = 0,
    end: float | None = None,
) -> SavedGame:
    """With no `game`, the table tells. Several paths are the parts of one recording."""
    if not 0 <= start < (math.inf if end is None else end):
        raise BadInput("a review starts at 0 or later, and ends after it starts")
    video = open_video(path, slowed)
    given = with_seats(rules or {}, names or {})
    saved = unsaved_game(chosen_or_not(game, given, names).changed(deck=deck), video, start)
    review_video(saved, video, Reading(end, weights, rules=given))
    return saved
