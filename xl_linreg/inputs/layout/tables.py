"""Finding a table by one of its headings, and telling where another table starts below it."""

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.layout import heading_cells as cells
from xl_linreg.inputs.layout.heading_cells import ROWS_TO_LOOK_AT, VALUES, is_words, next_kind
from xl_linreg.inputs.layout.number_headings import ROWS_COMPARED, evidence_of_headings, period_kind, value_of
from xl_linreg.inputs.ranges import Column, Rows, Source, filled_height
from xl_linreg.inputs.values.cells import Kind, is_blank, kind_of, label
from xl_linreg.inputs.values.conversion import Reading
from xl_linreg.wording import match_key, quoted

_MOST_ROWS_TRIED, _MOST_NUMBERS_IN_NOTES = 50, 5
_SURE = 4.0
"""The evidence, in powers of ten, that a row of years below an empty row must have to start a table."""


def find_heading(table: Rows, wanted: object, most_rows: int | None = ROWS_TO_LOOK_AT) -> tuple[int, int] | None:
    """The row and column of a heading in a table. One with numbers below it wins over a title of the same words."""
    key, is_name = match_key(label(wanted)), is_words(wanted)
    found = []
    start = next((row for row, line in enumerate(table) if not all(map(is_blank, line))), 0)
    for row, line in enumerate(table[start : most_rows and start + most_rows], start):
        filled = (at for at, cell in enumerate(line) if not (is_blank(cell) or (is_name and type(cell) is float)))
        places = [at for at in filled if match_key(label(line[at])) == key]
        if len(places) > 1 and is_name:
            raise duplicate_heading(label(wanted))
        if places and next_kind(table, row, places[0]) is not Kind.TEXT and (is_name or not row):
            return row, places[0]
        found += [(row, at) for at in places if is_name or any(map(is_words, line))]
    # Above a row of units no heading has numbers right below it, and the one in the fullest row is no title.
    return max(found, key=lambda place: sum(map(is_words, table[place[0]])), default=None)


def runs_across(table: Rows, row: int, column: int) -> bool:
    """This heading has its numbers to the right of it, and other headings or nothing below."""
    beside = [kind for kind in map(kind_of, table[row][column + 1 :]) if kind <= Kind.FALSE]
    below = [kind_of(line[column]) for line in table[row + 1 : row + 5]]
    if not beside or next_kind(table, row, column) not in (Kind.TEXT, Kind.BLANK) or Kind.NUMBER in below:
        return False
    # Its units may come first.
    return beside[0] in VALUES or (len(beside) > 3 and all(kind in VALUES for kind in beside[1:4]) and not column)


def likely_headings(table: Rows) -> list[str]:
    """The texts of the fullest row of text near the top, to suggest from."""
    return max(([label(cell) for cell in line if is_words(cell)] for line in table[:20]), key=len)


def duplicate_heading(heading: str) -> InputError:
    return InputError(f"More than one column is headed {quoted(heading)}.", "Give each column its own heading.")


def table_span(rows: Rows, heading: str) -> range | None:
    """The rows of the first table that has this heading, however far down: from its headings to its last filled row.

    It ends where an empty row is followed by another table's title or headings. None if there is no such heading.
    """
    found = find_heading(rows, heading, None)
    if found is None:
        return None
    first, column = found
    end, after_gap, has_data = filled_height(rows), None, False
    for row in range(first + 1, end):
        line = rows[row]
        if kind_of(line[column]) in VALUES and after_gap is None:
            has_data = True
        elif all(map(is_blank, line)):
            after_gap = row if has_data and after_gap is None else after_gap
        elif after_gap is not None and _heads_a_table(rows, row, column):
            return range(first, after_gap)
        elif any(kind_of(cell) in VALUES for cell in line):
            after_gap = None
    return range(first, end)


def _heads_a_table(rows: Rows, row: int, y_column: int) -> bool:
    line = rows[row]
    if kind_of(line[y_column]) in VALUES:
        places = [(rows, y_column), *((rows, at) for at in range(len(line)) if at != y_column)]
        return not is_words(line[y_column]) and evidence_of_headings(places, row) >= _SURE
    has_values = any(kind_of(cell) in VALUES and not period_kind(value_of(cell)) for cell in line)
    return not has_values and sum(map(is_words, line)) > 1 and cells.heads_numbers(rows, row)


def refuse_second_table(y: Reading, x: list[Source]) -> None:
    """Raises InputError if a row further down holds headings: the first table's again, or those of another."""
    if y.source.complete:
        return
    kinds = y.kinds_without(None)
    filled = np.flatnonzero(kinds <= Kind.DATE)
    after_gaps = filled[1:][np.isin(kinds[filled[1:] - 1], (Kind.BLANK, Kind.TEXT))]
    periods = [row for row in after_gaps[:_MOST_ROWS_TRIED].tolist() if period_kind(float(y.values[row]))]
    texts = np.flatnonzero((kinds == Kind.TEXT) & np.logical_or.accumulate(kinds <= Kind.DATE))  # below a number
    columns = [y.source.column, *(source.column for source in x)]
    for row in sorted([*periods, *texts[:_MOST_ROWS_TRIED].tolist()]):
        if _starts_a_table(rows_of(columns, row - 1, row + 1 + ROWS_COMPARED), y.source.name):
            line, heading = y.source.line, quoted(label(y.source.column.cell(row)))
            above = f' If all above it are notes, add "headings={y.source.top + row + 1}".'
            or_notes = above if np.searchsorted(filled, row) <= _MOST_NUMBERS_IN_NOTES else ""
            raise InputError(
                f"A second table seems to start in {y.source.name_rows([row])}, with the heading {heading}.",
                f"Select the {line}s of one table, or delete that {line} if the two tables are one.{or_notes}",
            )


def _starts_a_table(near: Rows, y_name: str) -> bool:
    """Whether the second of these rows holds headings. Their first column is y."""
    line = near[1]
    is_apart = not cells.data_like(near, 0)
    if not is_words(line[0]):
        return is_apart and _heads_a_table(near, 1, 0)
    if match_key(label(line[0])) == match_key(y_name):
        return True
    names = [label(cell) for cell in line if not is_blank(cell)]
    if cells.data_like(near, 1) or any(map(cells.is_nearly_a_value, line)) or len(set(names)) < len(names):
        return False
    has_names = cells.heads_numbers([each[1:] for each in near], 1) if len(line) > 1 else is_apart
    return has_names and next_kind(near, 1, 0) in VALUES


def rows_of(columns: list[Column], start: int, stop: int) -> Rows:
    return [[column.cell(row) for column in columns] for row in range(start, min(stop, len(columns[0].numbers)))]
