"""A made-up table that gives the tracker observations with no pictures behind them."""

import numpy as np

from referee.cards import DECK, card
from referee.games import find_game
from referee.judging import judge_log
from vision.detection.marks import Mark
from vision.detection.survey import Hand, Outline
from vision.table.observation import UNREAD, Detection, Observation, Touchdown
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
    """Piles are lists from the bottom up. A card in brackets, like "(4H)", lies face down.

    "4H held" is in somebody's fingers, and "4H pressed" lies still under them.
    """

    def __init__(self, game="spit", rules=None, turned=False, **piles):
        self.game, self.rules, self.turned = game, rules or {}, turned
        self.tracker = Tracker.of(find_game(game), rules, live=True)
        self.tracker.games_in_view()
        self.t, self.log, self.ever_accused = 0.0, {}, set()
        self.piles = {name: [] for name in PLACES}
        self.misread, self.hands, self.hidden = {}, {}, set()
        self.backs_show, self.faint = True, set()
        self.places, self.skews = dict(PLACES), {}
        self._tops, self.blind_since, self.plane = {}, None, 0
        self._from_last_plane, self._reaching = None, {}
        for name, cards in piles.items():
            self.piles[name.replace("_", " ")] = cards.split()

    def wait(self, seconds):
        for _ in range(round(seconds / LOOK)):
            self.t += LOOK
            self._take(self.tracker.update(self._observation()))
        return self

    def reach(self, player, pile, seconds=0.2, beyond=0):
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
        landed = self.t + 2 * LOOK
        return self.reach(player, pile, seconds, beyond=0.5).time(player, pile, landed).wait(1.5)

    def time(self, player, pile, t, error=0.01):
        """As the frames would: when that player's hand came down."""
        heading = complex(*self._point(0, -1 if player == "A" else 1) - self._point(0, 0))
        self.tracker.update(Touchdown(t, error, complex(*self._point(*self.places[pile])) / LENGTH, heading))
        return self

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

    def _observation(self):
        arms, cover = np.zeros((120, 120), np.float32), np.zeros((120, 120), np.float32)
        # Fingertips lie on the near end of a pile, and a hand that reaches past it hides it all.
        covered = {pile: min(0.4 + beyond, 1) for pile, beyond in self.hands.values() if beyond > 0.25}
        covered |= dict.fromkeys(self.hidden, 1)
        cards = []
        for name, pile in self.piles.items():
            x, y = (self._point(*self.places[name]) / 4).astype(int)
            area = slice(y - 6, y + 7), slice(x - 5, x + 6)
            if name in covered:
                arms[area], cover[area] = covered[name], (1 - covered[name]) * bool(pile)
            elif pile and (self.backs_show or not pile[-1].startswith("(")):
                cover[area] = 1
                cards += [] if pile[-1] in self.faint else [self._top(name, pile)]
            if pile and pile[-1].endswith(("held", "pressed")):
                arms[y - 1 : y + 3, x - 2 : x + 2] = 1
            if not pile:
                self._tops.pop(name, None)
        hands, self._reaching = [], {hand: self._reaching.get(hand, 0) + 1 for hand in self.hands.items()}
        for (player, (pile, beyond)), looks in self._reaching.items():
            way = -1 if player.startswith("A") else 1
            x, y = self.places[pile]
            column, row = (self._point(x, y) / 4).astype(int)
            arms[row - 1 : row + 3, column - 2 : column + 2] = 1
            # It is first seen on its way.
            tips = self._point(x, y + way * (beyond - 0.9 * (looks == 1)) * LENGTH)
            hands.append(Hand(tips, self._point(0, way) - self._point(0, 0), tips, 3000))
        since, self.blind_since = self.blind_since, None
        matrix, self._from_last_plane = self._from_last_plane, None
        marks, still = tuple(mark for each in cards for mark in each.marks), np.zeros(arms.shape, bool)
        return Observation(
            self.t, marks, tuple(cards), tuple(hands), arms, cover, still, False, self.plane, since, matrix
        )

    def _top(self, name, pile):
        top = pile[-1].partition(" ")[0]
        # No hand is quite still.
        place = np.add(self.places[name], 2 * np.sin((7 * self.t, 11 * self.t)) * pile[-1].endswith("held"))
        look = len(pile), top, self.misread.get((name, top), (top, 2)), tuple(place)
        if self._tops.get(name, (None,))[0] != look:
            angle = (0 if self.turned else np.pi / 2) + self.skews.get(name, 0)
            outline = Outline(self._point(*place), angle, LENGTH, 0.7 * LENGTH)
            self._tops[name] = look, detected(outline, None if top.startswith("(") else look[2])
        return self._tops[name][1]


def detected(outline, reading):
    """`reading` is the name, which may be None, and how many corners give it. For a back it is None."""
    name, corners = reading or (None, 0)
    odds = np.zeros(len(DECK))
    if name:
        odds[DECK.index(card(name))] = 0.99
    marks = []
    for number, way in enumerate((1, -1) if reading else ()):
        down, right = way * outline.axes[0], -way * outline.axes[1]
        middle = outline.centre - (0.345 * down + 0.28 * right) * LENGTH
        marks.append(Mark(middle + np.outer((-2.75, 2.75), down), odds * (number < corners)))
    return Detection(outline, reading is not None, UNREAD, tuple(marks))


def dealt(**options):
    rows = {
        "A1": "5H", "A2": "(2C) 9C", "A3": "(8D) (3D) 9D", "A4": "(TS) (JD) (6C) 2S",
        "A5": "(KD) (KH) (4C) (4D) QD",
        "B1": "3C", "B2": "(TH) JS", "B3": "(5C) (6D) 7H", "B4": "(8S) (8C) (2D) 7S",
        "B5": "(AH) (AS) (QS) (QC) KC",
    }  # fmt: skip
    return Pretend(**rows | options).wait(1)
