"""Shapley values: what each driver adds to a score, averaged over every order in which the drivers could enter.

Nothing here knows what the score is. A set of drivers is an integer, whose bit i says whether driver i is in it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints

# Sampling stops when three standard errors of every share are within this.
SHARE_MARGIN = 0.005
_STANDARD_ERRORS = 3


class Parts(NamedTuple):
    """Each driver's part of the score."""

    values: Floats
    orders: int = 0
    """How many random orders were averaged; 0 where every order counts."""
    margin: float = 0.0
    """How far a share may be from its exact value."""


def shapley_values(scores: Floats) -> Floats:
    """φᵢ = Σ |S|! (m − |S| − 1)! / m! · (v(S ∪ i) − v(S)), over the sets S that lack i (Shapley, 1953).

    `scores` holds v for each of the 2ᵐ sets.
    """
    count = len(scores).bit_length() - 1
    sizes = np.bitwise_count(np.arange(len(scores) // 2))
    weights = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])[sizes]
    pairs = (scores.reshape(-1, 2, 1 << driver) for driver in range(count))
    return np.array([(pair[:, 1] - pair[:, 0]).ravel() @ weights for pair in pairs])


def random_orders(count: int) -> Iterator[Ints]:
    """The same endless run of orders on every host: RandomState's stream is fixed across numpy's versions."""
    generator = np.random.RandomState(0)
    while True:
        yield generator.permutation(count)


def average_samples(
    samples: Iterator[Floats], total: float, least: int, most: int, orders_each: int, margin: float = SHARE_MARGIN
) -> Parts:
    """The mean of independent estimates of the parts, taken until it is precise enough or there are `most`."""
    taken = [next(samples) for _ in range(least)]
    while _margin(taken) > margin * total and len(taken) < most:
        taken += [next(samples) for _ in range(min(1 + len(taken) // 4, most - len(taken)))]
    return Parts(np.mean(taken, axis=0), len(taken) * orders_each, _margin(taken) / total)


def _margin(samples: list[Floats]) -> float:
    return _STANDARD_ERRORS * float(np.std(samples, axis=0, ddof=1).max()) / math.sqrt(len(samples))
