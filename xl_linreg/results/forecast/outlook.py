"""A table's forecasts as data, for LINFORECAST's views and for reports."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NA, NUM, InputError
from xl_linreg.inputs.forecast.rows import PlacedTable, place_rows
from xl_linreg.inputs.forecast.series import Group, read_groups
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.values.cells import label
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.forecasting import BackTest, Forecast, Series, back_test, cost, forecast_all, total_of_all
from xl_linreg.model.forecasting.back_testing import MOST_ORIGINS
from xl_linreg.model.work import Budget
from xl_linreg.wording import counted, quoted


class Total(NamedTuple):
    value: float
    lower: float
    upper: float
    earlier: float
    """The sum of as many periods a year earlier. NaN if one is unknown."""


class Comparison(NamedTuple):
    """What a period is compared with: the same one a year earlier or, in a short daily series, a week earlier."""

    periods: int
    name: str
    """As in "year"."""


@dataclass(frozen=True)
class Outlook:
    """One group's forecast. Its arrays follow `group.wanted`, with NaN for a closed day."""

    group: Group
    forecast: Forecast
    level: float
    comparison: Comparison

    @property
    def places(self) -> Ints:
        """The periods that are forecast, in order and once each."""
        return self.group.last + self.forecast.series.steps

    @cached_property
    def figures(self) -> Floats:
        """Rows of the forecast, and the lower and upper ends of its range."""
        at = np.minimum(np.searchsorted(self.places, self.group.wanted), len(self.places) - 1)
        figures = np.array([self.forecast.mean, *self.forecast.interval(self.level)])
        return np.where(self.places[at] == self.group.wanted, figures[:, at], np.nan)

    @property
    def total(self) -> Total:
        return Total(*self.forecast.total(self.level), float(self.earlier(self.places, self.turns).sum()))

    @property
    def turns(self) -> int:
        """How many years back one must go for every period of the forecast to have a figure."""
        return math.ceil(int(self.forecast.series.steps.max()) / self.comparison.periods)

    def earlier(self, places: Ints, turns: int = 1) -> Floats:
        """The actual values so many years before. An unfinished period is no figure to compare with."""
        actual = self.group.actual[: len(self.group.actual) - self.forecast.unfinished]
        at = places - turns * self.comparison.periods - self.group.first
        return np.where((at >= 0) & (at < len(actual)), actual.take(at, mode="clip"), np.nan)

    @property
    def outliers(self) -> Ints:
        """The periods that were too odd to be fitted, but for the last."""
        return self.group.first + np.flatnonzero((self.forecast.set_aside & ~np.isnan(self.group.actual))[:-1])


class Outlooks:
    """Raises InputError for a table that cannot be read, or for a lone series that cannot be forecast."""

    def __init__(self, sheet: Sheet, ahead: object, options: Options) -> None:
        self.options, self.table = options, place_rows(sheet, options)
        self.terms, self.groups = read_groups(self.table, ahead, options)
        self.calendar, self.comparison = self.table.calendar, _comparison(self.table)
        self._series = [each.series for each in self.groups if isinstance(each.series, Series)]
        if not self._series and isinstance(error := self.groups[0].series, InputError):
            raise error
        self._require_time(2 + MOST_ORIGINS if options.view in ("accuracy", "summary") else 1)
        found = iter(forecast_all(self._series))
        self.each: list[Outlook | InputError] = [
            group.series
            if isinstance(group.series, InputError)
            else Outlook(group, next(found), options.level, self.comparison)
            for group in self.groups
        ]
        """For each of `groups`: its forecast, or the reason that it has none."""
        self.outlooks = [each for each in self.each if isinstance(each, Outlook)]

    @cached_property
    def back_tests(self) -> list[BackTest | None]:
        """For each of `groups`. None where it is too short, or has no forecast."""
        found = iter(back_test(self._series, self.comparison.periods, self.options.level))
        return [next(found) if isinstance(each, Outlook) else None for each in self.each]

    @cached_property
    def total(self) -> Total | InputError:
        """Of all groups, which may move together."""
        latest = max(self.outlooks, key=lambda each: (each.group.last, len(each.places)))
        for group, each in zip(self.groups, self.each):
            name = quoted(group_name(group))
            if not isinstance(each, Outlook):
                return InputError(f"There is no total, because {name} has no forecast.", "Leave it out.", NA)
            if group.last != latest.group.last or not np.isin(each.places, latest.places).all():
                last, period = self.calendar.label(group.last), self.calendar.period
                problem = f"ends with {last}" if group.last != latest.group.last else f"is forecast for other {period}s"
                fix = f'Add "per={period}" if a {period} with no row is 0.' if self.calendar.step.dates else ""
                return InputError(f"There is no total, because {name} {problem}.", fix, NA)
        forecasts = [latest.forecast, *(each.forecast for each in self.outlooks if each is not latest)]
        return Total(*total_of_all(forecasts, self.options.level), sum(each.total.earlier for each in self.outlooks))

    def _require_time(self, fits: int) -> None:
        if fits * sum(map(cost, self._series)) > Budget().left:
            periods = counted(max(len(each.values) for each in self._series), self.calendar.period)
            raise InputError(
                f"Forecasting {len(self._series):,} series of up to {periods} would take over half a minute, "
                "or too much memory.",
                "Give fewer groups or less history, or use longer periods with per=.",
                NUM,
            )


def group_name(group: Group) -> str:
    return ", ".join(map(label, group.cells))


def _comparison(table: PlacedTable) -> Comparison:
    """The longest cycle that the data has gone round. A year of days is 52 weeks, so that weekdays line up."""
    calendar, length = table.calendar, int(np.ptp(table.known.places)) + 1
    step = calendar.step
    if step.unit == "day":
        cycles = [Comparison(round(days / step.size), name) for name, days in (("day", 1), ("week", 7), ("year", 364))]
        cycles = [each for each in cycles if each.periods > 1] or [Comparison(1, calendar.period)]
        return next((each for each in reversed(cycles) if each.periods + 3 <= length), cycles[0])
    if step.unit == "month" or calendar.period in ("year", "quarter", "month", "week"):
        return Comparison(round(max(step.cycles or calendar.cycles or (1,))), "year")
    return Comparison(round(calendar.cycles[-1]), "cycle") if calendar.cycles else Comparison(1, calendar.period)
