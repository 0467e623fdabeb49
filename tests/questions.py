"""For each question of the catalogue: a table of the manual, what to choose, and a figure that the answer must hold."""

import csv
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pytest

from xl_linreg.presentation.questions.catalogue import FORMULA_QUESTIONS, Question


class Example(NamedTuple):
    question: Question
    arguments: str
    """Of the formula that must come of it, with T for the table."""
    figure: float | str
    changes: dict = {}  # noqa: RUF012
    """From the form's defaults, by label."""

    @property
    def path(self):
        return Path(__file__).parents[1] / "docs/examples" / f"{self.question.example['table'].lower()}.csv"

    def formula(self, reference):
        return f"={self.question.function}({re.sub(r'(?<=, )T(?=,|$)', reference, self.arguments)})"

    def is_in(self, cells):
        if isinstance(self.figure, str):
            return any(self.figure in cell for cell in cells if isinstance(cell, str))
        return pytest.approx(self.figure, rel=1e-4) in [cell for cell in cells if isinstance(cell, float)]


def read_rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return [list(map(_typed, row)) for row in csv.reader(file)]


def _typed(text):
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return datetime.fromisoformat(text)
    with suppress(ValueError):
        return float(text)
    return text or None


# The figures are from R's lm, glm and lmer, and from statsmodels for the quantile.
_EXPECTED = {
    "predict": ('"Cost", T, {"Hours";4.5}, "interval=prediction"', 522.1813, {"Hours": "4.5"}),
    "quote": ('"Cost", T, {"Hours";4.5}, "method=quantile(90%)"', 478.087, {"Hours": "4.5"}),
    "chance": ('"Churned", T, T, "method=logistic"', 0.06707566),
    "drivers": ('"Units", T', 0.6174898),
    "effects": ('"Cost", T', 100.84182),
    "elasticity": ('"Units", T, "terms=ln(Price) + Region + Ads; log=y"', "0.98"),
    "rank": ('"Pay", T, "Person", "terms=Gender + Years"', 10667.91),
    "by_group": ('"Units", T, "Region", "terms=Price + Ads"', -1.10780818),
    "rolling": ('"Fund", T, 24, "terms=Market; time=Month"', 1.41730602),
    "target": ('"Cost", T, 500, , "interval=mean"', 5.281242, {"Target": "500"}),
    "trust": ('"Cost", T', "kink(Hours"),
    "compare": ('"Cost", T', 0.986017),
}
by_key = pytest.mark.parametrize(
    "example", [Example(each, *_EXPECTED[each.key]) for each in FORMULA_QUESTIONS], ids=lambda each: each.question.key
)
