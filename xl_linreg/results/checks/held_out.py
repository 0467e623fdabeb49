"""How a fit does on rows that are held back from it."""

import math
from collections.abc import Iterator

from xl_linreg.model.arrays import Floats, mean, ratio, root_mean_square
from xl_linreg.model.failures import FitFailure
from xl_linreg.model.resampling import folds, predict_held_out
from xl_linreg.model.work import Budget, TooMuchWork
from xl_linreg.problem import Model
from xl_linreg.results.checks.assumptions import LOW_R_SQUARED, WEAK
from xl_linreg.results.checks.findings import Finding
from xl_linreg.wording import percent, short

WORK_FOR_A_CHECK = 4.0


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


def root_mean_square_error(model: Model) -> float:
    errors = held_out_errors(model) if model.fit.count >= 3 else None
    return math.nan if errors is None else root_mean_square(errors, model.fit.weights)


def relationship(model: Model, error: float) -> Iterator[Finding]:
    fit, y = model.fit, short(model.response_name if model.family.is_additive else model.sample.sheet.y.name)
    centre = mean(fit.y, fit.weights) if fit.design.intercept else 0.0
    yield from graded(y, 1 - ratio(error, root_mean_square(fit.y - centre, fit.weights)) ** 2)


def graded(y: str, explained: float) -> Iterator[Finding]:
    if explained >= 0.02:
        finding = f"On rows held back, the model explains {percent(explained)} of the variation in {y}."
        is_weak = explained < LOW_R_SQUARED
        yield Finding("Note" if is_weak else "OK", "Relationship", finding, WEAK if is_weak else "", explained)
    elif not math.isnan(explained):
        finding = f"On rows held back, the model predicts {y} little or no better than a constant does."
        advice = "Do not rely on the coefficients. Try other predictors or more rows."
        yield Finding("Warning", "Relationship", finding, advice, explained)
