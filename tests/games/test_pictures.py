import json

import av
import numpy as np
import pytest

from datasets.games import MALICE, SPIT, RenderedGame, Settings
from datasets.games.__main__ import main
from referee.record import read_record

SMALL = 320, 180


@pytest.mark.parametrize("game", [SPIT, MALICE])
def test_a_frame_is_the_same_whatever_was_painted_before_it(game):
    settings = Settings.varied(3, game=game, size=SMALL, fps=10, knocks=1, seconds=6, shake=0.01)
    *_, (t, last) = ((frame.t, frame.image()) for frame in RenderedGame(settings).frames())
    assert t == pytest.approx(5.9)
    assert np.array_equal(last, RenderedGame(settings).picture(t))


def test_a_card_shows_on_its_pile_after_it_lands():
    game = RenderedGame(Settings(size=SMALL, noise=0, pace=0.5))
    spit = game.truth[0]
    x, y = map(round, game.places()[spit["pile"]])
    before, after = (
        game.picture(t)[y - 8 : y + 8, x - 6 : x + 6].astype(int) for t in (0.5, spit["t"] + 0.7)
    )
    assert np.abs(after - before).mean() > 20


def test_a_sits_at_the_bottom_or_the_left_and_piles_count_from_each_players_left():
    places = RenderedGame(Settings()).places()
    assert places["A3"][1] > places["C1"][1] > places["B3"][1]
    assert places["A1"][0] < places["A5"][0]
    assert places["B1"][0] > places["B5"][0]
    assert places["C1"][0] < places["C2"][0]
    sideways = RenderedGame(Settings(side_by_side=True)).places()
    assert sideways["A3"][0] < sideways["B3"][0]
    mirrored = RenderedGame(Settings(mirrored=True)).places()
    assert mirrored["A1"][0] > mirrored["A5"][0]


@pytest.mark.parametrize("tilt", [0, 45, 70])
@pytest.mark.parametrize("side_by_side", [False, True])
def test_every_pile_is_in_the_picture(tilt, side_by_side):
    game = RenderedGame(Settings(game=MALICE, size=SMALL, tilt=tilt, side_by_side=side_by_side, knocks=1))
    assert all(0 < x < SMALL[0] and 0 < y < SMALL[1] for x, y in game.places(game.seconds).values())
    assert game.picture(5).shape == (180, 320, 3)


def test_the_command_writes_a_video_its_record_and_the_right_verdicts(tmp_path):
    video = tmp_path / "slap.mp4"
    forced = "size=320,180", "fps=20", "start=last-cards", "finish=race"
    main([str(video), "--plain", *(word for setting in forced for word in ("--set", setting))])
    setup, *truth = map(json.loads, video.with_suffix(".truth.jsonl").read_text("utf-8").splitlines())
    assert setup == {"game": "spit", "rules": {"finish": "race"}}
    assert [verdict["kind"] for verdict in truth[-2:]] == ["slap", "round_over"]
    assert read_record(video.with_suffix(".game").read_text("utf-8")).events[-1].t == pytest.approx(
        truth[-1]["t"], abs=0.002
    )
    with av.open(str(video)) as container:
        times = [frame.time for frame in container.decode(video=0)]
    assert times[1] == pytest.approx(0.05)
    assert times[-1] == pytest.approx(truth[-1]["t"] + 2, abs=0.06)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("speed=2", "no setting is called speed"), ("pace=fast", "valid number"), ("tilt=90", "0 to 75")],
)
def test_the_command_names_a_bad_setting(tmp_path, capsys, setting, cause):
    with pytest.raises(SystemExit):
        main([str(tmp_path / "game.mp4"), "--set", setting])
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
