"""The columns that say where a label came from, so that a prediction is never read back as a person's label."""

from collections.abc import Sequence

from rulemill.core.explanation import Explanation
from rulemill.files.records import Record

_PREFIX = "rulemill_"
_PREDICTED = ("rule", "model")


def origin_columns(*, by_person: bool, guess: Explanation | None) -> dict[str, object]:
    if guess is None:
        return {"confidence": 1.0 if by_person else None, "origin": "person" if by_person else None, "rule": None}
    origin = "model" if guess.source == "model" else "rule"
    return {"confidence": round(float(guess.confidence), 4), "origin": origin, "rule": guess.rule}


def added_prefix(rows: Sequence[Record]) -> str:
    """What goes before the added columns' names, so that they replace our own earlier ones but never the user's."""
    if (prefix := _our_prefix(rows)) is not None:
        return prefix
    return _PREFIX if rows[0].keys() & origin_columns(by_person=False, guess=None) else ""


def predicted_rows(rows: Sequence[Record]) -> set[int]:
    if (prefix := _our_prefix(rows)) is None:
        return set()
    return {index for index, row in enumerate(rows) if row[f"{prefix}origin"] in _PREDICTED}


def _our_prefix(rows: Sequence[Record]) -> str | None:
    for prefix in (_PREFIX, ""):
        origin = f"{prefix}origin"
        has_columns = rows[0].keys() >= {origin, f"{prefix}confidence"}
        if has_columns and all(row[origin] in (*_PREDICTED, "person", "", None) for row in rows):
            return prefix
    return None
