"""`cardref dataset`: corrected frames of saved games, to train a card model on."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from cardref.commands.serving import say
from referee.errors import BadInput


def dataset(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder.")]) -> None:
    """Export corrected frames as an Ultralytics dataset."""
    from cardref.exports.corrected_frames import corrected_frames, write_description, write_frame
    from cardref.reviews.summary import counted
    from cardref.reviews.videos import video_of
    from cardref.saved.library import Library

    count = 0
    try:
        if folder.exists() and any(folder.iterdir()):
            raise BadInput(f"{folder} is not empty: choose a new folder")
        with closing(Library()) as library:
            for game in (library.open(info.id) for info in library.games()):
                try:
                    for view in corrected_frames(game):
                        write_frame(folder, game, video_of(game), view)
                        count += 1
                except BadInput as error:
                    say(f"Left out {game.info.title}: {error}")
        if not count:
            raise BadInput("no saved game has both a video and a corrected card: see `cardref serve`")
        print(f"Wrote {counted(count, 'frame')}, described in {write_description(folder)}")
    except OSError as error:
        raise BadInput(f"cannot write in {folder}: {error.strerror}") from None
