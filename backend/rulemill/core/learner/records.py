"""Rules that stay honest: which decisions stand, and how each rule fares against the labels."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.classify.descent import Lessons
from rulemill.core.classify.rulebook import RuleBook
from rulemill.core.classify.trainer import Fit
from rulemill.core.questions import Card, Example
from rulemill.core.rules import Decision, Rule, RuleRecord
from rulemill.core.text.corpus import Corpus

SUSPEND_AT = 2
"""How many more of its labelled texts the model must get right than the rule does."""
FRESH_SHARE = 0.25
"""New labels needed to reopen a decision, as a share of those that the person had seen."""
EXAMPLES = 3


def standing(decisions: Sequence[Decision]) -> dict[Rule, Decision]:
    """The accepted rules, oldest first. A later decision on a rule's terms replaces the earlier one."""
    latest: dict[tuple[str, frozenset[str]], Decision] = {}
    for decision in decisions:
        latest.pop((decision.kind, frozenset(decision.asked)), None)
        if decision.rule:
            latest[decision.kind, frozenset(decision.kept)] = decision
    return {decision.rule: decision for decision in latest.values() if decision.rule}


def check_rules(
    book: RuleBook,
    decisions: dict[Rule, Decision],
    matches: csr_array,
    answers: Lessons,
    fit: Fit | None,
) -> list[RuleRecord]:
    """One record per rule of the book. The model is judged on each text as it stood before it saw the label."""
    places, rules = matches[answers.rows].nonzero()
    columns, count = book.columns[rules], len(book.rules)
    rule_right = answers.targets[places, columns] > 0
    seen, agreed = np.bincount(rules, minlength=count), np.bincount(rules[rule_right], minlength=count)
    covers = np.bincount(matches.indices, minlength=count) - seen
    seen_before = np.array([decisions[rule].seen for rule in book.rules])
    fresh = seen - seen_before >= np.maximum(SUSPEND_AT, FRESH_SHARE * seen_before)
    suspended = fresh & (seen - agreed >= SUSPEND_AT) & (fit is not None)
    if fit and suspended.any():
        held_out = fit.check.held_out[places]
        if (thresholds := fit.check.thresholds) is not None:
            model_right = (held_out[np.arange(len(places)), columns] >= thresholds[columns]) == rule_right
        else:
            model_right = fit.answers.targets[places, held_out.argmax(axis=1)] > 0
        suspended &= np.bincount(rules[model_right], minlength=count) - agreed >= SUSPEND_AT
    return list(map(RuleRecord, book.rules, covers.tolist(), agreed.tolist(), seen.tolist(), suspended.tolist()))


def returning_card(record: RuleRecord, book: RuleBook, matches: csr_array, answers: Lessons, corpus: Corpus) -> Card:
    """A suspended rule, with the texts that speak against it."""
    rule = book.rules.index(record.rule)
    matched = matches[:, [rule]].nonzero()[0]
    against = np.intersect1d(matched, answers.rows[answers.targets[:, book.columns[rule]] == 0])

    def examples(rows: np.ndarray) -> tuple[Example, ...]:
        rows = rows[:EXAMPLES]
        return tuple(map(Example, rows.tolist(), book.spans(corpus, rows, np.full(len(rows), rule))))

    return Card(
        record.rule.kind,
        record.rule.terms,
        record.rule.label,
        covers=record.covers,
        agreed=record.agreed,
        seen=record.seen,
        examples=examples(np.setdiff1d(matched, against)),
        counter_examples=examples(against),
        suspended=True,
    )
