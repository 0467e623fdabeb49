"""The models that a forecast averages over: each is a filter, and a ridge penalty on the same columns.

The columns are an intercept, a straight trend, each cycle's harmonics, and the predictors.
A penalty is 1/s², for a normal prior whose deviation s is in units of the noise.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.forecasting.smoothing import Filters

TREND_COLUMNS = 2
FREE, ABSENT = 1e-14, 1e14
"""The penalties of a column that is not shrunk, and of one that is left out."""

_DRIFTS = (  # α, β, ρ, φ, and the trend's s
    (0.01, 0, 1, 0, 0.5),  # a straight line
    (0.1, 0.02, 1, 0.92, 5),  # a line that bends slowly
    (0.3, 0.06, 1, 0.92, 0.5),  # and one that bends sooner
    (0.12, 0, 1, 0, 0),  # a level that wanders slowly
    (0.55, 0, 1, 0, 0.1),  # and one that wanders quickly
    (0.5, 0, 0.9, 0, 0.1),  # a return to a slight trend
    (1, 0, 0.9, 0, 0),  # a return to a level
    (1, 0, 0.9, 0, 0.5),  # a slow return to a trend
    (1, 0, 0.65, 0, 0.5),  # and a quick one
    (1, 0.05, 1, 0.98, 5),  # a random walk with a trend
    (1, 0.8, 1, 0.4, 0.1),  # a spurt that soon dies away
    (1, 0.5, 1, 0.85, 0.5),  # a spurt that lasts
    (1, 0.5, 1, 0.85, 5),  # and the same, on a steep trend
)
_SEASON_GAINS = (0, 0.5)
_CYCLE_PRIORS = ((0.06, 0.25, 1, 6), (0.1, 1, 5))
"""For the first cycle and the second. The second's were tuned on US births before 1979 and one station's riders."""
_MOST_HARMONICS = (26, 10)


@dataclass(frozen=True)
class Candidates:
    """The last two are plain regressions: a line, without and with a season. They are the ones that can fit exactly."""

    filters: Filters
    filter_of: Ints
    penalties: Floats
    """By candidate and column, but for the predictors."""
    of_drift: Ints
    """A row for each drift: its candidates, which differ only in their season. The last row has no drift."""


def harmonics(cycles: tuple[float, ...]) -> list[tuple[int, int, float]]:
    """For each seasonal column: which cycle, which multiple of its frequency, and the phase of a cosine or a sine."""
    return [
        (place, multiple, phase)
        for place, (cycle, most) in enumerate(zip(cycles, _MOST_HARMONICS))
        for multiple in range(1, min(int(cycle / 2), most) + 1)
        for phase in ((0, np.pi / 2) if 2 * multiple < cycle else (0,))
    ]


def time_columns(periods: Ints, cycles: tuple[float, ...]) -> Floats:
    return _time_columns(1 << int(periods.max()).bit_length(), cycles)[periods]


@lru_cache(maxsize=4)
def _time_columns(length: int, cycles: tuple[float, ...]) -> Floats:
    time = np.arange(length)[:, None]
    waves = [(multiple / cycles[place], phase) for place, multiple, phase in harmonics(cycles)]
    frequencies, phases = np.reshape(waves, (-1, 2)).T
    return np.hstack([np.ones_like(time), time, np.cos(2 * np.pi * frequencies * time - phases)])


@lru_cache(maxsize=16)
def candidates_for(cycles: tuple[float, ...]) -> Candidates:
    cycle = int(cycles[0]) if cycles and cycles[0] % 1 == 0 else 1  # only a whole number of periods can be smoothed
    waves = harmonics(cycles)
    seasons = [
        tuple(multiple / priors[place] ** 2 for place, multiple, _ in waves)
        for priors in product(*_CYCLE_PRIORS[: len(cycles)])
    ]
    filters: dict[tuple[float, ...], int] = {}
    candidates: dict[tuple[float, ...], int] = {}
    of_drift = []
    for (alpha, beta, rho, phi, trend), gain, season in product(_DRIFTS, _SEASON_GAINS, seasons):
        is_stable = cycle > 1 and beta * phi * cycle < 1  # a slope that learns quickly would chase the season
        place = filters.setdefault((alpha, beta, gain * (1 - 0.8 * alpha) * is_stable, rho, phi), len(filters))
        candidate = (place, FREE, trend**-2 if trend else ABSENT, *season)
        of_drift.append(candidates.setdefault(candidate, len(candidates)))
    plain = [(len(filters), FREE, FREE, *[season] * len(waves)) for season in (ABSENT, FREE)]
    table, parameters = np.array([*candidates, *plain]), np.array([*filters, (0, 0, 0, 1, 0)]).T
    rows = np.reshape(of_drift, (len(_DRIFTS), -1))
    rows = np.vstack([rows, len(candidates) + np.arange(rows.shape[1]) % 2])
    return Candidates(Filters(parameters, cycle), table[:, 0].astype(np.intp), table[:, 1:], rows)
