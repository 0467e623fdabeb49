"""A data file as rows of cells, just as a sheet would hold them. What the cells mean is settled in `inputs`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.summaries import SheetFacts
from xl_linreg.errors import InputError
from xl_linreg.inputs.values.cells import is_blank
from xl_linreg.inputs.values.conversion import UNKNOWN, Notation, written_in
from xl_linreg.places import Origin, origins_known
from xl_linreg.workbooks import notices
from xl_linreg.workbooks.data_file.rows import FileRows, table_with
from xl_linreg.workbooks.data_file.text import read_text
from xl_linreg.workbooks.data_file.workbook import SheetCells, is_workbook, read_workbook


@dataclass(frozen=True)
class DataFile:
    origin: str
    """The file's name, and the sheet's if it has sheets."""
    rows: FileRows
    """A rectangle that starts at the file's first row."""
    remarks: list[str] = field(default_factory=list)
    """Which of the file's cells were left out of `rows`, or were hidden, each in a sentence."""
    formulas: SheetFacts | None = None
    """An .xlsx sheet's."""
    notation: Notation = UNKNOWN
    """How a text file writes its numbers and dates, where some column shows it."""

    @contextmanager
    def placed(self) -> Iterator[None]:
        """Inside this, `rows` as known_x has the file's own addresses and totals. Pass no other cells as known_x."""
        origin = Origin(Area("", 1, 1, len(self.rows), len(self.rows[0])), self.formulas)
        with origins_known({"known_x": origin}), written_in(self.notation):
            yield


def read_data_file(path: Path, y_heading: str, sheet: str | None = None, encoding: str | None = None) -> DataFile:
    """The heading of y tells the sheet that holds the data, and the separator between a text file's columns."""
    if is_workbook(path):
        cells, notation = read_workbook(path, y_heading, sheet), UNKNOWN
    elif sheet is not None:
        raise InputError(f"{path} is a text file, so it has no sheets.", "Leave out --sheet.")
    else:
        rows, notation = read_text(path, y_heading, encoding)
        cells = SheetCells("", rows)
    origin = f"{path.name}, sheet {cells.name}" if cells.name else path.name
    if not any(cell is not None for row in cells.rows for cell in row):
        raise InputError(f"{origin} is empty.", "Choose a file with a heading row, and the data below it.")
    table, remarks = table_with(cells.rows, y_heading)
    remarks += _clear_totals(table, cells.declared_totals)
    if hidden := sum(not all(map(is_blank, table[row - 1])) for row in cells.hidden_rows if row <= len(table)):
        remarks.append(f"{notices.HIDDEN_ROWS} {hidden:,}.")
    return DataFile(origin, table, remarks, cells.formulas, notation)


def _clear_totals(rows: FileRows, totals: Sequence[Area]) -> list[str]:
    remarks = []
    for area in totals:
        cells = rows[area.top - 1][area.left - 1 : area.right] if area.top <= len(rows) else []
        if any(cell is not None for cell in cells):
            rows[area.top - 1][area.left - 1 : area.right] = [None] * len(cells)
            remarks.append(f"Left out row {area.top} of the file, which is an Excel Table's totals row.")
    return remarks
