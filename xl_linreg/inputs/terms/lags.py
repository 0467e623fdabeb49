"""Transforms that look back in time: what they share, and the value some rows earlier."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.terms.arguments import number_after_comma
from xl_linreg.inputs.terms.names import Names
from xl_linreg.inputs.terms.numeric import log_or_nan, shifted
from xl_linreg.inputs.terms.transform import NumericTransform, gaps_in, is_flag
from xl_linreg.inputs.time.index import Timeline
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import counted, figure, quoted, short


@dataclass(frozen=True)
class SeriesTransform(NumericTransform):
    """It runs along the sample's timeline, and new cases are the periods that follow."""

    shift_in_log: float | None = None
    """The term is ln(value + this). None for the value itself."""
    history: tuple[float, ...] = field(default=(), compare=False)
    """All that the first new cases need from the end of the data."""

    uses_other_rows = True

    @property
    def call(self) -> str:
        """Its name without any log."""
        raise NotImplementedError

    def along(self, values: Floats, positions: Ints) -> Floats:
        """For series that lie end to end, where `positions` counts periods from 0 in each."""
        raise NotImplementedError

    def ending(self, values: Floats, positions: Ints) -> Floats:
        """A short series after which `along` goes on as it would after this one."""
        raise NotImplementedError

    def series(self, column: Numbers) -> Floats:
        return column.values

    def history_of(self, sample: Sample) -> Floats:
        """What it runs along: a fresh array, in the order of the timeline."""
        return self.series(self.numbers_in(sample))[timeline_of(sample).rows]

    @property
    def name(self) -> str:
        return self.call if self.shift_in_log is None else f"ln({shifted(self.call, self.shift_in_log)})"

    def log_of(self, shift: float) -> NumericTransform | None:
        return replace(self, shift_in_log=shift) if self.shift_in_log is None else None

    def finished(self, values: Floats) -> Floats:
        """With the log taken, if it has one."""
        return values if self.shift_in_log is None else log_or_nan(values + self.shift_in_log)

    def before_log(self, sample: Sample) -> Floats:
        """For every row of the sheet."""
        timeline, values = timeline_of(sample), np.full(len(sample.all_y.values), np.nan)
        values[timeline.rows] = self.along(self.history_of(sample), timeline.positions)
        return values

    def unknown_rows(self, sample: Sample) -> Mask:
        """The rows of the sheet for which it has no value, though their own cells may be filled."""
        return np.isnan(self.before_log(sample))

    def learn(self, sample: Sample) -> Self:
        if self.shift_in_log is not None:
            values = sample.take(self.before_log(sample))
            if (wrong := values + self.shift_in_log <= 0).any():
                row = int(wrong.argmax())
                raise InputError(
                    f"In {sample.name_rows([sample.sheet_rows(row)])}, {short(self.call)} is {figure(values[row])}, "
                    f"and its log needs a number above {figure(-self.shift_in_log)}.",
                    f"Correct {short(self.heading)}, or add a number, as in ln({short(self.call)} + 1).",
                    NUM,
                )
        ending = self.ending(self.history_of(sample), timeline_of(sample).positions)
        return replace(self, history=tuple(ending.tolist()))

    def in_sample(self, sample: Sample) -> Floats:
        return self.finished(sample.take(self.before_log(sample)))

    @property
    def build_up(self) -> float:
        """What it holds, before any log, when its column has long been 1."""
        return 1.0

    def after_long_at(self, level: float) -> Self:
        held = 0.0 if self.marks_gaps or self.is_nuisance else level * self.build_up
        return replace(self, history=(held,) * max(self.delay, 1))

    def steady(self, levels: Numbers) -> Floats:
        return self.finished(levels.values * self.build_up)

    def levels_in(self, sample: Sample) -> Floats:
        return np.asarray(sample.take(self.before_log(sample)) / self.build_up)

    def is_flag(self, sample: Sample) -> bool:
        values = self.in_sample(sample)
        return is_flag(values[self.gap_marker().in_sample(sample) == 0] if self.delay else values)

    def apply(self, column: Numbers) -> Floats:
        values = np.concatenate([self.history, self.series(column)])
        return self.finished(self.along(values, np.arange(len(values)))[len(self.history) :])


def timeline_of(sample: Sample) -> Timeline:
    assert sample.timeline is not None
    return sample.timeline


@dataclass(frozen=True)
class Lag(SeriesTransform):
    """`lag(Spend, 2)`: the value two periods earlier. It may be of y."""

    delay: int = 1
    driver_of_y: str = field(default="", compare=False)
    """For a lag of y: its name as a driver, since y's own heading would read as if y drove itself."""

    keyword = "lag"

    @classmethod
    def parse(cls, inside: str, names: Names) -> "Lag":
        column, heading, argument = names.column_and_argument(inside, may_be_y=True)
        periods = number_after_comma(argument) if argument.strip() else 1.0
        if not (periods >= 1 and periods.is_integer()):
            name = short(bracketed(heading))
            raise InputError(
                f"A lag is a whole number of rows back, 1 or more, not {quoted(argument)}.",
                f"Write it as in lag({name}, 2). For several, write lag({name}, 1) + lag({name}, 2).",
            )
        earlier = f"Earlier {heading}"
        driver_of_y = f"lag({heading})" if names.is_heading(earlier) else earlier
        return cls(column, heading, delay=int(periods), driver_of_y=driver_of_y)

    @property
    def driver(self) -> str:
        return self.driver_of_y if self.reads_y else self.heading

    @property
    def call(self) -> str:
        return f"lag({self.heading}, {label(float(self.delay))})"

    def along(self, values: Floats, positions: Ints) -> Floats:
        periods = positions + np.cumsum(positions == 0) * (positions.max(initial=0) + 1)
        earlier = np.searchsorted(periods, periods - self.delay)
        return np.where((positions >= self.delay) & (periods - periods[earlier] == self.delay), values[earlier], np.nan)

    def ending(self, values: Floats, positions: Ints) -> Floats:
        ahead = positions[-1] + np.arange(1, self.delay + 1)
        return self.along(np.append(values, np.zeros(self.delay)), np.append(positions, ahead))[len(values) :]

    def apply_to_each(self, column: Numbers) -> Floats:
        return self.finished(np.full(len(column.values), self.history[0]))

    def unknown_rows(self, sample: Sample) -> Mask:
        positions = timeline_of(sample).positions
        longest = min(int(positions.max(initial=-1)) + 1, len(positions))
        if self.delay >= longest:
            whole = "the data" if sample.groups is None else "the longest group"
            raise InputError(
                f"{short(self.call)} looks back beyond the start: {whole} has {counted(longest, sample.sheet.y.line)}.",
                "Use a shorter lag, or add earlier data.",
                NUM,
            )
        return super().unknown_rows(sample)

    def gap_marker(self) -> NumericTransform:
        return LaggedGapMarker(self.column, self.heading, delay=self.delay)


class LaggedGapMarker(Lag):
    marks_gaps = True

    @property
    def name(self) -> str:
        return f"{self.call}: missing"

    def series(self, column: Numbers) -> Floats:
        return gaps_in(column)
