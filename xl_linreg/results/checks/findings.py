"""LINCHECK's table: findings about the data and the model, worst first."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.spec import Edit
from xl_linreg.model.fit import Scores
from xl_linreg.model.inference.diagnostics import Test
from xl_linreg.problem import Model
from xl_linreg.results.checks.advice import Advice, advised, step_of
from xl_linreg.results.table import Table
from xl_linreg.wording import listing, p_value

HEADINGS = ("Status", "Check", "Finding", "What to do", "Statistic", "p-value")
Status = Literal["Problem", "Warning", "Note", "OK"]
_WORST_FIRST = ("Problem", "Warning", "Note", "OK")

_MEND_FIRST = (
    # The wrong data or the wrong method, which often causes the findings below
    *("Exact relation", "Missing-value code", "Two values", "Counts"),
    *("Enough rows", "Events per term", "Rows in the tail", "Near separation"),
    *("Relationship", "Rows left out", "Category lost", "Many zeros"),
    # Wrong predictions
    *("Zero intercept", "Exposure", "Penalty", "Code column", "Jump", "Season", "Curvature", "Outliers"),
    *("Rows weighted down", "Influential rows", "Coverage", "Calibration"),
    # Wrong uncertainty
    *("Autocorrelation", "Groups", "Collinearity", "Uneven spread", "Normality"),
)

SIGNIFICANT = 0.01
"""A test warns below this, so that clean data stays quiet."""


class Finding(NamedTuple):
    status: Status
    check: str
    finding: str
    advice: Advice | str | None = ""
    statistic: float = math.nan
    p: float = math.nan
    subject: str = ""
    """What it is about, such as a date, for a page that puts it in other words."""

    @property
    def remedies(self) -> tuple[Edit, ...]:
        """The edits of the model that the advice offers. They are alternatives, the likeliest to help first."""
        return advised(self.advice).edits

    def after(self, tried: str | None) -> "Finding":
        """Without the advice to take any step in this list."""
        steps = list(filter(None, map(str.strip, (tried or "").split(" | "))))
        if not (done := [each for each in self.remedies if step_of(each) in steps]):
            return self
        outcome = f"It did not help to try {listing(list(map(step_of, done)), joiner='or')}."
        return self._replace(advice=advised(advised(self.advice).without(done), outcome))


def tested(model: Model, status: Status, check: str, found: str, advice: Advice | str | None, test: Test) -> Finding:
    """`found` has no full stop, since its p-value follows. A fit with no p-values of its own shows none here."""
    if not model.gives_p_values:
        return Finding(status, check, f"{found}.", advice)
    return Finding(status, check, f"{found} ({p_value(test.p)}).", advice, test.statistic, test.p)


def matters(scores: Scores, test: Test) -> bool:
    """The pattern is beyond chance, and also large. With thousands of rows, the smallest is beyond chance."""
    return test.p < SIGNIFICANT and test.size >= scores.large_share


def findings_table(findings: Iterable[Finding]) -> Table:
    in_words = (each._replace(advice=advised(each.advice).text) for each in worst_first(findings))
    *words, statistics, p_values, _ = zip(*in_words)
    return Table(HEADINGS, [*words, np.array(statistics, float), np.array(p_values, float)], gaps_are_blank=True)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=_rank)


def _rank(finding: Finding) -> tuple[int, int]:
    is_ranked = finding.status != "OK" and finding.check in _MEND_FIRST
    return _WORST_FIRST.index(finding.status), _MEND_FIRST.index(finding.check) if is_ranked else len(_MEND_FIRST)


def reason_as_finding(error: InputError) -> Table:
    return findings_table([Finding("Problem", "Input", error.problem, error.fix)])
