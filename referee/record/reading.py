"""Reads a game record. Whether its events can have happened is for the referee to find."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from referee.cards import Card, card, player
from referee.corrections import Correction, Overrule, SetCounts, SettleSlap, Waive
from referee.errors import BadInput, BadRecord, quoted, unknown
from referee.events import Blind, Deal, Event, Face, Handle, Move, See, Slap, Take, Turn, TwoHands
from referee.games import find_game, find_rule
from referee.house_rules import spelling
from referee.piles import pile_name
from referee.record.labels import Labels
from referee.record.model import FORMAT_VERSION, Record
from referee.record.words import decode, looks_like_time, seconds, split_lines, split_words, whole_number

EXAMPLES = {
    "game": "game spit",
    "rule": "rule finish race",
    "waive": "waive two-hands",
    "cards": "cards 26 26",
    "format": f"format {FORMAT_VERSION}",
    "source": "source camera",
    "deal": "deal A 5H 9C 9D 2S QD",
    "move": "move A 2S A4 C1",
    "turn": "turn A 6C A4",
    "twohands": "twohands B",
    "handle": "handle A C2",
    "slap": "slap A C1",
    "take": "take A C1",
    "see": "see C2 8D",
    "blind": "blind 17.5",
}
_HEADINGS = ("game", "rule", "waive", "cards", "format", "source")
# No rule depends on when these happen, so they may go without a time among lines that have one.
_TIMELESS = ("deal", "turn", "see")
_MARKS = ("confidence", "overrule", "winner")


def read_record(
    data: str | bytes, *, game: str | None = None, rules: Mapping[str, str | int] | None = None
) -> Record:
    """`game` is for a record that names none (else Spit). `rules` win over the record's own."""
    draft = _Draft(find_game(game).name if game else None)
    labels = Labels()
    lines = [(number, line) for number, line in enumerate(split_lines(decode(data)), 1) if line]
    for number, line in lines:
        try:
            if not labels.read(line) and (words := split_words(line)):
                draft.read(number, words)
        except BadInput as error:
            raise BadRecord(number, str(error)) from None
    if not (draft.named or draft.events or draft.rules or draft.cards):
        raise BadInput("this is not a game record: it has no game line and no events")
    return replace(draft.finish(rules or {}), names=labels.names, played=labels.played, winner=labels.winner)


@dataclass
class _Draft:
    game: str | None
    named: bool = False
    rules: list[tuple[int, list[str]]] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)
    cards: tuple[int, int] | None = None
    camera: bool = False
    timed: bool | None = None
    now: float = -math.inf
    lines: dict[str, int] = field(default_factory=dict)

    def read(self, number: int, words: list[str]) -> None:
        t = seconds(words.pop(0)) if looks_like_time(words[0]) else None
        if not words:
            raise BadInput("nothing follows the time")
        keyword, *rest = words
        keyword = keyword.removesuffix(":")
        if keyword not in EXAMPLES:
            raise unknown("word", keyword, EXAMPLES)
        try:
            if keyword == "cards" and (self.events or (self.cards and t is not None)):
                a, b = map(whole_number, rest)
                counts = SetCounts(self.now if t is None else self._advance(t), a, b)
                self.corrections.append(counts)
                self.lines[f"cards {counts.t}"] = number
            elif keyword in _HEADINGS:
                self._read_heading(number, keyword, rest)
            else:
                self._read_event(number, self._time(t, keyword), keyword, rest)
        except BadInput:
            raise
        except ValueError:  # too many words to unpack, or too few
            raise BadInput(f"a {keyword} line looks like this: {EXAMPLES[keyword]}") from None

    def _read_heading(self, number: int, keyword: str, words: list[str]) -> None:
        if self.events:
            raise BadInput(f"a {keyword} line must come before the first event")
        if keyword == "game":
            name = find_game(" ".join(words)).name
            if self.game not in (None, name):
                raise BadInput(f"this record is of {name}, not {self.game}")
            self.game, self.named = name, True
        elif keyword == "rule":
            first, second, *others = " ".join(words).replace("=", " ").replace(":", " ").split()
            self.rules.append((number, [first, second, *others]))
        elif keyword == "waive":
            self.corrections.append(Waive(find_rule(" ".join(words))))
        elif keyword == "cards":
            a, b = map(whole_number, words)
            self.cards, self.lines[f"cards {-math.inf}"] = (a, b), number
        elif keyword == "format":
            (version,) = map(whole_number, words)
            if version > FORMAT_VERSION:
                raise BadInput(f"this record is in format {version}: it needs a newer cardref")
        else:
            (source,) = words
            if source not in ("camera", "typed"):
                raise unknown("source", source, ("camera", "typed"))
            self.camera = source == "camera"

    def _time(self, t: float | None, keyword: str) -> float:
        if self.timed is None and (t is not None or keyword not in _TIMELESS):
            self.timed = t is not None
            if t is not None:
                self.events = [replace(event, t=min(t, 0.0)) for event in self.events]
                self.now = -math.inf
        if not self.timed:
            if t is not None:
                raise BadInput("this line has a time, but earlier moves have none: time all of them or none")
            return self._advance(len(self.events) + 1.0)
        if t is None and keyword not in _TIMELESS:
            raise BadInput("this line has no time, but earlier ones have: time all of them or none")
        return self.now if t is None else self._advance(t)

    def _advance(self, t: float) -> float:
        if t < self.now:
            raise BadInput(f"time runs backwards, from {self.now:g} to {t:g}")
        self.now = t
        return t

    def _read_event(self, number: int, t: float, keyword: str, words: list[str]) -> None:
        common: dict[str, Any] = {"id": f"e{len(self.events) + 1}"}
        words = self._read_marks(keyword, words, common)
        event: Event
        match keyword:
            case "move":
                who, name, source, target = (word for word in words if word not in ("from", "to", "->", "→"))
                event = Move(t, player(who), _card(name), pile_name(source), pile_name(target), **common)
            case "turn":
                who, name, pile = words
                event = Turn(t, player(who), _card(name), pile_name(pile), **common)
            case "deal":
                who, *names = words
                event = Deal(t, player(who), tuple(map(_card, names)), **common)
            case "twohands":
                (who,) = words
                event = TwoHands(t, player(who), **common)
            case "handle":
                who, pile = words
                event = Handle(t, player(who), pile_name(pile), **common)
            case "slap":
                who, pile = words
                event = Slap(t, player(who), pile_name(pile), **common)
            case "take":
                who, pile = words
                event = Take(t, player(who), pile_name(pile), **common)
            case "see":
                first, *others, name = words
                top = Face(name) if name in tuple(Face) else _card(name)
                event = See(t, pile_name(" ".join([first, *others])), top, **common)
            case _:
                event = Blind(t, self._until(t, words), **common)
        self.events.append(event)
        self.lines[event.id] = number

    def _until(self, t: float, words: list[str]) -> float:
        if not self.timed:
            return t
        (until,) = map(seconds, words)
        if until < t:
            raise BadInput(f"time runs backwards: blind from {t:g} until {until:g}")
        return until

    def _read_marks(self, keyword: str, words: list[str], common: dict[str, Any]) -> list[str]:
        """Takes in the marks that may follow an event, and returns the other words."""
        plain = []
        for word in words:
            name, equals, value = word.partition("=")
            if word[-1] == "?" and word != "??":
                common["doubtful"] = True
                plain += [word[:-1]] if word[:-1] else []
            elif keyword == "slap" and word.startswith(("±", "+-")):
                common["uncertainty"] = abs(seconds(word.lstrip("±+-")))
            elif not equals:
                plain.append(word)
            elif name == "confidence":
                common["confidence"] = _confidence(value)
            elif name == "overrule":
                tag = value[:-1] + value[-1].upper() if value.endswith(("-a", "-b")) else value
                self.corrections.append(Overrule(f"{common['id']}:{tag}"))
            elif name == "winner":
                self.corrections.append(SettleSlap(common["id"], player(value)))
            else:
                raise unknown("mark", name, _MARKS)
        return plain

    def finish(self, overrides: Mapping[str, str | int]) -> Record:
        game = find_game(self.game or "spit")
        rules: dict[str, str] = {}
        lists = {rule.name for rule in game.house_rules if rule.several}
        for number, words in self.rules:
            cut = 1 if words[0] in lists else -1
            name, value = spelling(" ".join(words[:cut])), " ".join(words[cut:])
            try:
                value = game.rules({name: value})[name]
                if rules.setdefault(name, value) != value:
                    raise BadInput(f"the house rule {name} is already {rules[name]}")
            except BadInput as error:
                raise BadRecord(number, str(error)) from None
        checked = game.rules(overrides)
        rules |= {spelling(name): checked[spelling(name)] for name in overrides}
        timed = bool(self.timed) or not self.events
        events, corrections = tuple(self.events), tuple(self.corrections)
        return Record(game.name, rules, events, corrections, self.cards, self.camera, timed, self.lines)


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
