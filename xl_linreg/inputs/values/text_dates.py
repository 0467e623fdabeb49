"""Dates and times that are stored as text. A column's dates are read together, since 13/01/2024 settles 02/01/2024."""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.values.dates import MONTHS, serial_day
from xl_linreg.model.arrays import Floats

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_LONGEST_DATE = 48
_CLOCK = r"(?P<hour>[0-9]{1,4}):(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9](?:\.[0-9]+)?))? ?(?P<half>[ap]m)?"
_TIME = re.compile(_CLOCK, re.IGNORECASE)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _NAME = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?", r"(?P<name>[a-z]{3,9})\.?"
_YEAR, _ANY_YEAR = r"(?P<year>[12][0-9]{3})", r"(?P<year>[12][0-9]{3}|[0-9]{2})"
_FORMS = [
    re.compile(rf"{_WEEKDAY}{form}(?:,? +(?P<time>[0-9]+:.*))?")
    for form in (
        rf"(?P<first>[0-9]{{1,2}})(?P<mark>[-/])(?P<second>[0-9]{{1,2}})(?P=mark){_ANY_YEAR}",  # 31/01/24
        rf"(?P<first>[0-9]{{1,2}})\. ?(?P<second>[0-9]{{1,2}})\. ?{_YEAR}",  # 31.1.2024
        r"(?P<day>[0-9]{2})\.(?P<month>[0-9]{2})\.(?P<year>[0-9]{2})",  # 31.01.24, but not the version 1.2.10
        rf"{_YEAR}(?P<mark>[-/.])(?P<month>[0-9]{{1,2}})(?P=mark)(?P<day>[0-9]{{1,2}})",  # 2024.01.31
        rf"{_DAY}[-/. ]*{_NAME}[-/, ]*{_ANY_YEAR}",  # 31-Jan-24
        rf"{_NAME}[- ]{_DAY}(?:, ?|[- ]){_YEAR}",  # January 31, 2024
        rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY})?",  # 2024 Jan
        rf"{_NAME}[-/, ]*{_YEAR}",  # Jan 2024
        rf"{_NAME}(?:-| ?')(?P<year>[0-9]{{2}})",  # Jan-24
        rf"(?P<month>[0-9]{{1,2}})[-/]{_YEAR}",  # 01/2024
    )
]


class TextDates(NamedTuple):
    days: Floats
    """The serial day of each text, or NaN."""
    orders: list[str]
    """The orders that make dates of the most texts. `days` follows the first."""
    rival: tuple[int, float] | None
    """A text that another of those orders reads differently, and the day that it gives."""
    unfit: int | None
    """A text that is a date, but only in an order that the others rule out."""


def read_time(text: str) -> float:
    """A time or a duration, such as "14:30" or "00:01:15", as a fraction of a day. NaN for any other text."""
    parts = _TIME.fullmatch(text.strip())
    if not parts or (parts["half"] and not 1 <= int(parts["hour"]) <= 12):
        return math.nan
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    return (3600 * hour + 60 * int(parts["minute"]) + float(parts["second"] or 0)) / 86_400


def read_dates(texts: Sequence[str], chosen_order: str | None = None, preferred: str | None = None) -> TextDates | None:
    """None if no text is a date. `preferred` is the order to take where the texts allow it, and none is chosen."""
    found = {at: each for at, text in enumerate(texts) if (each := _days_by_order(text))}
    if not found:
        return None
    days = np.full((len(texts), len(ORDERS)), np.nan)
    days[list(found)] = list(found.values())
    is_date = ~np.isnan(days)
    counts = is_date.sum(axis=0)
    best = np.flatnonzero(counts == counts.max()).tolist()
    orders = list(ORDERS)
    if chosen_order or (preferred and orders.index(preferred) in best):
        best = [orders.index(chosen_order or preferred or "")]
    elif len(best) > 1 and len(regular := [at for at in best if _are_regular(days[:, at])]) == 1:
        best = regular
    chosen, rival = best[0], None
    for other in reversed(best[1:]):
        if len(differing := np.flatnonzero(is_date[:, other] & (days[:, other] != days[:, chosen]))):
            rival = int(differing[0]), float(days[differing[0], other])
    unfit = np.flatnonzero(is_date.any(axis=1) & ~is_date[:, chosen])
    return TextDates(days[:, chosen], [orders[at] for at in best], rival, int(unfit[0]) if len(unfit) else None)


def _are_regular(days: Floats) -> bool:
    """1/1/22, 2/1/22, ... 12/1/22, 1/1/23 is one date a month, and not twelve days in each January."""
    gaps = np.diff(np.unique(np.floor(days[~np.isnan(days)])))
    return len(gaps) > 3 and bool(gaps.max() <= 3 * gaps.min())


def _days_by_order(text: str) -> list[float] | None:
    """The text's serial day in each of ORDERS, with NaN where that order makes no date of it."""
    if len(text) > _LONGEST_DATE or text.isalpha():
        return None
    text = text.strip().lower()
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if found is None:
        return None
    parts = found.groupdict()
    year, time = parts["year"], read_time(parts["time"]) if parts["time"] else 0.0
    if "first" in parts:
        first, second = parts["first"], int(parts["second"])
        year_first = _day(first, second, int(year)) if len(first) == len(year) == 2 else math.nan
        days = [_day(year, second, int(first)), _day(year, int(first), second), year_first]
    else:
        month = MONTHS.get(parts["name"], 0) if "name" in parts else int(parts["month"])
        days = [_day(year, month, int(parts.get("day") or 1))] * len(ORDERS)
    return None if math.isnan(time) or all(map(math.isnan, days)) else [day + time for day in days]


def _day(year: str, month: int, day: int) -> float:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # as POSIX reads a year of two digits
    try:
        return serial_day(datetime(century + int(year), month, day))
    except ValueError:
        return math.nan
