"""Which drivers carry so much of the same information that their effects cannot be told apart."""

import numpy as np

from xl_linreg.model.arrays import power_of_two_above
from xl_linreg.model.ordering import ranking
from xl_linreg.results.effects.scenarios import Scenarios

_LEAST_INFLATION = 5.0
_LEAST_PARTIAL_CORRELATION = 0.3
_LEAST_CORRELATION = 0.7


class Overlap:
    """From the correlations C of the variables, and P = C⁻¹. Products are left aside, as they always overlap.

    A driver's variance inflation by the others is the mean diagonal of its block of C times its block of P, which for
    one variable is the VIF. Its partners have a large plain or partial correlation, Pᵢⱼ/√(PᵢᵢPⱼⱼ). The plain
    one alone would miss education, which is age less experience but resembles neither.
    """

    def __init__(self, scenarios: Scenarios) -> None:
        model, rows = scenarios.model, scenarios.some_rows
        kept = [at for at, column in scenarios.column_of.items() if column not in model.fit.redundant]
        kept = [at for at in kept if not model.encoding.variables[at].predictor.is_nuisance]
        self.owners = np.array([model.encoding.variables[at].predictor.driver for at in kept], object)
        values, shares = rows.variables[:, kept], rows.shares
        values = values / power_of_two_above(np.abs(values).max(axis=0))
        values = (values - shares @ values) * np.sqrt(shares)[:, None]
        values /= np.maximum(np.linalg.norm(values, axis=0), 1e-300)
        self.correlations = values.T @ values
        self.precision = np.linalg.inv(self.correlations + 1e-10 * np.eye(len(kept)))

    def partners(self, driver: str) -> list[str]:
        """The closest first. Empty unless they inflate its variance severalfold."""
        own = self.owners == driver
        block = np.ix_(own, own)
        if not own.any() or (self.correlations[block] * self.precision[block]).sum() < _LEAST_INFLATION * own.sum():
            return []
        roots = np.sqrt(np.abs(np.diag(self.precision)))
        partial = np.abs(self.precision[own] / np.outer(roots[own], roots)).max(axis=0)
        plain = np.abs(self.correlations[own]).max(axis=0)
        is_close = ~own & ((partial >= _LEAST_PARTIAL_CORRELATION) | (plain >= _LEAST_CORRELATION))
        close = [self.owners[at] for at in ranking(np.maximum(partial, plain)) if is_close[at]]
        return list(dict.fromkeys(close))
