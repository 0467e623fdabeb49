"""Least squares with penalties and signs, solved exactly by an active-set method.

It minimises ½ bᵀGb − cᵀb + l₁ Σ|bⱼ| + ½ l₂ Σbⱼ², with bⱼ ≥ 0 for some j. Once it is known which coefficients are not
zero (the active set) and what their signs are, that is one linear system. The method solves it, stops short where a
coefficient would change sign, and brings in the coefficients that would lower the loss (Lawson and Hanson, 1974;
Osborne, Presnell and Turlach, 2000). No answer is returned until it meets the Karush-Kuhn-Tucker conditions.

Shapes: f problems, one for each fold, are solved side by side. Each has k coefficients, of which at most m are active,
and is solved for a falling sequence of p penalties, of which w are tried at once.
"""

from functools import cached_property

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.failures import NotConverged
from xl_linreg.model.work import Budget

_PENALTIES_AT_ONCE = 12


class GramLoss:
    """From G (f × k × k) and c (f × k). It is quick, but loses twice the digits that nearly collinear columns cost."""

    tolerance = 1e-12
    """The relative error of a gradient, with room to spare."""
    refinements = 0

    def __init__(self, gram: Floats, correlations: Floats) -> None:
        self.gram, self.correlations = gram, correlations
        self.diagonal = np.diagonal(gram, axis1=1, axis2=2)

    @cached_property
    def independent(self) -> bool:
        """No column is close to a combination of others, so any number of them may become active at once."""
        return self.is_conditioned(1e-9)

    def is_conditioned(self, least_eigenvalue: float, ridge: float = 0.0) -> bool:
        """Of G + l₂I scaled to a unit diagonal. A column of zeros never becomes active, and does not count."""
        shifts = np.where(self.diagonal > 0, ridge - least_eigenvalue * self.diagonal, 1.0)
        try:
            np.linalg.cholesky(self.gram + shifts[:, None] * np.eye(shifts.shape[1]))
        except np.linalg.LinAlgError:
            return False
        return True

    def descent(self, coefficients: Floats) -> Floats:
        """c − Gb, the negative of the gradient, for coefficients of f × w × k."""
        return np.asarray(self.correlations[:, None] - coefficients @ self.gram)

    def solve(self, chosen: Ints, active: Mask, ridge: Floats, right: Floats) -> Floats:
        """(G + l₂I)⁻¹ `right`, on the chosen columns (f × m) that are active. `right` is f × m × 2.

        A trace is added to the diagonal, so that dependent columns give a very long step and not a failure.
        """
        problems = np.arange(len(chosen))[:, None, None]
        block = self.gram[problems, chosen[:, :, None], chosen[:, None, :]]
        block *= active[:, :, None] & active[:, None, :]
        each = np.arange(chosen.shape[1])
        block[:, each, each] += 1e-14 * block[:, each, each] + ridge[:, None] + ~active
        return np.asarray(np.linalg.solve(block, right), float)

    def cost_of_step(self, active: int) -> float:
        problems, k = self.diagonal.shape
        return cost_of_gram_step(problems, k, active)


def cost_of_gram_step(problems: int, columns: int, active: int) -> float:
    return 1.5e-4 + problems * (1e-9 * columns**2 + 1e-8 * active**2 + 1.5e-11 * active**3)


class FactorLoss:
    """One problem, from [Z y] or the R of its QR factorization. It keeps the digits of nearly collinear columns."""

    tolerance = 1e-14
    refinements = 2

    def __init__(self, factor: Floats, independent: bool) -> None:
        self._columns, self._y = factor[:, :-1], factor[:, -1]
        self.diagonal = (self._columns**2).sum(axis=0)[None]
        self.independent = independent

    def descent(self, coefficients: Floats) -> Floats:
        return np.asarray((self._y - coefficients @ self._columns.T) @ self._columns)

    def solve(self, chosen: Ints, active: Mask, ridge: Floats, right: Floats) -> Floats:
        added = np.diag(np.sqrt(ridge[0] + 1e-28 * self.diagonal[0, chosen[0]]))
        triangle = np.asarray(np.linalg.qr(np.vstack([self._columns[:, chosen[0]], added]), mode="r"), float)
        return np.asarray(np.linalg.solve(triangle, np.linalg.solve(triangle.T, right)), float)

    def cost_of_step(self, active: int) -> float:
        return 3e-4 + 2e-9 * self._columns.size + 1.5e-10 * (len(self._y) + active) * active**2


SquaredLoss = GramLoss | FactorLoss
"""½ bᵀGb − cᵀb, where G = ZᵀZ and c = Zᵀy for a y of length 1."""


def solve_path(loss: SquaredLoss, l1: Floats, l2: Floats, positive: Mask, budget: Budget) -> Floats:
    """The coefficients of each problem under each pair of penalties: f × p × k."""
    return _PenaltyPath(loss, l1, l2, positive, np.zeros(loss.diagonal.shape)).run(budget)


def solve_one(loss: SquaredLoss, l1: float, l2: float, positive: Mask, budget: Budget) -> Floats:
    """The k coefficients of one problem. Starting again from the answer is a step of iterative refinement."""
    coefficients = np.zeros(loss.diagonal.shape)
    for _ in range(1 + loss.refinements):
        coefficients = _PenaltyPath(loss, np.array([l1]), np.array([l2]), positive, coefficients).run(budget)[:, 0]
    return np.asarray(coefficients[0])


class _PenaltyPath:
    def __init__(self, loss: SquaredLoss, l1: Floats, l2: Floats, positive: Mask, start: Floats) -> None:
        self._loss, self._l1, self._l2, self._positive = loss, l1, l2, positive
        self._problems = np.arange(len(start))
        self._lengths = np.sqrt(loss.diagonal)
        self._free = (loss.diagonal > 0) & ~positive & (not l1.any())
        """Always active, since nothing happens to these at zero."""
        self._coefficients = start
        self._signs = np.where(self._free, 0.0, np.sign(self._coefficients))
        self._solved = np.zeros(len(start), np.intp)
        """How many of its penalties each problem has finished."""
        # Without l₂, the solution is linear in l₁ for as long as the active set holds, so one system serves many.
        self._window = np.arange(1 if l2.any() else min(len(l1), _PENALTIES_AT_ONCE))
        self._one_at_a_time = l2.min() < 1e-9 * loss.diagonal.max(initial=0.0) and not loss.independent

    def run(self, budget: Budget) -> Floats:
        problems, k = self._coefficients.shape
        count = len(self._l1)
        path = np.zeros((problems, count, k))
        for _ in range(10 * count + 30 * k + 50):
            places = np.minimum(self._solved[:, None] + self._window, count - 1)
            l1, l2 = self._l1[places][:, :, None], self._l2[places][:, :, None]
            targets = self._targets(l1, l2, budget)

            # The conditions: an active coefficient has its sign and no gradient; no other gains more than it costs.
            descent = self._loss.descent(targets) - l2 * targets
            sizes = 1 + np.abs(targets) @ self._lengths[:, :, None]
            noise = self._loss.tolerance * sizes * self._lengths[:, None]
            signs, active = self._signs[:, None], self._active()[:, None]
            crossing = (signs != 0) & (signs * targets * (self._loss.diagonal[:, None] + l2) <= noise / 100)
            gains = np.where(self._positive, descent, np.abs(descent)) - l1
            excess = np.where(active, np.abs(descent - l1 * signs), gains) - noise
            optimal = np.logical_and.accumulate(~(crossing | (excess > 0)).any(axis=2), axis=1)

            path[optimal.nonzero()[0], places[optimal]] = targets[optimal]
            finished = optimal.sum(axis=1)
            self._solved += finished
            if self._solved.min() >= count:
                return path
            at = self._problems, np.minimum(finished, len(self._window) - 1)
            arrived = self._move(targets[at], crossing[at])
            self._admit(np.where(active[:, 0] | ~arrived[:, None], 0.0, excess[at]), descent[at], noise[at])
        raise NotConverged

    def _active(self) -> Mask:
        return np.asarray(self._free | (self._signs != 0))

    def _targets(self, l1: Floats, l2: Floats, budget: Budget) -> Floats:
        """The minimum under each penalty if the active set and its signs were right: f × w × k."""
        active, current = self._active(), self._coefficients
        size = int(active.sum(axis=1).max())
        budget.spend(self._loss.cost_of_step(size))
        steps = np.zeros((*current.shape, 2))
        if size:
            chosen = np.argsort(~active, axis=1, kind="stable")[:, :size]
            at = self._problems[:, None], chosen
            descent = self._loss.descent(current[:, None])[:, 0] - l2[:, 0] * current - l1[:, 0] * self._signs
            steps[:, :, 0], steps[:, :, 1] = descent * active, self._signs
            steps[at] = self._loss.solve(chosen, active[at], l2[:, 0, 0], steps[at])
        return np.asarray((current + steps[:, :, 0])[:, None] + (l1[:, :1] - l1) * steps[:, None, :, 1])

    def _move(self, targets: Floats, crossing: Mask) -> Mask:
        """Go toward the targets until a coefficient reaches zero, and drop it. Returns which problems arrived."""
        current = self._coefficients
        if not crossing.any():
            self._coefficients = targets
            return np.ones(len(targets), bool)
        travel = np.maximum(np.abs(current) + np.maximum(-self._signs * targets, 0.0), 1e-300)
        shares = np.where(crossing, np.abs(current) / travel, 1.0)
        share = shares.min(axis=1, keepdims=True)
        dropped = crossing & (shares <= share * (1 + 1e-12))
        self._coefficients = np.where(dropped, 0.0, current + share * (targets - current))
        self._signs[dropped] = 0.0
        return np.asarray(~crossing.any(axis=1))

    def _admit(self, excess: Floats, descent: Floats, noise: Floats) -> None:
        """Bring in the coefficients that would lower the loss. Of dependent columns that tie, the first comes in."""
        entering = excess > 0
        if self._one_at_a_time:
            entering &= excess >= excess.max(axis=1, keepdims=True) - noise
            entering &= entering.cumsum(axis=1) == 1
        self._signs[entering] = np.sign(descent[entering])
