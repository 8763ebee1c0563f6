"""What a blind random sample says about the model. Each text in it was scored before the model learned from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from rulemill.core.errors import InputError

RISK = 0.05
"""The share of audits that may mislead."""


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
    """The lowest confidence from which the audit supports a precision, or None if there is none."""
    _check_precision(precision)
    scores, outcomes = np.asarray(confidences, float), np.asarray(correct, bool)
    threshold = None
    for candidate in np.unique(scores)[::-1]:
        above = outcomes[scores >= candidate]
        if above.size < audit_size_needed(precision):
            continue
        if stats.binom.cdf((~above).sum(), above.size, 1 - precision) > RISK:
            break
        threshold = float(candidate)
    return threshold


def has_levelled_off(curve: Sequence[tuple[int, float]]) -> bool:
    """Whether the last doubling of the labels gained less than a point of accuracy."""
    if not curve:
        return False
    most = max(labels for labels, _ in curve)
    recent = [(labels, value) for labels, value in curve if labels >= most / 3 and labels > 0]
    sizes = {labels for labels, _ in recent}
    if len(sizes) < 4 or min(sizes) > most / 2:
        return False
    return bool(stats.linregress(np.log2([labels for labels, _ in recent]), [v for _, v in recent]).slope < 0.01)


def _check_precision(precision: float) -> None:
    if not 0 < precision < 1:
        raise InputError(f"The precision must lie between 0 and 1, such as 0.95, not {precision}.")
