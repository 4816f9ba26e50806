"""What is said of a card that lands in a race: that it was hurried, late or fair."""

from referee import moving
from referee.calls import Fault
from referee.events import Move
from referee.games.spit.play import ROUNDING_SECONDS
from referee.moving import Lifted
from referee.piles import Laid
from referee.table import Table
from referee.verdicts import Kind, Rule
from referee.wording import the, who, whose

ONE_AT_A_TIME_SECONDS = 0.1


def hurried(table: Table, lifted: Lifted, last: Move | None) -> Fault | None:
    """`last` is the same player's previous move."""
    move = lifted.move
    if last and table.setup.timed and move.t - last.t <= ONE_AT_A_TIME_SECONDS + ROUNDING_SECONDS:
        wording = f"{whose(move.player, lifted.card)} came down with the card before: play one at a time."
        return Fault(Rule.ONE_AT_A_TIME, wording, table.calls.trusts(last) and bool(last.card), (last,))
    return None


def call_late(table: Table, lifted: Lifted, rival: Laid) -> None:
    move, card = lifted.move, lifted.card
    wording = f"{whose(move.player, card)} is too late: {whose(move.player.opponent, rival.card)} was first."
    late = table.calls.say(
        move, Kind.LATE, f"{wording} Take it back.", move.player, card, move.target, grounds=(rival.move,)
    )
    moving.dispute(table, lifted, late)


def allow(table: Table, lifted: Lifted) -> None:
    move, card, target = lifted.move, lifted.card, lifted.target
    player, under = move.player, target.top_card
    if target.owner:
        if not lifted.laid.pile.owner:
            moving.announce_return(table, move, target.owner, lifted.laid)
    elif card and (under or target.empty):
        wording = f"{who(player)} plays {the(card)} on {the(under) if under else target.name}."
        grounds = [laid.event for laid in target.cards[-1:]]
        table.calls.say(move, Kind.PLAY, wording, player, card, target.name, grounds=grounds)
    else:
        moving.announce_unread(table, lifted)
