"""Pieces of sentences. In a verdict's wording, {A} and {B} stand for the players' names."""

from collections.abc import Sequence

from referee.cards import A, B, Card, Player, Rank

_PLACEHOLDERS = {A: "{A}", B: "{B}"}


def who(player: Player) -> str:
    return _PLACEHOLDERS[player]


def the(card: Card | None) -> str:
    return f"the {card.pretty}" if card else "a card"


def whose(player: Player, card: Card | None) -> str:
    return f"{who(player)}'s {card.pretty if card else 'card'}"


def either(ranks: Sequence[Rank]) -> str:
    """As in "a 3 or a 5"."""
    *others, last = (rank.spoken for rank in ranks)
    return f"{', '.join(others)} or {last}" if others else last


def so_many(count: int) -> str:
    return {0: "no cards", 1: "1 card"}.get(count, f"{count} cards")
