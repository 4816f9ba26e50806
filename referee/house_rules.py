"""House rules: the choices that a game leaves to the table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from referee.errors import BadInput, expect, quoted, unknown

#: House rules as a person or a program gives them: {"players": 4, "slaps": ["doubles", "tens"]}.
RuleValue = str | int | Sequence[str]
ChosenRules = Mapping[str, RuleValue]

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six")
_SYNONYMS = {"yes": "on", "true": "on", "no": "off", "false": "off", "none": "0"}
_SYNONYMS |= {word: str(number) for number, word in enumerate(_NUMBERS)}


@dataclass(frozen=True)
class HouseRule:
    name: str
    title: str
    description: str
    default: str
    values: Mapping[str, str]  # each value, and what it means in a few words
    several: bool = False  # whether one or more values may be chosen, with commas between
    question: str = ""  # asked in Setup, in place of the title
    aliases: Mapping[str, str] = field(default_factory=dict)  # other names that people type for values

    def meaning(self, value: str) -> str:
        """In words that can go on from a colon."""
        meanings = (self.values.get(each, each) for each in value.split(","))
        return ", ".join(words[:1].lower() + words[1:] for words in meanings)

    def read(self, given: RuleValue) -> str:
        text = self._as_text(given)
        if self.several:
            return self._read_list(text)
        word = spelling(text)
        for value in (word, self._spellings.get(word), _SYNONYMS.get(word)):
            if value in self.values:
                return str(value)
        values = list(self.values)
        choices = f"{values[0]} to {values[-1]}" if len(values) > 4 else " or ".join(values)
        raise BadInput(f"the house rule {self.name} cannot be {quoted(text)}: choose {choices}")

    def _as_text(self, given: RuleValue) -> str:
        what = f"the house rule {self.name}"
        if isinstance(given, list | tuple | set | frozenset) and self.several:
            for each in given:
                expect(f"each value of {what}", each, str, "text")
            return ",".join(given)
        expect(what, given, str | int | float, "text or a list" if self.several else "text or a number")
        return f"{given:g}" if isinstance(given, float) else str(given)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each way to write a value: as it is, without hyphens, as its meaning, or by another name."""
        ways = {spelling(meaning): value for value, meaning in self.values.items()} | dict(self.aliases)
        return ways | {way: value for value in self.values for way in (value.replace("-", ""), value)}

    def _read_list(self, text: str) -> str:
        ways = "|".join(map(re.escape, sorted(self._spellings, key=len, reverse=True)))
        words, known = spelling(text), re.compile(rf"\b(?:{ways})\b")
        chosen = {self._spellings[way] for way in known.findall(words)}
        choices = ", ".join(self.values)
        if re.sub(r"\band\b|[-,;+/]", "", known.sub("", words)):
            raise BadInput(f"the house rule {self.name} cannot be {quoted(text)}: choose any of {choices}")
        if not chosen:
            raise BadInput(f"{self.title}: choose at least one of {choices}")
        return ",".join(value for value in self.values if value in chosen)


def spelling(text: str) -> str:
    """One spelling for a name: "Center_Stacks" is "centre-stacks", "Spite & Malice" is "spite-and-malice"."""
    words = re.split(r"[\s_\-‐‑–]+", text.lower().replace("&", " and ").strip())
    return (
        "-".join(words)
        .replace("center", "centre")
        .replace("pay-off", "payoff")
        .replace("end-game", "endgame")
    )


def parse_rules(settings: Iterable[str]) -> dict[str, str]:
    """Splits each NAME=VALUE. `Game.rules` then checks them."""
    rules = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise BadInput(f"write a house rule as NAME=VALUE, such as finish=race, not {quoted(setting)}")
        rules[spelling(name)] = value.strip()
    return rules


def complete(known: Iterable[HouseRule], chosen: ChosenRules) -> dict[str, str]:
    """A checked value for every rule that is `known`."""
    expect("house rules", chosen, Mapping, "a dictionary")
    by_name = {rule.name: rule for rule in known}
    rules = {name: rule.default for name, rule in by_name.items()}
    for name, value in chosen.items():
        expect("a house rule's name", name, str, "text")
        rule = by_name.get(name) or rule_named(by_name.values(), name)
        if rule is None:
            raise unknown("house rule", name, by_name)
        rules[rule.name] = rule.read(value)
    return rules


def rule_named(known: Iterable[HouseRule], name: str) -> HouseRule | None:
    return next((rule for rule in known if _stem(rule.name) == _stem(name)), None)


def _stem(name: str) -> str:
    """The same for "slap" and "slaps", or "outofcards" and "out-of-cards"."""
    return spelling(name).replace("-", "").removesuffix("s")
