"""How surprising it would be for a cell of data to hold just the number that it does.

A cell that equals the sum of other rows is either a total or a coincidence. The evidence for a total is the surprise
of that coincidence, in powers of ten: 3 means one chance in a thousand. Among amounts near 550 in steps of 0.1, a
1617.5 earns about 6. Among counts from 0 to 5, a 4 earns under 1.
"""

import math

import numpy as np

from xl_linreg.inputs.layout.rounding import common_step, last_decimals
from xl_linreg.model.arrays import Floats

_ROWS_COMPARED = 150
"""On each side of the cell."""
_ROWS_OF_A_SERIES = 4


class Chance:
    """Of one column, which may hold NaN."""

    def __init__(self, column: Floats) -> None:
        is_filled = ~np.isnan(column)
        self.values, self.places = column[is_filled], np.cumsum(is_filled) - 1
        some = self.values[:: 1 + len(self.values) // 1000] if len(self.values) else np.zeros(1)
        amounts = some[some != 0] if some.any() else some
        decimals = last_decimals(amounts)
        # An average has more decimals than the data, and must not set the step.
        usual = np.sort(decimals)[len(amounts) * 2 // 5]
        self.step, self.is_rounded = common_step(amounts[decimals >= usual]), bool(usual)
        # Where values often tie, they lie on a grid, though it may be of 150ths or be blurred by single precision.
        gaps = np.diff(np.sort(amounts))
        apart = gaps[gaps > 1e-5 * np.ptp(amounts)]
        self.grid = max(self.step, float(apart.min())) if 3 < len(apart) < 0.75 * len(gaps) else self.step
        self.middle = float(np.sort(some)[len(some) // 2])
        self.spread = float(np.sort(np.abs(some - self.middle))[len(some) // 2])
        self._densities: dict[int, tuple[float, float]] = {}

    def surprise(self, row: int, miss: float = 0.0) -> float:
        """Of the cell's lying within `miss` of where it does."""
        if row not in self._densities:
            self._densities[row] = self._density(int(self.places[row]))
        density, share_equal = self._densities[row]
        return -math.log10(min(1.0, max(density * max(self.grid, 2 * miss), share_equal, 1e-12)))

    def _density(self, at: int) -> tuple[float, float]:
        """A kernel estimate from the other cells, with wider kernels in the tails, and the share of equal cells."""
        value = self.values.item(at)
        above, below = self.values[max(at - _ROWS_COMPARED, 0) : at], self.values[at + 1 : at + _ROWS_COMPARED]
        others = np.concatenate([above, below])
        if not len(others):
            return math.inf, 1.0
        gaps = np.abs(others - value)
        widths = 0.5 * np.maximum(np.abs(others - self.middle), max(self.spread, self.step))
        equal = np.count_nonzero(gaps <= self.grid / 2)
        copies = 3 if abs(value) > 1000 * self.grid else 1  # a total may be repeated, as by the total of totals
        sides = [above[-_ROWS_OF_A_SERIES:].tolist(), below[:_ROWS_OF_A_SERIES].tolist()[::-1]]
        smaller = np.unique(others[others < value - self.grid])[-_ROWS_OF_A_SERIES:]
        if (smaller[1:] > 1.7 * smaller[:-1]).all():  # sizes that double, in whatever order
            sides.append(smaller.tolist())
        in_series = max(self._density_in_series([*side, value]) for side in sides)
        return max(_cauchy(gaps, widths), in_series), equal / len(others) if equal > copies else 0.0

    def _density_in_series(self, series: list[float]) -> float:
        """In sorted or doubling values, the ratios of the earlier ones foretell the last."""
        if len(series) < _ROWS_OF_A_SERIES or min(series) <= 0 or series not in (sorted(series), sorted(series)[::-1]):
            return 0.0
        *earlier, last = np.diff(np.log(series)).tolist()
        width = max(float(np.ptp(earlier)) / 2, self.step / series[-1] / 2)
        return _cauchy(last - np.array(earlier), width) / series[-1]


def _cauchy(gaps: Floats, widths: Floats | float) -> float:
    """Cauchy's tails are as heavy as those of the most skewed business data."""
    return float(np.add.reduce(1 / (widths * (1 + (gaps / widths) ** 2)))) / (math.pi * len(gaps))
