"""What an estimator is given: the design matrix, the response and the weights."""

from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Ints, Mask

Monomial = tuple[int, ...]
"""The variables that multiply to one column, in ascending order: () is the intercept, and (0, 0) a square."""

Factor = tuple[int, bool]
"""A variable, and whether its centre is taken off."""


class Design(NamedTuple):
    """The design matrix X, held as its variables and the products of them that are its columns.

    Powers and products are not multiplied out here, because the solver centres the variables first.
    Every variable but an exposure is also a column, in the same order, and a product comes after its factors.
    """

    variables: Floats
    """Rows × variables."""
    monomials: tuple[Monomial, ...]
    """One for each column of X."""

    @property
    def intercept(self) -> bool:
        return not self.monomials[0]

    def rows(self, chosen: Ints | Mask | slice) -> "Design":
        return Design(self.variables[chosen], self.monomials)

    def with_intercept(self) -> "Design":
        return self if self.intercept else Design(self.variables, ((), *self.monomials))

    def column(self, index: int) -> Floats:
        return np.asarray(self.variables[:, self.monomials[index]].prod(axis=1))


class Offset(NamedTuple):
    """The part of the linear predictor that is known, and not fitted."""

    constant: float = 0.0
    """A fixed intercept."""
    has_exposure: bool = False
    """Its log is the design's last variable, and is in no column."""

    def of(self, variables: Floats) -> Floats | float:
        return self.constant + variables[:, -1] if self.has_exposure else self.constant


class Data(NamedTuple):
    """Complete rows, ready to be fitted. Each array has one entry per row."""

    design: Design
    y: Floats
    """For an additive family the offset is taken off already, so that its estimators need not know of one."""
    weights: Floats | None = None
    clusters: Ints | None = None
    """For a covariance that needs it: each row's cluster."""
    time_ranks: Ints | None = None
    """For a covariance that needs it: each row's place in time. None where the rows are in time order already."""
    offset: Offset = Offset()

    @property
    def cluster_count(self) -> int:
        return 0 if self.clusters is None else int(np.count_nonzero(np.bincount(self.clusters)))

    @property
    def shares(self) -> Floats:
        """Each row's share of the weight."""
        weights = np.ones(len(self.y)) if self.weights is None else self.weights / self.weights.max()
        return np.asarray(weights / weights.sum())

    def rows(self, chosen: Ints | Mask | slice) -> "Data":
        arrays = self.weights, self.clusters, self.time_ranks
        weights, clusters, time_ranks = (None if values is None else values[chosen] for values in arrays)
        return Data(self.design.rows(chosen), self.y[chosen], weights, clusters, time_ranks, self.offset)  # type: ignore[arg-type]
