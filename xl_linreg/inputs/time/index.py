"""The rows in time. Exports often come newest first, and may hold several series.

The time is the `time=` column; else a calendar term's column; else the surest column of times that runs one way within
each group. Else it is the sheet's order, from the bottom where repeated dates or a count such as Week only fall.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import Options, bracketed, unbracketed
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.time.columns import TimeColumn, of_data, read_times, time_columns
from xl_linreg.inputs.time.panels import Panel, possible_panels
from xl_linreg.inputs.time.period_counts import PeriodCount, is_period, shortest_period
from xl_linreg.inputs.time.step import Step
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import match_key, short


class _Order(NamedTuple):
    column: TimeColumn | None = None
    """The column that settles it."""
    reversed_by: str = ""
    """With no `column`: the name of one that shows the sheet to run newest first."""
    unsorted: TimeColumn | None = None
    """Dates that both rise and fall."""
    doubtful: TimeColumn | None = None
    """Falling numbers that may be dates."""


@dataclass
class TimeIndex:
    """Most formulas never ask about time, so each part is worked out on first use, and may then raise InputError."""

    sheet: Sheet
    options: Options
    calendar: int | None
    """The column of the first calendar term."""
    used: Ints | None
    set_aside: Mask | None
    """The rows that are not data."""
    groups: Ints | None
    """Each row's series, or −1."""

    @property
    def follows_rows(self) -> bool:
        return match_key(self.options.time or "") == "rows" and self.sheet.find("rows") is None

    @cached_property
    def candidates(self) -> list[TimeColumn]:
        """The columns that hold times, the surest first. One that the formula names stands alone."""
        if self.follows_rows:
            return []
        if self.options.time is not None:
            return [self._named_column(unbracketed(self.options.time))]
        if self.calendar is not None:
            column = read_times(self.sheet, self.calendar, self.options, self.set_aside)
            return [column._replace(dates=True, is_sure=True)]
        return time_columns(self.sheet, self.options, self.set_aside)

    @cached_property
    def count(self) -> PeriodCount | None:
        """The column, such as Week, that numbers the shortest periods."""
        count = None if self.follows_rows else shortest_period(self.sheet)
        return count if count and np.isfinite(count.values).any() else None

    @property
    def column(self) -> TimeColumn | None:
        """The one that gives the rows their order. None where the sheet does."""
        return self._order.column

    @property
    def times(self) -> Floats | None:
        """For each row of the sheet, where one column of known_x holds them, so that a term or a chart can use it."""
        return None if self.column is None or self.column.at is None else of_data(self.column.values, self.set_aside)

    @property
    def dates(self) -> bool:
        return self.column is not None and self.column.dates

    @property
    def name(self) -> str:
        return self.column.name if self.column else self._order.reversed_by

    @cached_property
    def step(self) -> Step:
        return self.step_of(self.column) if self.column else Step()

    def step_of(self, column: TimeColumn) -> Step:
        earlier, later = self.neighbours(column.values, by_time=True)
        return Step.of(column.values[earlier], column.values[later], column.dates)

    @cached_property
    def order(self) -> Ints | None:
        """Every row of the sheet's data, earliest first; rows that are not data come last. None for the sheet's."""
        if self.column:
            times = of_data(self.column.values, self.set_aside)
            moves = np.diff(times[~np.isnan(times)])
            if (moves >= 0).all():
                return None
            if (moves > 0).any():
                return np.argsort(times, kind="stable")
        elif not self._order.reversed_by:
            return None
        rows = np.arange(self.sheet.block.height)[::-1]  # rows with the same time, or none, are newest first too
        return rows if self.set_aside is None else rows[np.argsort(self.set_aside[::-1], kind="stable")]

    @property
    def remark(self) -> str:
        """For the note. Empty where each series is in the sheet's order."""
        if self.order is None or (self.column and (self.moves(self.column) >= 0).all()):
            return ""
        return f"The {self.sheet.y.line}s are taken in order of {short(self.name)}, earliest first."

    @cached_property
    def panel(self) -> Panel | None:
        """Of the rows in use, if they are several series, most of which have a row in the fullest period."""
        sheet, times = self.sheet, [each.values for each in (*self.candidates[:1], self.count) if each]
        if not times:
            return None
        rows, periods = np.arange(sheet.block.height) if self.used is None else self.used, np.zeros(1, np.intp)
        for values in times if self.groups is None else [*times, self.groups]:
            codes = np.unique(values[rows], return_inverse=True)[1]
            periods = np.unique(periods * len(rows) + codes, return_inverse=True)[1]
        sizes = np.bincount(periods)
        free = (at for at, each in enumerate(sheet.x) if at != sheet.y_column and not is_period(each))
        found = possible_panels(sheet, free, rows, periods, 2) if sizes.mean() > 1.5 else ()
        return next((each for each in found if each.series.max() < min(2 * sizes.max(), len(rows) / 2)), None)

    def require_order(self, either_way: bool = False) -> None:
        """For a result that learns only from earlier rows or, `either_way`, needs only to know which are neighbours."""
        if self._order.unsorted:
            raise not_in_order(self._order.unsorted)
        if not either_way:
            self.refuse_doubt()

    def refuse_doubt(self) -> None:
        if self._order.doubtful:
            raise may_be_times(self._order.doubtful)

    def neighbours(self, values: Floats, by_time: bool = False) -> tuple[Ints, Ints]:
        """Each row that has a value, and the next such row of its group, in the sheet's order or in that of time."""
        known = ~np.isnan(of_data(values, self.set_aside))
        rows = np.flatnonzero(known if self.groups is None else known & (self.groups >= 0))
        if by_time:
            rows = rows[np.argsort(values[rows], kind="stable")]
        if self.groups is None:
            return rows[:-1], rows[1:]
        rows = rows[np.argsort(self.groups[rows], kind="stable")]
        within = np.diff(self.groups[rows]) == 0
        return rows[:-1][within], rows[1:][within]

    def moves(self, column: TimeColumn, by_time: bool = False) -> Floats:
        earlier, later = self.neighbours(column.values, by_time)
        return column.values[later] - column.values[earlier]

    def _untimed(self, column: TimeColumn) -> Ints:
        rows = np.arange(len(column.values)) if self.used is None else self.used
        return rows[np.isnan(column.values[rows])]

    def _named_column(self, name: str) -> TimeColumn:
        sheet, at = self.sheet, self.sheet.find(name)
        if at is None:
            raise sheet.unknown_column(name)
        for column in time_columns(sheet, self.options, self.set_aside):
            if column.year and sheet.x[at].name in (column.year.name, column.source.name):  # either stands for both
                break
        else:
            column = read_times(sheet, at, self.options, self.set_aside)._replace(is_sure=True)
        self.refuse_untimed(column)
        return column

    def refuse_untimed(self, column: TimeColumn) -> None:
        if len(untimed := self._untimed(column)):
            row, y = int(untimed[0]), self.sheet.y
            source = column.year if column.year and column.year.column.cell(row) is None else column.source
            raise InputError(
                f"{source.place(row)} has no time, so its place in time order is unknown.",
                f'Fill it in, or clear its {short(y.name)} to leave it out. For merged cells, add "gaps=fill down".',
            )

    @cached_property
    def _order(self) -> _Order:
        if self.options.time is not None or self.calendar is not None:
            return _Order(next(iter(self.candidates), None))
        for column in self.candidates:
            if column.is_sure and self._gives_each_row_a_time(column):
                return _Order(column)
        return self._order_of_the_sheet()

    def _gives_each_row_a_time(self, column: TimeColumn) -> bool:
        if column.year:  # there is no one column for time= to name, so these need not be in order
            return bool(self.moves(column, by_time=True).all()) and not len(self._untimed(column))
        earlier, later = self.neighbours(column.values)
        signs = np.sign(column.values[later] - column.values[earlier])
        turns = (signs[1:] != signs[:-1]) & (earlier[1:] == later[:-1])  # each group may run its own way
        return bool(len(signs) and signs.all() and not turns.any())

    def _order_of_the_sheet(self) -> _Order:
        """No column gives each row a time of its own, but one may still show which end is the earlier."""
        falling, unsorted = "", None
        for column in (each for each in self.candidates if each.is_sure and each.dates and not each.year):
            rises, falls = (self.moves(column) > 0).any(), (self.moves(column) < 0).any()
            if rises and not falls:
                return _Order()
            if rises:
                unsorted = unsorted or column
            elif falls:
                falling = falling or column.name
        if not falling and (count := self.count):
            earlier, later = self.neighbours(count.values)
            if count.runs_from(earlier, later):
                return _Order()
            falling = count.source.name if count.runs_from(later, earlier) else ""
        if falling or unsorted:
            return _Order(reversed_by=falling, unsorted=None if falling else unsorted)
        for column in (each for each in self.candidates if not each.is_sure):
            moves = self.moves(column)
            if (moves <= 0).all() and moves.any():
                return _Order(doubtful=column)
            # Rising months or years reverse nothing, and show where a period is missing.
            if (moves > 0).all() and self.step_of(column).unit != "day":
                return _Order(column)
        return _Order()


def not_in_order(column: TimeColumn) -> InputError:
    name = short(bracketed(column.source.name))
    return InputError(
        f"{short(column.name)} is not in order, so it is unclear which {column.source.line} comes before which.",
        f'Add "time={name}" to the options, or name another column that gives the order.',
    )


def may_be_times(column: TimeColumn) -> InputError:
    kind = "dates" if column.dates else "years"
    return InputError(
        f"{short(column.name)} holds plain numbers that are spaced like {kind}, so the order in time is unclear.",
        f'Add "time={short(bracketed(column.name))}" if they are {kind}, or "time=rows" to keep the sheet\'s order.',
    )


class Timeline(NamedTuple):
    """Rows as periods, which is what a lag counts in."""

    rows: Ints
    """Of the sheet: each group's rows in turn, earliest first, up to the last that has a y."""
    positions: Ints
    """For each of `rows`, how many periods of its group come before it. A period with no row counts."""
    column: int | None = None
    """The column of known_x that gives the time, if one does."""
    times: Floats | None = None
    """For each of `rows`."""
    step: Step = Step()
    opening: Mask | None = None
    """The step's, from the last time on. None where the times are too uneven to be periods, so that each row is one."""

    def periods_between(self, earlier: Floats, later: Floats) -> Ints:
        """At least 1. Days or hours at which the series is always closed do not count."""
        if self.times is None or self.opening is None:
            return np.ones(len(later), np.intp)
        distances = [self.step.between(self.times[-1:], earlier), self.step.between(earlier, later)]
        start, length = np.round(distances).clip(-1e12, 1e12).astype(np.intp)
        cycles, places = np.divmod([start + 1, start + length], len(self.opening))
        first, last = cycles * self.opening.sum() + np.append(0, self.opening.cumsum())[places]
        return np.asarray(1 + np.maximum(last - first, 0))

    def passes_holidays(self, earlier: Floats, later: Floats) -> Mask:
        """A series that closes on some weekdays closes on holidays too: for whole days, but for less than a week."""
        skipped = self.periods_between(earlier, later) - 1
        if self.times is None or self.opening is None or round(len(self.opening) * self.step.size) != 7:
            return np.zeros(len(later), bool)
        times = self.step.after(self.times[-1], np.flatnonzero(self.opening))
        days = len(np.unique((times + self.step.size / 100) // 1 % 7))
        return np.asarray((days < 7) & (skipped > 0) & (skipped < len(times)) & (skipped * days % len(times) == 0))

    def is_next_period(self, earlier: Floats, later: Floats) -> Mask:
        """An uneven series may pause for longer than it has before, but not by much."""
        assert self.times is not None
        if self.opening is None:
            return np.asarray((later > earlier) & (later - earlier < 2 * np.diff(self.times).max(initial=0.0)))
        skips = (self.periods_between(earlier, later) > 1) & ~self.passes_holidays(earlier, later)
        return np.asarray((self.step.between(earlier, later) > 0.5) & ~skips)

    @property
    def next_period(self) -> str:
        """As in "the month after 2024-12-01"."""
        period = self.step.period if self.step.is_whole_months else "period"
        last = "the data" if self.times is None else self.step.written(self.times[-1])
        return f"the {period} after {last}"
