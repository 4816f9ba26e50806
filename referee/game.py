"""The interface that every game implements."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from referee.calls import Calls
from referee.cards import PLAYERS, Rank
from referee.corrections import SetCounts
from referee.events import Event
from referee.frozen import Frozen
from referee.house_rules import HouseRule, complete
from referee.standing import Standing


@dataclass(frozen=True)
class Layout:
    """Which piles a game has: all that a tracker needs to know of it."""

    centre_piles: int  # C1, C2, ...: the most that the rules allow
    player_piles: int  # A1, A2, ... and B1, B2, ...
    dealt: bool  # whether those are dealt (a Deal event) with cards face down, or start empty
    face_up_piles: tuple[str, ...]  # each player's further piles, whose top card is turned up: "payoff"
    hidden_source: str  # where a card that was not on show comes from: "spit" or "hand"
    decks: int
    slaps: bool
    discards: bool = False  # whether hidden cards also go to the player's own piles
    centre_clears: bool = False  # whether a centre pile leaves the table in the middle of play
    jokers: bool = False
    wild: tuple[Rank, ...] = ()  # ranks that may be played on their own twin, where nothing shows it

    @property
    def piles(self) -> tuple[str, ...]:
        """The name of every pile on show."""
        return (
            *(f"C{n + 1}" for n in range(self.centre_piles)),
            *(f"{player}{n + 1}" for player in PLAYERS for n in range(self.player_piles)),
            *(f"{player} {name}" for player in PLAYERS for name in self.face_up_piles),
        )


@dataclass(frozen=True)
class Setup(Frozen):
    """What a referee is told before the first event."""

    rules: Mapping[str, str]
    layout: Layout
    camera: bool  # whether events may have been missed; a typed record is taken to be complete
    timed: bool


class Referee(Protocol):
    """Follows one log, in time order, and makes its calls through `Calls`."""

    def hear(self, event: Event) -> None: ...

    def set_counts(self, counts: SetCounts) -> None: ...

    def standing(self) -> Standing: ...


@dataclass(frozen=True)
class Game:
    name: str
    title: str
    house_rules: tuple[HouseRule, ...]
    lay_out: Callable[[Mapping[str, str]], Layout]
    referee: Callable[[Setup, Calls], Referee]

    def rules(self, chosen: Mapping[str, str | int] | None = None) -> dict[str, str]:
        """Every house rule's value: the chosen ones, checked, and the defaults for the rest."""
        return complete(self.house_rules, chosen or {})

    def layout(self, rules: Mapping[str, str | int] | None = None) -> Layout:
        return self.lay_out(self.rules(rules))
