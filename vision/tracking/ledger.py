"""Explains the piles' histories as moves. Cards are conserved; what is legal plays no part.

The recent past is explained afresh whenever more is seen, so a later sight can mend an earlier guess.
"""

import math
from dataclasses import replace

from referee.cards import Card, Player
from referee.events import Event, Face, Move, See, Turn
from vision.tracking.books import Books, Flight, Laid
from vision.tracking.clues import LONGEST_FLIGHT_SECONDS, TOGETHER_SECONDS, Burial, Clues, Queue
from vision.tracking.hovering import may_be_a_move, really_lay_there
from vision.tracking.piles import FLIGHT_SECONDS, GLIMPSE_SECONDS, SLACK_SECONDS, Pile, Showing
from vision.tracking.table import Table

# A card taken off the centre is given this long to land before it counts as back in a hidden place.
RETURN_SECONDS = 1.4
# Keeps events that follow from one another in order.
TICK = 0.002


class Ledger:
    """One pass over the showings that the books lack, up to `end`. Events name piles by their keys."""

    def __init__(self, table: Table, books: Books, now: float, end: float) -> None:
        self._layout, self._now = table.layout, now
        self._saw_deal = table.layout.dealt and not table.joined
        self.books = books.copy()
        self.events: list[Event] = []
        self.flights: dict[str, Flight] = {}  # by the id of the move
        self.unaccounted = self.books.unaccounted
        self.surprises: list[float] = []  # when the table changed in a way that nothing explains
        self.waiting_since = math.inf  # when the first card that has yet to land was last seen
        self._waiting: set[Pile] = set()
        self._deferred: set[tuple[Showing, Showing]] = set()
        self._queue: Queue = []
        for showing in table.showings_after(books.entered):
            if really_lay_there(showing, table, now):
                self._queue.append((showing.since, showing))
            elif showing.since < end and may_be_a_move(showing, table) and not books.holds(showing.card):
                self.unaccounted.append(Flight(showing.pile, showing.since, showing.since))
        self._clues = Clues(table, self.books, self._queue)
        while self._queue and self._queue[0][0] < end:
            t, showing = self._queue.pop(0)
            if showing.pile not in self._waiting and self._enter(showing, t):
                self.books.entered[showing.pile] = showing
        # The books can be closed here if no pile's history was left half told.
        self.is_balanced = not self._waiting and all(t == s.since for t, s in self._queue)

    def _enter(self, now: Showing, t: float) -> bool:
        """Returns False if the showing must wait."""
        clues, stack = self._clues, self.books.stack(now.pile)
        depth = clues.depth_of(now)
        if now.after_gap:
            self._believe(now, t)
        elif now.face or depth is not None:
            return self._uncover(now, t, depth or 0)
        elif origin := clues.origin(now):
            # The old top may have left unseen just before this card came.
            if stack and clues.one_deck and self._defer(now, clues.destination(stack[-1], now, 1, away=True)):
                return False
            self._arrive(now, t, origin)
        elif clues.turns_up(now.pile):
            moved_here = clues.had_nothing_to_turn(now) and self._turn_and_move(now, t, clues.player_at(now))
            return moved_here or self._uncover(now, t, 0)
        elif clues.was_underneath(now):
            return self._uncover(now, t, 0)
        else:
            self._appear(now, t)
        return True

    # A card has come.

    def _arrive(self, now: Showing, t: float, source: Pile) -> None:
        laid = self.books.stack(source).pop()
        left = laid.showing.following
        # Two readings of one card, in two places, bear each other out.
        sure = now.is_sure or bool(left and laid.sure and now.chance > 0.8 and now.seconds > GLIMPSE_SECONDS)
        went_home = left is not None and left.card == now.card and now.until < left.since + SLACK_SECONDS
        plain = sure and now.released and (went_home or self._clues.left_plainly(laid.showing, left))
        # It may only lie between the two piles, and have been put to the wrong one for a moment.
        if now.pile.owner and source.owner:
            plain = plain and laid.sure and (left is not None or now.seconds > GLIMPSE_SECONDS)
        plain = plain and not now.lies_like(laid.showing)
        player = self._clues.mover(now, source, laid)
        t = self._clues.laid_unseen(now, player, left) or t
        move = self._move(now, t, player, now.card, source.key, plain, sure)
        self.flights[move.id] = Flight(source, laid.showing.until, min(left.since, t) if left else t)

    def _appear(self, now: Showing, t: float) -> None:
        """A card that was on no pile's top."""
        clues, pile, player = self._clues, now.pile, self._clues.player_at(now)
        partners = [
            m for m in self.books.unpaired if m.target != pile.key and now.since - m.t < TOGETHER_SECONDS
        ]
        paired = not self._layout.discards and bool(partners or clues.has_partner(now))
        source = clues.misread_at(now, player)
        if buried := clues.buried(now):
            self._dig_out(now, t, *buried)
        elif source and not (paired and self.books.stack(source)[-1].card):
            self._mend(now, t, player, source)
        elif not paired and self.books.stack(pile) and not pile.visitors(now.since - 1, now.since + 1):
            self._believe(now, t)  # nobody touched the pile, so one of the two readings is wrong
        elif not paired and clues.may_predate_watching(now):
            self._believe(now, t)
            self.unaccounted.append(Flight(pile, t, t))
        elif paired or not self._turn_and_move(now, t, player):
            move = self._come_from_hiding(now, t, player, paired)
            self.books.unpaired[:] = [] if partners else [move]

    def _come_from_hiding(self, now: Showing, t: float, player: Player, paired: bool) -> Move:
        pile, hands = now.pile, now.pile.visitors(now.since - 0.2, now.since + 0.3)
        twin = any(laid.card == now.card for laid in self.books.stack(pile))
        plain = now.is_plain and not twin and player in hands
        plain &= len(hands) == 1 and pile.owner in (None, player) if self._layout.discards else paired
        plain &= not self._clues.may_be_dug_out(now, player)
        if not (paired or self._layout.discards):  # the other player's may have been covered at once
            self.unaccounted.append(Flight(pile, t, t))
        return self._move(now, t, player, now.card, self._layout.hidden_source, plain, now.is_sure)

    def _dig_out(self, now: Showing, t: float, source: Pile, laid: Laid) -> None:
        stack, sure = self.books.stack(source), laid.sure and now.is_sure
        stack.remove(laid)
        still_covered = stack[-1].showing.until > now.since or any(
            s.card == stack[-1].card and s.pile is source for _, s in self._queue
        )
        self._move(now, t, source.owner or Player.A, now.card, source.key, sure and still_covered, sure)

    def _mend(self, now: Showing, t: float, player: Player, source: Pile) -> None:
        laid = self.books.stack(source).pop()
        clearer = now.card if laid.card is None or (now.is_sure and not laid.sure) else laid.card
        self._move(now, t, player, clearer, source.key, plain=False, sure=False)
        self.unaccounted.append(Flight(source, laid.showing.until, t))

    def _turn_and_move(self, now: Showing, t: float, player: Player) -> bool:
        """A face-down card may be turned up and played in one movement."""
        found = self._clues.turned_at(now, player)
        if found:
            source, plain = found[0], found[1] and now.is_plain
            self.events.append(
                Turn(t - TICK, player, now.card, source.key, id=f"{now.id}t", doubtful=not plain)
            )
            self._move(now, t, player, now.card, source.key, plain, now.is_sure)
        return found is not None

    def _move(
        self, now: Showing, t: float, player: Player, card: Card | None, source: str, plain: bool, sure: bool
    ) -> Move:
        in_two_places = self._clues.one_deck and self.books.holds(card)
        mistimed = t > now.since + SLACK_SECONDS
        misplaced = now.astray or now.is_fleeting or now.after_murk
        doubtful = misplaced or in_two_places or mistimed or not plain
        self.books.stack(now.pile).append(Laid(card, now, player, sure))
        move = Move(
            t, player, card, source, now.pile.key, id=now.id, doubtful=doubtful, confidence=now.chance
        )
        self.events.append(move)
        return move

    # A card has gone.

    def _uncover(self, now: Showing, t: float, depth: int) -> bool:
        """All but `depth` of the pile's face-up cards have gone."""
        pile, stack = now.pile, self.books.stack(now.pile)
        if pile.owner is None and len(stack) > 1 and not depth:
            self._believe(now, t)  # the whole pile was carried off
            return True
        if pile.owner is None and 0 < depth < len(stack) and self._clues.is_glimpse(now, depth):
            return True
        while len(stack) > depth:
            landed = self._account_for(stack[-1], now)
            if landed is None:
                return False
            t = max(t, landed + TICK)
        if not depth:
            self._show(now, t)
            return True
        was_lifted = now.preceding is not None and now.preceding.face is Face.EMPTY
        if not (self._clues.one_deck or was_lifted or now.is_unmoved_since(stack[-1].showing)):
            # Its twin may have covered it.
            self.unaccounted.append(Flight(pile, now.since, now.since))
        stack[-1] = replace(stack[-1], showing=now, sure=stack[-1].sure or now.is_sure)
        return True

    def _account_for(self, laid: Laid, now: Showing) -> float | None:
        """Writes off a pile's top card and returns when it landed; or returns None, to wait for it."""
        clues, pile = self._clues, now.pile
        later = clues.destination(laid, now, LONGEST_FLIGHT_SECONDS if clues.one_deck else FLIGHT_SECONDS + 1)
        burial = clues.burial(laid, now)
        if burial and later and not clues.resurfaces(later, burial, pile.owner):
            burial = None
        if not (burial and later):
            if self._defer(
                now, later or (None if burial and burial.is_likely else clues.lookalike(laid, now))
            ):
                return None
            if self._now - now.since < (FLIGHT_SECONDS if pile.owner else RETURN_SECONDS):
                self.unaccounted.append(Flight(pile, laid.showing.until, self._now))
                self._waiting.add(pile)
                self.waiting_since = min(self.waiting_since, laid.showing.until)
                return None
        self.books.stack(pile).pop()
        if burial and pile.owner:
            return self._bury(laid, pile.owner, burial)
        if pile.owner and (clues.turns_up(pile) or not laid.showing.number):
            self.unaccounted.append(Flight(pile, laid.showing.until, now.since + FLIGHT_SECONDS))
            self.surprises.append(now.since)
            return laid.showing.until
        return self._return_to_hiding(laid, now)

    def _defer(self, now: Showing, later: Showing | None) -> bool:
        """Puts a showing off until the card that left its pile has landed, as `later`."""
        if later is None or (now, later) in self._deferred:
            return False
        self._deferred.add((now, later))
        if later.pile is now.pile:  # it was only lifted and put back, unless new cards came meanwhile
            between = [s for _, s in self._queue if s.pile is now.pile and s.number < later.number]
            own = [laid.card for laid in self.books.stack(now.pile)]
            if any(s.is_sure and s.card not in own for s in [now, *between]):
                return False
            self._queue[:] = [(t, s) for t, s in self._queue if s not in between]
            return True
        # The pile's own later showings must keep their order.
        landing = next(t for t, s in self._queue if s is later)
        held = [now, *(s for t, s in self._queue if s.pile is now.pile and t <= landing)]
        rest = [(t, s) for t, s in self._queue if s not in held]
        moved = [(landing + TICK * n, s) for n, s in enumerate(held, 1)]
        self._queue[:] = sorted(rest + moved, key=lambda entry: entry[0])
        return True

    def _bury(self, laid: Laid, player: Player, burial: Burial) -> float:
        source, target = laid.showing.pile, burial.cover.pile
        stack = self.books.stack(target)
        above = sum(each.showing.since >= burial.cover.since for each in stack)
        stack.insert(len(stack) - above, replace(laid, player=player, sure=False))
        name = f"{laid.showing.id}b"
        plain = burial.in_one_hand and laid.sure
        t = max(burial.t, burial.cover.since - 2 * TICK) if plain else burial.t
        self.events.append(Move(t, player, laid.card, source.key, target.key, id=name, doubtful=not plain))
        self.flights[name] = Flight(source, laid.showing.until, t)
        if not target.glimpsed(laid.card, laid.showing.until):  # it may as well be under another pile's card
            self.unaccounted.append(self.flights[name])
        return t

    def _return_to_hiding(self, laid: Laid, now: Showing) -> float:
        pile, name = now.pile, f"{laid.showing.id}b"
        player = (
            pile.owner or pile.nearest_hand(laid.showing.until) or laid.player or self._clues.player_at(now)
        )
        plain = (
            laid.sure
            and self._layout.discards
            and not pile.owner
            and self._clues.left_plainly(laid.showing, now)
        )
        t = min(now.since + 0.3, now.following.since - 2 * TICK) if now.following else now.since + 0.3
        self.events.append(
            Move(t, player, laid.card, pile.key, self._layout.hidden_source, id=name, doubtful=not plain)
        )
        return t

    # What lies there now.

    def _show(self, now: Showing, t: float) -> None:
        """The pile has no other face-up card that is known."""
        pile, doubtful = now.pile, not (now.face or now.is_sure)
        self.books.stacks[pile] = [] if now.face else [Laid(now.card, now, pile.owner, now.is_sure)]
        if now.face is Face.EMPTY:
            self.books.unknown_below.discard(pile)
        if pile.owner and self._clues.turns_up(pile) and not (now.face or now.after_gap):
            self._unsay_emptiness(now)
            self.events.append(
                Turn(t, pile.owner, now.card, pile.key, id=now.id, doubtful=doubtful, confidence=now.chance)
            )
        elif not (now.face is Face.EMPTY and pile.owner and self.books.backs_blend_in):
            self.events.append(See(t, pile.key, now.face or now.card, id=now.id, doubtful=doubtful))

    def _unsay_emptiness(self, turned: Showing) -> None:
        """A card turned up in a bare place shows that these backs look like the table, so counts must do."""
        bare = self.books.entered.get(turned.pile)
        if bare and bare.face is Face.EMPTY and turned.is_sure and self._saw_deal:
            self.events[:] = [event for event in self.events if event.id != bare.id]
            self.books.backs_blend_in = True

    def _believe(self, now: Showing, t: float) -> None:
        """Takes the pile as it now is, with no story of how it came to be so."""
        self.books.unknown_below.add(now.pile)
        self._show(now, t)
