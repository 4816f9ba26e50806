import io
import json
import lzma

import pytest

from referee.cards import A
from referee.errors import BadInput
from tests.table.scenes import faces, observed, spit
from vision.table.observation import SeatPlaces, Touchdown
from vision.table.recording import read_recording, write_recording

LINE = {"t": 1, "marks": [], "cards": [], "hands": [], "view": [False, 0, None, None, ""]}


def read(*lines, version=2):
    lines = [{"format": "cardref sightings", "version": version}, *lines]
    return list(
        read_recording(io.BytesIO(lzma.compress("".join(f"{json.dumps(x)}\n" for x in lines).encode())))
    )


def test_what_is_written_is_tracked_alike_when_it_is_read():
    seen, others, file = (
        observed(spit()[:12]),
        [Touchdown(2, 0.01, 3 + 4j, 1j, 5j), SeatPlaces({A: 2j})],
        io.BytesIO(),
    )
    write_recording(file, [*seen, *others])
    again = list(read_recording(io.BytesIO(file.getvalue())))
    assert again[-2:] == others
    assert faces(again[:-2]) == faces(seen) != []


def test_a_top_card_of_the_first_version_becomes_a_face_that_was_read_whole():
    card = [7, [100, 80, 1.57, 48, 33], True, [[0, 0.99]], 2, 0.9, False, False]
    old = {"t": 1, "length": 48, "cards": [card], "buried": [], "hands": [], "view": [False, 0, None, None]}
    first, touchdown = read(
        old | {"maps": [40, "E" * 2000]}, {"timing": [2.0, [0, 1], 1.98, 0.01]}, version=1
    )
    assert faces([first]) == ["AC"]
    assert (touchdown.t, touchdown.error, touchdown.heading) == (1.98, 0.01, 1j)


@pytest.mark.parametrize(
    "fault",
    [
        {"t": 0.5},
        {"t": "soon"},
        {"t": float("nan")},
        {"marks": [3]},
        {"marks": [[[1, 2, 3], [], 1]]},
        {"cards": [[[1, 2, 3, 4, 5], True, [[99, 1]]]]},
        {"cards": [[[1, 2, 3, 4, float("inf")], True, []]]},
        {"hands": [[1, 2]]},
        {"hands": [[0] * 7] * 601},
        {"maps": [1, "A" * 200_000]},
        {"view": None},
    ],
)
def test_a_malformed_line_is_refused(fault):
    assert len(read(LINE, LINE)) == 2
    with pytest.raises(BadInput, match="damaged"):
        read(LINE, LINE | fault)
