"""What goes wrong with input. A foul is no error: it is a verdict."""

from collections.abc import Iterable
from difflib import get_close_matches
from types import UnionType

QUOTED_CHARACTERS = 40


class BadInput(ValueError):
    """Something that a person can put right. The message is one line that names the cause."""


class BadRecord(BadInput):
    """A line of a game record that is malformed, or tells of something that cannot have happened."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"


class Impossible(BadInput):
    """An event of a typed record that cannot have happened."""

    def __init__(self, event_id: str, cause: str) -> None:
        super().__init__(cause)
        self.event_id = event_id


def quoted(text: str) -> str:
    """A person's text, made short and safe to print on one line."""
    return repr(text if len(text) <= QUOTED_CHARACTERS else text[:QUOTED_CHARACTERS] + "...")


def unknown(what: str, word: str, known: Iterable[str]) -> BadInput:
    """The error for a word that is not among the `known` ones."""
    choices = list(known)
    close = get_close_matches(word[:QUOTED_CHARACTERS].lower(), choices, n=1, cutoff=0.7)
    hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"
    return BadInput(f"unknown {what} {quoted(word)}: {hint}")


def expect(what: str, value: object, kinds: type | UnionType, in_words: str) -> None:
    """Refuses a value of the wrong type from somebody's program."""
    if not isinstance(value, kinds):
        raise BadInput(f"{what} must be {in_words}, not {type(value).__name__}")
