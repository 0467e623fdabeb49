"""A data file as rows of cells, just as a sheet would hold them. What the cells mean is settled in `inputs`."""

from dataclasses import dataclass, field
from pathlib import Path

from xl_linreg.a1.addresses import Area
from xl_linreg.errors import InputError
from xl_linreg.workbooks.data_file.rows import FileRows, table_with
from xl_linreg.workbooks.data_file.text import read_text
from xl_linreg.workbooks.data_file.workbook import is_workbook, read_workbook


@dataclass(frozen=True)
class DataFile:
    origin: str
    """The file's name, and the sheet's if it has sheets."""
    rows: FileRows
    """A rectangle that starts at the file's first row."""
    remarks: list[str] = field(default_factory=list)
    """Which of the file's cells were left out of `rows`, each in a sentence."""


def read_data_file(path: Path, y_heading: str, sheet: str | None = None, encoding: str | None = None) -> DataFile:
    """The heading of y tells the sheet that holds the data, and the separator between a text file's columns."""
    if is_workbook(path):
        cells = read_workbook(path, y_heading, sheet)
        origin, rows, totals = f"{path.name}, sheet {cells.name}", cells.rows, cells.declared_totals
    elif sheet is not None:
        raise InputError(f"{path} is a text file, so it has no sheets.", "Leave out --sheet.")
    else:
        origin, rows, totals = path.name, read_text(path, y_heading, encoding), []
    if not any(cell is not None for row in rows for cell in row):
        raise InputError(f"{origin} is empty.", "Choose a file with a heading row, and the data below it.")
    table, remarks = table_with(rows, y_heading)
    return DataFile(origin, table, remarks + _clear_totals(table, totals))


def _clear_totals(rows: FileRows, totals: list[Area]) -> list[str]:
    remarks = []
    for area in totals:
        cells = rows[area.top - 1][area.left - 1 : area.right] if area.top <= len(rows) else []
        if any(cell is not None for cell in cells):
            rows[area.top - 1][area.left - 1 : area.right] = [None] * len(cells)
            remarks.append(f"Left out row {area.top} of the file, which is an Excel Table's totals row.")
    return remarks
