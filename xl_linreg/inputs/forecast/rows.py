"""The group and the period to which each row of the data belongs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.forecast.calendar import Calendar, read_calendar, refuse_uneven, whole_periods
from xl_linreg.inputs.forecast.future import FutureRows
from xl_linreg.inputs.forecast.predictors import Terms, future_column
from xl_linreg.inputs.options import Options, bracketed
from xl_linreg.inputs.reasons import NOT_DATA, Cause
from xl_linreg.inputs.sample import ColumnRequest, Sample
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.terms.names import find_column
from xl_linreg.inputs.terms.parser import read_terms
from xl_linreg.inputs.terms.rows import sample_for
from xl_linreg.inputs.values.columns import Categories
from xl_linreg.model.arrays import Floats, Ints, Mask


class Placed(NamedTuple):
    """Some rows, each with its group and its period."""

    rows: Ints
    groups: Ints
    places: Ints

    def only(self, chosen: Mask) -> "Placed":
        return Placed(self.rows[chosen], self.groups[chosen], self.places[chosen])


class Groups:
    """The combinations of the columns of `by=` that have a y, in sorted order. With no `by=` there is one."""

    def __init__(self, sample: Sample, by: list[int], has_y: Mask) -> None:
        self.columns: dict[int, Categories] = {at: sample.columns[at, True] for at in by}  # type: ignore[misc]
        numbers = self._numbers([each.codes for each in self.columns.values()], len(has_y))
        self._known, firsts = np.unique(numbers[has_y & (numbers >= 0)], return_index=True)
        rows = np.flatnonzero(has_y & (numbers >= 0))[firsts].tolist()
        self.cells = [tuple(each.cells[each.codes[row]] for each in self.columns.values()) for row in rows]
        self.codes = self._codes(numbers)

    def of(self, future: FutureRows, sample: Sample, options: Options) -> Ints:
        """Each row's group, or −1."""
        codes = []
        for at, known in self.columns.items():
            given, places = future_column((at, True), future, sample, options), {k: n for n, k in enumerate(known.keys)}
            assert isinstance(given, Categories)
            codes.append(np.array([*(places.get(key, -1) for key in given.keys), -1])[given.codes])
        return self._codes(self._numbers(codes, len(future.filled)))

    def _numbers(self, codes: list[Ints], height: int) -> Floats:
        numbers = np.zeros(height)
        for each, column in zip(codes, self.columns.values()):
            numbers = np.where(each < 0, -np.inf, numbers * len(column.keys) + each)
        return numbers

    def _codes(self, numbers: Floats) -> Ints:
        return np.where(np.isin(numbers, self._known), np.searchsorted(self._known, numbers), -1)


class PlacedTable(NamedTuple):
    sample: Sample
    terms: Terms
    groups: Groups
    calendar: Calendar
    known: Placed
    """The rows that have a y."""
    blank: Placed
    """The rows that have a time and no y."""
    partial: list[int]
    """With `per=`: a first or last period that the dates do not cover, whose rows are not among `known`."""

    @property
    def columns(self) -> set[int]:
        """Those of known_x that the forecast reads."""
        read = (at for at in self.sample.readings if at is not None)
        return {*read, *self.calendar.columns(self.sample.sheet), *self.groups.columns}


def place_rows(sheet: Sheet, options: Options) -> PlacedTable:
    by = [find_column(name if sheet.find(name) is None else bracketed(name), sheet, "by=") for name in options.by]
    terms = Terms(read_terms(options.terms or "none", sheet._replace(taken=sheet.taken | set(by))))
    also = [*terms.requests, *(ColumnRequest(at, "categories") for at in by)]
    sample = sample_for(sheet, terms.plain, options, also)
    if not len(sample.y):
        raise InputError(f"There is nothing to forecast from. {sample.describe_left_out()}".strip(), "Add data.", NUM)

    # A row that lacks a predictor keeps its y, which is part of its period's sum and of last year's figures.
    is_data, has_y = np.ones(sheet.block.height, bool), ~np.isnan(sample.all_y.values)
    is_data[sample.left_out_for(*NOT_DATA)] = False
    has_y[sample.left_out_for(*NOT_DATA, Cause.DOUBT)] = False
    groups = Groups(sample, by, has_y)
    codes, lacks_y = groups.codes, is_data & ~has_y
    if by and lacks_y.any():  # the sample passes over the labels of the rows below the last y
        codes = np.where(has_y, codes, groups.of(FutureRows(dict(enumerate(sheet.x)), lacks_y, None), sample, options))
    has_y &= codes >= 0

    index = replace(sample.time_index, used=np.flatnonzero(has_y), groups=codes if by else None)
    in_use = {*sheet.taken, *by, *(at for each in terms.plain if each.text for at in each.columns)}
    in_use |= {each.column for each in terms.lagged}
    calendar, times = read_calendar(index, is_data, [at for at in range(len(sheet.x)) if at not in in_use])
    if calendar.column:  # "terms=-Notes" takes in every other column
        terms.plain = [each for each in terms.plain if each.text or not each.columns & {*calendar.columns(sheet)}]
    refuse_uneven(calendar, index, np.where(has_y, times, np.nan))
    rows = np.flatnonzero(is_data & (codes >= 0) & np.isfinite(times))
    placed = Placed(rows, codes[rows], calendar.places(times[rows]))
    known, partial = placed.only(has_y[rows]), []
    if calendar.adds_up:
        first, last = whole_periods(calendar, times[known.rows])
        is_whole = (known.places >= first) & (known.places <= last)
        if not is_whole.any():
            raise InputError(f"The dates cover no whole {calendar.period}.", "Use a shorter period in per=.")
        known, partial = known.only(is_whole), np.unique(known.places[~is_whole]).tolist()
    return PlacedTable(sample, terms, groups, calendar, known, placed.only(~has_y[rows]), partial)
