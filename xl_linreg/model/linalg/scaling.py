"""The exact solver's view of the data: centred, and in units that bring it near 1.

Every unit is a power of two, so scaling changes no digit. It keeps squares and products within float64's range, and it
lets one slice of a `SlicedMatrix` suit every column.
"""

import math
from collections.abc import Iterator

import numpy as np

from xl_linreg.model.arrays import Floats, power_of_two_above, row_blocks, rows_in_cache
from xl_linreg.model.design import Design
from xl_linreg.model.failures import OutOfRange
from xl_linreg.model.linalg.basis import Basis


class ScaledData:
    """The weights are scaled at once, and the variables and y a block at a time."""

    def __init__(self, design: Design, y: Floats, weights: Floats | None) -> None:
        self.design, self.y = design, y
        self.root_weight_unit = 1.0 if weights is None else float(power_of_two_above(math.sqrt(weights.max())))
        self.weights = None if weights is None else weights / self.root_weight_unit / self.root_weight_unit
        self.total_weight = len(y) if self.weights is None else float(self.weights.sum())
        self.centres, self.units = _centres_and_units(design, y, self.weights)
        """Of the variables and then of y, in the data's own units."""
        self.basis = Basis(design.monomials, (self.centres / self.units)[:-1])
        self.basis_with_y = Basis((*design.monomials, (len(self.units) - 1,)), self.centres / self.units)

    def blocks(self) -> Iterator[tuple[Floats, Floats | None]]:
        """The scaled values, rows × (variables + 1), and the weights, for a cache's worth of rows at a time."""
        factors = 1 / self.units[:, None]
        for rows in row_blocks(len(self.y), rows_in_cache(len(self.design.monomials) + 1)):
            values = np.empty((len(factors), len(self.y[rows])))
            np.multiply(self.design.variables[rows].T, factors[:-1], out=values[:-1])
            np.multiply(self.y[rows], factors[-1], out=values[-1])
            yield values.T, None if self.weights is None else self.weights[rows]

    def gram(self) -> Floats:
        """Of the basis columns and then y."""
        gram = np.zeros((len(self.basis_with_y.monomials),) * 2)
        for values, weights in self.blocks():
            columns = self.basis_with_y.columns(values)
            if weights is not None:
                columns *= np.sqrt(weights)
            gram += columns @ columns.T
        return gram

    def norms_before_centring(self, norms: Floats) -> Floats:
        """The sizes that the rounding of the basis columns and y is a share of. Centring does not shrink rounding."""
        basis = self.basis_with_y
        if self.design.intercept:  # then each centred variable is a column
            squares = norms[[len(monomial) == 1 for monomial in basis.monomials]] ** 2
        else:
            squares = np.zeros(len(basis.centres))
            for values, weights in self.blocks() if basis.centres.any() else ():
                squares += (np.ones(len(values)) if weights is None else weights) @ (values - basis.centres) ** 2
        spreads = np.sqrt(squares / self.total_weight)
        shrinkage = np.abs(basis.centres) / np.where(spreads > 0, spreads, np.inf)
        growth = [max((shrinkage[at] for at, centred in each if centred), default=0.0) for each in basis.factors()]
        return norms * np.add(1.0, growth, dtype=np.float64)

    def in_data_units(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The coefficients, and 1 over each column's unit. Exponents are added, as a product of units can overflow."""
        *exponents, y_exponent = (np.frexp(self.units)[1] - 1).tolist()
        column_exponents = np.array([sum(exponents[at] for at in monomial) for monomial in self.design.monomials])
        coefficient_units = np.ldexp(1.0, -column_exponents)
        converted = np.ldexp(coefficients, y_exponent - column_exponents) + 0.0
        kept = ~np.isnan(coefficients)
        magnitudes = np.abs([*converted[kept & (coefficients != 0)], *coefficient_units[kept]])
        if not ((magnitudes > 1e-307) & (magnitudes < math.inf)).all():
            raise OutOfRange
        return converted, coefficient_units


def _centres_and_units(design: Design, y: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    blocks = row_blocks(len(y), rows_in_cache(design.variables.shape[1] + 1))
    lowest, highest, means = np.empty((3, len(blocks), design.variables.shape[1] + 1))
    for at, rows in enumerate(blocks):
        values = np.empty((lowest.shape[1], len(y[rows])))
        values[:-1], values[-1] = design.variables[rows].T, y[rows]
        lowest[at], highest[at], means[at] = values.min(axis=1), values.max(axis=1), values @ shares[rows]
    lowest, highest = lowest.min(axis=0), highest.max(axis=0)
    centres = np.clip(means.sum(axis=0), lowest, highest)  # so a constant column becomes exactly 0
    if not design.intercept:
        in_products = {variable for monomial in design.monomials if len(monomial) > 1 for variable in monomial}
        centres *= [variable in in_products for variable in range(len(centres))]
    spreads = np.maximum(highest - centres, centres - lowest)
    return centres, power_of_two_above(np.minimum(np.maximum(spreads, np.abs(centres) * 2.0**-30), 1e308))
