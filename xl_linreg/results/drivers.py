"""LINDRIVERS: which predictors matter most. A driver is a column with all of its terms."""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.limits import MOST_DRIVERS
from xl_linreg.inputs.options import DEFAULTS
from xl_linreg.inputs.terms.encoding import Encoding, Term
from xl_linreg.inputs.terms.transform import CategoricalTransform
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.model.covariance import WaldTest
from xl_linreg.model.design import Design
from xl_linreg.model.importance import least_cost_of_parts, overlaps, reduce_to_triangle
from xl_linreg.model.ordering import ranking
from xl_linreg.model.shapley import SHARE_MARGIN, Parts
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model, Problem
from xl_linreg.results.directions import direction
from xl_linreg.results.driver_names import names_in_words
from xl_linreg.results.effects.axes import axis_of
from xl_linreg.results.effects.scenarios import Scenarios
from xl_linreg.results.methods import method_of
from xl_linreg.results.table import LONGEST_TEXT, Table
from xl_linreg.wording import figure, joined, listing

HEADINGS = ("Driver", "R² part", "Share", "F", "df", "p-value", "Note")
_OVERLAP = 0.49  # a correlation of 0.7
_NOTHING = 1e-14  # an R² that is only rounding


class Driver(NamedTuple):
    name: str
    part: float
    share: float
    """NaN where the model explains nothing."""
    test: WaldTest
    """Of dropping every term that uses it."""
    direction: str
    """A sentence, such as "Sales rises with TV."; or "" where the data cannot tell."""
    overlaps_with: list[str]
    """The drivers that carry much the same information, the closest first."""


class Ranking(NamedTuple):
    drivers: list[Driver]
    """Largest share first."""
    remark: str
    """How the shares were found, unless they are the exact parts of an ordinary R²."""


def terms_by_driver(encoding: Encoding) -> dict[str, list[Term]]:
    terms: dict[str, list[Term]] = {}
    for term in encoding.terms:
        for driver in term.drivers:
            terms.setdefault(driver, []).append(term)
    return terms


def drivers_of_columns(problem: Problem, terms: dict[str, list[Term]]) -> Mask:
    """Columns of the design × drivers: which drivers each column uses."""
    needs = np.zeros((len(problem.design.monomials), len(terms)), bool)
    for at, own in enumerate(terms.values()):
        needs[[column for term in own for column in term.columns], at] = True
    return needs


def driver_test(model: Model, terms: list[Term]) -> WaldTest:
    columns = [column for term in terms for column in term.columns]
    if not model.estimator.has_inference:
        return WaldTest(math.nan, len(columns), math.nan)
    return model.test(columns)


def refuse_unrankable(problem: Problem) -> None:
    """What can be seen before any fit."""
    terms = terms_by_driver(problem.encoding)
    count = len(terms)
    if not (problem.estimator.maximises_likelihood or problem.options.is_auto):
        option = "positive" if problem.options.method == DEFAULTS.method else "method"
        raise InputError(
            "Drivers are ranked by their share of R², which only plain least squares, logistic and poisson aim at.",
            f"Rank them without {option}=. LINSTAT's p: tests a driver under any method with tests.",
        )
    if not count:
        raise InputError("The model has no predictors, so there are no drivers to rank.", "List some in terms=.")
    if count > MOST_DRIVERS:
        raise InputError(
            f"{count:,} drivers are more than the limit of {MOST_DRIVERS}.", "Choose fewer columns with terms=.", NUM
        )
    Budget().require(least_cost_of_parts(drivers_of_columns(problem, terms)[int(problem.design.intercept) :]))


def rank_drivers(model: Model) -> Ranking:
    """Raises InputError, with the reason, where the model has no ranking, and TooMuchWork where it is too large."""
    return model.once("ranking", lambda: _ranking(model))


def _ranking(model: Model) -> Ranking:
    refuse_unrankable(model)
    model.refuse_constant_y()
    terms = terms_by_driver(model.encoding)
    names = list(terms)
    parts, squared_correlations = _parts_and_overlaps(model, terms)
    total = float(parts.values.sum())
    drivers, scenarios = [], Scenarios(model)
    for at in ranking(parts.values):
        name, part = names[at], float(parts.values[at])
        test = driver_test(model, terms[name])
        closest = [other for other in ranking(squared_correlations[at]) if squared_correlations[at, other] > _OVERLAP]
        others = dict.fromkeys([*_tied_drivers(model, name), *(names[other] for other in closest)])
        sentence = direction(axis_of(scenarios, name)) if test.df else ""
        share = part / total if total else math.nan
        drivers.append(Driver(name, part, share, test, sentence, [other for other in others if other != name]))
    return Ranking(drivers, _remark(model, parts))


def _parts_and_overlaps(model: Model, terms: dict[str, list[Term]]) -> tuple[Parts, Floats]:
    fit, (design, needs) = model.fit, _design_for_subsets(model, terms)
    if fit.r_squared < _NOTHING:
        return Parts(np.zeros(len(terms))), np.eye(len(terms))
    method = method_of(model)
    stand_in = method.stand_in(design)
    triangle = reduce_to_triangle(stand_in, needs)
    return method.parts(stand_in, triangle), overlaps(triangle)


def _design_for_subsets(model: Model, terms: dict[str, list[Term]]) -> tuple[Design, Mask]:
    """The design, and the drivers that each of its columns uses.

    With intercept=no the first category keeps its baseline, and so must any other in a set that lacks the first.
    Each is given a column of ones, which does the same.
    """
    design, names = model.design, list(terms)
    needs = drivers_of_columns(model, terms)
    categories = [each.driver for each in model.encoding.predictors if isinstance(each, CategoricalTransform)]
    if model.options.intercept or len(categories) < 2:
        return design, needs
    later = [names.index(each) for each in categories[1:]]
    rows, width = len(design.variables), len(model.encoding.fitted_variables)
    variables = np.hstack([design.variables[:, :width], np.ones((rows, len(later)))])
    monomials = (*design.monomials, *((width + at,) for at in range(len(later))))
    return Design(variables, monomials), np.vstack([needs, np.eye(len(names), dtype=bool)[later]])


def _tied_drivers(model: Model, name: str) -> list[str]:
    """The drivers that are in an exact combination with some column of this one."""
    if not model.fit.redundant:
        return []
    owner = {
        column: term.drivers[0] for term in model.encoding.terms if len(term.drivers) == 1 for column in term.columns
    }
    ties = [[*members, column] for column, members in model.fit.redundant.items() if column in owner]
    tied = [[owner[column] for column in tie if column in owner] for tie in ties]
    return [driver for drivers in tied if name in drivers for driver in drivers]


def _remark(model: Model, parts: Parts) -> str:
    name = method_of(model).r_squared_name
    remarks = [f"The parts are of {name} R², and F is Wald's χ² over df."] if name else []
    if math.isnan(parts.margin):
        remarks.append("The table is too large to refit, so shares are approximate: each may be off by about 0.03.")
    elif parts.orders:
        margin = figure(max(parts.margin, SHARE_MARGIN), 1 if parts.margin < 0.01 else 2)
        remarks.append(f"Shares come from {parts.orders:,} seeded random orders, and are within about {margin}.")
    return " ".join(remarks)


def driver_table(model: Model) -> Table:
    drivers, remark = rank_drivers(model)
    notes = _with_remarks([_note(model, driver) for driver in drivers], model, remark)
    figures = np.array([(driver.part, driver.share, *driver.test) for driver in drivers], float)
    names = [driver.name for driver in drivers]
    return Table(HEADINGS, (names, *figures.T, notes), labelled=True).showing(model.options.show)


def _note(model: Model, driver: Driver) -> str:
    in_words = names_in_words(model.encoding)
    test, others = driver.test, listing([in_words.get(each, each) for each in driver.overlaps_with], 2, longest=30)
    if not test.df:
        if not others:
            return "It adds nothing to the other terms, so it has no test."
        return f"It is an exact combination of {others}, so they share the credit and it has no test."
    sentences = [driver.direction]
    if math.isnan(test.p):
        sentences.append(
            model.why_untested().replace("t and p", "F and p") or "This se= has too few rows or clusters to test it."
        )
    elif test.p > 1 - model.options.level:
        sentences.append("That could be chance." if driver.direction else "Its effect could be chance.")
    if others:
        sentences.append(f"It overlaps with {others}, so they share the credit.")
    return joined(*sentences)


def _with_remarks(notes: list[str], model: Model, remark: str) -> list[str]:
    """Each remark on the whole table joins the first note that has room for it."""
    general = model.note()
    if not model.family.is_additive:  # no coefficient is shown, and each direction names the outcome
        general = general.replace(model.estimator.description, "").replace(model.scale.remark(model.sample), "")
    notes = notes.copy()
    for text in filter(None, [" ".join(general.split()), remark]):
        if rows := [row for row, note in enumerate(notes) if len(note) + len(text) < LONGEST_TEXT]:
            notes[rows[0]] = f"{notes[rows[0]]} {text}".strip()
        else:
            notes[0] = f"{text} {notes[0]}"
    return notes
