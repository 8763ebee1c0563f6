"""Word and character n-grams as hashed numbers, and their TF-IDF."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.kernels import kernel
from rulemill.core.text.corpus import Corpus, bounds_of

BUCKET_BITS = 20
BUCKETS = 1 << BUCKET_BITS
CHARACTER_GRAMS = (3, 5)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(64 - BUCKET_BITS)


@dataclass(frozen=True)
class Terms:
    """Every occurrence of a term. Each position (a token, or a character) has one row of buckets."""

    buckets: np.ndarray
    bounds: np.ndarray
    """Text `t` has the positions from `bounds[t]` up to `bounds[t + 1]`."""


def word_terms(corpus: Corpus) -> Terms:
    """Each word, alone and with the word before it; the start of a sentence counts as a word."""
    used, places = np.unique(corpus.words, return_inverse=True)
    codes = [crc32(corpus.vocabulary[word].encode(errors="replace")) for word in used.tolist()]
    words = np.array(codes, np.uint64)[places] * _MIX
    before = np.roll(words, 1)
    before[corpus.sentence_bounds[:-1]] = 1
    pairs = (before * _MIX + words) * _MIX
    return Terms((np.column_stack([words, pairs]) >> _SHIFT).astype(np.int32), corpus.text_bounds)


def character_terms(texts: Sequence[str]) -> Terms:
    """The n-grams that end at each character. They see what the tokeniser drops: punctuation and parts of words."""
    # Lower case must keep each character in its place, and only this one letter would become two.
    joined = "".join(f"{text} " for text in texts).replace("İ", "i").lower()
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    bounds = bounds_of([len(text) + 1 for text in texts])
    return Terms(_hash_grams(codes, bounds, np.array(CHARACTER_GRAMS)), bounds)


@dataclass(frozen=True)
class TermTable:
    """The buckets that have a column, and the inverse document frequency of each."""

    buckets: np.ndarray
    idf: np.ndarray

    @classmethod
    def fit(cls, terms: Terms, size: int) -> "TermTable":
        _, buckets, _ = _count(terms.buckets, terms.bounds, np.arange(BUCKETS, dtype=np.int32), BUCKETS)
        present, texts_with = np.unique(buckets, return_counts=True)
        kept = np.argsort(-texts_with, kind="stable")[:size]
        return cls(present[kept], (1 + np.log(len(terms.bounds) / (1 + texts_with[kept]))).astype(np.float32))

    @cached_property
    def columns(self) -> np.ndarray:
        """The column of each bucket, or -1."""
        columns = np.full(BUCKETS, -1, np.int32)
        columns[self.buckets] = np.arange(len(self.buckets))
        return columns

    def transform(self, terms: Terms) -> csr_array:
        """Rows of unit length, with sublinear counts."""
        counts, columns, bounds = _count(terms.buckets, terms.bounds, self.columns, len(self.idf))
        _weigh(counts, columns, bounds, self.idf)
        return csr_array((counts, columns, bounds), shape=(len(bounds) - 1, len(self.idf)))

    def weigh(self, terms: Terms, matrix: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """What each position adds to the score of its text's label; `matrix` is columns x labels."""
        lengths = np.diff(terms.bounds)
        columns = self.columns[terms.buckets]
        positions, _ = np.nonzero(columns >= 0)
        columns = columns[columns >= 0]
        added = self.idf[columns] * matrix[columns, np.repeat(labels, lengths)[positions]]
        return np.bincount(positions, added, len(terms.buckets)) / np.repeat(np.sqrt(lengths), lengths)


@kernel
def _hash_grams(codes: np.ndarray, bounds: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    buckets = np.empty((len(codes), len(sizes)), np.int32)
    for text in range(len(bounds) - 1):
        for end in range(bounds[text], bounds[text + 1]):
            state, read = np.uint64(0), 0
            for slot, size in enumerate(sizes):
                while read < size:
                    code = codes[end - read] if end - read >= bounds[text] else np.uint32(32)
                    state = (state + np.uint64(code)) * _MIX
                    read += 1
                buckets[end, slot] = state >> _SHIFT
    return buckets


@kernel
def _count(
    buckets: np.ndarray, bounds: np.ndarray, column_of: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The three arrays of a CSR matrix of counts."""
    counts, columns = np.empty(buckets.size, np.float32), np.empty(buckets.size, np.int32)
    row_bounds = np.zeros(len(bounds), np.int32)
    last_place = np.full(width, -1, np.int32)
    filled = 0
    for text in range(len(bounds) - 1):
        for bucket in buckets[bounds[text] : bounds[text + 1]].ravel():
            column = column_of[bucket]
            if column < 0:
                continue
            if last_place[column] < row_bounds[text]:
                last_place[column], columns[filled], counts[filled] = filled, column, 0
                filled += 1
            counts[last_place[column]] += 1
        row_bounds[text + 1] = filled
    return counts[:filled].copy(), columns[:filled].copy(), row_bounds


@kernel
def _weigh(values: np.ndarray, columns: np.ndarray, bounds: np.ndarray, idf: np.ndarray) -> None:
    for text in range(len(bounds) - 1):
        squares = 0.0
        for place in range(bounds[text], bounds[text + 1]):
            values[place] = (1 + np.log(values[place])) * idf[columns[place]]
            squares += values[place] ** 2
        for place in range(bounds[text], bounds[text + 1]):
            values[place] /= np.sqrt(squares)
