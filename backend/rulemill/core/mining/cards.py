"""Choose the patterns that are worth a person's time: likely to be right, and adding to the rules there are."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.clustering.keywords import NO_BAG, KeywordMatcher
from rulemill.core.mining.candidates import Candidates, find_candidates
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.questions import Card, Example
from rulemill.core.rules import Decision, Rule
from rulemill.core.settings import Settings
from rulemill.core.text.corpus import Corpus

EXAMPLES = 3
_LEAST_CHANCE = 0.1
_LEAST_NEW_SHARE = 0.5
"""Of a card's texts, this many must be beyond the accepted rules and the cards before it."""
_SAME_QUESTION = 0.6
"""The overlap (Jaccard) from which a pattern is only a variant of one that was turned down."""
_FRESH_LABELS = 5
_WORTH_OF_A_REASON = 0.1
"""What a rule adds to a text that the model is sure of, as against one that the model gets wrong."""
_SAME_LABEL_AGAIN = 0.7


def pattern_cards(
    corpus: Corpus,
    known: np.ndarray,
    beliefs: np.ndarray,
    labels: Sequence[str],
    decisions: Sequence[Decision],
    settings: Settings,
    n: int,
) -> list[Card]:
    """Up to `n` cards, best first.

    `known` and `beliefs` are texts x labels: people's labels (zeros where there are none) and the model's
    probabilities. The language in `settings` must be resolved.
    """
    if n <= 0 or not len(labels) or not len(corpus):
        return []
    covered = _covered([decision.rule for decision in decisions if decision.rule], corpus, settings)
    asked = [decision for decision in decisions if decision.kind == "pattern" and decision.asked]
    candidates = find_candidates(corpus, known, beliefs, np.flatnonzero(~covered), settings, len(asked) // len(labels))
    allowed = (candidates.chances >= _LEAST_CHANCE) & ~_already_asked(candidates, asked, corpus, settings)
    chosen = list(islice(_best_first(candidates, allowed, covered, known, beliefs), n))
    return list(_write_cards(candidates, chosen, corpus, known, beliefs, labels))


def _covered(rules: Sequence[Rule], corpus: Corpus, settings: Settings) -> np.ndarray:
    patterns = [term for rule in rules if rule.kind == "pattern" for term in rule.terms]
    bags = KeywordMatcher([rule.terms for rule in rules if rule.kind == "keywords"], settings.language)
    return (_matches(patterns, corpus, settings).sum(axis=1) > 0) | (bags.fit(corpus).claims(corpus) != NO_BAG)


def _matches(terms: Sequence[str], corpus: Corpus, settings: Settings) -> csr_array:
    return PatternMatcher(terms, settings.language, settings.constructs).matrix(corpus)


def _already_asked(candidates: Candidates, asked: Sequence[Decision], corpus: Corpus, settings: Settings) -> np.ndarray:
    """Whether it, or one with nearly its texts, was decided, and its record has not since doubled and turned good."""
    theirs = _matches([decision.asked[0] for decision in asked], corpus, settings).astype(np.int32)
    shared = (candidates.matches.T @ theirs).tocoo()
    either = candidates.matches.sum(axis=0)[shared.row] + theirs.sum(axis=0)[shared.col] - shared.data
    seen_then = np.array([decision.seen for decision in asked])[shared.col]
    reopened = (candidates.seen[shared.row] >= 2 * seen_then + _FRESH_LABELS) & (candidates.chances[shared.row] > 0.5)
    same = (shared.data >= _SAME_QUESTION * either) & ~reopened
    return np.isin(np.arange(len(candidates.labels)), shared.row[same])


def _best_first(
    candidates: Candidates, allowed: np.ndarray, covered: np.ndarray, known: np.ndarray, beliefs: np.ndarray
) -> Iterator[int]:
    """Greedy weighted cover: each pattern is valued on the texts that no rule and no earlier card matches."""
    by_pattern = candidates.matches.T.astype(np.float64)
    sizes = np.diff(by_pattern.indptr)
    texts, labels = by_pattern.indices, np.repeat(candidates.labels, sizes)
    doubts = by_pattern.copy()
    doubts.data = (1.0 - beliefs[texts, labels]) * ((known.sum(axis=1) == 0)[texts] | (known[texts, labels] > 0))
    appeal, is_open = allowed * candidates.appeal, ~covered
    while True:
        new, doubt = by_pattern @ is_open, doubts @ is_open
        values = appeal * (doubt + _WORTH_OF_A_REASON * new) * (new >= _LEAST_NEW_SHARE * sizes)
        if not values.any():
            return
        best = int(values.argmax())
        yield best
        is_open[candidates.rows(best)] = False
        appeal[candidates.labels == candidates.labels[best]] *= _SAME_LABEL_AGAIN


def _write_cards(
    candidates: Candidates,
    columns: Sequence[int],
    corpus: Corpus,
    known: np.ndarray,
    beliefs: np.ndarray,
    labels: Sequence[str],
) -> Iterator[Card]:
    for column in columns:
        rows, label = candidates.rows(column), candidates.labels[column]
        against = known[rows].any(axis=1) & (known[rows, label] == 0)
        examples, counter_examples = (_spread(part, beliefs[part, label]) for part in (rows[~against], rows[against]))
        shown = [*examples, *counter_examples]
        excerpts = tuple(map(Example, shown, candidates.matcher.spans(corpus, shown, [column] * len(shown))))
        yield Card(
            "pattern",
            (str(candidates.matcher.patterns[column]),),
            labels[label],
            covers=len(rows) - int(candidates.seen[column]),
            agreed=int(candidates.agreed[column]),
            seen=int(candidates.seen[column]),
            examples=excerpts[: len(examples)],
            counter_examples=excerpts[len(examples) :],
        )


def _spread(rows: np.ndarray, beliefs: np.ndarray) -> list[int]:
    """Texts from the clearest third down to the most doubtful, so that the examples do not flatter the pattern."""
    ordered = rows[np.argsort(-beliefs, kind="stable")]
    return [int(part[len(part) // 2]) for part in np.array_split(ordered, EXAMPLES) if len(part)]
