"""Who may do what. Each device gets a token for its own part, and no more."""

import hmac
import math
import re
import secrets
import time
from contextlib import suppress
from enum import StrEnum

from pydantic import BaseModel, ValidationError

from cardref.home import data_folder, replace_file

TOKEN_BYTES = 32
EVENING_SECONDS = 12 * 3600
SOCKET = "SOCKET"


class Role(StrEnum):
    OWNER = "owner"
    SCREEN = "screen"
    OVERLAY = "overlay"
    CAMERA = "camera"


_EVERY_PAGE = (
    "GET /static/.+",
    f"{SOCKET} /api/live/verdicts",
    r"(GET|POST|DELETE) /api/(live|uploads)/tunnels(/\w+)?",
)
# GAME is the game in play. Whatever is not listed is the owner's alone, and so is every new route.
_REQUESTS = {
    Role.CAMERA: (*_EVERY_PAGE, "GET /camera", f"(POST|{SOCKET}) /api/live/camera"),
    Role.OVERLAY: (
        *_EVERY_PAGE,
        "GET /overlay",
        "GET /api/live(/picture)?",
        f"{SOCKET} /api/live/pictures",
        "GET GAME/(match|finish)",
    ),
    Role.SCREEN: (
        *_EVERY_PAGE,
        "GET /(table|api/choices)",
        "GET /api/live(/picture|/race)?",
        "PATCH /api/live",
        "POST /api/live/game",
        "GET GAME(/match|/finish|/events|/evidence|/unjudged)?",
        "(POST|DELETE) GAME/corrections(/last|/redo)?",
        "(PUT|DELETE) GAME/result",
    ),
}


def allows(role: Role, method: str, path: str, game_in_play: int | None) -> bool:
    if role is Role.OWNER:
        return True
    patterns = (each.replace("GAME", f"/api/games/{game_in_play}") for each in _REQUESTS[role])
    return any(re.fullmatch(pattern, f"{method} {path}") for pattern in patterns)


class Ticket(BaseModel):
    role: Role
    token: str
    until: float = math.inf

    def matches(self, offered: str) -> bool:
        return time.time() < self.until and secrets.compare_digest(offered.encode(), self.token.encode())


def access_token() -> str:
    """The owner's. It is kept from run to run, and deleting its file ends every token.

    A shorter one is replaced, since those were once given to guests.
    """
    path = data_folder() / "token"
    token = path.read_text(encoding="ascii", errors="ignore").strip() if path.is_file() else ""
    if len(token) < 2 * TOKEN_BYTES or not token.isalnum():
        token = secrets.token_hex(TOKEN_BYTES)
        replace_file(path, token.encode())
    return token


def ticket_for(role: Role, evening: "Evening | None" = None) -> Ticket:
    """Without an `evening` it lasts as long as the owner's, so that OBS stays joined."""
    token = access_token()
    if role is not Role.OWNER:
        purpose = f"{role} {evening.key if evening else ''}"
        token = hmac.new(token.encode(), purpose.encode(), "sha256").hexdigest()[:TOKEN_BYTES]
    return Ticket(role=role, token=token, until=evening.until if evening else math.inf)


class Evening(BaseModel):
    """The time for which guests are let in. It is saved, so that a restart does not turn them out."""

    key: str
    until: float

    @classmethod
    def from_now(cls) -> "Evening":
        """Guests who are in already keep their tokens."""
        path, key = data_folder() / "guests.json", secrets.token_hex(TOKEN_BYTES)
        with suppress(OSError, ValidationError):
            last = cls.model_validate_json(path.read_bytes())
            key = last.key if time.time() < last.until else key
        evening = cls(key=key, until=time.time() + EVENING_SECONDS)
        replace_file(path, evening.model_dump_json().encode())
        return evening

    @staticmethod
    def end() -> None:
        (data_folder() / "guests.json").unlink(missing_ok=True)
