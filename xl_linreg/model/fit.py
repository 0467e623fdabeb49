"""What every estimator gives back. A figure that a method does not define is NaN, never least squares' figure."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from xl_linreg.model.arrays import Floats, Mask, norm, ratio, root_mean_square, row_blocks, variation
from xl_linreg.model.design import Data
from xl_linreg.model.families import ADDITIVE, Family
from xl_linreg.model.linalg import solve
from xl_linreg.model.linalg.solution import Solution
from xl_linreg.model.losses import area_under_curve

_Figure = TypeVar("_Figure")


def on_demand(method: Callable[[Any], _Figure]) -> _Figure:
    """A cached property that stands in for one of `Fit`'s plain figures, which mypy does not otherwise allow."""
    return cast(_Figure, cached_property(method))


class Scores(NamedTuple):
    """What a fit leaves unexplained, in the form that its method's score tests need."""

    fit: "Fit"
    values: Floats
    """Weighted, with a variance near 1."""
    coordinates: Floats
    """k × n: the weighted columns of the model, made orthonormal."""
    one_minus_leverage: Floats
    roots: Floats | None
    """The roots of the weights under which the coordinates are orthonormal."""
    misfit: float
    """The sum of the squared values, or a deviance."""
    variances: Floats | None = None
    """Of the values, where the method fixes them. None where they must be estimated."""
    large_share: float = 0.05
    """A pattern matters if it is at least this share of the misfit."""

    @property
    def df(self) -> int:
        return len(self.values) - len(self.coordinates)

    def weighted(self, column: Floats) -> Floats:
        return column if self.roots is None else column * self.roots


class Fit:
    """Coefficients β of the linear predictor η = offset + Xβ, on n rows, with what inference needs.

    Inference works in *coordinates*: k combinations of X's columns that are orthonormal over the weighted rows, the
    intercept's first. The coefficients on them are the *components*. Classically those are
    uncorrelated, each with the standard deviation `sigma`, so no ill-conditioned XᵀX is ever inverted.
    """

    family: Family = ADDITIVE

    # A subclass gives those of these figures that its method defines, in `__init__` or `on_demand`.
    r_squared = adjusted_r_squared = log_likelihood = math.nan
    residual_deviance = penalty = math.nan
    residual_norm = explained_norm = total_norm = math.nan
    """√RSS, √ESS and √TSS. Sums of squares are weighted, and held as roots so that huge and tiny values survive."""
    press_norm = math.nan
    """The root of the sum of squared errors when each row is predicted from the others."""
    standard_error = math.nan
    """The estimated standard deviation of a row of weight 1 about the model."""
    sigma = math.nan
    """The classic standard error of each component."""
    dispersion = math.nan
    """Under a family that is not additive: the variance of a row of weight 1, in multiples of the family's own."""
    classic_matrix: Floats | None = None
    """The components' classic covariance in units of sigma², k × k. None is the identity."""
    unmeasured: Floats | None = None
    """k × m: directions of the components whose variance the method cannot estimate from these rows."""
    robustness_weights: Floats | None = None
    """For a method that weights outliers down: the share of its weight that each row kept."""
    other_parameters = 0
    """Those that the likelihood has besides the coefficients."""
    is_exact = False
    is_unique = True
    """No other coefficients fit equally well, redundant columns aside."""
    is_constrained = False
    """A sign or a penalty has moved the coefficients, and may have set some to 0. There are no standard errors."""
    held: Sequence[int] = ()
    """The columns that are 0 because they may not be negative."""

    def __init__(self, data: Data, solution: Solution) -> None:
        self.data = data
        self.design, self.y, self.weights = data.design, data.y, data.weights
        self.solution = solution
        """Private to `model`."""
        self.coefficients = solution.coefficients
        """NaN for a redundant column."""
        self.count = len(data.y)

    # The linear predictor

    @property
    def rank(self) -> int:
        return len(self.coefficients) - len(self.solution.redundant)

    @property
    def residual_df(self) -> int:
        return self.count - self.rank

    @property
    def model_df(self) -> int:
        return self.rank - self.design.intercept

    @property
    def redundant(self) -> Mapping[int, list[int]]:
        """Each column that was dropped, with the earlier columns that add up to it."""
        return {column: each.explained_by for column, each in self.solution.redundant.items()}

    def predict(self, variables: Floats) -> Floats:
        """η for new rows, with the offset."""
        return self.solution.predict(variables) + self.data.offset.of(variables)

    def determines(self, variables: Floats) -> Mask:
        """Which new rows are estimable: their prediction does not depend on which redundant column was dropped."""
        return self.solution.determines(variables)

    def coordinates_of(self, variables: Floats) -> Floats:
        """k × rows. They are linear in a row of X, so those of a total are the sum of its cases'."""
        return self.solution.coordinates(variables)

    @cached_property
    def residuals(self) -> Floats:
        """y less the fitted mean."""
        return self.solution.residuals(self.design.variables, self.y)

    @cached_property
    def linear_predictor(self) -> Floats:
        return self.y - self.residuals + self.data.offset.constant

    @property
    def size_of_eta(self) -> float:
        """The scale against which a part of η is rounding."""
        return float(np.abs(self.y).max()) or 1.0

    @property
    def row_weights(self) -> Floats:
        """The weights, or 1 for each row."""
        return np.ones(self.count) if self.weights is None else self.weights

    @property
    def root_weights(self) -> Floats | None:
        return None if self.weights is None else np.sqrt(self.weights)

    def weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * np.sqrt(self.weights)

    # What a covariance is built from

    @property
    def inference_df(self) -> float:
        """The degrees of freedom of classic t tests. Infinity makes them z tests."""
        return self.residual_df

    @cached_property
    def coordinates(self) -> Floats:
        """Of the weighted rows, k × n. The rows of this matrix are orthonormal."""
        return self.weighted(self.coordinates_of(self.design.variables))

    @property
    def scores(self) -> Floats:
        """Each row's influence on the components in units of sigma, k × n: a sandwich's bread times the score."""
        return self.coordinates * self.scaled_residuals

    def for_score_tests(self) -> Scores | None:
        """None where too little is left over to test. A fit may have no coordinates, so these are least squares'."""
        if self.count <= 3 * len(self.design.monomials):
            return None
        basis = Fit(self.data, solve(self.design, self.y, self.weights))
        return self._standardised(self.weighted(self.residuals), basis)

    def _standardised(self, values: Floats, basis: "Fit") -> Scores | None:
        if not (size := root_mean_square(values)):
            return None
        return Scores(self, values / size, basis.coordinates, basis.one_minus_leverage, self.root_weights, self.count)

    # Figures of the whole fit

    @cached_property
    def auc(self) -> float:
        if not self.family.is_chance:
            return math.nan
        return area_under_curve(self.y, self.linear_predictor.round(10), self.row_weights)

    @property
    def aic(self) -> float:
        return -2 * self.log_likelihood + 2 * (self.rank + self.other_parameters)

    @property
    def bic(self) -> float:
        return -2 * self.log_likelihood + math.log(self.count) * (self.rank + self.other_parameters)

    # Figures of each row

    @cached_property
    def scaled_residuals(self) -> Floats:
        """Weighted, in units of the standard error."""
        return self.weighted(self.residuals) / self.standard_error

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the hat matrix. NaN for coefficients that came with no coordinates."""
        if len(self.solution.components) < self.rank:
            return np.full(self.count, np.nan)
        if self.weights is None and self.family.is_additive:
            leverage = self._squared_distances()
        else:  # only weighted coordinates are sure not to overflow
            leverage = np.einsum("ij,ij->j", self.coordinates, self.coordinates)
        leverage[leverage > 1 - 1e-13] = 1.0
        return leverage

    @cached_property
    def largest_distance(self) -> float:
        """The largest squared length of a row's coordinates. A new case beyond it is unlike every row."""
        return float(self._squared_distances().max())

    def _squared_distances(self) -> Floats:
        """Of each row's coordinates, which are never held whole."""
        blocks = (self.coordinates_of(self.design.variables[rows]) for rows in row_blocks(self.count, 4096))
        return np.concatenate([np.einsum("ij,ij->j", block, block) for block in blocks])

    @cached_property
    def one_minus_leverage(self) -> Floats:
        """NaN for a row that the fit must pass through."""
        return np.where(self.leverage < 1, 1 - self.leverage, np.nan)

    @cached_property
    def studentized_residuals(self) -> Floats:
        return np.full(self.count, np.nan)

    @cached_property
    def cooks_distances(self) -> Floats:
        return np.full(self.count, np.nan)


class FitWithSums(Fit):
    """A line that is not least squares', whose sums of squares come from its residuals and do not add up."""

    @on_demand
    def residual_norm(self) -> float:
        return norm(self.weighted(self.residuals))

    @on_demand
    def total_norm(self) -> float:
        is_constant = self.design.intercept and not np.ptp(self.y)
        return 0.0 if is_constant else variation(self.y, self.weights, self.design.intercept)

    @on_demand
    def r_squared(self) -> float:
        """1 − RSS/TSS of these coefficients. Outliers count in full, so a robust fit's can be negative."""
        return 1 - ratio(self.residual_norm, self.total_norm) ** 2
