"""Nobody is accused over a moment at which a live table lost frames."""

from collections import deque
from dataclasses import replace

from referee.events import Event, Handle, Move, Take, TwoHands
from vision.view import News

# A card can land and be covered by the next within this time.
GAP_SECONDS = 0.25
# The card under a new one may have been missed a little earlier, and a late reading is timed a little early.
DOUBT_AFTER_SECONDS, DOUBT_BEFORE_SECONDS = 1.5, 0.5
# The tracker amends only recent events.
GAPS_KEPT = 200


class Gaps:
    def __init__(self) -> None:
        self._gaps: deque[tuple[float, float]] = deque(maxlen=GAPS_KEPT)
        self._last_t: float | None = None

    def note_frame(self, t: float) -> None:
        if self._last_t is not None and t - self._last_t > GAP_SECONDS:
            self._gaps.append((self._last_t, t))
        self._last_t = t

    def doubted(self, news: News) -> News:
        events = (replace(event, doubtful=True) if self._touches(event) else event for event in news.events)
        return replace(news, events=tuple(events))

    def _touches(self, event: Event) -> bool:
        return isinstance(event, Move | TwoHands | Handle | Take) and any(
            start - DOUBT_BEFORE_SECONDS <= event.t <= end + DOUBT_AFTER_SECONDS for start, end in self._gaps
        )
