"""The fitted statistical model: one linear layer over words, characters and embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from rulemill.core.classify.calibration import probabilities
from rulemill.core.classify.descent import Weights
from rulemill.core.classify.features import Features, FeatureSpace
from rulemill.core.classify.terms import character_terms, word_terms
from rulemill.core.rules import Span
from rulemill.core.state import State
from rulemill.core.text.corpus import Corpus
from rulemill.core.text.language import stop_words

TELLING_WORDS = 3


@dataclass(frozen=True)
class Model:
    space: FeatureSpace
    weights: Weights
    thresholds: np.ndarray | None
    """One for each label if a text may have several, else None."""

    def chances(self, features: Features) -> np.ndarray:
        """Texts x labels."""
        return probabilities(self.weights.scores(features), self.thresholds is not None)

    def choose(self, features: Features) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities and chosen labels, both texts x labels. None is chosen if nothing in a text has a weight."""
        scores = features.scores(self.weights.matrix)
        chances = probabilities(scores.astype(float) + self.weights.bias, self.thresholds is not None)
        if self.thresholds is None:
            chosen = chances.argmax(axis=1)[:, None] == np.arange(chances.shape[1])
        else:
            chosen = chances >= self.thresholds
        return chances, chosen & scores.any(axis=1, keepdims=True)

    def telling_words(
        self, texts: Sequence[str], corpus: Corpus, columns: np.ndarray, language: str
    ) -> list[tuple[Span, ...]]:
        """For each text, the words whose terms speak most for the label in `columns`, in reading order."""
        matrix, bounds = self.weights.matrix, corpus.text_bounds
        words, characters, *_ = self.space.blocks
        if self.thresholds is None:
            matrix = matrix[: characters.stop] - matrix[: characters.stop].mean(axis=1, keepdims=True)
        by_word = self.space.words.weigh(word_terms(corpus), matrix[words], columns)
        grams = character_terms(texts)
        running = np.append(0, self.space.characters.weigh(grams, matrix[characters], columns).cumsum())
        offsets = np.repeat(grams.bounds[:-1], np.diff(bounds))
        # The n-grams that end just after a word still belong to it.
        weights = by_word + running[offsets + corpus.ends + 1] - running[offsets + corpus.starts + 1]
        weights[np.isin(corpus.words, corpus.numbers(list(stop_words(language))))] /= 2

        found = []
        for first, last in pairwise(bounds):
            best = first + np.argsort(-weights[first:last])[:TELLING_WORDS]
            best = np.sort(best[weights[best] > weights[best].max(initial=0) / 3])
            found.append(tuple(zip(corpus.starts[best].tolist(), corpus.ends[best].tolist(), strict=True)))
        return found

    def to_state(self) -> State:
        return {
            "space": self.space.to_state(),
            "matrix": self.weights.matrix.astype(np.float16),
            "bias": self.weights.bias,
            "thresholds": self.thresholds,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        weights = Weights(state["matrix"].astype(np.float32), state["bias"])
        return cls(FeatureSpace.from_state(state["space"]), weights, state["thresholds"])
