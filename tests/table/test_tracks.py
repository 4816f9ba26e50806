"""Card and pile tracks, on made-up observations."""

from dataclasses import replace

import numpy as np

from referee.cards import DECK, card
from tests.tracking.pretend import detected
from vision.detection.marks import Mark
from vision.detection.survey import Outline
from vision.table.observation import NAMES, Observation
from vision.table.tracks import Tracks

CELLS = 90, 120


def lying(name, x=200, y=160, turn=0.0, corners=2):
    """A back if it has no name."""
    return detected(Outline(np.array([x, y], float), np.pi / 2 + turn, 48, 33), name and (name, corners))


class Table:
    def __init__(self):
        self.tracks, self.t = Tracks(), 0.0

    def show(self, *cards, seconds=0.2, marks=None, fingers=(), hidden=False):
        """Only the last card is outlined. `marks` are the indices that show, if not all do."""
        arms, paper = np.full(CELLS, float(hidden), np.float32), np.zeros(CELLS, np.float32)
        for x, y in fingers:
            arms[y // 4 - 2 : y // 4 + 2, x // 4 - 2 : x // 4 + 2] = 1
        for x, y in ((each.outline.centre // 4).astype(int) for each in cards):
            paper[y - 6 : y + 6, x - 4 : x + 4] = 1
        marks = tuple(mark for each in cards for mark in each.marks) if marks is None else tuple(marks)
        for _ in range(round(seconds * 30)):
            self.t += 1 / 30
            self.tracks.update(Observation(self.t, marks, cards[-1:], (), arms, paper, np.zeros(CELLS, bool)))
        return self

    @property
    def piles(self):
        piles = (pile for pile in self.tracks.piles.piles if pile.has_cards and pile.is_on_table)
        return {pile.id: str(pile.showing.card or pile.showing.shown) for pile in piles}

    @property
    def held(self):
        return sorted(str(track.card) for track in self.tracks.piles.held(0.1))


def test_a_pile_keeps_its_number_under_a_hand_and_under_a_new_card_until_it_is_taken_away():
    table = Table().show(lying("4H"))
    assert table.piles == table.show(hidden=True, seconds=5).piles == {1: "4H"}
    assert table.show(lying("5S", x=202)).piles == {1: "5S"}
    assert table.show().piles == {}


def test_the_last_card_to_land_is_on_top_though_both_indices_of_the_one_beneath_still_show():
    under = lying("4H")
    assert Table().show(under).show(under, lying("5S", turn=-0.6)).piles == {1: "5S"}


def test_a_card_is_on_top_from_its_second_frame_while_fingers_are_still_on_it():
    five = lying("5S", x=201)
    table = Table().show(lying("4H")).show(five, marks=five.marks[:1], fingers=[(213, 178)], seconds=2 / 30)
    assert table.piles == {1: "5S"}


def test_a_card_that_passes_over_a_pile_does_not_land():
    table, four = Table(), lying("4H")
    table.show(four)
    for y in (210, 180, 160, 140, 110):
        assert table.show(four, lying("9C", y=y), seconds=1 / 30).piles == {1: "4H"}


def test_faint_readings_of_two_corners_add_up_to_a_name_and_fainter_ones_never_do():
    def named(chance):
        table, odds = Table(), chance * np.eye(len(DECK))[DECK.index(card("7D"))]
        for _ in range(8):
            seven = lying("7D")
            table.show(seven, marks=[Mark(mark.keypoints, odds) for mark in seven.marks], seconds=1 / 30)
        return table.piles

    assert (named(0.35), named(0.12)) == ({1: "7D"}, {1: "face"})


def test_only_the_last_card_of_a_column_is_on_top():
    column = [lying(name, y=130 + 13 * n) for n, name in enumerate(("9C", "8H", "7S", "6D"))]
    marks = [each.marks[0] for each in column] + [column[-1].marks[1]]
    assert list(Table().show(*column, marks=marks).piles.values()) == ["6D"]


def fan(y):
    cards = [lying(name, x=190 + 7 * n, y=y, turn=0.2 * n) for n, name in enumerate(("2C", "9H", "KS"))]
    return {"marks": [each.marks[0] for each in cards], "fingers": [(195, y + 16)]}, cards


def test_a_fan_is_held_and_is_no_pile_however_still_it_is():
    how, cards = fan(300)
    table = Table().show(*cards, seconds=3, **how)
    assert (table.piles, table.held) == ({}, ["2C", "9H", "KS"])


def test_a_card_that_is_played_from_a_fan_remembers_where_it_was():
    how, cards = fan(300)
    table = Table().show(*cards, seconds=1, **how).show(lying("9H"), seconds=0.3)
    (pile,) = (pile for pile in table.tracks.piles.piles if pile.is_on_table)
    assert pile.showing.trail[0][1].imag * 48 > 280


def test_a_back_shows_when_the_face_on_it_is_lifted():
    assert Table().show(lying("4H")).show(lying(None, y=164)).piles == {1: "back"}


def test_a_twin_that_lands_on_the_pile_where_the_other_lies_buried_is_a_new_card():
    table, four, five = Table(), lying("4H"), lying("5S", turn=0.5)
    table.show(four).show(five).show(
        five, lying("4H", x=201), marks=[five.marks[0], *lying("4H", x=201).marks]
    )
    assert table.piles == {1: "4H"}


def test_a_long_column_is_one_pile_whichever_of_its_cards_is_noticed_first():
    column = [lying(name, y=90 + 22 * n) for n, name in enumerate(("TH", "9C", "8H", "7S", "6D"))]
    marks = [column[n].marks[0] for n in (0, 2, 1, 3, 4)] + [column[-1].marks[1]]
    assert list(Table().show(*column, marks=marks).piles.values()) == ["6D"]


def test_a_number_card_takes_its_suit_from_its_pips_when_its_one_index_is_unsure():
    club = lying("2C", corners=1)
    face = np.zeros(len(NAMES))
    face[NAMES.index(card("2S"))] = 0.9
    assert Table().show(replace(club, odds=face)).piles == {1: "2S"}
    assert Table().show(club).piles == {1: "2C"}


def test_a_court_is_not_renamed_by_its_picture_while_its_indices_are_plain():
    queen, table = lying("QS"), Table()
    face = np.zeros(len(NAMES))
    face[NAMES.index(card("KC"))] = 0.9
    for _ in range(12):
        table.show(replace(queen, odds=face))
    assert table.piles == {1: "QS"}
