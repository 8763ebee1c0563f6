"""Finding a column by its name, however that was typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from rulemill.core.errors import InputError

_MAX_LISTED = 20
_NUMBERED = re.compile(r" \(\d+\)$")


def name_key(name: str) -> str:
    """What `Text `, `TEXT` and `text` have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def distinct_names(header: Sequence[str]) -> list[str]:
    """A name for every column. Repeated names are numbered, so that neither is taken for the other."""
    names = [cell.strip() or f"column {number}" for number, cell in enumerate(header, 1)]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({number})" for number, name in enumerate(names, 1)]


def find_column(columns: Sequence[str], name: str, option: str) -> str | None:
    if name in columns:
        return name
    alike = [column for column in columns if name_key(_NUMBERED.sub("", column)) == name_key(name)]
    if len(alike) > 1:
        raise InputError(f"{listed(alike)} could each be the column '{name}'. Choose one with {option}.")
    return alike[0] if alike else None


def missing_column(columns: Sequence[str], name: str, option: str) -> InputError:
    return InputError(f"there is no column '{name}'. Choose one of {listed(columns)} with {option}.")


def listed(names: Iterable[str]) -> str:
    quoted = [f"'{name[:40]}'" for name in names]
    return ", ".join(quoted[:_MAX_LISTED]) + (", ..." if len(quoted) > _MAX_LISTED else "")
