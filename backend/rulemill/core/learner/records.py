"""Rules that stay honest: which decisions stand, and how each rule fares against the labels."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.classify.descent import Lessons
from rulemill.core.classify.rulebook import RuleBook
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
    held_out: np.ndarray | None,
    multiple: bool,
) -> list[RuleRecord]:
    """One record per rule of the book. `held_out` is the model's view of each answer's text before it saw it."""
    places, rules = matches[answers.rows].nonzero()
    columns = book.columns[rules]
    rule_right = answers.targets[places, columns] > 0
    if held_out is None:
        model_right = np.zeros(len(places), bool)
    elif multiple:
        model_right = (held_out[places, columns] > 0.5) == rule_right
    else:
        model_right = answers.targets[places, held_out[places].argmax(axis=1)] > 0
    seen, agreed, modelled = (
        np.bincount(rules[counted], minlength=len(book.rules)) for counted in (slice(None), rule_right, model_right)
    )
    covers = np.bincount(matches.indices, minlength=len(book.rules)) - seen
    seen_before = np.array([decisions[rule].seen for rule in book.rules])
    suspended = (modelled - agreed >= SUSPEND_AT) & (
        seen - seen_before >= np.maximum(SUSPEND_AT, FRESH_SHARE * seen_before)
    )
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
