"""Which way y moves with a driver, in a sentence. The other drivers are at their means."""

import numpy as np

from xl_linreg.model.ordering import ranking
from xl_linreg.problem import Model
from xl_linreg.results.effects.axes import Axis, CategoryAxis, NumberAxis
from xl_linreg.results.effects.contrasts import searched_outline
from xl_linreg.results.methods import method_of
from xl_linreg.wording import capitalised, listing, short

_POINTS_ON_A_CURVE = 200
_VERBS = {1: "rises", -1: "falls"}


def direction(axis: Axis) -> str:
    if axis.lacks_combinations:
        sentence = ""  # an average over combinations that the data lacks would be arbitrary
    elif isinstance(axis, CategoryAxis):
        sentence = _highest_and_lowest(axis)
    else:
        sentence = "" if axis.ties or not axis.forms else _rise_or_fall(axis)
    if others := listing(axis.partners, 2):
        opening = f"{sentence} on average, but that" if sentence else "Its effect"
        return f"{opening} depends on {others}."
    if not sentence:
        return ""
    if isinstance(axis, CategoryAxis) and len(axis.comparable) < len(axis.labels):
        return f"{sentence}, of those that can be compared."
    if axis.holds_earlier_y:
        return f"{sentence}, for the same earlier {axis.model.y_name}."
    return f"{sentence}." if len(axis.scenarios.places) == 1 else f"{sentence}, other things equal."


def _subject(model: Model) -> str:
    return capitalised(method_of(model).prediction) if model.has_two_values else model.y_name


def _highest_and_lowest(axis: CategoryAxis) -> str:
    levels = axis.levels(axis.comparable)
    highest, lowest = (axis.comparable[ranking(each - each.min())[0]] for each in (levels, -levels))
    if highest == lowest:
        return ""
    labels = [short(axis.labels[each], 30) for each in (highest, lowest)]
    return f"{_subject(axis.model)} is highest for {labels[0]} and lowest for {labels[1]}"


def _rise_or_fall(axis: NumberAxis) -> str:
    is_line = len(axis.forms) == 1 and not axis.is_bent and not axis.delayed
    values = np.array([axis.known.min(), axis.known.max()]) if is_line else axis.grid(0.0, _POINTS_ON_A_CURVE)
    if (outline := searched_outline(axis)) is not None:
        values = outline
    predictions = axis.scenarios.levels(axis.at(values).setting)
    steps = np.diff(predictions)
    signs = np.sign(steps[np.abs(steps) > 1e-13 * np.abs(predictions).max()]).astype(int)
    if not len(signs):
        return ""
    subject, turns = _subject(axis.model), np.count_nonzero(np.diff(signs))
    name, lasting = axis.name, " over time" if axis.delayed else ""
    if axis.first.reads_y:
        name, lasting = "its own earlier value", ""
    if is_line and axis.is_flag and axis.first.is_identity:
        return f"{subject} is {'higher' if signs[0] > 0 else 'lower'} where {name} is 1"
    if turns == 0:
        return f"{subject} {_VERBS[signs[0]]} with {name}{'s' * axis.first.reads_y}{lasting}"
    if turns == 1:
        return f"{subject} {_VERBS[signs[0]]} and then {_VERBS[-signs[0]]} as {name} grows"
    slope = (values - values.mean()) @ (predictions - predictions.mean())
    return f"{subject} moves both ways, but on the whole {_VERBS[1 if slope > 0 else -1]} with {name}"
