"""Reads the words of one event. A ValueError that is no BadInput means too many words, or too few."""

import math
from typing import Any

from referee.cards import Card, Player, card
from referee.corrections import Correction, Overrule, SettleSlap
from referee.errors import BadInput, quoted, unknown
from referee.events import (
    Blind,
    Deal,
    Declare,
    Draw,
    Event,
    Face,
    Handle,
    Move,
    See,
    Slap,
    Take,
    Turn,
    TwoHands,
)
from referee.record.vocabulary import Vocabulary
from referee.record.words import looks_like_time, seconds

_MARKS = ("confidence", "overrule", "winner")
_TO = ("to", "on", "onto", "->", "→")


class EventLine:
    """`corrections` are those that the line's marks make."""

    def __init__(self, table: Vocabulary, event_id: str, keyword: str, words: list[str]) -> None:
        self._table, self._keyword = table, keyword
        self._fields: dict[str, Any] = {"id": event_id}
        self.corrections: list[Correction] = []
        self._words = [plain for word in words if (plain := self._read_mark(word))]

    def event(self, t: float, text: str | None, *, timed: bool) -> Event:
        """`text` is what the line had in quotes."""
        table, words, fields = self._table, self._words, self._fields
        if self._keyword == "blind":
            return self._blind(t, text, timed)
        if text is not None and self._keyword != "declare":
            raise ValueError
        if self._keyword == "see":
            *pile, name = words
            top = Face(name) if name in tuple(Face) else _card(name)
            return See(t, table.pile(pile) if pile else self._only_pile(), top, **fields)
        who, words = table.split_player(words)
        match self._keyword:
            case "move":
                return self._move(t, who, words)
            case "turn":
                return self._turn(t, who, words)
            case "deal":
                return Deal(t, who, tuple(map(_card, words)), **fields)
            case "draw":
                return self._draw(t, who, words)
            case "declare" if bool(words) != bool(text):
                return Declare(t, who, text or " ".join(words), **fields)
            case "twohands" if not words:
                return TwoHands(t, who, **fields)
            case "handle":
                return Handle(t, who, table.pile(words) if words else self._only_pile(), **fields)
            case "slap":
                return Slap(t, who, table.pile(words or ["centre"]), **fields)
            case "take":
                return Take(t, who, table.pile(words or ["centre"]), **fields)
        raise ValueError

    def _only_pile(self) -> str:
        return self._table.only("pile", self._table.centre if len(self._table.layout.piles) == 1 else ())

    def _move(self, t: float, who: Player, words: list[str]) -> Move:
        name, *route = words
        moved = _card(name)
        return Move(t, who, moved, *self._route(route), **self._fields)

    def _route(self, words: list[str]) -> tuple[str, str]:
        table = self._table
        piles = [table.pile([word]) for word in words if word not in ("from", *_TO)]
        if len(piles) == 2:
            source, target = piles[::-1] if words[0] in _TO and "from" in words else piles
            return source, target
        # Only where cards go between one hand and one centre pile can either be left out.
        (hand,), (centre,) = table.sources, table.centre
        if not piles:
            return hand, centre
        (pile,) = piles
        other = hand if pile == centre else centre
        is_target = words[0] in _TO or (words[0] != "from" and pile == centre)
        return (other, pile) if is_target else (pile, other)

    def _turn(self, t: float, who: Player, words: list[str]) -> Move | Turn:
        name, *pile = words
        table = self._table
        if not pile and not table.turned:
            # People say that they turn a card on to the centre: a starter, or a slapping game's next.
            return self._move(t, who, [name, "stock", "centre"] if table.layout.stock else words)
        shown = _card(name)
        if not pile:
            (only,) = table.turned
            return Turn(t, who, shown, only, **self._fields)
        return Turn(t, who, shown, table.pile(pile), **self._fields)

    def _draw(self, t: float, who: Player, words: list[str]) -> Draw:
        has_card = bool(words) and words[0] not in ("from", "stock")
        drawn = _card(words[0]) if has_card else None
        pile = [word for word in words[has_card:] if word != "from"]
        return Draw(t, who, drawn, self._table.pile(pile or ["stock"]), **self._fields)

    def _blind(self, t: float, text: str | None, timed: bool) -> Blind:
        words, until = self._words, t
        if timed:
            end, *words = words
            if (until := seconds(end)) < t:
                raise BadInput(f"time runs backwards: blind from {t:g} until {until:g}")
        elif words and looks_like_time(words[0]):
            words = words[1:]
        return Blind(t, until, text or " ".join(words), **self._fields)

    def _read_mark(self, word: str) -> str:
        """Takes in a mark, and returns what is left of the word."""
        name, equals, value = word.partition("=")
        if word[-1] == "?" and word != "??":
            self._fields["doubtful"] = True
            return word[:-1]
        if self._keyword == "slap" and word.startswith(("±", "+-")):
            self._fields["uncertainty"] = abs(seconds(word.lstrip("±+-")))
        elif not equals:
            return word
        elif name == "confidence":
            self._fields["confidence"] = _confidence(value)
        elif name == "overrule":
            rule, _, seat = value.rpartition("-")
            tag = f"{rule}-{seat.upper()}" if rule and seat.upper() in tuple(Player) else value
            self.corrections.append(Overrule(f"{self._fields['id']}:{tag}"))
        elif name == "winner":
            self.corrections.append(SettleSlap(self._fields["id"], self._table.player([value])))
        else:
            raise unknown("mark", name, _MARKS)
        return ""


def _card(word: str) -> Card | None:
    return None if word == "??" else card(word)


def _confidence(word: str) -> float:
    try:
        value = float(word.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise BadInput(f"a confidence is from 0 to 1, not {quoted(word)}")
    return value
