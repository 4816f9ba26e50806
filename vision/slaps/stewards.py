"""Has each likely slap in a game timed from the frames, and keeps its photo finish until the slap is told."""

import math
from collections.abc import Iterator, Sequence

from referee.events import Slap
from vision.detection.networks import Network
from vision.detection.survey import Outline
from vision.slaps.race import Race
from vision.slaps.timing import WAIT_SECONDS, time_race
from vision.table.card_tracks import CardTrack
from vision.table.lens import Shot
from vision.table.observation import Touchdown, place_of, point_of
from vision.tracking.tracker import Tracker
from vision.view import News, PhotoFinish

# A race whose slap has not been told within this time was none.
KEPT_SECONDS = 3.5


class Steward:
    def __init__(self, surveyor: Network) -> None:
        self._surveyor = surveyor
        self._studied_until = -math.inf
        self._races: list[Race] = []
        self.held: dict[float, list[Outline]] = {}

    def note_held(self, t: float, cards: Sequence[CardTrack]) -> None:
        """A photo finish must be able to hide them."""
        self.held[t] = [card.outline for card in cards if card.face_up]
        while (oldest := next(iter(self.held))) < t - 2 * KEPT_SECONDS:
            del self.held[oldest]

    def touchdowns(self, tracker: Tracker, shots: Sequence[Shot]) -> Iterator[Touchdown]:
        now = shots[-1].t
        self._races = [race for race in self._races if race.contacts[0].t > now - KEPT_SECONDS]
        visit = next(tracker.likely_slaps(self._studied_until, now - WAIT_SECONDS), None)
        if visit is None:
            return
        self._studied_until = now - WAIT_SECONDS / 4
        others = [place for place in tracker.centre() if abs(place - visit.place) > 0.7]
        spots = [point_of(place) for place in (visit.place, *others[: tracker.terms.layout.centre_piles - 1])]
        race = time_race(shots, self._surveyor, spots, visit.t)
        self._races += [race] if race.contacts else []
        for contact in race.contacts:
            tips, heading = place_of(contact.fingertips), complex(*contact.heading.tolist())
            yield Touchdown(contact.t, contact.error, tips, heading, place_of(contact.entry))

    def finishes(self, news: News) -> Iterator[PhotoFinish]:
        slaps = {event.t: event for event in news.events if isinstance(event, Slap)}
        for race in list(self._races) if slaps else ():
            told = [slaps.get(contact.t) for contact in race.contacts]
            if first := next(filter(None, told), None):
                self._races.remove(race)
                yield race.photo_finish(first.id, [slap.player if slap else None for slap in told], self.held)
