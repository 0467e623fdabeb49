"""`focus=`: the effect that was asked about, beside the raw difference before allowing for anything else."""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NA, InputError
from xl_linreg.inputs.terms.focus import focus_expression
from xl_linreg.inputs.terms.thresholds import Step
from xl_linreg.model.arrays import ratio
from xl_linreg.problem import Model
from xl_linreg.results.effects import averages
from xl_linreg.results.effects.averages import AverageEffect, raw_average, rows_of_each, two_values
from xl_linreg.results.effects.axes import CategoryAxis, NumberAxis, axis_of
from xl_linreg.results.effects.contrasts import Contrast, Kind, between, log_shift_of, usual_step
from xl_linreg.results.effects.scenarios import AS_THEY_ARE, Scenario, Scenarios
from xl_linreg.results.estimate import Bounded
from xl_linreg.wording import match_key, short

_MOST_VALUES = 5
_STARTS = ("before", "pre", "control")  # "After" would be the baseline, since it sorts first


class FocusEffect(NamedTuple):
    contrasts: dict[CategoryAxis | NumberAxis, Contrast]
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
        drivers[factor.driver if factor.driver in own else own[0]] = isinstance(factor, Step)
    return drivers


def focus_effects(model: Model) -> list[FocusEffect]:
    """One, or one for each of a category's commonest values. Raises InputError where it cannot be measured."""
    scenarios = Scenarios(model)
    drivers = focus_drivers(model).items()
    is_step = {NumberAxis(scenarios, driver) if step else axis_of(scenarios, driver): step for driver, step in drivers}
    if len(is_step) != 1:
        return [_of_two(scenarios, is_step)] if is_step else []
    axis = averages.measurable(*is_step)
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


def _found(
    model: Model, contrasts: dict[CategoryAxis | NumberAxis, Contrast], effect: AverageEffect, raw: float
) -> FocusEffect:
    return FocusEffect(contrasts, effect.change.bounded(model), effect.percent(model), raw)


def _between(axis: CategoryAxis | NumberAxis, contrast: Contrast) -> FocusEffect:
    start, end = (raw_average(axis.model, each) for each in rows_of_each(axis, contrast))
    return _found(axis.model, {axis: contrast}, averages.average_change(axis, contrast), end - start)


def _of_a_number(axis: NumberAxis) -> FocusEffect:
    """The raw figure is the slope of a straight line through y and this column alone."""
    model, shift = axis.model, log_shift_of(axis)
    slope, step = averages.average_slope(axis, shift), usual_step(axis)
    multiple, x = (step, axis.values) if shift is None else (0.01, np.log(axis.values + shift))
    known = np.isfinite(x)
    x = x - raw_average(model, known, x)
    covariance = raw_average(model, known, x * (averages.raw_y(model)[0] - raw_average(model, known)))
    raw = ratio(covariance, raw_average(model, known, x * x))
    contrast = Contrast(Kind.SLOPE, Scenario(AS_THEY_ARE), Scenario(AS_THEY_ARE), -math.inf, math.inf, step, shift)
    return _found(model, {axis: contrast}, slope._replace(change=slope.change * multiple), raw * multiple)


def _of_two(scenarios: Scenarios, is_step: dict[CategoryAxis | NumberAxis, bool]) -> FocusEffect:
    model, contrasts, drivers = scenarios.model, {}, [axis.driver for axis in is_step]
    for axis, at_jump in is_step.items():
        if (contrast := two_values(axis, at_jump)) is None:
            raise InputError(
                f"A difference in differences needs two columns of two values each, and {short(axis.driver)} has more.",
                "For a date, write it as in focus=step(Date, 2025-07-01)*Pilot.",
            )
        contrasts[axis] = _forward(contrast)
    first, second = contrasts.values()
    one, other = (rows_of_each(*each) for each in contrasts.items())
    cells = [raw_average(model, rows & more) for rows in one for more in other]
    product = {column for term in model.encoding.terms if {*drivers} <= {*term.drivers} for column in term.columns}
    if np.isnan(cells).any() or scenarios.ties(product) or product & {*model.fit.redundant}:
        raise InputError(
            f"The data cannot tell {' × '.join(map(short, drivers))} from the other terms.",
            "It needs rows of both groups both before and after, and no other term that marks the same rows.",
            NA,
        )
    effect = averages.difference_in_differences(scenarios, first, second, one[1] & other[1])
    return _found(model, contrasts, effect, cells[3] - cells[2] - cells[1] + cells[0])
