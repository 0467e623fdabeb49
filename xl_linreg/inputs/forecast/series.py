"""The table as series: for each group, a value for each period, and the periods that are wanted."""

from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NA, NUM, InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.forecast.calendar import open_periods
from xl_linreg.inputs.forecast.future import FutureRows, read_count, read_future
from xl_linreg.inputs.forecast.holidays import holiday_columns
from xl_linreg.inputs.forecast.rows import Placed, PlacedTable
from xl_linreg.inputs.options import Options
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.forecasting import Series
from xl_linreg.wording import counted, short

_FEWEST_PERIODS = 3


class Group(NamedTuple):
    """One series of the table. Periods go by their numbers in the calendar."""

    cells: tuple[object, ...]
    """Its value in each column of `by=`."""
    first: int
    actual: Floats
    """From its first period to its last, with NaN for a gap."""
    wanted: Ints
    """The periods to show, in the order asked for. One on a closed day is not among the series' steps."""
    series: Series | InputError

    @property
    def last(self) -> int:
        return self.first + len(self.actual) - 1


def read_groups(table: PlacedTable, ahead: object, options: Options) -> tuple[list[str], list[Group]]:
    """The names of the terms, and the series. A series' predictors are those terms, and then any holidays."""
    calendar, count = table.calendar, read_count(ahead, table.calendar)
    firsts, lasts, values = _values(table)
    sheet, given = table.sample.sheet, None
    if ahead is not None and count is None:
        given = read_future(ahead, sheet, calendar, list(table.groups.columns), table.terms.columns, options)
    if given:
        future, placed = given, _place_future(given, table, lasts, options)
    else:
        placed = table.blank.only(table.blank.places > lasts[table.blank.groups])
        filled = np.bincount(placed.rows, minlength=sheet.block.height) > 0
        future = FutureRows(dict(enumerate(sheet.x)), filled, None)

    in_order = np.argsort(placed.groups, kind="stable")
    each_asked = np.split(placed.places[in_order], np.searchsorted(placed.groups[in_order], range(1, len(lasts))))
    groups = []
    for cells, first, last, row, asked in zip(table.groups.cells, firsts.tolist(), lasts.tolist(), values, each_asked):
        # Blank rows up to the table's end are those of a product that was dropped, and ask for nothing.
        closes = count is None and len(asked) > 0 and asked.max() >= values.shape[1]
        wanted = asked if given else np.unique(asked) if closes else count
        groups.append(_group(table, cells, first, row[first : last + 1], wanted, options))
    if not (table.terms.columns or options.holidays):
        return [], groups

    periods = max(values.shape[1], *(int(each.wanted.max(initial=0)) + 1 for each in groups))
    names, terms = _terms(table, future, placed.only(placed.places < periods), periods, options)
    holidays = holiday_columns(options.holidays, calendar, periods) if options.holidays else np.empty((periods, 0))
    return names, [_with_predictors(table, each, names, own, holidays, options) for each, own in zip(groups, terms)]


def _values(table: PlacedTable) -> tuple[Ints, Ints, Floats]:
    """Each group's first and last period, and y by group and period."""
    known = table.known
    shape = len(table.groups.cells), int(known.places.max()) + 1
    limits.check_periods(shape[0] * shape[1])
    has_y = _sums(known, np.ones(len(known.rows)), shape) > 0
    values, lasts = _sums(known, table.sample.all_y.values[known.rows], shape), np.full(shape[0], shape[1] - 1)
    if table.calendar.adds_up:  # a period with no rows had no orders, but one with only blank amounts is unknown
        blank = table.blank.only((table.blank.places >= 0) & (table.blank.places < shape[1]))
        values[~has_y & (_sums(blank, np.ones(len(blank.rows)), shape) > 0)] = np.nan
    else:
        values[~has_y], lasts = np.nan, lasts - has_y[:, ::-1].argmax(axis=1)
    return np.where(has_y.any(axis=1), has_y.argmax(axis=1), shape[1]), lasts, values


def _sums(placed: Placed, values: Floats, shape: tuple[int, int]) -> Floats:
    sums = np.bincount(placed.groups * shape[1] + placed.places, values, shape[0] * shape[1])
    return np.asarray(sums, float).reshape(shape)


def _place_future(future: FutureRows, table: PlacedTable, lasts: Ints, options: Options) -> Placed:
    """Rows that name no group are for every group, and rows with no time are the next periods."""
    rows, calendar = np.flatnonzero(future.filled), table.calendar
    if table.groups.columns.keys() & future.sources.keys():
        groups = table.groups.of(future, table.sample, options)[rows]
        if (groups < 0).any():
            source = next(future.sources[at] for at in table.groups.columns if at in future.sources)
            raise InputError(f"{source.place(rows[groups.argmin()])} names no group of the data.", "Correct it.", NA)
    else:
        limits.check_periods(len(rows) * len(lasts))
        rows, groups = np.tile(rows, len(lasts)), np.repeat(np.arange(len(lasts)), len(rows))
    if future.times is None:
        rows, groups = rows[np.argsort(groups, kind="stable")], np.sort(groups)
        ahead = limits.check_ahead(np.arange(1, len(rows) + 1) - np.searchsorted(groups, groups))
        following = lasts.max() + np.arange(1, 7 * ahead.max() + 1)
        steps = 1 + np.flatnonzero(open_periods(calendar, np.unique(table.known.places), following))
        return Placed(rows, groups, lasts[groups] + steps[ahead - 1])
    places = calendar.places(future.times[rows])
    if (is_past := places <= lasts[groups]).any():
        at, source = int(is_past.argmax()), next(iter(future.sources.values()))
        raise InputError(
            f"In {source.name_rows([rows[at]])}, {calendar.step.written(future.times[rows[at]])} is not after the "
            f"data, which ends with {calendar.label(int(lasts[groups[at]]))}.",
            'Give later times. For past periods, add "view=history".',
        )
    return Placed(rows, groups, places)


def _group(
    table: PlacedTable,
    cells: tuple[object, ...],
    first: int,
    actual: Floats,
    asked: Ints | int | None,
    options: Options,
) -> Group:
    calendar, last = table.calendar, first + len(actual) - 1
    known = first + np.flatnonzero(~np.isnan(actual))
    if isinstance(asked, np.ndarray):
        wanted = asked
    else:  # a count is of open periods, and the default is a stretch of the calendar
        wanted = last + np.arange(1, 7 * asked + 1 if asked else calendar.step.periods_ahead + 1)
        wanted = wanted[open_periods(calendar, known, wanted)][:asked]
    steps = limits.check_ahead(np.unique(wanted[open_periods(calendar, known, wanted)]) - last)
    values = np.where(open_periods(calendar, known, np.arange(first, last + 1)), actual, np.nan)
    series = Series(values, steps, calendar.cycles, keep_last=options.doubts == "keep")
    return Group(cells, first, actual, wanted, _checked(series, table))


def _checked(series: Series, table: PlacedTable) -> Series | InputError:
    period, y = table.calendar.period, short(table.sample.sheet.y.name)
    if (count := int(np.count_nonzero(~np.isnan(series.values)))) < _FEWEST_PERIODS:
        problem = f"{y} is known for {counted(count, period)}, and a forecast needs at least {_FEWEST_PERIODS}."
        return InputError(problem, "Add earlier data.", NUM)
    if not len(series.steps):
        return InputError(f"ahead has no {period} on which {y} can be forecast.", "Add one like those of the data.", NA)
    return series


def _terms(
    table: PlacedTable, future: FutureRows, placed: Placed, periods: int, options: Options
) -> tuple[list[str], Floats]:
    shape, sample, known = (len(table.groups.cells), periods), table.sample, table.known
    if not table.terms.columns:
        return [], np.empty((*shape, 0))
    gaps = table.blank.only((table.blank.places >= 0) & (table.blank.places <= known.places.max()))
    later = placed._replace(rows=placed.rows + sample.sheet.block.height)
    every = Placed(*map(np.concatenate, zip(known, gaps, later)))

    def averaged(values: Floats) -> Floats:
        given = every.only(~np.isnan(values[every.rows]))
        means = _sums(given, values[given.rows], shape) / _sums(given, np.ones(len(given.rows)), shape)
        if table.calendar.adds_up:  # a period with no orders has no price, and gets the usual one
            past = means[:, : known.places.max() + 1]
            usual = np.nansum(past, axis=1) / np.isfinite(past).sum(axis=1)
            np.copyto(past, usual[:, None], where=np.isnan(past))
        return means

    return table.terms.by_period(sample, future, options, averaged, shape)


def _with_predictors(
    table: PlacedTable, group: Group, names: list[str], terms: Floats, holidays: Floats, options: Options
) -> Group:
    if isinstance(series := group.series, InputError):
        return group
    places, past = np.r_[group.first : group.last + 1, group.last + series.steps], len(series.values)
    lacking = ~np.isfinite(terms[places])
    if lacking[past:].any() and options.view in ("forecast", "summary"):  # the other views show only the past
        step, term = np.argwhere(lacking[past:])[0]
        error = InputError(
            f"{short(names[term])} has no usable value for {table.calendar.label(int(places[past + step]))}.",
            f"Give it in ahead, or in {table.sample.sheet.y.line}s after the data that have a time and no "
            f"{short(table.sample.sheet.y.name)}. Or take it out of terms=.",
        )
        return group._replace(series=error)
    values = np.where(lacking[:past].any(axis=1), np.nan, series.values)
    predictors = np.hstack([np.where(lacking, 0.0, terms[places]), holidays[places]])
    series = Series(values, series.steps, series.cycles, predictors if predictors.size else None, series.keep_last)
    return group._replace(series=_checked(series, table))
