"""From a sample and its terms to a `Problem`, refusing the models that could have no sound fit."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.options import Options, bracketed
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.scales import fixed_intercept_on, scale_for
from xl_linreg.inputs.terms.carryover import Carryover
from xl_linreg.inputs.terms.encoding import Encoding, build_encoding
from xl_linreg.inputs.terms.found_numbers import find_numbers
from xl_linreg.inputs.terms.named_columns import cluster_column
from xl_linreg.inputs.terms.opening_stock import with_opening_stocks
from xl_linreg.inputs.terms.parser import Expression
from xl_linreg.inputs.terms.signs import positive_columns
from xl_linreg.inputs.values.columns import Categories, Numbers
from xl_linreg.inputs.values.outcomes import NO_OUTCOMES
from xl_linreg.model.arrays import Ints
from xl_linreg.model.design import Data, Offset
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.penalised import with_constraints
from xl_linreg.model.failures import FitFailure
from xl_linreg.model.fit import Fit
from xl_linreg.model.work import Budget
from xl_linreg.problem import Problem
from xl_linreg.wording import counted, figure, short

_FITS_IN_A_SEARCH = 80
_COST_OF_A_TRY = 3e-4
"""Of working out a design with another opening stock, in units of the work budget."""


def build_problem(
    sample: Sample,
    expressions: Sequence[Expression],
    options: Options,
    budget: Budget | None = None,
    enough_rows: bool = True,
) -> Problem:
    """A caller that builds many gives its `budget`, which pays for finding any number that a term lacks.

    `enough_rows` is False for a model that is only one part, or one try, of a search.
    """
    sample.require_rows()
    _refuse_unsuited(sample, expressions, options.method)
    if any(each.lacks_number for each in expressions):
        return _with_numbers_found(sample, expressions, options, budget or Budget())
    encoding = build_encoding(expressions, sample, options)
    _refuse_y_as_predictor(sample, encoding)
    scale, estimator = scale_for(options), _estimator(options, encoding, sample)
    y, offset = scale.response(sample), Offset(fixed_intercept_on(scale, options), encoding.exposure is not None)
    if enough_rows and estimator.needs_full_rank and not options.is_auto and len(y) < len(encoding.names):
        rows = counted(len(y), f"usable {sample.sheet.y.line}")
        raise InputError(
            f"The model has {len(encoding.names):,} coefficients but only {rows}. {sample.describe_left_out()}".strip(),
            "Add data, or use fewer terms.",
            NUM,
        )
    if options.se.covariance.uses_time:
        _refuse_mixed_series(sample)
        sample.time_index.require_order(either_way=True)
    data = Data(
        encoding.design(sample),
        y - offset.constant if offset.constant else y,
        sample.weights,
        _clusters(sample, options) if options.se.covariance.uses_clusters else None,
        np.argsort(sample.in_time_order()) if options.se.covariance.uses_time else None,
        offset,
    )
    if (opened := with_opening_stocks(expressions, encoding, sample, options, data)) is not expressions:
        return build_problem(sample, opened, options, enough_rows=enough_rows)
    return Problem(sample, options, encoding, scale, estimator, data)


def _with_numbers_found(sample: Sample, expressions: Sequence[Expression], options: Options, budget: Budget) -> Problem:
    def refit(terms: Sequence[Expression]) -> tuple[Encoding, Fit | None]:
        problem = build_problem(sample, terms, options)
        if not problem.estimator.maximises_likelihood:
            raise InputError(
                "A term's number is found by least squares or likelihood, which this model does not use.",
                "Let LINFIT find it without method= or positive=, and then type it after a comma.",
            )
        given = (each for term in terms for each, _ in term.factors)
        stocks = _with_stocks(problem.encoding.predictors) - _with_stocks(given)
        tries = 30 * stocks**2  # each opening stock has a search of its own
        cost = (2 + tries) * problem.estimator.cost(len(sample.y), len(problem.encoding.names)) + tries * _COST_OF_A_TRY
        Budget().require(_FITS_IN_A_SEARCH * cost)
        budget.spend(cost)
        try:
            return problem.encoding, problem.estimator.fit(problem.data, Budget())
        except FitFailure:
            return problem.encoding, None

    expressions, found = find_numbers(expressions, sample, refit)
    return replace(build_problem(sample, expressions, options), found=found)


def _with_stocks(transforms: Iterable[object]) -> int:
    return len({each for each in transforms if isinstance(each, Carryover) and each.stocks})


def _refuse_unsuited(sample: Sample, expressions: Sequence[Expression], estimator: Estimator) -> None:
    """What a family that is not additive cannot model."""
    family, y = estimator.family, sample.sheet.y
    if family.is_additive:
        return
    if (below := sample.y < family.lowest).any():
        at = int(below.argmax())
        raise InputError(
            f"{y.place(sample.sheet_rows(at))} is {figure(sample.y[at])}, and method={estimator.name} needs "
            f"{figure(family.lowest)} or more.",
            "Correct it, or use another method.",
            NUM,
        )
    if sample.outcomes == NO_OUTCOMES and any(factor.reads_y for each in expressions for factor, _ in each.factors):
        raise InputError(
            f"method={estimator.name} cannot take a lag of {short(y.name)}, which is a count, an amount or a share.",
            "Use a trend and seasons, or use least squares.",
        )


def _refuse_mixed_series(sample: Sample) -> None:
    """Series that stand one above another, with no dates to sort them, stay apart."""
    panel = sample.time_index.panel
    if panel and np.mean(np.diff(sample.take(panel.series)[sample.in_time_order()]) != 0) > 0.5:
        name = sample.sheet.x[panel.columns[0]].name
        raise InputError(
            f"Each {short(name)} has its own series, so se=hac would mix their {sample.sheet.y.line}s.",
            f'Use "se=cluster({short(bracketed(name))})", or LINFITBY. For one series, add "time=rows".',
        )


def _estimator(options: Options, encoding: Encoding, sample: Sample) -> Estimator:
    if options.method.takes_penalty and options.penalty is None and len(sample.y) < 3:
        raise InputError(
            f"There are too few usable {sample.sheet.y.line}s to choose a penalty by holding some back.",
            "Add data, or give one, as in penalty=1.",
            NUM,
        )
    positive = positive_columns(options.positive, encoding, sample.sheet)
    return with_constraints(options.method, options.penalty, positive)


def _clusters(sample: Sample, options: Options) -> Ints:
    at = cluster_column(sample.sheet, options)
    assert at is not None
    column = sample.columns[at, True]
    assert isinstance(column, Categories)
    clusters: Ints = sample.take(column.codes)
    if clusters.min() == clusters.max():
        raise InputError(
            f"{short(column.source.name)} is the same in every row used, and clustered errors need several clusters.",
            "Name a column that divides the rows into many groups, or use se=robust.",
            NUM,
        )
    return clusters


def _refuse_y_as_predictor(sample: Sample, encoding: Encoding) -> None:
    if sample.sheet.x_omitted or len(sample.y) < 2:
        return
    first_row, first_y = sample.sheet_rows(0), sample.y.item(0)
    for predictor in encoding.predictors:
        column = sample.columns[predictor.key]
        if predictor.reads_y or not isinstance(column, Numbers) or column.values.item(first_row) != first_y:
            continue
        if np.array_equal(sample.take(column.values), sample.y):
            raise InputError(
                f"The predictor {short(predictor.heading)} is identical to y, so it would only predict itself.",
                "Leave that column out of the data, or list the others in terms=.",
            )
