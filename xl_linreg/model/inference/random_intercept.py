"""y = Xβ + u + ε with one random u for each group, by restricted maximum likelihood (Patterson and Thompson, 1971).

With θ = var(u) / σ², a group of total weight W counts its rows' differences from their mean in full, and that mean
with the weight W / (1 + θW). So a value of θ costs work for each group, and none for each row.
"""

from dataclasses import dataclass

import numpy as np

from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.distributions import f_tail
from xl_linreg.model.fit import Fit
from xl_linreg.model.roots import find_roots


@dataclass(frozen=True)
class GroupEffects:
    raw: Floats
    """Each group's weighted mean of y − Xβ."""
    shrunk: Floats
    """The best linear unbiased prediction of u."""
    errors: Floats
    """The root of var(û − u), which allows for error in β (Henderson, 1975) and in θ. NaN if θ is 0."""
    p_value: float
    """Of the F test that the groups do not differ."""


class RandomIntercept:
    """It works on a least-squares fit's orthonormal coordinates and unit residuals, so it loses no digits to X."""

    def __init__(self, fit: Fit, groups: Ints) -> None:
        """The groups are numbered from 0, and each has a row."""
        roots = np.sqrt(fit.row_weights / fit.row_weights.max())
        self.unit = 0.0 if fit.is_exact else fit.residual_norm / np.sqrt(fit.row_weights.max())
        table = np.vstack([fit.coordinates, roots * fit.residuals / (self.unit or np.inf)])
        self.sizes, self.count, self.df = np.bincount(groups, roots**2), fit.count, fit.residual_df
        self.means = np.array([np.bincount(groups, roots * row) for row in table]) / self.sizes
        table -= roots * self.means.take(groups, axis=1)
        self.within = table @ table.T
        varying = np.linalg.matrix_rank(self.within[:-1, :-1], tol=1e-10, hermitian=True)
        self.within_df = int(fit.count - len(self.sizes) - varying)
        self.between_df = self.df - self.within_df

    def _factor(self, ratio: float) -> Floats:
        """The Cholesky factor of [X y]ᵀV⁻¹[X y], whose last entry is the root of the residual sum of squares."""
        between = (self.means * (self.sizes / (1 + ratio * self.sizes))) @ self.means.T
        return np.asarray(np.linalg.cholesky(self.within + between + 1e-15 * np.eye(len(between))), float)

    def _likelihood(self, ratio: float) -> float:
        """−½ (ln|V| + ln|XᵀV⁻¹X| + df · ln RSS), with σ at its best."""
        logs = np.log(self._factor(ratio).diagonal())
        return float(-np.log1p(ratio * self.sizes).sum() / 2 - logs[:-1].sum() - self.df * logs[-1])

    def _score(self, ratio: float) -> float:
        """Twice the likelihood's slope in θ. Its root gives θ to full precision, which the flat peak itself cannot."""
        weights, squares = self.sizes / (1 + ratio * self.sizes), np.linalg.solve(self._factor(ratio), self.means) ** 2
        return float(weights**2 @ (squares[:-1].sum(axis=0) + self.df * squares[-1]) - weights.sum())

    def _best_ratio(self) -> float:
        def scores(_: Ints, logs: Floats) -> Floats:
            return np.array([ratio * self._score(ratio) for ratio in np.exp(logs)])

        grid, one = np.arange(-16.0, 25, 2) - np.log(self.sizes.mean()), np.zeros(1, np.intp)
        best = grid[[np.argmax([self._likelihood(ratio) for ratio in np.exp(grid)])]]
        if scores(one, best - 2)[0] > 0 > scores(one, best + 2)[0]:
            best = find_roots(scores, one, best - 2, best + 2)
        ratio = float(np.exp(best[0]))
        return ratio if self._likelihood(ratio) > self._likelihood(0) + 1e-8 else 0.0

    def _from_error_in_ratio(self, ratio: float, raw: Floats) -> Floats:
        """What estimating θ adds to each variance: 2 (∂û/∂θ)² var(θ̂), as in Prasad and Rao (1990)."""
        weights = self.sizes / (1 + ratio * self.sizes)
        information = (weights @ weights - weights.sum() ** 2 / self.count) / 2
        return np.asarray(2 * (raw * weights**2 / self.sizes) ** 2 / information)

    def effects(self) -> GroupEffects:
        ratio = self._best_ratio() if self.unit else 0.0
        factor = self._factor(ratio)
        # Solving with the factor leaves each mean's coordinates under V, then its residual over the root of the RSS.
        solved = np.linalg.solve(factor, self.means)
        raw = self.unit * factor[-1, -1] * solved[-1]
        kept = ratio * self.sizes / (1 + ratio * self.sizes)
        variances = kept / self.sizes + kept**2 * (solved[:-1] ** 2).sum(axis=0)
        variances = variances / self.df + self._from_error_in_ratio(ratio, solved[-1])
        errors = self.unit * factor[-1, -1] * np.sqrt(variances) if ratio else np.full(len(raw), np.nan)
        slopes = np.linalg.pinv(self.within[:-1, :-1], rcond=1e-10, hermitian=True) @ self.within[-1, :-1]
        left = max(self.within[-1, -1] - slopes @ self.within[-1, :-1], 1e-15)
        f = (1 - left) / self.between_df / (left / self.within_df)
        return GroupEffects(raw, kept * raw + 0.0, errors, f_tail(max(f, 0), self.between_df, self.within_df))
