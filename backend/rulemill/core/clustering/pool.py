"""The distinct texts seen so far, in the forms that clustering needs."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from rulemill.core.text.enrich.words import with_whole_words
from rulemill.core.text.tokens import tokenize


def keys_of(texts: Sequence[str]) -> list[int]:
    """Numbers by which a stored model knows its texts again."""
    return [int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest()) for text in texts]


class Pool:
    """Copies of a text are held once: they would be each other's only neighbours."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.row_of: dict[int, int] = {}
        """The row of each key."""
        self.rows = np.empty(0, np.intp)
        """The row of each text that was added, copies included."""
        self.words = tokenize([])
        self.embeddings = np.empty((0, 0), np.float32)
        """Without an encoder, there are no columns."""

    def __len__(self) -> int:
        return len(self.texts)

    def extend(self, texts: Sequence[str], embeddings: np.ndarray) -> None:
        before = len(self)
        rows = np.array([self.row_of.setdefault(key, len(self.row_of)) for key in keys_of(texts)], np.intp)
        distinct, firsts = np.unique(rows, return_index=True)
        new = firsts[distinct >= before]
        self.rows = np.concatenate([self.rows, rows])
        self.texts += [texts[place] for place in new]
        self.words = self.words.concat(with_whole_words(tokenize(self.texts[before:])))
        self.embeddings = np.vstack([self.embeddings.reshape(before, embeddings.shape[1]), embeddings[new]])

    @property
    def keys(self) -> np.ndarray:
        return np.fromiter(self.row_of, np.int64, len(self))

    @property
    def firsts(self) -> np.ndarray:
        """For each row, the first of the added texts that it stands for."""
        return np.unique(self.rows, return_index=True)[1]

    def sample(self, size: int) -> np.ndarray:
        """Rows picked by their keys: as good as random, and much the same after the pool has grown."""
        return np.sort(np.argsort(self.keys)[:size])
