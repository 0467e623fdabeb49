"""How the method would have done: forecasts from earlier origins, against what then happened (Tashman, 2000)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.model.forecasting.forecast import Forecast, Series, forecast_all

MOST_ORIGINS = 5


@dataclass(frozen=True)
class BackTest:
    """The errors are mean absolute errors, over the same `count` forecasts."""

    origins: int
    horizon: int
    count: int
    error: float
    last_year_error: float
    last_value_error: float
    mean_actual: float
    held: float
    """The share of actual values that fell inside their range."""


def back_test(all_series: Sequence[Series], year: int, level: float) -> list[BackTest | None]:
    """None for a series that is too short. `year` is the periods in a year, or 0. Predictors are as they turned out."""
    wholes = forecast_all(all_series)
    earlier = [_earlier_series(whole, year) for whole in wholes]
    forecasts = iter(forecast_all([series for several in earlier for series in several]))
    return [_score(whole, [next(forecasts) for _ in several], year, level) for whole, several in zip(wholes, earlier)]


def _earlier_series(whole: Forecast, year: int) -> list[Series]:
    """The series as it stood at origins half a horizon apart. They leave half of it, and a year if they can."""
    series = whole.series
    end = len(series.values) - int(whole.set_aside[-1])
    length = end - whole.start
    least = max((length + 1) // 2, 5, year if length >= year + 3 else 0)
    horizon = min(int(series.steps.max()), (length - least) * 2 // 3)
    if horizon < 1:
        return []
    room = length - least - horizon
    back = np.unique(np.linspace(0, min(room, (MOST_ORIGINS - 1) * max(horizon // 2 + 1, 2)), MOST_ORIGINS).astype(int))
    earlier = []
    for origin in end - horizon - back:
        steps = 1 + np.flatnonzero(np.isfinite(series.values[origin : origin + horizon]))
        if len(steps) and np.isfinite(series.values[whole.start : origin]).sum() >= 3:
            predictors = None if series.predictors is None else series.predictors[np.r_[:origin, origin - 1 + steps]]
            earlier.append(replace(series, values=series.values[:origin], steps=steps, predictors=predictors))
    return earlier


def _score(whole: Forecast, forecasts: list[Forecast], year: int, level: float) -> BackTest | None:
    if not forecasts:
        return None
    table = np.hstack([_outcomes(whole, forecast, year, level) for forecast in forecasts])
    has_last_year = np.isfinite(table[2])
    actual, *guesses, lower, upper = table[:, has_last_year] if has_last_year.mean() >= 0.5 else table
    error, last_year, last_value = (float(np.abs(actual - guess).mean()) for guess in guesses)
    rounding = 1e-5 * np.abs(actual).max()
    held = float(np.mean((lower - rounding <= actual) & (actual <= upper + rounding)))
    horizon = max(int(forecast.series.steps.max()) for forecast in forecasts)
    return BackTest(len(forecasts), horizon, len(actual), error, last_year, last_value, float(actual.mean()), held)


def _outcomes(whole: Forecast, forecast: Forecast, year: int, level: float) -> Floats:
    """Rows of: the actual value, the forecast, the same period of the last year known, the last value, the range."""
    past, steps = forecast.series.values, forecast.series.steps
    last_year = np.full(len(steps), np.nan)
    if 0 < year <= len(past) - whole.start:
        last_year = past[-year:][(steps - 1) % year]
    last_value = np.full(len(steps), past[np.isfinite(past)][-1])
    actual = whole.series.values[len(past) - 1 + steps]
    return np.array([actual, forecast.mean, last_year, last_value, *forecast.interval(level)])
