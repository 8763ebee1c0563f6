"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from rulemill.core.errors import InputError
from rulemill.files import limits
from rulemill.files.columns import listed, name_key
from rulemill.files.grid import names_column

Record = dict[str, Any]

_NOT_SPACE = re.compile(r"[^\s\ufeff]")


def read_records(text: str, text_column: str) -> list[Record]:
    """One record for each object, or for each bare text."""
    values = limits.take_rows(_values(text))
    items = limits.take_rows(_unwrap(values[0], text_column)) if len(values) == 1 else values
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict | str | None):
            raise InputError(f"item {number} is neither an object nor a text: {json.dumps(item)[:40]}")
    return [item if isinstance(item, dict) else {text_column: item} for item in items if item is not None]


def flat_rows(records: list[Record]) -> list[Record]:
    """Rows that all have the same columns. Nested keys become `a.b`, and keys spelled alike become one column."""
    rows = [dict(_flatten(record)) if dict in map(type, record.values()) else record for record in records]
    shapes = dict.fromkeys(map(tuple, rows))
    if len(shapes) == 1:
        return rows
    first_spellings: dict[str, str] = {}
    column_of: dict[str, str] = {}
    for shape in shapes:
        for key in shape:
            first = first_spellings.setdefault(name_key(key), key)
            column_of[key] = key if first in shape else column_of.get(key, first)
    empty = dict.fromkeys(column_of.values())
    limits.check_cells(len(rows), len(empty))
    return [empty | {column_of[key]: value for key, value in row.items()} for row in rows]


def _values(text: str) -> Iterator[Any]:
    """One document, or many in a row: files named .json often hold JSON Lines."""
    decoder = json.JSONDecoder(strict=False)
    position = 0
    while start := _NOT_SPACE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not valid JSON ({error}).") from error
        yield value


def _unwrap(document: Any, text_column: str) -> list[Any]:
    """The items of a list, of an object that wraps one, or of an object of columns as pandas writes it."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if names_column(list(document), text_column):
        if all(isinstance(column, dict | list) for column in document.values()):
            return _transpose(document)
        return [document]
    if "data" in document and isinstance(document["data"], dict):
        return [document]
    lists = [key for key, value in document.items() if isinstance(value, list) and value]
    lists = [key for key in lists if isinstance(document[key][0], dict)] or lists
    if len(lists) > 1:
        raise InputError(f"the texts could be in any of the lists {listed(lists)}. Save one of them alone.")
    return document[lists[0]] if lists else [document]


def _transpose(columns: dict[str, dict | list]) -> list[Record]:
    rows: dict[str, Record] = {}
    for name, column in columns.items():
        for index, value in column.items() if isinstance(column, dict) else enumerate(column):
            rows.setdefault(str(index), {})[name] = value
    return list(rows.values())


def _flatten(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
