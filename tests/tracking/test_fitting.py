"""The fit of weights to choices, and the classifiers as they are saved."""

import numpy as np
import pytest

from benchmarks.choices import Choice, fit
from vision.classifier import Classifier


def test_a_weight_follows_the_right_choices_but_not_past_its_sign():
    choices = [Choice(np.array([[1.0, 1.0], [0.0, 0.0]]), np.array([True, False]), np.zeros(2))] * 50
    start = np.array([-0.5, -0.5])
    assert (fit(choices, start, 1.0) > 0.5).all()
    free, bound = fit(choices, start, 1.0, signs=np.array([0, -1]))
    assert free > 1 and bound == pytest.approx(0, abs=0.01)


def test_a_classifier_takes_its_measures_by_name_and_clips_them():
    saved = {"names": ["a", "b"], "hidden": [[1], [0], [0]], "output": [[0, 2], [0, 0]]}
    chances = Classifier.of(saved).chances({"b": 0, "a": 50})
    assert chances[1] == pytest.approx(1 / (1 + np.exp(-2 * np.tanh(1))))
    assert sum(chances) == pytest.approx(1)
