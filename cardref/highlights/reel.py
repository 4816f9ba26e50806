"""One short film of a game: its closest slaps, its longest run, its fouls and the win, in order."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from cardref.formatting import clock
from cardref.highlights.finish_film import slap_scenes
from cardref.highlights.footage import FRAME_RATE, Footage
from cardref.highlights.screen import Billing, Slide
from referee.events import Move
from referee.games import find_game
from referee.verdicts import Kind, Verdict
from vision.drawing import marking

MOST_SLAPS, MOST_FOULS, SHORTEST_RUN = 2, 3, 3
TITLE_SECONDS, ENDING_SECONDS = 1.5, 3.0
FOUL_BEFORE_SECONDS, FOUL_AFTER_SECONDS = 1.2, 2.0
# A run that took longer is sped up to this.
RUN_SECONDS = 6.0
LEAD_IN_SECONDS, STILL_SECONDS = 0.8, 0.6


@dataclass(frozen=True)
class Highlight:
    t: float
    scenes: Callable[[], Iterator[Slide]]


def moments_of(footage: Footage) -> list[Highlight]:
    verdicts = footage.game.judgement.verdicts
    slaps = sorted((each for each in verdicts if each.kind is Kind.SLAP), key=_closeness)[:MOST_SLAPS]
    fouls = sorted(
        (each for each in verdicts if each.kind is Kind.ILLEGAL), key=lambda foul: -foul.confidence
    )
    moments = [
        Highlight(-math.inf, partial(_title, footage)),
        *(Highlight(slap.t, partial(slap_scenes, footage, slap)) for slap in slaps),
        *(Highlight(foul.t, partial(_foul, footage, foul)) for foul in fouls[:MOST_FOULS]),
        Highlight(math.inf, partial(_ending, footage, slaps)),
    ]
    if len(run := longest_run(verdicts)) >= SHORTEST_RUN:
        moments.append(Highlight(run[0].t, partial(_run, footage, run)))
    return sorted(moments, key=lambda moment: moment.t)


def longest_run(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """One player's plays in a row, as the statistics count them."""
    longest: list[Verdict] = []
    run: list[Verdict] = []
    for verdict in verdicts:
        is_theirs = bool(run) and run[-1].player is verdict.player
        if verdict.kind is Kind.PLAY:
            run = run if is_theirs else []
            run.append(verdict)
            longest = max(longest, run, key=len)
        elif verdict.kind is Kind.ROUND_OVER or (is_theirs and verdict.kind in (Kind.SPIT, Kind.DISCARD)):
            run = []
    return longest


def _closeness(slap: Verdict) -> float:
    """One that was too close to call comes first, and one that nobody raced for last."""
    if slap.margin_ms is not None:
        return slap.margin_ms
    return math.inf if slap.player and not slap.settled else 0


def _title(footage: Footage) -> Iterator[Slide]:
    day = footage.game.info.played.astimezone()
    title = find_game(footage.game.settings.game).title
    dealt = next((event.t for event in footage.game.judgement.events if isinstance(event, Move)), 0)
    table = next((picture for _, picture in footage.filmed(dealt - LEAD_IN_SECONDS, dealt)), None)
    yield Slide(table, Billing(title, marking.BRASS, f"{day.day} {day:%B %Y}"), TITLE_SECONDS)


def _foul(footage: Footage, foul: Verdict) -> Iterator[Slide]:
    sentence, culprit = foul.sentence(footage.game.settings.names), (foul.player,) if foul.player else ()
    billing = Billing("Foul", marking.FOUL, clock(foul.t), sentence, lit=culprit)
    return footage.of_call(foul, FOUL_BEFORE_SECONDS, FOUL_AFTER_SECONDS, billing)


def _run(footage: Footage, run: Sequence[Verdict]) -> Iterator[Slide]:
    player = run[0].player
    assert player is not None
    start, end = run[0].t - LEAD_IN_SECONDS, run[-1].t + LEAD_IN_SECONDS
    speed = math.ceil((end - start) / RUN_SECONDS) if footage.video else 1
    sentence = f"{footage.game.settings.names[player]} plays {len(run)} cards in a row."
    billing = Billing(
        "Longest run", marking.GOOD, f"{speed}× faster" if speed > 1 else clock(run[0].t), sentence
    )

    def at(t: float) -> Billing:
        count = sum(play.t <= t for play in run)
        return replace(billing, notes={player: f"{count} in a row"} if count else {}, lit=(player,))

    for t, picture in footage.filmed(start, end, speed):
        yield Slide(picture, at(t), 1 / FRAME_RATE, t if speed == 1 else None)
    if footage.video is None:
        for count, play in enumerate(run, 1):
            yield Slide(footage.still(run[:count]), at(play.t), min(STILL_SECONDS, RUN_SECONDS / len(run)))


def _ending(footage: Footage, slaps: Sequence[Verdict]) -> Iterator[Slide]:
    game = footage.game
    result, verdicts, names = game.result, game.judgement.verdicts, game.settings.names
    last = next((each for each in reversed(verdicts) if each.kind in (Kind.GAME_OVER, Kind.ROUND_OVER)), None)
    is_as_seen = last is not None and not result.is_declared
    billing = Billing(
        f"{names[result.winner]} wins" if result.winner else "A draw" if result.is_over else "So far",
        marking.GOOD,
        sentence=last.sentence(names) if last and is_as_seen else game.outcome,
        scores=result.score_lines(),
        lit=(result.winner,) if result.winner else (),
    )
    picture = None
    if last and is_as_seen:
        start, end = last.t - 2 * LEAD_IN_SECONDS, last.t + LEAD_IN_SECONDS
        # A slap that ended it has just been shown twice.
        is_news = not any(start <= slap.t <= end for slap in slaps)
        for t, picture in footage.filmed(start, end):
            if is_news:
                yield Slide(picture, billing, 1 / FRAME_RATE, t)
    yield Slide(picture, billing, ENDING_SECONDS)
