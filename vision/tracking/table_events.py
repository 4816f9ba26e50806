"""A story's acts as the referee's events."""

from collections.abc import Iterator

from referee.cards import PLAYERS, Card
from referee.events import Blind, Deal, Event, Face, Handle, Move, See, Slap, Take, Turn, TwoHands
from referee.layout import Layout, Zone
from vision.tracking.naming import zone_names
from vision.tracking.story import Act, Chapter, Deed, Piece

# A slap may be timed this much before the last card, and still follow it.
SLAP_SLACK_SECONDS = 0.1


def events_of(act: Act, chapter: Chapter, layout: Layout) -> tuple[Event, ...]:
    """`chapter` is the act's own, as it last stood: piles and cards go by their final names."""
    return tuple(_events(act, chapter, layout))


def _events(act: Act, chapter: Chapter, layout: Layout) -> Iterator[Event]:
    names, renamed = zone_names(layout, chapter), dict(chapter.renamed)

    def name(zone: Zone | None) -> str:
        assert zone
        return zone.title if zone.title and zone.owner is act.player else names[zone.number]

    def shown(piece: Piece | Face | None) -> Card | Face | None:
        if isinstance(piece, Piece):
            return renamed.get(piece.token, piece.card) if piece.face_up else Face.DOWN
        return piece

    piece, player = act.piece, act.player
    card = renamed.get(piece.token, piece.card) if isinstance(piece, Piece) else None
    # No foul may rest on what a card was before it was read aright.
    doubtful = isinstance(piece, Piece) and card is not piece.card
    match act.deed:
        case Deed.OPEN:
            tops = {
                zone: shown(top or Face.EMPTY)
                for zone, top in zip(layout.zones, chapter.founders, strict=True)
            }
            yield from _opening(act, chapter, layout, tops, names)
        case Deed.MOVE if player:
            yield Move(act.t, player, card, name(act.source), name(act.zone), id=act.id, doubtful=doubtful)
        case Deed.TURN if player:
            yield Turn(act.t, player, card, name(act.zone), id=act.id, doubtful=doubtful)
        case Deed.SEE:
            yield See(act.t, name(act.zone), shown(piece), id=act.id, doubtful=doubtful)
        case Deed.SLAP if player and act.stop:
            stop = act.stop
            unseen = 0.0 if stop.unseen_since is None else stop.seen_at - stop.unseen_since
            t = max(stop.t, act.t - SLAP_SLACK_SECONDS)
            yield Slap(t, player, name(act.zone), stop.uncertainty + unseen + act.leeway, id=act.id)
        case Deed.TAKE if player:
            yield Take(act.t, player, name(act.zone), id=act.id)
        case Deed.HANDLE if player:
            yield Handle(act.t, player, name(act.zone), id=act.id)
        case Deed.TWO_HANDS if player:
            yield TwoHands(act.t, player, id=act.id)
        case Deed.BLIND:
            yield Blind(act.t, act.until, id=act.id)


def _opening(
    act: Act, chapter: Chapter, layout: Layout, tops: dict[Zone, Card | Face | None], names: tuple[str, ...]
) -> Iterator[Event]:
    t = act.t
    misread = {token for token, _ in chapter.renamed}
    doubts = {
        z: bool(top and top.token in misread) for z, top in zip(layout.zones, chapter.founders, strict=True)
    }
    zones = sorted((z for z in layout.zones if not z.hidden and not z.spare), key=lambda z: names[z.number])
    if chapter.joined:
        if chapter.lost_at is not None and chapter.number > 1:
            yield Blind(chapter.lost_at, t, id=f"{act.id}-lost")
        for zone in zones:
            yield See(t, names[zone.number], tops[zone], id=f"{act.id}-{zone.number}", doubtful=doubts[zone])
        return
    for player in PLAYERS:
        own = [
            (z, None if isinstance(top, Face) else top)
            for z in zones
            if z.owner is player and (top := tops[z]) is not Face.EMPTY
        ]
        if layout.dealt:
            yield Deal(
                t, player, tuple(card for zone, card in own if not zone.title), id=f"{act.id}-{player}"
            )
        for zone, card in own:
            if zone.title:
                yield Turn(t, player, card, zone.title, id=f"{act.id}-{zone.number}", doubtful=doubts[zone])
