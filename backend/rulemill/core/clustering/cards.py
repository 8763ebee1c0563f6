"""Keyword cards: the protocol of Christen et al., one question at a time, on a pool that grows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from sklearn.utils import check_random_state

from rulemill.core.clustering.keywords import NO_BAG, KeywordMatcher
from rulemill.core.clustering.model import FEWEST_TEXTS, ThemeModel
from rulemill.core.clustering.proposals import proposals
from rulemill.core.clustering.spread import spread_bags
from rulemill.core.clustering.themes import EXAMPLES, Theme, describe_themes, most_typical
from rulemill.core.clustering.wording import suggest_name
from rulemill.core.questions import Card, Example
from rulemill.core.rules import Decision, Rule
from rulemill.core.settings import Settings
from rulemill.core.state import State
from rulemill.core.text.encoder import meaning
from rulemill.core.text.enrich import Enricher
from rulemill.core.text.tokens import tokenize

_COUNTER_EXAMPLES = 2
_MOST_REPEATED = 0.5
"""A card is not asked if this share of its words, or of its texts in one batch, has been on others."""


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
        self._origin = {"enrichment": settings.enrichment, "language": language, "encoder": encoder}
        self._language, self._encoder = language, encoder
        self._seed = int(check_random_state(random_state).randint(2**31 - 1))
        same_inputs = state is not None and all(state[key] == value for key, value in self._origin.items())
        self._memory = state["memory"] if state and same_inputs else None
        self._enrichment = settings.enrichment
        self._waiting: list[tuple[Sequence[str], np.ndarray | None]] = []
        self._tokens = tokenize([])

    def extend(self, texts: Sequence[str], embeddings: np.ndarray | None = None) -> None:
        """Costs nothing until cards, themes or spread labels are asked for."""
        if len(texts):
            self._waiting.append((list(texts), embeddings))

    def themes(self, decisions: Sequence[Decision] = ()) -> list[Theme]:
        """Largest first. A theme whose texts mostly follow one approved bag bears its name; such themes merge."""
        self._catch_up()
        if not len(self._model.pool):
            return []
        names = list(_bags(decisions))
        named = self._spread(np.zeros((len(self._model.pool.rows), len(names))), names, decisions)
        themes: dict[str | int, Theme] = {}
        for theme in describe_themes(self._model):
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
        if not _bags(decisions) or not len(known):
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
        asked = [decision.asked + decision.kept for decision in decisions if decision.kind == "keywords"]
        used = {term.lower() for bag in asked for term in bag}
        times_shown = (KeywordMatcher(asked, self._language).counts(self._tokens) > 0).sum(axis=1)
        unexplained = np.maximum(1 - self._spread(known, labels, decisions).sum(axis=1), 0)
        if known.any():
            # Where people label texts, the themes that the model is unsure of are the new ones.
            unexplained *= 1 - beliefs[pool.firsts].max(axis=1) / 2
            unexplained[pool.rows[known.any(axis=1)]] = 0
        cards: list[Card] = []
        offered, earlier_claims = np.zeros(len(pool), bool), list[np.ndarray]()
        for members in proposals(self._model, unexplained, times_shown):
            if len(cards) >= n:
                break
            if members[offered].sum() > _MOST_REPEATED * members.sum():
                continue
            keywords = self._model.wording.keywords(members)
            terms = tuple(term for term in keywords if term.lower() not in used)
            if len(terms) <= (1 - _MOST_REPEATED) * len(keywords):
                continue
            matcher = KeywordMatcher([terms], self._language).fit(self._tokens)
            claimed = matcher.claims(self._tokens) != NO_BAG
            # Two halves of one theme have other members and words, and yet match the same texts.
            if any((claimed & each).sum() > _MOST_REPEATED * (claimed | each).sum() for each in earlier_claims):
                continue
            used.update(term.lower() for term in terms)
            offered |= members > 0
            earlier_claims.append(claimed)
            cards.append(self._card(terms, matcher, claimed, members, known, beliefs, labels))
        return cards

    def to_state(self) -> State:
        return self._origin | {"memory": self._model.memory()}

    @cached_property
    def _model(self) -> ThemeModel:
        # Made on first use: some enrichment types load dictionaries.
        enricher = Enricher(self._enrichment, self._language)
        return ThemeModel(enricher, self._encoder, seed=self._seed, memory=self._memory)

    def _catch_up(self) -> None:
        if not self._waiting:
            return
        texts = [text for batch, _ in self._waiting for text in batch]
        rows = [meaning(rows) for _, rows in self._waiting if rows is not None and self._encoder]
        pool = self._model.pool
        self._model.extend(texts, np.vstack(rows) if rows else np.empty((len(texts), 0), np.float32))
        self._waiting = []
        self._tokens = self._tokens.concat(tokenize(pool.texts[len(self._tokens) :]))

    def _spread(self, known: np.ndarray, labels: Sequence[str], decisions: Sequence[Decision]) -> np.ndarray:
        """As `spread`, with one row for each distinct text."""
        pool = self._model.pool
        spread = np.zeros((len(pool), len(labels)), np.float32)
        bags = {name: bag for name, bag in _bags(decisions).items() if name in labels}
        if bags and self._model.scores.size:
            columns = [list(labels).index(name) for name in bags]
            told = np.zeros_like(spread)
            np.add.at(told, pool.rows[known.any(axis=1)], known[known.any(axis=1)])
            told /= np.maximum(told.sum(axis=1, keepdims=True), 1)
            counts = KeywordMatcher(list(bags.values()), self._language).counts(self._tokens)
            spread[:, columns] = spread_bags(self._model, bags, counts, told[:, columns], told.sum(axis=1) > 0)
        return spread

    def _card(
        self,
        terms: tuple[str, ...],
        matcher: KeywordMatcher,
        claimed: np.ndarray,
        members: np.ndarray,
        known: np.ndarray,
        beliefs: np.ndarray,
        labels: Sequence[str],
    ) -> Card:
        pool = self._model.pool
        matched, labelled = claimed[pool.rows], known.sum(axis=1) > 0
        votes = np.where(labelled[:, None], known, beliefs)[matched].sum(axis=0) / max(matched.sum(), 1)
        column = int(votes.argmax()) if len(labels) and votes.max() >= 0.5 else None
        against = matched & labelled & (known[:, column] == 0) if column is not None else np.zeros_like(matched)
        rows = most_typical(self._model.near.points, np.flatnonzero(claimed & (members > 0)))[:EXAMPLES]

        def examples(places: np.ndarray) -> tuple[Example, ...]:
            return tuple(Example(int(place), matcher.spans(self._tokens, int(pool.rows[place]), 0)) for place in places)

        seen = int((matched & labelled).sum())
        return Card(
            "keywords",
            terms,
            None if column is None else labels[column],
            name=suggest_name(terms, self._language),
            covers=int((matched & ~labelled).sum()),
            agreed=0 if column is None else seen - int(against.sum()),
            seen=seen,
            examples=examples(pool.firsts[rows]),
            counter_examples=examples(np.flatnonzero(against)[:_COUNTER_EXAMPLES]),
        )


def _bags(decisions: Sequence[Decision]) -> dict[str, list[str]]:
    """The approved keywords of each name. A later decision on a bag's very terms replaces it."""
    rules: list[Rule] = []
    for decision in decisions:
        if decision.kind == "keywords":
            rules = [rule for rule in rules if rule.terms != decision.asked]
            rules += [decision.rule] if decision.rule else []
    bags: dict[str, list[str]] = {}
    for rule in rules:
        bags[rule.label] = list(dict.fromkeys([*bags.get(rule.label, ()), *rule.terms]))
    return bags
