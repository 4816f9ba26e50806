"""cardref deck: teach it an unusual deck."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from referee.errors import BadInput

if TYPE_CHECKING:
    from vision.detection.decks import LearnedDeck

app = typer.Typer(help="Teach it an unusual deck.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def learn(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What --deck will call it.")],
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Photos of the deck, laid out.")],
    replace: Annotated[bool, typer.Option("--replace", help="Replace a deck of this name.")] = False,
) -> None:
    """Learn a deck from photos.

    Lay one suit to a row (spades, hearts, diamonds, clubs), each from ace to king. One photo may show all
    four rows, or give the rows' photos in that order.
    """
    from cardref.deck_folder import new_deck_path
    from vision.detection.teaching import learn_deck
    from vision.media.photos import read_photo

    path, can_ask = new_deck_path(name), _someone_is_there()
    if path.exists() and not replace:
        if not can_ask:
            raise BadInput(f"there is already a deck called {name}: choose another name, or add --replace")
        if not typer.confirm(f"There is already a deck called {name}. Replace it?"):
            return
    deck = learn_deck([(image.name, read_photo(image)) for image in images])
    if can_ask and not _is_approved(deck):
        print("The deck was not kept.")
        return
    try:
        deck.save(path)
    except OSError as error:
        raise BadInput(f"cannot save {path}: {error.strerror}") from error
    print(f"Learned {len(deck.tiles)} corners. Use it with --deck {name}")


def _someone_is_there() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _is_approved(deck: "LearnedDeck") -> bool:
    import cv2

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        sheet = Path(folder, "learned.png")
        cv2.imencode(".png", deck.sheet())[1].tofile(sheet)
        print(f"Open this picture of what was learned: {sheet.as_uri()}")
        return typer.confirm("Does each corner have the right name under it?", default=True)


@app.command()
def delete(name: Annotated[str, typer.Argument(metavar="NAME", help="As `deck list` gives it.")]) -> None:
    """Delete a deck that was learned."""
    from cardref.deck_folder import delete_deck

    delete_deck(name)
    print(f"Deleted the deck {name}.")


@app.command("list")
def list_decks() -> None:
    """Name the decks that have been learned."""
    from cardref.deck_folder import deck_names

    print("\n".join(deck_names()) or "No deck has been learned yet.")
