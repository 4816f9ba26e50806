"""What a game's watchers saw, kept in its folder so that a report can be replayed with no video."""

import io
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vision.table.recording import Entry, RecordingWriter

log = logging.getLogger(__name__)


def sighting_files(folder: Path) -> list[Path]:
    """One for each watcher that the game has had, in order."""
    return sorted(folder.glob("sightings-*.xz"))


def was_live(name: str) -> bool:
    return name.endswith("-live.xz")


class SightingLog:
    """One watcher's file. Each save appends a whole recording, so it can be read at any time."""

    def __init__(self, folder: Path, live: bool) -> None:
        self._path = folder / f"sightings-{len(sighting_files(folder)):04}{'-live' if live else ''}.xz"
        self._unsaved = io.BytesIO()
        self._writer: RecordingWriter | None = None
        self._has_failed = False

    def add(self, entry: "Entry") -> None:
        # It loads the networks' runtime, and saved games are opened without that.
        from vision.table.recording import RecordingWriter

        if not self._has_failed:
            self._writer = self._writer or RecordingWriter(self._unsaved)
            self._writer.add(entry)

    def entries(self) -> Iterator["Entry"]:
        """Those that have been saved."""
        from vision.table.recording import read_recording

        return read_recording(self._path) if self._path.exists() and not self._has_failed else iter(())

    def save(self) -> None:
        if self._writer is None:
            return
        self._writer.close()
        part, self._unsaved, self._writer = self._unsaved.getvalue(), io.BytesIO(), None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(part)
        except OSError as error:
            # The game matters more, and nothing after a hole could be replayed.
            self._has_failed = True
            log.info("Sightings are no longer kept: %s", error.strerror)
