"""Match any number of patterns in one pass over the texts."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.kernels import borrowing_kernel, kernel
from rulemill.core.mining.syntax import Pattern, parse_patterns
from rulemill.core.rules import Span
from rulemill.core.state import State
from rulemill.core.text.constructs import Constructs, fingerprint_all
from rulemill.core.text.corpus import Corpus, bounds_of

GAP = -1
_ABSENT = -2
"""A word of a pattern that is in none of the texts."""


class PatternMatcher:
    """A text matches a pattern if one of its sentences has the phrases in order, and no other constructs."""

    def __init__(self, patterns: Sequence[str | Pattern], language: str, constructs: Sequence[str] = ()) -> None:
        self._constructs = Constructs(language, constructs)
        self.language, self.constructs = language, tuple(constructs)
        parsed = iter(parse_patterns([pattern for pattern in patterns if not isinstance(pattern, Pattern)]))
        self.patterns = [pattern if isinstance(pattern, Pattern) else next(parsed) for pattern in patterns]

        index: dict[str, int] = {}
        rows = [self._encode(pattern, index) for pattern in self.patterns]
        self._vocabulary = list(index)
        self._symbols = np.array([symbol for row in rows for symbol in row], np.int32)
        self._bounds = bounds_of([len(row) for row in rows])
        self._fingerprints = fingerprint_all(self._symbols, self._bounds, self._constructs.table(index))

    def _encode(self, pattern: Pattern, index: dict[str, int]) -> list[int]:
        """Word numbers, with GAP after each phrase."""
        symbols = []
        for phrase in pattern.phrases:
            symbols += [index.setdefault(self._constructs.spellings.get(word, word), len(index)) for word in phrase]
            symbols.append(GAP)
        return symbols

    def matrix(self, corpus: Corpus) -> csr_array:
        """Texts x patterns, true where they match."""
        shape = (len(corpus), len(self.patterns))
        if not self.patterns:
            return csr_array(shape, dtype=bool)
        corpus, symbols, fingerprints = self._align(corpus)
        anchors = _rarest_words(symbols, self._bounds, corpus.words, len(corpus.vocabulary))
        columns, row_bounds = _match_all(
            corpus.words,
            corpus.sentence_bounds,
            corpus.text_sentences,
            fingerprints,
            symbols,
            self._bounds,
            self._fingerprints,
            np.argsort(anchors, kind="stable"),
            bounds_of(np.bincount(anchors, minlength=len(corpus.vocabulary))),
        )
        matches = csr_array((np.ones(len(columns), bool), columns, row_bounds), shape=shape)
        matches.sort_indices()
        return matches

    def spans(
        self, corpus: Corpus, rows: Sequence[int] | np.ndarray, columns: Sequence[int] | np.ndarray
    ) -> list[tuple[Span, ...]]:
        """For each pair of a text and a pattern, one span per phrase of the first match; none if there is no match."""
        corpus, symbols, fingerprints = self._align(corpus.take(rows))
        found = []
        for row, column in zip(range(len(corpus)), columns, strict=True):
            pattern = symbols[self._bounds[column] : self._bounds[column + 1]]
            sentences = np.arange(corpus.text_sentences[row], corpus.text_sentences[row + 1])
            valid = sentences[fingerprints[sentences] == self._fingerprints[column]]
            phrases = _locate(corpus.words, corpus.sentence_bounds, valid, pattern)
            found.append(tuple((int(corpus.starts[first]), int(corpus.ends[last])) for first, last in phrases))
        return found

    def _align(self, corpus: Corpus) -> tuple[Corpus, np.ndarray, np.ndarray]:
        """The respelled corpus, the patterns in its word numbers, and its sentences' fingerprints."""
        corpus = corpus.respelled(self._constructs.spellings)
        numbers = corpus.numbers(self._vocabulary)
        numbers[numbers < 0] = _ABSENT
        symbols = np.append(numbers, np.int32(GAP))[self._symbols]
        return corpus, symbols, self._constructs.fingerprints(corpus)

    def to_state(self) -> State:
        phrases = [pattern.phrases for pattern in self.patterns]
        return {"patterns": phrases, "language": self.language, "constructs": self.constructs}

    @classmethod
    def from_state(cls, state: State) -> Self:
        patterns = [Pattern(tuple(map(tuple, phrases))) for phrases in state["patterns"]]
        return cls(patterns, state["language"], state["constructs"])


@kernel
def _rarest_words(symbols: np.ndarray, bounds: np.ndarray, words: np.ndarray, vocabulary_size: int) -> np.ndarray:
    """Each pattern's rarest word; one past the vocabulary if it has a word that the texts lack."""
    counts = np.zeros(vocabulary_size + 1, np.int64)
    for word in words:
        counts[word] += 1
    rarest = np.empty(len(bounds) - 1, np.int64)
    for pattern in range(len(rarest)):
        for at in range(bounds[pattern], bounds[pattern + 1]):
            word = vocabulary_size if symbols[at] == _ABSENT else symbols[at]
            if at == bounds[pattern] or (word != GAP and counts[word] < counts[rarest[pattern]]):
                rarest[pattern] = word
    return rarest


@borrowing_kernel
def _match_end(words: np.ndarray, at: int, end: int, symbols: np.ndarray, phrase: int, symbols_end: int) -> int:
    """Where the earliest match in `words[at:end]` ends, or -1. Taking each phrase as early as possible loses none."""
    while at < end:
        same = 0
        while at + same < end and words[at + same] == symbols[phrase + same]:
            same += 1
        if symbols[phrase + same] != GAP:
            at += 1
            continue
        at, phrase = at + same, phrase + same + 1
        if phrase == symbols_end:
            return at
    return -1


@borrowing_kernel
def _signature(words: np.ndarray, start: int, end: int) -> int:
    """A set of words in 64 bits, which rules out most sentences without a look at the word order."""
    bits = 0
    for at in range(start, end):
        if words[at] >= 0:
            bits |= 1 << (words[at] & 63)
    return bits


@kernel
def _match_all(
    words: np.ndarray,
    sentence_bounds: np.ndarray,
    text_sentences: np.ndarray,
    sentence_fingerprints: np.ndarray,
    symbols: np.ndarray,
    bounds: np.ndarray,
    fingerprints: np.ndarray,
    anchored: np.ndarray,
    anchor_bounds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The matrix's columns and row bounds. A pattern is tried only in sentences that have its rarest word."""
    signatures = np.empty(len(anchored), np.int64)
    for place, pattern in enumerate(anchored):
        signatures[place] = _signature(symbols, bounds[pattern], bounds[pattern + 1])
    word_tried_in, matched_text = np.full(len(anchor_bounds), -1), np.full(len(anchored), -1)
    columns, row_bounds = [np.int32(0) for _ in range(0)], np.zeros(len(text_sentences), np.int64)
    for text in range(len(text_sentences) - 1):
        for sentence in range(text_sentences[text], text_sentences[text + 1]):
            start, end = sentence_bounds[sentence], sentence_bounds[sentence + 1]
            lacking = ~_signature(words, start, end)
            for at in range(start, end):
                if word_tried_in[words[at]] == sentence:
                    continue
                word_tried_in[words[at]] = sentence
                for place in range(anchor_bounds[words[at]], anchor_bounds[words[at] + 1]):
                    if signatures[place] & lacking:
                        continue
                    pattern = anchored[place]
                    if matched_text[pattern] == text or fingerprints[pattern] != sentence_fingerprints[sentence]:
                        continue
                    if _match_end(words, start, end, symbols, bounds[pattern], bounds[pattern + 1]) >= 0:
                        matched_text[pattern] = text
                        columns.append(np.int32(pattern))
        row_bounds[text + 1] = len(columns)
    return np.array(columns), row_bounds


@kernel
def _locate(
    words: np.ndarray, sentence_bounds: np.ndarray, sentences: np.ndarray, symbols: np.ndarray
) -> list[tuple[int, int]]:
    """First and last token of each phrase in the match that ends first, drawn as tight as possible."""
    phrases = [(0, 0) for _ in range(0)]
    for sentence in sentences:
        end = _match_end(words, sentence_bounds[sentence], sentence_bounds[sentence + 1], symbols, 0, len(symbols))
        if end < 0:
            continue
        last, last_symbol = end - 1, len(symbols) - 2
        while last_symbol >= 0:
            # The walk back stops at the pattern's start too: index -1 is the closing GAP.
            same = 0
            while symbols[last_symbol - same] == words[last - same]:
                same += 1
            if symbols[last_symbol - same] == GAP:
                phrases.append((last - same + 1, last))
                last, last_symbol = last - same, last_symbol - same - 1
            else:
                last -= 1
        break
    return phrases[::-1]
