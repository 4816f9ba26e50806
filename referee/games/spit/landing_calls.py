"""What is said of a card that lands in Spit or Speed: that it is a foul, late or fair."""

from referee import moving
from referee.allowances import CAMERA_SLACK_SECONDS
from referee.calls import Fault
from referee.cards import Player, Rank
from referee.events import Move
from referee.games.spit.centre_rulebook import LATE_SECONDS, CentreRulebook, SpitState, rival
from referee.games.spit.centre_rulebook import ONE_AT_A_TIME_SECONDS as ONE_AT_A_TIME_SECONDS
from referee.moving import Lifted
from referee.piles import Pile
from referee.table import Table
from referee.verdicts import Foul, Kind, Rule
from referee.wording import either, the, who, whose


class Landings:
    def __init__(self, table: Table, book: CentreRulebook) -> None:
        self._table, self._book = table, book
        self.last_move: dict[Player, Move] = {}

    def needs(self, pile: Pile) -> tuple[Rank, ...] | None:
        top = pile.top_card
        return self._book.needs[top.rank] if top else () if pile.empty else None

    def judge(self, lifted: Lifted, state: SpitState, *, saw_every_spit: bool) -> bool:
        """Gives the card its verdict and puts it down. Returns whether it, or one under it, now stands."""
        table, book, move = self._table, self._book, lifted.move
        piles, land = table.lying(), lifted.as_action(table)
        state = state._replace(calls=table.open_calls())
        foul = table.calls.first_foul(book.fouls(piles, state, land))
        if not foul and book.is_late(piles, state, land) and not table.calls.overruled(move, Kind.LATE):
            self._call_late(lifted)
            stands = False
        else:
            stands = self._land(lifted, self._worded(lifted, foul, saw_every_spit) if foul else None)
        moving.place(table, move, lifted.laid, lifted.target)
        return stands

    def _land(self, lifted: Lifted, fault: Fault | None) -> bool:
        """A card that is not late makes the disputed cards under it stand."""
        table = self._table
        firm = lifted.firm and table.firm(lifted.target)
        covered = [laid for laid in table.disputed if laid.pile is lifted.target]
        stood = moving.let_stand(table, covered, firmly=firm)
        if fault and moving.accuse(table, lifted, fault):
            return bool(stood)
        self._allow(lifted)
        lifted.laid.fair = firm
        return True

    def _worded(self, lifted: Lifted, foul: Foul, saw_every_spit: bool) -> Fault:
        player = lifted.move.player
        match foul:
            case Rule.BEFORE_SPIT:
                wording = f"{who(player)} played {the(lifted.card)} too soon: wait for the spit."
                return Fault(foul, wording, saw_every_spit)
            case Rule.ONE_AT_A_TIME:
                last = self.last_move.get(player)
                wording = f"{whose(player, lifted.card)} came down with the card before: play one at a time."
                return Fault(
                    foul, wording, bool(last and last.card and self._table.calls.trusts(last)), (last,)
                )
            case Rule.RANK:
                return self._wrong_rank(lifted)
            case Rule.SIXTH_STOCKPILE:
                return Fault(foul, f"{who(player)} can't start a sixth stockpile: five is the most.")
            case Rule.NO_STACKING | Rule.UNEQUAL_STACK:
                return self._wrong_stack(lifted, foul)
        return moving.worded(lifted, foul)

    def _wrong_rank(self, lifted: Lifted) -> Fault:
        table, target = self._table, lifted.target
        name, top = whose(lifted.move.player, lifted.card), target.top_card
        if top is None:
            return Fault(Rule.RANK, f"{name} can't start a centre pile: only a spit card can.", table.exact)
        firm, seconds = table.firm(target), LATE_SECONDS + CAMERA_SLACK_SECONDS * table.setup.camera
        if len(target.cards) > 1 and rival(target.lying, lifted.as_action(table), seconds):
            before = target.cards[-2]
            firm = firm and table.vouches(before) and not self._book.fits(lifted.card, before.card)
        wording = f"{name} can't go on {the(top)}: it needs {either(self._book.needs[top.rank])}."
        return Fault(Rule.RANK, wording, firm, (target.cards[-1].event,))

    def _wrong_stack(self, lifted: Lifted, foul: Foul) -> Fault:
        top, name = lifted.target.cards[-1], whose(lifted.move.player, lifted.card)
        firm = self._table.firm(lifted.target) if top.face_up else self._table.exact
        if foul is Rule.NO_STACKING:
            return Fault(foul, f"{name} can't be stacked: this game has no stacking.", firm)
        if top.card is None:
            return Fault(foul, f"{name} can't go on a card that is face down.", firm)
        wording = f"{name} can't go on {the(top.card)}: only {top.card.rank.spoken} can be stacked there."
        return Fault(foul, wording, firm, (top.event,))

    def _call_late(self, lifted: Lifted) -> None:
        move, card, first = lifted.move, lifted.card, lifted.target.cards[-1]
        wording = (
            f"{whose(move.player, card)} is too late: {whose(move.player.opponent, first.card)} was first. "
            "Take it back."
        )
        late = self._table.calls.say(
            move, Kind.LATE, wording, move.player, card, move.target, grounds=(first.move,)
        )
        moving.dispute(self._table, lifted, late)

    def _allow(self, lifted: Lifted) -> None:
        table, move, card, target = self._table, lifted.move, lifted.card, lifted.target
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
