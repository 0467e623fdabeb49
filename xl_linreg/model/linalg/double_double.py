"""Double-double arithmetic: about 32 digits, on pairs of float64 whose sum is the value. Floats and arrays both work.

It needs no `longdouble`, which is no wider than float64 on Windows.
"""

import math
from typing import Any, Literal

import numpy as np

from xl_linreg.model.arrays import Floats

Pair = tuple[Any, Any]
"""(high, low): the value rounded to float64, and what that rounding lost."""

MOST_EXTRA_BITS = 57
"""Beyond float64's 53. A Pair can hold no more."""


def two_sum(a: Any, b: Any) -> Pair:
    """a + b with no error (Knuth, The Art of Computer Programming, volume 2, section 4.2.2)."""
    total = a + b
    b_share = total - a
    # (a − a's share) + (b − b's share), arranged so that arrays are reused.
    lost = b_share - total
    lost += a
    b_share -= b
    lost -= b_share
    return total, lost


def _halves(a: Any) -> Pair:
    """Veltkamp's split into two numbers of 26 bits, whose products are exact."""
    stretched = a * (2.0**27 + 1)
    upper = stretched - (stretched - a)
    return upper, a - upper


def add(a: Pair, b: Pair) -> Pair:
    total, lost = two_sum(a[0], b[0])
    return two_sum(total, lost + a[1] + b[1])


def multiply(a: Pair, b: Pair) -> Pair:
    """The product of the high parts with no error (Dekker, 1971), plus the cross terms."""
    product = a[0] * b[0]
    (a_upper, a_lower), (b_upper, b_lower) = _halves(a[0]), _halves(b[0])
    lost = a_upper * b_upper - product + a_upper * b_lower + a_lower * b_upper + a_lower * b_lower
    return two_sum(product, lost + a[0] * b[1] + a[1] * b[0])


class SlicedMatrix:
    """A matrix A (m × k), made ready for products A·B with `extra_bits` more bits than float64 gives.

    Each row of A and each column of B is cut into slices of w bits: A = A₀ + A₁ + … + rest. As w is under half of 53,
    with room for a sum of k terms, BLAS finds each *level* Σ AᵢBⱼ (i + j = 0, 1, …) with no rounding at all. Only the
    last level, which holds the rests, is rounded (Ozaki, Ogita, Oishi and Rump, 2012). So an entry's error is
    at most about k × 2^−(53 + extra_bits) × the largest of its row of A × the largest of its column of B.
    """

    def __init__(self, matrix: Pair, extra_bits: int = MOST_EXTRA_BITS) -> None:
        self._rows, inner = matrix[0].shape
        self._width = (52 - (inner - 1).bit_length()) // 2
        self._count = max(1, math.ceil(extra_bits / self._width))
        rest, slices = np.array(matrix[0]), []
        # What multiplies each slice of B, from its rest back to B₀: A's slices for the exact levels, then A's rest.
        self._multipliers = [matrix[0]]
        for rounder in self._rounders(rest, axis=1):
            slices.append(_take_slice(rest, rounder))
            self._multipliers.append(np.concatenate([*slices, rest + matrix[1]]))

    def times(self, right: Pair) -> Pair:
        """A·B for B of k × n, in double-double."""
        high, *levels = self._levels(right)
        low = 0.0
        for level in levels:
            high, lost = two_sum(high, level)
            low = low + lost
        return two_sum(high, low)

    def rounded_times(self, right: Pair) -> Floats:
        """A·B as float64. Whatever cancels does so in the first levels, so adding them in order loses nothing more."""
        total: Floats = self._levels(right).sum(axis=0)
        return total

    def _levels(self, right: Pair) -> Floats:
        """(slices + 1) × m × n, from the largest level to the smallest."""
        rest = np.array(right[0])
        first, *later = self._rounders(rest, axis=0)
        levels: Floats = self._multipliers[self._count] @ _take_slice(rest, first)
        for level, rounder in enumerate(later, 1):
            levels[level * self._rows :] += self._multipliers[self._count - level] @ _take_slice(rest, rounder)
        rest += right[1]
        levels[self._count * self._rows :] += self._multipliers[0] @ rest
        return levels.reshape(self._count + 1, self._rows, rest.shape[1])

    def _rounders(self, matrix: Floats, axis: int) -> list[Floats]:
        """For each slice, a number so large that adding it to an entry rounds off all the bits below that slice."""
        exponents = np.frexp(np.abs(matrix).max(axis, keepdims=True, initial=0.0))[1]
        first = np.ldexp(1.5, exponents + (52 - self._width))
        return [first * 2.0 ** (-self._width * level) for level in range(self._count)]


def _take_slice(rest: Floats, rounder: Floats) -> Floats:
    """The leading bits of `rest`, which loses them."""
    leading = rest + rounder
    leading -= rounder
    rest -= leading
    return leading


def matmul(left: Pair, right: Pair) -> Pair:
    """The product of an m × k and a k × n matrix."""
    return SlicedMatrix(left).times(right)


def matvec(matrix: Floats, vector: Floats) -> Pair:
    high, low = matmul((matrix, 0.0), (vector[:, None], 0.0))
    return high[:, 0], low[:, 0]


class Extended:
    """A Pair with operators, so that one routine can run at either precision. It must be the left operand."""

    __slots__ = ("high", "low")
    __array_ufunc__ = None

    def __init__(self, high: Floats, low: Floats | None = None) -> None:
        self.high = high
        self.low = np.broadcast_to(0.0, high.shape) if low is None else low

    def __getitem__(self, index: Any) -> "Extended":
        return Extended(self.high[index], self.low[index])

    def __add__(self, other: Any) -> "Extended":
        return Extended(*add(_pair(self), _pair(other)))

    def __sub__(self, other: Any) -> "Extended":
        return Extended(*add(_pair(self), _pair(-other)))

    def __mul__(self, other: Any) -> "Extended":
        return Extended(*multiply(_pair(self), _pair(other)))

    def __rtruediv__(self, numerator: float) -> "Extended":
        """float64's quotient q, and one Newton step: q − (q·a − numerator)/a."""
        quotient = numerator / self.high
        return Extended(*two_sum(quotient, -(self * quotient - numerator).high / self.high))

    def __neg__(self) -> "Extended":
        return Extended(-self.high, -self.low)

    def cumsum(self, axis: Literal[-1]) -> "Extended":
        """float64's running sums, plus the running sums of what each of their additions lost."""
        sums, lost = _running_sums(self.high)
        lost, lost_again = two_sum(lost, self.low)
        corrections, lost_last = _running_sums(lost)
        return Extended(sums) + Extended(corrections, (lost_again + lost_last).cumsum(-1))


def _running_sums(values: Floats) -> Pair:
    sums, lost = values.cumsum(-1), np.zeros(values.shape)
    lost[..., 1:] = two_sum(sums[..., :-1], values[..., 1:])[1]
    return sums, lost


def _pair(value: Any) -> Pair:
    return (value.high, value.low) if isinstance(value, Extended) else (value, 0.0)


def rounded(value: Any) -> Any:
    """An Extended as float64; anything else as it is."""
    return value.high if isinstance(value, Extended) else value
