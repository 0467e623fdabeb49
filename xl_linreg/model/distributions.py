"""Tail areas and critical values. Infinite degrees of freedom mean a known variance: t is then the normal.

Everything rests on five functions of scipy.special, which is imported on first use because R² and bare predictions
need none. A browser has no scipy, so there the same five come from the JavaScript library stdlib.
"""

import importlib
import math
import sys
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np

_SPECIAL_FUNCTIONS = ("stdtr", "stdtrit", "fdtrc", "chdtrc", "ndtri")


@cache
def _special() -> Any:
    if sys.platform != "emscripten":
        return importlib.import_module("scipy.special")
    # hosts/web/scripts/tails.js, which the worker registers. Its functions take one number where scipy's take arrays.
    tails = importlib.import_module("stdlib_tails")
    return SimpleNamespace(**{name: _elementwise(getattr(tails, name)) for name in _SPECIAL_FUNCTIONS})


def _elementwise(function: Any) -> Any:
    vectorized = np.vectorize(lambda *numbers: function(*map(float, numbers)), otypes=[float])
    return lambda *arrays: vectorized(*arrays)[()]


def two_sided_p(t: Any, df: Any) -> Any:
    """P(|T| > |t|) for Student's T, for one t or an array of them."""
    if not isinstance(df, np.ndarray) and df == math.inf:
        return _special().chdtrc(1, np.square(t))  # Z² is chi-squared on one degree of freedom
    return 2 * _special().stdtr(df, -np.abs(t))


@lru_cache(maxsize=64)
def critical_t(level: float, df: float) -> float:
    """The t for which P(|T| < t) = level."""
    tail = (1 - level) / 2
    return -float(normal_quantile(tail) if df == math.inf else _special().stdtrit(df, tail))


def critical_ts(level: float, dfs: Any) -> Any:
    distinct, places = np.unique(dfs, return_inverse=True)
    return np.array([critical_t(level, df) for df in distinct.tolist()])[places]


def f_tail(f: float, numerator_df: float, denominator_df: float) -> float:
    """P(F > f). As the denominator's degrees of freedom grow, numerator_df · F becomes chi-squared."""
    if denominator_df == math.inf:
        return chi_squared_tail(numerator_df * f, numerator_df)
    return float(_special().fdtrc(numerator_df, denominator_df, f))


def chi_squared_tail(statistic: float, df: float) -> float:
    """P(χ² > statistic)."""
    return float(_special().chdtrc(df, statistic))


def normal_quantile(share: Any) -> Any:
    """The z for which P(Z < z) = share, for one share or an array of them."""
    return _special().ndtri(share)
