"""LINCHECK's findings as values, and their table."""

import math
from collections.abc import Iterable
from enum import Enum
from typing import Literal, NamedTuple, get_args

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.spec import Edit
from xl_linreg.model.fit import Scores
from xl_linreg.model.inference.diagnostics import Test
from xl_linreg.problem import Model
from xl_linreg.results.checks.advice import Advice, advised
from xl_linreg.results.table import Table
from xl_linreg.wording import joined, listing, p_value

HEADINGS = ("Status", "Check", "Finding", "What to do", "Statistic", "p-value")
Status = Literal["Problem", "Warning", "Note", "OK"]
"""The worst first."""
SIGNIFICANT = 0.01
"""A test warns below this, so that clean data stays quiet."""


class Check(Enum):
    """In the order in which to mend what they find. The value is only for display."""

    # The wrong data or the wrong method, which often causes the findings below
    EXACT = "Exact relation"
    MISSING_CODE = "Missing-value code"
    TWO_VALUES = "Two values"
    COUNTS = "Counts"
    ENOUGH_ROWS = "Enough rows"
    EVENTS = "Events per term"
    TAIL = "Rows in the tail"
    SEPARATION = "Near separation"
    RELATIONSHIP = "Relationship"
    LEFT_OUT = "Rows left out"
    CATEGORY_LOST = "Category lost"
    ZEROS = "Many zeros"
    # Wrong predictions
    INTERCEPT = "Zero intercept"
    EXPOSURE = "Exposure"
    PENALTY = "Penalty"
    CODE = "Code column"
    JUMP = "Jump"
    SEASON = "Season"
    CURVATURE = "Curvature"
    OUTLIERS = "Outliers"
    WEIGHTED_DOWN = "Rows weighted down"
    INFLUENCE = "Influential rows"
    COVERAGE = "Coverage"
    CALIBRATION = "Calibration"
    # Wrong uncertainty
    AUTOCORRELATION = "Autocorrelation"
    GROUPS = "Groups"
    COLLINEARITY = "Collinearity"
    SPREAD = "Uneven spread"
    NORMALITY = "Normality"
    # The rest
    SIGNS = "Signs"
    STABILITY = "Stability"
    HEADINGS = "Headings"
    SCALE = "Scale"
    SPELLING = "Spelling"
    INPUT = "Input"


class Finding(NamedTuple):
    status: Status
    check: Check
    finding: str
    advice: Advice | str | None = ""
    statistic: float = math.nan
    p: float = math.nan
    row: int | None = None
    """The oddest, of the rows in use, where it is about some."""
    plainly: str = ""
    """For a reader who is no analyst, where that needs more than the check's usual words."""

    @property
    def remedies(self) -> tuple[Edit, ...]:
        """The edits of the model that the advice offers. They are alternatives, the likeliest to help first."""
        return advised(self.advice).edits

    @property
    def what_to_do(self) -> str:
        text, _, tried = advised(self.advice)
        return joined(text, f"It did not help to try {listing(tried, joiner='or')}." if tried else "")


def tested(model: Model, status: Status, check: Check, found: str, advice: Advice | str | None, test: Test) -> Finding:
    """`found` has no full stop, since its p-value follows. A fit with no p-values of its own shows none here."""
    if not model.gives_p_values:
        return Finding(status, check, f"{found}.", advice)
    return Finding(status, check, f"{found} ({p_value(test.p)}).", advice, test.statistic, test.p)


def matters(scores: Scores, test: Test) -> bool:
    """The pattern is beyond chance, and also large. With thousands of rows, the smallest is beyond chance."""
    return test.p < SIGNIFICANT and test.size >= scores.large_share


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    statuses, checks = get_args(Status), list(Check)
    return sorted(
        findings, key=lambda each: (statuses.index(each.status), each.status != "OK" and checks.index(each.check))
    )


def findings_table(findings: list[Finding]) -> Table:
    words = [(each.status, each.check.value, each.finding, each.what_to_do) for each in findings]
    figures = np.array([(each.statistic, each.p) for each in findings], float)
    return Table(HEADINGS, [*zip(*words), *figures.T], gaps_are_blank=True)


def reason_as_finding(error: InputError) -> Table:
    return findings_table([Finding("Problem", Check.INPUT, error.problem, error.fix)])
