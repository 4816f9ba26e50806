"""Writes pictures into video files of every form that people's cameras make."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np

TICKS = Fraction(1, 90_000)
FAST = {
    "libx264": {"preset": "ultrafast", "crf": "16", "bf": "2", "g": "30"},
    "libx265": {"preset": "ultrafast", "crf": "16", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "16", "b": "0"},
    "mjpeg": {"qmin": "2", "qmax": "2"},
}
BT709_TO_BT2020 = np.array(
    [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]], "f4"
)


@dataclass(frozen=True)
class Form:
    suffix: str = ".mp4"
    codec: str = "libx264"
    pixels: str = "yuv420p"
    rotation: int = 0  # counter-clockwise, for the player to apply
    mirror: bool = False
    hdr: str | None = None
    bt709: bool = False
    origin: float = 0
    sound: bool = False
    rate: int = 30
    muxer: dict = field(default_factory=dict)
    tags: dict = field(default_factory=dict)


def film(path, shots, form=Form()):
    """`shots` yields (seconds, upright BGR picture)."""
    path = path.with_name(path.name + form.suffix)
    ticks = Fraction(1, form.rate) if form.suffix == ".avi" else TICKS
    with av.open(str(path), "w", options=form.muxer) as output:
        output.metadata.update(form.tags)
        stream = output.add_stream(form.codec, rate=form.rate, options=FAST.get(form.codec, {}))
        stream.codec_context.pix_fmt, stream.codec_context.time_base = form.pixels, ticks
        if form.hdr:
            context = stream.codec_context
            context.colorspace, context.color_primaries = 9, 9
            context.color_trc = {"pq": 16, "hlg": 18}[form.hdr]
        elif form.bt709:
            stream.codec_context.colorspace = 1
        if form.rotation or form.mirror:
            stream.set_display_rotation(form.rotation, hflip=form.mirror)
        sound = (
            output.add_stream("libopus" if form.suffix == ".webm" else "aac", 48_000) if form.sound else None
        )
        previous = frame = None
        for t, picture in shots:
            if picture is not previous:
                previous, frame = picture, _stored(picture, form)
            if not stream.codec_context.is_open:
                stream.codec_context.width, stream.codec_context.height = frame.width, frame.height
            frame.pts, frame.time_base = round((t + form.origin) / ticks), ticks
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
        if sound:
            output.mux(sound.encode(_beep_after_a_second(t, form.origin)) + sound.encode())
    return path


def _stored(picture, form):
    picture = np.ascontiguousarray(
        np.rot90(picture[:, ::-1] if form.mirror else picture, -form.rotation // 90)
    )
    if form.hdr:
        return _as_hdr(picture, form.hdr)
    frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
    return frame.reformat(format=form.pixels, dst_colorspace="ITU709" if form.bt709 else None)


def _as_hdr(picture, curve):
    """As ITU-R BT.2408 places an ordinary picture in HDR: white at 203 nits, in BT.2020 colours."""
    light = cv2.LUT(
        cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), (np.linspace(0, 1, 256) ** 2.2 * 65535).astype("u2")
    )
    rgb = _signal_by_light(curve)[cv2.transform(light, BT709_TO_BT2020)]
    return av.VideoFrame.from_ndarray(rgb, format="rgb48le").reformat(format="yuv420p10le", dst_colorspace=9)


@cache
def _signal_by_light(curve):
    nits = np.linspace(0, 203, 65536)
    if curve == "pq":
        power = (nits / 10_000) ** (2610 / 16384)
        signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    else:
        scene = (nits / 1000) ** (1 / 1.2)
        bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
    return (signal * 65535).astype("u2")


def _beep_after_a_second(seconds, origin):
    times = np.arange(round(seconds * 48_000)) / 48_000
    wave = (0.5 * np.sin(2 * np.pi * 440 * times) * (times >= 1)).astype("f4")
    frame = av.AudioFrame.from_ndarray(wave[None], format="fltp", layout="mono")
    frame.sample_rate, frame.time_base, frame.pts = 48_000, Fraction(1, 48_000), round(origin * 48_000)
    return frame
