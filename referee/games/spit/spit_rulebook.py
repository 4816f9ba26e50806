"""The rules of Spit: the stockpiles, stalls, and the end of a round."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from referee.cards import PLAYERS, Player
from referee.games.spit.centre_rulebook import CentreRulebook, SpitState
from referee.layout import Zone
from referee.open_calls import take_backs
from referee.rulebook import (
    ActionKind,
    BothHands,
    Due,
    Gather,
    Hit,
    Land,
    Lift,
    Piles,
    Position,
    Ruling,
    top_of,
)
from referee.verdicts import Rule

STOCKPILES = 5
FULL_DEAL = 15


def stockpile_sizes(total: int) -> list[int]:
    """Deals row by row from the left, as far as the cards go."""
    places = [pile for row in range(STOCKPILES) for pile in range(row, STOCKPILES)][:total]
    return [places.count(pile) for pile in range(STOCKPILES)]


class RoundEnd(NamedTuple):
    out: Player | None  # who counts as having gone out. None if neither does, or nobody can tell.


class SpitRulebook(CentreRulebook):
    def deals(self, piles: int) -> Sequence[Sequence[int]]:
        """Some people deal from the right. A player with few cards has a deal that cannot be counted."""
        full = stockpile_sizes(FULL_DEAL)
        return [full, full[::-1], ()] if piles >= STOCKPILES else [()]

    def begin(self, piles: Piles, joined: bool, cards: Sequence[int] | None = None) -> SpitState:
        left = tuple(max(total - FULL_DEAL, 0) for total in cards) if cards and not joined else None
        return SpitState(spat=joined, spit_cards=left)

    # Play

    def misfit(self, piles: Piles, land: Land) -> Rule | None:
        if not land.target.owner:
            return super().misfit(piles, land)
        top, card = top_of(piles[land.target.number]), land.card.card
        if top is None:
            return Rule.SIXTH_STOCKPILE if land.target.spare else None
        if self.rules["stacking"] == "off":
            return Rule.NO_STACKING
        is_unequal = not top.face_up or (card and top.card and card.rank is not top.card.rank)
        return Rule.UNEQUAL_STACK if is_unequal else None

    def both_hands(self, piles: Piles, state: SpitState, hands: BothHands) -> Ruling:
        if self.rules["hands"] == "1" and not state.over:
            return Ruling(ActionKind.FOUL, state, Rule.TWO_HANDS)
        return Ruling(ActionKind.HANDLE, state)

    def land(self, piles: Piles, state: SpitState, land: Land) -> Ruling | None:
        ruling = super().land(piles, state, land)
        if ruling is None or land.target.owner or land.source.hidden or state.over:
            return ruling
        after, player = ruling.state, land.player
        if self._is_out(piles, after, player, surely=True) and not self._needs_slap(piles, player):
            return ruling._replace(state=after._replace(over=True), ends_play=True)
        return ruling

    def playable(self, piles: Piles, player: Player) -> Iterator[tuple[Zone, Zone]]:
        """Each stockpile whose top card fits, from the left, with the centre pile that it fits."""
        for zone in self.layout.rows[player]:
            if pile := piles[zone.number]:
                for centre in self.layout.rows[None]:
                    if (heap := piles[centre.number]) and self.fits(pile[-1].card, heap[-1].card):
                        yield zone, centre

    def has_space_to_fill(self, piles: Piles, player: Player) -> bool:
        """Whether a stockpile is empty while a face-down card remains to be uncovered."""
        row = [piles[zone.number] for zone in self.layout.rows[player]]
        covered = (card for pile in row for card in pile[:2] if not card.uncounted)
        return not all(row[:STOCKPILES]) and not all(card.face_up for card in covered)

    def _can_play(self, piles: Piles, player: Player) -> bool:
        return any(self.playable(piles, player))

    def is_stuck(self, piles: Piles) -> bool:
        """Whether no card fits, and none waits to be turned up."""
        tops = (top_of(piles[zone.number]) for player in PLAYERS for zone in self.layout.rows[player])
        return all(top.face_up for top in tops if top) and not any(self._can_play(piles, p) for p in PLAYERS)

    def _is_stalled(self, piles: Piles) -> bool:
        return self.is_stuck(piles) and not any(self.has_space_to_fill(piles, each) for each in PLAYERS)

    def _has_spit_cards(self, state: SpitState, player: Player) -> bool | None:
        return None if state.spit_cards is None else state.spit_cards[PLAYERS.index(player)] > 0

    def _after_spitting(self, state: SpitState, player: Player) -> tuple[int, ...] | None:
        return _added(state.spit_cards, player, -1) if self._has_spit_cards(state, player) else None

    def _is_last(self, piles: Piles, land: Land) -> bool:
        owner = land.source.owner
        return owner not in (None, land.target.owner) and not any(
            piles[zone.number] for zone in self.layout.rows[owner]
        )

    # The end of a round

    def chooser(self, end: RoundEnd) -> Player | None:
        """Who alone may slap. None if the first hand decides."""
        return end.out if self.rules["finish"] == "choice" else None

    def slap_foul(self, end: RoundEnd | None, player: Player) -> Rule | None:
        """For a slap that comes before the deciding one."""
        if end is None:
            return Rule.EARLY_SLAP
        return Rule.NOT_YOUR_CHOICE if self.chooser(end) is player.opponent else None

    def handling_foul(self, end: RoundEnd | None, player: Player) -> Rule | None:
        """For a centre pile that is counted or moved before the deciding slap."""
        return Rule.HANDLED_PILE if end and self.chooser(end) is player else None

    def end_by_stall(self, stock_cards: Sequence[int | None]) -> RoundEnd:
        """With no spit cards left, whoever has fewer stockpile cards counts as out."""
        a, b = stock_cards
        return RoundEnd(None if a is None or b is None or a == b else PLAYERS[b < a])

    def hit(self, piles: Piles, state: SpitState, hit: Hit) -> Ruling | None:
        if hit.zone.owner:
            return None
        slapped = state.slapped if hit.player in state.slapped else (*state.slapped, hit.player)
        after = state._replace(slapped=slapped, over=True)
        if state.over:
            return Ruling(ActionKind.FOLLOW_SLAP, after, ends_play=True)
        if foul := self.slap_foul(self._end(piles, state), hit.player):
            return Ruling(ActionKind.FOUL, state, foul)
        return Ruling(ActionKind.SLAP, after, ends_play=True)

    def lift(self, piles: Piles, state: SpitState, lift: Lift) -> Ruling:
        end = None if state.over or lift.zone.owner else self._end(piles, state)
        foul = self.handling_foul(end, lift.player)
        return Ruling(ActionKind.FOUL if foul else ActionKind.HANDLE, state, foul)

    def gather(self, piles: Piles, state: SpitState, gather: Gather) -> Ruling | None:
        heap = piles[gather.zone.number]
        if not state.over and self._turns_over(piles, state):
            is_counted = not any(card.uncounted for card in heap)
            left = _added(state.spit_cards, gather.player, len(heap)) if is_counted else None
            return Ruling(ActionKind.CLEAR, state._replace(spit_cards=left), clears=True)
        if state.over or self._end(piles, state):
            return Ruling(ActionKind.TAKE, state._replace(over=True), clears=True, ends_play=True)
        return None

    def due(self, position: Position) -> Sequence[Due]:
        piles, state = position.piles, position.state
        if state.over:
            is_race = self.rules["finish"] == "race" and len(state.slapped) == 1
            second = [(ActionKind.FOLLOW_SLAP, state.slapped[0].opponent)] if is_race else []
            return [(ActionKind.TAKE, None), *second]
        due = take_backs(state.calls)
        if not state.spat:
            return [*due, (ActionKind.SPIT, None)]
        if out := self._first_out(piles, state):
            is_slapped = self._needs_slap(piles, out)
            return [(ActionKind.SLAP, self.chooser(RoundEnd(out))) if is_slapped else (ActionKind.TAKE, None)]
        if state.first and state.first_at is not None:
            due.append((ActionKind.ANSWER, state.first.opponent))
        if state.calls or not self._is_stalled(piles):
            return [*due, *((ActionKind.PLAY, each) for each in PLAYERS if self._can_play(piles, each))]
        if due and state.spit_cards:
            return due
        if state.spit_cards is None or any(state.spit_cards):
            return [*due, (ActionKind.SPIT, None)]
        if self._turns_over(piles, state):
            return [(ActionKind.CLEAR, None)]
        return [(ActionKind.SLAP, self.chooser(self._end(piles, state) or RoundEnd(None)))]

    def _end(self, piles: Piles, state: SpitState) -> RoundEnd | None:
        """None if the round surely goes on."""
        if out := self._first_out(piles, state):
            return RoundEnd(out if self._is_out(piles, state, out, surely=True) else None)
        if not state.spat or state.calls or any(state.spit_cards or ()) or not self.is_stuck(piles):
            return None
        if state.spit_cards is None or self.rules["no-spit-cards"] == "turn-over":
            return RoundEnd(None)
        return self.end_by_stall([self._stock_cards(piles, each) for each in PLAYERS])

    def _turns_over(self, piles: Piles, state: SpitState) -> bool:
        """Whether the centre piles may be becoming spit cards, one after the other."""
        if self.rules["no-spit-cards"] != "turn-over" or not state.spat or self._first_out(piles, state):
            return False
        has_begun = not all(piles[zone.number] for zone in self.layout.rows[None])
        return self._is_stalled(piles) and (has_begun or not any(state.spit_cards or ()))

    def _first_out(self, piles: Piles, state: SpitState) -> Player | None:
        out = [each for each in PLAYERS if state.spat and self._is_out(piles, state, each, surely=False)]
        if len(out) < len(PLAYERS):
            return out[0] if out else None
        tops = (top_of(piles[zone.number]) for zone in self.layout.rows[None])
        latest = max((top.landing for top in tops if top and top.landing), key=lambda at: at.t, default=None)
        return latest.player.opponent if latest else out[0]

    def _is_out(self, piles: Piles, state: SpitState, player: Player, *, surely: bool) -> bool:
        """A pile that is uncounted, and shows no card, may be empty."""
        row = (piles[zone.number] for zone in self.layout.rows[player])
        is_bare = not any(row if surely else map(top_of, row))
        return is_bare and not any(call.home.owner is player for call in state.calls)

    def _needs_slap(self, piles: Piles, out: Player) -> bool:
        """With one centre pile there may be nothing to decide."""
        is_decided = self.chooser(RoundEnd(out)) or self.rules["endgame"] == "first-out"
        return not is_decided or all(piles[zone.number] for zone in self.layout.rows[None])

    def _stock_cards(self, piles: Piles, player: Player) -> int | None:
        cards = [card for zone in self.layout.rows[player] for card in piles[zone.number]]
        return None if any(card.uncounted for card in cards) else len(cards)


def _added(counts: tuple[int, ...] | None, player: Player, cards: int) -> tuple[int, ...] | None:
    return counts and tuple(n + cards * (seat is player) for seat, n in zip(PLAYERS, counts, strict=True))
