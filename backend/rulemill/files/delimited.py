"""CSV and TSV, with the separator of any locale."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from rulemill.core.errors import InputError
from rulemill.files import limits
from rulemill.files.formulas import unguard
from rulemill.files.grid import HEAD_ROWS, filled, header_index, named_rows, names_column
from rulemill.files.source import lines

SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 200


def read_delimited(text: str, text_column: str) -> list[dict[str, str]]:
    separator = max(SEPARATORS, key=lambda separator: _fit(text, separator, text_column))
    try:
        grid = limits.take_rows(_parse(text, separator))
    except InputError:
        # Excel quotes the cells of a TSV file; databases and scripts do not, and their texts may open with a quote.
        grid = limits.take_rows(line.rstrip("\n").split("\t") for line in lines(text))
        if separator != "\t" or len({len(cells) for cells in grid if filled(cells)}) > 1:
            raise
    if not grid:
        return []
    start = header_index(grid, text_column)
    header, body = grid[start], grid[start + 1 :]
    for number, cells in enumerate(body, start + 2):
        if len(cells) > len(header) and filled(cells[len(header) :]):
            raise InputError(
                f"row {number} has {len(cells)} cells, but the header has {len(header)}. "
                f"Put double quotes around texts that hold {separator!r}."
            )
    return named_rows(header, body)


def has_tab_header(text: str, text_column: str) -> bool:
    """Excel saves tab-separated sheets as .txt, the suffix of plain lines."""
    head = (line.split("\t") for line in islice(lines(text), HEAD_ROWS))
    return any(len(cells) > 1 and names_column(cells, text_column) for cells in head)


def _parse(text: str, separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(limits.MAX_TEXT_LENGTH)
    reader = csv.reader(lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield [unguard(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"the row from line {line} on is not valid CSV ({error}). Close its quotes, and double those inside a text."
        ) from error


def _fit(text: str, separator: str, text_column: str) -> tuple[bool, bool, float]:
    """How well a separator explains the first rows. csv.Sniffer is misled by titles and by commas in texts."""
    grid: list[list[str]] = []
    with suppress(InputError):
        grid.extend(islice(_parse(text, separator), _SAMPLE_ROWS))
    if not grid:
        return False, False, 0
    header, *body = grid[header_index(grid, text_column) :]
    regular = sum(len(cells) == len(header) for cells in body) / _SAMPLE_ROWS
    most_rows_split = 2 * sum(len(cells) > 1 for cells in grid) > sum(map(bool, grid))
    return names_column(header, text_column), len(header) > 1 and most_rows_split, regular
