"""A forecast in sentences, and the verdict on it.

The sentences are true of a stock, such as subscribers, as well as of a flow: they lead with the average period and the
last one, and give the sum only "if the months add up".
"""

from typing import Literal, NamedTuple

import numpy as np

from xl_linreg.inputs.terms.transform import is_flag
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.forecasting import BackTest
from xl_linreg.results.forecast.notes import last_period_remark, reading_remarks, row_notes, series_remarks
from xl_linreg.results.forecast.outlook import Outlook, Outlooks, Total, group_name
from xl_linreg.wording import amount, counted, joined, listing, percent, short

_ROUGH_MISS = 0.35
"""As a share of the average actual value."""
_SHORTFALL_OF_RANGE = 0.25


class Verdict(NamedTuple):
    status: Literal["OK", "Warning"]
    reason: str

    def __str__(self) -> str:
        return f"{'OK:' if self.status == 'OK' else 'Warning: use it with care.'} {self.reason}"


_NO_FORECAST = Verdict("Warning", "It has no forecast.")


def verdict_of(found: Outlooks, outlook: Outlook, test: BackTest | None) -> Verdict:
    """It is OK only where earlier forecasts did at least as well as last year's figures, and their ranges held."""
    if outlook.forecast.set_aside[-1]:
        return Verdict("Warning", last_period_remark(found, outlook))
    if test is None:
        return Verdict("Warning", "The history is too short to test the forecast on.")
    rival, rival_error = _rival(found, test)
    if test.error > rival_error + 1e-6 * abs(test.mean_actual):
        return Verdict("Warning", f"In tests on the past, {rival} did better.")
    if test.held < outlook.level - _SHORTFALL_OF_RANGE:
        return Verdict("Warning", f"In tests on the past, the range held only {percent(test.held, 2)} of the time.")
    if test.error > _ROUGH_MISS * abs(test.mean_actual) > 0 and np.nanmin(outlook.group.actual) >= 0:
        miss = percent(test.error / abs(test.mean_actual), 2)
        return Verdict("Warning", f"In tests on the past it missed by {miss} on average, so plan on the range.")
    if found.calendar.cycles and len(outlook.group.actual) - outlook.forecast.start < 2 * found.calendar.cycles[0]:
        return Verdict("Warning", "The history is too short to be sure of the season.")
    well = "better than" if test.error < 0.99 * rival_error else "as well as"
    return Verdict("OK", f"in tests on the past, it did {well} {rival}.")


def verdict_of_all(found: Outlooks) -> Verdict:
    """For several groups: how many are in doubt."""
    verdicts = {
        group_name(group): verdict_of(found, each, test) if isinstance(each, Outlook) else _NO_FORECAST
        for group, each, test in zip(found.groups, found.each, found.back_tests)
    }
    if not (doubted := [name for name, each in verdicts.items() if each.status != "OK"]):
        return Verdict("OK", "in tests on the past, each group's forecast did at least as well as its earlier figures.")
    which = f"Of {counted(len(found.groups), 'group')}, it is in doubt for {listing(doubted, 3, longest=20)}."
    whose = f"{short(doubted[0], 20)}: " * bool(doubted[1:])
    return Verdict("Warning", f"{which} {whose}{verdicts[doubted[0]].reason}")


def _rival(found: Outlooks, test: BackTest) -> tuple[str, float]:
    if np.isnan(test.last_year_error) or found.comparison.periods == 1:
        return "repeating the last value", test.last_value_error
    return f"repeating last {found.comparison.name}'s figures", test.last_year_error


def summary_of(found: Outlooks, outlook: Outlook, test: BackTest | None) -> list[str]:
    """Always six rows, so that a page can lay them out: average, last period, sum, peak, accuracy and verdict.

    Any effects of predictors, and remarks, follow.
    """
    mean, (lower, upper), places = outlook.forecast.mean, outlook.forecast.interval(outlook.level), outlook.places
    last = f"{_when(found, int(places[-1]))} it should be about {amount(mean[-1])}"
    before = _change(found, mean[-1], outlook.earlier(places[-1:], outlook.turns)[0], outlook.turns)
    rows = [
        _average(found, outlook, mean, outlook.earlier(places, outlook.turns)),
        f"{last}{before}{_range(outlook.level, lower[-1], upper[-1])}.",
        _sum(found, outlook, outlook.total),
        _peak(found, places, mean),
        _accuracy(found, outlook, test),
        str(verdict_of(found, outlook, test)),
    ]
    unusual = next(filter(None, row_notes(found, outlook)), "")
    remarks = [*_effects(found, outlook), unusual, *series_remarks(found, outlook)]
    shows_holidays = len(outlook.group.actual) > {"day": 365, "week": 52}.get(found.calendar.period, np.inf)
    if shows_holidays and not (found.options.holidays or found.terms):
        remarks.append("Public holidays are not allowed for. If they matter, add a country, as in holidays=US.")
    return rows + list(filter(None, remarks + ([] if outlook.group.cells else reading_remarks(found))))


def summary_of_all(found: Outlooks) -> list[str]:
    """The average and the sum of all groups, or why they have none; then the verdict and any remarks."""
    if isinstance(total := found.total, Total):
        first = max(found.outlooks, key=lambda each: len(each.places))
        average = np.array([[total.value], [total.earlier]]) / len(first.places)
        count = len(found.groups)
        whose = f" for {'both' if count == 2 else f'all {count:,}'} groups together" * (count > 1)
        rows = [_average(found, first, average[0], average[1], whose), _sum(found, first, total)]
    else:
        rows = [str(total).strip()]
    return [*rows, str(verdict_of_all(found)), *reading_remarks(found)]


def _average(found: Outlooks, outlook: Outlook, mean: Floats, earlier: Floats, whose: str = "") -> str:
    """The change is measured on the periods that have an earlier figure, if most do."""
    period, y, is_known = found.calendar.period, short(found.table.sample.sheet.y.name), ~np.isnan(earlier)
    first, last = found.calendar.labels(outlook.places[[0, -1]])
    when = f"From {first} to {last}" if len(outlook.places) > 1 else _when(found, int(outlook.places[0]))
    each = f"{'an' if period == 'hour' else 'a'} {period}"
    text = f"{when}, {y}{whose} should average about {amount(mean.mean())} {each}"
    if is_known.all():
        return f"{text}{_change(found, mean.mean(), earlier.mean(), outlook.turns)}."
    if is_known.mean() < 0.5:
        return f"{text}."
    now, periods = mean[is_known].mean(), counted(int(is_known.sum()), period)
    change = _change(found, now, earlier[is_known].mean(), outlook.turns)
    return f"{text}. For the {periods} with an earlier figure, it is {amount(now)}{change}."


def _sum(found: Outlooks, outlook: Outlook, total: Total) -> str:
    earlier = "" if np.isnan(total.earlier) else f", against {amount(total.earlier)} {_earlier(found, outlook.turns)}"
    likely = _range(outlook.level, total.lower, total.upper)
    return f"If the {found.calendar.period}s add up, the total is about {amount(total.value)}{earlier}{likely}."


def _change(found: Outlooks, now: float, before: float, turns: int) -> str:
    if np.isnan(before):
        return ""
    then, share = f"{amount(before)} {_earlier(found, turns)}", now / before - 1 if before > 0 else np.nan
    if not -1 <= share < 9:
        return f", against {then}"
    if abs(share) < 0.0005:
        return f", level with {then}"
    return f", {'up' if share > 0 else 'down'} {percent(abs(share), 2)} on {then}"


def _earlier(found: Outlooks, turns: int) -> str:
    """A small count is spelled, since it follows a figure."""
    name = found.comparison.name
    if turns > 5:
        return f"({counted(turns, name)} earlier)"
    return f"{('a', 'two', 'three', 'four', 'five')[turns - 1]} {name}{'s' * (turns > 1)} earlier"


def _when(found: Outlooks, place: int) -> str:
    calendar = found.calendar
    words = {"day": "On", "hour": "At", "week": "In the week of", "period": "In the period of"}
    is_numbered = calendar.step.unit == "number" and not calendar.names
    return f"{f'In {calendar.period}' if is_numbered else words.get(calendar.period, 'In')} {calendar.label(place)}"


def _range(level: float, lower: float, upper: float) -> str:
    if amount(lower) == amount(upper):
        return ""
    return f". The {percent(level)} range is {amount(lower)} to {amount(upper)}"


def _peak(found: Outlooks, places: Ints, mean: Floats) -> str:
    if np.ptp(mean) <= 0.01 * np.abs(mean).max():
        return f"The forecast is much the same from one {found.calendar.period} to the next."
    ends = [mean.argmax(), mean.argmin()]
    highest, lowest = map("{} ({})".format, found.calendar.labels(places[ends]), map(amount, mean[ends]))
    return f"The highest {found.calendar.period} should be {highest}, and the lowest {lowest}."


def _accuracy(found: Outlooks, outlook: Outlook, test: BackTest | None) -> str:
    if test is None:
        return "Its accuracy is unknown, since there are too few periods to hold any back."
    rival, rival_error = _rival(found, test)
    is_amount = test.mean_actual > 0 and np.nanmin(outlook.group.actual) >= 0
    ours, theirs = (
        percent(round(each / test.mean_actual, 4), 2) if is_amount else amount(each)
        for each in (test.error, rival_error)
    )
    return (
        f"Tested {how_tested(found, test)}, it missed by {ours} on average, against {theirs} for {rival}. "
        f"Its range held {percent(test.held, 2)} of the time."
    )


def how_tested(found: Outlooks, test: BackTest) -> str:
    return f"from {counted(test.origins, 'earlier date')}, up to {counted(test.horizon, found.calendar.period)} ahead"


def _effects(found: Outlooks, outlook: Outlook) -> list[str]:
    y, sizes, used, idle = short(found.table.sample.sheet.y.name), [], list[str](), list[str]()
    predictors = outlook.forecast.series.predictors
    for name, effect, values in zip(found.terms, outlook.forecast.effects, () if predictors is None else predictors.T):
        (used if effect else idle).append(name)
        cause = short(name) if is_flag(values) else f"Each 1 more of {short(name)}"
        if effect:
            sizes.append(f"{cause} goes with about {amount(abs(effect))} {'more' if effect > 0 else 'less'} {y}.")
    assumes = f"It assumes the future values given for {listing(used, 4)}." if used else ""
    return [joined(assumes, f"No clear effect was found for {listing(idle, 4)}." if idle else ""), *sizes[:5]]
