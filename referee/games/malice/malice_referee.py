"""Games of Spite and Malice, one after another, and whether each has really ended."""

from referee.calls import Calls
from referee.cards import PLAYERS, Card, Player
from referee.corrections import SetCounts
from referee.errors import BadInput
from referee.events import Event, Face, Move, See, Turn
from referee.game import Setup
from referee.games.malice.match import Match
from referee.moving import disputes
from referee.standing import PileStanding, Standing

MOST_PAYOFF_CARDS = 47


class MaliceReferee:
    def __init__(self, setup: Setup, calls: Calls) -> None:
        self._setup, self._calls = setup, calls
        self._start()

    def _start(self) -> None:
        self._match = Match(self._setup, self._calls)
        self._afterwards: list[Event] = []  # what has been seen since the result
        self._turned: dict[Player, Turn] = {}  # pay-off cards that have appeared since the result

    def hear(self, event: Event) -> None:
        result = self._match.result
        if result is None:
            self._match.hear(event)
        elif isinstance(event, Move):
            if self._goes_on(event):
                self._reopen()
                self.hear(event)
        else:
            self._afterwards.append(event)
            self._note_payoff(event)
            if len(self._turned) == len(PLAYERS):
                turned = self._turned.values()
                self._start()
                for turn in turned:
                    self._match.hear(turn)
            if self._win_in_doubt:
                self._calls.withdraw(result)
            else:
                self._calls.reinstate(result)

    @property
    def _win_in_doubt(self) -> bool:
        """The winner shows a pay-off card, and the loser has not begun a rematch."""
        return self._match.result is not None and self._match.result.player in self._turned

    def _note_payoff(self, event: Event) -> None:
        """Two fresh pay-off cards begin a new game."""
        for player, pile in self._match.payoffs.items():
            card: Card | Face | None = Face.EMPTY
            if isinstance(event, Turn) and event.player is player and event.pile.endswith("payoff"):
                card = event.card
            elif isinstance(event, See) and event.pile == pile.name:
                card = event.top
                if card is Face.EMPTY:
                    self._turned.pop(player, None)
            if not isinstance(card, Face) and (
                isinstance(event, Turn) or not pile.cards or card != pile.top_card
            ):
                self._turned[player] = Turn(
                    event.t, player, card, "payoff", id=event.id, doubtful=event.doubtful
                )

    def _goes_on(self, move: Move) -> bool:
        """A draw rests on counting alone. A win is undone only if the winner still has a pay-off card."""
        winner = self._match.result.player if self._match.result else None
        if winner is None or winner in self._turned:
            return True
        names = (f"{winner} payoff", "payoff" if move.player is winner else "")
        source = self._match.table.piles.get(move.source)
        going_back = (
            move.target in names and source is not None and source.top is not None and not source.top.fair
        )
        return move.source in names or going_back

    def _reopen(self) -> None:
        afterwards, self._afterwards, self._turned = self._afterwards, [], {}
        self._match.reopen()
        for event in afterwards:
            self._match.hear(event)
            self._match.reopen()

    def set_counts(self, counts: SetCounts) -> None:
        sizes, result = counts.cards, self._match.result
        if not all(0 <= size <= MOST_PAYOFF_CARDS for size in sizes.values()):
            raise BadInput(f"a pay-off pile holds at most {MOST_PAYOFF_CARDS} cards")
        if not any(sizes.values()):
            raise BadInput("only the winner's pay-off pile can be empty")
        if result and (sizes[result.player] if result.player else 0 in sizes.values()):
            self._reopen()
        self._match.set_payoffs(sizes)

    def standing(self) -> Standing:
        match = self._match
        table, result = match.table, None if self._win_in_doubt else match.result
        counts = {
            player: {
                "payoff": match.payoffs[player].count,
                "hand": match.stock.hand(player),
                "side": sum(len(pile.cards) for pile in row) if all(pile.counted for pile in row) else None,
            }
            for player, row in table.rows.items()
        }
        turn = None if result else match.turn
        return Standing(
            piles={
                name: PileStanding(pile.shows, pile.count, None if pile.owner else match.stacks.needs(pile))
                for name, pile in table.piles.items()
            },
            counts=counts,
            legal_moves=tuple(match.stacks.legal_moves(turn)) if turn else (),
            disputes=() if result else disputes(table),
            stock=match.stock.size,
            turn=turn,
            round_over=result is not None,
            game_over=result is not None,
            winner=result.player if result else None,
            why_uncounted=table.why_uncounted,
        )
