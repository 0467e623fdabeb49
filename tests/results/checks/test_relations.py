"""An exact relation with y is named, and a nearly perfect fit is never plain green. Constructed data."""

import numpy as np
import pytest

from tests.results.checks.reading import findings
from tests.sheets import table

_random = np.random.default_rng(0)
A, B, OTHER = _random.uniform(100, 900, (3, 80)).round(2)
UNITS = _random.integers(1, 30, 80).astype(float)


@pytest.mark.parametrize(
    ("columns", "sentence"),
    [
        ({"A": A, "B": B, "y": A + B}, "y is exactly A + B."),
        ({"A": A, "B": B, "y": (B - A).round(2)}, "y is exactly B − A."),
        ({"Fee": (0.03 * A).round(2), "y": A}, "Fee is exactly 3% of y."),
        ({"Hours": UNITS, "y": 85 * UNITS}, "y is exactly 85 × Hours."),
        ({"Hours": UNITS, "y": 85 * UNITS + 40}, "y is exactly 85 × Hours + 40."),
        ({"L": np.log10(A).round(4), "y": A}, "L is exactly a log of y."),
        ({"A": A, "Units": UNITS, "y": (A * UNITS).round(2)}, "y is exactly A × Units."),
        ({"A": A, "B": B, "y": (A / B).round(4)}, "y is exactly A ÷ B."),
        ({"A": [None, *A[1:]], "B": B, "y": A + B}, "y is exactly A + B."),
    ],
)
def test_the_relation_is_named(columns, sentence):
    found = findings("y", table(Other=OTHER, **columns), "gaps=keep")["Exact relation"]
    assert (found["Status"], found["Finding"]) == ("Warning", sentence)


def test_a_close_fit_is_no_exact_relation_and_a_nearly_perfect_one_gets_a_note():
    noise = _random.uniform(-1, 1, 80)
    assert "Exact relation" not in findings("y", table(Units=UNITS, y=(1000 * UNITS + 2000 * noise).round()))
    found = findings("y", table(Units=UNITS, y=(1000 * UNITS + 90 * noise).round()))["Exact relation"]
    assert found["Status"] == "Note" and "nearly perfect" in found["Finding"]
