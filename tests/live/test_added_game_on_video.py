"""The Crazy Eights of docs/adding-a-game.md is followed on composited video."""

import cardref
from datasets.games import RenderedGame, Settings
from datasets.games.laid_cards import DECK, LaidPile
from datasets.games.motion import Pose
from datasets.games.rendered_game import SCRIPTS
from datasets.games.stage import Stage
from datasets.games.variations import CARD_FOULS
from tests.referee.installing import crazy_eights  # noqa: F401

HANDS = "9H 8S 2D JD 5C", "4H 7S JC QS 6S"
STOCK = "9C KD 3D"
# Every card fits but the 7♠.
PLAY = "A 9H, B 4H, A 8S, B draws, B KD, A 2D, B 7S, B takes-back, B draws, B 3D, A JD, B JC, A 5C"


def play_eights(settings):
    """Each hand lies face down before its player, and a card is played from it."""
    stage = Stage(settings, 0, "hand")
    pile, stock = LaidPile("C1", Pose(0.6, 0), 0.05), LaidPile("stock", Pose(-0.6, 0), 0.012)
    stage.centre, stage.other_piles = [pile], [stock, *(seat.reserve for seat in stage.seats)]
    for seat, hand in zip(stage.seats, HANDS, strict=True):
        seat.reserve.spot = seat.place(0.3, stage.row_distance + 0.4)
        stage.lay(seat.reserve, hand.split())
    used = " ".join([*HANDS, STOCK]).split()
    stage.lay(stock, [name for name in DECK if name not in used] + STOCK.split()[::-1])
    stage.dealt_at = 0.5
    stage.wait(stage.move(stage.seats[1].hand, stock, pile, 1.5))
    for player, what in map(str.split, PLAY.split(",")):
        seat = stage.seats["AB".index(player)]
        hand, held, start = seat.hand, seat.reserve, stage.free_at + 0.1
        if what == "draws":
            stage.note(hand.move(stock, held, start, face_up=False), f"draw {player}")
        elif what == "takes-back":
            landed = hand.move(pile, held, start + 0.7, face_up=False)
            stage.note(landed, f"move {player} {held.pieces[-1].name} C1 hand")
        else:
            held.pieces.sort(key=lambda piece: piece.name == what)
            stage.move(hand, held, pile, start)
    stage.first_round_ends = stage.free_at
    return stage


def gist(judgement):
    return [(verdict.kind, verdict.player, verdict.card, verdict.rule) for verdict in judgement.verdicts]


def test_it_is_followed_from_the_starter_to_the_winner(crazy_eights, monkeypatch):  # noqa: F811
    monkeypatch.setitem(SCRIPTS, "crazy-eights", play_eights)
    monkeypatch.setitem(CARD_FOULS, "crazy-eights", ())
    game = RenderedGame(Settings(seed=8, game="crazy-eights", pace=1.0, fps=15))
    truth = cardref.judge(game.record)
    assert {kind for kind, *_ in gist(truth)} == {"play", "draw", "illegal", "take_back", "game_over"}

    table = cardref.Table("crazy-eights")
    for frame in game.frames():
        table.update(frame.image(), frame.t)
    table.finish()
    assert gist(table.judgement) == gist(truth)
