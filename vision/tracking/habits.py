"""In a ring, neighbours' seats are close, but each player's arm comes the same way every time."""

import cmath
import math
from collections.abc import Sequence

from referee.cards import Player
from vision.tracking.clues import Arm, Change
from vision.tracking.hypothesis import Habit, Hypothesis
from vision.tracking.players import Seats, arrival, by_arm, mixed

# In radians: how much one player's arm varies. The other two are how well any arm fits a player who has yet
# to lay a card, and one who may have changed hands.
HABIT_SPREAD, NEW_HABIT, OTHER_HAND = 0.16, 0.15, 0.03
# In card lengths: a seat that has moved further than this was misplaced, and its habit may be another's.
SAME_SEAT = 1.2


def habit_shares(story: Hypothesis, player: Player, arms: Sequence[Arm], seats: Seats) -> tuple[float, float]:
    """By how the arms point, and by which hands they are: 0 for the likeliest player, and less for others."""
    habits = {seat: each for seat, each in story.habits.items() if abs(each.seat - seats[seat]) < SAME_SEAT}

    def by_heading(arm: Arm) -> dict[Player, float]:
        fits = dict.fromkeys(seats, NEW_HABIT)
        for seat, habit in habits.items():
            turn = cmath.phase(arm.heading / habit.heading)
            fits[seat] = math.exp(-((turn / HABIT_SPREAD) ** 2) / 2) + OTHER_HAND
        return _normalised(fits)

    def by_hand(arm: Arm) -> dict[Player, float]:
        owners = [seat for seat, habit in habits.items() if habit.hand == arm.hand]
        return _normalised({seat: (seat in owners) + OTHER_HAND for seat in seats})

    heading, hand = (mixed(seats, arms, list(map(arrival, arms)), each) for each in (by_heading, by_hand))
    return math.log(heading[player] / max(heading.values())), math.log(hand[player] / max(hand.values()))


def note_habit(story: Hypothesis, player: Player, change: Change) -> None:
    """Of the hands at the pile, that player's is the one that has just come, from nearest their seat."""

    def likelihood(arm: Arm) -> float:
        return arrival(arm) * by_arm(change.seats, change.place, arm)[player]

    if (arm := max(change.arms, key=likelihood, default=None)) and arrival(arm) > 1 / 3:
        old, heading = story.habits.get(player), arm.heading
        if old and abs(cmath.phase(heading / old.heading)) < 2 * HABIT_SPREAD:
            heading = (heading + old.heading) / abs(heading + old.heading)
        story.habits = {**story.habits, player: Habit(heading, arm.hand, change.seats[player])}


def _normalised(fits: dict[Player, float]) -> dict[Player, float]:
    return {seat: fit / sum(fits.values()) for seat, fit in fits.items()}
