"""Piles with no game, and `cardref track`."""

import json
from dataclasses import replace

import cv2
import numpy as np

from cardref.cli import main
from tests.media.filming import film
from tests.table.scenes import dealt, detector, game, spit
from tests.table.test_phantoms import CELLS, index, seeming
from vision.media.frames import ImageFrame
from vision.table.piles import Piles
from vision.table.sighting import Sighting
from vision.watcher import TableWatcher

NOTHING, EVERYWHERE = np.zeros(CELLS), np.ones(CELLS)
FIRST, SECOND = (seeming(160 + n, face_up=True, marks=[index(147, 101, n)]) for n in (1, 4))


def look(t, *cards, arms=NOTHING, card_map=EVERYWHERE):
    return Sighting(t, 48, cards, (), (), arms, card_map)


def test_a_pile_keeps_its_number_under_a_hand_and_under_a_new_card_until_it_is_taken_away():
    piles = Piles()
    (pile,) = piles.update(look(0, FIRST))
    assert piles.update(look(9, arms=EVERYWHERE, card_map=NOTHING)) == (replace(pile, covered=True),)
    assert piles.update(look(10, SECOND)) == (replace(pile, top=SECOND),)
    assert piles.update(look(10.1, card_map=NOTHING)) == ()


def test_a_card_that_pauses_in_a_hand_is_no_pile():
    assert Piles().update(look(5.05, replace(FIRST, held=True, since=5))) == ()


def test_track_prints_a_line_whenever_the_table_changes(tmp_path, capsys):
    assert main(["track", str(film(tmp_path / "table", spit())), "--json"]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    spat = {verdict["card"] for verdict in game(size=(960, 540)).truth[:2]}
    first, last = ({pile["card"] for pile in line["piles"]} - {None} for line in (lines[0], lines[-1]))
    assert (first, last) == (set(dealt()[1]), first | spat)
    assert [pile["state"] for pile in lines[-1]["piles"]].count("face_down") == 2
    assert max(line["hands"] for line in lines) == 2
    assert set(lines[-1]["piles"][0]) == {"id", "state", "card", "covered", "box"}
    assert len(lines) < len(spit())


def test_track_refuses_a_file_that_is_not_there(capsys):
    assert main(["track", "nowhere.mp4"]) == 2
    assert "nowhere.mp4 does not exist" in capsys.readouterr().err


def test_cards_that_cannot_be_read_are_listed_as_such_with_advice():
    watcher = TableWatcher(None, detector=detector())
    watcher.update(ImageFrame(0, cv2.medianBlur(dealt()[0], 11)))
    assert sum(pile.state == "face_up" and pile.card is None for pile in watcher.view.piles) >= 5
    assert "deck learn" in watcher.view.advice[0].message
