"""Hands that race to a pile, in any game: whether they can be told apart, and their times."""

from collections.abc import Sequence

from referee.events import Slap
from referee.rulebook import ROUNDING_SECONDS
from referee.verdicts import SlapTime

# A hand that comes down within this time of the first was racing it.
RACE_SECONDS = 1.0
# A hand whose time is this uncertain came down unseen, and there is no time to give.
UNTIMED_SECONDS = 0.25


def too_close(first: Slap, second: Slap) -> bool:
    return abs(second.t - first.t) <= first.uncertainty + second.uncertainty + ROUNDING_SECONDS


def was_unseen(first: Slap) -> bool:
    """Whether another hand may have come down before this one, for all that the camera saw."""
    return first.uncertainty >= UNTIMED_SECONDS


def slap_times(hands: Sequence[Slap], since: float | None) -> tuple[SlapTime, ...]:
    """For hands in the order of their landing. `since` is when the pile could first be slapped."""
    first = hands[0]

    def after(start: float | None, hand: Slap) -> int | None:
        is_timed = start is not None and hand.uncertainty < UNTIMED_SECONDS
        return max(round((hand.t - (start or 0)) * 1000), 0) if is_timed else None

    lead = first.t if first.uncertainty < UNTIMED_SECONDS else None
    return tuple(SlapTime(hand.player, after(since, hand), after(lead, hand)) for hand in hands)
