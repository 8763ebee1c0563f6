"""Which texts to label next, and which labels to check."""

import numpy as np

from rulemill.core.classify.descent import Lessons
from rulemill.core.classify.pool import Pool

CANDIDATES = 400
NEAR_DUPLICATE = 0.9
"""The cosine of character n-grams from which two texts say the same."""
QUICK_READ = 100
"""Up to this many words, deciding takes longer than reading."""
P = dict(doubt=1.0, rare=0.5, power=2, cover=1.0)


def reading_times(pool: Pool) -> np.ndarray:
    """The time to label each text, in units of a short one."""
    return np.maximum(np.diff(pool.corpus.text_bounds) / QUICK_READ, 1)


def doubts(beliefs: np.ndarray, multiple: bool) -> np.ndarray:
    """From 0 (sure) to 1 (torn between two answers)."""
    if beliefs.shape[1] < 2 and not multiple:
        return np.ones(len(beliefs))
    if multiple:
        return 2 * np.minimum(beliefs, 1 - beliefs).max(axis=1, initial=0)
    second, first = np.partition(beliefs, -2, axis=1)[:, -2:].T
    return 1 - first + second


def choose_texts(
    pool: Pool,
    open_rows: np.ndarray,
    beliefs: np.ndarray,
    answers: Lessons,
    scale: np.ndarray,
    multiple: bool,
    n: int,
) -> list[int]:
    """Greedily, the doubtful text that is most like other doubtful texts and least like those chosen before it."""
    worth = doubts(beliefs, multiple) ** P["doubt"] + 1e-6
    if beliefs.size:
        worth *= beliefs @ (1 + answers.targets.sum(axis=0)) ** -P["rare"] / (beliefs.sum(axis=1) + 1e-9) + 1e-9
    times = reading_times(pool)[open_rows]
    best = np.argsort(-worth / times, kind="stable")[: max(CANDIDATES, 3 * n)]
    rows, worth, times = open_rows[best], worth[best], times[best]
    features = pool.features.take(rows)
    characters = pool.space.blocks[1]
    wording = features.kernel(characters)
    dense = features.dense * np.sqrt(scale[features.sparse.shape[1] :])
    likeness = dense @ dense.T + scale[: features.sparse.shape[1]].max(initial=0) * wording
    likeness = np.maximum(likeness / (likeness.diagonal().max(initial=0) + 1e-9), 0) ** P["power"]
    left = np.ones(len(rows))
    chosen: list[int] = []
    fresh = np.ones(len(rows))
    for _ in range(min(n, len(rows))):
        gain = (worth * left * (likeness @ (worth * left)) ** P["cover"] / times + 1e-12) * fresh
        place = int(gain.argmax())
        chosen.append(int(rows[place]))
        left *= 1 - np.minimum(likeness[place] ** (1 / P["power"]), 1)
        fresh[(wording[place] > NEAR_DUPLICATE) & (fresh > 0)] = 1e-20
        fresh[place] = -1
    return chosen


def suspect_rows(answers: Lessons, held_out: np.ndarray, multiple: bool) -> np.ndarray:
    """Rows whose label a model that had not seen it finds far less likely than another answer, least likely first."""
    if multiple:
        belief = np.where(answers.targets > 0, held_out, 1 - held_out).min(axis=1, initial=1)
        rival = 1 - belief
    else:
        belief, rival = (held_out * answers.targets).sum(axis=1), held_out.max(axis=1)
    doubtful = np.flatnonzero((rival > 0.6) & (belief < 0.15))
    return answers.rows[doubtful[np.argsort(belief[doubtful] - rival[doubtful], kind="stable")]]
