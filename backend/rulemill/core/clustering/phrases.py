"""What single words and names mean, in the space of the texts' embeddings."""

from functools import cache
from importlib.resources import files

import numpy as np
from scipy.special import softmax

from rulemill.core.clustering.vectors import unit_rows
from rulemill.core.text.encoder import load_encoder, meaning

_SHARPNESS = 0.8


class PhraseEncoder:
    """Encoders differ in where their vectors lie and how far apart. The words of subjects.txt are the yardstick.

    Without an encoder, all vectors have no columns.
    """

    def __init__(self, encoder: str | None) -> None:
        self._encoder = encoder
        self._vectors: dict[str, np.ndarray] = {}

    @property
    def subjects(self) -> np.ndarray:
        """One unit vector for each general subject, such as health or travel."""
        return _general_words(self._encoder)[2] if self._encoder else np.empty((0, 0), np.float32)

    def embed(self, phrases: list[str]) -> np.ndarray:
        """Unit vectors that point from the average word to each phrase."""
        if not self._encoder or not phrases:
            return np.empty((len(phrases), self.subjects.shape[1]), np.float32)
        if new := [phrase for phrase in phrases if phrase not in self._vectors]:
            vectors = meaning(load_encoder(self._encoder).encode(new)) - _general_words(self._encoder)[0]
            self._vectors.update(zip(new, unit_rows(vectors), strict=True))
        return np.array([self._vectors[phrase] for phrase in phrases])

    def closeness(self, directions: np.ndarray, phrases: np.ndarray) -> np.ndarray:
        """Directions x phrases: cosines, in standard deviations of what unrelated words reach."""
        if not self._encoder:
            return np.zeros((len(directions), len(phrases)), np.float32)
        spread = (directions @ _general_words(self._encoder)[1].T).std(axis=1, keepdims=True)
        return directions @ phrases.T / np.maximum(spread, 1e-6)

    def subjects_of(self, embeddings: np.ndarray) -> np.ndarray:
        """Texts x subjects, at unit length. A hundred texts do not show that football and tennis go together."""
        if not self._encoder:
            return embeddings
        cosines = embeddings @ self.subjects.T
        spread = np.maximum(cosines.std(axis=1, keepdims=True), 1e-6)
        return unit_rows(softmax(_SHARPNESS * cosines / spread, axis=1))


@cache
def _general_words(encoder: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The average word, and from there the direction of each word and of each subject."""
    lines = (files("rulemill.core.clustering") / "subjects.txt").read_text(encoding="utf-8").splitlines()
    subjects = [line.split(", ") for line in lines]
    vectors = meaning(load_encoder(encoder).encode([word for words in subjects for word in words]))
    average = vectors.mean(axis=0)
    words = unit_rows(vectors - average)
    firsts = np.cumsum([0, *map(len, subjects[:-1])])
    return average, words, unit_rows(np.add.reduceat(words, firsts))
