"""For each question of the catalogue: a table of the manual, what to choose, and a figure that the answer must hold."""

import csv
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pytest

from xl_linreg import call
from xl_linreg.presentation.questions.catalogue import FORMULA_QUESTIONS, Question


class Example(NamedTuple):
    question: Question
    arguments: str
    """Of the formula that must come of it, with T for the table."""
    figure: object
    """A number, a function that gives one, or a part of a text."""
    changes: dict = {}  # noqa: RUF012
    """From the form's defaults, by label."""

    @property
    def path(self):
        return Path(__file__).parents[1] / "docs/examples" / f"{self.question.example['table'].lower()}.csv"

    def formula(self, reference):
        return f"={self.question.function}({re.sub(r'(?<=[ (])T(?=,|$)', reference, self.arguments)})"

    def is_in(self, cells):
        if isinstance(self.figure, str):
            return any(self.figure in cell for cell in cells if isinstance(cell, str))
        wanted = pytest.approx(self.figure(self.path) if callable(self.figure) else self.figure, rel=1e-4)
        return wanted in [cell for cell in cells if isinstance(cell, float)]


def read_rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return [list(map(_typed, row)) for row in csv.reader(file)]


def _typed(text):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return datetime.fromisoformat(text)
    with suppress(ValueError):
        return float(text)
    return text or None


def _searched_quote(path):
    """No other program makes the same search, so this is the function's own answer to the plainest call."""
    return call("LINPREDICT", "Cost", read_rows(path), 4.5, "model=auto")[0][0]


_PILOT = "terms=category(Store) + Price; focus=step(Month, 2026-07-01)*Pilot; se=cluster(Store)"
_STORE = '{"Store","Month","Pilot";"S01","2026-12-01","Yes"}'
_CURVE = "terms=Price^2 + Store + trend(Month) + Pilot"
# The figures are from R's lm, glm and lmer, and from statsmodels for the quantile. The forecasts' are only their
# periods, and the score's is a count: one of the 19 longest-standing customers left.
_EXPECTED = {
    "forecast": ('"Sales", T, , "time=Month"', "2027-12"),
    "total": ('"Sales", T, 6, "total=yes; time=Month"', "2027-01 to 2027-06", {"Periods ahead": "6"}),
    "kink": ('"Cost", T, "terms=kink(Hours)"', "8.272"),
    "counts": ('"Claims", T, "terms=Area + Age; method=poisson; exposure=Policies"', "1.43% lower"),
    "bridge": ('"Sales", T, "Month=2025", "Month=2026", "terms=Ads; total=yes"', 7317.0, {"Compare totals": "yes"}),
    "gap": ('"Pay", T, "terms=Gender + Years; focus=Gender; se=cluster(Person)"', "4155 higher"),
    "pilot": (f'"Profit", T, "{_PILOT}"', "49.23 higher"),
    "best": (f'"Profit", T, "max", {_STORE}, "{_CURVE}; interval=mean"', 6.215288),
    "score": ('INDEX(T,0,3), INDEX(T,0,1), "bands=10"', 1 / 19),
    "predict": (
        '"Cost", T, {"Hours";4.5}, "model=auto; interval=prediction"',
        _searched_quote,
        {"Hours in this case": "4.5"},
    ),
    "quote": ('"Cost", T, {"Hours";4.5}, "method=quantile(90%)"', 478.087, {"Hours in this case": "4.5"}),
    "chance": ('"Churned", T, T, "method=logistic"', 0.06707566),
    "drivers": ('"Units", T', 0.6174898),
    "effects": ('"Cost", T', 100.84182),
    "elasticity": ('"Units", T, "terms=ln(Price) + Region + Ads; method=poisson; focus=Price"', "0.969% lower"),
    "rank": ('"Pay", T, "Person", "terms=Gender + Years"', 10667.91),
    "by_group": ('"Units", T, "Region", "terms=Price + Ads"', -1.10780818),
    "rolling": ('"Fund", T, 24, "terms=Market; time=Month"', 1.41730602, {"Rows in each fit": "24"}),
    "target": ('"Cost", T, 500, , "interval=mean"', 5.281242, {"Target": "500"}),
    "trust": ('"Cost", T', "kink(Hours"),
    "compare": ('"Cost", T', 0.986017),
}
by_key = pytest.mark.parametrize(
    "example", [Example(each, *_EXPECTED[each.key]) for each in FORMULA_QUESTIONS], ids=lambda each: each.question.key
)
