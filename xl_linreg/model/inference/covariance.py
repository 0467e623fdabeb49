"""The covariance of a fit's coefficients: one function for each value of `se=`, and the tests that rest on it.

Everything is worked on the fit's orthonormal coordinates, where the "bread" (XᵀWX)⁻¹ of a sandwich is the identity. So
a sandwich is just its meat, a sum of products of scores, and the coefficients' covariance is σ² L V Lᵀ for the
solution's loadings L.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.model.distributions import critical_t, critical_ts, f_tail, two_sided_p
from xl_linreg.model.fit import Fit
from xl_linreg.model.inference.clusters import ClusterReach


class Estimates(NamedTuple):
    """One entry for each coefficient."""

    coefficients: Floats
    standard_errors: Floats
    t: Floats
    p: Floats
    lower: Floats
    upper: Floats


class WaldTest(NamedTuple):
    f: float
    df: int
    p: float


@dataclass(frozen=True)
class Covariance:
    """The covariance V of a fit's components (see `Fit`), with the degrees of freedom of the tests that use it."""

    fit: Fit
    df: float
    matrix: Floats | None = None
    """V in units of sigma², k × k. None is the identity."""
    unmeasured: Floats | None = None
    """k × m: directions that rest on one row or one cluster alone, whose variance no residual shows."""
    reach: ClusterReach | None = None
    """For clustered errors, whose figures may rest on fewer clusters than there are."""

    def standard_errors_of(self, combinations: Floats) -> Floats:
        """√(cᵀVc) for each row c of `combinations`."""
        squares = np.vecdot(combinations, combinations)
        variances = squares if self.matrix is None else np.abs(np.vecdot(combinations @ self.matrix, combinations))
        if self.unmeasured is not None:
            variances = np.where(((combinations @ self.unmeasured) ** 2).sum(-1) > 1e-20 * squares, np.nan, variances)
        if self.reach is not None:  # where the clusters' scores happen to cancel, they measure nothing
            variances = variances * self.reach.adjustments(combinations)[0] ** 2
            variances = np.where(variances < 1e-14 * squares, np.nan, variances)
        return np.asarray(np.sqrt(variances) * self.fit.sigma)

    def standard_errors(self) -> Floats:
        solution = self.fit.solution
        return self.standard_errors_of(solution.loadings) * solution.coefficient_units

    def df_of(self, combinations: Floats) -> Floats | float:
        """The degrees of freedom of each of those standard errors."""
        return self.df if self.reach is None else self.reach.adjustments(combinations)[1]

    def critical_value(self, level: float, combinations: Floats) -> Floats | float:
        dfs = self.df_of(combinations)
        return critical_ts(level, dfs) if isinstance(dfs, np.ndarray) else critical_t(level, dfs)

    def widened(self) -> list[int]:
        """The columns whose coefficients rest on so few clusters that they have degrees of freedom of their own."""
        return np.flatnonzero(np.less(self.df_of(self.fit.solution.loadings), self.df)).tolist()

    def estimates(self, level: float, added_errors: Floats | None = None) -> Estimates:
        coefficients, errors = self.fit.coefficients, self.standard_errors()
        errors = errors if added_errors is None else np.hypot(errors, added_errors)
        t = coefficients / np.array([error or math.nan for error in errors.tolist()])
        loadings = self.fit.solution.loadings
        margins, df = errors * self.critical_value(level, loadings), self.df_of(loadings)
        return Estimates(coefficients, errors, t, two_sided_p(t, df), coefficients - margins, coefficients + margins)

    def drop_test(self, columns: Sequence[int]) -> WaldTest:
        """Test the model without these columns, which must include every product that one of them is a factor of.

        What the other columns can stand in for is not lost by dropping them, so it does not count toward df.
        """
        return self._test(np.linalg.qr(self.fit.solution.contrasts(columns).T)[0])

    def overall_test(self) -> WaldTest:
        """Test that every coefficient but the intercept is 0."""
        return self._test(np.eye(len(self.fit.solution.components))[:, int(self.fit.design.intercept) :])

    def _test(self, axes: Floats) -> WaldTest:
        """F = eᵀ(AᵀVA)⁻¹e / q, where A is k × q with orthonormal columns and e = Aᵀ · components."""
        count = axes.shape[1]
        untested = WaldTest(math.nan, count, math.nan)
        if not count or not self.fit.sigma > 0 or np.isnan(self.standard_errors_of(axes.T)).any():
            return untested
        components, df = self.fit.solution.components @ axes / self.fit.sigma, self.df
        if self.matrix is not None:
            variances, directions = np.linalg.eigh(axes.T @ self.matrix @ axes)
            if variances[0] <= 1e-13 * variances[-1]:
                return untested
            uncorrelated = (axes @ directions).T
            components = components @ directions * self.fit.sigma / self.standard_errors_of(uncorrelated)
            df = float(np.mean(self.df_of(uncorrelated)))
        f = float(components @ components) / count
        return WaldTest(f, count, f_tail(f, count, df))


def classic_covariance(fit: Fit, lags: int | None = None) -> Covariance:
    """The method's own. For least squares it is σ²(XᵀWX)⁻¹."""
    return Covariance(fit, fit.inference_df, fit.classic_matrix, fit.unmeasured)


def robust_covariance(fit: Fit, lags: int | None = None) -> Covariance:
    """HC3, for errors of uneven spread (MacKinnon and White, 1985).

    V = Σᵢ sᵢsᵢᵀ / (1 − hᵢ)², where sᵢ is the score of row i and hᵢ its leverage.
    """
    alone = np.isnan(fit.one_minus_leverage)  # rows of leverage 1, such as the only one in a category
    scores = np.where(alone, 0.0, fit.scores / fit.one_minus_leverage)
    unmeasured = fit.coordinates[:, alone] / np.abs(fit.coordinates[:, alone]).max(0) if alone.any() else None
    return Covariance(fit, fit.inference_df, scores @ scores.T, unmeasured)


def hac_covariance(fit: Fit, lags: int | None = None) -> Covariance:
    """For errors that are correlated in time (Newey and West, 1987), with no prewhitening.

    V = n/(n − k) · Σᵢ Σⱼ max(0, 1 − |i − j|/(L + 1)) sᵢsⱼᵀ, for the scores s in time order and L lags.
    The sums of s over a moving window of L + 1 rows give those weights in one product.
    """
    lags = math.floor(4 * math.pow(fit.count / 100, 2 / 9)) if lags is None else lags
    if lags >= fit.count:
        return Covariance(fit, fit.inference_df, np.full((fit.rank, fit.rank), np.nan))
    scores = fit.scores if fit.data.time_ranks is None else fit.scores[:, np.argsort(fit.data.time_ranks)]
    running = np.cumsum(np.pad(scores, ((0, 0), (lags + 1, lags))), axis=1)
    windows = running[:, lags + 1 :] - running[:, : -lags - 1]
    return Covariance(fit, fit.inference_df, windows @ windows.T * (fit.count / fit.residual_df / (lags + 1)))


def cluster_covariance(fit: Fit, lags: int | None = None) -> Covariance:
    """For errors that are correlated within each of G clusters (Liang and Zeger, 1986).

    V = c · Σ_g s_g s_gᵀ, where s_g sums the scores of cluster g. c = G/(G − 1) · (n − 1)/(n − k) and the G − 1 degrees
    of freedom are Stata's. They suit a figure that many clusters bear on; `ClusterReach` mends the others.
    """
    clusters = fit.data.clusters
    assert clusters is not None
    count = fit.data.cluster_count
    if count < 2:
        return Covariance(fit, math.nan, np.full((fit.rank, fit.rank), np.nan))
    sums = np.array([np.bincount(clusters, scores) for scores in fit.scores], float).reshape(fit.rank, -1)
    correction = count / (count - 1) * (fit.count - 1) / (fit.count - fit.rank)
    return Covariance(fit, count - 1, sums @ sums.T * correction, reach=ClusterReach(fit, correction))


class CovarianceType(NamedTuple):
    """A value of `se=`."""

    estimate: Callable[[Fit, int | None], Covariance]
    """Takes the fit, and the number of lags if one is set."""
    description: str
    """Completes "Standard errors are ...". Only the method's own need no remark."""
    why_undefined: str = ""
    """For a coefficient that has no standard error."""
    allows_uneven_spread: bool = True
    uses_time: bool = False
    uses_clusters: bool = False

    @property
    def is_classic(self) -> bool:
        """It is the method's own, for which there may be a fast path or a better test."""
        return self.estimate is classic_covariance

    def of(self, fit: Fit, lags: int | None = None) -> Covariance:
        """A fit with no scatter, or none that can be measured, has nothing for a sandwich to work on."""
        covariance = self.estimate(fit, lags) if fit.sigma > 0 and fit.residual_df else classic_covariance(fit)
        if fit.unmeasured is None:
            return covariance
        own = [] if covariance.unmeasured is None else [covariance.unmeasured]
        return replace(covariance, unmeasured=np.hstack([fit.unmeasured, *own]))


_ONE_ROW = "It rests on one row alone, so its robust error is undefined."
_ONE_CLUSTER = "It rests on one cluster alone, or compares single clusters, so its clustered error is undefined."
CLASSIC = CovarianceType(classic_covariance, "", allows_uneven_spread=False)
COVARIANCES = {
    "classic": CLASSIC,
    "robust": CovarianceType(robust_covariance, "robust (HC3)", _ONE_ROW),
    "hac": CovarianceType(hac_covariance, "Newey-West", uses_time=True),
    "cluster": CovarianceType(cluster_covariance, "clustered", _ONE_CLUSTER, uses_clusters=True),
}
