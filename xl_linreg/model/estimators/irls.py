"""The one routine that fits every family: iteratively reweighted least squares (McCullagh and Nelder, 1989, 2.5).

A row whose y is at one of the family's bounds, such as a count of 0, gains from every move of η toward that bound. Its
*margin* is how far η lies that way. The margin of any other row is −|η|, since it can gain only so much.
"""

import math
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask, mean, row_blocks, rows_in_cache, variation
from xl_linreg.model.design import Data
from xl_linreg.model.estimators.least_squares import LEAST_SQUARES
from xl_linreg.model.failures import NotConverged, Separation
from xl_linreg.model.families import LARGEST_ETA, Family
from xl_linreg.model.linalg.solution import Solution
from xl_linreg.model.work import Budget, least_squares_cost

_MOST_ITERATIONS = 100
_TOLERANCE = 1e-9  # on the change in any row's η; Newton's next step would be about its square
_ROUGH_TOLERANCE = 0.05  # for a start, whose sampling error is larger
_MOST_CHEAP_STEPS = 10
_ROWS_PER_COLUMN_FOR_A_START = 600
_LARGEST_CONDITION = 1e5  # of the information matrix, whose inverse then has over ten digits
_LARGEST_CONDITION_OF_A_START = 1e4
_CLEARLY_POSITIVE = 1e-4  # a margin, or a change in one, that is surely not rounding


class Likelihood(NamedTuple):
    """What the log-likelihood needs besides η."""

    family: Family
    y: Floats
    weights: Floats | None
    offsets: Floats

    @classmethod
    def of(cls, data: Data, family: Family) -> "Likelihood":
        return cls(family, data.y, data.weights, np.broadcast_to(data.offset.of(data.design.variables), data.y.shape))

    def rows(self, chosen: Ints | Mask | slice) -> "Likelihood":
        weights = None if self.weights is None else self.weights[chosen]
        return Likelihood(self.family, self.y[chosen], weights, self.offsets[chosen])

    @property
    def level(self) -> float:
        """The intercept that gives y's own average. Offsets that differ are exposures, and come with the log link."""
        exposure = mean(np.exp(self.offsets), self.weights) if self.offsets.any() else 1.0
        return float(self.family.link.forward(np.asarray(mean(self.y, self.weights) / exposure)))

    def deviance(self, eta: Floats) -> float:
        deviances = self.family.deviances(self.y, eta)
        return float(deviances.sum() if self.weights is None else deviances @ self.weights)

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats]:
        """Each row's weighted score and information."""
        scores, information = self.family.derivatives(self.y, eta.clip(-LARGEST_ETA, LARGEST_ETA))
        return (scores, information) if self.weights is None else (scores * self.weights, information * self.weights)

    def margins(self, eta: Floats) -> Floats:
        return np.where(self.y == self.family.highest, eta, np.where(self.y == self.family.lowest, -eta, -np.abs(eta)))


def solve(data: Data, family: Family, budget: Budget) -> tuple[Solution, Floats]:
    """The solution, on coordinates that are orthonormal under the information, and each row's η."""
    likelihood = Likelihood.of(data, family)
    return _on_one_basis(data, likelihood, budget) or _by_refitting(data, likelihood, budget)


def _on_one_basis(data: Data, likelihood: Likelihood, budget: Budget) -> tuple[Solution, Floats] | None:
    """Every step on one set of coordinates, which is quick. None if they prove too ill-conditioned to trust."""
    # Least squares drops redundant columns and gives orthonormal coordinates. Those of a sample are near enough.
    some = _sample(len(data.y), len(data.design.monomials))
    basis = None if some is None else LEAST_SQUARES.fit(data.rows(some), budget).solution
    if basis is None or basis.redundant:
        basis = LEAST_SQUARES.fit(data, budget).solution
    columns = basis.coordinates(data.design.variables)
    start = np.zeros(len(columns))
    if data.design.intercept:
        start[0] = likelihood.level / columns[0, 0]
    try:
        start = _improved(start, likelihood, columns, budget)
        components, information, eta = maximise(likelihood, columns, start, budget)
    except _Diverging as diverging:
        direction = basis.loadings @ diverging.direction * basis.coefficient_units
        _refuse_if_separated(data, likelihood, len(columns), direction, diverging.gains, budget)
        return None
    except NotConverged:
        return None
    if not _has_condition_below(information, _LARGEST_CONDITION):
        return None
    return basis.zeroed().moved(components).whitened(information), eta


def _has_condition_below(information: Floats, limit: float) -> bool:
    eigenvalues = np.linalg.eigvalsh(information)
    return bool(eigenvalues.max(initial=0.0) < limit * eigenvalues.min(initial=math.inf))


def _by_refitting(data: Data, likelihood: Likelihood, budget: Budget) -> tuple[Solution, Floats]:
    """The same steps as whole least-squares fits, which stay exact beside an extreme row or weight.

    Each regresses η + score/information on X, weighted by the information.
    """
    coefficients, rank = np.zeros(len(data.design.monomials)), 0
    coefficients[0] = likelihood.level if data.design.intercept else 0.0
    line = np.full(len(data.y), coefficients[0])  # η less the offset
    for _ in range(_MOST_ITERATIONS):
        eta = line + likelihood.offsets
        scores, information = likelihood.derivatives(eta)
        working = np.clip(eta, -LARGEST_ETA, LARGEST_ETA) - likelihood.offsets + scores / information
        counts = likelihood.margins(eta) < LARGEST_ETA
        fit = LEAST_SQUARES.fit(Data(data.design, working, information).rows(counts), budget)
        rank = max(rank, fit.rank)
        step, change = np.nan_to_num(fit.coefficients) - coefficients, fit.predict(data.design.variables) - line
        if (np.abs(change) < _TOLERANCE * np.maximum(np.abs(eta), 1)).all():
            if fit.rank < rank:
                break
            return fit.solution, eta + change
        if _raises_every_margin(gains := likelihood.margins(change)):
            _refuse_if_separated(data, likelihood, rank, step, gains, budget)
        length = _step_length(likelihood, eta, change)
        coefficients += length * step
        line += length * change
        if likelihood.margins(line).min() > _CLEARLY_POSITIVE:
            raise Separation(_separating_columns(data, likelihood, coefficients))
    raise NotConverged


class _Diverging(NotConverged):
    """A direction of the components along which no row's margin seems to fall, and the gain in each."""

    def __init__(self, direction: Floats, gains: Floats) -> None:
        self.direction, self.gains = direction, gains


def _raises_every_margin(gains: Floats) -> bool:
    """Under separation, Newton's steps come to add about 1 to the least of the separated margins, and 0 to the rest."""
    best = float(gains.max())
    return best > 0.5 and float(gains.min()) >= -1e-8 - 1e-14 * best


def _refuse_if_separated(
    data: Data, likelihood: Likelihood, rank: int, direction: Floats, gains: Floats, budget: Budget
) -> None:
    """There is no maximum if some coefficients raise some margins and leave the rest alone (Albert and Anderson, 1984).

    Beside a row of 10⁹, the rest only seem to be left alone. They truly can be only if they have a lower rank.
    """
    unmoved = gains < _CLEARLY_POSITIVE
    if np.count_nonzero(unmoved) < rank or LEAST_SQUARES.fit(data.rows(unmoved), budget).rank < rank:
        raise Separation(_separating_columns(data, likelihood, direction))


def maximise(
    likelihood: Likelihood, columns: Floats, start: Floats, budget: Budget, tolerance: float = _TOLERANCE
) -> tuple[Floats, Floats, Floats]:
    """The θ for which η = offset + Qᵀθ is most likely, for the columns Q (k × n); its information matrix; and η."""
    components, eta = start.copy(), start @ columns + likelihood.offsets
    for _ in range(_MOST_ITERATIONS):
        budget.spend(least_squares_cost(len(eta), len(columns)) * 0.7)
        gradient, information = _derivatives(likelihood, columns, eta)
        try:
            step = np.asarray(np.linalg.solve(information, gradient), float)
        except np.linalg.LinAlgError:
            break
        change = step @ columns
        largest = max(float(change.max()), -float(change.min()))
        if largest < tolerance:
            return components + step, information, eta + change
        if largest > 0.5 and _raises_every_margin(gains := likelihood.margins(change)):
            raise _Diverging(step, gains)
        if not largest <= 1:
            length = _step_length(likelihood, eta, change)
            step, change = length * step, length * change
        components += step
        eta += change
        if largest > 0.5 and (margins := likelihood.margins(eta - likelihood.offsets)).min() > _CLEARLY_POSITIVE:
            raise _Diverging(components, margins)
    raise NotConverged


def _derivatives(likelihood: Likelihood, columns: Floats, eta: Floats) -> tuple[Floats, Floats]:
    """The gradient and the information matrix, summed a cache's worth of rows at a time."""
    size = len(columns)
    gradient, matrix = np.zeros(size), np.zeros((size, size))
    for rows in row_blocks(len(eta), rows_in_cache(size)):
        scores, information = likelihood.rows(rows).derivatives(eta[rows])
        block = columns[:, rows] * np.sqrt(information)
        matrix += block @ block.T
        gradient += columns[:, rows] @ scores
    return gradient, matrix


def _step_length(likelihood: Likelihood, eta: Floats, change: Floats) -> float:
    """Halve a long step until it raises the likelihood."""
    before, length = likelihood.deviance(eta), 1.0
    with np.errstate(over="ignore"):
        while not likelihood.deviance(eta + length * change) <= before * (1 + 1e-12):
            length /= 2
            if length < 1e-30:
                raise NotConverged
    return length


def _sample(rows: int, columns: int) -> slice | None:
    """Evenly spaced rows that are enough for a rough fit. None where they would save too little."""
    stride = rows // (_ROWS_PER_COLUMN_FOR_A_START * max(columns, 1))
    return slice(None, None, stride | 1) if stride >= 8 else None


def _improved(start: Floats, likelihood: Likelihood, columns: Floats, budget: Budget) -> Floats:
    """With many rows: the fit to a sample, then BFGS steps on all rows, from the sample's information matrix.

    Each such step gains over a digit, for a fifth of the cost of a full one. They go on only while they shrink fast.
    """
    some = _sample(columns.shape[1], len(columns))
    if some is None:
        return start
    try:
        sampled = likelihood.rows(some), columns[:, some].copy()
        components, information, _ = maximise(*sampled, start, budget, _ROUGH_TOLERANCE)
    except NotConverged:
        return start
    # Every 21st day is always one weekday. Along a direction that the sample does not measure, its fit is arbitrary.
    if not _has_condition_below(information, _LARGEST_CONDITION_OF_A_START):
        return start
    inverse = np.linalg.inv(information) / some.step
    step, last_gradient, last_gain = np.zeros(len(start)), np.zeros(len(start)), math.inf
    for _ in range(_MOST_CHEAP_STEPS):
        scores, information = likelihood.derivatives(components @ columns + likelihood.offsets)
        gradient = columns @ scores
        if (curvature := step @ (last_gradient - gradient)) > 0:
            turn = np.eye(len(step)) - np.outer(step, last_gradient - gradient) / curvature
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / curvature
        if not (gain := gradient @ inverse @ gradient) < last_gain / 10:
            return components - step if step.any() else start
        step, last_gradient, last_gain = inverse @ gradient, gradient, gain
        components = components + step
        if gain < _TOLERANCE**2 * information.sum():
            break
    return components


def _separating_columns(data: Data, likelihood: Likelihood, direction: Floats) -> list[int]:
    """A column that divides the rows by itself, or else those that matter most in these coefficients."""
    design, family, amounts = data.design, likelihood.family, np.nan_to_num(direction)
    candidates = [column for column, monomial in enumerate(design.monomials) if monomial and amounts[column]]
    for column in candidates:
        values = design.column(column)
        high, low = values[data.y > family.lowest], values[data.y < family.highest]
        if design.intercept and (high.min() >= low.max() or high.max() <= low.min()):
            return [column]
    sizes = {at: abs(amounts[at]) * variation(design.column(at), None, design.intercept) for at in candidates}
    return [column for column, size in sizes.items() if size > 0.02 * max(sizes.values())]
