"""What people call the players and piles of one table."""

import re
from collections.abc import Iterable, Sequence

from referee.cards import SEATS, Player
from referee.errors import BadInput, quoted
from referee.layout import Layout
from referee.piles import pile_name
from referee.record.words import split_words

_CENTRE = ("centre", "center", "middle", "pile", "c")
_POSSESSIVE = re.compile(r"(?:['’]s|:)$")


class Vocabulary:
    """A pile may be left out of a line where the layout has only one that could be meant."""

    def __init__(self, layout: Layout, names: Iterable[tuple[Player, str]]) -> None:
        self.layout = layout
        self._named: dict[tuple[str, ...], set[Player]] = {}
        for seat, name in names:
            if seat in layout.players and (words := tuple(split_words(name))):
                self._named.setdefault(words, set()).add(seat)
        self._longest_name = max(map(len, self._named), default=0)

    def split_player(self, words: Sequence[str]) -> tuple[Player, list[str]]:
        """The player whose seat or name comes first, and the other words."""
        if found := self._find_player(words):
            return found
        first, *_ = words
        *others, last = self.layout.players
        ways = "a name from this record" if self._named else "say who sits where, as in `name A Red`"
        raise BadInput(f"{quoted(first)} is not a player: write {', '.join(others)} or {last}, or {ways}")

    def player(self, words: Sequence[str]) -> Player:
        seat, others = self.split_player(words)
        if others:
            raise ValueError
        return seat

    def _find_player(self, words: Sequence[str]) -> tuple[Player, list[str]] | None:
        letter = _POSSESSIVE.sub("", words[0]).upper() if words else ""
        if letter not in self.layout.players:
            for length in range(min(self._longest_name, len(words)), 0, -1):
                name = (*words[: length - 1], _POSSESSIVE.sub("", words[length - 1]))
                seats = self._named.get(tuple(words[:length])) or self._named.get(name, set())
                if len(seats) > 1:
                    raise BadInput(f"two players are called {quoted(' '.join(name))}: write the seat")
                if seats:
                    return next(iter(seats)), list(words[length:])
        # The referee knows what to say of a seat at which nobody sits.
        return (Player(letter), list(words[1:])) if letter in SEATS else None

    def pile(self, words: Sequence[str]) -> str:
        """One pile, from its name or from its owner and name."""
        if len(words) > 1 and (owned := self._find_player(words)):
            words = [owned[0], *owned[1]]
        elif len(words) > 1:
            raise ValueError
        text = " ".join(words)
        if text in _CENTRE:
            return self.only("centre pile", self.centre)
        try:
            return pile_name(text)
        except BadInput:
            known = ", ".join(dict.fromkeys([*self.centre, *self.row[:1], *self.sources[len(self.row) :]]))
            raise BadInput(f"{quoted(text)} is not a pile: write a name such as {known}") from None

    def only(self, what: str, piles: Sequence[str]) -> str:
        if not piles:
            raise ValueError
        if len(piles) > 1:
            raise BadInput(f"say which {what}: {', '.join(piles[:-1])} or {piles[-1]}")
        return piles[0]

    @property
    def centre(self) -> list[str]:
        return [f"C{n + 1}" for n in range(self.layout.centre_piles)]

    @property
    def row(self) -> list[str]:
        """A's numbered piles."""
        return [f"A{n + 1}" for n in range(self.layout.player_piles)]

    @property
    def sources(self) -> list[str]:
        """Where a card of A's may come from."""
        layout = self.layout
        return [*self.row, *layout.face_up_piles, layout.hidden_source, *layout.other_sources]

    @property
    def turned(self) -> list[str]:
        """Where a card of A's may be turned up."""
        return [*(self.row if self.layout.dealt else ()), *self.layout.face_up_piles]
