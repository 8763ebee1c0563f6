"""Patterns that could become rules, mined from the whole pool, with the chance that each is one."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array
from scipy.special import betaincc

from rulemill.core.mining import wording
from rulemill.core.mining.layout import Weights
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.mining.ranking import Goal
from rulemill.core.mining.search import Findings, find_patterns
from rulemill.core.settings import Settings
from rulemill.core.text.constructs import Constructs
from rulemill.core.text.corpus import Corpus

_MIN_TEXTS = 4
_MAX_GAPS, _MAX_WORDS = 1, 5
_CANDIDATES, _CANDIDATES_PER_LABEL = 600, 15
_MOST_MINED_WORDS = 1_000_000
_STEPS = 10**8
_SLACK = 0.25
"""The share of alpha that mining waives. A rule helps where the model is unsure, and there it looks impure."""
_MODEL_WORTH = 6
"""The model's view of a pattern counts as much as this many labelled matches."""
_NEGLIGIBLE = 0.02
_LEAST_LIFT = 0.01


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
    appeal: np.ndarray
    """About 1 for a sure and plain pattern, 0 for one that should not be offered."""

    def rows(self, column: int) -> np.ndarray:
        return self.matches.indices[self.matches.indptr[column] : self.matches.indptr[column + 1]]


def find_candidates(
    corpus: Corpus, known: np.ndarray, beliefs: np.ndarray, open_rows: np.ndarray, settings: Settings, extra: int
) -> Candidates:
    """Mine the texts in `open_rows`, for `extra` more patterns per label than usual, and judge them on all texts."""
    labelled = known.sum(axis=1) > 0
    soft_labels = csr_array(np.where(labelled[:, None], known, _sharpened(beliefs)), dtype=float)
    found = _mine(corpus, soft_labels, open_rows, settings, extra)
    ease = wording.ease(found.patterns, settings.language)
    readable = np.flatnonzero(ease)
    patterns, labels = [found.patterns[place] for place in readable], found.labels[readable]

    # One row for the patterns and one for each of their shortened forms, which many of them share.
    columns = {pattern: column for column, pattern in enumerate(patterns)}
    forms = [(pattern, *wording.shortened(pattern)) for pattern in patterns]
    places = np.array([columns.setdefault(form, len(columns)) for row in forms for form in row], int).reshape(-1, 3).T
    matcher = PatternMatcher(list(columns), settings.language, settings.constructs)
    matches = matcher.matrix(corpus).tocsc()
    freqs, weight = matches.sum(axis=0)[places], (matches.T @ soft_labels).toarray()[places, labels]
    shares = weight / np.maximum(freqs, 1)

    matches = matches[:, : len(patterns)]
    seen = matches.T @ labelled.astype(int)
    agreed = (matches.T @ csr_array(known > 0, dtype=int)).toarray()[places[0], labels]
    chances = _chances(freqs[0], weight[0], seen, agreed, settings.alpha)
    # Any word leans to the commonest label, so a share counts by how far it rises above the label's usual one.
    usual = soft_labels.mean(axis=0)[labels]
    lifts = np.clip((shares[0] - usual) / np.maximum(1 - usual, 1e-9), _LEAST_LIFT, 1)
    appeal = ease[readable] * wording.merit(patterns, freqs, shares) * chances * lifts**2
    return Candidates(matcher, matches, labels, seen, agreed, chances, appeal)


def _mine(corpus: Corpus, soft_labels: csr_array, rows: np.ndarray, settings: Settings, extra: int) -> Findings:
    rows = rows[:: 1 + np.diff(corpus.text_bounds)[rows].sum() // _MOST_MINED_WORDS]
    k = max(_CANDIDATES_PER_LABEL, _CANDIDATES // soft_labels.shape[1]) + extra
    goal = Goal(k, settings.alpha * (1 - _SLACK), _MAX_GAPS, _MAX_WORDS, per_label=True, min_freq=_MIN_TEXTS)
    constructs = Constructs(settings.language, settings.constructs)
    return find_patterns(corpus.take(rows), Weights(soft_labels, rows), goal, settings.language, constructs, _STEPS)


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
    sharpened = squares / (squares + np.maximum(rivals, 1e-9))
    return sharpened * (sharpened > _NEGLIGIBLE)
