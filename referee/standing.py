"""How a game stands after the last event. None always means that the referee does not know."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from referee.cards import Card, Player, Rank
from referee.events import Face


@dataclass(frozen=True, slots=True)
class PileStanding:
    top: Card | Face | None
    count: int | None
    needs: tuple[Rank, ...] | None = None  # for a centre pile, the ranks that may go on it


@dataclass(frozen=True, slots=True)
class LegalMove:
    player: Player
    card: Card
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Dispute:
    """A card that lies on `pile` and should go back to `home`."""

    owner: Player
    card: Card | None
    pile: str
    home: str
    verdict_id: str


@dataclass(frozen=True)
class Standing:
    piles: Mapping[str, PileStanding]  # "C1", "A3", "A payoff"
    # Spit: "stockpiles", "spit" and "dealt". Spite and Malice: "payoff", "hand" and "side". Others: "cards".
    counts: Mapping[Player, Mapping[str, int | None]]
    legal_moves: tuple[LegalMove, ...] = ()  # of face-up cards only
    disputes: tuple[Dispute, ...] = ()
    stock: int | None = None
    turn: Player | None = None
    round: int = 1
    rounds_won: Mapping[Player, int] = field(default_factory=dict)  # rounds in which each went out first
    stalled: bool = False
    went_out: Player | None = None
    awaiting_slap: bool = False
    round_over: bool = False
    game_over: bool = False
    winner: Player | None = None
    prompts: Mapping[Player, str] = field(default_factory=dict)  # what each must do: "2 chances left"
    why_uncounted: str = ""  # a sentence, if any of `counts` is None
