"""The centred basis in which a design is solved.

The design X (n × k) is solved as B = X·E, where E is upper triangular with a diagonal of ones. Coefficients b on B are
converted at the end, as β = E·b. Predictions, leverage and intervals never leave B.
"""

import math
from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats
from xl_linreg.model.design import Factor, Monomial
from xl_linreg.model.linalg import double_double
from xl_linreg.model.linalg.double_double import Pair


@lru_cache(maxsize=8)
def _factors_of(monomials: tuple[Monomial, ...]) -> list[list[Factor]]:
    """Each column's factors, and whether each is centred.

    (x − c)·z mixes in the column z. So x is centred only if z is earlier in the model, or the model would change.
    """
    columns, earlier = [], set()
    for monomial in monomials:
        earlier.add(monomial)
        factors, mixed = [], {monomial}
        for variable in monomial:
            lowered = {_without(member, variable) for member in mixed}
            factors.append((variable, lowered <= earlier))
            if lowered <= earlier:
                mixed |= lowered
        columns.append(factors)
    return columns


class Basis(NamedTuple):
    """Columns that span what the design's do, prefix by prefix, but do not cancel: (year − 2020)² for year².

    `centres` may have a leading axis, for many groups at once.
    """

    monomials: tuple[Monomial, ...]
    centres: Floats

    @property
    def is_linear(self) -> bool:
        """No column is a power or a product."""
        return len(self.monomials) == int(self.centres.shape[-1]) + (not self.monomials[0])

    def factors(self) -> list[list[Factor]]:
        return _factors_of(self.monomials)

    def fill(self, variables: Floats, columns: Floats) -> None:
        """Write Bᵀ (k × rows) into `columns`, for `variables` of rows × variables."""
        raw = variables.swapaxes(-1, -2)
        if self.is_linear:
            first = len(self.monomials) - raw.shape[-2]
            columns[..., :first, :] = 1.0
            np.subtract(raw, self.centres[..., None], out=columns[..., first:, :])
            return
        values = {False: raw, True: raw - self.centres[..., None]}
        for index, factors in enumerate(self.factors()):
            columns[..., index, :] = math.prod(values[centred][..., variable, :] for variable, centred in factors)

    def columns(self, variables: Floats) -> Floats:
        """Bᵀ, k × rows."""
        columns = np.empty((len(self.monomials), len(variables)))
        self.fill(variables, columns)
        return columns

    def exact_columns(self, variables: Floats) -> Pair:
        """Bᵀ in double-double."""
        if self.is_linear:
            uncentred = np.empty((len(self.monomials), len(variables)))
            first = len(self.monomials) - len(self.centres)
            uncentred[:first], uncentred[first:] = 1.0, variables.T
            return double_double.two_sum(uncentred, np.concatenate([[0.0] * first, -self.centres])[:, None])
        raw = np.ascontiguousarray(variables.T)
        shifted = double_double.two_sum(raw, -self.centres[:, None])
        high, low = np.empty((2, len(self.monomials), len(variables)))
        products: dict[tuple[Factor, ...], Pair] = {(): (1.0, 0.0)}
        for index, factors in enumerate(map(tuple, self.factors())):
            for length, (variable, centred) in enumerate(factors, 1):
                if factors[:length] not in products:
                    factor = (shifted[0][variable], shifted[1][variable]) if centred else (raw[variable], 0.0)
                    head = factors[: length - 1]
                    products[factors[:length]] = double_double.multiply(products[head], factor) if head else factor
            high[index], low[index] = products[factors]
        return high, low

    def expansion(self) -> list[tuple[int, int, Pair]]:
        """E above its diagonal: (design column, basis column, how much of the first is in the second)."""
        shifts = entries(-self.centres)
        if self.is_linear:
            return [] if self.monomials[0] else [(0, column, (shift, 0.0)) for column, shift in enumerate(shifts, 1)]
        place = {monomial: index for index, monomial in enumerate(self.monomials)}
        found = []
        for column, factors in enumerate(self.factors()):
            polynomial: dict[Monomial, Pair] = {(): (1.0, 0.0)}
            for variable, centred in factors:
                product: dict[Monomial, Pair] = defaultdict(lambda: (0.0, 0.0))
                for monomial, amount in polynomial.items():
                    product[*monomial, variable] = double_double.add(product[*monomial, variable], amount)
                    if centred:
                        shifted = double_double.multiply(amount, (shifts[variable], 0.0))
                        product[monomial] = double_double.add(product[monomial], shifted)
                polynomial = product
            found += [(place[each], column, amount) for each, amount in polynomial.items() if place[each] != column]
        return found

    def to_design(self, given: list[Pair]) -> tuple[Floats, Pair]:
        """β = E·b for the coefficients b on this basis, summed in double-double, and E itself."""
        totals = given.copy()
        size = len(given)
        shape = (*self.centres.shape[:-1], size, size)
        high, low = np.zeros(shape), np.zeros(shape)
        high.reshape(-1, size * size)[:, :: size + 1] = 1.0
        for row, column, amount in self.expansion():
            totals[row] = double_double.add(totals[row], double_double.multiply(amount, given[column]))
            high[..., row, column], low[..., row, column] = amount
        return np.array([upper + lower for upper, lower in totals]).T, (high, low)


def _without(monomial: Monomial, variable: int) -> Monomial:
    position = monomial.index(variable)
    return monomial[:position] + monomial[position + 1 :]


def entries(vector: Floats) -> list[Any]:
    """Floats for one vector, which are quicker than numpy's scalars; for a stack of vectors, an array each."""
    return vector.tolist() if vector.ndim == 1 else list(vector.T)
