from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.sparse import csr_array, random_array
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer

from rulemill.core.classify.blocks import block_weights
from rulemill.core.classify.calibration import sharpness, surprise, thresholds
from rulemill.core.classify.descent import BIAS_VARIANCE, Descent, Lessons, Weights
from rulemill.core.classify.features import Features
from rulemill.core.classify.guesses import describe
from rulemill.core.classify.pool import Pool
from rulemill.core.classify.terms import TermTable, character_terms, word_terms
from rulemill.core.text.tokens import tokenize


def character_grams(text):
    padded = f"    {text.lower()} "
    return [padded[end - size : end] for end in range(5, len(padded) + 1) for size in (3, 5)]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text("abÄä !😀", max_size=12), min_size=1, max_size=5))
def test_character_features_are_scikit_learns_tf_idf(texts):
    terms = character_terms(texts)
    ours = TermTable.fit(terms, 1000).transform(terms)
    theirs = TfidfVectorizer(analyzer=character_grams, sublinear_tf=True).fit_transform(texts)
    cosines = Features(ours, np.empty((len(texts), 0))).cosines(slice(0, ours.shape[1]))
    assert cosines == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-5)


def test_word_pairs_stay_within_a_sentence_and_do_not_depend_on_other_texts():
    alone = word_terms(tokenize(["Not good"])).buckets
    among = word_terms(tokenize(["Very well. Not good", "good not"])).buckets
    assert among[2:4].tolist() == alone.tolist()
    assert Counter(among.ravel().tolist())[alone[1, 1]] == 1


def problem(multiple):
    rng = np.random.default_rng(0)
    sparse = csr_array(random_array((40, 12), density=0.3, rng=rng, dtype=np.float32))
    features = Features(sparse, rng.normal(0, 0.5, (40, 4)).astype(np.float32))
    targets = rng.integers(2, size=(40, 3)) if multiple else np.eye(3)[rng.integers(3, size=40)]
    descent = Descent(features, rng.uniform(1, 8, 16).astype(np.float32), multiple, rng)
    start = Weights(np.zeros((16, 3), np.float32), np.zeros(3, np.float32))
    return descent, Lessons(np.arange(40), targets, np.ones(40)), start


@pytest.mark.parametrize("multiple", [False, True])
def test_descent_finds_what_a_general_optimiser_does(multiple):
    descent, lessons, start = problem(multiple)
    inputs = np.hstack([descent.pool.sparse.toarray(), descent.pool.dense, np.ones((40, 1))])
    variances = np.append(descent.scale, BIAS_VARIANCE)[:, None]

    def cost(flat):
        matrix = flat.reshape(17, 3)
        return surprise(inputs @ matrix, lessons.targets, multiple) + (matrix**2 / variances).sum() / 2

    expected = inputs @ minimize(cost, np.zeros(51)).x.reshape(17, 3)
    assert descent.run(lessons, start, 200)[0].scores(descent.pool) == pytest.approx(expected, abs=0.01)


def test_a_lesson_of_no_importance_is_unlearnt():
    descent, lessons, start = problem(False)
    weights, duals = descent.run(lessons, start, 100)
    fewer = replace(lessons, importance=(np.arange(40) >= 10).astype(float))
    expected = descent.run(lessons.take(np.arange(10, 40)), start, 200)[0]
    assert descent.run(fewer, weights, 200, duals=duals)[0].matrix == pytest.approx(expected.matrix, abs=0.01)


def test_the_block_that_explains_the_labels_weighs_most():
    rng = np.random.default_rng(0)
    dense = rng.normal(0, 8**-0.5, (150, 32))
    answers = Lessons(np.arange(150), np.eye(2)[(dense[:, 24] > 0).astype(int)], np.ones(150))
    blocks = [slice(start, start + 8) for start in range(0, 32, 8)]
    weights = block_weights(Features(csr_array((150, 0)), dense), answers, blocks)
    assert weights.sum() == pytest.approx(1)
    assert weights.argmax() == 3


def test_sharpness_recovers_a_planted_temperature():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2, (3000, 4))
    assert sharpness(scores, rng.multinomial(1, softmax(0.4 * scores, axis=1)), False) == pytest.approx(0.4, abs=0.04)


def test_a_hard_label_gets_a_lower_threshold():
    sure, unsure = np.repeat([0.99, 0.01], 50), np.repeat([0.4, 0.01], 50)
    assert thresholds(np.column_stack([sure, unsure])) == pytest.approx([0.495, 0.284], abs=0.001)


@pytest.mark.parametrize(
    ("labels", "hints", "expected"),
    [
        (["card_lost", "LateFlight"], {"card_lost": "also stolen"}, ["card lost: also stolen", "Late Flight"]),
        (["class 1", "class 2"], {}, ["", ""]),
        (["A", "B"], {"B": "billing"}, ["", "billing"]),
        (["spam", "not spam"], {}, ["spam", "not spam"]),
        (["车", "房"], {}, ["车", "房"]),
    ],
)
def test_names_that_say_nothing_are_left_out(labels, hints, expected):
    assert describe(labels, hints) == expected


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.lists(st.text("ab c", max_size=12), max_size=6), min_size=1, max_size=6))
def test_a_pool_that_grew_has_the_features_of_all_its_texts_and_earlier_ones_stay(parts):
    rng = np.random.default_rng(0)
    parts = [["a b", "a c", *parts[0]], *parts[1:]]
    rows = [rng.normal(size=(len(part), 4)).astype(np.float16) for part in parts]
    pool, earlier = Pool(parts[0], "any encoder", rows[0], 2), []
    for part, embeddings in zip(parts[1:], rows[1:], strict=True):
        earlier.append((pool.features, pool.features.sparse.toarray(), pool.features.dense.copy()))
        pool.extend(part, embeddings)

    whole = pool.space.transform(pool.texts, tokenize(pool.texts), np.vstack(rows))
    for features, sparse, dense in [*earlier, (pool.features, whole.sparse.toarray(), whole.dense)]:
        np.testing.assert_allclose(features.sparse.toarray(), sparse, atol=1e-6)
        np.testing.assert_allclose(features.dense, dense, atol=1e-6)
