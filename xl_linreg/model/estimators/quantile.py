"""Quantile regression, as `quantreg::rq` gives it, with the standard errors of its `se="nid"`."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, mean, power_of_two_above, ratio
from xl_linreg.model.design import Data
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.least_squares import LEAST_SQUARES
from xl_linreg.model.estimators.simplex import QuantileSolver, Vertex, cost_of_solving
from xl_linreg.model.fit import FitWithSums, Scores, on_demand
from xl_linreg.model.linalg import solve
from xl_linreg.model.linalg.solution import Solution
from xl_linreg.model.losses import Loss, QuantileLoss, pinball_losses
from xl_linreg.model.work import Budget, least_squares_cost


class _Bread(NamedTuple):
    """The inverse of H = Σ wᵢ fᵢ xᵢxᵢᵀ, where fᵢ is the density of y at the line, in row i."""

    influence: Floats
    """k × n: H⁻¹ wᵢ xᵢ, in units of `sparsity`."""
    sparsity: float
    """1/f for a typical row."""
    unmeasured: Floats | None
    """k × m: directions in which no row has a density."""


class QuantileFit(FitWithSums):
    """The solver works on y less its median, in a unit near its size, and on weights of at most 1."""

    def __init__(self, data: Data, quantile: float, least_squares: Solution, budget: Budget) -> None:
        self.quantile = quantile
        heaviest = 1.0 if data.weights is None else float(data.weights.max())
        self._shares = np.ones(len(data.y)) if data.weights is None else data.weights / heaviest
        self._columns = least_squares.coordinates(data.design.variables) * math.sqrt(heaviest)
        unit = float(power_of_two_above(np.abs(data.y).max()))
        self._y_unit, self._component_unit = unit, unit * math.sqrt(heaviest)
        middle = len(data.y) // 2
        median = float(np.partition(data.y, middle)[middle]) / unit if data.design.intercept else 0.0
        self._solver = QuantileSolver(self._columns, data.y / unit - median, self._shares, budget)
        self._vertex = self._solver.solve(quantile)

        components = self._vertex.coefficients.copy()
        if data.design.intercept:
            components[0] += median / self._columns[0, 0]
        super().__init__(data, _through(self._vertex, components * self._component_unit, least_squares, data))

    @on_demand
    def is_unique(self) -> bool:
        """If not, other lines have the same loss, and this is the lowest of them on average."""
        return self._solver.is_unique(self.quantile, self._vertex)

    @cached_property
    def residuals(self) -> Floats:
        """Exactly 0 for a row on the line."""
        return self._solver.residuals(self._vertex) * self._y_unit

    @on_demand
    def is_exact(self) -> bool:
        return not self.residuals.any()

    @property
    def share_covered(self) -> float:
        """The weighted share of the rows that are on or below the line."""
        return mean((self.residuals <= 0).astype(float), self.weights)

    @property
    def loss(self) -> float:
        """The mean of ρ(r), which the fit minimises."""
        return self._mean_loss(self.residuals)

    @on_demand
    def r_squared(self) -> float:
        """Koenker and Machado's R¹ (1999): the share of the loss of y's own quantile that the predictors remove."""
        level = 0.0
        if self.design.intercept:
            level = float(np.quantile(self.y, self.quantile, weights=self._shares, method="inverted_cdf"))
        removed = 1 - ratio(self.loss, self._mean_loss(self.y - level))
        return 0.0 if removed < 1e-14 else removed

    def _mean_loss(self, residuals: Floats) -> float:
        return mean(pinball_losses(residuals, self.quantile), self.weights)

    @cached_property
    def _bread(self) -> _Bread:
        """fᵢ = 2h / (the distance at row i between the lines for τ − h and τ + h), by Hendricks and Koenker (1992).

        Where those lines meet or cross, fᵢ is 0. So a small category may have no density at all. Its own term then has
        no standard error, and its rows are left out of the others'.
        """
        width = _bandwidth(self.quantile, self.count)
        lower, upper = (self._solver.solve(self.quantile + each, self._vertex.coefficients) for each in (-width, width))
        distances = self._solver.distances(lower, upper)
        apart = distances > 0
        if not apart.any():
            return _Bread(np.zeros(self._columns.shape), math.nan, None)
        typical = float(distances[apart].mean())
        densities = np.divide(typical, distances, out=np.zeros(self.count), where=apart)
        weighted = self._columns * self._shares
        values, vectors = np.linalg.eigh((weighted * densities) @ self._columns.T)
        measured = values > 1e-12 * values[-1]
        influence = (vectors[:, measured] / values[measured]) @ vectors[:, measured].T @ weighted
        unmeasured = None if measured.all() else vectors[:, ~measured]
        if unmeasured is not None:
            is_left_out = np.abs(unmeasured.T @ self._columns).max(axis=0) > 1e-8 * np.abs(self._columns).max(axis=0)
            influence[:, is_left_out] = 0
        return _Bread(influence, typical / (2 * width), unmeasured)

    @on_demand
    def sigma(self) -> float:
        return self._bread.sparsity * self._component_unit if self.residual_df else math.nan

    @on_demand
    def classic_matrix(self) -> Floats:
        """τ(1 − τ) H⁻¹ (Σ wᵢ² xᵢxᵢᵀ) H⁻¹. It allows for a spread that differs from row to row."""
        influence = self._bread.influence
        return np.asarray(self.quantile * (1 - self.quantile) * (influence @ influence.T))

    @on_demand
    def unmeasured(self) -> Floats | None:
        return self._bread.unmeasured

    def for_score_tests(self) -> Scores | None:
        """τ above the line and τ − 1 below it, with the variance τ(1 − τ) (Gutenbrunner and others, 1993)."""
        on_line, share = self.residuals == 0, self.quantile
        expected_in_tail = self.count * min(share, 1 - share)
        if expected_in_tail < 5 or np.count_nonzero(on_line) > self.rank + expected_in_tail / 10:
            return None
        signs = np.where(on_line, 0.0, share - (self.residuals < 0)) / math.sqrt(share * (1 - share))
        variances = self.row_weights / mean(self.row_weights)
        values, roots = signs * np.sqrt(variances), self.root_weights
        # Signs are mostly noise however good the model is, so a smaller share of the misfit is large.
        return Scores(self, values, self.coordinates, self.one_minus_leverage, roots, self.count, variances, 0.03)

    @property
    def scores(self) -> Floats:
        """τ above the line and τ − 1 below it. Rows on the line take the values that make the scores add up to zero."""
        on_line = self.residuals == 0
        signs = np.where(on_line, 0.0, self.quantile - (self.residuals < 0))
        weighted = self._columns * self._shares
        signs[on_line] = np.linalg.lstsq(weighted[:, on_line], -(weighted @ signs))[0]
        return np.asarray(self._bread.influence * signs)


def _through(vertex: Vertex, components: Floats, least_squares: Solution, data: Data) -> Solution:
    """The line with these components. Its coefficients come from the basis rows' cells, so a slope of 0 is exact."""
    solution = least_squares.zeroed().moved(components)
    exact = solve(data.design.rows(vertex.basis), data.y[vertex.basis], None) if len(components) else solution
    same_columns = exact.redundant.keys() == solution.redundant.keys()
    return solution._replace(coefficients=exact.coefficients) if same_columns else solution


def _cost_of_least_squares(rows: int, columns: int) -> float:
    """Of finding the coordinates, and of the exact line through the basis."""
    return 2 * least_squares_cost(rows, columns) + 5 * least_squares_cost(columns, columns)


def _bandwidth(quantile: float, count: int) -> float:
    """Hall and Sheather's h (1988), halved until τ ± h are both quantiles."""
    normal = NormalDist()
    z = normal.inv_cdf(quantile)
    width = math.cbrt(normal.inv_cdf(0.975) ** 2 * 1.5 * normal.pdf(z) ** 2 / (2 * z * z + 1) / count)
    while width >= min(quantile, 1 - quantile):
        width /= 2
    return width


@dataclass(frozen=True)
class Quantile(Estimator):
    quantile: float = 0.5

    has_inference = True

    @property
    def name(self) -> str:
        return "median" if self.quantile == 0.5 else f"quantile({self._percent})"

    @property
    def _percent(self) -> str:
        return f"{100 * self.quantile:.10g}%"

    @property
    def description(self) -> str:
        if self.quantile == 0.5:
            return "Fitted as the median: about half of the rows lie below the line."
        return f"Fitted as the {self._percent} quantile: about {self._percent} of the rows lie below the line."

    def rows_needed(self, coefficients: int) -> int:
        """With fewer, the line rests on a handful of rows beyond it: under five, or under one for each coefficient."""
        return math.ceil(max(5, coefficients) / min(self.quantile, 1 - self.quantile) - 1e-6)

    @property
    def loss(self) -> Loss:
        return QuantileLoss(f"{self._percent} quantile loss", self.quantile)

    def cost(self, rows: int, columns: int) -> float:
        return _cost_of_least_squares(rows, columns) + cost_of_solving(rows, columns)

    def fit(self, data: Data, budget: Budget) -> QuantileFit:
        rows, columns = len(data.y), len(data.design.monomials)
        first_rows = data.design.variables[:50]
        indicators = int(((first_rows == 0) | (first_rows == 1)).all(axis=0).sum())
        # The standard errors need two more lines.
        budget.require(_cost_of_least_squares(rows, columns) + 3 * cost_of_solving(rows, columns, indicators))
        budget.spend(_cost_of_least_squares(rows, columns) - least_squares_cost(rows, columns))
        return QuantileFit(data, self.quantile, LEAST_SQUARES.fit(data, budget).solution, budget)


class AnyQuantile(Quantile):
    """`quantile`, before it is given its number."""

    name = "quantile"

    def with_argument(self, argument: float | None) -> Quantile:
        if argument is None or not 1e-4 <= argument <= 1 - 1e-4:
            raise ValueError("Write a share from 0.01% to 99.99%, as in method=quantile(90%).")
        return Quantile(argument)
