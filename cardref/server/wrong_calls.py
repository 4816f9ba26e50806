"""A report on a call that was wrong, as a file for its user to keep or pass on."""

import io

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from cardref.doctor.bug_report import Complaint, write_report
from cardref.server.requests import TheGame

router = APIRouter(tags=["reports"])


class WrongCall(BaseModel):
    model_config = ConfigDict(extra="forbid")

    verdict_id: str
    note: str = Field(default="", max_length=2000, description="What really happened.")
    with_video: bool = False


@router.post(
    "/api/games/{game_id}/wrong-call",
    response_class=Response,
    responses={200: {"content": {"application/zip": {}}}},
)
def report_wrong_call(game: TheGame, call: WrongCall) -> Response:
    """A file that `cardref replay` reads. It changes no verdict."""
    file = io.BytesIO()
    write_report(file, game.settings, Complaint(game, call.verdict_id, call.note, call.with_video))
    headers = {"content-disposition": 'attachment; filename="cardref-report.zip"'}
    return Response(file.getvalue(), media_type="application/zip", headers=headers)
