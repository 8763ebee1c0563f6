"""Which texts lie close together in the space of the Hebbian components."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from sklearn.utils.extmath import randomized_svd

from rulemill.core.clustering.pool import Pool

_MOST_ANCHORS = 6000
_ROWS_AT_ONCE = 512
_WALK_STEPS = 10


@dataclass(frozen=True)
class Neighbourhood:
    """Neighbours are sought among a bounded sample, the anchors, so that time grows in step with the pool."""

    points: np.ndarray
    """Each text's components, at unit length."""
    anchors: np.ndarray
    links: csr_array
    """Texts x anchors: the cosine to each of a text's nearest anchors."""

    @classmethod
    def of(cls, points: np.ndarray, pool: Pool) -> "Neighbourhood":
        anchors = anchors_of(pool)
        own_column = np.full(len(points), -1)
        own_column[anchors] = np.arange(len(anchors))
        return cls(points, anchors, nearest(points, points[anchors], own_column))

    @property
    def graph(self) -> csr_array:
        """Anchors x anchors, symmetric."""
        links = self.links[self.anchors]
        return (links + links.T) / 2

    def diffusion_map(self, dimensions: int, seed: int) -> np.ndarray:
        """Coordinates in which texts are close if short random walks from them end in the same places.

        The axes come strongest first, so the first few serve for fewer dimensions.
        """
        graph = self.graph
        scale = diags_array(np.maximum(graph.sum(axis=1), 1e-6) ** -0.5)
        walk = (scale @ graph @ scale + eye_array(graph.shape[0], dtype=np.float32)) / 2
        axes, strengths, _ = randomized_svd(walk, min(dimensions + 1, walk.shape[0]), n_iter=12, random_state=seed)
        of_anchors = scale @ axes * strengths**_WALK_STEPS
        coordinates = self.links @ of_anchors / np.maximum(self.links.sum(axis=1), 1e-6)[:, None]
        coordinates[self.anchors] = of_anchors
        return coordinates - np.average(of_anchors, axis=0, weights=scale.diagonal() ** -2)


def anchors_of(pool: Pool) -> np.ndarray:
    return pool.sample(_MOST_ANCHORS)


def nearest(points: np.ndarray, anchors: np.ndarray, own_column: np.ndarray | None = None) -> csr_array:
    """Points x anchors, with the positive cosines of each point's nearest anchors. No point is its own neighbour."""
    count = max(1, min(round(6 * len(anchors) ** 0.18), max(2, len(anchors) // 6), len(anchors) - 1))
    columns, cosines = np.empty((len(points), count), np.int32), np.empty((len(points), count), np.float32)
    for start in range(0, len(points), _ROWS_AT_ONCE):
        chunk = slice(start, start + _ROWS_AT_ONCE)
        similar = points[chunk] @ anchors.T
        if own_column is not None:
            (rows,) = np.nonzero(own_column[chunk] >= 0)
            similar[rows, own_column[chunk][rows]] = -1
        columns[chunk] = np.argpartition(similar, -count, axis=1)[:, -count:]
        cosines[chunk] = np.take_along_axis(similar, columns[chunk], axis=1)
    bounds = np.arange(0, columns.size + 1, count, dtype=np.int32)
    return csr_array((np.maximum(cosines, 0).ravel(), columns.ravel(), bounds), shape=(len(points), len(anchors)))
