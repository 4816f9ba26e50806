"""The interface that every game implements."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from referee.calls import Calls
from referee.corrections import SetCounts
from referee.events import Event
from referee.frozen import Frozen
from referee.house_rules import ChosenRules, HouseRule, complete
from referee.layout import Layout as Layout
from referee.presentation import Presentation
from referee.rulebook import Rulebook
from referee.standing import Standing
from referee.verdicts import Foul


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
    referee: Callable[[Setup, Calls], Referee] | None = None  # None to judge by the rulebook alone
    fouls: Mapping[Foul, str] = field(default_factory=dict)  # each that it calls, in a few words
    presentation: Presentation = field(default_factory=Presentation)
    rulebook: Callable[[Layout, Mapping[str, str]], Rulebook] = Rulebook
    aliases: tuple[str, ...] = ()  # other names that people type
    #: Games that look the same on the table share one. Their referee knows what holds of them all.
    family: str = ""

    def rules(self, chosen: ChosenRules | None = None) -> dict[str, str]:
        """Every house rule's value: the chosen ones, checked, and the defaults for the rest."""
        return complete(self.house_rules, {} if chosen is None else chosen)

    def layout(self, rules: ChosenRules | None = None) -> Layout:
        return self.lay_out(self.rules(rules))
