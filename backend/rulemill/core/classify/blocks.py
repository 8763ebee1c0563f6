"""How much words, characters and each view of the encoder count in one project."""

import numpy as np

from rulemill.core.classify.descent import Lessons
from rulemill.core.classify.features import Features

USUAL_WEIGHTS = np.array([0.15, 0.25, 0.5, 0.1])
USUAL_NOISE = 0.3
HABIT = 5.0
"""How many texts' worth of evidence the usual weights count for."""
ROUNDS = 5
MOST_TEXTS, MOST_TERMS = 400, 500_000


def block_weights(pool: Features, answers: Lessons, blocks: list[slice]) -> np.ndarray:
    """Weights that sum to 1 and make the labels most likely under a Gaussian process, by MacKay's updates.

    Only the first answers are used: as many as are quick to compare with each other.
    """
    terms = np.diff(pool.sparse.indptr)[answers.rows[:MOST_TEXTS]]
    answers = answers.take(np.flatnonzero(terms.cumsum() <= MOST_TERMS))
    features, targets = pool.take(answers.rows), answers.targets
    usual = np.append(USUAL_WEIGHTS * [block.stop > block.start for block in blocks], USUAL_NOISE)
    weights = usual
    residuals = targets - targets.mean(axis=0) if len(targets) else targets
    if residuals.any():
        kernels = [*(features.cosines(block) for block in blocks), np.eye(len(features))]
        # Label columns are far from independent, so only a few of them count.
        columns = min(max(targets.shape[1] - 1, 1), 4)
        for _ in range(ROUNDS):
            inverse = np.linalg.inv(sum(w * kernel for w, kernel in zip(weights, kernels, strict=True)) + 0.05)
            duals = inverse @ residuals
            found = np.array([np.vdot(duals, kernel @ duals) for kernel in kernels]) / np.vdot(duals, residuals)
            expected = np.array([np.vdot(inverse, kernel) for kernel in kernels])
            evidence = columns * weights * found * len(features) + HABIT * usual
            weights = evidence / (columns * expected + HABIT)
            weights *= usual.sum() / weights.sum()
    return weights[:-1] / max(weights[:-1].sum(), 1e-9)
