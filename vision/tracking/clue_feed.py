"""Turns tracks into clues, in the order in which things happened."""

import math

from referee.layout import Layout
from vision.table.hand_tracks import Visit
from vision.table.observation import Observation, Touchdown
from vision.table.showings import Showing, Shown
from vision.table.tracks import Tracks
from vision.tracking.clues import A_WHILE, SURE, Change, Clue, Gap, Tick, Touch, change_of, touch_of
from vision.tracking.hand_model import Doing, chances
from vision.tracking.ring import SeatFinder
from vision.tracking.seating import Scene, Spot
from vision.tracking.showing_model import chance_lying

# A clue is settled once it is this old: nothing more will be learned of it, or come before it.
SETTLED_SECONDS = 1.5
# A card that shows late is weighed before whatever was noticed this long before it.
BACKDATING_SECONDS = 0.9
TICK_SECONDS = 0.25
# Unsettled clues are looked at again this often, and whenever there is a new one.
REFRESH_SECONDS = 0.09
# A hand that has not been timed from the frames by now never will be.
TIMING_SECONDS = 1.0
# A visit is a clue if it is this likely to be a slap, or to be a draw.
WORTH_WEIGHING = 0.05
# In card lengths: a pile this near the middle of them all may be in the centre.
CENTRAL = 2.0
OUT_OF_VIEW = "the cards were played out of the picture"


class ClueFeed:
    def __init__(self, layout: Layout, swap_sides: bool) -> None:
        self.tracks = Tracks()
        self.seats = SeatFinder(layout.players, swap_sides)
        #: What a hand at a face or at a back may be doing, that matters in this game.
        self.doings = {Shown.FACE: Doing.SLAPPING} if layout.slaps else {}
        self.doings |= {Shown.BACK: Doing.FETCHING} if layout.stock else {}
        self._has_twins, self._has_rows = layout.decks > 1, layout.player_piles > 0
        self._growing: dict[Showing | Visit, Change | Touch | None] = {}
        self._fixed: list[Tick | Gap] = []
        self._scene: Scene | None = None
        self._face_seen_at: float | None = None
        self._told_until: float | None = None  # that play is out of view
        self._ticked_at = self._refreshed_at = self.t = -math.inf

    def add(self, seen: Observation) -> bool:
        """Returns whether any clue is new, or may have changed."""
        tracks, last, self.t = self.tracks, self.tracks.last, seen.t
        if seen.from_last_plane:
            self.seats.carry(seen.from_before)
        elif last is None or last.plane != seen.plane:
            self.seats.forget()
        if last is None or tracks.is_broken_by(seen):
            self._ticked_at = seen.t - TICK_SECONDS / 2
        if seen.blind_since is not None:
            is_elsewhere = last is not None and last.plane != seen.plane
            self._fixed.append(Gap(seen.blind_since, seen.t, seen.blind_cause, is_elsewhere))
        tracks.update(seen)
        self._note_play_out_of_view(seen)
        self.seats.note(tracks)
        self._growing |= dict.fromkeys([*tracks.showings, *tracks.visits])
        is_tick = seen.t - self._ticked_at >= TICK_SECONDS
        if is_tick or not self.seats.seats:
            self.seats.settle(tracks)
        if is_tick:
            self._ticked_at = seen.t
            self._fixed.append(Tick(seen.t, self._look_round()))
        is_due = is_tick or bool(tracks.showings) or seen.t - self._refreshed_at >= REFRESH_SECONDS
        self._refreshed_at = seen.t if is_due else self._refreshed_at
        return is_due

    def _note_play_out_of_view(self, seen: Observation) -> None:
        """With no face on the table, a hand that reaches out of the picture has taken the game with it."""
        if any(
            pile.has_cards and pile.is_on_table and pile.at_rest is Shown.FACE
            for pile in self.tracks.piles.piles
        ):
            if self._told_until:
                self._fixed.append(Gap(self._told_until, seen.t - TICK_SECONDS, OUT_OF_VIEW))
            self._face_seen_at, self._told_until = seen.t, None
        elif self._face_seen_at is not None and (self._told_until or self.tracks.hands.reaches_out(seen)):
            since = self._told_until or self._face_seen_at
            if seen.t - since > SETTLED_SECONDS:
                self._fixed.append(Gap(since, seen.t, OUT_OF_VIEW))
                self._told_until = seen.t

    def note_touchdown(self, touchdown: Touchdown) -> None:
        if visit := self.tracks.hands.note_touchdown(touchdown):
            self._growing[visit] = None

    def pending(self) -> list[Clue]:
        return sorted([*filter(None, map(self._snapshot, list(self._growing))), *self._fixed], key=_order)

    def take(self, until: float) -> list[Clue]:
        """The clues that come before then, which are settled."""
        taken: list[Clue] = [each for each in self._fixed if each.t <= until]
        self._fixed = [each for each in self._fixed if each.t > until]
        for each, old in list(self._growing.items()):
            t = (
                _order(old)
                if old
                else each.t
                if isinstance(each, Visit)
                else each.noticed - BACKDATING_SECONDS
            )
            if t <= until and not ((clue := self._snapshot(each, afresh=True)) and _order(clue) > until):
                taken += [clue] if clue else []
                del self._growing[each]
        return sorted(taken, key=_order)

    def _snapshot(self, each: Showing | Visit, afresh: bool = False) -> Change | Touch | None:
        """The same object for as long as it says much the same, unless it is asked for `afresh`."""
        old = self._growing[each]
        new: Change | Touch | None = None
        if isinstance(each, Showing):
            new = change_of(each, self.tracks, self.seats.seats, old if isinstance(old, Change) else None)
        elif self._is_worth_weighing(each):
            is_timed = each.is_timed or self.t - each.t > TIMING_SECONDS
            new = touch_of(each, self.tracks, self.seats.seats, is_timed)
        self._growing[each] = old if old and new and old.key == new.key and not afresh else new
        return self._growing[each]

    def _is_worth_weighing(self, visit: Visit) -> bool:
        if self._has_twins and visit.shown is Shown.FACE and not (visit.brought or visit.took):
            return True
        if Shown.FACE in self.doings and not self._has_rows and visit.may_bring_a_back:
            return True
        if self.doings.get(visit.shown) is Doing.SLAPPING:
            # The hand that lays the last card from a row may slap by staying down.
            may_claim = visit.is_timed or (self._has_rows and visit.brought and visit.outlying < CENTRAL)
            if (may_claim and visit.until - visit.t > A_WHILE) or (visit.is_timed and not visit.brought):
                return True
        return (
            visit.shown in self.doings
            and not visit.is_echo
            and chances(visit)[self.doings[visit.shown]] > WORTH_WEIGHING
        )

    def _look_round(self) -> Scene:
        seen, last = self.tracks.last, self._scene
        assert seen
        piles = (pile for pile in self.tracks.piles.piles if pile.has_cards)
        spots = [_spot(pile.showing, pile.is_on_table) for pile in piles if pile.showing]
        spots = [spot for spot in spots if spot.card or not spot.may_be_held]
        if (
            last is None
            or [spot.gist for spot in spots] != [spot.gist for spot in last.spots]
            or last.since != self.tracks.begun_at
        ):
            self._scene = Scene(
                tuple(spots),
                seen.corner / 2,
                self.seats.arm_axis,
                seen.mirrored,
                self.seats.given,
                self.tracks.begun_at,
            )
        assert self._scene
        return self._scene


def _order(clue: Clue) -> float:
    return max(clue.t, clue.noticed - BACKDATING_SECONDS) if isinstance(clue, Change) else clue.t


def _spot(showing: Showing, is_on_table: bool) -> Spot:
    is_face, is_sure = showing.shown is Shown.FACE, showing.chance > SURE and showing.corners > 1
    return Spot(
        showing.pile,
        showing.place,
        showing.axis,
        showing.card,
        is_face,
        showing.is_heaped,
        is_sure,
        showing.since,
        # A pack is often in its owner's fingers.
        max(round(chance_lying(showing), 1), (is_on_table and not is_face) / 2),
    )
