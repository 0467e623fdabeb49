"""LINDRIVERS: which predictors matter most. A driver is a column with all of its terms."""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.limits import MOST_DRIVERS
from xl_linreg.inputs.terms.encoding import Encoding
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.model.design import Design
from xl_linreg.model.importance.least_squares import least_cost_of_parts, overlaps, reduce_to_triangle
from xl_linreg.model.importance.shapley import SHARE_MARGIN, Parts
from xl_linreg.model.inference.covariance import WaldTest
from xl_linreg.model.ordering import ranking
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model, Problem
from xl_linreg.results.directions import direction
from xl_linreg.results.effects.axes import axis_of, names_in_words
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


def columns_by_driver(encoding: Encoding) -> dict[str, list[int]]:
    columns: dict[str, list[int]] = {}
    for term in encoding.terms:
        for driver in term.drivers:
            columns.setdefault(driver, []).extend(term.columns)
    return columns


def drivers_of_columns(model: Problem) -> Mask:
    """Columns of the design × drivers: which drivers each column uses."""
    every = np.arange(len(model.design.monomials))
    return np.transpose([np.isin(every, own) for own in columns_by_driver(model.encoding).values()])


def driver_test(model: Model, columns: list[int]) -> WaldTest:
    return model.test(columns) if model.estimator.has_inference else WaldTest(math.nan, len(columns), math.nan)


def refuse_unrankable(model: Problem) -> None:
    """It needs no fit, so a table that is too large is refused at once."""
    count = len(columns_by_driver(model.encoding))
    if not (model.estimator.maximises_likelihood or model.options.is_auto):
        option = "positive" if model.options.method.maximises_likelihood else "method"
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
    Budget().require(least_cost_of_parts(drivers_of_columns(model)[int(model.design.intercept) :]))


def rank_drivers(model: Model) -> Ranking:
    """Raises InputError, with the reason, where the model has no ranking, and TooMuchWork where it is too large."""
    return model.once("ranking", lambda: _ranking(model))


def _ranking(model: Model) -> Ranking:
    refuse_unrankable(model)
    model.refuse_constant_y()
    columns = columns_by_driver(model.encoding)
    names = list(columns)
    parts, squared_correlations = _parts_and_overlaps(model, names)
    total = float(parts.values.sum())
    drivers, scenarios = [], Scenarios(model)
    for at in ranking(parts.values):
        name, part = names[at], float(parts.values[at])
        test = driver_test(model, columns[name])
        closest = [other for other in ranking(squared_correlations[at]) if squared_correlations[at, other] > _OVERLAP]
        others = dict.fromkeys([*_tied_drivers(model, name), *(names[other] for other in closest)])
        sentence = direction(axis_of(scenarios, name)) if test.df else ""
        share = part / total if total else math.nan
        drivers.append(Driver(name, part, share, test, sentence, [other for other in others if other != name]))
    return Ranking(drivers, _remark(model, parts))


def _parts_and_overlaps(model: Model, names: list[str]) -> tuple[Parts, Floats]:
    fit, (design, needs) = model.fit, _design_for_subsets(model, names)
    if fit.r_squared < _NOTHING:
        return Parts(np.zeros(len(names))), np.eye(len(names))
    method = method_of(model)
    stand_in = method.stand_in(design)
    triangle = reduce_to_triangle(stand_in, needs)
    return method.parts(stand_in, triangle), overlaps(triangle)


def _design_for_subsets(model: Model, names: list[str]) -> tuple[Design, Mask]:
    """The design, and the drivers that each of its columns uses.

    With intercept=no the first category keeps its baseline, and so must any other in a set that lacks the first.
    Each is given a column of ones, which does the same.
    """
    design, needs = model.design, drivers_of_columns(model)
    categories = [each.driver for each in model.encoding.categorical]
    if model.options.intercept or len(categories) < 2:
        return design, needs
    later = [names.index(each) for each in categories[1:]]
    rows, width = len(design.variables), len(model.encoding.fitted_variables)
    variables = np.hstack([design.variables[:, :width], np.ones((rows, len(later)))])
    monomials = (*design.monomials, *((width + at,) for at in range(len(later))))
    return Design(variables, monomials), np.vstack([needs, np.eye(len(names), dtype=bool)[later]])


def _tied_drivers(model: Model, name: str) -> list[str]:
    """The drivers that are in an exact combination with some column of this one."""
    terms = [term for term in model.encoding.terms if len(term.drivers) == 1] if model.fit.redundant else []
    owner = {column: term.drivers[0] for term in terms for column in term.columns}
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
    notes = [_note(model, driver) for driver in drivers]
    _add_remarks(notes, model, remark)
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
        sentences.append(model.why_untested("F") or "This se= has too few rows or clusters to test it.")
    elif test.p > 1 - model.options.level:
        sentences.append("That could be chance." if driver.direction else "Its effect could be chance.")
    if others:
        sentences.append(f"It overlaps with {others}, so they share the credit.")
    return joined(*sentences)


def _add_remarks(notes: list[str], model: Model, remark: str) -> None:
    """Each remark on the whole table joins the first note that has room for it."""
    # Under a link the method needs no remark: no coefficient is shown, and each direction names the outcome.
    for text in filter(None, [model.note(of_the_method=model.family.is_additive), remark]):
        if rows := [row for row, note in enumerate(notes) if len(note) + len(text) < LONGEST_TEXT]:
            notes[rows[0]] = f"{notes[rows[0]]} {text}".strip()
        else:
            notes[0] = f"{text} {notes[0]}"
