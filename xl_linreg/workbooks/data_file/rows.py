"""A file's cells, and the one table among them that has y's heading."""

from typing import Any

from xl_linreg.inputs.layout.tables import find_heading, runs_across, table_span
from xl_linreg.inputs.values.cells import is_blank, label
from xl_linreg.wording import quoted

FileRows = list[list[Any]]
_ROWS_OF_A_TABLE = 3


def table_with(rows: FileRows, y_heading: str) -> tuple[FileRows, list[str]]:
    """The rows down to that table's last, blank above its headings, and a sentence if another table was left out."""
    found = find_heading(rows, y_heading, None)
    if found is None or runs_across(rows, *found):
        return rows, []
    span = table_span(rows, y_heading)
    assert span is not None
    above, below = rows[: span.start], rows[span.stop :]
    headings = list(map(label, rows[span.start]))
    if any(list(map(label, row)) == headings for row in below):
        span = range(span.start, len(rows))  # it may be one table in parts: the fit's message asks
    table = [*[[None] * len(headings)] * span.start, *rows[span.start : span.stop]]
    if _filled(rows[span.stop :], cells=1) == 0 and _filled(above, cells=2) < _ROWS_OF_A_TABLE:
        return table, []
    used = f"rows {span.start + 1:,} to {span.stop:,}"
    return table, [f"Used only the table in {used} of the file, which has the heading {quoted(y_heading)}."]


def _filled(rows: FileRows, cells: int) -> int:
    """How many of the rows hold at least so many cells."""
    return sum(len(row) - sum(map(is_blank, row)) >= cells for row in rows)
