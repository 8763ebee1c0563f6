"""Tokenised texts as flat arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np


@dataclass(frozen=True, eq=False)
class Corpus:
    vocabulary: list[str]
    index: dict[str, int]
    """Each word's place in the vocabulary."""
    words: np.ndarray
    """Every token of every text, as a place in the vocabulary."""
    starts: np.ndarray
    ends: np.ndarray
    """Each token's span in its own text, in code points."""
    sentence_bounds: np.ndarray
    """Sentence `s` is `words[sentence_bounds[s]:sentence_bounds[s + 1]]`. None is empty."""
    text_sentences: np.ndarray
    """Text `t` has the sentences from `text_sentences[t]` up to `text_sentences[t + 1]`."""

    def __len__(self) -> int:
        return len(self.text_sentences) - 1

    @property
    def text_bounds(self) -> np.ndarray:
        """Text `t` is `words[text_bounds[t]:text_bounds[t + 1]]`."""
        return self.sentence_bounds[self.text_sentences]

    @property
    def sentence_texts(self) -> np.ndarray:
        """The text that each sentence belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.text_sentences))

    def sentences(self, row: int) -> list[list[str]]:
        """One text's words, sentence by sentence."""
        bounds = self.sentence_bounds[self.text_sentences[row] : self.text_sentences[row + 1] + 1]
        return [[self.vocabulary[word] for word in self.words[start:end]] for start, end in pairwise(bounds)]

    def take(self, rows: Sequence[int] | np.ndarray) -> "Corpus":
        """The given texts in the given order, with the same vocabulary."""
        sentences, text_sentences = gather_ranges(self.text_sentences, np.asarray(rows, dtype=np.intp))
        tokens, sentence_bounds = gather_ranges(self.sentence_bounds, sentences)
        return replace(
            self,
            words=self.words[tokens],
            starts=self.starts[tokens],
            ends=self.ends[tokens],
            sentence_bounds=sentence_bounds,
            text_sentences=text_sentences,
        )

    def concat(self, other: "Corpus") -> "Corpus":
        """These texts, then the other's. Words that are already here keep their numbers."""
        index = dict(self.index)
        other_words = enter_words(index, other.vocabulary)[other.words]
        return Corpus(
            list(index),
            index,
            np.concatenate([self.words, other_words]),
            np.concatenate([self.starts, other.starts]),
            np.concatenate([self.ends, other.ends]),
            np.concatenate([self.sentence_bounds, other.sentence_bounds[1:] + len(self.words)]),
            np.concatenate([self.text_sentences, other.text_sentences[1:] + self.text_sentences[-1]]),
        )

    def respelled(self, spellings: Mapping[str, str]) -> "Corpus":
        """The same texts with some words replaced by others."""
        slips = [slip for slip in spellings if slip in self.index]
        if not slips:
            return self
        index, numbers = dict(self.index), np.arange(len(self.index), dtype=np.int32)
        numbers[[index[slip] for slip in slips]] = enter_words(index, [spellings[slip] for slip in slips])
        return replace(self, vocabulary=list(index), index=index, words=numbers[self.words])

    def numbers(self, words: Sequence[str]) -> np.ndarray:
        """Each word's place in the vocabulary, or -1."""
        return np.array([self.index.get(word, -1) for word in words], np.int32)


def enter_words(index: dict[str, int], words: Sequence[str]) -> np.ndarray:
    """Each word's number in the index, to which new words are added."""
    return np.array([index.setdefault(word, len(index)) for word in words], np.int32)


def bounds_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where pieces of these lengths start when laid end to end, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def gather_ranges(bounds: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All positions in the chosen ranges, and the bounds of those ranges once laid end to end."""
    lengths = bounds[chosen + 1] - bounds[chosen]
    new_bounds = bounds_of(lengths)
    return np.arange(new_bounds[-1]) + np.repeat(bounds[chosen] - new_bounds[:-1], lengths), new_bounds
