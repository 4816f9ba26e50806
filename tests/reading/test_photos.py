import json

import cv2
import numpy as np
import pytest

from cardref.cli import main
from tests.reading.photos import names_in, photo, style
from vision.detection.marks import Mark, pooled_odds


def test_a_six_is_not_a_nine_whichever_way_up():
    laid = [("6H", 150, 150, 180), ("9S", 450, 150, 180), ("6C", 750, 300, 70), ("9D", 300, 430, 250)]
    assert names_in(photo(style(), laid)) == ["6C", "6H", "9D", "9S"]


@pytest.mark.parametrize("four_indices", [False, True])
def test_each_physical_card_is_listed_once_and_two_copies_twice(four_indices):
    laid = [("7D", 200, 200, 0), ("7D", 360, 200, 0), ("KS", 650, 350, 30)]
    assert names_in(photo(style(four_indices=four_indices), laid)) == ["7D", "7D", "KS"]


def test_a_fan_is_read_by_its_corners():
    laid = [(name, 300 + 36 * n, 300, 4 * n) for n, name in enumerate(["2S", "TH", "JD", "QC", "AS"])]
    assert names_in(photo(style(), laid)) == ["2S", "AS", "JD", "QC", "TH"]


@pytest.mark.parametrize("height", [75, 560])
def test_small_and_large_cards_are_read(height):
    assert names_in(photo(style(), [("4H", 450, 300, 5)], height=height)) == ["4H"]


def test_a_joker_is_listed_and_a_back_is_not():
    assert names_in(photo(style(), [("back", 200, 300, 10), ("joker", 600, 300, 0)])) == ["JK"]


def test_a_lone_corner_keeps_its_confidence():
    odds = np.eye(52)[7] * 0.75
    assert pooled_odds([Mark(np.array([[0, 0], [0, 20]]), odds)]).max() == pytest.approx(0.75, abs=0.01)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "täble.png"
    cv2.imencode(".png", photo(style(), [("AS", 300, 300, 0)]))[1].tofile(path)
    return path


def test_detect_gives_each_card_with_its_box(table, capsys):
    assert main(["detect", str(table), "--json"]) == 0
    (found,) = json.loads(capsys.readouterr().out)["cards"]
    assert found["card"] == "AS"
    assert found["box"] == pytest.approx([229, 200, 371, 400], abs=15)


def test_detect_saves_a_marked_copy_but_never_over_the_photo(table, tmp_path, capsys):
    original = table.read_bytes()
    assert main(["detect", str(table), "--save", str(tmp_path / "marked")]) == 0
    assert (tmp_path / "marked" / "täble-cards.png").read_bytes() != original
    assert main(["detect", str(table), "--save", str(table)]) == 2
    assert "overwrite" in capsys.readouterr().err
    assert table.read_bytes() == original


def test_one_bad_photo_does_not_stop_the_rest(table, tmp_path, capsys):
    assert main(["detect", str(tmp_path / "missing.jpg"), str(table)]) == 2
    printed = capsys.readouterr()
    assert "A♠" in printed.out
    assert "missing.jpg" in printed.err
