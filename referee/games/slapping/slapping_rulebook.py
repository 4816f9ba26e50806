"""The rules of Egyptian Ratscrew, Slapjack and Snap."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from referee.cards import DECK, Card, Player
from referee.games.slapping.patterns import DEEPEST, SPOILED_SECONDS, Pattern, Patterns
from referee.games.slapping.turn_order import UNKNOWN, Held, Ring, Turns
from referee.layout import Layout
from referee.rulebook import (
    ROUNDING_SECONDS,
    ActionKind,
    Due,
    Gather,
    Hit,
    Land,
    Lift,
    Lying,
    Piles,
    Position,
    Rulebook,
    Ruling,
    source_fouls,
)
from referee.verdicts import Foul, Rule


class SlapFoul(StrEnum):
    FALSE_SLAP = "false-slap"
    NOT_YOUR_PILE = "not-your-pile"


class SlapState(NamedTuple):
    turns: Turns
    held: Held
    out: tuple[Player, ...] = ()  # whose slaps are ignored
    idle: tuple[Player, ...] = ()  # who has been passed over, and has not turned a card since
    deck: int = len(DECK)
    # All that follows is forgotten at the next card.
    winner: Player | None = None  # of the pile
    doubtful: bool = False  # whether that player may be out, so that the slap was ignored
    slapped: tuple[Player, ...] = ()
    owing: tuple[Player, ...] = ()  # who has yet to put a false slap's cards under the pile
    snatcher: Player | None = None  # who took the pile without having won it
    before: Turns | None = None  # the turns without a disputed top card
    taken: tuple[Card | None, Turns] | None = None  # a card wrongly taken off the pile, and the turns with it
    # So many cards at the bottom belong to an earlier pile, whose winner was not seen to take it.
    left_lying: int = 0


class SlappingRulebook(Rulebook):
    def __init__(self, layout: Layout, rules: Mapping[str, str]) -> None:
        super().__init__(layout, rules)
        self.ring, self.patterns = Ring(layout, rules), Patterns(rules["slaps"])

    def begin(self, piles: Piles, joined: bool, cards: Sequence[int] | None = None) -> SlapState:
        held = tuple(cards or self.ring.dealt(len(DECK)))
        return SlapState(UNKNOWN, None) if joined else SlapState(Turns(), held, deck=sum(held))

    def held(self, state: SlapState) -> Held:
        return state.held

    def due(self, position: Position) -> Sequence[Due]:
        state, pile = position.state, position.piles[0]
        due: list[Due] = [(ActionKind.BURN, player) for player in state.owing]
        if state.winner:
            racers = (seat for seat in self.ring.seats if seat not in (*state.slapped, *state.out))
            due += [(ActionKind.FOLLOW_SLAP, seat) for seat in racers if state.slapped and pile]
            return [*due, (ActionKind.TAKE if pile else ActionKind.PLAY, state.winner)]
        if state.before or state.taken:
            due.append((ActionKind.TAKE_BACK, state.turns.turner if state.before else None))
        if self.pattern(pile, state):
            due.append((ActionKind.SLAP, None))
        if not state.turns.sure:
            return [*due, (ActionKind.PLAY, None)]
        if claimant := self.ring.claimant(state.turns, state.held):
            return [*due, (ActionKind.TAKE, claimant)]
        return [*due, *((ActionKind.PLAY, seat) for seat in self.ring.seats if self._is_turn_of(state, seat))]

    # Cards

    def fouls(self, state: SlapState, land: Land) -> Iterator[Foul]:
        """Each rule that the card breaks, if a player whose count is not known has cards."""
        if land.source.hidden and state.turns.sure and not self._is_turn_of(state, land.player):
            yield Rule.OUT_OF_TURN
        yield from source_fouls(land.player, land.source, land.buried)

    def next_up(self, state: SlapState) -> Player | None:
        """Whose turn it is, or most likely is."""
        line = () if state.held else self.ring.in_line(state.turns)
        active = (seat for seat in line if seat not in state.idle)
        return next(active, None) or self.ring.next_up(state.turns, state.held)

    def _is_turn_of(self, state: SlapState, player: Player) -> bool:
        turns = state.turns
        if turns.turn is None or self.ring.next_up(turns, state.held) is player:
            return True
        is_in_line = state.held is None and player in self.ring.in_line(turns)
        return is_in_line and all(seat in state.idle for seat in self.ring.ahead_of(turns, player))

    def passed_over(self, state: SlapState, player: Player) -> tuple[Player, ...]:
        """Who seems to have no cards, once this player has turned one."""
        ring, turns = self.ring, state.turns
        ahead = ring.ahead_of(turns, player) if turns.sure and player in ring.in_line(turns) else ()
        missed = (seat for seat in ahead if not state.held or state.held[ring.seats.index(seat)])
        idle = {*state.idle, *missed} - {player}
        return tuple(seat for seat in ring.seats if seat in idle)

    def land(self, piles: Piles, state: SlapState, land: Land) -> Ruling | None:
        ring, player, owner = self.ring, land.player, land.source.owner
        if (owner is None) == (land.target.owner is None):
            return None
        if owner is None:
            return self._off_pile(state, land)
        if state.taken and state.taken[0] == land.card.card:
            after = state._replace(turns=state.taken[1], taken=None, held=ring.given(state.held, owner, -1))
            return Ruling(ActionKind.TAKE_BACK, after)
        if winner := self._kept_by(state, player):
            state = self._won(state, winner)._replace(left_lying=len(piles[0]))
        elif state.slapped:  # that slap may have won the pile, or cost cards
            state = state._replace(turns=UNKNOWN, held=None, out=())
        if state.held and not state.held[ring.seats.index(owner)]:
            state = state._replace(held=None, out=())  # the counts were wrong
        foul, turns = next(self.fouls(state, land), None), state.turns
        is_unknown = foul is Rule.OUT_OF_TURN and state.held is None and self._may_be_next(turns, player)
        if not turns.sure and turns.turn is not player:
            turns = UNKNOWN
        after = SlapState(
            ring.after_card(
                turns, player, land.card.card, sure=not (is_unknown and player not in ring.in_line(turns))
            ),
            ring.given(state.held, owner, -1),
            state.out,
            self.passed_over(state, player),
            state.deck,
            before=state.turns if foul else None,
            left_lying=state.left_lying,
        )
        if foul and not is_unknown:
            return Ruling(ActionKind.FOUL, after, foul, disputed=True)
        is_plain = not foul and (state.turns.sure or state.turns.turn in (None, player))
        return Ruling(ActionKind.PLAY if is_plain else ActionKind.UNREAD, after)

    def _may_be_next(self, turns: Turns, player: Player) -> bool:
        """If others have run out of cards."""
        return turns.leader is not None and (player is turns.leader or player in self.ring.in_line(turns))

    def _off_pile(self, state: SlapState, land: Land) -> Ruling:
        after = state._replace(held=self.ring.given(state.held, land.target.owner, 1), before=None)
        if state.before and not land.buried:
            passed = self.ring.ahead_of(state.before, land.target.owner or land.player)
            idle = tuple(seat for seat in state.idle if seat not in passed)
            return Ruling(ActionKind.TAKE_BACK, after._replace(turns=state.before, idle=idle))
        after = after._replace(turns=UNKNOWN, taken=(land.card.card, state.turns))
        return Ruling(ActionKind.FOUL, after, next(self.fouls(state, land)), disputed=True)

    def _kept_by(self, state: SlapState, leads: Player) -> Player | None:
        """The next card shows whose the last pile was, if anyone's."""
        if state.snatcher is leads and (state.winner or not self._is_turn_of(state, leads)):
            return leads
        has_won = state.turns.sure and self.ring.claimant(state.turns, state.held) is leads
        return state.winner or (leads if has_won else None)

    def _won(self, state: SlapState, winner: Player) -> SlapState:
        held = self.ring.given(state.held, winner, state.deck - sum(state.held or ()))
        idle = tuple(seat for seat in state.idle if seat is not winner)
        return SlapState(
            Turns(winner, sure=not state.doubtful),
            held,
            self.ring.out_after_win(held, winner),
            idle,
            state.deck,
        )

    # Hands

    def pattern(self, pile: Sequence[Lying], state: SlapState, depth: int = 0) -> Pattern | None:
        """On top, or so many cards ago."""
        return self.patterns.on(_deciding(pile, state, depth))

    def _is_read(self, pile: Sequence[Lying], state: SlapState, depth: int = 0) -> bool:
        """Whether every card is known that could make a pattern there."""
        cards = _deciding(pile, state, depth)
        is_uncounted = not state.left_lying and bool(pile) and pile[0].uncounted
        return all(self.patterns.deciding(cards)) and not (
            is_uncounted and self.patterns.may_reach_under(len(cards))
        )

    def follows_spoiler(
        self, pile: Sequence[Lying], state: SlapState, t: float, *, misread: bool = False
    ) -> bool:
        """Whether a slap was on its way to what may have been a pattern, when the top card landed."""
        landing = pile[-1].landing if pile else None
        if not (landing and t - landing.t <= SPOILED_SECONDS + ROUNDING_SECONDS):
            return False
        return (
            misread
            or self.pattern(pile, state, depth=1) is not None
            or not self._is_read(pile, state, depth=1)
        )

    def hit(self, piles: Piles, state: SlapState, hit: Hit) -> Ruling:
        ring, pile, player = self.ring, piles[0], hit.player
        if player in state.out or player in state.slapped:
            return Ruling(ActionKind.FOLLOW_SLAP, state)
        raced = state._replace(slapped=(*state.slapped, player), winner=state.winner or player)
        if state.winner:
            return Ruling(ActionKind.FOLLOW_SLAP, raced)
        if self.pattern(pile, state):
            return Ruling(ActionKind.SLAP, raced._replace(doubtful=self.may_be_out(pile, state, player)))
        if ring.claimant(state.turns, state.held) is player:
            return Ruling(ActionKind.TAKE, state._replace(winner=player))
        if self.follows_spoiler(pile, state, hit.t):
            return Ruling(ActionKind.FOLLOW_SLAP, state)
        if (
            not self._is_read(pile, state)
            or self._may_claim(state, player)
            or self.may_be_out(pile, state, player)
        ):
            return Ruling(ActionKind.UNREAD, raced._replace(winner=None))
        cards, payee = ring.penalty(state.turns, state.held, state.out, player)
        after = state._replace(
            turns=ring.pinned(state.turns, state.held),
            held=ring.given(ring.given(state.held, player, -cards), payee, cards),
            idle=tuple(seat for seat in state.idle if seat is not payee),
            owing=(*state.owing, player) if cards and not payee else state.owing,
        )
        return Ruling(ActionKind.FOUL, after, SlapFoul.FALSE_SLAP)

    def _may_claim(self, state: SlapState, player: Player) -> bool:
        return not state.turns.sure or (state.held is None and state.turns.leader is player)

    def may_be_out(self, pile: Sequence[Lying], state: SlapState, player: Player) -> bool:
        """Without counts, only a card of theirs on the pile shows that a player is still in the game."""
        if state.held or not self.ring.last_chance or len(self.ring.seats) == 2:
            return False
        return not any(card.landing and card.landing.player is player for card in pile[state.left_lying :])

    def gather(self, piles: Piles, state: SlapState, gather: Gather) -> Ruling:
        player = gather.player
        won = state._replace(winner=player, doubtful=False, snatcher=None, left_lying=0)
        if player is (state.winner or self.ring.claimant(state.turns, state.held)):
            return Ruling(ActionKind.TAKE, won, clears=True)
        if state.doubtful or (
            not state.winner and (player in state.slapped or self._may_claim(state, player))
        ):
            return Ruling(ActionKind.UNREAD, won, clears=True)
        after = state._replace(snatcher=player, left_lying=0)
        return Ruling(ActionKind.FOUL, after, SlapFoul.NOT_YOUR_PILE, clears=True)

    def lift(self, piles: Piles, state: SlapState, lift: Lift) -> Ruling:
        if lift.player not in state.owing:
            return Ruling(ActionKind.HANDLE, state)
        owing = tuple(player for player in state.owing if player is not lift.player)
        return Ruling(ActionKind.BURN, state._replace(owing=owing))


def _deciding(pile: Sequence[Lying], state: SlapState, depth: int) -> list[Card | None]:
    """The pile's first card and its last few, which are all that a pattern can use."""
    start, end = state.left_lying or int(bool(pile) and pile[0].uncounted), len(pile) - depth
    places = sorted({start, *range(end - DEEPEST, end)})
    return [pile[place].card for place in places if start <= place < end]
