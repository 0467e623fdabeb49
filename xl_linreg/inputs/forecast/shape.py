"""Whether a table is a series, several stacked series or a list of orders, for a report that has only the table."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.forecast.rows import PlacedTable, place_rows
from xl_linreg.inputs.options import Options, bracketed
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.time.panels import possible_panels

_SHORTEST_SERIES = 8
_SHARE_OF_PERIODS = 0.5
"""That a typical group has a row for. Working days are five in seven."""


class SeriesShape(NamedTuple):
    time: list[int]
    """The columns of known_x that give the time."""
    period: str
    by: list[int]
    per: str | None
    """For a list of orders, which is a series only once it is added up."""
    options: str
    """What LINFORECAST needs in order to read it so, as in "by=Product". Empty for one plain series."""


@np.errstate(all="ignore")
def series_shape(sheet: Sheet, options: Options) -> SeriesShape | None:
    """Only the reading options count. None if the table has no time, or too few periods."""
    plain = replace(options, terms=None, by=(), per=None, holidays=None)
    if table := _as_series(sheet, plain):
        return _shape(table, None)
    orders = _as_series(sheet, replace(plain, per="day"), 1) or _as_series(sheet, replace(plain, per="year"), 1)
    if orders is None:
        return None
    rows, timed = orders.known.rows, orders.calendar.columns(sheet)
    free = [at for at in range(len(sheet.x)) if at not in sheet.taken and at not in timed]
    times = np.unique(orders.calendar.column.values[rows], return_inverse=True)[1]  # type: ignore[union-attr]
    for by, _ in possible_panels(sheet, free, rows, times, _SHORTEST_SERIES):
        if table := _as_series(sheet, replace(plain, by=tuple(sheet.x[at].name for at in by))):
            return _shape(table, None)
    for per in ("month", "week", "day"):
        if table := _as_series(sheet, replace(plain, per=per), 3 * _SHORTEST_SERIES):
            return _shape(table, per)
    return None


def _as_series(sheet: Sheet, options: Options, shortest: int = _SHORTEST_SERIES) -> PlacedTable | None:
    try:
        table = place_rows(sheet, options)
    except InputError:
        return None
    known, step = table.known, table.calendar.step
    if table.calendar.column is None or step.unit == "number" or not step.follows_the_calendar:
        return None
    if options.per:
        return table if len(np.unique(known.places)) >= shortest else None
    firsts, lasts = np.full(len(table.groups.cells), known.places.max()), np.zeros(len(table.groups.cells), int)
    np.minimum.at(firsts, known.groups, known.places)
    np.maximum.at(lasts, known.groups, known.places)
    counts = np.bincount(known.groups)
    is_dense = step.size < 1 or np.median(counts / (lasts - firsts + 1)) >= _SHARE_OF_PERIODS
    return table if is_dense and np.median(counts) >= shortest else None


def _shape(table: PlacedTable, per: str | None) -> SeriesShape:
    sheet, by = table.sample.sheet, list(table.groups.columns)
    text = f"by={', '.join(bracketed(sheet.x[at].name) for at in by)}" if by else f"per={per}" if per else ""
    return SeriesShape(table.calendar.columns(sheet), table.calendar.period, by, per, text)
