"""Refereeing frame by frame, by the commands' own pipeline, into a library that is then thrown away."""

import math
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from cardref.api.arguments import checked_number, checked_picture, checked_weights
from referee.corrections import Correction
from referee.errors import BadInput, expect
from referee.house_rules import ChosenRules
from referee.judging import Judgement
from referee.record import Record
from referee.record.checking import check_fields
from referee.verdicts import Verdict

if TYPE_CHECKING:
    from cardref.saved.library import Library
    from cardref.settings import Settings
    from vision.arrays import Picture
    from vision.view import HandView, HeldView, PileView


@dataclass(frozen=True)
class Update:
    """The table now, and what has changed in the referee's mind since the last update."""

    piles: "tuple[PileView, ...]"
    hands: "tuple[HandView, ...]"
    new: tuple[Verdict, ...]  # one with the id of an earlier verdict amends it
    withdrawn: tuple[Verdict, ...]
    held: "tuple[HeldView, ...]" = ()  # cards in hands, which the other players should not be shown


class Table:
    """A referee that is fed one frame at a time. With `game=None` it only follows the piles."""

    def __init__(
        self,
        game: str | None = "spit",
        rules: ChosenRules | None = None,
        *,
        deck: str | None = None,
        weights: str | PathLike[str] | None = None,
    ) -> None:
        from cardref import pipeline

        if game is None and rules:
            raise BadInput("house rules need a game")
        settings = _settings("spit" if game is None else game, rules, deck)
        watcher = pipeline.table_watcher(settings, checked_weights(deck, weights), True)
        resources = ExitStack()
        self._close = weakref.finalize(self, resources.close)
        saved = resources.enter_context(_scratch_library()).create(settings, "Table", live=True)
        self._pipeline = pipeline.Pipeline(saved, watcher.without_game() if game is None else watcher)
        self._told: dict[str, Verdict] = {}
        self._t = -math.inf
        self._shape: tuple[int, ...] | None = None

    @property
    def judgement(self) -> Judgement:
        """Every verdict that stands, and how the game does."""
        return self._pipeline.game.judgement

    @property
    def record(self) -> Record:
        """The events and corrections so far, from which `judge` gives the same verdicts."""
        from cardref.saved.records import record_of

        return record_of(self._pipeline.game.state)

    def update(self, image: "Picture", t: float) -> Update:
        """Looks at a BGR frame that was taken at `t` seconds, later than the last."""
        from vision.media.frames import ImageFrame

        self._check_open()
        picture = checked_picture(image)
        if checked_number("a frame's time", t) <= self._t:
            raise BadInput(f"a frame's time must be later than the last frame's, {self._t}, not {t}")
        if self._shape not in (None, picture.shape):
            raise BadInput("the frames have changed size: make a new Table for another camera")
        self._t, self._shape = t, picture.shape
        self._pipeline.step(ImageFrame(float(t), picture))
        return self._changes()

    def correct(self, correction: Correction) -> Update:
        """Puts something right. Later verdicts follow."""
        self._check_open()
        expect("a correction", correction, Correction, "one such as Overrule or FixCard")
        check_fields(correction)
        self._pipeline.game.correct(correction)
        return self._changes()

    def finish(self) -> Update:
        """Says that no more frames will come, and gives the calls that were waiting for them."""
        self._check_open()
        self._pipeline.finish()
        self._close()
        return self._changes()

    def _check_open(self) -> None:
        if not self._close.alive:
            raise BadInput("this table has finished: make a new one")

    def _changes(self) -> Update:
        before, view = self._told, self._pipeline.watcher.view
        self._told = {verdict.id: verdict for verdict in self.judgement.verdicts}
        return Update(
            view.piles,
            view.hands,
            new=tuple(verdict for key, verdict in self._told.items() if before.get(key) != verdict),
            withdrawn=tuple(verdict for key, verdict in before.items() if key not in self._told),
            held=view.held,
        )


def _settings(game: str, rules: ChosenRules | None, deck: str | None) -> "Settings":
    from cardref.settings import Settings

    expect("game", game, str, "a game's name")
    expect("rules", rules, Mapping | None, "a dict of house rules")
    return Settings().changed(game=game, rules=dict(rules or {}), deck=deck)


@contextmanager
def _scratch_library() -> "Iterator[Library]":
    from cardref.saved.library import Library

    with TemporaryDirectory(prefix="cardref-") as folder, closing(Library(Path(folder))) as library:
        yield library
