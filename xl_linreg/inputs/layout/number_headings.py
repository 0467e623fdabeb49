"""Numbers that are headings: years or dates over columns of amounts, and column numbers such as (1) and (2).

Evidence is in powers of ten: 3 means that the row is a thousand times likelier as headings than as data.
"""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from xl_linreg.inputs.layout.chance import Chance
from xl_linreg.inputs.layout.heading_cells import VALUES, data_like, is_unit, is_words, next_kind
from xl_linreg.inputs.layout.rounding import common_step
from xl_linreg.inputs.ranges import Rows
from xl_linreg.inputs.values.cells import Kind, is_blank, kind_of, label, read_cell
from xl_linreg.inputs.values.dates import from_serial_day, numbered_periods
from xl_linreg.inputs.values.text_numbers import has_suffix, read_numbers

ROWS_COMPARED = 40
_YEARS, _RECENT_YEARS = range(1900, 2101), range(1990, 2041)
_SERIAL_DAYS = range(30_000, 55_000)  # from 1982 to 2050
_COLUMN_NUMBER = re.compile(r"\(\d{1,2}\)")
_MOST_COLUMNS, _UNCLEAR = 30, 2.5


def value_of(cell: object) -> float:
    """NaN if it has none. A decimal mark that only the whole column could settle is taken as a point."""
    if type(cell) is float:
        return cell
    kind, value = read_cell(cell)
    if isinstance(cell, str) and kind is Kind.NUMBER and math.isnan(value):
        numbers = read_numbers([cell])
        return float(numbers.with_comma[0] if math.isnan(numbers.with_point[0]) else numbers.with_point[0])
    return value


def _cells_below(rows: Rows, row: int, column: int) -> list[object]:
    return [line[column] for line in rows[row + 1 : row + 1 + ROWS_COMPARED]]


def _values_below(rows: Rows, row: int, column: int) -> list[float]:
    return [value for value in map(value_of, _cells_below(rows, row, column)) if math.isfinite(value)]


def period_kind(value: float) -> str:
    """Whether a number could be a "year", a "date" as hosts pass one, or a "period" such as 202401. Empty if not."""
    if not value >= 1900 or not value.is_integer():
        return ""
    if int(value) in _YEARS or int(value) in _SERIAL_DAYS:
        return "year" if int(value) in _YEARS else "date"
    return "period" if 1990_01 <= value <= 2040_12 and not np.isnan(numbered_periods(np.array([value]))[0]) else ""


def may_be_heading(number: float) -> bool:
    return number.is_integer() and (-_MOST_COLUMNS < number < 0 or bool(period_kind(number)))


def evidence_of_headings(places: Sequence[tuple[Rows, int]], row: int) -> float:
    """That a row with a value in y is headings. Each place is a range and one of its columns, y's first."""
    valued = [(rows, at) for rows, at in places if kind_of(rows[row][at]) in VALUES and not is_unit(rows[row][at])]
    cells = [rows[row][at] for rows, at in valued]
    values = list(map(value_of, cells))
    are_small = all(-_MOST_COLUMNS < value < 0 and value.is_integer() for value in values)
    is_periods, is_numbering = all(map(period_kind, values)), are_small and len(set(values)) == len(values) > 1
    if not is_periods and not is_numbering and type(cells[0]) is float:
        return -math.inf

    def only_here(test: Callable[[object], object]) -> bool:
        """Every value in the row passes the test, and none of y's below it does."""
        return all(map(test, cells)) and not any(map(test, _cells_below(places[0][0], row, places[0][1])))

    if is_periods:
        columns = [_values_below(rows, row, at) for rows, at in valued]
        is_far = all(abs(each - values[0]) > 400 for each in columns[0][:1])
        if is_far and only_here(lambda cell: kind_of(cell) is Kind.DATE):
            return math.inf
        return _evidence_of_periods(values, columns) + _evidence_of_words(places, row)
    if set(values) <= {1e3, 1e6} and only_here(lambda cell: isinstance(cell, str)):  # a unit, such as "$1,000"
        return math.inf
    are_bracketed = all(_COLUMN_NUMBER.fullmatch(label(cell)) for cell in cells)
    if are_bracketed and (is_numbering or only_here(lambda cell: _COLUMN_NUMBER.fullmatch(label(cell)))):
        return math.inf
    if is_numbering and all(min(_values_below(rows, row, at), default=0) > 0 for rows, at in valued):
        return _UNCLEAR + 1  # typed into a sheet, (1) and (2) become -1 and -2
    return _UNCLEAR if only_here(lambda cell: has_suffix(label(cell))) else -math.inf  # 10K and 5K may be races


def are_far_years(places: Sequence[tuple[Rows, int]], row: int) -> bool:
    """Only recent years: the same one, or a sequence that lacks a label or that some column never comes near."""
    filled = [(rows, at) for rows, at in places if not is_blank(rows[row][at])]
    years = [value_of(rows[row][at]) for rows, at in filled]
    if not all(year in _RECENT_YEARS for year in years) or np.ptp(years) >= len(years):
        return False
    ratios = [np.abs(_values_below(rows, row, at)) / years[0] for rows, at in filled]
    sizes = [np.median(each) for each in ratios if len(each)]
    is_repeated = len(set(years)) == 1 and bool(sizes and max(sizes) > 1.4 * min(sizes))  # over unlike columns
    lacks_its_label = _evidence_of_words(places, row) > 0
    return is_repeated or lacks_its_label or any(((each < 0.5) | (each > 2)).all() for each in ratios)


def _evidence_of_words(places: Sequence[tuple[Rows, int]], row: int) -> float:
    """Beside a year, a word over numbers is a heading, and a category that comes again is data."""
    words, (y, column) = [(rows, at) for rows, at in places if is_words(rows[row][at])], places[0]
    if any(next_kind(rows, row, at) in VALUES for rows, at in words):
        return 4.0
    lacks_label = any(is_blank(rows[row][at]) and next_kind(rows, row, at) is Kind.TEXT for rows, at in places)
    may_be_total = value_of(y[row][column]) not in _RECENT_YEARS or (row > 0 and is_blank(y[row - 1][column]))
    return -3.0 if any(at in data_like(rows, row) for rows, at in words) else 3.0 * (lacks_label and not may_be_total)


def _evidence_of_periods(values: Sequence[float], columns: Sequence[list[float]]) -> float:
    """That years or dates are the headings of these columns.

    Over sales near 500, 2024 is a heading. Over values near 2000 it is data, and over values from 500 to 5000 it
    takes a 2023 beside it to tell.
    """
    kinds = set(map(period_kind, values))
    if len(kinds) > 1 or "" in kinds or min(map(len, columns)) < 3:
        return -math.inf
    kind, strength = kinds.pop(), 0.0
    for at, (value, below) in enumerate(zip(values, columns)):
        gap = min((abs(value - other) for other in values[:at]), default=None)
        usual_gap = np.median(np.abs([one - other for one, other in zip(below, columns[0])]))
        if gap is not None and usual_gap <= 3 * max(gap, 1) and value / 2 < np.median(below) < 2 * value:
            continue  # the columns are as close as this in every row
        strength += math.log10(_chance_as_heading(kind, value, gap) / _chance_as_data(value, below))
    return strength


def _chance_as_heading(kind: str, value: float, gap: float | None) -> float:
    """`gap` is the distance to the nearest heading before it, as headings come in series."""
    if kind == "year":
        alone = 1 / 40 if int(value) in _RECENT_YEARS else 1 / 1000
        return alone if gap is None else 0.4 if gap == 1 else 0.03 if gap <= 10 else alone / 100
    ends_a_month = kind == "period" or 1 in (from_serial_day(value).day, from_serial_day(value + 1).day)
    alone = 1 / 600 if ends_a_month else 1 / 100_000
    return alone if gap is None else alone / 10 if gap > 366 else 0.1 if ends_a_month or gap in (1, 7) else 0.002


def _chance_as_data(value: float, below: list[float]) -> float:
    column, gaps = Chance(np.array([value, *below])), np.diff(below)
    chance = 10 ** -column.surprise(0)
    if len(below) > 4 and gaps[0] and np.isclose(gaps, gaps[0]).mean() > 0.7:  # a series, which it begins or breaks
        if math.isclose(below[0] - gaps[0], value):
            return 1.0
        return chance if period_kind(below[0]) == "year" else chance / 300  # but a panel's years start again
    step = common_step(np.array(below))
    return chance / (10 * column.grid) if step > 1.5 and value % round(step) else chance  # it alone is not round


def is_unlike_column(rows: Rows, row: int, column: int) -> bool:
    """Beside another range's heading, this value is a heading too: a year, a name such as 3M, or far from the data."""
    cell = rows[row][column]
    value, below = value_of(cell), _values_below(rows, row, column)
    if cell is False or value == 0:  # what a filter such as 1*(Region="N") makes of a heading
        return cell is False or set(below) <= {0, 1} or min(below) > 2
    if math.isnan(value):
        return False
    if has_suffix(label(cell)):
        return not any(has_suffix(label(each)) for each in _cells_below(rows, row, column))
    if not below or _evidence_of_periods([value], [below]) > 1:
        return True
    return max(min(below) - value, value - max(below)) > 2 * (max(below) - min(below))
