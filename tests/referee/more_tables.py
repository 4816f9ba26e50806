"""Whole games of Speed and of the slapping games, as `tables` has for the others."""

from tests.referee.tables import DECK, RANKS, PlayedGame, rank


class SpeedGame(PlayedGame):
    def __init__(self, seed, rules=None, *, foul_rate=0.0):
        super().__init__(seed, "speed", rules or {}, foul_rate)
        deck = self.random.sample(DECK, len(DECK))
        self.cards = {"A": deck[:20], "B": deck[20:40]}  # the first five are the hand
        self.side, self.centre = deck[40:], {"C1": [], "C2": []}
        for _ in range(150):
            tries = [(p, card, pile) for p in "AB" for card in self.cards[p][:5] for pile in self.centre]
            plays = [each for each in tries if self.fits(*each[1:])]
            if not plays:
                self.spit()
                continue
            if self.random.random() < foul_rate and (wrong := [each for each in tries if each not in plays]):
                player, card, pile = self.random.choice(wrong)
                self.foul(player, card, "hand", pile, "rank")
            player, card, pile = self.random.choice(plays)
            self.cards[player].remove(card)
            self.centre[pile].append(card)
            self.happen(f"move {player} {card} hand {pile}", f"play {player} {card}")
            if not self.cards[player]:
                self.expected.append(f"game_over {player}")
                return

    def fits(self, card, pile):
        steps = (0, 1, 12) if self.rules.get("equal-rank") == "on" else (1, 12)
        return bool(self.centre[pile]) and (rank(card) - rank(self.centre[pile][-1])) % 13 in steps

    def spit(self):
        if not self.side:
            used = self.centre["C1"] + self.centre["C2"]
            self.random.shuffle(used)
            odd = len(used) % 2
            self.side, self.centre = used[odd:], {"C1": used[:odd], "C2": []}
        for player, pile, after in (("A", "C2", 2), ("B", "C1", 0.05)):
            self.centre[pile].append(card := self.side.pop())
            self.happen(f"move {player} {card} spit {pile}", f"spit {player} {card}", after=after)


class SlappingGame(PlayedGame):
    """Its fouls are `plain` if a camera can be sure of them: each pile is taken, and nobody is nearly out."""

    def __init__(self, seed, rules, *, foul_rate=0.0, plain=False):
        super().__init__(seed, "ratscrew", rules, foul_rate)
        self.plain = plain
        self.seats = "ABDEFG"[: int(rules["players"])]
        self.size = self.random.choice([20, 20, 51, 52, 54, 104])
        deck = self.random.sample(DECK * (1 + (self.size > 54)) + ["JK"] * 2 * (self.size != 52), self.size)
        cuts = [0, *sorted(self.random.sample(range(1, self.size), len(self.seats) - 1)), self.size]
        self.cards = {seat: deck[cuts[n] : cuts[n + 1]] for n, seat in enumerate(self.seats)}
        self.head.append(f"cards {self.counts()}")
        self.out = ""
        self.start_pile(self.random.choice(self.seats))
        while len(self.lines) < 80 and self.size not in map(len, self.cards.values()):
            if self.matches() and self.random.random() < 0.8:
                self.race()
            elif self.turn is None:
                self.take(self.challenger or self.turner)
            elif self.pile and self.random.random() < foul_rate and self.may_cheat():
                self.cheat()
            else:
                self.flip(self.turn)

    def may_cheat(self):
        return not self.plain or min(map(len, self.cards.values())) > 7

    def counts(self):
        return " ".join(str(len(cards)) for cards in self.cards.values())

    def start_pile(self, player):
        self.pile, self.burned, self.turn = [], [], player
        self.chances = self.challenger = self.turner = None

    def after(self, player):
        before, _, behind = self.seats.partition(player)
        return behind + before + player

    def pass_turn(self, player):
        alone = self.rules["out-of-cards"] == "last-chance"
        barred = self.challenger or (None if alone else self.turner)
        self.turn = next((seat for seat in self.after(player) if self.cards[seat] and seat != barred), None)

    def matches(self):
        ranks = "".join("*" if card == "JK" else card[0] for card in self.pile)
        runs = [RANKS[n] + RANKS[n + 1] + RANKS[(n + 2) % 13] for n in range(12)]
        found = {
            "doubles": len(ranks) > 1 and ranks[-1] == ranks[-2],
            "sandwiches": len(ranks) > 2 and ranks[-1] == ranks[-3],
            "jacks": ranks.endswith("J"),
            "jokers": ranks.endswith("*"),
            "marriages": ranks[-2:] in ("KQ", "QK"),
            "top-bottom": len(ranks) > 1 and ranks[-1] == ranks[0],
            "tens": "".join(sorted(ranks[-2:])) in ("9A", "28", "37", "46", "55"),
            "runs": ranks[-3:] in runs or ranks[-3:][::-1] in runs,
        }
        return any(found[name] for name in self.rules["slaps"].split(","))

    def flip(self, player):
        self.pile.append(card := self.cards[player].pop(0))
        self.happen(f"move {player} {card} hand C1", f"play {player} {card}")
        self.turner = player
        if self.rules["challenges"] == "on" and card != "JK" and card[0] in "JQKA":
            self.challenger, self.chances = player, "JQKA".index(card[0]) + 1
        elif self.chances == 1:
            self.turn = None
            return
        elif self.chances:
            self.chances -= 1
            if self.cards[player]:
                return
        self.pass_turn(player)

    def race(self):
        hands = self.random.sample(self.seats, self.random.randint(1, len(self.seats)))
        winner, top = next((hand for hand in hands if hand not in self.out), None), self.pile[-1]
        for hand in hands:
            said = [f"slap {hand} {top}", *self.win(hand)] if hand == winner else []
            self.happen(f"slap {hand} C1", *said, after=0.1)
        if winner and (self.plain or self.random.random() < 0.7):
            self.happen(f"take {winner} C1")

    def take(self, player):
        if self.random.random() < self.foul_rate and not self.plain:
            thief = self.random.choice(self.after(player)[:-1])
            self.happen(f"take {thief} C1", f"illegal {thief} not-your-pile")
        self.happen(f"take {player} C1", *self.win(player))

    def win(self, player):
        self.cards[player] += self.burned + self.pile
        self.start_pile(player)
        if self.rules["out-of-cards"] == "last-chance":
            self.out = [seat for seat in self.seats if not self.cards[seat]]
        won = f"pile_won {player} {self.counts()}"
        return [won, f"game_over {player}"] if len(self.cards[player]) == self.size else [won]

    def cheat(self):
        player = self.random.choice(self.seats)
        if player != self.turn and self.cards[player] and self.random.random() < 0.5:
            self.foul(player, self.cards[player][0], "hand", "C1", "out-of-turn")
        elif player in self.out:
            self.happen(f"slap {player} C1")
        elif not self.matches():
            self.happen(f"slap {player} C1", f"illegal {player} false-slap")
            self.pay(player)

    def pay(self, player):
        cost = int(self.rules["burn"])
        lost, self.cards[player] = self.cards[player][:cost], self.cards[player][cost:]
        if self.rules["penalty"] == "burn":
            self.burned += lost
        elif self.turner != player:
            self.cards[self.turner] += lost
        else:
            self.cards[next(seat for seat in self.after(player) if seat not in self.out)] += lost
        if not self.cards[self.turn]:
            self.pass_turn(self.turn)
