"""Which two scenarios to compare in order to show a driver's effect, and the size of each such effect."""

import math
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, mean
from xl_linreg.model.ordering import ranking
from xl_linreg.results.effects.axes import Axis, CategoryAxis, NumberAxis
from xl_linreg.results.effects.scenarios import AS_THEY_ARE, Scenario, Scenarios, Setting
from xl_linreg.results.estimate import Bounded

_MOST_VALUES_LISTED = 4
_POINTS_ON_A_CURVE = 181
DATE_STEPS = {365.25: "year", 365.25 / 12: "month", 1.0: "day"}
TREND_STEPS: dict[float, str] = {3: "quarter", 12: "year"}
_CLEAR_BEND = 0.25  # of the whole rise and fall
_ROWS_BESIDE_A_KINK, _SHORTEST_STRETCH = 0.2, 0.1  # as shares of the rows, and of the range
_SMALLEST_EFFECT = 0.005  # half a percent, or half a percentage point


class Kind(Enum):
    VALUES = auto()
    """The value `end` rather than the value `start`, of a category or a 0/1 column."""
    EXTREMES = auto()
    """The highest category rather than the lowest. They were picked for that, so their interval would mislead."""
    SLOPE = auto()
    """A `step` more, anywhere from `start` to `end`. Those are kinks, or infinite."""
    STRETCH = auto()
    """From `start` to `end` of a curve."""
    JUMP = auto()
    """At `end` rather than just below it."""
    GAP = auto()
    """Missing rather than at its mean, `delay` periods earlier."""
    KEPT = auto()
    """With a lag or a carry-over: kept at `end` rather than at `start`, for good."""
    PULSE = auto()
    """At `end` rather than at `start` for just one period, `delay` periods earlier."""


class Contrast(NamedTuple):
    kind: Kind
    before: Scenario
    after: Scenario
    start: float | str = math.nan
    end: float | str = math.nan
    """Labels, or values as the sheet has them."""
    step: float = math.nan
    """In the column's units, or in months for a trend. NaN for 1% more, or from 0 to 1."""
    log_shift: float | None = None
    """Where the step is 1% more: of the column plus this."""
    delay: int = 0
    multiple: float = 1.0
    """A slope is measured over its whole stretch, which keeps its digits, and then scaled to the step by this."""
    continues: bool = False
    """It is the next stretch of the same curve as the contrast before."""


class Effect(NamedTuple):
    contrast: Contrast
    size: Bounded
    """In the units that `Scale.effect` puts into words: y's own, ln y's, or a chance's."""
    at_once: float = math.nan
    """Where a lag of y adds to it: its size in the first period."""


def measure(scenarios: Scenarios, contrast: Contrast, held: Setting = AS_THEY_ARE) -> Effect:
    """For the typical case or, where the scale makes an effect differ by row, on average over the rows."""
    model = scenarios.model

    def size(before: Scenario, after: Scenario) -> Bounded:
        if model.scale.effects_differ_by_row:
            start, end = (scenarios.average(scenarios.some_rows, each, held) for each in (before, after))
        else:
            start, end = (scenarios.eta(scenarios.typical, each, held) for each in (before, after))
        change = end - start
        found = (change * contrast.multiple).bounded(model)
        return found if abs(change.value.item()) > scenarios.rounding else found._replace(value=0.0)

    before, after = contrast.before, contrast.after
    found = size(before, after)
    if scenarios.feedback and after.lasts and after.echo is None and contrast.kind is not Kind.KEPT:
        return Effect(contrast, found, size(before._replace(lasts=False), after._replace(lasts=False)).value)
    return Effect(contrast, found)


def contrasts_on(axis: Axis) -> list[Contrast]:
    """The one that says most comes first. Empty where the data cannot show any effect."""
    if axis.lacks_combinations:
        return []
    if isinstance(axis, CategoryAxis):
        return _between_categories(axis)
    found = [*_of_the_amount(axis), *_at_jumps(axis)] if axis.is_measurable else []
    for marker, at in axis.markers.items():
        if not axis.ties_of([at]) and axis.scenarios.column_of.get(at) not in axis.model.fit.redundant:
            found.append(Contrast(Kind.GAP, Scenario({at: 0.0}), Scenario({at: 1.0}), delay=marker.delay))
    return found


def searched_outline(axis: NumberAxis) -> Floats | None:
    """The points by which to describe the kinks of `model=auto`, or None for one kink with many rows on each side.

    Such kinks offset each other, or serve a few rows, so the slope beside one misleads. The outline runs over the
    middle 90% of the data, and is split at the kink that lies furthest from a straight line, if that is far.
    """
    if not (axis.kinks and axis.is_searched) or axis.delayed:
        return None
    if len(axis.kinks) == 1 and _ROWS_BESIDE_A_KINK <= np.mean(axis.known <= axis.kinks[0]) <= 1 - _ROWS_BESIDE_A_KINK:
        return None
    low, high = axis.grid(0.05, _POINTS_ON_A_CURVE)[[0, -1]]
    if not axis.are_dates:  # round figures are easier to read, and rounding inward keeps them within the data
        unit = 10.0 ** (math.floor(math.log10((high - low) / 2)) - 1)
        low, high = unit * np.ceil(low / unit - 1e-9), unit * np.floor(high / unit + 1e-9)
    margin = _SHORTEST_STRETCH * (high - low)
    points = np.array([low, *(each for each in axis.kinks if low + margin <= each <= high - margin), high])
    levels = axis.scenarios.levels(axis.at(points).setting)
    gaps = np.abs(levels - np.interp(points, [low, high], levels[[0, -1]]))
    return points[[0, int(gaps.argmax()), -1] if gaps.max() > _CLEAR_BEND * np.ptp(levels) else [0, -1]]


def between(axis: CategoryAxis, start: int, end: int, kind: Kind = Kind.VALUES) -> Contrast:
    return Contrast(kind, axis.at(start), axis.at(end), axis.labels[start], axis.labels[end])


def _between_categories(axis: CategoryAxis) -> list[Contrast]:
    common, found = axis.common, []
    if len(common) > 2:
        levels = axis.levels(common)
        highest, *_, lowest = (common[at] for at in ranking(levels - levels.min()))
        found.append(between(axis, lowest, highest, Kind.EXTREMES))
    if len(common) == 2 or (len(common) <= _MOST_VALUES_LISTED and len(axis.model.encoding.terms) <= 3):
        found += [between(axis, common[0], each) for each in common[1:]]
    return found


def _at_jumps(axis: NumberAxis) -> list[Contrast]:
    points = sorted(each.breakpoints[0] for each in axis.jumps)
    return [Contrast(Kind.JUMP, axis.at(np.nextafter(each, -np.inf)), axis.at(each), end=each) for each in points]


def _of_the_amount(axis: NumberAxis) -> list[Contrast]:
    if not axis.slopes:
        return []
    if axis.delayed:
        return _over_time(axis)
    if axis.is_flag:
        return [Contrast(Kind.VALUES, axis.at(0.0), axis.at(1.0), "0", "1")]
    if (points := searched_outline(axis)) is not None:
        return _through(axis, points)
    line, *others = sorted(axis.slopes, key=lambda each: each.breakpoints)
    is_line = len(others) == len(axis.kinks) and (line.is_identity or axis.is_trend or line.shift_in_log is not None)
    if not is_line or axis.is_bent or (axis.kinks and axis.model.scale.effects_differ_by_row):
        return _stretches(axis)
    step = usual_step(axis)
    return [_slope(axis, start, end, step) for start, end in pairwise([-math.inf, *axis.kinks, math.inf])]


def log_shift_of(axis: NumberAxis) -> float | None:
    """Where its effect is given for 1% more: of the column plus this."""
    shifts = {each.shift_in_log for each in axis.slopes if not each.breakpoints}
    return shifts.pop() if len(shifts) == 1 else None


def unit_step(axis: NumberAxis) -> float:
    """1, unless its values span less."""
    span = float(np.ptp(axis.known))
    return 10.0 ** math.floor(math.log10(span)) if 1e-300 < span < 1 else 1.0


def usual_step(axis: NumberAxis) -> float:
    """The unit step, or a power of ten where that would make the effect too small to read. NaN for 1% more."""
    if log_shift_of(axis) is not None:
        return math.nan
    stretches = np.diff([axis.known.min(), *axis.kinks, axis.known.max()])
    step, widest = unit_step(axis), min(stretches.sum() / 5, stretches.min())
    if axis.is_trend and (months := float(np.diff(np.unique(axis.known)).min(initial=math.inf))) in TREND_STEPS:
        return months
    if axis.are_dates and not axis.is_trend:
        return next((days for days in DATE_STEPS if 2 * days <= stretches.min()), step)
    if axis.are_dates or 10 * step > widest:
        return step
    first = _slope(axis, -math.inf, min(axis.kinks, default=math.inf), step)
    slope = abs(measure(axis.scenarios, first).size.value) / step
    while 0 < slope * step < _SMALLEST_EFFECT and 10 * step <= widest:
        step *= 10
    return step


def _slope(axis: NumberAxis, start: float, end: float, step: float) -> Contrast:
    scenarios, shift = axis.scenarios, log_shift_of(axis)
    if axis.model.scale.effects_differ_by_row:
        amount, factor = (step, 1.0) if shift is None else (shift / 100, 1.01)
        before, after, multiple = Scenario(AS_THEY_ARE), axis.moved(scenarios.some_rows, amount, factor), 1.0
    else:
        low, high = max(start, float(axis.known.min())), min(end, float(axis.known.max()))
        before, after = axis.on_slopes_at(low), axis.on_slopes_at(high)
        multiple = step / (high - low) if shift is None else math.log(1.01) / math.log1p((high - low) / (low + shift))
    return Contrast(Kind.SLOPE, before, after, start, end, step, shift, multiple=multiple, continues=start > -math.inf)


def _stretches(axis: NumberAxis) -> list[Contrast]:
    """Over the middle 90% of the data, split at its kinks, or else where it turns, or else at the median."""
    kinks, grid = axis.kinks, axis.grid(0.05, _POINTS_ON_A_CURVE)
    if kinks and not grid[0] < kinks[0] <= kinks[-1] < grid[-1]:
        grid = axis.grid(0.0, _POINTS_ON_A_CURVE)
    rises = np.diff(axis.scenarios.levels(axis.at(grid).setting)) > 0
    turns = grid[1:-1][rises[1:] != rises[:-1]][:3].tolist()
    middles = kinks or turns or [float(np.quantile(axis.known, 0.5, method="inverted_cdf"))]
    return _through(axis, np.unique([grid[0], *np.clip(middles, grid[0], grid[-1]), grid[-1]]))


def _through(axis: NumberAxis, points: Floats) -> list[Contrast]:
    ends = zip(pairwise(map(axis.at, points)), pairwise(axis.shown(points).tolist()))
    return [Contrast(Kind.STRETCH, *cases, *shown, continues=at > 0) for at, (cases, shown) in enumerate(ends)]


def _over_time(axis: NumberAxis) -> list[Contrast]:
    """From its usual level: a change that lasts, and then a change in this period alone, or in an earlier one."""
    start, step, shift = mean(axis.known), unit_step(axis), None
    if axis.is_flag:
        start, step = 0.0, math.nan
    elif axis.delayed[0].shift_in_log == 0:
        step, shift = math.nan, 0.0
    end = 1.0 if axis.is_flag else start * 1.01 if shift == 0 else start + step
    kept = Contrast(Kind.KEPT, axis.at(start), axis.at(end), start, end, step, shift)
    pulses = [_pulse(axis, kept, delay) for delay in axis.delays]
    if axis.first.reads_y or axis.holds_earlier_y:
        return pulses
    if axis.scenarios.feedback:  # a later period's effect would have to include the first one's echo
        pulses = pulses[:1]
    elif len(axis.forms) == 1 and axis.first.delay and not axis.is_bent:  # the lasting effect is the same figure
        return pulses
    return [*(_stretches(axis) if axis.kinks or axis.is_bent else [kept]), *pulses]


def _pulse(axis: NumberAxis, kept: Contrast, delay: int) -> Contrast:
    level, pulse = float(kept.start), float(kept.end) - float(kept.start)
    before, after = (axis.after_a_pulse(level, each, delay) for each in (0.0, pulse))
    if axis.is_straight and axis.model.scale.effects_differ_by_row:  # from each row's own level, as for a slope
        rows = axis.scenarios.some_rows.variables
        moved = {at: rows[:, at] + (value - before.setting[at]) for at, value in after.setting.items()}
        before, after = before._replace(setting=AS_THEY_ARE), after._replace(setting=moved)
    return kept._replace(kind=Kind.PULSE, before=before, after=after, delay=delay)
