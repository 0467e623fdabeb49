"""Least squares, and the sentences that other lines with its R² share."""

from collections.abc import Iterator

from xl_linreg.model.design import Design
from xl_linreg.model.estimators.least_squares import LeastSquaresFit, least_squares
from xl_linreg.results.case_totals import smearing
from xl_linreg.results.checks import unusual_rows
from xl_linreg.results.checks.findings import Finding
from xl_linreg.results.checks.relationship import LOW_R_SQUARED
from xl_linreg.results.methods.base import Method
from xl_linreg.wording import digits_to_tell_from_one, figure, percent, share_near_one, short


class LineMethod(Method):
    """A line whose R² comes from its sums of squares."""

    assumes_even_spread = True
    centre = "on average"

    def explained(self) -> str:
        share, fixed = share_near_one(self.fit.r_squared), self.model.options.fixed_intercept
        about = "" if self.fit.design.intercept else f", measured about {'zero' if fixed is None else figure(fixed, 6)}"
        return f"The model explains {share} of the variation in {short(self.model.response_name)}{about} (R²)."

    def remarks(self) -> list[str]:
        if not self.model.is_lognormal or not (factor := smearing(self.model)[0]) > 1 + 1e-9:
            return []
        advice = f"multiply it by {figure(factor, max(3, digits_to_tell_from_one(factor) + 2))}"
        return [f"The fit is on the log scale, so a prediction is a median. A sum of predictions runs low: {advice}."]


class LeastSquaresMethod(LineMethod):
    fit: LeastSquaresFit
    is_least_squares = True

    def stand_in(self, design: Design) -> LeastSquaresFit:
        return self.fit if design is self.fit.design else least_squares(self.fit.data._replace(design=design))

    def strength(self) -> tuple[str, bool]:
        strength = f"the model explains {percent(self.fit.r_squared)} of its variation"
        if not self.fit.design.intercept:
            strength += " about zero" if self.model.fixed_intercept is None else " about the fixed intercept"
        return strength, self.fit.r_squared < LOW_R_SQUARED

    def unusual_rows(self) -> Iterator[Finding]:
        yield unusual_rows.outliers(self.advisor)
        yield unusual_rows.influential(self.model)
