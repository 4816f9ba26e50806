"""Times every hand that came down on the piles round one moment. It knows no game and no seats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from vision.arrays import Points
from vision.detection.networks import Network
from vision.slaps.area import CloseShot, close_shots
from vision.slaps.carrying import CARRIED, card_carried
from vision.slaps.entry import entry
from vision.slaps.hidden_arms import hidden_arm
from vision.slaps.race import Contact, Race
from vision.slaps.reaches import Arrival, Glimpse, arrivals, hand_paths, spot_under
from vision.slaps.stopping import Halt, follow, halt
from vision.table.lens import Shot
from vision.table.plane import CARD_LENGTH

# Shots are studied from this long before the rough time of a slap, until this long after. A race can be
# timed once they reach `WAIT_SECONDS` after it.
EARLIEST_SECONDS, LATEST_SECONDS, WAIT_SECONDS = 0.45, 1.0, 0.7
# More frames than this in a second cost time and settle nothing more.
FASTEST_RATE = 125
# A contact's error is this many times the spread of its fit, and more where the fit is poor. Both numbers
# are chosen on composited races: see docs/slaps.md.
ERROR_SPREADS, POOR_FIT = 1.6, 0.8
# The less far a hand comes, in card lengths, the more of its slap is a drop that cannot be seen from above.
FULL_JOURNEY, DROP_SECONDS = 1.1, 0.075
# A hand that was over the pile already may have come down straight, which no overhead camera can time.
UNSEEN_ERROR_SECONDS = 0.15
# One that slid in under the first came at about the same time.
HIDDEN_ERROR_SECONDS = 0.05
# A second arrival from nearly the same side with so large an error is the first hand, showing again.
VAGUE_SECONDS, SAME_SIDE = 0.02, math.cos(math.radians(30))
# In card lengths: a hand has left its place; one that has laid a card goes on to slap; two move as one;
# two enter the picture as one.
GONE, PRESSES_ON, AS_ONE, SAME_ENTRY = 0.7, 0.25, 0.075, 0.5


@dataclass(frozen=True, eq=False)
class _Timed:
    """Its points are those of the close shots."""

    arrival: Arrival
    t: float
    error: float
    path: dict[float, Points]  # of the fingertips, ending where they stopped

    @property
    def fingertips(self) -> Points:
        return self.path[max(self.path)]

    @property
    def heading(self) -> Points:
        return self.arrival.glimpse.hand.heading


def time_race(shots: Sequence[Shot], surveyor: Network, spots: Sequence[Points], around: float) -> Race:
    """`spots` are the middles of the piles, on the shots' plane. `around` is the slap's rough time."""
    shots = _thinned([shot for shot in shots if -EARLIEST_SECONDS < shot.t - around < LATEST_SECONDS])
    centre = np.mean(spots, axis=0)
    close = close_shots(shots, surveyor, spots) if len(shots) > 2 else []
    if not close:
        return Race((), shots, centre)
    near_spots, paths = [spot - close[0].corner for spot in spots], hand_paths(close)
    timed = [each for arrival in arrivals(paths, near_spots, close[-1].t) if (each := _timed(arrival, close))]
    timed = [each for each in timed if _until(each, close) > around - EARLIEST_SECONDS / 3]
    untimed = [path for path in paths if not any(each.arrival.path is path for each in timed)]
    timed = _one_for_each_hand(timed)
    timed += _there_already(untimed, timed, near_spots)
    contacts = _one_for_each_arm({_contact(each, close, surveyor): each for each in timed})
    if contacts and (heading := hidden_arm(close, contacts)) is not None:
        first = contacts[0]
        shot = min(shots, key=lambda shot: abs(shot.t - first.t))
        side = entry(shot, surveyor, first.fingertips - (first.heading - heading) * CARD_LENGTH / 2, heading)
        hidden = replace(first, error=HIDDEN_ERROR_SECONDS, heading=heading, entry=side, path={})
        contacts = first, hidden, *contacts[1:]
    return Race(contacts, shots, centre)


def _thinned(shots: list[Shot]) -> list[Shot]:
    if len(shots) < 2:
        return shots
    return shots[:: math.ceil((len(shots) - 1) / max(shots[-1].t - shots[0].t, 1e-3) / FASTEST_RATE)]


def _timed(arrival: Arrival, shots: Sequence[CloseShot]) -> _Timed | None:
    shifts = follow(arrival, shots)
    times = np.array([shots[number].t for number in shifts])
    stop = halt(times, list(shifts.values()), arrival.glimpse.hand.heading) if len(shifts) > 2 else None
    if stop is None:
        return None
    tips = [arrival.glimpse.hand.fingertips + shift.pixels for shift in shifts.values()]
    count = int(np.searchsorted(times, stop.t)) + 1
    return _Timed(arrival, stop.t, error_of(stop), dict(zip(times[:count].tolist(), tips)))  # noqa: B905


def error_of(stop: Halt) -> float:
    drop = DROP_SECONDS * max(1 - stop.journey / FULL_JOURNEY, 0)
    return math.hypot(ERROR_SPREADS * stop.spread * math.hypot(1, stop.misfit / POOR_FIT), drop)


def _one_for_each_hand(timed: list[_Timed]) -> list[_Timed]:
    """The surveyor may split a hand in two, or lose it and find it again; and a hand may stop twice."""
    kept: list[_Timed] = []
    for new in sorted(timed, key=attrgetter("t")):
        others = [old for old in kept if not _were_seen_apart(old, new)]
        if twin := next((old for old in others if _are_one_stop(old, new)), None):
            kept[kept.index(twin)] = min(twin, new, key=attrgetter("error"))
        elif earlier := next((old for old in kept if _presses_on(old, new)), None):
            kept[kept.index(earlier)] = new
        elif not any(_shows_again(old, new) for old in others):
            kept.append(new)
    return kept


def _were_seen_apart(one: _Timed, other: _Timed) -> bool:
    """On their way, as two hands."""
    tips = {each.t: each.hand.fingertips for each in one.arrival.path if each.t < one.t}
    both = [each for each in other.arrival.path if each.t in tips and each.t < other.t]
    return sum(math.dist(tips[each.t], each.hand.fingertips) > GONE * CARD_LENGTH for each in both) > 1


def _are_one_stop(one: _Timed, other: _Timed) -> bool:
    if abs(one.t - other.t) > one.error + other.error:
        return False
    if one.arrival.path is other.arrival.path and not _is_handed_over(one, other):
        return True
    shared = sorted(one.path.keys() & other.path.keys())
    gaps = np.array([one.path[t] - other.path[t] for t in shared]) / CARD_LENGTH
    return len(shared) > 2 and bool(np.hypot(*(gaps - np.median(gaps, axis=0)).T).mean() < AS_ONE)


def _presses_on(old: _Timed, new: _Timed) -> bool:
    """A hand that stopped short, as to lay a card, and then came on."""
    reach = (new.fingertips - old.fingertips) @ old.heading / CARD_LENGTH
    return bool(old.arrival.path is new.arrival.path and reach > PRESSES_ON and not _is_handed_over(old, new))


def _is_handed_over(old: _Timed, new: _Timed) -> bool:
    """A path can pass from one hand to another that covers it."""
    return bool(old.heading @ new.heading < SAME_SIDE)


def _shows_again(old: _Timed, new: _Timed) -> bool:
    is_vague = new.error > VAGUE_SECONDS and new.t - old.t > old.error + VAGUE_SECONDS
    return bool(is_vague and old.heading @ new.heading > SAME_SIDE)


def _one_for_each_arm(contacts: dict[Contact, _Timed]) -> tuple[Contact, ...]:
    """An arm that is still down cannot come down again."""
    kept: list[Contact] = []
    for new in sorted(contacts, key=attrgetter("t")):
        same = [old for old in kept if math.dist(old.entry, new.entry) < SAME_ENTRY * CARD_LENGTH]
        same = [old for old in same if not _were_seen_apart(contacts[old], contacts[new])]
        if not same or same[-1].until < new.t:
            kept.append(new)
        elif new.error < same[-1].error and not same[-1].is_before(new):
            kept[kept.index(same[-1])] = new
    return tuple(sorted(kept, key=attrgetter("t")))


def _until(timed: _Timed, shots: Sequence[CloseShot]) -> float:
    """A hand that is lost to sight under others has not left."""
    path, stopped = timed.arrival.path, max(timed.path)
    gone = [math.dist(each.hand.fingertips, timed.fingertips) > GONE * CARD_LENGTH for each in path]
    if not gone[-1] or path[-1].t <= stopped:
        return shots[-1].t
    return max([stopped, *(each.t for each, is_gone in zip(path, gone, strict=True) if not is_gone)])


def _there_already(paths: list[list[Glimpse]], timed: list[_Timed], spots: Sequence[Points]) -> list[_Timed]:
    """Hands that were on a pile before the first one came, and stayed, but were not seen to come down."""
    if not timed:
        return []
    first, found = min(each.t for each in timed), []
    for path in paths:
        there = [each for each in path if -0.1 < each.t - first < 0.05]
        spots_under = [spot_under(each.hand, spots, -0.15) for each in there]
        if len(there) < 3 or None in spots_under:
            continue
        glimpse, spot = there[len(there) // 2], spots_under[len(there) // 2]
        hand = glimpse.hand
        if spot is not None and all(
            each.heading @ hand.heading < SAME_SIDE or each.t > first + 0.1 for each in timed
        ):
            arrival, tips = Arrival(glimpse, path, spot, hand.heading), {glimpse.t: hand.fingertips}
            found.append(_Timed(arrival, first, UNSEEN_ERROR_SECONDS, tips))
    return found


def _contact(timed: _Timed, shots: Sequence[CloseShot], surveyor: Network) -> Contact:
    glimpse = timed.arrival.glimpse
    shot = shots[glimpse.number]
    return Contact(
        timed.t,
        timed.error,
        timed.arrival.spot,
        timed.fingertips + shot.corner,
        timed.heading,
        entry(shot.shot, surveyor, glimpse.hand.fingertips + shot.corner, timed.heading),
        _until(timed, shots),
        card_carried(shots, timed.arrival.path, timed.t) > CARRIED,
        {t: tips + shot.corner for t, tips in timed.path.items()},
    )
