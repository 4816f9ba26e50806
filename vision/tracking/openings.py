"""How a hypothesis begins to follow a round: from its deal, or in the middle of play."""

from collections.abc import Iterator
from itertools import pairwise, product

from referee.cards import PLAYERS, A, B, Player
from referee.layout import Layout, Zone
from referee.rulebook import Lying
from vision.table.showings import Shown
from vision.tracking import actions
from vision.tracking.clues import Change, Tick
from vision.tracking.features import Feature
from vision.tracking.hypothesis import INSTANT, UNCOUNTED, Act, Anchor, Gone, Hypothesis, Round, replaced
from vision.tracking.landings import newly_named
from vision.tracking.places import rows_at
from vision.tracking.seating import CENTRE_WITHIN, Fit, Scene, Seating, Spot, fits_of, opening_size

# Piles that show within this time of a round's start, or of the camera's, were there all along.
SOON_SECONDS = 3.0
# In card lengths: a centre pile is mostly this near the middle of the picture.
MIDDLE_REACH = 1.2


def openings(idle: Hypothesis, tick: Tick, deals_only: bool) -> Iterator[Hypothesis]:
    layout, scene = idle.terms.layout, tick.scene
    if not (layout.player_piles or layout.face_up_piles):
        yield from () if deals_only else _without_rows(idle, tick)
        return
    # Only a whole row can show that a card in the fingers is lying in it.
    readings = (each for each in scene.readings if layout.dealt or not any(s.may_be_held for s in each.spots))
    for fit in (fit for each in readings for fit in fits_of(each, layout, deals_only)):
        fit = fit.swapped() if _is_swapped(idle, fit, scene) else fit
        for (misfit_a, a), (misfit_b, b) in product(*(_row_zones(layout, fit, player) for player in PLAYERS)):
            story = idle.fork()
            story.weigh(Feature.MISFIT, fit.misfit)
            story.weigh(Feature.NOT_APART, misfit_a + misfit_b)
            depths = (abs(fit.seating.depth(spot.place)) for spot in scene.faces)
            story.weigh(Feature.DEALT_THOUGH_PLAYED, fit.is_opening and min(depths) < CENTRE_WITHIN)
            spots = a | b | dict(zip(layout.rows[None], fit.rows[None], strict=False))
            yield _opened(story, tick, fit.seating, spots, is_joined=not fit.is_opening)


def found_late(story: Hypothesis, change: Change) -> Iterator[Hypothesis]:
    """A pile that a hand had hidden was there from the start."""
    start, layout = story.round, story.terms.layout
    assert start
    for owner, evidence in rows_at(story, change) if change.is_first else ():
        zones = (z for z in layout.zones if z.owner is owner and (z.has_backs or start.is_joined))
        zone = next((z for z in zones if not (z.hidden or z.spare or start.homes[z.number])), None)
        if zone is None or (change.shown is Shown.BACK and not (zone.has_backs and start.is_joined)):
            continue
        for after, card in newly_named(story.fork(Feature.FOUND_LATE), change):
            after.weigh_all(evidence)
            after.weigh(Feature.FOUND_MUCH_LATER, change.t > start.start + SOON_SECONDS)
            after.weigh(Feature.FOUND_AFTER_FLIGHT, change.flown_from is not None)
            top = Lying(card, change.shown is Shown.FACE)
            after.round = start._replace(founders=replaced(start.founders, zone, top))
            after.restack(zone, (UNCOUNTED, top))
            actions.slide(after, zone, change)
            yield after


def _without_rows(idle: Hypothesis, tick: Tick) -> Iterator[Hypothesis]:
    """Nothing shows at such a game's deal. In play, its piles are the faces nearest the middle."""
    scene, centre = tick.scene.readings[0], idle.terms.layout.rows[None]
    faces = sorted(scene.faces, key=lambda spot: abs(spot.place - scene.middle))
    central = sum(abs(spot.place - scene.middle) < MIDDLE_REACH for spot in tick.scene.faces)
    for count in range(min(len(faces), idle.terms.layout.centre_piles) + 1):
        story = idle.fork()
        story.weigh(
            Feature.OFF_MIDDLE, sum(max(abs(each.place - scene.middle) - 1, 0) for each in faces[:count])
        )
        story.weigh(Feature.BARE_THOUGH_FACES, 0 if count else min(central, len(centre)))
        yield _opened(story, tick, None, dict(zip(centre, faces[:count], strict=False)), is_joined=count > 0)


def _is_swapped(idle: Hypothesis, fit: Fit, scene: Scene) -> bool:
    """The players' own word comes first, then where their cards lay before a break."""
    if A in scene.seats and B in scene.seats:
        return fit.seating.depth(scene.seats[A]) < fit.seating.depth(scene.seats[B])
    owners = [
        name.startswith(player)
        for player in PLAYERS
        for spot in fit.rows[player]
        if spot.card and (name := idle.remembered.get(spot.card, "C"))[0] != "C"
    ]
    return 2 * sum(owners) < len(owners) if owners else idle.terms.swap_sides


def _row_zones(layout: Layout, fit: Fit, player: Player) -> Iterator[tuple[float, dict[Zone, Spot]]]:
    """A player's special piles are at one end of the row or the other, and mostly stand apart."""
    row, special = fit.rows[player], [layout.zone(player, title) for title in layout.face_up_piles]
    if not special or len(row) <= len(special):
        yield 0.0, dict(zip([*special, *layout.rows[player]], row, strict=False))
        return
    gaps = [abs(b.place - a.place) for a, b in pairwise(row)]
    ends = [abs(fit.seating.across(row[end].place)) / 3 + gaps[end] for end in (0, -1)]
    ways = [(row, row[len(special) :]), (row[::-1], row[: -len(special)])]
    for apart, (first, rest) in zip(ends, ways, strict=True):
        zones = dict(zip(special, first, strict=False)) | dict(zip(layout.rows[player], rest, strict=False))
        yield max(ends) - apart, zones


def _opened(
    story: Hypothesis, tick: Tick, seating: Seating | None, spots: dict[Zone, Spot], is_joined: bool
) -> Hypothesis:
    layout, last = story.terms.layout, story.round
    faces = sum(spot.face_up for spot in spots.values())
    used = {spot.pile for spot in spots.values()}
    known = {
        zone: name for zone, spot in spots.items() if spot.card and (name := story.remembered.get(spot.card))
    }
    story.weigh(Feature.JOINED if is_joined else Feature.OPENED if spots else Feature.OPENED_BARE)
    story.weigh(Feature.JOINED_AFTER_THE_END, is_joined and last is not None and last.ended_at is not None)
    story.weigh(Feature.JOINED_LATE, is_joined and tick.t > tick.scene.since + SOON_SECONDS)
    story.weigh(
        Feature.JOINED_CARD if is_joined else Feature.DEALT_CARD,
        min(faces / max(2 * opening_size(layout), 2), 1),
    )
    story.weigh(Feature.STRAY_CARD, min(sum(s.lying for s in tick.scene.faces if s.pile not in used), 4))
    story.weigh(Feature.HELD_PILE, sum(1 - spot.lying for spot in spots.values()))
    story.weigh(Feature.UNREAD_PILE, sum(spot.face_up and not spot.card for spot in spots.values()))
    story.weigh(
        Feature.FAINT_PILE,
        sum(bool(spot.card) and not spot.is_sure for spot in spots.values()) * (not seating),
    )
    story.weigh(Feature.KNOWN_CARDS, len(known) / max(faces, 1))
    tops = [Lying(spots[zone].card, spots[zone].face_up) if zone in spots else None for zone in layout.zones]
    anchors = [spots.get(zone) for zone in layout.zones]
    story.piles = tuple((UNCOUNTED, top) if top else () for top in tops)
    story.anchors = tuple(spot and Anchor(spot.place, spot.pile, spot.is_sure) for spot in anchors)
    start = max([spot.since for spot in spots.values() if not is_joined] or [tick.t])
    start = max([start, *(act.t + INSTANT for act in story.acts[-1:])])
    homes = tuple(spot and spot.place for spot in anchors)
    lost_at = story.lost_at if is_joined else None
    names = tuple(known.get(zone, "") for zone in layout.zones) if is_joined else ()
    story.round = Round(
        last.number + 1 if last else 1, start, seating, is_joined, tuple(tops), homes, names, lost_at
    )
    story.is_playing, story.air, story.gone, story.remembered, story.lost_at = True, (), Gone(), {}, None
    story.state, story.peak = story.terms.rulebook.begin(story.piles, is_joined), story.score
    story.acts += (Act(("open", story.round.number), start, story.round.number),)
    return story
