"""A camera referee for Spit, Speed, Spite and Malice, Egyptian Ratscrew, Slapjack and Snap.

These names are the Python API, which docs/python.md describes. Importing them loads no vision code.
"""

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
    "Take",
    "Turn",
    "TwoHands",
    "Verdict",
    "Waive",
    "card",
    "judge",
    "read_record",
    "write_record",
]
