"""How a hand looked as it stopped on a pile, and what that costs a story that says what it was doing."""

from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from referee.cards import Player
from referee.layout import Zone
from vision.table.hands import Stop
from vision.tracking.moment import Moment
from vision.tracking.story import Story

# A hand that stops this near in time to its own card's landing may only have been playing it.
PLAYING_SECONDS = 0.22
# A hand that only plays a card is seldom still for this long.
LONG_SECONDS = 0.45
# In card lengths: fingertips this far short of a pile's middle do not cover it, whatever else does.
FALLING_SHORT = 0.2

# Each measure's names, and the values at which it becomes each but the first.
Scale = tuple[tuple[str, ...], tuple[float, ...]]
COVER: Scale = ("none", "an edge", "a part", "half", "most"), (0.1, 0.22, 0.45, 0.6)
AIM: Scale = ("true", "off", "wide"), (0.16, 0.3)
SPEED: Scale = ("slow", "brisk", "fast", "sudden"), (4, 8, 14)
STAY: Scale = ("a moment", "briefly", "a while", "long"), (0.17, 0.3, LONG_SECONDS)
# One look, and a little more.
PINNING_SECONDS = 0.1


class Looks(NamedTuple):
    cover: str
    aim: str
    speed: str
    stay: str
    has_a_card: bool  # it has just laid one there, or come for one

    @property
    def is_flat(self) -> bool:
        return self.cover == "most"


def looks_of(moment: Moment, story: Story, stop: Stop, player: Player, zone: Zone) -> Looks:
    pile = story.places[zone.number] or 0j
    reach, cover = (stop.tips - pile) / stop.heading, moment.evidence.hands.covering(stop, pile)
    landed, place = story.landed.get(player, (-1.0, 0j))
    is_playing = landed > stop.seen_at - PLAYING_SECONDS and abs(place - stop.tips) < 1.2
    is_fetching = any(
        flight.source is zone and abs(flight.last_seen - stop.seen_at) < 1 for flight in story.air
    )
    short = "under another" if cover >= COVER[1][-1] and is_met(moment, stop) else "short"
    return Looks(
        short if reach.real < -FALLING_SHORT else _named(COVER, cover),
        _named(AIM, abs(reach.imag)),
        _named(SPEED, stop.approach),
        _named(STAY, _down_until(moment, stop) - stop.seen_at),
        is_playing or is_fetching,
    )


def is_met(moment: Moment, stop: Stop) -> bool:
    """An opposite hand lies on this one, and so its fingertips may be further on than they seem."""
    return stop.hidden or any(
        other.seen_at < stop.until and stop.seen_at < other.until for other in _opposite(moment, stop)
    )


def _down_until(moment: Moment, stop: Stop) -> float:
    """A hand that seems to shift just as an opposite one lands on it is pinned under that."""
    upper = (other for other in _opposite(moment, stop) if abs(other.seen_at - stop.until) < PINNING_SECONDS)
    return max([stop.until, *(other.until for other in upper)])


def _opposite(moment: Moment, stop: Stop) -> Iterator[Stop]:
    stops = moment.evidence.hands.stops
    return (
        each for each in stops if abs(each.heading - stop.heading) > 1.4 and abs(each.tips - stop.tips) < 1.2
    )


def stay_of(stop: Stop) -> str:
    return _named(STAY, stop.until - stop.seen_at)


def paying(moment: Moment, story: Story, kind: str, looks: Looks) -> Story:
    """`kind` is "slap", "errand" or any other "stop"."""
    moment.pay(story, f"{kind}: card", "its own" if looks.has_a_card else "none")
    # A hand that rests or tidies looks more like a slap than one that plays.
    kind = "idle stop" if kind == "stop" and not looks.has_a_card else kind
    moment.pay(story, f"{kind}: cover", looks.cover)
    moment.pay(story, f"{kind}: aim", looks.aim)
    moment.pay(story, f"{kind}: speed", looks.speed)
    # An arm that is only passing over a pile never stays.
    moment.pay(story, f"{kind}: {'flat stay' if looks.cover in ('half', 'most') else 'stay'}", looks.stay)
    return story


def likeness(moment: Moment, looks: Looks) -> float:
    """The log odds that a slap, rather than any other stop, would look like this."""
    return paying(moment, Story(), "stop", looks).cost - paying(moment, Story(), "slap", looks).cost


def _named(scale: Scale, value: float) -> str:
    names, steps = scale
    return names[bisect(steps, value)]
