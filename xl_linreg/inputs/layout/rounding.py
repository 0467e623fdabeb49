"""Whether two figures are equal to their last digit."""

import math

import numpy as np

from xl_linreg.model.arrays import Floats

ROUNDING = 0.005
"""The most, as a share of itself, by which rounding may have moved a total."""
_MOST_DECIMALS = 7


def agrees(value: float, target: float, parts: int = 1) -> bool:
    """Equal, or as near as rounding to the value's last decimal explains, where each of `parts` may be rounded too."""
    gap = abs(value - target)
    if not gap <= ROUNDING * abs(target):
        return gap <= 1e-12 and value == 0
    # Two rounded parts can miss by 1 in the last decimal. Many miss by about √(parts ÷ 12), and hardly ever by √parts.
    steps = 0.5 if parts == 1 else math.sqrt(parts)
    return gap <= max(1e-9 * abs(target), 1.0002 * steps * _last_decimal(value))


def is_sum(value: float, total: float, parts: Floats) -> bool:
    if agrees(value, total):
        return True
    if not agrees(value, total, len(parts)):
        return False
    # Parts that were rounded one by one end on the same decimal as their total: 100 + 200 is never 301.
    # But 93.00 and 135.60 may both end in 0 by chance.
    rounder = round(common_step(parts) / _last_decimal(value), 3)
    return not (rounder > 1 if len(parts) > 5 else rounder % 10 == 0 and (len(parts) > 3 or value.is_integer()))


def _last_decimal(value: float) -> float:
    """1 for 520 and for 521, and 0.01 for 521.45."""
    return 10.0 ** -next((places for places in range(_MOST_DECIMALS) if round(value, places) == value), 15)


def last_decimals(values: Floats) -> Floats:
    """As `_last_decimal`, but blind to the error that adding up binary fractions leaves."""
    found = np.zeros(values.shape)
    for places in reversed(range(_MOST_DECIMALS)):
        found[np.abs(values.round(places) - values) <= 1e-13 * np.abs(values)] = 10.0**-places
    return found


def common_step(values: Floats) -> float:
    """The largest number that every value is a multiple of: 50 for round prices, 0.01 for cents."""
    largest = float(np.abs(values).max())
    if not 1e-290 < largest < math.inf:
        return 1.0
    unit = 10.0 ** (math.floor(math.log10(largest)) - 11)
    return max(float(np.gcd.reduce(np.rint(values / unit).astype(np.int64))) * unit, 1e-9 * largest)
