"""Composited games with known answers. See docs/rendered-games.md."""

from datasets.games.hands import Activity
from datasets.games.rendered_game import RenderedGame, TrueHand
from datasets.games.variations import CARD_FOULS, HAND_FOULS, MALICE, SLAPPING, SPEED, SPIT, Settings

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
