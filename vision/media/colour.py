"""Video colour, standard or HDR, as the ordinary 8-bit picture that the networks were trained on."""

from functools import cache

import cv2
import numpy as np

from vision.arrays import Picture

# Red's and blue's share of brightness, by ITU-T H.273 matrix number. Like FFmpeg, assume BT.601 if untagged.
BT601 = (0.299, 0.114)
LUMA_WEIGHTS = {1: (0.2126, 0.0722), 5: BT601, 6: BT601, 9: (0.2627, 0.0593)}

# H.273 transfer numbers.
PQ, HLG = 16, 18
HDR_CURVES = (PQ, HLG)

# ITU-R BT.2408: paper, and so a playing card, is shown this bright in HDR.
PAPER_WHITE_NITS = 203
# Light above this share of paper white is compressed, so that glare keeps some detail.
KNEE = 0.7
DISPLAY_GAMMA = 2.2

# ITU-R BT.2407, with rows and columns in blue, green, red order.
BT2020_TO_BT709 = np.array(
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]], np.float32
)


def yuv_to_bgr(yuv: Picture, colorspace: int, full_range: bool, bits: int) -> Picture:
    bgr = cv2.transform(yuv, _matrix(colorspace, full_range, bits))
    return bgr if bits == 8 else cv2.convertScaleAbs(bgr)


def tone_map(image: Picture, curve: int) -> Picture:
    light = cv2.transform(cv2.LUT(image, _light_by_signal(curve)), BT2020_TO_BT709)
    np.maximum(light, 1e-6, out=light)
    return cv2.convertScaleAbs(cv2.pow(light, 1 / DISPLAY_GAMMA), alpha=255)


@cache
def _matrix(colorspace: int, full_range: bool, bits: int) -> Picture:
    red, blue = LUMA_WEIGHTS.get(colorspace, BT601)
    green = 1 - red - blue
    u, v = 2 * (1 - blue), 2 * (1 - red)
    mix = np.array([[1, u, 0], [1, -u * blue / green, -v * red / green], [1, 0, v]])
    step = 2 ** (bits - 8)
    span = np.full(3, 2**bits - 1) if full_range else np.array([219, 224, 224]) * step
    zero = np.array([0 if full_range else 16, 128, 128]) * step
    gain = mix * 255 / span
    return np.column_stack([gain, -gain @ zero]).astype(np.float32)


@cache
def _light_by_signal(curve: int) -> Picture:
    """For each 8-bit signal, linear light from 0 to 1. The constants are those of ITU-R BT.2100."""
    signal = np.linspace(0, 1, 256)
    if curve == PQ:
        power = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (
            1 / 0.1593017578
        )
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    light = nits / PAPER_WHITE_NITS
    over = np.maximum(light - KNEE, 0)
    return np.asarray(np.minimum(light, KNEE) + (1 - KNEE) * over / (over + 1 - KNEE), np.float32)
