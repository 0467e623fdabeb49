"""A bridge's figures: each side's average prediction, and the amounts, in y's units, that lead from one to the other.

A part of the linear predictor is turned into y's units by the slope of the inverse link's chord, so the amounts add up
on any scale. Between two cases on a log scale, that is the log-mean Divisia index (Ang, 2005).
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NA, InputError
from xl_linreg.model.arrays import Floats
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model
from xl_linreg.results.bridge.parts import Parts, Product, group_places, products_of
from xl_linreg.results.bridge.sides import Side
from xl_linreg.results.case_totals import mean_factor
from xl_linreg.results.effects.feedback import Feedback
from xl_linreg.results.estimate import Estimate, predict
from xl_linreg.wording import short

_SHORTEST_CHORD = 1e-5


class Amounts(NamedTuple):
    start: Estimate
    end: Estimate
    steps: dict[Product, Estimate]


def shares_of(model: Model, side: Side, other: Side) -> Floats:
    """Each case's share in its side's average. Rows of the data count by their weights, but not in a total."""
    weights = side.counted.astype(float)
    is_data = side.is_data or (side.is_applied and other.is_data)
    if is_data and model.sample.weights is not None and not model.options.total:
        weights *= model.data.shares
    return np.asarray(weights / weights.sum())


def bridge_amounts(model: Model, start: Side, end: Side) -> Amounts:
    shares = shares_of(model, start, end), shares_of(model, end, start)
    is_paired = start.given is not None or end.given is not None
    means = [each @ side.variables for each, side in zip(shares, (start, end))]
    if is_paired:
        differs = (start.variables != end.variables).any(axis=0)
    else:
        differs = (np.ptp(start.variables[start.counted], axis=0) > 0) | (means[0] != means[1])
        differs |= np.ptp(end.variables[end.counted], axis=0) > 0
    places = group_places(model, differs.tolist())
    every = [*((group,) for group in places), *products_of(model, places)]
    moving = [each for each in every if all(differs[places[group]].any() for group in each)]
    cells, width = start.variables.size + end.variables.size, len(model.encoding.names)
    Budget().require(cells * (3e-9 * len(moving) + (2e-8 + 1e-10 * width) * (1 + 4 * (len(every) - len(places)))))

    if is_paired:
        parts = Parts(model, places, start.variables / 2 + end.variables / 2)
        found = _of_pairs(model, parts, moving, start, end, max(shares, key=len))
    else:
        parts = Parts(model, places, (means[0] / 2 + means[1] / 2)[None])
        found = _of_two_sets(model, parts, moving, (start, end), shares)
    steps = {each: found.steps.get(each, found.start * 0.0) for each in every}
    lags = model.encoding.lags_of_y.keys()
    for earlier_y in [each for each in moving if len(each) == 1 and set(places[each[0]]) & lags]:
        # Where those values are themselves predictions, only the remainder carries their uncertainty.
        others = [amount for each, amount in steps.items() if each != earlier_y]
        steps[earlier_y] = found.end - sum(others, found.start)
    return found._replace(steps=steps)


def _eta(model: Model, side: Side) -> Estimate:
    """In a total under `log=y` it is that of the mean, as in LINPREDICT."""
    found = side.predicted
    eta = predict(model, side.variables) if found is None else found.estimate
    if model.options.total and model.is_lognormal:
        eta = replace(eta, value=eta.value + np.log(mean_factor(model, found)))
    return eta if found is None else replace(eta, value=np.where(side.counted, eta.value, 0.0))


def _of_pairs(model: Model, parts: Parts, moving: list[Product], start: Side, end: Side, shares: Floats) -> Amounts:
    changes: Iterator[Estimate] | list[Estimate] = (parts.of(each, start.variables, end.variables) for each in moving)
    before, after = _eta(model, start), _eta(model, end)
    if model.encoding.lags_of_y and start.predicted is None and end.predicted is None:
        changes = [_carried_on(model, each) for each in changes]
        change = _carried_on(model, after - before)
        before, after = (before, before + change) if start.is_data else (after - change, after)
    slopes = _chord(model, before, after) * shares
    steps = {each: change.dot(slopes) for each, change in zip(moving, changes)}
    return Amounts(_average(model, before, shares), _average(model, after, shares), steps)


def _average(model: Model, eta: Estimate, shares: Floats) -> Estimate:
    return eta.in_y_units(model).sum(shares if len(eta.value) > 1 else np.ones(1))


def _carried_on(model: Model, change: Estimate) -> Estimate:
    """A change to the data's history also reaches each later row through its lags of y."""
    feedback, sample = Feedback.of(model), model.sample
    if feedback is None:
        y = short(sample.sheet.y.name)
        raise InputError(
            f"The earlier {y} acts differently in each row, so a change to history cannot be split among the drivers.",
            f"Leave the lag of {y} out, or bridge two plans for the periods ahead.",
            NA,
        )
    assert sample.timeline is not None
    periods = np.zeros(len(sample.all_y.values), np.intp)
    periods[sample.timeline.rows] = sample.timeline.positions
    return feedback.along_a_path(change, sample.take(periods))


def _of_two_sets(
    model: Model, parts: Parts, moving: list[Product], sides: tuple[Side, Side], shares: tuple[Floats, Floats]
) -> Amounts:
    """Each case is bridged from one point, midway between the sides' average design rows."""

    def midway(figures: list[Estimate]) -> Estimate:
        return (figures[0].sum(shares[0]) + figures[1].sum(shares[1])) * 0.5

    etas = [_eta(model, side) for side in sides]
    slopes = [_chord(model, midway(etas), eta) * each for eta, each in zip(etas, shares)]
    totals, steps = [each.sum(np.ones(len(each.value))) for each in slopes], {}
    for product in moving:
        own = [parts.of(product, parts.centre, side.variables) for side in sides]
        steps[product] = own[1].dot(slopes[1]) - own[0].dot(slopes[0]) - midway(own) * (totals[1] - totals[0])
    return Amounts(_average(model, etas[0], shares[0]), _average(model, etas[1], shares[1]), steps)


def _chord(model: Model, start: Estimate, end: Estimate) -> Estimate:
    """The slope of the inverse link from each start to its end. Where they all but meet, it is the tangent's."""
    scale, length, middle = model.scale, end.value - start.value, start.value / 2 + end.value / 2
    is_short = np.abs(length) < _SHORTEST_CHORD
    length = np.where(is_short, 1.0, length)
    slope = np.where(is_short, scale.slope(middle), (scale.inverse(end.value) - scale.inverse(start.value)) / length)
    bend = (scale.slope(middle + _SHORTEST_CHORD) - scale.slope(middle - _SHORTEST_CHORD)) / (4 * _SHORTEST_CHORD)
    by_start = np.where(is_short, bend, (slope - scale.slope(start.value)) / length)
    by_end = np.where(is_short, bend, (scale.slope(end.value) - slope) / length)
    return Estimate(slope, start.gradient * by_start + end.gradient * by_end)
