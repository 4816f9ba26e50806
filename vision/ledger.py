"""Explains the piles' histories as moves. Cards are conserved; what is legal plays no part.

The recent past is explained afresh whenever more is seen, so a later sight can mend an earlier guess.
"""

import math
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
HIDDEN_SECONDS, GLIMPSE_SECONDS, STRAY_SECONDS = 0.5, 0.5, 1.6
LAID_SECONDS = 0.3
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
        """A card that was never plainly let go may only have hovered, or strayed into view in a hand."""
        if showing.face or (showing.released and showing.is_sure):
            return True
        pile, before, after = showing.pile, showing.preceding, showing.following
        seconds = showing.until - showing.since
        others = [
            s
            for p in self._table.piles
            if p is not pile
            for s in p.showings[-12:]
            if s.card and s.card == showing.card
        ]
        came_from = any(s.since < showing.since and s.until > showing.since - FLIGHT_SECONDS for s in others)
        went_on = any(s.since < showing.until + 1 and s.until > showing.until + SLACK_SECONDS for s in others)
        if before and before.face is Face.DOWN and not came_from:
            return True  # it has just been turned up, and may be played without the hand ever leaving it
        if any(
            s.card == showing.card and s.released for s in pile.showings[-30:] if s.number < showing.number
        ) and not (came_from and pile.owner):
            return showing.released  # an old card, which may only be showing at the edge of a heap
        if came_from and seconds > LAID_SECONDS and (showing.released or (pile.owner and after)):
            return True
        if showing.released and seconds > (STRAY_SECONDS if after or pile.owner else GLIMPSE_SECONDS):
            return True
        if went_on and self._layout.decks == 1:
            return False
        if after is None:  # it may lie under a slapping hand
            return self._now == math.inf or (
                not pile.owner and pile.covered and self._now - showing.until > HIDDEN_SECONDS
            )
        # Otherwise it was played only if a new card then covered it.
        covered = not after.face and all(
            s.card != after.card for s in pile.showings[-30:] if s.number < showing.number
        )
        return covered and not went_on and (came_from or (pile.owner is None and not showing.released))

    def _account(self, now: Showing, t: float) -> bool:
        """Returns False if the showing must wait."""
        stack = self.books.stack(now.pile)
        depth = self._depth_of(now)
        if now.after_gap and depth != len(stack):
            self._believe(now, t)
        elif now.face or depth is not None:
            return self._uncover(now, t, depth or 0)
        elif origin := self._origin(now):
            if (
                stack
                and self._layout.decks == 1
                and self._defer(now, self._destination(stack[-1], now, 1, away=True))
            ):
                return False
            self._arrive(now, t, origin)
        elif self._is_from_another_pile(now) and self._turn_unseen(now, t, self._player_at(now)):
            pass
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

    def _is_from_another_pile(self, now: Showing) -> bool:
        """Whether a dealt pile had no face-down card on top to turn up."""
        stack, last = self.books.stack(now.pile), self.books.entered.get(now.pile)
        if stack:
            return self._is_turned_up(now.pile) and not self._destination(
                stack[-1], now, FLIGHT_SECONDS, away=True
            )
        return self._is_turned_up(now.pile) and (last is None or last.face is Face.EMPTY)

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
        """Whether the pile's next sight is of this card still, or of a new one laid on it."""
        after = was.following
        if after is None or after.face:
            return False
        if after.card == was.card:
            return True
        if self._is_turned_up(was.pile) or was.pile in self.books.unknown_below:
            return False
        return all(laid.card != after.card for laid in self.books.stack(was.pile)[:-1])

    def _arrive(self, now: Showing, t: float, source: Pile) -> None:
        laid = self.books.stack(source).pop()
        left = laid.showing.following
        # Two readings of one card, in two places, bear each other out.
        sure = now.is_sure or (laid.sure and now.chance > 0.8 and now.until - now.since > GLIMPSE_SECONDS)
        went_home = left is not None and left.card == now.card and now.until < left.since + SLACK_SECONDS
        plain = (
            sure
            and now.released
            and not now.astray
            and (went_home or self._left_plainly(source, left, now.card))
        )
        move = self._move(now, t, self._mover(now, source, laid), now.card, source.key, plain, sure)
        self.flights[move.id] = Flight(source, laid.showing.until, min(left.since, t) if left else t)

    def _left_plainly(self, source: Pile, left: Showing | None, card: Card | None) -> bool:
        """Whether the source looks as it should without this card."""
        below = self.books.stack(source)
        if left is None:
            return source.owner is not None and self._layout.decks == 1
        if left.card == card:
            return False
        if source in self.books.unknown_below or self._is_turned_up(source):
            return left.face is not Face.EMPTY or source.owner is not None
        if source.owner is None and not left.is_plain:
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
        if not paired and self.books.stack(pile) and not pile.visitors(now.since - 1, now.since + 1):
            self._believe(now, t)  # nobody touched the pile, so one of the two readings is wrong
            return
        if not paired and self._turn_unseen(now, t, player):
            return
        hands = pile.visitors(now.since - 0.2, now.since + 0.3)
        twin = any(laid.card == now.card for laid in self.books.stack(pile))
        plain = now.is_plain and not twin and not now.astray and player in hands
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
            and pile is not now.pile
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
        dwell = {}
        for pile in self._table.row(player) if self._layout.dealt else ():
            last = self.books.entered.get(pile)
            if last and last.face is not Face.EMPTY and not self.books.stack(pile) and pile is not now.pile:
                visits = [v for v in pile.visits if v.player is player and -1.5 < v.t - now.since < -0.1]
                dwell[pile] = sum(max(0.5 - visit.distance, 0) for visit in visits)
        source = max(dwell, key=dwell.__getitem__, default=None)
        if source is None or not dwell[source]:
            return False
        self.events.append(Turn(t - TICK, player, now.card, source.key, id=f"{now.id}t", doubtful=True))
        self._move(now, t, player, now.card, source.key, plain=False, sure=now.is_sure)
        return True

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
            later = self._destination(
                laid, now, LONGEST_FLIGHT_SECONDS if self._layout.decks == 1 else FLIGHT_SECONDS + 1
            )
            cover = self._cover(laid, now) if later is None or self._resurfaces(later, pile) else None
            if not (cover and later) and self._defer(now, later or self._lookalike(laid, now)):
                return False
            if not (cover and later) and self._now - now.since < (
                FLIGHT_SECONDS if pile.owner else RETURN_SECONDS
            ):
                self.unaccounted.append(Flight(pile, laid.showing.until, self._now))
                self._waiting.add(pile)
                return False
            t = max(t, self._lose(stack.pop(), now, cover) + TICK)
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
        if self._destination(stack[-1], now, FLIGHT_SECONDS, away=True):
            return False
        return len(stack) - depth > 1 or (
            now.following is not None and now.until - now.since < GLIMPSE_SECONDS
        )

    def _defer(self, now: Showing, later: Showing | None) -> bool:
        """Puts a showing off until the card that left its pile has landed, as `later`."""
        if later is None or (now, later) in self._deferred:
            return False
        self._deferred.add((now, later))
        between = [s for _, s in self._queue if s.pile is now.pile and s.number < later.number]
        if later.pile is now.pile:  # it was only lifted and put back, unless new cards came meanwhile
            own = [laid.card for laid in self.books.stack(now.pile)]
            if any(s.is_sure and s.card not in own for s in [now, *between]):
                return False
            self._queue = [(t, s) for t, s in self._queue if s not in between]
            return True
        # The pile's own later showings must keep their order.
        landing = next(t for t, s in self._queue if s is later)
        held = [now, *(s for t, s in self._queue if s.pile is now.pile and t <= landing)]
        rest = [(t, s) for t, s in self._queue if s not in held]
        moved = [(landing + TICK * n, s) for n, s in enumerate(held, 1)]
        self._queue = sorted(rest + moved, key=lambda entry: entry[0])
        return True

    def _destination(self, laid: Laid, left: Showing, within: float, away: bool = False) -> Showing | None:
        """The card's next showing; with `away`, on another pile."""
        for t, later in self._queue:
            if t > left.since + within:
                break
            if away and later.pile is left.pile:
                continue
            if laid.card and later.card == laid.card and later.since > laid.showing.until - SLACK_SECONDS:
                return later
        return None

    def _resurfaces(self, later: Showing, source: Pile) -> bool:
        """Whether a card came to the top of a centre pile with its owner's hand nowhere near."""
        return later.pile.owner is None and source.owner not in later.pile.visitors(
            later.since - 0.3, later.since + 0.3
        )

    def _lookalike(self, laid: Laid, left: Showing) -> Showing | None:
        """A card about to land from nowhere that could be this one."""
        turned = {s.card for _, s in self._queue if self._is_turned_up(s.pile)}
        for t, later in self._queue:
            fresh = not (
                later.face or self.books.holds(later.card) or later.card in turned or later.pile is left.pile
            )
            if (
                fresh
                and t < left.since + FLIGHT_SECONDS
                and self._player_at(later) is left.pile.owner
                and later.resembles(laid.showing)
            ):
                return later
        return None

    def _cover(self, laid: Laid, left: Showing) -> tuple[Showing, float] | None:
        """The card that landed on this one in the centre before it could be seen, and when this one landed."""
        last_seen, options = laid.showing.until, []
        for pile in self._table.centre if left.pile.owner else ():
            glimpsed = pile.glimpsed(laid.card, last_seen)
            for cover in pile.showings[-12:]:
                if last_seen < cover.since < left.since + FLIGHT_SECONDS and not cover.face:
                    visits = [
                        v
                        for v in pile.visits
                        if v.player is left.pile.owner and last_seen < v.t < cover.since + 0.1
                    ]
                    nearest = min((visit.distance for visit in visits), default=1.0)
                    landed = next((v.t for v in visits if v.distance < nearest + 0.12), cover.since - 0.25)
                    if glimpsed or visits:
                        t = min(max(landed, last_seen + TICK), cover.since - TICK)
                        options.append((not glimpsed, round(nearest, 1), cover.since, (cover, t)))
        return min(options, key=lambda option: option[:3])[3] if options else None

    def _lose(self, laid: Laid, now: Showing, covered: tuple[Showing, float] | None) -> float:
        """Accounts for a card that has gone and was not seen to land. Returns when it must have."""
        pile, last_seen, name = now.pile, laid.showing.until, f"{laid.showing.id}b"
        if covered and pile.owner:
            cover, t = covered
            stack = self.books.stack(cover.pile)
            above = sum(each.showing.since >= cover.since for each in stack)
            stack.insert(len(stack) - above, replace(laid, player=pile.owner, sure=False))
            self.events.append(
                Move(
                    t, pile.owner, laid.card, pile.key, cover.pile.key, id=name, doubtful=True, confidence=0.5
                )
            )
            return t
        if pile.owner and (self._is_turned_up(pile) or not laid.showing.number):
            self.unaccounted.append(Flight(pile, last_seen, now.since + FLIGHT_SECONDS))
            self.surprises.append(now.since)
            return last_seen
        player = pile.owner or pile.nearest_hand(last_seen) or laid.player or self._player_at(now)
        plain = (
            laid.sure
            and self._layout.discards
            and not pile.owner
            and now.is_plain
            and self._left_plainly(pile, now, laid.card)
        )
        t = min(now.since + 0.3, now.following.since - 2 * TICK) if now.following else now.since + 0.3
        self.events.append(
            Move(t, player, laid.card, pile.key, self._layout.hidden_source, id=name, doubtful=not plain)
        )
        return t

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
