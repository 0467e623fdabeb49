"""Gradient descent on half the mean squared error, over standardized columns."""

from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, mean, root_mean_square
from xl_linreg.model.failures import OutOfRange
from xl_linreg.model.fit import Fit

_STEPS_BETWEEN_CHECKS = 100


class DescentPath(NamedTuple):
    coefficients: Floats
    """A row per step, from the start, in the data's own units."""
    residual_norms: Floats
    """√RSS at each step."""
    converged: bool


class GradientDescent:
    """Steps θ ← θ − rate · (Hθ − m), where H = ZᵀZ/n (k × k) and m = Zᵀy/n for the standardized columns Z.

    Only the columns that the fit kept take part. The steps converge for rates below 2/λ, where λ is H's largest
    eigenvalue (Boyd and Vandenberghe, Convex Optimization, section 9.3).
    """

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self.kept = np.flatnonzero(~np.isnan(fit.coefficients))
        columns = np.array([fit.design.column(column) for column in self.kept.tolist()]).reshape(-1, fit.count)
        centres = np.zeros(len(columns))
        if fit.design.intercept:
            centres[1:] = [mean(column, fit.weights) for column in columns[1:]]
        columns -= centres[:, None]
        spreads = np.array([root_mean_square(column, fit.weights) for column in columns])
        if not np.isfinite(spreads).all() or not spreads.all():
            raise OutOfRange
        weights = fit.row_weights
        self.root_total_weight = np.sqrt(weights.sum())
        root_shares = np.sqrt(weights) / self.root_total_weight
        columns *= root_shares / spreads[:, None]
        self.hessian = columns @ columns.T
        # Steps are counted from y's mean, so that a large y costs the slopes no digits.
        self.origin = np.zeros(len(columns))
        self.origin[0] = mean(fit.y, fit.weights) if fit.design.intercept else 0.0
        self.moments = columns @ ((fit.y - self.origin[0]) * root_shares)
        least, largest = np.linalg.eigvalsh(self.hessian)[[0, -1]]
        self.diverging_rate = float(2 / largest)
        self.default_rate = float(1 / max(least / 0.3, largest / 1.5))
        """Closes at most 30% of the gap a step, so there is a path to watch, and never overshoots far."""
        # θ = to_standard · (β − origin) for coefficients β in the data's units, and to_data is its inverse.
        self.to_standard = np.diag(spreads)
        self.to_standard[0] += centres
        self.to_data = np.diag(1 / spreads)
        self.to_data[0] -= centres / spreads

    def descend(self, start: Floats, rate: float, steps: int, stop_when_converged: bool) -> DescentPath:
        """Up to `steps` steps from the coefficients `start`. It has converged once it agrees with the fit's own."""
        answer = self.fit.coefficients[self.kept]
        standard_answer = self.to_standard @ (answer - self.origin)
        # Ten digits, or as near as rounding lets a coefficient that is all but zero come.
        floor = 2e-14 * np.abs(standard_answer).max() * np.abs(self.to_data).sum(axis=1)
        tolerance = np.maximum(1e-10 * np.abs(answer), floor if floor.any() else 1e-10)
        path = np.empty((steps + 1, len(answer)))
        path[0] = self.to_standard @ (start[self.kept] - self.origin)
        last, converged = steps, False
        for first in range(0, steps, _STEPS_BETWEEN_CHECKS):
            stop = min(first + _STEPS_BETWEEN_CHECKS, steps)
            for step in range(first, stop):
                path[step + 1] = path[step] - rate * (self.hessian @ path[step] - self.moments)
            is_close = (np.abs(path[first : stop + 1] @ self.to_data.T + self.origin - answer) <= tolerance).all(axis=1)
            converged = bool(is_close.any())
            if converged and stop_when_converged:
                last = first + int(is_close.argmax())
                break
        path = path[: last + 1]
        coefficients = np.full((len(path), len(start)), np.nan)
        coefficients[:, self.kept] = path @ self.to_data.T + self.origin
        coefficients[0, self.kept] = start[self.kept]
        # RSS(θ) = RSS(θ̂) + Σw · (θ − θ̂)ᵀH(θ − θ̂), which needs no pass over the rows.
        gaps = path - standard_answer
        unit = np.abs(gaps).max() or 1.0
        excess = np.sqrt(np.abs(np.vecdot(gaps / unit @ self.hessian, gaps / unit))) * unit * self.root_total_weight
        return DescentPath(coefficients, np.hypot(self.fit.residual_norm, excess), converged)
