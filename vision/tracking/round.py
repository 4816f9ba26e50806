"""One round on one layout: from sightings to named events."""

from dataclasses import replace

from referee.events import Event, Face, Handle, Move, See, Slap, Turn
from referee.game import Layout
from vision.table.sighting import Sighting
from vision.tracking.books import Books, opening_events
from vision.tracking.clues import LONGEST_FLIGHT_SECONDS
from vision.tracking.doubts import confirmations, with_doubts
from vision.tracking.gestures import Gestures
from vision.tracking.ledger import Ledger
from vision.tracking.piles import GLIMPSE_SECONDS, Pile, Showing
from vision.tracking.rests import Rest, Rests
from vision.tracking.seating import Fit
from vision.tracking.table import STRAY_SECONDS, Table

# With no news, the recent past is explained again this often, since waits run out.
REVIEW_SECONDS = 0.4
# What is older than this is final, so that a long game costs no more than a short one.
OPEN_SECONDS = LONGEST_FLIGHT_SECONDS + 2
# A heap that has been gone this long was really lifted; after the second time, it is not coming back.
SWEPT_SECONDS, GATHERING_SECONDS = 0.7, 5.0
LOST_SURPRISES, LOST_SECONDS = 5, 5.0


class Round:
    def __init__(self, layout: Layout, fit: Fit, t: float) -> None:
        self.table = Table(layout, fit, t)
        self._rests = Rests(self.table)
        self._gestures: dict[str, Event] = {}
        self.books = Books.opened(self.table)
        self._closed_books: Books | None = None
        self._final: list[Event] = []
        self._names: dict[str, str] = {}
        self._named_final: dict[str, Event] = {}
        self._recent: list[Event] = []
        self._confirmed: dict[str, See] = {}  # by the id of the move
        self._old_surprises: list[float] = []
        self.surprises: list[float] = []
        self._reviewed = self._closed_at = -float("inf")

    def update(self, sighting: Sighting) -> bool:
        """Returns whether the events may have changed."""
        news = self.table.update(sighting)
        self._rests.update(sighting)
        news |= any(rest.end == sighting.t and rest.seconds < 0.7 for rest in list(self._rests.all)[-2:])
        if not news and sighting.t - self._reviewed < REVIEW_SECONDS:
            return False
        self._reviewed = sighting.t
        self._look_for_sweep()
        self._close_old_books(sighting.t)
        self._review(float("inf") if self.is_over else sighting.t)
        return True

    def slapping(self) -> list[Rest]:
        return [rest for rest in self._rests.all if rest.id in self._gestures]

    def reconsider(self) -> None:
        """A rest has been timed more exactly."""
        self._review(self._reviewed)

    def finish(self) -> None:
        self._review(float("inf"))

    @property
    def is_over(self) -> bool:
        """The cards are being gathered, or the piles can no longer be followed."""
        return self.lost_at is not None or self._reviewed - self.table.closed_at > GATHERING_SECONDS

    @property
    def lost_at(self) -> float | None:
        """When a run of unexplained changes began."""
        recent = [t for t in self.surprises if t > self._reviewed - LOST_SECONDS]
        return min(recent) if len(recent) >= LOST_SURPRISES else None

    @property
    def is_proven(self) -> bool:
        """Something has happened that only happens in a game, so the layout was rightly found."""
        keys = {pile.key: pile for pile in self.table.piles}
        moves = [event for event in self._final + self._recent if isinstance(event, Move)]
        played = [move for move in moves if move.target in keys and keys[move.target].owner is None]
        if self.table.layout.discards:
            return len(moves) > self.table.joined
        slapped = any(isinstance(event, Slap) for event in self._gestures.values())
        # Rows that are still being dealt can pass for a centre, but no card goes from one row to the other.
        from_a_row = any(move.source in keys and keys[move.source].owner for move in played)
        return from_a_row or slapped if self.table.joined else bool(played)

    @property
    def may_be_slapped(self) -> bool:
        """A hand has lately come to rest on a centre pile."""
        return any(
            rest.end > self._reviewed - 1 and rest.start > self._reviewed - 3 for rest in self._rests.all
        )

    @property
    def has_moves(self) -> bool:
        return any(isinstance(event, Move) for event in self._final + self._recent)

    @property
    def is_still_being_dealt(self) -> bool:
        """A card has been turned up where there was no pile."""
        turned = {event.pile for event in self._recent if isinstance(event, Turn)}
        return any(pile.key in turned and pile.showings[0].face is Face.EMPTY for pile in self.table.piles)

    def events(self, names: dict[str, str], prefix: str) -> dict[str, Event]:
        """The whole round so far, by id, with the piles' public names."""
        if names != self._names:
            self._names, self._named_final = names, {}
        for event in self._final[len(self._named_final) :]:
            self._named_final[prefix + event.id] = _named(event, names, prefix)
        others = [
            *opening_events(self.table, names),
            *self._recent,
            *self._confirmed.values(),
            *self._gestures.values(),
        ]
        return self._named_final | {prefix + event.id: _named(event, names, prefix) for event in others}

    def _review(self, now: float) -> None:
        ledger = Ledger(self.table, self._closed_books or Books.opened(self.table), now, end=float("inf"))
        self.books, self.surprises = ledger.books, self._old_surprises + ledger.surprises
        earlier = [event for event in self._final[-20:] if isinstance(event, Move)]
        self._recent = with_doubts(self.table, ledger, earlier, self.surprises)
        self._confirmed = confirmations(self.table, self._recent)
        moves = sorted(earlier + [e for e in self._recent if isinstance(e, Move)], key=lambda move: move.t)
        # Gestures older than the open books are final too.
        settled = self._reviewed - OPEN_SECONDS / 2
        self._gestures = {name: event for name, event in self._gestures.items() if event.t < settled}
        self._gestures |= {
            e.id: e for e in Gestures(self.table, self._rests, ledger, moves).events() if e.t >= settled
        }

    def _close_old_books(self, now: float) -> None:
        if now - self._closed_at < OPEN_SECONDS / 2:
            return
        end = now - OPEN_SECONDS
        ledger = Ledger(self.table, self._closed_books or Books.opened(self.table), now, end)
        if ledger.is_balanced and ledger.events:
            told = {event.id: event for event in self._recent}
            self._final += [told.get(event.id, event) for event in ledger.events]
            self._final += [self._confirmed[e.id] for e in ledger.events if e.id in self._confirmed]
            self._old_surprises = self._old_surprises[-LOST_SURPRISES:] + ledger.surprises
            self._closed_books = ledger.books
            self.table.forget_before(end)
        self._closed_at = now if ledger.is_balanced else now - OPEN_SECONDS / 2 + 1

    def _look_for_sweep(self) -> None:
        """A heap that leaves the centre is being gathered, unless it comes back as it was."""
        self.table.closed_at = float("inf")
        for pile in self.table.centre if not self.table.layout.centre_clears else ():
            blanks = (s for s in pile.showings[1:] if s.face and not _is_a_passing_back(s))
            gone = next((s for s in blanks if self.table.was_a_heap(s)), None)
            if gone is None:
                continue
            before = [s for s in pile.showings if s.number < gone.number and not s.face and s.released]
            top = next((s for s in reversed(before) if s.seconds > GLIMPSE_SECONDS), before[-1])
            if pile.top is not gone and pile.top.card == top.card and pile.top.number > gone.number:
                self._note_handling(pile, top, gone)
            else:
                self.table.closed_at = min(self.table.closed_at, top.until)

    def _note_handling(self, pile: Pile, top: Showing, gone: Showing) -> None:
        hands = pile.visitors(top.until - 0.3, gone.since)
        if hands and gone.face is Face.EMPTY:
            doubtful = len(hands) > 1 or pile.top.since - top.until < SWEPT_SECONDS
            self._final.append(
                Handle(top.until + 0.2, min(hands), pile.key, id=f"{gone.id}h", doubtful=doubtful)
            )
        top.until, top.seen = pile.top.until, pile.top.seen
        del pile.showings[pile.showings.index(top) + 1 :]


def _is_a_passing_back(showing: Showing) -> bool:
    """A spit card is face down until just before it lands."""
    return showing.face is Face.DOWN and showing.seconds < STRAY_SECONDS


def _named(event: Event, names: dict[str, str], prefix: str) -> Event:
    if isinstance(event, Move):
        source, target = (names.get(pile, pile) for pile in (event.source, event.target))
        return replace(event, id=prefix + event.id, source=source, target=target)
    if isinstance(event, Turn | See | Slap | Handle):
        return replace(event, id=prefix + event.id, pile=names[event.pile])
    return replace(event, id=prefix + event.id)
