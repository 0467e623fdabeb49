"""The sentences about the model as a whole. Each function gives a paragraph, or a list of them."""

import math

import numpy as np

from xl_linreg.problem import Model
from xl_linreg.results.case_notes import DataRange
from xl_linreg.results.effects.axes import Axis, CategoryAxis, axis_of
from xl_linreg.results.effects.scenarios import Scenarios
from xl_linreg.results.equations import equation
from xl_linreg.results.methods.base import LONGEST_NAME, Method
from xl_linreg.results.table import LONGEST_TEXT
from xl_linreg.wording import counted, figure, listing, p_value, percent, short

_MOST_TERMS_WRITTEN = 6
_MOST_RANGES = 3
_FLATTERY = 0.05  # of R² over the adjusted R²


def share_explained(model: Model, wording: Method) -> list[str]:
    fit = model.fit
    if fit.total_norm == 0:
        return [f"{wording.y} is the same in every {wording.line}, so there is no variation to explain."]
    if not model.encoding.fitted_variables:
        return []
    sentences = [wording.explained()]
    p = model.test().p if model.has_tests else math.nan
    if p > 1 - model.options.level:
        sentences.append(f"Chance alone could do as well ({p_value(p)}).")
    elif fit.r_squared - fit.adjusted_r_squared > _FLATTERY:
        adjusted = percent(max(fit.adjusted_r_squared, 0.0))
        sentences.append(f"So few {wording.line}s for each term flatter it: {adjusted} is fairer (adjusted R²).")
    return sentences


def accuracy(model: Model, wording: Method) -> list[str]:
    if model.has_no_spare_rows and model.estimator.needs_full_rank:
        return [
            f"There are only as many {wording.line}s as coefficients, so the fit is exact and its error is unknown."
        ]
    return [f"The model fits every {wording.line} exactly."] if model.fit.is_exact else wording.accuracy()


def coverage(model: Model, drivers: list[str]) -> list[str]:
    """With the ranges of the first few numeric drivers."""
    place = {name: at for at, name in enumerate(drivers)}
    amounts = (each for each in model.encoding.numeric.values() if not (each.is_nuisance or each.reads_y))
    spans = {}
    for predictor in sorted(amounts, key=lambda each: place[each.driver]):
        if not predictor.is_flag(model.sample):
            spans[predictor.key] = f"{short(predictor.heading, LONGEST_NAME)} from {DataRange.of(predictor, model)}"
        if len(spans) == _MOST_RANGES:
            break
    rows = f"The model rests on {counted(model.fit.count, model.line)}"
    if model.sample.left_out:
        rows += f" ({model.sample.left_out_count:,} more left out)"
    if not spans:
        return [f"{rows}."]
    return [f"{rows}, with {listing(list(spans.values()), longest=80)}.", "Outside that range it is untested."]


def remarks(model: Model, wording: Method) -> list[list[str]]:
    method = [*wording.remarks(), *wording.fit_remarks()]
    if Scenarios(model).holds_earlier_y:
        method.append(f"Each effect is the first one only: it then carries on through the earlier {wording.y}.")
    if model.is_line_through_outcomes:
        method.append(f"{wording.y} is only 0 or 1: method=logistic keeps predictions between them.")
    return [method, _about_intervals(model), *([remark] for remark in model.sample.remarks())]


def _about_intervals(model: Model) -> list[str]:
    if not model.has_tests:
        said_already = model.fit.is_exact or not (model.fit.residual_df or model.fit.is_constrained)
        return [] if said_already else [model.why_untested()]
    se, count = model.options.se, model.data.cluster_count
    if not se.covariance.description:
        return []
    sentence = f"The intervals use {se.covariance.description} standard errors"
    if not count:
        return [f"{sentence}."]
    column = short(se.cluster_column or "")
    alike = f"{model.line}s with the same {column} may be alike"
    return [f"{sentence}: {alike}, so they rest on its {count:,} values.", model.few_clusters_remark]


def written_out(model: Model, wording: Method) -> list[list[str]]:
    """The fixed part and the equation, where they are short enough to read."""
    count = len(model.encoding.names)
    if count <= _MOST_TERMS_WRITTEN:
        opening = f"On the {model.scale.name} scale, the" if model.scale.name else "The"
        sentence = f"{opening} fitted equation is {equation(model, digits=4)}."
        if len(sentence) <= LONGEST_TEXT:
            return [fixed_part(model, wording), [sentence]]
    unusual = [] if model.design.intercept else fixed_part(model, wording)
    return [unusual, [f'The equation has {counted(count, "term")}: LINSTAT\'s "equation" writes it out.']]


def fixed_part(model: Model, wording: Method) -> list[str]:
    encoding, scale = model.encoding, model.scale
    if model.fixed_intercept is not None:
        return [f"The fixed part was set at {scale.level(model.fixed_intercept, 6)}, and not found from the data."]
    if not model.design.intercept:
        return ["The model has no fixed part: it was fitted with no intercept."]
    found = model.estimates()
    lower, upper, level = found.lower[0], found.upper[0], scale.level(found.coefficients[0])
    if lower < upper and np.isfinite(scale.inverse(np.asarray(upper))):
        level += f" ({percent(model.options.level, 6)} interval {scale.level(lower)} to {scale.level(upper)})"
    if not encoding.terms:
        return [f"With no predictors, {wording.prediction}{wording.per_unit} is {level} for every case."]
    scenarios = Scenarios(model)
    drivers = dict.fromkeys(
        each.predictor.driver for each in encoding.fitted_variables if not each.predictor.is_nuisance
    )
    origins = [_origin(axis_of(scenarios, each)) for each in drivers] if len(drivers) <= 3 else []
    if not origins or not all(origins) or model.fit.redundant:
        origins = ["every term of the equation is 0"]
    sentences = [
        f"The fixed part is {level}: {wording.prediction}{wording.per_unit} where {listing(origins, longest=90)}."
    ]
    variables = model.design.variables[:, : encoding.exposure]
    lowest, highest = variables.min(axis=0), variables.max(axis=0)
    if (np.maximum(lowest, -highest) > 2 * (highest - lowest)).any():
        sentences.append("That is far from the data, so it only sets the level.")
    elif scale.forward(0.0) == 0 and not math.isnan(found.p[0]):
        sentences.append("The data cannot tell it from zero." if lower < 0 < upper else "It is clearly not zero.")
    return sentences


def _origin(axis: Axis) -> str:
    """The value at which all of a driver's variables are 0, as in "Hours is 0"; or "" if there is none."""
    name = axis.name
    if isinstance(axis, CategoryAxis):
        return f"{name} is {short(axis.labels[0])}"
    if axis.is_trend:
        return f"{name} starts"
    for value in () if axis.are_dates or not axis.forms else (0.0, 1 - (axis.first.shift_in_log or 0.0)):
        if not axis.variables_at(value).any():
            return f"{name} {'has long been' if axis.delayed and not axis.first.reads_y else 'is'} {figure(value)}"
    return ""
