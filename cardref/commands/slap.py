"""`cardref slap`: who was first, in any game or none."""

from pathlib import Path
from typing import Annotated

import typer

from cardref.commands.shared_options import JsonOption, print_verdicts
from cardref.home import data_folder
from referee.errors import BadInput


def slap(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="A clip of hands racing to one spot.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For the photo finishes. Default: the data folder.")
    ] = None,
    slowed: Annotated[
        float | None,
        typer.Option(metavar="N", help="For slow motion: how many times slower than life it plays."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Settle who was first in each slap race, in any game or none."""
    from rich.console import Console
    from rich.progress import Progress

    from cardref.commands.serving import say
    from cardref.reviews.finish_strip import finish_strip
    from cardref.reviews.reviewing import check_slowed
    from cardref.reviews.who_was_first import NO_RACE, settle_races
    from vision.media.video import Video

    check_slowed(slowed)
    opened, folder = Video(video, slowed=slowed), out or data_folder("photo-finishes")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write in {folder}: {error.strerror}") from None
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task("Watching", total=opened.duration)
        races = settle_races(opened, lambda t: bars.update(task, completed=t))
    for race in races:
        picture = folder / f"{video.stem[:100]}-slap-{race.verdict.t:.2f}s.jpg"
        extra = {"sides": race.sides, "picture": str(picture)}
        names = {player: f"{player} ({side})" for player, side in race.sides.items()}
        print_verdicts([race.verdict], as_json=as_json, names=names, extra=extra)
        try:
            picture.write_bytes(finish_strip(race.finish, race.verdict.player is not None))
        except OSError as error:
            raise BadInput(f"cannot write {picture}: {error.strerror}") from None
        if not as_json:
            print(f"{'':21}Photo finish: {picture}")
    for message in [*opened.warnings, *[NO_RACE] * (not races)]:
        say(message)
