"""A camera referee for Spit, Speed, Spite and Malice, Egyptian Ratscrew, Slapjack and Snap.

These names are the Python API, which docs/python.md and docs/python-video.md describe.
Importing them loads no vision code.
"""

from cardref.api.detecting import Detections, detect
from cardref.api.refereeing import Table, Update, review
from cardref.judging import judge, write_record
from referee.cards import Card, Player, Rank, Suit, card
from referee.corrections import (
    AddEvent,
    Correction,
    FixCard,
    Overrule,
    RemoveEvent,
    SetCounts,
    SettleSlap,
    Waive,
)
from referee.errors import BadInput, BadRecord
from referee.events import Blind, Deal, Event, Face, Handle, Move, See, Slap, Take, Turn, TwoHands
from referee.judging import Judgement
from referee.record import Record, read_record
from referee.standing import Standing
from referee.verdicts import Kind, Rule, Verdict

__version__ = "0.1.0"

__all__ = [
    "AddEvent",
    "BadInput",
    "BadRecord",
    "Blind",
    "Card",
    "Correction",
    "Deal",
    "Detections",
    "Event",
    "Face",
    "FixCard",
    "Handle",
    "Judgement",
    "Kind",
    "Move",
    "Overrule",
    "Player",
    "Rank",
    "Record",
    "RemoveEvent",
    "Rule",
    "See",
    "SetCounts",
    "SettleSlap",
    "Slap",
    "Standing",
    "Suit",
    "Table",
    "Take",
    "Turn",
    "TwoHands",
    "Update",
    "Verdict",
    "Waive",
    "card",
    "detect",
    "judge",
    "read_record",
    "review",
    "write_record",
]
