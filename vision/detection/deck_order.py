"""Whether a deck that is being taught lay in order. A card out of place would be misnamed ever after."""

import numpy as np

from vision.arrays import Numbers
from vision.detection.crops import upright_crops
from vision.detection.decks import TILE_KEYPOINTS, LearnedDeck, spoiled_view
from vision.detection.lettering import RANKS
from vision.detection.reader import SUITS, Reader

RANK_NAMES = ["ace", *map(str, range(2, 11)), "jack", "queen", "king"]
SUIT_NAMES = ["spades", "hearts", "diamonds", "clubs"]
SURE = 0.8
VIEWS = 8  # of each tile
# A mark is out of place if its own kind's lead over the next is less than this share of the usual lead.
LEAST_LEAD = -0.45  # swapped cards give about -1, and a mark that was cut out badly about -0.3

Fault = tuple[int, str]  # a tile, and what is wrong with it


def misplaced(deck: LearnedDeck, reader: Reader) -> Fault | None:
    """The reader notices a mistake that all the rows share. Comparing the rows needs no known letters."""
    crops = np.concatenate([upright_crops(tile, TILE_KEYPOINTS[None]) for tile in deck.tiles])
    ranks, suits = reader.ranks_and_suits(crops)
    if fault := _wrong_order(ranks, deck.ranks) or _wrong_rows(suits, deck.suits):
        return fault
    rng = np.random.default_rng(0)
    views = np.array([spoiled_view(rng, tile, TILE_KEYPOINTS) for tile in deck.tiles for _ in range(VIEWS)])
    features = reader.features(views).reshape(len(deck.tiles), VIEWS, -1)
    if (tile := _odd_one(features, deck.ranks, folds=deck.suits)) is not None:
        return (
            tile,
            f"the {RANK_NAMES[deck.ranks[tile]]} is unlike the other rows', so a card is out of place",
        )
    if (tile := _odd_one(features, deck.suits, folds=deck.ranks % 4)) is not None:
        return tile, f"the {RANK_NAMES[deck.ranks[tile]]} is not of the row's suit"
    return None


def _wrong_order(read: Numbers, ranks: Numbers) -> Fault | None:
    """One rank may be misread in every suit, which is a reason to teach a deck. Two are a mistake."""
    usual = np.array([read[ranks == rank].mean(axis=0) for rank in range(len(RANKS))])
    wrong = [rank for rank, row in enumerate(usual) if row.argmax() != rank and row.max() > SURE]
    if len(wrong) < 2:
        return None
    rank, seen = wrong[0], int(usual[wrong[0]].argmax())
    tile = int(np.flatnonzero((ranks == rank) & (read.argmax(axis=1) == seen))[0])
    return tile, f"the {RANK_NAMES[seen]} lies where the {RANK_NAMES[rank]} should"


def _wrong_rows(read: Numbers, suits: Numbers) -> Fault | None:
    """Only a deck with the four usual suits has a right order for them."""
    usual = np.array([read[suits == suit].mean(axis=0) for suit in range(len(SUITS))])
    seen = usual.argmax(axis=1)
    if len(set(seen)) == len(SUITS):
        for suit in np.flatnonzero(seen != range(len(SUITS))):
            if usual[suit].max() > SURE:
                return int(
                    np.argmax(suits == suit)
                ), f"{SUIT_NAMES[seen[suit]]} lie where {SUIT_NAMES[suit]} should"
    return None


def _odd_one(features: Numbers, kinds: Numbers, folds: Numbers) -> int | None:
    """The tile that fits its kind worst, if any fits badly. Each fold is judged by a fit to the others."""
    answers, scores = np.eye(kinds.max() + 1)[kinds], np.zeros((len(kinds), kinds.max() + 1))
    for fold in np.unique(folds):
        judged = folds == fold
        known = features[~judged].reshape(-1, features.shape[2])
        mean = known.mean(axis=0)
        likeness = (known - mean) @ (known - mean).T
        ridge = np.eye(len(known)) * np.trace(likeness) / len(known) * 0.3
        weights = np.linalg.solve(likeness + ridge, np.repeat(answers[~judged], VIEWS, axis=0))
        scores[judged] = (features[judged].mean(axis=1) - mean) @ (known - mean).T @ weights
    leads = scores[answers == 1] - np.where(answers == 1, -np.inf, scores).max(axis=1)
    return int(leads.argmin()) if leads.min() < LEAST_LEAD * np.median(leads) else None
