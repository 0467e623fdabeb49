"""What either solver finds, and how it is applied to rows, old or new, at the precision that it was found in."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from xl_linreg.model.arrays import Floats, Mask, row_blocks, rows_in_cache
from xl_linreg.model.design import Design
from xl_linreg.model.linalg import double_double
from xl_linreg.model.linalg.basis import Basis
from xl_linreg.model.linalg.double_double import Pair
from xl_linreg.model.linalg.preconditioner import Preconditioner

SMALL_DESIGN = 20_000
"""Up to this many cells, even a coefficient far smaller than its standard error has 13 digits of its own."""


class Redundancy(NamedTuple):
    """A dropped column: the earlier ones that add up to it, and the combination of basis columns that is zero."""

    explained_by: list[int]
    combination: Floats
    tolerance: float


class Solution(NamedTuple):
    """A fit of rank r on k columns.

    The design X becomes the centred basis B, then on hard data Z = B·P, and then the *coordinates* Q = Z·R⁻¹ (n × r).
    Q's columns are orthonormal under the weights, and the intercept's is first. The *components* are y's coefficients
    on Q, which R calls its effects.
    """

    coefficients: Floats
    """NaN for a redundant column."""
    loadings: Floats
    """k × r. Times `coefficient_units`, it is how each coefficient moves with each component."""
    components: Floats
    """The coordinates of y, less `y_centre`."""
    residual_norm: float
    basis: Basis
    basis_coefficients: Pair
    """The coefficients on B, in units of `y_unit`."""
    inverse_factor: Floats
    """R⁻¹, k × r."""
    y_centre: float = 0.0
    """What was taken off y before the fit."""
    preconditioner: Preconditioner | None = None
    """P, from the exact solver alone. With it, rows are worked in double-double and in the units below."""
    variable_units: Floats | float = 1.0
    y_unit: float = 1.0
    coefficient_units: Floats | float = 1.0
    redundant: Mapping[int, Redundancy] = MappingProxyType({})

    @classmethod
    def from_coefficients(cls, design: Design, coefficients: Floats) -> "Solution":
        """For coefficients that were found some other way. It predicts, and has no coordinates."""
        basis = Basis(design.monomials, np.zeros(sum(len(each) == 1 for each in design.monomials)))
        nothing = np.empty((len(coefficients), 0))
        basis_coefficients = coefficients, np.zeros(len(coefficients))
        return cls(coefficients, nothing, np.empty(0), np.nan, basis, basis_coefficients, nothing)

    def zeroed(self) -> "Solution":
        """The same coordinates, with every coefficient 0."""
        zeros = np.zeros(len(self.coefficients))
        return self._replace(
            coefficients=self.coefficients * 0.0,
            components=self.components * 0.0,
            basis_coefficients=(zeros, zeros),
            y_centre=0.0,
        )

    def moved(self, step: Floats) -> "Solution":
        """The solution whose components are these plus `step`, as an iterative estimator finds it."""
        change: Pair = self.inverse_factor @ step / self.y_unit, 0.0
        if self.preconditioner is not None:
            change = double_double.matvec(self.preconditioner.matrix, change[0])
        return self._replace(
            coefficients=self.coefficients + self.loadings @ step * self.coefficient_units,
            components=self.components + step,
            residual_norm=np.nan,
            basis_coefficients=double_double.add(self.basis_coefficients, change),
        )

    def whitened(self, information: Floats) -> "Solution":
        """The same predictions, on new coordinates in which this information matrix RᵀR becomes the identity."""
        root = np.linalg.cholesky(information).T
        inverse = np.linalg.inv(root)
        return self._replace(
            loadings=self.loadings @ inverse,
            components=root @ self.components,
            inverse_factor=self.inverse_factor @ inverse,
        )

    def coordinates(self, variables: Floats) -> Floats:
        """Qᵀ for these rows, r × rows."""
        coordinates = np.empty((self.inverse_factor.shape[1], len(variables)))
        for rows in row_blocks(len(variables), rows_in_cache(len(self.coefficients))):
            np.matmul(self.inverse_factor.T, self._columns(variables[rows]), out=coordinates[:, rows])
        return coordinates

    def residuals(self, variables: Floats, y: Floats) -> Floats:
        residuals = np.empty(len(y))
        high, low = self.basis_coefficients
        for rows in row_blocks(len(y), rows_in_cache(len(self.coefficients))):
            if self.preconditioner is None:
                residuals[rows] = y[rows] - self.y_centre - (high + low) @ self._columns(variables[rows])
            else:
                fitted = double_double.matmul((high[None], low[None]), self._exact_columns(variables[rows]))
                residuals[rows] = (y[rows] / self.y_unit - fitted[0][0] - fitted[1][0]) * self.y_unit
        return residuals

    def predict(self, variables: Floats) -> Floats:
        return 0.0 - self.residuals(variables, np.zeros(len(variables)))

    def contrasts(self, columns: Sequence[int]) -> Floats:
        """The estimable combinations of these basis columns' coefficients, each as a row of loadings."""
        to_basis = self.inverse_factor
        if self.preconditioner is not None:
            to_basis = self.preconditioner.matrix @ to_basis
        null_vectors = np.zeros((len(self.redundant), len(to_basis)))
        for null_vector, (column, redundancy) in zip(null_vectors, self.redundant.items()):
            members = [*redundancy.explained_by, column]
            null_vector[members] = redundancy.combination[members]
        null_vectors, to_basis = null_vectors[:, list(columns)], to_basis[list(columns)]
        null_vectors = null_vectors[null_vectors.any(axis=1)]
        if not len(null_vectors):
            return to_basis
        _, sizes, directions = np.linalg.svd(null_vectors / np.abs(null_vectors).max(axis=1, keepdims=True))
        return np.asarray(directions[np.count_nonzero(sizes > 1e-7) :] @ to_basis)

    def determines(self, variables: Floats) -> Mask:
        """Which rows are estimable, because their redundant columns follow from the others as they do in the data."""
        determined = np.ones(len(variables), bool)
        if self.redundant:
            columns = self.basis_columns(variables)
            null_vectors = np.array([each.combination for each in self.redundant.values()])
            tolerances = np.array([[each.tolerance] for each in self.redundant.values()])
            rounding = 1e-11 * (np.abs(null_vectors) @ np.abs(columns))
            determined &= (np.abs(null_vectors @ columns) <= tolerances + rounding).all(axis=0)
        return determined

    def basis_columns(self, variables: Floats) -> Floats:
        """Bᵀ in float64, k × rows."""
        return self.basis.columns(self._scaled(variables))

    def _columns(self, variables: Floats) -> Floats:
        """Zᵀ, k × rows."""
        if self.preconditioner is None:
            return self.basis.columns(variables[:, : len(self.basis.centres)])
        return self.preconditioner.apply(self._exact_columns(variables))

    def _exact_columns(self, variables: Floats) -> Pair:
        return self.basis.exact_columns(self._scaled(variables))

    def _scaled(self, variables: Floats) -> Floats:
        """Without any exposure, which is in no column."""
        return variables[:, : len(self.basis.centres)] / self.variable_units
