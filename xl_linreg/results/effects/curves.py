"""The average prediction at each value of one driver, for a chart: partial dependence (Friedman, 2001)."""

from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.problem import Model
from xl_linreg.results.effects.axes import CategoryAxis, axis_of
from xl_linreg.results.effects.scenarios import Scenarios


class Curve(NamedTuple):
    x: list[float] | list[str]
    """A number's values as the sheet has them, in order; or a category's labels."""
    value: Floats
    """In y's units, with the other drivers as each row has them."""
    lower: Floats
    upper: Floats


def effect_curve(model: Model, driver: str, points: int = 25) -> Curve | None:
    """Over the whole range of the data, and through each kink. None where the effect cannot be measured."""
    scenarios = Scenarios(model)
    axis = axis_of(scenarios, driver)
    x: list[float] | list[str]
    if isinstance(axis, CategoryAxis):
        x, cases = [axis.labels[each] for each in axis.common], [axis.at(each) for each in axis.common]
    elif not axis.is_measurable:
        return None
    else:
        breakpoints = [point for each in axis.forms for point in each.breakpoints]
        below_jumps = [np.nextafter(each.breakpoints[0], -np.inf) for each in axis.jumps]
        grid = np.union1d(axis.grid(0.0, points), breakpoints + below_jumps)
        x, cases = axis.shown(grid).tolist(), [axis.at(each) for each in grid]
    if axis.lacks_combinations or len(cases) < 2:
        return None
    is_straight = model.scale.is_linear and all(len(each) <= 1 for each in model.design.monomials)
    rows = scenarios.typical if is_straight else scenarios.some_rows
    return Curve(x, *np.transpose([scenarios.average(rows, each).bounded(model) for each in cases]))
