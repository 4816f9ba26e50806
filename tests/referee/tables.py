"""Whole games played with real cards, by players who share no code with the referee.

Each game keeps the verdicts that it should get, in the words of `stories.brief`.
"""

import random

RANKS = "A23456789TJQK"
DECK = [rank + suit for rank in RANKS for suit in "CDHS"]
OTHER = {"A": "B", "B": "A"}


def rank(card):
    return RANKS.index(card[0]) + 1


class PlayedGame:
    def __init__(self, seed, game, rules, foul_rate):
        self.random = random.Random(seed)
        self.rules, self.foul_rate = rules, foul_rate
        self.head = [f"game {game}", *(f"rule {name} {value}" for name, value in rules.items())]
        self.lines, self.expected, self.t = [], [], 0.0

    @property
    def text(self):
        return "\n".join(self.head + self.lines)

    def happen(self, line, *verdicts, after=1.0):
        self.t += after
        self.lines.append(f"{self.t:.2f} {line}")
        self.expected += verdicts

    def foul(self, player, card, source, target, rule):
        self.happen(f"move {player} {card} {source} {target}", f"illegal {player} {card} {rule}")
        self.happen(f"move {player} {card} {target} {source}", f"take_back {player} {card}")


class SpitGame(PlayedGame):
    def __init__(self, seed, rules=None, *, a_holds=26, rounds=2, foul_rate=0.0):
        super().__init__(seed, "spit", rules or {}, foul_rate)
        self.head.append(f"cards {a_holds} {52 - a_holds}")
        self.totals, self.winner = {"A": a_holds, "B": 52 - a_holds}, None
        for _ in range(rounds):
            if not self.winner:
                self.deal()
                self.share(self.play())

    def deal(self):
        deck = self.random.sample(DECK, len(DECK))
        self.piles, self.spit, self.face_up = {}, {}, set()
        self.centre = {"C1": [], "C2": []}
        self.t += 20
        for player in "AB":
            hand = [deck.pop() for _ in range(self.totals[player])]
            row = [[] for _ in range(5)]
            for start in range(5):
                for pile in row[start:]:
                    pile += [hand.pop()] if hand else []
            self.piles |= {f"{player}{n}": pile for n, pile in enumerate(row, 1)}
            self.spit[player] = hand
            tops = [pile[-1] for pile in row if pile]
            self.face_up |= set(tops)
            self.happen(f"deal {player} {' '.join(tops)}", after=0)
        self.one_pile = not all(self.spit.values())

    def row(self, player):
        return {name: pile for name, pile in self.piles.items() if name[0] == player}

    def left(self, player):
        return sum(map(len, self.row(player).values()))

    def fits(self, card, pile):
        steps = (1, 12, 0) if self.rules.get("equal-rank") == "on" else (1, 12)
        return bool(pile) and (rank(card) - rank(pile[-1])) % 13 in steps

    def options(self):
        """Everything that delays a stall."""
        found = []
        for name, pile in self.piles.items():
            if pile and pile[-1] not in self.face_up:
                found.append((name, None))
            elif pile:
                found += [(name, place) for place, heap in self.centre.items() if self.fits(pile[-1], heap)]
                if pile[0] not in self.face_up:
                    found += [(name, place) for place, other in self.row(name[0]).items() if not other]
        return found

    def play(self):
        """Plays until the round ends. Returns who is ahead, if anyone."""
        left_at_turn_over = None
        self.spit_cards()
        while True:
            while options := self.options():
                self.act(*self.random.choice(options))
                for player in "AB":
                    if not self.left(player):
                        return player
            self.expected.append("stall")
            if not any(self.spit.values()):
                left = self.left("A") + self.left("B")
                if self.rules.get("no-spit-cards") != "turn-over" or left == left_at_turn_over:
                    return None if self.left("A") == self.left("B") else min("AB", key=self.left)
                left_at_turn_over = left
                self.spit = {"A": self.centre["C2"][::-1], "B": self.centre["C1"][::-1]}
                self.centre = {"C1": [], "C2": []}
            self.spit_cards()

    def spit_cards(self):
        for player, place, after in (("A", "C2", 1.0), ("B", "C1", 0.2)):
            if self.spit[player]:
                card = self.spit[player].pop()
                self.centre[place].append(card)
                self.happen(f"move {player} {card} spit {place}", f"spit {player} {card}", after=after)

    def act(self, source, target):
        player, card = source[0], self.piles[source][-1]
        if target is None:
            self.face_up.add(card)
            self.happen(f"turn {player} {card} {source}")
            return
        if self.random.random() < self.foul_rate:
            self.cheat(player, card, source)
        stacks = [
            name
            for name, pile in self.row(player).items()
            if name != source and pile and pile[-1] in self.face_up and pile[-1][0] == card[0]
        ]
        if stacks and self.rules.get("stacking") != "off" and self.random.random() < 0.3:
            target = stacks[0]
        (self.centre | self.piles)[target].append(self.piles[source].pop())
        verdicts = [f"play {player} {card}"] if target in self.centre else []
        self.happen(f"move {player} {card} {source} {target}", *verdicts)

    def cheat(self, player, card, source):
        unequal = "no-stacking" if self.rules.get("stacking") == "off" else "unequal-stack"
        fouls = [(f"{player}6", "sixth-stockpile"), (f"{OTHER[player]}1", "opponents-pile")]
        fouls += [
            (place, "rank") for place, heap in self.centre.items() if heap and not self.fits(card, heap)
        ]
        fouls += [
            (name, unequal)
            for name, pile in self.row(player).items()
            if pile and pile[-1] in self.face_up and pile[-1][0] != card[0]
        ]
        self.foul(player, card, source, *self.random.choice(fouls))

    def share(self, ahead):
        first_out = self.one_pile and self.rules.get("endgame") == "first-out"
        races = ahead is None or (self.rules.get("finish") == "race" and not first_out)
        player = self.random.choice("AB") if races else ahead
        place = self.random.choice([place for place, heap in self.centre.items() if heap])
        if races or not self.one_pile:
            self.happen(f"slap {player} {place}", f"slap {player} {self.centre[place][-1]}")
        if first_out:
            self.winner = player
        else:
            self.totals = {each: self.left(each) + len(self.spit[each]) for each in "AB"}
            for name, heap in self.centre.items():
                self.totals[player if name == place and not self.one_pile else OTHER[player]] += len(heap)
            self.expected.append("round_over {A} {B}".format(**self.totals))
            self.winner = next((each for each in "AB" if not self.totals[each]), None)
        if self.winner:
            self.expected.append(f"game_over {self.winner}")


class MaliceGame(PlayedGame):
    def __init__(self, seed, rules=None, *, turns=200, foul_rate=0.0):
        super().__init__(seed, "spite-and-malice", rules or {}, foul_rate)
        cards = DECK * 2 + ["JK"] * 4 * (self.rules.get("jokers") == "wild")
        self.stock, self.aside = self.random.sample(cards, len(cards)), []
        size = int(self.rules.get("payoff", 20))
        self.payoff = {player: [self.stock.pop() for _ in range(size)] for player in "AB"}
        self.hand = {player: [self.stock.pop() for _ in range(5)] for player in "AB"}
        self.side = {f"{player}{n}": [] for player in "AB" for n in range(1, 5)}
        self.centre = {f"C{n + 1}": [] for n in range(int(self.rules.get("centre-stacks", 3)))}
        self.height = 13 if self.rules.get("build-to") == "king" else 12
        self.over = False
        self.turn = self.cut()
        for _ in range(turns):
            if not self.over:
                self.take_turn(self.turn)

    def cut(self):
        while True:
            for player in "AB":
                self.random.shuffle(self.payoff[player])
                self.happen(f"turn {player} {self.payoff[player][-1]} payoff")
            tops = {player: pile[-1] for player, pile in self.payoff.items()}
            heights = {player: 0 if self.is_wild(card) else rank(card) for player, card in tops.items()}
            if heights["A"] != heights["B"]:
                is_free = self.rules.get("first") == "anyone"
                return self.random.choice("AB") if is_free else max("AB", key=heights.get)
            # Tiny piles could tie for ever.
            self.stock.insert(0, self.payoff["A"].pop())
            self.payoff["A"].append(self.stock.pop())

    def is_wild(self, card):
        return card == "JK" or (card[0] == "K" and self.height == 12)

    def fits(self, card, stack):
        if card[0] == "K" and self.is_wild(card):
            return bool(stack) or self.rules.get("king-as-ace") != "off"
        return card == "JK" or rank(card) == len(stack) + 1

    def sources(self, player):
        tops = [(self.payoff[player][-1], "payoff", self.payoff[player])]
        tops += [(card, "hand", self.hand[player]) for card in self.hand[player]]
        return tops + [
            (pile[-1], name, pile) for name, pile in self.side.items() if pile and name[0] == player
        ]

    def take_turn(self, player):
        while not self.over:
            if self.random.random() < self.foul_rate:
                self.cheat(player)
            plays = [
                (*source, place)
                for source in self.sources(player)
                for place, stack in self.centre.items()
                if self.fits(source[0], stack)
            ]
            if plays:
                self.play(player, *plays[0])
                continue
            card, place = self.hand[player].pop(), f"{player}{self.random.randint(1, 4)}"
            self.side[place].append(card)
            self.happen(f"move {player} {card} hand {place}", f"discard {player} {card}")
            self.turn = OTHER[player]
            self.draw(self.turn)
            return

    def play(self, player, card, source, pile, place):
        pile.pop(pile.index(card) if source == "hand" else -1)
        self.centre[place].append(card)
        self.happen(f"move {player} {card} {source} {place}", f"play {player} {card}")
        if len(self.centre[place]) == self.height:
            heap = self.aside if self.rules.get("empty-stock") == "reshuffle" else self.stock
            heap[:0], self.centre[place] = self.random.sample(self.centre[place], self.height), []
        if not self.payoff[player]:
            self.over = True
            self.expected.append(f"game_over {player}")
        elif source == "payoff":
            self.happen(f"turn {player} {pile[-1]} payoff")
        elif not self.hand[player]:
            self.draw(player)

    def draw(self, player):
        wanted = 5 - len(self.hand[player])
        if wanted >= len(self.stock):
            self.stock[:0], self.aside = self.aside, []
        if wanted > len(self.stock):
            self.over = True
            self.expected.append("game_over")
        else:
            self.hand[player] += [self.stock.pop() for _ in range(wanted)]

    def cheat(self, player):
        other = OTHER[player]
        card, source, _ = self.random.choice(self.sources(player))
        fouls = [
            (player, card, source, c, "rank") for c, heap in self.centre.items() if not self.fits(card, heap)
        ]
        if any(call.startswith("discard") for call in self.expected):
            fouls.append((other, self.payoff[other][-1], "payoff", "C1", "out-of-turn"))
        rule = {"hand": "too-many-stacks", "payoff": "payoff-to-side"}.get(source, "side-to-side")
        fouls.append((player, card, source, f"{player}5", rule))
        self.foul(*self.random.choice(fouls))
