"""Using the library through its routes."""

from tests.club.playing import RACE, seated
from tests.live.hosting import eventually


def ended(http, answer):
    """The game that a review made."""
    assert answer.status_code == 202, answer.text
    path = f"/api/jobs/{answer.json()['id']}"
    eventually(lambda: http.get(path).json()["state"] in ("done", "failed"))
    return answer.json()["game"]


def upload(http, video, a="Ann", b="Bob", **choices):
    query = {"name": video.name, "settings": seated(a, b, rules=RACE, **choices).model_dump_json()}
    return ended(http, http.post("/api/uploads/video", params=query, content=video.read_bytes()))


def review_again(http, game):
    settings = http.get(f"/api/games/{game}").json()["info"]["settings"]
    return ended(http, http.post(f"/api/games/{game}/review", json=settings))


def table(http):
    return {row["name"]: (row["won"], row["lost"]) for row in http.get("/api/standings").json()["players"]}
