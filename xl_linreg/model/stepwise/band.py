"""The range of a new outcome, from the errors on rows that were held back (locally scaled conformal prediction).

Errors are divided by their typical size at that prediction, and the range's edges are order statistics of the result
(Lei and others, 2018). So it widens as the errors do, and is as lopsided as they are.
"""

from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, root_mean_square
from xl_linreg.model.distributions import critical_t

_ROWS_IN_A_STRETCH, _MOST_STRETCHES = 50, 8


class Band(NamedTuple):
    predictions: Floats
    """The middle of each stretch of the predictions."""
    sizes: Floats
    """The mean absolute error there."""
    scaled_errors: Floats
    """In order."""

    @classmethod
    def of(cls, predicted: Floats, errors: Floats) -> "Band":
        count = min(max(len(errors) // _ROWS_IN_A_STRETCH, 1), _MOST_STRETCHES)
        stretches = np.array_split(np.argsort(predicted, kind="stable"), count)
        sizes = np.array([np.abs(errors[rows]).mean() for rows in stretches])
        middles = np.array([predicted[rows].mean() for rows in stretches])
        band = cls(middles, np.maximum(sizes, 1e-3 * sizes.max() or 1e-300), errors)
        return band._replace(scaled_errors=np.sort(errors / band.size_at(predicted)))

    def size_at(self, predicted: Floats) -> Floats:
        """Above the last stretch, errors go on growing at the rate at which they grew from the middle one."""
        middle = (len(self.sizes) - 1) // 2
        run = self.predictions[-1] - self.predictions[middle]
        growth = max(self.sizes[-1] - self.sizes[middle], 0.0) / run if run > 0 else 0.0
        beyond = np.maximum(predicted - self.predictions[-1], 0.0)
        return np.asarray(np.interp(predicted, self.predictions, self.sizes) + growth * beyond)

    def quantiles(self, level: float, skew: float = 1.0) -> tuple[float, float]:
        """Of a scaled error. With too few errors to mark the level's tails, they are taken to be normal.

        `skew` is how much of their shape is left: about 1/√n in a sum of n, as in Cornish and Fisher's expansion.
        """
        errors = self.scaled_errors
        normal = critical_t(level, len(errors)) * root_mean_square(errors)
        place = (1 - level) / 2 * (len(errors) + 1) - 1
        if place >= 0:
            below, above = np.interp([place, len(errors) - 1 - place], np.arange(len(errors)), errors)
        else:
            below, above = np.minimum(-normal, errors[0]), np.maximum(normal, errors[-1])
        return skew * min(below, 0.0) - (1 - skew) * normal, skew * max(above, 0.0) + (1 - skew) * normal

    def edges(self, predicted: Floats, level: float, widening: Floats | float = 1.0) -> tuple[Floats, Floats]:
        (below, above), sizes = self.quantiles(level), self.size_at(predicted) * widening
        return predicted + below * sizes, predicted + above * sizes
