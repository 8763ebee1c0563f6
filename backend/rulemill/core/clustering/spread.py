"""How approved bags, and the names that people gave them, reach texts without their words."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from rulemill.core.clustering.features import unit_rows
from rulemill.core.clustering.grouping import cosine_to_others
from rulemill.core.clustering.neighbours import Neighbourhood

Q = dict(b=10, g=4, name=10, seed=4, none=3.0, rounds=8, prior=0, kw=1)


def spread_labels(near: Neighbourhood, seeds: np.ndarray, affinity: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Texts x labels; what a row lacks to sum to one is the chance that no label fits."""
    degrees = np.maximum(near.links.sum(axis=1), 1e-6)[:, None]
    members = seeds
    for _ in range(Q["rounds"]):
        evidence = (
            Q["b"] * cosine_to_others(near.points, members)
            + Q["g"] * (near.links @ members[near.anchors]) / degrees
            + Q["name"] * affinity
            + Q["seed"] * seeds
        )
        odds = softmax(np.column_stack([evidence, np.full(len(seeds), Q["none"])]), axis=1)[:, :-1]
        members = np.where(fixed[:, None], seeds, (members + odds) / 2).astype(np.float32)
    return members
