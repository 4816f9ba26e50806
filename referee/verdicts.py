"""What the referee says."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, TypeAlias

from referee.cards import Card, Player
from referee.frozen import Frozen
from referee.wording import in_plain_words


class Kind(StrEnum):
    SPIT = "spit"
    PLAY = "play"
    DISCARD = "discard"
    LATE = "late"
    TAKE_BACK = "take_back"
    ILLEGAL = "illegal"
    STALL = "stall"
    UNSURE = "unsure"
    RESYNC = "resync"
    SLAP = "slap"
    PILE_WON = "pile_won"
    ROUND_OVER = "round_over"
    GAME_OVER = "game_over"
    DRAW = "draw"  # a card is drawn. A drawn game is a `game_over` with no player.
    DECLARE = "declare"


class Rule(StrEnum):
    """The fouls that any game may call. A game names further ones in a StrEnum of its own."""

    OPPONENTS_PILE = "opponents-pile"
    BURIED_CARD = "buried-card"
    NO_TAKE_BACK = "no-take-back"
    RANK = "rank"

    BEFORE_SPIT = "before-spit"
    SPIT_ALONE = "spit-alone"
    SIXTH_STOCKPILE = "sixth-stockpile"
    UNEQUAL_STACK = "unequal-stack"
    NO_STACKING = "no-stacking"
    ONE_AT_A_TIME = "one-at-a-time"
    TWO_HANDS = "two-hands"
    MUST_PLAY = "must-play"
    NOT_YOUR_CHOICE = "not-your-choice"
    HANDLED_PILE = "handled-pile"
    EARLY_SLAP = "early-slap"

    OUT_OF_TURN = "out-of-turn"
    TOO_MANY_STACKS = "too-many-stacks"
    PAYOFF_TO_SIDE = "payoff-to-side"
    SIDE_TO_SIDE = "side-to-side"


# A member of `Rule`, or of a game's own list.
Foul: TypeAlias = StrEnum

# Fields that these kinds always have in JSON, even when they are null.
_NULLABLE = {
    **dict.fromkeys((Kind.SPIT, Kind.PLAY, Kind.DISCARD, Kind.LATE, Kind.TAKE_BACK), ("card",)),
    Kind.SLAP: ("player", "card"),
    Kind.PILE_WON: ("cards",),
    Kind.ROUND_OVER: ("cards",),
    Kind.GAME_OVER: ("player",),
}


@dataclass(frozen=True, slots=True)
class SlapTime(Frozen):
    """One hand of a race."""

    player: Player
    reaction_ms: int | None  # since the card that could be slapped; None if either was not timed
    behind_ms: int | None  # since the first hand


@dataclass(frozen=True, slots=True)
class Verdict(Frozen):
    """One call. Two verdicts are equal when they make the same call, whatever their ids and wording."""

    t: float
    kind: Kind
    player: Player | None = None
    card: Card | None = None
    pile: str | None = None
    rule: Foul | None = None  # on `unsure`, the rule that may have been broken
    cards: Mapping[Player, int] | None = field(default=None, hash=False)
    margin_ms: int | None = None
    id: str = field(default="", compare=False, repr=False)  # the same each time the log is judged
    events: tuple[str, ...] = field(default=(), compare=False, repr=False)  # its own, then those it rests on
    confidence: float = field(default=1.0, compare=False, repr=False)
    wording: str = field(default="", compare=False, repr=False)  # {A}, {B} and so on stand for the names
    reaction_ms: int | None = None  # from the card that could be slapped to the hand that slapped it
    hands: tuple[SlapTime, ...] = ()  # of a slap, in order. Empty unless the referee could tell who won.
    settled: bool = False  # whether the players said who was first

    def sentence(self, names: Mapping[Player, str] | Mapping[str, str] | None = None) -> str:
        """The call in words, with the players' names where they have them."""
        given = {str(player): name for player, name in (names or {}).items() if name}
        return in_plain_words(self.wording).format_map({seat.value: seat.value for seat in Player} | given)

    def to_json(self, names: Mapping[Player, str] | Mapping[str, str] | None = None) -> dict[str, Any]:
        fields = {
            "player": self.player and self.player.value,
            "card": self.card and str(self.card),
            "pile": self.pile,
            "rule": self.rule and self.rule.value,
            "cards": {player.value: count for player, count in self.cards.items()} if self.cards else None,
            "margin_ms": self.margin_ms,
            "reaction_ms": self.reaction_ms,
            "hands": [asdict(hand) | {"player": hand.player.value} for hand in self.hands] or None,
            "settled": self.settled or None,
        }
        always = _NULLABLE.get(self.kind, ())
        return {
            "t": round(self.t, 3),
            "kind": self.kind.value,
            **{name: value for name, value in fields.items() if value is not None or name in always},
            "sentence": self.sentence(names),
            "confidence": round(self.confidence, 3),
            "id": self.id,
            "events": list(self.events),
        }
