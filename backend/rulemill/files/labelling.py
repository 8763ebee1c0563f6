"""Learns from a table's labelled rows, and labels the rest."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rulemill.core.classify.hybrid import HybridClassifier
from rulemill.core.classify.pool import UNLABELLED_LIMIT
from rulemill.core.explanation import Explanation
from rulemill.core.text.encoder import load_encoder
from rulemill.files.origins import added_prefix, origin_columns
from rulemill.files.records import Record
from rulemill.files.table import Table

_BATCH = 2048

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class TrainingSet:
    texts: list[str]
    labels: list[list[str] | str | None]
    embeddings: np.ndarray | None

    def known_embeddings(self) -> dict[str, np.ndarray]:
        return {} if self.embeddings is None else dict(zip(self.texts, self.embeddings, strict=True))


def training_set(table: Table, encoder: str, progress: Progress | None = None) -> TrainingSet:
    """Every labelled text, and a sample of the others."""
    labelled = [(text, labels) for text, labels in zip(table.texts, table.labels, strict=True) if text and labels]
    others, multiple = _open_texts(table), table.multiple
    if len(others) > UNLABELLED_LIMIT:
        others = random.Random(0).sample(others, UNLABELLED_LIMIT)
    texts = [*(text for text, _ in labelled), *others]
    return TrainingSet(
        texts,
        [*(list(labels) if multiple else labels[0] for _, labels in labelled), *[None] * len(others)],
        None if encoder == "none" else _embed(texts, encoder, {}, progress),
    )


def predict_open_texts(
    table: Table, classifier: HybridClassifier, known: Mapping[str, np.ndarray], progress: Progress | None = None
) -> dict[str, Explanation]:
    """By text. `known` holds embeddings that need not be computed again."""
    texts, encoder = _open_texts(table), classifier.encoder_
    predictions: dict[str, Explanation] = {}
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        embeddings = _embed(batch, encoder, known) if encoder else None
        predictions.update(zip(batch, classifier.explain(batch, embeddings, spans=False), strict=True))
        if progress:
            progress(len(predictions), len(texts))
    return predictions


def labelled_rows(table: Table, predictions: Mapping[str, Explanation], multiple: bool) -> Iterator[Record]:
    """Every row with all its columns, its label filled in, and where that came from."""
    prefix, label_column = added_prefix(table.rows), table.label_column or "label"
    for row, text, given in zip(table.rows, table.texts, table.labels, strict=True):
        guess = None if given else predictions.get(text)
        labels = guess.labels if guess else given
        origin = origin_columns(by_person=bool(given), guess=guess if labels else None)
        label = list(labels) if multiple else next(iter(labels), None)
        yield row | {label_column: label} | {prefix + name: value for name, value in origin.items()}


def _open_texts(table: Table) -> list[str]:
    """The distinct texts of the rows without a label."""
    pairs = zip(table.texts, table.labels, strict=True)
    return list(dict.fromkeys(text for text, labels in pairs if text and not labels))


def _embed(
    texts: Sequence[str], encoder: str, known: Mapping[str, np.ndarray], progress: Progress | None = None
) -> np.ndarray:
    new = [text for text in dict.fromkeys(texts) if text not in known]
    fresh = dict(zip(new, load_encoder(encoder).encode(new, progress), strict=True))
    return np.array([known[text] if text in known else fresh[text] for text in texts], np.float16)
