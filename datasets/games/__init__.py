"""Composited games with known answers. See docs/rendered-games.md."""

from datasets.games.game import RenderedGame, TrueHand
from datasets.games.hands import Activity
from datasets.games.settings import CARD_FOULS, HAND_FOULS, MALICE, SLAPPING, SPEED, SPIT, Settings

__all__ = [
    "CARD_FOULS",
    "HAND_FOULS",
    "MALICE",
    "SLAPPING",
    "SPEED",
    "SPIT",
    "Activity",
    "RenderedGame",
    "Settings",
    "TrueHand",
]
