"""IRR. formualizer counts a blank or a text as a period with no payment, where Excel passes over it."""

from itertools import pairwise

from xl_linreg.a1.syntax import Uncalculable
from xl_linreg.errors import NUM, VALUE
from xl_linreg.workbooks.formulas.values import CellValue

_LOWEST_RATE, _HIGHEST_RATE = -0.75, 10.0
"""Excel takes 20 steps from its guess and then gives #NUM!, so a rate that is far from any guess is not certain."""


def internal_rate(flows: list[float], guess: float | None = None) -> CellValue:
    """The rate r at which Σ flows[t] / (1 + r)ᵗ is 0.

    By Descartes' rule of signs there is exactly one if the flows change sign once. If they do so more often there may
    be several, and which of them Excel finds depends on its steps.
    """
    from scipy.optimize import brentq

    if guess is not None and guess <= -1:
        return VALUE
    sign_changes = sum(one != other for one, other in pairwise(flow > 0 for flow in flows if flow))
    if sign_changes == 0:
        return NUM
    if sign_changes > 1:
        raise Uncalculable("gives IRR cash flows that change sign more than once, so several rates may fit")

    def value_at(rate: float) -> float:
        """At the start for a positive rate and at the end for a negative one, so that no power overflows."""
        origin = 0 if rate >= 0 else len(flows) - 1
        return sum(flow * (1 + rate) ** (origin - period) for period, flow in enumerate(flows))

    if not value_at(_LOWEST_RATE) * value_at(_HIGHEST_RATE) < 0:
        raise Uncalculable("has an IRR so extreme that Excel may not find it")
    return round(float(brentq(value_at, _LOWEST_RATE, _HIGHEST_RATE, xtol=1e-16, maxiter=500)), 15)
