"""Are the errors as the standard errors and intervals assume?"""

import math
from collections.abc import Iterator

import numpy as np

from xl_linreg.model.fit import Scores
from xl_linreg.model.inference import diagnostics
from xl_linreg.problem import Model
from xl_linreg.results.checks.advice import Advisor, advised, sentence
from xl_linreg.results.checks.findings import SIGNIFICANT, Check, Finding, Status, matters, tested
from xl_linreg.wording import figure

_UNEVEN = 1.5
_ROWS_FOR_NORMAL_COEFFICIENTS = 50


def spread(advisor: Advisor, scores: Scores, needs_clusters: bool) -> Iterator[Finding]:
    """A model has one se=. Clustered errors allow for an uneven spread too, so se=robust is not advised beside them."""
    model, check, test = advisor.model, Check.SPREAD, diagnostics.uneven_spread(scores)
    allowed_for = model.options.se.covariance.allows_uneven_spread
    robust = "" if allowed_for or needs_clusters else advisor.standard_errors("robust")
    if test.p >= SIGNIFICANT:
        yield tested(model, "OK", check, "No clear sign of uneven spread", "", test)
    elif test.size >= _UNEVEN:
        found = f"The errors are {figure(test.size, 2)} times as large for some kinds of row as for others"
        advice = advised(
            sentence(advisor.rescale, robust),
            "The standard errors allow for it." if allowed_for else "",
            "As it is, prediction intervals are too narrow for some rows and too wide for others.",
        )
        yield tested(model, "Note" if allowed_for else "Warning", check, found, advice, test)
    elif not math.isnan(test.p):
        yield tested(model, "Note", check, "The spread of the errors is a little uneven", sentence(robust), test)


def normality(advisor: Advisor, scores: Scores) -> Iterator[Finding]:
    """With many rows the coefficients are normal anyway, so it warns only where another scale mends a strong skew."""
    model, test = advisor.model, diagnostics.non_normality(scores)
    if test.p >= SIGNIFICANT:
        yield tested(model, "OK", Check.NORMALITY, "No clear sign of non-normal errors", "", test)
    elif not math.isnan(test.p):
        is_skewed, is_small = abs(test.size) >= 1, model.fit.count < _ROWS_FOR_NORMAL_COEFFICIENTS
        status: Status = "Warning" if is_small or (is_skewed and advisor.rescale) else "Note"
        found = "The errors do not follow the bell curve"
        if is_skewed:
            found += f": the large ones are mostly {'above' if test.size > 0 else 'below'} the prediction"
        quantiles = "for a range, predict with method=quantile(10%) and quantile(90%)"
        advice = advised(
            "Prediction intervals may mislead; coefficients suffer less.",
            sentence(
                "look at any outliers first" if is_small else "", advisor.rescale or ("" if is_small else quantiles)
            ),
        )
        yield tested(model, status, Check.NORMALITY, found, advice, test)


def intercept(model: Model, scores: Scores) -> Iterator[Finding]:
    if model.design.intercept:
        return
    check, test = Check.INTERCEPT, diagnostics.added_column(scores, scores.weighted(np.ones(model.fit.count)))
    fixed = model.options.fixed_intercept
    if test.p < SIGNIFICANT:
        found = "The fit is forced through zero, but the data points to an intercept"
        if fixed is not None:
            found = f"The intercept is held at {figure(fixed, 6)}, but the data points to another"
        advice = "Remove intercept=no." if fixed is None else "Remove fixed intercept=."
        yield tested(model, "Warning" if matters(scores, test) else "Note", check, found, advice, test)
    elif model.family.is_additive:
        finding = "The fit has no intercept, so R² is measured about zero and looks higher than usual."
        if fixed is not None:
            finding = f"The intercept is fixed, so R² is measured about {figure(fixed, 6)} and looks higher than usual."
        advice = "Do not compare it with the R² of a model that fits its intercept."
        shown = test if model.estimator.has_inference else diagnostics.UNTESTED
        yield Finding("Note", check, finding, advice, shown.statistic, shown.p)
