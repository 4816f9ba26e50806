"""How likely each card, slap and taking of the pile is in the slapping games."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from referee.cards import DECK, Player
from referee.games.slapping.patterns import SPOILED_SECONDS, Patterns
from referee.games.slapping.referee import SlapFoul
from referee.games.slapping.turns import Course
from referee.games.spit.finish import RACE_SECONDS
from referee.layout import Layout, Zone
from referee.prior import NEVER, RARE_FOUL, UNREAD, Lying, Outlook, Position, Prior, Step
from referee.verdicts import Rule

TAKE_BACK = 0.3
# A pattern is nearly always slapped, and often by both players. False slaps are common too.
SLAP, SECOND_HAND, OVERLOOKED, FALSE_SLAP = -1.5, 0.0, 1.5, 1.8
# No hand reacts sooner than this.
REACTION_SECONDS, TOO_QUICK = 0.15, 4.0
# The pile goes with no slap seen; to whoever lost the race; or because the opponent has run out of cards.
UNSEEN_SLAP, OTHER_WINNER, OUT_OF_CARDS = 3.0, 4.0, 3.0
# Play goes on over a pile that has been won.
LEFT_LYING = 6.0
# A hand that is due to gather the pile, or to burn a card under it, is likelier there than an idle one.
ERRAND = -0.5


class PileState(NamedTuple):
    course: Course
    slapped: tuple[Player, ...] = ()  # since the last card
    winner: Player | None = None
    won_at: float = 0.0
    before: Course | None = None  # the course without a disputed top card
    burning: Player | None = None  # who has yet to pay for a false slap
    gathering: bool = False


class SlappingPrior(Prior):
    knows_fouls = True

    def __init__(self, layout: Layout, rules: Mapping[str, str]) -> None:
        super().__init__(layout, rules)
        self._patterns = Patterns(rules["slaps"])

    def begin(self, piles: Sequence[Sequence[Lying]], joined: bool) -> PileState:
        return PileState(Course(sure=not joined))

    def move(self, position: Position, step: Step) -> Outlook:
        state, player, course = position.state, step.player, position.state.course
        if step.target.owner:
            if step.source.owner:
                return Outlook(NEVER, state)
            if state.before:
                return Outlook(TAKE_BACK, PileState(state.before))
            return Outlook(RARE_FOUL + OUT_OF_CARDS, state, Rule.NO_TAKE_BACK)
        if step.source.owner is not player:
            return Outlook(NEVER, state)
        pile = position.piles[step.target.number]
        cost = LEFT_LYING if state.winner else OVERLOOKED * self._has_pattern(pile)
        is_due = course.turn in (None, player) and not course.claimant
        known = course if is_due or course.sure else Course(sure=False)
        after = known.after(player, step.card.card, challenges=self.rules["challenges"] == "on")
        if is_due or not course.sure:
            return Outlook(cost + UNREAD * (not is_due), PileState(after))
        return Outlook(cost + RARE_FOUL, PileState(after, before=course), Rule.OUT_OF_TURN, disputed=True)

    def slap(self, position: Position, t: float, player: Player, zone: Zone) -> Outlook:
        state, pile = position.state, position.piles[zone.number]
        top, after = pile[-1], state._replace(slapped=(*state.slapped, player))
        which = DECK.index(top.card) if top.card in DECK and top.card else None
        # A hand that comes again is gathering the pile, or burning a card.
        if player in state.slapped or (state.winner and t - state.won_at > RACE_SECONDS):
            return Outlook(NEVER, state)
        if state.winner:
            # Hands are weighed as they are noticed, which need not be as they landed.
            after = after._replace(winner=player, won_at=t) if t < state.won_at else after
            return Outlook(SECOND_HAND, after, value=which)
        reaction = t - top.landing.t if top.landing else NEVER
        haste = TOO_QUICK * (reaction < REACTION_SECONDS)
        if self._has_pattern(pile):
            return Outlook(SLAP + haste, after._replace(winner=player, won_at=t), value=which)
        if state.course.claimant is player or (reaction <= SPOILED_SECONDS and self._has_pattern(pile[:-1])):
            return Outlook(NEVER, state)  # it changes nothing that taking the pile will not show
        deciding = tuple(self._patterns.deciding(pile))
        if any(each.card is None for each in deciding):
            return Outlook(UNREAD + haste, after._replace(winner=player, won_at=t), value=which)
        after = after._replace(burning=player if int(self.rules["burn"]) else None)
        return Outlook(FALSE_SLAP + haste, after, SlapFoul.FALSE_SLAP, deciding, value=which)

    def errand(self, position: Position, player: Player, zone: Zone) -> Outlook | None:
        state = position.state
        if state.burning is player:
            return Outlook(ERRAND, state._replace(burning=None))
        has_won = player is (state.winner or state.course.claimant)
        return Outlook(ERRAND, state._replace(gathering=True)) if has_won and not state.gathering else None

    def take(self, position: Position, player: Player, zone: Zone) -> Outlook:
        state, course, after = position.state, position.state.course, PileState(Course(player))
        if state.winner:
            return Outlook(
                0.0 if state.winner is player else OTHER_WINNER / (1 + (player in state.slapped)), after
            )
        if course.claimant is player:
            return Outlook(0.0, after)
        if self._has_pattern(position.piles[zone.number]) or not course.sure:
            return Outlook(UNSEEN_SLAP, after)
        if course.turn is player.opponent:
            return Outlook(OUT_OF_CARDS, after)
        return Outlook(RARE_FOUL, after, SlapFoul.NOT_YOUR_PILE, excuse=RARE_FOUL + UNREAD)

    def clear(self, position: Position, zone: Zone) -> float:
        return NEVER

    def _has_pattern(self, pile: Sequence[Lying]) -> bool:
        return self._patterns.on([each.card for each in pile]) is not None
