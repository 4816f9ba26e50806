"""`detect`, `review` and `Table`."""

import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import av
import cv2
import numpy as np
import pytest

import cardref
from cardref import pipeline
from cardref.cli import main
from cardref.commands.watch import SAMPLE
from tests.live.hosting import eventually, hosted, live_table, wind
from tests.live.scripted import ROUND, ScriptedWatcher, felt, frames
from tests.media.filming import Form, film
from tests.referee.manual import blocks
from tests.review.saving import Showing
from vision.detection.photo_cards import FoundCard
from vision.media.video import Video

# The sample's opening spit has landed by then.
OPENING_SECONDS = 3.3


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

    reviewed, fed = made["review"], made["table"].judgement
    spits = [{(v.card, v.pile) for v in each.verdicts if v.kind == "spit"} for each in (reviewed, fed)]
    assert len(spits[0]) == 2
    assert spits[0] == spits[1]
    dealt = {card for event in reviewed.events if isinstance(event, cardref.Deal) for card in event.cards}
    assert {each.card for each in made["found"]} == dealt
    assert len(dealt & set(made["tops"].values())) >= 8
    assert not (home / "games.sqlite").exists()
    assert (reviewed.record.game, reviewed.assumed) == ("spit", ())
    assert "Red" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.fixture
def scripted_video(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_: Showing())
    return film(tmp_path / "game", [(frame.t, frame.image()) for frame in frames(3)], Form(rate=10))


def test_a_review_has_all_that_the_command_gives(scripted_video, tmp_path, capsys):
    review = cardref.review(str(scripted_video), "spit", {"hands": 2}, names={"A": "Red"}, end=2)
    command = ["review", str(scripted_video), "--game", "spit", "--rule", "hands=2", "--names", "Red", "B"]
    assert main([*command, "--to", "2", "--export", "csv", "--out", str(tmp_path / "out")]) == 0

    assert review.export("csv", tmp_path / "mine.csv") == [tmp_path / "mine.csv"]
    assert (tmp_path / "mine.csv").read_bytes() == (tmp_path / "out" / "game.csv").read_bytes()
    printed = capsys.readouterr()
    assert review.warnings
    assert all(str(each) in printed.out + printed.err for each in (*review.unjudged, *review.warnings))
    assert review.statistics.whole.players[cardref.Player.A].fouls == 1
    assert cardref.judge(cardref.write_record(review.record)).verdicts == review.verdicts


def test_a_review_may_be_of_parts_in_slow_motion_and_from_a_later_start(scripted_video):
    assert cardref.review(scripted_video, "spit", slowed=4).verdicts[-1].kind == "spit"
    review = cardref.review([scripted_video, scripted_video], "spit", slowed=4, start=0.1)
    assert (review.verdicts[-1].kind, review.unjudged[0].reason) == ("illegal", "not reviewed")


def test_a_rules_value_may_be_a_list(table):
    rules = {"players": 3, "slaps": ["pairs", "jacks"]}
    assert cardref.Table("snap", rules).record.rules.items() >= {("players", "3"), ("slaps", "doubles,jacks")}


def test_a_review_can_go_to_another_process(scripted_video, tmp_path):
    review = cardref.review(scripted_video, "spit")
    copy = pickle.loads(pickle.dumps(review))
    assert copy == review
    with pytest.raises(cardref.BadInput, match="has no pictures"):
        copy.export("csv", tmp_path / "copy.csv")
    with pytest.raises(cardref.BadInput, match="pdf"):
        review.export("pdf", tmp_path / "game.pdf")


@pytest.mark.parametrize(
    "wrong",
    [
        {"path": 7},
        {"path": []},
        {"game": 7},
        {"rules": ["finish"]},
        {"rules": {7: "race"}},
        {"rules": {"finish": None}},
        {"names": ["Red", "Blue"]},
        {"start": "0:05"},
        {"start": 2, "end": 1},
        {"slowed": 0},
        {"deck": 7},
        {"weights": 7},
    ],
    ids=str,
)
def test_a_wrong_argument_is_bad_input(scripted_video, wrong):
    with pytest.raises(cardref.BadInput):
        cardref.review(**{"path": scripted_video, "game": "spit"} | wrong)


def test_the_example_that_follows_a_live_game_prints_its_calls(library):
    (example,) = blocks("docs/api.md", "python")
    said, joined = [], []

    class Json:
        """Tells when the program has had its first message."""

        def loads(text):
            joined.append(text)
            return json.loads(text)

    with ThreadPoolExecutor() as thread, live_table(library) as table, hosted(table) as host:
        before, usual, after = example.partition("ws://127.0.0.1:8452")
        assert usual
        program = before.replace("import json\n", "") + host.listener.url("").replace("http", "ws", 1) + after
        thread.submit(exec, program, {"json": Json, "print": lambda *words: said.append(words[-1])})
        eventually(lambda: joined)
        wind(table, 1)
        eventually(lambda: len(said) == 2)
    assert said == ["A spits the 4♥.", "B spits the 10♦."]


def test_a_picture_with_no_cards_gives_empty_arrays():
    found = cardref.detect(felt())
    assert (found.xyxy.shape, found.data.shape, found.class_id.shape) == ((0, 4), (0, 6), (0,))


def test_a_joker_has_a_class_of_its_own():
    found = cardref.Detections([FoundCard(cardref.card("JK"), 0.9, (1, 2, 3, 4))])
    assert (found.class_id.tolist(), found.names[52], found.names[51]) == ([52], "JK", "KS")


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
    assert cardref.judge(cardref.write_record(table.record)).verdicts == table.judgement.verdicts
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
