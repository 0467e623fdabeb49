"""Putting rows on periods, for a lag and a forecast alike: the column that gives them, or else the rows' numbers."""

from contextlib import suppress
from datetime import date

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.time.columns import TimeColumn, read_times, refuse_unreadable_times
from xl_linreg.inputs.time.index import TimeIndex, may_be_times
from xl_linreg.inputs.time.period_counts import PeriodCount
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.dates import serial_day
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.wording import short


def time_column(index: TimeIndex, spare: list[int]) -> TimeColumn | None:
    """None where the rows are the periods. `spare` is the columns of known_x that nothing else uses."""
    sheet, options, count = index.sheet, index.options, index.count
    if index.follows_rows or sheet.x_omitted:
        return None
    varied = [each for each in index.candidates if np.fmin.reduce(each.values) < np.fmax.reduce(each.values)]
    sure = next((each for each in varied if each.is_sure or spare == [each.at]), None)
    if column := sure if options.per else index.column or sure:
        is_too_coarse = count and count.source is not column.source and not index.moves(column).all()
        if not (count and is_too_coarse and (column.year or not column.dates)):
            return column
        dated = _with_days_or_weeks(column, count)
        if options.per or (dated and not _lacks_week_53(dated, count)):
            return dated or column
    at = sheet.find(count.source.name) if count else None
    refuse_unreadable_times(sheet, [each for each in spare if each != at], options, index.set_aside)
    if count:
        counted = TimeColumn(count.source, count.values, False, at)
        return counted if index.moves(counted, by_time=True).all() and not _starts_again(index, count) else None
    if doubtful := next((each for each in varied if each.at in spare), None):
        raise may_be_times(doubtful)
    if len(spare) == 1 and sheet.x[spare[0]].column.codes is None:
        lone = read_times(sheet, spare[0], options, index.set_aside)
        moves = index.moves(lone)
        if lone.dates or (len(moves) and moves[0] > 0 and (moves == moves[0]).all()):
            return lone
    return None


def _with_days_or_weeks(column: TimeColumn, count: PeriodCount) -> TimeColumn | None:
    """Year and Month beside the day of the month, or Year beside an ISO week."""
    values = np.full(len(count.values), np.nan)
    if count.unit.name == "day" and column.year and 28 <= np.nanmax(count.values, initial=0) <= 31:
        values = column.values + count.values - 1
    elif count.unit.name == "week" and not column.year:
        with suppress(ValueError):  # such as a week 53 in a year of 52, which shows another way of counting
            rows = np.flatnonzero(np.isfinite(column.values + count.values))
            pairs = zip(column.values[rows].tolist(), count.values[rows].tolist())
            values[rows] = [serial_day(date.fromisocalendar(int(year), int(week), 1)) for year, week in pairs]
    return None if np.isnan(values).all() else TimeColumn(count.source, values, True, None, year=column.year)


def _lacks_week_53(dated: TimeColumn, count: PeriodCount) -> bool:
    """A year that has 53 ISO weeks goes from its 52nd to the next year's first, so every year is taken to have 52."""
    last_weeks, first_weeks = dated.values[count.values == 52], dated.values[count.values == 1]
    return 53 not in count.values and bool(np.isin(last_weeks + 14, first_weeks).any())


def _starts_again(index: TimeIndex, count: PeriodCount) -> bool:
    earlier, later = index.neighbours(count.values)
    moves = count.values[later] - count.values[earlier]
    runs = count.runs_from(earlier, later) or count.runs_from(later, earlier)
    return bool((runs and (moves > 0).any() and (moves < 0).any()) or count.source.column.codes is not None)


def numbered_rows(index: TimeIndex, is_data: Mask, advice: str) -> Floats:
    """1, 2, 3 and so on in each group, in time order. Months or quarters keep their numbers, and go on past 12 or 4."""
    height, count = index.sheet.block.height, index.count
    numbers, order = np.full(height, np.nan), np.arange(height) if index.order is None else index.order
    groups = np.zeros(height, np.intp) if index.groups is None else index.groups
    rows = order[is_data[order]]
    rows = rows[np.argsort(groups[rows], kind="stable")]
    firsts = np.searchsorted(groups[rows], groups[rows])
    moves, follows = np.ones(len(rows)), np.flatnonzero(np.arange(len(rows)) > firsts)
    if count:
        earlier, later = rows[follows - 1], rows[follows]
        if (breaks := count.breaks(earlier, later)).any():
            before, row = int(earlier[breaks][0]), int(later[breaks][0])
            cells = [short(label(count.source.column.cell(each))) for each in (row, before)]
            problem = f"{count.source.place(row)} is {cells[0]}, after {cells[1]}"
            raise InputError(f"{problem}, but each {count.unit.name} must come once, in order.", advice)
        moves[follows] = count.periods_between(earlier, later)
    numbers[rows] = moves.cumsum() - moves.cumsum()[firsts] + 1
    if count and count.unit.name in ("month", "quarter"):
        numbers[rows] += np.nan_to_num(count.values[rows[firsts]] - 1)
    return numbers
