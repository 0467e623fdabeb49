"""Least squares for usual data: the normal equations in float64, and a check that they gave 13 digits.

1. Centre the columns and y, which gives the basis B (n × k), and sum their Gram matrix over blocks of rows.
2. Factorize BᵀWB = RᵀR by Cholesky. The first estimate is b = R⁻¹R⁻ᵀBᵀWy.
3. Pass over the rows again for the residuals e = y − B·b, and add the correction R⁻¹R⁻ᵀBᵀWe. That is one step of
   iterative refinement (Björck, Numerical Methods for Least Squares Problems, 1996), and it gives the RSS too.

float64 rounds at about 10⁻¹⁶, and only three things here magnify that: collinear columns, residuals that are small
beside the terms that made them, and a coefficient that is small beside its standard error. Each is measured, and if one
could reach the thirteenth digit there is no answer from this file: `exact.py` takes over.

Every array may have a leading axis, to solve a stack of problems at once. A verdict is then an array of bools.
"""

from typing import Any

import numpy as np

from xl_linreg.model.arrays import Floats, row_blocks, rows_in_cache
from xl_linreg.model.design import Design
from xl_linreg.model.linalg.basis import Basis, entries
from xl_linreg.model.linalg.solution import SMALL_DESIGN, Solution

# Rounding grows by these factors at most, which leaves 13 digits.
_LARGEST_INFLATION = 100.0
_LARGEST_CANCELLATION = 512.0
# Columns that are collinear together, as dummies with a rare baseline are, add up their rounding. So the inflation
# beyond that of a balanced category is limited in total too.
_USUAL_INFLATION, _LARGEST_TOTAL_INFLATION = 2.0, 80.0


def solve_quickly(design: Design, y: Floats, weights: Floats | None) -> tuple[Solution | None, Any]:
    """The solution, and whether it has 13 digits. None for a lone problem whose first pass shows that it cannot."""
    count, size = y.shape[-1], len(design.monomials)
    centres, y_shift = _rough_means(design, y, weights)
    basis, y_centre = Basis(design.monomials, centres), entries(y_shift)[0]
    *earlier, last = row_blocks(count, rows_in_cache(size + 1))
    buffer = np.empty((*y.shape[:-1], size + 1, min(count, last.stop - last.start)))

    def load(rows: slice) -> Floats:
        """The weighted basis columns and then y, (k + 1) × rows, in a buffer that stays in the cache."""
        block = buffer[..., : count - rows.start]
        basis.fill(design.variables[..., rows, :], block[..., :-1, :])
        np.subtract(y[..., rows], y_shift, out=block[..., -1, :])
        if weights is not None:
            block *= np.sqrt(weights[..., None, rows])
        return block

    gram: Any = 0.0
    for rows in (*earlier, last):
        block = load(rows)
        gram += block @ block.mT
    squares = entries(gram.diagonal(0, -2, -1))
    inverse_factor, is_accurate = _inverse_cholesky_factor(gram[..., :size, :size])
    is_accurate &= _is_in_range(design, squares, [*entries(centres), y_centre])
    is_accurate &= _is_well_conditioned(inverse_factor, squares)
    if y.ndim == 1 and not is_accurate:
        return None, False

    components = gram[..., -1:, :-1] @ inverse_factor
    estimate = components @ inverse_factor.mT
    products = _residual_products(block, estimate)  # the last block is still in the buffer
    for rows in earlier:
        products += _residual_products(load(rows), estimate)
    step, rss = products[..., :-1] @ inverse_factor, entries(products[..., 0, -1:])[0]

    on_basis = estimate[..., 0, :], (step @ inverse_factor.mT)[..., 0, :]
    pairs = list(zip(entries(on_basis[0]), entries(on_basis[1])))
    with_centre = [(y_centre, sum(pairs[0])), *pairs[1:]] if design.intercept else pairs
    coefficients, (expansion, _) = basis.to_design(with_centre)
    loadings = expansion @ inverse_factor

    # The residuals' rounding is a share of the terms that made them, y and each bⱼBⱼ. An RSS must outweigh it.
    terms = sum([b * b * square for (b, _), square in zip(pairs, squares)], squares[-1])
    least_rss = terms / _LARGEST_CANCELLATION**2
    is_accurate &= least_rss < rss
    if y.size * size <= SMALL_DESIGN:
        # That rounding moves a coefficient as noise would, so each must outweigh the standard error of least_rss.
        for variance, coefficient in zip(entries(np.vecdot(loadings, loadings)), entries(coefficients)):
            is_accurate &= variance * least_rss <= count * coefficient * coefficient
    components, norm = (components + step)[..., 0, :], abs(rss) ** 0.5
    return Solution(coefficients, loadings, components, norm, basis, on_basis, inverse_factor, y_centre), is_accurate


def _is_well_conditioned(inverse_factor: Floats, squares: list[Any]) -> Any:
    """(BᵀWB)⁻¹ⱼⱼ · (BᵀWB)ⱼⱼ is column j's variance inflation factor."""
    is_sound, total = True, 0.0
    for variance, square in zip(entries(np.vecdot(inverse_factor, inverse_factor)), squares):
        is_sound &= variance * square < _LARGEST_INFLATION
        total += variance * square - _USUAL_INFLATION
    return is_sound & (total < _LARGEST_TOTAL_INFLATION)


def _residual_products(block: Floats, coefficients: Floats) -> Floats:
    """eᵀWB and then eᵀWe, 1 × (k + 1). The residuals e overwrite the block's y."""
    residuals = block[..., -1:, :]
    residuals -= coefficients @ block[..., :-1, :]
    return residuals @ block.mT


def _rough_means(design: Design, y: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """Of the variables and of y, from a few hundred rows. The intercept takes up what they miss; without one, 0."""
    stride = y.shape[-1] // 256
    # A mean of exactly 256 whole numbers is a short binary fraction, so the Gram matrix of dummies has no rounding.
    some = slice(None, None, stride | 1) if stride < 8 else slice(0, 256 * (stride - 1 | 1), stride - 1 | 1)
    sample = y[..., some, None]
    if weights is None:
        shares = np.empty((1, sample.shape[-2]))
        shares.fill(design.intercept / shares.size)
    else:
        shares = weights[..., None, some] * (design.intercept / weights[..., None, some].sum(-1, keepdims=True))
    return (shares @ design.variables[..., some, :])[..., 0, :], (shares @ sample)[..., 0]


def _inverse_cholesky_factor(gram: Floats) -> tuple[Floats, Any]:
    """R⁻¹, and whether there is one. In a stack, a singular matrix gives way to the identity, to spare the others."""
    is_definite: Any = True
    try:
        factor = np.linalg.cholesky(gram)
    except np.linalg.LinAlgError:
        if gram.ndim == 2:
            return np.eye(len(gram)), False
        scale = gram.diagonal(0, -2, -1)[..., None] ** -0.5
        is_definite = np.linalg.eigvalsh(np.nan_to_num(gram * scale * scale.mT, posinf=0, neginf=0))[..., 0] > 1e-9
        is_definite &= (scale < 1e100).all((-2, -1))
        factor = np.linalg.cholesky(np.where(is_definite[..., None, None], gram, np.eye(gram.shape[-1])))
    return np.linalg.inv(factor.mT), is_definite


def _is_in_range(design: Design, squares: list[Any], centres: list[Any]) -> Any:
    """No square overflowed or vanished, and no column is so nearly constant that centring left only rounding."""
    in_range: Any = True
    for square in squares:
        in_range &= (square > 1e-170) & (square < 1e170)
    spreads = [square for square, monomial in zip(squares, design.monomials) if len(monomial) == 1]
    for spread, centre in zip([*spreads, squares[-1]], centres):
        in_range &= spread > 1e-14 * squares[0] * centre * centre
    return in_range
