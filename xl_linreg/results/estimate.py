"""Figures that follow from the fit, each with its uncertainty. Every interval but a coefficient's is made here.

`predict` turns encoded cases into an `Estimate`. Sums, differences, ratios and smooth functions of estimates carry the
gradient along by the chain rule, so any of them has an interval by the delta method.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.inference.covariance import classic_covariance
from xl_linreg.problem import Model


class Bounded(NamedTuple):
    """One figure and its interval. The bounds are NaN where there is none."""

    value: float
    lower: float = math.nan
    upper: float = math.nan

    @property
    def could_be_zero(self) -> bool:
        return self.lower < 0 < self.upper


@dataclass(frozen=True)
class Estimate:
    """m figures. In arithmetic, an estimate of one figure goes with each of another's."""

    value: Floats
    gradient: Floats
    """k × m: how each figure moves with each of the fit's components (see `Fit`)."""

    def __getitem__(self, at: int | Ints) -> "Estimate":
        return Estimate(self.value[np.atleast_1d(at)], self.gradient[:, np.atleast_1d(at)])

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value + other.value, self.gradient + other.gradient)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.gradient - other.gradient)

    def __mul__(self, factor: "Estimate | Floats | float") -> "Estimate":
        if isinstance(factor, Estimate):
            return Estimate(self.value * factor.value, self.gradient * factor.value + factor.gradient * self.value)
        return self.through(self.value * factor, factor)

    def __truediv__(self, divisor: "Estimate") -> "Estimate":
        return self * divisor.through(1 / divisor.value, -1 / divisor.value**2)

    def through(self, value: Floats, slope: Floats | float) -> "Estimate":
        """A function of each figure, given that function's value and its derivative there."""
        return Estimate(value, self.gradient * slope)

    def in_y_units(self, model: Model) -> "Estimate":
        """From the linear predictor, as LINPREDICT gives them."""
        held = model.within_limits(values := model.in_y_units(self.value))
        return self.through(held, np.where(held == values, model.scale.slope(self.value), 0.0))

    def sum(self, amounts: Floats) -> "Estimate":
        """Σ amountᵢ × figureᵢ, or one such sum for each column of `amounts`."""
        amounts = amounts[:, None] if amounts.ndim == 1 else amounts
        return Estimate(self.value @ amounts, self.gradient @ amounts)

    def dot(self, other: "Estimate") -> "Estimate":
        """The sum of the products of their figures."""
        gradient = self.gradient @ other.value + other.gradient @ self.value
        return Estimate(np.array([self.value @ other.value]), gradient[:, None])

    def margins(self, model: Model, noise: Floats | float = 0.0, also: float = 0.0) -> Floats:
        """Half of the width of each interval. `also` is the standard error of anything else that they rest on."""
        errors, critical = self._errors(model, noise)
        return np.hypot(errors, also) * critical

    def bounds(self, model: Model, noise: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """Of each average or, given the standard deviation of an actual outcome about it, of that outcome."""
        errors, critical = self._errors(model, noise)
        if np.any(noise) and not model.family.is_additive:  # a count or a share has its family's skewed range
            return model.outcome_range(self.value, errors**2)
        return self.value - errors * critical, self.value + errors * critical

    def _errors(self, model: Model, noise: Floats | float) -> tuple[Floats, Floats | float]:
        """Standard errors, and how many make a margin. An outcome's are classic, since it needs an even spread."""
        covariance = classic_covariance(model.fit) if np.any(noise) else model.covariance
        sizes = [model.fit.rank, *(len(each.alternatives) for each in model.found)]
        of_fit, *of_searches = np.split(self.gradient, np.cumsum(sizes)[:-1])
        errors = covariance.standard_errors_of(of_fit.T)
        for shifts in of_searches:
            errors = np.hypot(errors, np.abs(shifts).max(axis=0))
        return np.hypot(errors, noise), covariance.critical_value(model.options.level, of_fit.T)

    def bounded(self, model: Model) -> Bounded:
        """Of a single figure."""
        bounds = self.bounds(model) if model.has_tests else ()
        return Bounded(self.value.item(), *(each.item() for each in bounds))


def gradients_of(model: Model, variables: Floats) -> Floats:
    """k × cases: how each encoded case's linear predictor moves with the fit's components.

    Further rows are how it moves under each alternative to each number that was searched for.
    """
    gradients = model.fit.coordinates_of(variables)
    shifts = [shift for each in model.found for shift in each.prediction_shifts(model.encoding, variables)]
    return np.vstack([gradients, *shifts]) if shifts else gradients


def predict(model: Model, variables: Floats) -> Estimate:
    """The linear predictor of each encoded case."""
    return Estimate(model.fit.predict(variables), gradients_of(model, variables))
