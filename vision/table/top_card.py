"""Which card of a pile is on top. Each is given votes for what shows of it, by fitted weights."""

import cmath
import math
from collections.abc import Iterator, Mapping
from enum import StrEnum, auto

from vision.fitted import fitted
from vision.table.card_tracks import CardTrack, CardTracker
from vision.table.observation import Observation, Place
from vision.table.plane import CARD_LENGTH

# In card lengths: an outline within the first may be a card's own, and an index within the second.
OUTLINE_REACH, CORNER_REACH = 0.6, 0.14
SURE_INDEX = 0.7
# Cards that arrive within the first give no order. One that came within the second has just arrived.
TOGETHER_SECONDS, FRESH_SECONDS = 0.08, 0.3


class Sign(StrEnum):
    ANY = auto()
    NEWEST = auto()  # no card that can be read has landed since
    FRESH = auto()
    BESIDE = auto()  # it has landed since the last top card, and too far off to hide that
    WAS_TOP = auto()
    STILL_SHOWS = auto()  # it was, and no corner of it is missing
    LOST_A_CORNER = auto()  # it was, and one is
    WAS_BURIED = auto()
    STIRRED = auto()  # and yet it has moved, so it has landed again, or its twin has
    RESURFACED = auto()  # or both its indices show again, as the top card loses one
    UNSEEN = auto()
    OUTLINED = auto()
    OUTLINED_OTHER_SIDE = auto()
    FACE_AGREES = auto()
    FACE_DISAGREES = auto()
    FACE_CHANGED = auto()  # it has agreed better before
    ONE_CORNER = auto()  # or more
    TWO_CORNERS = auto()
    MISSING_ONE = auto()  # of the corners that are in the open
    MISSING_BOTH = auto()
    NO_INDEX = auto()
    ON_BARE_TABLE = auto()  # the share of where it should lie, going by one index, that shows no card
    UNDER_AN_INDEX = auto()
    OVER_AN_INDEX = auto()  # an older card's peeps out, or lies on it


Signs = list[tuple[Sign, float]]


class TopVote:
    def __init__(self, weights: Mapping[str, float] | None = None) -> None:
        self._weights = fitted()["top"] if weights is None else weights

    def winner(self, ballots: Mapping[CardTrack, Signs], t: float) -> CardTrack | None:
        """None if no card has more votes for it than against."""
        votes = {
            track: sum(self._weights[sign] * value for sign, value in signs)
            for track, signs in ballots.items()
        }
        best = max(votes, key=votes.__getitem__)
        return best if votes[best] > 0 else None


def ballots_of(
    landed: Mapping[CardTrack, float], old: CardTrack | None, cards: CardTracker, seen: Observation
) -> dict[CardTrack, Signs]:
    """For rival cards, each with its time of landing. `old` has been on top until now."""
    newest = max((t for track, t in landed.items() if track.card), default=-math.inf)
    covered_at = old.moved_at + TOGETHER_SECONDS if old else math.inf
    has_slipped = bool(old and old.most_corners and missing_corners(old, cards, seen))
    ballots = {}
    for track, t in landed.items():
        missing = missing_corners(track, cards, seen) if track.most_corners else 0
        ballots[track] = [
            (Sign.ANY, 1.0),
            (Sign.NEWEST, t > newest - TOGETHER_SECONDS),
            (Sign.FRESH, bool(track.corners) and t > seen.t - FRESH_SECONDS),
            (Sign.BESIDE, _beside(track, old) if t > landed.get(old or track, t) + TOGETHER_SECONDS else 0),
            (Sign.WAS_TOP, track is old),
            (Sign.STILL_SHOWS, track is old and bool(track.corners) and not missing),
            (Sign.LOST_A_CORNER, track is old and missing == 1),
            (Sign.WAS_BURIED, track.is_buried),
            (Sign.STIRRED, track.is_buried and len(track.corners) > 1 and track.moved_at > covered_at),
            (Sign.RESURFACED, track.is_buried and len(track.corners) > 1 and has_slipped),
            (Sign.UNSEEN, track.seen_at < seen.t),
            (Sign.ONE_CORNER, len(track.corners) > 0),
            (Sign.TWO_CORNERS, len(track.corners) > 1),
            (Sign.MISSING_ONE, missing == 1),
            (Sign.MISSING_BOTH, missing == 2),
            (Sign.NO_INDEX, not track.most_corners and track.card is None),
            (Sign.ON_BARE_TABLE, _bare_share(track, seen) if len(track.corners) == 1 else 0),
            *_by_outlines(track, seen),
            *_by_other_indices(track, cards),
        ]
    return ballots


def missing_corners(track: CardTrack, cards: CardTracker, seen: Observation) -> int:
    """How many of its two usual indices are in the open and do not show."""

    def shows(place: Place) -> bool:
        return any(
            abs(corner.place - place)
            < CORNER_REACH * (2 if corner.odds[track.likeliest] > 0.1 else corner.chance < SURE_INDEX)
            for corner in cards.corners
        )

    return sum(not seen.hides(place) and not shows(place) for place in cards.index_places(track))


def _beside(track: CardTrack, old: CardTrack | None) -> float:
    is_new = track.card and track.corners and not track.is_buried
    return min(abs(track.place - old.place) / OUTLINE_REACH, 1) ** 2 if old and is_new else 0


def _bare_share(track: CardTrack, seen: Observation) -> float:
    return max(1 - track.outline.share(seen.card_map, 0.8) - track.outline.share(seen.hidden, 0.8), 0)


def _by_outlines(track: CardTrack, seen: Observation) -> Iterator[tuple[Sign, float]]:
    for card in seen.cards:
        if abs((place := complex(*card.outline.xy) / CARD_LENGTH) - track.place) < OUTLINE_REACH:
            fit = math.sqrt(track.nearness(place, cmath.rect(1, card.outline.angle)))
            if card.face_up == track.face_up:
                yield Sign.OUTLINED, fit
            elif not track.corners:
                yield Sign.OUTLINED_OTHER_SIDE, fit
            if (track.corners or (track.card and not track.most_corners)) and card.odds.any():
                chance = float(card.odds[track.likeliest])
                yield Sign.FACE_AGREES, chance
                yield Sign.FACE_DISAGREES, float(card.odds.max()) - chance
                yield Sign.FACE_CHANGED, max(track.face_chance - chance, 0)


def _by_other_indices(track: CardTrack, cards: CardTracker) -> Iterator[tuple[Sign, float]]:
    own = cards.index_places(track) if track.corners else ()
    foreign = [
        corner
        for corner in cards.corners
        if cards.is_on_face(track, corner.place) and corner.chance > SURE_INDEX
        if track.card is None or corner.odds[track.likeliest] < 0.1
        if not any(abs(corner.place - place) < CORNER_REACH / 2 for place in own)
    ]
    if foreign:
        older = (each for each in cards.tracks if each.arrived_at < track.arrived_at)
        peeping = {id(corner) for each in older for corner in each.corners} if len(track.corners) > 1 else ()
        yield Sign.OVER_AN_INDEX if all(id(c) in peeping for c in foreign) else Sign.UNDER_AN_INDEX, 1.0
