"""The whole loop without Label Studio: ask people, learn from what they say, predict."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Literal

import numpy as np
from sklearn.utils import check_random_state

from rulemill.core.classify.guesses import describe
from rulemill.core.classify.hybrid import HybridClassifier
from rulemill.core.classify.pool import Pool
from rulemill.core.classify.rulebook import RuleBook
from rulemill.core.classify.targets import as_lessons
from rulemill.core.classify.trainer import Trainer
from rulemill.core.clustering.cards import ThemeFinder
from rulemill.core.clustering.keywords import KeywordMatcher
from rulemill.core.clustering.themes import Theme
from rulemill.core.errors import InputError
from rulemill.core.learner.knowledge import Knowledge
from rulemill.core.learner.records import returning_card, standing
from rulemill.core.learner.texts import choose_texts, suspect_rows
from rulemill.core.learner.theme_sample import ThemeSample
from rulemill.core.mining.cards import pattern_cards
from rulemill.core.mining.matcher import PatternMatcher
from rulemill.core.mining.syntax import parse_patterns
from rulemill.core.questions import Card, Question, TextQuestion
from rulemill.core.rules import Decision, RuleRecord
from rulemill.core.settings import Settings
from rulemill.core.state import State
from rulemill.core.text.encoder import encoder_name
from rulemill.core.text.inputs import as_texts
from rulemill.core.text.language import resolve_language
from rulemill.core.text.tokens import tokenize

DEFAULT_SETTINGS = Settings()
LABELS_THAT_CLOSE = 10
"""Until this many texts are labelled, labels that came from cards are not taken to be all that there are."""


class Learner:
    """Holds a pool of texts, and everything that people have said about them.

    `labels` may be empty, and an answer may bring a new one. `hints` says in a few words what a label means.
    `themes` is an earlier `themes_state()` to go on from. Only `extend`, `tell` and `update` change anything.
    """

    def __init__(
        self,
        texts: Iterable[str],
        labels: Iterable[str],
        *,
        hints: Mapping[str, str] | None = None,
        multiple: bool = False,
        settings: Settings = DEFAULT_SETTINGS,
        embeddings: np.ndarray | None = None,
        themes: State | None = None,
        random_state: int | None = None,
    ) -> None:
        texts = as_texts(texts)
        self._given_labels = list(dict.fromkeys(map(str, as_texts(labels))))
        self._hints, self._multiple = dict(hints or {}), multiple
        language = resolve_language(settings.language, texts)
        self._settings = settings.model_copy(update={"language": language})
        self._seed = int(check_random_state(random_state).randint(2**31 - 1))
        self._pool = Pool(texts, encoder_name(settings.encoder, language), embeddings, len(self._given_labels))
        self._sample = ThemeSample(self._pool, ThemeFinder(settings, language, self._pool.encoder, self._seed, themes))
        self._answers: dict[int, Sequence[str]] = {}
        self._decisions: list[Decision] = []
        self._last: Knowledge | None = None
        self._stale = True

    def extend(self, texts: Iterable[str], embeddings: np.ndarray | None = None) -> None:
        """Add texts at the end of the pool."""
        self._pool.extend(texts, embeddings)
        self._stale = True

    def tell(self, question: Question, label: str | Sequence[str] | None, keep: Sequence[str] | None = None) -> None:
        """Answer a text with its label or labels (None takes them back), or a card with a label (None rejects it).

        `keep` holds the card's terms that are right, or better ones; by default all.
        """
        if isinstance(question, TextQuestion):
            if label is None:
                self._answers.pop(question.index, None)
            else:
                labels = list(label) if isinstance(label, list | tuple | set | np.ndarray) else [label]
                if not all(isinstance(one, str) for one in labels):
                    raise InputError(f"Labels must be strings, not {label!r}.")
                self._answers |= self._checked({question.index: list(map(str, labels))})
        elif label is None or isinstance(label, str):
            kept = question.terms if keep is None else tuple(as_texts(keep))
            if question.kind == "pattern" and len(parse_patterns(kept)) > 1:
                raise InputError("A pattern card keeps one pattern.")
            self._decisions.append(Decision(question.kind, question.terms, label, kept if label else (), question.seen))
        else:
            raise InputError("A card takes one label, or None to reject it.")
        self._stale = True

    def update(self, answers: Mapping[int, Sequence[str]], decisions: Sequence[Decision]) -> None:
        """Replace all that people have said: labels by row of the pool, and decisions, oldest first."""
        if answers != self._answers or list(decisions) != self._decisions:
            self._answers, self._decisions, self._stale = self._checked(answers), list(decisions), True

    def ask(self, n: int = 10, kind: Literal["text", "pattern", "keywords"] | None = None) -> list[Question]:
        """Up to `n` questions that make the best use of people's time, or the best of one kind."""
        if kind not in (None, "text", "pattern", "keywords"):
            raise InputError(f'The kind of question must be "text", "pattern" or "keywords", not {kind!r}.')
        if kind == "pattern":
            return list(self._pattern_cards(n))
        if kind == "keywords":
            return list(self._keyword_cards(n))
        cards = self._keyword_cards(n) if kind is None and self.best_use() == "cards" else []
        return [*cards, *map(TextQuestion, self.next_texts(n - len(cards)))]

    def best_use(self) -> Literal["texts", "cards"]:
        """Cards while labels are being discovered. Once they are known, a well-chosen text teaches more."""
        now = self._knowledge
        return "cards" if now.spread or not now.labels else "texts"

    def next_texts(self, n: int) -> list[int]:
        """Rows that are uncertain, diverse, free of near-duplicates and mindful of rare labels; best first."""
        return choose_texts(self._knowledge, n, np.random.default_rng([self._seed, len(self._answers)]))

    def cards(self, n: int) -> list[Card]:
        """Suspended rules, then the best cards of both kinds in turn, whether or not texts would serve better."""
        now = self._knowledge
        returning = [
            returning_card(record, now.book, now.matches, now.answers, self._pool.corpus)
            for record in now.records
            if record.suspended
        ]
        patterns = self._pattern_cards(n)
        asked = {(card.terms[0], card.label) for card in patterns}
        # A bag of nothing but those patterns would put the same question twice.
        bags = [bag for bag in self._keyword_cards(n) if {(term.lower(), bag.label) for term in bag.terms} - asked]
        in_turn = chain.from_iterable(zip_longest(patterns, bags))
        return [*returning, *filter(None, in_turn)][:n]

    def suspects(self, n: int) -> list[int]:
        """Rows whose labels are probably mistakes, the likeliest first."""
        fit = self._knowledge.fit
        return suspect_rows(fit.answers, fit.check.held_out, self._multiple)[:n].tolist() if fit else []

    def records(self) -> list[RuleRecord]:
        return list(self._knowledge.records)

    def themes(self) -> list[Theme]:
        return self._finder.themes(self._decisions)

    def themes_state(self) -> State:
        return self._sample.to_state()

    def classifier(self) -> HybridClassifier:
        """The rules in force, and the model behind them."""
        now, language, encoder = self._knowledge, self._settings.language, self._pool.encoder
        return HybridClassifier(language=language, encoder=encoder or "none").assemble(
            np.array(now.labels),
            self._multiple,
            language,
            encoder,
            now.book_in_force,
            now.fit.model if now.fit else None,
        )

    def predict(self, texts: Iterable[str]) -> list[str | None]:
        """The best label of each text; None where there is nothing to go on, or no named theme fits."""
        return [explanation.label for explanation in self.classifier().explain(texts, spans=False)]

    def matches(self, card: Card, texts: Iterable[str]) -> np.ndarray:
        """Texts x the card's terms: whether each occurs."""
        corpus, settings = tokenize(as_texts(texts)), self._settings
        if card.kind == "pattern":
            return PatternMatcher(card.terms, settings.language, settings.constructs).matrix(corpus).toarray()
        return KeywordMatcher([card.terms], settings.language).hits(corpus).toarray() > 0

    def _pattern_cards(self, n: int) -> list[Card]:
        now = self._knowledge
        return pattern_cards(self._pool.corpus, now.known, now.beliefs, now.labels, self._decisions, self._settings, n)

    def _keyword_cards(self, n: int) -> list[Card]:
        now = self._knowledge
        return self._finder.cards(now.known, now.beliefs, now.labels, self._decisions, n)

    def _checked(self, answers: Mapping[int, Sequence[str]]) -> dict[int, Sequence[str]]:
        for row, labels in answers.items():
            if not 0 <= row < len(self._pool.texts):
                raise InputError(f"There is no text at index {row}; the pool has {len(self._pool)}.")
            if isinstance(labels, str) or (len(labels) != 1 and not self._multiple):
                wanted = "a list of labels" if self._multiple else "exactly one label"
                raise InputError(f"The text at index {row} needs {wanted}, not {labels!r}.")
        return {row: tuple(labels) for row, labels in answers.items()}

    @property
    def _finder(self) -> ThemeSample:
        self._sample.catch_up(self._answers)
        return self._sample

    @property
    def _knowledge(self) -> Knowledge:
        if self._stale or self._last is None:
            self._last, self._stale = self._learn(self._last), False
        return self._last

    def _learn(self, last: Knowledge | None) -> Knowledge:
        """Takes over from the last state whatever still holds."""
        pool, decisions, accepted = self._pool, list(self._decisions), standing(self._decisions)
        answered = sorted(set(chain.from_iterable(self._answers.values())))
        labels = list(dict.fromkeys([*self._given_labels, *(rule.label for rule in accepted), *answered]))
        discovering = len(self._given_labels) < 2 and len(self._answers) < LABELS_THAT_CLOSE and bool(accepted)
        spread = (lambda known: self._finder.spread(known, labels, decisions)) if discovering else None
        if last and (last.labels != labels or bool(last.spread) != discovering):
            last = None

        if last and list(last.accepted) == list(accepted) and last.matches.shape[0] == len(pool):
            book, matches = last.book, last.matches
        else:
            book = RuleBook(list(accepted), labels, self._settings.language, self._settings.constructs)
            matches = book.fit(pool.corpus).matches(pool.corpus)
        descriptions = [""] * (len(labels) + (not self._multiple)) if discovering else describe(labels, self._hints)
        trainer = last.trainer if last else Trainer(pool, descriptions, self._multiple, self._seed, not discovering)
        answers = as_lessons(self._answers, labels)
        return Knowledge(pool, labels, self._multiple, answers, accepted, book, matches, trainer, spread)
