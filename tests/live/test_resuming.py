"""A game outlasts the process that referees it, and is never in two hands at once."""

import random
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import httpx
import pytest

from cardref import pipeline
from cardref.cli import main
from cardref.commands import running
from cardref.commands.watch import SAMPLE
from cardref.deck_folder import new_deck_path
from cardref.live.live_table import LiveTable, how_to_resume
from cardref.live.sitting import Sitting
from cardref.live.sources import open_source
from cardref.live.unfinished import last_unfinished
from cardref.saved.library import InUse, Library
from cardref.server.listener import Listener
from cardref.server.live.live_app import create_library_app, shut_down
from cardref.settings import Settings, remember_settings
from referee.cards import B, card
from referee.errors import BadInput
from referee.events import Move, See
from referee.record import read_record
from tests.live.hosting import eventually, kinds, live_table, wind
from tests.live.scripted import ROUND, ScriptedWatcher, frames
from tests.live.streaming import mjpeg_camera
from tests.media.filming import Form, film

# What a watcher that was told nothing makes of the table in mid-play.
JOINED = (See(0.1, "C1", card("TD"), id="seen"), Move(0.5, B, card("JS"), "B2", "C1", id="jack"))


def left_unfinished(library, **choices):
    with live_table(library, ROUND[:4], Settings().changed(**choices)) as table:
        wind(table, 1)
    return table.game


def after(game, seconds, event):
    """The event, that long after the game is resumed."""
    return replace(event, t=game.info.end + 2 + seconds)


def test_an_untouched_table_resumes_with_its_piles_and_counts_and_not_a_word(library):
    game = left_unfinished(library)
    standing, end = game.judgement.standing, game.info.end
    with live_table(library, [after(game, 0, JOINED[0])], resume=game.id) as table:
        wind(table, 2)
        view, told = table.sitting.watcher.resumed
        assert (told, {pile.name: pile.card for pile in view.piles}["C2"]) == (standing, card("4H"))
        assert table.sitting.watcher.seen[0] > end
    assert (game.judgement.standing, kinds(game)) == (standing, ["spit", "spit"])
    assert standing.counts["A"] == {"stockpiles": 15, "spit": 10, "dealt": 26}


@pytest.mark.parametrize(("seconds", "verdict"), [(0.5, "unsure"), (2, "illegal")])
def test_nobody_is_accused_until_the_table_has_been_read_again(library, seconds, verdict):
    game = left_unfinished(library)
    with live_table(library, [after(game, seconds, ROUND[4])], resume=game.id) as table:
        wind(table, 2.3)
    assert kinds(game) == ["spit", "spit", verdict]


def test_a_table_that_changed_during_the_break_is_owned_up_to(library):
    game = left_unfinished(library)
    with live_table(library, [after(game, 0, See(0, "C1", card("JS"), id="new"))], resume=game.id) as table:
        wind(table, 0.3)
    assert kinds(game) == ["spit", "spit", "unsure", "resync"]


def test_twenty_breaks_cost_the_sample_game_none_of_its_counts(library):
    record = read_record(SAMPLE.with_suffix(".game").read_bytes())
    game = library.create(Settings(rules=record.rules), "Sample", live=True)
    shots = frames(42, rate=5)
    breaks = sorted(random.Random(0).sample(range(1, len(shots)), 20))
    watcher = ScriptedWatcher(record.events)
    for start, end in pairwise([0, *breaks, len(shots)]):
        watcher = ScriptedWatcher(watcher.waiting)
        sitting = Sitting(library, game, lambda _, watcher=watcher: watcher, False, file_start=0)
        for frame in shots[start:end]:
            sitting.judge(frame)
    assert game.judgement.verdicts[-1].cards == {"A": 25, "B": 27}
    assert "resync" not in kinds(game)


def test_the_offer_outlasts_the_first_card_and_another_crash(library):
    game = left_unfinished(library)
    with live_table(library, JOINED) as stub:
        wind(stub, 1)
        assert stub.game.judgement.verdicts and stub.resumable.id == game.id
    assert last_unfinished(library).id == game.id
    with live_table(library, JOINED) as table:
        wind(table, 1)
        table.resume(table.resumable.id)
    assert last_unfinished(library).id == game.id


def test_a_game_with_its_own_deal_is_the_one_to_resume_and_an_offer_can_be_declined(library):
    _, second = left_unfinished(library), left_unfinished(library)
    with live_table(library, ()) as table:
        assert table.resumable.id == second.id
        table.decline_resuming()
    assert second.info.finished


def test_a_game_in_play_is_neither_deleted_nor_resumed_from_elsewhere(library):
    with live_table(library) as table, closing(Library()) as other:
        wind(table, 1)
        with pytest.raises(InUse):
            other.delete(table.game.id)
        with pytest.raises(InUse), live_table(other, resume=table.game.id):
            pass
        with live_table(other, ()) as second:
            assert second.resumable is None
        table.new_game()
        other.delete(library.games()[0].id)
        assert library.games() == []


def test_a_damaged_deck_is_left_out_and_named(library, caplog, monkeypatch):
    new_deck_path("Holiday").write_bytes(b"PK\x03\x04 not really")
    game = left_unfinished(library, deck="Holiday", camera="browser")
    assert how_to_resume(library, game.id)[0].deck is None
    assert "Holiday.deck is damaged" in caplog.text

    decks = []
    remember_settings(game.settings)
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_, **__: ScriptedWatcher())
    monkeypatch.setattr(running, "run_table", lambda table, *_, **__: decks.append(table.game.settings.deck))
    assert (main(["watch"]), decks) == (0, [None])


def left_on_stream(library, address):
    game = left_unfinished(library)
    LiveTable(
        library, open_source(address), game.settings, lambda _: ScriptedWatcher(), resume=game.id
    ).close()
    return game


def test_a_game_goes_back_to_its_stream_until_another_camera_is_chosen(library, monkeypatch):
    sources = []
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_, **__: ScriptedWatcher())
    monkeypatch.setattr(running, "run_table", lambda table, *_, **__: sources.append(table.feed.source))
    with mjpeg_camera() as port:
        game = left_on_stream(library, address := f"http://127.0.0.1:{port}/cam_1/video.mjpg")
        assert main(["watch", "--resume"]) == 0
        assert sources[0].url == how_to_resume(library, game.id)[1].url == address
        with live_table(library, ()) as table:
            table.resume(game.id)
            eventually(lambda: table.feed.received)
            table.change_settings(game.settings.with_camera("browser"))
    assert how_to_resume(library, game.id)[1].name == "Browser camera"


@pytest.mark.parametrize(
    "address",
    ["ann:hunter2@{}/video", "{}/video?pwd=hunter2", "{}/user=ann&password=hunter2", "{}/live/hunter2Kq83Zx"],
)
def test_a_streams_password_is_never_saved_so_it_is_asked_for(library, home, address):
    with mjpeg_camera() as port:
        game = left_on_stream(library, address := "http://" + address.format(f"127.0.0.1:{port}"))
        with live_table(library, ()) as table, pytest.raises(BadInput, match=f"{port}/…, and an address"):
            table.resume(game.id)
        with live_table(library, (), source=open_source(address)) as table:
            table.resume(game.id)
            assert (table.game, table.feed.source.url) == (game, address)
    assert not any(b"hunter2" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_the_library_resumes_a_file_from_the_frame_after_the_last_that_was_judged(
    library, tmp_path, monkeypatch
):
    video = film(tmp_path / "felt", [(each.t, each.image()) for each in frames(1.7)], Form(rate=10))
    game = library.create(Settings(), "Cut short", live=True, video=video)
    cut_short = pipeline.Pipeline(game, ScriptedWatcher())
    for frame in frames(1.3):
        cut_short.step(frame)
    cut_short.flush()
    watcher = ScriptedWatcher(())
    monkeypatch.setattr(pipeline, "table_watcher", lambda settings, live: watcher)
    app = create_library_app(library)
    with Listener(app, port=0) as server, httpx.Client(base_url=server.url(""), trust_env=False) as http:
        try:
            page = http.post(f"/api/games/{game.id}/resume").json()["page"]
            assert "dashboard.js" in http.get(page).text
            assert http.get("/api/live").json()["game"] == game.id
            eventually(lambda: game.info.finished)
        finally:
            shut_down(app)
    assert watcher.seen == pytest.approx([1.4, 1.5, 1.6, 1.7])
