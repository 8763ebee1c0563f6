"""Principal components by Sanger's rule, the Generalized Hebbian Algorithm (Christen et al., section 3.3)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr
from scipy.sparse import csr_array

_MOST_SWEEPS = 60
_SETTLED = 5e-4
"""The relative gain in variance below which another sweep is not worth its time."""


@dataclass(frozen=True)
class Inputs:
    """One row a text: some dense columns, then sparse ones. Centring would fill those in, so it is left implicit."""

    dense: np.ndarray
    sparse: csr_array

    def __len__(self) -> int:
        return len(self.dense)

    def take(self, rows: np.ndarray) -> "Inputs":
        return Inputs(self.dense[rows], self.sparse[rows])

    def times(self, weights: np.ndarray) -> np.ndarray:
        width = self.dense.shape[1]
        return self.dense @ weights[:width] + self.sparse @ weights[width:]

    def transposed_times(self, outputs: np.ndarray) -> np.ndarray:
        return np.vstack([self.dense.T @ outputs, self.sparse.T @ outputs])

    def mean(self) -> np.ndarray:
        return self.transposed_times(np.full((len(self), 1), 1 / len(self), np.float32))[:, 0]


class HebbianNetwork:
    """A linear layer with one input neuron a feature and one output neuron a component.

    Each output neuron's learning rate follows from the variance of its output, so none is set by hand.
    """

    def __init__(self, weights: np.ndarray | None = None) -> None:
        self.weights = np.zeros((0, 0), np.float32) if weights is None else weights.astype(np.float32)
        """Inputs x outputs, with orthonormal columns."""
        self.mean = np.zeros(len(self.weights), np.float32)

    def rewire(self, sources: np.ndarray, mean: np.ndarray, outputs: int, rng: np.random.RandomState) -> None:
        """Input neuron `i` keeps the weights of the former `sources[i]`, or is new if that is -1."""
        weights = np.zeros((len(sources), outputs), np.float32)
        kept = min(outputs, self.weights.shape[1])
        weights[sources >= 0, :kept] = self.weights[sources[sources >= 0], :kept]
        weights[:, kept:] = rng.standard_normal((len(sources), outputs - kept))
        self.weights, self.mean = _orthonormal(weights), mean

    def outputs(self, inputs: Inputs) -> np.ndarray:
        return inputs.times(self.weights) - self.mean @ self.weights

    def step(self, batch: Inputs, outputs: np.ndarray, variances: np.ndarray, total: int) -> None:
        """Equation 8, summed over a batch out of `total` texts."""
        hebbian = batch.transposed_times(outputs) - np.outer(self.mean, outputs.sum(axis=0))
        change = hebbian - self.weights @ np.triu(outputs.T @ outputs)
        # At a rate of 1 / variance, a step over all texts is one of the power method. Taking half the smallest
        # variance off the divisor is the usual shift, and about halves the number of sweeps.
        rates = 1 / np.maximum(variances - variances.min() / 2, 1e-6 * variances.max() + 1e-12)
        # Sanger's rule keeps the weights orthonormal only for tiny steps.
        self.weights = _orthonormal(self.weights + change * (rates / total).astype(np.float32))

    def converge(self, inputs: Inputs) -> int:
        """Sweep over all texts, from the present weights, until the variance stops growing. Returns the sweeps."""
        captured = 0.0
        for sweep in range(_MOST_SWEEPS + 1):
            outputs = self.outputs(inputs)
            # Turning the neurons within their span sorts them at once, which the rule alone does slowly.
            variances, turn = np.linalg.eigh((outputs.T @ outputs).astype(float) / len(inputs))
            variances, turn = variances[::-1], turn[:, ::-1].astype(np.float32)
            self.weights = self.weights @ turn
            if variances.sum() - captured <= _SETTLED * captured or sweep == _MOST_SWEEPS:
                break
            captured = variances.sum()
            self.step(inputs, outputs @ turn, variances, len(inputs))
        return sweep


def _orthonormal(weights: np.ndarray) -> np.ndarray:
    basis, triangle = qr(weights, mode="economic", check_finite=False)
    return np.ascontiguousarray(basis * np.where(np.diag(triangle) < 0, np.float32(-1), np.float32(1)))
