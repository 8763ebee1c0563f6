"""Texts and their labels from a file, as people really save them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Self

from rulemill.core.errors import InputError
from rulemill.files import limits
from rulemill.files.cells import as_clean_text, as_labels
from rulemill.files.columns import find_column, listed, missing_column, name_key
from rulemill.files.formats import read_file
from rulemill.files.origins import predicted_rows
from rulemill.files.records import Record, flat_rows
from rulemill.studio.exports import read_export


@dataclass(frozen=True)
class Table:
    texts: list[str]
    """Empty where a row has none."""
    labels: list[tuple[str, ...]]
    """What people gave each row; empty if nothing."""
    rows: list[Record]
    """Every column, as read."""
    text_column: str
    label_column: str | None
    notes: tuple[str, ...]
    """What was guessed or passed over, for the user to see."""

    @property
    def label_names(self) -> list[str]:
        return sorted({label for labels in set(self.labels) for label in labels})

    @property
    def multiple(self) -> bool:
        return any(len(labels) > 1 for labels in self.labels)

    def with_texts(self) -> Self:
        return replace(
            self,
            texts=list(compress(self.texts, self.texts)),
            labels=list(compress(self.labels, self.texts)),
            rows=list(compress(self.rows, self.texts)),
        )


def read_texts(
    path: str | Path,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Reads CSV, TSV, xlsx, JSON, JSON Lines, plain lines or a Label Studio export, gzipped or not."""
    try:
        records, notes = read_file(Path(path), text_column or "text", encoding, sheet)
        return _as_table(records, text_column, label_column, notes)
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    except RecursionError as error:
        raise InputError(f"Cannot read {path}: its objects are nested too deeply.") from error


def _as_table(records: list[Record], text_name: str | None, label_name: str | None, notes: list[str]) -> Table:
    export = read_export(records)
    rows = flat_rows(export.rows if export else records)
    if not rows:
        raise InputError("it holds no texts.")
    columns, questions = list(rows[0]), export.questions if export else []
    text_column = _text_column(columns, text_name, [*questions, "id"] if export else [])
    others = [column for column in columns if column != text_column]
    label_column = _label_column(others, label_name, [each for each in questions if each in others])
    if not text_name and name_key(text_column) != "text":
        notes.append(f"The texts are taken from the column '{text_column}'.")
    if not label_name and label_column and name_key(label_column) not in ("label", "labels"):
        notes.append(f"The labels are taken from the column '{label_column}'.")

    texts = [as_clean_text(row[text_column]) for row in rows]
    _check_texts(texts, text_column)
    labels = _labels(rows, label_column)
    if predicted := predicted_rows(rows):
        labels = [() if index in predicted else each for index, each in enumerate(labels)]
        notes.append(f"Predicted labels count as missing: {len(predicted):,} rows.")
    table = Table(texts, labels, rows, text_column, label_column, ())
    return replace(table, notes=(*notes, *_oddities(table)))


def _text_column(columns: Sequence[str], name: str | None, not_texts: Sequence[str]) -> str:
    if found := find_column(columns, name or "text", "--text-column"):
        return found
    candidates = [column for column in columns if column not in not_texts]
    if name or len(candidates) != 1:
        raise missing_column(columns, name or "text", "--text-column")
    return candidates[0]


def _label_column(columns: Sequence[str], name: str | None, questions: Sequence[str]) -> str | None:
    if len(questions) == 1 and not name:
        return questions[0]
    for wanted in [name] if name else ["label", "labels"]:
        if found := find_column(columns, wanted, "--label-column"):
            return found
    if name:
        raise missing_column(columns, name, "--label-column")
    return None


def _labels(rows: Sequence[Record], column: str | None) -> list[tuple[str, ...]]:
    if column is None:
        return [()] * len(rows)
    # A million rows hold only a few different labels.
    read_once = cache(as_labels)
    cells = (row[column] for row in rows)
    return [read_once(cell) if isinstance(cell, str) else as_labels(cell) for cell in cells]


def _check_texts(texts: Sequence[str], column: str) -> None:
    longest = max(texts, key=len)
    if not longest:
        raise InputError(f"the column '{column}' is empty. Choose another with --text-column.")
    if len(longest) > limits.MAX_TEXT_LENGTH:
        number = texts.index(longest) + 1
        raise InputError(f"text {number:,} has more than {limits.MAX_TEXT_LENGTH:,} characters, the limit.")


def _oddities(table: Table) -> Iterator[str]:
    if empty := table.texts.count(""):
        yield f"Rows without a text are passed over: {empty:,} of {len(table.texts):,}."
    spellings: dict[str, list[str]] = {}
    for label in table.label_names:
        spellings.setdefault(name_key(label).rstrip("."), []).append(label)
    if alike := [label for labels in spellings.values() if len(labels) > 1 for label in labels]:
        yield f"These labels look alike, but count as different: {listed(alike)}."
