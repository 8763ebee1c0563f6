"""Keyword cards: the protocol of Christen et al., one question at a time, on a pool that grows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from sklearn.utils import check_random_state

from rulemill.core.clustering.features import unit_rows
from rulemill.core.clustering.grouping import SPARE_AXES, k_means
from rulemill.core.clustering.keywords import NO_BAG, KeywordMatcher
from rulemill.core.clustering.model import ThemeModel
from rulemill.core.clustering.spread import Q, spread_labels
from rulemill.core.clustering.themes import EXAMPLES, Theme, describe_themes, most_typical
from rulemill.core.clustering.wording import Wording, suggest_name
from rulemill.core.questions import Card, Example
from rulemill.core.rules import Decision
from rulemill.core.settings import Settings
from rulemill.core.state import State
from rulemill.core.text.encoder import meaning
from rulemill.core.text.enrich import Enricher
from rulemill.core.text.tokens import tokenize

FEWEST_TEXTS = 10
"""The paper's network starts at ten texts, too."""
R = dict(asked=0.7, size=0.5, ks=(1, 1.5), tight=1, open=2)


class ThemeFinder:
    """`state` is an earlier finder's: its weights and theme ids carry over to whatever texts this one is given."""

    def __init__(
        self,
        settings: Settings,
        language: str,
        encoder: str | None,
        random_state: int | None = None,
        state: State | None = None,
    ) -> None:
        self._origin = {"settings": settings.model_dump(), "language": language, "encoder": encoder}
        self._language, self._encoder = language, encoder
        self._seed = int(check_random_state(random_state).randint(2**31 - 1))
        same_inputs = state is not None and all(state[key] == value for key, value in self._origin.items())
        memory = state["memory"] if state and same_inputs else None
        self._model = ThemeModel(Enricher(settings.enrichment, language), seed=self._seed, memory=memory)
        self._wording = Wording(language, encoder)
        self._waiting: list[tuple[Sequence[str], np.ndarray | None]] = []
        self._tokens = tokenize([])
        self._groups: np.ndarray | None = None

    def extend(self, texts: Sequence[str], embeddings: np.ndarray | None = None) -> None:
        """Costs nothing until cards, themes or spread labels are asked for."""
        if len(texts):
            self._waiting.append((list(texts), embeddings))

    def themes(self, decisions: Sequence[Decision] = ()) -> list[Theme]:
        """Largest first. A theme whose texts mostly follow one approved bag bears its name; such themes merge."""
        self._catch_up()
        if not len(self._model.pool):
            return []
        names = list(dict.fromkeys(rule.label for rule in _rules(decisions)))
        named = self._spread(np.zeros((len(self._model.pool.rows), len(names))), names, decisions)
        themes: dict[str | int, Theme] = {}
        for theme in describe_themes(self._model, self._wording):
            shares = named[self._model.themes == theme.id].mean(axis=0)
            if not len(names) or shares.max() < 0.5:
                themes[theme.id] = theme
            elif (name := names[shares.argmax()]) in themes:
                keywords = tuple(dict.fromkeys(themes[name].keywords + theme.keywords))
                themes[name] = replace(themes[name], keywords=keywords, size=themes[name].size + theme.size)
            else:
                themes[name] = replace(theme, name=name)
        return sorted(themes.values(), key=lambda theme: -theme.size)

    def spread(self, known: np.ndarray, labels: Sequence[str], decisions: Sequence[Decision]) -> np.ndarray:
        """Texts x labels: what approved bags imply for every text. The rest of a row is "in no named theme"."""
        if not _rules(decisions):
            return np.zeros(known.shape, np.float32)
        self._catch_up()
        return self._spread(known, labels, decisions)[self._model.pool.rows]

    def cards(
        self, known: np.ndarray, beliefs: np.ndarray, labels: Sequence[str], decisions: Sequence[Decision], n: int
    ) -> list[Card]:
        """The tightest groups among the texts that no approved bag explains yet, best first."""
        self._catch_up()
        pool = self._model.pool
        if len(pool) < FEWEST_TEXTS or not self._model.scores.size:
            return []
        asked = [decision.asked for decision in decisions if decision.kind == "keywords"]
        used = {term.lower() for bag in asked for term in bag}
        open_ = 1 - self._spread(known, labels, decisions).sum(axis=1)
        fresh = np.ones(len(pool))
        groups = self._candidate_groups()
        shown = KeywordMatcher(asked, self._language).counts(self._tokens) > 0
        for column in shown.T:
            fresh[column] *= 1 - R["asked"]
        cards: list[Card] = []
        points = self._model.near.points
        for _ in range(min(3 * n, groups.shape[1])):
            weights = groups * (open_ * fresh)[:, None].astype(np.float32)
            sizes = weights.sum(axis=0)
            tightness = (((weights.T @ points) ** 2).sum(axis=1) - (weights**2).sum(axis=0)) / np.maximum(
                sizes**2 - (weights**2).sum(axis=0), 1e-6
            )
            merit = (
                sizes ** R["size"] * np.maximum(tightness, 0) ** R["tight"] * (sizes / groups.sum(axis=0)) ** R["open"]
            )
            best = int(merit.argmax())
            if len(cards) == n or merit[best] <= 0:
                break
            members = groups[:, best] * open_.astype(np.float32)
            fresh = fresh * (1 - groups[:, best])
            terms = tuple(term for term in self._wording.keywords(members) if term.lower() not in used)
            if terms:
                used.update(term.lower() for term in terms)
                cards.append(self._card(terms, members, known, beliefs, labels))
        return cards

    def to_state(self) -> State:
        return self._origin | {"memory": self._model.memory()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Settings(**state["settings"]), state["language"], state["encoder"], state=state)

    def _catch_up(self) -> None:
        if not self._waiting:
            return
        texts = [text for batch, _ in self._waiting for text in batch]
        rows = [meaning(rows) for _, rows in self._waiting if rows is not None and self._encoder]
        pool = self._model.pool
        self._model.extend(texts, np.vstack(rows) if rows else np.empty((len(texts), 0), np.float32))
        self._waiting, self._groups = [], None
        self._tokens = self._tokens.concat(tokenize(pool.texts[len(self._tokens) :]))
        self._wording.read(pool)

    def _candidate_groups(self) -> np.ndarray:
        """Texts x groups: the themes, and finer divisions of the pool."""
        if self._groups is None:
            near, themes = self._model.near, self._model.themes
            ids = np.unique(themes[themes >= 0])
            columns = [themes[:, None] == ids]
            counts = [max(2, round(factor * len(ids))) for factor in R["ks"]]
            coordinates = near.diffusion_map(max(counts) + SPARE_AXES, self._seed)
            for count in counts:
                walks = unit_rows(coordinates[:, : count + SPARE_AXES])
                found = k_means(walks[near.anchors], count, self._seed, starts=2).predict(walks)
                columns.append(found[:, None] == np.unique(found))
            self._groups = np.hstack(columns)
        return self._groups

    def _spread(self, known: np.ndarray, labels: Sequence[str], decisions: Sequence[Decision]) -> np.ndarray:
        pool = self._model.pool
        spread = np.zeros((len(pool), len(labels)), np.float32)
        rules = [rule for rule in _rules(decisions) if rule.label in labels]
        if not rules or not self._model.scores.size:
            return spread
        names = list(dict.fromkeys(rule.label for rule in rules))
        columns = [list(labels).index(name) for name in names]
        bags = [
            list(dict.fromkeys(term for rule in rules if rule.label == name for term in rule.terms)) for name in names
        ]
        counts = KeywordMatcher(bags, self._language).counts(self._tokens)
        seeds = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).astype(np.float32)
        told = np.zeros(spread.shape, np.float32)
        np.maximum.at(told, pool.rows, known)
        fixed = told.any(axis=1)
        seeds[fixed] = (told[fixed] / told[fixed].sum(axis=1, keepdims=True))[:, columns]
        vectors = self._wording.embed([name.replace("_", " ") for name in names])
        vectors = unit_rows(
            vectors + Q["kw"] * unit_rows(np.array([self._wording.embed(bag).mean(axis=0) for bag in bags]))
        )
        affinity = unit_rows(pool.embeddings - pool.embeddings.mean(axis=0)) @ vectors.T
        spread[:, columns] = spread_labels(self._model.near, seeds, affinity, fixed)
        return spread

    def _card(
        self, terms: tuple[str, ...], members: np.ndarray, known: np.ndarray, beliefs: np.ndarray, labels: Sequence[str]
    ) -> Card:
        pool = self._model.pool
        matcher = KeywordMatcher([terms], self._language).fit(self._tokens)
        claimed = matcher.claims(self._tokens) != NO_BAG
        matched, labelled = claimed[pool.rows], known.any(axis=1)
        votes = np.where(labelled[:, None], known, beliefs)[matched].sum(axis=0) / max(matched.sum(), 1)
        column = int(votes.argmax()) if len(labels) and votes.max() >= 0.5 else None
        against = matched & labelled & (known[:, column] == 0) if column is not None else np.zeros_like(matched)
        rows = most_typical(self._model.near.points, np.flatnonzero(claimed & (members > 0)))[:EXAMPLES]

        def examples(places: np.ndarray) -> tuple[Example, ...]:
            return tuple(Example(int(place), matcher.spans(self._tokens, pool.rows[place], 0)) for place in places)

        seen = int((matched & labelled).sum())
        return Card(
            "keywords",
            terms,
            None if column is None else labels[column],
            name=suggest_name(terms),
            covers=int((matched & ~labelled).sum()),
            agreed=0 if column is None else seen - int(against.sum()),
            seen=seen,
            examples=examples(pool.firsts[rows]),
            counter_examples=examples(np.flatnonzero(against)[:2]),
        )


def _rules(decisions: Sequence[Decision]) -> list:
    return [decision.rule for decision in decisions if decision.kind == "keywords" and decision.rule]
