"""How unlikely it is that a row of data sums other rows by chance.

Evidence is counted in powers of ten: 3 means one chance in a thousand. Independent signs add, and a sign that speaks
for data is negative. The weights were set on the generated sheets of tests/inputs/.
"""

import math

import numpy as np

from xl_linreg.inputs.layout.labels import Label
from xl_linreg.inputs.reasons import Cause
from xl_linreg.model.arrays import Floats

ROUNDING = 0.005
"""The most, as a share of itself, by which rounding may have moved a total."""
_MOST_PARTS = 1000


def agrees(value: float, target: float, parts: int = 1) -> bool:
    """Equal, or as near as rounding to the value's last decimal explains, where each of `parts` may be rounded too."""
    gap = abs(value - target)
    if not gap <= ROUNDING * abs(target):
        return gap <= 1e-12 and value == 0
    # Two rounded parts can miss by 1 in the last decimal. Many miss by about √(parts ÷ 12), and hardly ever by √parts.
    steps = 0.5 if parts == 1 else math.sqrt(parts)
    return gap <= max(1e-9 * abs(target), 1.0002 * steps * _last_decimal(value))


def _last_decimal(value: float) -> float:
    """1 for 520 and for 521, and 0.01 for 521.45."""
    return 10.0 ** -next((places for places in range(7) if round(value, places) == value), 15)


def common_step(values: Floats) -> float:
    """The largest number that every value is a multiple of: 50 for round prices, 0.01 for cents."""
    largest = float(np.abs(values).max())
    if not 1e-290 < largest < math.inf:
        return 1.0
    unit = 10.0 ** (math.floor(math.log10(largest)) - 11)
    return max(float(np.gcd.reduce(np.rint(values / unit).astype(np.int64))) * unit, 1e-9 * largest)


def is_sum(value: float, parts: Floats) -> bool:
    total = float(parts.sum())
    if agrees(value, total):
        return True
    if not agrees(value, total, len(parts)):
        return False
    # Parts that were rounded one by one end on the same decimal as their total: 100 + 200 is never 301.
    # But 93.00 and 135.60 may both end in 0 by chance.
    step = common_step(parts)
    are_rounder = round(step / _last_decimal(value), 3) % 10 == 0 and (len(parts) > 3 or value.is_integer())
    return not are_rounder


def of_sum(value: float, parts: Floats) -> float:
    """A sum is hit by chance once in (its size ÷ the values' common step) tries, or more often if it was rounded."""
    size = max(abs(value), math.hypot(*parts[:_MOST_PARTS].tolist()))  # profits and losses may sum to much more or less
    width = max(common_step(parts), 2 * abs(value - float(parts.sum())))
    return math.log10(size / width) if size > width else 0.0


def of_size(value: float, parts: Floats) -> float:
    """Data is seldom several times the size of all its neighbours, though sorted data ends in its largest value."""
    sizes = np.abs(parts)
    largest = float(sizes.max()) + common_step(parts) / 2
    if not abs(value) > largest:
        return 0.0
    steps = np.diff(sizes)
    if len(parts) > 4 and (steps >= 0).mean() > 0.8:
        # Hill's estimate of the tail's index, from the three largest: skewed data makes large jumps, a trend does not.
        third, second, first = np.sort(sizes)[-3:].tolist()
        tail_index = 2 / math.log(first / third * second / third) if first > third > 0 else 2.0
        return min(max(tail_index, 1.3), 3.0) * math.log10(abs(value) / largest)
    return 2.5 * math.log10(abs(value) / largest) + math.log10(len(parts) / 2)


def is_series(y: list[float], row: int) -> bool:
    """In 5, 5, 10, 20 and in 3, 5, 8, 13 the rows are sums by habit, and none is a total."""

    def doubles(at: int) -> bool:
        return at >= 1 and y[at] != 0 and math.isclose(y[at], 2 * y[at - 1], rel_tol=0.03)

    def sums_two(at: int) -> bool:
        return 2 <= at < len(y) and y[at - 2] * y[at - 1] != 0 and y[at] == y[at - 1] + y[at - 2]

    is_doubling = doubles(row) and doubles(row - 1) and (row < 4 or doubles(row - 2))
    return is_doubling or any(all(map(sums_two, range(first, first + 3))) for first in range(row - 2, row + 1))


def roughly_doubles(y: list[float], row: int) -> bool:
    """In measured growth such as 15, 34, 68, 119, 251 each row is near the sum of those before it."""
    return row > 4 and all(math.isclose(y[at], 2 * y[at - 1], rel_tol=0.2) for at in range(row - 4, row + 1))


def of_mean(value: float, parts: Floats) -> float:
    """A mean is hit by chance once in (the parts' range ÷ their common step) tries."""
    width = max(common_step(np.append(parts, value)), 2 * abs(value - float(parts.mean())))
    return math.log10(max(float(np.ptp(parts)) / 2 / width, 1.0))


def of_other_column(value: float, parts: Floats, y_parts: Floats) -> float:
    """What another column's number in the row adds, once y is known to be the sum. `parts` may hold NaN."""
    known = parts[~np.isnan(parts)]
    if math.isnan(value) or not known.any():
        return 0.0
    if value and is_sum(value, known):
        # A column that is proportional to y sums whenever y does. Only its scatter about that line is left to chance.
        y_sum = float(y_parts.sum())
        scatter = float(np.abs(np.nan_to_num(parts) - y_parts * (value / y_sum if y_sum else 0)).sum())
        return min(of_sum(value, known), math.log10(1 + 2 * scatter / common_step(known))) + 0.3
    if np.ptp(known) and agrees(value, float(known.mean())):
        return min(of_mean(value, known), 2.0)
    if not known.min() <= value <= known.max():
        return -1.0  # the next date or number in a series
    # A weighted mean lies among the values, and has more decimals than they do.
    return 0.7 if common_step(np.append(known, value)) < common_step(known) / 6 else -0.3


def of_label(label: Label | None, kind: Cause) -> float:
    if label is None or (label.kind is Cause.TOTAL) != (kind is Cause.TOTAL):
        return 0.0
    return 3.0 if label.is_plain else 1.8


def statistics_of(parts: Floats) -> dict[str, float]:
    """What a row beside a total may hold."""
    found = {"mean": parts.mean(), "count": len(parts), "max": parts.max(), "min": parts.min()}
    found |= {"median": np.median(parts), "deviation": parts.std(ddof=1)}
    return {name: float(value) for name, value in found.items()}
