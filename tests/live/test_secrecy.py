"""No live picture or message gives a player's hand away."""

import json
import struct
import time
from base64 import b64decode
from dataclasses import replace

import cv2
import numpy as np
import pytest
from websockets.exceptions import InvalidStatus

from cardref.live import broadcast
from cardref.live.broadcast import Broadcast
from cardref.server.live import pictures
from referee.cards import A, card
from referee.events import Move, Slap
from tests.live import scripted
from tests.live.hosting import PATIENCE_SECONDS, eventually, hosted, live_table, next_message, wind
from tests.live.scripted import ROUND, ScriptedWatcher
from vision.media.frames import ImageFrame
from vision.view import FinishFrame, HeldView, PhotoFinish, PileState, PileView, TableView

HELD = HeldView(((20, 120), (50, 120), (50, 165), (20, 165)), card("8D"), player=A)
IN_HAND, ELSEWHERE = np.s_[122:163, 22:48], np.s_[20:60, 240:300]
EMPTY_HANDED = TableView(0, (320, 180))
HOLDING = replace(EMPTY_HANDED, held=(HELD,))
# Fine print all over, so that blur can be measured anywhere.
PRINT = np.dstack([(np.indices((180, 320)) // 3).sum(axis=0) % 2 * 255] * 3).astype(np.uint8)


def legible(jpeg, part):
    contrast = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)[part].std()
    assert not 25 < contrast < 100
    return contrast >= 100


def unpacked(message):
    (length,) = struct.unpack_from("<I", message)
    return json.loads(message[4 : 4 + length]), message[4 + length :]


class SeesAHand(ScriptedWatcher):
    def __init__(self):
        super().__init__()
        self.held = (HELD,)

    def without_game(self):
        return SeesAHand()


@pytest.fixture
def host(library):
    with live_table(library, make_watcher=lambda _: SeesAHand()) as table, hosted(table) as host:
        yield host


@pytest.fixture
def aired(monkeypatch):
    """The picture of the frame at 1 s, given what was seen and when."""
    monkeypatch.setattr(broadcast, "AHEAD_SECONDS", 0)

    def air(views):
        station = Broadcast()
        for t, view in views.items():
            station.see(t, view)
        station.receive(ImageFrame(1, PRINT))
        return (still := station.newest()) and still.jpeg()

    return air


@pytest.mark.parametrize("paused", [False, True])
def test_held_cards_are_blurred_and_unnamed_in_all_that_is_served(host, paused):
    host.table.pause(paused)
    with host.socket("/api/live/pictures") as stream:
        wind(host.table, 0.1, PRINT)
        view, frame = unpacked(stream.recv(PATIENCE_SECONDS))
    for jpeg in (frame, eventually(lambda: host.http.get("/api/live/picture").content)):
        assert (legible(jpeg, IN_HAND), legible(jpeg, ELSEWHERE)) == (False, True)
    assert view["held"] and "8D" not in json.dumps(view)


def test_held_cards_are_blurred_in_evidence_and_photo_finishes(host, monkeypatch):
    host.http.put("/api/live/settings", json={"game": "speed"})
    raced = FinishFrame(1.7, cv2.imencode(".jpg", PRINT)[1].tobytes(), (), (HELD.outline,))
    monkeypatch.setattr(scripted, "photo_finish", lambda slaps: PhotoFinish("race", (raced,), {A: 1.7}))
    watcher = host.table.sitting.watcher
    # Evidence is cut down to the piles, so these span the picture.
    watcher.places = {"C1": (0.0, 0.0), "C2": (1.0, 1.0)}
    watcher.waiting = [
        *ROUND[2:4],
        Move(1.4, A, card("2S"), "hand", "C2", id="foul"),
        Slap(1.7, A, "C1", id="race"),
    ]
    wind(host.table, 2, PRINT)
    foul = next(
        each for each in host.http.get(host.game_path).json()["verdicts"] if each["kind"] == "illegal"
    )
    (frame,) = host.http.get(f"{host.game_path}/finish", params={"event": "race"}).json()["frames"]
    for jpeg in (host.http.get(foul["evidence"]).content, b64decode(frame["jpeg"])):
        assert (legible(jpeg, IN_HAND), legible(jpeg, ELSEWHERE)) == (False, True)


@pytest.mark.parametrize(
    ("chosen", "shown", "is_clear"),
    [("spit", "spit", True), ("spit", "speed", False), ("speed", "speed", False)],
)
def test_only_a_table_that_plainly_has_no_secret_hands_goes_unblurred(host, chosen, shown, is_clear):
    host.http.put("/api/live/settings", json={"game": chosen})
    host.table.sitting.watcher.games_in_view = (shown,)
    wind(host.table, 1.5, PRINT)
    station = host.table.broadcast
    eventually(lambda: (still := station.newest()) and still.frame.t > 1.35)
    assert legible(station.newest().jpeg(), IN_HAND) == is_clear


def test_the_live_api_names_no_held_card(host):
    wind(host.table, 1.2)
    with host.socket("/api/live/verdicts?views=true") as page:
        view = next_message(page, lambda message: message["type"] == "view")
    assert view["held"] and "8D" not in json.dumps(view)
    assert "8D" not in host.http.get(f"{host.game_path}/views").text


@pytest.mark.parametrize("t", [0.5, 1.2], ids=["just lost", "found late"])
def test_a_card_is_hidden_while_it_is_not_being_found(aired, t):
    assert not legible(aired(dict(sorted({1: EMPTY_HANDED, t: HOLDING}.items()))), IN_HAND)


def test_a_card_that_was_played_or_put_away_is_hidden_no_more(aired):
    pile = PileView("C1", HELD.outline, PileState.FACE_UP, HELD.card, False, 1)
    assert legible(aired({0.9: HOLDING, 1: replace(EMPTY_HANDED, piles=(pile,))}), IN_HAND)
    centre = replace(pile, outline=tuple((x + 100, y) for x, y in HELD.outline))
    assert legible(aired({0.9: HOLDING, 1: replace(EMPTY_HANDED, piles=(centre,))}), IN_HAND)
    twins = {0.9: HOLDING, 1: replace(EMPTY_HANDED, piles=(centre,)), 1.1: replace(HOLDING, piles=(centre,))}
    assert not legible(aired(twins), IN_HAND)
    assert legible(aired({0.1: HOLDING, 1: EMPTY_HANDED}), IN_HAND)


def test_a_frame_that_has_not_been_looked_at_is_not_shown(aired):
    assert aired({0.9: EMPTY_HANDED}) is None
    assert not legible(aired({1: None}), ELSEWHERE)


def test_nothing_shows_while_a_new_watcher_has_yet_to_find_the_hands(monkeypatch):
    monkeypatch.setattr(broadcast, "AHEAD_SECONDS", 0)
    station, shown = Broadcast(), []
    for t, view, watcher in [
        (0, EMPTY_HANDED, 1),
        (1, HOLDING, 1),
        (2, EMPTY_HANDED, 2),
        (4, EMPTY_HANDED, 2),
    ]:
        station.see(t, view, watcher)
        station.receive(ImageFrame(t, PRINT))
        shown.append(legible(station.newest().jpeg(), ELSEWHERE))
    assert shown == [False, True, False, True]


def test_frames_that_the_referee_skips_are_still_shown(monkeypatch):
    monkeypatch.setattr(broadcast, "AHEAD_SECONDS", 0)
    station = Broadcast()
    for t in (0, 0.03, 0.07):
        station.receive(ImageFrame(t, PRINT))
    station.see(0, HOLDING)
    station.see(0.07, HOLDING)
    assert [station.after(number).frame.t for number in range(3)] == [0, 0.03, 0.07]


def test_hands_are_shown_only_to_a_stream_that_waits(host, monkeypatch):
    with pytest.raises(InvalidStatus, match="403"):
        host.socket("/api/live/pictures?held=true&delay=9999")
    monkeypatch.setattr(pictures, "SHORTEST_REVEAL_MS", 500)
    with host.socket("/api/live/pictures?held=true&delay=500") as stream:
        filmed = time.perf_counter()
        wind(host.table, 0.1, PRINT)
        view, frame = unpacked(stream.recv(PATIENCE_SECONDS))
        assert time.perf_counter() - filmed >= 0.5
    assert legible(frame, IN_HAND)
    assert [each["card"] for each in view["held"]] == ["8D"]
