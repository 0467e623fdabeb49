"""Each driver's part of a least-squares R²: its Shapley value, known as LMG (Lindeman, Merenda and Gold, 1980).

The rows are read once, to reduce the fit to a k × k triangle. Every set of drivers is then scored on that triangle by
orthogonal steps, which keep their digits where drivers nearly repeat each other, as a Gram matrix would not.
"""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask, row_blocks
from xl_linreg.model.estimators.least_squares import LeastSquaresFit
from xl_linreg.model.importance.shapley import SHARE_MARGIN, Parts, average_samples, random_orders, shapley_values
from xl_linreg.model.work import Budget

MOST_EXACT_DRIVERS = 20
_CELLS_IN_CACHE = 1 << 16
_LEAST_SAMPLES = 8
# A QR step that sheds unused axes pays for itself when at least this many drivers are still to be decided.
_LEVELS_TO_REPAY = 6
# In units of the work budget.
_EXACT_WORK = 15.0
_SAMPLING_WORK = 15.0


class Triangle(NamedTuple):
    """A fit without its rows, and with the intercept taken out. The columns are independent, and y has length 1."""

    columns: Floats
    """k × k: each row is a column of the design, on orthonormal axes."""
    y: Floats
    """k: the fitted values on those axes, so that y·y is R²."""
    needs: Mask
    """k × m: the drivers that each column uses."""

    @property
    def r_squared(self) -> float:
        return float(self.y @ self.y)


def reduce_to_triangle(fit: LeastSquaresFit, needs: Mask) -> Triangle:
    """`needs` has a row for each column of the design. y must vary."""
    design, weights = fit.design, fit.weights
    solution, size = fit.solution, len(design.monomials)
    kept = np.array([column not in solution.redundant for column in range(size)])
    products = np.zeros((size, fit.rank))
    for rows in row_blocks(fit.count, 4096):
        variables = design.variables[rows]
        axes = solution.coordinates(variables) * (1.0 if weights is None else weights[rows])
        products += solution.basis_columns(variables) @ axes.T
    columns, components = np.zeros((size, size)), np.zeros(size)
    columns[:, kept], components[kept] = products, solution.components / fit.total_norm

    first = int(design.intercept)
    columns = np.tril(columns)[first:, first:]
    columns /= np.maximum(np.abs(columns).max(axis=1, keepdims=True, initial=0.0), 1e-300)
    for column, redundancy in solution.redundant.items():
        _separate(columns, column - first, [each - first for each in redundancy.explained_by if each >= first])
    return Triangle(columns, components[first:], needs[first:])


def _without_fixed_columns(triangle: Triangle) -> Triangle:
    """A column that uses no driver is in every model, so it is taken out as the intercept is."""
    is_fixed = ~triangle.needs.any(axis=1)
    if not (count := int(is_fixed.sum())):
        return triangle
    axes, upper = np.linalg.qr(triangle.columns[np.argsort(~is_fixed, kind="stable")].T)
    return Triangle(upper.T[count:, count:], (triangle.y @ axes)[count:], triangle.needs[~is_fixed])


def _separate(columns: Floats, redundant: int, explained_by: list[int]) -> None:
    """Make a redundant column its exact combination, plus a short step along an axis of its own, where y is 0.

    Whichever column of such a tie enters last is then left with that step, which explains nothing, and not with
    rounding, which points anywhere. The step is midway, in digits, between rounding and the tie's smallest member.
    """
    members = columns[explained_by]
    amounts = np.linalg.lstsq(members.T, columns[redundant])[0] if explained_by else np.zeros(0)
    columns[redundant] = amounts @ members
    sizes = np.abs(amounts)
    columns[redundant, redundant] = math.sqrt(2.0**-52 * (1 + sizes.sum()) * max(sizes.min(initial=1.0), 1e-9))


def r_squared_parts(triangle: Triangle, budget: Budget, margin: float = SHARE_MARGIN) -> Parts:
    """Exact where the drivers are few enough, and otherwise from random orders."""
    triangle, count = _without_fixed_columns(triangle), triangle.needs.shape[1]
    if _exact_cost(triangle.needs) is not None:
        order = _widest_first(triangle.needs)
        values = shapley_values(r_squared_of_every_set(triangle._replace(needs=triangle.needs[:, order])))
        return Parts(np.maximum(values[np.argsort(order)], 0.0))
    cost = cost_of_sample(triangle.needs)
    budget.spend(_LEAST_SAMPLES * cost)
    samples = _balanced_samples(triangle)
    return average_samples(samples, triangle.r_squared, _LEAST_SAMPLES, int(_SAMPLING_WORK / cost), 2 * count, margin)


def rough_parts(triangle: Triangle, work: float) -> Floats:
    """From as few random orders as this work allows: enough to put drivers in order, but not to quote their shares."""
    if cost_of_parts(triangle.needs) <= work:
        return r_squared_parts(triangle, Budget()).values
    count = min(_LEAST_SAMPLES, max(1, int(work / cost_of_sample(triangle.needs))))
    return np.asarray(np.mean(list(islice(_balanced_samples(triangle), count)), axis=0))


def cost_of_sample(needs: Mask) -> float:
    size, count = needs.shape
    return float(2 * count * (3e-6 + 2e-8 * size**2 + 6e-11 * size**3))


def cost_of_parts(needs: Mask) -> float:
    """The usual work of `r_squared_parts`."""
    return _exact_cost(needs) or 2 * _LEAST_SAMPLES * cost_of_sample(needs)


def least_cost_of_parts(needs: Mask) -> float:
    """The work that `r_squared_parts` is sure to need, which is known before any fit."""
    return _exact_cost(needs) or _LEAST_SAMPLES * cost_of_sample(needs)


def _exact_cost(needs: Mask) -> float | None:
    """None where there are too many sets of drivers to score them all."""
    if needs.shape[1] > MOST_EXACT_DRIVERS:
        return None
    cost = _cost_of_every_set(needs[:, _widest_first(needs)])
    return cost if cost <= _EXACT_WORK else None


def _widest_first(needs: Mask) -> Ints:
    """The last drivers are met by the most sets, so the wide ones go first."""
    return np.argsort(-needs.sum(axis=0), kind="stable")


def _last_driver(needs: Mask) -> Ints:
    return np.asarray((needs * np.arange(needs.shape[1])).max(axis=1))


def _cost_of_every_set(needs: Mask) -> float:
    widths = np.bincount(_last_driver(needs), minlength=needs.shape[1])
    remaining = np.cumsum(widths[::-1])[::-1] + 1
    axes = np.maximum(remaining, remaining[-min(len(widths), _LEVELS_TO_REPAY)])
    return 3e-9 * float(2.0 ** np.arange(len(widths)) @ (widths * remaining * axes))


def r_squared_of_every_set(triangle: Triangle) -> Floats:
    """2ᵐ values, in which bit i of the position says whether driver i is in the set."""
    last = _last_driver(triangle.needs)
    order = np.argsort(last, kind="stable")
    stack = np.vstack([triangle.columns[order], triangle.y])[..., None]
    return _further_r_squared(stack, triangle.needs[order]).ravel()


def _further_r_squared(stack: Floats, needs: Mask) -> Floats:
    """What each set of the undecided drivers adds to each of s sets of the decided ones: 2ᵐ × s.

    `stack` is (columns + 1) × axes × s: what each decided set leaves unexplained of the remaining columns and of y.
    `needs` is columns × m. The first driver is decided here, with the columns that need no later one.
    """
    sets = stack.shape[-1]
    if needs.shape[1] >= _LEVELS_TO_REPAY and stack.shape[1] > 1.3 * len(stack):
        stack = np.ascontiguousarray(_triangular_factor(stack.T).T)
    width = int((~needs[:, 1:].any(axis=1)).sum())
    if needs.shape[1] == 1:
        return np.stack([np.zeros(sets), _enter(stack, width, np.empty_like(stack[width:]))])

    both = np.empty((len(stack) - width, stack.shape[1], 2 * sets))
    without, with_it = both[..., :sets], both[..., sets:]
    without[:] = stack[width:]
    without[:-1][needs[width:, 0]] = 0.0  # products with the driver that is left out
    gain = _enter(stack, width, with_it)
    later = needs[width:, 1:]
    if both.size <= _CELLS_IN_CACHE:
        further = _further_r_squared(both, later).reshape(-1, 2, sets)
    else:
        further = np.stack([_further_r_squared(half, later) for half in (without, with_it)], axis=1)
    further[:, 1] += gain
    return further.reshape(-1, sets)


def _triangular_factor(matrices: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def _enter(stack: Floats, width: int, rest: Floats) -> Floats:
    """Modified Gram-Schmidt: take the first `width` columns out of the `rest`, and give what they explain of y."""
    gain = np.zeros(stack.shape[-1])
    for _ in range(width):
        column, stack = stack[0], stack[1:]
        products = np.einsum("cas,as->cs", stack, column)
        slopes = products / (np.einsum("as,as->s", column, column) + 1e-300)
        gain += slopes[-1] * products[-1]
        stack = stack - slopes[:, None] * column
    rest[:] = stack
    return gain


def gains_in_orders(triangle: Triangle, orders: Ints) -> Floats:
    """What each driver adds to R² as it enters, for each row of `orders`. Both are s × m."""
    triangle, count = _without_fixed_columns(triangle), orders.shape[1]
    column_of_need, driver_of_need = np.nonzero(triangle.needs)
    starts = np.flatnonzero(np.diff(column_of_need, prepend=-1))
    gains = np.empty(orders.shape)
    for rows in row_blocks(len(orders), 1 + 16 * _CELLS_IN_CACHE // triangle.columns.size):
        batch = orders[rows]
        steps = np.maximum.reduceat(np.argsort(batch, axis=1)[:, driver_of_need], starts, axis=1)
        sequence = np.argsort(steps, axis=1, kind="stable")
        with_y = np.pad(sequence, ((0, 0), (0, 1)), constant_values=-1)
        components = _triangular_factor(np.vstack([triangle.columns, triangle.y])[with_y].mT)[..., -1]
        entering = np.take_along_axis(batch, np.take_along_axis(steps, sequence, axis=1), axis=1)
        places = entering + count * np.arange(len(batch))[:, None]
        gains[rows] = np.bincount(places.ravel(), components.ravel() ** 2, batch.size).reshape(batch.shape)
    return gains


def _balanced_samples(triangle: Triangle) -> Iterator[Floats]:
    """Each is the mean over one random order's rotations and their reverses, which put every driver in every place.

    Every set that a reverse passes through is a run of the circle, which some rotation has scored already.
    """
    count = triangle.needs.shape[1]
    rotations = (np.arange(count) + np.arange(count)[:, None]) % count
    for order in random_orders(count):
        gains = gains_in_orders(triangle, order[rotations])
        runs = np.take_along_axis(gains, order[rotations], axis=1).cumsum(axis=1)  # by start, and by length
        in_front = runs - np.pad(np.roll(runs, -1, axis=0)[:, :-1], ((0, 0), (1, 0)))  # what a run's first adds
        yield (gains.mean(axis=0) + np.maximum(in_front.mean(axis=1), 0.0)[np.argsort(order)]) / 2
