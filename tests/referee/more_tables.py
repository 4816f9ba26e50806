"""Whole games of Speed and of the slapping games, as `tables` has for the others."""

from tests.referee.tables import DECK, OTHER, PlayedGame, rank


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
    def __init__(self, seed, rules, *, foul_rate=0.0):
        super().__init__(seed, "ratscrew", rules, foul_rate)
        deck, share = self.random.sample(DECK, len(DECK)), self.random.choice([5, 26])
        self.head.append(f"cards {share} {52 - share}")
        self.cards = {"A": deck[:share], "B": deck[share:]}
        self.pile, self.burned, self.chances = [], [], None
        self.turn = self.random.choice("AB")
        while len(self.lines) < 60 and not any(len(cards) == 52 for cards in self.cards.values()):
            if self.matches() and self.random.random() < 0.8:
                self.slap(self.random.choice("AB"))
            elif self.chances == 0 or not self.cards[self.turn]:
                self.happen(f"take {OTHER[self.turn]} C1", *self.win(OTHER[self.turn]))
            elif self.pile and self.random.random() < foul_rate and min(map(len, self.cards.values())) > 7:
                self.cheat()
            else:
                self.flip(self.turn)

    def matches(self):
        ranks = "".join(card[0] for card in self.pile)
        found = {
            "doubles": len(ranks) > 1 and ranks[-1] == ranks[-2],
            "sandwiches": len(ranks) > 2 and ranks[-1] == ranks[-3],
            "jacks": ranks.endswith("J"),
            "marriages": ranks[-2:] in ("KQ", "QK"),
            "top-bottom": len(ranks) > 1 and ranks[-1] == ranks[0],
        }
        return any(found[name] for name in self.rules["slaps"].split(","))

    def flip(self, player):
        self.pile.append(card := self.cards[player].pop(0))
        self.happen(f"move {player} {card} hand C1", f"play {player} {card}")
        if self.rules["challenges"] == "on" and card[0] in "JQKA":
            self.turn, self.chances = OTHER[player], "JQKA".index(card[0]) + 1
        elif self.chances:
            self.chances -= 1
        else:
            self.turn = OTHER[player]

    def slap(self, player):
        top = self.pile[-1]
        self.happen(f"slap {player} C1", f"slap {player} {top}", *self.win(player), after=0.5)
        if self.random.random() < 0.5:
            self.happen(f"slap {OTHER[player]} C1", after=0.1)
        self.happen(f"take {player} C1")

    def win(self, player):
        self.cards[player] += self.burned + self.pile
        self.pile, self.burned, self.chances, self.turn = [], [], None, player
        won = f"pile_won {player} {len(self.cards['A'])} {len(self.cards['B'])}"
        return [won] if self.cards[OTHER[player]] else [won, f"game_over {player}"]

    def cheat(self):
        player = self.random.choice("AB")
        if player != self.turn and self.random.random() < 0.5:
            self.foul(player, self.cards[player][0], "hand", "C1", "out-of-turn")
        elif not self.matches():
            self.happen(f"slap {player} C1", f"illegal {player} false-slap")
            self.burned += [self.cards[player].pop(0) for _ in range(int(self.rules["burn"]))]
