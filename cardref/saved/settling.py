"""What every change to a game's `info` passes through, whoever makes it."""

from pathlib import Path

from cardref.saved.identity import digest, footage_of
from cardref.saved.roster import Roster
from cardref.saved.rows import Rows
from cardref.shapes import GameInfo


def settled(rows: Rows, info: GameInfo, old: GameInfo | None, folder: Path) -> GameInfo:
    """Checked, with its players seated under their present names, and its video recognised."""
    is_reseated = old is None or info.settings.names != old.settings.names
    if is_reseated:
        like = None if old else info.review_of
        info = info.with_names(Roster(rows.sql).seat(rows.game, info.settings.names, like))
    if info.declared:
        info.declared.check(info.settings)
    if info.video is None or (old and (info.video, info.finished) == (old.video, old.finished)):
        return info
    if info.live and info.video.parent == folder:
        # A recording grows until its game is over.
        return info.model_copy(update={"footage": footage_of(info.video) if info.finished else None})
    if info.footage or not (footage := footage_of(info.video)):
        return info
    is_new = info.review_of is None and not info.finished
    identity = digest(footage, float(info.start * info.slowed)) if is_new else info.identity
    return info.model_copy(update={"footage": footage, "identity": identity})
