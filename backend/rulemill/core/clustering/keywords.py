"""Find the keywords of approved bags in texts, in any inflection and inside compounds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.rules import Span
from rulemill.core.state import State
from rulemill.core.text.corpus import Corpus, bounds_of
from rulemill.core.text.enrich.morphology import language_of, split_compound, stem
from rulemill.core.text.tokens import tokenize

NO_BAG = -1


def keys_of_word(word: str, language: str) -> list[str]:
    """The stems by which a keyword finds this word: its own, then those of its parts."""
    language = language_of(word, language)
    return list(dict.fromkeys(stem(part, language) for part in (word, *split_compound(word, language))))


def above_the_mean(counts: np.ndarray, mean: float | np.ndarray) -> np.ndarray:
    """Step 6 of Christen et al.: a text belongs to a bag if it has more of its words than the average text."""
    return counts > mean


class KeywordMatcher:
    """A keyword is a word, or several that follow each other in one sentence."""

    def __init__(self, bags: Sequence[Sequence[str]], language: str) -> None:
        self.bags, self.language = [tuple(bag) for bag in bags], language
        terms = tokenize([term for bag in self.bags for term in bag])
        self._phrases = [
            [stem(word, language_of(word, language)) for sentence in terms.sentences(row) for word in sentence]
            for row in range(len(terms))
        ]
        self._bounds = bounds_of([len(bag) for bag in self.bags])
        self.means = np.zeros(len(self.bags))

    def fit(self, corpus: Corpus) -> Self:
        """Learn how often each bag's words occur in an average text. Until then, one occurrence is enough."""
        self.means = self.counts(corpus).sum(axis=0) / max(len(corpus), 1)
        return self

    def hits(self, corpus: Corpus) -> csr_array:
        """Texts x terms, with the bags' terms one after the other: how often each occurs."""
        places = list(self._places(corpus, self._phrases))
        rows = np.searchsorted(corpus.text_bounds, np.concatenate([np.empty(0, int), *places]), side="right") - 1
        columns = np.repeat(np.arange(len(places)), [len(found) for found in places])
        return csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape=(len(corpus), len(places)))

    def counts(self, corpus: Corpus) -> np.ndarray:
        """Texts x bags: how often the bag's terms occur."""
        bag_of_term = np.repeat(np.arange(len(self.bags)), np.diff(self._bounds))
        return self.hits(corpus) @ (bag_of_term[:, None] == np.arange(len(self.bags))).astype(np.int32)

    def claims(self, corpus: Corpus) -> np.ndarray:
        """For each text, the bag with the most occurrences among those above their mean (the first, in a tie)."""
        counts = self.counts(corpus)
        counts *= above_the_mean(counts, self.means)
        return np.column_stack([np.zeros(len(corpus)), counts]).argmax(axis=1) + NO_BAG

    def spans(self, corpus: Corpus, row: int, bag: int) -> tuple[Span, ...]:
        """Where a bag's terms stand in one text, in order and without overlaps."""
        text = corpus.take([row])
        phrases = self._phrases[self._bounds[bag] : self._bounds[bag + 1]]
        found = sorted(
            (int(text.starts[first]), int(text.ends[first + len(phrase) - 1]))
            for phrase, firsts in zip(phrases, self._places(text, phrases), strict=True)
            for first in firsts
        )
        merged: list[Span] = []
        for start, end in found:
            if merged and start < merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return tuple(merged)

    def _places(self, corpus: Corpus, phrases: list[list[str]]) -> Iterator[np.ndarray]:
        """For each phrase, the tokens at which it starts."""
        if not phrases:
            return
        words_with = defaultdict(list)
        for word in np.unique(corpus.words).tolist():
            for key in keys_of_word(corpus.vocabulary[word], self.language):
                words_with[key].append(word)
        # Only tokens that can start a phrase are looked at again, so that more keywords cost little.
        starters = [word for phrase in phrases if phrase for word in words_with[phrase[0]]]
        candidates = np.flatnonzero(np.isin(corpus.words, starters))
        room = corpus.sentence_bounds[np.searchsorted(corpus.sentence_bounds, candidates, side="right")] - candidates
        for phrase in phrases:
            firsts = candidates[room >= len(phrase)] if phrase else candidates[:0]
            for offset, key in enumerate(phrase):
                firsts = firsts[np.isin(corpus.words[firsts + offset], words_with[key])]
            yield firsts

    def to_state(self) -> State:
        return {"bags": self.bags, "language": self.language, "means": self.means}

    @classmethod
    def from_state(cls, state: State) -> Self:
        matcher = cls(state["bags"], state["language"])
        matcher.means = state["means"]
        return matcher
