"""How many clusters a figure really rests on, and what that does to its clustered error.

A fit follows a cluster that has a term to itself, so that cluster's residuals hide its own luck. Let Q_g be the
coordinates of cluster g, and A_g = Q_g Q_gᵀ. With independent errors, the cluster's share of the variance of the
combination c (of length 1) is cᵀA_g c, but its residuals show only e_g = cᵀ(A_g − A_g²)c (Bell and McCaffrey, 2002).
So Σe is the share of the variance that is measured, and (Σe)²/Σe² is how many equal clusters measure it. Their
product stands for Satterthwaite's degrees of freedom: with m like clusters to a term, both are m − 1.
"""

import numpy as np

from xl_linreg.model.arrays import Floats, row_blocks
from xl_linreg.model.distributions import critical_t, critical_ts
from xl_linreg.model.fit import Fit

_LIGHT = 0.1  # a cluster's total leverage. Below it, no figure can rest on that cluster and a few others.
_LEAST_MEASURED = 0.3  # two like clusters show half of their variance, and one shows none of its own
_TOLERATED = 1.15  # the usual interval stands while it is too narrow by less than this; it then holds about 92%


class ClusterReach:
    def __init__(self, fit: Fit, correction: float) -> None:
        """`correction` is the factor that the usual estimate of the variance has already."""
        clusters = fit.data.clusters
        assert clusters is not None
        self.count, self.correction = fit.data.cluster_count, correction
        heavy = np.flatnonzero(np.bincount(clusters, fit.leverage) > _LIGHT)
        parts = [np.linalg.svd(fit.coordinates[:, clusters == each], full_matrices=False)[:2] for each in heavy]
        self.starts = np.cumsum([0, *(len(sizes) for _, sizes in parts)])[:-1]
        self.axes = np.hstack([np.empty((fit.rank, 0)), *(axes * sizes for axes, sizes in parts)])
        """Side by side, the roots of the heavy clusters' A."""
        self.shown = 1 - np.concatenate([[], *(sizes**2 for _, sizes in parts)])

    def adjustments(self, combinations: Floats) -> tuple[Floats, Floats]:
        """For each row c: a factor for its standard error (NaN if too little is measured), and its df."""
        factors, usual = np.ones(len(combinations)), np.full(len(combinations), self.count - 1.0)
        if not len(self.starts) or not len(combinations):
            return factors, usual
        blocks = row_blocks(len(combinations), max(1, 1_000_000 // len(self.shown)))
        with np.errstate(invalid="ignore", divide="ignore"):
            measured, clusters = np.hstack([self._measure(combinations[rows]) for rows in blocks])
            dfs = np.clip(np.nan_to_num(clusters * measured, nan=self.count), 1, self.count - 1).round(1)
            factors = 1 / np.sqrt(measured * self.correction)
        wider = critical_ts(0.95, dfs) / critical_t(0.95, self.count - 1)
        is_mended, is_lost = factors * wider > _TOLERATED, measured < _LEAST_MEASURED
        return np.where(is_lost, np.nan, np.where(is_mended, factors, 1.0)), np.where(is_mended & ~is_lost, dfs, usual)

    def _measure(self, combinations: Floats) -> Floats:
        """Σe and (Σe)²/Σe². The light clusters are taken to share the rest equally, and to show all of it."""
        shares = (combinations @ self.axes) ** 2 / np.vecdot(combinations, combinations)[:, None]
        shown = np.add.reduceat(shares * self.shown, self.starts, axis=1)
        rest = np.maximum(1 - shares.sum(axis=1), 0.0)
        measured = shown.sum(axis=1) + rest
        squares = np.vecdot(shown, shown) + rest**2 / max(self.count - len(self.starts), 1)
        return np.array([measured, measured**2 / squares])
