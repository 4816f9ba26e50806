"""Reviews for which nobody chose the game, or chose the wrong one."""

import gc
import json

import pytest

from cardref import pipeline
from cardref.cli import main
from cardref.reviews.unsaved import review_unsaved
from referee.errors import BadInput
from referee.record import read_record
from tests.live.scripted import ROUND
from tests.review.saving import Showing
from tests.review.test_choosing import SLAPPING
from tests.review.test_keeping import serving
from tests.review.test_server import ended

# Three pairs, each slapped: fair in Snap, and false in Slapjack.
PAIRS = read_record(
    "game snap\n"
    + "\n".join(
        f"{t} move A {rank}H hand C1\n{t + 0.4} move B {rank}C hand C1\n{t + 0.8} slap A C1"
        for t, rank in ((0.2, 2), (1.7, 5), (3.2, 8))
    )
).events


@pytest.fixture
def table(monkeypatch):
    def show(events, games, players=0):
        monkeypatch.setattr(pipeline, "table_watcher", lambda *_: Showing(events, games, players))

    return show


def reviewing(capsys, video, *arguments, status=0):
    assert main(["review", str(video), "--json", *arguments]) == status
    out, err = capsys.readouterr()
    return [json.loads(line)["kind"] for line in out.splitlines()], err


def test_the_game_is_recognised_early_and_refereed_from_the_start(video, library, capsys, monkeypatch):
    scout, referee = Showing((), ("spit",)), Showing()
    monkeypatch.setattr(referee, "without_game", lambda: scout)
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_: referee)
    kinds, said = reviewing(capsys, video)
    assert (scout.seen[-1], referee.seen[0], referee.seen[-1]) == (0.5, 0, 5)
    assert "illegal" in kinds and "Assumed: whoever went out chooses (finish=choice)." in said
    assert library.games()[0].settings.assumed == ("finish",)


def test_a_rule_that_was_given_or_played_last_is_not_assumed(video, table, capsys):
    table(ROUND, ("spit",))
    for arguments in (["--rule", "finish=race"], []):
        said = reviewing(capsys, video, *arguments)[1]
        assert "the first hand down chooses" in said and "Assumed" not in said


def test_no_foul_is_called_on_a_guessed_game(video, table, capsys):
    jack = read_record("game slapjack\n1 move A JH hand C1\n1.4 slap B C1").events
    table(jack, SLAPPING)
    kinds, said = reviewing(capsys, video)
    assert "illegal" not in kinds and "Assumed: the game is Egyptian Ratscrew" in said
    assert "illegal" in reviewing(capsys, video, "--game", "ratscrew")[0]


def test_no_foul_hangs_on_what_another_video_was_played_as(video, table, capsys):
    table(PAIRS[:3], SLAPPING)
    assert "illegal" in reviewing(capsys, video, "--game", "slapjack", "--rule", "players=2")[0]
    kinds, said = reviewing(capsys, video)
    assert "illegal" not in kinds and "Assumed: the game is Slapjack" in said


def test_a_chosen_game_is_for_as_many_as_the_table_shows_unless_that_was_said(video, library, table, capsys):
    table(PAIRS, SLAPPING, players=4)
    for arguments, players in (((), 4), (("--rule", "players=2"), 2)):
        said = reviewing(capsys, video, "--game", "snap", *arguments)[1]
        newest = max(library.games(), key=lambda info: info.id)
        assert (len(newest.settings.players), "Assumed" in said) == (players, not arguments)


def test_the_play_puts_right_what_was_played_last(video, table, capsys):
    table(PAIRS[:2], SLAPPING)
    reviewing(capsys, video, "--game", "slapjack")
    table(PAIRS, SLAPPING)
    kinds, said = reviewing(capsys, video)
    assert ("illegal" in kinds, kinds.count("slap"), "Slapjack" in said) == (False, 3, False)


@pytest.mark.parametrize(
    ("events", "games", "chosen", "offered"),
    [(ROUND, ("speed",), "spit", "shows Speed, not Spit"), (PAIRS, SLAPPING, "slapjack", "not Slapjack")],
)
def test_the_wrong_game_saves_nothing_and_offers_the_right_one(
    video, library, home, table, capsys, events, games, chosen, offered
):
    table(events, games)
    kinds, said = reviewing(capsys, video, "--game", chosen, status=2)
    assert (kinds, library.games(), offered in said, "give --game" in said) == ([], [], True, True)
    assert not (home / "seen").exists()


def test_an_upload_is_recognised_unless_a_game_was_chosen(video, library, table):
    def upload(**settings):
        asked = {"name": "match.mp4", "settings": json.dumps(settings)}
        return ended(http, http.post("/uploads/video", params=asked, content=video.read_bytes()))

    table(ROUND, ("spit",))
    with serving() as http:
        wrong, found = upload(game="speed"), upload()
    assert (wrong["state"], wrong["games"], library.open(wrong["game"]).log) == ("failed", ["spit"], ())
    assert (found["state"], library.open(found["game"]).settings.assumed) == ("done", ("finish",))


def test_an_unsaved_review_takes_a_part_and_leaves_nothing(video, home, table):
    table(ROUND, ("spit",))
    game = review_unsaved(video, slowed=1.25, start=0.1, end=3)
    assert (game.info.start, game.info.end, game.info.slowed) == (0.1, pytest.approx(2.96), 1.25)
    folder = game.folder.parents[1]
    assert folder.is_dir() and game.views() and not (home / "games.sqlite").exists()
    del game
    gc.collect()
    assert not folder.exists()
    for wrong in ({"start": 3, "end": 2}, {"start": float("nan")}, {"slowed": 0}):
        with pytest.raises(BadInput):
            review_unsaved(video, **wrong)
