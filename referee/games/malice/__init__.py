"""Spite and Malice: two players, two decks, in turns."""

from collections.abc import Mapping

from referee.cards import Rank
from referee.game import Game, Layout
from referee.games.malice.malice_referee import MaliceReferee
from referee.games.malice.malice_rulebook import MaliceRulebook
from referee.house_rules import HouseRule
from referee.moving import SOURCE_FOULS
from referee.presentation import Presentation
from referee.verdicts import Rule

HOUSE_RULES = (
    HouseRule(
        "payoff",
        "Pay-off pile",
        "How many cards each player must get rid of.",
        "20",
        {str(size): f"{size} cards" if size > 1 else "1 card" for size in range(1, 48)},
    ),
    HouseRule(
        "centre-stacks",
        "Centre stacks",
        "How many centre stacks there may be at once.",
        "3",
        {"3": "Three", "4": "Four"},
    ),
    HouseRule(
        "king-as-ace",
        "King as ace",
        "Whether a king may start a centre stack.",
        "on",
        {"on": "A king may start a stack", "off": "Only an ace starts a stack"},
    ),
    HouseRule(
        "jokers",
        "Jokers",
        "Whether the two decks' four jokers are shuffled in.",
        "off",
        {"off": "No jokers", "wild": "Jokers are wild, like kings"},
    ),
    HouseRule(
        "empty-stock",
        "Completed stacks",
        "When completed stacks come back into the stock.",
        "draw",
        {
            "draw": "At once; an empty stock is a draw",
            "reshuffle": "They wait aside until the stock runs out",
        },
    ),
    HouseRule(
        "first",
        "First turn",
        "Who starts the game.",
        "high-card",
        {"high-card": "The higher pay-off card starts", "anyone": "Whoever moves first starts"},
    ),
    HouseRule(
        "build-to",
        "Complete stack",
        "The rank that completes a centre stack.",
        "queen",
        {"queen": "Up to the queen, with kings wild", "king": "Up to the king, which is not wild"},
    ),
)

FOULS = {
    Rule.RANK: "Wrong rank",
    Rule.OUT_OF_TURN: "Playing out of turn",
    Rule.TOO_MANY_STACKS: "Too many stacks",
    Rule.PAYOFF_TO_SIDE: "Pay-off card to a side stack",
    Rule.SIDE_TO_SIDE: "Side stack to side stack",
    Rule.HANDLED_PILE: "Handling a pile",
    **SOURCE_FOULS,
}

PRESENTATION = Presentation(
    summary="A pay-off pile and four side stacks each, and centre stacks that rise from the ace. In turns.",
    picture=("_ _ _ _ . 4", "_ _ _ . #", "9 . _ _ _ _"),
    counts={"payoff": "pay-off", "hand": "in hand"},
    count_title="Pay-off cards left",
    recounted="payoff",
    recount_question="How many cards are in each pay-off pile?",
    stock=True,
    builds=True,
    figures=("payoff_played", "payoff_missed"),
)


def lay_out(rules: Mapping[str, str]) -> Layout:
    return Layout(
        centre_piles=int(rules["centre-stacks"]),
        player_piles=4,
        dealt=False,
        face_up_piles=("payoff",),
        hidden_source="hand",
        decks=2,
        slaps=False,
        discards=True,
        centre_clears=True,
        jokers=rules["jokers"] == "wild",
        wild=(Rank.KING,) if rules["build-to"] == "queen" else (),
    )


SPITE_AND_MALICE = Game(
    "spite-and-malice",
    "Spite and Malice",
    HOUSE_RULES,
    lay_out,
    MaliceReferee,
    fouls=FOULS,
    presentation=PRESENTATION,
    rulebook=MaliceRulebook,
)
