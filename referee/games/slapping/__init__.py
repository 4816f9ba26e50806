"""Egyptian Ratscrew, Slapjack and Snap: one game, with three sets of house rules."""

from collections.abc import Mapping
from dataclasses import replace

from referee.cards import SEATS
from referee.game import Game, Layout
from referee.games.slapping.patterns import ALIASES, PATTERNS
from referee.games.slapping.slapping_referee import SlappingReferee
from referee.games.slapping.slapping_rulebook import SlapFoul, SlappingRulebook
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

_ALIASES = {"ratscrew": ("ERS", "Egyptian Rat Slap", "Rat Slap", "Egyptian War")}


def _lay_out(rules: Mapping[str, str]) -> Layout:
    return replace(LAYOUT, players=SEATS[: int(rules["players"])], jokers="jokers" in rules["slaps"])


def _game(
    name: str,
    title: str,
    summary: str,
    slaps: str,
    challenges: str,
    penalty: str = "burn",
    out_of_cards: str = "slap-in",
) -> Game:
    patterns = {value: pattern.meaning for value, pattern in PATTERNS.items()}
    house_rules = (
        HouseRule(
            "players",
            "Players",
            "How many people play.",
            "2",
            {str(n): f"{n} players" for n in range(2, len(SEATS) + 1)},
            question="How many are playing?",
        ),
        HouseRule(
            "slaps",
            "What may be slapped",
            "The patterns that win the pile.",
            slaps,
            patterns,
            several=True,
            aliases=ALIASES,
        ),
        HouseRule(
            "challenges",
            "Challenges",
            "Whether a jack, queen, king or ace gives the next player 1, 2, 3 or 4 chances to turn another.",
            challenges,
            {"on": "Court cards and aces challenge", "off": "No challenges"},
        ),
        HouseRule(
            "burn",
            "False slaps",
            "How many cards a false slap costs.",
            "1",
            {"0": "Cost nothing", "1": "Cost 1 card", "2": "Cost 2 cards", "3": "Cost 3 cards"},
        ),
        HouseRule(
            "penalty",
            "Where a false slap's cards go",
            "Whether they go under the pile, or to whoever turned the top card.",
            penalty,
            {"burn": "Under the pile", "pay": "To whoever turned the top card"},
        ),
        HouseRule(
            "out-of-cards",
            "Out of cards",
            "For how long a player with no cards may slap their way back in.",
            out_of_cards,
            {"slap-in": "May always slap back in", "last-chance": "Out once another player wins a pile"},
        ),
    )
    presentation = Presentation(
        summary=f"The deck is dealt out, and turned in turn on to one pile. {summary}",
        picture=("# . .", "J" if slaps == "jacks" else "7", ". . #"),
        counts={"cards": "cards"},
        count_title="Cards held",
        recounted="cards",
        recount_question="How many cards does each player hold, leaving out the pile?",
        announces=("slap",),
        figures=("slaps_won", "piles_won"),
    )
    return Game(
        name,
        title,
        house_rules,
        _lay_out,
        SlappingReferee,
        fouls=FOULS,
        presentation=presentation,
        rulebook=SlappingRulebook,
        aliases=_ALIASES.get(name, ()),
        family="slapping",
    )


RATSCREW = _game(
    "ratscrew",
    "Egyptian Ratscrew",
    "Slap doubles and sandwiches; court cards challenge.",
    "doubles,sandwiches",
    "on",
)
SLAPJACK = _game("slapjack", "Slapjack", "Slap the jacks.", "jacks", "off", "pay", "last-chance")
SNAP = _game("snap", "Snap", "Slap two of a rank.", "doubles", "off")
