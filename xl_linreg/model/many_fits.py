"""One model fitted to each of many groups or windows. Least squares with classic errors has a fast path for each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.failures import FitFailure
from xl_linreg.model.inference.covariance import CLASSIC, CovarianceType
from xl_linreg.model.linalg.quick import solve_quickly
from xl_linreg.model.linalg.windows import fit_windows
from xl_linreg.model.work import Budget, least_squares_cost

_CELLS_AT_ONCE = 150_000


class RowSets(NamedTuple):
    """Many sets of rows, each a stretch of one ordering. Groups do not overlap, and windows do."""

    order: Ints
    starts: Ints
    counts: Ints

    @classmethod
    def of_groups(cls, groups: Ints, group_count: int) -> "RowSets":
        counts = np.bincount(groups, minlength=group_count)
        order = np.argsort(groups.astype(np.min_scalar_type(group_count)), kind="stable")
        return cls(order, np.cumsum(counts) - counts, counts)

    def rows(self, index: int) -> Ints:
        return self.order[self.starts[index] : self.starts[index] + self.counts[index]]


class FitSummaries(NamedTuple):
    """One entry or one row for each set, with NaN where it has no such figure."""

    counts: Ints
    needed: Ints
    """The fewest rows that could be fitted. A term that is 0 throughout, such as an absent category, needs none."""
    r_squared: Floats
    standard_error: Floats
    coefficients: Floats
    standard_errors: Floats
    failures: dict[int, FitFailure]
    not_unique: tuple[int, ...] = ()
    """The sets for which other coefficients fit equally well."""


def summarise_fits(
    estimator: Estimator, data: Data, sets: RowSets, covariance: CovarianceType = CLASSIC, lags: int | None = None
) -> FitSummaries:
    """Sets of about the same size are solved together where they can be, and the rest one at a time."""
    total, size = len(sets.counts), len(data.design.monomials)
    needed = _rows_needed(data.design, sets) if estimator.needs_full_rank else np.full(total, 2)
    fits = FitSummaries(sets.counts, needed, *np.full((2, total), np.nan), *np.full((2, total, size), np.nan), {})  # type: ignore[call-arg]
    waiting = sets.counts >= needed
    if estimator.solves_normal_equations and covariance.is_classic:
        waiting &= ~_fit_in_stacks(data, sets, fits)

    budget, not_unique = Budget(), []
    budget.require(sum(estimator.cost(count, size) for count in sets.counts[waiting].tolist()))
    for index in np.flatnonzero(waiting).tolist():
        try:
            fit = estimator.fit(data.rows(sets.rows(index)), budget)
        except FitFailure as failure:
            fits.failures[index] = failure
            continue
        fits.r_squared[index], fits.standard_error[index] = fit.r_squared, fit.standard_error
        fits.coefficients[index] = fit.coefficients
        fits.standard_errors[index] = covariance.of(fit, lags).standard_errors()
        if not fit.is_unique:
            not_unique.append(index)
    return fits._replace(not_unique=tuple(not_unique))


def _rows_needed(design: Design, sets: RowSets) -> Ints:
    needed = np.full(len(sets.counts), len(design.monomials))
    if sets.counts.min() < len(design.monomials):
        running = (np.append(0, np.cumsum(variable[sets.order] != 0)) for variable in design.variables.T)
        absent = [each[sets.starts + sets.counts] == each[sets.starts] for each in running]
        needed -= sum(np.any([absent[each] for each in monomial], axis=0) for monomial in design.monomials if monomial)
    return np.asarray(np.maximum(needed, 1))


def _fit_in_stacks(data: Data, sets: RowSets, fits: FitSummaries) -> Mask:
    """Fill in what the quick solver finds to 13 digits, and say which sets those are."""
    solved = np.zeros(len(sets.counts), bool)
    for batch in _batches(sets.counts, len(data.design.monomials)):
        # Shorter sets are padded with their last row, at no weight.
        places, lengths = np.arange(sets.counts[batch].max()), sets.counts[batch, None]
        rows = sets.order[sets.starts[batch, None] + np.minimum(places, lengths - 1)]
        weights: Floats | None = None
        if data.weights is not None or lengths.min() < len(places):
            weights = np.where(places < lengths, 1.0 if data.weights is None else data.weights[rows], 0.0)
        design = Design(data.design.variables.take(rows, axis=0), data.design.monomials)
        solution, good = solve_quickly(design, data.y[rows], weights)
        assert solution is not None
        solved[batch] = good
        done, loadings = batch[good], solution.loadings[good]
        components = solution.components[good, int(design.intercept) :]
        explained, unexplained = np.vecdot(components, components), np.square(solution.residual_norm)[good]
        fits.r_squared[done] = explained / (explained + unexplained)
        fits.standard_error[done] = sigma = np.sqrt(unexplained / (sets.counts[done] - len(design.monomials)))
        fits.coefficients[done] = solution.coefficients[good]
        fits.standard_errors[done] = np.sqrt(np.vecdot(loadings, loadings)) * sigma[:, None]
    return solved


def _batches(counts: Ints, size: int) -> Iterator[Ints]:
    """The sets with more rows than coefficients, in batches whose sizes differ by under a fifth."""
    candidates = np.flatnonzero(counts > size)
    size_classes = np.ceil(4 * np.log2(counts[candidates]))
    for size_class in np.unique(size_classes):
        alike = candidates[size_classes == size_class]
        cells = len(alike) * counts[alike].max() * size
        yield from np.array_split(alike, min(len(alike), -(-cells // _CELLS_AT_ONCE)))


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
    if not (estimator.solves_normal_equations and covariance.is_classic):
        counts, repeats = np.unique(sets.counts, return_counts=True)
        cost = sum(estimator.cost(count, size) * times for count, times in zip(counts.tolist(), repeats.tolist()))
        budget.require(cost if covariance.is_classic else 2 * cost)  # a sandwich takes about as long as the fit
        return summarise_fits(estimator, data, sets, covariance, lags)

    trusted, *figures = fit_windows(data.design, data.y, data.weights, used, window, budget, first)
    fits = FitSummaries(sets.counts, np.full(len(sets.counts), size), *figures, {})  # type: ignore[call-arg, arg-type]
    if len(doubtful := np.flatnonzero(~trusted)):
        budget.require(least_squares_cost(int(sets.counts[doubtful].sum()), size))
        refits = summarise_fits(estimator, data, RowSets(sets.order, sets.starts[doubtful], sets.counts[doubtful]))
        for name in ("needed", "r_squared", "standard_error", "coefficients", "standard_errors"):
            getattr(fits, name)[doubtful] = getattr(refits, name)
        fits.failures.update({int(doubtful[at]): failure for at, failure in refits.failures.items()})
    return fits
