"""Games of three to six, in every account of them."""

import csv
import io
import itertools

import cv2
import numpy as np
import pytest

from cardref.exports.documents import as_csv
from cardref.exports.movies import Annotator
from cardref.exports.report import report
from cardref.highlights.films import footage_of
from cardref.highlights.finish_film import slap_scenes
from cardref.reviews.summary import summarise
from cardref.saved.statistics import statistics_of
from referee.cards import A, B, Player
from referee.corrections import SettleSlap
from tests.live.scripted import felt
from tests.review.saving import FAMILY, party
from vision.drawing.marking import PLAYER_COLOURS

D, E = Player.D, Player.E
# What is left of linear RGB with no long, medium or short cones (Machado, Oliveira and Fernandes, 2009).
DICHROMACIES = (
    ((0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)),
    ((0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)),
    ((1.256, -0.077, -0.179), (-0.078, 0.931, 0.148), (0.005, 0.691, 0.304)),
)


def scenes_of(game, upright=False):
    slap = next(verdict for verdict in game.judgement.verdicts if verdict.kind == "slap")
    footage = footage_of(game, None, "gif", upright)
    return list(slap_scenes(footage, slap)), footage.screen


def shows(picture, player):
    return (np.abs(picture.astype(int) - PLAYER_COLOURS[player]).max(axis=2) < 25).any()


@pytest.mark.parametrize("sight", [np.eye(3), *DICHROMACIES])
def test_colour_blind_people_can_tell_any_two_players_apart(sight):
    light = (np.array([*PLAYER_COLOURS.values()])[:, ::-1] / 255) ** 2.2
    seen = cv2.cvtColor(np.clip(light @ np.transpose(sight), 0, 1).astype("f4")[None], cv2.COLOR_LRGB2Lab)[0]
    assert min(np.linalg.norm(one - other) for one, other in itertools.combinations(seen, 2)) > 25


def test_everyone_who_slapped_has_a_reaction_time_and_a_place_in_the_exports(library, video):
    game = party(library, video)
    figures = statistics_of(game.state).whole.players
    reactions = {seat: each.reaction_seconds for seat, each in figures.items()}
    assert reactions == pytest.approx({E: 0.4, D: 0.425, B: 0.435, A: 0.445}, abs=0.006)
    assert [each.piles_won for each in figures.values()] == [0, 0, 0, 1]
    won = next(row for row in csv.DictReader(io.StringIO(as_csv(game))) if row["kind"] == "pile_won")
    assert [won[name] for name in ("name", "cards_a", "cards_d", "cards_e", "cards_f")] == [
        "Dee",
        "12",
        "13",
        "15",
        "",
    ]
    page = report(game)
    assert all(f'<th scope="col" data-player="{seat}">{FAMILY[seat]}</th>' in page for seat in figures)
    assert "Cy</b> and <b" in page and ">Eve<" not in page
    assert summarise(game).rules.startswith("Snap, for 4 players. What may be slapped")


@pytest.mark.parametrize(("players", "upright"), [(3, False), (5, True), (6, False)])
def test_a_photo_finish_shows_every_hand_in_order(library, video, players, upright):
    game = party(library, video, players)
    scenes, screen = scenes_of(game, upright)
    order, last = list(reversed(game.settings.players)), scenes[-1].billing
    assert list(dict.fromkeys(seat for scene in scenes[:-1] for seat in scene.billing.lit)) == order
    assert [last.notes[seat] for seat in order[:3]] == ["first", "2nd +25 ms", "3rd +35 ms"]
    assert (list(last.reactions), last.reactions[order[0]]) == (order, "Reaction: 0.40 s")
    Annotator(game).draw(marked := felt((360, 640)), 1)
    assert all(shows(screen.show(scenes[0]), seat) and shows(marked, seat) for seat in order)


def test_a_close_slap_shows_no_order_and_once_settled_only_the_players_word(library, video):
    def claims(scenes):
        billings = [scene.billing for scene in scenes]
        words = " ".join(f"{each.subheading} {each.sentence}" for each in billings)
        return any(each.notes or each.scores or each.reactions for each in billings) or " ms" in words

    game = party(library, video, lead=0.004)
    scenes, _ = scenes_of(game)
    assert (claims(scenes), any(scene.billing.lit for scene in scenes)) == (False, False)
    assert scenes[-1].billing.subheading == "Too close to call"

    slap = next(verdict for verdict in game.judgement.verdicts if verdict.kind == "slap")
    game.correct(SettleSlap(slap.events[0], D))
    scenes, _ = scenes_of(game)
    assert (claims(scenes), [scene.billing.lit for scene in scenes if scene.billing.lit]) == (False, [(D,)])
    assert "settled" in scenes[-1].billing.sentence
