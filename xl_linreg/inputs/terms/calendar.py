"""Transforms of a date: the trend in months, and the month, quarter or weekday as a category."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.terms.date_formulas import REAL_DATES, DateFormula
from xl_linreg.inputs.terms.transform import CategoricalTransform, NumericTransform, Transform
from xl_linreg.inputs.time.step import months_of
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Categories, Numbers
from xl_linreg.inputs.values.dates import calendar_days
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import short

_ANY_DAY = (-600_000, 2_958_466)
# Month numbers and years would pass for days before 1909.
_LIKELY_DAYS = (3_000, 110_000)


def are_dates(days: Floats, stored_as_dates: bool) -> Mask:
    first, last = _ANY_DAY if stored_as_dates else _LIKELY_DAYS
    return (days >= first) & (days < last)


def dates_used(transform: Transform, sample: Sample, instead: str) -> Floats:
    """The column in the rows used. `instead` is the term to suggest if they are not dates."""
    column = transform.numbers_in(sample)
    values: Floats = sample.take(column.values)
    if (wrong := ~are_dates(values, column.dates)).any():
        row = int(wrong.argmax())
        place = column.source.place(sample.sheet_rows(row))
        raise InputError(
            f"{place} is {label(values[row])}, but {transform.keyword}() needs a date.",
            f"Enter real dates, or write {instead} to use the numbers as they are.",
        )
    return values


@dataclass(frozen=True)
class Trend(NumericTransform):
    """Calendar months since the first date."""

    first_month: int = 0
    """Counted from January 1970."""
    dates: DateFormula = REAL_DATES

    keyword = "trend"
    read_as = "dates"

    def learn(self, sample: Sample) -> "Trend":
        dates = dates_used(self, sample, short(bracketed(self.heading)))
        first_month = int(months_of(dates.min()))
        return replace(self, first_month=first_month, dates=DateFormula.of(self.numbers_in(sample)))

    def apply(self, column: Numbers) -> Floats:
        return np.where(are_dates(column.values, column.dates), months_of(column.values) - self.first_month, np.nan)

    def formula(self, cell: str) -> str:
        year, month = divmod(self.first_month, 12)
        date = self.dates.date(cell)
        return f"((YEAR({date})-{1970 + year})*12+MONTH({date})-{month + 1})"

    def usable_formula(self, cell: str) -> str:
        return self.dates.is_date(cell)


@dataclass(frozen=True)
class Season(CategoricalTransform):
    """A category for each period of a cycle, in calendar order. Its keys are places in the cycle."""

    dates: DateFormula = REAL_DATES

    read_as = "dates"
    periods: ClassVar[Sequence[str]]
    period_formula: ClassVar[str]
    """The place in the cycle, from 1, of the date in {}."""

    def places(self, serials: Floats) -> Ints:
        return months_of(serials) % 12 * len(self.periods) // 12

    def learn(self, sample: Sample) -> "Season":
        dates = dates_used(self, sample, f"category({short(bracketed(self.heading))})")
        present = tuple(np.flatnonzero(np.bincount(self.places(dates))).tolist())
        labels = tuple(self.periods[at] for at in present)
        return replace(self, keys=present, labels=labels, dates=DateFormula.of(self.numbers_in(sample)))

    def _classify(self, column: Numbers | Categories) -> tuple[Sequence[int], Ints]:
        assert isinstance(column, Numbers)
        places = np.where(are_dates(column.values, column.dates), self.places(column.values), -1)
        return range(len(self.periods)), places

    def formula(self, category: int, cell: str) -> str:
        return f"{self.period_formula.format(self.dates.date(cell))}={self.keys[category] + 1}"

    def usable_formula(self, cell: str) -> str:
        if len(self.keys) == len(self.periods):
            return self.dates.is_date(cell)
        places = ",".join(str(key + 1) for key in self.keys)
        if self.dates != REAL_DATES:  # the date's formula is long, so it is written once
            place = self.period_formula.format(self.dates.date(cell))
            return f"{self.dates.is_date(cell)},ISNUMBER(MATCH({place},{{{places}}},0))"
        return f"IF(ISNUMBER({cell}),{super().usable_formula(cell)},FALSE)"


class Month(Season):
    keyword = "month"
    periods = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
    period_formula = "MONTH({})"


class Quarter(Season):
    keyword = "quarter"
    periods = ("Q1", "Q2", "Q3", "Q4")
    period_formula = "INT((MONTH({})+2)/3)"


class Weekday(Season):
    keyword = "weekday"
    periods = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
    period_formula = "WEEKDAY({},2)"

    def places(self, serials: Floats) -> Ints:
        return np.asarray((calendar_days(serials).astype(np.intp) + 3) % 7)  # 1970 began on a Thursday
