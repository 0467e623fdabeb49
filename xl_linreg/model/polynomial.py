"""A fit's linear predictor as a polynomial in its variables, for writing as an equation or a formula."""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.model.design import Factor
from xl_linreg.model.fit import Fit


class Polynomial(NamedTuple):
    terms: list[tuple[float, list[Factor]]]
    """Coefficients, each with the factors that it multiplies."""
    centres: Floats
    """What a centred factor takes off each variable."""


def as_polynomial(fit: Fit, most_cancellation: float) -> tuple[Polynomial, float]:
    """The linear predictor, and how many times its terms outweigh their total.

    That is the fit's own coefficients, unless they are of powers that cancel too much, as those of years do.
    Then it is in the centred variables.
    """
    solution, centres, offset = fit.solution, _centres(fit), fit.data.offset
    variables, size = fit.design.variables[:, : len(centres)], fit.size_of_eta
    largest = {False: np.abs(variables).max(axis=0), True: np.abs(variables - centres).max(axis=0)}

    def polynomial(coefficients: Floats, factors: list[list[Factor]]) -> tuple[Polynomial, float]:
        terms = [term for at, term in enumerate(zip(coefficients.tolist(), factors)) if at not in solution.redundant]
        parts = (math.prod([abs(value), *(largest[centred][at] for at, centred in each)]) for value, each in terms)
        cancellation = float(sum(parts) / size)
        if offset.constant:
            terms.insert(0, (offset.constant, []))
        if offset.has_exposure:
            terms.append((1.0, [(len(centres), False)]))
        return Polynomial(terms, np.append(centres, 0.0)), cancellation

    raw = polynomial(fit.coefficients, [[(at, False) for at in monomial] for monomial in fit.design.monomials])
    if raw[1] <= most_cancellation or solution.basis.is_linear:
        return raw
    high, low = solution.basis_coefficients
    on_basis = (high + low) * solution.y_unit / _basis_units(fit)
    on_basis[0] += solution.y_centre
    return polynomial(on_basis, solution.basis.factors())


def estimability_conditions(fit: Fit) -> list[tuple[Polynomial, float]]:
    """`Fit.determines`, written out: polynomials that must be 0 for a new row, each within its tolerance."""
    conditions = []
    for redundancy in fit.solution.redundant.values():
        amounts = (redundancy.combination / _basis_units(fit)).tolist()
        terms = [(amount, factors) for amount, factors in zip(amounts, fit.solution.basis.factors()) if amount]
        tolerance = redundancy.tolerance + 1e-9 * np.abs(redundancy.combination).sum()
        conditions.append((Polynomial(terms, _centres(fit)), float(tolerance)))
    return conditions


def _centres(fit: Fit) -> Floats:
    return fit.solution.basis.centres * fit.solution.variable_units


def _basis_units(fit: Fit) -> Floats:
    units = np.broadcast_to(fit.solution.variable_units, fit.solution.basis.centres.shape)
    return np.array([units[list(monomial)].prod() for monomial in fit.design.monomials])
