"""A table's piles in the terminal: a line whenever they change, and advice on standard error."""

import json
import math
from collections.abc import Generator
from contextlib import closing, suppress

from cardref.commands.serving import say
from cardref.formatting import clock
from cardref.pipeline import Watcher
from referee.errors import BadInput
from vision.media.feed import Feed
from vision.media.frames import Frame
from vision.media.macos import attend_to_cameras
from vision.media.playback import Playback
from vision.media.source import Source
from vision.view import HeldView, PileState, PileView, TableView

# Outlines jitter. A pile has moved when its box is this far off, as a share of its diagonal.
MOVED = 0.1
WAIT_SECONDS = 0.2


def follow(source: Source, watcher: Watcher, as_json: bool) -> None:
    printed: TableView | None = None
    advised: set[str] = set()
    with closing(_frames(source, watcher)) as frames:
        for frame in frames:
            watcher.update(frame)
            view = watcher.view
            if printed is None or _has_changed(printed, view):
                printed = view
                print(json.dumps(_as_json(view)) if as_json else _as_text(view), flush=True)
            for advice in view.advice:
                if advice.topic not in advised:
                    advised.add(advice.topic)
                    say(advice.message)


def _frames(source: Source, watcher: Watcher) -> Generator[Frame, None, None]:
    """Every frame of a file, as fast as it can be read; or a camera's, until Ctrl+C."""
    if isinstance(source, Playback):
        yield from watcher.frames_of(source.video)
        for warning in source.video.warnings:
            say(warning)
        return
    said = ""
    with closing(Feed(source)) as feed, suppress(KeyboardInterrupt):
        feed.start()
        while not feed.is_spent:
            attend_to_cameras()
            if frame := feed.take(WAIT_SECONDS):
                yield frame
            elif not feed.is_spent and feed.status.message not in ("", said):
                say(said := feed.status.message)
        if feed.status.message:
            raise BadInput(feed.status.message)


def _has_changed(old: TableView, new: TableView) -> bool:
    def gist(view: TableView) -> object:
        piles = [(pile.name, pile.state, pile.card, pile.covered) for pile in view.piles]
        return len(view.hands), piles, {card.card for card in view.held}

    def has_moved(before: PileView, after: PileView) -> bool:
        was, now = _box(before), _box(after)
        return math.dist(was, now) > MOVED * math.dist(now[:2], now[2:])

    return old is not new and (gist(old) != gist(new) or any(map(has_moved, old.piles, new.piles)))


def _box(pile: PileView | HeldView) -> list[int]:
    xs, ys = zip(*pile.outline, strict=True)
    return [round(edge) for edge in (min(xs), min(ys), max(xs), max(ys))]


def _as_json(view: TableView) -> dict[str, object]:
    piles = [
        {
            "id": int(pile.name),
            "state": pile.state,
            "card": pile.card and str(pile.card),
            "covered": pile.covered,
            "box": _box(pile),
        }
        for pile in view.piles
    ]
    held = [{"card": each.card and str(each.card), "box": _box(each)} for each in view.held]
    return {"t": round(view.t, 3), "hands": len(view.hands), "piles": piles, "held": held}


def _as_text(view: TableView) -> str:
    def top(pile: PileView) -> str:
        name = pile.card.pretty if pile.card else "??" if pile.state is PileState.FACE_UP else "back"
        return f"({name})" if pile.covered else name

    held = " ".join(each.card.pretty for each in view.held if each.card)
    hands = f"{len(view.hands)} hand{'' if len(view.hands) == 1 else 's'}"
    piles = " ".join(map(top, view.piles)) or "no cards"
    return f"{clock(view.t):>7}  {hands:7}  {piles}{held and f'  held: {held}'}"
