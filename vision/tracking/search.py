"""Looks for a game on a table whose layout is not yet known."""

import math
from dataclasses import replace

import cv2
import numpy as np

from referee.game import Game, Layout
from referee.games import GAMES
from vision.detection.survey import CARD_SHAPE, CELL
from vision.media.frames import Image
from vision.table.sighting import SeenCard, Sighting
from vision.tracking.seating import Fit, Scene, find_game_in_play, find_opening

# A table that is joined in play is given this long for hands to clear and show all its piles.
CLEARING_SECONDS, UNREAD_SECONDS = 1.2, 3.0
# Another game's opening must lie this long, since a deal in progress can look like one.
OTHER_GAME_SECONDS = 0.7


class Search:
    def __init__(self, game: Game) -> None:
        self._game, self._layout = game, game.layout()
        self.cards: list[SeenCard] = []  # on show, or last seen where an arm now is
        self.other_game: Game | None = None
        self._arm_axis: Image = np.zeros(2)
        self._never_seen: Image | None = None
        self._began = self._changed_at = 0.0
        self._gist: object = None
        self._seen_at: dict[int, float] = {}
        self._opening: Fit | None = None
        self._in_play: Fit | None = None
        self._fitted = self._others_tried = False

    def update(self, sighting: Sighting) -> None:
        lying = [card for card in sighting.cards if not card.held]
        self._seen_at = {card.key: self._seen_at.get(card.key, sighting.t) for card in self.cards}
        self._seen_at |= {card.key: sighting.t for card in sighting.cards}
        hidden = [
            card
            for card in self.cards
            if not any(new.outline.holds(card.outline.centre) for new in lying)
            and (
                sighting.covered(card.outline) > 0.02
                or (not sighting.is_bare(card.outline) and self._seen_at[card.key] > sighting.t - 1)
            )
        ]
        self.cards = _one_to_a_pile(lying + hidden, sighting.card_length)
        for hand in sighting.hands:
            x, y = hand.heading
            self._arm_axis += 0.05 * (np.array([x * x - y * y, 2 * x * y]) - self._arm_axis)
        if self._never_seen is None:
            self._never_seen, self._began = sighting.arm_map > 0.5, sighting.t
        self._never_seen &= sighting.arm_map > 0.5
        gist = sorted((card.key, card.face_up) for card in self.cards)
        if gist != self._gist:
            self._gist, self._changed_at = gist, sighting.t
            self._fitted = self._others_tried = False
        if len(self.cards) < 2 and sighting.t - self._changed_at > 3:
            self.other_game = None

    def opening(self, sighting: Sighting) -> Fit | None:
        self._fit(sighting)
        return self._opening

    def game_in_play(self, sighting: Sighting) -> Fit | None:
        self._fit(sighting)
        if (
            not self._others_tried
            and sighting.t - self._changed_at > OTHER_GAME_SECONDS
            and not self._opening
        ):
            self._others_tried = True
            others = (game for game in GAMES.values() if game is not self._game)
            self.other_game = next((g for g in others if self._opens(sighting, g.layout())), self.other_game)
        if self._in_play is None or self.other_game:
            return None
        waited = sighting.t - self._began
        if waited < UNREAD_SECONDS and self._unexplained(sighting) > 0.3:
            return None
        return self._in_play if waited > CLEARING_SECONDS or self._unseen(self._in_play) < 0.2 else None

    def _unexplained(self, sighting: Sighting) -> float:
        """How many cards' worth of the picture shows a card that is in no known pile."""
        left = (sighting.card_map > 0.7).astype(np.uint8)
        for card in self.cards:
            cv2.circle(
                left,
                (card.outline.centre / CELL).astype(int).tolist(),
                round(card.outline.length / CELL),
                0,
                -1,
            )
        return cv2.countNonZero(left) * CELL**2 / (CARD_SHAPE * sighting.card_length**2)

    def _unseen(self, fit: Fit) -> float:
        """How many cards' worth of the table has been under an arm all along."""
        assert self._never_seen is not None
        rows, columns = np.nonzero(self._never_seen)
        depths = fit.seating.locate(np.column_stack([columns, rows]) * CELL)[:, 1]
        cells = np.count_nonzero(np.abs(depths) < fit.seating.row_distance + 0.2)
        return cells * CELL**2 / (CARD_SHAPE * fit.seating.card_length**2)

    def _fit(self, sighting: Sighting) -> None:
        if not self._fitted:
            scene = self._scene(sighting)
            self._opening = find_opening(scene, self._layout) or self._opening_but_for_a_back(scene)
            self._fitted = True
            self._in_play = None if self._opening else find_game_in_play(scene, self._layout)
            if self._opening:
                self.other_game = None

    def _opening_but_for_a_back(self, scene: Scene) -> Fit | None:
        """A bold back, or a sheet of paper, can pass for a face with no index."""
        layout, read = self._layout, _without_unread(scene)
        each = layout.player_piles if layout.dealt else len(layout.face_up_piles)
        return find_opening(read, layout) if len(read.faces) == 2 * each == len(scene.faces) - 1 else None

    def _opens(self, sighting: Sighting, layout: Layout) -> bool:
        return find_opening(_without_unread(self._scene(sighting)), layout) is not None

    def _scene(self, sighting: Sighting) -> Scene:
        return Scene(self.cards, sighting.card_length, sighting.middle, self._arm_axis, sighting.mirrored)


def _without_unread(scene: Scene) -> Scene:
    return replace(scene, cards=[card for card in scene.cards if card.corners or not card.face_up])


def _one_to_a_pile(cards: list[SeenCard], card_length: float) -> list[SeenCard]:
    kept: list[SeenCard] = []
    for card in sorted(cards, key=lambda card: (-card.corners, -card.since)):
        # A card that shows only one corner is part of any heap that it touches.
        reach = (0.5 if card.corners > 1 or not card.face_up else 0.8) * card.outline.length
        apart = all(math.dist(other.outline.centre, card.outline.centre) > reach for other in kept)
        # A face with no index may be a sheet of paper.
        if apart and (card.corners or 0.65 < card.outline.size / card_length < 1.3):
            kept.append(card)
    return kept
