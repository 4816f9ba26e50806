"""A card's indices may go on showing from under the next one."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.table.scenes import dealt, detector, faces, grainy, observed, timed, tops
from vision.table.observer import Observer


def name(detection):
    return str(detection.marks[0].card)


@pytest.fixture(scope="module")
def table():
    picture, _ = dealt()
    observer = Observer(detector())
    observed(timed(grainy(picture, 3)), observer)
    shot, seen = observer.last
    return (
        picture,
        shot,
        sorted(seen.whole_cards(), key=name),
    )


def laid_across(table, upper, lower, turn):
    """A copy of one card lies across another, and only one of its own indices can be read."""
    picture, shot, _ = table
    source = picture.copy()
    # This deck has four indices. The one that is kept is at the top left, as on every deck.
    kept = max(
        upper.marks, key=lambda mark: (upper.outline.centre - mark.centre) @ (mark.down[::-1] * (1, -1))
    )
    for mark in set(upper.marks) - {kept}:
        x, y = shot.in_frame(mark.centre).round().astype(int).tolist()
        paper = np.percentile(picture[y - 9 : y + 9, x - 9 : x + 9], 85, axis=(0, 1)).tolist()
        cv2.circle(source, (x, y), 15, paper, -1)
    target = replace(upper.outline, centre=lower.outline.centre, angle=lower.outline.angle + turn)
    corners = [shot.in_frame(outline.corners()).astype(np.float32) for outline in (upper.outline, target)]
    moved = cv2.warpPerspective(source, cv2.getPerspectiveTransform(*corners), picture.shape[1::-1])
    mask = cv2.fillConvexPoly(np.zeros(picture.shape[:2], np.uint8), corners[1].astype(np.int32), 1)
    return cv2.copyTo(moved, mask, picture.copy())


@pytest.mark.parametrize("turn", [-0.5, 0.5])
def test_a_card_laid_across_another_is_on_top_though_it_shows_fewer_indices(table, turn):
    picture, _, cards = table
    upper, lower = cards[-1], cards[0]
    after = laid_across(table, upper, lower, turn)
    shown = faces(observed(timed(grainy(picture, 4) + grainy(after, 6))))
    assert shown.count(name(upper)) == 2
    assert name(lower) not in shown


def test_a_shadow_across_a_card_does_not_make_it_another(table):
    picture, shot, cards = table
    x = round(shot.in_frame(cards[0].outline.centre)[0])
    shaded = picture.copy()
    shaded[:, :x] = shaded[:, :x] * 0.6
    shown = tops(observed(timed(grainy(picture, 4) + grainy(shaded, 6))))
    assert [top.noticed < 0.2 for top in shown if top.card] == [True] * 10


@pytest.mark.parametrize("turn", [0, 0.05])
def test_a_card_laid_squarely_on_another_is_on_top(table, turn):
    picture, _, (lower, *_, upper) = table
    shown = faces(observed(timed(grainy(picture, 4) + grainy(laid_across(table, upper, lower, turn), 6))))
    assert (shown.count(name(upper)), shown.count(name(lower))) == (2, 0)


def test_the_card_beneath_is_on_top_again_when_the_last_is_taken_off(table):
    picture, _, (lower, *_, upper) = table
    covered = laid_across(table, upper, lower, 0.5)
    assert faces(observed(timed(grainy(picture, 4) + grainy(covered, 6) + grainy(picture, 6)))) == dealt()[1]
