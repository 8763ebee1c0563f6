import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils import estimator_checks

from rulemill import HybridClassifier
from rulemill.core.errors import InputError
from rulemill.core.state import pack, unpack
from tests.classify.planted import TOPICS, planted, planted_sets


def classifier(*rules, **parameters):
    return HybridClassifier(*rules, **{"encoder": "none", "language": "en", "random_state": 0} | parameters)


def marked(text, explanation):
    return [text[start:end] for start, end in explanation.spans]


@pytest.fixture(scope="module")
def ruled():
    patterns = {"want ... back": "Food", "really want ... back": "Food", "cancelled": "Sport", "warning": "Weather"}
    return classifier(patterns, {"Sport": ["referee", "stadium"]}).fit(*planted(120))


@pytest.mark.parametrize(
    ("text", "label", "source", "rule", "words"),
    [
        ("I want my tennis racket back", "Food", "pattern", "want ... back", ["want", "back"]),
        ("Referees want it back", "Food", "pattern", "want ... back", ["want", "back"]),
        ("We really want it back", "Food", "pattern", "really want ... back", ["really want", "back"]),
        ("Pizza and soup for referees", "Sport", "keywords", "referee, stadium", ["referees"]),
        ("Warning, golf cancelled", "Sport", "pattern", "cancelled", ["cancelled"]),
        ("Warning, snow cancelled", "Weather", "pattern", "warning", ["Warning"]),
        ("I do not want thunder back", "Weather", "model", None, ["thunder"]),
    ],
)
def test_a_pattern_else_keywords_else_the_model(ruled, text, label, source, rule, words):
    (explanation,) = ruled.explain([text])
    assert (explanation.label, explanation.source, explanation.rule) == (label, source, rule)
    assert marked(text, explanation) == words
    assert ruled.predict([text]).tolist() == [label]
    chances = ruled.predict_proba([text])[0]
    assert chances.sum() == pytest.approx(1)
    assert explanation.confidence == chances.max()


def test_it_abstains_with_nothing_to_go_on(ruled):
    assert [explanation.labels for explanation in ruled.explain(["", "  ", "你好"])] == [(), (), ()]
    assert ruled.explain([]) == []
    one_label = classifier(labels=["A", "B"]).fit(["some text", "more text"], ["A", None])
    assert one_label.explain(["some text"])[0].label is None


def test_a_stored_model_says_the_same(ruled):
    texts = [*planted(30, seed=1)[0], "I want it back", "at the stadium", ""]
    loaded = HybridClassifier.from_state(unpack(pack(ruled.to_state())))
    for before, after in zip(ruled.explain(texts), loaded.explain(texts), strict=True):
        assert (after.labels, after.rule, after.spans) == (before.labels, before.rule, before.spans)
        assert after.confidence == pytest.approx(before.confidence, abs=1e-3)


def test_names_and_hints_predict_before_the_first_label():
    texts, truth = planted(60)
    model = classifier(encoder="auto", labels=["Food", "Sport", "W3"], hints={"W3": "the weather"})
    assert model.fit(texts, [None] * 60).score(texts, np.char.replace(truth, "Weather", "W3")) > 0.9


def test_without_an_encoder_names_match_as_words():
    model = classifier(labels=["pizza", "tennis"]).fit(["hot pizza", "tennis match", "a dog"], [None] * 3)
    assert [one.label for one in model.explain(["cold pizza", "tennis", "a dog"])] == ["pizza", "tennis", None]


def test_unlabelled_texts_help():
    (texts, labels), unseen = planted(600), planted(300, seed=1)
    alone = classifier().fit(texts[:12], labels[:12])
    helped = classifier().fit(texts, labels[:12] + [None] * 588)
    assert helped.score(*unseen) > alone.score(*unseen) + 0.05


def test_rules_teach_the_model_the_words_beside_them():
    model = classifier({words[0]: topic for topic, words in TOPICS.items()}).fit(planted(600)[0], [None] * 600)
    assert model.predict(["soup and cake", "golf and rugby", "fog and hail"]).tolist() == list(TOPICS)


@pytest.mark.parametrize("count", [300, 900])
def test_confidence_matches_accuracy_on_noisy_labels(count):
    model, (texts, truth) = classifier().fit(*planted(count, noise=0.4)), planted(2000, seed=1, noise=0.4)
    assert model.predict_proba(texts).max(axis=1).mean() == pytest.approx(model.score(texts, truth), abs=0.05)


def test_several_labels_as_lists_or_as_a_matrix():
    (texts, labels), (unseen, truth) = planted_sets(300), planted_sets(100, seed=1)
    binarize = MultiLabelBinarizer(classes=list(TOPICS)).fit_transform
    predicted = classifier().fit(texts, labels).predict(unseen)
    assert (predicted == binarize(truth)).mean() > 0.97
    assert np.array_equal(classifier(labels=list(TOPICS)).fit(texts, binarize(labels)).predict(unseen), predicted)


def test_rules_add_to_several_labels():
    model = classifier({"umbrella": "Weather"}, {"Sport": ["stadium"]}).fit(*planted_sets(300))
    (explanation,) = model.explain(["pizza and soup under an umbrella in the stadium"])
    assert sorted(explanation.labels) == list(TOPICS)
    assert explanation.rule == "umbrella"


@pytest.mark.parametrize(
    ("parameters", "texts", "labels", "cause"),
    [
        ({}, "one text", ["a"], "list of texts"),
        ({}, [], [], "at least one text"),
        ({}, ["x", "y"], ["a"], "2 texts and 1 labels"),
        ({}, ["x", "y"], [None, None], "no labels"),
        ({}, ["x", "y"], ["a", 1], "all strings or all numbers"),
        ({}, ["x", "y"], np.array([[0, 2], [1, 0]]), "only 0 and 1"),
        ({"keywords": {"a": "word"}}, ["x"], ["a"], "list of words"),
        ({"patterns": {"...": "a"}}, ["x"], ["a"], "pattern"),
    ],
)
def test_bad_input_is_named(parameters, texts, labels, cause):
    with pytest.raises(InputError, match=cause):
        classifier(**parameters).fit(texts, labels)


def test_it_works_in_cross_validation():
    assert cross_val_score(classifier(), *planted(120), cv=2).min() > 0.9


class OnNumbers(HybridClassifier):
    """scikit-learn's checks feed tables of numbers, so each row is spelt out as a text."""

    def fit(self, X, y):
        return super().fit(self._spelt(X), y)

    def _judge(self, X, embeddings):
        return super()._judge(self._spelt(X), embeddings)

    @staticmethod
    def _spelt(table):
        return [
            " ".join(f"c{at}is{round(2 * value) + 50}" for at, value in enumerate(row)) for row in np.asarray(table)
        ]

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = False, False, True
        return tags


@pytest.mark.parametrize(
    "check",
    [
        "classifiers_classes",
        "classifiers_multilabel_output_format_predict",
        "classifiers_one_label",
        "classifiers_regression_target",
        "dict_unchanged",
        "do_not_raise_errors_in_init_or_set_params",
        "dont_overwrite_parameters",
        "estimator_cloneable",
        "estimator_repr",
        "estimators_fit_returns_self",
        "estimators_overwrite_params",
        "estimators_pickle",
        "estimators_unfitted",
        "fit_check_is_fitted",
        "fit_idempotent",
        "fit_score_takes_y",
        "get_params_invariance",
        "methods_sample_order_invariance",
        "methods_subset_invariance",
        "mixin_order",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "pipeline_consistency",
        "requires_y_none",
        "set_params",
        "valid_tag_types",
    ],
)
def test_scikit_learn_checks(check):
    getattr(estimator_checks, f"check_{check}")("HybridClassifier", OnNumbers(encoder="none", language="en"))
