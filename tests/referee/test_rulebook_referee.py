"""A game that has only a rulebook: Crazy Eights, with a stock and a declared suit."""

import random
from enum import StrEnum
from typing import NamedTuple

import pytest

import cardref
from cardref import BadRecord
from referee.cards import SEATS, Player, Rank
from referee.game import Game, Layout
from referee.games import GAMES
from referee.rejudging import Rejudge
from referee.rulebook import ActionKind, Rulebook, Ruling
from referee.verdicts import Rule
from tests.referee.stories import calls, standing
from tests.referee.test_random_games import nonsense


class EightsFoul(StrEnum):
    NO_MATCH = "no-match"


class Hands(NamedTuple):
    held: tuple[int, ...] | None
    turn: Player | None = None
    suit: str = ""


class Eights(Rulebook):
    def begin(self, piles, joined, cards=None):
        return Hands(tuple(cards) if cards else None if joined else (5, 5, 5))

    def held(self, state):
        return state.held

    def due(self, position):
        return [(ActionKind.PLAY, position.state.turn)]

    def given(self, state, player, cards):
        seats = self.layout.players
        return state.held and tuple(n + cards * (s is player) for s, n in zip(seats, state.held, strict=True))

    def land(self, piles, state, land):
        if land.target.owner:
            return None
        if not land.source.owner:
            return Ruling(ActionKind.PLAY, state)
        card, top = land.card.card, piles[0][-1].card if piles[0] else None
        after = Hands(self.given(state, land.player, -1), self.layout.clockwise(land.player)[1])
        if state.turn not in (None, land.player):
            return Ruling(ActionKind.FOUL, after, Rule.OUT_OF_TURN, disputed=True)
        suit = state.suit or (top and top.rank is not Rank.EIGHT and top.suit)
        if card and top and suit and card.rank not in (Rank.EIGHT, top.rank) and card.suit != suit:
            return Ruling(ActionKind.FOUL, after, EightsFoul.NO_MATCH, disputed=True)
        return Ruling(ActionKind.PLAY, after, ends_play=0 in (after.held or ()))

    def pull(self, piles, state, pull):
        after = state._replace(held=self.given(state, pull.player, 1))
        if state.turn not in (None, pull.player):
            return Ruling(ActionKind.FOUL, after, Rule.OUT_OF_TURN)
        return Ruling(ActionKind.DRAW, after)

    def announce(self, piles, state, announce):
        return Ruling(ActionKind.DECLARE, state._replace(suit=announce.word[0].upper()))


LAYOUT = Layout(1, 0, False, (), "hand", decks=1, slaps=False, players=SEATS[:3], stock=True)
EIGHTS = Game(
    "eights",
    "Crazy Eights",
    (),
    lambda rules: LAYOUT,
    fouls={EightsFoul.NO_MATCH: "Neither the suit nor the rank", Rule.OUT_OF_TURN: "Out of turn"},
    rulebook=Eights,
)
BEGUN = "game eights\n1 move A 5H stock C1\n1.5 move A 7H hand C1\n"


@pytest.fixture(autouse=True)
def added(monkeypatch):
    monkeypatch.setitem(GAMES, "eights", EIGHTS)


def test_a_declared_suit_must_be_followed():
    story = "2 move B 8C hand C1\n3 declare B spades\n4 draw D\n5 move D 2C hand C1"
    assert calls(BEGUN, story) == ["play B 8C", "declare B", "draw D", "illegal D 2C no-match"]
    foul = cardref.judge(BEGUN + story).verdicts[-1]
    assert foul.sentence({"D": "Di"}) == "Di's 2♣ is a foul: neither the suit nor the rank."


def test_a_card_that_goes_back_restores_the_turn_and_the_counts():
    story = "2 move B 2C hand C1\n3 move B 2C C1 hand\n4 draw B"
    assert calls(BEGUN, story) == ["illegal B 2C no-match", "take_back B 2C", "draw B"]
    now = standing(BEGUN, story)
    assert (now.turn, [each["cards"] for each in now.counts.values()]) == ("B", [4, 6, 5])


def test_drawing_out_of_turn_and_taking_a_fair_card_back_are_fouls():
    assert calls(BEGUN, "2 draw D") == ["illegal D out-of-turn"]
    assert calls(BEGUN, "2 move A 7H C1 hand") == ["illegal A 7H no-take-back"]


def test_the_move_that_ends_play_wins_unless_it_is_a_foul():
    head = BEGUN.replace("\n", "\ncards 5 1 5\n", 1)
    assert calls(head, "2 move B 2H hand C1") == ["play B 2H", "game_over B"]
    assert calls(head, "2 move B 2C hand C1") == ["illegal B 2C no-match"]


@pytest.mark.parametrize("gap", ["2 blind 3", "2 move B 2H hand C1 ?", "2 see C1 9H"])
def test_no_foul_rests_on_a_turn_that_may_have_been_missed(gap):
    head = BEGUN.replace("\n", "\nsource camera\n", 1)
    assert calls(head, gap, "4 move A 3H hand C1", since=4) == ["play A 3H"]
    assert standing(head, gap).why_uncounted


def test_what_the_game_lacks_is_refused():
    with pytest.raises(BadRecord, match="no slap"):
        cardref.judge(BEGUN + "2 slap B C1")


@pytest.mark.parametrize("seed", range(20))
def test_any_log_of_it_is_judged_and_judged_again_alike(seed):
    terms = ("eights", {}, *nonsense(random.Random(seed), 60))
    judged = cardref.judge(cardref.Record(*terms, camera=True))
    assert Rejudge()(*terms) == judged
    assert all(verdict.sentence() for verdict in judged.verdicts)


@pytest.mark.parametrize("game", ["spit", "spite-and-malice", "speed", "snap"])
def test_the_built_in_games_pass_over_draws_and_words(game):
    assert calls(f"game {game}\n2 draw A\n3 declare B snap") == []
