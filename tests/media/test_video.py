import struct
import threading
import wave

import av
import cv2
import numpy as np
import pytest

from referee.errors import BadInput
from tests.media.filming import Form, film
from vision.media.video import Video

FORMS = {
    "mp4": Form(),
    "bt709": Form(bt709=True),
    "mov hevc": Form(".mov", "libx265", sound=True),
    "mkv": Form(".mkv", sound=True),
    "webm vp9": Form(".webm", "libvpx-vp9"),
    "avi mjpeg": Form(".avi", "mjpeg", "yuvj422p"),
    "avi h264": Form(".avi"),
    "rgb": Form(".mov", "png", "rgb24"),
    "transport stream": Form(".ts", origin=1000),
    "late mp4": Form(origin=12.5),
    "late mkv": Form(".mkv", origin=12.5),
    "10-bit": Form(pixels="yuv420p10le"),
    "hlg": Form(".mov", "libx265", "yuv420p10le", hdr="hlg"),
    "pq": Form(".mp4", "libx265", "yuv420p10le", hdr="pq"),
    **{f"turned {turn}": Form(rotation=turn) for turn in (90, 180, 270)},
    **{f"selfie {turn}": Form(rotation=turn, mirror=True) for turn in (0, 90, 180, 270)},
}


def chart(width=128, height=96):
    """Four colours, so that every turn and flip of it differs."""
    colours = np.array([[[40, 40, 200], [60, 150, 40]], [[190, 80, 50], [215, 215, 215]]], np.uint8)
    return cv2.resize(colours, (width, height), interpolation=cv2.INTER_NEAREST)


def shots(count=45):
    """The chart with a grey square that counts the frames."""
    for number in range(count):
        picture = chart()
        picture[:16, :16] = 20 + number % 45 * 4
        yield number / 30, picture


def error(a, b):
    assert a.shape == b.shape
    return np.percentile(cv2.absdiff(a, b), 85)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_upright_pictures_at_the_same_times(tmp_path, form):
    video = Video(film(tmp_path / "Café match 1 – 試合", shots(), form))
    frames = list(video.frames())
    assert [frame.t for frame in frames] == pytest.approx([t for t, _ in shots()], abs=0.001)
    assert video.duration == pytest.approx(1.5, abs=0.11)
    assert video.warnings == []
    frame, picture = frames[0], next(shots())[1]
    assert frame.size == video.size == (128, 96)
    limit = 8 if form.hdr else 4
    assert error(frame.image(), picture) <= limit
    assert error(frame.resized(32, 24), cv2.resize(picture, (32, 24), interpolation=cv2.INTER_AREA)) <= limit
    assert error(frame.crop(21, 3, 60, 90), picture[3:90, 21:60]) <= limit

    part = list(video.frames(1.09, 1.21))
    assert [frame.t for frame in part] == pytest.approx([33 / 30, 34 / 30, 35 / 30, 36 / 30], abs=0.001)
    assert part[0].crop(4, 4, 12, 12).mean() == pytest.approx(frames[33].crop(4, 4, 12, 12).mean(), abs=1)


def test_odd_sizes_are_cropped_to_the_pixel(tmp_path):
    picture = chart(127, 95)
    picture[41, 33] = 255
    video = Video(film(tmp_path / "odd", [(0, picture)], Form(".mkv", "ffv1")))
    frame = video.frame_at(0)
    assert frame.crop(0, 0, 127, 95).shape == frame.image().shape == (95, 127, 3)
    assert frame.resized(30, 20).shape == (20, 30, 3)
    assert frame.crop(31, 40, 36, 43).sum(axis=2).argmax() == 7


def test_a_variable_frame_rate_keeps_each_frames_own_time(tmp_path):
    times = [0, 0.008, 0.05, 0.4, 0.433, 2.0]
    video = Video(film(tmp_path / "vfr", [(t, chart()) for t in times]))
    assert [frame.t for frame in video.frames()] == pytest.approx(times, abs=0.001)
    assert video.frame_at(0.2).t == pytest.approx(0.4)
    assert video.frame_at(99).t == pytest.approx(2)


def test_joined_recordings_carry_on_in_time_and_size(tmp_path):
    first = film(tmp_path / "first", shots(), Form(".ts", origin=50))
    second = film(tmp_path / "second", [(n / 30, chart(64, 48)) for n in range(15)], Form(".ts", origin=5))
    first.write_bytes(first.read_bytes() + second.read_bytes())
    frames = list(Video(first).frames())
    assert [frame.t for frame in frames] == pytest.approx([n / 30 for n in range(60)], abs=0.001)
    assert {frame.size for frame in frames} == {(128, 96)}


@pytest.mark.parametrize(
    "form",
    [Form(muxer={"movflags": "faststart"}), Form(".mkv"), FORMS["avi mjpeg"]],
    ids=["mp4", "mkv", "avi"],
)
def test_a_cut_off_file_gives_what_can_be_read_with_a_warning(tmp_path, form):
    path = film(tmp_path / "cut", shots(180), form)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    video = Video(path)
    assert 30 < len(list(video.frames())) < 140
    [warning] = video.warnings
    assert "is cut off" in warning and "of its 6.0 s" in warning


def test_losing_only_the_last_few_frames_is_noticed_too(tmp_path):
    path = film(tmp_path / "cut", shots(), Form(muxer={"movflags": "faststart"}))
    path.write_bytes(path.read_bytes()[:-150])
    video = Video(path)
    assert 30 < len(list(video.frames())) < 45
    assert "cut off" in video.warnings[0]


def test_stopping_early_leaves_no_thread_behind(tmp_path):
    before = set(threading.enumerate())
    frames = Video(film(tmp_path / "game", shots())).frames()
    next(frames)
    frames.close()
    assert set(threading.enumerate()) <= before


def test_bad_files_are_refused_by_cause(tmp_path):
    whole = film(tmp_path / "whole", shots())
    (tmp_path / "headless.mp4").write_bytes(whole.read_bytes()[:2000])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.mp4").write_text("Not a film.\n" * 50, encoding="utf-8")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile whole.mp4\n", encoding="utf-8")
    (tmp_path / "photo.png").write_bytes(cv2.imencode(".png", chart())[1].tobytes())
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(struct.pack("h", 0) * 800)
    film(tmp_path / "wide", [(0, chart(8200, 16))])
    causes = {
        "missing.mp4": "does not exist",
        "empty.mp4": "is empty",
        "notes.mp4": "is not a video",
        "list.mp4": "is not a video",
        "photo.png": "is not a video",
        "sound.wav": "has no video track",
        "headless.mp4": "is cut off before its index",
        "wide.mp4": "is 8200x16 pixels; the limit is 8192",
    }
    for name, cause in causes.items():
        with pytest.raises(BadInput, match=f"^{name} {cause}"):
            Video(tmp_path / name)
    with pytest.raises(BadInput, match="it is a folder"):
        Video(tmp_path)


def test_tags_that_are_not_utf8_do_not_matter(tmp_path):
    path = film(tmp_path / "tagged", [(n / 30, np.zeros((48, 64, 3), np.uint8)) for n in range(5)])
    assert b"VideoHandler" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"VideoHandler", b"Vid\xe9oHandler"))
    assert len(list(Video(path).frames())) == 5


def test_slow_motion_is_read_in_real_seconds(tmp_path):
    video = Video(film(tmp_path / "slow", shots(48)), slowed=8)
    assert (video.frame_rate, video.duration) == pytest.approx((240, 0.2), rel=0.03)
    assert [frame.t for frame in video.frames(0.1, 0.11)] == pytest.approx(
        [24 / 240, 25 / 240, 26 / 240], abs=1e-5
    )
    assert video.frame_times()[-1] == pytest.approx(47 / 240, abs=1e-4)


def test_a_still_that_is_stored_ahead_of_the_film_is_passed_over(tmp_path):
    with av.open(str(tmp_path / "two.mkv"), "w") as output:
        still, moving = (output.add_stream("mpeg4", 30, width=128, height=96) for _ in range(2))
        still.disposition, moving.disposition = 0, av.stream.Disposition.default.value
        for track, count in ((still, 1), (moving, 10)):
            for _, picture in shots(count):
                output.mux(track.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
            output.mux(track.encode())
    assert len(list(Video(tmp_path / "two.mkv").frames())) == 10


def numbers(frames):
    return pytest.approx([(frame.crop(4, 4, 12, 12).mean() - 19) / 4 for frame in frames], abs=0.8)


@pytest.mark.parametrize(
    "forms",
    [
        (Form(), Form(), Form(rotation=180)),
        (Form(".ts", origin=7), Form(".ts", origin=7.5), Form(".ts", origin=8)),
        (Form(".mkv", sound=True), Form(".webm", "libvpx-vp9", muxer={"live": "1"}), FORMS["avi mjpeg"]),
    ],
    ids=["each from zero", "on one clock", "mixed"],
)
def test_parts_are_one_video(tmp_path, forms):
    pictures = [picture for _, picture in shots()]
    paths = [
        film(tmp_path / f"part{n}", [(k / 30, pictures[15 * n + k]) for k in range(15)], form)
        for n, form in enumerate(forms)
    ]
    video, times = Video(paths), [n / 30 for n in range(45)]
    frames = list(video.frames())
    assert [frame.t for frame in frames] == pytest.approx(times, abs=0.002)
    assert video.frame_times() == pytest.approx(times, abs=0.002)
    assert numbers(frames) == list(range(45))
    assert numbers(video.frames(0.42, 0.55)) == [13, 14, 15, 16]
    assert numbers([video.frame_at(0.48), video.frame_at(1.19), video.frame_at(9)]) == [15, 36, 44]
    assert video.duration == pytest.approx(1.5, abs=0.04)
    assert (video.warnings, video.plays_as_stored) == ([], False)


def test_a_bad_part_is_named_before_any_is_read(tmp_path):
    with pytest.raises(BadInput, match=r"^second\.mp4 does not exist"):
        Video([film(tmp_path / "first", shots(3)), tmp_path / "second.mp4"], "The final")


def restamped(path, shifts, suffix):
    """A copy in which some frames' timestamps are off by so many seconds."""
    target = path.with_name("restamped" + suffix)
    with av.open(str(path)) as source, av.open(str(target), "w") as output:
        track = output.add_stream_from_template(source.streams.video[0])
        for place, packet in enumerate(source.demux()):
            if packet.size:
                number = round(packet.pts * packet.time_base * 30) - 3000
                packet.pts += round(shifts.get(number, 0) / packet.time_base)
                packet.dts, packet.stream = round(place / 30 / packet.time_base), track
                output.mux(packet)
    return target


@pytest.mark.parametrize("suffix", [".mkv", ".ts"])
@pytest.mark.parametrize(
    "shifts",
    [{20: 36_000}, {30: 36_000}, {0: 36_000}, {89: 36_000}, {20: 0.7}, {20: -90}, {0: -90}, {20: 9, 21: 9}],
    ids=["ahead", "key frame", "first", "last", "slightly", "behind", "first behind", "two"],
)
def test_a_wild_timestamp_changes_nothing(tmp_path, shifts, suffix):
    if suffix == ".ts":  # FFmpeg's own writer refuses stamps that are further off
        shifts = {number: min(shift, 70) for number, shift in shifts.items()}
    video = Video(restamped(film(tmp_path / "game", shots(90), Form(".mkv", origin=100)), shifts, suffix))
    times = [n / 30 for n in range(90)]
    assert [frame.t for frame in video.frames()] == pytest.approx(times, abs=0.002)
    assert video.frame_times() == pytest.approx(times, abs=0.002)
    assert numbers(video.frames(1.09, 1.21)) == [33, 34, 35, 36]
    assert video.duration == pytest.approx(3, abs=0.2)
    assert video.warnings == []


def test_a_long_gap_is_no_wild_timestamp(tmp_path):
    times = [n / 30 + 600 * (n > 20) for n in range(45)]
    video = Video(film(tmp_path / "paused", [(t, chart()) for t in times], Form(".mkv")))
    assert [frame.t for frame in video.frames()] == pytest.approx(times, abs=0.002)
    assert video.duration == pytest.approx(601.5, abs=0.1)


@pytest.mark.parametrize(
    ("tag", "rate", "sound", "slowed"),
    [
        ("240.000000", 30, True, 8),
        ("120", 30, False, 4),
        ("30", 7.5, False, 4),
        ("240", 240, True, 1),
        ("30", 15, True, 1),
        ("2", 30, False, 1),
        ("nan", 30, False, 1),
        ("fast", 30, False, 1),
    ],
    ids=["8 times", "4 times", "slowly stored", "real time", "dim light", "time lapse", "nan", "no number"],
)
def test_androids_tag_says_how_slow_the_motion_is(tmp_path, tag, rate, sound, slowed):
    form = Form(sound=sound, muxer={"movflags": "use_metadata_tags"}, tags={"com.android.capture.fps": tag})
    path = film(tmp_path / "slow", [(n / rate, chart()) for n in range(12)], form)
    assert Video(path).slowed == slowed
    assert Video(path).frame_at(9).t == pytest.approx(11 / rate / slowed, abs=1e-4)
    assert Video(path, slowed=2).slowed == 2


def test_a_picture_that_changes_shape_is_not_stretched(tmp_path):
    wide = film(tmp_path / "wide", shots(5), Form(".ts"))
    tall = film(tmp_path / "tall", [(n / 30, chart(96, 128)) for n in range(5)], Form(".ts", origin=5 / 30))
    (both := tmp_path / "both.ts").write_bytes(wide.read_bytes() + tall.read_bytes())
    for video in (Video(both), Video([wide, tall])):
        last = video.frame_at(9)
        assert last.size == (128, 96)
        assert error(last.crop(28, 0, 100, 96), chart(72, 96)) <= 4
        assert last.image()[:, :28].max() == last.image()[:, 100:].max() == 0
