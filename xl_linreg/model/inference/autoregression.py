"""How errors pass from period to period when y depends on its own past.

To first order a forecast's error is eₜ = uₜ + Σₗ aₜₗ eₜ₋ₗ, where uₜ is the period's own. `slopes` holds the aₜₗ as
periods × lags, and `lags` holds each l. Errors before the first period are 0, since the data is known.
"""

from collections.abc import Sequence

import numpy as np

from xl_linreg.model.arrays import Floats


def carried_forward(own: Floats, slopes: Floats, lags: Sequence[int]) -> Floats:
    """e for the given u, each periods × anything."""
    errors = own.copy()
    for period in range(len(errors)):
        for lag, slope in zip(lags, slopes[period].tolist()):
            if lag <= period:
                errors[period] += slope * errors[period - lag]
    return errors


def carried_back(amounts: Floats, slopes: Floats, lags: Sequence[int]) -> Floats:
    """The multiple of each uₜ that is in Σ amountₜ eₜ."""
    reach = amounts.copy()
    for period in reversed(range(len(reach))):
        for lag, slope in zip(lags, slopes[period].tolist()):
            if lag <= period:
                reach[period - lag] += slope * reach[period]
    return reach


def error_variances(slopes: Floats, lags: Sequence[int]) -> Floats:
    """Var(eₜ) where the uₜ are independent with variance 1. Only the latest errors' covariances are kept, in a ring."""
    size, back = max(lags), np.array(lags)
    covariances, variances = np.zeros((size, size)), np.empty(len(slopes))
    for period, weights in enumerate(slopes):
        earlier, place = (period - back) % size, period % size
        with_latest = weights @ covariances[earlier]
        variances[period] = with_latest[place] = 1 + weights @ with_latest[earlier]
        covariances[place] = covariances[:, place] = with_latest
    return variances


class OutcomeChain:
    """A y of 0 or 1 as a Markov chain. Its state is the latest `memory` outcomes, with the newest in the lowest bit."""

    def __init__(self, memory: int, width: int) -> None:
        self.width = width
        """The number of components."""
        self._moments = np.zeros((2**memory, 3))
        """For each state s: the mean of 1ₛ, of 1ₛN and of 1ₛN², where N counts the events so far."""
        self._moments[0, 0] = 1.0
        self._gradients = np.zeros((2**memory, width))
        """Of each state's probability, by the components."""

    def advance(self, chances: Floats, coordinates: Floats) -> tuple[float, Floats]:
        """Take each state's chance of the event and its coordinates. Give the overall chance and its gradient."""
        shares, first, second = self._moments.T
        chances = np.where(shares == 0, 0.0, chances)[:, None]
        event = chances * np.stack([shares, first + shares, second + 2 * first + shares], axis=1)
        event_gradients = chances * (self._gradients + shares[:, None] * (1 - chances) * coordinates)
        self._moments = _shifted((1 - chances) * self._moments, event)
        self._gradients = _shifted(self._gradients - event_gradients, event_gradients)
        return min(float(event[:, 0].sum()), 1.0), event_gradients.sum(axis=0)

    @property
    def count_variance(self) -> float:
        _, mean, mean_square = self._moments.sum(axis=0).tolist()
        return float(max(mean_square - mean**2, 0.0))


def _shifted(without_event: Floats, with_event: Floats) -> Floats:
    """From state s to state 2s + outcome, forgetting the oldest outcome."""
    both = np.stack([without_event, with_event], axis=1).reshape(2, len(with_event), with_event.shape[1])
    return np.asarray(both.sum(axis=0))
