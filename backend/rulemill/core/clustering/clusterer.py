"""`HebbianClusterer`: themes from texts alone, as a scikit-learn estimator."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from rulemill.core.clustering.model import ThemeModel
from rulemill.core.clustering.themes import Theme, describe_themes
from rulemill.core.errors import InputError
from rulemill.core.state import State
from rulemill.core.text.encoder import encoder_name, load_encoder, meaning
from rulemill.core.text.enrich import Enricher, Lexicon
from rulemill.core.text.inputs import as_texts
from rulemill.core.text.language import resolve_language

MOST_CLUSTERS = 500
Progress = Callable[[int, int], None]
_ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def theme_encoder(setting: str, language: str) -> str | None:
    """As for classifying, but English gets a model that tells topics apart better, in half the time."""
    return _ENGLISH_ENCODER if (setting, language) == ("auto", "en") else encoder_name(setting, language)


class HebbianClusterer(ClusterMixin, BaseEstimator):
    """Online clustering on principal components that a Hebbian network learns (Christen et al., 2015).

    Parameters
    ----------
    n_clusters: the most themes to find; None picks the number (the paper's recipe takes five).
    recipe: "default" groups neighbours in the components of words, characters and embeddings. "paper" gives each
        text to its largest component of the raw TF-IDF matrix.
    language: "auto", a code, or several joined ("de+en").
    enrichment: "auto", or a type from the paper's Table III, 1 to 12.
    lexicon: the thesaurus, dictionaries or translator for the types that need them.
    encoder: "auto", "none", or a model's name or folder.
    noise: whether a text that fits no theme gets -1; "auto" means only if `n_clusters` is None.

    Attributes
    ----------
    labels_: the theme of every text given so far. A theme keeps its number through `partial_fit`.
    themes_, keywords_: each theme's name, keywords, size and typical texts; the keywords alone, by number.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        recipe: Literal["default", "paper"] = "default",
        language: str = "auto",
        enrichment: int | Literal["auto"] = "auto",
        lexicon: Lexicon | None = None,
        encoder: str = "auto",
        noise: bool | Literal["auto"] = "auto",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.recipe = recipe
        self.language = language
        self.enrichment = enrichment
        self.lexicon = lexicon
        self.encoder = encoder
        self.noise = noise
        self.random_state = random_state

    def fit(
        self, X: Iterable[str], y: Any = None, embeddings: np.ndarray | None = None, progress: Progress | None = None
    ) -> Self:
        """`embeddings` are the encoder's rows for these texts, if they are at hand. `progress` follows encoding."""
        texts = as_texts(X)
        if not texts:
            raise InputError("There are no texts to find themes in.")
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        self._start(resolve_language(self.language, texts), seed)
        self._take_in(texts, self._embed(texts, embeddings, progress))
        return self

    def partial_fit(
        self, X: Iterable[str], y: Any = None, embeddings: np.ndarray | None = None, progress: Progress | None = None
    ) -> Self:
        """Take in more texts: their new terms extend the network, which goes on from its present weights."""
        if not hasattr(self, "labels_"):
            return self.fit(X, embeddings=embeddings, progress=progress)
        if texts := as_texts(X):
            self._take_in(texts, self._embed(texts, embeddings, progress))
        return self

    def predict(self, X: Iterable[str], embeddings: np.ndarray | None = None) -> np.ndarray:
        check_is_fitted(self, "labels_")
        texts = as_texts(X)
        return self.model_.predict(texts, self._embed(texts, embeddings)) if texts else np.empty(0, np.int64)

    @property
    def themes_(self) -> list[Theme]:
        check_is_fitted(self, "labels_")
        if not self._themes:
            self._themes.extend(describe_themes(self.model_))
        return self._themes

    @property
    def keywords_(self) -> dict[int, tuple[str, ...]]:
        return {theme.id: theme.keywords for theme in self.themes_}

    def to_state(self) -> State:
        """All that is needed to predict and to go on, the texts included."""
        check_is_fitted(self, "labels_")
        pool = self.model_.pool
        lexicon = self.lexicon.to_state() if self.lexicon else None
        return {
            "parameters": self.get_params() | {"lexicon": lexicon, "random_state": self.model_.seed},
            "language": self.language_,
            "texts": pool.texts,
            "rows": pool.rows,
            "embeddings": pool.embeddings.astype(np.float16),
            "memory": self.model_.memory(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        lexicon = state["parameters"]["lexicon"]
        clusterer = cls(**state["parameters"] | {"lexicon": lexicon and Lexicon.from_state(lexicon)})
        clusterer._start(state["language"], state["parameters"]["random_state"], state["memory"])
        rows = state["rows"]
        clusterer._take_in([state["texts"][row] for row in rows], state["embeddings"][rows].astype(np.float32))
        return clusterer

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _start(self, language: str, seed: int, memory: State | None = None) -> None:
        count = self.n_clusters
        if count is not None and not (isinstance(count, Integral) and 1 <= count <= MOST_CLUSTERS):
            raise InputError(f"The number of themes must be from 1 to {MOST_CLUSTERS}, not {count!r}.")
        if self.recipe not in ("default", "paper"):
            raise InputError(f'The recipe must be "default" or "paper", not {self.recipe!r}.')
        if self.noise not in ("auto", True, False):
            raise InputError(f'noise must be "auto", True or False, not {self.noise!r}.')
        paper = self.recipe == "paper"
        noise = count is None if self.noise == "auto" else bool(self.noise)
        enricher = Enricher(self.enrichment, language, self.lexicon)
        self.__dict__.pop("labels_", None)
        self.language_ = language
        self.encoder_ = None if paper else theme_encoder(self.encoder, language)
        self.model_ = ThemeModel(
            enricher, self.encoder_, count=count, paper=paper, noise=noise, seed=seed, memory=memory
        )

    def _take_in(self, texts: list[str], embeddings: np.ndarray) -> None:
        self.model_.extend(texts, embeddings)
        self.labels_ = self.model_.themes[self.model_.pool.rows]
        self._themes: list[Theme] = []

    def _embed(self, texts: list[str], given: np.ndarray | None, progress: Progress | None = None) -> np.ndarray:
        if self.encoder_ is None:
            return np.empty((len(texts), 0), np.float32)
        encoder = load_encoder(self.encoder_)
        if given is None:
            return meaning(encoder.encode(texts, progress))
        if np.shape(given) != (len(texts), encoder.width) or not np.isfinite(given).all():
            raise InputError(f"Expected {len(texts)} x {encoder.width} finite embeddings, as {self.encoder_} gives.")
        return meaning(given)
