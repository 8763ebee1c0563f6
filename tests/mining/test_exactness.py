"""The miner and the matcher against brute force."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemill import PatternMiner
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.text.tokens import tokenize
from tests.mining import reference

SEEDED = settings(derandomize=True, deadline=None, max_examples=300, database=None)

goals = st.fixed_dictionaries(
    {
        "k": st.sampled_from([1, 2, 5, 20, 10**6]),
        "alpha": st.sampled_from([0.0, 0.3, 0.5, 2 / 3, 0.75, 0.95]),
        "max_gaps": st.sampled_from([2, 3, 1, 0]),
        "max_words": st.sampled_from([4, 6, 3, 2, 1]),
        "per_label": st.booleans(),
        "min_freq": st.sampled_from([1, 1, 2, 3]),
    }
)
# Quarters add up without rounding, so that a share of exactly alpha is tested too.
soft_rows = st.lists(st.sampled_from([0, 0.25, 0.5, 0.75, 1]), min_size=3, max_size=3)


def mined(documents, labels, goal):
    miner = PatternMiner(language="en", constructs=reference.EXTRA_CONSTRUCTS, **goal)
    miner.fit(map(reference.write, documents), labels)
    assert miner.complete_
    return [(pattern.text, pattern.label, pattern.freq, pattern.counts) for pattern in miner.patterns_]


@SEEDED
@given(reference.documents(), goals, st.data())
def test_mining_with_labels(documents, goal, data):
    labels = [data.draw(st.integers(0, 2)) for _ in documents]
    assert mined(documents, labels, goal) == reference.mine(documents, np.eye(3)[labels].tolist(), **goal)


@SEEDED
@given(reference.documents(), goals, st.data())
def test_mining_with_soft_labels(documents, goal, data):
    weights = [data.draw(soft_rows) for _ in documents]
    assert mined(documents, weights, goal) == reference.mine(documents, weights, **goal)


@SEEDED
@given(reference.documents(), st.lists(reference.patterns, max_size=8))
def test_matching(documents, patterns):
    matcher = PatternMatcher(list(map(reference.write_pattern, patterns)), "en", reference.EXTRA_CONSTRUCTS)
    texts = list(map(reference.write, documents))
    corpus = tokenize(texts)
    expected = [
        [any(reference.matches(pattern, sentence) for sentence in document) for pattern in patterns]
        for document in documents
    ]
    assert matcher.matrix(corpus).toarray().tolist() == expected

    rows, columns = np.indices((len(texts), len(patterns))).reshape(2, -1)
    for row, column, spans in zip(rows, columns, matcher.spans(corpus, rows, columns), strict=True):
        phrases = tuple(tuple(texts[row][start:end].split()) for start, end in spans)
        assert phrases == (patterns[column] if expected[row][column] else ())
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(edges)
        assert not spans or "." not in texts[row][edges[0] : edges[-1]]
