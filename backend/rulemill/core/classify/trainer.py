"""Fits the model to what people said, and keeps it current as they say more."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from rulemill.core.classify.blocks import block_weights
from rulemill.core.classify.calibration import probabilities, sharpness, surprise, thresholds
from rulemill.core.classify.descent import Descent, Lessons, Weights
from rulemill.core.classify.features import Features, FeatureSpace
from rulemill.core.classify.guesses import centroid_guess, name_guess
from rulemill.core.classify.model import Model
from rulemill.core.classify.pool import Pool

VARIANCE = 15.0
"""The prior variance of a text's score for a label; scikit-learn calls it C."""
VARIANCES_TO_TRY = (1.5, 5.0, 15.0, 50.0, 150.0)
PASSES = 5
FOLDS = 5
SAMPLE = 3000
"""Texts that stand for the whole in any step that need not see all."""
ALWAYS_AFRESH = 500
"""Up to this many labels, every fit starts afresh. Beyond, only once a tenth of them has changed."""
FEWEST_UNLABELLED = 20
"""Self-training needs at least this many texts."""
SHARE_PRIOR = 3
"""Labels imagined for each class when its share of the pool is estimated."""


@dataclass(frozen=True)
class Check:
    """What cross-validation says of a fit."""

    held_out: np.ndarray
    """For each answer, the probabilities from a model that had not seen it."""
    sharpness: float
    thresholds: np.ndarray | None


@dataclass(frozen=True)
class Fit:
    space: FeatureSpace
    answers: Lessons
    block_weights: np.ndarray
    scale: np.ndarray
    weights: Weights
    """Before calibration."""
    duals: np.ndarray
    run_check: Callable[[], Check]
    changes: int = 0
    """Answers that came, went or changed since the last fresh start."""

    @cached_property
    def check(self) -> Check:
        """Takes several times as long as the fit, and the choice of texts does without."""
        return self.run_check()

    @cached_property
    def model(self) -> Model:
        return Model(self.space, self.weights * self.check.sharpness, self.check.thresholds)


class Trainer:
    """`descriptions` has one entry per label, which may be empty. Answers come in the order of their rows."""

    def __init__(
        self, pool: Pool, descriptions: Sequence[str], multiple: bool, seed: int, self_train: bool = True
    ) -> None:
        self._pool, self._descriptions, self._multiple, self._seed = pool, descriptions, multiple, seed
        self._self_train = self_train
        self._names: tuple[FeatureSpace, list[Weights]] | None = None
        self._last: Fit | None = None

    def fit(self, answers: Lessons, rules: Lessons) -> Fit | None:
        """None while there is nothing to tell one label from another."""
        last = self._last
        warm = last and last.space is self._pool.space and len(answers) > ALWAYS_AFRESH and self._go_on(last, answers)
        self._last = warm or self._start_afresh(answers, rules)
        return self._last

    def _start_afresh(self, answers: Lessons, rules: Lessons) -> Fit | None:
        pool, lessons, rng = self._pool, answers + rules, np.random.default_rng(self._seed)
        fewest_labels = 1 if self._multiple else 2
        if not len(pool) or len(self._descriptions) < fewest_labels:
            return None
        shuffled = rng.permutation(len(pool))
        names = self._name_guesses(shuffled[:SAMPLE])
        taught = np.count_nonzero(lessons.targets.any(axis=0)) >= fewest_labels
        if not names and not taught:
            return None

        some = answers.take(rng.permutation(len(answers))[:SAMPLE])
        shares = block_weights(pool.features, some, pool.space.blocks)
        descent = Descent(pool.features, pool.space.scale(VARIANCE * shares), self._multiple, rng)
        if len(answers) > ALWAYS_AFRESH:
            tried = (replace(descent, scale=pool.space.scale(variance * shares)) for variance in VARIANCES_TO_TRY)
            descent = min(tried, key=lambda candidate: _trial(candidate, some, names))
        unlabelled = shuffled[~np.isin(shuffled, answers.rows) & ~pool.blank[shuffled]][:SAMPLE]
        # Words that merely occur in a name are too thin a start for self-training.
        self_train = self._self_train and len(unlabelled) >= FEWEST_UNLABELLED and (taught or pool.encoder)
        sample = pool.features.take(unlabelled) if self_train else None
        weights, duals = _learn(descent, lessons, names, sample)

        # Without `self`: that cycle would keep a dropped pool in memory until the next garbage collection.
        def check() -> Check:
            held_out = np.empty(answers.targets.shape, np.float32)
            for fold in filter(len, np.array_split(rng.permutation(len(answers)), FOLDS)):
                without, _ = _learn(descent, lessons.take(np.delete(np.arange(len(lessons)), fold)), names, sample)
                held_out[fold] = without.scores(descent.pool.take(answers.rows[fold]))
            factor, cuts = sharpness(held_out, answers.targets, descent.multiple), None
            if descent.multiple:
                # The model is too sure of the texts that it learnt from, so their held-out scores stand in.
                unseen = np.vstack([held_out, weights.scores(descent.pool.take(unlabelled))])
                cuts = thresholds(probabilities(factor * unseen, True))
            return Check(probabilities(factor * held_out, descent.multiple), factor, cuts)

        return Fit(pool.space, answers, shares, descent.scale, weights, duals[: len(answers)], check)

    def _go_on(self, last: Fit, answers: Lessons) -> Fit | None:
        """Visit what changed and a sample of the rest, whatever the project's size. None if too much has changed."""
        _, was, now = np.intersect1d(last.answers.rows, answers.rows, assume_unique=True, return_indices=True)
        new, gone = np.delete(np.arange(len(answers)), now), np.delete(np.arange(len(last.answers)), was)
        changed = np.append(new, now[(last.answers.targets[was] != answers.targets[now]).any(axis=1)])
        changes = last.changes + len(changed) + len(gone)
        if changes == last.changes:
            return last
        if changes > len(answers) / 10:
            return None

        duals, held_out = np.zeros((2, *answers.targets.shape), np.float32)
        duals[now], held_out[now] = last.duals[was], last.check.held_out[was]
        held_out[new] = last.model.chances(self._pool.features.take(answers.rows[new]))
        descent = Descent(self._pool.features, last.scale, self._multiple, np.random.default_rng([self._seed, changes]))
        forgotten = replace(last.answers.take(gone), importance=np.zeros(len(gone)))
        weights, _ = descent.run(forgotten, last.weights, 1, duals=last.duals[gone])
        visited = np.union1d(changed, descent.rng.permutation(len(answers))[:SAMPLE])
        weights, duals[visited] = descent.run(answers.take(visited), weights, 1, duals=duals[visited])
        check = replace(last.check, held_out=held_out)
        return replace(last, answers=answers, weights=weights, duals=duals, run_check=lambda: check, changes=changes)

    def _name_guesses(self, rows: np.ndarray) -> list[Weights]:
        pool = self._pool
        if self._names is None or self._names[0] is not pool.space:
            guess = name_guess(self._descriptions, pool.space, pool.encoder, pool.features.take(rows))
            self._names = pool.space, [guess] if guess else []
        return self._names[1]


def _trial(descent: Descent, answers: Lessons, guesses: list[Weights]) -> float:
    """How surprised a calibrated model is by a third of the answers, after learning the others."""
    held, others = (answers.take(part) for part in np.split(np.arange(len(answers)), [len(answers) // 3]))
    scores = _learn(descent, others, guesses, None)[0].scores(descent.pool.take(held.rows))
    return surprise(scores * sharpness(scores, held.targets, descent.multiple), held.targets, descent.multiple)


def _learn(
    descent: Descent, lessons: Lessons, guesses: list[Weights], sample: Features | None
) -> tuple[Weights, np.ndarray]:
    """A first model sorts the unlabelled sample, and the second starts from the groups that result."""
    count = lessons.targets.shape[1]
    bias = np.zeros(count, np.float32)
    if descent.multiple:
        # Each label starts at its rate so far; before any answer, about one label per text is expected.
        given = lessons.importance @ lessons.targets + SHARE_PRIOR / (count + 1)
        bias += logit(given / (lessons.importance.sum() + SHARE_PRIOR))
    start = Weights(np.zeros((len(descent.scale), count), np.float32), bias)
    if sample is not None:
        first, _ = descent.run(lessons.take(descent.rng.permutation(len(lessons))[:SAMPLE]), start, PASSES, guesses)
        counts = lessons.importance @ lessons.targets + SHARE_PRIOR
        shares = None if descent.multiple else counts / counts.sum()
        guesses = [centroid_guess(sample, first.scores(sample), shares, descent.scale)]
    return descent.run(lessons, start, PASSES, guesses)
