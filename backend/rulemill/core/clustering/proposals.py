"""Which groups of texts are most worth a person's look."""

from collections.abc import Iterator

import numpy as np

from rulemill.core.clustering.grouping import NOISE, SPARE_AXES, k_means
from rulemill.core.clustering.model import FEWEST_TEXTS, ThemeModel
from rulemill.core.clustering.protocol import is_tight
from rulemill.core.clustering.vectors import unit_rows

_FEWEST_OPEN_TEXTS = 2
_ALREADY_SHOWN = 0.3
"""What a text is still worth after a card has matched it."""


def proposals(model: ThemeModel, unexplained: np.ndarray, times_shown: np.ndarray) -> Iterator[np.ndarray]:
    """Large, tight and little explained groups first; each as a weight from 0 to 1 for every text."""
    groups = _candidates(model, unexplained)
    points = model.near.points
    worth = (unexplained * _ALREADY_SHOWN**times_shown).astype(np.float32)
    untried = unexplained @ groups >= _FEWEST_OPEN_TEXTS
    while untried.any():
        weights = groups * worth[:, None]
        sizes, own_pairs = weights.sum(axis=0), (weights**2).sum(axis=0)
        mean_cosine = (((weights.T @ points) ** 2).sum(axis=1) - own_pairs) / np.maximum(sizes**2 - own_pairs, 1e-6)
        merit = untried * sizes * mean_cosine * (sizes / groups.sum(axis=0)) ** 2
        best = int(merit.argmax())
        if merit[best] <= 0:
            return
        untried[best] = False
        if is_tight(points, np.flatnonzero(groups[:, best])):
            yield (groups[:, best] * unexplained).astype(np.float32)
            worth[groups[:, best]] *= _ALREADY_SHOWN


def _candidates(model: ThemeModel, unexplained: np.ndarray) -> np.ndarray:
    """Texts x groups: the themes and, as in the paper, a new clustering of the texts that remain."""
    themes = np.unique(model.themes[model.themes != NOISE])
    groups = model.themes[:, None] == themes
    remaining = unexplained > 0.5
    if not FEWEST_TEXTS <= remaining.sum() < len(remaining):
        return groups
    count = max(2, min(round(len(themes) * remaining.mean() ** 0.5), remaining.sum() // 5))
    walks = unit_rows(model.walks[:, : len(themes) + SPARE_AXES])
    found = np.full(len(walks), NOISE)
    found[remaining] = k_means(walks[remaining], count, model.seed, starts=3).labels_
    return np.hstack([groups, found[:, None] == np.unique(found[remaining])])
