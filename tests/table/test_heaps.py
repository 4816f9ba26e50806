"""A card's indices may go on showing from under the next one."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from referee.cards import DECK
from tests.table.scenes import dealt, detector, faces, grainy, observed, timed
from vision.table.faces import FaceReader
from vision.table.observer import Observer


@pytest.fixture(scope="module")
def table():
    picture, _ = dealt()
    observer = Observer(detector())
    observed(timed(grainy(picture, 3)), observer)
    shot, sighting = observer.last
    return (
        picture,
        shot,
        sorted((seen for seen in sighting.cards if seen.is_whole), key=lambda seen: str(seen.card)),
    )


def laid_across(table, upper, lower, turn):
    """A copy of one card lies across another, and only one of its own indices can be read."""
    picture, shot, _ = table
    source = picture.copy()
    for mark in upper.marks[1:]:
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
    shown = faces(observed(timed(grainy(picture, 4) + grainy(after, 6)))[-1])
    assert shown.count(str(upper.card)) == 2
    assert str(lower.card) not in shown


def test_a_shadow_across_a_card_does_not_make_it_another(table):
    picture, shot, cards = table
    x = round(shot.in_frame(cards[0].outline.centre)[0])
    shaded = picture.copy()
    shaded[:, :x] = shaded[:, :x] * 0.6
    first, *_, last = observed(timed(grainy(picture, 4) + grainy(shaded, 6)))[3:]
    assert {seen.key for seen in last.cards if seen.card} == {seen.key for seen in first.cards if seen.card}


def test_of_two_new_cards_whose_indices_all_show_either_may_be_on_top(table, monkeypatch):
    _, shot, (lower, *_, upper) = table
    step = lower.outline.centre - upper.outline.centre + 5
    marks = [*lower.marks, *(mark.moved(mark.keypoints + step) for mark in upper.marks)]
    reader = FaceReader(detector().indices)
    monkeypatch.setattr(reader, "_marks", lambda *_, **__: marks)
    between = replace(lower.outline, centre=lower.outline.centre + 2.5)
    odds = reader.read(shot, between, whole=True).odds
    assert min(odds[DECK.index(seen.card)] for seen in (lower, upper)) > 0.3
