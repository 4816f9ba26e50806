"""Results, matches, players and standings."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool

from cardref.club.counting import counted_as
from cardref.club.entering import edit_entered, enter_result, import_record
from cardref.club.matches import matches_of
from cardref.club.renaming import known_players, rename_player, undo_renaming
from cardref.club.spreadsheet import standings_csv
from cardref.club.standings import MatchRow, Standings, standings_of
from cardref.reviews.reviewing import title_of
from cardref.saved.roster import Renaming
from cardref.server.guards import UPLOADS
from cardref.server.library_routes import FileName
from cardref.server.requests import TheGame, TheLibrary, upload_chunks
from cardref.settings import Name, Settings, player_key
from cardref.shapes import Declared, GameInfo, Report
from referee.games import find_game
from referee.record import MAX_RECORD_BYTES, read_record

router = APIRouter(tags=["club"])
OneGame = Annotated[str | None, Query(description="One game, such as `spit`. Else all together.")]


class Unfilmed(BaseModel):
    model_config = ConfigDict(extra="forbid")

    settings: Settings
    result: Declared
    day: date | None = Field(default=None, description="If it is left out: today, or the day that it had.")


class NewName(BaseModel):
    model_config = ConfigDict(extra="forbid")

    old: Name
    new: Name
    merge: bool = Field(default=False, description="Whether `new` may be another player's name.")


@router.get("/api/standings")
def club_standings(library: TheLibrary, game: OneGame = None) -> Standings:
    """Each player's wins, rating, meetings and form, and the matches."""
    return standings_of(library.results(), find_game(game).name if game else None)


@router.get("/api/standings.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def standings_spreadsheet(library: TheLibrary, game: OneGame = None) -> Response:
    headers = {"content-disposition": 'attachment; filename="standings.csv"'}
    return Response(standings_csv(club_standings(library, game)), media_type="text/csv", headers=headers)


@router.get("/api/players")
def players(library: TheLibrary) -> list[str]:
    """Everyone who is named in a saved game."""
    return list(known_players(library.results()).values())


@router.post("/api/players/rename", status_code=204)
def rename_or_merge(library: TheLibrary, renaming: NewName) -> None:
    """Change a player's name in every game."""
    rename_player(library, renaming.old, renaming.new, merge=renaming.merge)


@router.get("/api/players/renamings")
def renamings(library: TheLibrary) -> list[Renaming]:
    """The renames and merges that can be undone, the latest first."""
    with library.roster() as roster:
        return roster.renamings()


@router.delete("/api/players/renamings/{renaming_id}", status_code=204)
def undo_rename_or_merge(library: TheLibrary, renaming_id: int) -> None:
    """Undo the latest rename or merge."""
    undo_renaming(library, renaming_id)


@router.get("/api/players/former")
def former_names(library: TheLibrary, name: str) -> list[str]:
    """The other names that stand for this player."""
    with library.roster() as roster:
        if member := roster.called(name):
            return [each for key, each in roster.names_of(member).items() if key != player_key(member.name)]
    return []


@router.delete("/api/players/former", status_code=204)
def free_name(library: TheLibrary, name: str) -> None:
    """Let a newcomer have a former name. The renames and merges so far can then not be undone."""
    library.free_name(name)


@router.get("/api/games/{game_id}/match")
def match_score(library: TheLibrary, game: TheGame) -> MatchRow | None:
    """The match that this game is part of, with the players in this game's seats."""
    played = library.results()
    counted = counted_as(played).get(game.id, game.id)
    for match in matches_of(played):
        if any(each.info.id == counted for each in match.games):
            return MatchRow.of(match, game.settings.names)
    return None


@router.put("/api/games/{game_id}/result")
def declare(game: TheGame, declared: Declared) -> Report:
    """Name the winner, whatever the referee saw."""
    game.update(declared=declared)
    return game.report()


@router.delete("/api/games/{game_id}/result")
def withdraw_declaration(game: TheGame) -> Report:
    """Go back to the result that the referee saw."""
    game.update(declared=None)
    return game.report()


@router.post("/api/games", status_code=201)
def enter_game(library: TheLibrary, unfilmed: Unfilmed) -> GameInfo:
    """Enter the result of a game that was not filmed."""
    return enter_result(library, unfilmed.settings, unfilmed.result, unfilmed.day).info


@router.put("/api/games/{game_id}/entry")
def edit_game(game: TheGame, unfilmed: Unfilmed) -> GameInfo:
    """Change anything about a game that was entered."""
    edit_entered(game, unfilmed.settings, unfilmed.result, unfilmed.day)
    return game.info


@router.post(f"{UPLOADS}/record", status_code=201)
async def upload_record(request: Request, library: TheLibrary, name: FileName) -> GameInfo:
    """Save the game record that is the body of this request."""
    data = b"".join([chunk async for chunk in upload_chunks(request, MAX_RECORD_BYTES)])
    return (await run_in_threadpool(lambda: import_record(library, read_record(data), title_of(name)))).info
