"""An effect that lingers: the carry-over of all earlier rows (geometric adstock), and its opening stock."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.terms.arguments import number_after_comma
from xl_linreg.inputs.terms.lags import SeriesTransform, timeline_of
from xl_linreg.inputs.terms.names import Names
from xl_linreg.inputs.terms.searchable import Searchable
from xl_linreg.inputs.terms.transform import NumericTransform
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.inference.profile import Candidates
from xl_linreg.wording import quoted, short


@dataclass(frozen=True)
class Carryover(SeriesTransform, Searchable):
    """`carryover(TV, 0.5)`: cₜ = xₜ + rate × cₜ₋₁.

    A stock S from before the data adds S × rateᵗ to cₜ. Where the model is linear in c, that is just one more term,
    `OpeningStock`. Under a log, a power or a product, `opening_stock.py` also puts an estimate of S inside c.
    """

    rate: float = 0.0
    stocks: tuple[float, ...] = field(default=(), compare=False)
    """The S inside c, for each series in turn. Empty for 0."""

    keyword = "carryover"
    statistic = "decay"

    @classmethod
    def parse(cls, inside: str, names: Names) -> "Carryover":
        column, heading, argument = names.column_and_argument(inside)
        if not argument.strip():
            return cls(column, heading, lacks_number=True)
        if not 0 <= (rate := number_after_comma(argument)) < 1:
            raise InputError(
                f"carryover() needs the share that lasts into the next row, from 0 to below 1, not {quoted(argument)}.",
                f"Write it as in carryover({short(bracketed(heading))}, 0.5), or give no number to have it estimated.",
            )
        return cls(column, heading, rate=rate)

    @property
    def call(self) -> str:
        return f"carryover({self.heading}, {label(self.rate)})"

    @property
    def number(self) -> float:
        return self.rate

    def candidates(self, sample: Sample) -> Candidates:
        return Candidates(np.linspace(0.01, 0.99, 15).round(4), lambda rates: rates.round(4))

    def with_number(self, number: float, sample: Sample) -> Self:
        return replace(self, rate=number, stocks=(), lacks_number=False)

    def as_if(self, number: float, variables: Mapping[str, Floats]) -> Floats:
        """It is exact for steady spending, which builds up to x/(1 − rate)."""
        values = variables[self.name]
        stock = values if self.shift_in_log is None else np.exp(values) - self.shift_in_log
        return self.finished(stock * (1 - self.rate) / (1 - number))

    def nuisance_terms(self) -> tuple[NumericTransform, ...]:
        logged = None if self.shift_in_log is None else self
        return (OpeningStock(self.column, self.heading, rate=self.rate, logged=logged),) if self.rate else ()

    def along(self, values: Floats, positions: Ints) -> Floats:
        """A prefix scan (Hillis and Steele, 1986): each pass doubles the number of earlier rows that a sum holds."""
        started = _has_started(values, positions)
        sums, reach = np.where(started, values, 0.0), 1
        while reach <= positions.max(initial=0):
            sums[reach:] += np.where(positions[reach:] >= reach, self.rate**reach * sums[:-reach], 0.0)
            reach *= 2
        return np.where(started, sums, np.nan)

    def history_of(self, sample: Sample) -> Floats:
        """What is left of the stock arrives with the first value of each series."""
        values, positions = super().history_of(sample), timeline_of(sample).positions
        started = _has_started(values, positions)
        first = np.flatnonzero(started & ((positions == 0) | ~np.roll(started, 1)))
        values[first] += self.rate * self._stocks(np.cumsum(positions == 0)[first] - 1)
        return values

    def _stocks(self, series: Ints) -> Floats:
        return np.array(self.stocks)[series] if self.stocks else np.zeros(len(series))

    def ending(self, values: Floats, positions: Ints) -> Floats:
        return self.along(values, positions)[-1:]

    def apply_to_each(self, column: Numbers) -> Floats:
        return self.finished(self.series(column) + self.rate * self.history[0])

    @property
    def build_up(self) -> float:
        return 1 / (1 - self.rate)

    def unknown_rows(self, sample: Sample) -> Mask:
        timeline, column = timeline_of(sample), self.numbers_in(sample)
        values = column.values[timeline.rows]
        missing = np.isnan(values)
        if missing.any() and (gaps := missing & _has_started(values, timeline.positions)).any():
            raise InputError(
                f"{column.source.place(int(timeline.rows[gaps.argmax()]))} has no value, and every later "
                "carry-over depends on it.",
                'Type the value, or 0 if there was none. Or add "gaps=keep" to use the mean.',
            )
        unknown = np.ones(len(column.values), bool)
        unknown[timeline.rows] = missing
        return unknown


@dataclass(frozen=True)
class OpeningStock(Carryover):
    """What a stock of 1 from before the data adds to a carry-over: rateᵗ. Columns that fade at one rate share it."""

    logged: Carryover | None = None
    """For a carry-over under a log, to which it adds rateᵗ/cₜ."""

    is_nuisance = True

    @property
    def call(self) -> str:
        return f"Opening stock{f' of {self.heading}' if self.logged else ''} ({label(self.rate)})"

    @property
    def driver(self) -> str:
        return self.call

    def series(self, column: Numbers) -> Floats:
        return np.where(np.isnan(column.values), np.nan, 0.0)

    def _stocks(self, series: Ints) -> Floats:
        return np.ones(len(series))

    def in_sample(self, sample: Sample) -> Floats:
        return super().in_sample(sample) / (np.exp(self.logged.in_sample(sample)) if self.logged else 1.0)

    def apply(self, column: Numbers) -> Floats:
        return super().apply(column) / (np.exp(self.logged.apply(column)) if self.logged else 1.0)

    def apply_to_each(self, column: Numbers) -> Floats:
        return super().apply_to_each(column) / (np.exp(self.logged.apply_to_each(column)) if self.logged else 1.0)


def _has_started(values: Floats, positions: Ints) -> Mask:
    """The rows from the first value of each series on."""
    rows = np.arange(len(values))
    latest_value = np.maximum.accumulate(np.where(np.isnan(values), -1, rows))
    return np.asarray(latest_value >= rows - positions)
