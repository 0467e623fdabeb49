"""`focus=`: the effect that was asked about, beside the raw difference before allowing for anything else."""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NA, InputError
from xl_linreg.inputs.terms.focus import focus_expression
from xl_linreg.model.arrays import Floats, Mask, mean, ratio
from xl_linreg.problem import Model
from xl_linreg.results.effects.averages import AverageEffect, average_change, average_slope, measurable, two_values
from xl_linreg.results.effects.axes import Axis, CategoryAxis, NumberAxis, axis_of
from xl_linreg.results.effects.contrasts import Contrast, Kind, between, log_shift_of, usual_step
from xl_linreg.results.effects.scenarios import AS_THEY_ARE, Cases, Scenario, Scenarios
from xl_linreg.results.estimate import Bounded, predict
from xl_linreg.wording import match_key, short

_MOST_VALUES = 5
_STARTS = ("before", "pre", "control")  # "After" would be the baseline, since it sorts first


class FocusEffect(NamedTuple):
    contrasts: dict[Axis, Contrast]
    """One, or the two of a difference in differences."""
    change: Bounded
    """In y's units."""
    percent: Bounded
    """As a share."""
    raw: float
    """The same comparison, of y's plain averages. NaN where there is none."""


def focus_drivers(model: Model) -> dict[str, bool]:
    """Each driver that `focus=` names, and whether it means just that driver's step."""
    if model.options.focus is None:
        return {}
    drivers = {}
    for factor, _ in focus_expression(model.options.focus, model.sample.sheet).factors:
        own = [each.driver for each in model.encoding.predictors if each.column == factor.column]
        drivers[factor.driver if factor.driver in own else own[0]] = factor.keyword == "step"
    return drivers


def focus_effects(model: Model) -> list[FocusEffect]:
    """One, or one for each of a category's commonest values. Raises InputError where it cannot be measured."""
    scenarios = Scenarios(model)
    drivers = focus_drivers(model).items()
    is_step = {NumberAxis(scenarios, driver) if step else axis_of(scenarios, driver): step for driver, step in drivers}
    if len(is_step) != 1:
        return [_of_two(scenarios, is_step)] if is_step else []
    axis = measurable(*is_step)
    if contrast := two_values(axis, is_step[axis]):
        return [_between(axis, _forward(contrast))]
    if isinstance(axis, NumberAxis):
        return [_of_a_number(axis)]
    commonest = sorted(axis.comparable[1:], key=lambda each: -np.count_nonzero(axis.codes == each))[:_MOST_VALUES]
    return [_between(axis, between(axis, 0, each)) for each in sorted(commonest)]


def _forward(contrast: Contrast) -> Contrast:
    if match_key(str(contrast.end)) not in _STARTS:
        return contrast
    return Contrast(contrast.kind, contrast.after, contrast.before, contrast.end, contrast.start)


def _found(model: Model, contrasts: dict[Axis, Contrast], effect: AverageEffect, raw: float) -> FocusEffect:
    return FocusEffect(contrasts, effect.change.bounded(model), effect.percent(model), raw)


def _between(axis: Axis, contrast: Contrast) -> FocusEffect:
    start, end = (_raw_average(axis.model, each) for each in _rows_of_each(axis, contrast))
    return _found(axis.model, {axis: contrast}, average_change(axis, contrast), end - start)


def _of_a_number(axis: NumberAxis) -> FocusEffect:
    """The raw figure is the slope of a straight line through y and this column alone."""
    model, shift = axis.model, log_shift_of(axis)
    slope, step = average_slope(axis, shift), usual_step(axis)
    multiple, x = (step, axis.values) if shift is None else (0.01, np.log(axis.values + shift))
    known = np.isfinite(x)
    x = x - _raw_average(model, known, x)
    covariance = _raw_average(model, known, x * (_raw_y(model)[0] - _raw_average(model, known)))
    raw = ratio(covariance, _raw_average(model, known, x * x))
    contrast = Contrast(Kind.SLOPE, Scenario(AS_THEY_ARE), Scenario(AS_THEY_ARE), -math.inf, math.inf, step, shift)
    return _found(model, {axis: contrast}, slope._replace(change=slope.change * multiple), raw * multiple)


def _of_two(scenarios: Scenarios, is_step: dict[Axis, bool]) -> FocusEffect:
    model, contrasts, drivers = scenarios.model, {}, [axis.driver for axis in is_step]
    for axis, at_jump in is_step.items():
        if (contrast := two_values(axis, at_jump)) is None:
            raise InputError(
                f"A difference in differences needs two columns of two values each, and {short(axis.driver)} has more.",
                "For a date, write it as in focus=step(Date, 2025-07-01)*Pilot.",
            )
        contrasts[axis] = _forward(contrast)
    first, second = contrasts.values()
    one, other = (_rows_of_each(*each) for each in contrasts.items())
    cells = [_raw_average(model, rows & more) for rows in one for more in other]
    product = {column for term in model.encoding.terms if {*drivers} <= {*term.drivers} for column in term.columns}
    if np.isnan(cells).any() or scenarios.ties(product) or product & {*model.fit.redundant}:
        raise InputError(
            f"The data cannot tell {' × '.join(map(short, drivers))} from the other terms.",
            "It needs rows of both groups both before and after, and no other term that marks the same rows.",
            NA,
        )
    effect = _difference_in_differences(scenarios, first, second, one[1] & other[1])
    return _found(model, contrasts, effect, cells[3] - cells[2] - cells[1] + cells[0])


def _difference_in_differences(scenarios: Scenarios, first: Contrast, second: Contrast, treated: Mask) -> AverageEffect:
    """On the treated rows, which have both changes: their prediction, less what it would be if the two only added up.

    That holds on any scale (Puhani, 2012). It needs no prediction for a combination that fixed effects rule out.
    """
    model, rows = scenarios.model, scenarios.all_rows
    cases = Cases(rows.variables[treated], rows.shares[treated] / rows.shares[treated].sum(), np.flatnonzero(treated))
    without, within = (
        scenarios.eta(cases, first.after, each.setting) - scenarios.eta(cases, first.before, each.setting)
        for each in (second.before, second.after)
    )
    actual = predict(model, cases.variables)
    start, end = (each.in_y_units(model).sum(cases.shares) for each in (actual - (within - without), actual))
    return AverageEffect(end - start, start)


def _rows_of_each(axis: Axis, contrast: Contrast) -> tuple[Mask, Mask]:
    """The rows at the start of a contrast between two values, and those at its end."""
    if isinstance(axis, CategoryAxis):
        start, end = (axis.codes == axis.labels.index(str(each)) for each in (contrast.start, contrast.end))
        return start, end
    is_later = axis.values >= (float(contrast.end) if contrast.kind is Kind.JUMP else axis.known.max())
    return ~is_later, is_later


def _raw_y(model: Model) -> tuple[Floats, Floats | None]:
    """y and its weights. A rate is taken at the average exposure, and weighted by its own."""
    if model.encoding.exposure is None:
        return model.sample.y, model.sample.weights
    exposures = np.exp(model.design.variables[:, -1])
    return model.sample.y / exposures * mean(exposures, model.sample.weights), exposures * model.fit.row_weights


def _raw_average(model: Model, rows: Mask, values: Floats | None = None) -> float:
    """Of y itself, unless other values are given. NaN for no rows."""
    y, weights = _raw_y(model)
    values = y if values is None else values
    return mean(values[rows], None if weights is None else weights[rows]) if rows.any() else math.nan
