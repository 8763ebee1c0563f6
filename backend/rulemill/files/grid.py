"""From the cells of a CSV file or a sheet to rows with named columns."""

from collections.abc import Sequence

from rulemill.files import limits
from rulemill.files.columns import distinct_names, name_key

Grid = Sequence[Sequence[str]]

HEAD_ROWS = 50
"""How far down the header may stand."""


def names_column(cells: Sequence[str], column: str) -> bool:
    return name_key(column) in map(name_key, cells)


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def header_index(grid: Grid, text_column: str) -> int:
    """The row that names the text column; without one, the first row that is too wide for a title."""
    head = grid[:HEAD_ROWS]
    wide = [index for index, cells in enumerate(head) if filled(cells) > 1]
    named = [
        index
        for index, cells in enumerate(head)
        if names_column(cells, text_column) and not _is_data(head, index, text_column)
    ]
    used = [index for index, cells in enumerate(head) if filled(cells)]
    return ([index for index in named if index in wide[:5]] or named or wide or used or [0])[0]


def _is_data(head: Grid, index: int, text_column: str) -> bool:
    """In a chat export, say, "text" is a value of the column "type". Then a row as wide stands right above it."""
    cells = head[index]
    if not index or not 1 < filled(cells) <= filled(head[index - 1]) or cells in head[:index]:
        return False
    return filled(cells) > 2 or any(row != cells and names_column(row, text_column) for row in head)


def named_rows(header: Sequence[str], body: Grid) -> list[dict[str, str]]:
    """Leaves out empty rows, repeats of the header, and columns that have neither a name nor a value."""
    body = [cells for cells in body if cells != header and "".join(cells).strip()]
    width = max(map(len, [header, *body]))
    limits.check_cells(len(body), width)
    header = [*header, *[""] * (width - len(header))]
    kept = [
        (index, name)
        for index, name in enumerate(distinct_names(header))
        if header[index].strip() or any(index < len(cells) and cells[index].strip() for cells in body)
    ]
    return [{name: cells[index] if index < len(cells) else "" for index, name in kept} for cells in body]
