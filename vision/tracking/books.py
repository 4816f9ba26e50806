"""The face-up cards believed to lie on each pile."""

from dataclasses import dataclass, field

from referee.cards import Card, Player
from referee.events import Deal, Event, Face, Move, See, Turn
from vision.tracking.piles import Pile, Showing
from vision.tracking.table import Table


@dataclass(frozen=True)
class Laid:
    card: Card | None
    showing: Showing  # when it was last on top
    player: Player | None  # who put it there
    sure: bool


@dataclass(frozen=True)
class Flight:
    """A card was on its pile until `last_seen`, and had left by `missed`."""

    source: Pile
    last_seen: float
    missed: float


@dataclass
class Books:
    stacks: dict[Pile, list[Laid]] = field(default_factory=dict)
    unknown_below: set[Pile] = field(default_factory=set)  # piles that held cards before they were watched
    entered: dict[Pile, Showing] = field(default_factory=dict)  # each pile's last showing accounted for
    unpaired: list[Move] = field(default_factory=list)  # a card from nowhere that awaits the other player's
    unaccounted: list[Flight] = field(default_factory=list)  # cards that may lie somewhere unseen
    backs_blend_in: bool = False  # a face-down pile has been taken for bare table

    @classmethod
    def opened(cls, table: Table) -> "Books":
        books = cls()
        for pile in table.founders:
            first = books.entered[pile] = pile.showings[0]
            books.stacks[pile] = [] if first.face else [Laid(first.card, first, pile.owner, first.is_sure)]
            if table.joined and not first.face:
                books.unknown_below.add(pile)
        return books

    def copy(self) -> "Books":
        stacks = {pile: list(stack) for pile, stack in self.stacks.items()}
        return Books(
            stacks,
            set(self.unknown_below),
            dict(self.entered),
            self.unpaired[-2:],
            self.unaccounted[-8:],
            self.backs_blend_in,
        )

    def stack(self, pile: Pile) -> list[Laid]:
        return self.stacks.setdefault(pile, [])

    def tops(self) -> list[tuple[Pile, Laid]]:
        return [(pile, stack[-1]) for pile, stack in self.stacks.items() if stack]

    def holds(self, card: Card | None) -> bool:
        return card is not None and any(laid.card == card for stack in self.stacks.values() for laid in stack)


def opening_events(table: Table, names: dict[str, str]) -> list[Event]:
    """Tells the referee how the table lay when it was found. Piles are named by their keys."""
    events: list[Event] = []
    for pile in table.founders:
        first = pile.showings[0]
        doubtful = first.face is None and not first.is_sure
        if table.joined:
            if not pile.special or first.face is None:
                events.append(
                    See(table.start, pile.key, first.face or first.card, id=first.id, doubtful=doubtful)
                )
        elif pile.special and pile.owner:
            events.append(Turn(table.start, pile.owner, first.card, pile.key, id=first.id, doubtful=doubtful))
    # A stack that is begun later stands where there was none.
    later = (pile for pile in table.centre if table.joined and pile not in table.founders)
    events += [See(table.start, pile.key, Face.EMPTY, id=pile.showings[0].id) for pile in later]
    for player in Player if table.layout.dealt and not table.joined else ():
        row = sorted(
            (pile for pile in table.founders if pile.owner is player), key=lambda pile: names[pile.key]
        )
        tops = [pile.showings[0] for pile in row]
        # A doubtful deal would cast doubt on all five cards, so a poor reading is told apart.
        cards = tuple(top.card if top.is_sure else None for top in tops)
        events.append(Deal(table.start, player, cards, id=f"deal{player}"))
        events += [
            See(table.start + 0.001, top.pile.key, top.card, id=top.id, doubtful=True)
            for top in tops
            if top.card and not top.is_sure
        ]
    return events
