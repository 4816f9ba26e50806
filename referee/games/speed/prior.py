"""How likely each move is in Speed. A spit card is told by its company, and by where it was fetched."""

from dataclasses import replace

from referee.cards import Player
from referee.games.spit.prior import TAKE_BACK, RoundState, SpitPrior
from referee.layout import Zone
from referee.prior import NEVER, Outlook, Position, Step

# The tracker has paid for which card it is, and Spit's costs would pay for that again.
FROM_HAND = -1.5
# Players take this long to agree that they are stuck, and seldom less than the second.
STUCK_SECONDS, HASTY_SECONDS = 3.0, 1.2
STUCK, SOON_STUCK, HASTY_SPIT = 1.0, 2.0, 6.0
# Two spit cards mostly land together, as two plays seldom do. After the last of these no answer is expected.
TOGETHER_SECONDS, ANSWER_SECONDS = 0.35, 1.8
TOGETHER, SAME_PILE, UNANSWERED = -2.0, 4.0, 6.0
# The side piles lie in line with the heaps. A hand seldom goes there for nothing, and is mostly seen there.
IDLY_AT_SIDE_PILE, UNSEEN_AT_SIDE_PILE = 3.0, 1.0
CLEARING = 3.0


class SpeedPrior(SpitPrior):
    def move(self, position: Position, step: Step) -> Outlook:
        state, source, landing = position.state, step.source, step.card.landing
        if source.hidden and (step.target.owner or source.owner is not step.player):
            return Outlook(NEVER, state)
        if source.title == "spit":
            outlook, is_unseen = self._spit(position, step), state.spat and not step.via_centre
            return outlook._replace(cost=outlook.cost + UNSEEN_AT_SIDE_PILE * is_unseen)
        if landing and landing.disputed and step.target is landing.source:
            return Outlook(TAKE_BACK, state)
        outlook = self._fault(position, step, state) or self._landing(position, step, state)
        is_read = source.hidden and step.card.card is not None
        return outlook._replace(cost=outlook.cost + FROM_HAND * is_read + IDLY_AT_SIDE_PILE * step.via_centre)

    def _spit(self, position: Position, step: Step) -> Outlook:
        state, pile = position.state, position.piles[step.target.number]
        if state.first is step.player.opponent:
            under = pile[-1].landing if pile else None
            if under and under.t == state.first_at:
                return Outlook(SAME_PILE, RoundState(spat=True))
            return Outlook(TOGETHER * (step.t - state.first_at < TOGETHER_SECONDS), RoundState(spat=True))
        landings = [top.landing.t for top in self._tops(position, None) if top.landing]
        pause = step.t - max(landings, default=-NEVER)
        cost = STUCK if pause > STUCK_SECONDS else SOON_STUCK if pause > HASTY_SECONDS else HASTY_SPIT
        after = RoundState(spat=True, first=step.player, first_at=step.t)
        return Outlook(cost * state.spat + UNANSWERED * bool(state.first), after)

    def lapse(self, position: Position, t: float) -> Outlook | None:
        state = position.state
        is_overdue = state.first and t - state.first_at > ANSWER_SECONDS
        return Outlook(UNANSWERED, replace(state, first=None)) if is_overdue else None

    def handle(self, position: Position, player: Player, zone: Zone) -> Outlook:
        return Outlook(CLEARING, position.state)

    def two_hands(self, position: Position, t: float, player: Player) -> Outlook:
        return Outlook(NEVER, position.state)

    def clear(self, position: Position, zone: Zone) -> float:
        return CLEARING

    def gather(self, position: Position) -> float:
        return NEVER
