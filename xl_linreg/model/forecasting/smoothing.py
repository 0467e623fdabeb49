"""Exponential smoothing in its innovations form (Hyndman, Koehler, Ord and Snyder, 2008), many filters at once.

    prediction   p = ρ·level + φ·slope + season of one cycle earlier,    error e = value − p
    update       level ← ρ·level + φ·slope + α·e,    slope ← φ·slope + β·e,    season ← season + γ·e

The filter is linear, so regressing y's errors on the columns' errors gives the exact likelihood of a regression whose
disturbance follows these equations (Harvey, 1989, section 3.4).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask, row_blocks


@dataclass(frozen=True)
class Filters:
    parameters: Floats
    """Rows of α, β, γ, ρ and φ, with a column for each filter."""
    cycle: int

    def take(self, which: Ints) -> "Filters":
        return Filters(self.parameters[:, which], self.cycle)

    def impulse_response(self, length: int) -> Floats:
        """ψ: how much of an error is left 0, 1, 2, ... periods later, in a row for each filter."""
        alpha, beta, gamma, rho, phi = self.parameters[..., None]
        lags = np.arange(1, length)
        later = alpha * rho**lags + beta * np.cumsum(phi**lags, axis=-1) + gamma * (lags % self.cycle == 0)
        return np.concatenate([np.ones_like(alpha), later], axis=-1)

    def error_variances(self, known: Mask) -> Floats:
        """By period and filter: the error's variance over its usual one. It is larger after a gap.

        This is the Kalman recursion for the level alone. The slope and the season are taken as known.
        """
        alpha, _, _, rho, _ = self.parameters
        doubt = np.zeros((len(known), len(alpha)))
        for period in range(int(np.argmin(np.append(known, False))), len(known) - 1):
            now = doubt[period]
            doubt[period + 1] = rho**2 * (now * (1 - alpha) ** 2 / (1 + now) if known[period] else now + alpha**2)
        return 1 + doubt

    def predict(self, values: Floats, known: Mask, variances: Floats) -> Iterator[tuple[slice, Floats]]:
        """Each period's prediction from those before it, as (period, filter, column), a block of periods at a time.

        `values` has that shape too, with one filter where all see the same. The future is periods that are not known.
        """
        shape = (self.parameters.shape[1], values.shape[2])
        alpha, beta, gamma, rho, phi = np.repeat(self.parameters[..., None], shape[1], axis=2)
        level, slope, seasons = np.zeros(shape), np.zeros(shape), np.zeros((self.cycle, *shape))
        after_gap = variances.max(axis=1) > 1
        for block in row_blocks(len(known), 128):
            periods = range(len(known))[block]
            predictions = np.empty((len(periods), *shape))
            for period, prediction in zip(periods, predictions):
                season = seasons[period % self.cycle]
                slope *= phi
                level *= rho
                level += slope
                np.add(level, season, out=prediction)
                if not known[period]:
                    continue
                error = values[period] - prediction
                if after_gap[period]:  # the part of the error that built up in the gap belongs to the level
                    level += error
                    error /= variances[period, :, None]
                    level -= error
                level += alpha * error
                slope += beta * error
                season += gamma * error
            yield block, predictions
