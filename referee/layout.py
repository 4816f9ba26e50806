"""How a game describes its table."""

from dataclasses import dataclass
from functools import cached_property

from referee.cards import PLAYERS, Player, Rank
from referee.frozen import Frozen

# Piles are numbered with one digit.
LONGEST_ROW = 9


@dataclass(frozen=True, slots=True, eq=False)
class Zone(Frozen):
    """A place where cards may lie."""

    number: int  # its place in `Layout.zones`
    owner: Player | None  # None in the centre
    title: str = ""  # "payoff" or "spit". The others are numbered by where they lie.
    hidden: bool = False  # the camera sees only what leaves it
    has_backs: bool = False  # face-down cards wait there to be turned up
    spare: bool = False  # one pile more than the rules allow


@dataclass(frozen=True)
class Layout(Frozen):
    """Which piles a game has, and its deck."""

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
    other_sources: tuple[str, ...] = ()  # each player's further hidden piles: "spit"
    players: tuple[Player, ...] = PLAYERS  # the seats in play, clockwise
    stock: bool = False  # whether everyone draws from one face-down pile, named "stock"
    spares: int = 1  # how many places there are beyond a row, where a foul may start one pile too many

    def clockwise(self, first: Player) -> tuple[Player, ...]:
        """Every seat, starting with this one."""
        index = self.players.index(first)
        return self.players[index:] + self.players[:index]

    @property
    def piles(self) -> tuple[str, ...]:
        """The name of every pile on show."""
        return (
            *(f"C{n + 1}" for n in range(self.centre_piles)),
            *(f"{player}{n + 1}" for player in self.players for n in range(self.player_piles)),
            *(f"{player} {name}" for player in self.players for name in self.face_up_piles),
        )

    @cached_property
    def zones(self) -> tuple[Zone, ...]:
        """The centre, then each player's row, further piles and hidden cards, and last any stock."""
        zones: list[Zone] = []

        def add(count: int, owner: Player | None, title: str = "", **traits: bool) -> None:
            zones.extend([Zone(len(zones) + n, owner, title, **traits) for n in range(count)])

        add(self.centre_piles, None)
        if self.centre_clears and self.centre_piles > 1:
            add(min(self.spares, LONGEST_ROW - self.centre_piles), None, spare=True)
        for player in self.players:
            add(self.player_piles, player, has_backs=self.dealt)
            if self.player_piles:
                add(min(self.spares, LONGEST_ROW - self.player_piles), player, spare=True)
            for title in self.face_up_piles:
                add(1, player, title, has_backs=True)
            for title in (self.hidden_source, *self.other_sources):
                add(1, player, title, hidden=True)
        add(self.stock, None, "stock", hidden=True)
        return tuple(zones)

    @cached_property
    def rows(self) -> dict[Player | None, tuple[Zone, ...]]:
        """The numbered zones of each player, and of the centre."""
        return {
            owner: tuple(zone for zone in self.zones if zone.owner is owner and not zone.title)
            for owner in (None, *self.players)
        }

    @cached_property
    def named(self) -> dict[str, Zone]:
        """Each zone by the name that a record gives it."""
        rows = {f"{owner or 'C'}{n}": z for owner, row in self.rows.items() for n, z in enumerate(row, 1)}
        return rows | {f"{z.owner} {z.title}" if z.owner else z.title: z for z in self.zones if z.title}

    def zone(self, owner: Player, title: str) -> Zone:
        return next(zone for zone in self.zones if zone.owner is owner and zone.title == title)
