import numpy as np
import pytest

from referee.cards import card
from vision.drawing import marking, text_pictures
from vision.view import PileState, PileView, TableView


def felt(width=640, height=360):
    return np.full((height, width, 3), 60, np.uint8)


def test_marking_cards_boxes_them_on_a_copy():
    photo = felt()
    marked = marking.mark_cards(photo, [("10♥", (100, 50, 200, 190)), ("A♠", (-40, -60, 20, 10))])
    assert (photo == 60).all()
    assert np.abs(marked[50, 150] - np.array(marking.BRASS)).max() < 30
    assert (marked[250:] == 60).all()


def test_a_called_pile_is_outlined_in_the_calls_colour_at_any_scale():
    pile = PileView(
        "C1", ((200, 200), (400, 200), (400, 480), (200, 480)), PileState.FACE_UP, card("4H"), False, 1
    )
    picture = felt()
    caption = marking.Caption("Foul", "A 2 does not go on a 4. " * 9, marking.FOUL, "C1")
    marking.draw_table(picture, TableView(0, (1280, 720), (pile,)), [caption])
    marking.draw_captions(picture, [caption])
    assert tuple(picture[170, 100]) == tuple(picture[7, 7]) == marking.FOUL


def test_suits_become_letters_on_a_system_without_fonts(monkeypatch):
    monkeypatch.setattr(text_pictures, "_font_for", lambda letter: None)
    write = text_pictures.lettering.__wrapped__
    assert write("4♥", 20).any()
    assert np.array_equal(write("4♥", 20), write("4H", 20))


@pytest.mark.parametrize("name", ["山田", "שרה", "ليلى", "Оля", "สมชาย"])
def test_a_name_in_another_script_is_drawn_beside_a_suit_where_a_font_has_it(name):
    if not all(map(text_pictures._font_for, name)):
        pytest.skip("this system has no font for it")
    boxes = text_pictures.lettering(f"{text_pictures.NO_SUCH_CHARACTER * len(name)}'s 4♥", 20)
    drawn = [text_pictures.lettering(f"{each}'s 4♥", 20) for each in (name, name[::-1])]
    assert not np.array_equal(*drawn)
    assert not np.array_equal(drawn[0], boxes)
