"""LINROLL: beside each row, the fit of the window of rows that ends there."""

import numpy as np

from xl_linreg.errors import NUM, CellError, InputError
from xl_linreg.inputs.ranges import as_rows
from xl_linreg.inputs.reasons import Cause, Reason
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Ints, Mask
from xl_linreg.model.many_fits import summarise_windows, window_sets
from xl_linreg.model.work import TooMuchWork
from xl_linreg.problem import Problem
from xl_linreg.results.many_fits import fit_columns, refuse_many_fits
from xl_linreg.results.table import Beside, Table, no_notes
from xl_linreg.wording import counted, quoted

_WINDOW_ADVICE = 'Give a whole number of rows, such as 12, or "expanding".'


def read_window(argument: object) -> int | None:
    """None stands for every row so far."""
    rows = as_rows(argument, "window")
    if len(rows) > 1 or len(rows[0]) > 1:
        raise InputError("window is a range of several cells.", _WINDOW_ADVICE)
    cell = rows[0][0]
    if isinstance(cell, CellError):
        raise InputError(f"window holds the error {cell}.", "Mend the cell that it comes from.", cell)
    text = label(cell)
    if text.lower() == "expanding":
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 18):
        raise InputError(f"window is {quoted(text) if text else 'missing'}.", _WINDOW_ADVICE)
    return int(text)


def rolling_table(problem: Problem, window: int | None) -> Table:
    sample, options, sheet = problem.sample, problem.options, problem.sample.sheet
    refuse_many_fits(problem, sheet.block.height)
    sample.time_index.require_order()
    series = _series(sample)
    is_used = np.zeros(sheet.block.height, bool)
    is_used[slice(None) if sample.used is None else sample.used] = True
    used, order = is_used[series], problem.time_order
    length, first = _check_window(problem, window, len(series))

    sets = window_sets(order, used, length, first)
    data = problem.data if sample.time_index.order is None else problem.data.rows(order)
    try:
        fits = summarise_windows(problem.estimator, data, sets, used, length, options.se.covariance, options.lags)
    except TooMuchWork:
        raise InputError(
            f"Fitting {len(series) - first:,} windows of this model would hold the sheet for more than half a minute.",
            "Use fewer rows or terms, or a shorter window. Least squares with classic errors is quickest.",
            NUM,
        ) from None

    is_as_on_sheet = sample.time_index.order is None and len(series) == sheet.block.height
    ends = slice(first, None) if is_as_on_sheet else series[first:]
    headings, fitted, fitted_notes = fit_columns(problem, sets, fits)
    figures, notes = np.full((len(fitted), sheet.block.height), np.nan), no_notes(sheet.block.height)
    for column, values in zip([*figures, notes], [*fitted, fitted_notes]):
        column[ends] = values
    notes[series[:first]] = "Before the first full window."
    for reason, rows in sample.left_out.items():
        notes[rows] = [f"Left out: {reason}. {note}".strip() for note in notes[rows]]
    time_remark = "" if options.se.covariance.uses_time else sample.time_index.remark
    notes[0] = problem.note(time_remark, notes[0])
    beside = Beside("known_y", sheet.y.top, sheet.heading_row is not None, sheet.across)
    return Table(headings, [*figures, notes], beside=beside).showing(options.show)


def _series(sample: Sample) -> Ints:
    """The rows of the sheet that count toward a window, earliest first: gaps do, but totals and footnotes do not."""
    order = sample.time_index.order
    rows = np.arange(sample.sheet.block.height) if order is None else order
    if sample.set_aside is None:
        return rows
    in_series = ~sample.set_aside
    if order is None:
        in_series |= _awaits_y(sample)
    return rows[in_series[rows]]


def _awaits_y(sample: Sample) -> Mask:
    """Rows such as the latest month, whose predictors are known though y is not yet."""
    lacks_y, has_x = np.zeros((2, sample.sheet.block.height), bool)
    lacks_y[sample.left_out.get(Reason(Cause.GAP, sample.sheet.y.name), [])] = True
    for column in sample.columns.values():
        if isinstance(column, Numbers) and not sample.sheet.x_omitted:
            has_x |= ~np.isnan(column.values)
    return np.asarray(lacks_y & has_x)


def _check_window(problem: Problem, window: int | None, rows: int) -> tuple[int, int]:
    """The window's length, and the place in the series at which the first full one ends."""
    line, options = problem.line, problem.options
    least = len(problem.encoding.names) if problem.estimator.needs_full_rank else 2
    if window is None:
        return rows, min(least, rows) - 1
    if window < least:
        coefficients = counted(len(problem.encoding.names), "coefficient")
        raise InputError(
            f"A window of {counted(window, line)} is too short for {coefficients}.",
            f"Use a window of at least {least + 1:,}, and better several times that; or use fewer terms.",
            NUM,
        )
    if window > rows:
        raise InputError(
            f"A window of {counted(window, line)} is longer than the data, which has {rows:,}.",
            'Use a shorter window, or "expanding".',
            NUM,
        )
    if options.se.covariance.uses_time and options.lags is not None and options.lags >= window:
        raise InputError(f"The option lags must be below the window, {window:,}.", "Use fewer lags.", NUM)
    return window, window - 1
