"""A country's public holidays, as columns of 0 and 1."""

import re
from collections import defaultdict
from datetime import date

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.forecast.calendar import Calendar
from xl_linreg.inputs.values.dates import calendar_days, serial_day, serial_days
from xl_linreg.model.arrays import Floats
from xl_linreg.wording import quoted


def holiday_columns(code: str, calendar: Calendar, periods: int) -> Floats:
    """Periods × columns: each holiday and, for days and weeks, any holiday, and the periods before and after each.

    A holiday that always falls in the same month is part of a monthly season already, and gets no column.
    """
    step = calendar.step
    if not step.dates:
        raise InputError("holidays= needs dates, and the data has none.", "Include them, or remove holidays=.")
    edges = calendar_days(calendar.times(np.arange(periods + 1)))
    starts = serial_days(edges.astype("datetime64[M]") if step.unit == "month" else edges)
    ends = np.maximum(starts[1:], starts[:-1] + 1)
    years = edges[[0, -1]].astype("datetime64[Y]").astype(int) + 1970
    named = _days_by_name(code, range(years[0] - 1, years[1] + 2))
    if step.unit == "day":
        shifts, every = np.array([0, -1, 1]) * max(step.size, 1), np.unique(np.concatenate([[], *named]))
        named = [days + shift for days in [every, *named] for shift in shifts]
    if step.unit == "day" and step.size <= 1:  # a day that is free anyway has less to lose
        at_weekend = [~np.is_busday(calendar_days(days)) for days in named]
        named = [days[~at] for days, at in zip(named, at_weekend)] + [
            days[at] for days, at in zip(named[:3], at_weekend)
        ]
    columns = [np.searchsorted(days, ends) > np.searchsorted(days, starts[:-1]) for days in named]
    year = max(round(12 / step.size), 1)
    useful = [each for each in columns if (each.any() if step.unit == "day" else (each[year:] != each[:-year]).any())]
    return np.unique(np.array(useful, float).reshape(-1, periods), axis=0).T


def _days_by_name(code: str, years: range) -> list[Floats]:
    """A day off in lieu counts as the holiday itself."""
    import holidays  # only when asked: it is slow to load, and the web add-in must fetch it

    country, _, region = code.upper().partition("-")
    try:
        found = holidays.country_holidays(country, subdiv=region or None, years=years, language="en_US")
    except (NotImplementedError, TypeError):
        raise InputError(
            f"There are no holidays for {quoted(code)}.",
            "Use a country's code, as in holidays=US or holidays=DE, or add a region, as in holidays=GB-SCT.",
        ) from None
    days = defaultdict[str, list[date]](list)
    for day in sorted(found):
        for name in found.get_list(day):
            days[re.sub(r" \(.*", "", name)].append(day)
    return [np.array(list(map(serial_day, each))) for each in days.values()]
