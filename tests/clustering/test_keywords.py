import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemill import HebbianClusterer
from rulemill.core.clustering.keywords import NO_BAG, KeywordMatcher
from rulemill.core.state import pack, unpack
from rulemill.core.text.tokens import tokenize

phrases = st.lists(st.sampled_from(["cat", "dog", "owl"]), max_size=3)


def found(bag, language, text):
    return [text[start:end] for start, end in KeywordMatcher([bag], language).spans(tokenize([text]), 0, 0)]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(phrases, max_size=3), max_size=4), st.lists(phrases, max_size=4))
def test_hits_are_the_occurrences_within_sentences(texts, terms):
    corpus = tokenize(["! ".join(map(" ".join, text)) for text in texts])
    hits = KeywordMatcher([[" ".join(term) for term in terms]], "en").hits(corpus)
    assert hits.toarray().tolist() == [
        [sum(bool(term) and words[at : at + len(term)] == term for words in text for at in range(3)) for term in terms]
        for text in texts
    ]


def test_keywords_match_inflections_and_the_parts_of_compounds():
    assert found(["lost bag", "bag"], "en", "Lost bags, a bagel, my bag") == ["Lost bags", "bag"]
    assert found(["Ampel", "Sport"], "de", "Ampeln, die Fußgängerampel und der Transport") == [
        "Ampeln",
        "Fußgängerampel",
    ]
    assert found(["股票"], "zh", "今天股票市场很好") == ["股票"]
    assert found(["Kinder", "flights"], "de+en", "Das Kind hat einen flight") == ["Kind", "flight"]


def test_a_bag_claims_the_texts_with_more_than_its_mean_count():
    corpus = tokenize(["soup soup soup", "soup", "soup goal", "soup soup goal goal goal", "rain"])
    matcher = KeywordMatcher([["soup"], ["goal"]], "en").fit(corpus)
    assert matcher.means.tolist() == [1.4, 0.8]
    for each in (matcher, KeywordMatcher.from_state(unpack(pack(matcher.to_state())))):
        assert each.claims(corpus).tolist() == [0, NO_BAG, 1, 1, NO_BAG]
    assert KeywordMatcher([], "en").fit(corpus).claims(corpus).tolist() == [NO_BAG] * 5


def keywords_of(templates, endings, language):
    texts = [template.format(ending) for template in templates for ending in endings]
    clusterer = HebbianClusterer(2, language=language, encoder="none", random_state=0).fit(texts)
    first = clusterer.labels_[0]
    assert np.array_equal(clusterer.labels_ == first, np.arange(len(texts)) < len(texts) / 2)
    return next(theme for theme in clusterer.themes_ if theme.id == first)


def test_german_keywords_are_spelt_as_written_and_the_name_is_a_noun():
    templates = ["Kaputt sind die Ampeln {}", "Die Ampeln sind {} kaputt", "Es fehlen Bänke {}", "Bänke fehlen {}"]
    theme = keywords_of(templates, ["hier", "dort", "immer", "wieder", "noch", "nun"], "de")
    assert set(theme.keywords) == {"Ampeln", "kaputt"}
    assert theme.name == "Ampeln"


def test_chinese_keywords_are_words():
    templates = ["股票的价格{}", "价格和股票{}", "足球的比赛{}", "比赛和足球{}"]
    assert set(keywords_of(templates, "了吗呢吧啊呀", "zh").keywords) == {"股票", "价格"}
