"""In a ring, neighbours' seats are close, but each player's arm comes the same way every time."""

import cmath
import math
from collections.abc import Sequence

from referee.cards import Player
from vision.tracking.clues import Arm, Change
from vision.tracking.hypothesis import Hypothesis
from vision.tracking.players import Seats, arrival, by_arm, mixed

# In radians: how much one player's arm varies. The other two are how well any arm fits a player who has yet
# to lay a card, and one who may have changed hands.
HABIT_SPREAD, NEW_HABIT, OTHER_HAND = 0.16, 0.15, 0.03
# In card lengths: a seat that has moved further than this was misplaced, and its habit may be another's.
SAME_SEAT = 1.2


def habit_share(story: Hypothesis, player: Player, arms: Sequence[Arm], seats: Seats) -> float:
    """0 for the player whose habit these arms fit best, and less for the others."""
    habits = {seat: way for seat, (way, at) in story.habits.items() if abs(at - seats[seat]) < SAME_SEAT}

    def whose(arm: Arm) -> dict[Player, float]:
        fits = dict.fromkeys(seats, NEW_HABIT)
        for seat, heading in habits.items():
            fits[seat] = (
                math.exp(-((cmath.phase(arm.heading / heading) / HABIT_SPREAD) ** 2) / 2) + OTHER_HAND
            )
        return {seat: fit / sum(fits.values()) for seat, fit in fits.items()}

    chances = mixed(seats, arms, list(map(arrival, arms)), whose)
    return math.log(chances[player] / max(chances.values()))


def note_habit(story: Hypothesis, player: Player, change: Change) -> None:
    """Of the hands at the pile, that player's is the one that has just come, from nearest their seat."""

    def likelihood(arm: Arm) -> float:
        return arrival(arm) * by_arm(change.seats, change.place, arm)[player]

    if (arm := max(change.arms, key=likelihood, default=None)) and arrival(arm) > 1 / 3:
        story.habits = {**story.habits, player: (arm.heading, change.seats[player])}
