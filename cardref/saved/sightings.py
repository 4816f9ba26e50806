"""What a game's watchers saw, kept in its folder so that a report can be replayed with no video."""

from pathlib import Path

from cardref.saved.game import SavedGame
from cardref.saved.library import Library


def sighting_files(library: Library, game: SavedGame) -> list[Path]:
    """One for each watcher that the game has had, in order."""
    return sorted(library.folder_of(game.id).glob("sightings-*.xz"))
