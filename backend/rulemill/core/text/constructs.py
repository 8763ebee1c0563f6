"""Invalidating constructs (König & Brill, section 4): a sentence with one matches only a pattern that holds it too.

A sentence holds all constructs of any pattern that occurs in it. So the rule comes down to both having the same
set of constructs, and a set is compared by its fingerprint: the sum of one random 64-bit key per member.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rulemill.core.errors import InputError
from rulemill.core.kernels import borrowing_kernel, kernel
from rulemill.core.text.corpus import Corpus, bounds_of
from rulemill.core.text.language import word_lists
from rulemill.core.text.tokens import tokenize

_WORD_COUNT = 0xFF
"""The bits of a fingerprint that count its one-word constructs."""


class ConstructTable(NamedTuple):
    """The constructs in the word numbers of one vocabulary, sorted by first word."""

    by_first_word: np.ndarray
    """The constructs that start with word `w` run from `by_first_word[w]` up to `by_first_word[w + 1]`."""
    words: np.ndarray
    bounds: np.ndarray
    keys: np.ndarray
    counted: np.ndarray
    """Scratch: the call that last counted each construct, and at the end the number of calls."""


class Constructs:
    """A language's constructs, and those that a project adds."""

    def __init__(self, language: str, extra: Sequence[str] = ()) -> None:
        if isinstance(extra, str):
            raise InputError("Constructs must be a list of words or phrases, not one string.")
        self.spellings = word_lists(language).spellings
        self.phrases = _read_phrases(language, tuple(extra))
        one_word = np.array([len(phrase) == 1 for phrase in self.phrases], bool)
        self._keys = (random_keys(len(self.phrases)) & ~_WORD_COUNT) + one_word

    def table(self, index: dict[str, int]) -> ConstructTable:
        present = sorted(
            ([index[word] for word in phrase], place)
            for place, phrase in enumerate(self.phrases)
            if all(word in index for word in phrase)
        )
        first_words = np.array([words[0] for words, _ in present], np.intp)
        return ConstructTable(
            bounds_of(np.bincount(first_words, minlength=len(index))),
            np.array([word for words, _ in present for word in words], np.int32),
            bounds_of([len(words) for words, _ in present]),
            self._keys[[place for _, place in present]],
            np.zeros(len(present) + 1, np.int64),
        )

    def fingerprints(self, corpus: Corpus) -> np.ndarray:
        """One per sentence of a respelled corpus; 0 where there is no construct."""
        return fingerprint_all(corpus.words, corpus.sentence_bounds, self.table(corpus.index))


def fewest_words(fingerprints: np.ndarray) -> np.ndarray:
    """No shorter pattern can hold all the constructs."""
    return fingerprints & _WORD_COUNT


def random_keys(count: int) -> np.ndarray:
    """Keys whose sums tell sets apart; the same in every run."""
    return np.random.PCG64(0).random_raw(count).view(np.int64)


@lru_cache(maxsize=64)
def _read_phrases(language: str, extra: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    lists = word_lists(language)
    written = [*lists.constructs, *extra]
    corpus = tokenize(written).respelled(lists.spellings)
    phrases = set()
    for row, construct in enumerate(written):
        sentences = corpus.sentences(row)
        if len(sentences) != 1:
            raise InputError(f"The construct {construct!r} must be a word, or a phrase within one sentence.")
        phrases.add(tuple(sentences[0]))
    return tuple(sorted(phrases))


@kernel
def fingerprint_all(words: np.ndarray, bounds: np.ndarray, table: ConstructTable) -> np.ndarray:
    """The fingerprint of each stretch of words."""
    fingerprints = np.empty(len(bounds) - 1, np.int64)
    for stretch in range(len(fingerprints)):
        fingerprints[stretch] = fingerprint(words[bounds[stretch] : bounds[stretch + 1]], table)
    return fingerprints


@borrowing_kernel
def fingerprint(words: np.ndarray, table: ConstructTable) -> int:
    """Negative numbers, such as gaps, are part of no construct."""
    table.counted[-1] += 1
    total, call = 0, table.counted[-1]
    for at, word in enumerate(words):
        if word < 0:
            continue
        for construct in range(table.by_first_word[word], table.by_first_word[word + 1]):
            first, length, same = table.bounds[construct], table.bounds[construct + 1] - table.bounds[construct], 1
            while same < length and at + same < len(words) and words[at + same] == table.words[first + same]:
                same += 1
            if same == length and table.counted[construct] != call:
                table.counted[construct] = call
                total += table.keys[construct]
    return total
