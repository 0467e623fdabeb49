"""Least squares in which some coefficients may not be negative."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, norm
from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.active_set import FactorLoss, solve_one
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.least_squares import LEAST_SQUARES
from xl_linreg.model.failures import NotConverged
from xl_linreg.model.fit import Fit, FitWithSums, on_demand
from xl_linreg.model.linalg import solve
from xl_linreg.model.linalg.solution import Solution
from xl_linreg.model.work import Budget, least_squares_cost


class ConstrainedFit(FitWithSums):
    """Coefficients that a sign or a penalty has moved away from least squares.

    It has no standard errors. Those of the remaining terms alone would take it as known that the others are 0, and so
    be too small wherever the terms overlap.
    """

    is_constrained = True
    inference_df = math.nan

    def __init__(self, data: Data, solution: Solution, held: list[int]) -> None:
        super().__init__(data, solution)
        self.held = held

    @property
    def rank(self) -> int:
        """The intercept, and the other coefficients that are not 0."""
        first = int(self.design.intercept)
        return first + int(np.count_nonzero(np.nan_to_num(self.coefficients[first:])))

    @on_demand
    def r_squared(self) -> float:
        """All slopes at 0 is among the choices, so only rounding could make it negative."""
        explained = super().r_squared
        return 0.0 if explained < 1e-14 else explained

    @cached_property
    def leverage(self) -> Floats:
        return np.full(self.count, np.nan)


@dataclass(frozen=True)
class NonNegative(Estimator):
    """Where no sign is wrong, the fit is least squares itself, with all of its inference."""

    positive: tuple[int, ...] = ()

    name = "least squares with positive="
    description = "Fitted by least squares, within the signs that positive= sets."
    has_inference = True

    def cost(self, rows: int, columns: int) -> float:
        return 3 * least_squares_cost(rows, columns)

    def fit(self, data: Data, budget: Budget) -> Fit:
        free = LEAST_SQUARES.fit(data, budget)
        signed = np.array([column for column in self.positive if column not in free.redundant], np.intp)
        if (free.coefficients[signed] >= 0).all():
            return free
        step, held = _nearest_allowed(free, signed, budget)
        solution = free.solution.moved(step)
        coefficients = _refit_without(data, held, solution.coefficients, budget)
        rounding = 1e-9 * norm(free.solution.components) * np.linalg.norm(solution.loadings, axis=1)
        if (coefficients < -rounding * solution.coefficient_units)[signed].any():
            raise NotConverged
        coefficients[signed] = np.maximum(coefficients[signed], 0.0)
        return ConstrainedFit(data, solution._replace(coefficients=coefficients), held.tolist())


def _nearest_allowed(free: Fit, signed: Ints, budget: Budget) -> tuple[Floats, Ints]:
    """The shortest step d of the components e that leaves no coefficient negative, and the columns that it holds at 0.

    A step adds ‖d‖² to the RSS, and the signed coefficients are L(e + d), where L is their loadings. The dual problem
    is to minimise ‖e + Lᵀμ‖² over μ ≥ 0; then d = Lᵀμ, and a column is held where μ > 0 (Lawson and Hanson, 1974).
    """
    loadings, components = free.solution.loadings[signed], free.solution.components.copy()
    loadings /= np.abs(loadings).max(axis=1, keepdims=True)
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    if free.design.intercept:
        components[0] = 0.0
    size = norm(components)
    loss = FactorLoss(np.column_stack([loadings.T, -components / size]), independent=True)
    multipliers = solve_one(loss, 0.0, 0.0, np.ones(len(signed), bool), budget)
    return multipliers @ loadings * size, signed[multipliers > 0]


def _refit_without(data: Data, held: Ints, moved: Floats, budget: Budget) -> Floats:
    """Least squares on the other columns. The step has lost whatever digits overlap with the held columns cost."""
    design, coefficients = data.design, moved.copy()
    coefficients[held] = 0.0
    kept = np.setdiff1d(np.flatnonzero(~np.isnan(moved)), held)
    if len(kept):
        budget.record(2 * least_squares_cost(len(data.y), len(kept)))
        slopes = kept[int(design.intercept) :].tolist()
        variables = np.array([design.column(each) for each in slopes]).reshape(-1, len(data.y)).T
        monomials = [(each,) for each in range(variables.shape[1])]
        rest = Design(variables, ((), *monomials) if design.intercept else tuple(monomials))
        refitted = solve(rest, data.y, data.weights)
        if not refitted.redundant:
            coefficients[kept] = refitted.coefficients
    return coefficients
