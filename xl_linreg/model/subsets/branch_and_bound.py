"""The subset of predictors with the least residual sum of squares (RSS), for each size.

`gram` is the finite cross-product matrix of the design columns followed by y, centred if there is an intercept.
Predictor i owns the next `widths[i]` columns. A result holds sorted predictor indexes for sizes 1, 2, and so on.

The search is branch and bound (Furnival and Wilson, 1974): dropping predictors never lowers the RSS, so a model that
is already worse than the best of some smaller size needs none of its subsets of that size tried.

1. `_standardize` turns the Gram matrix into correlations, so that an RSS is a share of y's sum of squares.
2. `_forward_order` puts the strongest predictors first. By itself it is forward selection.
3. `_BranchAndBound` starts from the full model, and keeps or drops each predictor in turn.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from xl_linreg.model.ordering import first_largest
from xl_linreg.model.work import Budget

MAX_EXACT_PREDICTORS = 30
# Work is counted in matrix entries handled, never in seconds, so that the same input always has the same outcome.
WORK_BUDGET = 600_000_000

_NEGLIGIBLE = 1e-12  # A share of a sum of squares that cross-products cannot tell from zero.
_RELATIVE_TIE = 1e-9
_EIGENVALUE_FLOOR = 1e-14
_BATCH_ENTRIES = 100_000  # Keeps a batch in cache, and bounds memory: only a batch or two wait at each depth.
_BATCH_OVERHEAD = 30_000  # What numpy's calls cost for a batch of any size, in entries.
_FEW_PREDICTORS = 10  # Trying all their subsets costs less than ordering and pruning them.


def best_subsets(gram: np.ndarray, widths: Sequence[int]) -> list[tuple[int, ...]]:
    """Exact up to `MAX_EXACT_PREDICTORS` (or raises `TooMuchWork`), and forward selection beyond."""
    if not 1 < len(widths) <= MAX_EXACT_PREDICTORS:
        return forward_selection(gram, widths)
    budget = Budget(WORK_BUDGET)
    budget.spend(len(gram) ** 3 // 5)
    correlations, columns = _standardize(gram, widths)
    order = _distinct_predictors(correlations, columns) if correlations[-1, -1] else []
    if len(order) > _FEW_PREDICTORS:
        # Deciding the strongest first prunes soonest, because dropping one of them is rarely affordable.
        order = [order[i] for i in _forward_order(correlations, [columns[i] for i in order])]
    masks = _BranchAndBound(correlations, [columns[i] for i in order], budget).run() if order else []
    subsets = [tuple(sorted(index for bit, index in enumerate(order) if mask >> bit & 1)) for mask in masks]
    return subsets + _nested_subsets(order, [index for index in range(len(widths)) if index not in order])


def forward_selection(gram: np.ndarray, widths: Sequence[int]) -> list[tuple[int, ...]]:
    """Each subset adds to the one before it the predictor that lowers the RSS most, the earliest on a tie."""
    return _nested_subsets([], _forward_order(*_standardize(gram, widths)) if len(widths) > 1 else range(len(widths)))


def _nested_subsets(start: Sequence[int], additions: Sequence[int]) -> list[tuple[int, ...]]:
    return [tuple(sorted([*start, *additions[:count]])) for count in range(1, len(additions) + 1)]


def _standardize(gram: np.ndarray, widths: Sequence[int]) -> tuple[np.ndarray, list[range]]:
    """The correlation matrix, with each predictor's columns made orthonormal, and the columns that each then needs."""
    squares = gram.diagonal()
    scale = 1 / np.sqrt(np.where(squares > 0, squares, np.inf))
    correlations = gram * scale * scale[:, None]
    columns = []
    for width, end in zip(widths, accumulate(widths)):
        own, rank = slice(end - width, end), int(width == 1 and squares[end - 1] > 0)
        if width > 1:
            basis = _whitener(correlations[own, own])
            correlations[:, own] = correlations[:, own] @ basis
            correlations[own] = basis.T @ correlations[own]
            rank = int(basis.any(axis=0).sum())
        columns.append(range(end - rank, end))
    return correlations, columns


def _whitener(block: np.ndarray) -> np.ndarray:
    """Combinations that make a block's columns orthonormal. Redundant directions come first, as zeros."""
    values, vectors = np.linalg.eigh(block)
    return np.asarray(vectors / np.sqrt(np.where(values > _NEGLIGIBLE, values, np.inf))[..., None, :])


def _distinct_predictors(correlations: np.ndarray, columns: list[range]) -> list[int]:
    """Leave out each predictor that a single other one can stand in for: it would only multiply the ties."""
    owns = np.zeros((len(columns), len(correlations)))
    for index, own in enumerate(columns):
        owns[index, own.start : own.stop] = 1
    covers = owns @ correlations**2 @ owns.T >= owns.sum(axis=1) * (1 - _NEGLIGIBLE / 10)
    covered = (covers & (~covers.T | ~np.tri(len(columns), dtype=bool))).any(axis=0)
    return [index for index, own in enumerate(columns) if own and not covered[index]]


def _forward_order(correlations: np.ndarray, columns: list[range]) -> list[int]:
    """A Cholesky factorization that pivots on the gain in fit, and updates only what choosing a pivot needs."""
    groups = []  # By width: the predictors, their columns, and what is left of each one's block of correlations.
    for width in {len(own) for own in columns} - {0}:
        members = np.array([index for index, own in enumerate(columns) if len(own) == width])
        indexes = np.array([columns[index] for index in members])
        groups.append((members, indexes, correlations[indexes[:, :, None], indexes[:, None]]))
    factor, rank = np.empty_like(correlations), 0
    with_y = correlations[-1].copy()  # Products with y's residual. The last is the RSS.
    waiting, order = np.ones(len(columns), bool), []
    while waiting.sum() > 1 and with_y[-1] > _NEGLIGIBLE:
        gains = np.zeros(len(columns))
        for members, indexes, blocks in groups:
            left = waiting[members]
            gains[members[left]] = ((with_y[indexes[left]][:, None] @ _whitener(blocks[left])) ** 2).sum(axis=(1, 2))
        if not gains.any():
            break
        order.append(chosen := first_largest(gains))
        waiting[chosen], own = False, columns[chosen]
        remainder = correlations[own] - factor[:rank, own].T @ factor[:rank]
        factor[rank : rank + len(own)] = rows = _whitener(remainder[:, own]).T @ remainder
        rank += len(own)
        with_y -= rows[:, -1] @ rows
        for _, indexes, blocks in groups:
            blocks -= rows.T[indexes] @ rows.T[indexes].mT
    return order + [int(index) for index in np.flatnonzero(waiting)]


class _Nodes(NamedTuple):
    """Models that have kept or dropped the same leading predictors, and still hold all the undecided ones.

    A factor is [z | T]. T is upper triangular, with the columns to be decided next at its end; T'T is the
    undecided part of the model's inverse Gram matrix and T'z its coefficients. Dropping columns adds to the RSS
    the squared projection of z on them. Working with this square root keeps singular data accurate.
    """

    factors: np.ndarray  # The last axis of each field runs over the nodes.
    rss: np.ndarray
    masks: np.ndarray  # Bit i is set while the model holds predictor i.


def _drop_last_columns(factors: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The factors [z | T] (m × (m + 1) × nodes), triangular again without their last columns, and each RSS's rise."""
    if width > 4:
        reordered = np.concatenate([factors[:, -width:], factors[:, 1:-width], factors[:, :1]], axis=1)
        rotated = np.asarray(np.linalg.qr(reordered.transpose(2, 0, 1), mode="r")).transpose(1, 2, 0)
        return np.roll(rotated[width:, width:], 1, axis=1), (rotated[:width, -1] ** 2).sum(axis=0)
    rise = np.zeros(factors.shape[2])
    for _ in range(width):
        # The Givens rotations that fold the last column into its top row, in closed form by sums from the bottom.
        last = factors[:, -1:]
        sums = factors * last
        for row in range(len(sums) - 1, 0, -1):  # Several times faster than cumsum along this axis.
            sums[row - 1] += sums[row]
        squares = sums[:, -1:]
        rise += sums[0, 0] ** 2 / squares[0, 0]
        rotated = sums[1:, :-1] * (last[:-1] / squares[1:])
        rotated -= factors[:-1, :-1]
        rotated *= np.sqrt(squares[1:] / squares[:-1])
        factors = rotated
    return factors, rise


def _clearly_below(rss: np.ndarray) -> np.ndarray:
    """What another RSS must be under, to differ from these by more than rounding."""
    return np.asarray(rss * (1 - _RELATIVE_TIE) - _NEGLIGIBLE)


class _BranchAndBound:
    """Branch and bound that keeps or drops each predictor in turn, depth first over batches of nodes."""

    def __init__(self, correlations: np.ndarray, columns: list[range], budget: Budget) -> None:
        self.budget, self.widths = budget, [len(own) for own in columns]
        self.edges = np.array([0, *accumulate(reversed(self.widths))])  # Of the predictors' columns in T.
        self.best_rss = np.full(len(columns) + 1, np.inf)
        self.best_masks = np.zeros(len(columns) + 1, np.int64)
        used = [*(column for own in columns for column in own), -1]
        # The floor makes a singular matrix invertible, and moves it no further than rounding already has.
        values, vectors = np.linalg.eigh(correlations[used][:, used])
        upper = np.asarray(np.linalg.qr((vectors * np.sqrt(np.maximum(values, _EIGENVALUE_FLOOR))).T, mode="r"))
        factor = np.column_stack([np.linalg.inv(upper[:-1, :-1]).T, upper[:-1, -1]])[::-1, ::-1]
        self.root = _Nodes(factor[:, :, None], upper[-1, -1:] ** 2, np.array([2 ** len(columns) - 1]))
        self.variance_bounds: dict[int, np.ndarray] = {}

    def run(self) -> list[int]:
        """The mask of the best subset of each size."""
        pending = [(0, self.root)]
        while pending:
            depth, nodes = pending.pop()
            nodes, undecided = self._branch(nodes, depth), len(self.widths) - depth - 1
            if undecided > 1 and nodes.factors.size < 4000:  # Too little to repay the overhead of pruning.
                pending.append((depth + 1, nodes))
                continue
            self._record(nodes, undecided)
            if undecided > 1 and len(survivors := self._unpruned(nodes, undecided)):
                batches = min(len(survivors), 1 + len(survivors) * len(nodes.factors) ** 2 // _BATCH_ENTRIES)
                for batch in np.array_split(survivors, batches):
                    pending.append((depth + 1, _Nodes(*(field.take(batch, axis=-1) for field in nodes))))
        return [int(mask) for mask in self.best_masks[1:]]

    def _branch(self, nodes: _Nodes, depth: int) -> _Nodes:
        width, (rows, _, count) = self.widths[depth], nodes.factors.shape
        passes = 1 + min(width, 5 + rows // 100)  # One to keep, then one per dropped column or the worth of a QR.
        self.budget.spend(_BATCH_OVERHEAD + count * passes * (rows + 4) ** 2)
        dropped, rise = _drop_last_columns(nodes.factors, width)
        return _Nodes(
            np.concatenate([nodes.factors[:-width, :-width], dropped], axis=2),
            np.concatenate([nodes.rss, nodes.rss + rise]),
            np.concatenate([nodes.masks, nodes.masks ^ (1 << depth)]),
        )

    def _record(self, nodes: _Nodes, undecided: int) -> None:
        """Try each model without its last 0, 1, 2... predictors, which adds the squares of z's first entries."""
        drops = np.arange(undecided + 1)[:, None]
        rss = nodes.rss + (np.arange(len(nodes.factors)) < self.edges[drops]) @ nodes.factors[:, 0] ** 2
        sizes = np.bitwise_count(nodes.masks) - drops
        dropped, node = np.nonzero(rss < _clearly_below(self.best_rss)[sizes])
        rss, sizes = rss[dropped, node], sizes[dropped, node]
        np.minimum.at(self.best_rss, sizes, rss)
        winners = np.flatnonzero(_clearly_below(rss) <= self.best_rss[sizes])  # Of a tie, the first wins everywhere.
        winners = winners[np.unique(sizes[winners], return_index=True)[1]]
        self.best_masks[sizes[winners]] = nodes.masks[node[winners]] % 2 ** (len(self.widths) - dropped[winners])

    def _unpruned(self, nodes: _Nodes, undecided: int) -> np.ndarray:
        """The nodes that might beat the best of some size by dropping some, but not all, of the undecided."""
        z, triangles = nodes.factors[:, 0], nodes.factors[:, 1:]
        squared_coefficients = np.einsum("ijn,in->jn", triangles, z) ** 2
        # Dropping column j alone adds bⱼ²/Vⱼⱼ to the RSS, for V = T'T. Any set adds at least Σ bⱼ²/Dⱼ, if D ≥ V.
        alone = squared_coefficients / np.einsum("ijn,ijn->jn", triangles, triangles)
        additive = squared_coefficients / self._variance_bounds(len(triangles))
        if len(triangles) > undecided:
            alone = np.maximum.reduceat(alone, self.edges[:undecided])
            additive = np.add.reduceat(additive, self.edges[:undecided])
        # Dropping k predictors costs at least the k-th cheapest alone, and at least the k least additive shares.
        least_rise = np.maximum(np.sort(alone, axis=0)[:-1], np.tri(undecided)[:-1] @ np.sort(additive, axis=0))
        sizes = np.bitwise_count(nodes.masks) - np.arange(1, undecided)[:, None]
        return np.flatnonzero((nodes.rss + least_rise < _clearly_below(self.best_rss)[sizes]).any(axis=0))

    def _variance_bounds(self, count: int) -> np.ndarray:
        """A diagonal that dominates T'T of every node with `count` columns, since dropping only shrinks T'T."""
        if count not in self.variance_bounds:
            self.budget.record(count**3 // 40)
            triangle = self.root.factors[:count, 1 : count + 1, 0]
            variances = (triangle**2).sum(axis=0)
            unit = triangle / np.sqrt(variances)
            self.variance_bounds[count] = variances[:, None] * np.linalg.eigvalsh(unit.T @ unit)[-1]
        return self.variance_bounds[count]
