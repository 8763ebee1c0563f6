"""Weights that cost no labels: from the labels' names, and from the shape of the unlabelled pool."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, softmax
from sklearn.preprocessing import normalize

from rulemill.core.classify.descent import Weights
from rulemill.core.classify.features import Features, FeatureSpace, usual_row
from rulemill.core.classify.terms import word_terms
from rulemill.core.text.encoder import load_encoder, meaning
from rulemill.core.text.tokens import tokenize

NAME_STRENGTH, CENTROID_STRENGTH = 1.0, 1.5
"""The spread of each guess's scores, before labels say how far to trust it."""
SHARPNESS = 2.0
BALANCING_ROUNDS = 8


def describe(labels: Sequence[str], hints: Mapping[str, str]) -> list[str]:
    """Each label in plain words, with its hint; empty for a name such as "class 3" or "B", which says nothing."""
    names = [re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", label) for label in labels]
    words = [
        {word for word in re.findall(r"[^\W\d]+", name.lower()) if len(word) > 1 or not word.isascii()}
        for name in names
    ]
    shared = set.intersection(*words) if len(words) > 1 else set()
    telling = [name if own - shared else "" for name, own in zip(names, words, strict=True)]
    # "spam" has no word of its own beside "not spam", and still says something.
    if any(telling):
        telling = names
    return [": ".join(filter(None, (name, hints.get(label)))) for name, label in zip(telling, labels, strict=True)]


def name_guess(
    descriptions: Sequence[str], space: FeatureSpace, encoder: str | None, sample: Features
) -> Weights | None:
    """Scores a text by its likeness to each description: in meaning or, without an encoder, in words."""
    described = np.flatnonzero([bool(description) for description in descriptions])
    if not len(described):
        return None
    texts = [descriptions[label] for label in described.tolist()]
    words, _, sense, *_ = space.blocks
    matrix = np.zeros((space.width, len(descriptions)), np.float32)
    if encoder is None:
        matrix[words, described] = space.words.transform(word_terms(tokenize(texts))).T.toarray()
    else:
        vectors = meaning(load_encoder(encoder).encode(texts))
        common = vectors.mean(axis=0) if len(texts) > 1 else meaning(space.centre[None])
        matrix[sense, described] = normalize(vectors - common).T
    return _standardised(matrix, sample) * NAME_STRENGTH


def centroid_guess(sample: Features, scores: np.ndarray, shares: np.ndarray | None, scale: np.ndarray) -> Weights:
    """Self-training: scores a text by its likeness to the unlabelled texts that `scores` gives to each label.

    For a single choice, the scores are first shifted until each label has its share of the sample.
    """
    if shares is None:
        beliefs = expit(scores)
    else:
        beliefs = softmax(SHARPNESS * scores.astype(float), axis=1)
        for _ in range(BALANCING_ROUNDS):
            beliefs *= shares / (beliefs.mean(axis=0) + 1e-9)
            beliefs /= beliefs.sum(axis=1, keepdims=True)
    centroids = sample.blend(beliefs - beliefs.mean(axis=0))
    scaled = centroids * scale[:, None]
    scaled /= np.sqrt(np.einsum("ij,ij->j", scaled, centroids) + 1e-12)
    return _standardised(scaled, sample) * CENTROID_STRENGTH


def _standardised(matrix: np.ndarray, sample: Features) -> Weights:
    """Weights whose scores on the sample have mean 0 for each label, and variance 1."""
    scores = sample.scores(matrix)
    means = usual_row(scores)
    spread = np.sqrt(np.square(scores - means).mean())
    return Weights(matrix, -means) * (1 / spread if spread > 1e-6 else 0)
