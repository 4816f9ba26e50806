"""Indices are believed only as far as this video shows that they can be."""

from dataclasses import replace

import numpy as np

from referee.cards import DECK, card
from vision.detection.marks import Mark
from vision.detection.survey import Outline
from vision.table.legibility import Legibility
from vision.table.observation import NAMES, Detection


def lying(x, face, *corners):
    """A card whose whole face reads as the first name, and whose two indices read as the others."""
    ends = [[[x - 12, 81], [x - 12, 86]], [[x + 12, 119], [x + 12, 114]]]
    marks = [
        Mark(np.array(end, float), 0.95 * np.eye(len(DECK))[DECK.index(card(name))])
        for end, name in zip(ends, corners, strict=True)
    ]
    agreeing = tuple(mark for mark in marks if mark.card is marks[0].card)
    odds = 0.9 * np.eye(len(NAMES))[NAMES.index(card(face))]
    return Detection(Outline(np.array([x, 100.0]), np.pi / 2, 48, 33), True, odds, agreeing), marks


def table(*names):
    cards, marks = zip(*(lying(60 * n, *each.split()) for n, each in enumerate(names, 1)), strict=True)
    return [mark for pair in marks for mark in pair], cards


def test_indices_that_agree_with_each_other_stand_whatever_the_faces_say():
    marks, cards = table("5H 6H 6H", "9S 8S 8S", "3D 2D 2D", "4C 5C 5C", "7C 7S TC")
    assert Legibility().weighed(marks, cards) == tuple(marks)


def test_indices_that_seldom_agree_give_way_to_whole_faces():
    marks, cards = table("5H 9H TH", "9S TS 9C", "3D AD 3H", "4C 4C 4C")
    stray, legibility = lying(400, "KS", "TS", "TS")[1][0], Legibility()
    *weighed, alone = legibility.weighed([*marks, stray], cards)
    assert [str(mark.card) for mark in weighed[::2]] == ["5H", "9S", "3D", "4C"]
    assert [mark.card for mark in weighed[1::2]] == [mark.card for mark in weighed[::2]]
    assert alone.confidence < 0.5
    assert legibility.weighed([*marks, stray], cards) == (*weighed, alone)


def test_even_then_two_indices_that_agree_outweigh_a_doubtful_face():
    marks, cards = table("5H 9H TH", "9S TS 9C", "3D AD 3H", "4C 2C 4S", "KC QS QS")
    court = replace(cards[-1], odds=cards[-1].odds / 2)
    weighed = Legibility().weighed(marks, [*cards[:-1], court])
    assert [(str(mark.card), mark.confidence) for mark in weighed[-2:]] == [("QS", 0.95)] * 2
