"""Blurs the cards that players hold, so that a picture gives nobody's hand away."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from vision.arrays import Picture
from vision.view import FinishFrame, PhotoFinish, PileState, Point, TableView

Corners = tuple[Point, ...]

# Round each card, in card lengths. It takes in a neighbour in the fan that was not found.
MARGIN = 0.4
# A blurred card is this many samples long, which is too few to count its pips.
SAMPLES_A_CARD = 2
# What to hide is worked out at this fraction of the picture's size.
COARSENESS = 4


def veiled(image: Picture, view: TableView, nearby: Iterable[TableView] = ()) -> Picture:
    """A whole frame, at any scale, without the cards held in `view` or in the views `nearby` in time.

    A card is found a little late and lost now and then, so the nearby views matter. What they hide
    stops at the piles, where a card that has just been played is for all to see.
    """
    scale = image.shape[1] / max(view.size[0], 1)
    held = {card.outline for card in view.held if card.face_up}
    views = [view, *nearby]
    # A card that has gone to the centre is no secret, unless it is the twin of one that is still held.
    played = {pile.card for each in (view, views[-1]) for pile in each.piles if pile.name[0] == "C"}
    played -= {None, *(card.card for card in views[-1].held)}
    lately = {
        card.outline for each in views for card in each.held if card.face_up and card.card not in played
    }
    piles = [pile.outline for pile in view.piles if pile.state is not PileState.EMPTY and not pile.covered]
    return _blur(image, scale, held, lately, piles)


def veiled_finish(finish: PhotoFinish) -> PhotoFinish:
    def cover(frame: FinishFrame) -> FinishFrame:
        image = np.asarray(cv2.imdecode(np.frombuffer(frame.jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8)
        return replace(
            frame, jpeg=cv2.imencode(".jpg", _blur(image, 1, set(frame.held), set(), ()))[1].tobytes()
        )

    return replace(finish, frames=tuple(cover(frame) if frame.held else frame for frame in finish.frames))


def blur_all(image: Picture) -> Picture:
    """For when it is not known where the hands are."""
    return _smeared(image, max(image.shape) / 24)


def _blur(
    image: Picture, scale: float, held: set[Corners], lately: set[Corners], piles: Sequence[Corners]
) -> Picture:
    if not (cards := held | lately):
        return image
    height, width = image.shape[:2]
    length = scale * max(math.dist(each[n], each[n + 1]) for each in cards for n in (0, 1))
    mask = np.zeros((math.ceil(height / COARSENESS), math.ceil(width / COARSENESS)), np.uint8)

    def paint(outlines: Iterable[Corners], value: int, margin: float) -> None:
        thickness = max(round(2 * margin * length / COARSENESS), 1)
        for outline in outlines:
            corners = (np.array(outline) * (scale / COARSENESS)).round().astype(np.int32)
            cv2.fillConvexPoly(mask, corners, value)
            cv2.polylines(mask, [corners], True, value, thickness)

    paint(cards, 255, MARGIN)
    paint(piles, 0, 0)
    paint(held, 255, 0)
    hidden = cv2.compare(cv2.resize(mask, (width, height)), np.full(1, 127.0), cv2.CMP_GT)
    return cv2.copyTo(_smeared(image, length / SAMPLES_A_CARD), hidden, image.copy())


def _smeared(image: Picture, step: float) -> Picture:
    height, width = image.shape[:2]
    # Averaging every pixel would take longer than encoding the picture.
    sampled = cv2.resize(image, (math.ceil(width / COARSENESS), math.ceil(height / COARSENESS)))
    few = (math.ceil(width / max(step, COARSENESS)), math.ceil(height / max(step, COARSENESS)))
    coarse = cv2.resize(sampled, few, interpolation=cv2.INTER_AREA)
    return cv2.resize(
        cv2.resize(coarse, sampled.shape[1::-1], interpolation=cv2.INTER_CUBIC), (width, height)
    )
