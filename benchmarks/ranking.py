"""LINRANK against lme4, which gives the same effects. Ours includes the intervals, and reading the groups."""

from collections.abc import Iterator

import numpy as np

import xl_linreg
from benchmarks.r import has_package, race_r
from benchmarks.timing import Race

ROWS, GROUPS, PREDICTORS = 100_000, 5_000, 5

_LME4 = "g <- factor(x[, 1]); z <- x[, -1]; ranef(lmer(y ~ z + (1 | g)), condVar = FALSE)$g[, 1]"


def make_stores() -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng()
    store, x = random.integers(GROUPS, size=ROWS), random.normal(size=(ROWS, PREDICTORS))
    y = 10 + x.sum(axis=1) + random.normal(size=GROUPS)[store] + random.normal(0, 2, ROWS)
    return y, np.column_stack([store, x])


def ours(data: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    y, x = data
    return xl_linreg.linrank(y, x[:, 1:], x[:, 0])["Difference"].sort_index().to_numpy()


def races() -> Iterator[Race]:
    if has_package("lme4"):
        work = f"`linrank`, {ROWS:,} × {PREDICTORS}, {GROUPS:,} groups"
        yield race_r(work, "R's lme4", 10, make_stores, ours, "lme4", _LME4, tolerance=1e-5)


if __name__ == "__main__":
    for result in races():
        print(result, flush=True)
