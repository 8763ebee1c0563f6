"""Texts with a known truth: a few words of their label among words of no label."""

import numpy as np

TOPICS = {
    "Food": ["pizza", "soup", "salad", "bread", "cheese", "noodles", "curry", "cake"],
    "Sport": ["tennis", "football", "hockey", "rowing", "boxing", "cricket", "golf", "rugby"],
    "Weather": ["rain", "storm", "snow", "fog", "thunder", "frost", "drizzle", "hail"],
}
FILLER = [
    first + second for first in ("ka", "lo", "mi", "nu", "pe", "zo") for second in ("bav", "dix", "fum", "gel", "wyn")
]


def planted(count, seed=0, noise=0.0, shares=None):
    """With probability `noise`, a text's label is drawn anew."""
    rng = np.random.default_rng(seed)
    topics = rng.choice(list(TOPICS), count, p=shares)
    texts = [" ".join(rng.permutation([*rng.choice(TOPICS[topic], 2), *rng.choice(FILLER, 4)])) for topic in topics]
    return texts, np.where(rng.random(count) < noise, rng.choice(list(TOPICS), count), topics).tolist()


def planted_sets(count, seed=0):
    """Texts with none, one or several labels."""
    rng = np.random.default_rng(seed)
    labels = [[topic for topic in TOPICS if rng.random() < 0.4] for _ in range(count)]
    words = [[*(rng.choice(TOPICS[topic]) for topic in topics), *rng.choice(FILLER, 3)] for topics in labels]
    return [" ".join(rng.permutation(some)) for some in words], labels
