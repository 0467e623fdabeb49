"""Least squares for hard data: nearly collinear or redundant columns, exact fits, and extreme units.

The normal equations lose digits only where something cancels. So this solver does each cancelling subtraction on the
rows themselves, with extra bits, and leaves to the normal equations a problem in which nothing cancels.

1. Scale by powers of two, and centre (see `scaling.py`). That gives the basis columns B (n × k) with no rounding.
2. Factorize the Gram matrix. Replace each column that cancels by its residual on the earlier ones, which gives
   Z = B·P (see `preconditioner.py`), and replace y by the residuals e of the coefficients θ found so far.
3. Form the Gram matrix of Z and e from the rows, and go back to 2 until no column cancels. Once is usually enough.
   With ZᵀWZ = RᵀR, the answer is then β = P·(θ + R⁻¹R⁻ᵀZᵀWe). This is Cholesky QR with reorthogonalization.
4. If float64's rounding of ZᵀWe could show in a coefficient, refine once in double-double (Björck, 1967).

The columns Z·R⁻¹ are orthonormal. y's coefficients on them are the *components*, and the *loadings* turn those into
the design's coefficients.

The result can be trusted because P and θ need not be accurate. Any P of this shape spans the same model, and any θ
leads to the same answer. Only Z and e must be right, and they are computed afresh from the data in each pass, whose
Gram matrix then shows whether another is needed.
"""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, norm
from xl_linreg.model.design import Design
from xl_linreg.model.failures import OutOfRange
from xl_linreg.model.linalg import double_double
from xl_linreg.model.linalg.basis import entries
from xl_linreg.model.linalg.double_double import Pair, SlicedMatrix
from xl_linreg.model.linalg.preconditioner import (
    REDUNDANT,
    UNRESOLVED,
    Factorization,
    Preconditioner,
    extra_bits_for,
    factorize,
    improve,
)
from xl_linreg.model.linalg.scaling import ScaledData
from xl_linreg.model.linalg.solution import SMALL_DESIGN, Redundancy, Solution

# Each is a share of the summed size of y and of the terms that explain it.
_NEARLY_EXACT_FIT = 2.0**-40  # Smaller residuals need all of double-double's bits.
_EXACT_FIT = 2.0**-51  # Smaller residuals are the rounding that the data came with.
_ZERO = 2.0**-96  # A smaller coefficient or component is double-double's own rounding.
# ZᵀWe rounds by a few 2⁻⁵³ of a standard error, so a coefficient of this share of one still has 13 digits.
_SMALLEST_T = 1 / 256
_LARGEST_STEP = 4.0  # in residual norms. The RSS is a difference, eᵀWe − step², and this keeps it to 14 digits.
_MOST_PASSES = 12


class _Estimate(NamedTuple):
    basis_coefficients: Pair
    components: Floats
    residual_norm: float


class _Pass(NamedTuple):
    """What is known after a pass over the rows."""

    preconditioner: Preconditioner
    start: Floats
    """θ: the coefficients on Z whose residuals e took y's place."""
    gram: Floats
    """Of Z and then e, (k + 1) × (k + 1)."""
    factorization: Factorization

    @property
    def step(self) -> Floats:
        """R⁻ᵀZᵀWe: the components that θ leaves unexplained."""
        return self.gram[-1, :-1] @ self.factorization.inverse_factor

    @property
    def residual_norm(self) -> float:
        return math.sqrt(max(self.gram[-1, -1] - self.step @ self.step, 0.0))


def solve_exactly(design: Design, y: Floats, weights: Floats | None) -> Solution:
    """Raises OutOfRange where a coefficient or a sum of squares is beyond float64."""
    data = ScaledData(design, y, weights)
    gram = data.gram()
    norms = np.sqrt(gram.diagonal())  # of the basis columns, and then of y
    raw_norms = data.norms_before_centring(norms)
    last = _precondition(data, gram, norms, raw_norms[:-1])
    preconditioner, kept = last.preconditioner, last.factorization.kept
    combinations = preconditioner.matrix @ last.factorization.combinations

    estimate = _estimate(last)
    coefficients, expansion = _on_design(data, _with_centre_of_y(data, estimate).basis_coefficients)
    loadings = _loadings(expansion, last)
    if len(y) * len(kept) <= SMALL_DESIGN or _needs_refinement(len(y), last, estimate, coefficients, loadings, norms):
        estimate = _refine(data, last, estimate.components)
    estimate = _without_rounding(_with_centre_of_y(data, estimate), combinations[:, kept], norms, raw_norms, len(y))

    coefficients, _ = _on_design(data, estimate.basis_coefficients)
    coefficients *= np.abs(coefficients) > _ZERO * (np.abs(expansion[0]) @ np.abs(estimate.basis_coefficients[0]))
    redundant = {}
    for column in np.flatnonzero(~kept)[::-1].tolist():
        null_vector = combinations[:, column] / combinations[column, column]
        # A centred product holds some of each factor, which must pass to the columns that explain a dropped one.
        on_design = expansion[0] @ null_vector
        coefficients -= on_design * coefficients[column]
        loadings -= np.outer(on_design, loadings[column])
        redundant[column] = _redundancy(data, column, null_vector, on_design[0], norms[:-1], raw_norms[:-1])
    coefficients[~kept] = loadings[~kept] = np.nan

    coefficients, coefficient_units = data.in_data_units(coefficients)
    y_unit = float(data.units[-1])
    norm_unit = y_unit * data.root_weight_unit
    if not math.isfinite(raw_norms[-1] * norm_unit):
        raise OutOfRange
    return Solution(
        coefficients=coefficients,
        loadings=loadings,
        components=estimate.components * norm_unit,
        residual_norm=estimate.residual_norm * norm_unit,
        basis=data.basis,
        basis_coefficients=estimate.basis_coefficients,
        inverse_factor=last.factorization.inverse_factor / data.root_weight_unit,
        preconditioner=preconditioner,
        variable_units=data.units[:-1],
        y_unit=y_unit,
        coefficient_units=coefficient_units / data.root_weight_unit,
        redundant=dict(reversed(redundant.items())),
    )


# Steps 2 and 3: replace what cancels


def _precondition(data: ScaledData, gram: Floats, norms: Floats, raw_norms: Floats) -> _Pass:
    """Pass over the rows until no column cancels. y always does, so there is at least one pass."""
    identity = Preconditioner.identity(len(raw_norms))
    last = _Pass(identity, np.zeros(len(raw_norms)), gram, factorize(gram, identity, raw_norms))
    for _ in range(_MOST_PASSES):
        last = _next_pass(data, last, norms, raw_norms)
        if not last.factorization.to_replace.any():
            break
    return last


def _next_pass(data: ScaledData, last: _Pass, norms: Floats, raw_norms: Floats) -> _Pass:
    found = last.factorization
    preconditioner = improve(last.preconditioner, found, last.gram, norms[:-1])
    # The best coefficients so far, restated on the columns that this pass will have.
    start = found.after_replacing[:, found.kept] @ _components(last)

    # One product gives the replaced columns of Z and, in its last row, e = y − B·P·θ.
    changed = np.append(preconditioner.replaced, True)
    high, low = np.zeros((2, int(changed.sum()), len(changed)))
    high[:-1, :-1], high[-1, -1] = preconditioner.matrix.T[preconditioner.replaced], 1.0
    high[-1, :-1], low[-1, :-1] = double_double.matvec(preconditioner.matrix, -start)
    # How small e will be is known only if the last pass resolved it. If not, it gets all of the extra bits.
    size_is_known = found.kept[found.to_replace].all() and last.residual_norm > UNRESOLVED * (np.abs(high[-1]) @ norms)
    residual_bits = extra_bits_for(high[-1:].T, np.array([last.residual_norm if size_is_known else 0.0]), norms)
    replacements = SlicedMatrix((high, low), max(preconditioner.extra_bits, residual_bits))

    basis, products = data.basis_with_y, np.zeros(high.shape)
    for values, weights in data.blocks():
        exact = basis.exact_columns(values)
        columns = exact[0]
        columns[changed] = replaced = replacements.rounded_times(exact)
        products += (replaced if weights is None else replaced * weights) @ columns.T
    gram = last.gram.copy()
    gram[changed], gram[:, changed] = products, products.T
    return _Pass(preconditioner, start, gram, factorize(gram, preconditioner, raw_norms))


def _components(last: _Pass) -> Floats:
    """R·θ + step: y's coordinates on the orthonormal columns Z·R⁻¹."""
    kept, inverse_factor = last.factorization.kept, last.factorization.inverse_factor
    factor = inverse_factor.T @ last.gram[:-1, :-1]
    # Below the diagonal there is only rounding, through which a large intercept would leak into the other components.
    factor[np.arange(len(kept)) < np.flatnonzero(kept)[:, None]] = 0.0
    return factor @ last.start + last.step


def _estimate(last: _Pass) -> _Estimate:
    matrix = last.preconditioner.matrix
    change = double_double.matvec(matrix, last.factorization.inverse_factor @ last.step)
    coefficients = double_double.add(double_double.matvec(matrix, last.start), change)
    return _Estimate(coefficients, _components(last), last.residual_norm)


# Step 4: refine


def _needs_refinement(
    rows: int, last: _Pass, estimate: _Estimate, coefficients: Floats, loadings: Floats, norms: Floats
) -> bool:
    """The step's rounding is a share of σ and of the step itself, so it shows in a figure far smaller than those."""
    kept = last.factorization.kept
    size = norms[-1] + np.abs(estimate.basis_coefficients[0]) @ norms[:-1]
    least_residual = max(_NEARLY_EXACT_FIT * size, norm(last.step) / _LARGEST_STEP)
    if estimate.residual_norm <= least_residual or last.start[~kept].any():
        return True
    noise = max(estimate.residual_norm / math.sqrt(rows), norm(last.step))
    return bool((np.abs(coefficients) < _SMALLEST_T * noise * np.linalg.norm(loadings, axis=1))[kept].any())


def _refine(data: ScaledData, last: _Pass, components: Floats) -> _Estimate:
    """One Newton step from these components, with the residuals e and the gradient BᵀWe in double-double."""
    matrix, inverse_factor = last.preconditioner.matrix, last.factorization.inverse_factor
    start = double_double.matvec(matrix, inverse_factor @ components)
    to_residuals = SlicedMatrix((np.append(-start[0], 1.0)[None], np.append(-start[1], 0.0)[None]))
    basis = data.basis_with_y
    gradient: Pair = (0.0, 0.0)
    residual_squares = 0.0
    for values, weights in data.blocks():
        high, low = basis.exact_columns(values)
        residuals = to_residuals.times((high, low))
        weighted = residuals if weights is None else double_double.multiply(residuals, (weights, 0.0))
        gradient = double_double.add(gradient, double_double.matmul(weighted, (high[:-1].T, low[:-1].T)))
        residual_squares += weighted[0][0] @ residuals[0][0]
    step = double_double.matmul(gradient, (matrix, 0.0))[0][0] @ inverse_factor
    coefficients = double_double.add(start, double_double.matvec(matrix, inverse_factor @ step))
    return _Estimate(coefficients, components + step, math.sqrt(max(residual_squares - step @ step, 0.0)))


# The answer, in the design's own terms


def _without_rounding(estimate: _Estimate, to_basis: Floats, norms: Floats, raw_norms: Floats, rows: int) -> _Estimate:
    """With 0 for each figure that is only rounding. `to_basis` (k × r) turns components into basis coefficients."""
    (high, low), components, residual_norm = estimate
    if residual_norm <= _EXACT_FIT * (raw_norms[-1] + np.abs(high) @ raw_norms[:-1]) or len(components) == rows:
        residual_norm = 0.0
    noise = _ZERO * (norms[-1] + np.abs(high) @ norms[:-1])
    is_real = np.abs(high) > noise * np.abs(to_basis).sum(axis=1)
    return _Estimate((high * is_real, low * is_real), components * (np.abs(components) > noise), residual_norm)


def _on_design(data: ScaledData, coefficients: Pair) -> tuple[Floats, Pair]:
    return data.basis.to_design(list(zip(*map(entries, coefficients))))


def _with_centre_of_y(data: ScaledData, estimate: _Estimate) -> _Estimate:
    """The passes fit y less its centre, which belongs to the intercept. Without an intercept the centre is 0."""
    centre = np.zeros(len(data.design.monomials))
    centre[0] = data.centres[-1] / data.units[-1]
    components = estimate.components.copy()
    components[:1] += centre[0] * math.sqrt(data.total_weight)
    return _Estimate(double_double.add(estimate.basis_coefficients, (centre, 0.0)), components, estimate.residual_norm)


def _loadings(expansion: Pair, last: _Pass) -> Floats:
    """E·P·R⁻¹ (k × r), for the basis B = X·E. Only a replaced column can cancel in E·P."""
    preconditioner = last.preconditioner
    product = expansion[0].copy()
    replacements = preconditioner.matrix[:, preconditioner.replaced]
    product[:, preconditioner.replaced] = double_double.matmul(expansion, (replacements, 0.0))[0]
    return np.asarray(product @ last.factorization.inverse_factor)


def _redundancy(
    data: ScaledData, column: int, null_vector: Floats, constant: float, norms: Floats, raw_norms: Floats
) -> Redundancy:
    """B·null_vector is 0. `constant` is the intercept's part in it, on the design's own columns."""
    size = float(np.abs(null_vector) @ raw_norms)
    shares = np.abs(null_vector) * norms
    involved = shares > max(1e-8 * shares.max(), 64 * REDUNDANT * size)
    if data.design.intercept:
        involved[0] = abs(constant) * norms[0] > 1e-9 * size
    tolerance = 1024 * REDUNDANT * size / math.sqrt(data.total_weight)
    return Redundancy(np.flatnonzero(involved[:column]).tolist(), null_vector, tolerance)
