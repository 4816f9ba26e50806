import sqlite3
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from cardref.pipeline import Pipeline
from cardref.saved import database
from cardref.saved.library import Library
from cardref.saved.rows import NotFound
from cardref.settings import Settings, remember_settings, remembered_settings
from referee.cards import A, B, card
from referee.corrections import FixCard, Overrule, SettleSlap
from referee.errors import BadInput
from tests.live.hosting import kinds
from tests.live.scripted import CLOSE_SLAP, ROUND, ScriptedWatcher, frames
from vision.view import News

FOUL = next(event for event in ROUND if event.id == "foul")


def played(library, events=ROUND, seconds=4, live=True, **choices):
    game = library.create(Settings().changed(**choices), "A game", live=live)
    Pipeline(game, ScriptedWatcher(events)).run(frames(seconds))
    return game


def foul_of(game):
    return next(verdict for verdict in game.report().verdicts if verdict.kind == "illegal")


def test_a_game_opens_again_just_as_it_was_left(library):
    game = played(library, seconds=1.6)
    game.correct(Overrule(foul_of(game).id))
    with closing(Library()) as later:
        assert later.open(game.id).report() == game.report()


def test_frames_become_verdicts(library):
    assert kinds(played(library))[:6] == ["spit", "spit", "illegal", "take_back", "play", "play"]


def test_an_overruled_foul_stays_on_show_as_withdrawn_until_that_is_undone(library):
    game = played(library, seconds=1.6)
    before = game.report().verdicts
    game.correct(Overrule(foul_of(game).id))
    assert kinds(game) == ["spit", "spit", "play"]
    assert foul_of(game).withdrawn
    game.undo()
    assert game.report().verdicts == before


def test_fixing_a_misread_card_changes_the_verdict_that_followed_from_it(library):
    game = played(library, seconds=1.6)
    game.correct(FixCard("spit-a", card("3H")))
    assert kinds(game) == ["spit", "spit", "play"]


@pytest.mark.parametrize(("live", "fouls_shown"), [(True, [True]), (False, [])])
def test_a_call_that_the_tracker_takes_back_is_withdrawn_only_if_someone_saw_it(library, live, fouls_shown):
    game = played(library, seconds=1.6, live=live)
    game.record(News(retracted=("foul",)))
    assert [v.withdrawn for v in game.report().verdicts if v.kind == "illegal"] == fouls_shown


def test_an_event_that_is_retracted_and_told_again_in_one_piece_of_news_stays(library):
    game = played(library, seconds=1.6)
    game.record(News((FOUL,), retracted=("foul",)))
    with closing(Library()) as later:
        assert FOUL in game.log
        assert FOUL in later.open(game.id).log


def test_a_call_that_is_only_traced_to_another_event_is_not_withdrawn(library):
    game = played(library, seconds=1.6)
    game.record(News((replace(FOUL, t=1.35, id="again"),), retracted=("foul",)))
    assert [(v.kind, v.withdrawn) for v in game.report().verdicts[2:]] == [("illegal", False)]


def test_listeners_can_rebuild_the_game_from_its_changes(library):
    game = library.create(Settings(), "A game", live=True)
    rebuilt = {}

    def listen(changes):
        for verdict_id in changes.removed:
            del rebuilt[verdict_id]
        rebuilt.update({verdict.id: verdict for verdict in changes.verdicts})

    game.listeners.append(listen)
    for step in (
        lambda: Pipeline(game, ScriptedWatcher()).run(frames(4)),
        lambda: game.correct(Overrule(foul_of(game).id)),
        lambda: game.change_settings(game.settings.changed(names={"A": "Left"})),
        game.undo,
        lambda: game.record(News((replace(FOUL, t=1.3, card=card("5H"), source="A1"),), ("back",))),
    ):
        step()
        assert rebuilt == {verdict.id: verdict for verdict in game.report().verdicts}


def test_a_call_is_saved_before_anyone_hears_of_it(library):
    game = library.create(Settings(), "A game", live=True)
    saved_when_told = []
    with closing(Library()) as other:
        game.listeners.append(lambda _: saved_when_told.append(kinds(other.open(game.id)) == kinds(game)))
        Pipeline(game, ScriptedWatcher()).run(frames(2))
    assert len(saved_when_told) > 3
    assert all(saved_when_told)


def test_a_correction_made_by_another_process_is_not_lost(library):
    game = played(library, seconds=1.6)
    with closing(Library()) as other:
        other.open(game.id).correct(Overrule(foul_of(game).id))
    game.correct(FixCard("spit-b", card("TC")))
    assert len(game.corrections) == 2


def test_a_foul_has_a_picture_and_a_play_has_none(library):
    game = played(library)
    picture = cv2.imdecode(np.frombuffer(game.evidence(foul_of(game).id), np.uint8), cv2.IMREAD_COLOR)
    assert min(picture.shape[:2]) > 100
    assert not any(verdict.evidence for verdict in game.report().verdicts if verdict.kind == "play")


def test_the_piles_can_be_asked_for_at_any_moment(library):
    game = played(library)
    tops = {t: {pile.name: pile.card for pile in game.views(t, t)[0].piles}["C1"] for t in (1.0, 3.0, 9.0)}
    assert tops == {1.0: "TD", 3.0: "JS", 9.0: "QD"}


def test_a_close_slap_is_settled_and_its_photo_finish_is_kept(library):
    game = played(library, CLOSE_SLAP, rules={"finish": "race"})
    assert game.judgement.verdicts[-1].player is None
    game.correct(SettleSlap("slap-a", B))
    with closing(Library()) as later:
        again = later.open(game.id)
        assert [v.player for v in again.report().verdicts if v.kind == "slap"] == [B]
        assert again.photo_finish("slap-a").contacts == {A: 2.0, B: 2.012}


def test_a_second_watcher_does_not_overwrite_the_events_of_the_first(library):
    game = played(library, seconds=1)
    Pipeline(game, ScriptedWatcher(ROUND[:2])).run(frames(1, start=5))
    assert len(game.log) == 6


def test_a_silenced_rule_leaves_no_card_in_dispute(library):
    too_quick = (
        *ROUND[:4],
        replace(FOUL, card=card("5H"), source="A1"),
        replace(FOUL, t=1.45, id="two", card=card("9C"), source="A2", target="C1"),
    )
    assert played(library, too_quick).judgement.standing.disputes
    family = played(library, too_quick, silenced=["one-at-a-time"])
    assert kinds(family)[:4] == ["spit", "spit", "play", "play"]
    assert not family.judgement.standing.disputes


@pytest.mark.parametrize("correction", [Overrule("nothing"), FixCard("nothing", card("AS"))])
def test_a_correction_must_name_something_in_the_game(library, correction):
    game = played(library)
    with pytest.raises(BadInput, match="nothing"):
        game.correct(correction)
    assert not game.corrections


def test_deleting_a_game_takes_its_own_files_and_never_the_users_video(library, tmp_path):
    video = tmp_path / "game.mp4"
    video.write_bytes(b"precious")
    game = library.create(Settings(), "A game", live=False, video=video)
    (own := library.game_folder(game.id) / "copy.mp4").write_bytes(b"copy")
    library.delete(game.id)
    assert video.exists()
    assert not own.exists()
    with pytest.raises(NotFound):
        library.open(game.id)


def test_a_file_from_a_newer_cardref_is_left_alone(library):
    with closing(sqlite3.connect(library.folder / "games.sqlite")) as sql:
        sql.execute(f"PRAGMA user_version = {len(database.MIGRATIONS) + 1}")
    with pytest.raises(BadInput, match="newer cardref"):
        Library()


def test_a_damaged_database_is_named_and_not_overwritten(home):
    home.mkdir()
    (home / "games.sqlite").write_text("not a database" * 100)
    with pytest.raises(BadInput, match=r"games\.sqlite"):
        Library()
    assert (home / "games.sqlite").read_text() == "not a database" * 100


def test_settings_are_remembered_and_a_damaged_file_is_ignored(home):
    settings = Settings().changed(names={"A": "Zoë"}, rules={"finish": "race"}, crop=(0.1, 0, 0.9, 1))
    remember_settings(settings)
    assert remembered_settings() == settings
    (home / "settings.json").write_text("{")
    assert remembered_settings() is None


def test_a_name_cannot_hold_control_characters():
    assert Settings().changed(names={"A": "\x1b[2J Left\n"}).names == {A: "[2J Left", B: "B"}
