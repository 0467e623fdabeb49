"""The table that a selection in a running Excel means, found by the rules that `report` applies to a file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from xl_linreg.a1.addresses import LAST_ROW, Area, quoted
from xl_linreg.errors import InputError
from xl_linreg.inputs.layout.heading_cells import VALUES, is_words
from xl_linreg.inputs.layout.number_headings import period_kind, value_of
from xl_linreg.inputs.layout.tables import table_span
from xl_linreg.inputs.ranges import Rows, as_rows, filled_height
from xl_linreg.inputs.values.cells import is_blank, kind_of, label
from xl_linreg.inputs.values.dates import from_serial_day
from xl_linreg.presentation.plan import WARNING, FormulaText
from xl_linreg.wording import joined

_ROWS_COMPARED = _ROWS_WATCHED = 20
_LAST_SERIAL_DAY = 2_950_000  # near the end of the year 9999, in either date system
_NOT_A_CODE = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]', re.IGNORECASE)


class ExcelTable(NamedTuple):
    name: str
    area: Area
    has_headings: bool
    has_totals: bool


class TablePlace(NamedTuple):
    """All text, so that a host can keep it and hand it back."""

    address: str
    reference: str
    """How a formula refers to the table."""
    watched: str = ""
    """A plain range with the rows below it, where new data would be missed. Empty for an Excel Table."""
    remark: str = ""

    def hiding(self, rows: int) -> "TablePlace":
        """With a word on the table's hidden rows, if it has any."""
        hidden = f"Rows that are hidden, as by a filter, and are used like the others: {rows:,}."
        return self._replace(remark=joined(self.remark, hidden)) if rows else self


@dataclass(frozen=True)
class SelectedTable:
    place: TablePlace
    area: Area
    cells: object
    """As a formula's argument."""
    formats: Sequence[str]
    """The number format of each column."""

    @cached_property
    def rows(self) -> Rows:
        """The cells as a file would give them: a number that is formatted as a date is one."""
        dates = {at for at, code in enumerate(self.formats) if is_date_format(code)}
        return [
            [as_date(cell) if at in dates else cell for at, cell in enumerate(row)]
            for row in as_rows(self.cells, "the table")
        ]

    @property
    def notice(self) -> FormulaText | None:
        """Blank until something is typed under a plain range."""
        if not self.place.watched:
            return None
        words = f"{WARNING}: the rows below the table are NOT in these results. Start again to use them."
        return FormulaText(f'=IF(COUNTA({self.place.watched})>COUNTA({self.place.reference}),"{words}","")')


def is_date_format(code: str) -> bool:
    letters = set(_NOT_A_CODE.sub("", code).lower())
    return bool(letters & {"d", "y"}) or ("m" in letters and not letters & {"h", "s"})


def as_date(cell: object) -> object:
    return from_serial_day(cell) if type(cell) is float and 1 <= cell < _LAST_SERIAL_DAY else cell


def find_table(
    cells: object, block: Area, selection: Area, tables: Sequence[ExcelTable]
) -> tuple[TablePlace, list[str]]:
    """The table, and for each of its columns the address of a cell whose number format stands for it.

    `cells` are those of `block`: all that is filled in the columns around the selection. A selection that is too small
    to be a table points at one.
    """
    rows = as_rows(cells, "the table")
    points = selection.width == 1 or selection.height < 3
    named = next((table for table in tables if _is_meant(table, selection, points)), None)
    if named:
        # By name, so that results grow with the Table, and without the totals row that [#All] would hold.
        area = named.area._replace(bottom=named.area.bottom - named.has_totals)
        place = TablePlace(str(area), f"{named.name}[[#Headers],[#Data]]")
    else:
        area = _plain_table(rows, block, selection, points)
        place = _plain_place(area, rows, block, selection if not points else area)
    if area.height < 3 or area.width < 2:
        raise _no_table()
    inside = _within(rows, block, area)
    firsts = [next((row for row, cell in enumerate(line[1:], 1) if type(cell) is float), 0) for line in zip(*inside)]
    return place, [area.part(row, at).ref for at, row in enumerate(firsts)]


def _is_meant(table: ExcelTable, selection: Area, points: bool) -> bool:
    whole = table.area
    holds_its_data = selection.top <= whole.top + 1 and selection.bottom >= whole.bottom - table.has_totals
    is_all = holds_its_data and (selection.left, selection.right) == (whole.left, whole.right)
    return table.has_headings and whole.overlaps(selection) and (points or is_all)


def _no_table() -> InputError:
    return InputError("Select a cell in your table.", "It needs a row of headings, two columns and two rows of data.")


def _within(rows: Rows, block: Area, area: Area) -> Rows:
    lines = rows[area.top - block.top : area.bottom - block.top + 1]
    return [line[area.left - block.left : area.right - block.left + 1] for line in lines]


def _plain_table(rows: Rows, block: Area, selection: Area, points: bool) -> Area:
    if not points:
        columns = block._replace(left=max(block.left, selection.left), right=min(block.right, selection.right))
        rows, block = _within(rows, block, columns), columns
    spans = list(_tables_in(rows))
    if not spans:
        raise _no_table()
    span = next((each for each in spans if block.top + each.stop > selection.top), spans[-1])
    if points:  # under the same headings it may be one table in parts: the fit's message asks
        parts = [each for each in spans if list(rows[each.start]) == list(rows[span.start])]
        start, stop = parts[0].start, parts[-1].stop
    else:
        start, stop = span.start, filled_height(rows[: max(0, selection.bottom - block.top + 1)])
    filled = [at for at, column in enumerate(zip(*rows[start:stop])) if not all(map(is_blank, column))]
    if not filled:
        raise _no_table()
    return block.part(start, filled[0], stop - start, filled[-1] - filled[0] + 1)


def _plain_place(area: Area, rows: Rows, block: Area, selection: Area) -> TablePlace:
    below = _within(rows, block, area.part(area.height, 0, _ROWS_WATCHED, area.width))
    empty = next((row for row, line in enumerate(below) if not all(map(is_blank, line))), _ROWS_WATCHED)
    watched = area._replace(bottom=min(area.bottom + max(empty, 1), LAST_ROW))
    remark = f"The selection has no headings, so the table starts at row {area.top:,}." * (selection.top > area.top)
    sheet = quoted(area.sheet)
    return TablePlace(str(area), f"{sheet}!{area.absolute_ref}", f"{sheet}!{watched.absolute_ref}", remark)


def _tables_in(rows: Rows) -> Iterator[range]:
    """The rows of each table, from its headings to its last filled row."""
    start = 0
    while (first := _heading_row(rows, start)) is not None:
        span = table_span(rows[first:], heading_of_numbers(rows[first:]))
        start = first + span.stop if span else len(rows)
        yield range(first, start)


def _heading_row(rows: Rows, start: int) -> int | None:
    """The fullest row of names above the next data. A title does not name most of the columns, so it is never one."""
    best, most, rows_of_data = None, 1, 0
    for row in range(start, len(rows)):
        values = [cell for cell in rows[row] if kind_of(cell) in VALUES]
        words = sum(map(is_words, rows[row]))
        if values and best is not None:
            rows_of_data += 1  # one alone may be a title's date
            if rows_of_data > 1:
                break
        elif words and words + len(values) > most and all(period_kind(value_of(cell)) for cell in values):
            width = sum(not all(map(is_blank, column)) for column in zip(*rows[row : row + _ROWS_COMPARED]))
            if 2 * (words + len(values)) > width and not any(_repeats(rows, row, at) for at in range(len(rows[row]))):
                best, most = row, words + len(values)
    return best


def _repeats(rows: Rows, row: int, column: int) -> bool:
    """A category comes again straight away, beside values. A heading does not."""
    cell = rows[row][column]
    below = [line for line in rows[row + 1 : row + _ROWS_COMPARED] if any(kind_of(each) in VALUES for each in line)]
    return is_words(cell) and any(line[column] == cell and list(line) != list(rows[row]) for line in below)


def heading_of_numbers(rows: Rows) -> str:
    """Of the headings in the first row, the one with the most values below it. The readers find a table by one."""
    names = [label(cell) for cell in rows[0]]
    counts = [sum(kind_of(cell) in VALUES for cell in column) for column in zip(*rows[1:_ROWS_COMPARED])]
    ranks = [(bool(name), names.count(name) == 1, count) for name, count in zip(names, counts)]
    return names[ranks.index(max(ranks))] if ranks else ""
