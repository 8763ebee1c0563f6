"""What the estimators accept as texts."""

from collections.abc import Iterable

from rulemill.core.errors import InputError


def as_texts(texts: Iterable[str]) -> list[str]:
    """A list of strings from any iterable of them, such as an array or a data frame's column."""
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise InputError(f"Expected a list of texts, not one {type(texts).__name__}.")
    if getattr(texts, "ndim", 1) != 1:
        raise InputError("Expected a list of texts, not a table. Pass the column that holds them.")
    listed = list(texts)
    for row, text in enumerate(listed):
        if not isinstance(text, str):
            raise InputError(f"Texts must be strings, but the one at index {row} is {type(text).__name__}.")
    return listed
