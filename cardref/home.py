"""The user's data folder, which holds saved games, recordings, decks and settings."""

import os
from pathlib import Path

import platformdirs

from referee.errors import BadInput


def data_folder(*subfolders: str) -> Path:
    """The data folder, or a folder inside it, made if need be. `CARDREF_HOME` moves it."""
    home = Path(os.environ.get("CARDREF_HOME") or platformdirs.user_data_dir("cardref", appauthor=False))
    folder = home.expanduser().absolute().joinpath(*subfolders)
    try:
        # It holds pictures of someone's home, so other accounts are kept out.
        home.expanduser().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(
            f"cannot use {folder} as the data folder ({error.strerror}); set CARDREF_HOME to another"
        ) from error
    return folder


def replace_file(path: Path, content: bytes) -> None:
    """Write a small file so that a crash, a power cut or a full disk leaves the old one whole."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        draft.touch(mode=0o600)
        draft.write_bytes(content)
        write_through(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_through(path: Path) -> None:
    """Waits until the file is on the disk itself."""
    with path.open("ab") as file:
        os.fsync(file.fileno())
