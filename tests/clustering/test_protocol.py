import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

from rulemill.core.clustering.protocol import candidate_terms, run_protocol, tightest_first
from rulemill.core.clustering.top_down import TopDownClassifier
from rulemill.core.errors import InputError
from rulemill.core.text.enrich import Enricher
from tests.clustering.planted import WORDS, planted

RAW = Enricher(1, "en")


def test_clusters_come_tightest_first_and_only_if_significant():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(0, spread, (count, 4)) for spread, count in ((0.5, 15), (5, 15), (0.1, 15), (0, 1))])
    assert tightest_first(points, np.repeat([0, 1, 2, 3], [15, 15, 15, 1])) == [2, 0]


def test_candidates_are_more_frequent_in_the_cluster_than_in_general():
    # Shares in the cluster: 1/6, 2/6, 3/6, 0. In general: 1/12, 4/12, 4/12, 3/12.
    counts = csr_array([[1, 1, 2, 0], [0, 1, 1, 0], [0, 2, 1, 3]])
    assert candidate_terms(counts, np.array([True, True, False])).tolist() == [2, 0]


def test_three_bags_and_the_rest_make_four_groups():
    texts, truth = planted(tuple(WORDS), each=25)

    def person(candidates):
        return max(([word for word in candidates if word in words.split()] for words in WORDS.values()), key=len)

    result = run_protocol(texts, person, RAW)
    assert len(result.bags) == 3
    assert set(result.groups) == {0, 1, 2, 3}
    assert adjusted_rand_score(truth, result.groups) > 0.8


@pytest.mark.parametrize("texts", [planted()[0], [], [""] * 12, ["soup"] * 12], ids=range(4))
def test_without_an_approved_bag_all_texts_remain(texts):
    result = run_protocol(texts, lambda candidates: [], RAW)
    assert (result.bags, result.groups.tolist()) == ([], [0] * len(texts))


def test_top_down_bags_and_overlaps_on_paper():
    texts = ["soup bread good", "soup bread", "goal good", "goal referee", "good rain"]
    classifier = TopDownClassifier(RAW).fit(texts, ["food", "food", "sport", "sport", None])
    assert classifier.bags_ == {"food": ("soup", "bread"), "sport": ("goal",)}
    assert classifier.overlaps(["soup", "soup goal rain", ""]).tolist() == [[1, 0], [0.5, 1], [0, 0]]


def test_top_down_groups_unseen_texts():
    others, truth = planted(seed=1)
    assert adjusted_rand_score(truth, TopDownClassifier(RAW).fit(*planted()).group(others)) == 1


def test_top_down_needs_labels():
    with pytest.raises(InputError, match="at least one text a label"):
        TopDownClassifier(RAW).fit(["soup"], [None])
    with pytest.raises(InputError, match="call fit first"):
        TopDownClassifier(RAW).group(["soup"])
