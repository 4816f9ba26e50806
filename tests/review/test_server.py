import json
import threading
import time

import httpx
import pytest

from cardref import pipeline
from cardref.server import library_routes
from cardref.server.app import create_app
from cardref.server.listener import Listener
from tests.live.scripted import ScriptedWatcher, felt, frames
from tests.media.filming import Form, film
from tests.review.saving import reviewed
from vision.media.video import Video

pytestmark = pytest.mark.usefixtures("scripted")


@pytest.fixture
def client(library):
    with (
        Listener(create_app(library), port=0) as server,
        httpx.Client(base_url=server.url("/api"), trust_env=False) as client,
    ):
        yield client


def upload(client, content, name="match.mp4", **settings):
    return client.post(
        "/uploads/video",
        params={"name": name, "settings": json.dumps({"game": "spit"} | settings)},
        content=content,
    )


def ended(client, response):
    job = response.json()
    for _ in range(3000):
        if job["state"] in ("done", "failed"):
            return job
        time.sleep(0.02)
        job = client.get(f"/jobs/{job['id']}").json()
    raise TimeoutError(job)


def kept_files(home):
    return [*home.glob("games/*/*"), *home.glob("drafts/*")]


def test_an_upload_is_reviewed_listed_renamed_and_deleted(client, video, home):
    job = ended(client, upload(client, video.read_bytes(), "../../Final?.MP4", names={"A": "Ann"}))
    path = f"/games/{job['game']}"
    assert client.get(f"{path}/summary").json()["headline"].startswith("1 foul (Ann 1, B 0)")
    assert client.get(f"{path}/statistics").json()["whole"]["players"]["A"]["fouls"] == 1
    [copy] = kept_files(home)
    assert copy.read_bytes() == video.read_bytes()

    assert client.patch(path, json={"title": " \n"}).status_code == 400
    client.patch(path, json={"title": "Ann's 試合/2"})
    [entry] = client.get("/games").json()["games"]
    assert (entry["info"]["title"], entry["keeps_video"]) == ("Ann's 試合/2", True)
    assert entry["disk_bytes"] > video.stat().st_size
    assert client.get(f"{path}/export/csv").headers["content-disposition"].endswith("%E5%90%88-2.csv")

    assert client.delete(path).status_code == 204
    assert (client.get("/games").json()["games"], kept_files(home)) == ([], [])


def test_deleting_a_game_leaves_the_users_own_video(client, library, video):
    assert client.delete(f"/games/{reviewed(library, video).id}").status_code == 204
    assert video.exists()


def test_refused_uploads_leave_nothing_behind(client, video, library, home, monkeypatch):
    assert upload(client, b"words", "notes.mp4").json()["detail"] == "notes.mp4 is not a video"
    assert "finish" in upload(client, b"", rules={"finish": "never"}).json()["detail"]
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_: ScriptedWatcher(()))
    refused = ended(client, upload(client, video.read_bytes()))
    assert "no game of Spit was found in match" in refused["problem"]
    client.delete(f"/jobs/{refused['id']}")
    monkeypatch.setattr(library_routes, "MAX_UPLOAD_BYTES", 1000)
    assert (
        upload(client, b"x" * 1001).status_code == upload(client, iter([b"x" * 600] * 2)).status_code == 413
    )
    assert (library.games(), kept_files(home)) == ([], [])


def test_reviews_take_turns_and_can_be_cancelled_waiting_or_running(
    client, video, library, home, monkeypatch
):
    class Slow(ScriptedWatcher):
        def update(self, frame):
            if frame.t > 1:
                begun.set()
                time.sleep(0.5)
            return super().update(frame)

    begun = threading.Event()
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_: Slow())
    for _ in range(2):
        upload(client, video.read_bytes())
    assert begun.wait(60)
    first, second = client.get("/games").json()["reviews"]
    assert (first["state"], second["state"], first["progress"] > 0) == ("running", "waiting", True)
    for job in (second, first):
        assert client.delete(f"/jobs/{job['id']}").status_code == 204
    assert (library.games(), kept_files(home)) == ([], [])


def test_a_format_that_browsers_cannot_play_gets_a_copy_on_the_same_clock(client, library, tmp_path):
    source = film(
        tmp_path / "late", [(each.t, each.image()) for each in frames(2)], Form(".mkv", origin=9, rate=10)
    )
    path = f"/games/{reviewed(library, source).id}"
    assert client.get(f"{path}/playback").json()["state"] == "needs_copy"
    assert ended(client, client.post(f"{path}/playable"))["state"] == "done"
    assert client.get(f"{path}/playback").json()["frame_times"] == pytest.approx([n / 10 for n in range(21)])
    part = client.get(f"{path}/video", headers={"range": "bytes=4-7"})
    assert (part.status_code, part.content) == (206, b"ftyp")


def test_a_moved_video_is_asked_for_and_another_is_not_accepted(client, library, video, tmp_path):
    def state():
        return client.get(f"{path}/playback").json()["state"]

    path = f"/games/{reviewed(library, video).id}"
    (tmp_path / "archive").mkdir()
    moved = video.rename(tmp_path / "archive" / video.name)
    assert (state(), client.get(path).status_code, client.get(f"{path}/export/html").status_code) == (
        "missing",
        200,
        200,
    )

    short, small = film(tmp_path / "short", [(0, felt())]), film(tmp_path / "small", [(0, felt((64, 64)))])
    for other, cause in (
        (short, "too short"),
        (small, "another size"),
        ("x" * 5000, "xxx"),
        ("~nobody-here/x", "does not exist"),
    ):
        assert cause in client.put(f"{path}/video", json={"path": str(other)}).json()["detail"]
    client.put(f"{path}/video", json={"path": f'"{moved.parent}"'})
    assert state() == "ready"

    content = moved.read_bytes()
    moved.unlink()
    assert (
        client.put(f"/uploads{path}/video", params={"name": "again.mp4"}, content=content).status_code == 204
    )
    assert state() == "ready"


def test_a_clip_is_made_of_any_call(client, library, video, tmp_path):
    game = reviewed(library, video)
    path = f"/games/{game.id}/export/video"
    assert client.post(path, json={"verdict": "none such"}).status_code == 404
    job = ended(client, client.post(path, json={"verdict": game.judgement.verdicts[0].id}))
    (tmp_path / "clip.mp4").write_bytes(client.get(f"/jobs/{job['id']}/file").content)
    assert Video(tmp_path / "clip.mp4").duration == pytest.approx(3.2, abs=0.15)
