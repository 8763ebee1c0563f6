"""Which texts to label next, and which labels to check."""

import numpy as np

from rulemill.core.classify.blocks import USUAL_WEIGHTS
from rulemill.core.classify.descent import Lessons
from rulemill.core.learner.knowledge import Knowledge

CANDIDATES = 400
LABELLED_RIVALS = 200
NEAR_DUPLICATE = 0.85
"""The cosine of character n-grams from which two texts say the same."""
QUICK_READ = 100
"""Up to this many words, deciding takes longer than reading."""
RARITY_POWER = 0.25
SUSPECT_BELOW, RIVAL_ABOVE = 0.15, 0.6


def choose_texts(now: Knowledge, n: int, rng: np.random.Generator) -> list[int]:
    """Greedily, the doubtful text that is most like other doubtful texts, and least like those chosen before it."""
    pool = now.pool
    times = np.maximum(np.diff(pool.corpus.text_bounds) / QUICK_READ, 1)
    worth = _worth(now.leanings, now.answers.targets.sum(axis=0), now.multiple)
    shuffled = rng.permutation(np.flatnonzero(~pool.blank))
    ranked = shuffled[np.argsort(-(worth / times)[shuffled], kind="stable")]
    rows = _first_distinct(ranked[now.unlabelled[ranked]], pool.texts, max(CANDIDATES, 3 * n))
    # A labelled twin of a doubtful text is doubtful too, so only those need comparing.
    rivals = ranked[~now.unlabelled[ranked]][:LABELLED_RIVALS]

    _, characters, *views = pool.space.blocks
    wording = pool.features.take(np.append(rows, rivals)).cosines(characters)[: len(rows)]
    repeats = (wording[:, len(rows) :] > NEAR_DUPLICATE).any(axis=1)
    wording, features = wording[:, : len(rows)], pool.features.take(rows)
    shares = now.fit.block_weights if now.fit else USUAL_WEIGHTS
    likeness = shares[:2].sum() * wording + sum(map(np.multiply, shares[2:], map(features.cosines, views)))
    likeness = np.clip(likeness / (likeness.max(initial=0) + 1e-9), 0, 1)

    reach, left, chosen = likeness**2, worth[rows], np.zeros(0, int)
    for _ in range(min(n, len(rows))):
        gain = left * (reach @ left) / times[rows]
        # Repeats come last, but they do come: in the end every text needs a label.
        gain[repeats] = -1
        gain[chosen] = -2
        chosen = np.append(chosen, best := gain.argmax())
        left = left * (1 - likeness[best])
        repeats |= wording[best] > NEAR_DUPLICATE
    return rows[chosen].tolist()


def suspect_rows(answers: Lessons, held_out: np.ndarray, multiple: bool) -> np.ndarray:
    """Rows whose label a model that had not seen it finds far less likely than another answer, least likely first."""
    if multiple:
        belief = np.where(answers.targets > 0, held_out, 1 - held_out).min(axis=1, initial=1)
        # Each label that is given is a long shot among many, so it takes more to doubt one.
        belief, rival = belief * held_out.shape[1], 1 - belief
    else:
        belief, rival = (held_out * answers.targets).sum(axis=1), held_out.max(axis=1)
    doubtful = np.flatnonzero((rival > RIVAL_ABOVE) & (belief < SUSPECT_BELOW))
    return answers.rows[doubtful[np.argsort((belief - rival)[doubtful], kind="stable")]]


def _worth(leanings: np.ndarray, label_counts: np.ndarray, multiple: bool) -> np.ndarray:
    """How torn the classifier is between two answers, and how few examples its likely labels have."""
    if leanings.shape[1] < (1 if multiple else 2):
        return np.ones(len(leanings))
    if multiple:
        doubt = 2 * np.minimum(leanings, 1 - leanings).max(axis=1)
    else:
        second, first = np.partition(leanings, -2, axis=1)[:, -2:].T
        doubt = 1 - first + second
    return doubt * (leanings @ (1 + label_counts) ** -RARITY_POWER) / (leanings.sum(axis=1) + 1e-9) + 1e-6


def _first_distinct(rows: np.ndarray, texts: list[str], count: int) -> np.ndarray:
    """The first rows with texts that differ, topped up with repeats if there are too few."""
    first_of: dict[str, int] = {}
    for row in rows.tolist():
        if len(first_of) == count:
            break
        first_of.setdefault(texts[row], row)
    distinct = np.array(list(first_of.values()), int)
    return np.append(distinct, np.setdiff1d(rows[:count], distinct))[:count]
