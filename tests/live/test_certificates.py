"""A network camera must prove who it is before it is sent anything. Every camera here is on loopback."""

import re
import shutil
import threading
from contextlib import closing
from threading import Event

import pytest

from cardref.cli import main
from cardref.live.sources import open_source
from cardref.server.live.certificate import certificate_for
from referee.errors import BadInput
from tests.live.scripted import felt
from tests.live.streaming import mjpeg_camera, rtsp_camera
from tests.media.filming import Form, film
from vision.media.source import SourceTrouble

# PyAV warns of options that a protocol does not take.
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def own(tmp_path):
    """Like most cameras' certificates, it does not name the address at which the camera is found."""
    return shutil.copy(certificate_for(["127.0.0.2"]), tmp_path / "own.pem")


def first_frame(source):
    with closing((open_source(source) if isinstance(source, str) else source).frames(Event())) as frames:
        return next(frames)


def accept(address, spelling=str):
    """Runs the command that the refusal gives."""
    with pytest.raises(BadInput, match="nothing was sent") as refusal:
        first_frame(address)
    *command, fingerprint = str(refusal.value).partition("run: cardref ")[2].split()
    assert main([*command, spelling(fingerprint)]) == 0


def test_a_camera_is_sent_nothing_until_its_certificate_is_accepted(own):
    heard = []
    with mjpeg_camera(certificate=own, heard=heard) as port:
        accept(address := f"https://me:secret@127.0.0.1:{port}/video")
        assert heard == []
        assert first_frame(address).size == felt().shape[1::-1]
    assert heard[0].get_all("Host") == [f"127.0.0.1:{port}"]
    assert "tls" not in [thread.name for thread in threading.enumerate()]


def test_rtsps_is_checked_too_and_a_fingerprint_may_be_typed_as_cameras_show_it(own):
    with rtsp_camera([n / 30 for n in range(40)], own) as port:
        address = f"rtsps://127.0.0.1:{port}/table"
        accept(address, lambda digits: ":".join(re.findall("..", digits.upper())))
        assert first_frame(address).size == (64, 64)


def test_rtmps_is_checked_too(own):
    with mjpeg_camera(certificate=own) as port, pytest.raises(BadInput, match="untrusted certificate"):
        first_frame(f"rtmps://127.0.0.1:{port}/live/key")


def test_acceptance_is_of_one_certificate_at_one_address(own):
    heard = []
    with mjpeg_camera(certificate=own) as port, mjpeg_camera(certificate=own) as other_port:
        accept(address := f"https://me:secret@127.0.0.1:{port}/video")
        first_frame(in_play := open_source(address))
        with pytest.raises(BadInput, match="untrusted"):
            first_frame(f"https://127.0.0.1:{other_port}/video")
    with mjpeg_camera(port, certificate_for(["127.0.0.3"]), heard=heard):
        for source, error in ((address, BadInput), (in_play, SourceTrouble)):
            with pytest.raises(error, match="another certificate than the one accepted"):
                first_frame(source)
    assert heard == []


def test_a_certificate_that_the_system_trusts_passes_only_for_its_own_host(own, tmp_path, monkeypatch):
    with mjpeg_camera(certificate=own) as port:
        monkeypatch.setenv("SSL_CERT_FILE", str(own))
        with pytest.raises(BadInput, match="mismatch"):
            first_frame(f"https://127.0.0.1:{port}/video")
    monkeypatch.setenv("SSL_CERT_FILE", str(named := certificate_for(["127.0.0.1"])))
    with mjpeg_camera(certificate=named) as port:
        assert first_frame(f"https://127.0.0.1:{port}/video")


def test_a_password_goes_to_the_camera_and_never_to_a_proxy(own, monkeypatch):
    heard, overheard = [], []
    pages = {"/": (401, {"WWW-Authenticate": 'Basic realm="camera"'}, b"")}
    with mjpeg_camera(heard=overheard) as proxy, mjpeg_camera(0, own, heard=heard, pages=pages) as port:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy}")
        monkeypatch.setenv("no_proxy", "")
        accept(address := f"https://me:secret@127.0.0.1:{port}/")
        with pytest.raises(BadInput, match="refuses the name or password"):
            first_frame(address)
    assert (heard[-1]["Authorization"], overheard) == ("Basic bWU6c2VjcmV0", [])


def test_a_playlist_or_a_redirect_cannot_lead_past_the_check(own, tmp_path):
    def playlist(part):
        lines = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{part}\n#EXT-X-ENDLIST\n"
        return 200, {"Content-Type": "application/vnd.apple.mpegurl"}, lines.encode()

    overheard = []
    part = film(tmp_path / "part", [(n / 30, felt()) for n in range(5)], Form(".ts")).read_bytes()
    with mjpeg_camera(certificate=certificate_for(["127.0.0.3"]), heard=overheard) as stranger:
        elsewhere = f"https://127.0.0.1:{stranger}/part.ts"
        pages = {"/own.m3u8": playlist("part.ts"), "/part.ts": (200, {}, part)}
        pages |= {"/away.m3u8": playlist(elsewhere), "/moved": (302, {"Location": elsewhere}, b"")}
        with mjpeg_camera(certificate=own, pages=pages) as port:
            accept(address := f"https://127.0.0.1:{port}")
            assert first_frame(f"{address}/own.m3u8")
            with pytest.raises(SourceTrouble):
                first_frame(f"{address}/away.m3u8")
            with pytest.raises(SourceTrouble, match="give that one"):
                first_frame(f"{address}/moved")
    assert overheard == []


def test_what_cannot_be_accepted_gets_one_line(home, capsys):
    for address, digits, cause in (
        ("https://127.0.0.1", "abc", "64 digits"),
        ("rtsp://127.0.0.1", "a" * 64, "starts with https://"),
        ("127.0.0.1", "a" * 64, "starts with https://"),
    ):
        assert main(["cameras", "--accept", address, digits]) == 2
        assert cause in capsys.readouterr().err
    assert not (home / "certificates.json").exists()
