"""Excel workbooks."""

import io
import zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from rulemill.core.errors import InputError
from rulemill.files import limits
from rulemill.files.cells import as_text
from rulemill.files.columns import listed
from rulemill.files.grid import HEAD_ROWS, Grid, header_index, named_rows, names_column
from rulemill.files.source import check_archive


def read_workbook(content: bytes, text_column: str, sheet: str | None) -> list[dict[str, str]]:
    try:
        check_archive(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        grid = _cells(_choose_sheet(workbook, text_column, sheet))
    except zipfile.BadZipFile as error:
        raise InputError("it is not an xlsx workbook, or it has a password.") from error
    except CalamineError as error:
        raise InputError(f"{error}. Copy the texts into a new workbook, or save them as CSV.") from error
    if not grid:
        return []
    start = header_index(grid, text_column)
    return named_rows(grid[start], grid[start + 1 :])


def _choose_sheet(workbook: CalamineWorkbook, text_column: str, name: str | None) -> CalamineSheet:
    if name is not None:
        if name not in workbook.sheet_names:
            raise InputError(f"there is no sheet '{name}'. Choose one of {listed(workbook.sheet_names)} with --sheet.")
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    visible = [
        workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    used = [sheet for sheet in visible if sheet.height]
    with_texts = [sheet for sheet in used if any(names_column(row, text_column) for row in _cells(sheet, HEAD_ROWS))]
    candidates = with_texts or used
    if len(candidates) > 1:
        names = listed(sheet.name for sheet in candidates)
        raise InputError(f"the texts could be on any of the sheets {names}. Choose one with --sheet.")
    if not candidates:
        raise InputError("it is empty.")
    return candidates[0]


def _cells(sheet: CalamineSheet, rows: int | None = None) -> Grid:
    limits.check_cells(sheet.height, sheet.width)
    grid = [[as_text(cell) for cell in row] for row in sheet.to_python(nrows=rows)]
    # A label merged down over several rows is stored in the first alone, but people read it as each row's.
    first_row, first_column = sheet.start or (0, 0)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        top, bottom, left = top - first_row, bottom - first_row, left - first_column
        if top >= 0 and 0 <= left < sheet.width:
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    return grid
