"""The letters that the world's decks print on aces and courts, and which of them one deck has."""

import numpy as np

from vision.arrays import Numbers

RANKS, LETTERED_RANKS = "A23456789TJQK", "AJQK"
ENGLISH = "A J Q K"
# Each with about how often it is met.
LETTER_SETS = {
    ENGLISH: 0.79,
    "1 V D R": 0.045,  # French
    "A V D R": 0.015,
    "A B D K": 0.05,  # German and Danish
    "A B V H": 0.035,  # Dutch
    "E Kn D K": 0.015,  # Swedish and Norwegian
    "A Kn D K": 0.01,
    "1 11 12 13": 0.005,  # Finnish
    "A G D K": 0.005,  # Icelandic
    "A W D K": 0.005,  # Polish
    "\N{CYRILLIC CAPITAL LETTER TE} B \N{CYRILLIC CAPITAL LETTER DE} K": 0.025,  # Russian
}
# The classes of the reader's rank head, in which T is the ten. One more, at the end, is "unreadable".
LETTERS = tuple(dict.fromkeys([*RANKS, *" ".join(LETTER_SETS).split()]))
_SHARES = np.array(list(LETTER_SETS.values()))
# Training shows the rare sets more often than they are met.
TAUGHT_SHARES = _SHARES**0.6 / np.sum(_SHARES**0.6)

SURE = 0.9
# The chance that a letter which was surely read is not the deck's after all.
MISREAD = 0.02
# In a long video, a letter that makes up no more than this share of the readings is half believed.
STRAY_SHARE = 0.003
# How far the deck may sway one reading. A plain letter is still read in a deck that should not have it.
SWAY = 0.05, 4.0


def _meanings(letters: str) -> Numbers:
    """For each letter, the rank that it stands for in a deck with this set, if the deck has it."""
    printed = dict(zip(LETTERED_RANKS, letters.split(), strict=True))
    return np.eye(len(LETTERS))[:, [LETTERS.index(printed.get(rank, rank)) for rank in RANKS]]


_MEANINGS = np.array([_meanings(letters) for letters in LETTER_SETS])
_HAS = _MEANINGS.sum(axis=2)


class Lettering:
    """V is a jack in France and a queen in the Netherlands, and a blurred B is an 8 in England.

    The letters that have been read so far say which deck this is.
    """

    def __init__(self) -> None:
        self._counts = np.zeros((len(LETTERS), 4))

    def note(self, letters: Numbers, suits: Numbers) -> None:
        """Takes the chances that the two heads gave, with a row for each index."""
        self._counts += np.sum(letters[:, :-1, None] * suits[:, None, :-1] > SURE, axis=0)

    def ranks(self, letters: Numbers) -> Numbers:
        """From the chance of each letter to that of each of RANKS."""
        # A card is one witness, however often it is read.
        witnesses = np.sum(self._counts / (self._counts + 1 + STRAY_SHARE * self._counts.sum()), axis=1)
        belief = _SHARES * MISREAD ** ((1 - _HAS) @ witnesses)
        meanings = np.tensordot(belief / belief.sum(), _MEANINGS, 1)
        presence = meanings.sum(axis=1)
        weighed = letters[:, :-1] * np.clip(presence / (TAUGHT_SHARES @ _HAS), *SWAY)
        total = weighed.sum(axis=1, keepdims=True) + letters[:, -1:]
        return np.asarray(weighed / total @ (meanings / presence[:, None]), np.float32)
