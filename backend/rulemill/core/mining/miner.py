"""Pattern mining as a scikit-learn estimator."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, eye_array, issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rulemill.core.errors import InputError
from rulemill.core.mining.layout import Weights
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.mining.ranking import Goal
from rulemill.core.mining.search import find_patterns
from rulemill.core.mining.syntax import MAX_WORDS
from rulemill.core.text.constructs import Constructs
from rulemill.core.text.inputs import as_texts
from rulemill.core.text.language import resolve_language
from rulemill.core.text.tokens import tokenize

_LARGEST = 2**31 - 1


@dataclass(frozen=True)
class MinedPattern:
    text: str
    label: Any
    freq: int
    """The number of texts that match."""
    counts: dict[Any, float]
    """How many of those carry each label; with soft labels, the sum of their probabilities. Zeros are left out."""

    @property
    def probability(self) -> float:
        return self.counts[self.label] / self.freq


class PatternMiner(TransformerMixin, BaseEstimator):
    """Finds the `k` most frequent patterns whose best label has a probability above `alpha`.

    König & Brill, "Reducing the Human Overhead in Text Categorization", KDD 2006.

    Parameters
    ----------
    k : the number of patterns, in all or (`per_label`) for each label.
    alpha : the share of a pattern's texts that its best label must exceed.
    max_gaps, max_words : the size of a pattern.
    language : a code such as "en", several such as "de+en", or "auto". Chooses stop words and constructs.
    min_freq : the fewest texts that a pattern must match.
    constructs : words or phrases that invalidate a sentence, besides the language's own.

    Attributes
    ----------
    patterns_ : a list of `MinedPattern`, most frequent first.
    classes_, language_ : the labels and the language that were used.
    complete_ : False if the limit on work ended the search, so that better patterns may exist.
    """

    def __init__(
        self,
        k: int = 300,
        alpha: float = 0.95,
        max_gaps: int = 2,
        max_words: int = 6,
        language: str = "auto",
        *,
        per_label: bool = False,
        min_freq: int = 1,
        constructs: Sequence[str] = (),
    ) -> None:
        self.k = k
        self.alpha = alpha
        self.max_gaps = max_gaps
        self.max_words = max_words
        self.language = language
        self.per_label = per_label
        self.min_freq = min_freq
        self.constructs = constructs

    def fit(self, X: Iterable[str], y: ArrayLike, classes: Sequence[Any] | None = None) -> Self:
        """`y` is a label per text, or a texts x labels matrix (probabilities, or 0 and 1) with columns `classes`."""
        goal = self._goal()
        texts = as_texts(X)
        self.classes_, weights = _read_labels(y, classes, len(texts))
        self.language_ = resolve_language(self.language, texts)
        corpus = tokenize(texts, spans=False)
        findings = find_patterns(corpus, weights, goal, self.language_, Constructs(self.language_, self.constructs))
        self.complete_ = findings.complete
        if not findings.complete:
            warnings.warn(
                "The search reached its limit on work, so more frequent patterns may exist. Very long sentences or "
                "many near-duplicates cause this; lower max_gaps or k, or raise min_freq.",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.matcher_ = PatternMatcher(findings.patterns, self.language_, self.constructs)
        self.patterns_ = self._describe(findings.labels, self.matcher_.matrix(corpus), weights)
        return self

    def transform(self, X: Iterable[str]) -> csr_array:
        """Texts x patterns, true where they match."""
        check_is_fitted(self)
        return self.matcher_.matrix(tokenize(as_texts(X), spans=False))

    def get_feature_names_out(self, input_features: None = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([pattern.text for pattern in self.patterns_], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _goal(self) -> Goal:
        limits = {
            "k": (1, _LARGEST),
            "min_freq": (1, _LARGEST),
            "max_words": (1, MAX_WORDS),
            "max_gaps": (0, MAX_WORDS),
        }
        for name, (low, high) in limits.items():
            if not isinstance(value := getattr(self, name), Integral) or not low <= int(value) <= high:
                raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
        if not isinstance(self.alpha, Real) or not 0 <= self.alpha < 1:
            raise InputError(f"alpha must be at least 0 and below 1, not {self.alpha!r}.")
        return Goal(
            int(self.k),
            float(self.alpha),
            int(self.max_gaps),
            int(self.max_words),
            bool(self.per_label),
            int(self.min_freq),
        )

    def _describe(self, labels: np.ndarray, matches: csr_array, weights: Weights) -> list[MinedPattern]:
        """Counted by the matcher, so that a report and a prediction cannot differ."""
        counts = csr_array(matches.T @ weights.table[weights.rows])
        counts.sort_indices()
        freqs, names = matches.sum(axis=0).tolist(), self.classes_.tolist()
        described = []
        for row, pattern in enumerate(self.matcher_.patterns):
            part = slice(counts.indptr[row], counts.indptr[row + 1])
            by_label = dict(zip(self.classes_[counts.indices[part]].tolist(), counts.data[part].tolist(), strict=True))
            described.append(MinedPattern(str(pattern), names[labels[row]], freqs[row], by_label))
        return described


def _read_labels(y: ArrayLike, classes: Sequence[Any] | None, text_count: int) -> tuple[np.ndarray, Weights]:
    if y is None:
        raise InputError("PatternMiner requires y to be passed, but the target y is None.")
    try:
        labels: Any = y if issparse(y) else np.asarray(y)
        if labels.ndim == 1:
            names, rows = np.unique(labels, return_inverse=True)
            table = eye_array(len(names), dtype=np.int64, format="csr")
        else:
            table = csr_array(labels, dtype=np.float64)
            names, rows = (
                np.arange(table.shape[1]) if classes is None else np.asarray(classes),
                np.arange(table.shape[0]),
            )
    except (TypeError, ValueError) as error:
        raise InputError("The labels must be one label per text, or a texts x labels matrix of numbers.") from error
    if len(rows) != text_count:
        raise InputError(f"There are {text_count:,} texts but labels for {len(rows):,}.")
    if names.dtype.kind == "f" and np.isnan(names).any():
        raise InputError("Some labels are missing (NaN). Leave those texts out.")
    if len(names) != table.shape[1]:
        raise InputError(f"There are {len(names):,} classes but {table.shape[1]:,} columns of labels.")
    if not np.all((table.data >= 0) & (table.data <= 1)):
        raise InputError("Soft labels must be probabilities, from 0 to 1.")
    return names, Weights(table, rows)
