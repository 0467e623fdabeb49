"""Which way y moves with a driver, in a sentence."""

import numpy as np

from xl_linreg.inputs.terms.encoding import Term
from xl_linreg.inputs.terms.transform import CategoricalTransform, Predictor, is_flag
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.ordering import ranking
from xl_linreg.problem import Model
from xl_linreg.results.contrasts import Contrasts
from xl_linreg.results.driver_names import names_in_words
from xl_linreg.wording import listing, short

_POINTS_ON_A_CURVE = 200
_VERBS = {1: "rises", -1: "falls"}


def direction(contrasts: Contrasts, driver: str, terms: list[Term]) -> str:
    """With the other drivers held at their means. `terms` are all that use the driver."""
    model = contrasts.model
    terms = [term for term in terms if not term.factors[0][0].marks_gaps]
    places = {each: own for each, own in contrasts.places(driver).items() if not each.marks_gaps}
    own, predictor = [at for each in places.values() for at in each], next(iter(places))
    partners = list(dict.fromkeys(other for term in terms for other in term.drivers if other != driver))
    tied = set(contrasts.tied_columns({column for term in terms for column in term.columns}))
    if partners and any(column in model.fit.redundant or column in tied for term in terms for column in term.columns):
        sentence = ""  # an average over combinations that the data lacks would be arbitrary
    elif isinstance(predictor, CategoricalTransform):
        sentence = _highest_and_lowest(contrasts, predictor, own, tied)
    elif tied:
        sentence = ""
    elif any(each.uses_other_rows for each in places):
        sentence = _over_time(contrasts, predictor)
    else:
        sentence = _rise_or_fall(contrasts, names_in_words(model.encoding).get(driver) or short(driver), own)
    if others := listing(partners, 2):
        return (
            f"{sentence} on average, but that depends on {others}." if sentence else f"Its effect depends on {others}."
        )
    if not sentence:
        return ""
    if tied:
        return f"{sentence}, of those that can be compared."
    return f"{sentence}." if len(own) == len(model.encoding.variables) else f"{sentence}, other things equal."


def _subject(model: Model) -> str:
    if model.family.is_chance:
        return f"The chance that {short(model.sample.sheet.y.name, 24)} is {short(model.sample.outcomes[1], 24)}"
    return short(model.sample.sheet.y.name)


def _as_in_rows(contrasts: Contrasts, own: list[int], rows: Ints) -> Floats:
    """The linear predictor with the driver's variables as each of these rows has them."""
    values = contrasts.model.design.variables[rows][:, own]
    return contrasts.levels([dict(zip(own, each)) for each in values.tolist()])


def _highest_and_lowest(contrasts: Contrasts, predictor: CategoricalTransform, own: list[int], tied: set[int]) -> str:
    model = contrasts.model
    codes, rows = np.unique(predictor.codes_in(model.sample), return_index=True)
    monomials = [model.design.monomials[column] for column in tied]
    comparable = ~np.isin(codes, [model.encoding.variables[each[0]].category for each in monomials])
    if comparable.sum() < 2:
        return ""
    values = _as_in_rows(contrasts, own, rows[comparable])
    highest, lowest = (codes[comparable][ranking(each - each.min())[0]] for each in (values, -values))
    if highest == lowest:
        return ""
    labels = [short(predictor.labels[code], 30) for code in (highest, lowest)]
    return f"{_subject(model)} is highest for {labels[0]} and lowest for {labels[1]}"


def _over_time(contrasts: Contrasts, predictor: Predictor) -> str:
    """A column and its lags move together when it changes for good, so their effects add up."""
    cells = contrasts.cells_over_time(predictor.driver)[1]
    # Half way to each end of the data, so that a log has a value even where some periods are 0.
    ends = (cells.mean() + np.array([cells.min(), cells.max()])) / 2
    low, high = contrasts.levels([contrasts.after_long_at(predictor.driver, end, end) for end in ends.tolist()])
    if not abs(high - low) > 0:
        return ""
    cause = "its own earlier values" if predictor.reads_y else f"{short(predictor.driver)} over time"
    return f"{_subject(contrasts.model)} {_VERBS[1 if high > low else -1]} with {cause}"


def _rise_or_fall(contrasts: Contrasts, name: str, own: list[int]) -> str:
    model = contrasts.model
    values = model.design.variables[:, own[0]]
    is_line = len(own) == 1 and sum(own[0] in monomial for monomial in model.design.monomials) == 1
    if is_line:
        rows = np.array([values.argmin(), values.argmax()])
    else:
        rows = np.argsort(values, kind="stable")[np.linspace(0, len(values) - 1, _POINTS_ON_A_CURVE).astype(int)]
    predictions = _as_in_rows(contrasts, own, rows)
    steps = np.diff(predictions)
    signs = np.sign(steps[np.abs(steps) > 1e-13 * np.abs(predictions).max()]).astype(int)
    if not len(signs):
        return ""
    subject, turns = _subject(model), np.count_nonzero(np.diff(signs))
    if len(own) == 1 and is_flag(values) and model.encoding.variables[own[0]].predictor.is_identity:
        return f"{subject} is {'higher' if signs[0] > 0 else 'lower'} where {name} is 1"
    if turns == 0:
        return f"{subject} {_VERBS[signs[0]]} with {name}"
    if turns == 1:
        return f"{subject} {_VERBS[signs[0]]} and then {_VERBS[-signs[0]]} as {name} grows"
    slope = (values[rows] - values[rows].mean()) @ (predictions - predictions.mean())
    return f"{subject} moves both ways, but on the whole {_VERBS[1 if slope > 0 else -1]} with {name}"
