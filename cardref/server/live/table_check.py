"""`cardref doctor`, for the table that is running."""

import base64

from fastapi import APIRouter
from pydantic import Field

from cardref.doctor.installation import check_installation
from cardref.inspection.findings import Finding
from cardref.server.live.routes import TheLive
from cardref.shapes import Shape

router = APIRouter(tags=["live"])


class TableCheck(Shape):
    findings: tuple[Finding, ...]
    picture: str | None = Field(description="What it sees, marked, as a data: URL.")


@router.post("/api/live/check")
def check(live: TheLive) -> TableCheck:
    """Check the install, the camera and the table. It takes a few seconds, and the game goes on."""
    from cardref.doctor.checkup import check_table

    checkup = check_table(live.table, patience=0)
    picture = checkup.jpeg and f"data:image/jpeg;base64,{base64.b64encode(checkup.jpeg).decode()}"
    return TableCheck(findings=(*checkup.findings, *check_installation()), picture=picture or None)
