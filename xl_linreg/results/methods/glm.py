"""Any family with a link. Its predictions are means."""

from collections.abc import Iterator

from xl_linreg.model import glm_importance
from xl_linreg.model.design import Design
from xl_linreg.model.diagnostics import Test
from xl_linreg.model.distributions import f_tail
from xl_linreg.model.estimators.glm import GlmFit
from xl_linreg.model.estimators.least_squares import LeastSquaresFit
from xl_linreg.model.importance import Triangle
from xl_linreg.model.shapley import Parts
from xl_linreg.model.work import Budget
from xl_linreg.results.checks import assumptions, unusual_rows
from xl_linreg.results.checks.advice import Advisor
from xl_linreg.results.checks.findings import Finding
from xl_linreg.results.methods.base import Method
from xl_linreg.wording import percent, share_near_one


class GlmMethod(Method):
    fit: GlmFit
    ranks_drivers = True
    r_squared_name = "deviance-based"

    @property
    def prediction(self) -> str:
        return f"the average {self.y}"

    @property
    def subject(self) -> str:
        return f"{self.y} is on average"

    def explained(self) -> str:
        share = share_near_one(self.fit.r_squared)
        return f"The model explains {share} of the variation in {self.y}, by this method's own score (deviance R²)."

    def stand_in(self, design: Design) -> LeastSquaresFit:
        return glm_importance.quadratic_stand_in(self.fit, design)

    def parts(self, stand_in: LeastSquaresFit, triangle: Triangle) -> Parts:
        return glm_importance.deviance_parts(self.fit, stand_in, triangle, Budget())

    def cost_of_refits(self, drivers: int) -> float:
        return glm_importance.cost_of_refits(self.fit, drivers)

    def relationship(self, advisor: Advisor) -> Iterator[Finding]:
        if self.fit.model_df:
            yield from assumptions.relationship(advisor.y_name, self.overall_test(), *self.strength())

    def overall_test(self) -> Test:
        """The likelihood ratio where it holds, since Wald's test loses its power near separation."""
        fit = self.fit
        if not self.model.options.se.covariance.is_classic:
            return super().overall_test()
        statistic = max(0.0, fit.null_deviance - fit.deviance) / fit.dispersion
        return Test(statistic, f_tail(statistic / fit.model_df, fit.model_df, fit.inference_df))

    def strength(self) -> tuple[str, bool]:
        share = self.fit.r_squared
        return f"they remove {percent(share)} of the deviance", share < assumptions.LOW_R_SQUARED / 2

    def unusual_rows(self, advisor: Advisor) -> Iterator[Finding]:
        yield unusual_rows.influential(self.model)
