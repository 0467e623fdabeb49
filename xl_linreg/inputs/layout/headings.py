"""Which rows at the top of the ranges are not data, and which of them names the columns.

    Repair jobs            a title
    Hours       Cost       the names: the first row that heads every column
    h           $000       units, a survey's question text, or real dates over amounts
    2023        2024       plain numbers: under names, they are data or in doubt
    1           TBC        data, with a bad cell: nothing below this row is a heading

The rows are judged from the top, each as a heading, as data, or as in doubt, which is an error.
"""

import math
from typing import NamedTuple

from xl_linreg.errors import InputError
from xl_linreg.inputs.layout import number_headings as numbers
from xl_linreg.inputs.layout.heading_cells import VALUES, data_like, heads_numbers, is_nearly_a_value, is_unit, is_words
from xl_linreg.inputs.layout.number_headings import period_kind, value_of
from xl_linreg.inputs.ranges import Rows
from xl_linreg.inputs.values.cells import Kind, is_blank, kind_of, label
from xl_linreg.inputs.values.text_numbers import looks_like_date
from xl_linreg.places import Place
from xl_linreg.wording import listing

_MOST_TITLE_ROWS, _MOST_HEADING_ROWS = 10, 50
_SURE, _IN_DOUBT = 3.1, 1.8
"""The evidence that a row of numbers is headings, in powers of ten. More is asked where it has headings above it."""


class Top(NamedTuple):
    height: int
    """How many rows lie above the data."""
    heading_row: int | None
    """The one that names the columns."""


def find_top(y: Rows, x: Rows | None, line: str, start: int = 0, y_column: int | None = None) -> Top:
    """`y` has one column, and `x` lies beside it row for row. A table that holds y is `x`, with its `y_column`.

    If the names are known, `start` is the row below them.
    """
    headings, is_named = [start - 1] if start else [], start > 0
    for row in range(start, len(y)):
        y_cell, beside = y[row][0], x if x is not None and row < len(x) else None
        if is_named and type(y_cell) is float and not numbers.may_be_heading(y_cell):
            break  # the usual case, settled quickly
        if is_blank(y_cell) and (beside is None or all(map(is_blank, beside[row]))):
            continue
        if not is_named and not is_words(y_cell) and _is_in_title(y, beside, row):
            continue
        if len(headings) < _MOST_HEADING_ROWS and _is_heading(y, beside, row, bool(headings), line, y_column):
            headings.append(row)
            is_named = is_named or is_words(y_cell)
        elif headings or kind_of(y_cell) <= Kind.ERROR:
            break
    else:
        del headings[1:]  # y is all text, and is reported as such
    if not headings:
        return Top(0, None)
    height = max(headings[-1] + 1, _below_metadata(y, x, headings[-1] + 1, y_column) if x is not None else 0)
    return Top(height, start - 1 if start else names_row(y, x, headings))


def _below_metadata(y: Rows, x: Rows, first: int, y_column: int | None) -> int:
    """A statistics office writes Unit, Series start and the like in its column of dates, with words or numbers in y."""
    at, rows = int(y_column == 0), range(first, min(len(x), len(y), first + _MOST_HEADING_ROWS))
    may_have_notes = first > 1 or any(is_words(y[row][0]) for row in rows)
    if not (rows and may_have_notes and at < len(x[0]) and is_words(x[first][at])):
        return 0
    is_dated = [kind_of(x[row][at]) in VALUES or looks_like_date(label(x[row][at])) for row in rows]
    count = is_dated.index(True) if any(is_dated) else 0
    has_notes = first > 1 or any(is_words(y[row][0]) and not is_nearly_a_value(y[row][0]) for row in rows[:count])
    return first + count if has_notes and sum(is_dated[count : count + 6]) == 6 else 0


def _is_in_title(y: Rows, x: Rows | None, first: int) -> bool:
    """A row is part of the title, like the report's date, if y's name comes before any row of data."""
    for row in range(first, min(len(y if x is None else x), len(y), first + _MOST_TITLE_ROWS)):
        y_cell = y[row][0]
        if is_words(y_cell):
            is_data = is_nearly_a_value(y_cell) or (x is not None and data_like(x, row) and not heads_numbers(x, row))
            return not is_data and (heads_numbers(y, row) or (x is not None and heads_numbers(x, row)))
        if kind_of(y_cell) in VALUES and not period_kind(value_of(y_cell)) and (x is None or data_like(x, row)):
            return False
    return False


def _is_heading(y: Rows, x: Rows | None, row: int, under_headings: bool, line: str, y_column: int | None) -> bool:
    y_cell = y[row][0]
    if is_unit(y_cell) and "000" in y_cell:  # unlike a lone %, it can be nothing else
        return True
    if is_words(y_cell) and data_like(y, row) and (x is None or not heads_numbers(x, row)):  # as in Won, Lost, Won
        return False
    if is_words(y_cell) and not under_headings:
        return not (is_nearly_a_value(y_cell) and x is not None and data_like(x, row))
    if is_nearly_a_value(y_cell) or (under_headings and x is not None and any(map(is_nearly_a_value, x[row]))):
        return False
    if kind_of(y_cell) in VALUES and not is_unit(y_cell):
        return _are_numbers_headings(y, x, row, under_headings, line, y_column)
    if x is None or not (suspects := data_like(x, row)):
        # y's own heading cell may be empty, or filtered to FALSE.
        return is_words(y_cell) or (x is not None and heads_numbers(x, row) and kind_of(y_cell) > Kind.ERROR)
    # Under a title, "Cost" beside 2024 is a row of headings, but "refund" beside 4 is data.
    return is_words(y_cell) and all(numbers.is_unlike_column(x, row, at) and x[row][at] != 0 for at in suspects)


def _are_numbers_headings(y: Rows, x: Rows | None, row: int, under: bool, line: str, y_column: int | None) -> bool:
    places = [(y, 0)] + [(x, at) for at in range(len(x[row])) if at != y_column] if x is not None else [(y, 0)]
    strength = numbers.evidence_of_headings(places, row) - (0.7 if under else 0.0)
    if under and strength < math.inf and any(is_words(rows[row][at]) for rows, at in places):
        return False  # a row with a label of its own is judged by that, among the data
    # Under headings, a row is one more only if it holds real dates, units, column numbers, or years far from the data.
    if _IN_DOUBT <= strength < (math.inf if under and not numbers.are_far_years(places, row) else _SURE):
        shown = [label(rows[row][at]) for rows, at in places if not is_blank(rows[row][at])]
        raise InputError(
            f"{Place('', row, 0, line)} may be headings: it holds {listing(shown, 3)}, unlike the data after it.",
            f'Add "headings={row + 1}" to the options if it is, or "headings={row}" if it is data.',
        )
    return strength >= _SURE


def names_row(y: Rows, x: Rows | None, candidates: list[int]) -> int:
    """The first row that heads the most columns, after the last empty row. Words name a column better than years do."""
    if len(candidates) == 1:
        return candidates[0]
    lines = {row: [y[row][0], *(x[row] if x is not None and row < len(x) else ())] for row in candidates}
    filled = {row for row, cells in lines.items() if not all(map(is_blank, cells))}

    def worth(row: int) -> tuple[int, int, bool]:
        names = sum(is_words(cell) and not is_unit(cell) for cell in lines[row])
        return -sum(map(is_blank, lines[row])), names, filled.issuperset(range(row, max(filled, default=0)))

    # Over y alone a title looks like a name, so the last name is taken.
    return max(candidates if x is not None else reversed(candidates), key=worth)
