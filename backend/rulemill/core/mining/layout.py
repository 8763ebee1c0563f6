"""The labelled texts as the search's kernels read them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.kernels import borrowing_kernel
from rulemill.core.text.constructs import Constructs, ConstructTable, fewest_words, random_keys
from rulemill.core.text.corpus import Corpus, bounds_of

END = -1
"""Closes each sentence."""

SENTENCE = np.dtype(
    [
        ("key", np.int64),  # random; the sum over a set of sentences names that set
        ("wording", np.int64),  # a digest of its words
        ("length", np.int32),
        ("text", np.int32),
        ("weights_start", np.int32),
        ("weights_end", np.int32),
    ],
    align=True,
)


class Weights(NamedTuple):
    """How much each text counts for each label: text `t` has row `rows[t]` of the table."""

    table: csr_array
    rows: np.ndarray


class Layout(NamedTuple):
    """Sentences grouped by their set of constructs; within a group, those of one text are together.

    A pattern matches only in the group whose constructs it holds. So each group is searched as a corpus of its own,
    on counts that ignore constructs and thus only shrink as a pattern grows.
    """

    words: np.ndarray
    """Numbered alphabetically, with END after each sentence."""
    sentence_bounds: np.ndarray
    group_bounds: np.ndarray
    """In sentences."""
    sentences: np.ndarray
    fingerprints: np.ndarray
    weight_labels: np.ndarray
    weight_values: np.ndarray
    balances: np.ndarray
    """By word: -1 for a stop word, else 1. A pattern's sum may not be negative."""
    constructs: ConstructTable


def lay_out(
    corpus: Corpus, weights: Weights, constructs: Constructs, stop_words: frozenset[str], max_words: int
) -> tuple[Layout, list[str]]:
    """The layout of a respelled corpus, and the vocabulary that it is numbered by."""
    vocabulary = sorted(corpus.vocabulary)
    index = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
    ranks = np.fromiter(map(index.__getitem__, corpus.vocabulary), np.int32, len(index))
    balances = np.ones(len(index), np.int32)
    balances[[index[word] for word in stop_words if word in index]] = -1

    fingerprints = constructs.fingerprints(corpus)
    texts = corpus.sentence_texts
    # Texts with one label share their phrases, so side by side they are more often in the processor's cache.
    order = np.lexsort((weights.rows[texts], fingerprints))
    order = order[fewest_words(fingerprints[order]) <= max_words]
    fingerprints = fingerprints[order]
    sentence_bounds = bounds_of(np.diff(corpus.sentence_bounds)[order] + 1)
    words, digests = np.empty(sentence_bounds[-1], np.int32), np.empty(len(order), np.int64)
    _copy_sentences(corpus.words, corpus.sentence_bounds, order, ranks, words, digests)

    sentences = np.empty(len(order), SENTENCE)
    sentences["key"], sentences["wording"] = random_keys(len(order)), digests
    sentences["text"], sentences["length"] = texts[order], np.diff(sentence_bounds) - 1
    rows = weights.rows[sentences["text"]]
    sentences["weights_start"], sentences["weights_end"] = weights.table.indptr[rows], weights.table.indptr[rows + 1]
    return Layout(
        words,
        sentence_bounds,
        np.r_[0, np.flatnonzero(np.diff(fingerprints)) + 1, len(order)],
        sentences,
        fingerprints,
        weights.table.indices.astype(np.int32),
        weights.table.data.astype(np.float64),
        balances,
        constructs.table(index),
    ), vocabulary


@borrowing_kernel
def _copy_sentences(
    words: np.ndarray, bounds: np.ndarray, order: np.ndarray, ranks: np.ndarray, copied: np.ndarray, digests: np.ndarray
) -> None:
    """The renumbered words in the new order, and a digest of each sentence."""
    size = 0
    for place, sentence in enumerate(order):
        digest = 0
        for at in range(bounds[sentence], bounds[sentence + 1]):
            copied[size] = ranks[words[at]]
            digest = (digest ^ (digest >> 29) ^ (copied[size] + 1)) * 0x5851F42D4C957F2D
            size += 1
        copied[size], digests[place] = END, digest
        size += 1
