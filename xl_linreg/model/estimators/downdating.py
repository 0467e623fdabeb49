"""A least-squares fit without some of its rows, found from the whole fit and not by fitting again.

On the fit's orthonormal coordinates Q (k × n), leaving out the rows S moves the components by
d = −(I − Q_S Q_Sᵀ)⁻¹ Q_S e_S, where e holds the weighted residuals (Cook and Weisberg, 1982, section 3.6).
"""

import numpy as np

from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.fit import Fit

# Eigenvalues of I − Q_S Q_Sᵀ: the share of the information in a direction that the other rows hold.
_ENOUGH, _NONE = 1e-3, 1e-12


def predict_without(fit: Fit, rows: Ints) -> Floats | None:
    """The predictions of these rows from the other rows. None where only a fresh fit would give 12 digits."""
    left_out = fit.coordinates[:, rows]
    root_weights = 1.0 if fit.weights is None else np.sqrt(fit.weights[rows])
    remaining = np.eye(fit.rank) - left_out @ left_out.T
    moments = left_out @ (fit.residuals[rows] * root_weights)
    try:
        np.linalg.cholesky(remaining - _ENOUGH * np.eye(fit.rank))
        step: Floats | None = -np.asarray(np.linalg.solve(remaining, moments), float)
    except np.linalg.LinAlgError:
        step = _step_with_lost_columns(fit, rows, remaining, moments)
    return None if step is None else fit.linear_predictor[rows] + step @ left_out / root_weights


def _step_with_lost_columns(fit: Fit, rows: Ints, remaining: Floats, moments: Floats) -> Floats | None:
    """Where the other rows lack a category, a fresh fit drops its column. So that coefficient is moved to 0."""
    shares, directions = np.linalg.eigh(remaining)
    lost = shares < _ENOUGH
    if shares[lost].max(initial=1.0 - lost.any()) > _NONE:
        return None
    step = -directions[:, ~lost] @ (moments @ directions[:, ~lost] / shares[~lost])
    kept = np.flatnonzero(~np.isnan(fit.coefficients))
    loadings = fit.solution.loadings[kept]
    sizes = np.linalg.norm(loadings, axis=1)
    free = loadings @ directions[:, lost] / sizes[:, None]
    dropped = _last_independent_rows(free)
    in_products = {variable for monomial in fit.design.monomials if len(monomial) > 1 for variable in monomial}
    if dropped is None or any(in_products.intersection(fit.design.monomials[kept[at]]) for at in dropped):
        return None
    if not _are_truly_lost(fit, rows, kept[dropped], directions[:, lost]):
        return None
    coefficients = (fit.coefficients / fit.solution.coefficient_units)[kept] + loadings @ step
    return np.asarray(step - directions[:, lost] @ np.linalg.solve(free[dropped], (coefficients / sizes)[dropped]))


def _are_truly_lost(fit: Fit, rows: Ints, columns: Ints, directions: Floats) -> bool:
    """Beside a left-out value or weight of 10¹², the other rows only seem to say nothing in these directions."""
    values = np.array([fit.design.column(column) for column in columns.tolist()])
    elsewhere = np.delete(directions.T @ fit.coordinates, rows, axis=1)
    return bool(((values == 0) | (values == 1)).all() and np.abs(elsewhere).max(initial=0.0) < _NONE)


def _last_independent_rows(matrix: Floats) -> list[int] | None:
    """Gram-Schmidt from the bottom, since the solver drops the last of dependent columns. None if it is unclear."""
    matrix, chosen = matrix.copy(), []
    for row in reversed(range(len(matrix))):
        size = np.linalg.norm(matrix[row])
        if size > 1e-4:
            chosen.append(row)
            unit = matrix[row] / size
            matrix[:row] -= np.outer(matrix[:row] @ unit, unit)
        elif size > 1e-10:
            return None
    return chosen if len(chosen) == matrix.shape[1] else None
