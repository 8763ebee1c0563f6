"""From scores to probabilities that can be believed, and from those to several labels."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_expit, log_softmax, softmax

USUAL_SHARPNESS = 0.85
SHARPNESS_SPREAD = 0.3
"""The prior standard deviation of the sharpness's logarithm."""
LOWEST_THRESHOLD = 0.1


def probabilities(scores: np.ndarray, multiple: bool) -> np.ndarray:
    return expit(scores) if multiple else softmax(scores, axis=1)


def surprise(scores: np.ndarray, targets: np.ndarray, multiple: bool) -> float:
    """The negative log-likelihood of the targets."""
    return -(log_expit(scores * (2 * targets - 1)) if multiple else targets * log_softmax(scores, axis=1)).sum()


def sharpness(held_out: np.ndarray, targets: np.ndarray, multiple: bool) -> float:
    """Temperature scaling: the factor on the scores that best explains labels which they had not seen."""

    def cost(logarithm: float) -> float:
        unusual = (logarithm - np.log(USUAL_SHARPNESS)) / SHARPNESS_SPREAD
        return unusual**2 / 2 + surprise(np.exp(logarithm) * held_out, targets, multiple)

    return float(np.exp(minimize_scalar(cost, bounds=(-3, 2), options={"xatol": 0.01}).x))


def thresholds(chances: np.ndarray) -> np.ndarray:
    """For each label, the probability from which to give it so that its expected F1 on these texts is highest."""
    ranked = -np.sort(-chances, axis=0)
    expected_f1 = 2 * ranked.cumsum(axis=0) / (np.arange(1, len(ranked) + 1)[:, None] + ranked.sum(axis=0))
    # Lipton, Elkan & Naryanaswamy (2014): for calibrated probabilities, that is half the best F1.
    return np.maximum(expected_f1.max(axis=0, initial=0) / 2, LOWEST_THRESHOLD)
