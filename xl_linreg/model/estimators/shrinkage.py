"""Ridge, lasso and elastic net on plain arrays: standardizing the columns, and choosing the penalty.

They minimise Σwᵢrᵢ² / 2Σwᵢ + λ (α Σ|bⱼ| + (1 − α)/2 Σbⱼ²) over the coefficients b of standardized columns
(Friedman, Hastie and Tibshirani, 2010). Unlike glmnet, y keeps its own scale.

Shapes: x is n × k and has no column for the intercept. f is the number of folds, and p that of the penalties tried.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Mask, power_of_two_above, row_blocks
from xl_linreg.model.design import Data
from xl_linreg.model.estimators import active_set
from xl_linreg.model.estimators.active_set import FactorLoss, GramLoss, SquaredLoss, cost_of_gram_step
from xl_linreg.model.estimators.base import FOLDS
from xl_linreg.model.work import Budget

_CELLS_AT_ONCE = 100_000
_WELL_CONDITIONED = 1e-4


class Tuning(NamedTuple):
    penalties: Floats
    """Those that were tried, largest first."""
    errors: Floats
    """The root mean square error of each, on held-out rows."""
    best: int


class _Standardized(NamedTuple):
    """f problems, each standardized on its own rows. The last of the k + 1 centres and scales is y's."""

    loss: GramLoss
    centres: Floats
    scales: Floats
    """Infinite for a column that does not vary, which makes it a column of zeros."""


class Table:
    """[x y] as (value − origin) / unit: near zero, so that sums of squares neither cancel nor overflow."""

    def __init__(self, x: Floats, data: Data, budget: Budget) -> None:
        budget.spend(_cost_of_moments(*x.shape))
        self.x, self.y, self.intercept = x, data.y, data.design.intercept
        self.shares = None if data.weights is None else data.weights / data.weights.max()
        weight_so_far = np.arange(1.0, len(self.y) + 1) if self.shares is None else self.shares.cumsum()
        sample = weight_so_far.searchsorted((np.arange(31) + 0.5) / 31 * weight_so_far[-1])
        self.origins = np.sort(np.column_stack([self.x[sample], self.y[sample]]), axis=0)[15]
        self.units = np.ones(len(self.origins))
        with np.errstate(all="ignore"):
            self.moments = self._moments_by_fold()
        squares = self.moments.sum(axis=0).diagonal()[:-1]
        if not ((squares > 1e-100) & (squares < 1e100)).all():
            self.units = power_of_two_above(np.append(np.abs(self.x).max(axis=0), np.abs(self.y).max()))
            self.moments = self._moments_by_fold()
        self.whole = self.standardize(self.moments.sum(axis=0, keepdims=True))
        self.y_scale = float(self.whole.scales[0, -1] * self.units[-1])

    def _blocks(self, folds: int = 1) -> Iterator[Floats]:
        """The weighted rows of [x y 1], a cache's worth at a time. Rows of zeros fill up the last turn of the folds."""
        width, origins = len(self.origins) + 1, self.origins / self.units
        for rows in row_blocks(len(self.y), folds * max(width, _CELLS_AT_ONCE // (width * folds))):
            x, y = self.x[rows], self.y[rows]
            block = np.zeros((len(y) + -len(y) % folds, width))
            own = block[: len(y)]
            np.subtract(x if (self.units == 1).all() else x / self.units[:-1], origins[:-1], out=own[:, :-2])
            own[:, -2], own[:, -1] = y / self.units[-1] - origins[-1], 1.0
            if self.shares is not None:
                own *= np.sqrt(self.shares[rows, None])
            yield block

    def _moments_by_fold(self) -> Floats:
        """The weighted sums of products of [x y 1] in each fold: f × (k + 2) × (k + 2). Row i is in fold i mod f."""
        folds = min(FOLDS, len(self.y))
        by_fold = (block.reshape(-1, folds, block.shape[1]).swapaxes(0, 1) for block in self._blocks(folds))
        return np.asarray(sum(block.mT @ block for block in by_fold))

    def standardize(self, moments: Floats) -> _Standardized:
        """With no intercept nothing is centred, but a column's scale is still its standard deviation, as in glmnet."""
        moments = moments / moments[:, -1:, -1:]
        means, products = moments[:, -1, :-1], moments[:, :-1, :-1]
        squares = np.diagonal(products, axis1=1, axis2=2)
        varies = squares - means**2 > 1e-13 * squares
        covariances = (products - means[:, :, None] * means[:, None, :]) * (varies[:, :, None] & varies[:, None, :])
        centres = means if self.intercept else np.broadcast_to(-self.origins / self.units, means.shape)
        shifts = np.where(np.abs(means - centres) > 1e-13 * np.abs(centres), means - centres, 0.0)
        products = covariances + shifts[:, :, None] * shifts[:, None, :]
        varies[:, -1] = False  # y is only being brought to a length of 1
        scales = np.sqrt(np.where(varies, squares - means**2, np.diagonal(products, axis1=1, axis2=2)))
        scales[scales == 0] = np.inf
        scales[np.isinf(scales[:, -1]), -1] = 1.0
        products /= scales[:, :, None] * scales[:, None, :]
        loss = GramLoss(np.ascontiguousarray(products[:, :-1, :-1]), products[:, :-1, -1])
        return _Standardized(loss, centres, scales)

    def loss(self, ridge: float, budget: Budget) -> SquaredLoss:
        """Of all rows. Where the Gram matrix would cost digits, it is R of a QR factorization of the rows."""
        whole, width = self.whole, len(self.origins)
        if whole.loss.is_conditioned(_WELL_CONDITIONED, ridge):
            return whole.loss
        budget.spend(6 * _cost_of_moments(*self.x.shape))
        triangle = np.empty((0, width))
        for block in self._blocks():
            block = (block[:, :-1] - whole.centres * block[:, -1:]) / whole.scales
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"), float)
        return FactorLoss(triangle / math.sqrt(self.moments[:, -1, -1].sum()), whole.loss.independent)


def _cost_of_moments(rows: int, columns: int) -> float:
    return 5e-4 + rows * columns * (4e-9 + 4e-11 * columns) + 1e-7 * columns**2


def cost_of_shrinking(rows: int, columns: int, l1_share: float, tuned: bool) -> float:
    """Usually: the true cost depends on how many coefficients are active, and is counted step by step."""
    steps = 5 * cost_of_gram_step(1, columns, min(rows, columns))
    if tuned and l1_share:
        if l1_share < 1:
            count = 110 + min(rows, columns, 100)  # a step for each penalty, and more where the active set changes
        elif rows > 1.1 * columns:
            count = 15 + min(columns, 60) + columns // 10
        else:
            count = 15 + 3 * rows  # columns that depend on each other come in one at a time
        steps += count * cost_of_gram_step(FOLDS, columns, min(rows, columns) * 3 // 4)
    elif tuned:
        steps += _cost_of_ridge_path(columns)
    return _cost_of_moments(rows, columns) + steps


def _cost_of_ridge_path(columns: int) -> float:
    return 1e-3 + FOLDS * 2e-10 * columns**3


def _penalties_to_try(table: Table, l1_share: float) -> Floats:
    """100 in equal ratios, from one that leaves nothing of any coefficient to one that hardly shrinks them.

    Where the rows outnumber the columns, a few more go on to 1/10,000 of that, for data with very little noise.
    """
    correlations = np.abs(table.whole.loss.correlations)
    if l1_share == 0:
        largest, smallest = 1e4, 1e-4
    else:
        largest = (float(correlations.max(initial=0.0)) or 1.0) * table.y_scale / l1_share
        smallest = 1e-4 * (largest if l1_share == 1 else min(largest, 1.0))
    further = smallest * 10 ** (-np.arange(1, 9 if len(table.y) > correlations.size else 1) / 2)
    return np.append(np.geomspace(largest, smallest, 100), further)


def cross_validate(table: Table, l1_share: float, positive: Mask, budget: Budget) -> Tuning:
    """Each fold is predicted by the others, standardized without it. Of penalties that tie, the largest wins."""
    held_out, penalties = table.moments, _penalties_to_try(table, l1_share)
    folds, k = len(held_out), len(positive)
    training = table.standardize(np.tensordot(1 - np.eye(folds), held_out, axes=1) if folds > 1 else held_out)
    y_scales = training.scales[:, -1:]
    if l1_share == 0 and not positive.any():
        budget.spend(_cost_of_ridge_path(k))
        path = _ridge_path(training.loss, penalties)
    else:
        # The folds share one sequence of l₁, so they must share one scale of y.
        common = float(y_scales.max())
        loss = GramLoss(training.loss.gram, training.loss.correlations * y_scales / common)
        if l1_share == 1 and not positive.any():
            budget.require(_cost_of_dependent_columns(loss, budget))
        l1 = penalties * l1_share / (common * table.units[-1])
        path = active_set.solve_path(loss, l1, penalties * (1 - l1_share), positive, budget)
        y_scales = np.full_like(y_scales, common)

    # A residual is a combination of [x y 1], so the moments of the held-out rows give its sum of squares.
    combinations = np.ones((folds, len(penalties), k + 2))
    combinations[:, :, :k] = -path * (y_scales / training.scales[:, :-1])[:, None]
    combinations[:, :, -1] = -np.vecdot(combinations[:, :, :-1], training.centres[:, None])
    squares = np.maximum(np.vecdot(combinations @ held_out, combinations).sum(axis=0), 0.0)
    best = int(np.argmax(squares <= squares.min() + 1e-12 * squares[0]))
    return Tuning(penalties, np.sqrt(squares / held_out[:, -1, -1].sum()) * table.units[-1], best)


def _cost_of_dependent_columns(loss: GramLoss, budget: Budget) -> float:
    """Where a fold's columns depend on each other, as when it lacks a baseline, the lasso admits one a step.

    Its smallest penalty leaves about as many active as the Gram matrix has rank, and that is a step for each.
    """

    def cost(steps: int) -> float:
        return sum(map(loss.cost_of_step, range(steps)))

    if loss.independent:
        return 0.0
    most = cost(loss.diagonal.shape[1])
    return most if most <= budget.left else cost(int(np.count_nonzero(np.linalg.eigvalsh(loss.gram[0]) > 1e-9)))


def _ridge_path(loss: GramLoss, penalties: Floats) -> Floats:
    """b = V (D + λI)⁻¹ Vᵀc for every λ, from G = V D Vᵀ: f × p × k."""
    eigenvalues, vectors = np.linalg.eigh(loss.gram)
    rotated = loss.correlations[:, None] @ vectors
    return np.asarray(rotated / (np.maximum(eigenvalues, 0.0)[:, None] + penalties[:, None]) @ vectors.swapaxes(1, 2))
