"""Speed: Spit's two centre piles, played on from hidden hands."""

from referee.game import Game, Layout
from referee.games.speed.speed_referee import SpeedReferee
from referee.games.speed.speed_rulebook import SpeedRulebook
from referee.games.spit import CENTRE_FOULS, EQUAL_RANK
from referee.moving import SOURCE_FOULS
from referee.presentation import Presentation

LAYOUT = Layout(
    centre_piles=2,
    player_piles=0,
    dealt=False,
    face_up_piles=(),
    hidden_source="hand",
    decks=1,
    slaps=False,
    other_sources=("spit",),
)

PRESENTATION = Presentation(
    summary="A hand of five each, and two centre piles with a side pile at each end. No turns.",
    picture=("# . . .", "# 7 4 #", ". . . #"),
    counts={"cards": "to play"},
    recounted="cards",
    recount_question="How many cards has each player left, in the hand and the pile that refills it?",
    announces=("late",),
    figures=("races_won",),
)

SPEED = Game(
    "speed",
    "Speed",
    (EQUAL_RANK,),
    lambda rules: LAYOUT,
    SpeedReferee,
    fouls=CENTRE_FOULS | SOURCE_FOULS,
    presentation=PRESENTATION,
    rulebook=SpeedRulebook,
)
