"""A phone as the camera, with the browser made to lack what phones' browsers are known to lack."""

import struct
from fractions import Fraction
from itertools import islice
from threading import Event

import av
import pytest
from playwright.sync_api import expect

from cardref.server.live import tunnels
from cardref.settings import Settings
from tests.browsers.checking import checked_page
from tests.live.hosting import decoded, eventually, hosted, live_table
from vision.media import remote
from vision.media.remote import RemoteCamera

# A small picture costs the test less.
SMALL_CAMERA = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = () => open({ video: { width: 320, height: 180 } });
"""
REFUSED_SOCKETS = (
    "window.WebSocket = class { constructor() { setTimeout(() => this.onclose({})); } close() {} };"
)
STALLED_SOCKETS = "window.WebSocket = class { close() {} };"
NO_FRAME_READER = "delete window.MediaStreamTrackProcessor;"
NO_ANNOUNCEMENTS = "HTMLVideoElement.prototype.requestVideoFrameCallback = () => {};"
NO_ENCODERS = "delete window.VideoEncoder; delete window.VideoFrame; delete window.OffscreenCanvas;"
RECONFIGURED = """
const configure = VideoEncoder.prototype.configure;
VideoEncoder.prototype.configure = function (config) {
  configure.call(this, { ...config, %s });
};
"""
NO_H264 = RECONFIGURED % 'codec: config.codec.replace("avc1", "none")'
NO_ANNEX_B = RECONFIGURED % 'avc: { format: "avc" }'


@pytest.fixture
def host(library):
    with (
        live_table(library, source=RemoteCamera(), settings=Settings(camera="browser")) as table,
        hosted(table) as host,
    ):
        yield host


def start_camera(phone, host, lacking):
    phone.add_init_script(SMALL_CAMERA + lacking)
    phone.context.grant_permissions(["camera"])
    phone.goto(host.http.post("/api/live/phone", json={}).json()["camera"]["url"])
    phone.get_by_role("button", name="Start the camera").click()


@pytest.mark.browser
@pytest.mark.parametrize(
    ("lacking", "codecs"),
    [
        (REFUSED_SOCKETS + NO_FRAME_READER, {"h264", "vp8"}),
        (STALLED_SOCKETS + NO_FRAME_READER + NO_ANNOUNCEMENTS + NO_ENCODERS, {"mjpeg"}),
        (NO_H264, {"vp8"}),
        (NO_ANNEX_B, {"vp8"}),
    ],
    ids=["iPhone", "old iPhone", "no H.264", "no Annex B"],
)
def test_a_phone_sends_in_the_best_way_that_it_can(browser, host, lacking, codecs):
    with checked_page(browser, ignore_https_errors=True) as phone:
        start_camera(phone, host, lacking)
        expect(phone.locator("#message")).to_contain_text("Sending")
        expect(phone.locator(".mark")).to_have_count(12)
        eventually(lambda: host.table.feed.received >= 5)
    assert host.table.feed.source._decoder.name in codecs


@pytest.mark.browser
def test_a_video_that_was_paused_for_a_call_plays_again(browser, host):
    during_a_call = """() => {
      const video = document.querySelector("video");
      let refusals = 2;
      video.play = () => (refusals-- > 0 ? Promise.reject() : HTMLVideoElement.prototype.play.call(video));
      video.pause();
    }"""
    with checked_page(browser, ignore_https_errors=True) as phone:
        start_camera(phone, host, NO_FRAME_READER)
        expect(phone.locator("#message")).to_contain_text("Sending")
        phone.evaluate(during_a_call)
        expect(phone.locator("video")).to_have_js_property("paused", False)
        before = host.table.feed.received
        eventually(lambda: host.table.feed.received >= before + 5)


@pytest.mark.browser
def test_a_phone_that_cannot_encode_or_connect_says_so(browser, host):
    with checked_page(browser, ignore_https_errors=True) as phone:
        start_camera(phone, host, NO_ENCODERS + "HTMLCanvasElement.prototype.toBlob = (then) => then(null);")
        expect(phone.locator("#message")).to_contain_text("This browser cannot send its camera")
        phone.add_init_script(REFUSED_SOCKETS)
        phone.route("**/tunnels", lambda route: route.abort())
        phone.reload()
        expect(phone.locator("#message")).to_contain_text("cardref is not answering")


def test_video_that_had_to_be_dropped_resumes_at_a_key_frame(monkeypatch):
    monkeypatch.setattr(remote, "WAITING_FRAMES", 3)
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = decoded(0).image().shape[:2]
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 30)
    encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "g": "6"}
    packets = [packet for _ in range(8) for packet in encoder.encode(decoded(0).picture)]
    camera = RemoteCamera()

    def send(numbers):
        for n in numbers:
            camera.receive(100 + n, (b"h264K" if packets[n].is_keyframe else b"h264D") + bytes(packets[n]))

    frames = camera.frames(Event())
    send(range(4))
    assert [frame.t for frame in islice(frames, 3)] == [100, 101, 102]
    send(range(4, 8))
    assert [frame.t for frame in islice(frames, 2)] == [106, 107]


def test_a_tunnel_carries_a_sockets_last_words_and_refuses_a_cut_message(host):
    tunnel = host.http.post("/api/live/tunnels", json={"route": "camera"}).json()["id"]
    message = struct.pack("<?I", False, 3) + b"bad"
    assert host.http.post(f"/api/uploads/tunnels/{tunnel}", content=message[:-1]).status_code == 400
    assert host.http.post(f"/api/uploads/tunnels/{tunnel}", content=message).status_code == 204
    closed = eventually(lambda: host.http.get(f"/api/live/tunnels/{tunnel}").json()["closed"])
    assert closed == {"code": 1003, "reason": "Send a timestamp and a frame."}


def test_an_abandoned_tunnel_closes(host, monkeypatch):
    monkeypatch.setattr(tunnels, "ABANDONED_SECONDS", 0)
    tunnel = host.http.post("/api/live/tunnels", json={"route": "verdicts"}).json()["id"]
    eventually(lambda: host.http.post(f"/api/uploads/tunnels/{tunnel}").status_code == 404)
