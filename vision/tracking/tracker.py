"""Sightings to table events. It needs no pictures, so a recording can be replayed through it."""

import math
from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from referee.cards import Player
from referee.game import Game
from referee.games import GAMES
from referee.layout import Zone
from referee.standing import Standing
from vision.arrays import Points
from vision.table.hands import Stop
from vision.table.recording import Entry, Timing
from vision.table.sighting import Sighting
from vision.table.sights import BACKDATING_SECONDS, STUDY_SECONDS, Place, Sight
from vision.table.transfer import transferred, transferred_place, turned_round
from vision.tracking.beam import FULL, NARROW, OPEN_SECONDS, Beam, advanced, after_gap, close_beliefs, share
from vision.tracking.costs import shipped_costs
from vision.tracking.evidence import Clue, Evidence, Gap, Relocation, Tick, Touch
from vision.tracking.lookahead import Lookahead
from vision.tracking.moment import Terms
from vision.tracking.naming import zone_names
from vision.tracking.narrator import Narrator
from vision.tracking.openings import gathered
from vision.tracking.resuming import relocated, reseated, story_so_far
from vision.tracking.seating import Scene, fits_of
from vision.tracking.slapping import RACE_SECONDS, may_be_a_slap
from vision.tracking.story import Chapter, Story
from vision.view import News, TableView

# A clue is weighed for good once nothing more can be learned of it, or come before it.
SETTLED_SECONDS = BACKDATING_SECONDS + STUDY_SECONDS
# With no news, a live table's waiting calls are weighed again this often.
RECONSIDER_SECONDS = 0.25
# After the camera moves, hands are given this long to clear and show the old piles.
RESEATING_SECONDS = 3.0
# So much of what was seen is weighed again on a better plane.
RETOLD_SECONDS = 3.0
# Piles that are found as they were left make the same game this much likelier than none.
SAME_GAME = 12.0
# A hand is timed if stories with this much weight take it for a slap.
WORTH_TIMING = 0.1


class Slapper(NamedTuple):
    """A hand that may have slapped."""

    player: Player
    stop: Stop
    zone: Zone
    event_id: str


class Tracker:
    """A `live` one looks no further ahead than it must, and announces a call only once it will stand."""

    def __init__(self, terms: Terms, live: bool = False) -> None:
        self.terms, self._live = terms, live
        self._narrator = Narrator(terms)
        self.evidence: Evidence | None = None
        self._plane: tuple[int, bool] | None = None
        self._settled: Beam = [Story()]
        #: The stories as far as they have been followed, the likeliest first.
        self.beam = self._settled
        self._stranded: Story | None = None  # it was leading when its piles went out of reckoning
        self._t = self._weighed_at = self._plane_since = -math.inf
        #: Another game whose deal was the last seen on the table, while none of this one has been.
        self.other_game: Game | None = None
        self._lookahead: Lookahead | None = None
        self._weighed: list[object] = []
        self._lately: deque[Sighting] = deque()

    @classmethod
    def of(
        cls,
        game: Game,
        rules: Mapping[str, str] | None = None,
        *,
        swap_sides: bool = False,
        live: bool = False,
    ) -> "Tracker":
        return cls(Terms(game, game.rules(rules), shipped_costs(), swap_sides), live)

    @property
    def found_game(self) -> bool:
        return self._narrator.found_game

    @property
    def story(self) -> Story | None:
        """The likeliest, if it has a game on the table."""
        return self.beam[0] if self.beam[0].chapter else None

    def resume(self, view: TableView, standing: Standing) -> None:
        """Carries on, before the first sighting, with a game whose table last looked and stood like this."""
        self._stranded = story_so_far(self.terms, view, standing)

    def update(self, entry: Entry) -> News:
        if isinstance(entry, Timing):
            if self.evidence:
                self.evidence.hands.note_timing(
                    entry.seen_at, complex(*entry.heading), entry.t, entry.uncertainty
                )
            return News()
        self._t = t = entry.t
        if (entry.plane, entry.mirrored) != self._plane:
            self._leave_plane(entry)
        self._keep(entry)
        if self.evidence is None:
            return News()
        scene = self.evidence.scene
        self.evidence.add(entry)
        if self.evidence.scene and self.evidence.scene is not scene:
            self._look_for_other_games(self.evidence.scene)
        if self._is_stranded():
            return News()
        before = self._settled
        self._settle(t - SETTLED_SECONDS)
        pending = [clue for clue in self.evidence.pending if clue.due <= t]
        if self._lookahead and self._should_look_ahead(pending):
            self.beam = self._lookahead.beam(self._settled, pending, t)
            if self._live:
                return self._narrator.tell(self.beam, t, t)
        elif not self._live and t - self._weighed_at > SETTLED_SECONDS:
            self.beam = self._settled
        if self._live or self._settled is before:
            return News()
        return self._narrator.tell(self._settled, t - SETTLED_SECONDS)

    def finish(self) -> News:
        self._settle(math.inf)
        self.beam = self._settled
        return self._narrator.tell(self.beam, self._t)

    def slappers(self) -> list[Slapper]:
        """The hands that have lately come down, the first first."""
        found: dict[Stop, Slapper] = {}
        for story in self.beam if self.terms.layout.slaps else ():
            for act in story.acts():
                if act.seen_at < self._t - 2 * RACE_SECONDS:
                    break
                if act.stop and act.player and act.zone and share(self.beam, act.gist) > WORTH_TIMING:
                    found.setdefault(act.stop, Slapper(act.player, act.stop, act.zone, act.id))
        return sorted(found.values(), key=lambda slapper: slapper.stop.seen_at)

    def names(self) -> tuple[str, ...]:
        """By zone."""
        chapter = self.beam[0].chapter
        return zone_names(self.terms.layout, chapter) if chapter else ()

    def move_pile(self, name: str, point: Points) -> None:
        if self.evidence and name in self.names():
            place: Place = self.evidence.sights.place(point)
            self.evidence.note(Relocation(self._t - SETTLED_SECONDS, self.names().index(name), place))

    def _look_for_other_games(self, scene: Scene) -> None:
        games = () if self.found_game else (self.terms.game, *GAMES.values())
        dealt = next((game for game in games if fits_of(scene, game.layout(), openings_only=True)), None)
        if dealt or self.found_game:
            self.other_game = None if dealt is self.terms.game else dealt
        if self.evidence:
            self.evidence.after_other_deal = self.other_game is not None

    def _should_look_ahead(self, pending: list[Clue]) -> bool:
        """A live table is weighed at every change. A recording only to catch a slap while its frames last."""
        if self.terms.fitting:
            return False
        if self._live:
            news: list[object] = [
                (clue, clue.plainness) if isinstance(clue, Sight) else clue
                for clue in pending
                if isinstance(clue, Touch)
                or (isinstance(clue, Sight) and clue.card and clue.spells[0] is clue)
            ]
            is_due = self._t - self._weighed_at >= RECONSIDER_SECONDS
        else:
            touches = (clue for clue in pending if isinstance(clue, Touch) and self.terms.layout.slaps)
            news = [clue for clue in touches if may_be_a_slap(clue.stop, pending, self._settled, self.terms)]
            is_due = False
        is_new, self._weighed = any(each not in self._weighed for each in news), news
        if is_due or is_new:
            self._weighed_at = self._t
            return True
        return False

    def _settle(self, until: float) -> None:
        breadth = NARROW if self.terms.fitting else FULL
        for clue in self.evidence.take(until) if self.evidence else ():
            assert self.evidence
            self._settled = advanced(self._settled, clue, self.terms, self.evidence, breadth)
            if isinstance(clue, Tick):
                close_beliefs(self._settled, clue.due - OPEN_SECONDS)

    def _keep(self, sighting: Sighting) -> None:
        self._lately.append(sighting)
        while self._lately[0].t < sighting.t - RETOLD_SECONDS:
            self._lately.popleft()

    def _leave_plane(self, sighting: Sighting) -> None:
        """Nothing is where it was, so the leading story must find its piles again.

        The first card of all shows the plane, and any mirror, so a game that has hardly begun is told afresh.
        """
        if self._lately and self._lately[-1].plane != sighting.plane:
            self._lately = deque(transferred(self._lately, sighting))
        if self._lately and self._lately[-1].mirrored != sighting.mirrored:
            self._lately = deque(map(turned_round, self._lately))
        chapter = self._settled[0].told and self._settled[0].told.chapter
        if not self._lately or self._stranded or (chapter and not self._has_just_begun(chapter)):
            self._lately.clear()
        else:
            self.evidence, self._plane = None, None
            self.beam = self._settled = [Story()]
        if self.evidence:
            self._settle(math.inf)
            leader, unit, self.evidence = self._settled[0], self.evidence.sights.unit, None
            # Cards that were read the wrong way round are not worth finding again.
            was_readable = self._plane is not None and self._plane[1] == sighting.mirrored
            if leader.chapter and was_readable:
                self._stranded = leader
                if sighting.blind_since is not None:
                    self._stranded = after_gap(leader, Gap(sighting.blind_since, sighting.t))
                elif sighting.from_last_plane:
                    self._stranded = relocated(leader, partial(transferred_place, unit=unit, onto=sighting))
            lost_at = (sighting.blind_since or sighting.t) if leader.chapter else leader.ended_at
            self.beam = self._settled = [gathered(leader, -leader.cost, lost_at)]
        if sighting.cards:
            self._plane, self._plane_since = (sighting.plane, sighting.mirrored), sighting.t
            self.evidence = Evidence(sighting.card_length)
            self._lookahead = Lookahead(self.terms, self.evidence)
            for earlier in self._lately:
                self.evidence.add(earlier)

    def _has_just_begun(self, chapter: Chapter) -> bool:
        return chapter.number == 1 and chapter.start >= self._lately[0].t

    def _is_stranded(self) -> bool:
        """Whether the clues must wait, for a story that may yet find its piles among them."""
        assert self.evidence
        if self._stranded is None or self._settled[0].chapter:
            self._stranded = None
            return False
        if self._t - self._plane_since > RESEATING_SECONDS:
            return False
        story = self.evidence.scene and reseated(self._stranded, self.evidence.scene)
        if story and story.chapter:
            for place in filter(None, story.places):
                self.evidence.sights.watch(place, story.chapter.seating.towards_a)
            self._narrator.prove(story.chapter)
            self.beam = self._settled = [story, self._settled[0].fork(SAME_GAME - self._settled[0].cost)]
        return not story
