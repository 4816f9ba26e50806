"""Composited games with known answers. See docs/rendered-games.md."""

from datasets.games.game import RenderedGame
from datasets.games.settings import CARD_FOULS, HAND_FOULS, MALICE, SPIT, Settings

__all__ = ["CARD_FOULS", "HAND_FOULS", "MALICE", "SPIT", "RenderedGame", "Settings"]
