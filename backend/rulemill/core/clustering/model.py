"""The online clustering behind `HebbianClusterer` and `ThemeFinder`."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rulemill.core.clustering.features import BlendedFeatures, PaperFeatures
from rulemill.core.clustering.grouping import MOST_THEMES, NOISE, SPARE_AXES, find_groups, inherit_ids, one_hot, strays
from rulemill.core.clustering.hebbian import HebbianNetwork
from rulemill.core.clustering.neighbours import Neighbourhood, anchors_of, nearest
from rulemill.core.clustering.phrases import PhraseEncoder
from rulemill.core.clustering.pool import Pool
from rulemill.core.clustering.vectors import unit_rows
from rulemill.core.clustering.wording import Wording
from rulemill.core.state import State
from rulemill.core.text.enrich import Enricher

PAPER_THEMES = 5
FEWEST_TEXTS = 10
"""Below this, no theme is put to a person. The paper starts at ten texts, too."""
_FEWEST_COMPONENTS = 64
_SPARE_NEURONS = 5
_REGROUP_SHARE = 0.05
"""New texts join the themes as they are, until they make up this share of the pool."""
_NOVEL_TEXTS = 10


class ThemeModel:
    """Takes in texts, and keeps a theme for each. `memory` is what an earlier model had learnt."""

    def __init__(
        self,
        enricher: Enricher,
        encoder: str | None,
        *,
        count: int | None = None,
        paper: bool = False,
        noise: bool = True,
        seed: int = 0,
        memory: State | None = None,
    ) -> None:
        self.count, self.paper, self.noise, self.seed = count, paper, noise, seed
        self.language = enricher.language
        self.pool = Pool()
        self.phrases = PhraseEncoder(encoder)
        self.features = PaperFeatures(enricher) if paper else BlendedFeatures(enricher, self.phrases)
        memory = memory or {"inputs": [], "weights": None, "keys": [], "themes": [], "next_id": 0, "unplaced": 0}
        self.network = HebbianNetwork(memory["weights"])
        self._input_names: list[str] = memory["inputs"]
        self._theme_of = dict(zip(map(int, memory["keys"]), map(int, memory["themes"]), strict=True))
        self._next_id: int = memory["next_id"]
        self._unplaced: int = memory["unplaced"]
        """Texts taken in since the themes were last formed."""
        self.scores = np.empty((0, 0), np.float32)
        self.themes = np.empty(0, np.int64)
        """The theme of each row of the pool, or NOISE."""

    def extend(self, texts: Sequence[str], embeddings: np.ndarray) -> None:
        self.pool.extend(texts, embeddings)
        if len(self.pool) == len(self.themes):
            return
        for derived in ("near", "walks", "wording"):
            self.__dict__.pop(derived, None)
        self.features.update(self.pool)
        inputs = self.features.inputs(self.pool)
        self._rewire(inputs.mean())
        former = np.array([self._theme_of.get(key, NOISE) for key in self.pool.row_of], np.int64)
        new = np.flatnonzero([key not in self._theme_of for key in self.pool.row_of])
        self._unplaced += len(new)
        self.themes, self.scores = former.copy(), self.network.outputs(inputs)
        settled = self._unplaced <= _REGROUP_SHARE * len(self.pool)
        if settled and len(new) and self.scores.size:
            self.network.step(inputs.take(new), self.scores[new], self.scores.var(axis=0), len(self.pool))
            self.scores = self.network.outputs(inputs)
            settled = not self._is_novel(new)
            self.themes[new] = self._place(self.scores[new], np.setdiff1d(anchors_of(self.pool), new))
        if not settled:
            if self.scores.size:
                self.network.converge(inputs)
            self.scores = self.network.outputs(inputs)
            self.themes, self._unplaced = self._regroup(former), 0
        self.themes[np.diff(self.pool.words.text_bounds) == 0] = NOISE
        self._next_id = max(self._next_id, int(self.themes.max()) + 1)
        self._theme_of = dict(zip(self.pool.row_of, self.themes.tolist(), strict=True))

    def predict(self, texts: Sequence[str], embeddings: np.ndarray) -> np.ndarray:
        others = Pool()
        others.extend(texts, embeddings)
        themes = self._place(self.network.outputs(self.features.inputs(others, seen=False)), anchors_of(self.pool))
        themes[np.diff(others.words.text_bounds) == 0] = NOISE
        return np.array([self._theme_of.get(*pair) for pair in zip(others.row_of, themes, strict=True)])[others.rows]

    @cached_property
    def near(self) -> Neighbourhood:
        return Neighbourhood.of(unit_rows(self.scores), self.pool)

    @cached_property
    def walks(self) -> np.ndarray:
        return self.near.diffusion_map((self.count or MOST_THEMES) + SPARE_AXES, self.seed)

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.pool, self.language, self.features.directions, self.phrases)

    def memory(self) -> State:
        return {
            "inputs": self._input_names,
            "weights": self.network.weights.astype(np.float16),
            "keys": np.array(list(self._theme_of), np.int64),
            "themes": np.array(list(self._theme_of.values()), np.int32),
            "next_id": self._next_id,
            "unplaced": self._unplaced,
        }

    def _rewire(self, mean: np.ndarray) -> None:
        names = self.features.names
        former = {name: row for row, name in enumerate(self._input_names)}
        wanted = (self.count or PAPER_THEMES) + _SPARE_NEURONS
        if not self.paper:
            wanted = max(_FEWEST_COMPONENTS, (self.count or 0) + _FEWEST_COMPONENTS // 2)
        sources = np.array([former.get(name, -1) for name in names], np.intp)
        self.network.rewire(
            sources, mean, min(wanted, len(names), len(self.pool) - 1), np.random.RandomState(self.seed)
        )
        self._input_names = names

    def _regroup(self, former: np.ndarray) -> np.ndarray:
        if not self.scores.size:
            return np.full(len(self.pool), NOISE if self.noise else 0)
        if self.paper:
            return self._place(self.scores, anchors_of(self.pool))
        words = self.features.words.in_use().sign()
        members = find_groups(self.near, self.walks, words, self.count, self.seed)
        groups = members.argmax(axis=1)
        if self.noise:
            groups[strays(self.near.points, members)] = NOISE
            if not self.pool.embeddings.size:
                # Texts that share no word with any other are alike only in that.
                groups[np.diff(words.indptr) == 0] = NOISE
        return inherit_ids(groups, former, self._next_id)

    def _place(self, scores: np.ndarray, voters: np.ndarray) -> np.ndarray:
        """Each text joins the theme of its nearest voters or, by the paper's recipe, of its largest component."""
        if not self.scores.size:
            return np.full(len(scores), self.themes[0])
        if self.paper:
            return np.abs(scores[:, : self.count or PAPER_THEMES]).argmax(axis=1)
        ids, places = np.unique(self.themes[voters], return_inverse=True)
        votes = nearest(unit_rows(scores), unit_rows(self.scores[voters])) @ one_hot(places, len(ids))
        return np.where(votes.any(axis=1) | (not self.noise), ids[votes.argmax(axis=1)], NOISE)

    def _is_novel(self, new: np.ndarray) -> bool:
        """Whether many new texts are much more like each other than like any that were there."""
        if self.paper or len(new) < _NOVEL_TEXTS:
            return False
        points = unit_rows(self.scores)
        old = np.setdiff1d(anchors_of(self.pool), new)
        new = new[: len(old)]
        to_old = nearest(points[new], points[old]).max(axis=1).toarray()
        among_new = np.partition(points[new] @ points[new].T, -_NOVEL_TEXTS // 2, axis=1)[:, -_NOVEL_TEXTS // 2]
        return (among_new > to_old + 0.05).sum() >= _NOVEL_TEXTS
