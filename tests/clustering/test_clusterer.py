import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from rulemill import HebbianClusterer
from rulemill.core.clustering import neighbours
from rulemill.core.errors import InputError
from rulemill.core.state import pack, unpack
from rulemill.core.text.enrich import Lexicon
from tests.clustering.planted import FILLERS, WORDS, embed, planted


def by_words(n_clusters=None, **options):
    return HebbianClusterer(n_clusters, **{"encoder": "none", "language": "en", "random_state": 0} | options)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_mixin_order",
    ],
)
def test_scikit_learns_checks_that_need_no_numeric_input(check):
    getattr(estimator_checks, check)("HebbianClusterer", HebbianClusterer())


def test_what_scikit_learns_other_checks_ask_holds_for_texts():
    texts, _ = planted()
    clusterer = by_words(3)
    with pytest.raises(NotFittedError):
        clusterer.predict(texts)
    parameters = clusterer.get_params()
    assert clusterer.fit(np.array(texts, object)) is clusterer
    assert clusterer.get_params() == parameters
    labels = clusterer.labels_.tolist()
    assert set(labels) == {0, 1, 2}
    assert clusterer.predict(texts[::-1]).tolist() == labels[::-1]
    assert clusterer.fit(iter(texts)).labels_.tolist() == labels
    assert make_pipeline(clone(clusterer)).fit_predict(texts).tolist() == labels


@pytest.mark.parametrize("encoder", ["none", "auto"])
def test_finds_planted_themes_and_their_number(encoder):
    texts, truth = planted(tuple(WORDS))
    clusterer = HebbianClusterer(encoder=encoder, random_state=0).fit(texts)
    assert adjusted_rand_score(truth, clusterer.labels_) > 0.9
    assert len(clusterer.themes_) == 4
    for theme in clusterer.themes_:
        assert set(theme.keywords[:4]) <= set(WORDS[truth[theme.examples[0]]].split())
        assert theme.name == theme.keywords[0].capitalize()
        assert theme.size == (clusterer.labels_ == theme.id).sum()
    others, others_truth = planted(tuple(WORDS), each=10, seed=1)
    together = np.append(clusterer.labels_, clusterer.predict(others))
    assert adjusted_rand_score(np.append(truth, others_truth), together) > 0.9


def test_noise_stays_outside_unless_every_text_must_have_a_theme():
    texts = [*planted()[0], "my umbrella has a hole", "wallpaper for the nursery", ""]
    assert by_words().fit_predict(texts)[-3:].tolist() == [-1, -1, -1]
    assert by_words(3, noise=True).fit_predict(texts)[-3:].tolist() == [-1, -1, -1]
    assert (by_words(3).fit_predict(texts)[:-1] >= 0).all()


def test_the_papers_recipe_is_the_largest_absolute_score_of_centred_tf_idf():
    texts = [*planted(("food",), 45)[0], *planted(("sport",), 25)[0], *planted(("money",), 12)[0]]
    counts = CountVectorizer(stop_words=["the", "and", "with"]).fit_transform(texts).toarray()
    tf_idf = counts * np.log(len(texts) / (counts > 0).sum(axis=0))
    axes, strengths, _ = np.linalg.svd(tf_idf - tf_idf.mean(axis=0), full_matrices=False)
    clusterer = by_words(3, recipe="paper", enrichment=1).fit(texts)
    assert (clusterer.labels_ == np.abs(axes * strengths)[:, :3].argmax(axis=1)).mean() > 0.95
    assert not set(clusterer.keywords_[0][:5]) & set(FILLERS.split())


def test_themes_keep_their_ids_when_a_new_one_arrives():
    texts, _ = planted()
    clusterer = by_words().fit(texts)
    before, inputs = clusterer.labels_, len(clusterer.model_.network.weights)
    clusterer.partial_fit(planted(("space",), each=40)[0])
    assert (clusterer.labels_[:90] == before).mean() > 0.95
    assert set(clusterer.labels_[90:]) - {-1} == {3}
    assert len(clusterer.model_.network.weights) > inputs


def test_a_few_more_texts_join_the_themes_as_they_are_but_a_small_new_theme_is_noticed():
    texts, truth = planted(each=100)
    clusterer = by_words(4).fit(texts[:-5])
    before = clusterer.labels_
    clusterer.partial_fit(texts[-5:])
    assert clusterer.labels_[:-5].tolist() == before.tolist()
    assert [set(truth[clusterer.labels_ == theme]) for theme in clusterer.labels_[-5:]] == [
        {each} for each in truth[-5:]
    ]

    clusterer = by_words(4).fit(planted(each=150)[0]).partial_fit(planted(("space",), each=20)[0])
    assert len(set(clusterer.labels_[-20:])) == 1
    assert clusterer.labels_[-1] not in clusterer.labels_[:-20]


def test_a_pool_larger_than_the_anchors_is_grouped_as_well(monkeypatch):
    monkeypatch.setattr(neighbours, "_MOST_ANCHORS", 60)
    texts, truth = planted(each=100)
    assert adjusted_rand_score(truth, by_words(3).fit_predict(texts)) > 0.95


@pytest.mark.parametrize("options", [{}, {"recipe": "paper"}, {"encoder": "auto", "lexicon": Lexicon()}])
def test_a_stored_clusterer_predicts_and_goes_on(options):
    texts, more = planted()[0] * 2, planted(seed=1)[0]
    clusterer = by_words(3, **options).fit(texts)
    loaded = HebbianClusterer.from_state(unpack(pack(clusterer.to_state())))
    assert loaded.labels_.tolist() == clusterer.labels_.tolist()
    assert (loaded.predict(more) == clusterer.predict(more)).mean() > 0.97
    assert (loaded.partial_fit(more).labels_ == clusterer.partial_fit(more).labels_).mean() > 0.95


def test_given_embeddings_give_the_same_themes():
    texts, _ = planted(each=10)
    clusterer = HebbianClusterer(3, random_state=0)
    assert clusterer.fit_predict(texts, embeddings=embed(texts)).tolist() == clusterer.fit_predict(texts).tolist()
    with pytest.raises(InputError, match="Expected 30 x"):
        clusterer.fit(texts, embeddings=np.zeros((30, 3)))


def test_themes_are_topics_and_not_addressees():
    texts, truth = planted(("food", "money"))
    addressed = [f"{('@northern_airways', '@city_hospital')[row % 2]} " * 3 + text for row, text in enumerate(texts)]
    clusterer = HebbianClusterer(2, language="en", random_state=0).fit(addressed)
    assert adjusted_rand_score(truth, clusterer.labels_) > 0.9
    assert not any("@" in word for words in clusterer.keywords_.values() for word in words)


@pytest.mark.parametrize("options", [{}, {"recipe": "paper"}, {"encoder": "auto"}])
@pytest.mark.parametrize("n_clusters", [None, 5])
@pytest.mark.parametrize(
    "texts",
    [
        ["one text"],
        [""],
        ["", " ", "!"],
        ["same"] * 40,
        ["soup", "goal"],
        ["the", "and", "of"],
        ["a \ud800 b", "soup", "soup!"],
    ],
    ids=range(7),
)
def test_odd_inputs(texts, n_clusters, options):
    clusterer = by_words(n_clusters, **options).fit(texts)
    assert len(clusterer.labels_) == len(texts)
    assert sum(theme.size for theme in clusterer.themes_) == (clusterer.labels_ >= 0).sum()
    assert len(clusterer.predict(["soup", ""])) == 2
    assert len(clusterer.partial_fit(planted(each=5)[0]).labels_) == len(texts) + 15


@pytest.mark.parametrize(
    ("options", "texts", "cause"),
    [
        ({}, [], "no texts"),
        ({}, "soup", "list of texts"),
        ({"n_clusters": 0}, ["soup"], "from 1 to"),
        ({"n_clusters": 2.5}, ["soup"], "from 1 to"),
        ({"recipe": "best"}, ["soup"], "recipe"),
        ({"noise": "yes"}, ["soup"], "noise"),
        ({"enrichment": 13}, ["soup"], "from 1 to 12"),
    ],
)
def test_bad_input_names_its_cause(options, texts, cause):
    with pytest.raises(InputError, match=cause):
        by_words(**options).fit(texts)
