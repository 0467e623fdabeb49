"""Any family with a link. Its predictions are means."""

from collections.abc import Iterator

from xl_linreg.inputs.options import bracketed
from xl_linreg.model.design import Design
from xl_linreg.model.distributions import f_tail
from xl_linreg.model.estimators.glm import GlmFit
from xl_linreg.model.estimators.least_squares import LeastSquaresFit
from xl_linreg.model.importance import glm as glm_importance
from xl_linreg.model.importance.least_squares import Triangle
from xl_linreg.model.importance.shapley import Parts
from xl_linreg.model.inference.diagnostics import Test, added_shape
from xl_linreg.model.work import Budget
from xl_linreg.results.checks import relationship, unusual_rows
from xl_linreg.results.checks.advice import sentence
from xl_linreg.results.checks.findings import SIGNIFICANT, Check, Finding, matters, tested
from xl_linreg.results.methods.base import Method
from xl_linreg.wording import figure, percent, share_near_one, short


class GlmMethod(Method):
    fit: GlmFit
    r_squared_name = "deviance-based"
    centre = "on average"

    @property
    def prediction(self) -> str:
        return super().prediction if self.model.has_two_values else f"the average {self.y}"

    def explained(self) -> str:
        share = share_near_one(self.fit.r_squared)
        return f"The model explains {share} of the variation in {self.y}, by this method's own score (deviance R²)."

    def fit_remarks(self) -> list[str]:
        fit, remarks = self.fit, [f"The model is of {self.y}{self.per_unit}."] if self.per_unit else []
        if not fit.residual_df and fit.dispersion == 1:
            remarks.append(f"No {self.line}s are left to measure the dispersion, so the errors may be too small.")
        elif fit.dispersion not in (0, 1) and self.model.options.se.covariance.is_classic:
            remarks.append(f"The errors allow for a dispersion of {figure(fit.dispersion, 3)}.")
        return remarks

    def stand_in(self, design: Design) -> LeastSquaresFit:
        return glm_importance.quadratic_stand_in(self.fit, design)

    def parts(self, stand_in: LeastSquaresFit, triangle: Triangle) -> Parts:
        return glm_importance.deviance_parts(self.fit, stand_in, triangle, Budget())

    def cost_of_refits(self, drivers: int) -> float:
        return glm_importance.cost_of_refits(self.fit, drivers)

    def relationship(self) -> Iterator[Finding]:
        if self.fit.model_df:
            yield from relationship.by_test(self.model.y_name, self.overall_test(), *self.strength())

    def overall_test(self) -> Test:
        """The likelihood ratio where it holds, since Wald's test loses its power near separation."""
        fit = self.fit
        if not self.model.options.se.covariance.is_classic:
            return super().overall_test()
        statistic = max(0.0, fit.null_deviance - fit.deviance) / fit.dispersion
        return Test(statistic, f_tail(statistic / fit.model_df, fit.model_df, fit.inference_df))

    def strength(self) -> tuple[str, bool]:
        share = self.fit.r_squared
        return f"they remove {percent(share)} of the deviance", share < relationship.LOW_R_SQUARED / 2

    def own_findings(self) -> Iterator[Finding]:
        """Would the log of an exposure improve the fit as a term? Then its coefficient is not 1."""
        model, scores, check = self.model, self.advisor.scores, Check.EXPOSURE
        if model.encoding.exposure is None or scores is None:
            return
        heading, test = model.encoding.predictors[-1].heading, added_shape(scores, model.design.variables[:, -1])
        if test.p >= SIGNIFICANT:
            yield tested(model, "OK", check, f"{self.y} grows in proportion to {short(heading)}", "", test)
        elif test.p < SIGNIFICANT:
            found = f"{self.y} grows {'faster' if test.statistic > 0 else 'more slowly'} than {short(heading)} does"
            advice = sentence(self.advisor.add_terms(f"ln({bracketed(heading)})"))
            yield tested(model, "Warning" if matters(scores, test) else "Note", check, found, advice, test)

    def unusual_rows(self) -> Iterator[Finding]:
        yield unusual_rows.influential(self.model)
