"""A photo finish as a film: at full speed, and then slowly, stopping as each hand lands."""

import base64
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from cardref.highlights.footage import FRAME_RATE, Footage, from_jpeg
from cardref.highlights.screen import Billing, Slide, paint
from cardref.saved.saved_game import SavedGame
from cardref.shapes import FinishFrameJson, FinishJson
from referee.cards import Player
from referee.verdicts import Kind, Verdict
from vision.arrays import Picture
from vision.drawing import marking
from vision.drawing.text_pictures import lettering

SLOW_MOTION = 10
# The slow part starts this long before the first hand lands, and ends this long after the last.
APPROACH_SECONDS, SETTLING_SECONDS = 0.2, 0.07
BEFORE_SECONDS, AFTER_SECONDS = 1.5, 0.6
# Pauses: before a moment too short to follow, as a hand lands, and on the result.
READY_SECONDS, LANDING_SECONDS, RESULT_SECONDS = 0.6, 0.9, 2.5
# The count that a slap leads to is given within this long.
COUNTED_WITHIN_SECONDS = 3.0
PLACES = ("first", "2nd", "3rd", "4th", "5th", "6th")


def finish_event(game: SavedGame, slap: Verdict) -> str | None:
    """The id of the event whose photo finish shows this verdict."""
    events = slap.events if slap.kind is Kind.SLAP else ()
    return next((event for event in events if event in game.state.finishes), None)


def slap_scenes(footage: Footage, slap: Verdict) -> Iterator[Slide]:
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
    times = [frame.t for frame in finish.frames]
    ends = [*times[1:], 2 * times[-1] - times[-2]]
    slow = [(f, until) for f, until in zip(finish.frames, ends, strict=True) if start <= until and f.t <= end]
    # No order is shown where the referee gave none: it could not tell, or the players decided.
    contacts = {hand.player: first + (hand.behind_ms or 0) / 1000 for hand in slap.hands}
    contacts |= {player: t for player, t in finish.contacts.items() if player in contacts}
    down: dict[Player, str] = {}
    for frame, until in slow:
        landed = {player: note for player, note in result.notes.items() if contacts[player] <= frame.t}
        pause = LANDING_SECONDS if landed != down else 0
        down = landed
        timer = f"  ·  {_signed_ms(frame.t - first)}" if contacts else ""
        shown = replace(billing, subheading=f"{SLOW_MOTION}× slower{timer}", notes=down, lit=tuple(down))
        yield Slide(_marked(footage, frame, contacts), shown, (until - frame.t) * SLOW_MOTION + pause)
    # The decisive picture is the first in which a hand is down. With no order, it is one in which all are.
    moment = first if contacts else end - SETTLING_SECONDS
    decisive = next((frame for frame in finish.frames if frame.t >= moment), finish.frames[-1])
    yield Slide(_marked(footage, decisive, contacts), result, RESULT_SECONDS)


def _at_full_speed(footage: Footage, slap: Verdict, finish: FinishJson, billing: Billing) -> Iterator[Slide]:
    is_filmed = False
    for t, picture in footage.filmed(slap.t - BEFORE_SECONDS, slap.t + AFTER_SECONDS):
        is_filmed = True
        yield Slide(picture, billing, 1 / FRAME_RATE, t)
    if not is_filmed:
        yield Slide(_picture(finish.frames[0]), billing, READY_SECONDS)
        for frame, following in pairwise(finish.frames):
            yield Slide(_picture(frame), billing, following.t - frame.t)
        yield Slide(_picture(finish.frames[-1]), billing, READY_SECONDS)


def _result(game: SavedGame, slap: Verdict) -> Billing:
    heading = "Photo finish" if finish_event(game, slap) else "Slap"
    sentence, lit = slap.sentence(game.settings.names), (slap.player,) if slap.player else ()
    if slap.player is None or slap.settled:
        return Billing(
            heading, marking.SLAP, "The players' word" if lit else "Too close to call", sentence, lit=lit
        )
    return Billing(
        heading,
        marking.SLAP,
        "" if slap.margin_ms is None else f"Won by {slap.margin_ms} ms",
        sentence,
        notes=_places(slap),
        scores=_scores_after(game, slap),
        lit=lit,
        reactions={
            hand.player: f"Reaction: {hand.reaction_ms / 1000:.2f} s"
            for hand in slap.hands
            if hand.reaction_ms is not None
        },
    )


def _places(slap: Verdict) -> dict[Player, str]:
    notes: dict[Player, str] = {}
    for place, hand in zip(PLACES, slap.hands, strict=False):
        behind = f"+{hand.behind_ms} ms" if notes and hand.behind_ms is not None else ""
        notes[hand.player] = f"{place} {behind}".strip() if len(slap.hands) > 2 else behind or place
    return notes


def _scores_after(game: SavedGame, slap: Verdict) -> dict[Player, str]:
    """The cards that each then held, or the game's score if the slap ended it."""
    verdicts = game.judgement.verdicts
    times = slap.t, slap.t + COUNTED_WITHIN_SECONDS
    following = verdicts[slice(*(bisect_left(verdicts, t, key=lambda each: each.t) for t in times))]
    if counts := next((each.cards for each in following if each.cards), None):
        return {player: f"Cards now: {count}" for player, count in counts.items()}
    return game.result.score_lines() if any(each.kind is Kind.GAME_OVER for each in following) else {}


def _signed_ms(seconds: float) -> str:
    return f"{round(seconds * 1000):+} ms".replace("-", "−")


def _initial(game: SavedGame, player: Player) -> str:
    """Their seat's letter, if any two names begin alike."""
    initials = {seat: name[0].upper() for seat, name in game.settings.names.items()}
    return initials[player] if len({*initials.values()}) == len(initials) else player.value


def _picture(frame: FinishFrameJson) -> Picture | None:
    return from_jpeg(base64.b64decode(frame.jpeg))


def _marked(footage: Footage, frame: FinishFrameJson, contacts: Mapping[Player, float]) -> Picture | None:
    """A player's initial is ringed until their hand is down. It sits on the wrist, as fingers overlap."""
    crop = _picture(frame)
    if crop is None:
        return None
    size = footage.screen.fitting((crop.shape[1], crop.shape[0]))
    picture, scale = cv2.resize(crop, size, interpolation=cv2.INTER_CUBIC), size[0] / crop.shape[1]
    radius = max(size) // 22
    stroke = max(radius // 9, 1)
    for hand in frame.hands:
        if hand.player is None or hand.player not in footage.game.settings.names:
            continue
        colour, is_down = marking.PLAYER_COLOURS[hand.player], frame.t >= contacts.get(hand.player, np.inf)
        x, y = np.clip(np.array(hand.wrist) * scale, radius, np.array(size) - radius).astype(int).tolist()
        tips = (np.array(hand.fingertips) * scale).astype(int).tolist()
        cv2.line(picture, (x, y), tips, colour, stroke, cv2.LINE_AA)
        cv2.circle(picture, tips, stroke * 2, colour, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(picture, (x, y), radius, colour if is_down else marking.INK, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(picture, (x, y), radius, colour, stroke, cv2.LINE_AA)
        initial = lettering(_initial(footage.game, hand.player), radius)
        left, top = max(x - initial.shape[1] // 2, 0), max(y - initial.shape[0] // 2, 0)
        paint(picture, initial, left, top, marking.INK if is_down else colour)
    return picture
