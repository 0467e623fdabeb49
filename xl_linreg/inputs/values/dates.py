"""Dates as serial days, in the date system of the workbook at hand, and periods such as 202401 or "2024 Q1"."""

import math
import re
from collections.abc import Hashable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xl_linreg.context import holding
from xl_linreg.model.arrays import Floats

_DAY = timedelta(days=1)
_DAY_ZERO_1900, _DAY_ZERO_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
_day_zero = ContextVar("day_zero", default=_DAY_ZERO_1900)
_calendar_uses = 0

_MONTH_NAMES = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTHS = {spelling: at for at, name in enumerate(_MONTH_NAMES, 1) for spelling in (name, name[:3])} | {"sept": 9}
_YEAR = r"(?P<year>[12][0-9]{3})"
_WEEK = r"(?:[ck]?w|wk|week) ?(?P<week>[0-9]{1,2})"
_PERIODS = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/:. ]*q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[-/:., ]*{_YEAR}",
        rf"(?P<quarter>[1-4])q[-/ ]?{_YEAR}",
        rf"{_YEAR}[-/., ]*{_WEEK}",
        rf"{_WEEK}[-/., ]+{_YEAR}",
        rf"{_YEAR}[-/ ]?m(?P<month>[0-9]{{1,2}})",
        rf"{_YEAR}[-/](?P<month>[0-9]{{1,2}})",
        rf"(?P<month>[0-9]{{1,2}})[-/]{_YEAR}",
        rf"{_YEAR}[-/., ]*(?P<name>[a-z]{{3,9}})\.?",
        rf"(?P<name>[a-z]{{3,9}})[-/., ]*{_YEAR}",
    )
]


def date_system(date1904: bool) -> AbstractContextManager[None]:
    """Within this block, serial days count from 1 January 1904 if `date1904`, as they do in such a workbook."""
    return counting_from(_DAY_ZERO_1904) if date1904 else nullcontext()


def counting_from(day: datetime) -> AbstractContextManager[None]:
    """Within this block, `day` is serial day 0. A LibreOffice workbook may choose any day."""
    return holding(_day_zero, day)


def day_zero() -> datetime:
    """The date whose serial day is 0. Every use of the calendar starts here."""
    global _calendar_uses
    _calendar_uses += 1
    return _day_zero.get()


def calendar_key() -> Hashable:
    """Anything that is cached between calls depends on this."""
    return _day_zero.get()


def calendar_uses() -> int:
    """Work that leaves this count as it was comes out the same in every date system."""
    return _calendar_uses


def serial_day(moment: date | time | timedelta) -> float:
    """A time of day or a duration is a fraction of a day."""
    if isinstance(moment, timedelta):
        return moment / _DAY
    if isinstance(moment, time):
        moment = datetime.combine(day_zero(), moment)
    elif not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return (moment.replace(tzinfo=None) - day_zero()) / _DAY


def from_serial_day(serial: float) -> datetime:
    return day_zero() + timedelta(milliseconds=round(serial * 86_400_000))


def calendar_days(serials: Floats) -> NDArray[np.datetime64]:
    """The day on which each serial falls, as datetime64[D]. NaT for NaN, and for what is far beyond any calendar."""
    usable = np.abs(serials) < 1e9
    whole = np.floor(np.where(usable, serials, 0) + 1e-9).astype(np.int64)  # midnight may be a rounding error short
    days = np.datetime64(day_zero(), "D") + whole.astype("timedelta64[D]")
    return np.where(usable, days, np.datetime64("NaT", "D"))


def serial_days(days: NDArray[Any]) -> Floats:
    """The reverse of `calendar_days`. A month stands for its first day."""
    return np.asarray((days - np.datetime64(day_zero(), "D")).astype(np.float64))


def numbered_periods(numbers: Floats) -> Floats:
    """The serial day on which each period such as 202401 or 20240131 starts. NaN for any other number."""
    is_month = (numbers >= 1800_01) & (numbers <= 2200_12)
    is_day = (numbers >= 1800_01_01) & (numbers <= 2200_12_31)
    fits = (is_month | is_day) & (numbers == np.floor(numbers))
    if not fits.any():
        return np.full(len(numbers), np.nan)
    digits = np.where(fits, np.where(is_month, numbers * 100 + 1, numbers), 1970_01_01).astype(np.int64)
    year, month, day = digits // 10_000, digits // 100 % 100, digits % 100
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    fits &= (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(fits, serial_days(days), np.nan)


def named_period(text: str) -> float:
    """The serial day on which a period such as "2024 Q1", "2024-W05" or "Jan 2026" starts. NaN for other text."""
    text = text.strip().lower()
    for pattern in _PERIODS:
        if found := pattern.fullmatch(text):
            parts = found.groupdict()
            if "week" in parts:
                return _iso_monday(int(parts["year"]), int(parts["week"]))
            if "quarter" in parts:
                month = 3 * int(parts["quarter"]) - 2
            else:
                month = int(parts["month"]) if "month" in parts else MONTHS.get(parts["name"], 0)
            return serial_day(date(int(parts["year"]), month, 1)) if 1 <= month <= 12 else math.nan
    return math.nan


def _iso_monday(year: int, week: int) -> float:
    try:
        return serial_day(date.fromisocalendar(year, week, 1))
    except ValueError:
        return math.nan
