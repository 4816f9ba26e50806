"""What hands do besides moving cards: slapping, and playing two-handed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from referee.cards import PLAYERS, Player
from referee.events import Event, Face, Move, Slap, TwoHands
from vision.tracking.hand_log import FETCHING
from vision.tracking.ledger import Ledger
from vision.tracking.rests import Rest, Rests
from vision.tracking.table import Table

# A slapping hand lies across the pile; one that plays a card has its fingertips on it. In card lengths.
FLAT_OVERSHOOT, PLAIN_OVERSHOOT = 0.2, 0.35
SLAP_SPEED = 4.0  # card lengths a second
# How long a hand must stay: flat or only by the fingers once a player is out, and flat while cards remain.
FLAT_SECONDS, FINGERS_SECONDS, MID_PLAY_SECONDS = 0.12, 0.6, 0.3
# A hand that came fast and stays this long is slapping, even if it is barely flat.
STAY_SECONDS = 0.45
# A hand that stops this near in time to its card's landing was playing that card.
PLAYING_SECONDS = 0.3
# Cards that land further apart than this could both have been played by one hand.
TWO_HANDS_SECONDS = 0.4
RACE_SECONDS = 1.0


@dataclass(frozen=True)
class Gestures:
    """Reads the hands in the light of what the cards did."""

    table: Table
    rests: Rests
    ledger: Ledger
    moves: Sequence[Move]

    def events(self) -> list[Event]:
        if not self.table.layout.slaps:
            return []
        slaps = {rest: slap for rest in self.rests.all if (slap := self._slap(rest))}
        rivals = [
            _slap_by(rest, plain=False)
            for rest in self.rests.all
            if rest not in slaps and any(self._races(rest, other) for other in slaps)
        ]
        return [*slaps.values(), *rivals, *self._two_handed()]

    def _races(self, rest: Rest, slap: Rest) -> bool:
        """Whatever else it seemed to be doing, a hand that lands with a slap and stays must be timed."""
        return (
            rest.player is not slap.player
            and abs(rest.start - slap.start) < PLAYING_SECONDS
            and rest.seconds > STAY_SECONDS
            and rest.overshoot > FLAT_OVERSHOOT
            and bool(self._gone_out(slap.start + PLAYING_SECONDS))
        )

    def _slap(self, rest: Rest) -> Slap | None:
        out = self._gone_out(rest.start + PLAYING_SECONDS)
        flat = rest.overshoot > FLAT_OVERSHOOT or self._is_under_a_slap(rest)
        # A hand that lets go of the last card may slide on a little, but does not stay.
        follows_through = flat and rest.player in out and rest.seconds > 2 * FLAT_SECONDS
        if rest.start > self.table.closed_at + 2 * RACE_SECONDS or self._moved_a_card(rest, follows_through):
            return None
        if out and rest.seconds >= (FLAT_SECONDS if flat else FINGERS_SECONDS):
            plain = flat if rest.player in out else self._is_plainly_first(rest, out)
        elif (
            rest.overshoot > PLAIN_OVERSHOOT
            and rest.seconds >= MID_PLAY_SECONDS
            and rest.approach > SLAP_SPEED
            and not self._may_carry(rest)
        ):
            playing = (m for m in self.moves if abs(m.t - rest.start) < PLAYING_SECONDS)
            plain = self._is_unchanged(rest) and all(move.player is not rest.player for move in playing)
            plain = plain and all(self._has_cards_after(player, rest.start) for player in PLAYERS)
            plain = plain and self._knows_the_rows
        else:
            return None
        # The referee has not yet been told of a card in flight, which may be the last.
        return _slap_by(rest, plain and self.ledger.waiting_since > rest.start)

    @property
    def _knows_the_rows(self) -> bool:
        """On joining late, clutter can pass for a row until a card is played from one."""
        owned = {pile.key for pile in self.table.piles if pile.owner}
        return not self.table.joined or any(move.source in owned for move in self.moves)

    def _has_cards_after(self, player: Player, t: float) -> bool:
        """A patterned cloth can pass for a back, and only a deal that was seen says where backs lie."""
        showings = (s for pile in self.table.row(player) for s in pile.showings[-6:] if s.until > t)
        return any(s.card if self.table.joined else s.face is not Face.EMPTY for s in showings)

    def _is_under_a_slap(self, rest: Rest) -> bool:
        return any(
            other.pile is rest.pile and other.player is not rest.player and other.overshoot > PLAIN_OVERSHOOT
            for other in self.rests.all
            if min(other.end, rest.end) - max(other.start, rest.start) > FLAT_SECONDS
        )

    def _gone_out(self, by: float) -> dict[Player, float]:
        """Players with nothing left in their row, and when their last card landed."""
        books, out = self.ledger.books, {}
        for player in PLAYERS:
            row = self.table.row(player)
            landed = max(
                (m.t for m in self.moves if m.source in {pile.key for pile in row}), default=self.table.start
            )
            seen_bare = [pile.top.face is Face.EMPTY for pile in row]
            # A pile under the slapping arm is not seen to be empty until the arm lifts.
            unseen = [
                not books.stack(pile) and not pile.top.face and pile.top.until < landed + 0.2 for pile in row
            ]
            if landed <= by and all(np.logical_or(seen_bare, unseen)):
                out[player] = landed
        return out

    def _moved_a_card(self, rest: Rest, may_follow_through: bool) -> bool:
        """The player who goes out may slap straight after laying the last card."""
        earliest = rest.start - (0.05 if may_follow_through else PLAYING_SECONDS)
        latest = rest.start + PLAYING_SECONDS
        for move in self.moves:
            if move.player is rest.player and move.target == rest.pile.key and earliest < move.t < latest:
                return True
            flight = self.ledger.flights.get(move.id)
            if flight and flight.source is rest.pile and flight.last_seen - 0.5 < rest.start < move.t:
                return True
        told = {move.id for move in self.moves}
        hovering = [s for s in rest.pile.showings[-2:] if s.id not in told and not s.released]
        return any(
            earliest < s.since < latest and rest.pile.nearest_hand(s.since) is rest.player for s in hovering
        )

    def _may_carry(self, rest: Rest) -> bool:
        """Whether one of the player's cards was off its pile while the hand rested."""
        landing_later = [self.ledger.flights.get(move.id) for move in self.moves if move.t > rest.start]
        lifted = [flight for flight in landing_later if flight and flight.missed < rest.end]
        missing = [flight for flight in self.ledger.unaccounted if rest.start < flight.missed]
        return any(f.source.owner is rest.player and f.last_seen < rest.start for f in lifted + missing)

    def _is_plainly_first(self, rest: Rest, out: dict[Player, float]) -> bool:
        """The player who is out may already have chosen, without a slap that could be seen."""
        opponent = rest.player.opponent
        chosen = any(opponent in pile.visitors(out[opponent] + 0.7, rest.start) for pile in self.table.centre)
        rivals = [
            other
            for other in self.rests.all
            if other.player is opponent
            and abs(other.start - rest.start) < RACE_SECONDS
            and other.overshoot > FLAT_OVERSHOOT
        ]
        # Under the other hand, its fingertips cannot be seen.
        flat = rest.overshoot > PLAIN_OVERSHOOT or any(other.pile is rest.pile for other in rivals)
        flat |= rest.overshoot > FLAT_OVERSHOOT and rest.approach > SLAP_SPEED and rest.seconds > STAY_SECONDS
        return (
            flat
            and bool(rivals or not chosen)
            and rest.seconds >= 2 * FLAT_SECONDS
            and not self._may_carry(rest)
        )

    @staticmethod
    def _is_unchanged(rest: Rest) -> bool:
        return any(
            s.released and not s.face and s.since < rest.start - PLAYING_SECONDS and s.until > rest.end
            for s in rest.pile.showings[-12:]
        )

    def _two_handed(self) -> list[TwoHands]:
        found = []
        # Which of the two cards came first, and what each landed on, makes no difference here.
        plainly_seen = {e.id for e in [*self.ledger.events, *self.moves] if not e.doubtful}
        for player in PLAYERS:
            moves = [move for move in self.moves if move.player is player and move.id in self.ledger.flights]
            for first, second in pairwise(moves):
                together = (
                    self.ledger.flights[second.id].last_seen < first.t
                    and second.t - first.t < TWO_HANDS_SECONDS
                )
                if together and (looks := self._sight_of_both_hands(first, second)):
                    doubtful = looks < (3 if {first.id, second.id} & plainly_seen else 5)
                    found.append(TwoHands(first.t - 0.05, player, id=f"{first.id}hands", doubtful=doubtful))
        return found

    def _sight_of_both_hands(self, first: Move, second: Move) -> int:
        """In looks. One that shows the second card being fetched while the first is laid counts double."""
        hands, player, source = self.table.hands, first.player, self.ledger.flights[second.id].source.outline
        looks = hands.looks_with_both(player, first.t - 0.15, second.t + 0.15)
        # A hand that only rests on the pile is still there as the card lands.
        if source and not hands.visits(source.centre, FETCHING, second.t - 0.05, second.t + 0.1):
            looks += 2 * hands.looks_fetching(player, source.centre, first.t - 0.25, second.t)
        return looks


def _slap_by(rest: Rest, plain: bool) -> Slap:
    return Slap(
        rest.start,
        rest.player,
        rest.pile.key,
        rest.uncertainty,
        id=rest.id,
        doubtful=not plain,
        confidence=0.95 if plain else 0.6,
    )
