"""A column that numbers or names the periods without dating them, and whether the rows follow it.

    Year  Month  Sales          Week  Store  Sales
    2024  Jan    120            1     North  80
    2023  Dec    140            1     South  95
    2023  Nov    110            2     North  84

The first sheet runs newest first, and the second is not one series. Such a column starts again each year, so it cannot
sort the rows as dates can. It can only confirm their order, reverse it, or show that something is amiss.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.dates import MONTHS
from xl_linreg.model.arrays import Floats, Ints, Mask


class _Unit(NamedTuple):
    name: str
    headings: str
    cycles: tuple[int, ...]
    """The counts after which it may start again."""
    longest_skip: int = 1
    """In usual steps, as it starts again: a night, a long weekend or a holiday. 1 for a unit that may never skip."""


_UNITS = (  # the shortest first
    _Unit("hour", "hour|hr", (24,), 23),
    _Unit("day", "day|weekday|dow", (5, 7, 28, 29, 30, 31, 365, 366), 4),
    _Unit("week", "week|wk|woche|kw|semaine|semana", (4, 5, 52, 53), 3),
    _Unit("month", "month|mon?|mn?th|monat|mois|mes", (12,)),
    _Unit("quarter", "quarter|qtr|quartal|trimestre", (4,)),
    _Unit("period", "period|half|semester", (2, 3, 4, 12, 13)),
    _Unit("year", "year|yr|fy", (100,)),
    _Unit("time", "time|t|wave|round|visit", (), 2),
)
_HEADING = r"((fiscal|iso|calendar)[ _]?)?({})([ _]?(no\.?|nr|num|number|name|#|of[ _]?\w+))?"
_NUMBERED = re.compile(r"(?:[qwpmh]|wk|week|day|month|quarter|period)? ?([0-9]{1,4})")


class PeriodCount(NamedTuple):
    source: Source
    unit: _Unit
    values: Floats
    """For each row of the sheet. NaN where the cell is no count."""

    def breaks(self, earlier: Ints, later: Ints, may_repeat: bool = False) -> Mask:
        """For pairs of neighbouring rows: where the later is not the next period. A blank breaks nothing."""
        before, after = self.values[earlier], self.values[later]
        steps = after - before
        usual = float(steps[steps > 0].min()) if (steps > 0).any() else 1.0
        longest = usual * self.unit.longest_skip
        starts_again = np.zeros(len(steps), bool)
        for cycle in self.unit.cycles:
            starts_again |= (steps < 0) & (before <= cycle) & (steps + cycle > 0) & (steps + cycle <= longest)
        goes_on = (steps > 0) & (self.unit.longest_skip > 1 or may_repeat or steps == usual)
        return np.asarray(~(goes_on | starts_again | np.isnan(steps) | ((steps == 0) & may_repeat)))

    def periods_between(self, earlier: Ints, later: Ints) -> Floats:
        """For neighbours with no break. A week may be missing, but the days and hours that are skipped are closed."""
        steps = self.values[later] - self.values[earlier]
        if self.unit.name != "week" or not (steps > 0).any():
            return np.ones(len(steps))
        cycles = np.array([*self.unit.cycles, 0])[np.searchsorted(self.unit.cycles, self.values[earlier])]
        return np.asarray(np.fmax(np.round((steps + cycles * (steps < 0)) / steps[steps > 0].min()), 1))

    def runs_from(self, earlier: Ints, later: Ints) -> bool:
        """Between these neighbours most of its steps are up, and it never goes back."""
        steps = self.values[later] - self.values[earlier]
        return bool((steps > 0).sum() > (steps < 0).sum() and not self.breaks(earlier, later, may_repeat=True).any())


def shortest_period(sheet: Sheet) -> PeriodCount | None:
    """The longer periods repeat beside it, so only this one says anything about neighbouring rows."""
    if (count := _first_count(sheet, _UNITS)) is None:
        return None
    is_calendar_year = count.unit.name == "year" and not (count.values < 100).any()  # it dates its rows, unlike 97
    is_time_taken = not count.unit.cycles and not _mostly_one_way(count.values)
    return None if is_calendar_year or is_time_taken else count


def is_period(source: Source) -> bool:
    return any(re.fullmatch(_HEADING.format(unit.headings), source.name, re.IGNORECASE) for unit in _UNITS)


def months_or_quarters(sheet: Sheet) -> PeriodCount | None:
    return _first_count(sheet, [unit for unit in _UNITS if unit.name in ("month", "quarter")])


def _first_count(sheet: Sheet, units: Sequence[_Unit]) -> PeriodCount | None:
    for unit in units:
        heading = re.compile(_HEADING.format(unit.headings), re.IGNORECASE)
        for at, source in enumerate(sheet.x):
            if at != sheet.y_column and heading.fullmatch(source.name):
                return PeriodCount(source, unit, _counts(source))
    return None


def _mostly_one_way(values: Floats) -> bool:
    rises, falls = (np.diff(values) > 0).sum(), (np.diff(values) < 0).sum()
    return bool(max(rises, falls) >= 3 * min(rises, falls))


def counts_in(source: Source) -> Floats:
    column = source.column
    if column.codes is None:
        return column.numbers
    named = np.array([*(_count_in(label(cell).strip().lower()) for cell in column.others), np.nan])[column.codes]
    return np.where(np.isnan(column.numbers), named, column.numbers)


def _counts(source: Source) -> Floats:
    values = counts_in(source)
    known = values[~np.isnan(values)]
    are_counts = np.isfinite(known).all() and (known % 1 == 0).all() and len(np.unique(known)) > 1
    return values if are_counts else np.full(len(values), np.nan)


def _count_in(text: str) -> float:
    """As in "Q3", "Week 12" or "Mar"."""
    return float(found[1]) if (found := _NUMBERED.fullmatch(text)) else float(MONTHS.get(text, np.nan))
