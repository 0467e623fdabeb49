"""Logistic and Poisson regression, Huber's method and clustered errors through `linfit`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from sklearn.linear_model import LogisticRegression

import xl_linreg
from benchmarks.r import has_package, race_r
from benchmarks.samples import arrays
from benchmarks.timing import Race, race

ROWS, COLUMNS = 100_000, 10
_SIZE = f"{ROWS:,} × {COLUMNS}"
_random = np.random.default_rng()


def _with_ones(x: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(x)), x])


def _ours(data: Any, **options: Any) -> np.ndarray:
    """The coefficients and their standard errors, 2 × k."""
    return xl_linreg.linfit(*data, **options).iloc[:, :2].to_numpy().T


def _outcomes() -> tuple[np.ndarray, np.ndarray]:
    """From 10% to 50% are events."""
    y, x = arrays(ROWS, COLUMNS)
    log_odds = (y - y.mean()) / y.std() * _random.uniform(0.5, 2) - _random.uniform(0, 2.5)
    return (_random.logistic(size=ROWS) < log_odds) * 1.0, x


def _scikit_learn(data: Any) -> np.ndarray:
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(data[1], data[0])
    return np.append(fit.intercept_, fit.coef_)


def _glum(data: Any, family: str = "binomial") -> np.ndarray:
    fit = GeneralizedLinearRegressor(family=family, alpha=0).fit(data[1], data[0])
    return np.append(fit.intercept_, fit.coef_)


def _logit(data: Any) -> list[np.ndarray]:
    fit = sm.Logit(data[0], _with_ones(data[1])).fit(disp=False)
    return [fit.params, fit.bse]


def _logistic() -> Iterator[Race]:
    def ours(data: Any) -> np.ndarray:
        return _ours(data, method="logistic")

    work = f"`linfit`, logistic, {_SIZE}"
    # At their default tolerances, these two stop a few digits short of the maximum.
    for peer, theirs in [("scikit-learn's newton-cholesky", _scikit_learn), ("glum", _glum)]:
        peer += ", with no standard errors"
        yield race(work, peer, 2, _outcomes, lambda data: ours(data)[0], theirs, tolerance=1e-2)
    yield race(work, "statsmodels", 2, _outcomes, ours, _logit)


def _counts() -> tuple[np.ndarray, np.ndarray]:
    """From under 1 to about 20 on average, and more varied than Poisson's."""
    y, x = arrays(ROWS, COLUMNS)
    means = np.exp((y - y.mean()) / y.std() * _random.uniform(0.3, 0.8) + _random.uniform(-1, 3))
    return _random.poisson(means * _random.gamma(5, 0.2, ROWS)) * 1.0, x


def _poisson() -> Iterator[Race]:
    def ours(data: Any) -> np.ndarray:
        return _ours(data, method="poisson")

    def glum(data: Any) -> list[np.ndarray]:
        fit = GeneralizedLinearRegressor(family="poisson", alpha=0).fit(data[1], data[0])
        return [np.append(fit.intercept_, fit.coef_), fit.std_errors(data[1], data[0], robust=False)]

    def statsmodels(data: Any) -> list[np.ndarray]:
        fit = sm.GLM(data[0], _with_ones(data[1]), sm.families.Poisson()).fit(scale="X2")
        return [fit.params, fit.bse]

    work = f"`linfit`, Poisson, {_SIZE}"
    yield race(work, "glum", 2, _counts, ours, glum, tolerance=1e-2)
    yield race(
        work,
        "glum, with no standard errors",
        2,
        _counts,
        lambda data: ours(data)[0],
        lambda data: _glum(data, "poisson"),
        tolerance=1e-2,
    )
    yield race(work, "statsmodels", 2, _counts, ours, statsmodels, tolerance=1e-5)


def _with_outliers() -> tuple[np.ndarray, np.ndarray]:
    y, x = arrays(ROWS, COLUMNS)
    return y + (_random.random(ROWS) < 0.05) * _random.normal(50, 100, ROWS), x


def _huber() -> Iterator[Race]:
    def ours(data: Any) -> np.ndarray:
        return _ours(data, method="huber")

    def statsmodels(data: Any) -> list[np.ndarray]:
        fit = sm.RLM(data[0], _with_ones(data[1])).fit()
        return [fit.params, fit.bse]

    work = f"`linfit`, Huber, {_SIZE}"
    if has_package("MASS"):
        code = "summary(rlm(cbind(1, x), y))$coefficients[, 1:2]"
        yield race_r(work, "`MASS::rlm`", 4, _with_outliers, ours, "MASS", code, tolerance=1e-4)
    else:
        print("Huber's method not measured against R: R or its MASS package is not installed.")
    yield race(work, "statsmodels", 10, _with_outliers, ours, statsmodels, rounds=3, tolerance=1e-4)


def _stores() -> tuple[np.ndarray, np.ndarray, np.ndarray, pd.DataFrame]:
    y, x = arrays(ROWS, COLUMNS)
    stores = _random.integers(500, size=ROWS)
    y += _random.normal(0, 3, 500)[stores]
    return y, x, stores, pd.DataFrame(x).add_prefix("x").assign(y=y, store=stores)


def _clustered() -> Race:
    def ours(data: Any) -> np.ndarray:
        return _ours(("y", data[3]), se="cluster(store)")

    def statsmodels(data: Any) -> list[np.ndarray]:
        fit = sm.OLS(data[0], _with_ones(data[1]), hasconst=True).fit(cov_type="cluster", cov_kwds={"groups": data[2]})
        return [fit.params, fit.bse]

    return race(f"`linfit`, errors clustered by 500 stores, {_SIZE}", "statsmodels", 3, _stores, ours, statsmodels)


def races() -> Iterator[Race]:
    yield from _logistic()
    yield from _poisson()
    yield from _huber()
    yield _clustered()


if __name__ == "__main__":
    for result in races():
        print(result, flush=True)
