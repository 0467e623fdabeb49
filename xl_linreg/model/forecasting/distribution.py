"""What a forecast says of each of several figures: a mean, and a range on y's own scale and on its logarithm."""

import math
from dataclasses import dataclass

import numpy as np

from xl_linreg.model.arrays import Floats

_BEND = 0.5
"""This far above its centre in ln y, an upper bound goes on by amounts, so that a distant one is not absurd."""


def softened(logs: Floats, knee: Floats | float) -> Floats:
    """Bends logarithms above the knee, so that growth there goes on by amounts, and no longer by percentages."""
    bent: Floats = np.minimum(logs, knee) + np.log1p(np.maximum(logs - knee, 0))
    return bent


@dataclass(frozen=True)
class Distribution:
    """The last axis is the figures. A first axis of two is the scale: y over `unit`, then the logarithm of that."""

    mean: Floats
    centres: Floats
    deviations: Floats
    shares: Floats
    units: Floats
    floor: float

    def interval(self, level: float, which: slice) -> tuple[Floats, Floats]:
        """The scales' bounds are averaged. Quantiles are logistic, since real errors have longer tails than normal."""
        quantile = math.log((1 + level) / (1 - level)) * math.sqrt(3) / math.pi
        bounds = self.centres[:, which] + np.array([-quantile, quantile])[:, None, None] * self.deviations[:, which]
        bounds[:, 1] = np.exp(softened(bounds[:, 1], self.centres[1, which] + _BEND))
        lower, upper = np.maximum(self.units[which] * (self.shares[:, which] * bounds).sum(axis=1), self.floor)
        return np.minimum(lower, self.mean[which]), np.maximum(upper, self.mean[which])
