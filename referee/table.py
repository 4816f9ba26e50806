"""What lies where, how sure the referee is of it, and what to do when the table says otherwise."""

import math
from collections.abc import Sequence

from referee.calls import Calls
from referee.cards import JOKER, Card, Player
from referee.errors import Impossible, quoted
from referee.events import Event, Face, See, Turn
from referee.game import Setup
from referee.layout import Zone
from referee.open_calls import OpenCall, OpenCalls
from referee.piles import SEARCH_DEPTH, Laid, Pile
from referee.rulebook import Lying, Piles
from referee.verdicts import Kind
from referee.wording import the

# The number of a zone that the game's layout does not have.
_NOWHERE = -1
_NUMBERS = tuple("123456789")


class Table:
    """Every pile starts unknown."""

    def __init__(self, setup: Setup, calls: Calls) -> None:
        self.setup = setup
        self.calls = calls
        self.exact = not setup.camera  # nothing can have been missed or misread
        self.shaken = False  # something is known to have been missed, so hidden cards cannot be counted
        self.disputed: list[Laid] = []
        self.piles: dict[str, Pile] = {}
        self.centre: list[Pile] = []
        layout = setup.layout
        self.players = players = layout.players
        self.rows: dict[Player, list[Pile]] = {player: [] for player in players}
        self._unseen = {name: Pile(name, zone) for name, zone in layout.named.items() if zone.hidden}
        self.hidden = {player: self._unseen[f"{player} {layout.hidden_source}"] for player in players}
        self.other_sources = [self._unseen[f"{p} {name}"] for p in players for name in layout.other_sources]
        self.has_twins, self.has_jokers = layout.decks > 1, layout.jokers
        self.why_uncounted = ""  # the first thing that made hidden cards uncountable
        self._where: dict[Card, Laid] = {}  # kept only if there is one of each card
        self._resynced: Event | None = None
        for name in setup.layout.piles:
            self._add(name)

    def _add(self, name: str) -> Pile:
        owner = None if name[0] == "C" else Player(name[0])
        zone = self.setup.layout.named.get(name) or Zone(_NOWHERE, owner, spare=True)
        pile = self.piles[name] = Pile(name, zone, int(name[1]) if len(name) == 2 else 0)
        if pile.number:
            (self.rows[owner] if owner else self.centre).append(pile)
        return pile

    def find(self, event: Event, name: str, player: Player | None = None) -> Pile | None:
        """The pile of that name. None, after saying so, if this game has none."""
        if pile := self.piles.get(name):
            return pile
        full_name = name if " " in name else f"{player} {name}"
        if pile := self.piles.get(full_name) or self._unseen.get(full_name) or self._unseen.get(name):
            return pile
        if name[:1] in ("C", *self.players) and name[1:] in _NUMBERS:
            pile = self._add(name)
            pile.counted, pile.emptied = True, event
            return pile
        self.nonsense(event, f"this game has no pile called {quoted(name)}")
        return None

    def pile_in(self, zone: Zone) -> Pile:
        return next(pile for pile in (*self.piles.values(), *self._unseen.values()) if pile.zone is zone)

    def lying(self) -> Piles:
        """The piles, as a rulebook reads them."""
        piles: list[Sequence[Lying]] = [()] * len(self.setup.layout.zones)
        for pile in self.piles.values():
            if pile.zone.number != _NOWHERE:
                piles[pile.zone.number] = pile.lying
        return piles

    def open_calls(self) -> OpenCalls:
        """The disputed cards, for a rulebook's state."""
        return tuple(
            OpenCall(laid.pile.zone, claim.home.zone, claim.verdict.kind is Kind.LATE, claim.last)
            for laid in self.disputed
            if (claim := laid.claim)
        )

    def time_of(self, event: Event) -> float:
        """For a rulebook, to which NaN means that the record has no times."""
        return event.t if self.setup.timed else math.nan

    def vouches(self, laid: Laid) -> bool:
        """Whether a foul may rest on this card being where, and what, the referee thinks."""
        return laid.sure and (laid.event is None or laid.event.t >= self.calls.blind_until)

    def firm(self, pile: Pile) -> bool:
        """Whether a foul may rest on what this pile shows."""
        if pile.cards:
            return self.vouches(pile.cards[-1])
        return pile.counted and pile.emptied is not None and pile.emptied.t >= self.calls.blind_until

    def nonsense(self, event: Event, cause: str) -> None:
        """Refuses an event that means nothing in this game."""
        self.calls.refuse(event, cause, camera=self.setup.camera)

    def contradiction(self, event: Event, cause: str) -> None:
        """The event cannot follow from those before it, unless one was missed or misread."""
        if self.exact and not isinstance(event, See):
            raise Impossible(event.id, cause)
        self.resync(event, cause)

    def resync(self, event: Event, cause: str) -> None:
        self.shake("A move was missed or misread.")
        if self._resynced is not event:
            self._resynced = event
            self.calls.say(event, Kind.RESYNC, f"Something was missed: {cause}. Going by the table.")

    def shake(self, cause: str = "") -> None:
        """Something has been missed. The `cause` is a sentence for the players."""
        self.exact, self.shaken = False, True
        self.why_uncounted = self.why_uncounted or cause

    def show(self, laid: Laid, card: Card | None, event: Event) -> None:
        """Records that `event` showed this card face up."""
        sure = card is not None and self.calls.trusts(event)
        self.exact &= sure
        if card == JOKER and not self.has_jokers and not self.setup.camera:
            raise Impossible(event.id, "this game is played without jokers")
        if card and card != laid.card and card != JOKER and not self.has_twins:
            if twin := self._where.get(card):
                if self.exact and not isinstance(event, See):
                    raise Impossible(
                        event.id, f"{the(card)} is already in {twin.pile.name}: a deck has only one"
                    )
                sure = twin.sure = False
            self._forget(laid)
            self._where[card] = laid
        laid.card, laid.face_up, laid.sure, laid.event = card or laid.card, True, sure, event

    def _forget(self, laid: Laid) -> None:
        if laid.card and self._where.get(laid.card) is laid:
            del self._where[laid.card]

    def put(self, laid: Laid, pile: Pile) -> Laid:
        laid.pile = pile
        pile.cards.append(laid)
        return laid

    def release(self, laid: Laid) -> None:
        """Ends any dispute about the card."""
        if laid.claim:
            laid.claim = None
            self.disputed.remove(laid)

    def lose(self, laid: Laid) -> None:
        """The card is out of sight, and may show again anywhere."""
        self.release(laid)
        self._forget(laid)

    def clear(self, pile: Pile, event: Event) -> None:
        while pile.cards:
            self.lose(pile.cards.pop())
        pile.counted, pile.emptied = True, event if self.calls.trusts(event) else None

    def unsettle(self, pile: Pile) -> None:
        """No foul may rest on what this pile shows until it is seen again."""
        pile.emptied = None
        if pile.cards:
            pile.cards[-1].sure = False

    def under_top(self, pile: Pile, card: Card) -> Laid | None:
        return next((laid for laid in pile.cards[-2:-SEARCH_DEPTH:-1] if laid.card == card), None)

    def fetch(self, card: Card | None) -> Laid | None:
        """Takes a card that has shown up elsewhere off the pile that it must have left unseen."""
        laid = self._where.get(card) if card else None
        if laid is None or laid.pile.top is not laid or not (laid.pile.owner or laid.claim):
            return None
        laid.pile.cards.pop()
        self.unsettle(laid.pile)
        self.release(laid)
        laid.move, laid.fair = None, False
        return laid

    def look(self, event: See | Turn) -> Pile | None:
        """Believes what a pile is seen to show. Says nothing if that agrees, or only fills in an unknown."""
        player, shown = (event.player, event.card) if isinstance(event, Turn) else (None, event.top)
        pile = self.find(event, event.pile, player)
        if pile is None:
            return None
        if pile.hidden or (player and not pile.owner):
            self.nonsense(event, f"no card is turned up on {event.pile}: write a move")
            return None
        self.exact &= not event.doubtful
        if shown is Face.EMPTY:
            self._see_empty(event, pile)
        elif shown is Face.DOWN:
            self._see_back(event, pile)
        else:
            self._see_face(event, pile, shown)
        return pile

    def _see_empty(self, event: Event, pile: Pile) -> None:
        if pile.cards:
            self.resync(event, f"{pile.name} is empty")
            self._strip(pile)
        self.clear(pile, event)

    def _see_back(self, event: Event, pile: Pile) -> None:
        if not pile.owner:
            self.unsettle(pile)  # a card on its way to being turned over
            return
        if pile.empty or (pile.top and pile.top.face_up):
            self.resync(event, f"{pile.name} is face down")
            while pile.top and pile.top.face_up:
                self._strip(pile)
        if not pile.cards:
            pile.counted = False
            self.put(Laid(pile), pile)
        pile.cards[-1].sure, pile.cards[-1].event = self.calls.trusts(event), event

    def _see_face(self, event: Event, pile: Pile, card: Card | None) -> None:
        top = pile.top
        if top and top.face_up and (card is None or (card == top.card and not self.calls.trusts(event))):
            return
        if top and top.card and card and top.card != card:
            self.contradiction(event, f"{pile.name} shows {the(card)}, where {the(top.card)} lay face up")
            top = self._reconcile(pile, top, card)
        elif pile.empty:
            self.contradiction(event, f"{pile.name} was empty, so {the(card)} cannot lie there")
            top = self._arrival(pile, self.fetch(card))
        self.show(top or self.put(Laid(pile), pile), card, event)

    def _reconcile(self, pile: Pile, top: Laid, card: Card) -> Laid:
        """The likeliest story of how `card` came to be on top in place of `top`."""
        if deeper := self.under_top(pile, card):
            while pile.top is not deeper:
                self._strip(pile)
            return deeper
        if moved := self.fetch(card):
            return self._arrival(pile, moved)
        if not top.sure:
            self.release(top)
            top.value = None
            return top
        if self._fed_from_hidden(pile):
            return self._arrival(pile, None)
        self._strip(pile)
        return pile.top if pile.top and not pile.top.face_up else self._arrival(pile, None)

    def _arrival(self, pile: Pile, laid: Laid | None) -> Laid:
        """Adds a card whose move was missed."""
        if laid is None and not self._fed_from_hidden(pile):
            pile.counted = False
        for covered in [each for each in self.disputed if each.pile is pile]:
            self.release(covered)
        return self.put(laid or Laid(pile), pile)

    def _fed_from_hidden(self, pile: Pile) -> bool:
        return not pile.owner or (self.setup.layout.discards and pile.number > 0)

    def _strip(self, pile: Pile) -> None:
        """Removes a top card that is no longer there. A disputed one has presumably gone home."""
        laid = pile.cards.pop()
        home = laid.claim.home if laid.claim else None
        if home and not home.hidden and home.top_card != laid.card:
            self.release(laid)
            laid.move, laid.sure, laid.fair = None, False, False
            self.put(laid, home)
        else:
            self.lose(laid)
