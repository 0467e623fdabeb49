"""Generalised linear models: a family and its link, by maximum likelihood. Conventions are those of R's `glm`."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xl_linreg.model import families
from xl_linreg.model.arrays import Floats, ratio
from xl_linreg.model.design import Data
from xl_linreg.model.estimators import irls
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.failures import OneOutcome
from xl_linreg.model.families import LARGEST_ETA, Family
from xl_linreg.model.fit import Fit, Scores, on_demand
from xl_linreg.model.linalg.solution import Solution
from xl_linreg.model.losses import LOG_LOSS
from xl_linreg.model.work import Budget, least_squares_cost


class GlmFit(Fit):
    """Its coordinates are orthonormal under each row's information, so the components' variance is the dispersion."""

    size_of_eta = 1.0

    def __init__(self, data: Data, family: Family, solution: Solution, eta: Floats) -> None:
        super().__init__(data, solution)
        self.family, self.likelihood = family, irls.Likelihood.of(data, family)
        self.linear_predictor = eta

    @cached_property
    def residuals(self) -> Floats:
        residuals = self.family.residuals(self.y, self.linear_predictor)
        return residuals if np.abs(residuals).max() > 1e-11 * np.abs(self.y).max() else np.zeros(self.count)

    @cached_property
    def _pearson_and_roots(self) -> tuple[Floats, Floats]:
        """Pearson's residuals (y − μ) √(w/V), and the root of each row's information."""
        scores, information = self.likelihood.derivatives(self.linear_predictor)
        roots = np.sqrt(information)
        return np.divide(scores, roots, out=np.zeros(self.count), where=roots > 0), roots

    @cached_property
    def pearson_dispersion(self) -> float:
        pearson = self._pearson_and_roots[0]
        return ratio(float(pearson @ pearson), self.residual_df)

    @on_demand
    def dispersion(self) -> float:
        """How many times the family's own variance y shows. Below rounding it is 0, and the fit is exact."""
        dispersion = self.family.dispersion(self.pearson_dispersion, self.y, self.weights)
        return 0.0 if dispersion < 1 and not self.residuals.any() else dispersion

    @on_demand
    def is_exact(self) -> bool:
        return self.dispersion == 0

    @on_demand
    def sigma(self) -> float:
        return math.sqrt(self.dispersion)

    @property
    def inference_df(self) -> float:
        """Tests are z tests while the dispersion is held at 1, as in R's `binomial`, and else as in `quasibinomial`."""
        return math.inf if self.dispersion == 1 else self.residual_df

    @cached_property
    def scaled_residuals(self) -> Floats:
        return self._pearson_and_roots[0] / self.sigma

    @cached_property
    def coordinates(self) -> Floats:
        return self.coordinates_of(self.design.variables) * self._pearson_and_roots[1]

    def for_score_tests(self) -> Scores | None:
        # Outcomes and counts are mostly noise however good the model is, so a smaller share of the misfit is large.
        misfit, ones, large = self.deviance / self.dispersion, np.ones(self.count), 0.01
        values, roots = self.scaled_residuals, self._pearson_and_roots[1]
        return Scores(self, values, self.coordinates, self.one_minus_leverage, roots, misfit, ones, large)

    @cached_property
    def deviance(self) -> float:
        return self.likelihood.deviance(self.linear_predictor)

    @cached_property
    def null_predictor(self) -> Floats:
        """η with the offset and any intercept alone."""
        likelihood = self.likelihood
        level = likelihood.level if self.design.intercept else 0.0
        if not (self.design.intercept and self.data.offset.has_exposure):
            return likelihood.offsets + level
        return irls.maximise(likelihood, np.ones((1, self.count)), np.array([level]), Budget())[2]

    @cached_property
    def null_deviance(self) -> float:
        return self.likelihood.deviance(self.null_predictor)

    @on_demand
    def total_norm(self) -> float:
        """A family has no sums of squares, but a constant y still leaves it nothing to explain."""
        return 0.0 if self.design.intercept and not np.ptp(self.y) and not self.data.offset.has_exposure else math.nan

    @on_demand
    def log_likelihood(self) -> float:
        """Only single outcomes have one. A fit that estimates its dispersion assumes no distribution."""
        return -self.deviance / 2 if self.family.is_chance and not self.y @ (1 - self.y) else math.nan

    @on_demand
    def r_squared(self) -> float:
        """The share of the deviance that the predictors remove. For chances it is McFadden's."""
        return max(0.0, 1 - ratio(self.deviance, self.null_deviance)) if self.model_df else 0.0

    @on_demand
    def adjusted_r_squared(self) -> float:
        """McFadden's, which charges one unit of log-likelihood for each term."""
        return self.r_squared - ratio(2 * self.model_df * self.dispersion, self.null_deviance)

    @cached_property
    def _own_deviances(self) -> Floats:
        """Each row's, against a prediction of its own y. For a share that is less than for its trials one by one."""
        with np.errstate(divide="ignore"):
            own = np.clip(self.family.link.forward(self.y), -LARGEST_ETA, LARGEST_ETA)
        deviances = self.family.deviances(self.y, self.linear_predictor) - self.family.deviances(self.y, own)
        return np.maximum(deviances, 0.0) * self.row_weights

    @cached_property
    def studentized_residuals(self) -> Floats:
        """R's `rstudent` for a glm (Williams, 1987), in units of the whole fit's dispersion."""
        pull = self.leverage * self.scaled_residuals**2 / self.one_minus_leverage
        return np.copysign(np.sqrt(self._own_deviances / self.dispersion + pull), self.residuals)

    @cached_property
    def cooks_distances(self) -> Floats:
        return (self.scaled_residuals / self.one_minus_leverage) ** 2 * self.leverage / self.rank

    @on_demand
    def residual_deviance(self) -> float:
        return float(self._own_deviances.sum())


@dataclass(frozen=True)
class Glm(Estimator):
    """A subclass needs only `name` and `family`."""

    has_inference = maximises_likelihood = True

    def cost(self, rows: int, columns: int) -> float:
        return 6 * least_squares_cost(rows, columns)

    def fit(self, data: Data, budget: Budget) -> GlmFit:
        budget.require(self.cost(len(data.y), len(data.design.monomials)))
        if data.y.max() <= self.family.lowest or data.y.min() >= self.family.highest:
            raise OneOutcome
        return GlmFit(data, self.family, *irls.solve(data, self.family, budget))


class Logistic(Glm):
    name = "logistic"
    description = "Fitted by logistic regression: coefficients are log-odds, and t is Wald's test."
    family = families.BINOMIAL
    loss = LOG_LOSS


class Poisson(Glm):
    name = "poisson"
    description = "Fitted by Poisson regression: coefficients are logs of ratios."
    family = families.POISSON
