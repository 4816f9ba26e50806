"""The one account of what could be judged: when the piles were in view, and every change was explained."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from cardref.formatting import clock
from cardref.saved.saved_game import SavedGame
from cardref.shapes import AdviceJson
from referee.cards import Card
from referee.events import Blind, Event, Move, See
from referee.judging import Judgement
from referee.verdicts import Kind
from referee.wording import in_plain_words

NO_GAME = "no game was in view"
# Finding the piles takes a moment, and the tracker then accounts for it.
FINDING_SECONDS = 1.0
# Hands cross the centre all the time. Under one that stays this long, a card could come and go unseen.
HIDDEN_SECONDS = 3.0
# A card goes from one pile to another within this long.
MOVE_SECONDS = 1.0
# Advice that was given for less than this is about a passing hand or shadow.
ADVICE_SECONDS = 2.0
# Times are printed in tenths, and no verdict should seem to lie in a stretch with no game.
TENTH_SECONDS = 0.1
# Two accounts of one fault seldom agree on its ends. What sticks out by less than this is not listed apart.
SLIVER_SECONDS = 0.5
# Under these faults of the picture a play may go unseen. The others only make it harder to read.
BLINDING = {
    "frozen": "the picture had frozen",
    "cropped": "some cards ran off the picture",
    "unread": "some cards could not be read",
    "glare": "glare hid some cards",
    "dark": "the picture was too dark",
}
NOT_OF_THE_CAMERA = "no-table", "other-game"


@dataclass(frozen=True)
class Stretch:
    """A time that could not be judged. A single doubtful move starts and ends at once."""

    start: float
    end: float
    reason: str

    def __str__(self) -> str:
        when = clock(self.start) if self.start == self.end else f"{clock(self.start)} to {clock(self.end)}"
        return f"{when}: {self.reason}"


@dataclass(frozen=True)
class Coverage:
    unjudged: tuple[Stretch, ...]
    advice: tuple[str, ...]  # about the camera, where it lasted


class _Glimpse(NamedTuple):
    t: float
    unseen: list[str]  # why some of the table could not be seen
    advice: tuple[AdviceJson, ...]
    is_busy: bool  # a card is in a hand, or a hand on a pile


def unjudged(game: SavedGame) -> tuple[Stretch, ...]:
    return coverage(game).unjudged


def coverage(game: SavedGame) -> Coverage:
    info, judgement, names = game.info, game.judgement, game.settings.names
    glimpses = _glimpses(game)
    advised = list(_advised(glimpses))
    blinds = {event.id: event for event in judgement.events if isinstance(event, Blind)}
    out_of_view = list(_out_of_view(glimpses, info.start)) if info.timed and len(glimpses) > 1 else []
    times = sorted(event.t for event in judgement.events if event.id not in blinds)
    # Where two overlap, the earlier in this list names the cause.
    spans = [
        *([Stretch(0, info.start, "not reviewed")] if not info.live else []),
        *(Stretch(each.t, each.until, each.cause) for each in blinds.values() if each.cause),
        *(replace(span, reason=BLINDING[topic]) for topic, span in advised if topic in BLINDING),
        *(Stretch(each.t, each.until, "the table could not be seen") for each in blinds.values()),
        *(span for span in out_of_view if span.reason != NO_GAME),
        *_unexplained(judgement, info.start),
        *(_cut_moves(game, glimpses) if info.video and not info.live else ()),
        *(
            part
            for span in out_of_view
            if span.reason == NO_GAME
            for part in _gameless(span, times, info.end)
        ),
    ]
    doubts = [
        Stretch(verdict.t, verdict.t, verdict.sentence(names).rstrip("."))
        for verdict in judgement.verdicts
        if verdict.kind is Kind.UNSURE or (verdict.kind is Kind.SLAP and verdict.player is None)
        if verdict.events[0] not in blinds
    ]
    worded = [replace(span, reason=_with_names(span.reason, game)) for span in _laid_flat(spans)]
    return Coverage(
        unjudged=tuple(sorted([*worded, *doubts], key=lambda stretch: stretch.start)),
        advice=tuple(dict.fromkeys(stretch.reason for _, stretch in advised)),
    )


def _with_names(reason: str, game: SavedGame) -> str:
    # A typed record's cause may hold any braces.
    words = in_plain_words(reason)
    for player, name in game.settings.names.items():
        words = words.replace(f"{{{player}}}", name)
    return words


def _glimpses(game: SavedGame) -> list[_Glimpse]:
    """One for each saved view, and an empty one for the end."""
    glimpses = []
    for view in game.each_view():
        covered = [pile.name for pile in view.piles if pile.covered]
        hidden = [f"{name} was hidden" for name in covered if name[0] == "C"]
        is_busy = bool(view.piles and (covered or view.held))
        glimpses.append(_Glimpse(view.t, hidden if view.piles else [NO_GAME], view.advice, is_busy))
    return [*glimpses, _Glimpse(game.info.end, [], (), False)]


def _out_of_view(glimpses: list[_Glimpse], begun: float) -> Iterator[Stretch]:
    since = {NO_GAME: begun}
    for t, reasons, _, _ in glimpses:
        for reason, start in since.items():
            if reason not in reasons and t - start >= (
                FINDING_SECONDS if reason == NO_GAME else HIDDEN_SECONDS
            ):
                yield Stretch(start, t, reason)
        since = {reason: since.get(reason, t) for reason in reasons}


def _gameless(span: Stretch, event_times: Sequence[float], end: float) -> Iterator[Stretch]:
    """On finding a game, the tracker goes back over the deal and the play that it had seen before."""
    judged = event_times[bisect_left(event_times, span.start) : bisect_right(event_times, span.end)]
    if not judged:
        yield span
        return
    parts = [replace(span, end=judged[0] - TENTH_SECONDS)]
    if span.end >= end:
        parts.append(replace(span, start=judged[-1] + TENTH_SECONDS))
    yield from (part for part in parts if part.end - part.start >= FINDING_SECONDS)


def _unexplained(judgement: Judgement, begun: float) -> Iterator[Stretch]:
    """Before each resync: that pile changed, under a hand too brief to be listed as hiding it."""
    resyncs = {verdict.events[0] for verdict in judgement.verdicts if verdict.kind is Kind.RESYNC}
    explained: dict[str, float] = {}
    for event in judgement.events:
        piles = _piles_of(event)
        if event.id in resyncs:
            last = max((explained.get(pile, begun) for pile in piles), default=begun)
            start = min(max(last + TENTH_SECONDS, event.t - HIDDEN_SECONDS), event.t - TENTH_SECONDS)
            what = event.pile if isinstance(event, See) else "the table"
            yield Stretch(max(start, 0), event.t, f"{what} changed, and no move was seen")
        explained |= dict.fromkeys(piles, event.t)


def _piles_of(event: Event) -> tuple[str, ...]:
    if isinstance(event, Move):
        return event.source, event.target
    return (event.pile,) if isinstance(event, See) else ()


def _cut_moves(game: SavedGame, glimpses: list[_Glimpse]) -> Iterator[Stretch]:
    """A video that begins or ends during play may show half of a move."""
    info, judgement = game.info, game.judgement
    first = next((each for each in judgement.events if any(p[0] == "C" for p in _piles_of(each))), None)
    if isinstance(first, See) and isinstance(first.top, Card) and first.t < info.start + HIDDEN_SECONDS:
        until = max(first.t, info.start + SLIVER_SECONDS)
        yield Stretch(info.start, until, "the video begins during play, so a move may be cut")
    last = next(iter(judgement.verdicts[-1:]), None)
    is_over = judgement.standing.round_over or judgement.standing.game_over
    if last and not is_over and info.finished and any(each.is_busy for each in glimpses[-2:]):
        since = min(max(info.end - MOVE_SECONDS, last.t + TENTH_SECONDS), info.end - TENTH_SECONDS)
        yield Stretch(since, info.end, "the video ends during play, so a move may be cut")


def _advised(glimpses: list[_Glimpse]) -> Iterator[tuple[str, Stretch]]:
    """Each topic of lasting advice about the camera, with when it was given and its words."""
    given: dict[str, Stretch] = {}
    for t, _, advice, _ in glimpses:
        now = {
            each.topic: Stretch(t, t, each.message) for each in advice if each.topic not in NOT_OF_THE_CAMERA
        }
        for topic, stretch in given.items():
            if topic not in now and (t - stretch.start >= ADVICE_SECONDS or topic == "frozen"):
                yield topic, replace(stretch, end=t)
        given = {topic: given.get(topic, stretch) for topic, stretch in now.items()}


def _laid_flat(spans: list[Stretch]) -> list[Stretch]:
    """The same times with no overlaps, each under the first of the spans that hold it."""
    waiting = sorted(range(len(spans)), key=lambda n: spans[n].start, reverse=True)
    holding: list[int] = []
    flat: list[Stretch] = []
    for start, end in pairwise(sorted({t for span in spans for t in (span.start, span.end)})):
        while waiting and spans[waiting[-1]].start <= start:
            holding.append(waiting.pop())
        if holding := [n for n in holding if spans[n].end > start]:
            _extend(flat, Stretch(start, end, spans[min(holding)].reason))
    joined: list[Stretch] = []
    for span in flat:
        _extend(joined, span, SLIVER_SECONDS)
    return joined


def _extend(stretches: list[Stretch], new: Stretch, sliver: float = 0) -> None:
    """Joins it to the last if they touch, and have one reason or one of them is a sliver."""
    if stretches and stretches[-1].end == new.start:
        shorter, longer = sorted((stretches[-1], new), key=lambda each: each.end - each.start)
        is_sliver = shorter.end - shorter.start < sliver and longer.reason not in (NO_GAME, "not reviewed")
        if is_sliver or shorter.reason == longer.reason:
            stretches[-1] = Stretch(stretches[-1].start, new.end, longer.reason)
            return
    stretches.append(new)
