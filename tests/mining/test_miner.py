import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from rulemill import PatternMiner
from rulemill.core.errors import InputError
from rulemill.core.mining import search

TEXTS = [
    "I want my money back",
    "We want all that money back",
    "Want the money back now",
    "I want more, good value for money",
    "Money back guarantee, good shop",
    "I do not want any money back, good",
]
LABELS = ["Refund"] * 3 + ["Praise"] * 3


def summary(miner):
    return [(pattern.text, pattern.label, pattern.freq) for pattern in miner.patterns_]


def test_a_case_to_check_on_paper():
    miner = PatternMiner(min_freq=2).fit(TEXTS, LABELS)
    assert summary(miner) == [("want ... money back", "Refund", 3), ("good", "Praise", 2)]
    assert miner.patterns_[0].counts == {"Refund": 3}
    assert miner.patterns_[0].probability == 1
    assert miner.language_ == "en"


def test_a_longer_pattern_may_match_more_texts_than_its_start():
    texts = ["buy it or not", "buy this? no", "buy cheap, not dear", "buy now not later", "not today"]
    miner = PatternMiner(k=1, language="en").fit(texts, ["a", "b", "a", "a", "b"])
    assert summary(miner) == [("buy ... not", "a", 3)]


def test_the_order_of_texts_makes_no_difference():
    rng = np.random.default_rng(0)
    texts = np.array([" ".join(rng.choice(list("bcdefgh"), 6)) for _ in range(300)])
    labels, order = rng.integers(2, size=300), rng.permutation(300)
    miner = PatternMiner(k=40, alpha=0.8, language="de")
    assert clone(miner).fit(texts, labels).patterns_ == miner.fit(texts[order], labels[order]).patterns_
    assert len(miner.patterns_) == 40


@pytest.mark.parametrize("container", [np.array, csr_array])
def test_soft_labels_with_names(container):
    beliefs = container([[0.75, 0.25], [1.0, 0.0], [0.5, 0.5]])
    miner = PatternMiner(alpha=0.8, min_freq=2, language="en")
    [pattern] = miner.fit(["late bus", "late train", "train"], beliefs, classes=["Delay", "Other"]).patterns_
    assert (pattern.text, pattern.label, pattern.counts) == ("late", "Delay", {"Delay": 1.75, "Other": 0.25})


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([], []),
        (["", "?!"], []),
        (["the of and"], []),
        (["no not never none nor neither nothing"], []),
        (["late"], [("late", "a", 1)]),
        (["spam " * 100_000], [("spam spam spam spam spam spam", "a", 1)]),
        ([" ".join(f"w{word:02}" for word in range(80))] * 3000, [("w00 w01 w02 w03 w04 w05", "a", 3000)]),
    ],
    ids=["no texts", "no words", "stop words", "too many constructs", "one word", "repeats", "duplicates"],
)
def test_odd_shapes(texts, expected):
    miner = PatternMiner(language="en").fit(texts, ["a"] * len(texts))
    assert summary(miner) == expected
    assert miner.complete_


def test_the_limit_on_work_warns_and_leaves_valid_patterns(monkeypatch):
    monkeypatch.setattr(search, "BASE_STEPS", 0)
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in rng.integers(300, size=2000)) for _ in range(3)]
    with pytest.warns(ConvergenceWarning, match="limit on work"):
        miner = PatternMiner(language="en").fit(texts, ["a", "a", "b"])
    assert not miner.complete_
    assert {pattern.probability for pattern in miner.patterns_} == {1}


@pytest.mark.parametrize(
    ("parameters", "labels", "cause"),
    [
        ({"k": 0}, LABELS, "k must be"),
        ({"max_words": 33}, LABELS, "max_words must be"),
        ({"max_gaps": 1.5}, LABELS, "max_gaps must be"),
        ({"alpha": 1}, LABELS, "alpha must be"),
        ({"language": "English"}, LABELS, "two-letter code"),
        ({}, None, "requires y"),
        ({}, LABELS[1:], "6 texts but labels for 5"),
        ({}, [None, *LABELS[1:]], "one label per text"),
        ({}, [np.nan, 1, 1, 1, 2, 2], "missing"),
        ({}, np.full((6, 2), 2.0), "probabilities"),
        ({}, np.full((6, 2), np.nan), "probabilities"),
    ],
)
def test_bad_input_names_the_cause(parameters, labels, cause):
    with pytest.raises(InputError, match=cause):
        PatternMiner(**parameters).fit(TEXTS, labels)


def test_patterns_are_features_in_a_pipeline():
    with pytest.raises(NotFittedError):
        PatternMiner().transform(TEXTS)
    pipeline = make_pipeline(PatternMiner(min_freq=2), LogisticRegression()).fit(TEXTS, LABELS)
    assert pipeline.predict(["They want their money back", "good"]).tolist() == ["Refund", "Praise"]
    assert pipeline[0].get_feature_names_out().tolist() == ["want ... money back", "good"]


# The other checks feed an estimator numbers, so scikit-learn skips them for one that takes texts.
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_estimator_tags_renamed,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_mixin_order,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_set_params,
        estimator_checks.check_transformers_unfitted,
        estimator_checks.check_valid_tag_types,
    ],
)
def test_scikit_learn_conventions(check):
    check("PatternMiner", PatternMiner())


def test_fitting_changes_no_parameter_and_keeps_nothing_of_an_earlier_fit():
    miner = PatternMiner(min_freq=2, constructs=["far from"])
    parameters, attributes = clone(miner).get_params(), set(vars(miner))
    miner.fit(["other words"] * 2, [1, 1]).fit(TEXTS, LABELS)
    assert miner.get_params() == parameters
    assert all(name.endswith("_") for name in set(vars(miner)) - attributes)
    assert miner.patterns_ == clone(miner).fit(TEXTS, LABELS).patterns_
