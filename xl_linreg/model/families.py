"""How y scatters about its mean (a family), and how that mean follows from the linear predictor η (a link).

The names are those of McCullagh and Nelder, Generalized Linear Models, 1989, chapter 2.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, are_whole, logistic
from xl_linreg.model.distributions import critical_t

LARGEST_ETA = 300.0
"""Beyond this a mean is as good as at its bound, and squaring it could overflow."""


class Link(NamedTuple):
    forward: Callable[[Floats], Floats]
    """η for a mean."""
    inverse: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    """Of the inverse, at η. It is positive."""


IDENTITY = Link(lambda mean: mean, lambda eta: eta, np.ones_like)
LOG = Link(np.log, np.exp, np.exp)
LOGIT = Link(lambda chance: np.log(chance) - np.log1p(-chance), logistic, lambda eta: logistic(eta) * logistic(-eta))


class Family:
    """A new one needs `link`, `variance` and `deviances`, and its bounds if y has any."""

    link: Link
    lowest, highest = -math.inf, math.inf
    """y may reach these, though its mean may not."""
    is_additive = False
    """y is η plus noise whose size does not depend on η. Such a line is not fitted by `Glm`."""
    is_chance = False
    """The mean is the chance of one of two outcomes."""

    def variance(self, mean: Floats) -> Floats:
        """Of y, in multiples of the dispersion."""
        raise NotImplementedError

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        """Twice the log-likelihood that each row loses against a perfect prediction."""
        raise NotImplementedError

    def dispersion(self, estimate: float, y: Floats, weights: Floats | None) -> float:
        """The one to use, given Pearson's estimate. That is NaN where no rows are left over to measure it."""
        return estimate

    def residuals(self, y: Floats, eta: Floats) -> Floats:
        return y - self.link.inverse(eta)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """Each row's score (y − μ) μ′/V and its information μ′²/V, where μ′ is the link's slope and V the variance."""
        mean, slope = self.link.inverse(eta), self.link.slope(eta)
        gain = slope / self.variance(mean)
        return (y - mean) * gain, slope * gain

    def outcome_range(self, mean: Floats, variance: Floats, level: float, df: float, step: float) -> Floats:
        """2 × cases: that of a gamma distribution with this mean and variance, which trails away from the nearer bound.

        Its cube root is nearly normal (Wilson and Hilferty, 1931). Any `step` is that between the values of y. No y can
        miss a range on the side where it reaches its bound, so the other side then takes all of the misses.
        """
        is_high = mean > self.highest / 2
        distance = np.where(is_high, self.highest - mean, mean)
        spread = np.minimum(np.sqrt(variance) / (3 * distance), 0.8)  # beyond that the far edge would come back

        def edge(critical: float) -> Floats:
            edges: Floats = np.minimum(distance * np.maximum(1 - spread**2 + critical * spread, 0) ** 3, self.highest)
            return np.round(edges / step) * step if step else edges

        near = edge(-critical_t(level, df))
        far = np.where(near > 0, edge(critical_t(level, df)), edge(critical_t(max(2 * level - 1, level / 2), df)))
        far = np.maximum(far, step * (distance > (1 - level) * step))  # an event is then too likely to rule out
        return np.where(is_high, [self.highest - far, self.highest - near], [near, far])


class Additive(Family):
    link = IDENTITY
    is_additive = True

    def variance(self, mean: Floats) -> Floats:
        return np.ones_like(mean)


class Proportional(Family):
    """Amounts that move by percentages. Tweedie's variance μ^1.5 lies between Poisson's and gamma's, and allows 0."""

    link = LOG
    lowest = 0.0

    def variance(self, mean: Floats) -> Floats:
        return mean * np.sqrt(mean)

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        root = np.exp(eta / 2)
        return np.asarray(4 * (np.sqrt(y) - root) ** 2 / root)


class Binomial(Family):
    """y is 0 or 1, or the share of its weight's trials that were 1. The chances p and 1 − p each keep their digits."""

    link = LOGIT
    lowest, highest = 0.0, 1.0
    is_chance = True

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        """A share counts as its trials one by one, so that grouping rows changes no measure of the fit."""
        return 2 * (np.log1p(np.exp(-np.abs(eta))) + eta * ((eta > 0) - y))

    def dispersion(self, estimate: float, y: Floats, weights: Floats | None) -> float:
        """Single outcomes can vary only as their chance says. Shares may vary more."""
        return estimate if estimate > 1 and y @ (1 - y) else 1.0

    def residuals(self, y: Floats, eta: Floats) -> Floats:
        return y * logistic(-eta) - (1 - y) * logistic(eta)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(eta)
        against = 1 / (1 + odds)
        return (y - (1 - y) * odds) * against, odds * against * against


class Counts(Family):
    """Quasi-Poisson (Wedderburn, 1974): the variance is in proportion to the mean, so y need not be whole."""

    link = LOG
    lowest = 0.0

    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        return 2 * (y * (np.log(np.where(y > 0, y, 1.0)) - eta - 1) + np.exp(eta))

    def dispersion(self, estimate: float, y: Floats, weights: Floats | None) -> float:
        """Counts seldom vary less than Poisson's do. For any other y, a dispersion of 1 would depend on its units."""
        are_counts = are_whole(y) and (weights is None or are_whole(weights))
        return 1.0 if are_counts and not estimate > 1 else estimate

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = np.exp(eta)
        return y - mean, mean


ADDITIVE, BINOMIAL, POISSON, PROPORTIONAL = Additive(), Binomial(), Counts(), Proportional()
