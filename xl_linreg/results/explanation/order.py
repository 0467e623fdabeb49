"""The order in which drivers are described: LINDRIVERS' own where that is quick, and otherwise a cheaper one."""

from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.terms.encoding import Term
from xl_linreg.model.arrays import Floats, Mask, norm
from xl_linreg.model.importance import cost_of_parts, cost_of_sample, reduce_to_triangle, rough_parts
from xl_linreg.model.ordering import ranking
from xl_linreg.model.work import TooMuchWork
from xl_linreg.problem import Model
from xl_linreg.results.drivers import drivers_of_columns, rank_drivers, terms_by_driver
from xl_linreg.results.effects.scenarios import Scenarios
from xl_linreg.results.methods import method_of

# In units of the work budget.
_FULL_RANKING_WORK = 2.0
_ROUGH_RANKING_WORK = 1.0


class DriverOrder(NamedTuple):
    names: list[str]
    """The most important first."""
    shares: list[float]
    """As LINDRIVERS gives them. Empty where it was not asked."""


def order_drivers(model: Model, terms: dict[str, list[Term]], scenarios: Scenarios, in_full: bool) -> DriverOrder:
    """`in_full` takes LINDRIVERS' order however long it takes."""
    names = list(terms)
    if len(names) < 2 or model.fit.total_norm == 0:
        return DriverOrder(names, [])
    needs = drivers_of_columns(model, terms)
    if in_full or cost_of_parts(needs) + method_of(model).cost_of_refits(len(names)) <= _FULL_RANKING_WORK:
        try:
            drivers = rank_drivers(model).drivers
            return DriverOrder([each.name for each in drivers], [each.share for each in drivers if each.share >= 0])
        except (InputError, TooMuchWork):
            pass  # the method has no R² to share out
    # A driver that a penalty or a sign has set to 0 must get no credit for overlapping with one that is in use.
    if model.fit.is_constrained or cost_of_sample(needs) > _ROUGH_RANKING_WORK:
        sizes = _spreads(model, needs, scenarios)
    else:
        sizes = _parts_of_predictions(model, needs)
    if np.ptp(model.fit.linear_predictor) <= scenarios.rounding:
        return DriverOrder(names, [])
    return DriverOrder([names[at] for at in ranking(sizes)], [])


def by_spread(model: Model, scenarios: Scenarios) -> list[str]:
    """The quickest order: by how much each driver moves the predictions."""
    terms = terms_by_driver(model.encoding)
    sizes = _spreads(model, drivers_of_columns(model, terms), scenarios)
    return [list(terms)[at] for at in ranking(sizes) if sizes[at] > scenarios.rounding] if terms else []


def _parts_of_predictions(model: Model, needs: Mask) -> Floats:
    """Shapley parts of the variation in the fit's own predictions. Under least squares they go as those of R²."""
    stand_in = method_of(model).stand_in(model.design)
    if not stand_in.total_norm:
        return np.zeros(needs.shape[1])
    return rough_parts(reduce_to_triangle(stand_in, needs), _ROUGH_RANKING_WORK)


def _spreads(model: Model, needs: Mask, scenarios: Scenarios) -> Floats:
    """The standard deviation of what each driver's terms add to the linear predictor."""
    (variables, shares, _), coefficients = scenarios.some_rows, np.nan_to_num(model.fit.coefficients)
    design, spreads = model.design._replace(variables=variables), []
    for own in needs.T:
        columns = np.flatnonzero(own).tolist()
        added = np.sum([coefficients[column] * design.column(column) for column in columns], axis=0)
        spreads.append(norm((added - shares @ added) * np.sqrt(shares)))
    return np.array(spreads)
