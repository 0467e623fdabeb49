"""The models that a forecast averages over: each is a filter, and a ridge penalty on the same columns.

The columns are an intercept, a straight trend, a trend that fades, each cycle's harmonics, and the predictors.
A penalty is 1/s², for a normal prior whose deviation s is in units of the noise.
The grids were tuned on the even-numbered series of the M3 competition, and the second cycle's on daily US births.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.forecasting.smoothing import Filters

TREND_COLUMNS = 3
FREE, ABSENT = 1e-14, 1e14
"""The penalties of a column that is not shrunk, and of one that is left out."""

WANDERING, RETURNING, FADING, CLIMBING = range(4)
"""The kinds of drift. The level wanders; it returns to a straight trend; the trend itself drifts and fades; or the
level wanders on top of a straight trend, and a spurt soon dies away."""
SHARES = (0.4, 0.6, 1, 2)
LOG_SHARES = (1, 0.1, 1, 0.1)
"""With no season, a kind's share on the log scale over that on y's own. Growth seldom keeps up its percentage."""

_DAMPING = 0.95
_DRIFTS = (  # kind, α, β, ρ, φ
    *((WANDERING, alpha, 0, 1, 0) for alpha in (0.02, 0.1, 0.3, 0.6, 1)),
    *((RETURNING, alpha, 0, rho, 0) for alpha in (0.1, 0.4, 0.7, 1) for rho in (0.7, 0.9)),
    *((FADING, alpha, 0.04 * alpha, 1, _DAMPING) for alpha in (0.03, 0.1, 0.3, 0.6, 1)),
    *((FADING, alpha, 0.25 * alpha, 1, _DAMPING) for alpha in (0.1, 0.3, 0.6, 1)),
    *((CLIMBING, alpha, 0, 1, 0) for alpha in (0.02, 0.1, 0.25, 0.45, 0.7, 1)),
    *((CLIMBING, alpha, 0.35 * alpha, 1, 0.6) for alpha in (0.25, 0.45, 0.7, 1)),
)
_SEASON_GAINS = (0, 0.4)
_PRIORS = ((0.3, 0.05), (0.3, 0.25), (0.3, 1.5), (5, 10))  # the trend's s, and the first cycle's
_SECOND_CYCLE_PRIORS = (0.05, 0.5, 10)
_MOST_HARMONICS = (26, 10)


@dataclass(frozen=True)
class Candidates:
    filters: Filters
    filter_of: Ints
    kinds: Ints
    penalties: Floats
    """By candidate and column, but for the predictors. The last two are plain regressions: a line, without and with
    a season. They are the ones that can fit exactly."""


def harmonics(cycles: tuple[float, ...]) -> list[tuple[int, int, float]]:
    """For each seasonal column: which cycle, which multiple of its frequency, and the phase of a cosine or a sine."""
    return [
        (place, multiple, phase)
        for place, (cycle, most) in enumerate(zip(cycles, _MOST_HARMONICS))
        for multiple in range(1, min(int(cycle / 2), most) + 1)
        for phase in ((0, np.pi / 2) if 2 * multiple < cycle else (0,))
    ]


def time_columns(length: int, cycles: tuple[float, ...]) -> Floats:
    time = np.arange(length)
    waves = [
        np.cos(2 * np.pi * multiple * time / cycles[place] - phase) for place, multiple, phase in harmonics(cycles)
    ]
    return np.column_stack([np.ones(length), time, np.cumsum(_DAMPING ** (time + 1)), *waves])


@lru_cache(maxsize=16)
def candidates_for(cycles: tuple[float, ...]) -> Candidates:
    cycle = int(cycles[0]) if cycles and cycles[0] % 1 == 0 else 1  # only a whole number of periods can be smoothed
    filters = [  # With a season, a slope that learns quickly and lasts long makes a filter unstable.
        (kind, alpha, beta, gain * (1 - alpha), rho, phi)
        for kind, alpha, beta, rho, phi in _DRIFTS
        for gain in (_SEASON_GAINS if cycle > 1 and alpha < 1 and beta * phi * cycle < 1 else (0,))
    ]
    seasonal = harmonics(cycles)
    second_priors = _SECOND_CYCLE_PRIORS[: 3 if len(cycles) > 1 else 1]
    priors = dict.fromkeys(
        (trend**-2, *(multiple / (first, second)[place] ** 2 for place, multiple, _ in seasonal))
        for (trend, first), second in product(_PRIORS, second_priors)
    )
    rows = []
    for place, (kind, *_) in enumerate(filters):
        for trend, *season in priors:
            straight, fading = trend if kind in (RETURNING, CLIMBING) else ABSENT, trend if kind == FADING else ABSENT
            rows.append((place, kind, FREE, straight, fading, *season))
    rows += [(len(filters), RETURNING, FREE, FREE, ABSENT, *[season] * len(seasonal)) for season in (ABSENT, FREE)]
    filters.append((RETURNING, 0, 0, 0, 1, 0))
    table = np.array(rows)
    filter_of, kinds = table[:, :2].T.astype(np.intp)
    return Candidates(Filters(np.array(filters).T[1:], cycle), filter_of, kinds, table[:, 2:])
