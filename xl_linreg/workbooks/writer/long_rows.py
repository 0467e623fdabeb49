"""A sheet's long rows, and the results that spill beside them.

XlsxWriter, the reader and the cell editor each take microseconds a cell, which a million cells cannot afford. So the
draft stops above these rows, the calculation is handed their values, and their XML is written once, a row at a time.
"""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from operator import itemgetter

from xl_linreg.presentation.plan import SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.formulas.values import CellValue
from xl_linreg.workbooks.reading.book import WorkbookFile
from xl_linreg.workbooks.storing.sheet_edits import cell_xml
from xl_linreg.workbooks.writer.draft import as_stored

_ROWS_AT_ONCE = 5000
_DIMENSION = re.compile(rb'<dimension ref="[^"]*"')


def add_constants(book: WorkbookFile, plan: SheetPlan) -> None:
    """Make the workbook that was read from the draft hold the long rows, as if the file did."""
    numbers = list(range(plan.row + 1, plan.row + 1 + len(plan.long_rows)))
    for index in range(len(plan.long_rows[0])):
        cells = list(map(itemgetter(index), plan.long_rows))
        column = book.sheets[plan.name].columns[index + 1]
        if _all_numbers(cells):
            column.update(zip(numbers, cells))
        else:
            column.update((number, as_stored(cell)) for number, cell in zip(numbers, cells) if cell is not None)


def withhold_results(calculation: Calculation, plan: SheetPlan) -> None:
    """Leave the cell editor only that part of each result which lies above the long rows."""
    for formula in calculation.book.sheets[plan.name].formulas.values():
        result = calculation.results[formula]
        above = result.grid[: plan.row + 1 - formula.cell.top]
        calculation.results[formula] = replace(result, grid=above, replies={})
    calculation.forget_fits()


def append_rows(calculation: Calculation, plan: SheetPlan) -> None:
    """Write every cell from the first long row down. A cell with no address follows on from the one before it.

    The calculation then forgets this sheet's values, to make room for the next sheet's XML.
    """
    package, part = calculation.book.package, calculation.book.sheets[plan.name].part
    columns = [calculation.state.columns[plan.name][index + 1] for index in range(len(plan.column_styles))]
    styles = [
        int(column.get("style", "0"))
        for column in package.xml(part).iter("{*}col")
        for _ in range(int(column.get("min", "")), int(column.get("max", "")) + 1)
    ]
    last = max(max(column, default=0) for column in columns)
    head, end, tail = package.parts[part].partition(b"</sheetData>")
    xml = io.BytesIO()
    xml.write(_DIMENSION.sub(f'<dimension ref="{Region("", 0, 0, last, len(columns)).address}"'.encode(), head))
    for first in range(plan.row + 1, last + 1, _ROWS_AT_ONCE):
        numbers = range(first, min(first + _ROWS_AT_ONCE, last + 1))
        cells = [list(map(column.get, numbers)) for column in columns]
        xml.write(_rows_xml(numbers, cells, styles, constants=len(plan.long_rows[0])).encode())
    xml.write(end + tail)
    package.parts[part] = xml.getvalue()
    for column in columns:
        column.clear()


def _rows_xml(numbers: range, columns: list[list[CellValue]], styles: Sequence[int], constants: int) -> str:
    """The first `constants` columns hold typed values, and the rest hold results."""
    pattern, fields = '<row r="%d">', []
    for index, (cells, style) in enumerate(zip(columns, styles)):
        if _all_numbers(cells):
            pattern += f'<c s="{style}"><v>%r</v></c>'
            fields.append(cells)
        else:
            pattern += "%s"
            fields.append(list(map(cell_xml, repeat(f' s="{style}"'), cells, repeat(index < constants))))
    return "".join(map(f"{pattern}</row>".__mod__, zip(numbers, *fields)))


def _all_numbers(cells: Sequence[object]) -> bool:
    return set(map(type, cells)) == {float}
