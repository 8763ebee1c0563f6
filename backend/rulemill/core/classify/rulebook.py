"""Accepted rules: which texts they match, which rule decides, and what they teach the model."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from rulemill.core.classify.descent import Lessons
from rulemill.core.clustering.keywords import KeywordMatcher, above_the_mean
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.rules import Rule, Span
from rulemill.core.state import State
from rulemill.core.text.corpus import Corpus

NO_RULE = -1
RULE_WORTH = 3.0
"""A rule teaches the model as much as this many labels, shared among the texts that it matches."""
MOST_TAUGHT_TEXTS = 2000


class RuleBook:
    """`rules` holds the patterns, then the bags; `columns` has each rule's place among the labels."""

    def __init__(self, rules: Sequence[Rule], labels: Sequence[str], language: str, constructs: Sequence[str]) -> None:
        patterns = [rule for rule in rules if rule.kind == "pattern"]
        bags = [rule for rule in rules if rule.kind == "keywords"]
        self.rules = [*patterns, *bags]
        self.columns = np.array([labels.index(rule.label) for rule in self.rules], int)
        self.in_force = np.ones(len(self.rules), bool)
        self._patterns = PatternMatcher([rule.terms[0] for rule in patterns], language, constructs)
        self._bags = KeywordMatcher([rule.terms for rule in bags], language)

    def fit(self, corpus: Corpus) -> Self:
        self._bags.fit(corpus)
        return self

    def suspending(self, suspended: np.ndarray) -> Self:
        book = copy(self)
        book.in_force = ~suspended
        return book

    def matches(self, corpus: Corpus) -> csr_array:
        """Texts x rules, suspended ones included."""
        claimed = above_the_mean(self._bags.counts(corpus), self._bags.means)
        return hstack([self._patterns.matrix(corpus), csr_array(claimed)], "csr", bool)

    def deciding(self, matches: csr_array, chances: np.ndarray) -> np.ndarray:
        """Each text's rule, or NO_RULE. Patterns go before bags; among either, the model's likeliest label wins.

        Of several rules for that label, the one with the most words is named.
        """
        rows, rules = self._in_force(matches)
        lengths = np.array([len(rule.name.split()) for rule in self.rules], int)
        is_pattern = rules < len(self._patterns.patterns)
        best_last = np.lexsort((-rules, lengths[rules], chances[rows, self.columns[rules]], is_pattern, rows))
        winners = best_last[np.diff(rows[best_last], append=-1) != 0]
        deciding = np.full(matches.shape[0], NO_RULE)
        deciding[rows[winners]] = rules[winners]
        return deciding

    def given(self, matches: csr_array, label_count: int) -> np.ndarray:
        """Texts x labels: whether any rule gives that label."""
        rows, rules = self._in_force(matches)
        given = np.zeros((matches.shape[0], label_count), bool)
        given[rows, self.columns[rules]] = True
        return given

    def lessons(self, matches: csr_array, unlabelled: np.ndarray, label_count: int, multiple: bool) -> Lessons:
        """The unlabelled texts that rules match, with the rules' labels."""
        rows, rules = self._in_force(matches)
        rows, rules = rows[unlabelled[rows]], rules[unlabelled[rows]]
        taught, places = np.unique(rows, return_inverse=True)
        votes = np.zeros((len(taught), label_count), np.float32)
        np.add.at(votes, (places, self.columns[rules]), RULE_WORTH / np.bincount(rules)[rules])
        totals = votes.sum(axis=1)
        targets = np.sign(votes) if multiple else votes / totals[:, None]
        step = 1 + len(taught) // MOST_TAUGHT_TEXTS
        return Lessons(taught, targets, np.minimum(step * totals, 1)).take(np.arange(0, len(taught), step))

    def spans(self, corpus: Corpus, rows: np.ndarray, rules: np.ndarray) -> list[tuple[Span, ...]]:
        """Where each of these rules matches its text."""
        first_bag = len(self._patterns.patterns)
        is_pattern = rules < first_bag
        of_patterns = iter(
            self._patterns.spans(corpus, rows[is_pattern], rules[is_pattern]) if is_pattern.any() else ()
        )
        return [
            next(of_patterns) if rule < first_bag else self._bags.spans(corpus, row, rule - first_bag)
            for row, rule in zip(rows.tolist(), rules.tolist(), strict=True)
        ]

    def _in_force(self, matches: csr_array) -> tuple[np.ndarray, np.ndarray]:
        rows, rules = matches.nonzero()
        return rows[self.in_force[rules]], rules[self.in_force[rules]]

    def to_state(self) -> State:
        return {
            "rules": [(rule.kind, rule.terms, rule.label) for rule in self.rules],
            "columns": self.columns,
            "in_force": self.in_force,
            "patterns": self._patterns.to_state(),
            "bags": self._bags.to_state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        book = cls.__new__(cls)
        book.rules = [Rule(kind, tuple(terms), label) for kind, terms, label in state["rules"]]
        book.columns, book.in_force = state["columns"], state["in_force"]
        book._patterns = PatternMatcher.from_state(state["patterns"])
        book._bags = KeywordMatcher.from_state(state["bags"])
        return book
