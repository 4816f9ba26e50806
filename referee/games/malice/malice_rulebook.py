"""The rules of Spite and Malice."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from referee.cards import PLAYERS, RANKS, A, B, Card, Player, Rank
from referee.layout import Layout, Zone
from referee.open_calls import OpenCalls, opened, picked_up, played_on, take_backs
from referee.rulebook import (
    ActionKind,
    Due,
    Gather,
    Land,
    Lift,
    Lying,
    Piles,
    Position,
    Rulebook,
    Ruling,
    source_fouls,
)
from referee.verdicts import Rule


def wild_ranks(layout: Layout) -> tuple[Rank, ...]:
    return (*layout.wild, Rank.JOKER)


def last_rank(layout: Layout) -> Rank:
    """The rank that completes a stack."""
    return Rank.QUEEN if Rank.KING in layout.wild else Rank.KING


def starting_rank(card: Card, layout: Layout) -> int:
    """Ace low, and a wild card below the ace."""
    return 0 if card.rank in wild_ranks(layout) else card.rank


def is_discard(land: Land) -> bool:
    return land.target.owner is not None and not land.target.title and bool(land.source.title)


class MaliceState(NamedTuple):
    turn: Player | None = None  # None while either may be next
    slipped: bool = False  # that player's last move was a foul, which ends the turn if the opponent goes on
    moved: bool = True  # False while the pay-off cards may still be deciding who starts
    joined: bool = False  # until the first move, in a game whose deal was not seen
    calls: OpenCalls = ()


class MaliceRulebook(Rulebook):
    def __init__(self, layout: Layout, rules: Mapping[str, str]) -> None:
        super().__init__(layout, rules)
        self.wild, self.last = wild_ranks(layout), last_rank(layout)
        self._payoffs = [layout.zone(player, "payoff") for player in PLAYERS]

    def deals(self, piles: int) -> Sequence[Sequence[int]]:
        return [(*[0] * self.layout.player_piles, int(self.rules["payoff"]))]

    def begin(self, piles: Piles, joined: bool, cards: Sequence[int] | None = None) -> MaliceState:
        return MaliceState(moved=False, joined=joined)

    # Who starts

    def lead(self, piles: Piles, land: Land | None = None) -> int | None:
        """How much higher A's pay-off card is than B's. It may be the one that is landing."""
        tops = ([land.card] if land and land.source is z else piles[z.number] for z in self._payoffs)
        a, b = (pile[-1].card if pile else None for pile in tops)
        return starting_rank(a, self.layout) - starting_rank(b, self.layout) if a and b else None

    def starter(self, piles: Piles, land: Land | None = None) -> Player | None:
        lead = self.lead(piles, land) if self.rules["first"] == "high-card" else None
        return (A if lead > 0 else B) if lead else None

    def _turn(self, piles: Piles, state: MaliceState, land: Land | None = None) -> Player | None:
        return state.turn if state.moved or state.joined else self.starter(piles, land)

    # The centre stacks

    def height(self, pile: Sequence[Lying]) -> int | None:
        """The rank that a stack has reached: 0 if it is empty, None if that is not known."""
        if not pile:
            return 0
        top = pile[-1]
        if top.card and top.card.rank not in self.wild:
            return top.card.rank
        return top.landing.value if top.landing else None

    def needs(self, height: int) -> tuple[Rank, ...]:
        if height >= self.last:
            return ()
        kings = self.layout.wild if height or self.rules["king-as-ace"] == "on" else ()
        return (RANKS[height], *kings, *((Rank.JOKER,) if self.layout.jokers else ()))

    def value(self, card: Card | None, height: int | None) -> int | None:
        """The rank that a card stands for, on a stack of that height."""
        if card and card.rank not in self.wild:
            return int(card.rank)
        return None if card is None or height is None else height + 1

    def _height(self, piles: Piles, state: MaliceState, zone: Zone) -> int | None:
        """A stack that a disputed card completed is gone once that card stands."""
        height = self.height(piles[zone.number])
        is_gone = height and height >= self.last and not any(call.pile is zone for call in state.calls)
        return 0 if is_gone else height

    # Actions

    def fouls(self, piles: Piles, state: MaliceState, land: Land) -> Iterator[Rule]:
        """Each rule that the move breaks. The first is the one to call."""
        player, card, source, target = land.player, land.card.card, land.source, land.target
        if self._turn(piles, state, land) is player.opponent and not state.slipped:
            yield Rule.OUT_OF_TURN
        yield from source_fouls(player, source, land.buried)
        if target.owner and not source.owner:
            return
        if target.hidden:
            yield Rule.NO_TAKE_BACK
        elif target.owner and not source.hidden:
            yield Rule.PAYOFF_TO_SIDE if source.title else Rule.SIDE_TO_SIDE
        elif target.owner is player.opponent:
            yield Rule.OPPONENTS_PILE
        elif target.spare and not piles[target.number]:
            yield Rule.TOO_MANY_STACKS
        height = None if target.owner else self._height(piles, state, target)
        if card and height is not None and card.rank not in self.needs(height):
            yield Rule.RANK

    def means_something(self, source: Zone, target: Zone) -> bool:
        """No player's card goes to a pay-off pile, or from one hand to another."""
        return not (source.owner and target.title and (source.hidden or not target.hidden))

    def land(self, piles: Piles, state: MaliceState, land: Land) -> Ruling | None:
        counted, calls, goes_home = picked_up(state.calls, land)
        if not goes_home and not self.means_something(land.source, land.target):
            return None
        land, player, target, turn = counted, land.player, land.target, self._turn(piles, state, land)
        state = MaliceState(turn, state.slipped, calls=calls if goes_home else played_on(calls))
        height = None if target.owner else self._height(piles, state, target)
        value = None if target.owner else self.value(land.card.card, height)
        if goes_home:
            return Ruling(ActionKind.TAKE_BACK, state._replace(slipped=False), value=value)
        is_last = land.source.title == "payoff" and not piles[land.source.number]
        if foul := next(self.fouls(piles, state, land), None):
            calls = opened(state.calls, land, last=is_last)
            after = MaliceState(player, slipped=True, calls=calls)
            if foul is Rule.OUT_OF_TURN:
                after = MaliceState(turn, calls=calls)
            return Ruling(ActionKind.FOUL, after, foul, disputed=True, value=value)
        if is_discard(land):
            return Ruling(ActionKind.DISCARD, MaliceState(player.opponent, calls=state.calls))
        kind = ActionKind.UNREAD if land.card.card is None or height is None else ActionKind.PLAY
        after = MaliceState(player, calls=state.calls)
        return Ruling(kind, after, value=value, clears=value == self.last, ends_play=is_last)

    def lift(self, piles: Piles, state: MaliceState, lift: Lift) -> Ruling:
        may_be_shuffling = not state.moved and not self.lead(piles)
        if lift.zone.title == "payoff" and not may_be_shuffling:
            return Ruling(ActionKind.FOUL, state, Rule.HANDLED_PILE)
        return Ruling(ActionKind.HANDLE, state)

    def gather(self, piles: Piles, state: MaliceState, gather: Gather) -> Ruling | None:
        if self._is_won(piles, state):
            return Ruling(ActionKind.TAKE, state, clears=True, ends_play=True)
        height = self.height(piles[gather.zone.number])
        if gather.zone.owner or (height and height < self.last):
            return None
        return Ruling(
            ActionKind.CLEAR, state._replace(calls=played_on(state.calls, gather.zone)), clears=True
        )

    def due(self, position: Position) -> Sequence[Due]:
        piles, state = position.piles, position.state
        if self._is_won(piles, state):
            return [(ActionKind.TAKE, None)]
        turn = None if state.slipped else self._turn(piles, state)
        return [*take_backs(state.calls), (ActionKind.PLAY, turn), (ActionKind.DISCARD, turn)]

    def _is_won(self, piles: Piles, state: MaliceState) -> bool:
        empty = (zone for zone in self._payoffs if state.moved and not piles[zone.number])
        return any(all(call.home is not zone for call in state.calls) for zone in empty)
