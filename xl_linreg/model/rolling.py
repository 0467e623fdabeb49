"""The fit of every window of a series: by running sums where they serve, and otherwise by refitting."""

import numpy as np

from xl_linreg.model.arrays import Ints, Mask
from xl_linreg.model.design import Data
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.estimators.least_squares import LEAST_SQUARES
from xl_linreg.model.inference.covariance import CLASSIC, CovarianceType
from xl_linreg.model.linalg.windows import fit_windows
from xl_linreg.model.resampling import FitSummaries, RowSets, summarise_fits
from xl_linreg.model.work import Budget, least_squares_cost


def window_sets(order: Ints, used: Mask, window: int, first: int) -> RowSets:
    """The window that ends at each place from `first` on. `used` is False at a gap, and `order` lists the rest."""
    ends = used.cumsum()
    starts = np.pad(ends[:-window], (window, 0))[first:]
    return RowSets(order, starts, ends[first:] - starts)


def summarise_windows(
    estimator: Estimator,
    data: Data,
    sets: RowSets,
    used: Mask,
    window: int,
    covariance: CovarianceType = CLASSIC,
    lags: int | None = None,
) -> FitSummaries:
    """`sets` is from `window_sets`, and `data` holds the rows that are `used`, in time order."""
    size, budget = len(data.design.monomials), Budget()
    first, sets = len(used) - len(sets.counts), sets._replace(order=np.arange(len(data.y)))
    if estimator != LEAST_SQUARES or not covariance.is_classic:
        counts, repeats = np.unique(sets.counts, return_counts=True)
        cost = sum(estimator.cost(count, size) * times for count, times in zip(counts.tolist(), repeats.tolist()))
        budget.require(cost if covariance.is_classic else 2 * cost)  # a sandwich takes about as long as the fit
        return summarise_fits(estimator, data, sets, covariance, lags)

    found = fit_windows(data.design, data.y, data.weights, used, window, budget, first)
    fits = FitSummaries(
        sets.counts,
        np.full(len(sets.counts), size),
        found.r_squared[first:],
        found.standard_error[first:],
        found.coefficients[first:],
        found.standard_errors[first:],
        {},
    )
    if len(doubtful := np.flatnonzero(~found.trusted[first:])):
        budget.require(least_squares_cost(int(sets.counts[doubtful].sum()), size))
        refits = summarise_fits(estimator, data, RowSets(sets.order, sets.starts[doubtful], sets.counts[doubtful]))
        for name in ("needed", "r_squared", "standard_error", "coefficients", "standard_errors"):
            getattr(fits, name)[doubtful] = getattr(refits, name)
        fits.failures.update({int(doubtful[at]): failure for at, failure in refits.failures.items()})
    return fits
