"""How likely each move is in Spit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from referee.cards import PLAYERS, Player
from referee.games.spit.counts import FULL_DEAL, STOCKPILES, stockpile_sizes
from referee.games.spit.landings import ONE_AT_A_TIME_SECONDS
from referee.games.spit.play import CAMERA_SLACK_SECONDS, LATE_SECONDS, NEEDS
from referee.games.spit.spits import ONE_SPIT_SECONDS
from referee.layout import Layout, Zone
from referee.prior import COMMON_FOUL, NEVER, RARE_FOUL, UNREAD, Lying, Outlook, Position, Prior, Step
from referee.verdicts import Rule

PLAY, STACK, FILL, LATE, TAKE_BACK = 0.3, 1.5, 1.0, 1.5, 0.3
# A card that was played unread most likely fitted, but may have been one higher or one lower.
EITHER_WAY = 0.7
# Spitting before every card is turned up; on the pile that the opponent has just spat on; and, the first
# time, with no answer, which shows that the opponent has no spit cards.
HASTY_SPIT, SAME_PILE, LONE_SPIT = 4.0, 4.0, 2.5
FROM_RIGHT, SHORT_DEAL, HIDDEN_PILE = 1.0, 2.5, 1.0
# Both players must see that nothing fits and say so, which takes this long. And what it costs to be quicker.
AGREEING_SECONDS, NO_PAUSE = 1.5, 3.0
# Spitting with a card that fits is the easiest slip to make, but needs both players to miss it.
OVERLOOKED = 5.0
# A card that fits is this much less likely to be a play, when it follows a spit card.
ANSWERED = 3.0
# Spitting on the other pile than last time.
OTHER_SIDE = 2.5
# Once a player is out, a hand that comes to a centre pile is likelier to be slapping than idle.
# In a race that holds for the second hand too, or the first would be the less believed for having a rival.
DUE_SLAP, SECOND_SLAP = -2.0, 0.5
# People who are used to racing slap when the other player goes out; and some cannot wait for that.
HABIT, EAGER = 3.0, 4.0
# Times are only good to a frame or two, so two landings this likely were further apart than they looked.
MISTIMED = 3.0
# A card that was slow to show landed at the last moment that it could have.
SLOW_TO_SHOW = 2.0
# The round may end with nobody out, if the spit cards have run out; or with no slap, if there is one pile.
STALLED_END, NO_SLAP = 2.5, 2.0
# Of two piles one must be chosen, and the hand that takes it has come down on it, however gently.
NO_CHOICE = 6.5
# A whole deck leaves at least 22 spit cards. Some may have gone unseen, or the deck may be short.
FEWEST_SPITS = 12


@dataclass(frozen=True, slots=True)
class RoundState:
    spat: bool
    first: Player | None = None  # who has turned the first card of a spit that is not yet answered
    alone: Player | None = None  # whose spit has gone unanswered before
    slapped: tuple[Player, ...] = ()
    first_at: float = field(default=0.0, compare=False)
    played_on: bool = field(default=False, compare=False)
    passed: tuple[Lying, ...] = field(default=(), compare=False)  # a card that then fitted, and on what


class SpitPrior(Prior):
    knows_fouls = True

    def __init__(self, layout: Layout, rules: Mapping[str, str]) -> None:
        super().__init__(layout, rules)
        self._fitting = {(a, b) for a, needs in NEEDS[rules["equal-rank"]].items() for b in needs}
        self._rows = {owner: [zone.number for zone in row] for owner, row in layout.rows.items()}

    def deals(self, piles: int) -> Sequence[tuple[float, Sequence[int]]]:
        if piles < STOCKPILES:  # the player has few cards, or a hand hides some
            return [(HIDDEN_PILE, ())]
        full = stockpile_sizes(FULL_DEAL)
        return [(0.0, full), (FROM_RIGHT, full[::-1]), (SHORT_DEAL, ())]

    def begin(self, piles: Sequence[Sequence[Lying]], joined: bool) -> RoundState:
        return RoundState(spat=joined)

    def move(self, position: Position, step: Step) -> Outlook:
        state, source, landing = position.state, step.source, step.card.landing
        if source.hidden:
            outlook = self._spit(position, step)
            return outlook._replace(cost=outlook.cost + OTHER_SIDE * self._changes_sides(position, step))
        if landing and landing.disputed and not step.buried:
            if step.target is landing.source:
                return Outlook(TAKE_BACK, state)
            step = step._replace(source=source if source.owner else landing.source)
        surprise = 0.0
        if state.first and step.t - state.first_at > ONE_SPIT_SECONDS and not step.target.owner:
            surprise = LONE_SPIT * (state.alone is not state.first)
            state = replace(state, first=None, alone=state.first)
        elif state.first and not state.played_on:
            state = replace(state, played_on=True)
        outlook = self._fault(position, step, state) or self._landing(position, step, state)
        # A disputed card mostly goes back where it came from.
        return outlook._replace(cost=outlook.cost + surprise + LATE * (step.source is not source))

    def _fault(self, position: Position, step: Step, state: RoundState) -> Outlook | None:
        """What is wrong with when the card was moved, or where it came from."""
        source, target, player = step.source, step.target, step.player

        def foul(rule: Rule, excuse: float = NEVER) -> Outlook:
            return Outlook(RARE_FOUL, state, rule, excuse=excuse, disputed=True)

        if target.hidden:
            return foul(Rule.NO_TAKE_BACK) if source.owner is None else Outlook(NEVER, state)
        if source.owner and not target.owner and not state.spat:
            return foul(Rule.BEFORE_SPIT)
        for pile in position.piles:
            last = pile[-1].landing if pile else None
            if last and last.player is player and abs(step.t - last.t) <= ONE_AT_A_TIME_SECONDS:
                return foul(Rule.ONE_AT_A_TIME, RARE_FOUL + MISTIMED)
        if source.owner is None:
            return foul(Rule.NO_TAKE_BACK)
        if source.owner is not player or target.owner is player.opponent:
            return foul(Rule.OPPONENTS_PILE)
        return foul(Rule.BURIED_CARD) if step.buried else None

    def _landing(self, position: Position, step: Step, state: RoundState) -> Outlook:
        pile, card = position.piles[step.target.number], step.card
        top = pile[-1] if pile and not pile[-1].uncounted else None
        if step.target.owner:
            return self._on_stockpile(step, top, state)
        if top is None:
            return Outlook(RARE_FOUL, state, Rule.RANK, disputed=True)
        if card.card is None or top.card is None:
            return Outlook(PLAY + EITHER_WAY + COMMON_FOUL * (not self._may_link(card, pile)), state)
        rival = top.landing
        raced = rival and rival.player is not step.player and len(pile) > 1
        if rival and raced and step.t - rival.t <= LATE_SECONDS + CAMERA_SLACK_SECONDS:
            if self._fits(card, pile[-2]) and not (rival.disputed and self._fits(card, top)):
                return Outlook(LATE, state, disputed=True)
            if pile[-2].card is None and not self._fits(card, top):
                return Outlook(LATE + UNREAD, state, disputed=True)
        if self._fits(card, top):
            return Outlook(PLAY, state)
        may_have_raced = rival and raced and step.t - rival.latest <= LATE_SECONDS + CAMERA_SLACK_SECONDS
        excuse = LATE + SLOW_TO_SHOW if may_have_raced and self._fits(card, pile[-2]) else NEVER
        return Outlook(COMMON_FOUL, state, Rule.RANK, (card, top), excuse, disputed=True)

    def _on_stockpile(self, step: Step, top: Lying | None, state: RoundState) -> Outlook:
        card = step.card
        if top is None and step.target.spare:
            return Outlook(RARE_FOUL, state, Rule.SIXTH_STOCKPILE, disputed=True)
        if top is None:
            return Outlook(FILL, state)
        if self.rules["stacking"] == "off":
            return Outlook(RARE_FOUL, state, Rule.NO_STACKING, disputed=True)
        if top.face_up and (card.card is None or top.card is None):
            return Outlook(STACK + UNREAD, state)
        if card.card and top.card and card.card.rank is top.card.rank:
            return Outlook(STACK, state)
        return Outlook(RARE_FOUL, state, Rule.UNEQUAL_STACK, (card, top), disputed=True)

    def _spit(self, position: Position, step: Step) -> Outlook:
        state, player = position.state, step.player
        if step.target.owner or step.source.owner is not player or state.slapped:
            return Outlook(NEVER, state)
        is_under_way = not state.played_on or step.t - state.first_at <= ONE_SPIT_SECONDS
        pile = position.piles[step.target.number]
        # A card that fits may be a play, from a pile that was turned up unseen.
        excuse = OVERLOOKED if pile and self._fits(step.card, pile[-1]) else NEVER
        if state.first is player.opponent and is_under_way:
            under, after = pile[-1].landing if pile else None, RoundState(spat=True)
            cost = SAME_PILE if under and under.source.hidden and under.t >= state.first_at else 0.0
            if not state.passed:
                return Outlook(cost, after)
            excuse += cost + ANSWERED
            return Outlook(cost + OVERLOOKED, after, Rule.MUST_PLAY, state.passed, excuse, paid=OVERLOOKED)
        passed = self._playable(position, player) or self._playable(position, player.opponent)
        after = RoundState(True, player, state.first or state.alone, first_at=step.t, passed=passed)
        haste = NO_PAUSE * (state.alone is not player and _has_just_moved(position, step.t))
        if passed:
            return Outlook(OVERLOOKED + haste, after, Rule.MUST_PLAY, passed, excuse)
        is_hasty = any(not top.face_up for each in PLAYERS for top in self._tops(position, each))
        is_lone = state.first is player and state.alone is not player
        return Outlook(max(HASTY_SPIT * is_hasty, haste) + LONE_SPIT * is_lone, after)

    def _changes_sides(self, position: Position, step: Step) -> bool:
        spits = [
            (each.landing.t, number)
            for number in self._rows[None]
            for each in position.piles[number]
            if each.landing and each.landing.source is step.source
        ]
        return bool(spits) and max(spits)[1] != step.target.number

    def slap(self, position: Position, t: float, player: Player, zone: Zone) -> Outlook:
        state = position.state
        after = replace(state, slapped=(*state.slapped, player))
        out = [each for each in PLAYERS if self._is_out(position, each)]
        if state.slapped:
            racing = (self._slap_when_out(position, each) for each in out if self.rules["finish"] == "race")
            cost = NEVER if player in state.slapped else min([SECOND_SLAP, *racing])
            return Outlook(cost, after, ends_play=True)
        if out == [player.opponent] and self.rules["finish"] == "choice":
            return Outlook(HABIT, state, Rule.NOT_YOUR_CHOICE)
        if out:
            return Outlook(min(self._slap_when_out(position, each) for each in out), after, ends_play=True)
        if self._cannot_go_on(position):
            return Outlook(STALLED_END, after, ends_play=True)
        landing = position.piles[zone.number][-1].landing
        if landing and landing.disputed and landing.player is player:  # the hand has come for its card
            return Outlook(NEVER, state)
        fewest = min(len(self._tops(position, each)) for each in PLAYERS)
        # A last card or two can go unseen, in the rush to the slap.
        return Outlook(EAGER, state, Rule.EARLY_SLAP, excuse=EAGER if fewest < 3 else NEVER)

    def handle(self, position: Position, player: Player, zone: Zone) -> Outlook:
        chooses = self.rules["finish"] == "choice" and self._is_out(position, player)
        return Outlook(FILL, position.state, Rule.HANDLED_PILE if chooses else None)

    def two_hands(self, position: Position, t: float, player: Player) -> Outlook:
        if self.rules["hands"] == "2":
            return Outlook(FILL, position.state)
        return Outlook(RARE_FOUL, position.state, Rule.TWO_HANDS)

    def clear(self, position: Position, zone: Zone) -> float:
        turns_over = self.rules["no-spit-cards"] == "turn-over" and self._cannot_go_on(position)
        return STALLED_END if turns_over else NEVER

    def gather(self, position: Position) -> float:
        if position.state.slapped:
            return 0.0
        if any(self._is_out(position, player) for player in PLAYERS):
            return NO_CHOICE if len(self._tops(position, None)) > 1 else NO_SLAP
        return 2 * NO_SLAP + STALLED_END if self._cannot_go_on(position) else NEVER

    def _fits(self, card: Lying, under: Lying) -> bool:
        return bool(card.card and under.card and (under.card.rank, card.card.rank) in self._fitting)

    def _may_link(self, card: Lying, pile: Sequence[Lying]) -> bool:
        """Whether some rank for the unread top card would fit both this card and the one beneath."""
        played, under = pile[-1].landing, pile[-2].card if len(pile) > 1 else None
        if card.card is None or under is None or played is None or played.source.hidden:
            return True
        needs = NEEDS[self.rules["equal-rank"]]
        return under.rank in needs[card.card.rank] or not {*needs[under.rank]}.isdisjoint(
            needs[card.card.rank]
        )

    def _tops(self, position: Position, owner: Player | None) -> list[Lying]:
        piles = (position.piles[number] for number in self._rows[owner])
        return [pile[-1] for pile in piles if pile and not pile[-1].uncounted]

    def _playable(self, position: Position, player: Player) -> tuple[Lying, ...]:
        """A card that fits, and the card that it fits."""
        pairs = product(self._tops(position, player), self._tops(position, None))
        return next((pair for pair in pairs if self._fits(*pair)), ())

    def _is_stalled(self, position: Position) -> bool:
        return not any(self._playable(position, player) for player in PLAYERS) and all(
            top.face_up for player in PLAYERS for top in self._tops(position, player)
        )

    def _cannot_go_on(self, position: Position) -> bool:
        """Play has stalled, and the spit cards may have run out."""
        centre = [each for number in self._rows[None] for each in position.piles[number]]
        spits = sum(each.landing is not None and each.landing.source.hidden for each in centre)
        may_be_spent = (
            spits >= FEWEST_SPITS
            or self.rules["no-spit-cards"] == "turn-over"
            or any(each.uncounted for each in centre)
        )
        return position.state.spat and may_be_spent and self._is_stalled(position)

    def _slap_when_out(self, position: Position, player: Player) -> float:
        """It may merely be that none of the player's cards has been seen, or that some are uncounted."""
        landings = (each.landing for number in self._rows[None] for each in position.piles[number])
        if not any(each and each.source.owner is player and not each.source.hidden for each in landings):
            return STALLED_END
        return PLAY if any(position.piles[number] for number in self._rows[player]) else DUE_SLAP

    def _is_out(self, position: Position, player: Player) -> bool:
        landings = (top.landing for top in self._tops(position, None))
        in_dispute = any(each and each.disputed and each.source.owner is player for each in landings)
        return not self._tops(position, player) and not in_dispute


def _has_just_moved(position: Position, t: float) -> bool:
    landings = (pile[-1].landing for pile in position.piles if pile)
    return any(each and t - each.t < AGREEING_SECONDS for each in landings)
