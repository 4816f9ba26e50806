"""How each foul of Spit is made. Each function makes its foul if the cards allow, and says whether it did."""

from collections.abc import Callable, Iterator
from itertools import permutations, product

from datasets.chance import pick
from datasets.games.hands import Activity
from datasets.games.laid_cards import LaidPile, Piece
from datasets.games.spit_table import SpitTable, adjacent
from datasets.games.stage import Seat


def plays(table: SpitTable, seat: Seat) -> Iterator[tuple[LaidPile, LaidPile]]:
    """A player's legal moves to the centre."""
    for source, target in product([*seat.row, seat.extra], table.in_use):
        if adjacent(source.top, target.top):
            yield source, target


def _offend(
    table: SpitTable, seat: Seat, source: LaidPile, target: LaidPile, piece: Piece | None = None
) -> bool:
    # Long enough after the last card that this one cannot count as late.
    table.move(seat.hand, source, target, target.ready_at + 0.4, piece=piece)
    _settle(table, seat, source, target)
    return True


def _settle(table: SpitTable, seat: Seat, source: LaidPile, target: LaidPile) -> None:
    if not table.settings.fouls_stand:
        table.take_back(seat.hand, target, source)


def _offend_by_any(table: SpitTable, seat: Seat, moves: list[tuple[LaidPile, LaidPile]]) -> bool:
    return bool(moves) and _offend(table, seat, *pick(table.rng, moves))


def before_spit(table: SpitTable, seat: Seat) -> bool:
    """With a card that nobody could play on, or leaving it there would make the spit a foul too."""
    tops = [pile.top for each in table.seats for pile in each.row]
    lonely = [pile for pile in seat.row if pile.top and not any(adjacent(pile.top, top) for top in tops)]
    return _offend_by_any(table, seat, [(pile, table.in_use[0]) for pile in lonely if len(pile.pieces) > 1])


def _rank(table: SpitTable, seat: Seat) -> bool:
    pairs = product(seat.row, table.in_use)
    return _offend_by_any(table, seat, [(a, b) for a, b in pairs if a.top and not adjacent(a.top, b.top)])


def _stack(table: SpitTable, seat: Seat, equal: bool) -> bool:
    pairs = permutations(seat.row, 2)
    moves = [(a, b) for a, b in pairs if a.top and b.top and (a.top.rank == b.top.rank) == equal]
    return _offend_by_any(table, seat, moves)


def _sixth_stockpile(table: SpitTable, seat: Seat) -> bool:
    moves = [(pile, seat.extra) for pile in seat.row if pile.top and len(pile.pieces) > 1]
    return all(pile.pieces for pile in seat.row) and _offend_by_any(table, seat, moves)


def _opponents_pile(table: SpitTable, seat: Seat) -> bool:
    opponent = table.opponent(seat)
    moves = [(source, target) for source, target in plays(table, opponent) if len(source.pieces) > 1]
    return _offend_by_any(table, seat, moves)


def _buried_card(table: SpitTable, seat: Seat) -> bool:
    """Stacks two cards that both fit, then plays the lower one."""
    for (pile, target), other in product(plays(table, seat), seat.row):
        lower, upper = pile.top, other.top
        if (
            "stacking" not in table.settings.rules
            and lower
            and upper
            and lower is not upper
            and lower.rank == upper.rank
        ):
            table.move(seat.hand, other, pile, target.ready_at)
            seat.hand.free_at += 0.8
            return _offend(table, seat, pile, target, lower)
    return False


def _no_take_back(table: SpitTable, seat: Seat) -> bool:
    for source, target in plays(table, seat):
        table.move(seat.hand, source, target, target.ready_at)
        table.take_back(seat.hand, target, source)
        table.take_back(seat.hand, source, target)
        return True
    return False


def _one_at_a_time(table: SpitTable, seat: Seat) -> bool:
    """Picks up two cards that run on, and drops them together."""
    hand = seat.hand
    for (first, target), second in product(plays(table, seat), seat.row):
        if not adjacent(first.top, second.top):
            continue
        hand.grasp(first.pose, max(first.ready_at, second.ready_at, target.ready_at))
        lower, upper = first.pieces.pop(), second.pieces.pop()
        first.changed(hand.free_at)
        hand.begin(Activity.LAYING, hand.free_at)
        second.changed(hand.carry([(lower, upper.track.goal.shifted(0.15, 0)._replace(lift=0.3))]))
        pose = target.landing(table.rng, face_up=True)
        landed = hand.carry([(lower, pose), (upper, pose.shifted(0.22 * seat.facing, 0.05))])
        hand.retreat()
        target.pieces += [lower, upper]
        target.changed(landed)
        table.note(landed - 0.02, f"move {seat.player} {lower.name} {first.name} {target.name}")
        table.note(landed, f"move {seat.player} {upper.name} {second.name} {target.name}")
        _settle(table, seat, second, target)
        return True
    return False


def _two_hands(table: SpitTable, seat: Seat) -> bool:
    """Plays a card with each hand, the second close behind the first."""
    for (first, target), second, other in product(plays(table, seat), seat.row, table.in_use):
        below = first.top if other is target else other.top
        if second is first or not adjacent(second.top, below):
            continue
        start = max(seat.free_at, *(pile.ready_at for pile in (first, second, target, other)))
        hands = [seat.hand, seat.other_hand]
        if ((first.spot.x - second.spot.x) * seat.facing < 0) != seat.hand.left:
            hands.reverse()
        soonest = max(hands[0].soonest(first, target, start), hands[1].soonest(second, other, start))
        landed = table.move(hands[0], first, target, start, land_at=soonest)
        table.move(hands[1], second, other, start, land_at=landed + 0.18)
        table.note(landed - 0.05, f"twohands {seat.player}")
        seat.hand.free_at = seat.free_at
        return True
    return False


def _early_slap(table: SpitTable, seat: Seat) -> bool:
    pile = pick(table.rng, table.in_use)
    contact = max(table.free_at, pile.ready_at) + 0.6
    seat.hand.slap(pile, contact, table.settings.slap_seconds or table.rng.uniform(0.5, 1))
    table.note(contact, f"slap {seat.player} {pile.name}")
    table.wait(seat.hand.free_at + 0.8)
    return True


IN_PLAY: dict[str, Callable[[SpitTable, Seat], bool]] = {
    "rank": _rank,
    "unequal-stack": lambda table, seat: _stack(table, seat, equal=False),
    "no-stacking": lambda table, seat: _stack(table, seat, equal=True),
    "sixth-stockpile": _sixth_stockpile,
    "one-at-a-time": _one_at_a_time,
    "buried-card": _buried_card,
    "opponents-pile": _opponents_pile,
    "no-take-back": _no_take_back,
    "two-hands": _two_hands,
    "early-slap": _early_slap,
}
