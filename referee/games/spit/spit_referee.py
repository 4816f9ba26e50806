"""A game of Spit: one round after another, with the cards carried over."""

import math
from collections import Counter
from collections.abc import Iterable

from referee.allowances import DEALING_SECONDS
from referee.calls import Calls
from referee.cards import PLAYERS, A, B, Player
from referee.corrections import SetCounts
from referee.errors import BadInput
from referee.events import Deal, Event, Face, Move, See, Turn
from referee.game import Setup
from referee.games.spit.counts import ANY_SHARE, DECK_SIZE
from referee.games.spit.round import SpitRound
from referee.games.spit.spit_rulebook import STOCKPILES
from referee.moving import disputes
from referee.standing import PileStanding, Standing
from referee.verdicts import Kind

EVEN_SHARE = (DECK_SIZE // 2,)
# An undealt round with fewer plays than this was only cards being gathered up.
REAL_ROUND_MOVES = 3
# Each try judges the round again, and the first few piles to run out settle the matter.
DEAL_DIRECTION_TRIES = 4


class SpitReferee:
    def __init__(self, setup: Setup, calls: Calls) -> None:
        self._setup, self._calls = setup, calls
        self._number = 1
        self._won: Counter[Player] = Counter()
        self._last_action = -math.inf
        self._from_right: frozenset[Player] = frozenset()  # who deals the tallest pile at their left
        self._start(ANY_SHARE)
        self._carried: tuple[int, ...] = EVEN_SHARE

    def _start(self, shares: Iterable[int]) -> None:
        self._carried = tuple(shares)  # what A holds if this round turns out not to have begun
        self._round = SpitRound(self._setup, self._calls, self._carried, self._from_right)
        self._misjudged: Counter[Player] = Counter()
        self._bookmark = self._calls.bookmark()
        self._heard: list[Event] = []
        self._between: dict[str, See | Turn] = {}  # the latest sight of each pile since the round ended

    def hear(self, event: Event) -> None:
        if isinstance(event, Deal):
            if self._starts_round(event):
                self._next_round(event)
        elif self._round.finish and self._is_afterwards(event):
            if isinstance(event, See | Turn):
                self._between[event.pile] = event
                return
            if isinstance(event, Move):
                if not event.target.startswith("C"):
                    return
                self._join_next_round(event)
        if (player := self._tell(event)) and self._misjudged[player] <= DEAL_DIRECTION_TRIES:
            self._try_other_direction(player)

    def _tell(self, event: Event) -> Player | None:
        """Passes the event to the round. Returns the player whose stockpiles it shows to be miscounted."""
        now = self._round
        if not now.closed and (isinstance(event, Move) or not now.finish):
            self._last_action = event.t
        player = now.misjudged_depth(event) if self._setup.camera else None
        self._heard.append(event)
        now.hear(event)
        if player and player in now.dealt:
            self._misjudged[player] += 1
            return player
        return None

    def _try_other_direction(self, player: Player) -> None:
        """Some people deal from the right, which a camera finds out only when a pile runs out."""
        from_right = self._from_right ^ {player}
        trial, misjudged = SpitRound(self._setup, Calls(), self._carried, from_right), 0
        for event in self._heard:
            misjudged += trial.misjudged_depth(event) is player
            trial.hear(event)
        if misjudged < self._misjudged[player]:
            self._from_right = from_right
            self._replay(self._carried)

    def _replay(self, shares: Iterable[int]) -> None:
        heard = self._heard
        self._calls.rewind(self._bookmark)
        self._start(shares)
        for event in heard:
            self._tell(event)

    def _starts_round(self, deal: Deal) -> bool:
        """False for the second player's deal."""
        now = self._round
        awaited = now.dealt == {deal.player.opponent} and not now.finish
        return not awaited or now.centre_moves >= REAL_ROUND_MOVES

    def _is_afterwards(self, event: Event) -> bool:
        """Whether the event may belong to a new round whose deal was not seen."""
        now = self._round
        goes_on = now.endings.is_undone_by(event)
        if now.closed and isinstance(event, See) and not goes_on:
            return True
        if not self._setup.camera:
            # Only `see` starts one in a typed record: other cards after the end get no verdict.
            return bool(self._between)
        closed_by = now.finish.closed_by if now.finish else None
        ended = max(self._last_action, closed_by.t) if closed_by else self._last_action
        return event.t - ended > DEALING_SECONDS and not (
            goes_on and isinstance(event, Move) and not now.closed and not self._between
        )

    def _join_next_round(self, move: Move) -> None:
        # A sight of an empty pile may date from before the deal.
        sights = [
            sight
            for sight in self._between.values()
            if not (isinstance(sight, See) and sight.top is Face.EMPTY and self._setup.camera)
        ]
        self._next_round(move)
        self._calls.say(
            move, Kind.RESYNC, "A new round has begun, but its deal was not seen.", tag="new-round"
        )
        self._bookmark = self._calls.bookmark()
        for sight in sights:
            self._tell(sight)

    def _next_round(self, event: Event) -> None:
        last = self._round
        real = last.begun and (bool(last.dealt) or self._number == 1 or last.centre_moves >= REAL_ROUND_MOVES)
        if not real and not last.closed:
            self._start(self._carried)
            return
        finish = last.endings.abandon(event)
        shares = finish.possible_shares()
        self._number += 1
        if finish.leader:
            self._won[finish.leader] += 1
        if finish.winner and isinstance(event, Deal) and len(event.cards) < STOCKPILES:
            # A rematch would start with a full deal, so the count that ended the game was wrong.
            finish.close(finish.closed_by or event, None)
            shares = ANY_SHARE
        elif finish.winner:
            self._number, self._won, shares = 1, Counter(), EVEN_SHARE
        self._start(shares)

    def set_counts(self, counts: SetCounts) -> None:
        finish = self._round.finish
        fewest = 0 if finish or self._heard else 1
        if counts.a + counts.b != DECK_SIZE or min(counts.a, counts.b) < fewest:
            raise BadInput(
                f"the players share {DECK_SIZE} cards, so they cannot hold {counts.a} and {counts.b}"
            )
        if not finish and 0 in (counts.a, counts.b):
            # The game has been won, though the referee missed the end of its last round.
            finish = self._round.endings.abandon(self._heard[-1])
        if finish:
            finish.close(finish.closed_by or finish.first or finish.ending.event, {A: counts.a, B: counts.b})
        else:
            self._replay((counts.a,))

    def standing(self) -> Standing:
        now, finish = self._round, self._round.finish
        counts = {
            player: {
                "stockpiles": now.counts.stock_cards(player),
                "spit": now.counts.spit_cards(player),
                "dealt": now.counts.dealt(player),
            }
            for player in PLAYERS
        }
        leader = finish.leader if finish else None
        return Standing(
            piles={
                name: PileStanding(pile.shows, pile.count, None if pile.owner else now.landings.needs(pile))
                for name, pile in now.table.piles.items()
            },
            counts=counts,
            legal_moves=() if finish else tuple(now.play.legal_moves()),
            disputes=() if now.closed else disputes(now.table),
            round=self._number,
            rounds_won={player: self._won[player] + (player is leader) for player in PLAYERS},
            stalled=now.endings.stalls.called and not finish,
            went_out=finish.ending.out if finish else None,
            awaiting_slap=finish is not None and not now.closed,
            round_over=now.closed,
            game_over=finish is not None and finish.winner is not None,
            winner=finish.winner if finish else None,
            why_uncounted=now.table.why_uncounted
            or ("The last round's cards could not be counted." if self._number > 1 else ""),
        )
