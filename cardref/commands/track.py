"""`cardref track`: the piles on any table, with no game."""

from pathlib import Path
from typing import Annotated

import typer

from cardref.commands.options import JsonOption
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
    import cv2

    from cardref.commands.following import follow
    from cardref.decks import deck_path
    from cardref.live.sources import BROWSER, open_source
    from vision.detection.detector import Detector
    from vision.watcher import TableWatcher

    if source == BROWSER:
        raise BadInput("a browser's camera needs the dashboard: run `cardref watch browser --no-game`")
    opened = open_source(source)
    cv2.setNumThreads(1)
    watcher = TableWatcher(None, detector=Detector.load(deck_path(deck) if deck else None, weights))
    follow(opened, watcher, as_json)
