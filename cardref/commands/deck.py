"""cardref deck: teach it an unusual deck."""

from pathlib import Path
from typing import Annotated

import typer

from referee.errors import BadInput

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
    from cardref.decks import new_deck_path
    from vision.detection.decks import LearnedDeck
    from vision.media.photos import read_photo

    path = new_deck_path(name)
    if path.exists() and not replace:
        raise BadInput(f"there is already a deck called {name}: choose another name, or add --replace")
    deck = LearnedDeck.from_photos([(image.name, read_photo(image)) for image in images])
    try:
        deck.save(path)
    except OSError as error:
        raise BadInput(f"cannot save {path}: {error.strerror}") from error
    print(f"Learned {len(deck.tiles)} corners. Use it with --deck {name}")


@app.command("list")
def list_decks() -> None:
    """Name the decks that have been learned."""
    from cardref.decks import deck_names

    print("\n".join(deck_names()) or "No deck has been learned yet.")
