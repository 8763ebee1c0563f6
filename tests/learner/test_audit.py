from itertools import product

import numpy as np
import pytest

from rulemill.core.errors import InputError
from rulemill.core.learner.audit import Estimate, accuracy, audit_size_needed, has_levelled_off, precision_threshold


def test_accuracy_has_wilsons_interval():
    estimate = accuracy([True] * 8 + [False] * 2)
    assert (estimate.value, estimate.n) == (0.8, 10)
    assert (estimate.low, estimate.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert accuracy([]) == Estimate(0, 0, 1, 0)


@pytest.mark.parametrize(("precision", "size"), [(0.9, 29), (0.95, 59), (0.99, 299)])
def test_the_needed_size_is_just_enough(precision, size):
    assert audit_size_needed(precision) == size
    assert precision_threshold(np.linspace(0.5, 1, size), [True] * size, precision) == 0.5
    assert precision_threshold(np.linspace(0.5, 1, size - 1), [True] * (size - 1), precision) is None


def test_over_every_possible_audit_a_borderline_model_passes_just_under_one_time_in_twenty():
    audits = list(product([True, False], repeat=10))
    passed = [precision_threshold(np.arange(10), correct, 0.5) is not None for correct in audits]
    assert 0.03 < np.mean(passed) <= 0.05


@pytest.mark.parametrize(
    ("chance_of_right", "least_share"),
    [(lambda c: c, 0.4), (lambda c: c**3, 0.05), (lambda c: 0.895 + 0 * c, 0), (lambda c: 1.6 - c, 0)],
    ids=["calibrated", "overconfident", "uninformative", "backwards"],
)
def test_the_promise_holds_whatever_the_confidences_mean(chance_of_right, least_share):
    rng, broken, shares = np.random.default_rng(0), [], []
    for _ in range(200):
        confidences = rng.beta(3, 0.5, 900)
        right = rng.random(900) < chance_of_right(confidences)
        threshold = precision_threshold(confidences[:300], right[:300], 0.9, confidences[300:])
        labelled = right[300:][confidences[300:] >= (np.inf if threshold is None else threshold)]
        broken.append(labelled.sum() < 0.9 * len(labelled))
        shares.append(len(labelled) / 600)
    assert np.mean(broken) <= 0.05
    assert np.mean(shares) >= least_share


def test_errors_among_the_surest_do_not_block_the_rest():
    correct = [False] * 100 + [True] * 298 + [False] * 2
    assert 90 <= precision_threshold(np.arange(400), correct, 0.95) <= 100


def test_equal_confidences_stand_or_fall_together():
    assert precision_threshold([0.9] * 200, [True] * 150 + [False] * 50, 0.95) is None


def test_a_small_batch_needs_more_evidence_than_a_large_one():
    audit = [0.9] * 100, [True] * 99 + [False]
    assert precision_threshold(*audit, 0.95, [0.9] * 10_000) == 0.9
    assert precision_threshold(*audit, 0.95, [0.9] * 15) is None


@pytest.mark.parametrize("arguments", [([1], [True], 95), ([1], [True], 1), ([1], [], 0.9), ([np.nan], [True], 0.9)])
def test_bad_input(arguments):
    with pytest.raises(InputError):
        precision_threshold(*arguments)


@pytest.mark.parametrize(
    ("curve", "levelled"),
    [
        ([(50, 0.6), (200, 0.85), (400, 0.86), (800, 0.855)], True),
        ([(200, 0.8), (400, 0.85), (600, 0.88), (800, 0.88)], False),
        ([(10, 0.7), (20, 0.7), (40, 0.7)], False),
        ([(780, 0.8), (790, 0.8), (800, 0.8)], False),
        ([], False),
    ],
    ids=["flat", "one flat step", "too few labels", "too short", "empty"],
)
def test_levelling_off(curve, levelled):
    assert has_levelled_off(curve) is levelled
