"""How a story begins to follow a game: from its deal, in the middle of play, or where it left off."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from statistics import fmean

from referee.cards import PLAYERS, A, B, Player
from referee.layout import Layout, Zone
from vision.table.sights import Shown, Sight
from vision.tracking.moment import Moment
from vision.tracking.seating import Fit, opening_size
from vision.tracking.story import (
    FACE_DOWN,
    MOST_TRUST,
    UNCOUNTED,
    Act,
    Chapter,
    Deed,
    Piece,
    Stack,
    Story,
    replaced,
)

# Each card that lies as a deal would lay it speaks for a game, and so does any opening. A few loose cards fit
# some game in play by chance, so that must earn its keep by explaining moves.
DEALT_CARD, ANY_OPENING, JOINING = 0.7, 2.0, 2.0
# A round that was seen to end is followed by a deal, and not by the middle of another.
DEAL_MISSED = 3.0
# Nor can the cards be gathered, shuffled, dealt and played within this time.
DEALING_SECONDS, TOO_SOON = 12.0, 4.0
# A pile that stands apart at the end of a row is likelier to be a special one. The cost for each card length.
APARTNESS = 3.0
# With no deal to go by, the players are still likely to have chosen the right game. In log odds.
JOINING_TRUST = 1.0
# For each card of a face-up deal. A deal of two may be only the start of another game's.
DEALT_TRUST = 3.8
# Games that are dealt face down all begin alike, so their fouls wait for a few fair plays.
FACE_DOWN_TRUST = 2.4
# The cost of arms that lie along the line between the players, over the last so many seconds.
ASKEW, ARM_SECONDS = 5.0, 4.0


def openings(moment: Moment, idle: Story, fit: Fit) -> Iterator[Story]:
    layout, prior = moment.terms.layout, moment.terms.prior
    fit = fit.swapped() if moment.terms.swap_sides else fit
    cost, sizes = fit.misfit + JOINING + (0 if opening_size(layout) else askew(moment, fit)), {}
    if idle.told and idle.ended_at == math.inf and opening_size(layout):
        cost += DEAL_MISSED + TOO_SOON * (moment.t - idle.told.seen_at < DEALING_SECONDS)
    if fit.is_opening:
        deals = {player: prior.deals(len(fit.rows[player]))[0] for player in PLAYERS}
        cost = fit.misfit + sum(deals[player][0] - DEALT_CARD * len(fit.rows[player]) for player in PLAYERS)
        cost = min(cost, fit.misfit - ANY_OPENING)
        sizes = {zone: size for p in PLAYERS for zone, size in _by_zone(layout, p, deals[p][1]).items()}
    for (cost_a, a), (cost_b, b) in product(*(_assignments(layout, fit, player) for player in PLAYERS)):
        sights = a | b | dict(zip(layout.rows[None], fit.rows[None], strict=False))
        yield opened(moment, idle.fork(cost + cost_a + cost_b), fit, sights, sizes)


def askew(moment: Moment, fit: Fit) -> float:
    """A card or two say little of where the players sit, and the arms that brought them say more."""
    arms = moment.evidence.hands.between(moment.t - ARM_SECONDS, moment.t)
    return ASKEW * fmean([(arm.heading / fit.seating.towards_a).imag ** 2 for arm in arms] or [0.5])


def redealt(moment: Moment, story: Story, player: Player) -> Iterator[Story]:
    """The player's piles were dealt in another way than the likeliest, which shows when one runs out."""
    chapter, layout = story.chapter, moment.terms.layout
    assert chapter
    if chapter.joined or player in chapter.redealt:
        return
    dealt = sum(
        top is not None for z, top in zip(layout.zones, chapter.founders, strict=True) if z.owner is player
    )
    (usual_cost, usual), *others = moment.terms.prior.deals(dealt)
    for cost, sizes in others:
        after, new = story.fork(cost - usual_cost), _by_zone(layout, player, sizes)
        after.chapter = chapter._replace(redealt=(*chapter.redealt, player))
        for zone, size in _by_zone(layout, player, usual).items():
            pile = story.piles[zone.number]
            backs = sum(not piece.face_up for piece in pile)
            left = backs + new.get(zone, size) - size
            view = story.views[zone.number]
            shown = [FACE_DOWN] * (view is not None and view.shown is Shown.BACK)
            if new and left < len(shown):
                break
            hidden = [FACE_DOWN] * left if new else [UNCOUNTED, *shown]
            after.piles = replaced(after.piles, zone, (*hidden, *pile[backs:]))
        else:
            yield after


def _assignments(layout: Layout, fit: Fit, player: Player) -> Iterator[tuple[float, dict[Zone, Sight]]]:
    """Which of a player's piles are the special ones: those at one end of the row, or at the other."""
    row, special = fit.rows[player], [layout.zone(player, title) for title in layout.face_up_piles]
    if not special or len(row) <= len(special):
        yield 0.0, dict(zip([*special, *layout.rows[player]], row, strict=False))
        return
    gaps = [abs(b.place - a.place) for a, b in pairwise(row)]
    ends = [abs(fit.seating.across(row[end].place)) / 3 + gaps[end] for end in (0, -1)]
    for apart, (first, rest) in zip(
        ends, [(row, row[len(special) :]), (row[::-1], row[: -len(special)])], strict=True
    ):
        zones = dict(zip(special, first, strict=False)) | dict(zip(layout.rows[player], rest, strict=False))
        yield APARTNESS * (max(ends) - apart), zones


def _by_zone(layout: Layout, player: Player, sizes: Sequence[int]) -> dict[Zone, int]:
    return dict(zip((z for z in layout.zones if z.owner is player and not z.spare), sizes, strict=False))


def opened(
    moment: Moment,
    story: Story,
    fit: Fit,
    sights: dict[Zone, Sight],
    sizes: dict[Zone, int],
    t: float | None = None,
) -> Story:
    zones = moment.terms.layout.zones
    tops = {zone: _piece(moment, zone, sight) for zone, sight in sights.items()}

    def pile(zone: Zone) -> Stack:
        if zone not in tops:
            return ()
        return (*([FACE_DOWN] * (sizes[zone] - 1) if zone in sizes else [UNCOUNTED]), tops[zone])

    last = story.told.chapter if story.told else None
    start = max(sight.since for sight in sights.values()) if sights and fit.is_opening else t or moment.t
    start = max(start, story.told.t + 0.01 if story.told else 0)
    story.piles = tuple(map(pile, zones))
    story.places = tuple(sights[zone].place if zone in sights else None for zone in zones)
    story.views = tuple(map(sights.get, zones))
    story.changed_at = (start,) * len(zones)
    story.chapter = Chapter(
        last.number + 1 if last else 1,
        start,
        fit.seating,
        not fit.is_opening,
        tuple(tops[zone].for_keeps() if zone in tops else None for zone in zones),
        story.places,
        story.ended_at if story.ended_at < start else None,
    )
    story.state = moment.terms.prior.begin(story.piles, story.chapter.joined)
    for stray in fit.strays if moment.terms.layout.discards else ():
        owner = A if fit.seating.depth(stray.place) > 0 else B
        story.puzzle = moment.terms.layout.rows[owner][0], stray.first_seen
    story.shown, story.ended_at = frozenset(id(top.card) for top in tops.values()), math.inf
    if not fit.is_opening:
        story.trust = story.trust or JOINING_TRUST
    else:
        story.trust = min(DEALT_TRUST * len(sights), MOST_TRUST) or FACE_DOWN_TRUST
    story.tell(Act(Deed.OPEN, f"r{story.chapter.number}", start, gist=(Deed.OPEN, story.chapter.number)))
    return story


def _piece(moment: Moment, zone: Zone, sight: Sight) -> Piece:
    if sight.card is None:
        return FACE_DOWN._replace(place=sight.place)
    return Piece(sight.card, True, False, None, f"f{zone.number}", sight, sight.place, moment.doubt(sight))


def gathered(story: Story, cost: float, lost_at: float = math.inf) -> Story:
    """The cards are no longer a game. They never were, unless they were played to the centre like one."""
    told = story.told
    is_unlike_play = story.chapter is not None and story.chapter.joined and story.trust < 0
    for act in story.acts() if story.chapter else ():
        if act.zone and not act.zone.owner and act.deed in (Deed.MOVE, Deed.SLAP) and not is_unlike_play:
            break
        if act.deed is Deed.OPEN:
            told, lost_at = act.before, (story.chapter and story.chapter.lost_at) or math.inf
            break
    beliefs = story.beliefs if told is story.told else {}
    return Story(
        story.cost + cost, ended_at=lost_at, told=told, trust=story.trust, beliefs=beliefs, paid=story.paid
    )
