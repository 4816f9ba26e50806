"""What can be said of a saved game, and its exports."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Body, Response
from fastapi.responses import HTMLResponse

from cardref.exporting import movie_name, stem_of
from cardref.exports.documents import DOCUMENTS
from cardref.exports.movies import Annotator, write_annotated
from cardref.reviews.charts import charts
from cardref.reviews.corrected import corrected_views
from cardref.reviews.coverage import Stretch, unjudged
from cardref.reviews.markup import html
from cardref.reviews.summary import Summary, summarise
from cardref.reviews.videos import video_of
from cardref.saved.rows import NotFound
from cardref.saved.statistics import Statistics, statistics_of
from cardref.server.jobs import Job, JobJson, TheJobs
from cardref.server.requests import TheGame, TheLibrary
from cardref.shapes import OpenViewJson, Shape, StandingJson
from referee.record import Record
from referee.rejudging import step_through

router = APIRouter(prefix="/api/games/{game_id}", tags=["review"])


@router.get("/summary")
def summary(game: TheGame) -> Summary:
    """The game in a few lines, with the stretches that could not be judged."""
    return summarise(game)


@router.get("/unjudged")
def unjudged_stretches(game: TheGame) -> tuple[Stretch, ...]:
    """What could not be judged, and why."""
    return unjudged(game)


@router.get("/corrected-views")
def views(game: TheGame) -> list[OpenViewJson]:
    """The piles after each change, with the cards that the players put right."""
    return corrected_views(game)


class TimedStanding(Shape):
    t: float
    standing: StandingJson


@router.get("/standings")
def standings(game: TheGame) -> list[TimedStanding]:
    """How the corrected game stood after each event, and each count that the players gave."""
    record = Record(game.settings.game, game.settings.rules, game.log, game.rulings, camera=True)
    return [
        TimedStanding(t=step.t, standing=StandingJson.model_validate(hearing.standing()))
        for step, hearing in step_through(record)
    ]


@router.get("/statistics")
def statistics(game: TheGame) -> Statistics:
    """Each player's figures, for the whole game and for each round."""
    return statistics_of(game.state)


@router.get("/charts", response_class=HTMLResponse)
def statistics_as_charts(game: TheGame) -> str:
    """The statistics as a piece of HTML."""
    return html(charts(statistics(game), game.judgement.verdicts, game.settings.names))


@router.get("/export/{form}", response_class=Response)
def export_document(game: TheGame, form: Literal["html", "csv", "jsonl", "game"]) -> Response:
    """The report, the verdicts or the record, as a file to save."""
    name = quote(f"{stem_of(game)}.{form}")
    headers = {"content-disposition": f"attachment; filename*=utf-8''{name}"}
    return Response(DOCUMENTS[form].text(game), media_type=DOCUMENTS[form].media_type, headers=headers)


@router.post("/export/video", status_code=202)
def export_video(
    library: TheLibrary, jobs: TheJobs, game: TheGame, verdict: Annotated[str | None, Body(embed=True)] = None
) -> JobJson:
    """Make the annotated video or, given a verdict's id, a clip of it. The job then has the file."""
    call = next((each for each in game.judgement.verdicts if each.id == verdict), None)
    if verdict is not None and call is None:
        raise NotFound("there is no such call in this game")
    video = video_of(game)

    def work(job: Job) -> Path:
        target = library.game_folder(game.id) / movie_name("export", call)
        write_annotated(Annotator(game), video, target, job.report, call)
        return target

    return JobJson.model_validate(jobs.start("export", game.id, movie_name(stem_of(game), call), work))
