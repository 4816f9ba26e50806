"""The rules that Spit and Speed share: spitting together, and racing to two centre piles."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from referee.cards import RANKS, Card, Player, Rank
from referee.layout import Layout
from referee.open_calls import OpenCalls, opened, picked_up, played_on
from referee.rulebook import (
    ROUNDING_SECONDS,
    ActionKind,
    Land,
    Lying,
    Piles,
    Rulebook,
    Ruling,
    source_fouls,
    top_of,
)
from referee.verdicts import Rule

LATE_SECONDS = 0.5
ONE_AT_A_TIME_SECONDS = 0.1
# Play may begin this soon after a spit card, while the answer to it is still on its way.
ANSWER_SECONDS = 1.0
# The value of a card that has been taken back, which is no play.
RETURNED = 0


def _neighbours(steps: tuple[int, ...]) -> dict[Rank, tuple[Rank, ...]]:
    """The ace lies next to both the king and the 2."""
    return {rank: tuple(RANKS[(rank - 1 + step) % len(RANKS)] for step in steps) for rank in Rank}


NEEDS = {"off": _neighbours((-1, 1)), "on": _neighbours((-1, 0, 1))}


class SpitState(NamedTuple):
    spat: bool  # whether the first spit has begun
    first: Player | None = None  # whose spit card has had no answer
    first_at: float | None = None  # when it landed, for as long as an answer is awaited
    passing: tuple[Player, ...] = ()  # who could have played when it did, and has yet to be called
    spit_cards: tuple[int, ...] | None = None  # how many each seat has left, if that is known
    calls: OpenCalls = ()
    slapped: tuple[Player, ...] = ()
    over: bool = False  # whether it is settled who takes which pile


def is_spit(land: Land) -> bool:
    return land.source.title == "spit"


def leaves_alone(first: Player, first_at: float, player: Player, t: float, *, spit: bool) -> bool:
    """Whether a card that goes to the centre shows that the spit card before it was turned alone."""
    return player is first if spit else t - first_at >= ANSWER_SECONDS - ROUNDING_SECONDS


def rival(pile: Sequence[Lying], land: Land, seconds: float = LATE_SECONDS) -> Lying | None:
    """The opponent's card, if it landed on another just before this one."""
    last = pile[-1].landing if len(pile) > 1 else None
    raced = last and last.player is not land.player and land.t - last.t <= seconds + ROUNDING_SECONDS
    return pile[-1] if raced else None


class CentreRulebook(Rulebook):
    def __init__(self, layout: Layout, rules: Mapping[str, str]) -> None:
        super().__init__(layout, rules)
        self.needs = NEEDS[rules["equal-rank"]]

    def begin(self, piles: Piles, joined: bool, cards: Sequence[int] | None = None) -> SpitState:
        return SpitState(spat=joined)

    def fits(self, card: Card | None, under: Card | None) -> bool:
        return card is not None and under is not None and card.rank in self.needs[under.rank]

    def fouls(self, piles: Piles, state: SpitState, land: Land) -> Iterator[Rule]:
        """Each rule that a card other than a spit card breaks. The first is the one to call."""
        source, target = land.source, land.target
        is_first = not state.spat or (state.first_at is not None and not piles[target.number])
        if is_first and source.owner and not target.owner:
            yield Rule.BEFORE_SPIT
        if self._is_hurried(piles, land):
            yield Rule.ONE_AT_A_TIME
        yield from source_fouls(land.player, source, land.buried)
        if target.owner not in (None, land.player):
            yield Rule.OPPONENTS_PILE
        elif source.owner and not self.is_late(piles, state, land) and (misfit := self.misfit(piles, land)):
            yield misfit

    def misfit(self, piles: Piles, land: Land) -> Rule | None:
        """The rule, if any, that forbids this card on that pile."""
        if land.target.owner:
            return None
        pile, card = piles[land.target.number], land.card.card
        is_wrong = not pile or (card and pile[-1].card and not self.fits(card, pile[-1].card))
        return Rule.RANK if is_wrong else None

    def is_late(self, piles: Piles, state: SpitState, land: Land) -> bool:
        """Whether the card fitted until the opponent's got there."""
        pile, card = piles[land.target.number], land.card.card
        if land.target.owner or not rival(pile, land) or not self.fits(card, pile[-2].card):
            return False
        # A card that was itself late beats only those that it spoils.
        was_late = [call.late for call in state.calls if call.pile is land.target][-1:] == [True]
        return not (was_late and self.fits(card, pile[-1].card))

    def _is_hurried(self, piles: Piles, land: Land) -> bool:
        # The opponent may have covered the player's last card already.
        landings = (lying.landing for pile in ((land.card,), *piles) if pile for lying in pile[-2:])
        own = (last for last in landings if last and last.player is land.player and last.value != RETURNED)
        limit = ONE_AT_A_TIME_SECONDS + ROUNDING_SECONDS
        return any(abs(land.t - last.t) <= limit for last in own)

    def land(self, piles: Piles, state: SpitState, land: Land) -> Ruling | None:
        if state.over:
            return Ruling(ActionKind.MOVE, state)
        land, calls, goes_home = picked_up(state.calls, land)
        state = state._replace(calls=calls)
        if goes_home:
            return Ruling(ActionKind.TAKE_BACK, state, value=RETURNED)
        source, target = land.source, land.target
        if source.owner and (target.hidden or (source.hidden and target.owner)):
            return None
        if is_spit(land):
            return self._spit(piles, state, land) if source.owner is land.player else None
        if target.owner or not self._was_alone(state, land):
            return self._play(piles, state, land)
        return self._play(piles, state._replace(first_at=None), land)._replace(earlier=self._lone_spit(state))

    def _play(self, piles: Piles, state: SpitState, land: Land) -> Ruling:
        foul, pile = next(self.fouls(piles, state, land), None), piles[land.target.number]
        may_be_late = foul is Rule.RANK and rival(pile, land) and pile[-2].card is None
        if may_be_late or (not foul and self.is_late(piles, state, land)):
            calls = opened(state.calls, land, late=True, last=self._is_last(piles, land))
            return Ruling(ActionKind.LATE, state._replace(calls=calls), disputed=True)
        calls = played_on(state.calls, land.target)
        if foul:
            calls = opened(calls, land, last=self._is_last(piles, land))
            return Ruling(ActionKind.FOUL, state._replace(calls=calls), foul, disputed=True)
        top = top_of(pile)
        if land.target.owner and not top:
            kind = ActionKind.SHIFT
        elif land.card.card and top and top.card:
            kind = ActionKind.STACK if land.target.owner else ActionKind.PLAY
        else:
            kind = ActionKind.UNREAD
        return Ruling(kind, state._replace(calls=calls))

    def _spit(self, piles: Piles, state: SpitState, land: Land) -> Ruling:
        player, left = land.player, self._after_spitting(state, land.player)
        # Once play has stalled again, it is too late to answer.
        if state.first is player.opponent and (state.first_at is not None or not self._is_stalled(piles)):
            has_passed = player in state.passing and state.first_at is not None
            after = SpitState(True, spit_cards=left, calls=played_on(state.calls, land.target))
            return Ruling(ActionKind.ANSWER, after, Rule.MUST_PLAY if has_passed else None)
        earlier = self._lone_spit(state) if self._was_alone(state, land) else ()
        passing = tuple(each for each in self.layout.players if self._can_play(piles, each))
        others = tuple(each for each in passing if each is not player)
        after = SpitState(True, spit_cards=left, calls=played_on(state.calls))
        if self._has_spit_cards(after, player.opponent) is False:
            earlier += tuple((Rule.MUST_PLAY, each) for each in others)
        else:
            after = after._replace(first=player, first_at=land.t, passing=others)
        kind = ActionKind.EARLY_SPIT if state.spat and self._is_stalled(piles) is False else ActionKind.SPIT
        return Ruling(kind, after, Rule.MUST_PLAY if player in passing else None, earlier=earlier)

    def _was_alone(self, state: SpitState, land: Land) -> bool:
        if state.first is None or state.first_at is None:
            return False
        return leaves_alone(state.first, state.first_at, land.player, land.t, spit=is_spit(land))

    def _lone_spit(self, state: SpitState) -> tuple[tuple[Rule, Player], ...]:
        """It is a foul only if the opponent could have answered."""
        first = state.first
        return ((Rule.SPIT_ALONE, first),) if first and self._has_spit_cards(state, first.opponent) else ()

    # What follows holds of Speed, whose cards are hidden and whose spit cards never run out. Spit refines it.

    def _has_spit_cards(self, state: SpitState, player: Player) -> bool | None:
        return True

    def _after_spitting(self, state: SpitState, player: Player) -> tuple[int, ...] | None:
        return None

    def _can_play(self, piles: Piles, player: Player) -> bool:
        return False

    def _is_stalled(self, piles: Piles) -> bool | None:
        return None

    def _is_last(self, piles: Piles, land: Land) -> bool:
        return False
