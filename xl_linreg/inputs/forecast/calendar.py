"""The periods of a table, numbered from 0, and the period of each row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.terms.calendar import Month, Quarter
from xl_linreg.inputs.time.columns import TimeColumn, from_years_and_months
from xl_linreg.inputs.time.index import TimeIndex
from xl_linreg.inputs.time.period_counts import PeriodCount
from xl_linreg.inputs.time.periods import numbered_rows, time_column
from xl_linreg.inputs.time.step import YEARS, Step, months_of
from xl_linreg.inputs.values.dates import calendar_days, serial_days
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import short

_PER = {
    "day": Step("day"),
    "week": Step("day", 7.0),
    "month": Step("month"),
    "quarter": Step("month", 3.0),
    "year": Step("month", 12.0),
}
_CYCLES_OF_COUNTS = {"hour": 24.0, "day": 7.0, "week": 52.1775, "month": 12.0, "quarter": 4.0}
_NAMES_OF_COUNTS = {"month": Month.periods, "quarter": Quarter.periods}


class Calendar(NamedTuple):
    step: Step
    anchor: float
    """The time of the period `anchor_place`."""
    anchor_place: int
    column: TimeColumn | None
    """None where the rows are the periods."""
    period: str
    """As in "month"."""
    cycles: tuple[float, ...]
    adds_up: bool = False
    """Any time within a period belongs to it, as with `per=`."""
    names: Sequence[str] = ()
    """Of a count that starts again with no year beside it, such as Jan to Dec."""

    def places(self, times: Floats) -> Ints:
        periods = self.step.between(np.array(self.anchor), times).clip(-1e12, 1e12)
        return np.asarray(np.floor(periods + (1e-9 if self.adds_up else 0.5)).astype(np.intp) + self.anchor_place)

    def times(self, places: Ints) -> Floats:
        return self.step.after(self.anchor, places - self.anchor_place)

    def labels(self, places: Ints) -> list[str]:
        times = self.times(places)
        if self.names:
            return [self.names[int(time - 1) % len(self.names)] for time in times.tolist()]
        if self.column and (first := self.column.first_month):
            years = [f"FY{1971 + (month - first) // 12}" for month in months_of(times).tolist()]
            months = [Month.periods[month % 12] for month in months_of(times).tolist()]
            return years if self.period == "year" else list(map(" ".join, zip(years, months)))
        return self.step.labels(times)

    def columns(self, sheet: Sheet) -> list[int]:
        """Those of known_x that give the time."""
        sources = (self.column.source, self.column.year) if self.column else ()
        return [at for at, each in enumerate(sheet.x) if any(source and source.name == each.name for source in sources)]

    def label(self, place: int) -> str:
        return self.labels(np.array([place]))[0]


def read_calendar(index: TimeIndex, is_data: Mask, spare: list[int]) -> tuple[Calendar, Floats]:
    """The calendar, and each row's time. `spare` is the columns of known_x that the formula uses for nothing else."""
    per, count = index.options.per, index.count
    if column := time_column(index, spare):
        index.refuse_untimed(column := _from_decimal_years(column))
    if per and not (column and (column.dates or per == "year")):
        raise InputError(f"per={per} needs dates, and the data has none.", "Include them, or name them with time=.")
    advice = f'Give dates, or add "by=" for several series, or "time=rows" if each {index.sheet.y.line} is a period.'
    times = numbered_rows(index, is_data, advice) if column is None else column.values
    known = times if index.used is None else times[index.used]
    step = Step() if column is None else index.step_of(column)
    if per and column and column.dates:
        step, anchor = _period_that_holds(float(known.min()), per, step, column)
        calendar = Calendar(step, anchor, 0, column, per, step.cycles, adds_up=True)
    else:
        step = step.with_closed_days(known)
        calendar = Calendar(step, float(known.max()), 0, column, step.period, step.cycles, adds_up=bool(per))
        calendar = calendar._replace(anchor_place=-int(calendar.places(known.min(keepdims=True))[0]))
    if count and step.unit == "number" and step.size == 1 and count.unit.name in _CYCLES_OF_COUNTS:
        calendar = _counted(calendar, count)
    if index.options.season is not None:
        calendar = calendar._replace(cycles=index.options.season)
    return calendar, times


def _from_decimal_years(column: TimeColumn) -> TimeColumn:
    """As statistical programs export them: 2024.25 is the second quarter."""
    years, known = column.values, column.values[~np.isnan(column.values)]
    if column.dates or known.min() < YEARS[0] or known.max() > YEARS[1] or not (known % 1).any():
        return column
    if np.allclose(12 * known, np.round(12 * known), rtol=0, atol=0.07):
        return column._replace(values=from_years_and_months(*np.divmod(np.round(12 * years), 12)), dates=True)
    first_day = from_years_and_months(known[:1] // 1, np.zeros(1)) + np.round(365.25 * (known[0] % 1))
    return column._replace(values=first_day + np.round(365.25 * (years - known[0])), dates=True)


def _counted(calendar: Calendar, count: PeriodCount) -> Calendar:
    """Numbered periods have the cycle of their heading: 5 for days that run from 1 to 5, 53 for years of 53 weeks."""
    unit, values = count.unit.name, count.values[~np.isnan(count.values)]
    cycle = _CYCLES_OF_COUNTS[unit]
    if unit == "day" and values.max() <= 7 < len(values):
        cycle = float(len(np.unique(values)))
    elif unit == "week" and calendar.column is None and np.sum(values == 53) >= np.sum(values == 52) > 0:
        cycle = 53.0
    names = _NAMES_OF_COUNTS.get(unit, ()) if calendar.column is None and values.max() <= 12 else ()
    return calendar._replace(period=unit, cycles=(cycle,), names=names)


def _period_that_holds(time: float, per: str, own: Step, column: TimeColumn) -> tuple[Step, float]:
    """The step of `per=`, and the time at which its first period starts."""
    step = _PER[per]
    if own.is_whole_months and (step.unit == "day" or step.size < own.size):
        raise InputError(
            f"{short(column.name)} has a time for each {own.period}, which cannot be added up into {per}s.",
            f'Remove per=, or write "per={own.period}".',
        )
    day = calendar_days(np.array(time))
    if step.unit == "day":
        start = np.busday_offset(day, 0, "backward", "1000000") if per == "week" else day
        return step, float(serial_days(start))
    into_period = (months_of(np.array(time)) - column.first_month) % int(step.size)
    return step, float(serial_days(day.astype("datetime64[M]") - np.timedelta64(int(into_period), "M")))


def whole_periods(calendar: Calendar, times: Floats) -> tuple[int, int]:
    """The first and last period that the dates cover, allowing for their usual spacing."""
    days = np.unique(np.floor(times))
    first, last = calendar.places(days[[0, -1]]).tolist()
    if not calendar.step.dates or len(days) < 2:
        return first, last
    if (own := Step.among(days, True)).unit == "month":
        earliest, latest = own.after(days[0], np.array([-1]))[0], own.after(days[-1], np.array([1]))[0]
    else:
        spacing = np.quantile(np.diff(days), 0.9, method="higher")
        earliest, latest = days[0] - spacing, days[-1] + spacing
    before, after = calendar.places(np.array([earliest, latest])).tolist()
    return first + (before == first), last - (after == last)


def _column_of_groups(index: TimeIndex, places: Ints, is_used: Mask) -> str | None:
    """A column of text whose values recur, but never within a period. An order number is not one."""
    for each in index.sheet.x:
        if (codes := each.column.codes) is not None and 2 * len(each.column.others) <= is_used.sum():
            pairs = np.unique(places[is_used] * len(codes) + codes[is_used])
            if len(pairs) == is_used.sum():
                return each.name
    return None


def refuse_uneven(calendar: Calendar, index: TimeIndex, times: Floats) -> None:
    """Without `per=`, each row must be one whole period. `times` is NaN for a row that is not used."""
    if calendar.column is None:
        return
    source, per = calendar.column.source, calendar.period if calendar.period in list(_PER)[1:] else "month"
    places = calendar.places(np.nan_to_num(times, nan=calendar.anchor))
    known = np.unique(places)
    is_sparse = (
        known[-1] > 100 * len(known) or len(known) < 0.4 * open_periods(calendar, known, np.arange(known[-1] + 1)).sum()
    )
    if is_sparse and (gaps := np.diff(known)).max() > known[-1] / 2:
        rows = [int(np.argmax((places == known[gaps.argmax() + side]) & ~np.isnan(times))) for side in (0, 1)]
        before, after = (f"{source.place(row)} is {calendar.step.written(times[row])}" for row in rows)
        raise InputError(
            f"{before} and {after}, with nothing between them.",
            f"Correct the time that is wrong, or leave the earlier {source.line}s out of the ranges.",
        )
    earlier, later = index.neighbours(times, by_time=True)
    if calendar.adds_up or not len(later):
        return
    apart = calendar.step.between(times[earlier], times[later])
    is_uneven = is_sparse or np.mean(np.abs(apart - apart.round()) > 0.3) > 0.2
    repeats = times[earlier] == times[later] if is_uneven else places[earlier] == places[later]
    if repeats.any():
        row, by = int(later[repeats].min()), _column_of_groups(index, places, ~np.isnan(times))
        raise InputError(
            f"{source.place(row)} repeats the {calendar.period} {calendar.label(int(places[row]))}.",
            f'Add "by={short(bracketed(by))}" to forecast each group, or "per={per}" to add the {source.line}s up.'
            if by
            else f'Add "per={per}" to add the {source.line}s up, or name the columns of each series in "by=".',
        )
    if is_uneven:
        raise InputError(
            f"The times in {short(calendar.column.name)} are not evenly spaced.",
            f'Add "per=month" or "per=week" to add the {source.line}s up, or "time=rows" if each is one period.',
        )


def open_periods(calendar: Calendar, known: Ints, places: Ints) -> Mask:
    """Which of `places` fall on a day of the week, or an hour, that has had rows lately. `known` is those with rows."""
    is_open = np.ones(1, bool) if calendar.adds_up else calendar.step.opening(known)
    return np.asarray(is_open[places % len(is_open)])
