"""Ridge regression for any family, with a penalty for each group of features that the data itself sets.

The coefficients of group g are taken to be drawn from N(0, φ/λ_g), where φ is the dispersion. λ_g maximises the
evidence, by the update of MacKay (Bayesian interpolation, 1992): φ/λ_g = Σβ² / γ_g, where γ_g = Σ(1 − λ_g·Aⱼⱼ) is the
group's effective number of coefficients and A = (XᵀWX + Λ)⁻¹.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, mean
from xl_linreg.model.families import Family
from xl_linreg.model.work import Budget, least_squares_cost

UNSHRUNK = None
"""The group whose penalty is only enough to keep the coefficients finite."""
_LEAST_PENALTY, _FIRST_PENALTY, _MOST_PENALTY = 1e-4, 2.0, 1e7
_POOLING = 0.5  # how many coefficients of the typical size each group is credited with, to steady a small one
_LEAST_DISPERSION = 1e-7  # so that an exact fit leaves no rounding to be searched
_FAR = 40.0  # on a log or logit scale, as good as infinite
_UPDATES, _MOST_STEPS = 2, 12
_SETTLED = 1e-3  # a step this small a share of the noise's variance changes no prediction that matters


class Response(NamedTuple):
    y: Floats
    weights: Floats
    offsets: Floats
    family: Family

    def deviance(self, eta: Floats) -> float:
        return float(self.weights @ self.family.deviances(self.y, eta))

    def working(self, eta: Floats) -> tuple[Floats, Floats]:
        """The root of each row's weight in a step of IRLS, and its working residual times that."""
        scores, information = self.family.derivatives(self.y, eta if self.family.is_additive else eta.clip(-_FAR, _FAR))
        information = np.maximum(information, 1e-6)
        return np.sqrt(self.weights * information), scores * np.sqrt(self.weights / information)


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


class _Solved(NamedTuple):
    coefficients: Floats
    inverse: Floats
    dispersion: float
    penalties: Floats
    """One for each coefficient."""


def fit_ridge(
    features: Floats, groups: Sequence[Hashable], response: Response, budget: Budget, start: Ridge | None
) -> Ridge:
    """By IRLS. `features` is features × rows. `start` is a fit of much the same features, to set out from."""
    columns, groups = np.vstack([np.ones(len(response.y)), features]), [UNSHRUNK, *groups]
    names = list(dict.fromkeys(groups))
    codes = np.array([names.index(each) for each in groups])
    known = {UNSHRUNK: _LEAST_PENALTY} | (start.penalties if start else {})
    penalties = np.array([known.get(each, _FIRST_PENALTY) for each in groups])
    coefficients = np.append(_level(response), np.zeros(len(features)))
    eta, is_additive = start.eta if start else response.offsets + coefficients[0], response.family.is_additive
    for _ in range(_MOST_STEPS):
        budget.spend(least_squares_cost(len(eta), len(columns)))
        roots, residuals = response.working(eta)
        weighted, target = columns * roots, (eta - response.offsets) * roots + residuals
        updates = 2 * _UPDATES + 1 if is_additive and not start else _UPDATES
        proposed, inverse, dispersion, penalties = _solve(weighted, target, penalties, codes, response, updates)
        coefficients = proposed if is_additive else _damped(coefficients, proposed, columns, penalties, response)
        eta, before = response.offsets + coefficients @ columns, eta
        if is_additive or mean(((eta - before) * roots) ** 2) < _SETTLED * dispersion:
            break
    leverage = np.minimum(np.einsum("ij,ij->j", inverse @ weighted, weighted), 0.999)
    residuals, by_group = target - coefficients @ weighted, dict(zip(groups, penalties.tolist()))
    return Ridge(coefficients, eta, inverse, dispersion, by_group, weighted, roots, residuals, leverage)


def _solve(
    weighted: Floats, target: Floats, penalties: Floats, codes: Ints, response: Response, updates: int
) -> _Solved:
    """One weighted ridge regression, whose penalties are updated so many times."""
    gram, moments = weighted @ weighted.T, weighted @ target

    def solved_with(penalties: Floats) -> _Solved:
        inverse = np.asarray(np.linalg.inv(gram + np.diag(penalties)), float)
        coefficients = inverse @ moments
        misfit = target - coefficients @ weighted
        freedom = max(len(target) - len(codes) + float(penalties @ inverse.diagonal()), 1.0)
        estimate = max(float(misfit @ misfit) / freedom, _LEAST_DISPERSION)
        return _Solved(coefficients, inverse, response.family.dispersion(estimate, *response[:2]), penalties)

    solved = solved_with(penalties)
    for _ in range(updates):
        solved = solved_with(_next_penalties(solved, codes))
    return solved


def _level(response: Response) -> float:
    """About the intercept of a model with no features."""
    average = np.asarray(mean(response.y, response.weights))
    return float(response.family.link.forward(average)) - mean(response.offsets, response.weights)


def _next_penalties(solved: _Solved, codes: Ints) -> Floats:
    effective = np.bincount(codes, 1 - solved.penalties * solved.inverse.diagonal()).clip(1e-9)
    squares = np.bincount(codes, solved.coefficients**2) + 1e-200
    typical = np.median((squares / effective)[1:]) if len(squares) > 1 else 0.0
    updated = solved.dispersion * (effective + _POOLING) / (squares + _POOLING * typical)
    return np.append(_LEAST_PENALTY, updated[1:].clip(_LEAST_PENALTY, _MOST_PENALTY))[codes]


def _damped(old: Floats, new: Floats, columns: Floats, penalties: Floats, response: Response) -> Floats:
    """A full Newton step can overshoot, so it is halved until the penalised deviance falls."""

    def objective(coefficients: Floats) -> float:
        return response.deviance(response.offsets + coefficients @ columns) + float(penalties @ coefficients**2)

    before = objective(old)
    for _ in range(30):
        if objective(new) <= before:
            break
        new = (new + old) / 2
    return new
