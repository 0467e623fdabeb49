"""kink(Hours), step(Date) and carryover(TV) with no number: finding the one that fits best, and what that costs."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.terms.carryover import Carryover
from xl_linreg.inputs.terms.encoding import Encoding
from xl_linreg.inputs.terms.opening_stock import opening_with
from xl_linreg.inputs.terms.parser import Expression
from xl_linreg.inputs.terms.searchable import Searchable
from xl_linreg.model.arrays import Floats
from xl_linreg.model.design import Design
from xl_linreg.model.fit import Fit
from xl_linreg.model.inference.profile import Profile, search
from xl_linreg.wording import short

Refit = Callable[[Sequence[Expression]], tuple[Encoding, Fit | None]]
_MOST_ROUNDS = 6
_LEVELS = (0.95, 0.8, 0.6, 0.3)


class Alternative(NamedTuple):
    """The fit at one end of an interval for a found number.

    The ends of several are tried, since a prediction moves most when a kink comes to its own place, and not beyond.
    """

    number: float
    coefficients: Floats
    weight: float
    """It turns a figure's change into a standard error. The largest of those is the one that the search adds."""


class Found(NamedTuple):
    term: Searchable
    """With the number that was found."""
    column: int
    """Of the design."""
    profile: Profile
    coefficients: Floats
    """Of every term but the nuisance terms."""
    alternatives: tuple[Alternative, ...]

    @property
    def coefficient_errors(self) -> Floats:
        shifts = [(each.coefficients - self.coefficients) * each.weight for each in self.alternatives]
        return np.asarray(np.abs(shifts).max(axis=0))

    def prediction_shifts(self, encoding: Encoding, variables: Floats) -> list[Floats]:
        """Of the linear predictor of each encoded case."""
        (at,) = encoding.monomials[self.column]
        own = encoding.variables[at].predictor
        assert isinstance(own, Searchable)
        by_name = {each.name: values for each, values in zip(encoding.variables, variables.T)}

        def predicted(values: Floats, coefficients: Floats) -> Floats:
            design = Design(np.column_stack([variables[:, :at], values, variables[:, at + 1 :]]), encoding.monomials)
            return np.asarray(sum(each * design.column(column) for column, each in enumerate(coefficients)))

        best = predicted(variables[:, at], self.coefficients)
        return [
            (predicted(own.as_if(each.number, by_name), each.coefficients) - best) * each.weight
            for each in self.alternatives
        ]


def find_numbers(
    expressions: Sequence[Expression], sample: Sample, refit: Refit
) -> tuple[Sequence[Expression], tuple[Found, ...]]:
    """The terms with their numbers filled in. Several are found in turn, until none moves."""
    terms = []
    for unknown in _unknown_terms(expressions):
        grid = unknown.candidates(sample).grid
        terms.append(unknown.with_number(float(grid[len(grid) // 2]), sample))
        expressions = _with_term(expressions, unknown, terms[-1])
    found: dict[int, Found] = {}
    steady = 0
    for turn in range(_MOST_ROUNDS * len(terms)):
        at = turn % len(terms)
        found[at] = _search(expressions, terms[at], sample, refit)
        steady = steady + 1 if found[at].term == terms[at] else 1
        expressions, terms[at] = _with_term(expressions, terms[at], found[at].term), found[at].term
        if steady == len(terms):
            break
    return expressions, tuple(found.values())


def _unknown_terms(expressions: Sequence[Expression]) -> list[Searchable]:
    unknown = []
    for expression in expressions:
        for term, power in expression.factors:
            if isinstance(term, Searchable) and term.lacks_number:
                if power * len(expression.factors) > 1:
                    raise term.needs_number("in a product or a power")
                unknown.append(term)
    return list(dict.fromkeys(unknown))


def _search(expressions: Sequence[Expression], term: Searchable, sample: Sample, refit: Refit) -> Found:
    encoding = refit(expressions)[0]
    for each in encoding.predictors:  # Another term's opening stock hardly moves with this number, so it is found once.
        if isinstance(each, Carryover) and each.stocks:
            expressions = opening_with(expressions, each, each.stocks)
    width = len(encoding.names) - encoding.nuisance_count
    column = next(each.columns[0] for each in encoding.terms if term.is_same_as(each.factors[0][0]))

    def fit_at(number: float) -> Fit | None:
        tried, fit = refit(_with_term(expressions, term, term.with_number(number, sample)))
        is_new_term = len(tried.names) - tried.nuisance_count == width
        return fit if is_new_term and fit and column not in fit.redundant and not math.isnan(fit.r_squared) else None

    if (result := search(fit_at, column, term.candidates(sample))) is None:
        problem = f"Whatever its number, {term.keyword}({short(term.heading)}) has no fit or adds nothing."
        raise InputError(problem, "Take it out of terms=, or see what LINCHECK says without it.", NUM)
    profile, best = result
    alternatives = tuple(
        Alternative(end, np.nan_to_num(fit.coefficients[:width]), 1 / profile.critical_root(level))
        for level in _LEVELS
        for end in profile.bounds(level).tolist()
        if (fit := fit_at(end))
    )
    coefficients = np.nan_to_num(best.coefficients[:width])
    return Found(term.with_number(profile.best, sample), column, profile, coefficients, alternatives)


def _with_term(expressions: Sequence[Expression], old: Searchable, new: Searchable) -> list[Expression]:
    return [each.mapped(lambda term: new if term == old else term) for each in expressions]
