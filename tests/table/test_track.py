"""Piles with no game, and `cardref track`."""

import json
from collections import Counter

import cv2

from cardref.cli import main
from tests.media.filming import film
from tests.table.scenes import dealt, detector, game, spit
from vision.media.frames import ImageFrame
from vision.watcher import TableWatcher


def test_track_prints_a_line_whenever_the_table_changes(tmp_path, capsys):
    assert main(["track", str(film(tmp_path / "table", spit())), "--json"]) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    spat = {verdict["card"] for verdict in game(size=(960, 540)).truth[:2]}
    still = [line for line in lines if line["t"] < 0.3][-1]
    first, last = ({pile["card"] for pile in line["piles"]} - {None} for line in (still, lines[-1]))
    assert (first, last) == (set(dealt()[1]), first | spat)
    assert [pile["state"] for pile in lines[-1]["piles"]].count("face_down") == 2
    assert max(line["hands"] for line in lines) == 2
    assert set(lines[-1]["piles"][0]) == {"id", "state", "card", "covered", "box"}
    assert len(lines) < len(spit())


def test_track_refuses_a_file_that_is_not_there(capsys):
    assert main(["track", "nowhere.mp4"]) == 2
    assert "nowhere.mp4 does not exist" in capsys.readouterr().err


def test_a_card_whose_indices_are_blurred_is_named_by_its_face_or_not_at_all():
    watcher, (picture, cards) = TableWatcher(None, detector=detector()), dealt()
    for t in (0, 0.1, 0.2):
        watcher.update(ImageFrame(t, cv2.medianBlur(picture, 11)))
    faces = [pile.card for pile in watcher.view.piles if pile.state == "face_up"]
    assert len(faces) == 10 and None in faces
    # So blurred, a club is a spade.
    named = Counter(str(card)[0] + str(card)[1].replace("C", "S") for card in faces if card)
    assert named.total() >= 5 and not named - Counter(card.replace("C", "S") for card in cards)
