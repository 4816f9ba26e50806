"""Where the players sit, and which piles are whose, worked out from the cards on the table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from referee.cards import PLAYERS, A, B, Player
from referee.game import Layout
from vision.media.frames import Image
from vision.table.sighting import SeenCard

# Lengths are card lengths. Piles this near the middle line are centre piles, and rows lie beyond ROW_FROM.
CENTRE_WITHIN, ROW_FROM = 0.5, 0.75
USUAL_ROW_DISTANCE = 1.6
# Most rows end within this distance of the table's middle.
ROW_REACH = 2.4
# A card this near two heaps has landed between them.
STRAY_WITHIN = 1.2
# A layout is believed when its misfit, less what speaks for it, is below this.
MOST_MISFIT, STRAY_MISFIT = 1.5, 0.7


@dataclass(frozen=True, eq=False)
class Seating:
    origin: Image  # on the line between the players
    towards_a: Image  # a unit vector
    card_length: float
    row_distance: float = USUAL_ROW_DISTANCE

    @cached_property
    def axes(self) -> Image:
        """To A's right, then towards A, in an unmirrored picture."""
        return np.array([[self.towards_a[1], -self.towards_a[0]], self.towards_a])

    def locate(self, points: Image) -> Image:
        """Card lengths across the table, and towards A."""
        return np.asarray((points - self.origin) @ self.axes.T / self.card_length)

    def side(self, point: Image) -> Player | None:
        """Whose row a point is in; None for the centre."""
        depth = self.locate(point)[1]
        return None if abs(depth) < max(self.row_distance / 2, CENTRE_WITHIN + 0.1) else A if depth > 0 else B

    def reaching(self, heading: Image) -> Player | None:
        """Whose arm points this way."""
        along = float(heading @ self.towards_a)
        return None if abs(along) < 0.15 else B if along > 0 else A


@dataclass(frozen=True)
class Fit:
    seating: Seating
    rows: dict[Player, list[SeenCard]]
    centre: list[SeenCard] = field(default_factory=list)
    misfit: float = 0.0

    @property
    def is_opening(self) -> bool:
        """Nothing has been played yet."""
        return not self.centre

    def swapped(self) -> "Fit":
        seating = replace(self.seating, towards_a=-self.seating.towards_a)
        return replace(
            self, seating=seating, rows={player.opponent: row for player, row in self.rows.items()}
        )


@dataclass(frozen=True)
class Scene:
    """All that is known of a table whose layout is not."""

    cards: Sequence[SeenCard]
    card_length: float
    middle: Image  # of the picture
    arm_axis: Image  # the mean of the arms' doubled angles as cosine and sine; zero if none were seen
    mirrored: bool = False

    @cached_property
    def faces(self) -> list[SeenCard]:
        return [card for card in self.cards if card.face_up]

    @cached_property
    def points(self) -> Image:
        return np.array([card.outline.centre for card in self.faces]).reshape(-1, 2)


def find_opening(scene: Scene, layout: Layout) -> Fit | None:
    """Two facing rows, with nothing between them."""
    each = layout.player_piles if layout.dealt else len(layout.face_up_piles)
    if not each < len(scene.faces) <= 2 * each:
        return None
    fits = []
    for towards_a in _directions(scene):
        depths = np.sort(scene.points @ towards_a)
        gap = int(np.diff(depths).argmax()) + 1
        near, far = depths[gap:].mean(), depths[:gap].mean()
        if (
            max(gap, len(depths) - gap) == each
            and depths[gap] - depths[gap - 1] > 2 * ROW_FROM * scene.card_length
        ):
            origin = scene.points.mean(axis=0)
            origin = origin + towards_a * ((near + far) / 2 - origin @ towards_a)
            fits.append(_fit(scene, layout, origin, towards_a))
    if not layout.dealt:
        # Two heaps side by side are a game's centre, and many backs are a deal in progress.
        heaps = (
            all(card.heaped for card in scene.faces)
            and np.ptp(scene.points, axis=0).max() < 2.3 * scene.card_length
        )
        if heaps or len(scene.cards) > 2 * each + 3:
            return None
    return _best([fit for fit in fits if fit.is_opening])


def find_game_in_play(scene: Scene, layout: Layout) -> Fit | None:
    """Centre piles on a line, and what is left of a row on either side."""
    if not 0 < len(scene.faces) <= len(layout.piles) + 1:
        return None
    fits = [_in_play(scene, layout)]
    for stray in _between_heaps(scene) if layout.dealt else ():
        fit = _in_play(replace(scene, cards=[card for card in scene.cards if card is not stray]), layout)
        if fit and len(fit.centre) == layout.centre_piles:
            fits.append(replace(fit, centre=[*fit.centre, stray], misfit=fit.misfit + STRAY_MISFIT))
    return _best([fit for fit in fits if fit])


def _between_heaps(scene: Scene) -> list[SeenCard]:
    heaps = [card for card in scene.faces if card.heaped]
    return [
        card
        for pair in combinations(heaps, 2)
        for card in scene.faces
        if card not in pair
        and all(
            math.dist(card.outline.centre, h.outline.centre) < STRAY_WITHIN * scene.card_length for h in pair
        )
    ]


def _in_play(scene: Scene, layout: Layout) -> Fit | None:
    fits = []
    for towards_a in _directions(scene):
        for point in scene.points:
            level = np.abs((scene.points - point) @ towards_a) < CENTRE_WITHIN * scene.card_length
            if level.sum() <= layout.centre_piles:
                fits.append(_fit(scene, layout, scene.points[level].mean(axis=0), towards_a))
    return _best([fit for fit in fits if _looks_played(fit, layout)])


def _looks_played(fit: Fit, layout: Layout) -> bool:
    """A few loose cards fit some layout by chance; a heap, or piles on both sides, do not."""
    if layout.face_up_piles or all(fit.rows.values()):
        return all(fit.rows.values())
    return any(card.heaped for card in fit.centre) or (len(fit.centre) > 1 and any(fit.rows.values()))


def _best(fits: list[Fit]) -> Fit | None:
    return min((fit for fit in fits if fit.misfit < MOST_MISFIT), key=lambda fit: fit.misfit, default=None)


def _directions(scene: Scene) -> list[Image]:
    """Ways that A may sit: along the cards, or square to a line of piles. A is at the bottom or the left."""
    angles = [0.0, np.pi / 2, *(card.outline.angle for card in scene.cards if not card.heaped)]
    for first, second in combinations(scene.points, 2):
        if np.hypot(*(first - second)) < 4.5 * scene.card_length:
            angles.append(np.arctan2(*(first - second)[::-1]) + np.pi / 2)
    steps = np.unique(np.round(np.array(angles) / np.radians(4)) % 45) * np.radians(4)
    ways = np.column_stack([np.cos(steps), np.sin(steps)])
    return [way if abs(way[1]) >= abs(way[0]) or (way[0] < 0) != scene.mirrored else -way for way in ways]


def _fit(scene: Scene, layout: Layout, origin: Image, towards_a: Image) -> Fit:
    # A tilted camera shortens the table one way, so measure it in the cards' own extent that way.
    seating = Seating(origin, towards_a, scene.card_length)
    across, depth = seating.locate(scene.points).T
    along = np.array([abs(card.outline.axes[0] @ towards_a) for card in scene.faces])
    heaped = np.array([card.heaped for card in scene.faces])
    central = np.abs(depth) < CENTRE_WITHIN
    misfit = (
        3.0 * float((~central & (np.abs(depth) < ROW_FROM)).sum()) + float((depth[central] ** 2).sum()) * 2
    )
    misfit += _centre_misfit(across[central], heaped[central])
    rows, distances = {}, []
    for player, mine in zip(PLAYERS, (depth >= CENTRE_WITHIN, depth <= -CENTRE_WITHIN), strict=True):
        rows[player] = [card for card, is_mine in zip(scene.faces, mine, strict=True) if is_mine]
        if mine.any():
            distances.append(float(np.median(np.abs(depth[mine]))))
            misfit += (
                _row_misfit(across[mine], depth[mine], layout) + float((1 - along[mine] ** 2).mean()) * 2
            )
            misfit += 0.25 * float(heaped[mine].sum()) / len(scene.faces) + max(distances[-1] - 3, 0)
    if len(distances) == 2:
        misfit += abs(np.log(distances[0] / distances[1])) - 0.5
    doubled = np.array([towards_a[0] ** 2 - towards_a[1] ** 2, 2 * towards_a[0] * towards_a[1]])
    misfit += float(np.hypot(*scene.arm_axis) - scene.arm_axis @ doubled)
    # Cameras are pointed at the middle of the table, and mostly square to it.
    misfit += 0.25 * abs(seating.locate(scene.middle)[1]) + 0.5 * abs(doubled[1]) + 0.1 * doubled[0]
    seating = Seating(origin, towards_a, scene.card_length, float(np.mean(distances or [USUAL_ROW_DISTANCE])))
    centre = [card for card, is_central in zip(scene.faces, central, strict=True) if is_central]
    if centre and distances and layout.dealt:
        rows = {player: _without_clutter(row, seating) for player, row in rows.items()}
        _add_face_down_piles(scene, layout, seating, rows)
    return Fit(seating, rows, centre, misfit)


def _centre_misfit(across: Image, heaped: Image) -> float:
    gaps = np.diff(np.sort(across))
    return float(
        np.maximum(gaps - 2.2, 0).sum() + 3 * (gaps < 0.6).sum() - 0.4 * heaped.sum() - 0.3 * len(gaps)
    )


def _row_misfit(across: Image, depth: Image, layout: Layout) -> float:
    too_many = max(len(across) - layout.player_piles - len(layout.face_up_piles), 0)
    stacked_up = float((np.diff(np.sort(across)) < 0.4).sum())
    return (
        3 * too_many
        + 2 * stacked_up
        + 4 * float(np.var(depth))
        + float(np.maximum(np.abs(across) - 3.5, 0).sum()) / 2
    )


def _without_clutter(row: list[SeenCard], seating: Seating) -> list[SeenCard]:
    """A face with no index, off the end of a row, is a sheet of paper."""
    return [card for card in row if card.corners or abs(seating.locate(card.outline.centre)[0]) < ROW_REACH]


def _add_face_down_piles(
    scene: Scene, layout: Layout, seating: Seating, rows: dict[Player, list[SeenCard]]
) -> None:
    """A back in line with a row is a pile yet to be turned; one further off is the spit cards."""
    for card in sorted(scene.cards, key=lambda card: abs(seating.locate(card.outline.centre)[0])):
        across, depth = seating.locate(card.outline.centre)
        row = rows[A if depth > 0 else B]
        level = (
            np.mean([seating.locate(each.outline.centre)[1] for each in row])
            if row
            else np.sign(depth) * seating.row_distance
        )
        if (
            not card.face_up
            and len(row) < layout.player_piles
            and abs(depth - level) < 0.35
            and abs(across) < ROW_REACH
        ):
            row.append(card)
