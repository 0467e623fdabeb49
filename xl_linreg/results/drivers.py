"""LINDRIVERS: which predictors matter most. A driver is a column with all of its terms."""

import math

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.limits import MOST_DRIVERS
from xl_linreg.inputs.terms.encoding import Encoding
from xl_linreg.model.arrays import Mask, ratio
from xl_linreg.model.design import Design
from xl_linreg.model.importance.least_squares import least_cost_of_parts, reduce_to_triangle
from xl_linreg.model.importance.shapley import SHARE_MARGIN, Parts
from xl_linreg.model.inference.covariance import WaldTest
from xl_linreg.model.ordering import ranking
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model, Problem
from xl_linreg.results.directions import direction
from xl_linreg.results.effects.axes import Axis, axis_of, names_in_words
from xl_linreg.results.effects.scenarios import Scenarios
from xl_linreg.results.methods import method_of
from xl_linreg.results.overlap import Overlap
from xl_linreg.results.table import LONGEST_TEXT, Table
from xl_linreg.wording import figure, joined, listing

HEADINGS = ("Driver", "R² part", "Share", "F", "df", "p-value", "Note")
_NOTHING = 1e-14  # an R² that is only rounding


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


def driver_shares(model: Model) -> dict[str, float]:
    """The largest first. NaN where the model explains nothing. Raises InputError or TooMuchWork if there are none."""
    names, parts = list(columns_by_driver(model.encoding)), _parts(model).values
    return {names[at]: ratio(float(parts[at]), float(parts.sum())) for at in ranking(parts)}


def _parts(model: Model) -> Parts:
    def work() -> Parts:
        refuse_unrankable(model)
        model.refuse_constant_y()
        method, (design, needs) = method_of(model), _design_for_subsets(model)
        if model.fit.r_squared < _NOTHING:
            return Parts(np.zeros(needs.shape[1]))
        stand_in = method.stand_in(design)
        return method.parts(stand_in, reduce_to_triangle(stand_in, needs))

    return model.once("parts", work)


def _design_for_subsets(model: Model) -> tuple[Design, Mask]:
    """The design, and the drivers that each of its columns uses.

    With intercept=no the first category keeps its baseline, and so must any other in a set that lacks the first.
    Each is given a column of ones, which does the same.
    """
    design, needs, names = model.design, drivers_of_columns(model), list(columns_by_driver(model.encoding))
    categories = [each.driver for each in model.encoding.categorical]
    if model.options.intercept or len(categories) < 2:
        return design, needs
    later = [names.index(each) for each in categories[1:]]
    rows, width = len(design.variables), len(model.encoding.fitted_variables)
    variables = np.hstack([design.variables[:, :width], np.ones((rows, len(later)))])
    monomials = (*design.monomials, *((width + at,) for at in range(len(later))))
    return Design(variables, monomials), np.vstack([needs, np.eye(len(names), dtype=bool)[later]])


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
    shares, parts, scenarios = driver_shares(model), _parts(model), Scenarios(model)
    columns, overlap = columns_by_driver(model.encoding), Overlap(scenarios)
    tests = [driver_test(model, columns[name]) for name in shares]
    notes = [_note(axis_of(scenarios, name), test, overlap) for name, test in zip(shares, tests)]
    _add_remarks(notes, model, _remark(model, parts))
    figures = parts.values[ranking(parts.values)], np.array([*shares.values()]), *np.array(tests, float).T
    return Table(HEADINGS, ([*shares], *figures, notes), labelled=True).showing(model.options.show)


def _note(axis: Axis, test: WaldTest, overlap: Overlap) -> str:
    model, in_words = axis.model, names_in_words(axis.model.encoding)
    is_unclear = test.p > 1 - model.options.level
    partners = (overlap.hiding(axis.driver) if is_unclear or not test.df else []) or overlap.alike(axis.driver)
    others = listing([in_words.get(each, each) for each in partners], 2, longest=30)
    if not test.df:
        if not others:
            return "It adds nothing to the other terms, so it has no test."
        return f"It is an exact combination of {others}, so they share the credit and it has no test."
    sentences = [direction(axis)]
    if math.isnan(test.p):
        sentences.append(model.why_untested("F") or "This se= has too few rows or clusters to test it.")
    elif is_unclear:
        sentences.append("That could be chance." if sentences[0] else "Its effect could be chance.")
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
