"""Fits the model to what people said, and keeps it current as they say more."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulemill.core.classify.blocks import block_weights
from rulemill.core.classify.calibration import probabilities, sharpness, thresholds
from rulemill.core.classify.descent import Descent, Lessons, Weights
from rulemill.core.classify.features import FeatureSpace
from rulemill.core.classify.guesses import centroid_guess, name_guess
from rulemill.core.classify.model import Model
from rulemill.core.classify.pool import Pool

VARIANCE = 25.0
PASSES = 6
FOLDS = 4
SAMPLE = 3000
"""Texts that stand for the pool in self-training, and for the labelled ones in a step that need not see all."""
WEIGHING_TEXTS = 400
ALWAYS_AFRESH = 500
"""Up to this many labels, every fit starts afresh. Beyond, only when a tenth of them has changed."""
SHARE_PRIOR = 3


@dataclass(frozen=True)
class Fit:
    model: Model
    answers: Lessons
    held_out: np.ndarray
    """For each answer, the probabilities from a model that had not seen it."""
    block_weights: np.ndarray
    weights: Weights
    """Before calibration."""
    sharpness: float
    duals: np.ndarray
    changes: int = 0
    """Answers that came, went or changed since the last fresh start."""


class Trainer:
    """`descriptions` has one entry per label, which may be empty. Answers come in the order of their rows."""

    def __init__(self, pool: Pool, descriptions: Sequence[str], multiple: bool, seed: int) -> None:
        self._pool, self._descriptions, self._multiple, self._seed = pool, descriptions, multiple, seed
        self._names: tuple[FeatureSpace, list[Weights]] | None = None
        self._last: Fit | None = None

    def fit(self, answers: Lessons, rules: Lessons, self_train: bool = True) -> Fit | None:
        """None while there is nothing to tell one label from another."""
        last, rng = self._last, np.random.default_rng(self._seed)
        if last and last.model.space is self._pool.space and len(answers) > ALWAYS_AFRESH:
            self._last = self._go_on(last, answers, rng) or self._start_afresh(answers, rules, self_train, rng)
        else:
            self._last = self._start_afresh(answers, rules, self_train, rng)
        return self._last

    def _start_afresh(self, answers: Lessons, rules: Lessons, self_train: bool, rng: np.random.Generator) -> Fit | None:
        pool, lessons = self._pool, answers + rules
        shuffled = rng.permutation(len(pool))
        if not len(pool) or not self._descriptions:
            return None
        guesses = self._name_guesses(shuffled[:SAMPLE])
        taught = np.count_nonzero(lessons.targets.any(axis=0)) >= (1 if self._multiple else 2)
        if not guesses and not taught:
            return None

        some = answers.take(rng.permutation(len(answers))[:WEIGHING_TEXTS])
        shares = block_weights(pool.features.take(some.rows), some.targets, pool.space.blocks)
        descent = self._descent(shares, rng)
        start = self._start()
        unlabelled = shuffled[~np.isin(shuffled, answers.rows)][:SAMPLE]
        if self_train and len(unlabelled) > 1 and (taught or pool.encoder):
            teacher, _ = descent.run(lessons.take(rng.permutation(len(lessons))[:SAMPLE]), start, PASSES, guesses)
            sample = pool.features.take(unlabelled)
            counts = answers.targets.sum(axis=0) + SHARE_PRIOR
            wanted = None if self._multiple else counts / counts.sum()
            guesses = [centroid_guess(sample, teacher.scores(sample), wanted, descent.scale)]
        weights, duals = descent.run(lessons, start, PASSES, guesses)

        held_out = np.empty(answers.targets.shape, np.float32)
        for fold in np.array_split(rng.permutation(len(answers)), FOLDS):
            others = lessons.take(np.setdiff1d(np.arange(len(lessons)), fold))
            held_out[fold] = descent.run(others, start, PASSES // 2, guesses)[0].scores(
                pool.features.take(answers.rows[fold])
            )
        factor = sharpness(held_out, answers.targets, self._multiple)
        cuts = None
        if self._multiple:
            cuts = thresholds(probabilities(factor * weights.scores(pool.features.take(shuffled[:SAMPLE])), True))
        model = Model(pool.space, weights * factor, cuts)
        held_out = probabilities(factor * held_out, self._multiple)
        return Fit(model, answers, held_out, shares, weights, factor, duals[: len(answers)])

    def _go_on(self, last: Fit, answers: Lessons, rng: np.random.Generator) -> Fit | None:
        """Work that does not grow with the project: visit what changed and a sample of the rest. None if much did."""
        _, was, now = np.intersect1d(last.answers.rows, answers.rows, assume_unique=True, return_indices=True)
        same = (last.answers.targets[was] == answers.targets[now]).all(axis=1)
        new = np.setdiff1d(np.arange(len(answers)), now, assume_unique=True)
        gone = np.setdiff1d(np.arange(len(last.answers)), was, assume_unique=True)
        changed = np.concatenate([new, now[~same]])
        changes = last.changes + len(changed) + len(gone)
        if changes == last.changes:
            return last
        if changes > len(answers) / 10:
            return None

        duals, held_out = np.zeros((2, *answers.targets.shape), np.float32)
        duals[now], held_out[now] = last.duals[was], last.held_out[was]
        held_out[new] = last.model.chances(self._pool.features.take(answers.rows[new]))
        descent = self._descent(last.block_weights, np.random.default_rng([self._seed, changes]))
        forgotten = replace(last.answers.take(gone), importance=np.zeros(len(gone)))
        weights, _ = descent.run(forgotten, last.weights, 1, duals=last.duals[gone])
        visited = np.union1d(changed, descent.rng.permutation(len(answers))[:SAMPLE])
        weights, duals[visited] = descent.run(answers.take(visited), weights, 2, duals=duals[visited])
        model = replace(last.model, weights=weights * last.sharpness)
        return replace(
            last, model=model, answers=answers, held_out=held_out, weights=weights, duals=duals, changes=changes
        )

    def _descent(self, shares: np.ndarray, rng: np.random.Generator) -> Descent:
        return Descent(self._pool.features, self._pool.space.scale(VARIANCE * shares), self._multiple, rng)

    def _start(self) -> Weights:
        """No weights; where a text may have several labels, about one is expected."""
        count = len(self._descriptions)
        bias = np.full(count, -np.log(count) if self._multiple else 0, np.float32)
        return Weights(np.zeros((self._pool.space.width, count), np.float32), bias)

    def _name_guesses(self, rows: np.ndarray) -> list[Weights]:
        pool = self._pool
        if self._names is None or self._names[0] is not pool.space:
            guess = name_guess(self._descriptions, pool.space, pool.encoder, pool.features.take(rows))
            self._names = pool.space, [guess] if guess else []
        return self._names[1]
