from contextlib import closing
from itertools import islice
from threading import Event
from types import SimpleNamespace

import av
import numpy as np
import pytest

from cardref.live.sources import open_source
from cardref.server.live.status import TOO_SLOW, status_of
from referee.errors import BadInput
from tests.live.hosting import WoundCamera, decoded, eventually, kinds, live_table, wind
from tests.live.scripted import ROUND, ScriptedWatcher
from tests.live.streaming import mjpeg_camera, rtsp_camera, udp_only_camera
from vision.media import feed, streams
from vision.media.feed import MAX_LAG_SECONDS, Feed, State
from vision.media.source import SourceTrouble
from vision.media.streams import Stream


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(feed, "RETRY_SECONDS", 0.02)


def taken(*items):
    """The times of the frames that a referee gets if it looks only once all of these have come."""
    camera = WoundCamera()
    with closing(Feed(camera)) as frames:
        frames.start()
        for item in items:
            camera.waiting.put(item if isinstance(item, Exception) else decoded(item))
        eventually(lambda: frames.received == sum(not isinstance(item, Exception) for item in items))
        return [frame.t for frame in iter(lambda: frames.take(0), None)]


def test_a_referee_that_is_briefly_busy_misses_no_frame():
    times = [round(n / 30, 6) for n in range(7)]
    assert taken(*times) == times


def test_a_referee_that_is_a_little_behind_hurries_but_gets_every_frame():
    times = [round(n / 30, 6) for n in range(17)]
    assert taken(*times) == times


def test_the_page_says_when_the_computer_cannot_keep_up(library, monkeypatch):
    monkeypatch.setattr(feed, "FRAMES_JUDGED", 4)
    camera = WoundCamera()
    with closing(Feed(camera)) as frames, live_table(library) as table:
        frames.start()
        for n in range(17):
            camera.waiting.put(decoded(n / 30))
        eventually(lambda: frames.received == 17)
        shown = SimpleNamespace(**vars(table) | {"feed": frames, "is_playback": False, "is_sample": False})
        for expected, count in ((TOO_SLOW,), 4), ((), 13):
            assert all(frames.take(0) for _ in range(count))
            assert frames.is_late == bool(expected)
            assert status_of(shown, muted=False, needs_setup=False).problems == expected


def test_a_referee_that_falls_behind_skips_to_the_present():
    times = taken(*(n / 30 for n in range(151)))
    assert times[-1] == 5
    assert times[0] >= 5 - MAX_LAG_SECONDS


@pytest.mark.parametrize("break_in_clock", [(SourceTrouble("gone"), 0), (3,), (9_000,)])
def test_time_runs_on_when_a_sources_clock_breaks(break_in_clock):
    times = taken(70, 70.03, *break_in_clock, break_in_clock[-1] + 0.03)
    assert times == sorted(set(times))
    assert times[-1] - times[-2] == pytest.approx(0.03, abs=1e-5)
    assert times[-1] < 60


def test_a_blank_picture_is_reported_until_the_lens_is_uncovered(library):
    with live_table(library) as table:
        wind(table, 0.1, np.zeros((180, 320, 3), np.uint8))
        assert "blank" in table.feed.status.message
        wind(table, 1.2)
        assert table.feed.status.state is State.LIVE


def test_a_camera_that_freezes_is_reported(library, monkeypatch):
    with live_table(library) as table:
        wind(table, 0.1)
        monkeypatch.setattr(feed, "SILENT_SECONDS", 0)
        assert "stopped sending" in table.feed.status.message


def test_a_stream_that_drops_and_returns_loses_no_game(library):
    watcher = ScriptedWatcher(ROUND[:4])
    first_connection = mjpeg_camera()
    port = first_connection.__enter__()
    source = Stream(f"http://someone:secret@127.0.0.1:{port}/video")
    with live_table(library, source=source, make_watcher=lambda _: watcher) as table:
        eventually(lambda: kinds(table.game) == ["spit", "spit"])
        first_connection.__exit__(None, None, None)
        message = eventually(lambda: table.feed.status.message)
        assert f"127.0.0.1:{port}" in message
        assert "secret" not in message
        watcher.waiting += ROUND[4:5]
        with mjpeg_camera(port):
            eventually(lambda: kinds(table.game) == ["spit", "spit", "illegal"])
            eventually(lambda: table.feed.status.state is State.LIVE)
    assert watcher.seen == sorted(set(watcher.seen))


def first_times(stream, count):
    with closing(stream.frames(Event())) as frames:
        return [frame.t for frame in islice(frames, count)]


@pytest.mark.parametrize("step_back", [0, 0.1], ids=["RTCP reports", "a step back"])
def test_an_rtsp_cameras_clock_makes_no_gap(monkeypatch, step_back):
    monkeypatch.setattr(streams, "CATCH_UP_SPEED", 1000)
    # Frames that come late on a busy machine would be a real gap.
    monkeypatch.setattr(streams, "time", SimpleNamespace(perf_counter=lambda: 0))
    with rtsp_camera([n / 30 - step_back * (n > 25) for n in range(70)], title=b"Cam\xe9ra") as port:
        times = first_times(Stream(f"rtsp://127.0.0.1:{port}/table"), 40)
    assert np.diff(times) == pytest.approx([1 / 30] * 39, abs=0.002)


@pytest.mark.parametrize(
    ("stamps", "waits", "steps"),
    [
        ([None, 500, 500.04], [0, 0], [1 / 30, 0.04]),
        ([5, 5.04, None, 5.12], [0, 0, 0], [0.04] * 3),
        ([5, 5.04, 5.04], [0, 0], [0.04] * 2),
        ([5, 5.04, 4.9], [0, 1.5], [0.04, 1.5]),
        ([5, 5.9, 900, 3], [0, 0, 0], [0.9, 2, 2]),
    ],
    ids=["first unstamped", "one unstamped", "repeated", "back after a silence", "real gaps"],
)
def test_only_lost_pictures_are_a_gap(stamps, waits, steps):
    clock = streams.StreamClock()
    assert np.diff(list(map(clock.time_of, stamps, np.cumsum([7, *waits])))) == pytest.approx(steps)


# PyAV warns of options that a protocol does not take.
@pytest.mark.filterwarnings("error")
def test_an_rtsp_camera_is_asked_for_tcp_and_then_for_udp():
    with udp_only_camera() as (port, transports), pytest.raises(SourceTrouble):
        next(Stream(f"rtsp://127.0.0.1:{port}/video").frames(Event()))
    assert transports == ["RTP/AVP/TCP", "RTP/AVP/UDP"]


def test_a_wrong_password_is_not_tried_again():
    with (
        mjpeg_camera(status=401) as port,
        closing(Feed(Stream(f"http://me:oops@127.0.0.1:{port}"))) as frames,
    ):
        frames.start()
        eventually(lambda: frames.is_spent)
        assert "refuses the name or password" in frames.status.message


def test_a_protocol_that_pyav_lacks_is_not_tried_again(monkeypatch):
    def lacking(url, **options):
        raise av.ProtocolNotFoundError(1330794744, "Protocol not found", url)

    monkeypatch.setattr(av, "open", lacking)
    with pytest.raises(BadInput, match="set the camera to RTSP"):
        next(Stream("srt://127.0.0.1:9000").frames(Event()))


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("game.mp4", "does not exist"),
        ("ftp://127.0.0.1/x", "ftp"),
        ("http://", "host"),
        ("rtsp://a:b", "port"),
        ("https://a..b/", "host"),
        ("admin:secret@127.0.0.1", "starts with its kind"),
        ("rtsp:/admin:secret@127.0.0.1/x", "starts with its kind"),
    ],
)
def test_a_source_that_can_never_work_is_refused_at_once(typed, cause):
    with pytest.raises(BadInput, match=cause):
        open_source(typed)
