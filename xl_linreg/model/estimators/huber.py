"""Huber's M-estimator, as `MASS::rlm` gives it when run to convergence (Venables and Ripley, 2002, section 6.5)."""

import math
from functools import cached_property

import numpy as np

from xl_linreg.model.arrays import Floats, norm
from xl_linreg.model.design import Data
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.least_squares import LEAST_SQUARES
from xl_linreg.model.failures import NotConverged
from xl_linreg.model.fit import Fit, FitWithSums, Scores, on_demand
from xl_linreg.model.linalg.solution import Solution
from xl_linreg.model.work import Budget, least_squares_cost

_K = 1.345  # 95% as efficient as least squares when the errors are normal
MAD_OF_NORMAL = 0.6745
_TOLERANCE = 1e-11  # of the scale
_ROUNDING = 1e-14  # of a typical y
_LONGEST_STEP = 100.0  # in scales, per row
_MOST_RESTARTS = 60  # each gains over ten digits
_MOST_ITERATIONS = 15_000  # with ties the scale can shrink to 0 by 1.345 / (2 × 0.6745), or 0.3%, a step


class HuberFit(FitWithSums):
    def __init__(self, data: Data, solution: Solution, scale: float, residuals: Floats, coordinates: Floats) -> None:
        super().__init__(data, solution)
        self._scale = scale
        """s: the median absolute residual, as a standard deviation."""
        self.residuals, self.coordinates = residuals, coordinates
        self.standard_error = scale if self.residual_df else math.nan

    @cached_property
    def _is_inlier(self) -> Floats:
        """ψ′, the slope of ψ at each row."""
        return (np.abs(self.weighted(self.residuals)) <= _K * self._scale).astype(float)

    @cached_property
    def _clipped(self) -> Floats:
        return np.clip(self.weighted(self.residuals), -_K * self._scale, _K * self._scale)

    @on_demand
    def sigma(self) -> float:
        """√(Σ(sψ)²/(n − k)) · κ/mean(ψ′), with Huber's correction κ = 1 + k var(ψ′)/(n mean(ψ′)²)."""
        if not self.residual_df or not self._scale:
            return math.nan
        share = float(self._is_inlier.mean())
        kappa = 1 + self.rank * (1 - share) / share / (self.count - 1)
        return norm(self._clipped) / math.sqrt(self.residual_df) * kappa / share

    @property
    def scores(self) -> Floats:
        """(Q diag(ψ′) Qᵀ)⁻¹ qᵢ sψᵢ, in units of sigma. NaN where the inliers alone do not determine the fit."""
        hessian = (self.coordinates * self._is_inlier) @ self.coordinates.T
        if not self._scale or np.linalg.eigvalsh(hessian)[0] < 1e-9:
            return np.full(self.coordinates.shape, np.nan)
        return np.asarray(np.linalg.solve(hessian, self.coordinates * (self._clipped / self.sigma)))

    def for_score_tests(self) -> Scores | None:
        clipped = self.weighted(self.residuals) * self.robustness_weights
        return self._standardised(clipped, Fit(self.data, self.solution))

    @cached_property
    def studentized_residuals(self) -> Floats:
        """In units of the robust scale, which an outlier cannot inflate."""
        return self.scaled_residuals / np.sqrt(self.one_minus_leverage)

    @on_demand
    def robustness_weights(self) -> Floats:
        sizes = np.abs(self.weighted(self.residuals))
        return np.where(sizes > _K * self._scale, _K * self._scale / sizes, 1.0)


class Huber(Estimator):
    name = "huber"
    description = "Fitted by Huber's method, which weights outliers down."
    has_inference = True

    def cost(self, rows: int, columns: int) -> float:
        return 8 * least_squares_cost(rows, columns)

    def fit(self, data: Data, budget: Budget) -> HuberFit:
        budget.require(self.cost(len(data.y), len(data.design.monomials)))
        start = LEAST_SQUARES.fit(data, budget)
        if start.is_exact:
            return HuberFit(data, start.solution, 0.0, start.residuals, start.coordinates)
        solution, residuals = start.solution, start.residuals
        rounding = _ROUNDING * _typical_size(start.weighted(data.y))
        for _ in range(_MOST_RESTARTS):
            step, scale, weighted = _solve(start.coordinates, start.weighted(residuals), rounding, budget)
            solution = solution.moved(step)
            if norm(step) <= _LONGEST_STEP * max(scale, rounding) * math.sqrt(start.count):
                break
            # An outlier such as 10¹⁵ dragged the start so far that coming back cost digits. Start again from here.
            fitted = start.weighted(solution.predict(data.design.variables))
            solution = solution.zeroed().moved(start.coordinates @ fitted)
            residuals = solution.residuals(data.design.variables, data.y)
        else:
            raise NotConverged
        if scale <= rounding:  # over half of the rows lie on the fit
            scale, weighted = 0.0, np.where(np.abs(weighted) <= 100 * rounding, 0.0, weighted)
        residuals = weighted if data.weights is None else weighted / np.sqrt(data.weights)
        return HuberFit(data, solution, scale, residuals, start.coordinates)


def _typical_size(values: Floats) -> float:
    """The median size of about a thousand of the values that are not 0."""
    some = values[:: 1 + len(values) // 1000]
    some = some if some.any() else values
    return _median(np.abs(some[some != 0]))


def _solve(columns: Floats, start: Floats, rounding: float, budget: Budget) -> tuple[Floats, float, Floats]:
    """Solve Q ψ(r/s) = 0 for the step d, where r = start − Qᵀd, s = median|r|/0.6745 and ψ clips at ±1.345.

    Q is k × n with orthonormal rows. The result is d, s and r. Newton's steps are taken for as long as each is under
    half of the last. After that come the slower and surer steps of iteratively reweighted least squares.
    It stops early once s is lost in the `rounding` of the data, or in that of d.
    """
    total, residuals = np.zeros(len(columns)), start.copy()
    use_newton, last_size = True, math.inf
    for _ in range(_MOST_ITERATIONS):
        budget.spend(least_squares_cost(len(start), len(columns)) / 2)
        sizes = np.abs(residuals)
        scale = _median(sizes) / MAD_OF_NORMAL
        if scale <= max(rounding, _ROUNDING * norm(total)) or last_size <= _TOLERANCE * scale:
            return total, scale, residuals
        limit = _K * scale
        gradient = columns @ np.clip(residuals, -limit, limit)
        rows = np.flatnonzero(sizes > limit)
        outliers = columns.take(rows, axis=1)
        step = _newton_step(outliers, gradient) if use_newton else None
        if step is None or not norm(step) < last_size / 2:
            use_newton = False
            lost = outliers * (1 - limit / sizes[rows])
            step = np.asarray(np.linalg.solve(np.eye(len(columns)) - lost @ outliers.T, gradient), float)
        last_size = norm(step)
        total += step
        residuals -= step @ columns
    raise NotConverged


def _newton_step(outliers: Floats, gradient: Floats) -> Floats | None:
    """None where the inliers alone hardly determine the fit, since the step could then overshoot."""
    values, vectors = np.linalg.eigh(np.eye(len(gradient)) - outliers @ outliers.T)
    return vectors @ (gradient @ vectors / values) if values.min(initial=1.0) > 0.3 else None


def _median(values: Floats) -> float:
    """As np.median, with one partition where that makes two."""
    middle = len(values) // 2
    ordered = np.partition(values, middle)
    return float(ordered[middle] if len(values) % 2 else (ordered[middle] + ordered[:middle].max()) / 2)
