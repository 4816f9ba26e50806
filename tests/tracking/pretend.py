"""A made-up table that gives the tracker sightings with no pictures behind them."""

from itertools import count

import numpy as np

from referee.cards import DECK, card
from referee.games import find_game
from referee.judging import judge_log
from vision.detection.survey import Hand, Outline
from vision.table.sighting import SeenCard, Sighting
from vision.tracking.tracker import Tracker

LENGTH = 48
LOOK = 1 / 15
PLACES = {
    **{f"A{n}": (100 + 45 * n, 235) for n in range(1, 7)},
    **{f"B{n}": (370 - 45 * n, 75) for n in range(1, 7)},
    "C1": (195, 155),
    "C2": (275, 155),
    "C3": (340, 155),
    "A payoff": (420, 235),
    "B payoff": (50, 75),
}
DOWN = "down"


class Pretend:
    """Piles are lists from the bottom up. A card in brackets, like "(4H)", lies face down."""

    def __init__(self, game="spit", rules=None, turned=False, **piles):
        self.game, self.rules, self.turned = game, rules or {}, turned
        self.tracker = Tracker.of(find_game(game), rules, live=True)
        self.t, self.log, self.ever_accused = 0.0, {}, set()
        self._keys = count()
        self.piles = {name: [] for name in PLACES}
        self.misread, self.hands, self.hidden = {}, {}, set()
        self.backs_show, self.faint, self.slow_to_show = True, set(), 0.15
        self.places, self.skews = dict(PLACES), {}
        self._tops, self.blind_since, self.plane = {}, None, 0
        self._from_last_plane = None
        for name, cards in piles.items():
            self.piles[name.replace("_", " ")] = cards.split()

    def wait(self, seconds):
        for _ in range(round(seconds / LOOK)):
            self.t += LOOK
            self._take(self.tracker.update(self._sighting()))
        return self

    def reach(self, player, pile, seconds=0.15, beyond=0):
        self.hands[player] = pile, beyond
        self.wait(seconds)
        del self.hands[player]
        return self

    def move(self, player, source, target, then=0.6):
        """`source` is a pile or, for a card from a hidden place, the card's name."""
        name = source
        if source in PLACES:
            self.reach(player, source)
            name = self.piles[source].pop()
            self.wait(0.2)
        self.hands[player] = target, 0
        self.wait(LOOK)
        self.piles[target].append(name)
        self.landed = self.t
        return self.reach(player, target).wait(then)

    def turn(self, pile):
        self.reach(pile[0], pile)
        self.piles[pile][-1] = self.piles[pile][-1].strip("()")
        return self.wait(0.4)

    def slap(self, player, pile, seconds=0.6):
        return self.reach(player, pile, seconds, beyond=0.5).wait(1.5)

    def spit(self, a, b):
        return self.move("A", a, "C2", then=0).move("B", b, "C1")

    def hover(self, player, source, target):
        self.reach(player, source)
        name = self.piles[source].pop()
        self.piles[target].append(name + " held")
        self.wait(0.8)
        self.piles[target].pop()
        self.wait(0.3)
        self.piles[source].append(name)
        return self.reach(player, source).wait(0.5)

    def verdicts(self, *kinds):
        """Those given so far, as "kind player card pile", or with the rule in place of the pile."""
        verdicts = judge_log(self.game, self.rules, self.log.values()).verdicts
        rows = [verdict.to_json() for verdict in verdicts if not kinds or verdict.kind in kinds]
        fields = ("kind", "player", "card", "rule")
        return [
            " ".join(str(row[f]) for f in (*fields, *["pile"] * ("rule" not in row)) if row.get(f))
            for row in rows
        ]

    def go_blind(self, seconds):
        self.blind_since, self.t = self.t, self.t + seconds
        return self

    def replane(self, matrix):
        """The same view, on a plane to which this affine matrix takes the last."""
        self.places = {name: tuple(np.dot(matrix, (*xy, 1))[:2]) for name, xy in self.places.items()}
        self.plane, self._from_last_plane = self.plane + 1, np.ravel(matrix).tolist()
        return self

    def _take(self, news):
        for name in news.retracted:
            del self.log[name]
        self.log |= {event.id: event for event in news.events}
        if news:
            self.ever_accused |= {*self.verdicts("illegal")}

    def _point(self, x, y):
        return np.array([320 - y, x] if self.turned else [x, y], float)

    def _sighting(self):
        arms, cover = np.zeros((120, 120), np.float32), np.zeros((120, 120), np.float32)
        # Fingertips hide a part of a pile, and a hand that reaches well past it hides it all.
        covered = {pile: min(0.4 + beyond, 1) for pile, beyond in sorted(self.hands.values())}
        covered |= dict.fromkeys(self.hidden, 1)
        cards = []
        for name, pile in self.piles.items():
            x, y = (self._point(*self.places[name]) / 4).astype(int)
            area = slice(y - 5, y + 6), slice(x - 5, x + 6)
            if name in covered:
                arms[area], cover[area] = covered[name], (1 - covered[name]) * bool(pile)
            elif pile and (self.backs_show or not pile[-1].startswith("(")):
                cover[area] = 1
                cards += [] if pile[-1] in self.faint else [self._top(name, pile)]
            if not pile:
                self._tops.pop(name, None)
        hands = []
        for player, (pile, beyond) in self.hands.items():
            way = -1 if player.startswith("A") else 1
            x, y = self.places[pile]
            tips = self._point(x, y + way * beyond * LENGTH)
            hands.append(Hand(tips, self._point(0, way) - self._point(0, 0), tips, 3000))
        since, self.blind_since = self.blind_since, None
        matrix, self._from_last_plane = self._from_last_plane, None
        return Sighting(
            self.t, LENGTH, tuple(cards), (), tuple(hands), arms, cover, False, self.plane, since, matrix
        )

    def _top(self, name, pile):
        top, _, held = pile[-1].partition(" ")
        if self._tops.get(name, (None,))[0] != (len(pile), pile[-1]):
            self._tops[name] = (len(pile), pile[-1]), next(self._keys), self.t - self.slow_to_show
        _, key, since = self._tops[name]
        odds, face_up = np.zeros(len(DECK)), not top.startswith("(")
        read, corners = self.misread.get((name, top), (top, 2))
        if face_up and read:
            odds[DECK.index(card(read))] = 0.99
        angle = (0 if self.turned else np.pi / 2) + self.skews.get(name, 0)
        outline = Outline(self._point(*self.places[name]), angle, LENGTH, 0.7 * LENGTH)
        heaped = name.startswith("C") and len(pile) > 1
        return SeenCard(key, outline, face_up, odds, corners * face_up, since, bool(held), heaped)


def dealt(**options):
    rows = {
        "A1": "5H", "A2": "(2C) 9C", "A3": "(8D) (3D) 9D", "A4": "(TS) (JD) (6C) 2S",
        "A5": "(KD) (KH) (4C) (4D) QD",
        "B1": "3C", "B2": "(TH) JS", "B3": "(5C) (6D) 7H", "B4": "(8S) (8C) (2D) 7S",
        "B5": "(AH) (AS) (QS) (QC) KC",
    }  # fmt: skip
    return Pretend(**rows | options).wait(1)
