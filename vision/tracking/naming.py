"""What each pile is called, going by where it was first used."""

from functools import lru_cache

from referee.layout import Layout, Zone
from vision.table.sights import Place
from vision.tracking.seating import Seating
from vision.tracking.story import Chapter


def zone_names(layout: Layout, chapter: Chapter) -> tuple[str, ...]:
    return chapter.names or _names(layout, chapter.seating, chapter.homes)


@lru_cache(maxsize=8)
def _names(layout: Layout, seating: Seating, homes: tuple[Place | None, ...]) -> tuple[str, ...]:
    def order(zone: Zone) -> tuple[bool, bool, float]:
        if (home := homes[zone.number]) is None:
            # The first of a fixed number of centre piles takes the name of the side that it is on.
            return zone.spare, bool(zone.owner) or layout.centre_clears, 0.0
        return zone.spare, False, seating.from_left(zone.owner, home)

    names = {zone: f"{zone.owner} {zone.title}" for zone in layout.zones}
    for owner, row in layout.rows.items():
        names |= {zone: f"{owner or 'C'}{number}" for number, zone in enumerate(sorted(row, key=order), 1)}
    return tuple(names.values())
