"""`cardref games`: list the library, and take games out of it or into it."""

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from cardref.commands.options import JsonOption
from cardref.commands.serving import say
from cardref.judging import record_bytes
from referee.cards import A, B
from referee.errors import BadInput
from referee.games import find_game
from referee.record import read_record

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def list_saved(context: typer.Context, as_json: JsonOption = False) -> None:
    """List the saved games with their results, or export or import one."""
    if context.invoked_subcommand:
        return
    from cardref.saved.library import Library

    with closing(Library()) as library:
        listed = {info.id for info in library.games()}
        games = [game for game in library.results() if game.info.id in listed]
    for game in sorted(games, key=lambda game: (game.info.played, game.info.id)):
        info, names = game.info, game.info.settings.names
        if as_json:
            fields = info.model_dump(mode="json", include={"id", "title", "played", "video"})
            result = game.result.model_dump(mode="json")
            print(json.dumps({**fields, "game": info.settings.game, "names": names, "result": result}))
        else:
            what = f"{find_game(info.settings.game).title}, {names[A]} against {names[B]}"
            when = f"{info.played.astimezone():%Y-%m-%d %H:%M}"
            print(f"{info.id:>4}  {when}  {what}: {game.outcome}  [{info.title}]")
    if not games:
        say("There are no saved games yet.")


@app.command("export")
def export_saved(
    game_id: Annotated[int, typer.Argument(metavar="ID", help="As `cardref games` lists it.")],
    formats: Annotated[
        list[str],
        typer.Argument(
            metavar="FORMAT...", help="highlights, slaps, gifs, video, clips, html, csv, jsonl, game."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Default: here.")] = Path(),
    upright: Annotated[bool, typer.Option("--upright", help="Highlights and slaps for a phone.")] = False,
) -> None:
    """Export a saved game, without refereeing its video again."""
    from cardref.exporting import export, footage_for, formats_named
    from cardref.saved.library import Library

    wanted = formats_named(formats)
    with closing(Library()) as library:
        game = library.open(game_id)
        video = footage_for(library, game, wanted)
        count = 0
        for path in export(game, video, wanted, out, lambda share: None, upright=upright):
            print(f"Wrote {path}")
            count += 1
    if not count:
        say("Nothing was written: this game has no such moment.")


@app.command("import")
def import_records(
    files: Annotated[list[Path], typer.Argument(metavar="FILE.game...", readable=False)],
) -> None:
    """Add game records to the library."""
    from cardref.club.entering import import_record
    from cardref.reviews.reviewing import title_of
    from cardref.saved.library import Library

    problems = []
    with closing(Library()) as library:
        for file in files:
            try:
                game = import_record(library, read_record(record_bytes(file)), title_of(file.name))
                print(f"{file} is game {game.id}")
            except BadInput as error:
                problems.append(f"{file}: {error}")
    if problems:
        raise BadInput("; ".join(problems))
