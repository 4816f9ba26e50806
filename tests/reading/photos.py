"""Pictures of drawn cards, for tests that need pixels."""

from functools import cache

import numpy as np

from datasets.art import Art
from datasets.faces import DeckStyle
from datasets.sprites import blend, filled, placement, warp
from vision.detection.detector import Detector
from vision.detection.photo_cards import find_cards

shipped = cache(Detector.load)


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


def laid_out(deck, ranks="A23456789TJQK", suits="SHDC", instead=None):
    """`instead` gives, for some cards, what lies in their place."""
    names = [[(instead or {}).get(rank + suit, rank + suit) for rank in ranks] for suit in suits]
    cards = [
        (name, 70 + 115 * x, 100 + 175 * y, 0) for y, row in enumerate(names) for x, name in enumerate(row)
    ]
    return photo(deck, cards, (1520, 730), height=150)


def names_in(image, detector=None):
    return sorted(str(found.card) for found in find_cards(detector or shipped(), image))
