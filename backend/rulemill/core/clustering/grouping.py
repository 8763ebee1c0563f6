"""From a neighbourhood to groups of texts."""

import warnings

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from rulemill.core.clustering.neighbours import Neighbourhood
from rulemill.core.clustering.vectors import unit_rows

NOISE = -1
SPARE_AXES = 10
MOST_THEMES = 40
"""The most that are found when no number is given."""
_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 32, MOST_THEMES)
_ROUNDS = 8
# How much each kind of evidence counts when a text is placed.
_COMPONENTS, _WALKS, _WORDS = 10.0, 5.0, 2.0


def find_groups(
    near: Neighbourhood, coordinates: np.ndarray, words: csr_array, count: int | None, seed: int
) -> np.ndarray:
    """Texts x groups: the probability of each. With no `count`, as many groups as the graph has communities."""
    count = count or _best_count(near, coordinates, seed)
    walks = unit_rows(coordinates[:, : count + SPARE_AXES])
    centres = k_means(walks[near.anchors], count, seed, starts=int(np.clip(30_000 // len(near.anchors), 3, 20)))
    members = one_hot(centres.predict(walks), len(centres.cluster_centers_))
    for _ in range(_ROUNDS):
        evidence = (
            _COMPONENTS * cosine_to_others(near.points, members)
            + _WALKS * walks @ unit_rows(members.T @ walks).T
            + _WORDS * word_evidence(words, members)
            + np.log(members.sum(axis=0) + 1e-3)
        )
        members = 0.3 * members + 0.7 * softmax(evidence, axis=1)
    return members


def k_means(points: np.ndarray, count: int, seed: int, starts: int = 1) -> KMeans:
    with warnings.catch_warnings():
        # Fewer distinct points than groups leave some groups empty, which is the right answer.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return KMeans(min(count, len(points)), n_init=starts, random_state=seed).fit(points)


def one_hot(groups: np.ndarray, count: int) -> np.ndarray:
    return (groups[:, None] == np.arange(count)).astype(np.float32)


def cosine_to_others(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Texts x groups: the cosine to the group's centre without the text itself, which would else hold itself there."""
    sums = members.T @ points
    dots = points @ sums.T
    own = members * (points**2).sum(axis=1, keepdims=True)
    return (dots - own) / np.sqrt(np.maximum((sums**2).sum(axis=1) - 2 * members * dots + members * own, 1e-4))


def word_evidence(words: csr_array, members: np.ndarray) -> np.ndarray:
    """Texts x groups: naive Bayes on the other texts' words, damped for long texts. `words` holds ones and zeros."""
    counts = words.T @ members
    expected = (counts.sum(axis=0) + 1e-3) / (counts.sum() + 1e-3 * members.shape[1]) * members.shape[1]
    lengths = np.diff(words.indptr)
    rows = np.repeat(np.arange(len(members)), lengths)
    evidence = np.empty_like(members)
    for group in range(members.shape[1]):
        elsewhere = np.maximum(counts[:, group][words.indices] - members[:, group][rows], 0)
        evidence[:, group] = np.bincount(rows, np.log1p(elsewhere / expected[group]), len(members))
    return evidence / np.sqrt(np.maximum(lengths, 1, dtype=np.float32))[:, None]


def strays(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Which texts are far less like their group than its members usually are."""
    groups = members.argmax(axis=1)
    likeness = cosine_to_others(points, members)[np.arange(len(groups)), groups]
    return likeness <= 0.4 * max(float(np.median(likeness)), 0)


def inherit_ids(groups: np.ndarray, former: np.ndarray, next_id: int) -> np.ndarray:
    """Number the groups: each takes the id of the former theme that it mostly is, and others new ids, largest first.

    `former` is each text's former theme, or NOISE.
    """
    names, sizes = np.unique(groups[groups != NOISE], return_counts=True)
    ids = np.unique(former[former != NOISE])
    shared = (groups[:, None] == names).T.astype(np.float32) @ (former[:, None] == ids)
    id_of = {
        names[group]: ids[theme]
        for group, theme in zip(*linear_sum_assignment(shared, maximize=True), strict=True)
        if shared[group, theme] > sizes[group] / 4 or shared[group, theme] > (former == ids[theme]).sum() / 2
    }
    new = [name for name in names[np.argsort(-sizes, kind="stable")] if name not in id_of]
    id_of |= {name: next_id + place for place, name in enumerate(new)}
    return np.array([id_of.get(group, NOISE) for group in groups], np.int64)


def _best_count(near: Neighbourhood, coordinates: np.ndarray, seed: int) -> int:
    graph = near.graph
    degrees = graph.sum(axis=1)
    total = max(float(degrees.sum()), 1e-9)
    # Plain modularity overlooks small communities in a large graph.
    resolution = max(len(degrees) / 100, 1) ** 0.2

    def modularity(count: int) -> float:
        groups = k_means(unit_rows(coordinates[near.anchors, : count + SPARE_AXES]), count, seed, starts=2).labels_
        members = one_hot(groups, count)
        return float(
            (members * (graph @ members)).sum() / total - resolution * ((degrees @ members / total) ** 2).sum()
        )

    return max((count for count in _COUNTS if count <= len(near.anchors) // 3), key=modularity, default=1)
