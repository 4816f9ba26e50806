"""Plays a record through a game's rulebook alone, as the video search does."""

from cardref import Deal, Handle, Move, Slap, Take, Turn, TwoHands, read_record
from referee.games import find_game
from referee.games.spit.spit_rulebook import stockpile_sizes
from referee.rulebook import BothHands, Gather, Hit, Land, Landing, Lift, Lying

BACK = Lying(None, face_up=False)


class Replay:
    def __init__(self, record, *, joined=False):
        game = find_game(record.game)
        self.layout = game.layout(record.rules)
        self.book = game.rulebook(self.layout, game.rules(record.rules))
        self.cards, self.joined = record.cards, joined
        self.deal()

    def deal(self):
        self.piles = [() for _ in self.layout.zones]
        for zone in self.layout.zones:
            if zone.title == "payoff":
                self.piles[zone.number] = (BACK,) * self.book.deals(1)[0][-1]
        self.state = self.book.begin(self.piles, self.joined, self.cards)

    def zone(self, name, player):
        return self.layout.named.get(name) or self.layout.named[f"{player} {name}"]

    def hear(self, event):
        """The ruling, if the event is an action."""
        t, player = event.t, event.player
        match event:
            case Deal():
                self.lay_row(player, event.cards)
            case Turn():
                number = self.zone(event.pile, player).number
                self.piles[number] = (*self.piles[number][:-1], Lying(event.card, face_up=True))
            case Move():
                return self.move(event)
            case TwoHands():
                return self.act(BothHands(t, player))
            case Slap() | Take() | Handle():
                action = {Slap: Hit, Take: Gather, Handle: Lift}[type(event)]
                zone = self.zone(event.pile, player)
                ruling = self.act(action(t, player, zone))
                if ruling and ruling.clears:
                    self.piles[zone.number] = ()
                return ruling
        return None

    def lay_row(self, player, tops):
        if player == "A":
            self.deal()
        sizes = stockpile_sizes(self.cards["AB".index(player)] if self.cards else 26)
        for zone, size, top in zip(self.layout.rows[player], sizes, tops, strict=False):
            self.piles[zone.number] = (*[BACK] * (size - 1), Lying(top, face_up=True))

    def move(self, move):
        source, target = self.zone(move.source, move.player), self.zone(move.target, move.player)
        pile = list(self.piles[source.number])
        place = max(
            (n for n, lying in enumerate(pile) if move.card and lying.card == move.card),
            default=len(pile) - 1,
        )
        card = (pile.pop(place) if pile else BACK)._replace(card=move.card, face_up=True)
        self.piles[source.number] = tuple(pile)
        ruling = self.act(Land(move.t, move.player, card, source, target, buried=0 <= place < len(pile)))
        if ruling and not target.hidden:
            card = card._replace(landing=Landing(move.player, move.t, source, ruling.disputed, ruling.value))
            self.piles[target.number] = () if ruling.clears else (*self.piles[target.number], card)
        return ruling

    def act(self, action):
        ruling = self.book.apply(self, action)
        if ruling:
            hash(ruling.state)
            self.state = ruling.state
        return ruling

    def due(self):
        return [f"{kind} {player}" if player else str(kind) for kind, player in self.book.due(self)]


def replayed(*parts, joined=False):
    """The replay after a story, and the last ruling."""
    record = read_record("\n".join(parts))
    replay = Replay(record, joined=joined)
    return replay, [None, *map(replay.hear, record.events)][-1]


def calls_by_rulebook(record, verdicts):
    """Each foul, late card and card that goes back. The referee's counts start each round of Spit."""
    replay, calls = Replay(record), []
    for event in record.events:
        if ruling := replay.hear(event):
            calls += [(event.t, foul, player) for foul, player in ruling.earlier]
            calls += [(event.t, ruling.foul, event.player)] * bool(ruling.foul)
            calls += [(event.t, ruling.kind, None)] * (ruling.kind in ("late", "take_back"))
        if isinstance(event, Deal):
            continue
        for verdict in verdicts:
            if verdict.t == event.t and verdict.kind == "round_over" and verdict.cards:
                replay.cards = tuple(verdict.cards.values())
    return sorted(calls, key=_order)


def calls_by_referee(verdicts):
    calls = [(v.t, v.rule, v.player) for v in verdicts if v.kind == "illegal"]
    return sorted(
        calls + [(v.t, v.kind, None) for v in verdicts if v.kind in ("late", "take_back")], key=_order
    )


def _order(call):
    return call[0], str(call[1]), str(call[2])
