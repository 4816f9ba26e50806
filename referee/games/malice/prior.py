"""How likely each move is in Spite and Malice."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from referee.cards import PLAYERS, A, B, Player, Rank
from referee.games.malice.match import starting_rank
from referee.games.malice.stacks import last_rank, wild_ranks
from referee.layout import Layout, Zone
from referee.prior import COMMON_FOUL, NEVER, RARE_FOUL, UNREAD, Lying, Outlook, Position, Prior, Step
from referee.verdicts import Rule

PLAY, DISCARD, TAKE_BACK = 0.3, 0.8, 0.3
# A card from the hand that fits is one of about eight, so it is less of a surprise than any card would be.
FITTING_FROM_HAND = -1.0
# People lose track of whose turn it is more often than they misplay a card, and of their stacks nearly so.
FOULS = {Rule.OUT_OF_TURN: 4.0, Rule.TOO_MANY_STACKS: 4.8}
# A foul with a buried card could have been made with any of about ten.
WHICH_BURIED = 2.3
# A wild card laid squarely on its twin leaves the stack one higher than it looks.
HIDDEN_TWIN = 4.5
# A card that a player shows by the side stacks is played or put away within this time.
HOLDING_SECONDS = 6.0
# A turn begins with drawing cards, so it is seldom over within this time; and what it costs if it is.
TURN_SECONDS, HASTY_TURN = 0.7, 2.0
# A stack is cleared that was not known to be complete.
UNSURE_CLEARING = 2.0


class TurnState(NamedTuple):
    turn: Player | None  # None while either may be next
    slipped: Player | None = None  # whose foul was the last move. It ends the turn, if the opponent goes on.


class MalicePrior(Prior):
    knows_fouls = True

    def __init__(self, layout: Layout, rules: Mapping[str, str]) -> None:
        super().__init__(layout, rules)
        self._wild, self._last = wild_ranks(layout), last_rank(layout)

    def deals(self, piles: int) -> Sequence[tuple[float, Sequence[int]]]:
        return [(0.0, (*[0] * self.layout.player_piles, int(self.rules["payoff"])))]

    def begin(self, piles: Sequence[Sequence[Lying]], joined: bool) -> TurnState:
        payoffs = (piles[self.layout.zone(player, "payoff").number] for player in PLAYERS)
        a, b = (pile[-1].card if pile else None for pile in payoffs)
        decides = not joined and self.rules["first"] == "high-card"
        lead = starting_rank(a, self.layout) - starting_rank(b, self.layout) if a and b and decides else 0
        return TurnState((A if lead > 0 else B) if lead else None)

    def move(self, position: Position, step: Step) -> Outlook:
        player, source, target, landing = step.player, step.source, step.target, step.card.landing
        if landing and landing.disputed and not step.buried:
            if target is landing.source:
                return Outlook(TAKE_BACK, TurnState(position.state.turn))
            source = source if source.owner else landing.source
        if target.title and source.owner:
            return Outlook(NEVER, position.state)
        if rules := list(self._faults(position, step._replace(source=source))):
            # The first is called, but a move that breaks two rules is as unlikely as both.
            rule, cost = rules[0], sum(FOULS.get(each, RARE_FOUL) for each in rules)
            cost += WHICH_BURIED * (step.buried and target.owner is not None)
            is_turn_open = rule is Rule.OUT_OF_TURN and self._has_discard_gone(position, step)
            return Outlook(
                cost,
                TurnState(position.state.turn, player),
                rule,
                excuse=cost if is_turn_open or _may_be_held(position, step, rule) else NEVER,
                disputed=True,
                value=self._value(position, step),
            )
        if target.owner:
            return Outlook(DISCARD + HASTY_TURN * self._is_hasty(position, step), TurnState(player.opponent))
        return self._on_stack(position, step)

    def _faults(self, position: Position, step: Step) -> Iterator[Rule]:
        player, source, target = step.player, step.source, step.target
        if position.state.turn is player.opponent and position.state.slipped is not player.opponent:
            yield Rule.OUT_OF_TURN
        if source.owner is None:
            yield Rule.NO_TAKE_BACK
        elif player.opponent in (source.owner, target.owner):
            yield Rule.OPPONENTS_PILE
        elif step.buried:
            yield Rule.BURIED_CARD
        elif target.owner and not source.hidden:
            yield Rule.PAYOFF_TO_SIDE if source.title else Rule.SIDE_TO_SIDE
        elif target.spare and not position.piles[target.number]:
            yield Rule.TOO_MANY_STACKS

    def _has_discard_gone(self, position: Position, step: Step) -> bool:
        """The newest card on the table leaves the turn with this player. One after it was only shown."""
        tops = [(zone, pile[-1]) for zone in self.layout.zones if (pile := position.piles[zone.number])]
        laid = [(top.landing, zone) for zone, top in (*tops, (step.source, step.card)) if top.landing]
        if not laid:
            return False
        landing, zone = max(laid, key=lambda each: each[0].t)
        return (landing.player.opponent if zone.owner else landing.player) is step.player

    def _is_hasty(self, position: Position, step: Step) -> bool:
        stacks = (position.piles[zone.number] for zone in self.layout.rows[step.player.opponent])
        landings = (stack[-1].landing for stack in stacks if stack)
        return any(each and step.t - each.t < TURN_SECONDS for each in landings)

    def _on_stack(self, position: Position, step: Step) -> Outlook:
        pile, card = position.piles[step.target.number], step.card.card
        state, value = TurnState(step.player), self._value(position, step)
        height = self._height(pile)
        if card is None or height is None:
            return Outlook(UNREAD, state, value=value, clears=value == self._last)
        may_be_wild = height or self.rules["king-as-ace"] == "on" or card.rank is Rank.JOKER
        if value == height + 1 <= self._last and (may_be_wild or card.rank not in self._wild):
            cost = PLAY + FITTING_FROM_HAND * step.source.hidden
            return Outlook(cost, state, value=value, clears=value == self._last)
        under = pile[-1].card if pile else None
        excuse = HIDDEN_TWIN if value == height + 2 and under and under.rank in self._wild else NEVER
        state = TurnState(step.player, slipped=step.player)
        return Outlook(COMMON_FOUL, state, Rule.RANK, (step.card, *pile[-1:]), excuse, True, value)

    def _value(self, position: Position, step: Step) -> int | None:
        """The rank that a card stands for. One that was not read is taken to fit."""
        card, height = step.card.card, self._height(position.piles[step.target.number])
        if card and card.rank not in self._wild:
            return int(card.rank)
        return None if height is None else height + 1

    def _height(self, pile: Sequence[Lying]) -> int | None:
        if not pile:
            return 0
        top = pile[-1]
        if top.card and top.card.rank not in self._wild:
            return int(top.card.rank)
        return top.landing.value if top.landing else None

    def clear(self, position: Position, zone: Zone) -> float:
        return UNSURE_CLEARING if self._height(position.piles[zone.number]) in (None, self._last) else NEVER

    def gather(self, position: Position) -> float:
        payoffs = (position.piles[self.layout.zone(player, "payoff").number] for player in PLAYERS)
        return NEVER if all(payoffs) else 0.0


def _may_be_held(position: Position, step: Step, rule: Rule) -> bool:
    """Players hold their cards by their side stacks, where one can pass for a discard or a buried card."""
    if step.buried or rule not in (Rule.OUT_OF_TURN, Rule.SIDE_TO_SIDE):
        return step.buried and step.target.owner is not None
    if step.source.hidden:
        return step.target.owner is not None
    last = step.card.landing
    if last is None or last.player is not step.player or step.t - last.t > HOLDING_SECONDS:
        return False
    # An opponent who has been seen to play since then took it for a discard. A twin on a twin is not seen.
    shown = (pile for pile in position.piles if len(pile) == 1 or (pile and pile[-1].card != pile[-2].card))
    landings = (pile[-1].landing for pile in shown)
    return not any(each and each.player is not step.player and each.t > last.t for each in landings)
