"""Finding a number on which a column depends, such as the place of a kink, by refitting at each value that is tried."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.model.distributions import critical_t, f_tail, normal_quantile, two_sided_p
from xl_linreg.model.fit import Fit
from xl_linreg.model.inference.covariance import Covariance, WaldTest

_MOST_WIDENING = 4.0


class Candidates(NamedTuple):
    grid: Floats
    """The values to try first, in order. Nothing beyond them is tried."""
    nearest: Callable[[Floats], Floats]
    """For values between those: the nearest that are allowed. It ends the search, so they must be finite in number."""
    is_smooth: bool = True
    """The fit changes by degrees as the number does. That of a step does not."""


class Profile(NamedTuple):
    candidates: Candidates
    values: Floats
    """All that were tried, in order."""
    roots: Floats
    """Of the likelihood-ratio statistic of each against the best."""
    df: float
    path_length: float
    """The angle through which the column turns, net of the others, as the number runs from end to end."""

    @property
    def best(self) -> float:
        return float(self.values[self.roots.argmin()])

    def critical_root(self, level: float) -> float:
        """For a step it is that of Hansen, Econometrica 68, 2000, table 1."""
        if self.candidates.is_smooth:
            return critical_t(level, self.df)
        return math.sqrt(-2 * math.log(1 - math.sqrt(level)))

    def bounds(self, level: float) -> Floats:
        """The outermost values that the likelihood-ratio test accepts."""
        critical = self.critical_root(level)
        inside = np.flatnonzero(self.roots <= critical)[[0, -1]]
        if not self.candidates.is_smooth:
            return self.values[inside]
        pairs = np.clip(np.column_stack([inside, inside + np.array([-1, 1])]), 0, len(self.values) - 1)
        return self.candidates.nearest(np.array([np.interp(critical, self.roots[at], self.values[at]) for at in pairs]))


def search(fit_at: Callable[[float], Fit | None], column: int, candidates: Candidates) -> tuple[Profile, Fit] | None:
    """Try the grid, and then halve the gaps round the best value. None, from either function, means no fit."""
    unexplained: dict[float, float] = {}
    length, previous = 0.0, None
    for value in candidates.grid.tolist():
        fit = fit_at(value)
        unexplained[value] = 1 - fit.r_squared if fit else math.inf
        if fit:
            direction = fit.solution.loadings[column] @ fit.coordinates
            direction /= np.linalg.norm(direction)
            length += 0.0 if previous is None else math.acos(min(abs(direction @ previous), 1.0))
            previous = direction
    while True:
        values = np.array(sorted(unexplained))
        shares = np.array([unexplained[value] for value in values])
        at = int(shares.argmin())
        around = values[max(at - 2, 0) : at + 3]
        if not (untried := set(candidates.nearest(around[:-1] / 2 + around[1:] / 2).tolist()) - set(unexplained)):
            break
        unexplained |= {value: 1 - fit.r_squared if (fit := fit_at(value)) else math.inf for value in untried}
    if (best := fit_at(values[at])) is None:
        return None
    # The number itself uses up one degree of freedom.
    df, scores = max(best.residual_df - 1, 1), best.for_score_tests()
    misfit = df * (scores.misfit / best.count if scores else 1.0)
    ratios = np.minimum((shares - shares[at]) / max(shares[at], 1e-15), 1e30) * misfit
    return Profile(candidates, values, np.sqrt(ratios), df, length), best


def allowing_for_search(covariance: Covariance, column: int, path_length: float, added_error: float) -> Covariance:
    """Widen a coefficient's error until its p-value is that of the best of all the values that might have been found.

    By Hotelling's tube formula (1939) the largest |z| along a path of length L passes z about L/π · exp(−z²/2) times.
    `added_error` is what the uncertainty of the number will add to the coefficient's, and counts toward the widening.
    """
    fit, error = covariance.fit, float(covariance.standard_errors()[column])
    size = abs(float(fit.coefficients[column]))
    if not error > 0 or (p := float(two_sided_p(size / error, covariance.df))) < 1e-14:
        return covariance
    crossings = path_length / math.pi * math.exp(-(float(normal_quantile(p / 2)) ** 2) / 2)
    t = critical_t((1 - p) * math.exp(-crossings), covariance.df)
    widening = min(size / error / max(t, 1e-300), _MOST_WIDENING) ** 2 - (added_error / error) ** 2 - 1
    matrix = np.eye(fit.rank) if covariance.matrix is None else covariance.matrix
    loading = fit.solution.loadings[column]
    along = matrix @ loading
    return replace(covariance, matrix=matrix + max(widening, 0.0) * np.outer(along, along) / (along @ loading))


def after_search(test: WaldTest, df: float, path_length: float) -> WaldTest:
    """The same for a test of q columns at once, one of which was searched for (Davies, Biometrika 74, 1987).

    Their χ² passes u about L/π · (P(χ² on q + 1 > u) − P(χ² on q − 1 > u)) times.
    """
    more, fewer = (f_tail(test.f * test.df / q, q, df) if q else 0.0 for q in (test.df + 1, test.df - 1))
    crossings = path_length / math.pi * (more - fewer)
    return test._replace(p=test.p - (1 - test.p) * math.expm1(-crossings))
