"""One track for each pile: where it lies, which cards have landed on it, and which of them is on top."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from vision.detection.survey import Outline
from vision.table.card_tracks import LEAVING, NUDGE, CardTrack, CardTracker, outline_at
from vision.table.holding import is_by_a_hand, note_touches
from vision.table.observation import Observation, Place
from vision.table.showings import AWAY_SECONDS, Showing, Shown
from vision.table.top_card import TOGETHER_SECONDS, TopVote, ballots_of, missing_corners

# In card lengths, along a card and across it: another that lies within this is on the same pile.
PILE_REACH = 0.85, 0.56
# One that is still in the fingers must be this much nearer, or it may only be passing.
HELD_REACH = 0.6
# One that has been still this long, when another comes, is no part of a fan.
LYING_SECONDS = 0.2
# A pile that keeps moving for this long is in somebody's hand.
CARRIED_SECONDS = 0.4
# An empty place must be seen for the first before it is believed, and is remembered for the second.
BARE_SECONDS, REMEMBERED_SECONDS = 0.06, 30.0
# A pile in the open that shows no card for this long is no more.
UNSEEN_SECONDS = 0.5
MOST_CARDS = 14
# The vote is taken whenever other cards are in view, and this often besides.
VOTE_SECONDS = 0.2


@dataclass(eq=False)
class PileTrack:
    id: int
    place: Place
    cards: dict[CardTrack, tuple[float, Place]] = field(default_factory=dict)  # when and where each landed
    top: CardTrack | None = None
    showing: Showing | None = None
    outline: Outline | None = None  # of the top card
    at_rest: Shown | None = None  # what it last showed with no hand on it
    is_on_table: bool = False  # a card on it has been let go
    is_known: bool = False  # cards lie here, or did until the place was bared
    is_stale: bool = False  # it has not been seen since a break
    is_lost: bool = False  # it is in the open, and shows neither a card nor the table
    accounted_at: float = 0.0  # when it was last seen, or hidden
    covered_at: float = -math.inf  # when an arm last hid it, though no hand was found
    stirred_at: float = -math.inf  # when its top card last moved a little, as if its twin had landed
    carried_since: float | None = None
    bare_since: float | None = None
    look: object = None  # what was in view when its top card was last chosen
    voted_at: float = 0.0

    @property
    def has_cards(self) -> bool:
        return self.showing is not None and self.showing.shown is not Shown.BARE and not self.is_lost


class PileTracker:
    def __init__(self, cards: CardTracker, ids: Iterator[int], vote: TopVote) -> None:
        self.piles: list[PileTrack] = []
        self._cards, self._ids, self._vote = cards, ids, vote
        self._t = -math.inf

    def expect(self, piles: Iterable[PileTrack], t: float) -> None:
        """After a break, piles are looked for where they lay, and each shows anew."""
        self.piles = [
            replace(pile, cards={}, top=None, look=None, is_stale=True, accounted_at=t, bare_since=None)
            for pile in piles
            if pile.has_cards and pile.is_on_table
        ]

    def held(self, seconds: float) -> list[CardTrack]:
        """The cards that are in a hand, or in the air, and were seen within this time."""
        on_table = {pile.id for pile in self.piles if pile.is_on_table}
        return [
            track
            for track in self._cards.tracks
            if track.pile not in on_table and not track.is_let_go and self._t - track.seen_at <= seconds
        ]

    def update(self, seen: Observation) -> list[Showing]:
        """Takes the card tracks as they now are, and returns whatever piles have begun to show."""
        step, self._t = min(seen.t - self._t, 0.1), seen.t
        in_view = [track for track in self._cards.tracks if track.seen_at == seen.t and not track.is_double]
        note_touches(in_view, seen)
        for pile in self.piles:
            self._release(pile)
        for track in sorted(in_view, key=lambda track: -len(track.corners)):
            if track.pile is None:
                self._place(track)
        news = [showing for pile in self.piles if (showing := self._look_at(pile, seen, step))]
        self.piles = [pile for pile in self.piles if pile.cards or self._is_remembered(pile)]
        return news

    def _release(self, pile: PileTrack) -> None:
        """Lets go of the cards that have moved away, or turn out to be held."""
        top = pile.top
        if (
            top is None
            or top.is_let_go
            or any(each.is_let_go and each.seen_at == self._t for each in pile.cards)
        ):
            pile.carried_since = None
        elif top.moved_at == self._t:
            pile.carried_since = pile.carried_since or self._t
            if self._t - pile.carried_since >= CARRIED_SECONDS and len(pile.cards) > 1 and top.face_up:
                pile.is_on_table = pile.is_known = False
        for track, (_, place) in list(pile.cards.items()):
            way = abs(track.place - place)
            has_left = way > LEAVING or (way > NUDGE and self._nearest(track) is not pile)
            if track.is_double:
                self._discard(pile, track)
            elif has_left or (not pile.is_known and self._is_in_fan(track, None)):
                self._remove(pile, track)

    def _nearest(self, track: CardTrack) -> PileTrack | None:
        near = [pile for pile in self.piles if _reaches(pile, track)]
        return min(
            near, key=lambda pile: abs(pile.place - track.place) + (not pile.is_on_table) / 2, default=None
        )

    def _place(self, track: CardTrack) -> None:
        pile = self._nearest(track)
        if self._is_in_fan(track, pile) or not track.is_at_rest:
            return
        if pile is None:
            self.piles.append(pile := PileTrack(next(self._ids), track.place, accounted_at=self._t))
        pile.cards[track], track.pile = (track.arrived_at, track.place), pile.id
        for other in [
            each for each in self.piles if each is not pile and _is_in_column(each, track, self._t)
        ]:
            for each in other.cards:
                each.pile = pile.id
            pile.cards |= other.cards
            self.piles.remove(other)

    def _is_in_fan(self, track: CardTrack, pile: PileTrack | None) -> bool:
        """Faces that stay together off the table are a fan, even when it is then held over a pile."""
        on_table = {each.id for each in self.piles if each.is_known}
        is_over_pile = pile is not None and pile.is_known
        track.is_in_fan = (
            track.face_up
            and not track.is_let_go
            and any(
                other.face_up and other.card and other.card is not track.card and other.pile not in on_table
                and abs(other.place - track.place) < LEAVING and not other.is_let_go
                and other.seen_at > self._t - UNSEEN_SECONDS and other.seen_at > other.arrived_at
                and (other.is_in_fan or not (is_over_pile or other.seen_at - other.moved_at > LYING_SECONDS))
                for other in self._cards.tracks
            )
        )  # fmt: skip
        return track.is_in_fan

    def _remove(self, pile: PileTrack, track: CardTrack) -> None:
        del pile.cards[track]
        track.pile, track.is_buried = None, False
        pile.top = None if pile.top is track else pile.top

    def _discard(self, pile: PileTrack, track: CardTrack) -> None:
        self._remove(pile, track)
        self._cards.forget(track)

    def _look_at(self, pile: PileTrack, seen: Observation, step: float) -> Showing | None:
        before = pile.showing
        in_view = [track for track in pile.cards if track.seen_at == seen.t and track.is_at_rest]
        look = [(track, len(track.corners), track.detection) for track in in_view]
        if look != pile.look or seen.t - pile.voted_at > VOTE_SECONDS:
            pile.look, pile.voted_at = look, seen.t
            if top := self._top(pile, in_view, seen):
                self._crown(pile, top)
        if pile.top in in_view:
            self._note_top(pile, seen, step)
        elif not in_view:
            self._note_nothing(pile, seen, step)
        elif pile.top is None:
            pile.is_lost |= seen.t - pile.accounted_at > UNSEEN_SECONDS
        if pile.showing and (pile.showing.seconds_free or pile.showing.corners):
            pile.at_rest = pile.showing.shown
        if before and pile.showing is not before:
            before.is_over, pile.is_stale = True, False
            before.is_withdrawn = bool(pile.showing and (pile.showing.is_again or not pile.showing.corners))
        return pile.showing if pile.showing is not before else None

    def _top(self, pile: PileTrack, in_view: list[CardTrack], seen: Observation) -> CardTrack | None:
        """The last card to land, unless the picture plainly says otherwise."""
        old = pile.top
        if old and in_view == [old]:
            return old
        if old and old not in in_view and old.most_corners and missing_corners(old, self._cards, seen) == 2:
            pile.top = old = None
        if not in_view:
            return None
        rivals = in_view if old is None or old in in_view else [*in_view, old]
        landed = {track: max(pile.cards[track][0], track.arrived_at * (track.chance > 0)) for track in rivals}
        return self._vote.winner(ballots_of(landed, old, self._cards, seen), seen.t)

    def _crown(self, pile: PileTrack, top: CardTrack) -> None:
        if top is pile.top:
            return
        pile.top, landed = top, pile.cards[top][0]
        for track, (when, _) in list(pile.cards.items()):
            track.is_buried = track is not top
            is_gone = when > landed or not (track.card and top.face_up) or len(pile.cards) > MOST_CARDS
            if track.is_buried and track.seen_at < self._t and is_gone:
                self._discard(pile, track)

    def _note_top(self, pile: PileTrack, seen: Observation, step: float) -> None:
        top, showing = pile.top, pile.showing
        assert top
        is_free = top.touched_at < seen.t
        if showing is None or pile.is_stale or not showing.goes_on(top, seen.t, is_free):
            showing = pile.showing = _shown_anew(pile, top, seen.t)
            pile.place += (top.place - pile.place) / min(len(pile.cards), 3)
        if showing.card is None or top.card not in (None, showing.card):
            showing.trail = tuple(step for step in self._cards.trail_of(top) if step[0] <= showing.noticed)
        showing.see(top, seen.t, step, is_free, not is_by_a_hand(top, seen))
        showing.look_round(top, seen, self._cards.corners)
        if top.moved_at == seen.t > showing.noticed + AWAY_SECONDS:
            pile.stirred_at = seen.t
        showing.is_heaped = len(pile.cards) > 1
        pile.outline = top.outline if top.corners or top.detection is None else top.detection.outline
        pile.is_on_table |= top.is_let_go
        pile.is_known |= top.is_let_go
        pile.accounted_at, pile.bare_since, pile.is_lost = seen.t, None, False
        if top.is_let_go and len(top.trail) > 1:
            top.trail.clear()
            top.trail.append((top.arrived_at, top.place))

    def _note_nothing(self, pile: PileTrack, seen: Observation, step: float) -> None:
        showing = pile.showing
        place, axis = (
            showing.place if showing and showing.seconds_free else pile.place,
            showing.axis if showing else 1j,
        )
        outline = outline_at(place, axis)
        hidden = outline.share(seen.hidden, 0.8)
        if hidden > 0.3 or outline.share(seen.card_map, 0.8) > 0.15:
            pile.bare_since = None
            pile.accounted_at = seen.t if hidden > 0.05 else pile.accounted_at
            pile.covered_at = seen.t if hidden > 0.3 and not seen.hands else pile.covered_at
            pile.is_lost |= seen.t - pile.accounted_at > UNSEEN_SECONDS
            return
        pile.bare_since = seen.t if pile.bare_since is None else pile.bare_since
        if seen.t - pile.bare_since < BARE_SECONDS:
            return
        for track in list(pile.cards):
            self._discard(pile, track)
        if showing and showing.shown is not Shown.BARE:
            showing = Showing(
                pile.id,
                Shown.BARE,
                place,
                axis,
                seen.t,
                pile.bare_since,
                showing.until,
                seen.t,
                past=showing.past,
            )
            showing.is_first, pile.showing, pile.is_on_table = not pile.is_on_table, showing, False
        if showing:
            showing.until = seen.t
            showing.seconds_seen += step
            showing.seconds_free += step * (hidden == 0)

    def _is_remembered(self, pile: PileTrack) -> bool:
        showing = pile.showing
        if showing is None or showing.shown is not Shown.BARE:
            return showing is not None and self._t - pile.accounted_at < REMEMBERED_SECONDS
        return self._t - showing.noticed < (REMEMBERED_SECONDS if pile.is_known else UNSEEN_SECONDS)


def _shown_anew(pile: PileTrack, top: CardTrack, t: float) -> Showing:
    old, since = pile.showing, max(top.arrived_at, pile.cards[top][0])
    shown, after = Shown.FACE if top.face_up else Shown.BACK, old.until if old else -math.inf
    new = Showing(pile.id, shown, top.place, top.axis, t, since, after, t, is_first=not pile.is_on_table)
    if old is None:
        return new
    new.offset, new.past = abs(top.place - pile.place), old.past
    new.span_before = old.span if old.span and old.seconds_free else old.span_before
    new.is_again, new.covers_a_face = since < old.noticed - TOGETHER_SECONDS, old.card not in (None, top.card)
    # If the last top card is still there, then this one is not the old card of its name, but another.
    others = (each for each in pile.cards if each is not top and each.corners and each.is_at_rest)
    if new.is_again and any(each.card is old.card for each in others):
        new.since, new.is_again = t, False
    if new.covers_a_face and not new.is_again and new.since <= old.noticed and top.card and old.card:
        new.since = t if top.card.rank is old.card.rank else new.since  # one track has served for both
    if new.covers_a_face and not new.is_again:
        new.since = max(new.since, min(old.since + TOGETHER_SECONDS / 2, t))
    if top.card and old.card is top.card and old.until < t - AWAY_SECONDS:
        new.is_again = top.arrived_at <= old.noticed
    return new


def _reaches(pile: PileTrack, track: CardTrack) -> bool:
    place, scale = track.place, 1 if track.is_let_go else HELD_REACH
    steps = [(place - other.place) / other.axis / scale for other in pile.cards]
    is_on_a_card = any(math.hypot(step.real / PILE_REACH[0], step.imag / PILE_REACH[1]) < 1 for step in steps)
    return is_on_a_card or abs(place - pile.place) < PILE_REACH[1]


def _is_in_column(pile: PileTrack, track: CardTrack, t: float) -> bool:
    """A long column of faces that comes into view all at once is begun as several piles."""
    if pile.showing or not track.face_up or t - track.arrived_at > CARRIED_SECONDS:
        return False
    steps = ((each.place - track.place) / track.axis for each in pile.cards if each.face_up)
    return any(abs(step.real) < PILE_REACH[0] and abs(step.imag) < NUDGE for step in steps)
