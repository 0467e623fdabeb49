"""The cell door: the common cases, its promise never to raise, and its limits."""

import math
import subprocess
import sys
import tracemalloc
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cases import CASES, every_case
from tests.sheets import NA, X, Y, cells_of, column, random_jobs, refusal
from xl_linreg import CellError, call
from xl_linreg.dispatch import reason
from xl_linreg.functions import FUNCTIONS


@every_case
def test_the_common_cases(case):
    case.check(call(case.function, *case.arguments))


def checked(name, **given):
    """Call with whichever of these arguments the function has, and hold the result to the door's promises."""
    arguments = [given.get(parameter.name) for parameter in FUNCTIONS[name].parameters]
    grid = call(name, *arguments)
    assert type(grid) is list and grid and grid[0]
    for row in grid:
        assert type(row) is list and len(row) == len(grid[0])
        for cell in row:
            assert type(cell) in (float, str, bool, CellError)
            assert type(cell) is not float or math.isfinite(cell)
            assert type(cell) is not str or len(cell.encode("utf-16-le", "replace")) <= 510 or grid == [[cell]]
    if isinstance(grid[0][0], CellError):
        assert "fault of its own" not in (reason(name, *arguments) or "")
    return grid


WORDS = ["a", "b", "y", "Total", "Average", "n/a", "", "1,200", "$3.5", "2024-01-31", "5 kg", "é😀" * 200]
ODD = [None, True, False, NA, CellError("#DIV/0!"), date(2024, 2, 1), datetime(1, 1, 1), Decimal("NaN"), 10**400]
numbers = st.sampled_from([0.0, 1.0, 2.0, 3, -1.0, 45000.5, 1e300, -1.7e308, 1e-300, 5e-324]) | st.floats(-9, 9)
cells = numbers | st.sampled_from(WORDS + ODD) | st.floats() | st.text(max_size=4)
OPTIONS = """degree=2 degree=7 log=y log=x intercept=no interval=prediction interval=mean se=robust se=hac lags=1
show=Note validate=time decimal=, steps=3 rate=0.1 start=1,1 newweight=1e-300 inputs=A1 inputs=A1,B1 terms=none
terms=a*b terms=category(a)*b^2 terms=ln(a)+sqrt(b) terms=trend(a)+month(a) terms=X1^3 level=99.9999999999999"""
terms_text = st.lists(st.sampled_from([*"ab+*^()[],2 ", "ln(", "category(", "]]", "#1"]), max_size=9).map("".join)
options = st.lists(st.sampled_from(OPTIONS.split()) | terms_text.map("terms={}".format), max_size=3).map(";".join)
statistics = st.sampled_from(
    ["equation", "formula", column("r2", "f", "aic", "press", "mae", "vif:a", "standardized:a")]
)


def grids(height, width, cell=cells):
    return st.lists(st.lists(cell, min_size=width, max_size=width), min_size=height, max_size=height)


anything = cells | st.tuples(st.integers(0, 5), st.integers(0, 4)).flatmap(lambda shape: grids(*shape))


@st.composite
def plausible_arguments(draw):
    height, cell = draw(st.integers(1, 9)), draw(st.sampled_from([numbers, st.floats(1, 9), st.integers(0, 2)]))
    rows = draw(grids(height, 4, cell))
    if draw(st.booleans()):
        for row in rows:
            row[0] = draw(st.sampled_from("pqr"))
    for _ in range(draw(st.integers(0, 2))):
        rows[draw(st.integers(0, height - 1))][draw(st.integers(0, 3))] = draw(cells)
    y, last = column("y", *(row[2] for row in rows)), [row[3:] for row in rows]
    return {
        "known_y": y,
        "known_x": [["a", "b"], *(row[:2] for row in rows)],
        "new_x": draw(grids(2, 2, cell | cells)),
        "weights": draw(st.sampled_from([None, None, last])),
        "groups": last,
        "window": draw(st.sampled_from([2, 3, 5, "expanding"])),
        "actual": y,
        "predicted": last,
        "options": draw(options),
        "models": draw(st.none() | grids(2, 1, options)),
        "statistic": draw(statistics),
    }


@pytest.mark.parametrize("name", FUNCTIONS)
@settings(max_examples=settings().max_examples // 3)
@given(arguments=plausible_arguments())
def test_no_plausible_sheet_breaks_a_function(name, arguments):
    checked(name, **arguments)


@given(st.sampled_from(list(FUNCTIONS)), st.lists(anything, min_size=5, max_size=5), st.integers(2, 5))
def test_no_grid_of_cells_breaks_a_function(name, arguments, count):
    checked(name, **{parameter.name: each for parameter, each in zip(FUNCTIONS[name].parameters, arguments[:count])})


@pytest.mark.parametrize("name", FUNCTIONS)
def test_awkward_headings_and_categories_survive(name):
    frame = (
        random_jobs(1)[0]
        .set_axis(['=1+1 "a"', "[b]; c", "種類" + "😀" * 200, "y'"], axis=1)
        .replace("West", "=A1; [x]")
    )
    sheet, y = cells_of(frame), column(*frame["y'"])
    groups = column(*"pq" * 30)
    goal = {"to": sheet[:2], "target": 140, "others": [row[1:3] for row in sheet[:2]]}
    scored = {"actual": y, "predicted": y}
    grid = checked(
        name, known_y="y'", known_x=sheet, new_x=sheet, statistic="equation", groups=groups, window=30, **goal, **scored
    )
    if name == "LINRANK":  # these groups do not differ, so they have no ranks or intervals
        grid = [[row[0], *row[2:7], row[9]] for row in grid]
    if name == "LINROLL":
        del grid[1:30]  # before the first full window
    assert not any(isinstance(cell, CellError) for row in grid for cell in row)


def test_a_wrong_call_is_an_error_with_a_reason():
    assert call("LINFITT", Y, X) == [[CellError("#NAME?"), 'There is no function "LINFITT". Did you mean "LINFIT"?']]
    assert "new_x is missing" in refusal(Y, X, function="LINPREDICT")
    assert "too many arguments" in refusal(Y, X, None, None, None)
    assert "A cell holds {}" in refusal(Y, [*X[:-1], [{}]])
    assert reason("linfit", Y, X) is None


def test_a_coefficient_beyond_float64_is_a_clear_error():
    assert "#NUM! The numbers are too large or too small" in refusal(
        column(1e300, 3e300, 4e300), column(1e-300, 2e-300, 4e-300)
    )


@pytest.mark.parametrize(
    ("rows", "row", "options", "words"),
    [
        (3, lambda at: [1.0] * 1001, None, "limit of 1,000 terms"),
        (3000, lambda at: [f"k{at % 1002}"], None, "limit of 1,000 terms"),
        (60_000, lambda at: [f"k{at % 900}"], None, "60,000 rows by 899 columns is over the limit of 50 million cells"),
        (60_000, lambda at, row=[2.0] * 900: row, None, "over the limit of 50 million cells"),
        (3, lambda at: [at + 2.0] * 51, "degree=20", "limit of 1,000 terms"),
        (3, lambda at: [2.0] * 40, "terms=" + "*".join(f"X{at + 1}" for at in range(40)), "limit of 1,000 terms"),
    ],
)
def test_a_limit_is_refused_before_the_memory_is_taken(rows, row, options, words):
    y, x = np.arange(rows, dtype=float)[:, None], list(map(row, range(rows)))
    tracemalloc.start()
    try:
        error, why = call("LINFIT", y, x, options)[0]
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert str(error) == "#NUM!"
    assert words in why


def test_a_call_never_waits_for_pandas_or_an_application():
    program = "import sys, xl_linreg; xl_linreg.call('LINFIT', [1, 2, 4]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "xlwings", "openpyxl", "scipy.stats"} & set(loaded)


def test_the_cases_cover_every_function():
    assert {case.function for case in CASES} == set(FUNCTIONS)
