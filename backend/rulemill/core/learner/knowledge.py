"""What follows from one state of people's answers and decisions. Each part is worked out when first needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.classify.calibration import probabilities
from rulemill.core.classify.descent import Lessons
from rulemill.core.classify.pool import Pool
from rulemill.core.classify.rulebook import MOST_TAUGHT_TEXTS, RuleBook
from rulemill.core.classify.trainer import Fit, Trainer
from rulemill.core.learner.records import check_rules
from rulemill.core.rules import Decision, Rule, RuleRecord


@dataclass(frozen=True)
class Knowledge:
    pool: Pool
    labels: Sequence[str]
    multiple: bool
    answers: Lessons
    accepted: dict[Rule, Decision]
    book: RuleBook
    matches: csr_array
    trainer: Trainer
    spread: Callable[[np.ndarray], np.ndarray] | None
    """While labels are still being discovered: from `known` to what the approved bags imply for every text."""

    @cached_property
    def known(self) -> np.ndarray:
        """Texts x labels: people's labels, with rows of zeros for unlabelled texts."""
        known = np.zeros((len(self.pool), len(self.labels)), np.float32)
        known[self.answers.rows] = self.answers.targets
        return known

    @cached_property
    def unlabelled(self) -> np.ndarray:
        unlabelled = np.ones(len(self.pool), bool)
        unlabelled[self.answers.rows] = False
        return unlabelled

    @cached_property
    def beliefs(self) -> np.ndarray:
        """Texts x labels: the model's probabilities; for a labelled text, from before it saw the label."""
        count = len(self.labels)
        if self.fit is None:
            return np.full((len(self.pool), count), 1 / max(count, 2), np.float32)
        beliefs = self.fit.model.chances(self.pool.features)
        beliefs[self.answers.rows] = self.fit.check.held_out
        return beliefs[:, :count]

    @cached_property
    def leanings(self) -> np.ndarray:
        """Texts x labels: roughly the classifier's probabilities, rules included, without the wait for calibration."""
        count = len(self.labels)
        if self.fit is None:
            return self.beliefs
        chances = probabilities(self.fit.weights.scores(self.pool.features), self.multiple)[:, :count]
        given = self.book_in_force.given(self.matches, count)
        ruled = given if self.multiple else given.any(axis=1, keepdims=True)
        return np.where(ruled, (chances + given) / 2, chances)

    @property
    def fit(self) -> Fit | None:
        return self._checked_fit[0]

    @property
    def records(self) -> list[RuleRecord]:
        return self._checked_fit[1]

    @property
    def book_in_force(self) -> RuleBook:
        return _without_suspended(self.book, self.records)

    @cached_property
    def _checked_fit(self) -> tuple[Fit | None, list[RuleRecord]]:
        fit = self._fit(self.book)
        records = check_rules(self.book, self.accepted, self.matches, self.answers, fit)
        if any(record.suspended for record in records):
            fit = self._fit(_without_suspended(self.book, records))
        return fit, records

    def _fit(self, book: RuleBook) -> Fit | None:
        if self.spread is None:
            return self.trainer.fit(
                self.answers, book.lessons(self.matches, self.unlabelled, len(self.labels), self.multiple)
            )
        # The model copies what the bags imply, so that it can also say "in no named theme" of texts outside the pool.
        implied = self.spread(self.known)
        given = book.given(self.matches, len(self.labels))
        ruled = given.any(axis=1)
        implied[ruled] = given[ruled] / (1 if self.multiple else given[ruled].sum(axis=1, keepdims=True))
        rows = np.flatnonzero(self.unlabelled)[:: 1 + len(self.pool) // (2 * MOST_TAUGHT_TEXTS)]
        lessons = Lessons(rows, implied[rows], np.ones(len(rows), np.float32))
        return self.trainer.fit(self._with_rest(self.answers), self._with_rest(lessons))

    def _with_rest(self, lessons: Lessons) -> Lessons:
        if self.multiple:
            return lessons
        rest = np.maximum(1 - lessons.targets.sum(axis=1, keepdims=True), 0)
        return Lessons(lessons.rows, np.hstack([lessons.targets, rest]), lessons.importance)


def _without_suspended(book: RuleBook, records: Sequence[RuleRecord]) -> RuleBook:
    return book.suspending(np.array([record.suspended for record in records], bool))
