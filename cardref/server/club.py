"""Results, matches, players and standings."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool

from cardref.club.entering import enter_result, import_record
from cardref.club.matches import matches_of
from cardref.club.players import known_players, rename_player
from cardref.club.spreadsheet import standings_csv
from cardref.club.standings import MatchRow, Standings, standings_of
from cardref.reviews.reviewing import title_of
from cardref.server.guards import UPLOADS
from cardref.server.library import FileName
from cardref.server.requests import TheGame, TheLibrary, upload_chunks
from cardref.settings import Name, Settings
from cardref.shapes import Declared, GameInfo, Report
from referee.games import find_game
from referee.record import MAX_RECORD_BYTES, read_record

router = APIRouter(tags=["club"])
OneGame = Annotated[str | None, Query(description="One game, such as `spit`. Else all together.")]


class Unfilmed(BaseModel):
    model_config = ConfigDict(extra="forbid")

    settings: Settings
    result: Declared
    day: date | None = Field(default=None, description="Today, if it is left out.")


class Renaming(BaseModel):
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
def rename_or_merge(library: TheLibrary, renaming: Renaming) -> None:
    """Change a player's name in every game."""
    rename_player(library, renaming.old, renaming.new, merge=renaming.merge)


@router.get("/api/games/{game_id}/match")
def match_score(library: TheLibrary, game: TheGame) -> MatchRow | None:
    """The match that this game is part of, with the players in this game's seats."""
    for match in matches_of(library.results()):
        if any(each.info.id == game.id for each in match.games):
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


@router.post(f"{UPLOADS}/record", status_code=201)
async def upload_record(request: Request, library: TheLibrary, name: FileName) -> GameInfo:
    """Save the game record that is the body of this request."""
    data = b"".join([chunk async for chunk in upload_chunks(request, MAX_RECORD_BYTES)])
    return (await run_in_threadpool(lambda: import_record(library, read_record(data), title_of(name)))).info
