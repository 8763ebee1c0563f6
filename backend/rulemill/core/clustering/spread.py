"""How approved bags, and the names that people gave them, reach texts without their words."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import softmax

from rulemill.core.clustering.grouping import cosine_to_others
from rulemill.core.clustering.model import ThemeModel
from rulemill.core.clustering.vectors import unit_rows

_ROUNDS = 8
# How much each kind of evidence counts.
_KEYWORDS, _NAME, _COMPONENTS, _NEIGHBOURS = 4.0, 0.3, 10.0, 4.0
_LEAST_NEEDED, _SHARE_NEEDED = 2.0, 0.7
"""To be in a named theme at all, a text needs this much evidence, and up to this share of what the bag's own texts
have: the less of the pool is named, the likelier a text is to belong elsewhere."""
_USUAL_SHARE = 0.15
"""A theme with more of the pool than this must show more evidence, or the first one named would take every text."""


def spread_bags(
    model: ThemeModel, bags: Mapping[str, Sequence[str]], counts: np.ndarray, told: np.ndarray, labelled: np.ndarray
) -> np.ndarray:
    """Texts x bags, as probabilities. What a row lacks to sum to one is the chance that no bag's theme fits.

    `bags` are the keywords by name, and `counts` how often each text has them. The texts that are `labelled` keep
    their rows of `told`, and teach their neighbours too.
    """
    near = model.near
    hits = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).astype(np.float32)
    own_evidence = _KEYWORDS * hits + _NAME * _closeness_to_names(model, bags)
    degrees = np.maximum(near.links.sum(axis=1), 1e-6)[:, None]
    members = chances = seeds = np.where(labelled[:, None], told, hits)
    for _ in range(_ROUNDS):
        likeness = _COMPONENTS * cosine_to_others(near.points, members)
        likeness += _NEIGHBOURS * (near.links @ members[near.anchors]) / degrees
        evidence = own_evidence + likeness - np.log(np.maximum(members.mean(axis=0) / _USUAL_SHARE, 1))
        usual = (seeds * likeness).sum(axis=0) / np.maximum(seeds.sum(axis=0), 1)
        unnamed = 1 - members.sum(axis=1).mean()
        needed = np.maximum(_SHARE_NEEDED * unnamed * usual, _LEAST_NEEDED)[evidence.argmax(axis=1)]
        chances = softmax(np.column_stack([evidence, needed]), axis=1)[:, :-1]
        chances[labelled] = told[labelled]
        members = (members + chances) / 2
    return chances


def _closeness_to_names(model: ThemeModel, bags: Mapping[str, Sequence[str]]) -> np.ndarray:
    names = model.phrases.embed([name.replace("_", " ") for name in bags])
    keywords = unit_rows(np.array([model.phrases.embed(list(bag)).sum(axis=0) for bag in bags.values()]))
    return model.phrases.closeness(model.features.directions, unit_rows(names + keywords))
