"""Who was first in each race of an uploaded clip. Nothing of the clip is kept."""

import asyncio
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from cardref.reviews.reviewing import check_slowed
from cardref.reviews.who_was_first import SettledRace, settle_races
from cardref.saved.drafts import draft
from cardref.server.guards import UPLOADS
from cardref.server.library_routes import FileName, receive_video
from cardref.settings import one_line
from cardref.shapes import FinishJson, Shape, VerdictJson
from referee.cards import Player
from referee.errors import BadInput
from vision.media.video import Video

# The page waits for the answer, which holds every race's frames.
LONGEST_SECONDS = 120
TOO_LONG = f"the limit here is {LONGEST_SECONDS // 60} minutes: trim the clip, or run `cardref slap` on it"

router = APIRouter(tags=["library"])
_one_at_a_time = threading.Lock()


class RaceJson(Shape):
    verdict: VerdictJson
    names: dict[Player, str] = Field(description='What each seat is called: "The hand from the top".')
    finish: FinishJson


@router.post(f"{UPLOADS}/races")
async def races(
    request: Request,
    name: FileName,
    slowed: Annotated[float | None, Query(description="Of slow motion. Else the file's tag says.")] = None,
) -> list[RaceJson]:
    """Settle each race of hands in the clip that is the body of this request."""
    check_slowed(slowed)
    loop = asyncio.get_running_loop()

    def has_gone() -> bool:
        return asyncio.run_coroutine_threadsafe(request.is_disconnected(), loop).result()

    with draft() as path:
        await receive_video(request, path)
        return await run_in_threadpool(_races_in, path, one_line(name), slowed, has_gone)


def _names(race: SettledRace) -> dict[Player, str]:
    return {player: f"The hand from the {side}" for player, side in race.sides.items()}


def _races_in(path: Path, name: str, slowed: float | None, has_gone: Callable[[], bool]) -> list[RaceJson]:
    def report(t: float) -> None:
        if t > LONGEST_SECONDS:  # not every file says how long it is
            raise BadInput(TOO_LONG)
        if has_gone():
            raise BadInput("the upload was cancelled")

    video = Video(path, name, slowed)
    report(video.duration or 0)
    with _one_at_a_time:
        settled = settle_races(video, report)
    return [
        RaceJson(
            verdict=VerdictJson.model_validate(race.verdict.to_json(_names(race))),
            names=_names(race),
            finish=FinishJson.of(race.finish),
        )
        for race in settled
    ]
