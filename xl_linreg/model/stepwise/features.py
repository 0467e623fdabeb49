"""The columns that a search may use: those of the plain model, hinges at their knots, and products of two."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xl_linreg.model.arrays import Floats, root_mean_square

BASELINE = -1
FEWEST_ROWS = 10
"""That a hinge or a product must rest on."""
_KNOT_QUANTILES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)


class PlainTerm(NamedTuple):
    """A term of the model that the search starts from, and what may be done with it."""

    columns: range
    is_category: bool = False
    """Its columns mark each value but the baseline."""
    may_bend: bool = False
    may_cross: bool = False
    may_shrink: bool = True
    may_drop: bool = True


class Factor(NamedTuple):
    term: int
    column: int
    """BASELINE marks the value of a category that has no column."""
    side: int = 0
    """1 for the hinge max(x − knot, 0), −1 for max(knot − x, 0), and 0 for the column itself."""
    knot: float = 0.0


Feature = tuple[Factor, ...]
"""The product of one or two factors."""


class Features:
    """Gives each feature's values, centred and of a common size, so that one penalty suits a whole group of them."""

    def __init__(self, columns: Floats, terms: Sequence[PlainTerm]) -> None:
        """`columns` is the plain design, as columns × rows."""
        self.columns, self.terms, self.count = columns, terms, columns.shape[1]
        self._means, self._factors = columns.mean(axis=1), dict[Factor, Floats]()

    def is_level(self, factor: Factor) -> bool:
        """Every value of a category has an effect, so that all shrink toward the average, and not the baseline."""
        term = self.terms[factor.term]
        return term.is_category and term.may_shrink and len(term.columns) > 1

    def plain(self) -> list[Feature]:
        factors = [Factor(at, column) for at, term in enumerate(self.terms) for column in term.columns]
        baselines = (Factor(at, BASELINE) for at in range(len(self.terms)))
        factors += filter(self.is_level, baselines)
        return [(factor,) for factor in factors if np.ptp(self.values(factor))]

    def hinges(self) -> Iterator[Feature]:
        """Each is 0 on the side that holds more rows, so that its products are local."""
        for at, term in enumerate(self.terms):
            if term.may_bend:
                ordered = np.sort(self.columns[term.columns[0]])
                for knot in _round_knots(ordered):
                    below, above = ordered.searchsorted(knot), self.count - ordered.searchsorted(knot, "right")
                    if min(below, above) >= FEWEST_ROWS:
                        yield (Factor(at, term.columns[0], 1 if above <= below else -1, knot),)

    def values(self, factor: Factor) -> Floats:
        if factor not in self._factors:
            if factor.side:
                values = np.maximum(factor.side * (self.columns[factor.column] - factor.knot), 0.0)
            else:
                values = sum(
                    amount if part is None else amount * self.columns[part.column]
                    for part, amount in self._parts(factor).items()
                )
            self._factors[factor] = np.asarray(values)
        return self._factors[factor]

    def standardized(self, features: Sequence[Feature]) -> tuple[Floats, Floats, Floats]:
        """Features × rows, and the centre and the unit of each. All levels have one unit, so rare ones shrink most."""
        values = np.empty((len(features), self.count))
        for row, (first, *second) in zip(values, features):
            np.multiply(self.values(first), self.values(second[0]) if second else 1.0, out=row)
        centres = values.mean(axis=1)
        values -= centres[:, None]
        units = np.sqrt(np.vecdot(values, values) / self.count)
        units[np.array([all(map(self.is_level, each)) for each in features], bool) | (units == 0)] = 0.5
        values /= units[:, None]
        return values, centres, units

    def for_screening(self, features: Sequence[Feature], roots: Floats) -> NDArray[np.float32]:
        """Features × rows, times `roots`. Single precision is twice as fast, and what passes is fitted in double."""
        factors = {factor: self.values(factor) for factor in dict.fromkeys(chain(*features))}
        scaled = {
            factor: (values / (0.5 if self.is_level(factor) else root_mean_square(values))).astype(np.float32)
            for factor, values in factors.items()
        }
        weighted = {factor: values * roots.astype(np.float32) for factor, values in scaled.items()}
        columns = np.empty((len(features), self.count), np.float32)
        for row, (first, *second) in zip(columns, features):
            np.multiply(weighted[first], scaled[second[0]] if second else 1, out=row)
        return columns

    def in_plain_columns(self, features: Sequence[Feature], coefficients: Floats) -> dict[Feature, float]:
        """The same function, of uncentred columns and upper hinges alone, as `terms=` has them. () is the intercept."""
        _, centres, units = self.standardized(features)
        slopes = coefficients[1:] / units
        expanded = defaultdict[Feature, float](float, {(): float(coefficients[0] - slopes @ centres)})
        for feature, slope in zip(features, slopes.tolist()):
            for parts in product(*(self._parts(factor).items() for factor in feature)):
                key = tuple(sorted(part for part, _ in parts if part is not None))
                expanded[key] += slope * math.prod(amount for _, amount in parts)
        return dict(expanded)

    def _parts(self, factor: Factor) -> dict[Factor | None, float]:
        """A factor as a sum of plain columns, an upper hinge and a constant, whose key is None."""
        if factor.column == BASELINE:
            return {None: 1.0} | {Factor(factor.term, column): -1.0 for column in self.terms[factor.term].columns}
        if factor.side < 0:
            return {factor._replace(side=1): 1.0, Factor(factor.term, factor.column): -1.0, None: factor.knot}
        if factor.side or self.is_level(factor):
            return {factor: 1.0}
        return {factor: 1.0, None: -float(self._means[factor.column])}


def _round_knots(ordered: Floats) -> list[float]:
    """The roundest number that is nearer to each quantile than to its neighbours."""
    places = np.unique(ordered[(np.array([0, *_KNOT_QUANTILES, 1]) * (len(ordered) - 1)).astype(np.intp)]).tolist()
    knots = []
    for before, place, after in zip(places, places[1:], places[2:]):
        room = min(place - before, after - place)
        decimals = -math.floor(math.log10(room))
        roundings = round(place, decimals - 1), round(2 * place, decimals - 1) / 2, round(place, decimals)
        knots.append(next((each for each in roundings if abs(each - place) < 0.6 * room), place))
    return sorted(set(knots))
