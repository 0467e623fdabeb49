"""The columns of known_x that hold times.

Most hosts pass a date as a plain number, so a balance near 45,000 looks like one. Such numbers are times only under a
heading that is wholly a word for time.
"""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.layout.merged_labels import read_filled
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.time.period_counts import months_or_quarters
from xl_linreg.inputs.time.step import YEARS, Step, commonest
from xl_linreg.inputs.values.columns import as_times
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.inputs.values.dates import named_period, serial_days
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.wording import short

SERIAL_DAYS = (10_000, 73_000)  # from 1927 to 2099
_TIME_HEADING = re.compile(
    r"(.*[ _.])?(date|datum|fecha)|.*(?-i:[a-z]Date)|date[ _].*|dates|data|(date)?time([ _]?stamp)?|when|ds"
    r"|(day|week|month|quarter|period|year)([ _-]?(of|start\w*|begin\w*|commencing|end|ending|ended))?"
    r"|((fiscal|financial|calendar)[ _]?)?(year|yr)|fy|tag|woche|monat|jahr|jour|semaine|mois|ann[ée]e|semana|mes|año",
    re.IGNORECASE,
)


class TimeColumn(NamedTuple):
    source: Source
    values: Floats
    """For each row of the sheet. NaN where it has no time."""
    dates: bool
    """The times are serial days, and not years or other numbers."""
    at: int | None
    """Its place in known_x. None for Year beside Month or Quarter, where `source` is the latter."""
    is_sure: bool = True
    """False for plain numbers that are only of the size of dates or years, and spaced like them."""
    year: Source | None = None
    months_in_a_count: int = 1
    """1 for Month, and 3 for Quarter."""
    first_month: int = 0
    """Of a fiscal year, from 0 for January. The times take a year to be named after its end."""

    @property
    def name(self) -> str:
        return f"{self.year.name} and {self.source.name}" if self.year else self.source.name


def read_times(sheet: Sheet, at: int, options: Options, set_aside: Mask | None) -> TimeColumn:
    """A column that is known to hold times. Raises InputError for a cell that is none."""
    column = as_times(read_filled(sheet.x[at], options), set_aside)
    dates = column.dates or _all_within(of_data(column.values, set_aside), SERIAL_DAYS)
    return TimeColumn(column.source, column.values, dates, at, column.dates)


def of_data(values: Floats, set_aside: Mask | None) -> Floats:
    return values if set_aside is None else np.where(set_aside, np.nan, values)


def time_columns(sheet: Sheet, options: Options, set_aside: Mask | None) -> list[TimeColumn]:
    """The surest first: real dates, named serials, Year beside Month or Quarter, named years, and then the rest."""
    real, named, years, unsure = [], list[TimeColumn](), list[TimeColumn](), []
    for at in range(0 if sheet.x_omitted else len(sheet.x)):
        try:
            column = None if at == sheet.y_column else read_times(sheet, at, options, set_aside)
        except InputError:
            continue
        if column is None or not (column.dates or _all_within(of_data(column.values, set_aside), YEARS)):
            continue
        if column.is_sure:
            real.append(column)
        elif _TIME_HEADING.fullmatch(column.name):
            (named if column.dates else years).append(column._replace(is_sure=True))
        elif _are_spaced_like_times(of_data(column.values, set_aside), column.dates):
            unsure.append(column)
    paired = _with_months(years[0], sheet) if years else None
    return [*real, *named, *filter(None, [paired]), *years, *unsure]


def refuse_unreadable_times(sheet: Sheet, columns: list[int], options: Options, set_aside: Mask | None) -> None:
    """Where no column gives the time, one that was meant to must not be passed over for a slip in one cell."""
    for at in columns:
        if len(columns) == 1 or _TIME_HEADING.fullmatch(sheet.x[at].name) or sheet.x[at].column.dates:
            reading = read_column(sheet.x[at], options)
            texts = [cell for cell in reading.source.column.others if isinstance(cell, str)]
            if reading.doubt or (reading.values > YEARS[0]).any() or any(named_period(text) > 0 for text in texts):
                as_times(reading, set_aside)
            numbers = [list(map(int, re.findall(r"[0-9]{1,9}", text))) for text in texts]
            if len(numbers) > 2 and all(later < earlier for earlier, later in pairwise(numbers)):
                raise InputError(
                    f"{short(sheet.x[at].name)} seems to run newest first, but its labels cannot be read as times.",
                    'Write them as dates, years or periods such as 2027-01. Or add "time=rows" if the oldest is first.',
                )


def _all_within(numbers: Floats, bounds: tuple[int, int]) -> bool:
    return bool(len(numbers) and bounds[0] <= np.fmin.reduce(numbers) and np.fmax.reduce(numbers) <= bounds[1])


def _are_spaced_like_times(numbers: Floats, dates: bool) -> bool:
    step = Step.among(np.unique(numbers), dates)
    if dates:
        return step.follows_the_calendar and (step.regular or step.size == 1 or step.unit == "month")
    return step.size <= 1 or (step.size <= 10 and step.regular)


def _with_months(years: TimeColumn, sheet: Sheet) -> TimeColumn | None:
    if (found := months_or_quarters(sheet)) is None or (years.values % 1 > 0).any():
        return None
    length = 1 if found.unit.name == "month" else 3
    months = np.where((years.values >= YEARS[0]) & (years.values <= YEARS[1]), (found.values - 1) * length, np.nan)
    if not _all_within(months, (0, 11)):
        return None
    known = ~np.isnan(months)
    first = _first_month(years.values[known], months[known], length)
    values = from_years_and_months(years.values, months, first)
    return TimeColumn(found.source, values, True, None, True, years.source, length, first)


def from_years_and_months(years: Floats, months: Floats, first_month: int = 0) -> Floats:
    """The serial day on which each month starts. Months count from 0 for January."""
    since_1970 = 12 * (years - 1970 - (months >= (first_month or 12))) + months
    is_month = (np.abs(since_1970) < 1e5) & (months >= 0) & (months < 12)
    return np.where(
        is_month, serial_days(np.where(is_month, since_1970, 0).astype(int).astype("datetime64[M]")), np.nan
    )


def _first_month(years: Floats, months: Floats, length: int) -> int:
    """Where the rows run month by month, the one at which the year turns. Sorting would scramble a fiscal year."""
    for each_year, each_month in ((years, months), (years[::-1], months[::-1])):
        turns, moves = np.diff(each_year), np.diff(each_month)
        follows = moves % 12 == length
        if follows.sum() > 0.75 * np.count_nonzero((turns != 0) | (moves != 0)):
            if (follows & (turns == 1)).any():
                return int(commonest(each_month[1:][follows & (turns == 1)]))
            return int(each_month[0]) if (follows & (moves < 0) & (turns == 0)).any() else 0
    return 0
