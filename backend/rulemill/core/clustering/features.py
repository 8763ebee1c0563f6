"""The network's inputs: the paper's TF-IDF, or words, characters and embeddings side by side."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.utils.extmath import row_norms

from rulemill.core.clustering.hebbian import Inputs
from rulemill.core.clustering.pool import Pool
from rulemill.core.text.corpus import Corpus
from rulemill.core.text.enrich import Enricher
from rulemill.core.text.enrich.enricher import count_terms
from rulemill.core.text.enrich.words import is_content

WORD_SHARE = 0.4
CHARACTER_SHARE = 0.3
"""Squared lengths of these parts of a row; the embedding's is 1."""
_MOST_TERMS = 15_000
_COHERENCE_TEXTS = 3000
_COHERENCE_DOUBT = 10
_COHERENCE_FLOOR = 0.02

Counter = Callable[[Sequence[str], dict[str, int], Corpus], csr_array]


class TermCounts:
    """Texts x terms, growing in both directions, with a weight for each term that is in use."""

    def __init__(self, count: Counter) -> None:
        self._count = count
        self._index: dict[str, int] = {}
        self.matrix = csr_array((0, 0), dtype=np.float32)
        self.columns = np.empty(0, np.intp)
        self.weights = np.empty(0, np.float32)

    def catch_up(self, pool: Pool) -> np.ndarray:
        """Count the pool's new texts. Returns in how many texts each term occurs."""
        done = self.matrix.shape[0]
        new = self._count(pool.texts[done:], self._index, pool.words.take(np.arange(done, len(pool))))
        self.matrix.resize(done, new.shape[1])
        self.matrix = vstack([self.matrix, new], format="csr")
        return np.bincount(self.matrix.indices, minlength=new.shape[1])

    def in_use(self, others: Pool | None = None) -> csr_array:
        """The counts of the terms in use, in the texts seen so far or in others."""
        matrix = self.matrix if others is None else self._count(others.texts, dict(self._index), others.words)
        return matrix[:, self.columns]

    @property
    def names(self) -> list[str]:
        terms = list(self._index)
        return [terms[column] for column in self.columns]


class PaperFeatures:
    """Equations 5 and 6: every term's raw count times log(T / n)."""

    def __init__(self, enricher: Enricher) -> None:
        self.words = TermCounts(enricher.count)
        self.names: list[str] = []

    def update(self, pool: Pool) -> None:
        texts_with = self.words.catch_up(pool)
        self.words.columns = np.arange(len(texts_with))
        self.words.weights = np.log(len(pool) / texts_with).astype(np.float32)
        self.names = self.words.names

    def inputs(self, pool: Pool, seen: bool = True) -> Inputs:
        counts = self.words.in_use(None if seen else pool)
        counts.data *= self.words.weights[counts.indices]
        return Inputs(np.empty((len(pool), 0), np.float32), counts)


class BlendedFeatures:
    def __init__(self, enricher: Enricher) -> None:
        def grams(word: str) -> list[str]:
            return _character_grams(word) if is_content(word, enricher.language) else []

        self.words = TermCounts(enricher.count)
        self._characters = TermCounts(lambda _, index, words: count_terms(words, grams, index))
        self._centre = np.empty(0, np.float32)
        self.names: list[str] = []

    def update(self, pool: Pool) -> None:
        self._centre = pool.embeddings.mean(axis=0)
        for part in (self.words, self._characters):
            texts_with = part.catch_up(pool)
            # A term of one text links it to no other.
            part.columns = np.argsort(-texts_with, kind="stable")[: min(_MOST_TERMS, (texts_with > 1).sum())]
            # Themes are made of fairly common words, which the full IDF would all but silence.
            part.weights = (np.log((1 + len(pool)) / texts_with[part.columns]) ** 0.25).astype(np.float32)
        if len(self._centre):
            rows = pool.sample(_COHERENCE_TEXTS)
            counts = self._characters.matrix[rows][:, self._characters.columns]
            self._characters.weights *= _COHERENCE_FLOOR + _coherence(
                counts, unit_rows(pool.embeddings[rows] - self._centre)
            )
        self.names = [
            *(f"embedding {axis}" for axis in range(len(self._centre))),
            *self.words.names,
            *(f"gram {gram}" for gram in self._characters.names),
        ]

    def inputs(self, pool: Pool, seen: bool = True) -> Inputs:
        blocks = []
        for part, share in ((self.words, WORD_SHARE), (self._characters, CHARACTER_SHARE)):
            counts = part.in_use(None if seen else pool)
            counts.data = (1 + np.log(counts.data)) * part.weights[counts.indices]
            counts.data *= np.repeat(share**0.5 / np.maximum(row_norms(counts), 1e-9), np.diff(counts.indptr))
            blocks.append(counts)
        return Inputs(unit_rows(pool.embeddings - self._centre), hstack(blocks, format="csr"))


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Rows of length one, or zero. Unlike scikit-learn's `normalize`, this takes a matrix without rows or columns."""
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-6)


def _character_grams(word: str) -> list[str]:
    if word[0] >= "\u2e80":
        # From here on the scripts are East Asian, and one character means as much as a few letters do.
        return list(word)
    padded = f" {word[:40]} "
    return [padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1)]


def _coherence(counts: csr_array, directions: np.ndarray) -> np.ndarray:
    """For each term, the mean cosine between two texts that have it: high for a topic's word, nil for a filler."""
    present = counts.sign()
    texts_with = present.sum(axis=0)
    twice_the_pairs = row_norms(present.T @ directions, squared=True) - texts_with
    return np.maximum(twice_the_pairs, 0) / np.maximum(texts_with * (texts_with - 1 + _COHERENCE_DOUBT), 1)
