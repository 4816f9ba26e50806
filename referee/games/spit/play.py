"""What the referee can be sure of about play: what may go where, and when nothing can."""

from collections.abc import Iterator

from referee.allowances import CAMERA_SLACK_SECONDS as CAMERA_SLACK_SECONDS
from referee.cards import PLAYERS, Player
from referee.games.spit.centre_rulebook import LATE_SECONDS as LATE_SECONDS
from referee.games.spit.centre_rulebook import NEEDS as NEEDS
from referee.games.spit.spit_rulebook import STOCKPILES, SpitRulebook
from referee.piles import Laid
from referee.rulebook import Land, Lying
from referee.standing import LegalMove
from referee.table import Table


class Play:
    """Questions about the table. Nothing here changes it."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.book = SpitRulebook(table.setup.layout, table.setup.rules)
        #: Players whose uncounted stockpiles are taken to have nothing left face down.
        self.all_turned: set[Player] = set()

    def playable(self, player: Player) -> Iterator[tuple[Laid, Laid]]:
        """Each top card of the player's that fits, from the left, with the centre card that it fits."""
        table = self._table
        for zone, centre in self.book.playable(table.lying(), player):
            yield table.pile_in(zone).cards[-1], table.pile_in(centre).cards[-1]

    def nothing_fits(self) -> bool:
        """Whether every top card is known, face up, and of no use."""
        table = self._table
        if not all(pile.top_card or pile.empty for pile in table.piles.values()):
            return False
        return any(pile.cards for pile in table.centre) and self.book.is_stuck(table.lying())

    def space_to_fill(self) -> bool:
        """Whether a player has an empty stockpile while a face-down card may remain to be uncovered."""
        piles = self._table.lying()
        return any(
            self.book.has_space_to_fill(piles, player)
            or (player not in self.all_turned and not all(pile.counted for pile in row))
            for player, row in self._table.rows.items()
            if self.has_space(player)
        )

    def has_space(self, player: Player) -> bool:
        return any(pile.empty for pile in self._table.rows[player][:STOCKPILES])

    def legal_moves(self) -> Iterator[LegalMove]:
        """Plays first, then the moves between stockpiles that uncover something or make a space."""
        for player in PLAYERS:
            for laid, centre in self.playable(player):
                if laid.card:
                    yield LegalMove(player, laid.card, laid.pile.name, centre.pile.name)
        piles = self._table.lying()
        for player, row in self._table.rows.items():
            for source in row:
                for target in row[:STOCKPILES]:
                    card, is_of_use = source.top_card, target.top_card or (target.empty and source.count != 1)
                    if card is None or target is source or not is_of_use:
                        continue
                    land = Land(0.0, player, Lying(card, face_up=True), source.zone, target.zone)
                    if not self.book.misfit(piles, land):
                        yield LegalMove(player, card, source.name, target.name)
