"""`cardref watch` as people run it, on the sample game's real pixels."""

import json
import re
import subprocess
import sys
from base64 import b64encode
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from cardref.cli import main
from cardref.commands.watch import SAMPLE
from referee.judging import judge_record
from referee.record import read_record
from tests.browsers.checking import checked_page
from tests.live.hosting import decoded
from vision.media import feed
from vision.media.video import Video

# The sample's opening holds a spit, a lost race, a foul, and both cards going back.
OPENING_SECONDS = 10.25
TRUTH = judge_record(read_record(SAMPLE.with_suffix(".game").read_bytes())).verdicts
# However busy this machine is, no frame is skipped.
PATIENT_CARDREF = """
from cardref.cli import main
from vision.media import feed, remote
feed.THIN_AFTER_SECONDS = feed.MAX_LAG_SECONDS = feed.MAX_WAITING = remote.WAITING_FRAMES = 1000
main()
"""


@contextmanager
def running(*arguments):
    """Yields the dashboard's address."""
    command = [sys.executable, "-c", PATIENT_CARDREF, *arguments, "--no-browser", "--port", "0"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as process:
        try:
            yield next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))
        finally:
            process.kill()


# A camera that waits for the encoder and the socket to catch up, so that a busy machine drops no frame.
PATIENT_CAMERA = """
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const [{ send }, { encode }] = [WebSocket.prototype, VideoEncoder.prototype];
let [count, shown, sent, answered, encoder] = [0, 0, 0, 0, null];
WebSocket.prototype.send = function (message) {
  send.call(this, message);
  if (message.buffer && !sent++) this.addEventListener("message", () => answered++);
};
VideoEncoder.prototype.encode = function (...given) {
  encode.apply((encoder = this), given);
};
const bytes = (text) => new Uint8Array(text.length).map((_, n) => text.charCodeAt(n));
const part = async (n) => bytes(atob(await third(shown, n)));
const taken = async () => createImageBitmap(new Blob(await Promise.all([0, 1, 2].map(part))));
async function read() {
  const [picture] = await Promise.all([taken(), sleep(1000 / 15)]);
  while (sent - answered > 1 || encoder?.encodeQueueSize > 1) await sleep(10);
  const value = new VideoFrame(picture, { timestamp: (count++ * 1e6) / 15 });
  picture.close();
  if (answered) shown++;
  return { value };
}
window.MediaStreamTrackProcessor = class { readable = { getReader: () => ({ read }) }; };
MediaDevices.prototype.getUserMedia = async () => {
  const canvas = document.createElement("canvas");
  canvas.getContext("2d");
  return canvas.captureStream(30);
};
"""


def film_the_opening(page):
    """It starts and ends on a still."""
    frames = islice(Video(SAMPLE).frames(2, OPENING_SECONDS), 0, None, 2)
    jpegs = [cv2.imencode(".jpg", frame.image(), [cv2.IMWRITE_JPEG_QUALITY, 90])[1] for frame in frames]

    def third(number, part):
        """WebKit's inspector hangs up on a message as long as a whole picture."""
        jpeg = jpegs[min(max(number - 10, 0), len(jpegs) - 1)]
        return b64encode(np.array_split(jpeg, 3)[part]).decode()

    page.expose_function("third", third)
    page.add_init_script(PATIENT_CAMERA)


@pytest.mark.browser
def test_a_game_through_the_browsers_camera_ends_in_the_right_verdicts(browser):
    with (
        running("watch", "browser", "--rule", "finish=race") as url,
        checked_page(browser, (480, 640)) as page,
    ):
        film_the_opening(page)
        page.goto(url)
        page.get_by_role("button", name="Save and play").click()
        expect(page.locator("dialog")).to_have_count(0)
        page.get_by_role("button", name="Use this device's camera").click()
        sentences = [verdict.sentence() for verdict in TRUTH if verdict.t < OPENING_SECONDS]
        expect(page.locator("#verdicts")).to_contain_text(sentences[-1], timeout=240_000)
        listed = page.locator("#verdicts .words > span").all_inner_texts()
    # The two cards of a spit may land within one frame.
    assert sorted(listed) == sorted(sentences)


def write_video(path, frames):
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", 30, {"preset": "ultrafast"})
        for number, frame in enumerate(frames):
            if not number:
                stream.codec_context.width, stream.codec_context.height = frame.size
            picture = av.VideoFrame.from_ndarray(frame.image(), format="bgr24")
            picture.pts = number
            output.mux(stream.encode(picture))
        output.mux(stream.encode())
    return str(path)


def test_a_file_is_refereed_to_its_end_and_printed_as_json(tmp_path, capsys, monkeypatch):
    # However busy this machine is, no frame is skipped.
    for limit in ("THIN_AFTER_SECONDS", "MAX_LAG_SECONDS", "MAX_WAITING"):
        monkeypatch.setattr(feed, limit, 1000)
    video = write_video(tmp_path / "spit.mp4", islice(Video(SAMPLE).frames(), 101))
    assert main(["watch", video, "--json", "--no-browser", "--port", "0"]) == 0
    printed = map(json.loads, capsys.readouterr().out.splitlines())
    assert {(each["kind"], each["player"], each["card"]) for each in printed} == {
        (verdict.kind, verdict.player, str(verdict.card)) for verdict in TRUTH[:2]
    }


def test_a_file_with_no_game_in_it_is_bad_input_and_leaves_nothing_behind(tmp_path, capsys, library):
    video = write_video(tmp_path / "felt.mp4", [decoded(0)] * 5)
    assert main(["watch", video, "--no-browser", "--port", "0"]) == 2
    assert "no game was found in felt.mp4" in capsys.readouterr().err.splitlines()[-1]
    assert library.games() == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.mp4"], "missing.mp4 does not exist"),
        (["browser", "--rule", "finish=never"], "choice or race"),
        (["browser", "--game", "whist"], "unknown game"),
        (["browser", "--deck", "tarot"], "no deck 'tarot'"),
        (["browser", "--resume"], "no unfinished game"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, capsys, library):
    assert main(["watch", *arguments, "--no-browser", "--port", "0"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert library.games() == []
