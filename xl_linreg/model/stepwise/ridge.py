"""Ridge regression for any family, with a penalty for each group of features that the data itself sets.

The coefficients of group g are taken to be drawn from N(0, φ/λ_g), where φ is the dispersion. λ_g maximises the
evidence, by the update of MacKay (Bayesian interpolation, 1992): φ/λ_g = Σβ² / γ_g, where γ_g = Σ(1 − λ_g·Aⱼⱼ) is the
group's effective number of coefficients and A = (XᵀWX + Λ)⁻¹.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, mean
from xl_linreg.model.estimators.irls import Likelihood
from xl_linreg.model.work import Budget, least_squares_cost

UNSHRUNK = None
"""The group whose penalty is only enough to keep the coefficients finite."""
_LEAST_PENALTY, _FIRST_PENALTY, _MOST_PENALTY = 1e-4, 2.0, 1e7
_POOLING = 0.5  # how many coefficients of the typical size each group is credited with, to steady a small one
_LEAST_DISPERSION = 1e-7  # so that an exact fit leaves no rounding to be searched
_FAR = 40.0  # on a log or logit scale, as good as infinite
_UPDATES, _MOST_STEPS = 2, 12
_SETTLED = 1e-3  # a step this small a share of the noise's variance changes no prediction that matters


class Ridge(NamedTuple):
    coefficients: Floats
    """The intercept is first."""
    eta: Floats
    inverse: Floats
    """A."""
    dispersion: float
    penalties: dict[Hashable, float]
    weighted: Floats
    """W^½X, as columns × rows."""
    roots: Floats
    residuals: Floats
    """The working residuals, times `roots`."""
    leverage: Floats

    @property
    def eta_left_out(self) -> Floats:
        """Each row's η from the other rows (Allen, 1974; by one Newton step where the family is not additive)."""
        return self.eta - self.residuals / self.roots * self.leverage / (1 - self.leverage)


def fit_ridge(
    features: Floats, groups: Sequence[Hashable], response: Likelihood, budget: Budget, start: Ridge | None
) -> Ridge:
    """By IRLS. `features` is features × rows. `start` is a fit of much the same features, to set out from."""
    columns, groups = np.vstack([np.ones(len(response.y)), features]), [UNSHRUNK, *groups]
    names = list(dict.fromkeys(groups))
    codes = np.array([names.index(each) for each in groups])
    known = {UNSHRUNK: _LEAST_PENALTY} | (start.penalties if start else {})
    penalties = np.array([known.get(each, _FIRST_PENALTY) for each in groups])
    coefficients = np.append(response.level, np.zeros(len(features)))
    eta, is_additive = start.eta if start else response.offsets + coefficients[0], response.family.is_additive
    for _ in range(_MOST_STEPS):
        budget.spend(least_squares_cost(len(eta), len(columns)))
        roots, residuals = _working(response, eta)
        weighted, target = columns * roots, (eta - response.offsets) * roots + residuals
        gram, moments = weighted @ weighted.T, weighted @ target
        for updates_left in range(2 * _UPDATES + 1 if is_additive and not start else _UPDATES, -1, -1):
            inverse = np.asarray(np.linalg.inv(gram + np.diag(penalties)), float)
            proposed, effective = inverse @ moments, 1 - penalties * inverse.diagonal()
            misfit = target - proposed @ weighted
            estimate = max(float(misfit @ misfit) / max(len(eta) - effective.sum(), 1.0), _LEAST_DISPERSION)
            dispersion = response.family.dispersion(estimate, response.y, response.weights)
            if updates_left:
                penalties = _next_penalties(proposed, effective, dispersion, codes)
        coefficients = proposed if is_additive else _damped(coefficients, proposed, columns, penalties, response)
        eta, before = response.offsets + coefficients @ columns, eta
        if is_additive or mean(((eta - before) * roots) ** 2) < _SETTLED * dispersion:
            break
    leverage = np.minimum(np.einsum("ij,ij->j", inverse @ weighted, weighted), 0.999)
    residuals, by_group = target - coefficients @ weighted, dict(zip(groups, penalties.tolist()))
    return Ridge(coefficients, eta, inverse, dispersion, by_group, weighted, roots, residuals, leverage)


def _working(response: Likelihood, eta: Floats) -> tuple[Floats, Floats]:
    """The root of each row's weight in a step of IRLS, and its working residual times that."""
    family, weights = response.family, 1.0 if response.weights is None else response.weights
    scores, information = family.derivatives(response.y, eta if family.is_additive else eta.clip(-_FAR, _FAR))
    information = np.maximum(information, 1e-6)
    return np.sqrt(weights * information), scores * np.sqrt(weights / information)


def _next_penalties(coefficients: Floats, counts_as: Floats, dispersion: float, codes: Ints) -> Floats:
    effective, squares = np.bincount(codes, counts_as).clip(1e-9), np.bincount(codes, coefficients**2) + 1e-200
    typical = np.median((squares / effective)[1:]) if len(squares) > 1 else 0.0
    updated = dispersion * (effective + _POOLING) / (squares + _POOLING * typical)
    return np.append(_LEAST_PENALTY, updated[1:].clip(_LEAST_PENALTY, _MOST_PENALTY))[codes]


def _damped(old: Floats, new: Floats, columns: Floats, penalties: Floats, response: Likelihood) -> Floats:
    """A full Newton step can overshoot, so it is halved until the penalised deviance falls."""

    def objective(coefficients: Floats) -> float:
        return response.deviance(response.offsets + coefficients @ columns) + float(penalties @ coefficients**2)

    before = objective(old)
    for _ in range(30):
        if objective(new) <= before:
            break
        new = (new + old) / 2
    return new
