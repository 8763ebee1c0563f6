"""Choose the patterns that are worth a person's time."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from rulemill.core.mining.layout import Weights
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.mining.ranking import Goal
from rulemill.core.mining.search import find_patterns
from rulemill.core.questions import Card, Example
from rulemill.core.rules import Decision
from rulemill.core.settings import Settings
from rulemill.core.text.constructs import Constructs
from rulemill.core.text.corpus import Corpus
from rulemill.core.text.language import DEFAULT_LANGUAGE


def pattern_cards(
    corpus: Corpus,
    known: np.ndarray,
    beliefs: np.ndarray,
    labels: Sequence[str],
    decisions: Sequence[Decision],
    settings: Settings,
    n: int,
) -> list[Card]:
    if not len(labels) or not len(corpus):
        return []
    language = DEFAULT_LANGUAGE if settings.language == "auto" else settings.language
    labelled = known.any(axis=1)
    votes = np.where(labelled[:, None], known, beliefs == beliefs.max(axis=1, keepdims=True))
    weights = Weights(csr_array(votes.astype(float)), np.arange(len(corpus)))
    found = find_patterns(corpus, weights, Goal(20, 0.8, 1, 4, True, 4), language, Constructs(language))
    matcher = PatternMatcher(found.patterns, language)
    matches = matcher.matrix(corpus).tocsc()
    asked = {term for decision in decisions for term in decision.asked + decision.kept}
    cards, taken = [], np.zeros(len(corpus), bool)
    for column, (pattern, label) in enumerate(zip(found.patterns, found.labels, strict=True)):
        rows = matches.indices[matches.indptr[column] : matches.indptr[column + 1]]
        if len(cards) == n or taken[rows].mean() > 0.5:
            continue
        taken[rows] = True
        if str(pattern) not in asked:
            shown = rows[:3]
            spans = matcher.spans(corpus, shown, [column] * len(shown))
            seen = int(labelled[rows].sum())
            examples = tuple(map(Example, shown.tolist(), spans))
            agreed = int(known[rows, label].sum())
            cards.append(Card("pattern", (str(pattern),), labels[label], "", len(rows) - seen, agreed, seen, examples))
    return cards
