"""One search for kinks and products, from a plain model to a fitted one that is made of ordinary terms."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from xl_linreg.inputs.scales import LOG_OF_MEAN
from xl_linreg.inputs.terms.encoding import Encoding, Variable
from xl_linreg.inputs.terms.focus import focus_expression
from xl_linreg.inputs.terms.signs import positive_columns
from xl_linreg.inputs.terms.thresholds import Kink
from xl_linreg.inputs.terms.transform import CategoricalTransform, NumericTransform
from xl_linreg.model.arrays import Floats, mean, root_mean_square
from xl_linreg.model.estimators.irls import Likelihood
from xl_linreg.model.estimators.penalised import with_constraints
from xl_linreg.model.estimators.searched import Searched, SearchedFit
from xl_linreg.model.families import Family
from xl_linreg.model.stepwise.features import Factor, Feature, Features, PlainTerm
from xl_linreg.model.stepwise.search import fitted, pruned, search
from xl_linreg.model.work import Budget
from xl_linreg.problem import Model, Problem

_MOST_CELLS_SEARCHED = 10_000_000


class Stepwise:
    """The search on one scale. A large table is searched on evenly spaced rows, and then fitted on all."""

    def __init__(self, plain: Problem, family: Family, budget: Budget) -> None:
        if family is not plain.family:
            plain = replace(plain, data=plain.data._replace(y=plain.sample.y))
        self.plain, self.family, self.budget = plain, family, budget
        design, y = plain.design, plain.data.y
        self._columns = np.array([design.column(at) for at, each in enumerate(design.monomials) if each])
        self._columns = self._columns.reshape(-1, len(y))
        self._terms = _plain_terms(plain)
        # Penalties start from 1 or so, which needs a y of about that size.
        self._centre = mean(y) if family.is_additive else 0.0
        self._unit = 1.0 if family is plain.family and not family.is_additive else root_mean_square(y - self._centre)
        self._rows = slice(None, None, math.ceil(len(y) * (500 + len(self._columns)) / _MOST_CELLS_SEARCHED))
        self._table, self._response = self._on(self._rows)
        self._found = search(self._table, self._response, budget)

    def _on(self, rows: slice) -> tuple[Features, Likelihood]:
        data = self.plain.data.rows(rows)
        weights = np.ones(len(data.y)) if data.weights is None else data.weights
        offsets = np.zeros(len(data.y)) + (0.0 if self.family.is_additive else data.offset.of(data.design.variables))
        y, unit_weight = (data.y - self._centre) / self._unit, 1.0 if self.family.is_chance else mean(weights)
        return Features(self._columns[:, rows], self._terms), Likelihood(self.family, y, weights / unit_weight, offsets)

    @property
    def left_out_errors(self) -> Floats:
        """In y's units, with each row left out of the fit but not of the search. They serve to compare scales."""
        y, weights = self._response.y, self._response.weights
        predicted = np.clip(self.family.link.inverse(self._found.fit.eta_left_out), y.min(), y.max())
        return np.asarray((y - predicted) * self._unit * (1.0 if weights is None else np.sqrt(weights)))

    def model(self) -> Model:
        plain, family, table = self.plain, self.family, self._table
        found = pruned(table, self._found, self._response, self.budget)
        if self._rows.step > 1:
            table, response = self._on(slice(None))
            found = fitted(table, found.features, response, self.budget, None)
        expanded = table.in_plain_columns(found.features, found.fit.coefficients)
        if family.is_additive:
            expanded = {key: value * self._unit for key, value in expanded.items()}
        expanded[()] += self._centre if family.is_additive else math.log(self._unit)
        encoding, coefficients = self._as_terms(expanded)
        data = plain.data._replace(design=encoding.design(plain.sample))
        if not is_shrinkable(plain):
            options = plain.options
            positive = positive_columns(options.positive, encoding, plain.sample.sheet)
            estimator = with_constraints(options.method, options.penalty, positive)
            refitted = replace(plain, encoding=encoding, estimator=estimator, data=data).fitted(self.budget)
            coefficients = np.nan_to_num(refitted.fit.coefficients)
        scale = plain.scale if family is plain.family else LOG_OF_MEAN
        fit = SearchedFit(data, coefficients, family)
        return Model(plain.sample, plain.options, encoding, scale, Searched(plain.estimator, family=family), data, fit)

    def _as_terms(self, expanded: dict[Feature, float]) -> tuple[Encoding, Floats]:
        """Each kink follows its column, and products follow all that they are made of."""
        encoding, first = self.plain.encoding, int(self.plain.design.intercept)
        kept = (encoding.terms[factor.term].factors[0][0] for feature in expanded for factor in feature)
        marked = {each.column for each in kept if each.marks_gaps}  # a marker of gaps is read beside its column
        fixed = [
            (at, term)
            for at, (term, plain) in enumerate(zip(self._terms, encoding.terms))
            if not term.may_drop or plain.factors[0][0].column in marked
        ]
        expanded = {(Factor(at, column),): 0.0 for at, term in fixed for column in term.columns} | expanded

        def variables_of(factor: Factor) -> list[Variable]:
            variables = [encoding.variables[at] for at in encoding.monomials[first + factor.column]]
            line = variables[0].predictor
            if not factor.side:
                return variables
            assert isinstance(line, NumericTransform)
            return [Variable(Kink(line.column, line.heading, factor.knot, line.numbers_in(self.plain.sample).dates))]

        def place(feature: Feature) -> tuple[object, ...]:
            is_nuisance = any(variables_of(factor)[0].predictor.is_nuisance for factor in feature)
            return is_nuisance, len(feature), [(each.term, each.side, each.knot) for each in feature], feature

        features = sorted((each for each in expanded if each or first), key=place)
        columns = [[variable for factor in feature for variable in variables_of(factor)] for feature in features]
        return encoding.with_columns(columns), np.array([expanded[feature] for feature in features])


def is_shrinkable(plain: Problem) -> bool:
    """Otherwise the options ask for a fit of their own, and the search only chooses its terms."""
    return plain.estimator.maximises_likelihood and plain.design.intercept


def _plain_terms(plain: Problem) -> list[PlainTerm]:
    """A focus is left just as it is. So that it takes no credit from other columns, none of them is shrunk either."""
    options, first = plain.options, int(plain.design.intercept)
    focus = set() if options.focus is None else focus_expression(options.focus, plain.sample.sheet).columns
    uses = Counter(predictor for term in plain.encoding.terms for predictor, _ in term.factors)
    terms = []
    for term in plain.encoding.terms:
        (predictor, power), *others = term.factors
        is_category = isinstance(predictor, CategoricalTransform)
        is_free = not others and power == 1 and uses[predictor] == 1 and predictor.column not in focus
        is_free &= not predictor.uses_other_rows and not predictor.is_nuisance
        is_settled = bool(focus or options.positive) or not is_free or not first  # with no intercept, one must stay
        terms.append(
            PlainTerm(
                range(term.columns.start - first, term.columns.stop - first),
                is_category=is_category and not others and options.intercept,
                may_bend=is_free and predictor.is_identity,
                may_cross=is_free and not predictor.marks_gaps,
                may_shrink=not focus and is_free,
                may_drop=not is_settled,
            )
        )
    return terms
