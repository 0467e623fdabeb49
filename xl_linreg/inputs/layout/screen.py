"""A quick "no total here", so that clean data never pays for the search. It sees every column of every call."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from xl_linreg.inputs.layout.outline import LONGEST_SUMMARY
from xl_linreg.inputs.layout.rounding import ROUNDING, agrees, common_step
from xl_linreg.inputs.ranges import Column
from xl_linreg.model.arrays import Floats

_SHORT, _REACH = 128, 48
"""A total of more rows than `_REACH` is found by its size."""
_STANDS_OUT = 5
_MOST_RUNS_TRIED = 30
_FEWEST_STEPS = 2.5
"""A column of 0 and 1, or little more, holds no total."""


def may_hold_total(column: Floats, is_y: bool) -> bool:
    """`column` has no NaN. A predictor matters only if y does not add up, so a long one is judged by its ends."""
    count = len(column)
    if count < 3:
        return False
    top = column[: count if count <= _SHORT else _REACH].tolist()
    bottom = top[::-1] if count <= _SHORT else column[: -_REACH - 1 : -1].tolist()
    low, high = min(top), max(top)
    if low < 0 < high and not is_y:
        return False
    if count <= _SHORT:
        if _sums_far_rows(top, high, low):
            return True
    elif (is_y or max(high, *bottom) > _STANDS_OUT * abs(sum(top)) / _REACH) and _sums_many_rows(column):
        return True
    # A pivot table's grand total stands at the other end from its subtotals, so the first row may be skipped.
    limit = max(high, *bottom) * (1 + ROUNDING) if low >= 0 else math.inf
    return any(
        _starts_a_chain(rows, start, limit, count)
        for rows in (top, bottom)
        for start in (0, 1)
        if _sums_from(rows, start, limit)
    )


def _sums_from(rows: list[float], start: int, limit: float) -> list[int]:
    """The rows that sum those from `start` to themselves, perhaps with one row, such as their mean, between."""
    found, total, before = [], rows[start], math.inf
    for at in range(start + 1, min(len(rows), start + _REACH)):
        value = rows[at]
        slack = ROUNDING * abs(value) + 1e-12
        if (-slack < total - value < slack or -slack < before - value < slack) and (
            agrees(value, total, at - start) or agrees(value, before, at - start)
        ):
            found.append(at)
        if total > limit:
            break
        before, total = total, total + value
    return found


def _starts_a_chain(rows: list[float], start: int, limit: float, count: int) -> bool:
    """Small numbers often add up once. Totals go on doing so, to the end or until chance is out of the question."""
    step = 1.0 if rows[:3] == [1, 2, 3] else common_step(np.array(rows))
    if max(map(abs, rows)) < _FEWEST_STEPS * step:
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
            if found >= 1.5 + math.log10(count) or (found > 1 and not any(rows[at + 3 :])):
                return True
            for after in range(at + 1, min(at + 4, len(rows) - 1)):  # the next rows may be totals of totals
                if after not in seen:
                    waiting.append((after, found))
                    seen.add(after)
                if not is_sum or (abs(rows[after]) < value and min(parts) >= 0):
                    break
    return len(seen) >= _MOST_RUNS_TRIED and max(map(abs, rows)) > 30 * step


def _sums_far_rows(rows: list[float], high: float, low: float) -> bool:
    """Whether an end row is the mean, the largest is the sum of some run, or some rows at an end sum all the rest."""
    count, whole, peak = len(rows), sum(rows), max(high, -low)
    if any(agrees(end * count, whole, count * count) and not rows.count(end) > 1 for end in (rows[0], rows[-1])):
        return True
    for closing in (rows[: -LONGEST_SUMMARY - 1 : -1], rows[:LONGEST_SUMMARY]) if 7 * peak > abs(whole) else ():
        rest = whole
        for depth, value in enumerate(closing[: count - 2], 1):
            rest -= value
            if min(abs(each - rest) for each in closing[:depth]) <= ROUNDING * abs(rest) and rest:
                return True
    if low < 0 or peak * count < 1.8 * whole:
        return False
    if peak > 0.47 * whole and count > 4:
        return True
    above = [0.0, *accumulate(rows)]
    half = bisect_left(above, whole / 2 * (1 - 1e-4))
    if above[half] <= whole / 2 * (1 + 1e-4) and not 0.4 * count < half < 0.6 * count:
        return True
    if peak < 50 * count and all(map(float.is_integer, rows)):  # among small whole numbers, some run nearly always fits
        return 4 * peak > whole and (whole / peak).is_integer() and peak > 20
    stops = (min(bisect_left(above, start + peak * (1 - 1e-6)), count) for start in above)
    return any(stop > at + 1 and abs(above[stop] - above[at] - peak) <= 1e-6 * peak for at, stop in enumerate(stops))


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
    return bool(is_near.any() or (np.abs(above - whole / 2) < 1e-9 * peak).any()) or 0.45 < peak / (whole or 1) < 0.55


def category_sums_the_rest(y: Floats, texts: Sequence[Column]) -> bool:
    """As "Both sexes" does, wherever its rows stand."""
    for column in texts:
        if column.codes is not None and 2 < len(column.others) <= len(y) / 2:
            sums = np.bincount(column.codes + 1, np.nan_to_num(y))
            if (np.abs(2 * sums - sums.sum()) < 1e-4 * abs(sums.sum())).any():
                return True
    return False
