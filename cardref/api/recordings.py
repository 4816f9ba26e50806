"""Reviewing a recording from Python, with the command's own code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardref.api.arguments import checked_number, checked_path, checked_weights
from referee.cards import Player
from referee.errors import BadInput, expect
from referee.house_rules import ChosenRules
from referee.judging import Judgement
from referee.record import Record
from referee.record.checking import checked_names

if TYPE_CHECKING:
    from cardref.reviews.coverage import Stretch
    from cardref.saved.saved_game import SavedGame
    from cardref.saved.statistics import Statistics


@dataclass(frozen=True)
class Review(Judgement):
    """The judgement of a recording, with all else that `cardref review` tells of it."""

    record: Record
    unjudged: "tuple[Stretch, ...]"
    statistics: "Statistics"
    assumed: tuple[str, ...]  # "game", or house rules, that nobody chose and the table could not tell
    warnings: tuple[str, ...]
    _game: "SavedGame | None" = field(repr=False, compare=False)

    def export(self, format: str, path: str | PathLike[str], *, upright: bool = False) -> list[Path]:
        """Writes one of the command's `--export` formats, and returns the files that it made."""
        from cardref.exporting import export_to

        expect("format", format, str, 'a name such as "html"')
        if self._game is None:
            raise BadInput("a copy of a review has no pictures: export from the one that `review` returned")
        return export_to(self._game, format, checked_path("path", path), upright=upright)

    def __getstate__(self) -> dict[str, object]:
        """Pictures are kept in a temporary database, which cannot go to another process."""
        return vars(self) | {"_game": None}


def review(
    path: str | PathLike[str] | Sequence[str | PathLike[str]],
    game: str | None = None,
    rules: ChosenRules | None = None,
    *,
    names: Mapping[Player, str] | Mapping[str, str] | None = None,
    slowed: float | None = None,
    start: float = 0,
    end: float | None = None,
    deck: str | None = None,
    weights: str | PathLike[str] | None = None,
) -> Review:
    """Referees a recording, or a list of its parts, and saves nothing. With no `game`, the table tells.

    Raises BadInput, as when it shows no such game.
    """
    from cardref.reviews.coverage import unjudged
    from cardref.reviews.unsaved import review_unsaved
    from cardref.saved.records import record_of
    from cardref.saved.statistics import statistics_of

    expect("game", game, str | None, "a game's name")
    expect("rules", rules, Mapping | None, "a dict of house rules")
    parts = [checked_path("path", part) for part in (path if isinstance(path, list | tuple) else [path])]
    if not parts:
        raise BadInput("a recording needs at least one file")
    chosen: dict[str, Any] = {str(name): value for name, value in (rules or {}).items()}
    saved = review_unsaved(
        parts,
        game,
        chosen,
        names=checked_names(names),
        deck=deck,
        weights=checked_weights(deck, weights),
        slowed=None if slowed is None else checked_number("slowed", slowed),
        start=checked_number("start", start),
        end=None if end is None else checked_number("end", end),
    )
    judgement = saved.judgement
    return Review(
        judgement.verdicts,
        judgement.standing,
        judgement.events,
        record=record_of(saved.state),
        unjudged=unjudged(saved),
        statistics=statistics_of(saved.state),
        assumed=saved.settings.assumed,
        warnings=saved.info.warnings,
        _game=saved,
    )
