import io

import cv2
import numpy as np
import pytest

from cardref.cli import main
from datasets.glyphs import letter
from referee.errors import BadInput
from tests.reading.photos import laid_out, names_in, photo, style
from vision.detection.decks import LearnedDeck
from vision.detection.detector import Detector
from vision.detection.networks import shipped_weights
from vision.detection.own_model import class_card
from vision.detection.photo import find_marks
from vision.detection.teaching import learn_deck


@pytest.fixture(scope="module")
def foreign():
    """A deck with letters that no country uses."""
    deck = style()
    deck.ranks = deck.ranks | {rank: letter(None, other) for rank, other in zip("AJQK", "XSFL", strict=True)}
    return deck


def test_a_deck_with_other_letters_is_read_once_learned(foreign, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CARDREF_HOME", str(tmp_path))
    laid = [
        ("JH", 150, 150, 20),
        ("QS", 450, 150, 200),
        ("KD", 750, 300, 80),
        ("AC", 300, 430, 300),
        ("7H", 560, 440, 0),
    ]
    cv2.imwrite(str(tmp_path / "deck.png"), laid_out(foreign))
    table = photo(foreign, laid, height=180)
    wanted = sorted(name for name, *_ in laid)
    assert names_in(table) != wanted

    assert main(["deck", "learn", "nordic", str(tmp_path / "deck.png")]) == 0
    assert names_in(table, Detector.load(tmp_path / "decks" / "nordic.deck")) == wanted
    assert main(["deck", "learn", "nordic", str(tmp_path / "deck.png")]) == 2
    assert "already a deck" in capsys.readouterr().err
    assert main(["deck", "delete", "nordic"]) == 0
    assert not list((tmp_path / "decks").iterdir())
    assert main(["deck", "delete", "nordic"]) == 2


def test_a_person_is_shown_the_deck_and_may_refuse_it(foreign, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CARDREF_HOME", str(tmp_path))
    monkeypatch.setattr("cardref.commands.deck._someone_is_there", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    cv2.imwrite(str(tmp_path / "deck.png"), laid_out(foreign))
    assert main(["deck", "learn", "nordic", str(tmp_path / "deck.png")]) == 0
    assert "learned.png" in capsys.readouterr().out
    assert not list(tmp_path.rglob("*.deck"))


@pytest.mark.parametrize(
    ("mistake", "refusal"),
    [
        ({"ranks": "23456789TJQKA"}, "row 1 of deck.png, the 2 lies where the ace should"),
        ({"suits": "SDHC"}, "row 2 of deck.png, diamonds lie where hearts should"),
        ({"instead": {"JD": "QD", "QD": "JD"}}, "row 3 of deck.png, the (jack|queen) is unlike"),
        ({"instead": {"7C": "7S"}}, "row 4 of deck.png, the 7 is not of the row's suit"),
        (
            {"instead": {"TH": "JH", "JH": "QH", "QH": "KH", "KH": "AH"}},
            "row 2 of deck.png, the .* is unlike",
        ),
    ],
)
def test_a_deck_that_is_out_of_order_is_refused_by_its_row(foreign, mistake, refusal):
    with pytest.raises(BadInput, match=refusal):
        learn_deck([("deck.png", laid_out(foreign, **mistake))])


def test_a_short_row_is_named(foreign):
    with pytest.raises(BadInput, match=r"row 1 of deck\.png shows 12"):
        learn_deck([("deck.png", laid_out(foreign, "A23456789TJQ"))])


def test_a_rank_that_is_also_paired_with_a_pip_is_one_corner(foreign, monkeypatch):
    def with_a_pip(model, picture):
        marks = find_marks(model, picture)
        real = max((mark for mark in marks if mark.down[1] > 0.9), key=lambda mark: mark.score)
        return [*marks, real.moved(real.keypoints + np.array([[0, 0], [0.6 * real.span, 0]]))]

    monkeypatch.setattr("vision.detection.teaching.find_marks", with_a_pip)
    learned = learn_deck([("deck.png", laid_out(foreign))])
    assert len(set(zip(learned.ranks.tolist(), learned.suits.tolist(), strict=True))) == 52


def test_a_deck_file_of_the_first_version_opens(tmp_path):
    with (tmp_path / "old.deck").open("wb") as file:
        np.savez_compressed(
            file, version=1, tiles=np.zeros((2, 160, 160, 3), np.uint8), ranks=[0, 12], suits=[0, 3]
        )
    assert LearnedDeck.load(tmp_path / "old.deck").ranks.tolist() == [0, 12]


def test_a_newer_or_damaged_deck_file_is_refused(tmp_path):
    with (tmp_path / "new.deck").open("wb") as file:
        np.savez(file, version=99)
    (tmp_path / "bad.deck").write_text("not a deck")
    with pytest.raises(BadInput, match="newer cardref"):
        LearnedDeck.load(tmp_path / "new.deck")
    with pytest.raises(BadInput, match="damaged"):
        LearnedDeck.load(tmp_path / "bad.deck")


@pytest.mark.parametrize(
    ("name", "card"),
    [
        ("10h", "TH"),
        ("H10", "TH"),
        ("AS", "AS"),
        ("As", "AS"),
        ("ace of spades", "AS"),
        ("Clubs_Queen", "QC"),
        ("2 Diamonds", "2D"),
        ("d07", "7D"),
        ("six-of-hearts", "6H"),
        ("K♣", "KC"),
        ("joker", "None"),
        ("back", "None"),
    ],
)
def test_the_usual_class_names_are_understood(name, card):
    assert str(class_card(name)) == card


def test_a_model_without_the_52_classes_is_refused(tmp_path):
    (tmp_path / "text.onnx").write_text("not a model")
    with pytest.raises(BadInput, match="not an ONNX model"):
        Detector.load(weights=tmp_path / "text.onnx")
    with pytest.raises(BadInput, match="not a 52-card model"):
        Detector.load(weights=shipped_weights() / "locator.onnx")
