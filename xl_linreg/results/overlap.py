"""Which drivers carry much the same information. LINDRIVERS and LINEXPLAIN both ask here."""

import numpy as np

from xl_linreg.model.arrays import Floats, power_of_two_above
from xl_linreg.model.ordering import ranking
from xl_linreg.results.effects.scenarios import Scenarios

_LEAST_INFLATION = 5.0
_LEAST_PARTIAL_CORRELATION = 0.3
_LEAST_CORRELATION = 0.7


class Overlap:
    """From the correlations C of each driver's own orthonormal axes, and P = C⁻¹. Products are left aside.

    A driver's variance inflation by the others is the mean diagonal of its block of P, which for one variable is the
    VIF. Two drivers' correlation is the root mean square of their canonical correlations. That alone would miss
    education, which is age less experience but resembles neither, so the partial one, Pᵢⱼ/√(PᵢᵢPⱼⱼ), counts too.
    """

    def __init__(self, scenarios: Scenarios) -> None:
        variables, shares, _ = scenarios.some_rows
        own = {name: [at for each in places.values() for at in each] for name, places in scenarios.places.items()}
        axes = [_axes(variables[:, [at for at in each if at in scenarios.column_of]], shares) for each in own.values()]
        every, widths = np.hstack(axes), np.array([each.shape[1] for each in axes])
        owner = np.repeat(np.eye(len(own)), widths, axis=1)
        correlations = every.T @ every
        precision = np.linalg.inv(correlations + 1e-10 * np.eye(len(correlations)))
        blocks, widths = np.sqrt(owner @ precision**2 @ owner.T), widths.clip(1)
        self._names = list(own)
        self._plain = np.sqrt(owner @ correlations**2 @ owner.T / np.minimum.outer(widths, widths))
        self._partial = blocks / np.sqrt(np.outer(blocks.diagonal(), blocks.diagonal())).clip(1)
        self._is_inflated = owner @ precision.diagonal() >= _LEAST_INFLATION * widths

    def alike(self, driver: str) -> list[str]:
        """The drivers that it plainly goes with, the closest first."""
        return self._closest(driver, partial=np.zeros(len(self._names)))

    def hiding(self, driver: str) -> list[str]:
        """Those that inflate its variance severalfold, and so may hide its effect. The closest come first."""
        at = self._names.index(driver)
        return self._closest(driver, self._partial[at]) if self._is_inflated[at] else []

    def _closest(self, driver: str, partial: Floats) -> list[str]:
        plain = self._plain[self._names.index(driver)]
        is_close = (plain > _LEAST_CORRELATION) | (partial >= _LEAST_PARTIAL_CORRELATION)
        closest = (self._names[at] for at in ranking(np.maximum(plain, partial)) if is_close[at])
        return [each for each in closest if each != driver]


def _axes(values: Floats, shares: Floats) -> Floats:
    """Orthonormal columns that span these, once they are centred and weighted."""
    values = values / power_of_two_above(np.abs(values).max(axis=0))
    axes, sizes, _ = np.linalg.svd((values - shares @ values) * np.sqrt(shares)[:, None], full_matrices=False)
    return np.asarray(axes[:, sizes > 1e-12])
