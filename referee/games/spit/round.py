"""One round of Spit, from the deal until play stops."""

from collections.abc import Iterable

from referee import moving
from referee.calls import Calls, Fault
from referee.cards import Player
from referee.events import Blind, Deal, Event, Face, Handle, Move, See, Slap, Take, Turn, TwoHands
from referee.game import Setup
from referee.games.spit.centre_rulebook import SpitState
from referee.games.spit.counts import Counts
from referee.games.spit.endings import Endings
from referee.games.spit.finish import Finish
from referee.games.spit.landing_calls import Landings
from referee.games.spit.play import Play
from referee.games.spit.spit_rulebook import STOCKPILES, stockpile_sizes
from referee.games.spit.spits import Spits
from referee.moving import Lifted
from referee.piles import Laid, Pile
from referee.rulebook import BothHands
from referee.table import Table
from referee.wording import out_of_sight, so_many, who

# In less time than this, no card can be laid and covered again, so a camera's counts still hold.
BRIEF_BLIND_SECONDS = 1.0


class SpitRound:
    def __init__(
        self, setup: Setup, calls: Calls, shares: Iterable[int], from_right: frozenset[Player]
    ) -> None:
        self._setup, self._calls = setup, calls
        self.table = Table(setup, calls)
        self.counts = Counts(self.table, shares)
        self.play = Play(self.table)
        self.landings = Landings(self.table, self.play.book)
        self._spits = Spits(self.table, self.counts, self.play)
        self.endings = Endings(self.table, self.counts, self.play, self._spits)
        self.dealt: set[Player] = set()
        self.centre_moves = 0
        self._from_right = from_right

    @property
    def finish(self) -> Finish | None:
        return self.endings.finish

    @property
    def closed(self) -> bool:
        return self.finish is not None and self.finish.closed_by is not None

    @property
    def begun(self) -> bool:
        return self.centre_moves > 0 or any(pile.cards for pile in self.table.centre)

    def hear(self, event: Event) -> None:
        if self.endings.is_undone_by(event):
            self.endings.undo()
        if self.closed and not isinstance(event, Slap):
            return
        self.table.exact &= not event.doubtful
        match event:
            case Move():
                self._move(event)
            case Turn() | See():
                self._look(event)
            case Deal():
                self._deal(event)
            case TwoHands():
                self._two_hands(event)
            case Slap() if self._in_centre(event):
                self.endings.slap(event)
            case Handle() if self._in_centre(event) and self.finish:
                self.finish.handle(event)
            case Take() if not self.finish:
                self.table.nonsense(event, "in Spit a pile is won by a slap, not taken")
            case Blind() if not self._setup.camera or event.until - event.t > BRIEF_BLIND_SECONDS:
                self.table.shake(out_of_sight(event))
                self.counts.from_deal = False
        self.endings.look(event)

    def misjudged_depth(self, event: Event) -> Player | None:
        """Whose stockpile, if anyone's, the event shows to be deeper or shallower than was thought."""
        if isinstance(event, Move):
            drawn_on, bared = event.source, event.target
        elif isinstance(event, See) and event.top is Face.EMPTY:
            drawn_on, bared = "", event.pile
        elif isinstance(event, See | Turn):
            drawn_on, bared = event.pile, ""
        else:
            return None
        deeper, shallower = self.table.piles.get(drawn_on), self.table.piles.get(bared)
        if deeper and deeper.empty and deeper.owner:
            return deeper.owner
        going_back = isinstance(event, Move) and (self.table.disputed or event.source.startswith("C"))
        if shallower and shallower.shows is Face.DOWN and not going_back and not self.finish:
            return shallower.owner
        return None

    def _deal(self, deal: Deal) -> None:
        table, counts, player, tops = self.table, self.counts, deal.player, deal.cards[:STOCKPILES]
        expected = counts.dealt(player)
        if not counts.narrow(player, lambda total: min(total, STOCKPILES) == len(deal.cards)):
            holds = f"holds {so_many(expected)}, so " if expected else ""
            table.contradiction(deal, f"{player} {holds}cannot deal {len(deal.cards)} face up")
        if not self.dealt:
            counts.from_deal = True
            for pile in table.centre:
                table.clear(pile, deal)
        self.dealt.add(player)
        least, most = map(stockpile_sizes, counts.bounds(player))
        if player in self._from_right and len(tops) == STOCKPILES:
            least, most = least[::-1], most[::-1]
        for index, pile in enumerate(table.rows[player][:STOCKPILES]):
            table.clear(pile, deal)
            if index < len(tops):
                for _ in range(max(least[index], 1)):
                    table.put(Laid(pile), pile)
                table.show(pile.cards[-1], tops[index], deal)
            pile.counted = least[index] == most[index]

    def _look(self, event: See | Turn) -> None:
        pile = self.table.piles.get(event.pile)
        if pile and (isinstance(event, Turn) or event.top is Face.DOWN):
            self.play.all_turned -= {pile.owner}
        tidying = isinstance(event, See) and isinstance(event.top, Face) and pile and pile.cards
        if not (tidying and (self.finish or self._spits.turn_over_due)):
            self.table.look(event)

    def _two_hands(self, event: TwoHands) -> None:
        action = BothHands(event.t, event.player)
        if foul := self.play.book.both_hands(self.table.lying(), SpitState(self._has_spat()), action).foul:
            wording = f"{who(event.player)} moved cards with both hands: use only one."
            firm = self.table.exact or self.finish is None  # afterwards they may be gathering cards up
            self._calls.accuse(event, event.player, Fault(foul, wording, firm))

    def _in_centre(self, event: Slap | Handle) -> bool:
        if event.pile not in ("C1", "C2"):
            self.table.nonsense(event, "only the centre piles, C1 and C2, are slapped or handled")
        return event.pile in ("C1", "C2")

    def _move(self, move: Move) -> None:
        piles = moving.route(self.table, move)
        if piles is None or not self._makes_sense(move, *piles):
            return
        source, target = piles
        if moving.take_back(self.table, move, source, target):
            return
        if source.hidden:
            if self._setup.camera and self.play.nothing_fits():
                # Whoever spits rather than fill a space has nothing to uncover.
                self.play.all_turned |= set(filter(self.play.has_space, self.table.players))
            self._spits.turn(move, source, target)
            self.endings.stalls.renew()
        else:
            if not target.owner:
                self._spits.lone.played_on(move)
            self._judge(moving.lift(self.table, move, source, target))
            self._spits.note_move()
        self.landings.last_move[move.player] = move
        self.centre_moves += not target.owner

    def _makes_sense(self, move: Move, source: Pile, target: Pile) -> bool:
        if any(not pile.owner and pile.number > self._setup.layout.centre_piles for pile in (source, target)):
            cause = "Spit has only two centre piles, C1 and C2"
        elif source.hidden and (target.owner or source.owner is not move.player):
            cause = "a player's spit cards go only to the centre, by their own hand"
        elif target.hidden and source.owner:
            cause = "a stockpile card cannot join the spit cards"
        else:
            return True
        self.table.nonsense(move, cause)
        return False

    def _judge(self, lifted: Lifted) -> None:
        table, spits = self.table, self._spits
        if lifted.source.owner:
            self.endings.latest_card[lifted.source.owner] = lifted.laid
        first = spits.first if spits.under_way(lifted.move) and not spits.lone.owed_by else None
        state = SpitState(self._has_spat(), first.player, first.t) if first else SpitState(self._has_spat())
        saw_all = (
            self.counts.from_deal and (table.exact or not spits.made) and all(map(table.firm, table.centre))
        )
        self.endings.stalls.changed |= self.landings.judge(lifted, state, saw_every_spit=saw_all)

    def _has_spat(self) -> bool:
        if self._spits.made:
            return True
        # Any other card in the centre shows that there was a spit, which was missed.
        played_too_soon = (top.move and (top.claim or self.table.exact) for top in self._centre_tops())
        return not (all(pile.counted for pile in self.table.centre) and all(played_too_soon))

    def _centre_tops(self) -> list[Laid]:
        return [pile.cards[-1] for pile in self.table.centre if pile.cards]
