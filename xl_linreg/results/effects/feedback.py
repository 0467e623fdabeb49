"""How a change in y carries on through the model's lags of y, until it settles (Hamilton, 1994, section 1.2)."""

from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.model.inference.autoregression import carried_forward
from xl_linreg.problem import Model
from xl_linreg.results.estimate import Estimate, predict


class Feedback(NamedTuple):
    """ηₜ = uₜ + Σₗ aₗ ηₜ₋ₗ, where u is all that the other terms add."""

    periods: list[int]
    """Each l."""
    slopes: Estimate
    """Each a."""

    @classmethod
    def of(cls, model: Model) -> "Feedback | None":
        """None where there is no lag of y, or one whose slope differs from case to case."""
        lags, design = model.encoding.lags_of_y, model.design
        if not lags or any(len(each) > 1 and not lags.keys().isdisjoint(each) for each in design.monomials):
            return None
        eta = np.quantile(model.fit.linear_predictor, [0, 0.5, 1])
        if not all(np.ptp(lag.finished(model.in_y_units(eta)) - eta) <= 1e-9 * np.ptp(eta) for lag in lags.values()):
            return None
        spans, case = np.ptp(design.variables[:, list(lags)], axis=0), design.variables[:1]
        moved = case.repeat(len(lags), axis=0)
        moved[range(len(lags)), list(lags)] += spans
        return cls([lag.delay for lag in lags.values()], (predict(model, moved) - predict(model, case)) * (1 / spans))

    @property
    def settles(self) -> bool:
        """A shock dies away if 1 − Σ aₗzˡ has no root in the unit disc, and so does not wind around 0 on its edge."""
        remainder = self._remainder(64 * max(self.periods) + 1024)
        return bool(remainder[0].real > 1e-9 and abs(np.unwrap(np.angle(remainder))[-1]) < np.pi)

    def _remainder(self, count: int) -> "np.typing.NDArray[np.complex128]":
        """1 − Σ aₗzˡ at so many points around the unit circle."""
        return np.asarray(1 - np.fft.fft(np.bincount(np.mod(self.periods, count), self.slopes.value, count)))

    @property
    def gain(self) -> Estimate:
        """1/(1 − Σa): the lasting effect of a change, over its effect in the first period."""
        total = self.slopes.sum(np.ones(len(self.periods)))
        return total.through(1 / (1 - total.value), 1 / (1 - total.value) ** 2)

    def around_a_cycle(self, added: Estimate) -> Estimate:
        """The η at which each period of a cycle settles, when u repeats that cycle for ever: a circulant solve."""
        remainder = self._remainder(len(added.value))

        def solved(values: Floats) -> Floats:
            return np.fft.ifft(np.fft.fft(values) / remainder).real

        path = solved(added.value)
        earlier = np.array([np.roll(path, each) for each in self.periods])
        return Estimate(path, solved(added.gradient + self.slopes.gradient @ earlier))

    def along_a_path(self, added: Estimate, periods: Ints) -> Estimate:
        """The change in η in each of these periods, when u changes by so much in them and by nothing in any other."""
        count = int(periods.max()) + 1
        slopes = np.tile(self.slopes.value, (count, 1))

        def carried(values: Floats) -> Floats:
            own = np.zeros((count, len(values)))
            own[periods] = values.T
            return carried_forward(own, slopes, self.periods).T

        (path,) = carried(added.value[None])
        earlier = np.array([np.pad(path, (each, 0))[periods] for each in self.periods])
        return Estimate(path, carried(added.gradient + self.slopes.gradient @ earlier))[periods]
