"""What a reader of a forecast must know: how the table was read, and what was left out of each series."""

import numpy as np

from xl_linreg.inputs.forecast.calendar import open_periods
from xl_linreg.inputs.reasons import Cause
from xl_linreg.inputs.values.dates import calendar_days
from xl_linreg.model.arrays import Ints
from xl_linreg.results.forecast.outlook import Outlook, Outlooks
from xl_linreg.wording import counted, figure, listing, short


def reading_remarks(found: Outlooks) -> list[str]:
    table, calendar, options = found.table, found.calendar, found.options
    sample, remarks = table.sample, []
    if table.partial:
        them = "them" if table.partial[1:] else "it"
        partial = named(found, np.array(table.partial))
        remarks.append(f"{partial} left out, because the dates cover only part of {them}.")
    if calendar.column is None and not calendar.cycles and options.season is None:
        remarks.append(f"Each {sample.sheet.y.line} is taken as a period, oldest first. For a cycle, add season=.")
    predictors = (each.forecast.series.predictors for each in found.outlooks)
    if options.holidays and all(each is None or each.shape[1] <= len(found.terms) for each in predictors):
        remarks.append(f"No holiday moves from one {calendar.period} to another, so the season holds them all.")
    # Periods with no y are named with their series, and an order with no price still counts toward its period.
    kept = {*table.blank.rows.tolist(), *(table.known.rows.tolist() if calendar.adds_up and sample.left_out else ())}
    if calendar.adds_up:
        kept -= set(table.blank.rows[table.blank.places <= table.known.places.max()].tolist())
    left_out = {
        reason: rows if reason.cause is not Cause.GAP else np.array(sorted({*rows.tolist()} - kept), int)
        for reason, rows in sample.left_out.items()
    }
    return remarks + sample._replace(left_out={why: rows for why, rows in left_out.items() if len(rows)}).remarks()


def last_period_remark(found: Outlooks, outlook: Outlook) -> str:
    """Every row carries it, since the last period may be the first of a real change."""
    if not outlook.forecast.set_aside[-1]:
        return ""
    last = f"{found.calendar.label(outlook.group.last)} ({figure(outlook.group.actual[-1])})"
    why = "looks unfinished" if outlook.forecast.unfinished else "is far above its range"
    return f"{last} {why}, and is left out.{_advice(found, 'If it is real', 'doubts=keep')}"


def _advice(found: Outlooks, condition: str, option: str) -> str:
    """The summary is for readers who have no formula to change."""
    return "" if found.options.view == "summary" else f' {condition}, add "{option}".'


def series_remarks(found: Outlooks, outlook: Outlook) -> list[str]:
    group, calendar, start = outlook.group, found.calendar, outlook.forecast.start
    remarks, period, is_gap = [], calendar.period, np.isnan(group.actual)
    if len(outlook.outliers):
        remarks.append(f"{named(found, outlook.outliers)} left out as unusual.")
    if np.nansum(group.actual[:start] == 0):
        remarks.append(f"The zeros before {calendar.label(group.first + start)} are taken as before a launch.")
    if is_gap.any():
        places = np.arange(group.first, group.last + 1)
        is_open = open_periods(calendar, places[~is_gap], places)
        if (stopped := places[~is_open & ~is_gap]).size and period == "day":
            remarks.append(f"{_weekdays(found, stopped)} have had no rows lately, and are not forecast.")
        if (gaps := places[is_open & is_gap]).size:
            could_add_up = calendar.step.dates and not calendar.adds_up and period not in ("period", "hour")
            zero = _advice(found, "If that means 0", f"per={period}") if could_add_up else ""
            remarks.append(f"{named(found, gaps)} missing.{zero}")
    known = len(group.actual) - start
    if calendar.cycles and known < 2 * (cycle := calendar.cycles[0]):
        seen = "cannot be seen" if known < cycle else "is only a rough guess"
        remarks.append(f"With {counted(known, period)} of data, the season {seen}.")
    return remarks


def row_notes(found: Outlooks, outlook: Outlook) -> list[str]:
    """For each period asked for: that it is closed, or that a predictor lies well outside its past values."""
    wanted, series = outlook.group.wanted, outlook.forecast.series
    closed = f"The data has no rows for such {found.calendar.period}s lately."
    notes = [closed if is_closed else "" for is_closed in np.isnan(outlook.figures[0]).tolist()]
    if not found.terms or series.predictors is None:
        return notes
    values = series.predictors[:, : len(found.terms)]
    past, future = values[: len(series.values)][~np.isnan(series.values)], values[len(series.values) :]
    margin = np.ptp(past, axis=0) / 4
    for step, term in np.argwhere((future < past.min(axis=0) - margin) | (future > past.max(axis=0) + margin)):
        span = f"{figure(past[:, term].min())} to {figure(past[:, term].max())}"
        note = f"{short(found.terms[term])} is {figure(future[step, term])}, outside its past range of {span}."
        for row in np.flatnonzero(wanted == outlook.places[step]):
            notes[row] = note
    return notes


def named(found: Outlooks, places: Ints) -> str:
    """The subject and verb of a sentence, as in "2020-04 to 2020-06 and 2022-01 are"."""
    starts = np.flatnonzero(np.diff(places, prepend=places[0] - 2) != 1)
    ends = np.append(starts[1:], len(places)) - 1
    firsts, lasts = (found.calendar.labels(places[each[:3]]) for each in (starts, ends))
    runs = [first if first == last else f"{first} to {last}" for first, last in zip(firsts, lasts)]
    return f"{listing(runs, 3, total=len(starts))} {'are' if len(places) > 1 else 'is'}"


def _weekdays(found: Outlooks, places: Ints) -> str:
    names = ("Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays")
    days = calendar_days(found.calendar.times(places)).astype(np.intp)
    return listing([names[day] for day in np.unique((days + 3) % 7)], 7)  # 1970 began on a Thursday
