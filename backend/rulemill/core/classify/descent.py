"""Logistic regression by stochastic dual coordinate ascent (Shalev-Shwartz & Zhang, 2013).

The weights are a sum over texts, so a label can be added, changed or taken back without starting again.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from rulemill.core.classify.features import Features

BIAS_VARIANCE = 0.5
TRUST_VARIANCE = 0.25
"""How far the lessons may move a guess's factor from 1; shared among the labels."""


@dataclass(frozen=True)
class Lessons:
    """Texts to learn from: their rows in the pool, a probability for each label, and how much each text counts."""

    rows: np.ndarray
    targets: np.ndarray
    importance: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: np.ndarray) -> "Lessons":
        return Lessons(self.rows[chosen], self.targets[chosen], self.importance[chosen])

    def __add__(self, other: "Lessons") -> "Lessons":
        pairs = ((self.rows, other.rows), (self.targets, other.targets), (self.importance, other.importance))
        return Lessons(*map(np.concatenate, pairs))


@dataclass(frozen=True)
class Weights:
    matrix: np.ndarray
    """Columns x labels."""
    bias: np.ndarray

    def scores(self, features: Features) -> np.ndarray:
        return features.scores(self.matrix) + self.bias

    def __add__(self, other: "Weights") -> "Weights":
        return Weights(self.matrix + other.matrix, self.bias + other.bias)

    def __mul__(self, factor: float) -> "Weights":
        return Weights(self.matrix * np.float32(factor), self.bias * np.float32(factor))


@dataclass(frozen=True)
class Descent:
    """Finds the most probable weights, given a Gaussian prior around `start` with variances `scale`."""

    pool: Features
    scale: np.ndarray
    multiple: bool
    rng: np.random.Generator

    def run(
        self,
        lessons: Lessons,
        start: Weights,
        passes: int,
        guesses: Sequence[Weights] = (),
        duals: np.ndarray | None = None,
    ) -> tuple[Weights, np.ndarray]:
        """The weights, and each lesson's share in them, which a later run takes as `duals` to go on from there.

        Each of `guesses` is added to the weights as far as the lessons bear it out, and once if there are none.
        A lesson of importance zero is unlearnt.
        """
        features = self.pool.take(lessons.rows)
        terms = features.sparse.shape[1]
        duals = np.zeros(lessons.targets.shape, np.float32) if duals is None else duals.copy()
        guessed = np.array([guess.scores(features) for guess in guesses], np.float32)
        trust = np.ones(len(guesses), np.float32)
        # Each part is laid out so that the innermost loop runs along memory.
        term_weights, dense_weights, bias = (
            start.matrix[:terms].copy(),
            start.matrix[terms:].T.copy(),
            start.bias.copy(),
        )
        _visit(
            np.concatenate([self.rng.permutation(len(lessons)) for _ in range(passes)]),
            lessons.targets.astype(np.float32),
            lessons.importance.astype(np.float32),
            (features.sparse.data, features.sparse.indices.astype(np.int32), features.sparse.indptr.astype(np.int64)),
            features.dense,
            guessed.reshape(len(guesses), *duals.shape),
            self.scale,
            (term_weights, dense_weights, bias, trust, duals),
            self.multiple,
        )
        weights = Weights(np.vstack([term_weights, dense_weights.T]), bias)
        return sum((guess * factor for guess, factor in zip(guesses, trust.tolist(), strict=True)), weights), duals


@njit(cache=True, nogil=True, fastmath=True)
def _visit(
    rows: np.ndarray,
    targets: np.ndarray,
    importance: np.ndarray,
    sparse: tuple[np.ndarray, np.ndarray, np.ndarray],
    dense: np.ndarray,
    guessed: np.ndarray,
    scale: np.ndarray,
    solution: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    multiple: bool,
) -> None:
    values, columns, bounds = sparse
    term_weights, dense_weights, bias, trust, duals = solution
    dense_scale = scale[len(term_weights) :]
    scores, scaled = np.empty_like(bias), np.empty_like(dense_scale)
    for row in rows:
        vector, reach = dense[row], np.float32(BIAS_VARIANCE)
        for at in range(len(vector)):
            scaled[at] = vector[at] * dense_scale[at]
            reach += scaled[at] * vector[at]
        for label in range(len(bias)):
            total = bias[label]
            for at in range(len(vector)):
                total += dense_weights[label, at] * vector[at]
            for guess in range(len(trust)):
                total += trust[guess] * guessed[guess, row, label]
                reach += np.float32(TRUST_VARIANCE / len(bias)) * guessed[guess, row, label] ** 2
            scores[label] = total
        for place in range(bounds[row], bounds[row + 1]):
            column, value = columns[place], values[place]
            reach += value * value * scale[column]
            for label in range(len(bias)):
                scores[label] += term_weights[column, label] * value

        step = _best_step(scores, duals[row], targets[row], importance[row], reach, multiple)
        for label in range(len(bias)):
            change = step[label]
            duals[row, label] += change
            bias[label] += BIAS_VARIANCE * change
            for guess in range(len(trust)):
                trust[guess] += TRUST_VARIANCE / len(bias) * change * guessed[guess, row, label]
            for at in range(len(vector)):
                dense_weights[label, at] += change * scaled[at]
        for place in range(bounds[row], bounds[row + 1]):
            column = columns[place]
            value = values[place] * scale[column]
            for label in range(len(bias)):
                term_weights[column, label] += step[label] * value


@njit(cache=True, nogil=True, fastmath=True)
def _best_step(
    scores: np.ndarray, duals: np.ndarray, target: np.ndarray, importance: float, reach: np.float32, multiple: bool
) -> np.ndarray:
    """The change in one text's duals that moves them to importance x (target - probability).

    A change of 1 moves the text's own score by `reach`, so a few damped Newton steps are taken.
    """
    step = np.zeros_like(scores)
    chances = np.empty_like(scores)
    for _ in range(3):
        top, total = -1e30, 0.0
        for label in range(len(scores)):
            chances[label] = scores[label] + reach * step[label]
            top = max(top, chances[label])
        for label in range(len(scores)):
            if multiple:
                chances[label] = 1 / (1 + np.exp(min(-chances[label], 30.0)))
            else:
                chances[label] = np.exp(chances[label] - top)
                total += chances[label]
        for label in range(len(scores)):
            chance = chances[label] if multiple else chances[label] / total
            gap = importance * (target[label] - chance) - duals[label] - step[label]
            # Far from its goal, a probability crosses steeper ground than where it stands.
            slope = max(chance * (1 - chance) if multiple else chance, 0.5 * abs(gap) / max(importance, 1e-9))
            step[label] += gap / (1 + importance * reach * slope)
    return step
