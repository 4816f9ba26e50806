"""Spit: two players, one deck, no turns."""

from referee.game import Game, Layout
from referee.games.spit.spit_referee import SpitReferee
from referee.games.spit.spit_rulebook import SpitRulebook
from referee.house_rules import HouseRule
from referee.moving import SOURCE_FOULS
from referee.presentation import Presentation
from referee.verdicts import Foul, Rule

EQUAL_RANK = HouseRule(
    "equal-rank",
    "Equal ranks",
    "Whether a 4 may go on a 4 in the centre.",
    "off",
    {"off": "Only one higher or lower", "on": "The same rank fits too"},
)
HOUSE_RULES = (
    HouseRule(
        "finish",
        "End of a round",
        "Who gets which centre pile when a player goes out.",
        "choice",
        {"choice": "Whoever went out chooses", "race": "The first hand down chooses"},
        question="How does this table finish a round?",
    ),
    HouseRule(
        "stacking",
        "Stacking",
        "Whether a card may go on one of equal rank in your own stockpiles.",
        "on",
        {"on": "Equal ranks may be stacked", "off": "No stacking"},
    ),
    HouseRule("hands", "Hands", "How many hands may move cards.", "1", {"1": "One hand", "2": "Both hands"}),
    EQUAL_RANK,
    HouseRule(
        "endgame",
        "Winning",
        "How a round with one centre pile wins the game.",
        "shed-all",
        {"shed-all": "Get rid of every card", "first-out": "Be first out in that round"},
    ),
    HouseRule(
        "no-spit-cards",
        "No spit cards left",
        "What happens when play stalls and neither player has a spit card.",
        "end-round",
        {"end-round": "The round ends", "turn-over": "The centre piles are turned over as spit cards"},
    ),
)

LAYOUT = Layout(
    centre_piles=2, player_piles=5, dealt=True, face_up_piles=(), hidden_source="spit", decks=1, slaps=True
)

CENTRE_FOULS: dict[Foul, str] = {
    Rule.RANK: "Wrong rank",
    Rule.BEFORE_SPIT: "Playing before the spit",
    Rule.SPIT_ALONE: "Spitting alone",
    Rule.ONE_AT_A_TIME: "Two cards at once",
}
FOULS = {
    **CENTRE_FOULS,
    Rule.MUST_PLAY: "Spitting with a card to play",
    Rule.TWO_HANDS: "Two hands",
    Rule.UNEQUAL_STACK: "Stacking unequal ranks",
    Rule.NO_STACKING: "Stacking when it is off",
    Rule.SIXTH_STOCKPILE: "A sixth stockpile",
    Rule.EARLY_SLAP: "Slapping early",
    Rule.NOT_YOUR_CHOICE: "Slapping out of turn",
    Rule.HANDLED_PILE: "Handling a pile",
    **SOURCE_FOULS,
}

PRESENTATION = Presentation(
    summary="Five stockpiles each, and two centre piles. No turns.",
    picture=("# 9 4 K 7 2 .", "_ _", ". J 5 8 3 Q #"),
    counts={"stockpiles": "to play", "spit": "spit"},
    count_title="Stockpile cards left",
    recounted="dealt",
    recount_question="How many cards did each player start this round with?",
    rounds=True,
    announces=("stall", "slap", "late"),
    figures=("overlooked", "races_won", "slaps_won"),
)

SPIT = Game(
    "spit",
    "Spit",
    HOUSE_RULES,
    lambda rules: LAYOUT,
    SpitReferee,
    fouls=FOULS,
    presentation=PRESENTATION,
    rulebook=SpitRulebook,
)
