"""`cardref track`: the piles on any table, with no game."""

from pathlib import Path
from typing import Annotated

import typer

from cardref.commands.shared_options import JsonOption
from referee.errors import BadInput


def track(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A file, a camera's number or name, or a stream's URL.")
    ],
    deck: Annotated[str | None, typer.Option(metavar="NAME", help="A deck taught by `deck learn`.")] = None,
    weights: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own 52-class card model.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Follow the piles on any table, with no game and no verdicts."""
    from cardref.commands.following import follow
    from cardref.live.sources import BROWSER, open_source
    from cardref.pipeline import table_watcher
    from cardref.settings import Settings

    if source == BROWSER:
        raise BadInput("a browser's camera needs the dashboard: run `cardref watch browser --no-game`")
    opened = open_source(source)
    watcher = table_watcher(Settings().changed(deck=deck), weights).without_game()
    follow(opened, watcher, as_json)
