"""The top-down classifier of Christen et al., section 3.4."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from rulemill.core.clustering.grouping import k_means
from rulemill.core.errors import InputError
from rulemill.core.text.enrich import Enricher
from rulemill.core.text.inputs import as_texts


class TopDownClassifier:
    """One bag of words for each label, from labelled texts.

    The paper sets its cut-offs by hand for each group. Here a term is specific to a label if at least two texts with
    that label have it, and they are at least `specificity` of all texts that have it.
    """

    def __init__(self, enricher: Enricher, specificity: float = 0.75) -> None:
        if not 0.5 < specificity <= 1:
            raise InputError(f"The specificity must be above 0.5 and at most 1, not {specificity}.")
        self._enricher, self._specificity = enricher, specificity
        self.bags_: dict[str, tuple[str, ...]] = {}

    def fit(self, texts: Iterable[str], labels: Sequence[str | None]) -> Self:
        """The label None marks a noise text."""
        texts = as_texts(texts)
        names = sorted({label for label in labels if label is not None})
        if len(labels) != len(texts) or not names:
            raise InputError("Give each text a label or None, and at least one text a label.")
        index: dict[str, int] = {}
        present = self._enricher.count(texts, index).sign()
        inside = present.T @ np.array([[label == name for name in names] for label in labels], float)
        specific = (inside >= 2) & (inside >= self._specificity * present.sum(axis=0)[:, None])
        terms = np.array(list(index), object)
        self.bags_ = {name: tuple(terms[column]) for name, column in zip(names, specific.T, strict=True)}
        return self

    def overlaps(self, texts: Iterable[str]) -> np.ndarray:
        """Texts x labels: the terms that a text and a bag share, divided by the size of the smaller of the two."""
        if not self.bags_:
            raise InputError("The classifier has no bags yet: call fit first.")
        index: dict[str, int] = {}
        present = self._enricher.count(as_texts(texts), index).sign()
        in_bag = np.column_stack([np.isin(list(index), bag) for bag in self.bags_.values()])
        smaller = np.minimum(present.sum(axis=1)[:, None], [len(bag) for bag in self.bags_.values()])
        return present @ in_bag.astype(float) / np.maximum(smaller, 1)

    def group(self, texts: Iterable[str], random_state: int = 0) -> np.ndarray:
        """A group's number for each text, by k-means on the overlaps with one group for each bag."""
        return k_means(self.overlaps(texts), len(self.bags_), random_state, starts=10).labels_
