"""Pictures of drawn cards, for tests that need pixels."""

import numpy as np

from datasets.art import Art
from datasets.faces import DeckStyle
from datasets.sprites import blend, filled, placement, warp


def style(seed=1, **changes):
    deck = DeckStyle.random(Art(), np.random.default_rng(seed))
    for name, value in (
        {"rank_height": 40, "suit_height": 30, "gap": 6, "four_indices": False} | changes
    ).items():
        setattr(deck, name, value)
    return deck


def photo(deck, laid, size=(900, 600), height=200):
    """`laid` holds a card's name, x, y and degrees for each card, from the bottom up."""
    image = filled(*size, (50, 95, 40))
    for name, x, y, degrees in laid:
        sprite = deck.back if name == "back" else deck.face(name).image
        blend(image, warp(sprite, placement((125, 175), (x, y), np.radians(degrees), height / 350), size))
    return image


def laid_out(deck, ranks="A23456789TJQK"):
    cards = [
        (r + s, 70 + 115 * x, 100 + 175 * y, 0) for y, s in enumerate("SHDC") for x, r in enumerate(ranks)
    ]
    return photo(deck, cards, (1520, 730), height=150)
