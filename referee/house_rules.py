"""House rules: the choices that a game leaves to the table."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from referee.errors import BadInput, quoted, unknown

_SYNONYMS = {"yes": "on", "true": "on", "no": "off", "false": "off", "one": "1", "two": "2"}


@dataclass(frozen=True)
class HouseRule:
    name: str
    title: str
    description: str
    default: str
    values: Mapping[str, str]  # each value, and what it means in a few words
    several: bool = False  # whether one or more values may be chosen, with commas between
    question: str = ""  # asked in Setup, in place of the title

    def meaning(self, value: str) -> str:
        """In words that can go on from a colon."""
        meanings = (self.values.get(each, each) for each in value.split(","))
        return ", ".join(words[:1].lower() + words[1:] for words in meanings)

    def read(self, text: str) -> str:
        if self.several:
            return self._read_list(text)
        value = spelling(text)
        value = _SYNONYMS.get(value, value)
        if value in self.values:
            return value
        values = list(self.values)
        choices = f"{values[0]} to {values[-1]}" if len(values) > 5 else " or ".join(values)
        raise BadInput(f"the house rule {self.name} cannot be {quoted(text)}: choose {choices}")

    def _read_list(self, text: str) -> str:
        words, known = spelling(text), "|".join(map(re.escape, self.values))
        chosen = re.findall(known, words)
        if not chosen or re.sub(f"{known}|and|[-,;+]", "", words):
            choices = ", ".join(self.values)
            raise BadInput(f"the house rule {self.name} cannot be {quoted(text)}: choose any of {choices}")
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


def complete(known: Iterable[HouseRule], chosen: Mapping[str, str | int]) -> dict[str, str]:
    """A checked value for every rule that is `known`."""
    by_name = {rule.name: rule for rule in known}
    rules = {name: rule.default for name, rule in by_name.items()}
    for name, value in chosen.items():
        rule = by_name.get(spelling(name))
        if rule is None:
            raise unknown("house rule", name, by_name)
        rules[rule.name] = rule.read(str(value))
    return rules
