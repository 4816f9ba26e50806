"""Films of a game to keep or share."""

from pathlib import Path

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from cardref.exporting import highlight_name, stem_of, video_for
from cardref.highlights.films import FilmFormat, footage_of, write_highlight
from cardref.saved.rows import NotFound
from cardref.server.jobs import Job, JobJson, TheJobs
from cardref.server.requests import TheGame, TheLibrary
from referee.errors import BadInput
from referee.verdicts import Kind

router = APIRouter(prefix="/api/games/{game_id}", tags=["review"])


class Wanted(BaseModel):
    model_config = ConfigDict(extra="forbid")

    verdict: str | None = Field(default=None, description="A slap's id. Else the reel of the whole game.")
    format: FilmFormat = "mp4"
    upright: bool = False


@router.post("/export/highlight", status_code=202)
def export_highlight(library: TheLibrary, jobs: TheJobs, game: TheGame, wanted: Wanted) -> JobJson:
    """Make a photo finish, or the reel. It needs no video. The job then has the file."""
    slap = next((v for v in game.judgement.verdicts if v.id == wanted.verdict and v.kind is Kind.SLAP), None)
    if wanted.verdict is not None and slap is None:
        raise NotFound("there is no such slap in this game")
    if slap is None and wanted.format == "gif":
        raise BadInput("a reel is too long for a GIF: ask for mp4")

    def name(stem: str) -> str:
        return highlight_name(stem, slap, wanted.format, wanted.upright)

    def work(job: Job) -> Path:
        target = library.game_folder(game.id) / name("export")
        footage = footage_of(game, video_for(game), wanted.format, wanted.upright)
        write_highlight(footage, target, job.report, slap, wanted.format)
        return target

    return JobJson.model_validate(jobs.start("export", game.id, name(stem_of(game)), work))
