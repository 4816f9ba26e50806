"""The seven things that can happen on a table: hover, lift, land, turn, slide, gather and slap.

Each changes the hypothesis that it is given, which the caller has just forked. Those that the rules judge
return False if the action means nothing in this game.
"""

import math
from collections.abc import Hashable
from dataclasses import replace

from referee.cards import Card, Player
from referee.events import Draw, Face, Handle, Move, See, Slap, Take, Turn, TwoHands
from referee.layout import Zone
from referee.rulebook import ActionKind, BothHands, Gather, Hit, Land, Landing, Lift, Lying, Pull, Ruling
from referee.slap_races import UNTIMED_SECONDS
from vision.table.showings import Shown
from vision.tracking.clues import Change, Touch
from vision.tracking.features import FOULS, Feature
from vision.tracking.hypothesis import INSTANT, Anchor, Flight, Gone, Hypothesis, covers
from vision.tracking.places import rows_at

# Hands that come down within the first are racing. Nobody reacts within the second.
RACE_SECONDS, REACTION_SECONDS = 0.7, 0.15
# Longer pauses than the first are all alike. Hardly any turn is shorter than the second.
LONGEST_PAUSE, SHORTEST_TURN = 3.0, 0.8
# Players who hold their cards take this long to agree that neither can play.
SHORTEST_STALL = 1.2
# In card lengths: every place that is further than this from where a pile could be is alike.
NOWHERE = 1.6
# So many of a cleared pile's top cards may show elsewhere, for this long.
LEFTOVER_CARDS, LEFTOVER_SECONDS = 4, 5.0
ERRANDS = {ActionKind.TAKE_BACK, ActionKind.BURN, ActionKind.TAKE}


def hover(story: Hypothesis, change: Change, zones: list[Zone]) -> None:
    """Nothing changes: the card is only held there, or was misread, or is no part of the game."""
    card = change.names[0] if change.names else None
    if change.shown is not Shown.FACE:
        ignored = Feature.IGNORED_BARE if change.shown is Shown.BARE else Feature.IGNORED_BACK
        # A back by a heap is on its way to be turned, or to be put underneath.
        matters = any(zone.owner or change.shown is Shown.BARE for zone in zones[:1])
        story.weigh(ignored, change.conviction * matters)
        may_be_a_back = change.shown is Shown.BARE and any(zone.has_backs for zone in zones)
        story.weigh(Feature.IGNORED_PLAIN, change.plainness * (matters and not may_be_a_back))
    elif not is_leftover(story, change, zones):
        misfits = (sum(value for _, value in evidence[1:]) for _, evidence in rows_at(story, change))
        aside = 0 if zones else min([NOWHERE, *misfits]) / NOWHERE
        story.weigh(Feature.IGNORED_ASIDE, change.conviction * aside)
        story.weigh(_ignored(story, change, card, zones), change.conviction * (1 - aside))
        story.weigh(Feature.IGNORED_PLAIN, change.plainness * (1 - aside))


def _ignored(story: Hypothesis, change: Change, card: Card | None, zones: list[Zone]) -> Feature:
    tops = zip(story.piles, story.anchors, strict=True)
    missing = (pile[-1].card for pile, at in tops if pile and at and at.pile not in change.unchanged)
    if card is None:
        return Feature.IGNORED_UNREAD
    if any(each.card is card for zone in zones for each in story.piles[zone.number]):
        return Feature.IGNORED_STALE
    if card in missing or any(each.card.card is card for each in story.air):
        return Feature.IGNORED_ALOFT
    return Feature.IGNORED_FACE


def is_leftover(story: Hypothesis, change: Change, zones: list[Zone]) -> bool:
    """Whether it is of the pile that was last cleared: still lying there, or dragged aside."""
    cards, t = story.gone
    is_fresh = change.t < t + LEFTOVER_SECONDS or any(not zone.owner for zone in zones)
    # The first card of a pile that was won may well be the next to be turned.
    is_of_it = bool(change.names) and change.names[0] in (cards[1:] or cards)[-LEFTOVER_CARDS:]
    return is_fresh and is_of_it and not any(map(story.top, zones))


def lift(story: Hypothesis, zone: Zone, t: float, depth: int = 0) -> Flight:
    """Takes the top card off a pile, or one from under it."""
    pile = story.piles[zone.number]
    place = len(pile) - 1 - depth
    landing, anchor = pile[place].landing, story.anchors[zone.number]
    if zone.owner is None:
        story.weigh(Feature.LIFTED_FAIR, not (landing and landing.disputed))
        story.weigh(Feature.LIFTED_AT_ONCE, anchor.faintness if anchor else 0)
    story.restack(zone, pile if pile[place].uncounted else pile[:place] + pile[place + 1 :])
    return Flight(pile[place]._replace(uncounted=False), zone, story.after(t, zone), story.piles[zone.number])


def land(
    story: Hypothesis,
    move: Land,
    name: str,
    flight: Flight | None = None,
    doubtful: bool = False,
    seen: Change | None = None,
) -> bool:
    """`flight` is how the card left its pile, if that showed. `seen` is the sight of it lying there."""
    t = story.after(move.t - INSTANT, move.source, move.target) + INSTANT
    # The referee knows no cards in the air, so this one must have left before another took its place.
    move = move._replace(
        t=min([t, *(act.t - 2 * INSTANT for act in story.acts if flight and covers(act, flight))])
    )
    ruling = story.terms.rulebook.apply(story, move)
    if ruling is None:
        return False
    t, player, card, source, target, _ = move
    _weigh_timing(story, move, ruling)
    if ruling.foul:
        awaited = {kind for kind, _ in story.terms.rulebook.due(story)}
        story.weigh(Feature.FOUL_AT_THE_END, bool(awaited) and awaited <= {ActionKind.SLAP, ActionKind.TAKE})
    if ruling.foul and seen:
        story.weigh(Feature.FOUL_IN_DOUBT, seen.faintness)
        story.weigh(Feature.FOUL_IN_FINGERS, seen.in_fingers * bool(source.owner))
    story.weigh(Feature.ON_ANOTHERS_PILE, target.owner not in (None, player) and bool(ruling.foul))
    story.weigh(Feature.FOUL_IN_RING, len(story.terms.layout.players) > 2 and bool(ruling.foul))
    if ruling.foul and source.owner and source.owner is not player:
        story.weigh(Feature.FROM_ANOTHERS_PILE)
        by_owner = story.terms.rulebook.apply(story, move._replace(player=source.owner))
        story.weigh(Feature.TWO_FOULS, bool(by_owner and by_owner.foul))
    is_foul = _judge(story, ruling, player) or ruling.kind is ActionKind.MOVE
    if flight and not flight.card.face_up:
        _tell_turn(story, source, card.card, t - INSTANT, f"{name}t")
    event = Move(t, player, card.card, str(source.number), str(target.number), id=name, doubtful=doubtful)
    story.tell(event, ("move", player, card.card, source.title, target.owner, _fouls(ruling)), is_foul)
    if not target.hidden:
        landing = Landing(player, t, source, ruling.disputed, ruling.value)
        story.restack(target, (*story.piles[target.number], card._replace(landing=landing)))
    if flight:
        tell_top(story, source, flight.under, t + INSTANT, f"{name}u")
    _conclude(story, ruling, target, t)
    return True


def turn(story: Hypothesis, zone: Zone, card: Card | None) -> None:
    """What lay face down, or unknown, shows its face."""
    pile = story.piles[zone.number]
    story.restack(zone, (*(pile if not pile or pile[-1].uncounted else pile[:-1]), Lying(card, True)))


def slide(story: Hypothesis, zone: Zone, change: Change) -> None:
    """The pile lies where this change was seen."""
    story.anchor(
        zone, Anchor(change.place, change.pile, change.is_sure, max(change.faintness, change.in_fingers))
    )


def gather(story: Hypothesis, player: Player, zone: Zone, t: float, name: str, keeps: bool) -> bool:
    """A whole pile is picked up. Unless the player `keeps` it, it will be put down again."""
    t = story.after(t, zone)
    action = (Gather if keeps else Lift)(t, player, zone)
    ruling = story.terms.rulebook.apply(story, action)
    if ruling is None:
        return False
    due = story.terms.rulebook.due(story)
    story.weigh(Feature.TAKEN_UNSLAPPED, keeps and any(kind is ActionKind.SLAP for kind, _ in due))
    is_foul, gist = _judge(story, ruling, player), ("gather", keeps, player, ruling.foul)
    if not keeps and ruling.foul:
        story.tell(Handle(t, player, str(zone.number), id=name), gist, is_foul)
    elif keeps and ruling.kind is ActionKind.CLEAR:
        story.tell(See(t, str(zone.number), Face.EMPTY, id=name), ("clear",))
    elif keeps and not ruling.ends_play:
        story.tell(Take(t, player, str(zone.number), id=name), gist, is_foul)
    _conclude(story, ruling, zone, t)
    return True


def slap(story: Hypothesis, player: Player, zone: Zone, touch: Touch, doubtful: bool = False) -> bool:
    t, top = touch.t, story.top(zone)
    # A card in the air is still its player's.
    table = story.fork()
    for flight in story.air:
        table.restack(flight.source, (*table.piles[flight.source.number], flight.card))
    ruling = story.terms.rulebook.apply(table, Hit(t, player, zone))
    if ruling is None:
        return False
    earlier = [
        act.event for act in story.acts if isinstance(act.event, Slap) and act.t > t - 2 * RACE_SECONDS
    ]
    if any(each.player is player for each in earlier):
        story.weigh(Feature.FOUL_SLAP_AGAIN if ruling.foul else Feature.SLAP_AGAIN)
    story.weigh(Feature.SLAP_IN_RACE, any(each.t > t - RACE_SECONDS for each in earlier))
    if top and top.landing and t - top.landing.t < REACTION_SECONDS:
        is_own = top.landing.player is player
        claims = is_own and touch.stays and top.card is not None and not ruling.foul
        story.weigh(Feature.SLAP_STAYS_DOWN if claims else Feature.SLAP_TOO_QUICK)
        story.weigh(Feature.SLAP_AS_IT_LAYS, is_own and not claims)
    errands = {kind for kind, whose in story.terms.rulebook.due(story) if whose is player} & ERRANDS
    is_carrying = any(flight.source.owner is player for flight in story.air)
    story.weigh(Feature.SLAP_ON_ERRAND, bool(errands) or is_carrying)
    awaited = [whose for kind, whose in story.terms.rulebook.due(story) if kind is ActionKind.SLAP]
    story.weigh(Feature.SLAP_UNAWAITED, ruling.kind is ActionKind.SLAP and not awaited)
    story.weigh(Feature.SLAP_UNTIMED, touch.is_timed and not touch.has_halted)
    is_foul = _judge(story, ruling, player)
    story.weigh(Feature.SLAP_IN_CROWD, is_foul and touch.is_crowded and bool(story.terms.layout.player_piles))
    story.weigh(Feature.SLAP_FOUL_IN_RACE, is_foul and any(each.player is not player for each in earlier))
    # Another hand may have got there first, unseen.
    is_contested = touch.was_covered and ruling.kind is ActionKind.SLAP and (None in awaited or not awaited)
    event = Slap(
        t,
        player,
        str(zone.number),
        UNTIMED_SECONDS if is_contested else touch.error,
        id=touch.id,
        doubtful=doubtful,
    )
    story.tell(event, ("slap", player, ruling.kind), is_foul, touch.is_timed)
    _conclude(story, ruling, zone, t)
    return True


def use_both_hands(story: Hypothesis, player: Player, t: float, name: str) -> bool:
    ruling = story.terms.rulebook.apply(story, BothHands(t, player))
    if ruling and ruling.foul:
        story.tell(TwoHands(t, player, id=name), ("both hands", player), _judge(story, ruling, player))
    return bool(ruling and ruling.foul)


def draw(story: Hypothesis, player: Player, t: float, name: str) -> bool:
    """A card is lifted from the stock, into the hand."""
    ruling = story.terms.rulebook.apply(story, Pull(t, player))
    if ruling:
        story.tell(Draw(t, player, id=name), ("draw", player, ruling.foul), _judge(story, ruling, player))
    return ruling is not None


def tell_top(story: Hypothesis, zone: Zone, before: tuple[Lying, ...], t: float, name: str) -> None:
    """Tells what a pile has come to show, once no card from it is in the air."""
    pile, top = story.piles[zone.number], story.top(zone)
    if pile == before or any(flight.source is zone for flight in story.air):
        return
    if top and top.face_up and zone.has_backs:
        _tell_turn(story, zone, top.card, t, name)
    elif top or not pile:
        see(story, zone, t, name)


def see(story: Hypothesis, zone: Zone, t: float, name: str) -> None:
    shown = shown_by(story.top(zone))
    story.tell(See(story.after(t, zone), str(zone.number), shown, id=name), ("see", zone.number, shown))


def refill(story: Hypothesis, zone: Zone) -> None:
    """A pile that had seemed empty was not."""
    story.weigh(Feature.SURPRISE_BACK)
    for number, act in reversed(list(enumerate(story.acts))):
        if isinstance(event := act.event, See) and event.pile == str(zone.number):
            if event.top is Face.EMPTY:
                amended = act._replace(event=replace(event, top=Face.DOWN))
                story.acts = (*story.acts[:number], amended, *story.acts[number + 1 :])
            return


def shown_by(top: Lying | None) -> Card | Face | None:
    return Face.EMPTY if top is None else top.card if top.face_up else Face.DOWN


def _tell_turn(story: Hypothesis, zone: Zone, card: Card | None, t: float, name: str) -> None:
    assert zone.owner
    event = Turn(story.after(t, zone), zone.owner, card, str(zone.number), id=name)
    story.tell(event, ("turn", zone.owner, card))


def _judge(story: Hypothesis, ruling: Ruling, player: Player) -> bool:
    """Weighs what the rules make of an action, and moves their state on. Returns whether it is a foul."""
    fouls = _fouls(ruling)
    # The second card of a spit shares the first one's foul.
    is_new = bool(fouls) and ruling.kind is not ActionKind.ANSWER
    story.weigh(ActionKind.FOUL if is_new else ruling.kind)
    for foul in FOULS.intersection(fouls if is_new else ()):
        story.weigh(foul)
    if not fouls:
        due = story.terms.rulebook.due(story)
        story.weigh(Feature.DUE, (ruling.kind, player) in due or (ruling.kind, None) in due)
    story.state = ruling.state
    return bool(fouls)


def _fouls(ruling: Ruling) -> tuple[Hashable, ...]:
    return (*filter(None, [ruling.foul]), *(foul for foul, _ in ruling.earlier))


def _weigh_timing(story: Hypothesis, move: Land, ruling: Ruling) -> None:
    if ruling.kind is ActionKind.DISCARD:
        moves = (act.event for act in story.acts if isinstance(act.event, Move))
        began = max((each.t for each in moves if each.player is not move.player), default=-math.inf)
        story.weigh(Feature.HASTY_TURN, max(1 - (move.t - began) / SHORTEST_TURN, 0))
    is_spit = ruling.kind in (ActionKind.SPIT, ActionKind.EARLY_SPIT, ActionKind.ANSWER)
    if not (is_spit or (move.source.hidden and story.terms.layout.other_sources)):
        return
    tops = [(zone, story.top(zone)) for zone in story.terms.layout.rows[None]]
    landed = {zone: top.landing.t for zone, top in tops if top and top.landing}
    pause = min(abs(move.t - max(landed.values(), default=-math.inf)), LONGEST_PAUSE) / LONGEST_PAUSE
    if ruling.kind is ActionKind.ANSWER:
        story.weigh(Feature.ANSWER_DELAY, min(3 * pause, 1))
        story.weigh(
            Feature.ANSWER_ON_SPIT, bool(landed) and move.target is max(landed, key=landed.__getitem__)
        )
    elif is_spit:
        story.weigh(Feature.HASTY_SPIT, 1 - pause)
        if story.terms.layout.other_sources:
            story.weigh(Feature.SPIT_IN_THE_FLOW, max(1 - pause * LONGEST_PAUSE / SHORTEST_STALL, 0))
    elif landed:
        story.weigh(Feature.PLAY_AFTER_PAUSE, pause)


def _conclude(story: Hypothesis, ruling: Ruling, zone: Zone, t: float) -> None:
    assert story.round
    if ruling.clears:
        story.gone = Gone(tuple(each.card for each in story.piles[zone.number]), t)
        story.restack(zone, ())
    if ruling.ends_play and story.round.ended_at is None:
        story.round = story.round._replace(ended_at=t)
