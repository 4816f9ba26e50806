"""A small neural network that turns a few measures into chances."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vision.arrays import Numbers

#: By name. Each is clipped to between -1 and 1, so that no table is far from the lessons.
Measures = dict[str, float]


class Classifier(NamedTuple):
    """One hidden layer. The last row of each matrix is its bias."""

    names: tuple[str, ...]
    hidden: Numbers
    output: Numbers

    @classmethod
    def of(cls, saved: Mapping[str, Sequence[Any]]) -> "Classifier":
        return cls(tuple(saved["names"]), np.array(saved["hidden"]), np.array(saved["output"]))

    def chances(self, measures: Measures) -> list[float]:
        """One for each class."""
        inputs = np.array([*(measures[name] for name in self.names), 1.0]).clip(-1, 1)
        powers = np.exp(np.tanh(inputs @ self.hidden) @ self.output[:-1] + self.output[-1])
        return list((powers / powers.sum()).tolist())
