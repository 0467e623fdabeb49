"""What `xl-linreg doctor` and the web add-in's Check report, and the formulas that they try in the user's Excel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    finding: str
    fix: str = ""


REPORT_IT = "Paste this whole report into a bug report."


@dataclass(frozen=True)
class Trial:
    name: str
    formula: str
    answer: float | str
    rows: Sequence[Sequence[float | str]] = ()
    """What to type from A1 on."""
    totals: Sequence[float] = ()
    """If given, `rows` are made a Table, and this is its totals row."""


def line(rows: int) -> list[tuple[float, float]]:
    """x = 1, 2, 3, ... and y = 2x + 1."""
    return [(float(x), 2.0 * x + 1) for x in range(1, rows + 1)]


# One row is too few, which is #NUM!, the sixth type of error.
CATCHING_ERRORS = Trial("IFERROR catches our errors", "=IFERROR(RSQUARED({1},{1}),ERROR.TYPE(RSQUARED({1},{1})))", 6)
SKIPPING_TOTALS = Trial(
    "A Table's totals row is left out", '=LINSTAT(B1:B10,A1:A10,"slope")', 2, [("x", "y"), *line(8)], (4.0, 99.0)
)
ANALYSING = "Analyse Table draws its sheets and charts"
TABLE_TO_ANALYSE = [("x", "y"), *((x, y + x % 3) for x, y in line(12))]


def mismatch(what: str, found: object, wanted: object) -> str | None:
    """A sentence if a cell's value is not the one wanted."""
    if isinstance(found, int | float) and isinstance(wanted, int | float):
        agrees = math.isclose(found, wanted, rel_tol=1e-8, abs_tol=1e-8)
    else:
        agrees = found == wanted or {found, wanted} == {None, ""}
    return None if agrees else f"{what} is {found!r}, and should be {wanted!r}."
