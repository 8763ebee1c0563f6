"""A cell's value as text, or as labels."""

import ast
import json
import math
from contextlib import suppress


def as_text(value: object) -> str:
    """What a person would have typed: 4 and not 4.0, nothing and not None."""
    match value:
        case str():
            return value
        case None:
            return ""
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case bool() | list() | tuple() | dict():
            return json.dumps(value, ensure_ascii=False)
    return str(value)


def as_clean_text(value: object) -> str:
    """Without surrounding space, and without the halves of emoji that cutting a JSON string leaves behind."""
    text = as_text(value).strip()
    return text if text.isascii() else text.encode(errors="replace").decode()


def as_labels(value: object) -> tuple[str, ...]:
    """One label, or a list of them. In a CSV cell a list is written as JSON, or as pandas prints it."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = _parse_list(value.strip())
    # Nobody can see that one label holds a no-break space and its twin an ordinary one.
    labels = (" ".join(as_clean_text(each).split()) for each in (value if isinstance(value, list) else [value]))
    return tuple(dict.fromkeys(filter(None, labels)))


def _parse_list(cell: str) -> object:
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(cell)
    return cell
