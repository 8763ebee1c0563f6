"""A project's texts, each tokenised, encoded and turned into features once."""

from collections.abc import Iterable

import numpy as np

from rulemill.core.classify.features import Features, FeatureSpace, batches
from rulemill.core.classify.growing import GrowingArray, GrowingFeatures
from rulemill.core.errors import InputError
from rulemill.core.text.corpus import Corpus
from rulemill.core.text.encoder import VIEWS, load_encoder
from rulemill.core.text.inputs import as_texts
from rulemill.core.text.tokens import tokenize

REFIT_AT_GROWTH = 1.5
UNLABELLED_LIMIT = 20_000
"""For those who fill a pool: more teach the model little, and would make memory grow with the project."""


def embed(texts: list[str], encoder: str | None, given: np.ndarray | None = None) -> np.ndarray:
    """The encoder's rows at the precision that they are stored in; no columns without an encoder."""
    if encoder is None:
        return np.empty((len(texts), 0), np.float16)
    rows = np.asarray(load_encoder(encoder).encode(texts) if given is None else given, np.float16)
    if rows.ndim != 2 or len(rows) != len(texts) or rows.shape[1] % VIEWS:
        raise InputError(f"Expected the encoder's row for each of {len(texts)} texts, not an array of {rows.shape}.")
    return rows


def blanks(texts: list[str]) -> np.ndarray:
    return np.array([not text.strip() for text in texts], bool)


class Pool:
    """The feature space is fitted again whenever the pool has grown by half."""

    space: FeatureSpace
    features: Features

    def __init__(self, texts: list[str], encoder: str | None, embeddings: np.ndarray | None, label_count: int) -> None:
        self.texts, self.encoder, self._label_count = list(texts), encoder, label_count
        self.blank = blanks(texts)
        self.corpus = tokenize(texts)
        self._embeddings = GrowingArray(embed(texts, encoder, embeddings))
        self._fit_space()

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def embeddings(self) -> np.ndarray:
        return self._embeddings.filled

    def extend(self, texts: Iterable[str], embeddings: np.ndarray | None) -> None:
        texts = as_texts(texts)
        corpus, embeddings = tokenize(texts), embed(texts, self.encoder, embeddings)
        self._embeddings.extend(embeddings)
        self.texts += texts
        self.blank = np.append(self.blank, blanks(texts))
        self.corpus = self.corpus.concat(corpus)
        if len(self) > REFIT_AT_GROWTH * self._fitted_on:
            self._fit_space()
        else:
            self._add_features(texts, corpus, embeddings)

    def _fit_space(self) -> None:
        self._fitted_on = len(self)
        self.space = FeatureSpace.fit(self.texts, self.corpus, self.embeddings, self._label_count)
        self._features = GrowingFeatures(self.space, len(self))
        self._add_features(self.texts, self.corpus, self.embeddings)

    def _add_features(self, texts: list[str], corpus: Corpus, embeddings: np.ndarray) -> None:
        for start, stop in batches(texts):
            batch = texts[start:stop], corpus.take(np.arange(start, stop)), embeddings[start:stop]
            self._features.extend(self.space.transform(*batch))
        self.features = self._features.filled
