"""LINFORECAST's views. With `by=`, each gives its groups' rows in turn, under the group's name."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.forecast.calendar import open_periods
from xl_linreg.inputs.forecast.series import Group
from xl_linreg.inputs.values.cells import number_or_label
from xl_linreg.results.forecast.notes import last_period_remark, reading_remarks, row_notes, series_remarks
from xl_linreg.results.forecast.outlook import Outlook, Outlooks, Total
from xl_linreg.results.forecast.summary import how_tested, summary_of, summary_of_all, verdict_of
from xl_linreg.results.table import Table
from xl_linreg.wording import counted, joined

Part = dict[str, Sequence[Any] | np.ndarray]
"""One group's rows, by heading. "Period" holds the calendar's numbers, unless it is already text."""

_RANGE = ("Forecast", "Lower", "Upper")
_ON_REQUEST = ("Date", "Year earlier")


def forecast_table(found: Outlooks) -> Table:
    options, by = found.options, [each.source.name for each in found.table.groups.columns.values()]
    view = "total" if options.total and options.view == "forecast" else options.view
    part_of = _VIEWS[view]
    parts = [part_of(found, each, at) if isinstance(each, Outlook) else {} for at, each in enumerate(found.each)]
    headings = list(next(filter(None, parts)))
    for at, (group, each) in enumerate(zip(found.groups, found.each)):
        if isinstance(each, InputError):
            parts[at] = _failed(group, each, headings, view)
    names = [list(map(number_or_label, group.cells)) for group in found.groups]
    if by and view in ("total", "summary"):
        at = len(parts) if view == "total" else 0
        parts.insert(at, _all_groups(found, headings) if view == "total" else {"Summary": summary_of_all(found)})
        names.insert(at, ["All"] * len(by))

    sizes = [len(part[headings[-1]]) for part in parts]
    columns: dict[str, Any] = {heading: _stacked([part[heading] for part in parts]) for heading in headings}
    if view in ("forecast", "history"):
        distinct, at_each = np.unique(places := columns["Period"], return_inverse=True)
        columns["Period"] = np.array(found.calendar.labels(distinct), object)[at_each]
        columns["Date"] = found.calendar.times(places).astype(float)
    if "Note" in columns:
        columns["Note"][0] = joined(columns["Note"][0], *reading_remarks(found))
    if options.show is None:
        columns = {heading: each for heading, each in columns.items() if view == "total" or heading not in _ON_REQUEST}
    labels = [[name[at] for name, size in zip(names, sizes) for _ in range(size)] for at in range(len(by))]
    # A group's column may be called Period or Note, and the forecast's own then keeps that name in show=.
    by = [f"{name} (group)" if name in columns else name for name in by]
    is_indexed = (view == "total" and len(by) == 1) or (not by and view != "summary")
    return Table([*by, *columns], [*labels, *columns.values()], labelled=is_indexed).showing(options.show)


def _stacked(pieces: list[Any]) -> np.ndarray:
    is_text = isinstance(pieces[0][0], str)
    return np.concatenate([np.array(each, object) for each in pieces] if is_text else pieces)


def _forecast_rows(found: Outlooks, outlook: Outlook, _: int) -> Part:
    last, notes = last_period_remark(found, outlook), row_notes(found, outlook)
    notes[0] = joined(notes[0], *series_remarks(found, outlook))
    return {
        "Period": outlook.group.wanted,
        **dict(zip(_RANGE, outlook.figures)),
        "Year earlier": outlook.earlier(outlook.group.wanted),
        "Note": [joined(last, note) for note in notes] if last else notes,
    }


def _total_row(found: Outlooks, outlook: Outlook, _: int) -> Part:
    unusual = next(filter(None, row_notes(found, outlook)), "")
    note = joined(last_period_remark(found, outlook), unusual, *series_remarks(found, outlook))
    return _row_of(found, outlook, outlook.total, note)


def _row_of(found: Outlooks, outlook: Outlook, total: Total, note: str) -> Part:
    if np.isnan(total.earlier):
        note = joined(note, "There is no earlier sum, because a figure for it is lacking.")
    elif (found.comparison.name, outlook.turns) != ("year", 1):
        note = joined(note, f"The earlier sum is from {counted(outlook.turns, found.comparison.name)} before.")
    if len(outlook.places) <= np.ptp(outlook.places):
        note = joined(note, f"It adds up only {counted(len(outlook.places), found.calendar.period)}.")
    span = " to ".join(found.calendar.labels(np.unique(outlook.places[[0, -1]])))
    return {heading: [cell] for heading, cell in zip(("Period", *_RANGE, "Year earlier", "Note"), (span, *total, note))}


def _all_groups(found: Outlooks, headings: list[str]) -> Part:
    if isinstance(total := found.total, InputError):
        return _failed(found.groups[0], total, headings, "total")
    doubted = sum(bool(each.forecast.set_aside[-1]) for each in found.outlooks)
    note = f"The last {found.calendar.period} of {counted(doubted, 'group')} is left out." if doubted else ""
    return _row_of(found, max(found.outlooks, key=lambda each: len(each.places)), total, note)


def _history_rows(found: Outlooks, outlook: Outlook, _: int) -> Part:
    group, forecast = outlook.group, outlook.forecast
    history, places = forecast.history(outlook.level), np.arange(group.first, group.last + 1)
    notes = np.where(group.actual > history.expected, "Unusually high.", "Unusually low.").astype(object)
    notes[~history.unusual] = ""
    notes[forecast.set_aside] += " Left out."
    notes[np.isnan(forecast.series.values)] = "Not fitted."
    notes[np.isnan(group.actual)] = "Missing."
    notes[: forecast.start] = "Before the start."
    notes[-1] = last_period_remark(found, outlook) or notes[-1]
    parts = {f"{name} part": part for name, part in zip(found.terms, history.parts.T)}
    if found.options.holidays:
        parts["Holidays"] = history.parts[:, len(found.terms) :].sum(axis=1)
    figures = [places, group.actual, history.expected, history.lower, history.upper, history.baseline, history.season]
    part = dict(zip(("Period", "Actual", "Expected", "Lower", "Upper", "Baseline", "Season"), figures))
    is_known = ~np.isnan(group.actual)
    is_shown = is_known | open_periods(found.calendar, places[is_known], places)
    return {heading: values[is_shown] for heading, values in (part | parts | {"Note": notes}).items()}


def _accuracy_rows(found: Outlooks, outlook: Outlook, at: int) -> Part:
    test, period, cycle = found.back_tests[at], found.calendar.period, found.comparison
    rivals = [f"Same {period} last {cycle.name}", "Last value"]
    errors = np.array([test.error, test.last_year_error, test.last_value_error] if test else [np.nan] * 3)
    tested = f"Tested {how_tested(found, test)}, on {counted(test.count, 'forecast')} in all." if test else ""
    rows = [0, 1, 2] if cycle.periods > 1 else [0, 2]
    return {
        "Method": [["LINFORECAST", *rivals][row] for row in rows],
        "Average miss": errors[rows],
        "Share of actual": errors[rows] / (abs(test.mean_actual) if test and test.mean_actual else np.nan),
        "Range held": [test.held if test else np.nan, np.nan, np.nan][: len(rows)],
        "Note": [str(verdict_of(found, outlook, test)), tested, ""][: len(rows)],
    }


def _summary_rows(found: Outlooks, outlook: Outlook, at: int) -> Part:
    return {"Summary": summary_of(found, outlook, found.back_tests[at])}


def _failed(group: Group, error: InputError, headings: list[str], view: str) -> Part:
    """One row, which gives the reason."""
    part: Part = {heading: [np.nan] for heading in headings}
    first = {"total": "", "accuracy": "LINFORECAST"}.get(view, group.last + (view == "forecast"))
    return part | {headings[0]: [first], headings[-1]: [str(error).strip()]}


_VIEWS: dict[str, Callable[[Outlooks, Outlook, int], Part]] = {
    "forecast": _forecast_rows,
    "total": _total_row,
    "history": _history_rows,
    "accuracy": _accuracy_rows,
    "summary": _summary_rows,
}
