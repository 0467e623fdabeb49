"""What each row and each column does to a fit (Belsley, Kuh and Welsch, Regression Diagnostics, 1980)."""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, norm, ratio, row_blocks, variation
from xl_linreg.model.design import Data
from xl_linreg.model.distributions import normal_quantile
from xl_linreg.model.estimators.least_squares import least_squares
from xl_linreg.model.fit import Fit
from xl_linreg.model.inference.covariance import classic_covariance
from xl_linreg.model.ordering import first_largest, smallest_first


def normal_scores(values: Floats) -> Floats:
    """Where each value would lie in a normal sample, as R's `qqnorm` places it."""
    count = int(np.count_nonzero(values == values))
    edge = 3 / 8 if count <= 10 else 1 / 2
    lower_half = normal_quantile((np.arange(1, (count + 3) // 2) - edge) / (count + 1 - 2 * edge))
    scores = np.full(len(values), np.nan)
    scores[smallest_first(values, count)] = np.concatenate([lower_half, -lower_half[: count // 2][::-1]])
    return scores


class Dfbeta(NamedTuple):
    row: int
    column: int
    size: float
    """In standard errors."""
    coefficient_without_row: float


def largest_dfbeta(fit: Fit) -> Dfbeta:
    """The largest move of a coefficient when one row is left out: R's `dfbetas`.

    Leaving out row i moves the coefficients by (XᵀWX)⁻¹ xᵢ wᵢ eᵢ / (1 − hᵢ).
    """
    kept = np.flatnonzero(~np.isnan(fit.coefficients))
    loadings = fit.solution.loadings[kept]
    directions = loadings / np.linalg.norm(loadings, axis=1, keepdims=True)
    largest = np.concatenate(
        [np.abs(directions @ fit.coordinates[:, rows]).max(0) for rows in row_blocks(fit.count, 4096)]
    )
    sizes = largest * np.abs(fit.studentized_residuals) / np.sqrt(fit.one_minus_leverage)
    sizes = np.fmax(sizes, 0)  # NaN becomes 0
    row = first_largest(sizes)
    shifts = directions @ fit.coordinates[:, row]
    at = first_largest(np.abs(shifts))
    column = int(kept[at])
    move = shifts[at] * fit.scaled_residuals[row] / fit.one_minus_leverage[row]
    move *= classic_covariance(fit).standard_errors()[column]
    return Dfbeta(row, column, float(sizes[row]), float(fit.coefficients[column] - move))


def variance_inflation(fit: Fit) -> Floats:
    """For each column, 1/(1 − R²) of it on the others. It describes the design, so every method has the same."""
    fit = least_squares(Data(fit.design, fit.y, fit.weights))
    design, solution = fit.design, fit.solution
    units = np.broadcast_to(solution.coefficient_units, fit.coefficients.shape)
    factors = np.full(len(units), np.nan)
    for column in range(int(design.intercept), len(units)):
        spread = variation(design.column(column), fit.weights, design.intercept)
        factors[column] = (norm(solution.loadings[column]) * (units[column] * spread)) ** 2
    return factors


def standardized_coefficient(fit: Fit, column: int) -> float:
    """Standard deviations of y per standard deviation of this column."""
    if not fit.design.monomials[column]:
        return math.nan
    spread = variation(fit.design.column(column), fit.weights)
    return ratio(float(fit.coefficients[column]) * spread, variation(fit.y, fit.weights))
