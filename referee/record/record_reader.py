"""Reads a game record. Whether its events can have happened is for the referee to find."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from referee.cards import PLAYERS, SEATS, Player
from referee.corrections import Assume, Correction, SetCounts, Waive
from referee.errors import BadInput, BadRecord, expect, unknown
from referee.events import Event
from referee.games import find_game, find_rule, known_games
from referee.house_rules import ChosenRules, rule_named
from referee.record.checking import checked_names
from referee.record.event_lines import EventLine
from referee.record.examples import EVENTS, HEADINGS, KEYWORDS, RESULTS, example
from referee.record.headings import Labels
from referee.record.model import DRAW, FORMAT_VERSION, Record
from referee.record.vocabulary import Vocabulary
from referee.record.words import (
    decode,
    looks_like_time,
    one_of,
    seconds,
    split_lines,
    split_quoted,
    split_words,
    whole_number,
)

# No rule depends on when these happen, so they may go without a time among lines that have one.
_TIMELESS = ("deal", "turn", "see", "declare")
# Format 1 had no such house rules, and its games were played this way.
_FORMAT_1_RULES = {"slapjack": {"penalty": "burn", "out-of-cards": "slap-in"}}


class _Line(NamedTuple):
    number: int
    t: float | None
    keyword: str
    words: list[str]
    text: str | None  # what it has in quotes


def read_record(
    data: str | bytes,
    *,
    game: str | None = None,
    rules: ChosenRules | None = None,
    names: Mapping[Player, str] | Mapping[str, str] | None = None,
) -> Record:
    """`game` is for a record that names none (else Spit). `rules` and `names` win over the record's own."""
    expect("a record", data, str | bytes | bytearray, "its text or its bytes")
    expect("game", game, str | None, "a game's name")
    expect("rules", rules, Mapping | None, "a dict of house rules")
    labels = Labels()
    lines = list(_lines(decode(data), labels))
    if all(line.keyword in ("format", "source", "waive", "assume") for line in lines):
        raise BadInput("this is not a game record: it has no game line and no events")
    return _Reader(lines, labels, game).read(rules or {}, checked_names(names))


def _lines(text: str, labels: Labels) -> Iterator[_Line]:
    if "\0" in text:
        raise BadInput("this is not a game record: it is not text")
    for number, line in enumerate(split_lines(text), 1):
        try:
            if not line or labels.read(number, line):
                continue
            rest, in_quotes = split_quoted(line)
            words = split_words(rest)
            if not words and in_quotes is None:
                continue
            t = seconds(words.pop(0)) if words and looks_like_time(words[0]) else None
            if not words and t is not None and in_quotes is None:
                raise BadInput("nothing follows the time")
            keyword = words[0].removesuffix(":") if words else line.strip()
            if keyword not in (*EVENTS, *HEADINGS, *RESULTS):
                raise unknown("word", keyword, KEYWORDS)
            # At once, since the lines that follow may have words that are unknown here.
            if keyword == "format" and words[1:] and whole_number(words[1]) > FORMAT_VERSION:
                raise BadInput(f"this record is in format {words[1]}: it needs a newer cardref")
        except BadInput as error:
            raise BadRecord(number, str(error)) from None
        yield _Line(number, t, keyword, words[1:], in_quotes)


class _Reader:
    """The game is settled first, then its rules, since they decide what the other lines mean."""

    def __init__(self, lines: list[_Line], labels: Labels, game: str | None) -> None:
        self._lines, self._labels = lines, labels
        self._game, self._is_named = find_game(game or "spit"), bool(game)
        self._layout = self._game.layout()
        self._record = Record(
            self._game.name, played=labels.played, winner=labels.winner, identity=labels.identity
        )
        self._version = FORMAT_VERSION
        self._rules: dict[str, str] = {}
        self._events: list[Event] = []
        self._corrections: list[Correction] = []
        self._numbers: dict[str, int] = {}
        self._timed: bool | None = None
        self._now = -math.inf

    def read(self, rules: ChosenRules, names: Mapping[Player, str]) -> Record:
        start = next((n for n, line in enumerate(self._lines) if line.keyword in EVENTS), len(self._lines))
        headings = sorted(self._lines[:start], key=lambda line: line.keyword != "game")
        later = [line for line in headings if line.keyword in (*RESULTS, "cards")] + self._lines[start:]
        for line in headings:
            with self._blaming(line):
                self._read_heading(line)
        self._settle_rules(rules, names, headings)
        table = Vocabulary(self._layout, [*self._labels.names.items(), *names.items()])
        for line in later:
            with self._blaming(line):
                self._read_play(line, table)
        self._check_result()
        return replace(
            self._record,
            game=self._game.name,
            rules=self._rules,
            events=tuple(self._events),
            corrections=tuple(self._corrections),
            timed=bool(self._timed) or not self._events,
            lines=self._numbers,
            names={**self._labels.names, **names},
        )

    @contextmanager
    def _blaming(self, line: _Line) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            raise BadRecord(line.number, str(error)) from None
        except ValueError:  # too many words to unpack, or too few
            shape = example(line.keyword, self._game, self._layout)
            raise BadRecord(line.number, f"a {line.keyword} line looks like this: {shape}") from None

    def _read_heading(self, line: _Line) -> None:
        words = line.words if line.text is None else [*line.words, *split_words(line.text)]
        match line.keyword:
            case "game":
                game = find_game(" ".join(words))
                if self._is_named and game is not self._game:
                    raise BadInput(f"this record is of {game.name}, not {self._game.name}")
                self._game, self._layout, self._is_named = game, game.layout(), True
            case "rule":
                self._read_rule(words)
            case "players" if words != [str(len(self._layout.players))] or self._seats_vary:
                self._read_rule(["players", *words])
            case "assume" if words:
                known = ("game", *(rule.name for game in known_games().values() for rule in game.house_rules))
                self._corrections.append(Assume(tuple(one_of("guess", word, known) for word in words)))
            case "waive" | "assume" if not words:
                raise ValueError
            case "waive":
                self._corrections.append(Waive(find_rule(" ".join(words))))
            case "format":
                (self._version,) = map(whole_number, words)
            case "source":
                (source,) = words
                self._record = replace(
                    self._record, camera=one_of("source", source, ("camera", "typed")) == "camera"
                )
            case "best-of":
                (games,) = map(whole_number, words)
                if games % 2 == 0:
                    raise BadInput(f"a match is the best of an odd number of games, not {games}")
                self._record = replace(self._record, best_of=games)
            case "scoring":
                (word,) = words
                is_by_cards = one_of("scoring", word, ("games", "cards")) == "cards"
                self._record = replace(self._record, scoring="cards" if is_by_cards else "games")

    @property
    def _seats_vary(self) -> bool:
        return any(rule.name == "players" for rule in self._game.house_rules)

    def _read_rule(self, words: list[str]) -> None:
        first, second, *others = " ".join(words).replace("=", " ").replace(":", " ").split()
        words = [first, second, *others]
        # Both a rule's name and its value may be several words.
        known = self._game.house_rules
        cut = next((n for n in range(len(words) - 1, 0, -1) if rule_named(known, " ".join(words[:n]))), -1)
        for name, value in self._checked({" ".join(words[:cut]): " ".join(words[cut:])}).items():
            if self._rules.setdefault(name, value) != value:
                raise BadInput(f"the house rule {name} is already {self._rules[name]}")

    def _checked(self, chosen: ChosenRules) -> dict[str, str]:
        """Only these rules, each with its proper name and value."""
        values = self._game.rules(chosen)
        found = (rule_named(self._game.house_rules, name) for name in chosen)
        return {rule.name: values[rule.name] for rule in found if rule}

    def _settle_rules(
        self, overrides: ChosenRules, names: Mapping[Player, str], headings: list[_Line]
    ) -> None:
        self._rules |= self._checked(overrides)
        if self._version == 1:
            self._rules = _FORMAT_1_RULES.get(self._game.name, {}) | self._rules
        if self._seats_vary and "players" not in self._rules:
            named = [SEATS.index(seat) + 1 for seat in (*self._labels.names, *names)]
            counted = [len(line.words) for line in headings if line.keyword == "cards"]
            if len(self._layout.players) < (seats := max([*named, *counted[:1]], default=0)) <= len(SEATS):
                self._rules |= self._checked({"players": seats})
        self._layout = self._game.layout(self._rules)
        if len(names) > len(self._layout.players):
            raise BadInput(f"there are {len(names)} names for {len(self._layout.players)} players")
        for seat, number in self._labels.lines.items():
            if seat not in self._layout.players and not self._record.camera:
                raise BadRecord(number, f"nobody sits at {seat} in a game for {len(self._layout.players)}")

    def _read_play(self, line: _Line, table: Vocabulary) -> None:
        if line.keyword in EVENTS:
            t = self._time(line.t, line.keyword)
            event_line = EventLine(table, f"e{len(self._events) + 1}", line.keyword, line.words)
            self._events.append(event_line.event(t, line.text, timed=bool(self._timed)))
            self._corrections += event_line.corrections
            self._numbers[self._events[-1].id] = line.number
        elif line.keyword == "cards":
            self._read_counts(line)
        elif line.keyword in RESULTS:
            self._read_result(line, table)
        else:
            raise BadInput(f"a {line.keyword} line must come before the first event")

    def _read_counts(self, line: _Line) -> None:
        counts = tuple(map(whole_number, line.words))
        # A saved game keeps counts that were given before the number of players was changed.
        sizes = range(len(PLAYERS), len(SEATS) + 1) if self._record.camera else [len(self._layout.players)]
        if len(counts) not in sizes:
            raise ValueError
        if self._events or (self._record.cards and line.t is not None):
            t = self._now if line.t is None else self._advance(line.t)
            self._corrections.append(SetCounts(t, *counts))
        else:
            t, self._record = -math.inf, replace(self._record, cards=counts)
        self._numbers[f"cards {t}"] = line.number

    def _read_result(self, line: _Line, table: Vocabulary) -> None:
        self._numbers[line.keyword] = line.number
        if line.keyword == "winner":
            winner = DRAW if line.words == [DRAW] else table.player(line.words).value
            if winner not in (DRAW, *self._layout.players):
                raise BadInput(f"nobody sits at {winner} in a game for {len(self._layout.players)}")
            self._record = replace(self._record, winner=winner)
        elif line.keyword == "forfeit":
            (word,) = line.words or ["game"]
            is_match = one_of("forfeit", word, ("game", "match")) == "match"
            self._record = replace(self._record, forfeit="match" if is_match else "game")
        else:
            (cards,) = map(whole_number, line.words)
            self._record = replace(self._record, cards_left=cards)

    def _check_result(self) -> None:
        for keyword in ("forfeit", "cards-left"):
            if keyword in self._numbers and self._record.winner in (None, DRAW):
                raise BadRecord(self._numbers[keyword], f"a {keyword} line needs a winner, as in: winner A")

    def _time(self, t: float | None, keyword: str) -> float:
        if self._timed is None and (t is not None or keyword not in _TIMELESS):
            self._timed = t is not None
            if t is not None:
                self._events = [replace(event, t=min(t, 0.0)) for event in self._events]
                self._now = -math.inf
        if not self._timed:
            if t is not None:
                raise BadInput("this line has a time, but earlier moves have none: time all of them or none")
            return self._advance(len(self._events) + 1.0)
        if t is None and keyword not in _TIMELESS:
            raise BadInput("this line has no time, but earlier ones have: time all of them or none")
        return self._now if t is None else self._advance(t)

    def _advance(self, t: float) -> float:
        if t < self._now:
            raise BadInput(f"time runs backwards, from {self._now:g} to {t:g}")
        self._now = t
        return t
