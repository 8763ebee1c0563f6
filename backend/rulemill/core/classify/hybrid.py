"""Rules first, and a model behind them (König & Brill, 2006)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from rulemill.core.classify.features import batches
from rulemill.core.classify.guesses import describe
from rulemill.core.classify.model import Model
from rulemill.core.classify.pool import Pool, blanks, embed
from rulemill.core.classify.rulebook import NO_RULE, RuleBook
from rulemill.core.classify.targets import as_lessons, read_answers
from rulemill.core.classify.trainer import Trainer
from rulemill.core.errors import InputError
from rulemill.core.explanation import Explanation
from rulemill.core.rules import Rule, Span
from rulemill.core.state import State
from rulemill.core.text.corpus import Corpus
from rulemill.core.text.encoder import encoder_name
from rulemill.core.text.inputs import as_texts
from rulemill.core.text.language import resolve_language
from rulemill.core.text.tokens import tokenize


@dataclass(frozen=True)
class _Verdicts:
    texts: list[str]
    corpus: Corpus
    chances: np.ndarray
    chosen: np.ndarray
    """Texts x labels. A row is empty where the classifier abstains."""
    rules: np.ndarray


class HybridClassifier(ClassifierMixin, BaseEstimator):
    """Labels a text by a pattern, else by a bag of keywords, else by a model of its words, characters and meaning.

    If rules disagree, the model chooses among their labels. Where a text may have several labels, rules add to
    the model's.

    Parameters
    ----------
    patterns : a label for each pattern, as in `{"want ... money back": "Refund"}`.
    keywords : a bag of words for each label, as in `{"Delivery": ["parcel", "courier"]}`.
    labels : labels that may have no text yet; also the columns of a `y` of 0 and 1.
    hints : a few words on what each label means.
    language : a code such as "en", several such as "de+en", or "auto".
    encoder : "auto", "none", a model's name on Hugging Face, or a folder.
    constructs : words or phrases that invalidate a pattern, besides the language's own.

    Attributes
    ----------
    classes_, language_, encoder_ : the labels, the language and the encoder (or None) in use.
    multiple_ : whether a text may have several labels.
    """

    def __init__(
        self,
        patterns: Mapping[str, Any] | None = None,
        keywords: Mapping[Any, Sequence[str]] | None = None,
        *,
        labels: Sequence[Any] | None = None,
        hints: Mapping[Any, str] | None = None,
        language: str = "auto",
        encoder: str = "auto",
        constructs: Sequence[str] = (),
        random_state: int | None = None,
    ) -> None:
        self.patterns = patterns
        self.keywords = keywords
        self.labels = labels
        self.hints = hints
        self.language = language
        self.encoder = encoder
        self.constructs = constructs
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: Any, embeddings: np.ndarray | None = None) -> Self:
        """`y` has a label, a list of labels, or a row of 0 and 1 for each text. Texts with None help as a pool."""
        texts = as_texts(X)
        if not texts:
            raise InputError("Found 0 sample(s): fitting needs at least one text.")
        named = [] if self.labels is None else list(self.labels)
        answers, multiple = read_answers(y, len(texts), named)
        if getattr(y, "ndim", 1) == 2:
            classes = np.array(named or range(y.shape[1]))
        else:
            ruled = [*(self.patterns or {}).values(), *(self.keywords or {})]
            classes = _sorted({*named, *ruled, *(label for answer in answers for label in answer or ())})
        labels = [str(label) for label in classes]
        language = resolve_language(self.language, texts)
        book = RuleBook(self._rules(), labels, language, self.constructs)

        pool = Pool(texts, encoder_name(self.encoder, language), embeddings, len(labels))
        hints = {str(label): hint for label, hint in (self.hints or {}).items()}
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        unlabelled = np.array([answer is None for answer in answers])
        fit = Trainer(pool, describe(labels, hints), multiple, seed).fit(
            as_lessons({row: answer for row, answer in enumerate(answers) if answer is not None}, list(classes)),
            book.lessons(book.fit(pool.corpus).matches(pool.corpus), unlabelled, len(labels), multiple),
        )
        return self.assemble(classes, multiple, language, pool.encoder, book, fit.model if fit else None)

    def assemble(
        self,
        classes: np.ndarray,
        multiple: bool,
        language: str,
        encoder: str | None,
        book: RuleBook,
        model: Model | None,
    ) -> Self:
        """Become fitted from ready parts. A model may have one more column than there are classes: "none of them"."""
        self.classes_, self.multiple_, self.language_, self.encoder_ = classes, multiple, language, encoder
        self.book_, self.model_ = book, model
        return self

    def predict(self, X: Iterable[str], embeddings: np.ndarray | None = None) -> np.ndarray:
        """The likeliest label of each text, even where `explain` abstains; for several labels, rows of 0 and 1."""
        verdicts = self._judge(X, embeddings)
        if self.multiple_:
            return np.vstack([batch.chosen for batch in verdicts]).astype(int)
        return self.classes_[np.vstack([batch.chances for batch in verdicts]).argmax(axis=1)]

    def predict_proba(self, X: Iterable[str], embeddings: np.ndarray | None = None) -> np.ndarray:
        """Texts x classes. A rule moves the model's probability halfway to certainty."""
        return np.vstack([batch.chances for batch in self._judge(X, embeddings)])

    def explain(self, X: Iterable[str], embeddings: np.ndarray | None = None, spans: bool = True) -> list[Explanation]:
        """Each text's labels with their reason; no label where there is nothing to go on."""
        return [explanation for batch in self._judge(X, embeddings) for explanation in self._explain(batch, spans)]

    def _rules(self) -> list[Rule]:
        if any(isinstance(bag, str) for bag in (self.keywords or {}).values()):
            raise InputError("Each label's keywords must be a list of words, not one string.")
        return [
            *(Rule("pattern", (pattern,), str(label)) for pattern, label in (self.patterns or {}).items()),
            *(Rule("keywords", tuple(bag), str(label)) for label, bag in (self.keywords or {}).items()),
        ]

    def _judge(self, X: Iterable[str], embeddings: np.ndarray | None) -> Iterator[_Verdicts]:
        check_is_fitted(self)
        texts = as_texts(X)
        if embeddings is not None:
            embeddings = embed(texts, self.encoder_, embeddings)
        slices = starmap(slice, batches(texts))
        return (self._verdicts(texts[rows], None if embeddings is None else embeddings[rows]) for rows in slices)

    def _verdicts(self, texts: list[str], embeddings: np.ndarray | None) -> _Verdicts:
        corpus, count = tokenize(texts), len(self.classes_)
        chances = np.full((len(texts), count), 1 / max(count, 2 if self.multiple_ else 1))
        chosen = np.zeros(chances.shape, bool)
        if self.model_:
            features = self.model_.space.transform(texts, corpus, embed(texts, self.encoder_, embeddings))
            chances, chosen = (array[:, :count] for array in self.model_.choose(features))
            chosen[blanks(texts)] = False

        matches = self.book_.matches(corpus)
        rules = self.book_.deciding(matches, chances)
        if self.multiple_:
            given = self.book_.given(matches, count)
            return _Verdicts(texts, corpus, np.where(given, (1 + chances) / 2, chances), chosen | given, rules)
        ruled = rules != NO_RULE
        chosen[ruled] = self.book_.columns[rules[ruled], None] == np.arange(count)
        chances[ruled] = (chances[ruled] + chosen[ruled]) / 2
        return _Verdicts(texts, corpus, chances, chosen, rules)

    def _explain(self, batch: _Verdicts, with_spans: bool) -> Iterator[Explanation]:
        spans = self._spans(batch) if with_spans else {}
        labels = self.classes_.tolist()
        for row, (chances, chosen, rule) in enumerate(zip(batch.chances, batch.chosen, batch.rules, strict=True)):
            columns = sorted(chosen.nonzero()[0].tolist(), key=lambda column: -chances[column])
            if not columns:
                yield Explanation((), 0.0, "model")
                continue
            # Several labels are right only if each of the others is right to be left out.
            confidence = np.where(chosen, chances, 1 - chances).prod() if self.multiple_ else chances[columns[0]]
            reason = None if rule == NO_RULE else self.book_.rules[rule]
            yield Explanation(
                tuple(labels[column] for column in columns),
                float(confidence),
                reason.kind if reason else "model",
                reason.name if reason else None,
                spans.get(row, ()),
            )

    def _spans(self, batch: _Verdicts) -> dict[int, tuple[Span, ...]]:
        ruled = np.flatnonzero(batch.rules != NO_RULE)
        spans = dict(zip(ruled.tolist(), self.book_.spans(batch.corpus, ruled, batch.rules[ruled]), strict=True))
        rows = np.flatnonzero((batch.rules == NO_RULE) & batch.chosen.any(axis=1))
        if self.model_ and len(rows):
            columns = (batch.chances * batch.chosen)[rows].argmax(axis=1)
            texts = [batch.texts[row] for row in rows]
            words = self.model_.telling_words(texts, batch.corpus.take(rows), columns, self.language_)
            spans.update(zip(rows.tolist(), words, strict=True))
        return spans

    def to_state(self) -> State:
        check_is_fitted(self)
        return {
            "classes": self.classes_.tolist(),
            "multiple": self.multiple_,
            "language": self.language_,
            "encoder": self.encoder_,
            "book": self.book_.to_state(),
            "model": self.model_.to_state() if self.model_ else None,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(language=state["language"], encoder=state["encoder"] or "none").assemble(
            np.array(state["classes"]),
            state["multiple"],
            state["language"],
            state["encoder"],
            RuleBook.from_state(state["book"]),
            Model.from_state(state["model"]) if state["model"] else None,
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        tags.classifier_tags.multi_label = True
        return tags


def _sorted(labels: set[Any]) -> np.ndarray:
    if not labels:
        raise InputError("There are no labels: give some in y, in `labels` or in a rule.")
    if len({isinstance(label, str) for label in labels}) > 1:
        raise InputError("Labels must be all strings or all numbers.")
    return np.array(sorted(labels))
