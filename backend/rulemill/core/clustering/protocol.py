"""The combined protocol of Christen et al., section 3.5, step by step as the paper has it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import mannwhitneyu
from sklearn.metrics.pairwise import euclidean_distances

from rulemill.core.clustering.keywords import above_the_mean
from rulemill.core.clustering.model import FEWEST_TEXTS, PAPER_THEMES, ThemeModel
from rulemill.core.text.enrich import Enricher
from rulemill.core.text.inputs import as_texts

_SIGNIFICANCE = 0.05
_MOST_COMPARED = 500


@dataclass(frozen=True)
class ProtocolResult:
    groups: np.ndarray
    """For each text, the number of the bag that claimed it. The remaining texts form one more group."""
    bags: list[tuple[str, ...]]


def run_protocol(
    texts: Iterable[str],
    choose: Callable[[list[str]], Sequence[str]],
    enricher: Enricher,
    *,
    rounds: int = 3,
    n_clusters: int = PAPER_THEMES,
    random_state: int = 0,
) -> ProtocolResult:
    """`choose` is the person: given a cluster's candidate terms, it returns those that make a bag.

    If it returns none, the next tightest cluster is put to it.
    """
    texts = as_texts(texts)
    groups, left = np.empty(len(texts), np.int64), np.arange(len(texts))
    bags: list[tuple[str, ...]] = []
    while len(bags) < rounds and len(left) >= FEWEST_TEXTS:
        model = ThemeModel(enricher, None, count=n_clusters, paper=True, noise=False, seed=random_state)
        model.extend([texts[row] for row in left], np.empty((len(left), 0), np.float32))
        rows, terms = model.pool.rows, model.features.names
        clusters, counts = model.themes[rows], model.features.words.in_use()[rows]
        offers = (
            [terms[column] for column in candidate_terms(counts, clusters == cluster)]
            for cluster in tightest_first(model.features.inputs(model.pool).sparse[rows], clusters)
        )
        bag = next(filter(None, map(tuple, map(choose, offers))), ())
        if not bag:
            break
        occurrences = counts @ np.isin(terms, bag).astype(float)
        claimed = above_the_mean(occurrences, occurrences.mean())
        groups[left[claimed]], left = len(bags), left[~claimed]
        bags.append(bag)
    groups[left] = len(bags)
    return ProtocolResult(groups, bags)


def tightest_first(points: csr_array | np.ndarray, clusters: np.ndarray) -> list[int]:
    """Steps 2 and 3: the clusters that are significantly tighter than all texts, by their mean inner distance."""
    if not points.shape[1]:
        return []
    members = {cluster: np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters).tolist()}
    tight = [cluster for cluster, rows in members.items() if is_tight(points, rows)]
    return sorted(tight, key=lambda cluster: _distances(points, members[cluster]).mean())


def is_tight(points: csr_array | np.ndarray, rows: np.ndarray) -> bool:
    """The Mann-Whitney test: are the distances among these rows smaller than those among all?"""
    if len(rows) < 2:
        return False
    inner, overall = _distances(points, rows), _distances(points, np.arange(points.shape[0]))
    return bool(mannwhitneyu(inner, overall, alternative="less", method="asymptotic").pvalue < _SIGNIFICANCE)


def candidate_terms(counts: csr_array, members: np.ndarray) -> np.ndarray:
    """Step 4: the columns whose relative frequency in the cluster exceeds their general one, most frequent first."""
    inside, overall = counts[members].sum(axis=0, dtype=float), counts.sum(axis=0, dtype=float)
    (columns,) = np.nonzero(inside * overall.sum() > overall * inside.sum())
    return columns[np.argsort(-inside[columns], kind="stable")]


def _distances(points: csr_array | np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Between all pairs of the rows or, as pairs grow with the square, of an even sample of them."""
    rows = rows[:: -(-len(rows) // _MOST_COMPARED)]
    return euclidean_distances(points[rows])[np.triu_indices(len(rows), 1)]
