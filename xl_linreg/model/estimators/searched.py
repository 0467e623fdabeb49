"""The fit that `model=auto` finds. Its terms were chosen on its own rows, so it has no standard errors."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, mean, norm, ratio, variation
from xl_linreg.model.design import Data
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.families import Family
from xl_linreg.model.fit import Fit, on_demand
from xl_linreg.model.linalg.solution import Solution
from xl_linreg.model.losses import Loss
from xl_linreg.model.stepwise.band import Band


class HeldBack(NamedTuple):
    """Rows of a sample, and their predictions in y's units by models that had not seen them."""

    rows: Ints
    predicted: Floats


class Choice(NamedTuple):
    """What `model=auto` found on rows held back. Errors are the method's loss: RMSE in y's units, or log loss."""

    is_plain: bool
    """The search did not clearly beat the plain model, which therefore stays."""
    error: float = math.nan
    """Of the model that was chosen. NaN where there are too few rows to hold any back."""
    plain_error: float = math.nan
    """NaN also where the plain model cannot be fitted, or cannot predict every case."""
    band: Band | None = None
    """None for chances, and where the plain model's own intervals serve."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    """Beyond these a prediction would be absurd."""
    held_back: HeldBack | None = None


class SearchedFit(Fit):
    inference_df = math.nan

    def __init__(self, data: Data, coefficients: Floats, family: Family) -> None:
        super().__init__(data, Solution.from_coefficients(data.design, coefficients))
        self.family, self.linear_predictor = family, self.predict(self.design.variables)

    @cached_property
    def residuals(self) -> Floats:
        is_additive = self.family.is_additive
        return super().residuals if is_additive else self.family.residuals(self.y, self.linear_predictor)

    @on_demand
    def total_norm(self) -> float:
        return variation(self.y, self.weights, self.design.intercept)

    @on_demand
    def r_squared(self) -> float:
        """1 − RSS/TSS in y's units, or McFadden's for chances."""
        if not self.family.is_chance:
            return 1 - ratio(norm(self.weighted(self.residuals)), self.total_norm) ** 2
        null = np.full(self.count, self.family.link.forward(np.asarray(mean(self.y, self.weights))))
        fitted, unfitted = (self.family.deviances(self.y, eta) for eta in (self.linear_predictor, null))
        return 1 - ratio(mean(fitted, self.weights), mean(unfitted, self.weights))


@dataclass(frozen=True)
class Searched(Estimator):
    """It never fits again, because a fit to other rows must search again."""

    method: Estimator
    family: Family = field(kw_only=True)  # type: ignore[misc]

    needs_full_rank = False
    description = ""
    name = option = "model=auto"

    @property
    def loss(self) -> Loss:
        return self.method.loss
