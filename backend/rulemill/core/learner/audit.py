"""What a blind random sample says about the model. Each text in it was scored before the model learned from it."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from rulemill.core.errors import InputError

RISK = 0.05
"""The share of audits that may mislead."""
_MOST_CANDIDATES = 200
_WORTHWHILE_GAIN = 0.01
_FEWEST_LABELS_TO_JUDGE = 200
"""Below this, label names still carry the model, and a flat curve means little."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    """`low` and `high` bound a 95% interval."""
    n: int


def accuracy(correct: ArrayLike) -> Estimate:
    """The share that is correct, with Wilson's interval. An empty audit gives 0, between 0 and 1."""
    outcomes = np.asarray(correct, bool)
    if not outcomes.size:
        return Estimate(0.0, 0.0, 1.0, 0)
    interval = stats.binomtest(int(outcomes.sum()), outcomes.size).proportion_ci(1 - RISK, method="wilson")
    return Estimate(float(outcomes.mean()), float(interval.low), float(interval.high), outcomes.size)


def audit_size_needed(precision: float) -> int:
    """The fewest audited texts that can support a precision, if the model gets them all right."""
    _check_precision(precision)
    return math.ceil(math.log(RISK) / math.log(precision))


def precision_threshold(
    confidences: ArrayLike, correct: ArrayLike, precision: float, remaining_confidences: ArrayLike | None = None
) -> float | None:
    """The lowest confidence from which the audit supports a precision, or None if there is none.

    Each audited confidence is a candidate, and gets a binomial test. Trying many and keeping the lowest that passes
    would flatter the model, so the tests share one risk. Nothing rests on the confidences being calibrated.
    Given the confidences of the texts to be labelled, it also allows for the luck of that very batch.
    """
    _check_precision(precision)
    scores, right = np.asarray(confidences, float), np.asarray(correct, bool)
    if scores.ndim != 1 or scores.shape != right.shape or np.isnan(scores).any():
        raise InputError("Each audited text needs one confidence, and whether its prediction was right.")
    if len(scores) < audit_size_needed(precision):
        return None
    candidates = np.unique(np.sort(scores)[:: math.ceil(len(scores) / _MOST_CANDIDATES)])[::-1]
    sizes, errors = _count_from(candidates, scores), _count_from(candidates, scores[~right])
    p_values = stats.binom.cdf(errors, sizes, 1 - precision)
    if remaining_confidences is not None:
        remaining = _count_from(candidates, np.asarray(remaining_confidences, float))
        p_values = np.maximum(p_values, _chance_of_lucky_audit(errors, sizes, remaining, precision))
    passed = candidates[p_values <= _level(tuple(sizes.tolist()), precision)]
    return float(passed[-1]) if len(passed) else None


def has_levelled_off(curve: Sequence[tuple[int, float]]) -> bool:
    """Whether doubling the labels has lately gained less than a point. `curve` holds (labels, accuracy) points.

    One point is noisy, so this is the slope of a line through the last two doublings.
    """
    most = max((labels for labels, _ in curve), default=0)
    recent = {labels: value for labels, value in curve if labels >= most // 4}
    if most < _FEWEST_LABELS_TO_JUDGE or len(recent) < 3 or min(recent) > most / 2:
        return False
    return bool(stats.linregress(np.log2(list(recent)), list(recent.values())).slope < _WORTHWHILE_GAIN)


def _count_from(thresholds: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return len(scores) - np.searchsorted(np.sort(scores), thresholds)


def _chance_of_lucky_audit(
    errors: np.ndarray, sizes: np.ndarray, remaining: np.ndarray, precision: float
) -> np.ndarray:
    """That so few errors fell into the audit, if the remaining texts hold just enough to break the promise."""
    too_many = remaining - np.ceil(np.round(precision * remaining, 9)).astype(int) + 1
    chances = stats.hypergeom.cdf(errors, sizes + remaining, errors + too_many, sizes)
    return np.where(remaining > 0, chances, 1.0)


@lru_cache(maxsize=16)
def _level(sizes: tuple[int, ...], precision: float) -> float:
    """The most lenient level of one test at which a model that just misses the precision rarely passes any.

    The tests are nested and so mostly agree, which leaves each far more of the risk than Bonferroni's rule would.
    """
    steps = [stats.binom.pmf(np.arange(step + 1), step, 1 - precision) for step in np.diff(sizes, prepend=0)]

    def chance_to_pass_any(level: float) -> float:
        allowed = stats.binom.ppf(level, sizes, 1 - precision).astype(int)
        allowed -= stats.binom.cdf(allowed, sizes, 1 - precision) > level
        passed, by_errors = 0.0, np.ones(1)
        for step, most in zip(steps, allowed, strict=True):
            by_errors = np.convolve(by_errors, step)[: max(allowed[-1], 0) + 1]
            passed += by_errors[: most + 1].sum()
            by_errors[: most + 1] = 0
        return passed

    levels = np.geomspace(RISK / len(sizes), RISK, 256).tolist()
    return levels[max(bisect_right(levels, RISK, key=chance_to_pass_any) - 1, 0)]


def _check_precision(precision: float) -> None:
    if not 0 < precision < 1:
        raise InputError(f"The precision must lie between 0 and 1, such as 0.95, not {precision}.")
