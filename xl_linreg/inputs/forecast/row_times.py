"""The time of each row. A forecast goes by more than `TimeIndex` does, since it has no other use for known_x."""

from contextlib import suppress
from datetime import date

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.time.columns import TimeColumn, from_years_and_months, read_times, refuse_unreadable_times
from xl_linreg.inputs.time.index import TimeIndex, may_be_times
from xl_linreg.inputs.time.period_counts import PeriodCount
from xl_linreg.inputs.time.step import YEARS
from xl_linreg.inputs.values.dates import serial_day
from xl_linreg.model.arrays import Floats, Mask


def time_column(index: TimeIndex, spare: list[int], count: PeriodCount | None) -> TimeColumn | None:
    """None where the rows are the periods. `spare` is the columns of known_x that nothing else uses."""
    sheet, options = index.sheet, index.options
    if index.follows_rows or sheet.x_omitted:
        return None
    varied = [each for each in index.candidates if np.fmin.reduce(each.values) < np.fmax.reduce(each.values)]
    sure = next((each for each in varied if each.is_sure or spare == [each.at]), None)
    if column := sure if options.per else index.column or sure:
        is_too_coarse = count and count.source is not column.source and not index.moves(column).all()
        if not (count and is_too_coarse and (column.year or not column.dates)):
            return _from_decimal_years(column)
        if (dated := _with_days_or_weeks(column, count)) or options.per:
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


def _from_decimal_years(column: TimeColumn) -> TimeColumn:
    """As statistical programs export them: 2024.25 is the second quarter."""
    years, known = column.values, column.values[~np.isnan(column.values)]
    if column.dates or known.min() < YEARS[0] or known.max() > YEARS[1] or not (known % 1).any():
        return column
    if np.allclose(12 * known, np.round(12 * known), rtol=0, atol=0.07):
        return column._replace(values=from_years_and_months(*np.divmod(np.round(12 * years), 12)), dates=True)
    first_day = from_years_and_months(known[:1] // 1, np.zeros(1)) + np.round(365.25 * (known[0] % 1))
    return column._replace(values=first_day + np.round(365.25 * (years - known[0])), dates=True)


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


def _starts_again(index: TimeIndex, count: PeriodCount) -> bool:
    earlier, later = index.neighbours(count.values)
    moves = count.values[later] - count.values[earlier]
    runs = count.runs_from(earlier, later) or count.runs_from(later, earlier)
    return bool((runs and (moves > 0).any() and (moves < 0).any()) or count.source.column.codes is not None)


def numbered_rows(index: TimeIndex, is_data: Mask, count: PeriodCount | None) -> Floats:
    """1, 2, 3 and so on in each group, in time order. Months or quarters keep their numbers, and go on past 12 or 4."""
    height = index.sheet.block.height
    numbers, order = np.full(height, np.nan), np.arange(height) if index.order is None else index.order
    groups = np.zeros(height, np.intp) if index.groups is None else index.groups
    rows = order[is_data[order]]
    rows = rows[np.argsort(groups[rows], kind="stable")]
    firsts = np.searchsorted(groups[rows], groups[rows])
    numbers[rows] = np.arange(1, len(rows) + 1) - firsts
    if count is None:
        return numbers
    later = np.flatnonzero(numbers[rows] > 1)
    if (breaks := count.breaks(rows[later - 1], rows[later])).any():
        source = count.source
        raise InputError(
            f"{source.place(int(rows[later[breaks.argmax()]]))} is not the {count.unit.name} after the one before.",
            f'Give dates, or add "by=" for several series, or "time=rows" if each {source.line} is a period.',
        )
    if count.unit.name in ("month", "quarter"):
        numbers[rows] += np.nan_to_num(count.values[rows[firsts]] - 1)
    return numbers
