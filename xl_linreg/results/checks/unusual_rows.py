"""Rows that lie far from the fit, and rows that steer it."""

import math
from collections.abc import Iterator

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask, norm
from xl_linreg.model.distributions import two_sided_p
from xl_linreg.model.estimators.huber import MAD_OF_NORMAL
from xl_linreg.model.estimators.least_squares import least_squares
from xl_linreg.model.inference import influence
from xl_linreg.model.ordering import largest_first
from xl_linreg.problem import Model
from xl_linreg.results.checks.advice import Advice, Advisor, advised, sentence
from xl_linreg.results.checks.findings import SIGNIFICANT, Check, Finding, Status
from xl_linreg.wording import capitalised, counted, figure, p_value, percent, short

_GROSS_OUTLIER = 1e-4
_ABOVE_ONE = 1 + 1e-9  # so that rounding does not decide for a figure of exactly 1
_LOW_WEIGHT = 1 / 3
_FAR = 6  # robust standard deviations
_LOOK = "Look for a typing error or a special case."


def alone(model: Model) -> Iterator[Finding]:
    if len(rows := np.flatnonzero(np.isnan(model.fit.one_minus_leverage))):
        finding = f"A coefficient rests on one row alone, so the fit must pass through {_named(model, rows)}."
        advice = "Look for a typing error there, add similar rows, or merge a rare category with another."
        yield Finding("Note", Check.INFLUENCE, finding, advice)


def _named(model: Model, rows: Ints | list[int]) -> str:
    return model.sample.name_rows(model.sample.sheet_rows(rows))


def _worst_first(chosen: Mask, sizes: Floats) -> Ints:
    rows = np.flatnonzero(chosen)
    return rows[largest_first(sizes[rows])]


def _describe(model: Model, rows: Ints, expected: float, source: str) -> str:
    return (
        f"{model.y_name} is {figure(model.sample.y[rows[0]], 6)} in {_named(model, rows[:1])}, "
        f"where {source} {figure(float(model.in_y_units(np.asarray(expected))))}"
    )


def _are_outliers(model: Model, rows: Ints) -> str:
    return f"{capitalised(_named(model, rows))} {'is an outlier' if len(rows) == 1 else 'are outliers'}."


def _share_of_squared_error(model: Model, rows: Ints) -> float:
    errors = model.fit.weighted(model.fit.residuals)
    return (norm(errors[rows]) / norm(errors)) ** 2


def outliers(advisor: Advisor) -> Finding:
    model, fit = advisor.model, advisor.model.fit
    sizes = np.fmax(np.abs(fit.studentized_residuals), 0)  # NaN becomes 0
    largest = float(sizes.max())
    p = min(1.0, float(two_sided_p(largest, fit.residual_df - 1)) * fit.count)
    statistic = largest if math.isfinite(largest) else math.nan
    if p >= SIGNIFICANT:
        return Finding("OK", Check.OUTLIERS, f"No clear sign of an outlier ({p_value(p)}).", "", statistic, p)
    chosen = sizes > 2.5
    chosen[chosen] = two_sided_p(sizes[chosen], fit.residual_df - 1) * fit.count < SIGNIFICANT
    rows = _worst_first(chosen, sizes)
    others = fit.y[rows[0]] + fit.data.offset.constant - fit.residuals[rows[0]] / fit.one_minus_leverage[rows[0]]
    finding = f"{_are_outliers(model, rows)} {_describe(model, rows, others, 'the others suggest')} ({p_value(p)})."
    # Large tables always have some. What counts is how much of the error they hold, or how far they pull the fit.
    pull = float(np.fmax(fit.cooks_distances[rows], 0).max())
    if _share_of_squared_error(model, rows) < 0.1 and largest < 10 and pull < 0.5:
        slight = f"{_LOOK} Among so many rows, the fit hardly moves."
        return Finding("Note", Check.OUTLIERS, finding, slight, statistic, p)
    is_gross = p < _GROSS_OUTLIER and (_share_of_squared_error(model, rows[:5]) >= 0.3 or pull > _ABOVE_ONE)
    if is_gross and advisor.rescale and not model.scale.is_relative:
        in_logs = least_squares(fit.data._replace(y=np.log(fit.y)))
        is_gross = abs(in_logs.studentized_residuals[rows[0]]) > 4
    huber = advisor.method("huber", "use {} to weight them down")
    advice = advised(
        _LOOK,
        f"No row is dropped for you: clear its {model.y_name} to leave it out.",
        sentence(advisor.rescale, huber, lead="If the values are right,"),
    )
    return Finding("Problem" if is_gross else "Warning", Check.OUTLIERS, finding, advice, statistic, p, rows[0])


def far_from_the_fit(model: Model, rescale: Advice | None) -> Iterator[Finding]:
    """For a method with no studentized residuals, errors are measured in their median absolute size."""
    fit = model.fit
    errors = fit.weighted(model.errors_in_y_units() if model.scale.is_linear else fit.residuals)
    errors = np.abs(errors - np.median(errors))
    scale = float(np.median(errors)) / MAD_OF_NORMAL
    if fit.count < max(20, 2 * fit.rank) or not scale > 1e-9 * errors.max():
        return
    sizes = errors / scale
    rows, largest = _worst_first(sizes > _FAR, sizes), float(sizes.max())
    if not len(rows):
        yield Finding("OK", Check.OUTLIERS, "No row lies far from the fit.", "", largest)
        return
    finding = f"{_are_outliers(model, rows)} {_describe(model, rows, fit.linear_predictor[rows[0]], 'the fit gives')}."
    opening = "This method does not weight outliers down: clear" if fit.is_constrained else "Clear"
    advice = f"{_LOOK} {opening} a row's {model.y_name} to leave it out."
    status: Status = "Warning" if _share_of_squared_error(model, rows[:5]) >= 0.1 else "Note"
    yield Finding(status, Check.OUTLIERS, finding, advised(advice, sentence(rescale)), largest, row=rows[0])


def weighted_down(advisor: Advisor, weights: Floats) -> Finding:
    """Even with normal errors, a sixth of the rows lose a little weight. Only those that lose most are named."""
    model, fit, check = advisor.model, advisor.model.fit, Check.WEIGHTED_DOWN
    rows = _worst_first(weights < _LOW_WEIGHT, np.abs(fit.weighted(fit.residuals)))
    if not len(rows):
        finding = f"No row is far from the fit: the least weight is {percent(weights.min(), 2)}."
        return Finding("OK", check, finding, "", 0)
    keep = "keeps" if len(rows) == 1 else "keep"
    finding = (
        f"{capitalised(_named(model, rows))} {keep} under a third of the usual weight. "
        f"{_describe(model, rows, fit.linear_predictor[rows[0]], 'the fit gives')}."
    )
    if len(rows) < max(5, fit.count / 10):
        return Finding("Note", check, finding, f"{_LOOK} The fit already discounts such rows.", len(rows))
    advice = advised(
        f"With {counted(len(rows), 'such row')}, totals of predictions will be off.",
        sentence(advisor.rescale, "look for a predictor that sets those rows apart"),
    )
    return Finding("Warning", check, finding, advice, len(rows), row=rows[0])


def influential(model: Model) -> Finding:
    fit, check = model.fit, Check.INFLUENCE
    distances = np.fmax(fit.cooks_distances, 0)
    largest = float(distances.max())
    if not len(rows := _worst_first(distances > _ABOVE_ONE, distances)):
        return Finding("OK", check, f"No single row steers the fit (Cook's D up to {figure(largest, 2)}).", "", largest)
    misfits = two_sided_p(fit.studentized_residuals[rows], fit.inference_df - 1) < SIGNIFICANT
    finding = f"The fit leans heavily on {_named(model, rows)} (Cook's D {figure(largest, 3)})."
    advice = "Check the values there, and see whether your conclusion holds without them."
    return Finding("Warning" if misfits.any() else "Note", check, finding, advice, largest)


def far_predictors(model: Model) -> Iterator[Finding]:
    """Huber's method and quantiles resist an extreme y, but a row with extreme predictors draws the line to itself."""
    fit = model.fit
    leverage = np.where(np.isnan(fit.one_minus_leverage), 0.0, fit.leverage)
    rows = _worst_first(leverage > max(0.5, 3 * fit.rank / fit.count) * _ABOVE_ONE, leverage)
    if len(rows):
        largest = float(leverage.max())
        finding = f"The predictors of {_named(model, rows)} are unlike the rest (leverage {figure(largest, 2)})."
        advice = f"Check the values there: method={model.estimator.name} does not guard against extreme predictors."
        yield Finding("Warning" if largest > 0.9 else "Note", Check.INFLUENCE, finding, advice, largest)


def stability(model: Model) -> Finding:
    row, column, size, without = influence.largest_dfbeta(model.fit)
    is_large = size > _ABOVE_ONE
    finding = (
        f"Leaving out {_named(model, [row])} moves a coefficient most: "
        f"{short(model.encoding.names[column])} goes from {figure(model.fit.coefficients[column])} "
        f"to {figure(without)}, which is {'more' if is_large else 'less'} than a standard error."
    )
    if is_large:
        advice = "Check that row, and treat the coefficient as rough."
        return Finding("Note", Check.STABILITY, finding, advice, size if math.isfinite(size) else math.nan)
    return Finding("OK", Check.STABILITY, finding, "", size)
