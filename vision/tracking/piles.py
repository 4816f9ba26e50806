"""Each pile's history: what has shown on top of it, and when."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from referee.cards import Card, Player
from referee.events import Face
from vision.detection.marks import Mark
from vision.detection.survey import Outline
from vision.media.frames import Image
from vision.table.sighting import SeenCard, Sighting

# A back, a bare place or an unreadable face is believed after this long, since hands and blur mimic them.
PATIENCE_SECONDS = {Face.DOWN: 0.06, Face.EMPTY: 0.12, None: 0.9}
SURE_CHANCE = 0.9
# A pile that has been hidden this long may have changed, and changed back.
AWAY_SECONDS = 0.8
# A lifted card is waited for this long before it counts as lost.
FLIGHT_SECONDS = 2.5
# Two piles' times may disagree by this much.
SLACK_SECONDS = 0.2
# What shows for less than this may have been a trick of the light, or of a passing card.
GLIMPSE_SECONDS = 0.5
# A card in flight blurs a pile for fewer looks than this.
MURKY_LOOKS = 6
# No hand lays a card, lets go and takes it up again within this time.
FLEETING_SECONDS = 0.25
# A card that a hand stays on for this long has been played.
HELD_SECONDS = 2.5
# Fingertips this near a card's centre, in card lengths, may have it by the edge and hide none of it.
PINCH_REACH = 0.6


@dataclass(eq=False)
class Showing:
    """One spell during which a pile showed the same thing."""

    pile: "Pile"
    number: int
    since: float
    until: float
    face: Face | None = None  # None for a face-up card
    seen: SeenCard | None = None
    released: bool = True  # it has been seen with no hand on it
    after_gap: bool = False  # the camera was not watching when it came
    astray: bool = False  # it lies about as near another pile
    after_murk: bool = False  # something lay there before it, in plain view, that could not be made out
    touched_again: float = math.inf  # when fingers first came back to it
    looks_alone: int = 0  # how often it has been seen with no hand close by

    @property
    def card(self) -> Card | None:
        return self.seen.card if self.seen else None

    @property
    def chance(self) -> float:
        return self.seen.chance if self.seen else 0.0

    @property
    def is_sure(self) -> bool:
        """One corner alone may be a lasting misreading, or belong to the card underneath."""
        return self.seen is not None and self.seen.corners >= 2 and self.chance >= SURE_CHANCE

    @property
    def seconds(self) -> float:
        return self.until - self.since

    @property
    def is_plain(self) -> bool:
        return self.face is not None or (self.is_sure and self.released)

    @property
    def is_fleeting(self) -> bool:
        """The pile was soon as before, so the card may only have been carried over it."""
        before, after = self.preceding, self.following
        if before is None or after is None or after.since - self.since > FLEETING_SECONDS:
            return False
        return (before.card, before.face) == (after.card, after.face)

    @property
    def id(self) -> str:
        return f"{self.pile.key}.{self.number}"

    @property
    def following(self) -> "Showing | None":
        after = None
        for showing in reversed(self.pile.showings):
            if showing.number <= self.number:
                break
            after = showing
        return after

    @property
    def preceding(self) -> "Showing | None":
        return next((s for s in reversed(self.pile.showings) if s.number < self.number), None)

    def lies_like(self, other: "Showing") -> bool:
        return self.seen is not None and other.seen is not None and same_pose(self.seen, other.seen)

    def is_unmoved_since(self, other: "Showing") -> bool:
        return self.seen is not None and other.seen is not None and _is_unmoved(other.seen, self.seen)

    def resembles(self, other: "Showing") -> bool:
        """Whether one of the two could be a misreading of the other."""
        if self.card is None or other.card is None:
            return True
        # Two sure readings differ only by a slip of the rank or of the suit.
        return (
            not (self.is_sure and other.is_sure)
            or self.card.rank is other.card.rank
            or self.card.suit is other.card.suit
        )


@dataclass(frozen=True)
class Visit:
    """A player's fingers were at a pile."""

    player: Player
    t: float
    distance: float  # from the pile's centre, in card lengths


@dataclass(eq=False)
class Pile:
    key: str
    owner: Player | None  # None in the centre
    outline: Outline | None  # None for a place that has not been seen in use
    special: str | None = None  # one of the layout's face-up piles
    dealt_at: float | None = None  # how far across the table it was first seen, in card lengths
    showings: list[Showing] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    buried: list[tuple[float, Mark]] = field(default_factory=list)
    covered: bool = False
    twins: bool = False  # whether the same card can lie on itself
    murky_looks: int = 0  # since it last showed anything, at which it was neither covered nor bare
    _count: int = -1
    _followed: int = -1
    _settled: SeenCard | None = None
    _interrupted: bool = False
    _waiting: tuple[Face | None, float] | None = None

    @property
    def top(self) -> Showing:
        return self.showings[-1]

    @property
    def home(self) -> Image | None:
        """Where its cards have mostly lain. Unlike the outline, one wild card does not move it."""
        seen = [showing.seen for showing in self.showings[-7:] if showing.seen and showing.released]
        return np.median([each.outline.centre for each in seen], axis=0) if seen else None

    def visitors(self, start: float, end: float, within: float = math.inf) -> set[Player]:
        return {visit.player for visit in self.visits if start <= visit.t <= end and visit.distance < within}

    def recency(self, seen: SeenCard) -> tuple[float, ...]:
        """Of several uncovered cards in one heap, the top is a new one, or else the latest."""
        before = [s.number for s in self.showings[-30:] if s.card == seen.card and s.released]
        return seen.card is not None, before[-1] if before else math.inf, seen.since

    def note_visit(self, visit: Visit) -> None:
        self.visits.append(visit)
        if visit.distance < PINCH_REACH and visit.t > self.top.since + AWAY_SECONDS:
            self.top.touched_again = min(self.top.touched_again, visit.t)

    def glimpsed(self, card: Card | None, after: float) -> bool:
        """Whether this card's index has been read under the top card."""
        return any(t >= after and mark.card == card for t, mark in self.buried)

    def nearest_hand(self, t: float) -> Player | None:
        """Whose fingers were nearest as a card landed."""
        near = [visit for visit in self.visits if -0.15 <= visit.t - t <= 0.25]
        return (
            min(near, key=lambda visit: visit.distance + 2 * abs(visit.t - t - 0.04)).player if near else None
        )

    def begin(self, t: float, face: Face | None, seen: SeenCard | None = None) -> Showing:
        self._count += 1
        self.showings.append(Showing(self, self._count, t, t, face, seen, released=not (seen and seen.held)))
        self.top.after_murk, self.murky_looks = self.murky_looks >= MURKY_LOOKS, 0
        return self.top

    def interrupt(self) -> None:
        """The next sight begins a new showing, even of the same thing."""
        self._settled, self._interrupted = None, True

    def observe(self, sighting: Sighting, seen: SeenCard | None) -> bool:
        """Takes in what lies here now. Returns whether that is news."""
        if seen and seen is self._settled:
            self.top.until = sighting.t
            return False
        self.covered = self.outline is not None and sighting.covered(self.outline) > 0.25
        news, self._settled = False, None
        is_new = seen and seen.card and not (self.top.released and seen.card == self.top.card)
        if seen and is_new and sighting.is_near_fingers(seen, PINCH_REACH):
            seen = replace(seen, held=True)
        if self._interrupted:
            news = self._resume(sighting, seen)
        elif seen and seen.card:
            news = self._observe_card(sighting.t, seen)
        elif seen and not (seen.face_up and seen.held):
            news = self._observe_blank(sighting.t, None if seen.face_up else Face.DOWN, seen)
        elif not seen and (self.outline is None or sighting.is_bare(self.outline)):
            news = self._observe_blank(sighting.t, Face.EMPTY, None)
        else:
            self._waiting = None
            self.murky_looks += self.outline is not None and sighting.covered(self.outline) < 0.05
        if self.top.until == sighting.t and self.top.released:
            self.murky_looks = 0
        if seen and not seen.held and self._waiting is None and not self._interrupted:
            self._settled = seen
            if seen.corners > 1 or not seen.face_up:
                self._follow(seen)
        return news

    def _resume(self, sighting: Sighting, seen: SeenCard | None) -> bool:
        if seen and not seen.held:
            self.begin(sighting.t, None if seen.face_up else Face.DOWN, seen).after_gap = True
        elif not seen and (self.outline is None or sighting.is_bare(self.outline)):
            self.begin(sighting.t, Face.EMPTY).after_gap = True
        else:
            return False
        self._interrupted, self._waiting = False, None
        return True

    def _observe_card(self, t: float, seen: SeenCard) -> bool:
        self._waiting = None
        news = self._forget_hover(seen.card, None)
        top = self.top
        same = top.face is None and top.seen is not None and self._is_same_card(top, top.seen, seen)
        if same and top.seen and top.released and t - top.until > AWAY_SECONDS and top.seen.key != seen.key:
            # It may have been played and taken back while the pile was hidden.
            self.begin(max(seen.since, top.until), None, _better(top.seen, seen)).released = news = True
        elif same and top.seen:
            before = top.released, top.card, top.is_sure
            if not top.released and not same_pose(top.seen, seen):  # it was still on its way
                top.since = max(top.since, seen.since)
            if not (top.released and seen.held):
                top.seen = _better(top.seen, seen)
            top.released |= not seen.held or t - top.since > HELD_SECONDS
            news |= before != (top.released, top.card, top.is_sure)
        else:
            self.begin(max(seen.since, top.since + 1e-3, top.until if top.released else 0), None, seen)
            news = True
        self.top.until = t
        return news

    def _is_same_card(self, top: Showing, before: SeenCard, now: SeenCard) -> bool:
        if before.key == now.key:
            return True
        if before.card is None:  # an unread card that has lain still since is the one that is read now
            return now.since <= top.since + 0.2
        may_be_twin = self.twins and top.released and not now.held and not _is_unmoved(before, now)
        return before.card == now.card and not may_be_twin

    def _observe_blank(self, t: float, face: Face | None, seen: SeenCard | None) -> bool:
        top = self.top
        # A card that was read under the hand is still that card when it then reads badly.
        landed_as_top = bool(
            seen
            and top.seen
            and abs(seen.since - top.since) < 0.3
            and top.seen.outline.holds(seen.outline.centre, 0.5)
        )
        if top.face is face and (face is not None or top.card is None or landed_as_top):
            news = not top.released
            top.until, top.released, self._waiting = t, True, None
            return news
        if self._waiting is None or self._waiting[0] is not face:
            self._waiting = face, t
        since = self._waiting[1]
        if t - since < PATIENCE_SECONDS[face] * (4 if seen and seen.held else 1):
            return False
        if face is not Face.EMPTY or self.owner or not self._forget_hover(None, face):
            since = seen.since if seen and face is None else since
            self.begin(max(since, top.until + 1e-3), face, seen).released = True
        self.top.until, self._waiting = t, None
        return True

    def _forget_hover(self, card: Card | None, face: Face | None) -> bool:
        """A card that was never let go, and after which the pile looks as before, was never played."""
        earlier = next((n for n in reversed(range(len(self.showings))) if self.showings[n].released), None)
        if earlier is None or self.top.released:
            return False
        if (self.showings[earlier].card, self.showings[earlier].face) != (card, face):
            return False
        del self.showings[earlier + 1 :]
        return True

    def _follow(self, seen: SeenCard) -> None:
        if self.owner or self.outline is None or not seen.heaped:
            self.outline = seen.outline
        elif self._followed != seen.key:
            # A heap's top card may lie well off its middle.
            self.outline = replace(seen.outline, centre=(2 * self.outline.centre + seen.outline.centre) / 3)
        self._followed = seen.key


def same_pose(before: SeenCard, now: SeenCard, slack: float = 0.1) -> bool:
    near = math.dist(before.outline.centre, now.outline.centre) < slack * now.outline.length
    return near and abs(math.sin(before.outline.angle - now.outline.angle)) < 2 * slack


def _is_unmoved(before: SeenCard, now: SeenCard) -> bool:
    """Two corners place a card closely enough to tell it from a twin that is laid neatly on it."""
    return same_pose(before, now, 0.045 if min(before.corners, now.corners) > 1 else 0.1)


def _better(before: SeenCard, now: SeenCard) -> SeenCard:
    stronger = (now.corners, now.chance) >= (before.corners, before.chance)
    return (
        now if now.key == before.key or stronger else replace(now, odds=before.odds, corners=before.corners)
    )
