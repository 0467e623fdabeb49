"""Least squares on every window of a series, in time that does not depend on the window's length.

The rows are cut into blocks of one window's length. A window is then the end of one block and the start of the next,
so its sums of products are a suffix sum plus a prefix sum (van Herk's scheme for a moving maximum):

    rows      0 1 2 3 | 4 5 6 7         the window 2..5 is suffix(2, 3) + prefix(4, 5), about row 4

Nothing is ever subtracted from a sum, so a row that has left the window leaves no rounding behind. Values are measured
from the later block's first row, which is in all of its windows, so prices near 1e9 keep their digits.

Each window's accuracy is judged. Blocks with a doubtful window are done again with 32 digits, and what is still in
doubt is left for the caller to give to the exact solver.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask, row_blocks
from xl_linreg.model.design import Design
from xl_linreg.model.linalg.double_double import Extended, rounded
from xl_linreg.model.work import Budget

_WINDOWS_AT_ONCE = 8192
_MOST_SUMS_AT_ONCE = 12_000_000
# Between these sizes no product of sums overflows or vanishes. A window with any other value is left in doubt.
_SMALLEST, _LARGEST = 1e-40, 1e40
# The exact solver's rules for a redundant column and an exact fit, squared: shares of the size of what cancels.
_REDUNDANT, _EXACT_FIT = 2.0**-92, 2.0**-102

Sums = dict[tuple[int, int], Any]
"""The upper triangle of a symmetric matrix. Each entry is an array, or an Extended, with one value per window."""


class _Precision(NamedTuple):
    number: Callable[[Floats], Any]
    rounding: float
    """Of a sum, as a share of it."""
    cost: float
    """Of one multiplication and addition for one window, in units of the work budget."""

    def resolves(self, remainder: Floats, cancelled: Floats) -> Mask:
        """Whether about 12 digits of `remainder` are left."""
        return remainder > cancelled * (self.rounding * 2.0**40)


_FLOAT = _Precision(np.asarray, 2.0**-52, 1.5e-9)
_EXTENDED = _Precision(Extended, 2.0**-101, 2e-8)


class WindowFits(NamedTuple):
    """One value, or one row, for the window that ends at each row. Only those that are `trusted` mean anything."""

    trusted: Mask
    r_squared: Floats
    standard_error: Floats
    coefficients: Floats
    """NaN for a column that is redundant in that window."""
    standard_errors: Floats


class _Series(NamedTuple):
    """Padded and cut into blocks × window. Where there are several blocks, an empty one comes first."""

    design: Design
    variables: list[Floats]
    y: Floats
    weights: Floats
    used: Mask
    is_curved: list[bool]
    """For each column but the intercept: it, or an earlier one, multiplies numbers that are not just 0 and 1."""


def fit_windows(
    design: Design, y: Floats, weights: Floats | None, used: Mask, window: int, budget: Budget, first: int = 0
) -> WindowFits:
    """The fit of the `window` rows that end at each row, or of all the rows so far where there are fewer.

    The series has a row for each value of `used`, which is False at a gap; the other arguments hold its True rows.
    Windows that end before row `first` are left out.
    """
    count, size = len(used), len(design.monomials)
    series = _cut_into_blocks(design, y, weights, used, window)
    blocks = -(-count // window)
    counts = used.cumsum()
    counts[window:] -= counts[:-window].copy()
    figures, trusted = np.empty((2 + 2 * size, blocks, window)), np.zeros((blocks, window), bool)
    padded_counts = np.pad(counts, (0, blocks * window - count)).reshape(blocks, window)
    wanted = padded_counts >= size
    wanted.ravel()[:first] = False

    sums = (size + 1) * (size + 2) // 2
    for precision in (_FLOAT, _EXTENDED) if window * sums <= _MOST_SUMS_AT_ONCE else ():
        doubtful = wanted & ~trusted
        waiting = np.flatnonzero(doubtful.any(axis=1))
        # An expanding series is one block, of which only the start may be in doubt.
        width = window if blocks > 1 else window - int(doubtful[0, ::-1].argmax())
        at_once = max(1, min(_WINDOWS_AT_ONCE, _MOST_SUMS_AT_ONCE // sums) // window)
        budget.spend(len(waiting) * width * sums * (size + 8) * precision.cost)
        for part in row_blocks(len(waiting), at_once):
            chosen = waiting[part]
            with np.errstate(all="ignore"):
                trusted[chosen, :width], found = _fit_blocks(series, chosen, padded_counts[chosen, :width], precision)
            for row, values in zip(figures, found):
                row[chosen, :width] = values
    figures = figures.reshape(len(figures), -1)[:, first:count]
    trusted = (trusted & wanted).ravel()[first:count]
    return WindowFits(trusted, figures[0], figures[1], figures[2 : 2 + size].T, figures[2 + size :].T)


def _cut_into_blocks(design: Design, y: Floats, weights: Floats | None, used: Mask, window: int) -> _Series:
    before, after = window * (len(used) > window), -len(used) % window
    padded = np.pad(used, (before, after))
    has_gaps = len(y) < len(used)
    # A gap has no weight, and borrows the next row's values in case it starts a block.
    sources = np.minimum(used.cumsum() - used, len(y) - 1) if has_gaps else slice(None)

    def cut(values: Floats) -> Floats:
        return np.pad(_in_range(values)[sources], (before, after), "edge").reshape(-1, window)

    is_used = padded.reshape(-1, window)
    cut_weights = is_used.astype(float) if weights is None else np.where(is_used, cut(weights), 0.0)
    is_curved = [False] * (len(design.monomials) - design.intercept)
    if len(is_curved) > design.variables.shape[1]:
        is_number = ((design.variables != 0) & (design.variables != 1)).any(axis=0)
        numbers = [is_number[list(monomial)].sum() for monomial in design.monomials if monomial]
        is_curved = (np.maximum.accumulate(numbers) > 1).tolist()
    return _Series(design, [cut(each) for each in design.variables.T], cut(y), cut_weights, is_used, is_curved)


def _in_range(values: Any) -> Any:
    sizes = np.abs(rounded(values))
    outside = (sizes > _LARGEST) | ((sizes < _SMALLEST) & (sizes > 0))
    return values * np.where(outside, np.nan, 1.0) if outside.any() else values


def _columns(series: _Series, pick: Callable[[Floats], Floats], precision: _Precision) -> list[Any]:
    """The design's columns, without the intercept, and then y, at the rows that `pick` chooses."""
    variables = [precision.number(pick(each)) for each in series.variables]
    columns = []
    for first, *others in filter(None, series.design.monomials):
        column = variables[first]
        for other in others:
            column = _in_range(column * variables[other])
        columns.append(column)
    return [*columns, precision.number(pick(series.y))]


def _window_sums(series: _Series, blocks: Ints, width: int, precision: _Precision) -> tuple[list[Any], Sums]:
    """Each column's origin, and Σ w·zᵢ·zⱼ for z = (columns − origins). With an intercept, z₋₁ is the column of ones."""
    has_earlier = len(series.y) > 1

    def forwards(values: Floats) -> Floats:
        return values[blocks + has_earlier, :width]

    def backwards(values: Floats) -> Floats:
        """From each block's first row, back through the block before it."""
        return values.ravel()[1 : values.size - width + 1].reshape(-1, width)[blocks, ::-1]

    columns = _columns(series, forwards, precision)
    origins = [column[:, :1] * float(series.design.intercept) for column in columns]

    def products(columns: list[Any], weights: Floats) -> Any:
        shifted = [column - origin for column, origin in zip(columns, origins)]
        if series.design.intercept:
            yield (-1, -1), precision.number(weights)
        for i, column in enumerate(shifted):
            weighted = column * weights
            if series.design.intercept:
                yield (-1, i), weighted
            for j in range(i, len(shifted)):
                yield (i, j), weighted * shifted[j]

    sums = {entry: values.cumsum(-1) for entry, values in products(columns, forwards(series.weights))}
    if has_earlier:
        weights = backwards(series.weights)
        weights[:, 0] = 0.0  # the prefix has that row already
        for entry, values in products(_columns(series, backwards, precision), weights):
            sums[entry] = sums[entry] + values.cumsum(-1)[:, ::-1]
    return origins, sums


def _entry(i: int, j: int) -> tuple[int, int]:
    return (i, j) if i <= j else (j, i)


def _sweep(matrix: Sums, pivot: int, inverse: Any, size: int) -> None:
    """Goodnight's (1979) sweep: the swept block becomes −(XᵀWX)⁻¹, and the other columns their regressions on it.

    Where `inverse`, which is 1 over the pivot, is 0, the column is left out.
    """
    others = [each for each in range(size) if each != pivot]
    slopes = {each: matrix[_entry(each, pivot)] * inverse for each in others}
    for i, j in combinations_with_replacement(others, 2):
        matrix[i, j] = matrix[i, j] - slopes[i] * matrix[_entry(j, pivot)]
    for each in others:
        matrix[_entry(each, pivot)] = slopes[each]
    matrix[pivot, pivot] = -inverse


def _cancelled(matrix: Sums, column: int, squares: list[Floats]) -> Floats:
    """The squared size of a column and of the multiples of the earlier ones that explain it."""
    return sum((rounded(matrix[each, column]) ** 2 * squares[each] for each in range(column)), squares[column])


def _fit_blocks(series: _Series, blocks: Ints, counts: Ints, precision: _Precision) -> tuple[Mask, list[Floats]]:
    """Which windows to trust; then R², the standard error, each coefficient, and each one's standard error."""
    origins, matrix = _window_sums(series, blocks, counts.shape[1], precision)
    last, intercept = len(origins) - 1, series.design.intercept
    about_origin = about_zero = [rounded(matrix[each, each]) for each in range(last + 1)]
    if intercept:
        weight = matrix.pop((-1, -1))
        inverse_weight, totals = 1.0 / weight, [matrix.pop((-1, each)) for each in range(last + 1)]
        shifts = [total * inverse_weight for total in totals]
        for i, j in matrix:
            matrix[i, j] = matrix[i, j] - totals[i] * shifts[j]
        means = [shift + origin for shift, origin in zip(shifts, origins)]
        about_zero = [rounded(matrix[at, at]) + rounded(weight) * rounded(mean) ** 2 for at, mean in enumerate(means)]

    trusted, kept, explained = np.ones(counts.shape, bool), [], np.zeros(counts.shape)
    for column in range(last):
        is_clear, is_nothing = _judge(series, matrix, column, about_origin, about_zero, precision)
        trusted &= is_clear | is_nothing
        kept.append(is_clear)
        inverse = 1.0 / (matrix[column, column] * is_clear + ~is_clear) * is_clear
        explained += rounded(matrix[column, last]) ** 2 * rounded(inverse)
        _sweep(matrix, column, inverse, last + 1)
    is_clear, is_exact = _judge(series, matrix, last, about_origin, about_zero, precision)
    trusted &= is_clear | is_exact

    unexplained = np.where(is_exact, 0.0, rounded(matrix[last, last]))
    residual_df = counts - intercept - sum(kept)
    variance = unexplained / residual_df
    coefficients = [np.where(kept[each], rounded(matrix[each, last]), np.nan) for each in range(last)]
    variances = [np.where(kept[each], -rounded(matrix[each, each]), np.nan) for each in range(last)]
    if intercept:
        constant, spread = _intercept(matrix, means, inverse_weight)
        coefficients, variances = [constant, *coefficients], [spread, *variances]
    else:
        trusted &= sum(kept) > 0
    errors = [np.sqrt(each * variance) for each in variances]
    if is_exact.any():
        # What rounding alone gave to a coefficient of an exact fit is 0.
        noise = (16 * _EXTENDED.rounding) ** 2 * about_zero[last]
        coefficients = [np.where(is_exact & (b * b < noise * v), 0.0, b) for b, v in zip(coefficients, variances)]
    return trusted, [explained / (explained + unexplained), np.sqrt(variance), *coefficients, *errors]


def _judge(
    series: _Series,
    matrix: Sums,
    column: int,
    about_origin: list[Floats],
    about_zero: list[Floats],
    precision: _Precision,
) -> tuple[Mask, Mask]:
    """Where what the earlier columns leave of this one is surely something, and where it is surely nothing."""
    remainder, is_y = rounded(matrix[column, column]), column == len(about_origin) - 1
    cancelled, size = _cancelled(matrix, column, about_origin), _cancelled(matrix, column, about_zero)
    limit = (_EXACT_FIT if is_y else _REDUNDANT) * size
    is_clear = precision.resolves(remainder, cancelled) & (remainder > 16 * limit)
    is_nothing = about_origin[column] == 0
    if any(series.is_curved[: column + 1]):
        # A product was rounded before it was centred, and its size says nothing of the exact solver's centred one.
        return is_clear & precision.resolves(remainder, np.sqrt(size * cancelled)), is_nothing
    if precision is _EXTENDED:
        noise = precision.rounding * cancelled
        is_nothing |= (remainder <= limit + 4 * noise) & (noise <= _REDUNDANT * size)
    return is_clear, is_nothing


def _intercept(matrix: Sums, means: list[Any], inverse_weight: Any) -> tuple[Floats, Floats]:
    """ȳ − x̄ᵀb, and its variance in units of σ²: 1/Σw + x̄ᵀ (XᵀWX)⁻¹ x̄, with X centred."""
    last = len(means) - 1
    constant, variance = means[last], inverse_weight
    for i in range(last):
        constant = constant - matrix[i, last] * means[i]
        for j in range(i, last):
            variance = variance - matrix[i, j] * means[j] * (means[i] if i == j else means[i] * 2.0)
    return rounded(constant), rounded(variance)
