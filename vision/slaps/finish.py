"""The photo finish: every frame around a slap, studied for the moment that each hand stopped."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.cards import Player
from vision.arrays import Numbers, Picture, Points
from vision.detection.networks import Network
from vision.detection.survey import ARM, CELL, HEADING, Hand, Survey, sample
from vision.table.hands import Stop
from vision.table.lens import Shot
from vision.view import FinishFrame, HandView

BEFORE_SECONDS, AFTER_SECONDS = 0.4, 0.15
# In card lengths: how far from its resting place a hand is searched for, and how near counts as there.
SEARCH_REACH, ARRIVED = 0.65, 0.075
HAND_POINTS = 260
PLAIN_LEAD_SECONDS = 0.06
# Where fingers interleave, a smaller share of them is often the lower hand's.
PLAINLY_ON_TOP = 0.6
# A movement that ends this long after a hand was seen at rest is not its landing.
SETTLING_SECONDS = 0.3
# A hand that is not brisk may touch anywhere in its last stretch. Card lengths, and card lengths a second.
CREEP, BRISK_SPEED, SLOWEST_SPEED = 0.2, 10.0, 4.0
# Differences beyond this many levels all count alike, so that a part under the other hand does not mislead.
MOST_DIFFERENCE = 90
PICTURE_WIDTH = 640


@dataclass(eq=False)
class Racer:
    """A slapping hand, in table coordinates."""

    player: Player
    stop: Stop
    fingertips: Points
    heading: Points
    start: float
    uncertainty: float

    @classmethod
    def of(cls, player: Player, stop: Stop, card_length: float) -> "Racer":
        tips, heading = (np.array([z.real, z.imag]) for z in (stop.tips * card_length, stop.heading))
        return cls(player, stop, tips, heading, stop.seen_at, stop.uncertainty)


def time_race(
    racers: Sequence[Racer], shots: Sequence[Shot], surveyor: Network, card_length: float, one_pile: bool
) -> dict[Racer, list[Points]]:
    """Corrects each racer's start and uncertainty.

    Returns how far each hand is from its resting place in each shot, until it has been down for a moment.
    """
    interval = float(np.median(np.diff([shot.t for shot in shots])))
    seen_apart = racers[-1].start - racers[0].start
    offsets = {}
    for racer in racers:
        # A brief slap may have left again before the other hand comes.
        down = min(racer.stop.until, racer.stop.seen_at + AFTER_SECONDS) + interval / 2
        coming = [shot for shot in shots if shot.t < down] or list(shots[:1])
        resting = coming[-1].image
        height, width = resting.shape[:2]
        survey = Survey(surveyor, width, height)
        survey.refresh(resting, (0, 0, width, height), 0)
        points = _own_points(racer, survey, card_length, resting.shape)
        colours = sample(resting, points, cell=1)
        shifts = [_offset(colours * _gain(resting, s.image), s.image, points, card_length) for s in coming]
        offsets[racer] = until_it_lifts(shifts, sum(shot.t < racer.start for shot in coming), card_length)
        coming = coming[: len(offsets[racer])]
        distances = [float(np.hypot(*offset)) / card_length for offset in offsets[racer]]
        contact = contact_time([shot.t for shot in coming], distances, racer.start)
        if len(points) > 20 and contact is not None and racer.stop.unseen_since is None:
            # A hand that only showed at the last look seems slower than it was.
            speed = max(racer.stop.approach, last_speed([shot.t for shot in coming], distances, contact))
            creep = max(CREEP / max(speed, SLOWEST_SPEED) - CREEP / BRISK_SPEED, 0)
            racer.start, racer.uncertainty = contact, 0.2 * interval + 0.002 + creep
    # A hand that lay still before the other came needs no second opinion.
    apart = racers[-1].start - racers[0].start
    is_plain = abs(apart) > PLAIN_LEAD_SECONDS and apart * seen_apart >= 0
    is_seen = all(racer.stop.unseen_since is None for racer in racers)
    if len(racers) == 2 and one_pile and is_seen and not is_plain:
        _heed_the_hand_on_top(racers[0], racers[1], survey, card_length, interval)
    return offsets


def until_it_lifts(shifts: list[Points], still_from: int, card_length: float) -> list[Points]:
    """Measured from where the hand mostly lay, since a brief slap is already rising in the last picture."""
    still = np.array(shifts[min(still_from, len(shifts) - 1) :])
    # Of places that are equally central, the latest.
    rest = min(still[::-1], key=lambda place: round(np.linalg.norm(still - place, axis=1).sum(), 6))
    there = [n for n, shift in enumerate(shifts) if np.hypot(*(shift - rest)) <= ARRIVED * card_length]
    return [shift - rest for shift in shifts[: there[-1] + 1]]


def contact_time(times: Sequence[float], distances: Sequence[float], seen_still: float) -> float | None:
    """When a hand that was these distances from its resting place got there."""
    away = [n for n in range(len(times) - 1) if distances[n] > ARRIVED]
    # One stray measurement, as the other hand sweeps over, is not a journey.
    last = next((n for n in reversed(away) if n - 1 in away or distances[n] > 3 * ARRIVED), None)
    if last is None or times[last] > seen_still + SETTLING_SECONDS:
        return None
    interval = times[last + 1] - times[last]
    step = distances[last - 1] - distances[last] if last and distances[last - 1] < 0.9 * SEARCH_REACH else 0.0
    # It covers the rest of the way at its last speed, slowing a little as it lands.
    share = 1.2 * distances[last] / step if step > 0 else distances[last] / (0.55 * SEARCH_REACH)
    return times[last] + interval * min(share, 1 + distances[last + 1] / ARRIVED / 2)


def last_speed(times: Sequence[float], distances: Sequence[float], contact: float) -> float:
    """How fast a hand closed on its resting place, between the last frames before it got there."""
    closing = -np.diff(distances) / np.diff(times)
    last = int(np.searchsorted(times, contact))
    return float(closing[max(last - 2, 0) : last].max(initial=0))


def _own_points(racer: Racer, survey: Survey, card_length: float, shape: tuple[int, ...]) -> Points:
    """Pixels of the hand and wrist as they lie at rest."""
    mine = survey.map[ARM] * (np.tensordot(racer.heading, survey.map[HEADING], 1) > 0.4)
    rows, columns = np.nonzero(cv2.resize(mine, None, fx=CELL, fy=CELL)[: shape[0], : shape[1]] > 0.6)
    points = np.column_stack([columns, rows])
    points = points[
        np.hypot(*(points - racer.fingertips).T) < (2.8 if racer.stop.hidden else 1.9) * card_length
    ]
    return np.random.default_rng(0).permutation(points)[:HAND_POINTS]


def _gain(resting: Picture, image: Picture) -> Numbers:
    """How much brighter each colour is in this picture. Lamps flicker, and cameras adjust as arms come in."""
    ratios = (image[::8, ::8] + 1.0) / (resting[::8, ::8] + 1.0)
    return np.asarray(np.median(ratios, axis=(0, 1)))


def _offset(colours: Numbers, image: Picture, points: Points, card_length: float) -> Points:
    """The shift that best lays the resting hand's colours on this picture."""
    if not len(points):
        return np.zeros(2)
    wanted = colours.clip(0, 255).round().astype(np.int16)

    def costs(shifts: Points) -> Numbers:
        places = (points + shifts[:, None]).astype(np.int16)
        found = cv2.remap(image, places, np.empty(0), cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        differences = np.abs(found - wanted) @ np.ones(3, np.int16)
        return np.asarray(np.minimum(differences, MOST_DIFFERENCE).mean(axis=1))

    coarse = _square(round(SEARCH_REACH * card_length / 3)) * 3
    fine = coarse[costs(coarse).argmin()] + _square(2)
    fine_costs = costs(fine)
    weights = np.exp(-(fine_costs - fine_costs.min()) / (0.05 * fine_costs.min() + 0.1))
    return np.asarray(weights @ fine / weights.sum())


def _square(reach: int) -> Points:
    return np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T


def _heed_the_hand_on_top(
    one: Racer, other: Racer, survey: Survey, card_length: float, interval: float
) -> None:
    """The hand underneath was first. If the clock plainly says otherwise, neither is believed."""
    lead = other.stop.hidden - one.stop.hidden or _share_on_top(one, other, survey, card_length)
    if abs(lead) < PLAINLY_ON_TOP:
        return
    first, second = (other, one) if lead > 0 else (one, other)
    gap, middle = second.start - first.start, (first.start + second.start) / 2
    if -gap > min(first.uncertainty + second.uncertainty, interval):
        first.uncertainty = second.uncertainty = -gap
        return
    gap = max(gap, interval / 2)
    first.start, second.start = middle - gap / 2, middle + gap / 2
    first.uncertainty = second.uncertainty = min(first.uncertainty, gap / 4)


def _share_on_top(one: Racer, other: Racer, survey: Survey, card_length: float) -> float:
    """From 1 if `one` shows where both sets of fingers should be, to -1 if `other` does."""
    hands = survey.hands(card_length)

    def fingertips(racer: Racer) -> Points:
        def unlikeness(hand: Hand) -> float:
            distance = np.hypot(*(hand.fingertips - racer.fingertips)) / card_length
            return float(distance / 2 - hand.heading @ racer.heading)

        return min(hands, key=unlikeness).fingertips if hands else racer.fingertips

    tips = fingertips(one), fingertips(other)
    way = (one.heading - other.heading) / 2
    if (tips[0] - tips[1]) @ way < 0.25 * card_length:
        return 0.0
    points = (tips[0] + tips[1]) / 2 + _square(2) * 0.07 * card_length
    headings = np.column_stack([sample(plane, points) for plane in survey.map[HEADING]])
    return float((headings @ way * sample(survey.map[ARM], points)).mean())


def finish_frames(
    shots: Sequence[Shot], offsets: dict[Racer, list[Points]], centre: Points, card_length: float
) -> tuple[FinishFrame, ...]:
    size = np.array([PICTURE_WIDTH, PICTURE_WIDTH * 3 // 4])
    step = 4.8 * card_length / PICTURE_WIDTH
    corner = centre - size / 2 * step
    frames = []
    for number, shot in enumerate(shots):
        picture = shot.close_up(np.column_stack([np.eye(2) * step, corner]), (size[0], size[1]))
        hands = []
        for racer, shifts in offsets.items():
            # Further off than it was searched for, a hand's place is not known.
            if (
                all(np.abs(shift).max() < 0.85 * SEARCH_REACH * card_length for shift in shifts[number:])
                and racer.start - 0.1 < shot.t < racer.stop.until + 0.03
            ):
                tips = racer.fingertips + shifts[min(number, len(shifts) - 1)]
                points = (np.array([tips, tips - racer.heading * 1.7 * card_length]) - corner) / step
                hands.append(HandView(racer.player, *((x, y) for x, y in points.round(1).tolist())))
        frames.append(
            FinishFrame(
                shot.t,
                cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes(),
                tuple(hands),
            )
        )
    return tuple(frames)
