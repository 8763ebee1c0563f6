"""Arrays with room behind them, so that adding a text to a large pool does not copy the pool."""

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.classify.features import Features, FeatureSpace


class GrowingArray:
    """Room that is not yet written to takes no memory. Earlier values of `filled` stay as they were."""

    def __init__(self, rows: np.ndarray, expected: int = 0) -> None:
        self._room = _room_for(expected, rows)
        self.filled = self._room[:0]
        self.extend(rows)

    def extend(self, rows: np.ndarray) -> None:
        start, stop = len(self.filled), len(self.filled) + len(rows)
        if stop > len(self._room):
            self._room = _room_for(stop, self.filled)
            self._room[:start] = self.filled
        self._room[start:stop] = rows
        self.filled = self._room[:stop]


class GrowingFeatures:
    def __init__(self, space: FeatureSpace, expected: int) -> None:
        self._terms = space.width - len(space.centre)
        self._dense = GrowingArray(np.empty((0, len(space.centre)), np.float32), expected)
        self._values, self._columns = GrowingArray(np.empty(0, np.float32)), GrowingArray(np.empty(0, np.int32))
        self._bounds = np.zeros(1, np.int32)

    def extend(self, features: Features) -> None:
        self._dense.extend(features.dense)
        self._values.extend(features.sparse.data)
        self._columns.extend(features.sparse.indices)
        self._bounds = np.append(self._bounds, self._bounds[-1] + features.sparse.indptr[1:])

    @property
    def filled(self) -> Features:
        parts = self._values.filled, self._columns.filled, self._bounds
        return Features(csr_array(parts, shape=(len(self._bounds) - 1, self._terms)), self._dense.filled)


def _room_for(count: int, like: np.ndarray) -> np.ndarray:
    # Under twice the size, from which SciPy would copy the filled part.
    return np.empty((count + count // 2, *like.shape[1:]), like.dtype)
