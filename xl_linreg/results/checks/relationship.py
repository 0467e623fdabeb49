"""Do the predictors explain more than chance would? By a test or, where there is none, on rows held back."""

import math
from collections.abc import Iterator

from xl_linreg.model.arrays import Floats, mean, ratio, root_mean_square
from xl_linreg.model.failures import FitFailure
from xl_linreg.model.inference.diagnostics import Test
from xl_linreg.model.resampling import folds, predict_held_out
from xl_linreg.model.work import Budget, TooMuchWork
from xl_linreg.problem import Model
from xl_linreg.results.checks.findings import SIGNIFICANT, Check, Finding
from xl_linreg.wording import p_value, percent, short

WORK_FOR_A_CHECK = 4.0
LOW_R_SQUARED = 0.1
_IF_WEAK = "Averages may be sound, but single predictions are rough. Look for other predictors."
_IF_NONE = "Do not rely on the coefficients. Try other predictors or more rows."


def by_test(y: str, test: Test, strength: str, is_weak: bool) -> Iterator[Finding]:
    p, figures = f"({p_value(test.p)})", (test.statistic, test.p)
    evidence = f"{p}: {strength}." if strength else f"{p}."
    if test.p < SIGNIFICANT:
        finding = f"{y} is {'only weakly ' if is_weak else ''}related to the predictors {evidence}"
        yield Finding("Note" if is_weak else "OK", Check.RELATIONSHIP, finding, _IF_WEAK if is_weak else "", *figures)
    elif test.p < 0.05:
        finding = f"There is some sign of a relationship with {y} {evidence}"
        yield Finding("Note", Check.RELATIONSHIP, finding, "More rows would settle it.", *figures)
    elif test.p >= 0.05:
        finding = f"No clear relationship between {y} and the predictors {p}: chance could give this fit."
        yield Finding("Warning", Check.RELATIONSHIP, finding, _IF_NONE, *figures)


def by_held_out_error(model: Model, error: float) -> Iterator[Finding]:
    fit, y = model.fit, short(model.response_name if model.family.is_additive else model.sample.sheet.y.name)
    centre = mean(fit.y, fit.weights) if fit.design.intercept else 0.0
    return by_share_explained(y, 1 - ratio(error, root_mean_square(fit.y - centre, fit.weights)) ** 2)


def by_share_explained(y: str, explained: float) -> Iterator[Finding]:
    if explained >= 0.02:
        finding = f"On rows held back, the model explains {percent(explained)} of the variation in {y}."
        is_weak = explained < LOW_R_SQUARED
        yield Finding("Note" if is_weak else "OK", Check.RELATIONSHIP, finding, _IF_WEAK if is_weak else "", explained)
    elif explained < 0.02:
        finding = f"On rows held back, the model predicts {y} little or no better than a constant does."
        yield Finding("Warning", Check.RELATIONSHIP, finding, _IF_NONE, explained)


def held_out_errors(model: Model) -> Floats | None:
    """y less its prediction from the other nine of LINCOMPARE's ten folds. None if that would take long, or fails."""
    fit, budget = model.fit, Budget(WORK_FOR_A_CHECK)
    errors = fit.y + fit.data.offset.constant
    try:
        budget.require(model.estimator.validation_cost(fit.count, len(fit.design.monomials), False))
        for split in folds(fit.count):
            errors[split.held_out] -= predict_held_out(model.estimator, fit, split, budget)
    except (FitFailure, TooMuchWork):
        return None
    return errors


def held_out_rmse(model: Model) -> float:
    errors = held_out_errors(model) if model.fit.count >= 3 else None
    return math.nan if errors is None else root_mean_square(errors, model.fit.weights)
