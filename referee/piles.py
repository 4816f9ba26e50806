"""The names of piles."""

import re

from referee.errors import BadInput, quoted

_NUMBERED = re.compile(r"[abc][1-9]")
_NAMED = re.compile(r"(?:([ab])[ .:_-])?([a-z]{3,20})")


def pile_name(text: str) -> str:
    """The one spelling of a pile's name: "C1", "A3", "payoff" or "A payoff"."""
    name = text.strip().lower().replace("pay-off", "payoff")
    if _NUMBERED.fullmatch(name):
        return name.upper()
    if named := _NAMED.fullmatch(name):
        return f"{named[1].upper()} {named[2]}" if named[1] else named[2]
    raise BadInput(f"{quoted(text)} is not a pile: write a name such as C1, A3 or B5")
