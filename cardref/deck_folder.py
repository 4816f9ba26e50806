"""Where the decks that were taught are kept."""

import logging
import os
import re
from pathlib import Path

from cardref.home import data_folder
from referee.errors import BadInput, quoted

SUFFIX = ".deck"
_NAME = re.compile(r"\w[\w -]{0,39}")
# Windows takes these for devices, whatever follows them.
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


def deck_names() -> list[str]:
    return sorted(path.stem for path in data_folder("decks").glob(f"*{SUFFIX}"))


def new_deck_path(name: str) -> Path:
    """Where to save a deck of this name."""
    if not _NAME.fullmatch(name) or _RESERVED.fullmatch(name.strip()):
        raise BadInput(f"{quoted(name)} cannot name a deck: use up to 40 letters, digits, spaces and hyphens")
    return _file(name)


def delete_deck(name: str) -> None:
    """Takes only a name, so that no file outside the decks' folder can be deleted."""
    try:
        new_deck_path(name).unlink()
    except FileNotFoundError:
        raise BadInput(f"there is no deck {quoted(name)}") from None
    except OSError as error:
        raise BadInput(f"cannot delete the deck {quoted(name)}: {error.strerror}") from error


def has_deck(deck: str) -> bool:
    # Unlike Path.is_file, this answers no to a name that is too long.
    return os.path.isfile(_file(deck))  # noqa: PTH113


def deck_path(deck: str) -> Path:
    """The file of a deck, given its name or its path."""
    if not has_deck(deck):
        raise BadInput(f"there is no deck {quoted(deck)}: teach it with `cardref deck learn`")
    return _file(deck)


def readable_deck(deck: str | None) -> str | None:
    """A remembered deck may since have been deleted or damaged, and play then goes on without it."""
    if not deck:
        return None
    from vision.detection.decks import LearnedDeck

    try:
        LearnedDeck.load(deck_path(deck))
    except BadInput as error:
        logging.getLogger(__name__).warning("Going on with an ordinary deck, as %s", error)
        return None
    return deck


def _file(deck: str) -> Path:
    return Path(deck) if deck.endswith(SUFFIX) else data_folder("decks") / f"{deck}{SUFFIX}"
