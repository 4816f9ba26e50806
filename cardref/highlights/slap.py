"""A photo finish as a film: at full speed, and then slowly, stopping as each hand lands."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from cardref.highlights.footage import FRAME_RATE, Footage, from_jpeg
from cardref.highlights.screen import Billing, Scene, Screen, paint
from cardref.saved.game import SavedGame
from cardref.saved.results import result_of
from cardref.shapes import FinishFrameJson, FinishJson
from referee.cards import Player
from referee.verdicts import Kind, Verdict
from vision.arrays import Picture
from vision.drawing import marking
from vision.drawing.lettering import lettering

SLOW_MOTION = 10
# The slow part starts this long before the first hand lands, and ends this long after the last.
APPROACH_SECONDS, SETTLING_SECONDS = 0.2, 0.07
BEFORE_SECONDS, AFTER_SECONDS = 1.5, 0.6
# Pauses: before a moment too short to follow, as a hand lands, and on the result.
READY_SECONDS, LANDING_SECONDS, RESULT_SECONDS = 0.6, 0.9, 2.5
# The count that a slap leads to is given within this long.
COUNTED_WITHIN_SECONDS = 3.0


def finish_event(game: SavedGame, slap: Verdict) -> str | None:
    """The id of the event whose photo finish shows this verdict."""
    events = slap.events if slap.kind is Kind.SLAP else ()
    return next((event for event in events if event in game.state.finishes), None)


def slap_scenes(footage: Footage, slap: Verdict) -> Iterator[Scene]:
    """A slap whose frames were not kept is shown at full speed only."""
    game, event = footage.game, finish_event(footage.game, slap)
    finish = game.photo_finish(event) if event else None
    result = _result(game, slap)
    if finish is None or len(finish.frames) < 2:
        yield from footage.of_call(slap, BEFORE_SECONDS, RESULT_SECONDS, result)
        return
    billing = Billing("Photo finish", marking.SLAP, "Full speed")
    yield from _at_full_speed(footage, slap, finish, billing)

    first = min(finish.contacts.values(), default=slap.t)
    start, end = first - APPROACH_SECONDS, max(finish.contacts.values(), default=first) + SETTLING_SECONDS
    slow = [pair for pair in pairwise(finish.frames) if start <= pair[1].t and pair[0].t <= end]
    down: dict[Player, str] = {}
    for frame, following in slow:
        landed = {player: _lead(t - first, slap) for player, t in finish.contacts.items() if t <= frame.t}
        pause = LANDING_SECONDS if landed != down else 0
        down = landed
        timer = f"{SLOW_MOTION}× slower  ·  {_signed_ms(frame.t - first)}"
        shown = replace(billing, subheading=timer, notes=down, lit=tuple(down))
        yield Scene(
            _marked(footage.screen, finish, frame, game), shown, (following.t - frame.t) * SLOW_MOTION + pause
        )
    # The decisive picture is the first in which a hand is down.
    decisive = next((frame for frame in finish.frames if frame.t >= first), finish.frames[-1])
    notes = {player: _lead(t - first, slap) for player, t in finish.contacts.items()}
    yield Scene(_marked(footage.screen, finish, decisive, game), replace(result, notes=notes), RESULT_SECONDS)


def _at_full_speed(footage: Footage, slap: Verdict, finish: FinishJson, billing: Billing) -> Iterator[Scene]:
    is_filmed = False
    for _, picture in footage.filmed(slap.t - BEFORE_SECONDS, slap.t + AFTER_SECONDS):
        is_filmed = True
        yield Scene(picture, billing, 1 / FRAME_RATE)
    if not is_filmed:
        yield Scene(_picture(finish.frames[0]), billing, READY_SECONDS)
        for frame, following in pairwise(finish.frames):
            yield Scene(_picture(frame), billing, following.t - frame.t)
        yield Scene(_picture(finish.frames[-1]), billing, READY_SECONDS)


def _result(game: SavedGame, slap: Verdict) -> Billing:
    margin = "" if slap.margin_ms is None or slap.player is None else f"Won by {slap.margin_ms} ms"
    return Billing(
        "Photo finish" if finish_event(game, slap) else "Slap",
        marking.SLAP,
        margin if slap.player else "Too close to call",
        slap.sentence(game.settings.names),
        scores=_scores_after(game, slap),
        lit=(slap.player,) if slap.player else (),
    )


def _scores_after(game: SavedGame, slap: Verdict) -> dict[Player, str]:
    """The cards that each then held, or the game's score if the slap ended it."""
    following = [each for each in game.judgement.verdicts if 0 <= each.t - slap.t < COUNTED_WITHIN_SECONDS]
    if counts := next((each.cards for each in following if each.cards), None):
        return {player: f"Cards now: {count}" for player, count in counts.items()}
    return result_of(game.state).score_lines() if any(v.kind is Kind.GAME_OVER for v in following) else {}


def _lead(seconds: float, slap: Verdict) -> str:
    """No order is claimed where the referee gave no margin: it could not tell, or the players decided."""
    if slap.margin_ms is None or slap.player is None:
        return "down"
    return f"+{slap.margin_ms} ms" if seconds else "first"


def _signed_ms(seconds: float) -> str:
    return f"{round(seconds * 1000):+} ms".replace("-", "−")


def _initial(game: SavedGame, player: Player) -> str:
    """Their seat's letter, if both names begin alike."""
    own, other = (game.settings.names[each][0].upper() for each in (player, player.opponent))
    return player.value if own == other else own


def _picture(frame: FinishFrameJson) -> Picture | None:
    return from_jpeg(base64.b64decode(frame.jpeg))


def _marked(screen: Screen, finish: FinishJson, frame: FinishFrameJson, game: SavedGame) -> Picture | None:
    """A player's initial is ringed until their hand is down. It sits on the wrist, as fingers overlap."""
    crop = _picture(frame)
    if crop is None:
        return None
    size = screen.fitting((crop.shape[1], crop.shape[0]))
    picture, scale = cv2.resize(crop, size, interpolation=cv2.INTER_CUBIC), size[0] / crop.shape[1]
    radius = max(size) // 22
    stroke = max(radius // 9, 1)
    for hand in frame.hands:
        if hand.player is None:
            continue
        colour, is_down = (
            marking.PLAYER_COLOURS[hand.player],
            frame.t >= finish.contacts.get(hand.player, np.inf),
        )
        x, y = np.clip(np.array(hand.wrist) * scale, radius, np.array(size) - radius).astype(int).tolist()
        tips = (np.array(hand.fingertips) * scale).astype(int).tolist()
        cv2.line(picture, (x, y), tips, colour, stroke, cv2.LINE_AA)
        cv2.circle(picture, tips, stroke * 2, colour, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(picture, (x, y), radius, colour if is_down else marking.INK, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(picture, (x, y), radius, colour, stroke, cv2.LINE_AA)
        initial = lettering(_initial(game, hand.player), radius)
        left, top = max(x - initial.shape[1] // 2, 0), max(y - initial.shape[0] // 2, 0)
        paint(picture, initial, left, top, marking.INK if is_down else colour)
    return picture
