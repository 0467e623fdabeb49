"""Each driver's Shapley part of a family's R², as in dominance analysis (Azen and Traxel, 2009).

Every set of drivers needs a fit of its own, so only a few drivers can be done exactly. For more, a weighted
least-squares problem stands in for the likelihood. Its parts are cheap, and fits along a few random orders measure how
far they are off (a control variate), which takes far fewer fits than random orders alone.
"""

import math
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.glm import GlmFit
from xl_linreg.model.estimators.irls import maximise
from xl_linreg.model.estimators.least_squares import LeastSquaresFit, least_squares
from xl_linreg.model.importance.least_squares import Triangle, gains_in_orders, r_squared_parts
from xl_linreg.model.importance.shapley import Parts, average_samples, random_orders, shapley_values
from xl_linreg.model.work import Budget, least_squares_cost

_LEAST_SAMPLES = 8
# In units of the work budget.
_EXACT_WORK = 3.0
_USUAL_SAMPLING_WORK = 1.5
_MOST_SAMPLING_WORK = 8.0
# On the last change in any row's η. The likelihood's error is about its fourth power.
_EXACT_TOLERANCE, _SAMPLING_TOLERANCE = 1e-4, 0.3


def quadratic_stand_in(fit: GlmFit, design: Design) -> LeastSquaresFit:
    """Least squares with the same coefficients, whose score also matches the likelihood's at the null model.

    Its weights are the secant slopes of each row's score from η₀ to η, where Wald's approximation takes the tangents.
    `design` spans what the fit's does.
    """
    likelihood, eta = fit.likelihood, fit.linear_predictor
    (scores, _), (null_scores, tangents) = likelihood.derivatives(eta), likelihood.derivatives(fit.null_predictor)
    distance = eta - fit.null_predictor
    slopes = np.where(np.abs(distance) > 1e-6, (null_scores - scores) / distance, tangents)
    slopes = np.where(slopes > 0, slopes, tangents)
    return least_squares(Data(design, eta - likelihood.offsets + scores / slopes, slopes))


class _Refits:
    """The R² of any set of drivers, by Newton's method from the stand-in's answer for that set."""

    def __init__(self, fit: GlmFit, stand_in: LeastSquaresFit, triangle: Triangle, tolerance: float) -> None:
        self.fit, self.triangle, self.tolerance = fit, triangle, tolerance
        self.axes = stand_in.coordinates_of(stand_in.design.variables)
        self.components = self.axes @ stand_in.weighted(stand_in.weighted(stand_in.y))
        self.is_kept = np.array([column not in stand_in.redundant for column in range(len(stand_in.coefficients))])
        self.known = {(1 << triangle.needs.shape[1]) - 1: fit.r_squared}
        if triangle.needs.any(axis=1).all():
            self.known[0] = 0.0

    def r_squared(self, drivers: int) -> float:
        if drivers not in self.known:
            basis = self._basis(drivers)
            columns, likelihood = basis.T @ self.axes, self.fit.likelihood
            _, _, eta = maximise(likelihood, columns, self.components @ basis, Budget(), self.tolerance)
            self.known[drivers] = 1 - likelihood.deviance(eta) / self.fit.null_deviance
        return self.known[drivers]

    def _basis(self, drivers: int) -> Floats:
        """Orthonormal combinations of the axes that span the intercept and the columns of these drivers."""
        needs, first = self.triangle.needs, int(self.fit.design.intercept)
        is_absent: Mask = np.array([not drivers >> driver & 1 for driver in range(needs.shape[1])])
        chosen = self.triangle.columns[~needs[:, is_absent].any(axis=1)]
        basis = np.eye(first + len(needs), first + len(chosen))
        basis[first:, first:] = np.linalg.qr(chosen.T)[0]
        # The last column of a tie points along an axis of its own, on which there is no data.
        basis = basis[self.is_kept]
        return np.asarray(basis[:, np.vecdot(basis.T, basis.T) > 0.5])

    def gains(self, order: Ints) -> Floats:
        """What each driver adds as it enters in this order."""
        scores = [self.r_squared(drivers) for drivers in accumulate(1 << driver for driver in order.tolist())]
        return np.diff(scores, prepend=self.r_squared(0))[np.argsort(order)]


def cost_of_refits(fit: GlmFit, drivers: int) -> float:
    """The usual work of `deviance_parts`, beyond that of the stand-in's parts."""
    cost = least_squares_cost(fit.count, fit.rank)
    exact = (2.0 ** min(drivers, 60) - 2) * 1.5 * cost
    return exact if exact <= _EXACT_WORK else max(_USUAL_SAMPLING_WORK, _LEAST_SAMPLES * 2 * (drivers - 1) * cost)


def deviance_parts(fit: GlmFit, stand_in: LeastSquaresFit, triangle: Triangle, budget: Budget) -> Parts:
    """`triangle` is the stand-in's. The margin is NaN where no refit could be afforded."""
    count = triangle.needs.shape[1]
    cost = least_squares_cost(fit.count, fit.rank)
    sample_cost = 2 * (count - 1) * cost
    least_sampling = _LEAST_SAMPLES * sample_cost
    if (2**count - 2) * 1.5 * cost <= max(_EXACT_WORK, min(least_sampling, _MOST_SAMPLING_WORK)):
        refits = _Refits(fit, stand_in, triangle, _EXACT_TOLERANCE)
        scores = np.array([refits.r_squared(drivers) for drivers in range(2**count)])
        return Parts(np.maximum(shapley_values(scores), 0.0))

    scale = fit.r_squared / triangle.r_squared
    rough = r_squared_parts(triangle, budget)
    if least_sampling > _MOST_SAMPLING_WORK:
        return Parts(rough.values * scale, margin=math.nan)
    refits = _Refits(fit, stand_in, triangle, _SAMPLING_TOLERANCE)

    def samples() -> Iterator[Floats]:
        for order in random_orders(count):
            orders = np.array([order, order[::-1]])
            errors = np.array([refits.gains(each) for each in orders]) - scale * gains_in_orders(triangle, orders)
            yield scale * rough.values + errors.mean(axis=0)

    parts = average_samples(samples(), fit.r_squared, _LEAST_SAMPLES, int(_USUAL_SAMPLING_WORK / sample_cost), 2)
    values = np.maximum(parts.values, 0.0)
    return Parts(values * (fit.r_squared / values.sum()), parts.orders, math.hypot(parts.margin, rough.margin))
