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


def fit(
    choices: Sequence[Choice], start: Numbers, spread: float | Numbers, signs: Numbers | None = None
) -> Numbers:
    """By Newton's method: the weights near `start` that make each choice's right rows likeliest.

    No weight goes to the other side of 0 from its sign.
    """
    signs = np.zeros(len(start)) if signs is None else signs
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
        is_stuck = (np.abs(weights) < 1e-3) & (signs * slope > 0)
        curve = spreads.T @ spreads + np.diag(1 / np.square(spread) + 1e9 * is_stuck)
        step = np.linalg.solve(curve, slope)
        step = np.where(signs * (weights - step) < 0, weights, step)
        while (tried := judge(weights - step))[0] > loss and np.abs(step).max() > 1e-3:
            step /= 2
        weights, gain, (loss, shares, right) = weights - step, loss - tried[0], tried
        if gain < 1e-3 * abs(loss):
            break
    return weights
