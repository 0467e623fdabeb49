"""An effect that lingers: the carry-over of all earlier rows, or geometric adstock."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.terms.arguments import number_after_comma
from xl_linreg.inputs.terms.lags import SeriesTransform, timeline_of
from xl_linreg.inputs.terms.transform import Names
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import quoted, short


@dataclass(frozen=True)
class Carryover(SeriesTransform):
    """`carryover(TV, 0.5)`, or geometric adstock: cₜ = xₜ + rate × cₜ₋₁, starting from 0."""

    rate: float = 0.0

    keyword = "carryover"

    @classmethod
    def parse(cls, inside: str, names: Names) -> "Carryover":
        text, argument = names.column_and_argument(inside)
        column, heading = names.column(text)
        if not 0 <= (rate := number_after_comma(argument)) < 1:
            given = f", not {quoted(argument)}" if argument.strip() else ""
            raise InputError(
                f"carryover() needs the share that lasts into the next row, from 0 to below 1{given}.",
                f"Write it as in carryover({short(bracketed(heading))}, 0.5). LINCOMPARE can try several shares.",
            )
        return cls(column, heading, rate=rate)

    @property
    def call(self) -> str:
        return f"carryover({self.heading}, {label(self.rate)})"

    @property
    def subject(self) -> str:
        return f"{short(self.heading)} with its carry-over"

    def along(self, values: Floats, positions: Ints) -> Floats:
        """A prefix scan (Hillis and Steele, 1986): each pass doubles the number of earlier rows that a sum holds."""
        started = _has_started(values, positions)
        sums, reach = np.where(started, values, 0.0), 1
        while reach <= positions.max(initial=0):
            sums[reach:] += np.where(positions[reach:] >= reach, self.rate**reach * sums[:-reach], 0.0)
            reach *= 2
        return np.where(started, sums, np.nan)

    def ending(self, values: Floats, positions: Ints) -> Floats:
        return self.along(values, positions)[-1:]

    def apply_to_each(self, column: Numbers) -> Floats:
        return self.finished(column.values + self.rate * self.history[0])

    def after_long_at(self, level: float) -> Self:
        return replace(self, history=(level / (1 - self.rate),))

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


def _has_started(values: Floats, positions: Ints) -> Mask:
    """The rows from the first value of each series on."""
    rows = np.arange(len(values))
    latest_value = np.maximum.accumulate(np.where(np.isnan(values), -1, rows))
    return np.asarray(latest_value >= rows - positions)
