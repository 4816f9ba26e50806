"""Egyptian Ratscrew, Slapjack and Snap: one game, with three sets of house rules."""

from referee.game import Game, Layout
from referee.games.slapping.patterns import PATTERNS
from referee.games.slapping.prior import SlappingPrior
from referee.games.slapping.referee import SlapFoul, SlappingReferee
from referee.house_rules import HouseRule
from referee.moving import SOURCE_FOULS
from referee.presentation import Presentation
from referee.verdicts import Rule

LAYOUT = Layout(
    centre_piles=1,
    player_piles=0,
    dealt=False,
    face_up_piles=(),
    hidden_source="hand",
    decks=1,
    slaps=True,
    centre_clears=True,
)

FOULS = {
    SlapFoul.FALSE_SLAP: "A false slap",
    SlapFoul.NOT_YOUR_PILE: "Taking a pile that was not won",
    Rule.OUT_OF_TURN: "Playing out of turn",
    **SOURCE_FOULS,
}


def _game(name: str, title: str, summary: str, slaps: str, challenges: str) -> Game:
    patterns = {value: pattern.meaning for value, pattern in PATTERNS.items()}
    house_rules = (
        HouseRule(
            "slaps", "What may be slapped", "The patterns that win the pile.", slaps, patterns, several=True
        ),
        HouseRule(
            "challenges",
            "Challenges",
            "Whether a jack, queen, king or ace gives the opponent 1, 2, 3 or 4 chances to turn another.",
            challenges,
            {"on": "Court cards and aces challenge", "off": "No challenges"},
        ),
        HouseRule(
            "burn",
            "False slaps",
            "How many cards a false slap costs. They go under the pile.",
            "1",
            {"0": "Cost nothing", "1": "Cost 1 card", "2": "Cost 2 cards", "3": "Cost 3 cards"},
        ),
    )
    presentation = Presentation(
        summary=f"Half the deck each, turned in turn on to one pile. {summary}",
        picture=("# . .", "J" if slaps == "jacks" else "7", ". . #"),
        counts={"cards": "cards"},
        count_title="Cards held",
        recounted="cards",
        recount_question="How many cards does each player hold, leaving out the pile?",
        figures=("slaps_won", "piles_won"),
    )
    return Game(
        name,
        title,
        house_rules,
        lambda rules: LAYOUT,
        SlappingReferee,
        SlappingPrior,
        fouls=FOULS,
        presentation=presentation,
    )


RATSCREW = _game(
    "ratscrew",
    "Egyptian Ratscrew",
    "Slap doubles and sandwiches; court cards challenge.",
    "doubles,sandwiches",
    "on",
)
SLAPJACK = _game("slapjack", "Slapjack", "Slap the jacks.", "jacks", "off")
SNAP = _game("snap", "Snap", "Slap two of a rank.", "doubles", "off")
