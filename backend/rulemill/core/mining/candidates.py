"""Patterns that could become rules, mined from the whole pool, with the chance that each is one."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import betaincc

from rulemill.core.mining import wording
from rulemill.core.mining.layout import Weights
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.mining.ranking import Goal
from rulemill.core.mining.search import find_patterns
from rulemill.core.settings import Settings
from rulemill.core.text.constructs import Constructs
from rulemill.core.text.corpus import Corpus

MIN_TEXTS = 4
_MAX_GAPS, _MAX_WORDS = 1, 5
_CANDIDATES, _CANDIDATES_PER_LABEL = 600, 15
_MOST_MINED_TEXTS = 20_000
_STEPS = 10**8
_SLACK = 0.25
"""The share of alpha that mining waives. A rule helps where the model is unsure, and there it looks impure."""
_MODEL_WORTH = 6
"""The model's view of a pattern counts as much as this many labelled matches."""
_NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Candidates:
    """The arrays have one value per pattern."""

    matcher: PatternMatcher
    matches: csc_array
    """Texts x patterns."""
    labels: np.ndarray
    seen: np.ndarray
    agreed: np.ndarray
    chances: np.ndarray
    """That the label's true share of the pattern's texts is above alpha."""
    ease: np.ndarray
    """How well it reads as a rule: 1 for a plain word, 0 if it should not be offered."""

    def rows(self, column: int) -> np.ndarray:
        return self.matches.indices[self.matches.indptr[column] : self.matches.indptr[column + 1]]


def find_candidates(
    corpus: Corpus, known: np.ndarray, beliefs: np.ndarray, open_rows: np.ndarray, settings: Settings, extra: int
) -> Candidates:
    """Mine the texts in `open_rows`, for `extra` more patterns per label than usual, and judge them on all texts."""
    labelled = known.any(axis=1)
    soft_labels = np.where(labelled[:, None], known, _sharpened(beliefs))
    rows = open_rows[:: 1 + len(open_rows) // _MOST_MINED_TEXTS]
    weights = Weights(csr_array(soft_labels[rows] * (soft_labels[rows] > _NEGLIGIBLE)), np.arange(len(rows)))
    k = max(_CANDIDATES_PER_LABEL, _CANDIDATES // known.shape[1]) + extra
    goal = Goal(k, settings.alpha * (1 - _SLACK), _MAX_GAPS, _MAX_WORDS, per_label=True, min_freq=MIN_TEXTS)
    constructs = Constructs(settings.language, settings.constructs)
    found = find_patterns(corpus.take(rows), weights, goal, settings.language, constructs, _STEPS)

    ease = wording.ease(found.patterns, settings.language)
    readable = np.flatnonzero(ease)
    patterns, labels, count = [found.patterns[place] for place in readable], found.labels[readable], len(readable)
    shorter = chain.from_iterable(zip(*map(wording.shortened, patterns), strict=True))
    matcher = PatternMatcher([*patterns, *shorter], settings.language, settings.constructs)
    matches = matcher.matrix(corpus).tocsc()

    texts, columns = matches.nonzero()
    shares, is_seen = soft_labels[texts, labels[columns % max(count, 1)]], labelled[texts]
    freqs, weight, seen, agreed = (
        np.bincount(columns, values, 3 * count).reshape(3, count)
        for values in (None, shares, is_seen, shares * is_seen)
    )
    chances = _chances(freqs[0], weight[0], seen[0], agreed[0], settings.alpha)
    appeal = ease[readable] * wording.merit(patterns, freqs, weight / np.maximum(freqs, 1))
    return Candidates(matcher, matches[:, :count], labels, seen[0].astype(int), agreed[0].astype(int), chances, appeal)


def _chances(freqs: np.ndarray, weight: np.ndarray, seen: np.ndarray, agreed: np.ndarray, alpha: float) -> np.ndarray:
    """A beta posterior: the model's view of the unlabelled matches is the prior, and people's labels update it."""
    # One text for and one against keep a handful of matches from looking certain.
    prior = (weight - agreed + 1) / (freqs - seen + 2)
    worth = np.minimum(freqs - seen + 2, _MODEL_WORTH)
    return betaincc(worth * prior + agreed, worth * (1 - prior) + seen - agreed, alpha)


def _sharpened(beliefs: np.ndarray) -> np.ndarray:
    """Squared and scaled again: texts that all lean to one label say more than the model's doubts about each."""
    squares = beliefs**2
    rest = np.maximum(1 - beliefs.sum(axis=1, keepdims=True), 0)
    # Where a text may have several labels, the only rival of each is its absence.
    rivals = np.minimum(squares.sum(axis=1, keepdims=True) - squares + rest**2, (1 - beliefs) ** 2)
    return squares / (squares + np.maximum(rivals, 1e-9))
