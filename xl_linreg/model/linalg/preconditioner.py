"""A change of columns that makes a nearly collinear design well conditioned, and finds its redundant columns.

Where a column is nearly a combination of earlier ones, it is replaced by its residual on them: x₂ − 0.99999·x₁ for x₂.
That subtraction is where float64 would lose digits, so it alone is done with extra bits.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.model.linalg.double_double import MOST_EXTRA_BITS, Pair, SlicedMatrix

# A column's *cancellation* is the summed size of the terms of its residual, over the size of that residual.
_HARMLESS_CANCELLATION = 8.0  # A Gram matrix squares it, and 8² roundings still leave 14 digits.
# Each of these is a share of the summed size of those terms.
UNRESOLVED = 2.0**-18  # A float64 Gram matrix cannot measure a smaller residual well.
REDUNDANT = 2.0**-46  # A smaller residual is the rounding that the data came with.


class Preconditioner:
    """An upper triangular P (k × k), which turns the basis columns B (n × k) into Z = B·P.

    It is the identity, apart from the columns that are `replaced`. Applying it takes `extra_bits` beyond float64.
    """

    def __init__(self, matrix: Floats, replaced: Mask, extra_bits: int) -> None:
        self.matrix, self.replaced, self.extra_bits = matrix, replaced, extra_bits

    @classmethod
    def identity(cls, size: int) -> "Preconditioner":
        return cls(np.eye(size), np.zeros(size, bool), 0)

    @cached_property
    def _replacements(self) -> SlicedMatrix:
        return SlicedMatrix((self.matrix.T[self.replaced], 0.0), self.extra_bits)

    def apply(self, columns: Pair) -> Floats:
        """Zᵀ from Bᵀ, whose high part it overwrites. Each is k × rows."""
        preconditioned: Floats = columns[0]
        if self.replaced.any():
            preconditioned[self.replaced] = self._replacements.rounded_times(columns)
        return preconditioned


class Factorization(NamedTuple):
    """What the Gram matrix ZᵀWZ shows. Every matrix is upper triangular, and k × k."""

    kept: Mask
    """The columns that are clearly not combinations of earlier ones."""
    combinations: Floats
    """Column j makes Z's jth residual on the earlier kept columns. If j is kept, it is scaled to a length of 1."""
    to_replace: Mask
    """The columns that cancel too much for this Gram matrix to be relied on. If there are none, it can be."""
    after_replacing: Floats
    """`combinations`, of the columns that Z will have once those are replaced."""

    @property
    def inverse_factor(self) -> Floats:
        """R⁻¹ for the Cholesky factor R of the r kept columns. It is k × r, with a row of zeros for each other one."""
        return self.combinations[:, self.kept]


def factorize(gram: Floats, preconditioner: Preconditioner, raw_norms: Floats) -> Factorization:
    """Gram-Schmidt from left to right, on the Gram matrix, so that of several dependent columns the last is dropped.

    `raw_norms` are the sizes of the basis columns before centring, which their rounding is a share of.
    """
    size = len(raw_norms)
    norms = np.sqrt(gram.diagonal()[:size])
    next_norms = norms.copy()
    combinations, orthonormal, after_replacing = np.zeros((3, size, size))
    kept, to_replace = np.zeros((2, size), bool)
    for column in range(size):
        upto = slice(column + 1)
        projections = gram[column, upto] @ orthonormal[upto, upto]
        combination = -(orthonormal[upto, upto] @ projections)
        next_combination = -(after_replacing[upto, upto] @ projections)
        combination[column] = next_combination[column] = 1.0
        residual = math.sqrt(max(gram[column, column] - projections @ projections, 0.0))
        unresolved = UNRESOLVED * (np.abs(combination) @ norms[upto])
        rounding = REDUNDANT * (np.abs(preconditioner.matrix[upto, upto] @ combination) @ raw_norms[upto])
        kept[column] = residual > max(unresolved, rounding)
        if not kept[column]:
            combinations[upto, column] = combination
            to_replace[column] = unresolved > rounding  # only a closer look can say whether it is redundant
            continue
        combinations[upto, column] = orthonormal[upto, column] = combination / residual
        # Judged as if the earlier columns were replaced already, so that one near twin does not condemn all after it.
        to_replace[column] = np.abs(next_combination) @ next_norms[upto] > _HARMLESS_CANCELLATION * residual
        if to_replace[column]:
            after_replacing[column, column] = next_norms[column] = 1.0
        else:
            after_replacing[upto, column] = next_combination / residual
    return Factorization(kept, combinations, to_replace, after_replacing)


def improve(preconditioner: Preconditioner, found: Factorization, gram: Floats, norms: Floats) -> Preconditioner:
    """Replace the columns that `found` asks for. `gram` is of the present Z, and `norms` are the basis columns'."""
    matrix = preconditioner.matrix.copy()
    matrix[:, found.to_replace] = preconditioner.matrix @ found.combinations[:, found.to_replace]
    replaced = preconditioner.replaced | found.to_replace
    lengths = np.where(found.to_replace, 1.0, np.sqrt(gram.diagonal()[: len(norms)])) * found.kept
    return Preconditioner(matrix, replaced, extra_bits_for(matrix[:, replaced], lengths[replaced], norms))


def extra_bits_for(combinations: Floats, lengths: Floats, norms: Floats) -> int:
    """Enough for `SlicedMatrix` to give each column of B·combinations to about float64's own precision.

    `norms` are those of B's columns, and `lengths` those expected of the results, or 0 where too small to foresee.
    """
    sizes = np.abs(combinations)
    smallest = np.maximum(lengths, REDUNDANT * (norms @ sizes))
    cancellation = sizes.max(axis=0) * math.sqrt(norms @ norms) / np.where(smallest > 0, smallest, np.inf)
    return min(math.frexp(cancellation.max(initial=1.0) / 4)[1], MOST_EXTRA_BITS)
