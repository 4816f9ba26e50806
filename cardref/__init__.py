"""A camera referee for Spit, Speed, Spite and Malice, Egyptian Ratscrew, Slapjack and Snap.

These names are the Python API, which docs/python.md, docs/python-video.md and docs/adding-a-game.md describe.
Importing them loads no vision code.
"""

from cardref.api.detecting import Detections, detect
from cardref.api.feeding import Table, Update
from cardref.api.recordings import Review, review
from cardref.record_files import judge, write_record
from referee import moving
from referee import wording as phrases
from referee.calls import Calls, Fault
from referee.cards import SEATS, Card, Player, Rank, Suit, card
from referee.corrections import (
    AddEvent,
    Assume,
    Correction,
    FixCard,
    Overrule,
    RemoveEvent,
    SetCounts,
    SettleSlap,
    Waive,
)
from referee.errors import BadInput, BadRecord
from referee.events import (
    Blind,
    Deal,
    Declare,
    Draw,
    Event,
    Face,
    Handle,
    Move,
    See,
    Slap,
    Take,
    Turn,
    TwoHands,
)
from referee.game import Game, Referee, Setup
from referee.house_rules import HouseRule
from referee.judging import Judgement
from referee.layout import Layout, Zone
from referee.presentation import Presentation
from referee.record import Record, read_record
from referee.rulebook import (
    Action,
    ActionKind,
    Announce,
    BothHands,
    Gather,
    Hit,
    Land,
    Landing,
    Lift,
    Lying,
    Piles,
    Position,
    Pull,
    Rulebook,
    Ruling,
    source_fouls,
    top_of,
)
from referee.standing import Dispute, LegalMove, PileStanding, Standing
from referee.table import Table as KnownTable
from referee.verdicts import Kind, Rule, SlapTime, Verdict

__version__ = "0.1.0"

__all__ = [
    "SEATS",
    "Action",
    "ActionKind",
    "AddEvent",
    "Announce",
    "Assume",
    "BadInput",
    "BadRecord",
    "Blind",
    "BothHands",
    "Calls",
    "Card",
    "Correction",
    "Deal",
    "Declare",
    "Detections",
    "Dispute",
    "Draw",
    "Event",
    "Face",
    "Fault",
    "FixCard",
    "Game",
    "Gather",
    "Handle",
    "Hit",
    "HouseRule",
    "Judgement",
    "Kind",
    "KnownTable",
    "Land",
    "Landing",
    "Layout",
    "LegalMove",
    "Lift",
    "Lying",
    "Move",
    "Overrule",
    "PileStanding",
    "Piles",
    "Player",
    "Position",
    "Presentation",
    "Pull",
    "Rank",
    "Record",
    "Referee",
    "RemoveEvent",
    "Review",
    "Rule",
    "Rulebook",
    "Ruling",
    "See",
    "SetCounts",
    "SettleSlap",
    "Setup",
    "Slap",
    "SlapTime",
    "Standing",
    "Suit",
    "Table",
    "Take",
    "Turn",
    "TwoHands",
    "Update",
    "Verdict",
    "Waive",
    "Zone",
    "card",
    "detect",
    "judge",
    "moving",
    "phrases",
    "read_record",
    "review",
    "source_fouls",
    "top_of",
    "write_record",
]
