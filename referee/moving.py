"""What every game does with a moved card: lifting it, disputing it, taking it back and letting it stand."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from referee.calls import Fault
from referee.cards import Card, Player
from referee.events import Move
from referee.piles import Claim, Laid, Pile
from referee.rulebook import Land, Lying, source_fouls
from referee.standing import Dispute
from referee.table import Table
from referee.verdicts import Foul, Kind, Rule, Verdict
from referee.wording import the, who, whose

# What `source_fault` may find.
SOURCE_FOULS: dict[Foul, str] = {
    Rule.OPPONENTS_PILE: "Using the other's pile",
    Rule.BURIED_CARD: "Playing a buried card",
    Rule.NO_TAKE_BACK: "Taking a card back",
}


@dataclass(slots=True)
class Lifted:
    """A card in the air."""

    move: Move
    laid: Laid
    source: Pile  # a disputed card that is moved on from the centre counts as coming from its home
    target: Pile
    firm: bool  # whether the move was plainly seen, and agrees with what the referee knew
    cover: Laid | None = None  # the top card that it was pulled from under

    @property
    def card(self) -> Card | None:
        return self.laid.card

    @property
    def owner(self) -> Player:
        return self.source.owner or self.move.player

    def as_action(self, table: Table) -> Land:
        """As a rulebook reads it."""
        t, card = table.time_of(self.move), cast(Lying, self.laid)
        return Land(t, self.move.player, card, self.source.zone, self.target.zone, self.cover is not None)


def route(table: Table, move: Move) -> tuple[Pile, Pile] | None:
    """The piles that a move leaves and reaches. None if it makes no sense."""
    source = table.find(move, move.source, move.player)
    target = source and table.find(move, move.target, move.player)
    if not source or not target:
        return None
    if source is target:
        table.nonsense(move, f"a card cannot move from {source.name} to {target.name}")
        return None
    return source, target


def take_back(table: Table, move: Move, source: Pile, target: Pile) -> Laid | None:
    """Carries out the move if it returns a card that is disputed, or may have been."""
    laid = _returning(table, move, source, target)
    if laid is None:
        return None
    owner = target.owner or move.player
    if laid.claim:
        owner, target = laid.claim.owner, laid.claim.home
    _remove(table, move, laid)
    table.show(laid, move.card, move)
    announce_return(table, move, owner, laid)
    place(table, move, laid, target)
    laid.move, laid.fair = None, True
    return laid


def announce_return(table: Table, move: Move, owner: Player, laid: Laid) -> None:
    wording = f"{whose(owner, laid.card)} goes back."
    table.calls.say(move, Kind.TAKE_BACK, wording, owner, laid.card, laid.pile.name, grounds=(laid.move,))


def announce_unread(table: Table, lifted: Lifted) -> None:
    move, card = lifted.move, lifted.card
    wording = (
        f"{who(move.player)} played {the(card)}, but {'the card under it' if card else 'it'} was not read."
    )
    table.calls.say(move, Kind.UNSURE, wording, move.player, card, lifted.target.name)


def _returning(table: Table, move: Move, source: Pile, target: Pile) -> Laid | None:
    for laid in reversed(table.disputed):
        claim = laid.claim
        if claim and laid.pile is source and _is_home(claim, move, target) and _could_be(laid, move):
            # A last card never stands, so there must be a way to get it back from under others.
            return laid if laid is source.top or claim.last or not table.exact else None
    top = source.top
    if top and not source.owner and target.owner and not top.fair and not top.claim and _could_be(top, move):
        return top
    return None


def _is_home(claim: Claim, move: Move, target: Pile) -> bool:
    """Whoever hands a card back, "hand" or "payoff" can only mean its owner's."""
    return claim.home is target or claim.home.name == f"{claim.owner} {move.target}"


def _could_be(laid: Laid, move: Move) -> bool:
    return move.card is None or laid.card == move.card or not laid.sure


def lift(table: Table, move: Move, source: Pile, target: Pile) -> Lifted:
    """Takes the card off its pile, believing the move over what the referee knew."""
    top, card = source.top, move.card
    lifted = Lifted(move, top or Laid(source), source, target, firm=True)
    if source.hidden:
        held = next((laid for laid in source.cards if card and laid.card == card), None)
        lifted.laid = held or table.put(Laid(source), source)
    elif top is None:
        lifted.firm = not source.counted
        if source.counted:
            table.contradiction(move, f"{source.name} is empty, so {the(card)} cannot come from there")
        lifted.laid = _stray(table, move, source)
    elif not top.face_up:
        lifted.firm = table.exact  # a camera should have seen it turned up
    elif card and top.card and card != top.card:
        _lift_another(table, lifted, top, card)

    laid = lifted.laid
    if laid.claim and (not source.owner or laid.claim.last):
        lifted.source = laid.claim.home
    if laid.move and not laid.fair and not laid.claim and laid.move.source == move.target:
        lifted.firm = False  # it may be putting right a foul that could not be judged
    _remove(table, move, laid)
    table.show(laid, card, move)
    lifted.firm &= laid.sure
    return lifted


def _lift_another(table: Table, lifted: Lifted, top: Laid, card: Card) -> None:
    """The move names a card other than the top one."""
    if buried := table.under_top(top.pile, card):
        lifted.laid, lifted.cover = buried, top
        lifted.firm = buried.sure and table.vouches(top)
        top.sure &= table.exact
        return
    lifted.firm = False
    if top.sure:
        cause = f"{the(card)} is not in {top.pile.name}, whose top card is {the(top.card)}"
        table.contradiction(lifted.move, cause)
    if moved := table.fetch(card):
        top.sure = False
        lifted.laid = table.put(moved, top.pile)


def _stray(table: Table, move: Move, source: Pile) -> Laid:
    """A card from a pile where the referee knew of none."""
    laid = None if table.exact else table.fetch(move.card)
    source.counted &= laid is not None
    return table.put(laid or Laid(source), source)


def _remove(table: Table, move: Move, laid: Laid) -> None:
    pile = laid.pile
    if pile.cards[-1] is laid:
        pile.cards.pop()
    else:
        pile.cards.remove(laid)
    pile.taken += 1
    pile.emptied = move
    table.release(laid)
    if move.card is None or not table.calls.trusts(move):
        table.unsettle(pile)


def place(table: Table, move: Move, laid: Laid, target: Pile) -> None:
    laid.move, laid.source = move, laid.pile.zone
    target.taken -= 1
    if move.id in table.calls.going_back and not laid.claim:
        # Nobody is accused, but the card is awaited at home like one whose foul was in doubt.
        doubt = Verdict(move.t, Kind.UNSURE)
        laid.claim, laid.fair = Claim(laid.pile.owner or move.player, laid.pile, doubt), False
        table.disputed.append(laid)
    if target.hidden and not laid.claim:
        table.lose(laid)
    else:
        table.put(laid, target)


def source_fault(table: Table, lifted: Lifted) -> Fault | None:
    """The rule, if any, that is broken by where the card came from."""
    fouls = source_fouls(lifted.move.player, lifted.source.zone, lifted.cover is not None)
    return next((worded(lifted, foul) for foul in fouls), None)


def worded(lifted: Lifted, foul: Foul) -> Fault:
    """One of the `SOURCE_FOULS`, in words."""
    player, card, owner = lifted.move.player, lifted.card, lifted.source.owner
    if foul is Rule.NO_TAKE_BACK and owner:
        return Fault(foul, f"{whose(player, card)} can't go back into the hand.")
    if foul is Rule.NO_TAKE_BACK:
        wording = f"{who(player)} can't take {the(card)} back: a card that is played stays in the centre."
        return Fault(foul, wording, lifted.laid.fair, (lifted.laid.move,))
    if foul is Rule.BURIED_CARD and lifted.cover:
        wording = f"{who(player)} can't use {the(card)}: it is under {the(lifted.cover.card)}."
        return Fault(foul, wording, grounds=(lifted.cover.event,))
    if owner and owner is not player:
        return Fault(foul, f"{who(player)} can't use {the(card)}: it is {who(owner)}'s.")
    return Fault(foul, f"{whose(player, card)} can't go on {who(lifted.target.owner or player)}'s pile.")


def accuse(table: Table, lifted: Lifted, fault: Fault) -> Verdict | None:
    """Calls the foul and disputes the card. None if the players overruled the call."""
    fault = Fault(fault.rule, fault.wording, fault.firm and lifted.firm, fault.grounds)
    verdict = table.calls.accuse(lifted.move, lifted.move.player, fault, lifted.card, lifted.target.name)
    if verdict:
        dispute(table, lifted, verdict)
    return verdict


def dispute(table: Table, lifted: Lifted, verdict: Verdict) -> None:
    lifted.laid.claim, lifted.laid.fair = Claim(lifted.owner, lifted.source, verdict), False
    table.disputed.append(lifted.laid)


def let_stand(table: Table, cards: Iterable[Laid], *, firmly: bool) -> list[Laid]:
    """Play has gone on, so these disputed cards stay where they are, except a last card. Returns them."""
    stood = []
    for laid in list(cards):
        if laid.claim and not (laid.claim.last and laid.claim.called):
            laid.fair = firmly and laid.claim.called
            table.release(laid)
            stood.append(laid)
            if laid.pile.hidden:
                laid.pile.cards.remove(laid)
                table.lose(laid)
    return stood


def disputes(table: Table) -> tuple[Dispute, ...]:
    """The cards that the referee has asked to go back."""
    return tuple(
        Dispute(laid.claim.owner, laid.card, laid.pile.name, laid.claim.home.name, laid.claim.verdict.id)
        for laid in table.disputed
        if laid.claim and laid.claim.called
    )
