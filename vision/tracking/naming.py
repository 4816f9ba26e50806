"""What each pile is called, going by where it was first used."""

import cmath
from collections.abc import Mapping

from referee.cards import A, Player
from referee.layout import Layout, Zone
from vision.table.observation import Place
from vision.tracking.hypothesis import Round
from vision.tracking.seating import Seating


def zone_names(
    layout: Layout, start: Round, seats: Mapping[Player, Place], mirrored: bool
) -> tuple[str, ...]:
    """By zone. Piles that were named before a break keep their names, and the rest share what is left."""
    seating = start.seating or _facing_a(seats, mirrored)

    def order(zone: Zone) -> tuple[bool, bool, float]:
        if (home := start.homes[zone.number]) is None:
            # The first of a fixed number of centre piles takes the name of the side that it is on.
            return zone.spare, bool(zone.owner) or layout.centre_clears, 0.0
        return zone.spare, False, seating.from_left(zone.owner, home)

    names = {zone: f"{zone.owner} {zone.title}" if zone.owner else zone.title for zone in layout.zones}
    for owner, row in layout.rows.items():
        free = [f"{owner or 'C'}{number}" for number in range(1, len(row) + 1)]
        for zone in sorted(
            row, key=lambda zone: (not (start.names and start.names[zone.number] in free), order(zone))
        ):
            names[zone] = (
                start.names[zone.number] if start.names and start.names[zone.number] in free else free[0]
            )
            free.remove(names[zone])
    return tuple(names.values())


def _facing_a(seats: Mapping[Player, Place], mirrored: bool) -> Seating:
    middle = sum(seats.values()) / len(seats)
    return Seating(middle, cmath.rect(1, cmath.phase(seats[A] - middle)), mirrored)
