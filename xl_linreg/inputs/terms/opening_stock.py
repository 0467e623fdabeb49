"""The stock with which a carry-over opens, where a log, a power or a product keeps it from being a term apart."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from xl_linreg.inputs.options import Options
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.terms.carryover import Carryover
from xl_linreg.inputs.terms.encoding import Encoding, build_encoding
from xl_linreg.inputs.terms.parser import Expression
from xl_linreg.inputs.terms.transform import Transform
from xl_linreg.model.design import Data
from xl_linreg.model.estimators.least_squares import LEAST_SQUARES
from xl_linreg.model.many_fits import RowSets, summarise_fits

# Of the stock that a series' mean would build up, and then of the best stock so far.
_MULTIPLES = ((0, 0.05, 0.15, 0.3, 0.5, 0.75, 1, 1.5, 2.2, 3.3, 5), (1, 0.6, 0.8, 1.25, 1.6), (1, 0.9, 1.1))


def with_opening_stocks(
    expressions: Sequence[Expression], encoding: Encoding, sample: Sample, options: Options, data: Data
) -> Sequence[Expression]:
    """Each series gets the stock that fits it best. A coarse grid will do, as its `OpeningStock` term then makes one
    step of Gauss and Newton's method, and lets every standard error allow for the stock. One that is given stays.
    """
    if (timeline := sample.timeline) is None:
        return expressions
    curved = {
        predictor: None
        for term in encoding.terms
        for predictor, power in term.factors
        if isinstance(predictor, Carryover)
        and (predictor.rate and not predictor.stocks)
        and (predictor.shift_in_log is not None or power * len(term.factors) > 1)
    }
    if not curved:
        return expressions
    series_in_time, series = np.cumsum(timeline.positions == 0) - 1, np.zeros(len(sample.all_y.values), np.intp)
    series[timeline.rows] = series_in_time
    sets = RowSets.of_groups(sample.take(series), series_in_time[-1] + 1)
    estimator = LEAST_SQUARES if options.method.family.is_additive else options.method
    for carryover in list(curved) * min(len(curved), 2):
        sums = np.bincount(series_in_time, np.nan_to_num(carryover.numbers_in(sample).values[timeline.rows]))
        stocks = np.maximum(sums, 0.0) / np.bincount(series_in_time) / (1 - carryover.rate)
        others = [each.predictor not in carryover.nuisance_terms() for each in encoding.variables]
        for multiples in _MULTIPLES:
            fits = []
            for multiple in multiples:
                tried = opening_with(expressions, carryover, stocks * multiple)
                design = build_encoding(tried, sample, options).design(sample)
                # Its own term is left out. Nuisance terms come last, and each is one variable.
                design = design._replace(variables=design.variables[:, others], monomials=design.monomials[:-1])
                fits.append(summarise_fits(estimator, data._replace(design=design), sets).r_squared)
            stocks = stocks * np.array(multiples)[np.nan_to_num(fits, nan=-np.inf).argmax(axis=0)]
        expressions = opening_with(expressions, carryover, stocks)
    return expressions


def opening_with(expressions: Sequence[Expression], carryover: Carryover, stocks: Iterable[float]) -> list[Expression]:
    def opened(term: Transform) -> Transform:
        if isinstance(term, Carryover) and carryover.is_same_as(term):
            return replace(term, stocks=tuple(stocks))
        return term

    return [each.mapped(opened) for each in expressions]
