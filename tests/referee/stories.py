"""Short ways to tell a game and hear what the referee says."""

from textwrap import dedent

import cardref

# C1 shows a king and C2 a 7. A can play the 8♣ or the 6♦ on C2, and B the Q♥ or the A♠ on C1.
DEALT = """
0 deal A 8C 3D 3H 6D TS
0 deal B QH 4C AS 4S 8D
"""
AFTER_SPIT = DEALT + "1 move A 7H spit C2\n1.2 move B KD spit C1\n"

# The same tops, and nothing fits.
STALLED = DEALT.replace("TS", "AD") + "1 move A TH spit C2\n1.2 move B TD spit C1\n"

MALICE = "game spite-and-malice\n"
A_STARTS = "0 turn A JD payoff\n0 turn B 5S payoff\n"

# Fifteen cards that go one after another on a 7.
_RUN = ["8C", "9C", "TC", "JC", "QC", "KC", "AC", "2C", "3C", "4C", "5C", "6C", "7C", "8S", "9S"]


def going_out(b_tops="QH 4D AS 4S JD"):
    """A round in which A plays all 15 stockpile cards on C2, the last at t=40. C1 holds only the K♦."""
    piles = [_RUN[0:1], _RUN[1:3], _RUN[3:6], _RUN[6:10], _RUN[10:15]]
    lines = [f"0 deal A {' '.join(pile[0] for pile in piles)}", f"0 deal B {b_tops}"]
    lines += ["1 move A 7H spit C2", "1.2 move B KD spit C1"]
    t = 12
    for number, pile in enumerate(piles, 1):
        for card in pile:
            if card != pile[0]:
                lines.append(f"{t - 1} turn A {card} A{number}")
            lines.append(f"{t} move A {card} A{number} C2")
            t += 2
    return "\n".join(lines) + "\n"


A_OUT = going_out()


def brief(verdict):
    """A verdict in a few words: "illegal A 2S rank", "round_over 11 41"."""
    words = [verdict.kind, verdict.player, verdict.card, verdict.rule, *(verdict.cards or {}).values()]
    return " ".join(str(word) for word in words if word is not None)


def calls(*parts, since=2):
    """The verdicts from time `since` on."""
    verdicts = cardref.judge("\n".join(map(dedent, parts))).verdicts
    return [brief(verdict) for verdict in verdicts if verdict.t >= since]


def standing(*parts):
    return cardref.judge("\n".join(parts)).standing
