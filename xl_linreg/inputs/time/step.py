"""The step from one period of a series to the next, and all that follows from it: seasons, later periods and labels."""

from typing import Literal, NamedTuple

import numpy as np

from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.dates import calendar_days, from_serial_day, serial_days
from xl_linreg.model.arrays import Floats, Ints, Mask

YEARS = (1600, 2200)
_SECONDS_IN_A_DAY, _DAYS_IN_A_YEAR = 86_400, 365.2425
_DAYS_IN_A_MONTH = (29, 32.5)  # on average; four-weekly and five-weekly data lie outside
_SHARE_OF_EQUAL_STEPS = 0.9
_PERIODS = {
    ("month", 1.0): "month",
    ("month", 3.0): "quarter",
    ("month", 12.0): "year",
    ("year", 1.0): "year",
    ("day", 1 / 24): "hour",
    ("day", 1.0): "day",
    ("day", 7.0): "week",
}
_PERIODS_AHEAD = {"quarter": 4, "year": 5, "hour": 24, "day": 14, "week": 13}


class Step(NamedTuple):
    unit: Literal["month", "day", "year", "number"] = "number"
    """Months or days between serial days, or else the difference between years such as 2024, or other numbers."""
    size: float = 1.0
    """The commonest gap, in that unit."""
    regular: bool = True
    """Nearly every gap is that size, and no time is repeated."""
    working_days: bool = False
    """A daily series with no weekends."""
    month_ends: bool = False

    @classmethod
    def of(cls, earlier: Floats, later: Floats, dates: bool) -> "Step":
        """From the times of each pair of neighbouring rows."""
        differ = earlier != later
        step = cls("day" if dates else "number", regular=False)
        if not differ.any():
            return step
        earlier, later = earlier[differ], later[differ]
        times = np.unique(np.concatenate([earlier, later]))
        gaps: Floats | Ints = np.round((later - earlier) * _SECONDS_IN_A_DAY) / _SECONDS_IN_A_DAY
        if not dates:
            are_years = YEARS[0] <= times[0] and times[-1] <= YEARS[1] and not (times % 1).any()
            step, gaps = cls("year" if are_years else "number"), later - earlier
        elif _are_months(times, gaps, month_gaps := months_of(later) - months_of(earlier)):
            step, gaps = cls("month", month_ends=bool((months_of(times + 1) != months_of(times)).all())), month_gaps
        elif np.ptp(times) >= 7 and np.median(gaps) == 1 and np.is_busday(calendar_days(times)).all():
            step, gaps = cls("day", working_days=True), np.busday_count(calendar_days(earlier), calendar_days(later))
        size = commonest(gaps) or commonest(later - earlier)  # such as a tenth of a second
        regular = differ.all() and np.isclose(gaps, size).sum() >= _SHARE_OF_EQUAL_STEPS * (len(gaps) - 1)
        return step._replace(size=size, regular=bool(regular))

    @classmethod
    def among(cls, times: Floats, dates: bool) -> "Step":
        """From the times of one series, in any order."""
        known = np.sort(times[~np.isnan(times)])
        return cls.of(known[:-1], known[1:], dates)

    @property
    def dates(self) -> bool:
        return self.unit in ("month", "day")

    @property
    def period(self) -> str:
        return "working day" if self.working_days else _PERIODS.get((self.unit, self.size), "period")

    @property
    def is_whole_months(self) -> bool:
        """A period is a calendar month, quarter or year, so it is plain when one is missing."""
        return self.period in ("month", "quarter", "year")

    @property
    def follows_the_calendar(self) -> bool:
        """Figures are kept by the hour, day, week, fortnight, month or year, and seldom every second day."""
        return self.unit != "day" or self.size <= 1 or self.size % 7 == 0

    @property
    def periods_ahead(self) -> int:
        return _PERIODS_AHEAD.get(self.period, 12)

    @property
    def cycles(self) -> tuple[float, ...]:
        """The lengths of its seasons in periods, the shortest first: a day, a week and a year."""
        if self.unit == "month":
            return (12 / self.size,) if self.size < 12 else ()
        lengths = (1, 7) if self.size < 1 else (7, _DAYS_IN_A_YEAR)
        return tuple(round(each / self.size, 9) for each in lengths if self.dates and each >= 2 * self.size)

    def with_closed_days(self, times: Floats) -> "Step":
        """A series of only some weekdays goes by the day. Its closed days are periods too, which `opening` marks."""
        is_daily = self.unit == "day" and 1 <= self.size < 7 and (self.size == 1 or len(np.unique(times // 1 % 7)) < 7)
        return Step("day") if is_daily else self

    def opening(self, known: Ints, least_turns: float = 1.5) -> Mask:
        """For each day or hour of a cycle, from place 0: whether it has had rows lately. `known` places have rows."""
        may_close = self.unit == "day" and self.size * _SECONDS_IN_A_DAY >= 1 and len(known)
        cycles = [each for each in self.cycles if may_close and each % 1 == 0 and least_turns * each <= np.ptp(known)]
        if not cycles:
            return np.ones(1, bool)
        cycle = int(cycles[-1])
        turns = min(8, (np.ptp(known) + 1) / cycle)
        lately, latest = (np.bincount(known[known > known[-1] - n * cycle] % cycle, minlength=cycle) for n in (8, 4))
        return np.asarray(((lately > lately.max() / 4) & (latest > 0)) | (lately.max() < 0.75 * turns))

    def between(self, earlier: Floats, later: Floats) -> Floats:
        """How many periods apart the times are. It is a fraction for times that are not a whole number apart."""
        if self.unit == "month":
            return (months_of(later) - months_of(earlier)) / self.size
        return (later - earlier) / self.size

    def after(self, time: float, periods: Ints) -> Floats:
        """The times so many periods later, or earlier. A month keeps its day, as it does in EDATE."""
        day, distances = calendar_days(np.array(time)), periods * self.size
        if self.unit == "month":
            months = day.astype("datetime64[M]") + distances.astype(np.intp).astype("timedelta64[M]")
            ends, into_month = (
                serial_days(months + np.timedelta64(1, "M")) - 1,
                time - serial_days(day.astype("datetime64[M]")),
            )
            return ends if self.month_ends else np.minimum(serial_days(months) + into_month, ends)
        return time + distances

    def labels(self, times: Floats) -> list[str]:
        """As in 2027, 2027 Q1, 2027-01, 2027-01-31 or 2027-01-31 14:00."""
        if not self.dates:
            return [f"{time:.12g}" for time in times.tolist()]
        if self.period == "quarter":
            return [f"{1970 + month // 12} Q{month % 12 // 3 + 1}" for month in months_of(times).tolist()]
        if self.unit == "day" and self.size < 1:
            return [f"{from_serial_day(time + 0.5 / _SECONDS_IN_A_DAY):%Y-%m-%d %H:%M}" for time in times.tolist()]
        precision = "Y" if self.period == "year" else "M" if self.unit == "month" else "D"
        return list(map(str, calendar_days(times).astype(f"datetime64[{precision}]")))

    def written(self, time: float) -> str:
        """As the cell shows it."""
        return label(from_serial_day(time) if self.dates and is_serial_day(time) else float(time))


def _are_months(times: Floats, days: Floats | Ints, months: Ints) -> bool:
    """They fall on one day of the month, or lie about a month, quarter or year apart as last Fridays do."""
    usual, dates = commonest(months), calendar_days(times)
    if not usual:
        return False
    if not np.ptp(dates - dates.astype("datetime64[M]")) or (months_of(times + 1) != months_of(times)).all():
        return True
    if usual not in (1, 3, 12) or (np.ptp(days) == 0 and np.ptp(months) > 0):  # such as every 30 days
        return False
    return bool(_DAYS_IN_A_MONTH[0] <= days[months == usual].mean() / usual <= _DAYS_IN_A_MONTH[1])


def is_serial_day(value: float) -> bool:
    """It can be written as a date: a sheet's calendar ends with the year 9999."""
    return 1 <= value < 2_958_465


def months_of(serials: Floats) -> Ints:
    """Calendar months since January 1970."""
    return np.asarray(calendar_days(serials).astype("datetime64[M]").astype(np.int64))


def commonest(values: Floats | Ints) -> float:
    """The smallest, in a tie."""
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()])
