"""The piles of one round: where they are, and which card belongs to which."""

import math
from collections.abc import Mapping
from itertools import count

import numpy as np

from referee.cards import Player
from referee.events import Face
from referee.game import Layout
from vision.media.frames import Image
from vision.table.sighting import LOOK_SECONDS, SeenCard, Sighting
from vision.tracking.hand_log import HandLog
from vision.tracking.naming import most_apart_first
from vision.tracking.piles import HELD_SECONDS, Pile, Showing, Visit, same_pose
from vision.tracking.seating import Fit, Seating
from vision.tracking.squaring import squared_up

# In card lengths. A card this far from a pile still belongs to it: across a row, along a fan, on a heap.
ACROSS_REACH, FAN_REACH, HEAP_REACH = 0.42, 0.85, 0.62
# Once the centre is full, a card may land this far off.
STRAY_REACH = 1.25
# A new pile this near an old one, where 1 is the old one's reach, may be the end of its fan.
OVERLAPPING = 1.25
# A pile this near half way from the centre to a row, as a share of that distance, may belong to either.
UNCLEAR_DEPTH = 0.1
# One this near a row, by the same measure, is level with it.
LEVEL_DEPTH = 0.3
# A heap that is held this far from its place is not merely being straightened.
LIFTED_REACH = 0.45
# Fingers this near a pile may be doing something to it.
VISIT_REACH = 0.8
# The front card of a fan may be this far from the fingers that hold it.
HOLDING_REACH = 1.3
HISTORY_SECONDS = 40.0
# A pile that a hand was hiding when the table was found is waited for this long.
UNVEILING_SECONDS = 6.0
# Cards held in a hand stray into view, showing one corner, for no longer than this.
STRAY_SECONDS = 1.6


class Table:
    def __init__(self, layout: Layout, fit: Fit, t: float) -> None:
        self.layout, self.seating, self.joined = layout, fit.seating, not fit.is_opening
        self.start = t
        self.closed_at = np.inf  # when the cards began to be gathered
        self.piles: list[Pile] = []
        self._keys = count()
        self._gap_until = -np.inf
        self._homes: dict[SeenCard, Pile | None] = {}
        self._between_rows: set[Pile] = set()  # they may be a player's, or in the centre
        self._looks_with_card: Image = np.zeros(1)  # for each cell, since it last showed the table
        self._seen_bare: Image | None = None  # the cells that have shown the table, early in the round
        self._squared = -1, self.seating  # the last stray card's key, and the seating that would suit it
        self.hands = HandLog(self.seating)
        centre = sorted(fit.centre, key=lambda card: self.seating.locate(card.outline.centre)[0])
        # A card that lies between two heaps can pass for a pile of its own.
        self._strays = [centre.pop(len(centre) // 2) for _ in range(len(centre) - layout.centre_piles)]
        for card in centre:
            self._add(None, card, t)
        for player, cards in fit.rows.items():
            piles = [self._add(player, card, t) for card in cards]
            for name, pile in zip(layout.face_up_piles, most_apart_first(piles, self.seating), strict=False):
                pile.special = name
            while self.joined and len(self.row(player)) < layout.player_piles:
                self._add(player, None, t)
        while self.joined and len(self.centre) < layout.centre_piles and not layout.centre_clears:
            self._add(None, None, t)
        self.founders = list(self.piles)

    @property
    def centre(self) -> list[Pile]:
        return [pile for pile in self.piles if pile.owner is None]

    def row(self, player: Player) -> list[Pile]:
        return [pile for pile in self.piles if pile.owner is player and not pile.special]

    @property
    def is_fully_dealt(self) -> bool:
        each = self.layout.player_piles if self.layout.dealt else len(self.layout.face_up_piles)
        return not self.joined and self.layout.dealt and len(self.founders) == 2 * each

    @property
    def is_cleared(self) -> bool:
        """No card has been seen in the centre for a while."""
        latest = max(pile.top.until for pile in self.piles)
        return all(pile.top.face or pile.top.until < latest - 3 for pile in self.centre)

    def lies_as(self, fit: Fit) -> bool:
        """Whether this opening shows nothing that the table did not start with."""
        cards = [card for row in fit.rows.values() for card in row]
        homes = {self._pile_of(card) for card in cards}
        return not self.joined and homes <= set(self.founders)

    def shares_piles_with(self, fit: Fit) -> bool:
        """Whether most of these cards are the ones that these piles are known to show."""
        cards = [card for row in fit.rows.values() for card in row]
        known = [
            (pile := self._pile_of(card)) and pile.top.card == card.card and pile.owner for card in cards
        ]
        return (
            not self.layout.dealt
            and all(known)
            and not all(pile.top.face for pile in self.piles if not pile.special)
        )

    def was_a_heap(self, showing: Showing) -> bool:
        """Whether its pile had held several cards by then. One alone may simply be taken back."""
        pile = showing.pile
        cards = {s.card for s in pile.showings if s.number <= showing.number and not s.face and s.released}
        return len(cards) > 1 or (self.joined and pile.showings[0].face is None)

    def showings_after(self, entered: Mapping[Pile, Showing]) -> list[Showing]:
        """In the order in which they came."""
        news = [
            showing
            for pile in self.piles
            for showing in pile.showings
            if showing.number > (entered[pile].number if pile in entered else 0)
            and showing.since < self.closed_at
        ]
        return sorted(news, key=lambda showing: showing.since)

    def note_gap(self, until: float) -> None:
        """Whatever changed before this time was not seen to change."""
        self._gap_until = until
        for pile in self.piles:
            pile.interrupt()

    def update(self, sighting: Sighting) -> bool:
        """Returns whether any pile shows something new."""
        self._note_bare_places(sighting)
        founders = len(self.founders)
        on_top: dict[Pile, SeenCard] = {}
        homes: dict[SeenCard, Pile | None] = {}
        for card in sighting.cards:
            if any(card.card == stray.card and same_pose(card, stray) for stray in self._strays):
                continue
            if lifted := self._heap_under(card, sighting):
                if not lifted.top.face:
                    lifted.begin(sighting.t, Face.EMPTY)
                continue
            pile = homes[card] = (
                self._homes.get(card) or self._pile_of(card) or self._new_pile(card, sighting)
            )
            if pile:
                rival = on_top.get(pile)
                on_top[pile] = card if rival is None or self._lies_on(card, rival, pile) else rival
        self._homes, news = homes, len(self.founders) > founders
        for pile in self.piles:
            before = pile.top
            news |= pile.observe(sighting, on_top.get(pile))
            if pile.top.number > before.number:
                pile.top.after_gap |= pile.top.since < self._gap_until + 0.1
                pile.top.astray = pile in on_top and self._is_astray(on_top[pile], pile)
        self._note_hands_and_marks(sighting)
        return news

    def _note_bare_places(self, sighting: Sighting) -> None:
        bare = sighting.card_map + sighting.arm_map < 0.2
        self._looks_with_card = np.where(bare, 0, self._looks_with_card + (sighting.card_map > 0.5))
        if sighting.t > self.start + UNVEILING_SECONDS:
            self._seen_bare = None
        else:
            self._seen_bare = bare if self._seen_bare is None else self._seen_bare | bare

    def _unveiled(self, card: SeenCard, owner: Player) -> Pile | None:
        """A pile that has been under a hand ever since the table was found is one of its first."""
        shown = {showing.card for pile in self.piles for showing in pile.showings}
        if self._seen_bare is None or card.outline.share(self._seen_bare, 0.7) > 0.1 or card.card in shown:
            return None
        unused = next((pile for pile in self.row(owner) if pile.outline is None), None)
        if unused:
            self.piles.remove(unused)
            self.founders.remove(unused)
        elif not self.layout.dealt or len(self.row(owner)) >= self.layout.player_piles:
            return None
        self.founders.append(self._add(owner, card, self.start))
        return self.founders[-1]

    def _heap_under(self, card: SeenCard, sighting: Sighting) -> Pile | None:
        """The centre pile that is being held, with this card on top, off the place where it lay."""
        in_hand = (
            card.card and not self.layout.centre_clears and sighting.is_near_fingers(card, HOLDING_REACH)
        )
        for pile in self.centre if in_hand else ():
            top = next((s for s in reversed(pile.showings) if s.released and not s.face), None)
            if top and top.card == card.card and pile.outline and sighting.is_half_bare(pile.outline):
                away = math.dist(card.outline.centre, pile.outline.centre) / sighting.card_length
                return pile if away > LIFTED_REACH and self.was_a_heap(top) else None
        return None

    @staticmethod
    def _lies_on(card: SeenCard, rival: SeenCard, pile: Pile) -> bool:
        if card.face_up and rival.face_up:
            return pile.recency(card) > pile.recency(rival)
        # A fan of backs may show under a face, but a face with no index may not be one.
        return card.card is not None if card.face_up else rival.card is None

    def forget_before(self, t: float) -> None:
        t -= HISTORY_SECONDS
        for pile in self.piles:
            pile.visits = [visit for visit in pile.visits if visit.t > t]
            pile.buried = [glimpse for glimpse in pile.buried if glimpse[0] > t]

    def _note_hands_and_marks(self, sighting: Sighting) -> None:
        placed = [(pile, pile.outline.centre) for pile in self.piles if pile.outline]
        if not placed:
            return
        centres = np.array([centre for _, centre in placed])
        for pile in self.piles if self.layout.discards else ():
            if pile.top.seen and pile.top.until == sighting.t:
                pile.top.looks_alone += not sighting.is_near_fingers(pile.top.seen, HOLDING_REACH)
        for hand in sighting.hands:
            if player := self.seating.reaching(hand.heading):
                self.hands.note(sighting.t, player, hand.fingertips)
                distances = np.hypot(*(centres - hand.fingertips).T) / self.seating.card_length
                for near in np.flatnonzero(distances < VISIT_REACH):
                    placed[near][0].note_visit(Visit(player, sighting.t, float(distances[near])))
        for mark in sighting.buried:
            # An index is at its card's corner, so step towards the card's middle.
            inward = mark.centre + mark.down * 0.35 * self.seating.card_length
            placed[int(np.hypot(*(centres - inward).T).argmin())][0].buried.append((sighting.t, mark))

    def _distance(self, card: SeenCard, pile: Pile) -> float:
        """How far a card is from a pile, where 1 is as far as it could be and belong to it."""
        if pile.outline is None:
            return np.inf
        # The backs that show under a fan can pass for a small card.
        size = max(pile.outline.size, card.outline.size) if pile.owner else pile.outline.size
        across, along = (self.seating.axes @ (card.outline.centre - pile.outline.centre) / size).tolist()
        if pile.owner is None:
            return math.hypot(across, along) / HEAP_REACH
        fanned = card.face_up or pile.top.face is not Face.EMPTY
        return math.hypot(across / ACROSS_REACH, along / (FAN_REACH if fanned else ACROSS_REACH))

    def _pile_of(self, card: SeenCard) -> Pile | None:
        side, reach = self.seating.side(card.outline.centre), 1.2 * card.outline.length
        pile = min(
            (p for p in self.piles if p.outline and math.dist(p.outline.centre, card.outline.centre) < reach),
            key=lambda pile: self._distance(card, pile) + 0.4 * (pile.owner is not side),
            default=None,
        )
        if pile and self._distance(card, pile) < 1:
            return pile
        if side is None and card.face_up and self._centre_is_full:
            pile = min(self.centre, key=lambda pile: self._distance(card, pile))
            return pile if self._distance(card, pile) < STRAY_REACH / HEAP_REACH else None
        return None

    @property
    def _never_read(self) -> list[Pile]:
        """Centre piles found on joining that may be no piles at all."""
        return [p for p in self.centre if not p.top.number and not p.top.face and not p.top.chance]

    @property
    def _centre_is_full(self) -> bool:
        in_use = [pile for pile in self.centre if pile.top.face is not Face.EMPTY]
        return not self.layout.centre_clears and len(in_use) >= self.layout.centre_piles

    def _is_astray(self, card: SeenCard, pile: Pile) -> bool:
        others = [
            self._distance(card, other)
            for other in self.piles
            if other is not pile and other.top.face is not Face.EMPTY
        ]
        nearest = min(others, default=np.inf)
        overlaps = pile.owner is not None and pile.top.number == 1 and nearest < OVERLAPPING
        is_unclear = overlaps or pile in self._between_rows or self._is_between_heaps(card, pile)
        return is_unclear or nearest < 1.3 * self._distance(card, pile)

    def _is_between_heaps(self, card: SeenCard, pile: Pile) -> bool:
        if pile.owner or self.layout.centre_clears:
            return False
        homes = {each: home for each in self.centre if (home := each.home) is not None}
        distances = {each: math.dist(home, card.outline.centre) for each, home in homes.items()}
        own = distances.pop(pile, 0.0)
        return min(distances.values(), default=np.inf) < 2 * own

    def _new_pile(self, card: SeenCard, sighting: Sighting) -> Pile | None:
        """A card that is let go away from every pile fills the nearest empty place, or makes a new one."""
        if not card.card:
            return None
        seating = self._seating_with(card, sighting)
        across, depth = np.abs(seating.locate(card.outline.centre))
        owner = seating.side(card.outline.centre)
        if (card.held and owner) or depth > seating.row_distance + 1.3 or across > 6:
            return None
        if owner and card.corners < 2 and sighting.t - card.since < STRAY_SECONDS:
            return None
        if owner and (unveiled := self._unveiled(card, owner)):
            return unveiled
        neighbours = self.row(owner) if owner else self.centre
        vacant = [
            pile for pile in neighbours if pile.top.face is Face.EMPTY and pile.top.since < card.since + 0.5
        ]
        if owner is None and not self.layout.centre_clears and len(neighbours) < self.layout.centre_piles:
            vacant = [pile for pile in vacant if pile.outline is None or self._distance(card, pile) < 1.5]
        if owner is None and not vacant and len(neighbours) >= self.layout.centre_piles:
            vacant = self._never_read
        in_hand = card.held and sighting.t - card.since < HELD_SECONDS
        if vacant:
            pile = min(vacant, key=lambda pile: self._distance(card, pile))
        elif (in_hand and self.layout.centre_clears) or len(neighbours) >= 9:
            return None
        else:
            pile = self._add(owner, None, self.start)
            pile.top.until = card.since
        pile.outline = card.outline
        pile.visits += self.hands.visits(card.outline.centre, VISIT_REACH)
        own_looks = (sighting.t - card.since) / LOOK_SECONDS
        pile.murky_looks = round(np.median(card.outline.probe(self._looks_with_card, 0.7)) - own_looks)
        self.seating = seating
        self._between_rows.discard(pile)
        if not self.layout.dealt and (
            abs(depth / seating.row_distance - 0.5) < UNCLEAR_DEPTH or self._is_level_with_a_row(pile, card)
        ):
            self._between_rows.add(pile)
        return pile

    def _is_level_with_a_row(self, pile: Pile, card: SeenCard) -> bool:
        """Whether a first centre pile would be in a player's row, were the camera square to the table."""
        ends = [p.outline.centre for p in self.piles if p.special and p.outline]
        if pile.owner or len(self.centre) > 1 or len(ends) != 2:
            return False
        axis = int(np.abs(self.seating.towards_a).argmax())
        gaps = [abs(end[axis] - card.outline.centre[axis]) for end in ends]
        return bool(min(gaps) < LEVEL_DEPTH * abs(ends[0][axis] - ends[1][axis]) / 2)

    def _seating_with(self, card: SeenCard, sighting: Sighting) -> Seating:
        """Dealt rows show how the players sit from the start. Others tell more with each new pile."""
        if self.layout.dealt:
            return self.seating
        if self._squared[0] != card.key:
            placed = [(p.owner, p.top.seen) for p in self.piles if p.top.seen and p.top.released]
            self._squared = card.key, squared_up(self.seating, placed, card, sighting.middle)
        return self._squared[1]

    def _add(self, owner: Player | None, card: SeenCard | None, t: float) -> Pile:
        pile = Pile(
            f"p{next(self._keys)}", owner, card.outline if card else None, twins=self.layout.decks > 1
        )
        face = Face.EMPTY if card is None else None if card.face_up else Face.DOWN
        pile.begin(t, face, card).released = True
        if card:
            pile.dealt_at = float(self.seating.locate(card.outline.centre)[0])
        self.piles.append(pile)
        return pile
