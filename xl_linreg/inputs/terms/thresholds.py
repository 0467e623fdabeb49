"""Transforms at a threshold: a kink changes the slope there, and a step changes the level."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.sample import ColumnRequest, Sample
from xl_linreg.inputs.terms.arguments import number_after_comma, typed_date
from xl_linreg.inputs.terms.calendar import dates_used
from xl_linreg.inputs.terms.date_formulas import REAL_DATES, DateFormula
from xl_linreg.inputs.terms.names import Names
from xl_linreg.inputs.terms.numeric import AsItIs, log_or_nan, signed
from xl_linreg.inputs.terms.searchable import Searchable
from xl_linreg.inputs.terms.transform import NumericTransform, Transform
from xl_linreg.inputs.time.step import is_serial_day
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.inputs.values.dates import from_serial_day, numbered_periods
from xl_linreg.inputs.values.suspects import refuse_periods_as_numbers
from xl_linreg.model.arrays import Floats
from xl_linreg.model.inference.profile import Candidates
from xl_linreg.wording import figure, quoted, short


@dataclass(frozen=True)
class Threshold(Searchable):
    at: float = 0.0
    is_date: bool = False
    dates: DateFormula = REAL_DATES

    may_be_highest: ClassVar[bool] = False
    """Rows at the threshold itself are enough to measure it."""

    @classmethod
    def parse(cls, inside: str, names: Names) -> Self:
        column, heading, argument = names.column_and_argument(inside)
        if not argument.strip():
            return cls(column, heading, lacks_number=True)
        if not math.isnan(day := typed_date(argument)):
            return cls(column, heading, day, is_date=True)
        if math.isnan(at := number_after_comma(argument)):
            example = f"{cls.keyword}({short(bracketed(heading))}, "
            raise InputError(
                f"{cls.keyword}() needs one number or date after the column, not {quoted(argument)}.",
                f"Write it as in {example}8) or {example}2025-07-01). For several, put + between them.",
            )
        return cls(column, heading, at)

    @property
    def request(self) -> ColumnRequest:
        return ColumnRequest(self.column, "dates" if self.is_date else "numbers")

    @property
    def breakpoints(self) -> tuple[float, ...]:
        return (self.at,)

    @property
    def number(self) -> float:
        return self.at

    def candidates(self, sample: Sample) -> Candidates:
        """A fortieth of the rows, and at least two, must lie on each side."""
        values = np.sort(sample.take(self.numbers_in(sample).values))
        margin = max(2, len(values) // 40)
        inner = values[margin : len(values) - margin + self.may_be_highest]
        inner = inner[(inner > values[0]) & ((inner < values[-1]) | self.may_be_highest)]
        if not len(inner):
            raise InputError(
                f"{short(self.heading)} has too few different values to find a {self.keyword} among them.",
                f"Add data, or use {short(bracketed(self.heading))} as it is.",
                NUM,
            )
        return self._candidates(inner, self._holds_dates(sample))

    def _candidates(self, values: Floats, are_dates: bool) -> Candidates:
        raise NotImplementedError

    def _holds_dates(self, sample: Sample) -> bool:
        column, time = self.numbers_in(sample), sample.time_index
        return column.dates or column.periods or (time.name == self.heading and time.dates)

    def with_number(self, number: float, sample: Sample) -> Self:
        return replace(self, at=number, is_date=self._holds_dates(sample), lacks_number=False)

    def written(self, value: float) -> str:
        return label(from_serial_day(value) if self.is_date else value)

    def learn(self, sample: Sample) -> Self:
        column = self.numbers_in(sample)
        learnt = replace(self, dates=DateFormula.of(column)) if self.column in sample.calendar_columns else self
        if column.periods and not math.isnan(start := float(numbered_periods(np.array([self.at]))[0])):
            learnt = replace(learnt, at=start, is_date=True)
        if learnt.is_date:
            dates_used(self, sample, f"a number in {self.keyword}()")
        values = sample.take(column.values)
        lowest, highest = float(values.min()), float(values.max())
        if not (lowest < learnt.at < highest or (self.may_be_highest and lowest < learnt.at == highest)):
            as_dates = learnt.is_date or (column.dates and is_serial_day(lowest) and is_serial_day(highest))
            first, last = (label(from_serial_day(each)) if as_dates else figure(each, 6) for each in (lowest, highest))
            raise InputError(
                f"A {self.keyword} at {learnt.written(learnt.at)} needs data on both sides, but {short(self.heading)} "
                f"runs from {first} to {last}.",
                f"Choose a {'date' if as_dates else 'value'} between those.",
                NUM,
            )
        return learnt

    def usable_formula(self, cell: str) -> str:
        return self.dates.is_date(cell) if self.is_date else super().usable_formula(cell)


@dataclass(frozen=True)
class Kink(Threshold):
    """max(x − at, 0). Beside x itself, its coefficient is the change in the slope."""

    is_logged: bool = False
    """The line that bends is on ln x."""

    keyword = statistic = "kink"

    def _candidates(self, values: Floats, are_dates: bool) -> Candidates:
        """Five digits of their range, or whole days."""
        decimals = 0 if are_dates else 4 - math.floor(math.log10(np.ptp(values) or abs(values[0]) or 1.0))

        def nearest(places: Floats) -> Floats:
            return np.asarray(np.clip([round(place, decimals) for place in places.tolist()], values[0], values[-1]))

        return Candidates(np.unique(nearest(np.quantile(values, np.linspace(0, 1, 33)))), nearest)

    @property
    def name(self) -> str:
        return f"{f'ln({self.heading})' if self.is_logged else self.heading} above {self.written(self.at)}"

    def learn(self, sample: Sample) -> Self:
        refuse_periods_as_numbers(self.numbers_in(sample), sample.set_aside)
        return super().learn(sample)

    def parts(self) -> tuple[Transform, ...]:
        return AsItIs(self.column, self.heading), self

    def as_if(self, number: float, variables: Mapping[str, Floats]) -> Floats:
        if self.is_logged:
            return np.maximum(variables[f"ln({self.heading})"] - math.log(number), 0.0)
        return np.maximum(variables[self.heading] - number, 0.0)

    def log_of(self, shift: float) -> NumericTransform:
        return replace(self, is_logged=True)

    def apply(self, column: Numbers) -> Floats:
        return np.maximum(log_or_nan(column.values / self.at) if self.is_logged else column.values - self.at, 0.0)

    def formula(self, cell: str) -> str:
        value = self.dates.date(cell)
        return f"MAX(LN({value}/{label(self.at).upper()}),0)" if self.is_logged else f"MAX({value}{signed(-self.at)},0)"


class Step(Threshold):
    """1 from the threshold on, and 0 before it."""

    keyword = statistic = "step"
    may_be_highest = True

    def _candidates(self, values: Floats, are_dates: bool) -> Candidates:
        """The first value of the new level."""
        grid = np.unique(np.quantile(values, np.linspace(0, 1, 100), method="nearest"))
        return Candidates(grid, lambda places: values[np.searchsorted(values, places, "right") - 1], is_smooth=False)

    @property
    def name(self) -> str:
        return f"{self.heading} from {self.written(self.at)}"

    def is_flag(self, sample: Sample) -> bool:
        return True

    @property
    def breakpoints(self) -> tuple[float, ...]:
        """Excel compares at 15 digits, so for the user 0.7 + 0.1 has reached 0.8."""
        return (self.at - 1e-15 * abs(self.at),)

    def apply(self, column: Numbers) -> Floats:
        return np.where(np.isnan(column.values), np.nan, column.values >= self.breakpoints[0])

    def formula(self, cell: str) -> str:
        return f"({self.dates.date(cell)}>={label(self.at).upper()})"
