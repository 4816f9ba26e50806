"""`cardref games`: list the library, and take games out of it or into it."""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from cardref.commands.serving import say
from cardref.commands.shared_options import JsonOption
from cardref.formatting import against, listed
from cardref.record_files import record_bytes
from referee.errors import BadInput, quoted
from referee.games import find_game
from referee.record import read_record

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def list_saved(context: typer.Context, as_json: JsonOption = False) -> None:
    """List, export, import or delete saved games."""
    if context.invoked_subcommand:
        return
    from cardref.club.counting import counted_as
    from cardref.saved.library import Library

    with closing(Library()) as library:
        played, unlisted = library.results(), library.blank_tables()
    games, others = [game for game in played if game.info.id not in unlisted], counted_as(played)
    for game in sorted(games, key=lambda game: (game.info.played, game.info.id)):
        info, names, other = game.info, game.info.settings.names, others.get(game.info.id)
        if as_json:
            fields = info.model_dump(mode="json", include={"id", "title", "played", "video"})
            fields |= {"game": info.settings.game, "names": names, "counted_as": other}
            print(json.dumps(fields | {"result": game.result.model_dump(mode="json")}))
        else:
            what = f"{find_game(info.settings.game).title}, {against(names.values())}"
            when = f"{info.played.astimezone():%Y-%m-%d %H:%M}"
            note = f"  (game {other} counts in its place)" if other else ""
            print(f"{info.id:>4}  {when}  {what}: {game.outcome}  [{info.title}]{note}")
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
    from cardref.exporting import export, formats_named, video_for
    from cardref.saved.library import Library

    wanted = formats_named(formats)
    with closing(Library()) as library:
        game = library.open(game_id)
        video = video_for(game, wanted)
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


@app.command("delete")
def delete_saved(
    game_ids: Annotated[list[int], typer.Argument(metavar="ID...", help="As `cardref games` lists them.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first at a terminal.")] = False,
) -> None:
    """Delete saved games for good, with their recordings. Your own video files stay."""
    from cardref.saved.library import InUse, Library

    with closing(Library()) as library:
        # One wrong id may mean that the others are wrong too, so all are checked first.
        titles = {game_id: library.title_of(game_id) for game_id in game_ids}
        if busy := next(filter(library.is_held, titles), None):
            raise InUse(f"game {busy} is being played or reviewed: stop that first")
        if not yes and sys.stdin.isatty():
            typer.confirm(
                f"Delete {listed([quoted(each) for each in titles.values()])} for good?", abort=True, err=True
            )
        for game_id, title in titles.items():
            library.delete(game_id)
            print(f"Deleted game {game_id}  [{title}]")
