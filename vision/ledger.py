"""Explains the piles' histories as moves. Cards are conserved; what is legal plays no part.

The recent past is explained afresh whenever more is seen, so a later sight can mend an earlier guess.
"""

from dataclasses import dataclass, replace

from referee.cards import Card, Player
from referee.events import Event, Face, Move, See, Turn
from vision.books import Books, Laid
from vision.piles import Pile, Showing
from vision.table import Table

# A lifted card is waited for this long before it counts as lost, and is still matched if it lands later.
FLIGHT_SECONDS, LONGEST_FLIGHT_SECONDS = 2.5, 7.0
# A card taken off the centre is given this long to land before it counts as back in a hidden place.
RETURN_SECONDS = 1.4
# Cards that both players turn onto the centre land within this time of each other.
TOGETHER_SECONDS = 1.5
# Two piles' times may disagree by this much.
SLACK_SECONDS = 0.2
HIDDEN_SECONDS, GLIMPSE_SECONDS = 0.5, 0.5
# Keeps events that follow from one another in order.
TICK = 0.002


@dataclass(frozen=True)
class Flight:
    """A card was on its pile until `last_seen`, and had left by `missed`."""

    source: Pile
    last_seen: float
    missed: float


class Ledger:
    """One pass over the showings that the books lack, up to `end`. Events name piles by their keys."""

    def __init__(self, table: Table, books: Books, now: float, end: float) -> None:
        self._table, self._layout, self._now = table, table.layout, now
        self.books = books.copy()
        self.events: list[Event] = []
        self.flights: dict[str, Flight] = {}  # by the id of the move
        self.unaccounted: list[Flight] = []  # cards that have left, and have not been seen to land
        self.surprises: list[float] = []  # when the table changed in a way that nothing explains
        self._from_nowhere: list[Move] = []
        self._waiting: set[Pile] = set()
        self._deferred: set[tuple[Showing, Showing]] = set()
        self._queue = [(s.since, s) for s in table.showings_after(books.entered) if self._was_played(s)]
        while self._queue and self._queue[0][0] < end:
            t, showing = self._queue.pop(0)
            if showing.pile not in self._waiting and self._account(showing, t):
                self.books.entered[showing.pile] = showing
        # The books can be closed here if no pile's history was left half told.
        self.is_balanced = not self._waiting and all(t == s.since for t, s in self._queue)

    def _was_played(self, showing: Showing) -> bool:
        """A card that was never seen let go may only have hovered, unless another then covered it."""
        if showing.released or self._now == float("inf") and not showing.following:
            return True
        if showing.following is None:
            # It may lie under a slapping hand.
            return showing.pile.covered and self._now - showing.until > HIDDEN_SECONDS
        elsewhere = (s for pile in self._table.piles if pile is not showing.pile for s in pile.showings[-3:])
        return not any(
            s.card == showing.card and s.since < showing.until + 2 and s.until > showing.until
            for s in elsewhere
        )

    def _account(self, now: Showing, t: float) -> bool:
        """Returns False if the showing must wait."""
        stack = self.books.stack(now.pile)
        depth = self._depth_of(now)
        if now.after_gap and depth != len(stack):
            self._believe(now, t)
        elif now.face or depth is not None:
            return self._uncover(now, t, depth or 0)
        elif origin := self._origin(now):
            if stack and self._layout.decks == 1 and self._defer(now, stack[-1], within=1):
                return False
            self._arrive(now, t, origin)
        elif self._is_turned_up(now.pile) or self._was_underneath(now):
            return self._uncover(now, t, 0)
        else:
            self._appear(now, t)
        return True

    def _depth_of(self, now: Showing) -> int | None:
        """How many cards the pile holds, if this one was in it already."""
        stack = self.books.stack(now.pile)
        if now.face or not stack:
            return None
        if now.card is None:
            touched = now.pile.visitors(stack[-1].showing.until - 0.3, now.since + 0.5)
            return None if touched else len(stack)  # only the light has changed
        alike = [n for n in range(len(stack), 0, -1) if stack[n - 1].card == now.card]
        if self._layout.decks == 1 or not alike:
            return alike[0] if alike else None
        # It may be the other copy, unless it lies just as before, or has been nudged with nothing under it.
        same = [n for n in alike if now.lies_like(stack[n - 1].showing)]
        if (
            not same
            and alike[0] == len(stack)
            and not now.pile.glimpsed(now.card, now.since)
            and not self._origin(now)
        ):
            self.unaccounted.append(Flight(now.pile, now.since, now.since))
            return len(stack)
        return same[0] if same else None

    def _is_turned_up(self, pile: Pile) -> bool:
        """Whether a new card on this pile is one of its own face-down cards."""
        return bool(pile.special or (pile.owner and not self._layout.discards))

    def _was_underneath(self, now: Showing) -> bool:
        stack = self.books.stack(now.pile)
        if now.pile not in self.books.unknown_below or len(stack) > 1:
            return False
        return not stack or self._destination(stack[-1], now, FLIGHT_SECONDS) is not None

    # Where a card came from.

    def _origin(self, now: Showing) -> Pile | None:
        """The pile whose top card this was, and where it has not been seen since."""
        options = []
        for pile, laid in self.books.tops():
            was = laid.showing
            if (
                now.card
                and laid.card == now.card
                and pile is not now.pile
                and was.until <= now.since + SLACK_SECONDS
            ):
                # With two decks it may be the other copy, so something must have happened there.
                reached = pile.visitors(was.until - 1, now.since + SLACK_SECONDS) and not was.following
                changed = was.following and not self._is_covered(was)
                if self._layout.decks == 1 or reached or changed:
                    options.append((not changed, pile.owner is None, pile))
        return min(options, key=lambda option: option[:2])[2] if options else None

    def _is_covered(self, was: Showing) -> bool:
        """Whether the pile's next sight is of a new card laid on this one."""
        after = was.following
        if (
            after is None
            or after.face
            or self._is_turned_up(was.pile)
            or was.pile in self.books.unknown_below
        ):
            return False
        return all(laid.card != after.card for laid in self.books.stack(was.pile)[:-1])

    def _arrive(self, now: Showing, t: float, source: Pile) -> None:
        laid = self.books.stack(source).pop()
        # Two readings of one card, in two places, bear each other out.
        sure = now.is_sure or (laid.sure and now.chance > 0.8)
        plain = (
            sure and now.released and not now.astray and self._left_plainly(source, laid.showing.following)
        )
        move = self._move(now, t, self._mover(now, source, laid), now.card, source.key, plain, sure)
        left = laid.showing.following
        self.flights[move.id] = Flight(source, laid.showing.until, min(left.since, t) if left else t)

    def _left_plainly(self, source: Pile, left: Showing | None) -> bool:
        """Whether the source looks as it should without its top card."""
        below = self.books.stack(source)
        if left is None:
            return source.owner is not None and self._layout.decks == 1
        if source in self.books.unknown_below or self._is_turned_up(source):
            return left.face is not Face.EMPTY or source.owner is not None
        if source.owner is None and left.face is None and not left.released:
            return False
        return left.card == below[-1].card if below else left.face is Face.EMPTY

    def _mover(self, now: Showing, source: Pile, laid: Laid) -> Player:
        owner, hand = source.owner or now.pile.owner or laid.player, now.pile.nearest_hand(now.since)
        if hand and source.owner and hand is not owner:
            # A card counts as taken by the other player only if its owner's hand was at neither end.
            took = source.visitors(laid.showing.until - 1, now.since) == {hand}
            if took and owner not in now.pile.visitors(now.since - 0.5, now.since + 0.5):
                return hand
        return owner or self._player_at(now)

    def _player_at(self, now: Showing) -> Player:
        nearby = sorted(now.pile.visitors(now.since - 1, now.since + 1))
        return now.pile.nearest_hand(now.since) or now.pile.owner or (nearby[0] if nearby else Player.A)

    def _appear(self, now: Showing, t: float) -> None:
        """A card that was on no pile's top."""
        pile, player = now.pile, self._player_at(now)
        paired = self._has_partner(now)
        if self._dig_out(now, t) or self._mend_misreading(now, t, player):
            return
        if not paired and self._turn_unseen(now, t, player):
            return
        hands = pile.visitors(now.since - 0.2, now.since + 0.3)
        plain = now.is_sure and now.released and not now.astray and player in hands
        plain &= len(hands) == 1 and pile.owner in (None, player) if self._layout.discards else paired
        self._from_nowhere.append(
            self._move(now, t, player, now.card, self._layout.hidden_source, plain, now.is_sure)
        )

    def _has_partner(self, now: Showing) -> bool:
        """Whether a card from nowhere lands on another centre pile at about the same time."""
        before = any(
            m.target != now.pile.key and now.since - m.t < TOGETHER_SECONDS for m in self._from_nowhere
        )
        return before or any(
            t - now.since < TOGETHER_SECONDS
            and s.pile is not now.pile
            and not (s.pile.owner or s.face or self.books.holds(s.card))
            for t, s in self._queue
        )

    def _dig_out(self, now: Showing, t: float) -> bool:
        """With one deck, a card known to lie deep in a pile can only have come from there."""
        for pile, top in self.books.tops() if self._layout.decks == 1 and now.card else ():
            stack = self.books.stack(pile)
            for laid in stack[:-1]:
                if laid.card == now.card and pile.owner:
                    stack.remove(laid)
                    sure = laid.sure and now.is_sure
                    self._move(
                        now, t, pile.owner, now.card, pile.key, sure and top.showing.until > now.since, sure
                    )
                    return True
        return False

    def _mend_misreading(self, now: Showing, t: float, player: Player) -> bool:
        """If just one of the player's cards has gone and turns up nowhere, this is it, misread at one end."""
        gone = [
            pile
            for pile, laid in self.books.tops()
            if pile.owner is player
            and (left := laid.showing.following)
            and not self._is_covered(laid.showing)
            if laid.showing.until < now.since and left.since < now.since + FLIGHT_SECONDS
            if now.resembles(laid.showing) and not self._destination(laid, left, FLIGHT_SECONDS)
        ]
        if len(gone) == 1:
            laid = self.books.stack(gone[0]).pop()
            clearer = now.card if laid.card is None or (now.is_sure and not laid.sure) else laid.card
            self._move(now, t, player, clearer, gone[0].key, plain=False, sure=False)
        return len(gone) == 1

    def _turn_unseen(self, now: Showing, t: float, player: Player) -> bool:
        """A face-down card may be turned up and played in one movement."""
        for pile in self._table.row(player) if self._layout.dealt else ():
            last = self.books.entered.get(pile)
            face_down = last is not None and last.face is not Face.EMPTY and not self.books.stack(pile)
            if face_down and player in pile.visitors(now.since - 1.5, now.since):
                self.events.append(Turn(t - TICK, player, now.card, pile.key, id=f"{now.id}t", doubtful=True))
                self._move(now, t, player, now.card, pile.key, plain=False, sure=now.is_sure)
                return True
        return False

    # Where a card went.

    def _uncover(self, now: Showing, t: float, depth: int) -> bool:
        """All but `depth` of the pile's face-up cards have gone."""
        pile, stack = now.pile, self.books.stack(now.pile)
        if pile.owner is None and len(stack) > 1 and not depth:
            self._believe(now, t)  # the whole pile was carried off
            return True
        if pile.owner is None and 0 < depth < len(stack) and self._is_glimpse(now, depth):
            return True
        while len(stack) > depth:
            laid = stack[-1]
            if self._defer(
                now, laid, LONGEST_FLIGHT_SECONDS if self._layout.decks == 1 else FLIGHT_SECONDS + 1
            ):
                return False
            if self._now - now.since < (FLIGHT_SECONDS if pile.owner else RETURN_SECONDS):
                self.unaccounted.append(Flight(pile, laid.showing.until, self._now))
                self._waiting.add(pile)
                return False
            t = max(t, self._lose(stack.pop(), now) + TICK)
        doubtful = not (now.face or now.is_sure)
        if depth:
            stack[-1] = replace(stack[-1], showing=now, sure=stack[-1].sure or now.is_sure)
            return True
        if not now.face:
            stack.append(Laid(now.card, now, pile.owner, now.is_sure))
        if not now.face and pile.owner and self._is_turned_up(pile):
            self.events.append(
                Turn(t, pile.owner, now.card, pile.key, id=now.id, doubtful=doubtful, confidence=now.chance)
            )
        else:
            self.events.append(See(t, pile.key, now.face or now.card, id=now.id, doubtful=doubtful))
        if now.face is Face.EMPTY:
            self.books.unknown_below.discard(pile)
        return True

    def _is_glimpse(self, now: Showing, depth: int) -> bool:
        """An old card in a heap can pass for its top, most easily while a new one is coming down."""
        stack = self.books.stack(now.pile)
        if self._destination(stack[-1], now, FLIGHT_SECONDS) not in (None, now.following):
            return False
        return len(stack) - depth > 1 or (
            now.following is not None and now.until - now.since < GLIMPSE_SECONDS
        )

    def _defer(self, now: Showing, laid: Laid, within: float) -> bool:
        """Puts a showing off until the card that left its pile has landed, if it does."""
        later = self._destination(laid, now, within) or (self._lookalike(laid, now) if within > 1 else None)
        if later is None or (now, later) in self._deferred:
            return False
        self._deferred.add((now, later))
        if later.pile is now.pile:  # it was only lifted, and put back
            self._queue = [
                (t, s) for t, s in self._queue if s.pile is not now.pile or s.number >= later.number
            ]
            return True
        # The pile's own later showings must keep their order.
        landing = next(t for t, s in self._queue if s is later)
        held = [now, *(s for t, s in self._queue if s.pile is now.pile and t <= landing)]
        rest = [(t, s) for t, s in self._queue if s not in held]
        self._queue = sorted(
            rest + [(landing + TICK * n, s) for n, s in enumerate(held, 1)], key=lambda entry: entry[0]
        )
        return True

    def _destination(self, laid: Laid, left: Showing, within: float) -> Showing | None:
        for t, later in self._queue:
            if t > left.since + within:
                break
            if laid.card and later.card == laid.card and later.since > laid.showing.until - SLACK_SECONDS:
                return later
        return None

    def _lookalike(self, laid: Laid, left: Showing) -> Showing | None:
        """A card about to land from nowhere that could be this one."""
        for t, later in self._queue:
            fresh = not (later.face or self.books.holds(later.card) or self._is_turned_up(later.pile))
            if (
                fresh
                and t < left.since + FLIGHT_SECONDS
                and later.pile is not left.pile
                and later.resembles(laid.showing)
            ):
                return later
        return None

    def _lose(self, laid: Laid, now: Showing) -> float:
        """Accounts for a card that has gone and was never on top again. Returns when it must have landed."""
        pile, last_seen = now.pile, laid.showing.until
        if pile.owner is None or (self._layout.discards and not self._cover(laid, pile.owner, now)):
            if pile.special or (pile.owner and not laid.showing.number):
                self.surprises.append(now.since)
                return last_seen
            player = pile.owner or pile.nearest_hand(last_seen) or laid.player or self._player_at(now)
            plain = (
                laid.sure
                and laid.showing.released
                and self._layout.discards
                and self._left_plainly(pile, now)
            )
            t = min(now.since + 0.3, now.following.since - 2 * TICK) if now.following else now.since + 0.3
            hidden = self._layout.hidden_source
            self.events.append(
                Move(
                    t,
                    player,
                    laid.card,
                    pile.key,
                    hidden,
                    id=f"{laid.showing.id}b",
                    doubtful=not plain or bool(pile.owner),
                )
            )
            return t
        if cover := self._cover(laid, pile.owner, now):
            t = max(cover.since - 0.25, min(last_seen + TICK, cover.since - TICK))
            stack = self.books.stack(cover.pile)
            above = sum(each.showing.since >= cover.since for each in stack)
            stack.insert(len(stack) - above, replace(laid, player=pile.owner, sure=False))
            self.events.append(
                Move(
                    t,
                    pile.owner,
                    laid.card,
                    pile.key,
                    cover.pile.key,
                    id=f"{laid.showing.id}c",
                    doubtful=True,
                    confidence=0.5,
                )
            )
            return t
        self.unaccounted.append(Flight(pile, last_seen, now.since + FLIGHT_SECONDS))
        self.surprises.append(now.since)
        return last_seen

    def _cover(self, laid: Laid, player: Player, left: Showing) -> Showing | None:
        """The card that landed on this one in the centre, before it could be seen."""
        last_seen, options = laid.showing.until, []
        for pile in self._table.centre:
            glimpsed = pile.glimpsed(laid.card, last_seen)
            for showing in pile.showings[-12:]:
                if last_seen < showing.since < left.since + FLIGHT_SECONDS and not showing.face:
                    reach = [
                        v.distance
                        for v in pile.visits
                        if v.player is player and last_seen < v.t < showing.since + 0.1
                    ]
                    if glimpsed or reach:
                        options.append((not glimpsed, min(reach, default=1), showing.since, showing))
        return min(options, key=lambda option: option[:3])[3] if options else None

    def _believe(self, now: Showing, t: float) -> None:
        """Takes the pile as it now is, with no story of how it came to be so."""
        self.books.stacks[now.pile] = [] if now.face else [Laid(now.card, now, now.pile.owner, now.is_sure)]
        (self.books.unknown_below.discard if now.face else self.books.unknown_below.add)(now.pile)
        doubtful = not (now.face or now.is_sure)
        self.events.append(See(t, now.pile.key, now.face or now.card, id=now.id, doubtful=doubtful))

    def _move(
        self, now: Showing, t: float, player: Player, card: Card | None, source: str, plain: bool, sure: bool
    ) -> Move:
        self.books.stack(now.pile).append(Laid(card, now, player, sure))
        move = Move(
            t, player, card, source, now.pile.key, id=now.id, doubtful=not plain, confidence=now.chance
        )
        self.events.append(move)
        return move
