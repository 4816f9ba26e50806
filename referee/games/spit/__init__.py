"""Spit: two players, one deck, no turns."""

from referee.game import Game, Layout
from referee.games.spit.prior import SpitPrior
from referee.games.spit.referee import SpitReferee
from referee.house_rules import HouseRule

HOUSE_RULES = (
    HouseRule(
        "finish",
        "End of a round",
        "Who gets which centre pile when a player goes out.",
        "choice",
        {"choice": "Whoever went out chooses", "race": "The first hand down chooses"},
    ),
    HouseRule(
        "stacking",
        "Stacking",
        "Whether a card may go on one of equal rank in your own stockpiles.",
        "on",
        {"on": "Equal ranks may be stacked", "off": "No stacking"},
    ),
    HouseRule("hands", "Hands", "How many hands may move cards.", "1", {"1": "One hand", "2": "Both hands"}),
    HouseRule(
        "equal-rank",
        "Equal ranks",
        "Whether a 4 may go on a 4 in the centre.",
        "off",
        {"off": "Only one higher or lower", "on": "The same rank fits too"},
    ),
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

SPIT = Game("spit", "Spit", HOUSE_RULES, lambda rules: LAYOUT, SpitReferee, SpitPrior)
