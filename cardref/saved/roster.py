"""The library's players. Each has an id, and answers to every name that they have had."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

from cardref.saved.rows import NotFound
from cardref.settings import player_key
from cardref.shapes import Shape
from referee.cards import Player
from referee.errors import BadInput, quoted

# Seats that nobody named, and the sample game's players.
NOBODY = frozenset({"", "a", "b", "player a", "player b"})

_FAMILY = (
    "WITH RECURSIVE family (id) AS"
    " (SELECT ? UNION SELECT players.id FROM players JOIN family ON merged_into = family.id) "
)


def named_seats(names: Mapping[Player, str]) -> dict[Player, str]:
    """The key of each name that stands for somebody."""
    keys = {seat: player_key(name) for seat, name in names.items()}
    return {seat: key for seat, key in keys.items() if key not in NOBODY and key != seat.lower()}


class Renaming(Shape):
    id: int
    old: str
    new: str
    merged: bool


@dataclass(frozen=True)
class Member:
    id: int
    name: str


@dataclass(frozen=True)
class Roster:
    sql: sqlite3.Connection

    def called(self, name: str) -> Member | None:
        """Who has this name, or had it last."""
        holder = self._holder(player_key(name))
        return self._present(holder) if holder else None

    def names_of(self, member: Member) -> dict[str, str]:
        """Their present and former names, by key."""
        return dict(
            self.sql.execute(f"{_FAMILY} SELECT key, name FROM names WHERE player IN family", (member.id,))
        )

    def games_of(self, member: Member) -> set[int]:
        rows = self.sql.execute(f"{_FAMILY} SELECT game FROM seats WHERE player IN family", (member.id,))
        return {game for (game,) in rows}

    def seated(self, game: int) -> dict[Player, Member]:
        return {Player(seat): self._present(player) for seat, player in self._seats(game).items()}

    def present_names(self, names: Mapping[Player, str]) -> dict[Player, str]:
        """With each former name replaced. Raises BadInput if that seats somebody twice."""
        present, keys = dict(names), named_seats(names)
        for seat, key in keys.items():
            if (member := self.called(key)) and player_key(member.name) != key:
                if any(player_key(name) == player_key(member.name) for name in present.values()):
                    was, now = quoted(names[seat]), quoted(member.name)
                    raise BadInput(f"{was} is a former name of {now}, who cannot sit in two seats")
                present[seat] = member.name
        return present

    def seat(self, game: int, names: Mapping[Player, str], like: int | None = None) -> dict[Player, str]:
        """Notes who plays, and returns their present names. `like` is a game that this one reviews again."""
        present = self.present_names(names)
        # One who was merged keeps their own id in the game, so that the merge can be undone.
        before = {self._present(player).id: player for player in self._seats(like or game).values()}
        self.sql.execute("DELETE FROM seats WHERE game = ?", (game,))
        for seat, key in named_seats(names).items():
            player = self._holder(key) or self._enrol(names[seat])
            player = before.get(self._present(player).id, player)
            self.sql.execute("INSERT INTO seats VALUES (?, ?, ?)", (game, seat.value, player))
        return present

    def rename(self, member: Member, name: str) -> None:
        """The name must not be that of another who has games."""
        key = player_key(name)
        if (other := self.called(name)) and other != member and player_key(other.name) == key:
            self.sql.execute("DELETE FROM players WHERE id = ?", (other.id,))
        self._note(member, name, merged=False, held_by=self._holder(key))
        self.sql.execute("INSERT OR REPLACE INTO names VALUES (?, ?, ?)", (key, member.id, name))
        self.sql.execute("UPDATE players SET name = ? WHERE id = ?", (name, member.id))

    def merge(self, member: Member, into: Member) -> None:
        self._note(member, into.name, merged=True)
        self.sql.execute("UPDATE players SET merged_into = ? WHERE id = ?", (into.id, member.id))

    def renamings(self) -> list[Renaming]:
        """The latest first."""
        rows = self.sql.execute("SELECT id, old, new, merged FROM renamings ORDER BY id DESC")
        return [Renaming(id=id_, old=old, new=new, merged=merged) for id_, old, new, merged in rows]

    def undo(self, renaming: int) -> Member:
        """Only the latest can be. Returns who has their name back."""
        last = self.sql.execute("SELECT * FROM renamings ORDER BY id DESC LIMIT 1").fetchone()
        if last is None or last[0] != renaming:
            raise NotFound("that is not the latest change of name, so it cannot be undone")
        _, player, old, new, merged, held_by = last
        if not merged:
            self.sql.execute("DELETE FROM names WHERE key = ?", (player_key(new),))
            for key, holder, name in ((player_key(new), held_by, new), (player_key(old), player, old)):
                if holder:
                    self.sql.execute("INSERT OR REPLACE INTO names VALUES (?, ?, ?)", (key, holder, name))
        self.sql.execute("UPDATE players SET name = ?, merged_into = NULL WHERE id = ?", (old, player))
        self.sql.execute("DELETE FROM renamings WHERE id = ?", (renaming,))
        return Member(player, old)

    def free(self, name: str) -> None:
        """Lets a newcomer have a former name. The changes of name so far can then not be undone."""
        member = self.called(name)
        if member is None or player_key(member.name) == player_key(name):
            raise NotFound(f"{quoted(name)} is nobody's former name")
        self.sql.execute("DELETE FROM names WHERE key = ?", (player_key(name),))
        self.sql.execute("DELETE FROM renamings")

    def _holder(self, key: str) -> int | None:
        row = self.sql.execute("SELECT player FROM names WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def _present(self, player: int) -> Member:
        name, into = self.sql.execute(
            "SELECT name, merged_into FROM players WHERE id = ?", (player,)
        ).fetchone()
        return self._present(into) if into else Member(player, name)

    def _seats(self, game: int) -> dict[str, int]:
        return dict(self.sql.execute("SELECT seat, player FROM seats WHERE game = ?", (game,)))

    def _enrol(self, name: str) -> int:
        player = self.sql.execute("INSERT INTO players (name) VALUES (?)", (name,)).lastrowid
        assert player is not None
        self.sql.execute("INSERT INTO names VALUES (?, ?, ?)", (player_key(name), player, name))
        return player

    def _note(self, member: Member, new: str, merged: bool, held_by: int | None = None) -> None:
        row = member.id, member.name, new, merged, held_by
        self.sql.execute("INSERT INTO renamings VALUES (NULL, ?, ?, ?, ?, ?)", row)
