"""What the players could put right about the picture."""

from collections import deque

import numpy as np

from vision.table.homography import stretches
from vision.table.lens import Shot
from vision.table.sighting import SeenCard, Sighting
from vision.view import Advice

# In the frame's own pixels. Indices on a card shorter than this are too small to read surely.
SHORTEST_CARD = 80
DARKEST_PAPER = 70
SLOWEST_RATE = 12
# The picture is judged this often, and a fault is named when it shows in most of the recent judgings.
JUDGE_SECONDS, JUDGINGS = 1.0, 3
MESSAGES = {
    "small": "The cards are too small to read surely. Move the camera closer, or higher above the table.",
    "dark": "The picture is too dark. Add some light.",
    "glare": "Glare hides some cards. Move the lamp or the camera.",
    "unread": "Some cards cannot be read. If they look sharp, teach cardref this deck: `cardref deck learn`.",
    "blur": "Some cards are hard to read. Check the focus, or teach cardref this deck.",
    "slow": "Few pictures come each second, so quick plays may be missed. Check the light, or the Wi-Fi.",
    "cropped": "Some cards run off the picture. Move the camera back, or the cards in.",
}
FROZEN = Advice("frozen", "The picture has frozen. Check the camera and its connection.")


class Adviser:
    def __init__(self) -> None:
        self._faults: deque[set[str]] = deque(maxlen=JUDGINGS)
        self._judged_at = -np.inf

    def note_look(self, shot: Shot, sighting: Sighting | None, interval: float | None) -> None:
        """`interval` is the usual time between frames."""
        if shot.t - self._judged_at >= JUDGE_SECONDS:
            self._judged_at = shot.t
            self._faults.append(self._judge(shot, sighting.cards if sighting else (), interval))

    def advice(self, is_frozen: bool) -> tuple[Advice, ...]:
        return (FROZEN,) * is_frozen + tuple(
            Advice(topic, message)
            for topic, message in MESSAGES.items()
            if 2 * sum(topic in faults for faults in self._faults) > len(self._faults)
        )

    def _judge(self, shot: Shot, cards: tuple[SeenCard, ...], interval: float | None) -> set[str]:
        faces = [card for card in cards if card.face_up and not card.held]
        unread = [card for card in faces if card.corners < 2]
        paper = np.median([_paper(shot, card) for card in faces]) if faces else shot.grey.max()
        lengths = [card.outline.size * stretches(card.outline.centre, shot.to_frame).min() for card in faces]
        faults = {
            "small": bool(faces) and np.percentile(lengths, 25) < SHORTEST_CARD,
            "dark": paper < DARKEST_PAPER,
            "glare": any(_paper(shot, card) > max(250, paper + 15) for card in unread),
            "slow": interval is not None and interval > 1 / SLOWEST_RATE,
            "cropped": not all(shot.shows(card.outline.corners(0.95)) for card in faces),
        }
        if not any(faults[topic] for topic in ("small", "dark", "glare")):
            in_view = [card for card in unread if shot.shows(card.outline.corners(0.95))]
            faults["unread"] = any(card.card is None for card in in_view)
            faults["blur"] = len(in_view) > max(1, len(faces) / 3) and not faults["unread"]
        return {topic for topic, is_there in faults.items() if is_there}


def _paper(shot: Shot, card: SeenCard) -> float:
    return float(np.percentile(card.outline.probe(shot.grey, cell=1), 80))
