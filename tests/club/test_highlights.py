"""Photo finishes and reels, as films."""

import av
import numpy as np
import PIL.Image
import pytest

from cardref.cli import main
from cardref.highlights import films
from cardref.highlights.finish_film import slap_scenes
from cardref.highlights.footage import Footage
from cardref.highlights.reel import moments_of
from cardref.highlights.screen import Screen, Slide
from cardref.settings import Settings
from referee.cards import A, B
from tests.club.playing import RACE, played, won_by
from tests.live.scripted import CLOSE_SLAP, ROUND, frames
from tests.media.filming import Form, film
from tests.review.saving import reviewed
from vision.drawing.marking import PLAYER_COLOURS
from vision.media.video import Video


def footage(game, video=None):
    return Footage(game, video, Screen(game.settings.names, False, 180))


def slap_of(game):
    return next(verdict for verdict in game.judgement.verdicts if verdict.kind == "slap")


def reel(game, video=None):
    return [scene for moment in moments_of(footage(game, video)) for scene in moment.scenes()]


def headings(scenes):
    return list(dict.fromkeys(scene.billing.heading for scene in scenes))


def test_a_recording_is_not_used_while_it_would_show_the_players_hands(library):
    game, recording = library.create(Settings(game="speed"), "In play", live=True), object()
    assert films.footage_of(game, recording, "mp4", False).video is None
    game.update(finished=True)
    assert films.footage_of(game, recording, "mp4", False).video is recording


def test_a_race_that_was_not_recorded_is_shown_fast_then_slowly(library):
    game = played(library, won_by(B))
    scenes = list(slap_scenes(footage(game), slap_of(game)))
    fast = [scene for scene in scenes if scene.billing.subheading == "Full speed"]
    between = [scene for scene in scenes if scene.billing.notes == {B: "first"}]
    kept = game.photo_finish("slap-w").frames
    assert scenes[: len(fast)] == fast
    assert [scene.seconds for scene in fast[1:-1]] == pytest.approx([1 / 60] * (len(kept) - 1))
    assert [scene.seconds for scene in between[1:]] == pytest.approx([10 / 60] * 3)
    last = scenes[-1]
    assert (last.billing.subheading, last.billing.notes) == ("Won by 67 ms", {B: "first", A: "+67 ms"})
    assert last.billing.scores == {A: "Cards now: 52", B: "Cards now: 0"}
    for colour in (PLAYER_COLOURS[A], PLAYER_COLOURS[B]):
        assert (np.abs(last.picture.astype(int) - colour).max(axis=2) < 40).any()


def test_a_slap_that_was_too_close_names_no_winner(library):
    game = played(library, CLOSE_SLAP, seconds=3)
    last = list(slap_scenes(footage(game), slap_of(game)))[-1].billing
    assert (last.subheading, last.lit, last.notes) == ("Too close to call", (), {})


def test_a_reel_tells_the_game_in_order_with_or_without_video(library, tmp_path):
    assert headings(reel(played(library, won_by(A)))) == ["Spit", "Longest run", "Photo finish", "Ann wins"]
    path = film(tmp_path / "felt", [(frame.t, frame.image()) for frame in frames(4)], Form(rate=10))
    scenes = reel(reviewed(library, path, ROUND), Video(path))
    assert headings(scenes) == ["Spit", "Foul", "So far"]
    assert sum(each.seconds for each in scenes if each.billing.heading == "Foul") == pytest.approx(
        3.2, abs=0.15
    )


def test_the_picture_fills_the_screen_and_a_closing_slap_is_not_shown_a_third_time(library, tmp_path):
    path = film(tmp_path / "felt", [(frame.t, frame.image()) for frame in frames(3)], Form(rate=10))
    game = reviewed(library, path, won_by(A))
    game.change_settings(game.settings.changed(rules=RACE))
    scenes = reel(game, Video(path))
    assert scenes[0].picture.shape[:2] == (180, 240)
    assert [each.billing.heading for each in scenes[-2:]] == ["Photo finish", "Ann wins"]


def test_a_long_name_stays_in_its_box(library):
    billing = reel(played(library, won_by(A)))[0].billing
    short, long = (
        Screen({A: name, B: "B"}, True, 360).show(Slide(None, billing, 1)) for name in ("A", "W" * 40)
    )
    columns = np.nonzero((short != long).any(axis=(0, 2)))[0]
    assert 300 < columns.max() < 345


def test_films_are_written_wide_or_upright(library, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(films, "SHORT_SIDES", {"mp4": 144, "gif": 144})
    game, out = played(library, won_by(A)), tmp_path / "out"
    assert main(["games", "export", str(game.id), "slaps", "--upright", "--out", str(out)]) == 0
    assert main(["games", "export", str(game.id), "gifs", "--out", str(out)]) == 0
    seconds = sum(scene.seconds for scene in slap_scenes(footage(game), slap_of(game)))
    video = Video(out / "Final photo finish 0m01.4s upright.refereed.mp4")
    assert (video.size, video.codec, video.duration) == ((144, 256), "h264", pytest.approx(seconds, abs=0.1))
    with PIL.Image.open(path := out / "Final photo finish 0m01.4s.refereed.gif") as gif:
        assert (gif.size, gif.n_frames > 5) == ((256, 144), True)
    with av.open(str(path)) as gif:
        assert gif.duration / av.time_base == pytest.approx(seconds, abs=0.1)
    assert main(["games", "export", str(game.id), "clips"]) == 2
    assert "not recorded" in capsys.readouterr().err
