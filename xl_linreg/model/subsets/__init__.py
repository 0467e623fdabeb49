"""The search for the best subsets, on all rows and again on each split's training rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from xl_linreg.model.arrays import Floats, mean, power_of_two_above
from xl_linreg.model.design import Design
from xl_linreg.model.linalg.basis import Basis
from xl_linreg.model.resampling import Split
from xl_linreg.model.subsets.branch_and_bound import MAX_EXACT_PREDICTORS, best_subsets, forward_selection
from xl_linreg.model.work import Budget, TooMuchWork, least_squares_cost

Subsets = list[tuple[int, ...]]
"""The best subset of one predictor, of two, and so on."""


def search_subsets(
    predictors: Sequence[Design], y: Floats, weights: Floats | None, splits: Sequence[Split], budget: Budget
) -> tuple[list[Subsets], bool]:
    """The best subsets on all rows and then on each split, and whether the search was exhaustive.

    Each predictor comes as a design of its own, whose columns enter or leave together.
    """
    intercept = predictors[0].intercept
    blocks = [_columns(predictor) for predictor in predictors]
    scaled_y = _columns(Design(y[:, None], ((), (0,)) if intercept else ((0,),)))
    columns = np.vstack([np.ones((int(intercept), len(y))), *blocks, scaled_y])
    if weights is not None:
        columns *= np.sqrt(weights / weights.max())
    budget.spend(search_cost(len(y), len(columns)))
    grams = [_centred(gram, intercept) for gram in _training_grams(columns, splits)]
    widths = [len(block) for block in blocks]
    try:
        return [best_subsets(each, widths) for each in grams], len(predictors) <= MAX_EXACT_PREDICTORS
    except TooMuchWork:
        return [forward_selection(each, widths) for each in grams], False


def search_cost(rows: int, columns: int) -> float:
    return 2 * least_squares_cost(rows, columns) + 11 * 4e-10 * columns**3


def _training_grams(columns: Floats, splits: Sequence[Split]) -> Iterator[Floats]:
    """The Gram matrix of all rows, then of each split's training rows. Each is a sum of parts, never a difference."""
    parts = [splits[0].training] if splits[0].in_time_order else []
    parts += [split.held_out for split in splits]
    grams = [block @ block.T for block in (columns[:, rows] for rows in parts)]
    yield np.sum(grams, axis=0)
    for at in range(len(splits)):
        yield np.sum(grams[: at + 1] if splits[at].in_time_order else grams[:at] + grams[at + 1 :], axis=0)


def _centred(gram: Floats, intercept: bool) -> Floats:
    """With the intercept, which is the first column, swept out: Gᵢⱼ − Gᵢ₀G₀ⱼ/G₀₀."""
    if not intercept:
        return gram
    centred: Floats = gram[1:, 1:] - np.outer(gram[1:, 0], gram[0, 1:] / gram[0, 0])
    varies = centred.diagonal() > 1e-13 * gram.diagonal()[1:]  # of a constant column, only rounding is left
    return centred * varies * varies[:, None]


def _columns(design: Design) -> Floats:
    """The columns but the intercept, centred and of a size near 1."""
    variables = design.variables / power_of_two_above(np.abs(design.variables).max(axis=0))
    centres = np.array([mean(variable) for variable in variables.T])
    return Basis(design.monomials, centres * design.intercept).columns(variables)[int(design.intercept) :]
