"""Corrections to a saved game: what is refused, and that undo leaves no trace."""

import json
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cardref import judge
from cardref.commands.watch import SAMPLE
from cardref.exports.documents import as_record
from cardref.reviews.call_pictures import picture_of
from cardref.saved.library import Library
from cardref.settings import Settings
from referee.cards import DECK, A, B, card
from referee.corrections import AddEvent, FixCard, Overrule, RemoveEvent, SetCounts, SettleSlap
from referee.errors import BadInput
from referee.events import Move, Slap, TwoHands
from referee.record import read_record
from tests.club.conftest import http
from tests.live.hosting import hosted, kinds, live_table, wind
from tests.live.scripted import CLOSE_SLAP, ROUND
from tests.live.test_saved_games import foul_of, played
from vision.view import News

__all__ = ["http"]

SAMPLE_LOG = read_record(SAMPLE.with_suffix(".game").read_bytes()).events
PLAYERS, CARDS, TIMES = st.sampled_from((A, B)), st.sampled_from(DECK), st.floats(0, 42)
PILES = st.sampled_from(("A1", "A3", "B1", "B5", "C1", "C2"))


def changes(game):
    """Anything that people can do to the game as it now is."""
    events = st.sampled_from([event.id for event in game.judgement.events])
    slaps = [event.id for event in SAMPLE_LOG if isinstance(event, Slap)]
    calls = [v.id for v in game.judgement.verdicts if v.kind in ("illegal", "late", "stall")]
    ids = st.uuids().map(str)
    corrections = st.one_of(
        st.builds(Overrule, st.sampled_from(calls or ["none"])),
        st.builds(FixCard, events, CARDS),
        st.builds(RemoveEvent, events),
        st.builds(SettleSlap, st.sampled_from(slaps), PLAYERS),
        st.builds(AddEvent, st.builds(Move, TIMES, PLAYERS, CARDS, PILES, PILES, id=ids)),
        st.builds(lambda t, a: SetCounts(t, a, 52 - a), TIMES, st.integers(0, 52)),
    )
    choices = st.sampled_from(
        [
            {"rules": {"finish": "choice"}},
            {"rules": {"stacking": "off"}},
            {"names": {"A": "Zoë"}},
            {"silenced": ["rank"]},
            {"best_of": 3},
        ]
    )
    return corrections | choices


@settings(max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_any_changes_and_then_as_many_undos_and_redos_give_each_report_again(library, data):
    game = library.create(Settings().changed(rules={"finish": "race"}), "Sample", live=True)
    game.record(News(SAMPLE_LOG), until=43)
    reports = [game.report()]
    for _ in range(data.draw(st.integers(1, 6))):
        change = data.draw(changes(game))
        try:
            game.change_settings(game.settings.changed(**change)) if isinstance(
                change, dict
            ) else game.correct(change)
        except BadInput:
            assert game.report() == reports[-1]
        if game.report() != reports[-1]:
            reports.append(game.report())
    with closing(Library()) as reopened:
        game = reopened.open(game.id)
        for report in reports[:0:-1]:
            assert game.report().model_copy(update={"redo": None}) == report
            game.undo()
        assert game.report().model_copy(update={"redo": None}) == reports[0]
    game = library.open(game.id)
    for report in reports[1:]:
        game.redo()
        assert game.report().model_copy(update={"redo": None}) == report
    assert game.report().redo is None


def test_undo_after_a_change_of_rules_restores_the_rules_and_keeps_the_correction(library):
    game = played(library)
    game.correct(Overrule(foul_of(game).id))
    game.change_settings(game.settings.changed(rules={"hands": "2"}, hints=True))
    game.undo()
    assert (game.settings.rules["hands"], game.settings.hints, len(game.corrections)) == ("1", True, 1)


@pytest.mark.parametrize(
    "clear",
    [
        lambda game: game.correct(Overrule(foul_of(game).id)),
        lambda game: game.correct(FixCard("foul", card("3S"))),
        lambda game: game.change_settings(game.settings.changed(silenced=["rank"])),
        lambda game: game.record(News((replace(ROUND[2], card=card("3H")),))),
    ],
    ids=["overruled", "another card", "rule silenced", "tracker amended"],
)
@pytest.mark.parametrize("seconds", [1.6, 2.2], ids=["before the return", "after it"])
def test_a_card_that_goes_back_after_a_call_that_is_cleared_is_no_foul(library, clear, seconds):
    game = played(library, seconds=seconds)
    clear(game)
    game.record(News((ROUND[5],)))
    assert kinds(game) == ["spit", "spit", "play", "take_back"]
    assert [v.kind for v in game.report().verdicts if v.withdrawn] == ["illegal"]
    assert judge(as_record(game)).verdicts == game.judgement.verdicts


@pytest.mark.parametrize(
    "correction",
    [FixCard("spit-b", card("5D")), AddEvent(TwoHands(3, A, id="both"))],
    ids=["photographed as a play", "drawn"],
)
def test_a_foul_that_a_correction_caused_has_a_picture_with_a_ring(library, correction):
    game = played(library)
    game.correct(correction)
    foul = [each for each in game.report().verdicts if each.kind == "illegal"][1]
    picture = cv2.imdecode(np.frombuffer(picture_of(game, foul.id), np.uint8), cv2.IMREAD_COLOR)
    assert foul.evidence
    assert (np.abs(picture - np.array((107, 223, 255))).max(axis=2) < 50).sum() > 100


def added(kind, **fields):
    return {"kind": "add_event", "event": {"kind": kind, "t": 1} | fields}


MOVE = {"player": "A", "card": "5H", "source": "A1", "target": "C2"}
IMPOSSIBLE = [
    (added("move", **MOVE, t=1e308), "this game lasts"),
    ({"kind": "set_counts", "t": 1e308, "a": 26, "b": 26}, "this game lasts"),
    (added("blind", until=0.5), "before"),
    (added("blind", until=1e308), "this game lasts"),
    (added("deal", player="A", cards=["AS"] * 5000), "1 to 5 cards"),
    (added("move", **MOVE, id="\ud800"), "id"),
    (added("move", **MOVE, id="spit-a"), "already"),
    (added("move", **MOVE, confidence=-1), "confidence"),
    (added("move", **MOVE | {"target": "A1"}), "came from"),
    (added("move", **MOVE | {"source": "payoff"}), "no pile"),
    (added("move", **MOVE | {"card": "JK"}), "jokers"),
    (added("move", player="A", card="4H", source="spit", target="C2", t=0.6), "already"),
    (added("slap", player="A", pile="C1", uncertainty=1e308), "uncertainty"),
    ({"kind": "settle_slap", "event_id": "spit-a", "player": "A"}, "not a slap"),
    ({"kind": "settle_slap", "event_id": "spit-a", "player": "D"}, "nobody sits"),
    (added("twohands", player="G"), "nobody sits"),
    ({"kind": "assume", "names": ["game"]}, "settings"),
    ({"kind": "fix_card", "event_id": "deal-a", "card": "AS", "position": 5}, "position"),
    ({"kind": "overrule", "verdict_id": "spit-a:spit"}, "no call"),
    ({"kind": "overrule", "verdict_id": "\ud800"}, ""),
]


def test_the_api_refuses_impossible_corrections_and_stores_none(library):
    with live_table(library) as table, hosted(table) as host:
        wind(table, 1)
        before = table.game.report()
        for body, cause in IMPOSSIBLE:
            headers = {"content-type": "application/json"}
            answer = host.http.post(
                f"{host.game_path}/corrections", content=json.dumps(body), headers=headers
            )
            assert (answer.status_code, cause in answer.json()["detail"]) == (400, True), answer.text
        assert table.game.report() == before


def test_undo_and_redo_say_what_they_did_and_a_second_click_does_nothing(library, http):
    game = played(library)
    path = f"/api/games/{game.id}"
    http.post(f"{path}/corrections", json={"kind": "overrule", "verdict_id": foul_of(game).id})
    report = http.put(f"{path}/settings", json=game.settings.changed(best_of=3).model_dump()).json()
    assert (report["corrections"], report["undo"], report["redo"]) == (2, "the change of match", None)

    first, second = (http.delete(f"{path}/corrections/last?corrections=2") for _ in range(2))
    assert (first.status_code, second.status_code, game.settings.best_of) == (200, 409, 1)
    assert (first.json()["undo"], first.json()["redo"]) == (
        "overruling the call at 0:01.4",
        "the change of match",
    )

    first, second = (http.post(f"{path}/corrections/redo?corrections=1") for _ in range(2))
    assert (first.status_code, second.status_code, game.settings.best_of) == (200, 409, 3)

    http.delete(f"{path}/corrections/last")
    http.post(f"{path}/corrections", json={"kind": "remove_event", "event_id": "foul"})
    assert "nothing to redo" in http.post(f"{path}/corrections/redo").json()["detail"]


@pytest.mark.parametrize(
    "correction",
    [FixCard("foul", card("3S")), SettleSlap("slap-a", B), SetCounts(1, 30, 22)],
    ids=lambda each: type(each).__name__,
)
def test_a_correction_that_would_change_nothing_is_refused(library, correction):
    game = library.create(Settings(rules={"finish": "race"}), "Game", live=True)
    game.record(News(CLOSE_SLAP if isinstance(correction, SettleSlap) else ROUND[:5]), until=3)
    game.correct(correction)
    with pytest.raises(BadInput, match="change nothing"):
        game.correct(correction)
    assert game.corrections == (correction,)
