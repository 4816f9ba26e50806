import cv2
import numpy as np
import pytest

from datasets.art import Art
from datasets.hand_pictures import adorned, random_arm
from datasets.layouts import column_poses
from datasets.packs import Pack
from datasets.sprites import filled, rounded
from datasets.tabletop import Tabletop


def bare_stage(seed=0):
    return Tabletop(np.random.default_rng(seed), filled(384, 384, (50, 100, 30)), card_height=96, tilt=0)


def uncovered(stage):
    return [(stage.card_owners == card.number).sum() / card.area for card in stage.cards]


def test_a_card_with_a_coin_on_it_is_still_the_top_card():
    stage = bare_stage()
    stage.lay_card(Pack(Art(), stage.rng).face(), "face", (0, 0), 0)
    stage.decorate(rounded(filled(64, 64, (255, 0, 0)), 30), (0, 0), 0, 0.4, lift=0.02)
    assert stage.image[192, 192].tolist() == [255, 0, 0]
    assert uncovered(stage) == [1]


def test_a_half_size_card_covers_the_outline_that_it_is_labelled_with():
    stage = bare_stage()
    stage.lay_card(Pack(Art(), stage.rng).back, None, (0.3, -0.2), 1)
    (card,) = stage.cards
    assert card.area == pytest.approx(cv2.contourArea(card.corners.astype(np.float32)), rel=0.06)
    assert np.argwhere(stage.owners).mean(axis=0)[::-1] == pytest.approx(card.corners.mean(axis=0), abs=1)


def test_only_the_last_card_of_a_patience_column_is_on_top():
    stage = bare_stage()
    back = Pack(Art(), stage.rng).back
    for pose in column_poses(stage.rng, (0, 1), 0, hidden=3, shown=4):
        stage.lay_card(back, None, *pose)
    *under, top = uncovered(stage)
    assert (len(under), top) == (6, 1)
    assert max(under) < 0.6


@pytest.mark.parametrize("seed", range(4))
def test_fingertips_follow_a_hand_that_is_bent_or_mirrored(seed):
    rng = np.random.default_rng(seed)
    bent = adorned(rng, random_arm(Art(), rng, pose="point"))
    for arm in (bent, bent.mirrored()):
        solid = np.argwhere(arm.image[..., 3] > 128)[:, ::-1]
        assert np.linalg.norm(solid - arm.fingertips, axis=1).min() < 3
        assert solid[:, 1].min() > arm.fingertips[1] - 4


def test_a_thing_that_is_not_cut_out_is_refused_by_name(tmp_path):
    for folder in ("decks", "things"):
        (tmp_path / folder).mkdir()
    cv2.imwrite(str(tmp_path / "things" / "mug.png"), filled(20, 20, (9, 9, 9)))
    with pytest.raises(ValueError, match=r"mug\.png is not a cut-out"):
        _ = Art(tmp_path).things
