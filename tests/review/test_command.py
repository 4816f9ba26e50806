import json
import shutil
from pathlib import Path

import av
import pytest

from cardref import pipeline
from cardref.cli import main
from cardref.highlights import films
from cardref.reviews.videos import video_of
from tests.live.scripted import ScriptedWatcher, frames
from tests.media.filming import Form, film
from tests.media.test_encoding import first_loud_moment
from vision.media.photos import read_photo
from vision.media.video import Video
from vision.view import News

pytestmark = pytest.mark.usefixtures("scripted")


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(["review", "--game", "spit", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def test_a_review_prints_verdicts_and_a_summary_and_saves_the_game(run, video, library):
    status, out, _ = run(video, "--names", "Ann", "Bob")
    assert status == 0
    assert "0:01.4  illegal" in out
    assert "1 foul (Ann 1, Bob 0); 2 plays in 0:05.0." in out
    [info] = library.games()
    assert (info.title, info.video, info.finished) == ("Café match", video, True)


def test_json_is_only_verdicts_in_time_order(run, video):
    _, out, err = run(video, "--json")
    verdicts = [json.loads(line) for line in out.splitlines()]
    assert [each["kind"] for each in verdicts][:6] == ["spit", "spit", "illegal", "take_back", "play", "play"]
    assert {each["file"] for each in verdicts} == {str(video)}
    assert "1 foul" in err


def test_as_live_prints_each_call_when_it_was_shown_and_when_it_was_withdrawn(run, video, monkeypatch):
    class ThinksAgain(ScriptedWatcher):
        def update(self, frame):
            return super().update(frame) + News(retracted=("foul",) if 1.75 < frame.t < 1.85 else ())

    monkeypatch.setattr(pipeline, "table_watcher", lambda settings, weights, live: live and ThinksAgain())
    lines = [json.loads(line) for line in run(video, "--as-live", "--json")[1].splitlines()]
    foul = next(line for line in lines if line["kind"] == "illegal")
    withdrawal = next(line for line in lines if line["kind"] == "withdrawn")
    assert (foul["t"], foul["shown"]) == (1.4, 1.5)
    assert (withdrawal["id"], withdrawal["shown"]) == (foul["id"], 1.8)
    assert [line["shown"] for line in lines] == sorted(line["shown"] for line in lines)


def test_tagged_slow_motion_needs_no_flag(run, tmp_path, library):
    path = film(tmp_path / "slow", [(each.t, each.image()) for each in frames(4)], Form(rate=10))
    with (
        av.open(path) as source,
        av.open("tagged.mp4", "w", options={"movflags": "use_metadata_tags"}) as copy,
    ):
        copy.metadata["com.android.capture.fps"] = "40"
        track = copy.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = track
                copy.mux(packet)
    assert run("tagged.mp4")[0] == 0
    assert (library.games()[0].slowed, library.games()[0].end) == pytest.approx((4, 1))


def test_slow_motion_is_judged_and_kept_in_real_seconds(run, video, library):
    assert run(video, "--slowed", "2")[0] == 0
    game = library.open(library.games()[0].id)
    assert game.info.end == pytest.approx(2.5)
    assert video_of(game).frame_times()[-1] == pytest.approx(2.5)
    assert run(video, "--slowed", "nan")[0] == run(video, "--slowed", "0")[0] == 2


def test_a_part_keeps_the_videos_clock_and_says_what_was_left_out(run, video, monkeypatch):
    watcher = ScriptedWatcher()
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_: watcher)
    _, out, _ = run(video, "--from", "0:01", "--to", "3")
    assert (watcher.seen[0], watcher.seen[-1]) == (1, 3)
    assert "0:00.0 to 0:01.0: not reviewed" in out
    assert "The video after 0:03.0 was not reviewed" in out


def test_one_moment_is_settled_with_its_frames_and_rules_and_saves_no_game(run, video, library):
    _, out, _ = run(video, "--at", "0:01", "--rule", "finish=race")
    assert "0:01.4 ILLEGAL" in out and "the first hand down chooses" in out
    ruling = json.loads(run(video, "--at", "2.6", "--json")[1].splitlines()[-1])
    assert (ruling["kind"], ruling["finding"], ruling["rules"]["finish"]) == ("ruling", "legal", "choice")
    assert read_photo(Path(ruling["frames"])).shape == (2 * 184, 3 * 324, 3)
    assert library.games() == []


def test_exports_never_replace_a_file_and_the_video_is_never_changed(run, video, tmp_path):
    original = video.read_bytes()
    (tmp_path / "Café match.csv").write_text("mine", encoding="utf-8")
    assert run(video, "--export", "video,clips,html", "--export", "csv,jsonl,game")[0] == 0
    made = {path.name.removeprefix("Café match") for path in tmp_path.glob("Café*")}
    assert made >= {".refereed.mp4", " illegal 0m01.4s.refereed.mp4", ".html", " (2).csv", ".jsonl", ".game"}
    assert (tmp_path / "Café match.csv").read_text(encoding="utf-8") == "mine"
    assert Video(tmp_path / "Café match illegal 0m01.4s.refereed.mp4").duration == pytest.approx(4, abs=0.15)
    assert video.read_bytes() == original


def test_parts_are_joined_into_one_game_whose_films_keep_the_sound_in_step(run, tmp_path, library):
    shots = [(frame.t, frame.image()) for frame in frames(2.4)]
    parts = [film(tmp_path / name, shots, Form(sound=name == "a", rate=10)) for name in "ba"]
    status, out, _ = run(*parts, "--join", "--export", "video")
    assert (status, "2 plays in 0:04.9" in out) == (0, True)
    [info] = library.games()
    assert video_of(library.open(info.id)).paths == tuple(parts)
    assert first_loud_moment(tmp_path / "b.refereed.mp4") == pytest.approx(3.5, abs=0.035)


def test_highlights_are_made_upright_with_the_sound_of_their_moments(run, video, tmp_path, monkeypatch):
    monkeypatch.setattr(films, "SHORT_SIDES", {"mp4": 72})
    assert run(video, "--export", "highlights", "--upright")[0] == 0
    reel = tmp_path / "Café match highlights upright.refereed.mp4"
    assert Video(reel).size == (72, 128)
    # The title and a fade take 1.7 s. The foul is then shown from 0.2 s, and the video is silent until 1 s.
    assert first_loud_moment(reel) == pytest.approx(2.5, abs=0.05)


def test_verdicts_are_still_given_when_an_export_cannot_be_written(run, video):
    status, out, err = run(video, "--export", "csv", "--out", video)
    assert (status, "1 foul" in out, "cannot write" in err) == (2, True, True)


def test_a_bad_file_in_a_folder_does_not_stop_the_rest(run, video, tmp_path):
    folder = tmp_path / "evening"
    (folder / "later").mkdir(parents=True)
    (folder / "a.mp4").write_bytes(b"no video here")
    for name in ("b.MP4", "later/c.mov", "b.refereed.mp4", "._b.MP4", "notes.txt"):
        shutil.copy(video, folder / name)
    status, out, err = run(folder, "--json")
    assert status == 2
    assert {Path(json.loads(line)["file"]).name for line in out.splitlines()} == {"b.MP4", "c.mov"}
    assert "a.mp4 is not a video" in err


def test_a_cut_off_file_is_judged_as_far_as_it_goes(run, tmp_path):
    path = film(
        tmp_path / "cut",
        [(each.t, each.image()) for each in frames(9)],
        Form(".avi", "mjpeg", "yuvj420p", rate=10),
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    status, out, _ = run(path)
    assert (status, "illegal" in out, "cut.avi is cut off" in out) == (0, True, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--rule", "finish=never"], "finish cannot be"),
        (["--game", "whist"], "unknown game"),
        (["--from", "soon"], "is not a time"),
        (["--from", "3", "--to", "2"], "--to must be later"),
        (["--from", "9:00"], "has no frames from 9:00.0"),
        (["--from", "3", "--at", "1"], "--at must lie between"),
        (["--at", "7:42"], "there is nothing at 7:42.0"),
        (["--export", "pdf"], "unknown export"),
        (["--deck", "tarot"], "there is no deck"),
        (["--weights", "lost.onnx"], "there is no model file"),
        (["--names", "x" * 99, "Bob"], "at most 40"),
        (["--players", "Ann"], "2 to 6 names"),
        (["--players", "Ann,Bob,Cy"], "players"),
        (["--jobs", "0"], "--jobs"),
    ],
)
def test_bad_input_gets_one_line_and_saves_nothing(run, video, library, arguments, cause):
    status, out, err = run(video, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert library.games() == []


def test_a_path_that_is_not_unicode_is_refused_in_words(run):
    status, _, err = run("caf\udce9.mp4")
    assert (status, "not valid Unicode" in err) == (2, True)


def test_the_deck_and_weights_reach_the_watcher(run, video, home, monkeypatch):
    def watcher(settings, weights, live):
        given.extend([settings.deck, weights])
        return ScriptedWatcher()

    given = []
    monkeypatch.setattr(pipeline, "table_watcher", watcher)
    (home / "decks").mkdir(parents=True)
    for path in (home / "decks/skat.deck", Path("mine.onnx")):
        path.touch()
    run(video, "--deck", "skat", "--weights", "mine.onnx")
    assert given == ["skat", Path("mine.onnx")]
