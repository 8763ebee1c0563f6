"""The network's inputs: the paper's TF-IDF, or words, characters and embeddings side by side."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.utils.extmath import row_norms

from rulemill.core.clustering.hebbian import Inputs
from rulemill.core.clustering.phrases import PhraseEncoder
from rulemill.core.clustering.pool import Pool
from rulemill.core.clustering.vectors import unit_rows
from rulemill.core.text.corpus import Corpus
from rulemill.core.text.enrich import Enricher
from rulemill.core.text.enrich.enricher import count_terms
from rulemill.core.text.enrich.words import is_content, is_handle

WORD_SHARE = 0.4
CHARACTER_SHARE = 0.3
SUBJECT_SHARE = 0.5
"""Squared lengths of these parts of a row; the embedding's is 1."""
_SUBJECTS_FADE = 500
"""At this many texts, the general subjects count half: a larger pool shows by itself what belongs together."""
_MOST_HANDLES = 100
_HANDLE_DOUBT = 3
_MOST_TERMS = 15_000
_COHERENCE_TEXTS = 3000
_COHERENCE_DOUBT = 10
_COHERENCE_FLOOR = 0.02

CountTerms = Callable[[Sequence[str], dict[str, int], Corpus], csr_array]


class TermCounts:
    """Texts x terms, growing in both directions, with a weight for each term that is in use."""

    def __init__(self, count: CountTerms) -> None:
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
        self.directions = np.empty((0, 0), np.float32)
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
    def __init__(self, enricher: Enricher, phrases: PhraseEncoder) -> None:
        def grams(word: str) -> list[str]:
            return _character_grams(word) if is_content(word, enricher.language) else []

        self.words = TermCounts(enricher.count)
        self._characters = TermCounts(lambda _, index, words: count_terms(words, grams, index))
        self._handles = TermCounts(
            lambda _, index, words: count_terms(words, lambda word: [word] * is_handle(word), index)
        )
        self._phrases = phrases
        self._centre = np.empty(0, np.float32)
        self._handle_effects = np.empty((0, 0), np.float32)
        self._subject_share = 0.0
        self.directions = np.empty((0, 0), np.float32)
        """For each text, the unit vector along which its meaning departs from the pool's."""
        self.names: list[str] = []

    def update(self, pool: Pool) -> None:
        self._find_directions(pool)
        self._subject_share = SUBJECT_SHARE / (1 + (len(pool) / _SUBJECTS_FADE) ** 2)
        for part in (self.words, self._characters):
            texts_with = part.catch_up(pool)
            part.columns = _most_frequent(texts_with, _MOST_TERMS)
            # Themes are made of fairly common words, which the full IDF would all but silence.
            part.weights = (np.log((1 + len(pool)) / texts_with[part.columns]) ** 0.25).astype(np.float32)
        if len(self._centre):
            rows = pool.sample(_COHERENCE_TEXTS)
            counts = self._characters.matrix[rows][:, self._characters.columns]
            self._characters.weights *= _COHERENCE_FLOOR + _coherence(counts, self.directions[rows])
        self.names = [
            *(f"embedding {axis}" for axis in range(len(self._centre))),
            *(f"subject {row}" for row in range(len(self._phrases.subjects))),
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
        directions = self.directions if seen else self._directions(pool, self._handles.in_use(pool))
        subjects = self._subject_share**0.5 * self._phrases.subjects_of(pool.embeddings)
        return Inputs(np.hstack([directions, subjects]), hstack(blocks, format="csr"))

    def _find_directions(self, pool: Pool) -> None:
        """Whom a text addresses colours its embedding, so that themes would be addressees. Regression removes that."""
        texts_with = self._handles.catch_up(pool)
        self._handles.columns = _most_frequent(texts_with, _MOST_HANDLES)
        handles = self._handles.in_use()
        design = hstack([np.ones((len(pool), 1), np.float32), handles.sign()], format="csr")
        penalty = np.diag([0, *[_HANDLE_DOUBT] * handles.shape[1]])
        effects = np.linalg.solve((design.T @ design).toarray() + penalty, design.T @ pool.embeddings).astype(
            np.float32
        )
        self._centre, self._handle_effects = effects[0], effects[1:]
        self.directions = self._directions(pool, handles)

    def _directions(self, pool: Pool, handles: csr_array) -> np.ndarray:
        return unit_rows(pool.embeddings - self._centre - handles.sign() @ self._handle_effects)


def _most_frequent(texts_with: np.ndarray, most: int) -> np.ndarray:
    # A term of one text links it to no other.
    return np.argsort(-texts_with, kind="stable")[: min(most, (texts_with > 1).sum())]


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
