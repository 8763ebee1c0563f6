"""Themes among all unlabelled texts of a pool, and as many labelled ones as it takes to check them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from rulemill.core.classify.pool import Pool
from rulemill.core.clustering.cards import ThemeFinder
from rulemill.core.clustering.themes import Theme
from rulemill.core.questions import Card, Example
from rulemill.core.rules import Decision
from rulemill.core.state import State

MOST_LABELLED = 10_000
"""With more, clustering would take gigabytes, and start again for each label."""


class ThemeSample:
    """A ThemeFinder that is given some rows of the pool, and answers in rows of the pool."""

    def __init__(self, pool: Pool, finder: ThemeFinder) -> None:
        self._pool, self._finder = pool, finder
        self._rows = np.empty(0, np.intp)

    def catch_up(self, labelled_rows: Collection[int]) -> None:
        labelled = np.isin(np.arange(len(self._pool)), list(labelled_rows))
        outside = np.setdiff1d(np.arange(len(self._pool)), self._rows)
        spare, room = outside[labelled[outside]], max(0, MOST_LABELLED - labelled[self._rows].sum())
        evenly = np.linspace(0, len(spare), min(len(spare), room), endpoint=False).astype(np.intp)
        new = np.union1d(outside[~labelled[outside]], spare[evenly])
        self._finder.extend([self._pool.texts[row] for row in new], self._pool.embeddings[new])
        self._rows = np.append(self._rows, new)

    def themes(self, decisions: Sequence[Decision]) -> list[Theme]:
        return [
            replace(
                theme,
                size=round(theme.size * len(self._pool) / len(self._rows)),
                examples=tuple(self._rows[list(theme.examples)].tolist()),
            )
            for theme in self._finder.themes(decisions)
        ]

    def spread(self, known: np.ndarray, labels: Sequence[str], decisions: Sequence[Decision]) -> np.ndarray:
        spread = np.zeros(known.shape, np.float32)
        spread[self._rows] = self._finder.spread(known[self._rows], labels, decisions)
        return spread

    def cards(
        self, known: np.ndarray, beliefs: np.ndarray, labels: Sequence[str], decisions: Sequence[Decision], n: int
    ) -> list[Card]:
        return [
            replace(card, examples=self._in_pool(card.examples), counter_examples=self._in_pool(card.counter_examples))
            for card in self._finder.cards(known[self._rows], beliefs[self._rows], labels, decisions, n)
        ]

    def to_state(self) -> State:
        return self._finder.to_state()

    def _in_pool(self, examples: Sequence[Example]) -> tuple[Example, ...]:
        return tuple(replace(example, index=int(self._rows[example.index])) for example in examples)
