"""Tests of a fit's assumptions, each with the size of what it finds. Each gives NaN where the data cannot support it.

Most ask whether one more column would improve the fit. That is a score test, so each method answers it from its own
scores: residuals for least squares, Pearson's for a family, clipped ones for Huber, and signs for a quantile.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, logistic, mean, norm, ratio, root_mean_square, row_blocks
from xl_linreg.model.design import Data
from xl_linreg.model.distributions import chi_squared_tail, f_tail, two_sided_p
from xl_linreg.model.estimators.least_squares import least_squares
from xl_linreg.model.fit import Fit, Scores
from xl_linreg.model.ordering import equal_bands, first_largest


@dataclass(frozen=True)
class Test:
    statistic: float
    p: float
    size: float = math.nan
    """How large the fault is, which more rows do not increase. Unless a test says otherwise, it is the share of the
    misfit that mending the fault would remove."""


UNTESTED = Test(math.nan, math.nan)
_MOST_LEVELS = 31


def scores_of(fit: Fit) -> Scores | None:
    """None where too little is left over to test."""
    return fit.for_score_tests() if fit.residual_df >= 2 and fit.rank else None


def added_column(scores: Scores, weighted_column: Floats, robust: bool = False) -> Test:
    """The t test that this column would get in the model, found from what the model leaves of it."""
    leftover = weighted_column - (scores.coordinates @ weighted_column) @ scores.coordinates
    length = math.sqrt(leftover @ leftover)
    df: float = scores.df - 1
    if df < 1 or not length > 1e-7 * math.sqrt(weighted_column @ weighted_column):
        return UNTESTED
    leftover /= length
    effect = leftover @ scores.values
    residuals = scores.values - effect * leftover
    if scores.variances is not None:
        variance, df = leftover**2 @ scores.variances, math.inf
        if robust:  # one outcome against long odds would otherwise pass for a pattern
            variance = np.maximum(variance, leftover**2 @ scores.values**2)
    elif robust:
        one_minus_leverage = scores.one_minus_leverage - leftover**2
        if (one_minus_leverage < 1e-10).any():
            return UNTESTED
        parts = leftover * residuals / one_minus_leverage
        parts[np.isnan(parts)] = 0.0
        variance = parts @ parts
    else:
        variance = residuals @ residuals / df
    # Where the column explains all that was left, the variance is rounding noise, which differs between machines.
    t = float(effect / np.sqrt(np.maximum(variance, 1e-18)))
    return Test(t, float(two_sided_p(t, df)), float(effect**2 / scores.misfit))


def corrected(tests: Sequence[Test]) -> list[Test]:
    """With Bonferroni's correction for having tried them all."""
    tries = sum(not math.isnan(test.p) for test in tests)
    return [test if math.isnan(test.p) else Test(test.statistic, min(1.0, test.p * tries), test.size) for test in tests]


def strongest(tests: Sequence[Test]) -> int:
    """The place of the largest t. Their p-values could all have underflowed to 0."""
    return first_largest(np.array([0.0 if math.isnan(test.p) else abs(test.statistic) for test in tests]))


def added_shape(scores: Scores, values: Floats) -> Test:
    """Would this function of the predictors help? With HC3, so that uneven spread is not taken for a bend."""
    size = float(np.abs(values).max())
    return added_column(scores, scores.weighted(values / size), robust=True) if size else UNTESTED


def gains_from_kinks(scores: Scores, values: Floats, places: Floats) -> Floats:
    """For each place, the share of the misfit that the column max(values − place, 0) would remove."""
    shared, products, squares = np.zeros((len(places), len(scores.coordinates))), *np.zeros((2, len(places)))
    span = np.ptp(values)
    for rows in row_blocks(len(values), 4096):
        columns = np.maximum(values[rows] / span - (places / span)[:, None], 0.0)
        if scores.roots is not None:
            columns *= scores.roots[rows]
        shared += columns @ scores.coordinates[:, rows].T
        products += columns @ scores.values[rows]
        squares += np.vecdot(columns, columns)
    leftovers = squares - np.vecdot(shared, shared)
    effects = products - shared @ (scores.coordinates @ scores.values)
    return np.where(leftovers > 1e-9 * squares, effects**2 / leftovers / scores.misfit, 0.0)


def best_step(scores: Scores, time_order: Ints, times: Floats) -> tuple[float, Test]:
    """The time from which a new level would fit best. Its p-value is multiplied by 40, about the cost of the search."""
    latest_first, count = time_order[::-1], len(time_order)
    ones, times = scores.weighted(np.ones(count))[latest_first], times[latest_first]
    shared = np.cumsum(scores.coordinates[:, latest_first] * ones, axis=1)
    leftovers = np.cumsum(ones**2) - np.vecdot(shared.T, shared.T)
    effects = np.cumsum(ones * scores.values[latest_first]) - (scores.coordinates @ scores.values) @ shared
    is_start = np.append(times[1:] < times[:-1], False) & (leftovers > 1e-9 * (ones @ ones))
    is_start[:2] = is_start[-3:] = False  # a row or two are outliers, and no new level
    if not is_start.any():
        return math.nan, UNTESTED
    last = first_largest(np.where(is_start, effects**2 / leftovers, 0.0))
    column = np.zeros(count)
    column[latest_first[: last + 1]] = ones[: last + 1]
    test = added_column(scores, column)
    return float(times[last]), Test(test.statistic, min(1.0, 40 * test.p), test.size)


def curvature(scores: Scores, values: Floats, power: int) -> Test:
    """Would this power of the values improve the fit?"""
    centred = values - mean(values) if scores.fit.design.intercept else values
    size = root_mean_square(centred)
    return added_column(scores, scores.weighted((centred / size) ** power), robust=True) if size else UNTESTED


def durbin_watson(fit: Fit, time_order: Ints) -> float:
    residuals = fit.weighted(fit.residuals)
    return ratio(norm(np.diff(residuals[time_order])), norm(residuals)) ** 2


def autocorrelation(scores: Scores, time_order: Ints) -> Test:
    """Breusch and Godfrey's test at one lag, as a t statistic."""
    lagged = np.zeros(len(time_order))
    lagged[time_order[1:]] = scores.values[time_order[:-1]]
    return added_column(scores, lagged)


def drift(scores: Scores, time_order: Ints) -> Test:
    """Would each row's place in time improve the fit?"""
    places = np.empty(len(time_order))
    places[time_order] = np.linspace(-1, 1, len(time_order))
    return added_column(scores, scores.weighted(places))


def uneven_spread(scores: Scores) -> Test:
    """Koenker's form of the Breusch-Pagan test: n R² of the squared scores on the model's columns.

    Its size is the mean error where that regression expects large ones, over the mean error elsewhere.
    """
    fit = scores.fit
    squares = least_squares(Data(fit.design.with_intercept(), scores.values**2))
    if not squares.model_df or squares.total_norm < 1e-9:
        return UNTESTED
    statistic = fit.count * squares.r_squared
    p, size = chi_squared_tail(statistic, squares.model_df), math.nan
    if p < 0.05:
        excess, errors = squares.linear_predictor - squares.y.mean(), np.abs(fit.weighted(fit.residuals))
        wide, narrow = errors[excess > 1e-9], errors[excess < -1e-9]
        if len(wide) and len(narrow):
            size = min(1e6, float(wide.mean() / narrow.mean()))
    return Test(statistic, p, size)


def non_normality(scores: Scores) -> Test:
    """Jarque and Bera's test of skewness and kurtosis. Its size is the skewness."""
    count, centred = len(scores.values), scores.values - scores.values.mean()
    squares = centred * centred
    variance = squares.mean()
    skewness, kurtosis = squares @ centred / count / variance**1.5, squares @ squares / count / variance**2
    statistic = float(count / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4))
    return Test(statistic, chi_squared_tail(statistic, 2), float(skewness))


def gain_from_log(scores: Scores, y: Floats) -> float:
    """How much higher the log-likelihood of a line is for ln y than for y, which is positive (Box and Cox, 1964).

    The row that fits y worst is left out, since a log would also seem to help with one mistyped value.
    """

    def residuals_of(values: Floats) -> Floats:
        weighted = scores.weighted(values)
        return weighted - (scores.coordinates @ weighted) @ scores.coordinates

    logs = np.log(y)
    plain, logged = residuals_of(y), residuals_of(logs)
    worst = first_largest(np.fmax(np.abs(plain) / np.sqrt(scores.one_minus_leverage), 0))
    # Leaving out row i adds hᵢⱼ eᵢ / (1 − hᵢ) to each other residual.
    shifts = scores.coordinates[:, worst] @ scores.coordinates / scores.one_minus_leverage[worst]
    shifts[worst] = -1.0
    plain_norm, logged_norm = (norm(each + shifts * each[worst]) for each in (plain, logged))
    return float((len(y) - 1) * (np.log(plain_norm) - np.log(logged_norm)) - (logs.sum() - logs[worst]))


def few_levels(values: Floats) -> tuple[Floats, Ints] | None:
    """The distinct values and each row's place among them, if there are a few and they are much repeated."""
    if len(np.unique(values[:200])) > _MOST_LEVELS:
        return None
    levels = np.unique(values)
    if not 3 <= len(levels) <= min(_MOST_LEVELS, len(values) // 2):
        return None
    return levels, np.searchsorted(levels, values)


def lack_of_fit(scores: Scores, codes: Ints) -> Test:
    """The F test for giving each of a few groups of rows an effect of its own."""
    shared = np.array([np.bincount(codes, scores.weighted(each)) for each in scores.coordinates]).T
    sizes = np.bincount(codes, None if scores.roots is None else scores.roots**2)
    sums = np.bincount(codes, scores.weighted(scores.values)) - shared @ (scores.coordinates @ scores.values)
    leftovers, axes = np.linalg.eigh(np.diag(sizes) - shared @ shared.T)
    new = leftovers > 1e-9 * sizes.max()
    gained = float(((sums @ axes[:, new]) ** 2 / leftovers[new]).sum())
    added = int(new.sum())
    if not added or (df := scores.df - added) < 1:
        return UNTESTED
    if scores.variances is None:
        f = gained / added * df / max(scores.misfit - gained, 1e-300)
        return Test(f, f_tail(f, added, df), gained / scores.misfit)
    f = gained / added / mean(scores.variances**2)
    return Test(f, f_tail(f, added, math.inf), gained / scores.misfit)


def likeness_within(scores: Scores, codes: Ints) -> Test:
    """One-way analysis of variance of the scores, for groups numbered from 0 with none empty.

    Its size is the correlation of two rows of one group (the intraclass correlation).
    """
    counts, values = np.bincount(codes), scores.values - scores.values.mean()
    rows, groups = len(codes), len(counts)
    between = float((np.bincount(codes, values) ** 2 / counts).sum())
    within = max(float(values @ values) - between, 1e-12 * between)
    if not 1 < groups < rows or not within:
        return UNTESTED
    f = between / (groups - 1) / (within / (rows - groups))
    usual_count = (rows - float(counts @ counts) / rows) / (groups - 1)
    return Test(f, f_tail(f, groups - 1, rows - groups), (f - 1) / (f - 1 + usual_count))


def difference_of_means(first: Floats, second: Floats) -> Test:
    """Student's t test. Its size is the difference in standard deviations."""
    df = len(first) + len(second) - 2
    spread = ratio(math.hypot(norm(first - mean(first)), norm(second - mean(second))), math.sqrt(df))
    size = float(np.divide(mean(first) - mean(second), spread))
    t = size / math.sqrt(1 / len(first) + 1 / len(second))
    return Test(t, float(two_sided_p(t, df)), abs(size))


class Calibration(NamedTuple):
    test: Test
    """Its size is the difference between the next two."""
    predicted: float
    actual: float
    """The rates in the band of rows where they differ most."""


def calibration(fit: Fit) -> Calibration:
    """Hosmer and Lemeshow's test (1980), on ten bands of the predicted chance. Equal chances share a band."""
    weights = fit.row_weights
    bands = equal_bands(fit.linear_predictor.round(9), weights, 10)
    counts = np.bincount(bands, weights)
    if len(counts) < 3:
        return Calibration(UNTESTED, math.nan, math.nan)
    predicted = np.bincount(bands, weights * logistic(fit.linear_predictor)) / counts
    actual = np.bincount(bands, weights * fit.y) / counts
    gaps = np.abs(actual - predicted)
    statistic = float((counts * gaps**2 / np.maximum(predicted * (1 - predicted), 1e-300)).sum()) / fit.dispersion
    worst = first_largest(gaps.round(12))
    test = Test(statistic, chi_squared_tail(statistic, len(counts) - 2), float(gaps[worst]))
    return Calibration(test, float(predicted[worst]), float(actual[worst]))
