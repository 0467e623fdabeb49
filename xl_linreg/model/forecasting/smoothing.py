"""Exponential smoothing in its innovations form (Hyndman, Koehler, Ord and Snyder, 2008), many filters at once.

    prediction   p = ρ·level + φ·slope + season of one cycle earlier,    error e = value − p
    update       level ← ρ·level + φ·slope + α·e,    slope ← φ·slope + β·e,    season ← season + γ·e

The filter is linear, so regressing y's errors on the columns' errors gives the exact likelihood of a regression whose
disturbance follows these equations (Harvey, 1989, section 3.4).
"""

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

    def errors(self, values: Floats, known: Mask, variances: Floats) -> Floats:
        """Each value less its prediction from the known periods before it, as (period, filter, column).

        `values` is by period and column. `variances` may stop short of it, since the future is never known.
        """
        errors = np.repeat(values[:, None], self.parameters.shape[1], axis=1)
        parameters = np.repeat(self.parameters[..., None], values.shape[1], axis=2)
        gains, gamma, decays = parameters[:2], parameters[2], parameters[3:]
        state, seasons = np.zeros_like(gains), np.zeros((self.cycle, *gamma.shape))
        level, slope = state
        # Of an error after a gap, only this share is news. The rest built up in the gap, and belongs to the level.
        news = np.zeros((*errors.shape[:2], 1))
        news[: len(variances), :, 0] = known[: len(variances), None] / variances
        is_known, is_all_news = known.tolist(), (news == 1).all(axis=(1, 2)).tolist()
        for turn in row_blocks(len(known), self.cycle if self.cycle > 1 else len(known)):
            block = errors[turn]
            block -= seasons[: len(block)]
            for period, error in enumerate(block, turn.start):
                error -= level
                if is_all_news[period]:
                    state += gains * error
                elif is_known[period]:
                    state += gains * error * news[period]
                    level += error * (1 - news[period])
                state *= decays
                level += slope
            if len(block) == self.cycle:
                seasons += gamma * block * news[turn]
        return errors
