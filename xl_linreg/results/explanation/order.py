"""The order in which drivers are described: LINDRIVERS' own where that is quick, and otherwise a cheaper one."""

from contextlib import suppress

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.model.arrays import Floats, Mask, norm
from xl_linreg.model.importance.least_squares import cost_of_parts, cost_of_sample, reduce_to_triangle, rough_parts
from xl_linreg.model.ordering import ranking
from xl_linreg.model.work import TooMuchWork
from xl_linreg.problem import Model
from xl_linreg.results.drivers import columns_by_driver, driver_shares, drivers_of_columns
from xl_linreg.results.effects.scenarios import Scenarios
from xl_linreg.results.methods import method_of

# In units of the work budget.
_FULL_RANKING_WORK = 2.0
_ROUGH_RANKING_WORK = 1.0


def order_drivers(scenarios: Scenarios, names: list[str], in_full: bool) -> tuple[list[str], list[float]]:
    """The most important first, and their shares if LINDRIVERS was asked. `in_full` asks it however long it takes."""
    model = scenarios.model
    if len(names) < 2 or model.fit.total_norm == 0:
        return names, []
    needs = drivers_of_columns(model)
    if in_full or cost_of_parts(needs) + method_of(model).cost_of_refits(len(names)) <= _FULL_RANKING_WORK:
        with suppress(InputError, TooMuchWork):  # the method may have no R² to share out
            shares = driver_shares(model)
            return list(shares), [each for each in shares.values() if each >= 0]
    # A driver that a penalty or a sign has set to 0 must get no credit for overlapping with one that is in use.
    if model.fit.is_constrained or cost_of_sample(needs) > _ROUGH_RANKING_WORK:
        sizes = _spreads(scenarios)
    else:
        sizes = _parts_of_predictions(model, needs)
    if np.ptp(model.fit.linear_predictor) <= scenarios.rounding:
        return names, []
    return [names[at] for at in ranking(sizes)], []


def by_spread(scenarios: Scenarios) -> list[str]:
    """The quickest order: by how much each driver moves the predictions."""
    names, sizes = list(columns_by_driver(scenarios.model.encoding)), _spreads(scenarios)
    return [names[at] for at in ranking(sizes) if sizes[at] > scenarios.rounding] if names else []


def _parts_of_predictions(model: Model, needs: Mask) -> Floats:
    """Shapley parts of the variation in the fit's own predictions. Under least squares they go as those of R²."""
    stand_in = method_of(model).stand_in(model.design)
    if not stand_in.total_norm:
        return np.zeros(needs.shape[1])
    return rough_parts(reduce_to_triangle(stand_in, needs), _ROUGH_RANKING_WORK)


def _spreads(scenarios: Scenarios) -> Floats:
    """The standard deviation of what each driver's terms add to the linear predictor."""
    model, (variables, shares, _), spreads = scenarios.model, scenarios.some_rows, []
    design, coefficients = model.design._replace(variables=variables), np.nan_to_num(model.fit.coefficients)
    for columns in columns_by_driver(model.encoding).values():
        added = np.sum([coefficients[column] * design.column(column) for column in columns], axis=0)
        spreads.append(norm((added - shares @ added) * np.sqrt(shares)))
    return np.array(spreads)
