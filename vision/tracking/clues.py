"""Where a card came from, and where one went, going by the books and the showings still to be entered."""

from dataclasses import dataclass

from referee.cards import Player
from referee.events import Face
from vision.tracking.books import Books, Laid
from vision.tracking.piles import FLIGHT_SECONDS, GLIMPSE_SECONDS, SLACK_SECONDS, Pile, Showing
from vision.tracking.table import Table

# A card that was held this long before landing is still matched with the pile that it left.
LONGEST_FLIGHT_SECONDS = 7.0
# A card that goes straight from one pile to another takes no longer than this.
DIRECT_FLIGHT_SECONDS = 1.3
# Nor does one that is carried by way of a second card.
TWO_CARD_FLIGHT_SECONDS = 1.8
# Cards that both players turn onto the centre land within this time of each other.
TOGETHER_SECONDS = 1.5
# Fingers this near a pile's centre, in card lengths, are on its top card.
TOUCHING = 0.5
# No hand can lay a card, fetch another and lay that in less than this.
ONE_TRIP_SECONDS = 0.2
# A pile that stays hidden this long after a player's fingers reach it is under a resting hand.
SLAPPED_SECONDS = 0.9

# Showings in the order in which they are entered, each with the time that it is entered at.
Queue = list[tuple[float, Showing]]


@dataclass(frozen=True)
class Burial:
    """A card may have landed at `t`, and been covered by another before it was seen."""

    cover: Showing
    t: float
    is_likely: bool
    in_one_hand: bool  # it shows under the cover, and the hand that brought both came only once


@dataclass(frozen=True)
class Clues:
    """Asks questions only. The ledger changes the books and the queue."""

    table: Table
    books: Books
    queue: Queue

    @property
    def one_deck(self) -> bool:
        return self.table.layout.decks == 1

    def turns_up(self, pile: Pile) -> bool:
        """Whether a new card on this pile is one of its own face-down cards."""
        return bool(pile.special or (pile.owner and not self.table.layout.discards))

    def player_at(self, now: Showing) -> Player:
        nearby = sorted(now.pile.visitors(now.since - 1, now.since + 1))
        return now.pile.nearest_hand(now.since) or now.pile.owner or (nearby[0] if nearby else Player.A)

    # A card that was in the pile already.

    def depth_of(self, now: Showing) -> int | None:
        """How many cards the pile holds, if this one was in it already."""
        stack = self.books.stack(now.pile)
        if now.face or not stack:
            return None
        if now.card is None:
            touched = now.pile.visitors(stack[-1].showing.until - 0.3, now.since + 0.5)
            return None if touched else len(stack)  # only the light has changed
        alike = [n for n in range(len(stack), 0, -1) if stack[n - 1].card == now.card]
        if self.one_deck or not alike:
            return alike[0] if alike else None
        # It may be the other copy, unless it lies just as before, or has been nudged with nothing under it.
        if self.origin(now):
            return None
        if same := [n for n in alike if now.lies_like(stack[n - 1].showing)]:
            # Several cards do not leave at once, so a deep card that is plainly on top is its twin.
            lasting = now.is_plain and now.seconds > GLIMPSE_SECONDS
            return None if lasting and len(stack) - same[0] > 1 else same[0]
        nudged = alike[0] == len(stack) and not now.pile.glimpsed(now.card, now.since)
        return len(stack) if nudged else None

    def is_glimpse(self, now: Showing, depth: int) -> bool:
        """An old card in a heap can pass for its top, most easily while a new one is coming down."""
        stack = self.books.stack(now.pile)
        if self.destination(stack[-1], now, FLIGHT_SECONDS, away=True):
            return False
        # Two cards do not leave at once.
        several = len(stack) - depth > 1 or (
            now.preceding is not None and now.preceding.card != stack[-1].card
        )
        return several or (now.following is not None and now.seconds < GLIMPSE_SECONDS)

    def was_underneath(self, now: Showing) -> bool:
        """Whether it has been uncovered in a pile that was there before the table was watched."""
        stack = self.books.stack(now.pile)
        if now.pile not in self.books.unknown_below or len(stack) > 1:
            return False
        return not stack or self.destination(stack[-1], now, FLIGHT_SECONDS, away=True) is not None

    def had_nothing_to_turn(self, now: Showing) -> bool:
        """Whether a dealt pile was empty, or still had its face-up card."""
        stack, last = self.books.stack(now.pile), self.books.entered.get(now.pile)
        if stack:
            return not self.destination(stack[-1], now, FLIGHT_SECONDS, away=True)
        return last is None or (last.face is Face.EMPTY and not self.books.backs_blend_in)

    # Where a card came from.

    def origin(self, now: Showing) -> Pile | None:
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
                left = self._has_left(was) and was.until > now.since - LONGEST_FLIGHT_SECONDS
                reached = not was.following and pile.visitors(was.until - 1, now.since + SLACK_SECONDS)
                if self.one_deck or left or reached:
                    options.append((not left, pile.owner is None, pile))
        return min(options, key=lambda option: option[:2])[2] if options else None

    def _has_left(self, was: Showing) -> bool:
        """Whether the pile is next seen without this card, rather than with another laid on it."""
        after = was.following
        if after is None or after.card == was.card:
            return False
        if after.face or self.turns_up(was.pile) or was.pile in self.books.unknown_below:
            return True
        return any(laid.card == after.card for laid in self.books.stack(was.pile)[:-1])

    def left_plainly(self, was: Showing, left: Showing | None) -> bool:
        """Whether the pile looks as it should without that card, which the books have let go."""
        pile, below = was.pile, self.books.stack(was.pile)
        if left is None:
            return pile.owner is not None and self.one_deck
        if left.card == was.card:
            return False
        may_show_anything = pile in self.books.unknown_below and (pile.owner or not below)
        if may_show_anything or self.turns_up(pile):
            return left.face is not Face.EMPTY or pile.owner is not None
        if pile.owner is None and not left.is_plain:
            return False
        if not below:
            return left.face is Face.EMPTY
        # Unless the card below lies exactly as it did, this may be its twin, laid on top.
        return left.card == below[-1].card and (self.one_deck or left.is_unmoved_since(below[-1].showing))

    def mover(self, now: Showing, source: Pile, laid: Laid) -> Player:
        owner, hand = source.owner or now.pile.owner or laid.player, now.pile.nearest_hand(now.since)
        if hand and source.owner and hand is not owner:
            # A card counts as taken by the other player only if its owner's hand was at neither end.
            took = source.visitors(laid.showing.until - 0.1, now.since, TOUCHING) == {hand}
            if took and owner not in now.pile.visitors(now.since - 0.3, now.since + 0.5, TOUCHING):
                return hand
        return owner or self.player_at(now)

    def laid_unseen(self, now: Showing, player: Player, left: Showing | None) -> float | None:
        """When the player's fingers were on the pile, if that was well before the card came into view."""
        stack, before, seen = self.books.stack(now.pile), now.preceding, now.seen
        if left is None or now.pile.owner or not stack or before is None or seen is None:
            return None
        start = max(left.since - 0.1, stack[-1].showing.since + 0.05)
        if before.is_sure and before.seen and seen.outline.holds(before.seen.outline.centre, 0.7):
            start = max(start, before.until - 0.15)  # it would have hidden that card
        touches = self.table.hands.visits(seen.outline.centre, TOUCHING, start, now.since + 0.1)
        touches = [touch for touch in touches if touch.player is player]
        if touches and now.since - max(touches[0].t, before.until) > SLAPPED_SECONDS:
            # A hand that slaps the card it has laid crosses it once more as it lifts.
            touches = [touch for touch in touches if touch.t < touches[0].t + SLAPPED_SECONDS / 2]
        nearest = min((touch.distance for touch in touches), default=0)
        on_it = [touch.t for touch in touches if touch.distance < nearest + 0.15]
        return on_it[0] if on_it and on_it[-1] < now.since - 0.15 else None

    def may_be_dug_out(self, now: Showing, player: Player) -> bool:
        """Whether the player's fingers have just been on a pile that holds this card under its top."""
        return any(
            any(laid.card == now.card for laid in self.books.stack(pile)[:-1])
            and player in pile.visitors(now.since - DIRECT_FLIGHT_SECONDS, now.since, TOUCHING)
            for pile in self.table.row(player)
            if pile is not now.pile
        )

    def may_predate_watching(self, now: Showing) -> bool:
        """Just after joining, a card from nowhere may be an old one in the heap, or have been in the air."""
        just_joined = self.table.joined and now.since < self.table.start + DIRECT_FLIGHT_SECONDS
        return just_joined and self.one_deck and not now.pile.owner

    def buried(self, now: Showing) -> tuple[Pile, Laid] | None:
        """With one deck, a card known to lie deep in a player's pile can only have come from there."""
        piles = (pile for pile in self.books.stacks if pile.owner and self.one_deck and now.card)
        return next(
            ((p, laid) for p in piles for laid in self.books.stack(p)[:-1] if laid.card == now.card), None
        )

    def misread_at(self, now: Showing, player: Player) -> Pile | None:
        """If just one of the player's cards has gone and turns up nowhere, this is it, misread at one end."""
        gone = []
        for pile, laid in self.books.tops():
            was, left = laid.showing, laid.showing.following
            if (
                left
                and pile.owner is player
                and pile is not now.pile
                and self._has_left(was)
                and now.resembles(was)
            ):
                in_time = was.until < now.since and abs(left.since - now.since) < FLIGHT_SECONDS
                if in_time and not self.destination(laid, left, LONGEST_FLIGHT_SECONDS):
                    gone.append(pile)
        return gone[0] if len(gone) == 1 else None

    def turned_at(self, now: Showing, player: Player) -> tuple[Pile, bool] | None:
        """The face-down pile that the player's fingers were on just before, and whether there is no doubt."""
        dwell = {}
        for pile in self.table.row(player) if self.table.layout.dealt else ():
            last = self.books.entered.get(pile)
            if last and last.face is not Face.EMPTY and not self.books.stack(pile) and pile is not now.pile:
                visits = [v for v in pile.visits if v.player is player and -1.5 < v.t - now.since < -0.1]
                dwell[pile] = sum(max(TOUCHING - visit.distance, 0) for visit in visits)
        source = max(dwell, key=dwell.__getitem__, default=None)
        if source is None or not dwell[source]:
            return None
        return source, dwell[source] > max(1.0, 0.75 * sum(dwell.values()))

    def has_partner(self, now: Showing) -> bool:
        """Whether a card from nowhere is about to land on another centre pile."""
        turned = {s.card for _, s in self.queue if s.pile.owner and s.since < now.since + TOGETHER_SECONDS}
        return any(
            t - now.since < TOGETHER_SECONDS
            and not (s.pile.owner or s.face or self.books.holds(s.card) or s.card in turned)
            for t, s in self.queue
            if s.pile is not now.pile
        )

    # Where a card went.

    def destination(self, laid: Laid, left: Showing, within: float, away: bool = False) -> Showing | None:
        """The card's next showing; with `away`, on another pile."""
        for t, later in self.queue:
            if t > left.since + within:
                break
            same = laid.card and later.card == laid.card and later.since > laid.showing.until - SLACK_SECONDS
            if same and not (away and later.pile is left.pile):
                return later
        return None

    def resurfaces(self, later: Showing, burial: Burial, owner: Player | None) -> bool:
        """Whether a card shows only as its cover goes home, or with its owner's hand nowhere near."""
        cover = burial.cover
        went_home = any(
            s.card == cover.card and s.pile.owner and abs(s.since - later.since) < GLIMPSE_SECONDS
            for _, s in self.queue
        )
        attended = owner in later.pile.visitors(later.since - 0.3, later.since + 0.3)
        return later.pile is cover.pile and later.since > cover.since and (went_home or not attended)

    def lookalike(self, laid: Laid, left: Showing) -> Showing | None:
        """A card about to land from nowhere that could be this one."""
        turned = {s.card for _, s in self.queue if self.turns_up(s.pile)}
        for t, later in self.queue:
            known = later.face or self.books.holds(later.card) or later.card in turned
            in_reach = later.pile is not left.pile and t < left.since + DIRECT_FLIGHT_SECONDS
            if (
                in_reach
                and not known
                and self.player_at(later) is left.pile.owner
                and later.resembles(laid.showing)
            ):
                return later
        return None

    def burial(self, laid: Laid, left: Showing) -> Burial | None:
        """Where in the centre a player's card may lie hidden."""
        owner, last_seen, options = left.pile.owner, laid.showing.until, []
        for pile in self.table.centre if owner else ():
            glimpsed = pile.glimpsed(laid.card, last_seen)
            for cover in pile.showings[-12:]:
                if (
                    last_seen < cover.since < left.since + FLIGHT_SECONDS
                    and not cover.face
                    and cover.card != laid.card
                    and (cover.card or self.player_at(cover) is not owner)  # or this is the card, unread
                ):
                    visits = [
                        v for v in pile.visits if v.player is owner and last_seen < v.t < cover.since + 0.1
                    ]
                    nearest = min((visit.distance for visit in visits), default=1.0)
                    landed = next((v.t for v in visits if v.distance < nearest + 0.12), cover.since - 0.25)
                    t = min(max(landed, last_seen + 0.002), cover.since - 0.002)
                    raced = nearest < TOUCHING and self._bringer(cover) is not owner
                    one_trip = visits and cover.since - visits[0].t < ONE_TRIP_SECONDS
                    together = bool(glimpsed and one_trip and self.player_at(cover) is owner)
                    together &= cover.is_sure and cover.since - last_seen < TWO_CARD_FLIGHT_SECONDS
                    together = together and not self._used_both_hands(owner, cover.since)
                    together = together and not self._may_have_gone_before(laid, cover)
                    if glimpsed or visits:
                        burial = Burial(cover, t, glimpsed or raced, together)
                        options.append((not glimpsed, round(nearest, 1), cover.since, burial))
                    if raced:
                        break  # the owner's later visits brought other cards
        return min(options, key=lambda option: option[:3])[3] if options else None

    def _may_have_gone_before(self, laid: Laid, cover: Showing) -> bool:
        """Its owner's fingers have since been on another heap, or it has already shown on this one."""
        was, others = laid.showing, (pile for pile in self.table.centre if pile is not cover.pile)
        return any(
            was.pile.owner in pile.visitors(was.until, cover.since - 0.4, TOUCHING) for pile in others
        ) or any(
            s.card == laid.card and s.since < was.until + SLACK_SECONDS for s in cover.pile.showings[-3:]
        )

    def _bringer(self, now: Showing) -> Player:
        """The owner of the row that this card lay in, since in a race either hand may be the nearer."""
        for pile in self.table.piles if self.one_deck and now.card else ():
            if pile.owner and any(s.card == now.card and s.since < now.since for s in pile.showings[-4:]):
                return pile.owner
        return self.player_at(now)

    def _used_both_hands(self, player: Player | None, t: float) -> bool:
        return player is not None and self.table.hands.looks_with_both(player, t - 0.3, t + 0.3) > 1
