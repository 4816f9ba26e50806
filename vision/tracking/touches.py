"""The ways in which a hand that comes to rest on a pile may matter."""

import math
from collections.abc import Iterator

from referee.cards import Player
from referee.events import Slap
from referee.layout import Zone
from vision.table.showings import Shown
from vision.tracking import actions
from vision.tracking.clues import MOMENT, Touch
from vision.tracking.features import Feature
from vision.tracking.habits import habit_shares
from vision.tracking.hand_model import Doing
from vision.tracking.hidden_actions import (
    Blindspot,
    hidden_actions,
    misread_top,
    twins,
)
from vision.tracking.hypothesis import INSTANT, Hypothesis
from vision.tracking.places import is_stock, zones_at
from vision.tracking.players import signs_of

# A false slap is paid for within this time.
PENALTY_SECONDS = 4.0


def touches(story: Hypothesis, touch: Touch) -> Iterator[Hypothesis]:
    """It does nothing; or it lays a twin, pays a penalty, draws or slaps."""
    yield story.fork()
    if not story.is_playing:
        return
    layout, visit = story.terms.layout, touch.stopover
    zone, off_place = next(iter(zones_at(story, visit.place, visit.pile)), (None, []))
    (story := story.fork()).weigh_all(off_place)
    if zone and touch.changed_nothing:
        yield from twins(story, Blindspot(touch, zone, touch.t, 0))
    is_errand = touch.may_bring_a_back and visit.chances[Doing.SLAPPING] < visit.chances[Doing.LAYING] / 4
    for player in layout.players if layout.slaps or layout.stock else ():
        by_player = story.fork()
        by_player.weigh_all(signs_of(story, touch)[player].hands)
        if story.habits:
            shares = habit_shares(story, player, [visit.arm], touch.seats)
            by_player.weigh_all(zip((Feature.SLAP_HABIT_SEAT, Feature.SLAP_HAND_SEAT), shares, strict=True))
        if (
            touch.may_bring_a_back
            and not layout.player_piles
            and _has_slapped_falsely(story, player, touch.t)
        ):
            (paid := by_player.fork()).weigh(Feature.PENALTY_PAID, 1 - visit.chances[Doing.IDLE])
            yield paid
        if zone is None and visit.shown is Shown.BACK and is_stock(story, visit.place):
            by_player.weigh(Feature.HAND_LOOK, _log_odds(visit.chances[Doing.FETCHING]))
            yield from [by_player] if actions.draw(by_player, player, touch.t, touch.id) else ()
        elif zone and not zone.owner and layout.slaps and not is_errand:
            yield from _slaps(by_player, player, zone, touch)


def _slaps(story: Hypothesis, player: Player, zone: Zone, touch: Touch) -> Iterator[Hypothesis]:
    """If it would be a foul, everything is tried that would make it fair."""
    story.weigh(Feature.HAND_LOOK, look := _log_odds(touch.stopover.chances[Doing.SLAPPING]))
    if not actions.slap(slapped := story.fork(), player, zone, touch):
        return
    is_foul = slapped.has_foul(story)
    slapped.weigh(Feature.GENTLE_SLAP, max(-look, 0) * (not is_foul and not touch.brought))
    yield slapped
    if is_foul:
        unseen = hidden_actions(story, Blindspot(touch, zone, touch.t - INSTANT, MOMENT), thorough=True)
        for befores, doubtful in ((unseen, False), (misread_top(story, zone), True)):
            for after in befores:
                if actions.slap(after, player, zone, touch, doubtful) and not after.has_foul(story):
                    yield after


def _has_slapped_falsely(story: Hypothesis, player: Player, t: float) -> bool:
    last = story.acts[-1] if story.acts else None
    slap = last.event if last and last.is_foul else None
    return isinstance(slap, Slap) and slap.player is player and MOMENT < t - slap.t < PENALTY_SECONDS


def _log_odds(chance: float) -> float:
    """No look is surer than about 150 to 1."""
    return math.log((chance + 0.007) / (1.007 - chance))
