"""`cardref doctor`, for the table that is running."""

import base64

import cv2
import numpy as np
from fastapi import APIRouter
from pydantic import Field

from cardref.doctor.installation import check_installation
from cardref.inspection.findings import Finding
from cardref.live.broadcast import Broadcast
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
    picture = _concealed(checkup.jpeg, live.table.broadcast) if checkup.jpeg else None
    return TableCheck(findings=(*checkup.findings, *check_installation()), picture=picture)


def _concealed(jpeg: bytes, broadcast: Broadcast) -> str:
    image = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8)
    encoded = cv2.imencode(".jpg", broadcast.conceal(image))[1].tobytes()
    return f"data:image/jpeg;base64,{base64.b64encode(encoded).decode()}"
