"""From the parsed terms to the named columns of a design.

`Hours*Type` is one *expression*. It has two *predictors*, Hours and Type, which give the *variables* Hours and
"Type: Cooling". It expands to three *terms*, Hours, Type and Hours × Type, each with its columns of the design.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, groupby, product
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.sample import ColumnKey, Columns, Sample
from xl_linreg.inputs.scales import scale_for
from xl_linreg.inputs.terms import gaps
from xl_linreg.inputs.terms.lags import Lag
from xl_linreg.inputs.terms.named_columns import Exposure, exposure_of
from xl_linreg.inputs.terms.parser import Expression
from xl_linreg.inputs.terms.searchable import Searchable
from xl_linreg.inputs.terms.transform import CategoricalTransform, NumericTransform, Predictor, Transform
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.design import Design, Monomial
from xl_linreg.wording import short

_Product = tuple[tuple[int, int], ...]
"""(predictor, power) for each factor of a term."""


class Variable(NamedTuple):
    """One number per row: a numeric predictor, or the 0/1 indicator of one category."""

    predictor: Predictor
    category: int = -1

    @property
    def name(self) -> str:
        predictor = self.predictor
        if isinstance(predictor, NumericTransform):
            return predictor.name
        return f"{predictor.heading}: {predictor.labels[self.category]}"

    def formula(self, cell: str) -> str:
        each = self.predictor
        return each.formula(cell) if isinstance(each, NumericTransform) else f"({each.formula(self.category, cell)})"


class Term(NamedTuple):
    factors: tuple[tuple[Predictor, int], ...]
    """Each predictor in the product, with its power."""
    columns: range
    """Of the design: one, or one for each category or combination of categories."""

    @property
    def name(self) -> str:
        return _product_name([(predictor.name, power) for predictor, power in self.factors])

    @property
    def drivers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(predictor.driver for predictor, _ in self.factors if not predictor.is_nuisance))


class Encoding(NamedTuple):
    predictors: list[Predictor]
    variables: list[Variable]
    terms: list[Term]
    """Without the intercept."""
    monomials: tuple[Monomial, ...]
    """For each column of the design, the variables that multiply to it."""
    names: list[str]
    """Of the columns of the design."""
    gap_fills: Mapping[ColumnKey, float]
    """Under `gaps=keep`: the mean that stands in for a missing number."""
    offered: frozenset[int] = frozenset()
    """The columns of known_x that a search chose among. New cases give them all, so that its choice may change."""

    @property
    def uses_other_rows(self) -> bool:
        """New cases follow on from the data and from each other."""
        return any(predictor.uses_other_rows for predictor in self.predictors)

    @property
    def keys(self) -> list[ColumnKey]:
        """What a new case must give, in sheet order."""
        return sorted({predictor.key for predictor in self.predictors if not predictor.reads_y})

    @property
    def columns(self) -> list[int]:
        """The columns of known_x that are in use, in sheet order."""
        return sorted(self.offered | {predictor.column for predictor in self.predictors if not predictor.reads_y})

    @property
    def exposure(self) -> int | None:
        """Its place among the variables. It is the last, and is in no term."""
        return len(self.variables) - 1 if self.predictors and isinstance(self.predictors[-1], Exposure) else None

    @property
    def fitted_variables(self) -> list[Variable]:
        """Those that have a coefficient."""
        return self.variables[: self.exposure]

    @property
    def numeric(self) -> dict[int, NumericTransform]:
        """By their places among the variables. An exposure is not among them."""
        return {at: each for at, (each, _) in enumerate(self.fitted_variables) if isinstance(each, NumericTransform)}

    @property
    def numbers(self) -> list[NumericTransform]:
        """With any exposure."""
        return [each for each in self.predictors if isinstance(each, NumericTransform)]

    @property
    def lags_of_y(self) -> dict[int, Lag]:
        return {at: each for at, each in self.numeric.items() if isinstance(each, Lag) and each.reads_y}

    @property
    def categorical(self) -> list[CategoricalTransform]:
        return [each for each in self.predictors if isinstance(each, CategoricalTransform)]

    @property
    def nuisance_count(self) -> int:
        """How many of the design's last columns are nuisance terms."""
        return sum(predictor.is_nuisance for predictor in self.predictors)

    def with_columns(self, columns: Sequence[Sequence[Variable]]) -> "Encoding":
        """The encoding of another design, each of whose columns is the product of these variables."""
        in_columns = {at for monomial in self.monomials for at in monomial}
        variables = [each[0] for each in columns if len(each) == 1]
        variables += [each for at, each in enumerate(self.variables) if at not in in_columns]
        places = {variable: at for at, variable in enumerate(variables)}
        terms, first = [], int(not columns[0])
        for factors, own in groupby(columns[first:], lambda column: Counter(each.predictor for each in column)):
            terms.append(Term(tuple(factors.items()), range(first, first + len(list(own)))))
            first = terms[-1].columns.stop
        return self._replace(
            predictors=list(dict.fromkeys(each.predictor for each in variables)),
            variables=variables,
            terms=terms,
            monomials=tuple(tuple(sorted(places[each] for each in column)) for column in columns),
            names=[_product_name([(v.name, n) for v, n in Counter(each).items()]) or "Intercept" for each in columns],
            offered=frozenset(self.columns),
        )

    def encode(self, columns: Columns, count: int, as_alternatives: bool = False) -> Floats:
        """New cases × variables, with NaN where a value is missing, unseen or outside a transform's domain.

        Where the model uses other rows, the cases are the periods after the data, in order, and a lag of y is NaN once
        it needs a prediction. `as_alternatives` makes each of them the first period after the data.
        """
        filled = gaps.filled_columns(columns, self.gap_fills)

        def values_of(predictor: NumericTransform) -> Floats:
            column = filled[predictor.key] if predictor.key in filled else gaps.unknown_numbers(count)
            assert isinstance(column, Numbers)
            return predictor.apply_to_each(column) if as_alternatives else predictor.apply(column)

        return self._variables(values_of, lambda each: each.codes(columns[each.key]), count)

    def _variables(
        self, numbers: Callable[[NumericTransform], Floats], coded: Callable[[CategoricalTransform], Ints], rows: int
    ) -> Floats:
        variables = np.empty((len(self.variables), rows))
        codes, previous = np.empty(0, np.intp), None
        for values, (predictor, category) in zip(variables, self.variables):
            if isinstance(predictor, NumericTransform):
                values[:] = numbers(predictor)
                continue
            if predictor is not previous:
                codes = coded(predictor)
            np.equal(codes, category, out=values)
            if predictor.shares or predictor is not previous:
                values[codes < 0] = predictor.shares[category] if predictor.shares else np.nan
            previous = predictor
        return variables.T

    def design(self, sample: Sample) -> Design:
        matrix = sample.sheet.block.matrix
        if matrix is not None and sample.used is None and self.variables and not self.gap_fills:
            first = self.predictors[0].column
            if all(each.is_identity and each.column == at for at, each in enumerate(self.predictors, first)):
                return Design(matrix[:, first : first + len(self.variables)], self.monomials)  # the cells, with no copy
        return Design(self.variables_in(sample), self.monomials)

    def variables_in(self, sample: Sample) -> Floats:
        """Rows in use × variables, worked out from the sample's columns."""
        return self._variables(lambda each: each.in_sample(sample), lambda each: each.codes_in(sample), len(sample.y))


def build_encoding(expressions: Sequence[Expression], sample: Sample, options: Options) -> Encoding:
    # Each transform gives at least one column, so this much is known before any of them has read the rows.
    least_width = len({transform for expression in expressions for transform, _ in expression.factors})
    limits.check_terms(least_width)
    limits.check_cells(len(sample.y), least_width)
    predictors, products = _expand(expressions, sample, options)
    has_intercept = options.intercept and options.fixed_intercept is None
    if not products and not has_intercept:
        held = "a fixed intercept" if options.intercept else "intercept=no"
        raise InputError(f"With no terms and {held} there is nothing to fit.", "Add a term, or keep the intercept.")
    variables, alone, crossed = _variables(predictors, options.intercept)

    monomials: list[Monomial] = [()] if has_intercept else []
    names = ["Intercept"] if has_intercept else []
    terms = []
    for factors in products:
        first, ranges = len(names), [(crossed if len(factors) > 1 else alone)[at] for at, _ in factors]
        limits.check_terms(first - has_intercept + math.prod(map(len, ranges)))
        if len(factors) == 1 == factors[0][1]:
            for at in ranges[0]:
                monomials.append((at,))
                names.append(variables[at].name)
        else:
            for chosen in product(*ranges):
                powers = [(at, power) for at, (_, power) in zip(chosen, factors)]
                monomials.append(tuple(sorted(at for at, power in powers for _ in range(power))))
                names.append(_product_name([(variables[at].name, power) for at, power in powers]))
        terms.append(Term(tuple([(predictors[at], power) for at, power in factors]), range(first, len(names))))
    limits.check_cells(len(sample.y), len(names) - has_intercept)
    fills = gaps.fills(sample, options)
    if exposure := exposure_of(sample.sheet, options):
        predictors, variables = [*predictors, exposure.learn(sample)], [*variables, Variable(exposure)]
        fills.pop(exposure.key, None)
    return Encoding(predictors, variables, terms, tuple(monomials), names, fills)


def _product_name(factors: list[tuple[str, int]]) -> str:
    return " × ".join(f"{name}^{power}" if power > 1 else name for name, power in factors)


def _expand(
    expressions: Sequence[Expression], sample: Sample, options: Options
) -> tuple[list[Predictor], list[_Product]]:
    """The distinct predictors and the distinct terms, each in the order in which it first appears."""
    predictors: dict[Predictor, int] = {}
    products: dict[frozenset[tuple[int, int]], _Product] = {}
    for crossed in _crossed_predictors(expressions, sample, options):
        highest: dict[int, int] = {}
        own_highest: dict[int, int] = {}
        for predictor, power in crossed:
            at = predictors.setdefault(predictor, len(predictors))
            highest[at] = limits.check_degree(highest.get(at, 0) + power)
            own_highest[at] = _highest_power_alone(predictor, highest[at], options.degree, sample)
        for factors in _products(highest, own_highest):
            products.setdefault(frozenset(factors), factors)
        limits.check_terms(len(products))
    nuisances = {each.name: each.learn(sample) for predictor in predictors for each in predictor.nuisance_terms()}
    alone = [((at, 1),) for at in range(len(predictors), len(predictors) + len(nuisances))]
    return [*predictors, *nuisances.values()], [*products.values(), *alone]


def _crossed_predictors(
    expressions: Sequence[Expression], sample: Sample, options: Options
) -> Iterator[Sequence[tuple[Predictor, int]]]:
    """`kink(Hours, 8)*Type` crosses each of the kink's two parts with Type. A gap's marker is crossed with nothing."""
    for expression in expressions:
        factors = [
            [(_learn(part, sample, options), power) for part in transform.parts()]
            for transform, power in expression.factors
        ]
        yield from product(*factors)
        if options.gaps == "keep":
            for marker in gaps.markers([predictor for parts in factors for predictor, _ in parts], sample):
                yield [(marker, 1)]


def _learn(transform: Transform, sample: Sample, options: Options) -> Predictor:
    """`log=x` takes the log of each numeric column but 0/1 flags, and `log=y` that of y's lags."""
    if isinstance(transform, Searchable) and transform.lacks_number:
        raise transform.needs_number("in this function")
    predictor = transform.learn(sample)
    if options.is_auto and isinstance(predictor, CategoricalTransform):
        return predictor.with_average(sample)
    is_logged = scale_for(options).is_relative if predictor.reads_y else options.logs_x
    if is_logged and isinstance(predictor, NumericTransform) and not predictor.is_flag(sample):
        return (predictor.log_of(0.0) or predictor).learn(sample)
    return predictor


def _highest_power_alone(predictor: Predictor, written: int, degree: int, sample: Sample) -> int:
    """`degree=` adds powers of a predictor by itself, and not of the products that it is in."""
    if isinstance(predictor, CategoricalTransform):
        if written > 1:
            name = short(predictor.heading)
            raise InputError(f"{name} is a category, so it has no powers.", f"Write {name} once, with no ^.")
        return 1
    return degree if degree > written and not predictor.is_flag(sample) else written


def _products(highest: dict[int, int], highest_alone: dict[int, int]) -> list[_Product]:
    """Each factor's powers, then the products of two factors, of three, and so on."""
    products: list[_Product] = [((at, power),) for at, most in highest_alone.items() for power in range(1, most + 1)]
    if len(highest) > 1:
        limits.check_terms(math.prod(power + 1 for power in highest.values()) - 1)
        for size in range(2, len(highest) + 1):
            for chosen in combinations(highest, size):
                products += product(*([(at, power) for power in range(1, highest[at] + 1)] for at in chosen))
    return products


def _variables(predictors: list[Predictor], intercept: bool) -> tuple[list[Variable], list[range], list[range]]:
    """The variables; and for each predictor, those that it has by itself, and those that it has in a product."""
    # Without an intercept the first category has no baseline, as in R.
    complete = (
        None if intercept else next((each for each in predictors if isinstance(each, CategoricalTransform)), None)
    )
    variables: list[Variable] = []
    alone, crossed = [], []
    for predictor in predictors:
        first = len(variables)
        if isinstance(predictor, NumericTransform):
            variables.append(Variable(predictor))
        else:
            limits.check_terms(len(predictor.keys) - 1)
            # A lone category keeps a column, so that the fit reports it and does not pass over it.
            has_baseline = predictor is not complete and len(predictor.keys) > 1
            variables += [Variable(predictor, category) for category in range(has_baseline, len(predictor.keys))]
        alone.append(range(first, len(variables)))
        crossed.append(alone[-1][1:] if predictor is complete else alone[-1])
    return variables, alone, crossed
