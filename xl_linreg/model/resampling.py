"""Fitting one model again on sets of its rows: folds, groups and windows."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.base import Estimator
from xl_linreg.model.failures import FitFailure
from xl_linreg.model.fit import Fit
from xl_linreg.model.inference.covariance import CLASSIC, CovarianceType
from xl_linreg.model.work import Budget

FOLDS = 10
_CELLS_AT_ONCE = 150_000


def refit(estimator: Estimator, data: Data, row_sets: Iterable[Ints], budget: Budget) -> Iterator[Fit | FitFailure]:
    """The fit to each set of rows, or the reason that it has none."""
    for rows in row_sets:
        try:
            yield estimator.fit(data.rows(rows), budget)
        except FitFailure as failure:
            yield failure


class Split(NamedTuple):
    training: Ints
    held_out: Ints
    in_time_order: bool = False
    """The two together are in time order, and each held-out row also learns from the held-out rows before it."""


def folds(count: int) -> list[Split]:
    """Every tenth row is in one fold, so the folds need no random numbers."""
    rows = np.arange(count)
    return [Split(rows[rows % FOLDS != fold], rows[fold::FOLDS]) for fold in range(min(FOLDS, count))]


def later_half(time_order: Ints) -> list[Split]:
    """The later half of the rows, in ten stretches."""
    stretches = np.array_split(np.arange(len(time_order) // 2, len(time_order)), FOLDS)
    return [Split(time_order[: places[0]], time_order[places], True) for places in stretches if len(places)]


def predict_held_out(estimator: Estimator, fit: Fit, split: Split, budget: Budget) -> Floats:
    """`fit` is of all rows. A term that the training rows cannot estimate, as of an absent category, counts for 0."""
    predicted = None if split.in_time_order else estimator.predict_without(fit, split.held_out, budget)
    return predict_by_refitting(estimator, fit.data, split, budget) if predicted is None else predicted


def predict_by_refitting(estimator: Estimator, data: Data, split: Split, budget: Budget) -> Floats:
    if split.in_time_order:
        ordered = data.rows(np.concatenate([split.training, split.held_out]))
        return estimator.predict_one_step_ahead(ordered, range(len(split.training), len(ordered.y)), budget)
    return estimator.fit(data.rows(split.training), budget).predict(data.design.variables[split.held_out])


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
    """Sets of about the same size are solved together if the estimator can, and the rest one at a time."""
    total, size = len(sets.counts), len(data.design.monomials)
    needed = _rows_needed(data.design, sets) if estimator.needs_full_rank else np.full(total, 2)
    fits = FitSummaries(sets.counts, needed, *np.full((2, total), np.nan), *np.full((2, total, size), np.nan), {})  # type: ignore[call-arg]
    waiting = sets.counts >= needed
    if covariance.is_classic:
        waiting &= ~_fit_in_stacks(estimator, data, sets, fits)

    budget, indexes = Budget(), np.flatnonzero(waiting).tolist()
    budget.require(sum(estimator.cost(count, size) for count in sets.counts[waiting].tolist()))
    not_unique = []
    for index, fit in zip(indexes, refit(estimator, data, map(sets.rows, indexes), budget)):
        if isinstance(fit, FitFailure):
            fits.failures[index] = fit
        else:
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


def _fit_in_stacks(estimator: Estimator, data: Data, sets: RowSets, fits: FitSummaries) -> Mask:
    """Fill in what the estimator's fast path solves, and say which sets those are."""
    solved = np.zeros(len(sets.counts), bool)
    for batch in _batches(sets.counts, len(data.design.monomials)):
        # Shorter sets are padded with their last row, at no weight.
        places, lengths = np.arange(sets.counts[batch].max()), sets.counts[batch, None]
        rows = sets.order[sets.starts[batch, None] + np.minimum(places, lengths - 1)]
        weights: Floats | None = None
        if data.weights is not None or lengths.min() < len(places):
            weights = np.where(places < lengths, 1.0 if data.weights is None else data.weights[rows], 0.0)
        design = Design(data.design.variables.take(rows, axis=0), data.design.monomials)
        stack = estimator.fit_stack(Data(design, data.y[rows], weights), sets.counts[batch].astype(float))
        if stack is None:
            break
        done = batch[stack.solved]
        solved[done] = True
        fits.r_squared[done], fits.standard_error[done] = (
            stack.r_squared[stack.solved],
            stack.standard_error[stack.solved],
        )
        fits.coefficients[done] = stack.coefficients[stack.solved]
        fits.standard_errors[done] = stack.standard_errors[stack.solved]
    return solved


def _batches(counts: Ints, size: int) -> Iterator[Ints]:
    """The sets with more rows than coefficients, in batches whose sizes differ by under a fifth."""
    candidates = np.flatnonzero(counts > size)
    size_classes = np.ceil(4 * np.log2(counts[candidates]))
    for size_class in np.unique(size_classes):
        alike = candidates[size_classes == size_class]
        cells = len(alike) * counts[alike].max() * size
        batches: Sequence[Ints] = np.array_split(alike, min(len(alike), -(-cells // _CELLS_AT_ONCE)))
        yield from batches
