"""Ridge, lasso and elastic net: least squares with a penalty on the size of the coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.active_set import solve_one
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.nonnegative import ConstrainedFit, NonNegative
from xl_linreg.model.estimators.shrinkage import Table, Tuning, cost_of_shrinking, cross_validate
from xl_linreg.model.failures import OutOfRange
from xl_linreg.model.linalg.basis import Basis
from xl_linreg.model.linalg.solution import Solution
from xl_linreg.model.work import Budget


class PenalisedFit(ConstrainedFit):
    tied: Sequence[int] = ()
    """The columns that the lasso left at 0, but that would do as well as some that it kept."""
    tuning: Tuning | None = None
    """The penalties that were tried, and their errors. None if the penalty was given."""

    @property
    def zeros(self) -> list[int]:
        """The columns that the fit does without, for any reason."""
        return [column for column in np.flatnonzero(self.coefficients == 0).tolist() if self.design.monomials[column]]

    @cached_property
    def constant(self) -> list[int]:
        """The columns that are 0 because they never vary."""
        return [column for column in self.zeros if not np.ptp(self.design.column(column))]


@dataclass(frozen=True)
class Penalised(Estimator):
    l1_share: float
    """α: 0 is ridge, and 1 is the lasso."""
    penalty: float | None = None
    """λ. None chooses it by cross-validation."""
    positive: tuple[int, ...] = ()
    """The columns of the design whose coefficients may not be negative."""

    needs_full_rank: ClassVar[bool] = False
    takes_penalty = takes_signs = True

    @property
    def name(self) -> str:
        return {0.0: "ridge", 1.0: "lasso"}.get(self.l1_share, "elastic net")

    @property
    def description(self) -> str:
        drops = " and may set some to 0" if self.l1_share else ""
        return f"Fitted by {self.name}, which shrinks the coefficients{drops}."

    def cost(self, rows: int, columns: int) -> float:
        return cost_of_shrinking(rows, columns, self.l1_share, tuned=self.penalty is None)

    def fit(self, data: Data, budget: Budget) -> PenalisedFit:
        design = data.design
        budget.require(self.cost(len(data.y), len(design.monomials)))
        if self.penalty == 0:
            unshrunk = NonNegative(self.positive).fit(data, budget)
            fit = PenalisedFit(data, unshrunk.solution, list(unshrunk.held))
            fit.penalty = 0.0
            return fit
        positive = np.isin(np.arange(design.intercept, len(design.monomials)), self.positive)
        table, penalty, tuning = Table(_predictors(design), data, budget), self.penalty, None
        if penalty is None:
            tuning = cross_validate(table, self.l1_share, positive, budget)
            penalty = float(tuning.penalties[tuning.best])

        # Dividing y by its scale divides l₁ by it too, and leaves l₂ alone.
        l1, l2 = min(penalty * self.l1_share / table.y_scale, 1e100), penalty * (1 - self.l1_share)
        loss = table.loss(l2, budget)
        slopes = solve_one(loss, l1, l2, positive, budget)
        descent, zero = loss.descent(slopes[None, None])[0, 0], slopes == 0
        held = positive & zero & (descent < -l1 * (1 - 1e-9)) & (descent < -1e-12)
        tied = zero & ~held & (np.abs(np.abs(descent) - l1) < 1e-11 * l1)
        tied &= l2 == 0 and bool(tied.any() and slopes.any()) and not loss.independent
        held_columns, tied_columns = ((np.flatnonzero(each) + design.intercept).tolist() for each in (held, tied))
        fit = PenalisedFit(data, _solution(design, table, slopes), held_columns)
        fit.penalty, fit.tied, fit.tuning = penalty, tied_columns, tuning
        return fit


def with_constraints(method: Estimator, penalty: float | None, positive: tuple[int, ...]) -> Estimator:
    """The method with its penalty, and with the columns whose coefficients may not be negative."""
    if isinstance(method, Penalised):
        return replace(method, penalty=penalty, positive=positive)
    return NonNegative(positive) if positive else method


def _predictors(design: Design) -> Floats:
    """Every column but the intercept. A penalty depends on the basis, so powers are taken as they are written."""
    slopes = range(int(design.intercept), len(design.monomials))
    if len(slopes) == design.variables.shape[1]:
        return design.variables
    with np.errstate(over="ignore", invalid="ignore"):
        columns = np.array([design.column(each) for each in slopes]).T
    if not np.isfinite(columns).all():
        raise OutOfRange
    return columns


def _solution(design: Design, table: Table, standardized: Floats) -> Solution:
    """From the slopes of the standardized columns."""
    *centres, level = table.origins + table.whole.centres[0] * table.units
    with np.errstate(over="ignore", invalid="ignore"):
        slopes = standardized / table.whole.scales[0, :-1] * table.y_scale / table.units[:-1] + 0.0
        coefficients = np.append(level - slopes @ centres, slopes) if design.intercept else slopes
    if not np.isfinite(coefficients).all():
        raise OutOfRange
    solution = Solution.from_coefficients(design, coefficients)
    if not (design.intercept and solution.basis.is_linear):
        return solution
    # Predictions are made about the centres, where the intercept does not cancel.
    on_basis = np.append(level, slopes), np.zeros(len(coefficients))
    return solution._replace(basis=Basis(design.monomials, np.array(centres)), basis_coefficients=on_basis)
