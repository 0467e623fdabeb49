"""Weighted least squares. Conventions are those of R's `lm`."""

import math
from functools import cached_property

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, norm, ratio
from xl_linreg.model.design import Data
from xl_linreg.model.estimators import downdating
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.fit import Fit, Scores, on_demand
from xl_linreg.model.linalg import solve
from xl_linreg.model.linalg.solution import Solution
from xl_linreg.model.work import Budget, least_squares_cost

_EXACT_SOLVER_COST = 4  # in usual fits
_CELLS_AT_ONCE = 2_000_000
_LARGEST_UPDATE = 1e4


class LeastSquaresFit(Fit):
    other_parameters = 1  # the variance

    def __init__(self, data: Data, solution: Solution) -> None:
        super().__init__(data, solution)
        self.residual_norm, self.is_exact = solution.residual_norm, solution.residual_norm == 0
        self.sigma = self.standard_error = ratio(self.residual_norm, math.sqrt(self.residual_df))

    @on_demand
    def explained_norm(self) -> float:
        """About the mean, or about zero where there is no intercept."""
        return norm(self.solution.components[int(self.design.intercept) :])

    @on_demand
    def total_norm(self) -> float:
        return math.hypot(self.explained_norm, self.residual_norm)

    @on_demand
    def r_squared(self) -> float:
        """1 − RSS/TSS, taken as ESS/TSS so that a small one keeps its digits."""
        return ratio(self.explained_norm, self.total_norm) ** 2

    @on_demand
    def adjusted_r_squared(self) -> float:
        unexplained = ratio(self.residual_norm, self.total_norm) ** 2
        return 1 - unexplained * ratio(self.count - self.design.intercept, self.residual_df)

    @on_demand
    def press_norm(self) -> float:
        residuals = self.residuals if self.is_exact else self.scaled_residuals * self.standard_error
        return norm(residuals / self.one_minus_leverage)

    @on_demand
    def log_likelihood(self) -> float:
        if self.is_exact:
            return math.nan
        log_weights = 0.0 if self.weights is None else float(np.log(self.weights).sum())
        log_variance = 2 * math.log(self.residual_norm) - math.log(self.count)
        return (log_weights - self.count * (math.log(2 * math.pi) + 1 + log_variance)) / 2

    @cached_property
    def residuals(self) -> Floats:
        return np.zeros(self.count) if self.is_exact else self.solution.residuals(self.design.variables, self.y)

    @cached_property
    def scaled_residuals(self) -> Floats:
        residuals = self.residuals.copy()
        for row, (_, residual) in self._high_leverage_rows.items():
            residuals[row] = residual
        return self.weighted(residuals) / self.standard_error

    def for_score_tests(self) -> Scores:
        values, roots = self.scaled_residuals, self.root_weights
        return Scores(self, values, self.coordinates, self.one_minus_leverage, roots, self.residual_df)

    @cached_property
    def one_minus_leverage(self) -> Floats:
        complement = 1 - self.leverage
        for row, (own, _) in self._high_leverage_rows.items():
            complement[row] = own
        return np.where(complement > 0, complement, np.nan)

    @cached_property
    def studentized_residuals(self) -> Floats:
        """R's `rstudent`: each residual against the spread of the other rows. Infinite if those fit exactly."""
        if self.residual_df < 2:
            return np.full(self.count, np.nan)
        standardized = self.scaled_residuals / np.sqrt(self.one_minus_leverage)
        others = self.residual_df - standardized**2
        # A row that holds nearly all of the RSS leaves no digits in that difference.
        for row in np.flatnonzero(others < 1e-4 * self.residual_df)[:3].tolist():
            others[row] = (self._without(row).residual_norm / self.standard_error) ** 2
        studentized: Floats = standardized * np.sqrt((self.residual_df - 1) / others)
        return studentized

    @cached_property
    def cooks_distances(self) -> Floats:
        return (self.scaled_residuals / self.one_minus_leverage) ** 2 * self.leverage / self.rank

    @cached_property
    def _high_leverage_rows(self) -> dict[int, tuple[float, float]]:
        """1 − h and the residual of rows whose leverage h is so near 1 that subtracting leaves few digits.

        The fit without the row gives them: 1 − h = 1/(1 + w xᵀ(XᵀWX)⁻¹x), and e = (1 − h) × its error on that row.
        """
        rows = [] if self.is_exact else np.flatnonzero(self.leverage > 1 - 1e-4).tolist()
        found = {}
        for row in [row for row in rows if not self._is_alone_in_a_category(row)][:5]:
            others, variables = self._without(row), self.design.variables[[row]]
            distance = norm(others.coordinates_of(variables)[:, 0])
            weight = 1.0 if self.weights is None else self.weights[row]
            complement = 1 / (1 + weight * distance * distance) if others.rank == self.rank else 0.0
            found[row] = complement, complement * others.solution.residuals(variables, self.y[[row]])[0]
        return found

    def _is_alone_in_a_category(self, row: int) -> bool:
        flags = self.design.variables[:, self.design.variables[row] == 1]
        return bool((np.count_nonzero(flags, axis=0) == 1).any())

    def _without(self, row: int) -> "LeastSquaresFit":
        return least_squares(self.data.rows(np.arange(self.count) != row))


def least_squares(data: Data) -> LeastSquaresFit:
    return LeastSquaresFit(data, solve(data.design, data.y, data.weights))


class LeastSquares(Estimator):
    name = "least squares"
    description = ""
    has_inference = maximises_likelihood = solves_normal_equations = takes_signs = True

    def cost(self, rows: int, columns: int) -> float:
        return least_squares_cost(rows, columns)

    def validation_cost(self, rows: int, columns: int, in_time_order: bool) -> float:
        if in_time_order:
            return 9 * self.cost(rows, columns) + rows / 2 * _update_cost(columns)
        return self.cost(rows, columns) + 10 * _downdate_cost(rows // 10, columns)

    def predict_without(self, fit: Fit, rows: Ints, budget: Budget) -> Floats | None:
        budget.spend(_downdate_cost(len(rows), fit.rank))
        return downdating.predict_without(fit, rows)

    def fit(self, data: Data, budget: Budget) -> LeastSquaresFit:
        budget.require(0)  # One fit is bounded by the limits on size, so only a budget that is used up refuses it.
        fit = least_squares(data)
        fits = 1 if fit.solution.preconditioner is None else 1 + _EXACT_SOLVER_COST
        budget.record(fits * self.cost(fit.count, len(fit.coefficients)))
        return fit

    def predict_one_step_ahead(self, data: Data, rows: range, budget: Budget) -> Floats:
        """Recursive least squares (Plackett, 1950), with a fresh fit whenever updating would lose accuracy.

        On the coordinates q of a fit, later rows with errors e move the components by (I + Σ w q qᵀ)⁻¹ Σ w q e.
        """
        predictions = []
        variables, size = data.design.variables, len(data.design.monomials)
        start = rows.start
        while start < rows.stop:
            fit = self.fit(data.rows(slice(start)), budget)
            ahead = slice(start, min(rows.stop, start + max(1, _CELLS_AT_ONCE // size**2)))
            coordinates = fit.coordinates_of(variables[ahead]).T
            weighted = coordinates if data.weights is None else coordinates * data.weights[ahead, None]
            updatable = fit.determines(variables[ahead])
            updatable &= np.cumsum(np.vecdot(weighted, coordinates)) < _LARGEST_UPDATE
            length = len(updatable) if updatable.all() else int(updatable.argmin()) + 1
            budget.spend(length * _update_cost(size))

            ahead = slice(start, start + length)
            predicted = fit.solution.predict(variables[ahead])
            seen = weighted[: length - 1, :, None]
            grams = np.eye(fit.rank) + np.cumsum(seen * coordinates[: length - 1, None, :], axis=0)
            moments = np.cumsum(seen * (data.y[ahead] - predicted)[:-1, None, None], axis=0)
            predicted[1:] += np.vecdot(coordinates[1:length], np.linalg.solve(grams, moments)[..., 0])
            predictions.append(predicted)
            start += length
        return np.concatenate(predictions) + data.offset.constant


def _downdate_cost(rows: int, columns: int) -> float:
    return 1.5 * least_squares_cost(rows, columns)


def _update_cost(columns: int) -> float:
    return 1e-6 + 2e-8 * columns**2


LEAST_SQUARES = LeastSquares()
