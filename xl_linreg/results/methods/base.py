"""What is true of any method. One that has more to say overrides it, so none is described as least squares."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.least_squares import LeastSquaresFit, least_squares
from xl_linreg.model.importance.least_squares import Triangle, r_squared_parts
from xl_linreg.model.importance.shapley import Parts
from xl_linreg.model.inference.diagnostics import Test, scores_of
from xl_linreg.model.losses import Loss
from xl_linreg.model.many_fits import FitSummaries
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model, Problem
from xl_linreg.results.checks import (
    assumptions,
    columns,
    dependence,
    outcomes,
    relations,
    relationship,
    rows,
    shape,
    unusual_rows,
)
from xl_linreg.results.checks.advice import Advisor
from xl_linreg.results.checks.findings import Check, Finding
from xl_linreg.results.table import Notes
from xl_linreg.wording import figure, joined, percent, share_near_one, short

LONGEST_NAME = 30


class Method:
    r_squared_name: ClassVar[str] = ""
    """Where it is not the usual R²: completes "R² is ..."."""
    centre = ""
    """What its predictions are of y: "on average" or "typically". Empty where only `prediction` can say."""
    assumes_even_spread: ClassVar[bool] = False
    is_least_squares = False
    """Its ranges assume normal errors, and the effect of leaving a row out is known exactly."""

    def __init__(self, model: Model) -> None:
        self.model, self.fit = model, model.fit
        self.y, self.line = short(model.sample.sheet.y.name, LONGEST_NAME), model.line

    # Sentences

    @property
    def subject(self) -> str:
        """What the model predicts, before an amount: "Cost is on average" 98 higher."""
        predicted = self.y if self.centre and not self.model.has_two_values else self.prediction
        return joined(predicted, "is", self.centre)

    @property
    def prediction(self) -> str:
        if self.model.has_two_values:
            return f"the chance that {self.y} is {short(self.model.sample.outcomes[1], 20)}"
        return f"the model's {self.y}"

    @property
    def per_unit(self) -> str:
        """Follows `prediction` where a figure is a rate."""
        encoding = self.model.encoding
        return "" if encoding.exposure is None else f" per unit of {short(encoding.predictors[-1].heading)}"

    def explained(self) -> str:
        r_squared = self.fit.r_squared
        return "" if math.isnan(r_squared) else f"By this method's own measure, R² is {share_near_one(r_squared)}."

    @property
    def typical_error(self) -> float:
        """The median distance of y from its prediction. Under `log=y` it is a share of the prediction."""
        residuals = self.fit.residuals
        return float(np.median(np.abs(np.expm1(residuals) if self.model.is_lognormal else residuals)))

    def accuracy(self) -> list[str]:
        miss = percent(self.typical_error) if self.model.is_lognormal else figure(self.typical_error, 3)
        return [f"The typical error is {miss}: the model comes that close to {self.y} in half of the {self.line}s."]

    def remarks(self) -> list[str]:
        return []

    # Notes

    def fit_remarks(self) -> list[str]:
        """For LINFIT's first note."""
        return []

    def term_remarks(self) -> dict[int, str]:
        """For each column whose coefficient is 0 or has no standard error because of the method, the reason."""
        return {}

    @classmethod
    def add_set_remarks(cls, notes: Notes, problem: Problem, fits: FitSummaries) -> None:
        """For a table with one fit in each row, such as LINFITBY's."""
        if not problem.estimator.has_inference:
            notes[0] = f"method={problem.estimator.name} gives no standard errors. {notes[0]}".rstrip()

    def why_no_interval(self) -> str:
        """For a case that has a prediction."""
        if not self.model.estimator.has_inference:
            return f"{self.model.estimator.option} gives no intervals."
        if self.model.has_no_spare_rows:
            return "There are too few rows for an interval."
        return self.model.why_untested() or "The data is too thin here for an interval."

    def comparison_remarks(self, errors: Floats, weights: Floats | None, ranked_by: Loss) -> Iterator[str]:
        """For a candidate of LINCOMPARE. `errors` is y less its prediction, on the rows held back."""
        yield from ()

    # The importance of drivers

    def stand_in(self, design: Design) -> LeastSquaresFit:
        """Least squares whose R² divides among the drivers about as this fit's does. `design` spans the fit's own."""
        return least_squares(Data(design, self.fit.y - self.fit.residuals, self.fit.weights))

    def parts(self, stand_in: LeastSquaresFit, triangle: Triangle) -> Parts:
        """Each driver's part of R². `triangle` is the stand-in's."""
        return r_squared_parts(triangle, Budget())

    def cost_of_refits(self, drivers: int) -> float:
        """The work of `parts`, beyond that for least squares."""
        return 0.0

    # LINCHECK. docs/checks.md lists the checks.

    @cached_property
    def advisor(self) -> Advisor:
        fit = self.fit
        scores = scores_of(fit) if fit.total_norm != 0 and fit.residuals.any() and not fit.is_exact else None
        return Advisor(self.model, scores, self.is_least_squares, self.under_overlap())

    def findings(self) -> Iterator[Finding]:
        advisor, fit, y = self.advisor, self.fit, self.model.y_name
        if fit.total_norm == 0:
            finding = f"{y} is the same in every row, so there is nothing to explain."
            yield Finding("Problem", Check.RELATIONSHIP, finding, "Check that known_y is the right column.")
        elif fit.residual_df > 0 and not fit.residuals.any():
            advice = f"Check whether {y} is calculated from the predictors."
            yield Finding("Note", Check.RELATIONSHIP, "The fit is exact, so there are no errors to test.", advice)
        elif fit.rank and fit.residuals.any() and not fit.is_exact:
            yield from self.relationship()
            if not advisor.is_line_through_two_values:  # every other test would only find that again
                yield from self._of_the_errors()
        for check in (relations.findings, outcomes.findings, rows.findings, columns.findings):
            yield from check(advisor)

    def _of_the_errors(self) -> Iterator[Finding]:
        model, advisor, scores = self.model, self.advisor, self.advisor.scores
        yield from self.own_findings()
        if self.fit.residual_df >= 2 and not model.gives_p_values:
            yield from unusual_rows.far_from_the_fit(model, advisor.rescale)
        elif self.fit.residual_df >= 2:
            yield from self.unusual_rows()
            yield from unusual_rows.alone(model)
        if scores is None:
            return
        if jump := dependence.jump(advisor, scores):  # every test of a pattern would only find it again
            yield jump
            return
        yield from shape.curvature(advisor, scores)
        groups = list(dependence.group_findings(advisor, scores))
        if self.assumes_even_spread and model.gives_p_values:
            yield from assumptions.spread(advisor, scores, any(each.status == "Warning" for each in groups))
        yield from dependence.autocorrelation(advisor, scores, bool(groups))
        yield from (*dependence.seasons(advisor, scores), *groups, *assumptions.intercept(model, scores))
        if self.is_least_squares:
            yield from assumptions.normality(advisor, scores)
            yield unusual_rows.stability(model)

    def relationship(self) -> Iterator[Finding]:
        """With no p-values, rows that are held back take the place of a test."""
        if self.model.gives_p_values:
            yield from relationship.by_test(short(self.model.response_name), self.overall_test(), *self.strength())
        elif self.fit.total_norm:
            yield from relationship.by_held_out_error(self.model, relationship.held_out_rmse(self.model))

    def under_overlap(self) -> tuple[str, str] | None:
        return None

    def overall_test(self) -> Test:
        f, _, p = self.model.test()
        return Test(f, p)

    def strength(self) -> tuple[str, bool]:
        """A clause on how strong the relationship is, and whether that is weak."""
        return "", False

    def own_findings(self) -> Iterator[Finding]:
        yield from ()

    def unusual_rows(self) -> Iterator[Finding]:
        """For a fit with p-values."""
        yield from ()
