"""A photo finish as one picture: the frames in which the hands land, side by side."""

from bisect import bisect_left
from collections.abc import Mapping

import cv2
import numpy as np

from referee.cards import Player
from vision.arrays import Picture
from vision.drawing.marking import INK, PAPER, PLAYER_COLOURS
from vision.view import FinishFrame, PhotoFinish

COLUMNS, RADIUS = 3, 24


def finish_strip(finish: PhotoFinish, is_clear: bool) -> bytes:
    """A JPEG. A hand's letter is a ring until it is down. In a race that is not clear, it stays one."""
    times, first = [frame.t for frame in finish.frames], min(finish.contacts.values())
    landings = [bisect_left(times, t) - 0.4 for t in finish.contacts.values()]
    nearest = sorted(range(len(times)), key=lambda n: min(abs(n - landing) for landing in landings))
    rows = max(-(-2 * len(landings) // COLUMNS), 2)
    down = finish.contacts if is_clear else {}
    panels = [_panel(finish.frames[n], down, first) for n in sorted(nearest[: rows * COLUMNS])]
    panels += [np.zeros_like(panels[0])] * (-len(panels) % COLUMNS)
    sheet = np.vstack([np.hstack(panels[n : n + COLUMNS]) for n in range(0, len(panels), COLUMNS)])
    return cv2.imencode(".jpg", sheet, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _panel(frame: FinishFrame, down: Mapping[Player, float], first: float) -> Picture:
    picture = cv2.imdecode(np.frombuffer(frame.jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert picture is not None
    for hand in frame.hands:
        if hand.player:
            colour, is_down = PLAYER_COLOURS[hand.player], frame.t >= down.get(hand.player, np.inf)
            wrist = np.clip(hand.wrist, RADIUS, np.array(picture.shape[1::-1]) - RADIUS).astype(int).tolist()
            cv2.line(picture, wrist, [round(part) for part in hand.fingertips], colour, 3, cv2.LINE_AA)
            cv2.circle(picture, wrist, RADIUS, colour if is_down else INK, cv2.FILLED, cv2.LINE_AA)
            cv2.circle(picture, wrist, RADIUS, colour, 3, cv2.LINE_AA)
            _write(picture, hand.player, wrist, INK if is_down else colour)
    picture = cv2.copyMakeBorder(picture, 4, 44, 4, 4, cv2.BORDER_CONSTANT, value=INK)
    _write(
        picture, f"{round((frame.t - first) * 1000):+} ms", [picture.shape[1] // 2, len(picture) - 22], PAPER
    )
    return picture


def _write(picture: Picture, text: str, middle: list[int], colour: tuple[int, int, int]) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.9, 2)
    corner = middle[0] - width // 2, middle[1] + height // 2
    cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.9, colour, 2, cv2.LINE_AA)
