"""A quick "no total here", so that clean data never pays for the search. It sees every column of every call."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from xl_linreg.inputs.layout.outline import LONGEST_SUMMARY
from xl_linreg.inputs.layout.rounding import ROUNDING, agrees, common_step
from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.values.conversion import Reading
from xl_linreg.model.arrays import Floats

_SHORT, _REACH = 128, 48
"""A total of more rows than `_REACH` is found by its size."""
_STANDS_OUT, _TOTAL_TO_MEAN = 7, 2.2
"""How many times the mean a total of many rows is, and the largest of several subtotals."""
_SMALL_COUNTS, _MOST_RUNS_TRIED = frozenset(range(14)), 30
_FEWEST_STEPS = 2.5
"""A column of 0 and 1, or little more, holds no total."""


def may_hold_total(in_use: Sequence[Reading], texts: Sequence[Column]) -> bool:
    """`in_use` starts with y, and `texts` are the sheet's columns that hold any text."""
    for reading in in_use:
        for values in (reading.values, reading.source.column.numbers)[: 1 + sums_differently(reading)]:
            if _may_add_up(values if reading.source.complete else values[np.isfinite(values)], reading is in_use[0]):
                return True
    return _category_sums_the_rest(in_use[0].values, texts)


def sums_differently(reading: Reading) -> bool:
    """SUM skips the numbers that are stored as text, and counts those in `missing=`. The first may be a heading."""
    if reading.kinds is None:
        return False
    is_stored = np.isfinite(reading.source.column.numbers)
    return bool(is_stored.any() and (is_stored != np.isfinite(reading.values))[1:].any())


def _may_add_up(column: Floats, is_y: bool) -> bool:
    """A predictor matters only if y does not add up, so it must hold amounts, of which some stand out near an end."""
    count = len(column)
    if count < 3 or (not is_y and column.item(0) < 0):
        return False
    is_short = count <= _SHORT
    top = column.tolist() if is_short else column[:_REACH].tolist()
    bottom = top[::-1] if is_short else column[: -_REACH - 1 : -1].tolist()
    ends = top if is_short else top + bottom
    high, whole = max(ends), sum(top)
    if not is_y and (high * len(top) < _TOTAL_TO_MEAN * whole or high in _SMALL_COUNTS or min(top) < 0):
        return False
    low = min(ends)
    if is_y and is_short and _ends_in_a_statistic(top, whole, {low, high}):
        return True
    if is_short and _sums_far_rows(top, whole, high, low):
        return True
    if not is_short and (is_y or high * _REACH > _STANDS_OUT * whole) and _sums_many_rows(column):
        return True
    limit = math.inf if low < 0 < high else max(high, -low) * (1 + ROUNDING)  # sums of one sign only grow
    for rows in (top, bottom):
        for start in (0, 1):  # a pivot table's grand total stands at the other end from its subtotals
            if _sums_from(rows, start, limit) and _starts_a_chain(rows, start, limit, count):
                return True
    return False


def _ends_in_a_statistic(rows: list[float], whole: float, extremes: set[float]) -> bool:
    mean = whole / len(rows)
    for end in (rows[0], rows[-1]):
        if abs(end - mean) < ROUNDING * abs(mean) and agrees(end, mean, 2) and rows.count(end) == 1:
            return True
    return {*rows[-2:]} == extremes and extremes <= {*rows[:-2]} and len({*rows}) > 4


def _sums_from(rows: list[float], start: int, limit: float) -> list[int]:
    """The rows that sum those from `start` to themselves. None can, once the sum has passed `limit`."""
    found, total = [], rows[start]
    for at, value in enumerate(rows[start + 1 : start + _REACH], start + 1):
        if abs(total) > limit:
            break
        if abs(total - value) <= ROUNDING * abs(value) and agrees(value, total, at - start):
            found.append(at)
        total += value
    return found


def _starts_a_chain(rows: list[float], start: int, limit: float, count: int) -> bool:
    """Small numbers often add up once. Totals go on doing so, to the end or until chance is out of the question."""
    step, peak = common_step(np.array(rows)), max(max(rows), -min(rows))
    if peak < _FEWEST_STEPS * step:
        return False
    waiting, seen = [(start, 0.0)], {start}
    while waiting and len(seen) < _MOST_RUNS_TRIED:
        start, strength = waiting.pop()
        for at in _sums_from(rows, start, limit):
            value, parts = abs(rows[at]), rows[start:at]
            size = value / (max(map(abs, parts)) or 1)
            # A copy of the row above is no sum, but 71.5 after 0, 71.5 and 0 may be.
            is_sum = size > 1 or min(parts) < 0 < max(parts) or (0 in parts and value > 10 * step)
            found = strength + (math.log10(max(value / step * size**2, 1)) if is_sum else 0)
            if found >= 1.5 + math.log10(count) or (found > 1 and len(rows) == count and not any(rows[at + 3 :])):
                return True
            for after in range(at + 1, min(at + 4, len(rows) - 1)):  # the next rows may be totals of totals
                if after not in seen:
                    waiting.append((after, found))
                    seen.add(after)
                if not is_sum or (abs(rows[after]) < value and min(parts) >= 0):
                    break
    return len(seen) >= _MOST_RUNS_TRIED and peak > 30 * step


def _sums_far_rows(rows: list[float], whole: float, high: float, low: float) -> bool:
    """Whether a row near an end sums the rest, some rows at an end do together, or the largest sums some run."""
    count, peak = len(rows), max(high, -low)
    if low >= 0 and peak * count < 1.8 * whole:
        return False
    if peak > 20 and any(math.isclose(levels * peak, whole) for levels in (3, 4)):  # a total of totals
        return True
    for closing in (rows[: -LONGEST_SUMMARY - 1 : -1], rows[:LONGEST_SUMMARY]) if 3.5 * peak > abs(whole) else ():
        rest = whole
        for depth, value in enumerate(closing[: count - 2], 1):
            rest -= value
            for each in closing[:depth]:
                if -ROUNDING < (each - rest) / (rest or math.nan) < ROUNDING and agrees(each, rest, count):
                    return True
    if low < 0 or not peak:
        return False
    if peak > 0.47 * whole and count > 4:
        return True
    above = [0.0, *accumulate(rows)]
    half = bisect_left(above, whole / 2 * (1 - 1e-5))
    if above[half] <= whole / 2 * (1 + 1e-5) and not 0.4 * count < half < 0.6 * count:
        return True
    # Among small whole numbers, some run nearly always fits.
    if peak * count < 2.6 * whole or (peak < 20 * count and round(peak, 1) == peak):
        return False
    sums = {round(each, 6) for each in above}
    return sum(round(start + peak, 6) in sums for start in above) > 1  # once is the largest row itself


def _sums_many_rows(column: Floats) -> bool:
    """Whether a row that stands out sums those from an end of a long column, or about all of the others."""
    peak = max(column.item(column.argmax()), -column.item(column.argmin()))
    usual = np.add.reduce(np.abs(column[:: len(column) // 50])) / 50
    if peak < _STANDS_OUT * usual:
        return False
    rows, above = np.flatnonzero(np.abs(column) > _STANDS_OUT * usual), np.cumsum(column)
    values, whole = column[rows], above.item(-1)
    before, after = above[rows] - values, whole - above[rows]
    sums = np.array([before, before - column[0], after, after - column[-1], before + after])
    is_near = np.abs(sums - values) <= np.minimum(ROUNDING * np.abs(values), math.sqrt(len(column)) + 1e-9 * peak)
    is_halfway = np.abs(np.array([before, after]) - whole / 2) < 1e-9 * peak  # it starts a block that sums the rest
    return bool(is_near.any() or is_halfway.any()) or 0.45 < peak / (whole or 1) < 0.55


def _category_sums_the_rest(y: Floats, texts: Sequence[Column]) -> bool:
    """As "Both sexes" does, wherever its rows stand."""
    groups = (each.codes + 1 for each in texts if each.codes is not None and 2 < len(each.others) <= len(y) / 2)
    all_sums = (np.bincount(codes, np.nan_to_num(y)) for codes in groups)
    return any((np.abs(2 * sums - sums.sum()) < 1e-4 * abs(sums.sum())).any() for sums in all_sums)
