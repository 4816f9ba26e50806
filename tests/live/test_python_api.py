"""`detect`, `review` and `Table`."""

import subprocess
import sys

import av
import cv2
import numpy as np
import pytest

import cardref
from cardref import pipeline
from cardref.commands.watch import SAMPLE
from tests.live.scripted import ROUND, ScriptedWatcher, felt
from tests.referee.manual import blocks
from vision.media.video import Video

# The sample's opening spit has landed by then.
OPENING_SECONDS = 4


def copy_opening(target):
    with av.open(str(SAMPLE)) as sample, av.open(str(target), "w") as copy:
        track = copy.add_stream_from_template(sample.streams.video[0])
        for packet in sample.demux(video=0):
            if packet.dts * packet.time_base > OPENING_SECONDS:
                return
            packet.stream = track
            copy.mux(packet)


def test_the_examples_run_on_real_pixels_and_agree(tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    copy_opening(tmp_path / "game.mp4")
    cv2.imwrite("table.jpg", Video(SAMPLE).frame_at(0).image())
    made = {}
    exec("\n".join(blocks("docs/python-video.md", "python")), made)

    reviewed, fed = made["judgement"], made["table"].judgement
    spits = [{(v.card, v.pile) for v in each.verdicts if v.kind == "spit"} for each in (reviewed, fed)]
    assert len(spits[0]) == 2
    assert spits[0] == spits[1]
    dealt = {card for event in reviewed.events if isinstance(event, cardref.Deal) for card in event.cards}
    assert {each.card for each in made["found"]} == dealt
    assert len(dealt & set(made["tops"].values())) >= 8
    assert not (home / "games.sqlite").exists()


def test_a_picture_with_no_cards_gives_empty_arrays():
    found = cardref.detect(felt())
    assert (found.xyxy.shape, found.data.shape, found.class_id.shape) == ((0, 4), (0, 6), (0,))


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_: ScriptedWatcher(ROUND[:5]))
    return cardref.Table()


def test_a_table_tells_each_verdict_once_and_withdraws_an_overruled_one(table):
    new = [verdict for n in range(20) for verdict in table.update(felt(), n / 10).new]
    assert [verdict.kind for verdict in new] == ["spit", "spit", "illegal"]
    update = table.correct(cardref.Overrule(new[-1].id))
    assert (update.withdrawn, [verdict.kind for verdict in update.new]) == ((new[-1],), ["play"])
    assert table.finish().new == ()
    with pytest.raises(cardref.BadInput, match="finished"):
        table.update(felt(), 3)


@pytest.mark.parametrize(
    ("image", "t", "cause"),
    [
        (None, 2, "not NoneType"),
        (felt()[..., 0], 2, "BGR"),
        (felt().astype(np.float32), 2, "float32"),
        (felt((64, 36)), 2, "changed size"),
        (felt(), 1, "later"),
        (felt(), float("nan"), "0 or more"),
        (felt(), "2", "a number, not str"),
    ],
    ids=["none", "grey", "floats", "resized", "repeated", "nan", "text"],
)
def test_a_bad_frame_is_named_and_does_no_harm(table, image, t, cause):
    table.update(felt(), 1)
    with pytest.raises(cardref.BadInput, match=cause):
        table.update(image, t)
    assert table.update(felt(), 1.1).piles


def test_importing_loads_no_vision_code():
    script = (
        "import sys, cardref\n"
        "assert not {'vision', 'cv2', 'numpy', 'av', 'onnxruntime'} & sys.modules.keys()\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=SAMPLE.parents[2])
