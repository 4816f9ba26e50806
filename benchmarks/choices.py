"""Fits weights to choices among alternatives, so that the right ones score best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vision.arrays import Numbers

# Some truths cannot be seen, or name the seats otherwise. So no choice counts as less likely than this.
UNTEACHABLE = 0.02


class Choice(NamedTuple):
    rows: Numbers  # of features, one for each alternative
    is_right: Numbers
    handicaps: Numbers  # added to their scores


def fit(choices: Sequence[Choice], start: Numbers, spread: float | Numbers) -> Numbers:
    """By Newton's method: the weights near `start` that make each choice's right rows likeliest."""
    rows, is_right, handicaps = (np.concatenate(parts) for parts in zip(*choices, strict=True))
    rows, sizes = rows.astype(np.float32), [len(choice.rows) for choice in choices]
    firsts = np.cumsum([0, *sizes[:-1]])

    def judge(weights: Numbers) -> tuple[float, Numbers, Numbers]:
        scores = rows @ weights.astype(np.float32) + handicaps
        powers = np.exp(scores - np.repeat(np.maximum.reduceat(scores, firsts), sizes))
        shares = powers / np.repeat(np.add.reduceat(powers, firsts), sizes)
        right = np.add.reduceat(shares * is_right, firsts)
        loss = float(np.sum(((weights - start) / spread) ** 2) / 2 - np.log(right + UNTEACHABLE).sum())
        return loss, shares, right

    weights, (loss, shares, right) = start, judge(start)
    for _ in range(30):
        pulls = shares * (np.repeat(right, sizes) - is_right) / np.repeat(right + UNTEACHABLE, sizes)
        slope = pulls.astype(np.float32) @ rows + (weights - start) / spread**2
        means = np.add.reduceat(rows * shares[:, None].astype(np.float32), firsts)
        counts = np.flatnonzero(shares > 1e-3)
        spreads = (rows[counts] - means[np.searchsorted(firsts, counts, "right") - 1]) * shares[
            counts, None
        ] ** 0.5
        step = np.linalg.solve(spreads.T @ spreads + np.eye(len(weights)) / spread**2, slope)
        while (tried := judge(weights - step))[0] > loss and np.abs(step).max() > 1e-3:
            step /= 2
        weights, gain, (loss, shares, right) = weights - step, loss - tried[0], tried
        if gain < 1e-3 * abs(loss):
            break
    return weights
