"""Texts as vectors in blocks: words, characters, and each view of the encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.preprocessing import normalize

from rulemill.core.classify.terms import TermTable, character_terms, word_terms
from rulemill.core.errors import InputError
from rulemill.core.kernels import kernel
from rulemill.core.state import State
from rulemill.core.text.corpus import Corpus, bounds_of
from rulemill.core.text.encoder import views

MOST_TERMS = 40_000
MOST_TERM_WEIGHTS = 800_000
"""Terms times labels in one block, which keeps a stored model at a few megabytes."""
FITTING_TEXTS = 10_000
TEXTS_AT_ONCE, CHARACTERS_AT_ONCE = 4096, 1_000_000
FULL_SAMPLE = 20


def batches(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Ranges of rows that take little memory, however long the texts are. No texts make one empty range."""
    filled = np.cumsum(np.maximum(np.fromiter(map(len, texts), int), CHARACTERS_AT_ONCE // TEXTS_AT_ONCE))
    return pairwise([0, *(np.flatnonzero(np.diff(filled // CHARACTERS_AT_ONCE)) + 1).tolist(), len(texts)])


def usual_row(rows: np.ndarray) -> np.ndarray:
    """The mean, drawn towards zero for a handful of texts, which may well share their label."""
    return rows.sum(axis=0, dtype=np.float32) / max(len(rows), FULL_SAMPLE)


@dataclass(frozen=True)
class Features:
    """One row per text. Columns are numbered through the sparse part, then the dense one."""

    sparse: csr_array
    dense: np.ndarray

    def __len__(self) -> int:
        return len(self.dense)

    def take(self, rows: np.ndarray) -> "Features":
        return Features(self.sparse[rows], self.dense[rows])

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """Texts x labels, from columns x labels."""
        terms = self.sparse.shape[1]
        return self.sparse @ weights[:terms] + self.dense @ weights[terms:]

    def blend(self, shares: np.ndarray) -> np.ndarray:
        """Columns x labels: the sum of the rows, weighted by texts x labels."""
        shares = shares.astype(np.float32)
        return np.vstack([self.sparse.T @ shares, self.dense.T @ shares])

    def cosines(self, block: slice) -> np.ndarray:
        """Texts x texts: the cosines within one block of columns."""
        terms = self.sparse.shape[1]
        if block.start < terms:
            part = self.sparse[:, block].tocsc()
            return _gram(part.data, part.indices, part.indptr, len(self))
        part = self.dense[:, block.start - terms : block.stop - terms]
        return part @ part.T


@dataclass(frozen=True)
class FeatureSpace:
    words: TermTable
    characters: TermTable
    centre: np.ndarray
    """The mean embedding; empty without an encoder."""

    @classmethod
    def fit(cls, texts: Sequence[str], corpus: Corpus, embeddings: np.ndarray, label_count: int) -> Self:
        rows = np.unique(np.linspace(0, len(texts) - 1, min(len(texts), FITTING_TEXTS)).astype(int))
        size = min(MOST_TERMS, MOST_TERM_WEIGHTS // max(label_count, 1))
        return cls(
            TermTable.fit(word_terms(corpus.take(rows)), size),
            TermTable.fit(character_terms([texts[row] for row in rows]), size),
            usual_row(embeddings[rows]),
        )

    @property
    def blocks(self) -> list[slice]:
        """The columns of words, of characters, and of each view."""
        widths = [len(self.words.idf), len(self.characters.idf), *(view.shape[1] for view in views(self.centre[None]))]
        return [slice(start, stop) for start, stop in pairwise(bounds_of(widths).tolist())]

    @property
    def width(self) -> int:
        return self.blocks[-1].stop

    def scale(self, block_weights: np.ndarray) -> np.ndarray:
        """Each block's weight, repeated over its columns."""
        return np.repeat(block_weights, [block.stop - block.start for block in self.blocks]).astype(np.float32)

    def transform(self, texts: Sequence[str], corpus: Corpus, embeddings: np.ndarray) -> Features:
        """Of one of the `batches`. Each block of a row has unit length, or is zero."""
        if embeddings.shape[1] != len(self.centre):
            raise InputError(
                f"The embeddings have {embeddings.shape[1]} columns, but the model's had {len(self.centre)}."
            )
        words, characters = self.words.transform(word_terms(corpus)), self.characters.transform(character_terms(texts))
        dense = embeddings - self.centre
        if dense.size:
            dense = np.hstack([normalize(view) for view in views(dense)])
        return Features(hstack([words, characters], "csr"), dense.astype(np.float32))

    def to_state(self) -> State:
        tables = {"words": self.words, "characters": self.characters}
        return {name: [table.buckets, table.idf] for name, table in tables.items()} | {"centre": self.centre}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(TermTable(*state["words"]), TermTable(*state["characters"]), state["centre"])


@kernel
def _gram(values: np.ndarray, rows: np.ndarray, bounds: np.ndarray, count: int) -> np.ndarray:
    """X times its transpose, from CSC arrays. The result is dense, which SciPy's sparse product pays dearly for."""
    lower = np.zeros((count, count), np.float32)
    for column in range(len(bounds) - 1):
        for one in range(bounds[column], bounds[column + 1]):
            sums, value = lower[rows[one]], values[one]
            for other in range(bounds[column], one + 1):
                sums[rows[other]] += value * values[other]
    return lower + np.tril(lower, -1).T
