"""How much a file may hold. Each limit is well above a large Label Studio project."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from rulemill.core.errors import InputError

MAX_BYTES = 500_000_000
"""Counted after unpacking."""
MAX_ROWS = 2_000_000
MAX_CELLS = 50_000_000
MAX_TEXT_LENGTH = 1_000_000

Item = TypeVar("Item")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"it holds more than {MAX_BYTES // 10**6} MB, the limit. Split it.")


def check_cells(height: int, width: int) -> None:
    if height * width > MAX_CELLS:
        raise InputError(
            f"{height:,} rows by {width:,} columns are more than {MAX_CELLS:,} cells, the limit. "
            "Delete the columns that you do not need."
        )


def take_rows(rows: Iterable[Item]) -> list[Item]:
    taken = list(islice(rows, MAX_ROWS + 1))
    if len(taken) > MAX_ROWS:
        raise InputError(f"it has more than {MAX_ROWS:,} rows, the limit. Split it.")
    return taken
