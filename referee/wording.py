"""Pieces of sentences. In a verdict's wording, {A}, {B} and so on stand for the players' names."""

import re
from collections.abc import Sequence

from referee.cards import Card, Player, Rank
from referee.events import Blind

_OWN_PILES = {"payoff": "pay-off pile", "spit": "spit cards", "hand": "hand"}
_PILE = re.compile(r"(?:pile )?\b(?:([A-G])([1-9])|([ABD-G]) (payoff|spit|hand))\b")
_SUBJECT = re.compile(r"(?<=: )[ABD-G](?= (?:has|holds|cannot) )")


def who(player: Player) -> str:
    return f"{{{player}}}"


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


def literally(text: str) -> str:
    """Text in which a brace stands for no player."""
    return text.replace("{", "{{").replace("}", "}}")


def out_of_sight(blind: Blind) -> str:
    """Why the cards can no longer be counted."""
    return f"Some play could not be followed: {blind.cause or 'the table could not be seen'}."


def in_plain_words(wording: str) -> str:
    """Spells out what a record would call a pile or a player: "B1" is "{B}'s pile 1"."""

    def pile(name: re.Match[str]) -> str:
        if name[1] == "C":
            return f"centre pile {name[2]}"
        return f"{who(Player(name[1] or name[3]))}'s {_OWN_PILES.get(name[4]) or f'pile {name[2]}'}"

    return _PILE.sub(pile, _SUBJECT.sub(lambda letter: who(Player(letter[0])), wording))
