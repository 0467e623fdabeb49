"""Array types, and measures that survive values near 1e±300."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def row_blocks(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def rows_in_cache(columns: int) -> int:
    """How many rows to work on at a time. numpy broadcasts twice as fast along over 4,096, if the cache allows it."""
    return 4160 if 11 <= columns <= 24 else max(1024, 49_152 // max(columns, 1))


def power_of_two_above(size: Any) -> Any:
    """A unit for values of this size. Dividing by it changes no digit."""
    return np.ldexp(1.0, np.clip(np.frexp(size)[1], -1000, 1023))


def norm(values: Floats) -> float:
    """The root of the sum of squares, also where the squares themselves would overflow or vanish."""
    squares = float(values @ values)
    if 1e-200 < squares < 1e200 or not len(values):
        return math.sqrt(squares)
    unit = float(power_of_two_above(np.abs(values).max()))
    scaled = values / unit
    return math.sqrt(scaled @ scaled) * unit


def mean(values: Floats, weights: Floats | None = None) -> float:
    shares = np.ones(len(values)) if weights is None else weights / weights.max()
    shares /= shares.sum()
    rough = shares @ values
    return float(rough + shares @ (values - rough))


def root_mean_square(values: Floats, weights: Floats | None = None) -> float:
    if weights is None:
        return norm(values) / math.sqrt(len(values))
    roots = np.sqrt(weights / weights.max())
    return norm(values * roots) / norm(roots)


def variation(values: Floats, weights: Floats | None = None, centred: bool = True) -> float:
    """√Σ w (v − mean)², or the same about zero."""
    deviations = values - mean(values, weights) if centred else values
    return norm(deviations if weights is None else deviations * np.sqrt(weights))


def ratio(numerator: float, denominator: float) -> float:
    """NaN, which a cell shows as #N/A, where the denominator is zero."""
    return numerator / denominator if denominator else math.nan


def square(root: float) -> float:
    """A sum of squares from its root. Infinite, which a cell shows as #NUM!, where float64 cannot hold it."""
    return math.inf if 0 < root < 1e-153 else root * root


def are_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def logistic(log_odds: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-log_odds))
    return chances
