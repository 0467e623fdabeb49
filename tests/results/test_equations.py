"""LINSTAT's `formula`, calculated as an ordinary formula, and its `equation`."""

import re
from datetime import datetime

import formualizer
import numpy as np
import pandas as pd
import pytest

from tests.sheets import NA, X, Y, cells_of, column, near, random_jobs, refusal, statistic
from xl_linreg import CellError, call
from xl_linreg.inputs.values.dates import serial_day
from xl_linreg.workbooks.sharing.live_formulas import live_formulas

JOBS = random_jobs(1)[0].replace({"North": 'say "hi"; =1+1', "West": "西*"})
JOBS.insert(3, "year", np.resize(np.arange(2005.0, 2025), 60))
JOBS.insert(4, "day", serial_day(datetime(2022, 3, 5)) + 17 * np.arange(60.0))
JOBS.insert(5, "twice", 2 * JOBS.a)
SHEET = cells_of(JOBS)
NEW = [[3.5, 90.0, "西*", 2026.0, 46000.0, 7.0], [25.0, 140.0, ' SAY "hi"; =1+1 ', 2010.0, 45000.0, 50.0]]
FAULTY = [[None, 90.0, "South", None, None, 7.0], [-3.0, 90.0, "西x", 2010.5, 45000.0, 1.0], [None] * 6]


def calculated(formula, cells):
    book = formualizer.Workbook()
    book.add_sheet("S")
    for at, cell in enumerate(cells, 1):
        if cell is not None:
            book.set_value("S", 1, at, cell)
    book.set_formula("S", 2, 1, f'=IFERROR({formula[1:]},"error")')
    return book.evaluate_cell("S", 2, 1)


@pytest.mark.parametrize(
    ("options", "inputs"),
    [
        ("terms=b + a; intercept=no", "A1, B1"),
        ("terms=a*kind + sqrt(b); log=both", "A1, $B$1, S!C1"),
        ("terms=a^2*b + kind", "A1, B1, C1"),
        ("terms=year^6", "D1"),
        ("terms=category(year)", "D1"),
        ("terms=trend(day) + month(day) + weekday(day)", "E1"),
        ("terms=quarter(day)*a", "A1, E1"),
        ("terms=a + twice", "A1, F1"),
        ("terms=kink(a, 8)*kind + ln(b + 1); log=x", "A1, B1, C1"),
        ("terms=kink(a, 8) + step(b, 90) + step(day, 2023-01-01)", "A1, B1, E1"),
    ],
)
def test_the_formula_gives_what_linpredict_gives(options, inputs):
    formula = statistic("formula", "y", SHEET, f"{options}; inputs={inputs}")
    for cells, (wanted,) in zip(NEW + FAULTY, call("LINPREDICT", "y", SHEET, NEW + FAULTY, options)):
        assert calculated(formula, cells) == ("error" if wanted == NA else near(wanted, 1e-11))


def test_the_formula_keeps_gaps():
    frame, options = JOBS.copy(), "terms=ln(a) + b + kind; gaps=keep"
    frame.loc[[3, 9], "a"], frame.loc[[4, 9, 20], "kind"] = np.nan, None
    formula = statistic("formula", "y", cells_of(frame), f"{options}; inputs=A1, B1, C1")
    for cells in ([None, 90.0, "East"], [4.0, None, None], [4.0, 90.0, "(blank)"]):
        ((wanted,),) = call("LINPREDICT", "y", cells_of(frame), [cells], options)
        assert calculated(formula, cells) == near(wanted, 1e-11)


@pytest.mark.parametrize("bend", [0, 40])
def test_the_formula_of_model_auto_fills_gaps_averages_new_categories_and_holds_the_absurd(bend):
    random = np.random.default_rng(0)
    a, b, kind = *random.uniform(1, 12, (2, 300)), random.choice(["East", "South", "West"], 300)
    y = 99 + 9 * a + bend * (np.maximum(a - 8, 0) + b * (kind == "East") / 9) + b + random.normal(size=300)
    sheet = cells_of(pd.DataFrame({"a": a, "b": b, "kind": kind, "y": y}))
    formula = statistic("formula", "y", sheet, "model=auto; inputs=A1, B1, C1")
    assert ("MIN(" in formula) == bool(bend)
    for cells in (
        [9.0, 3.0, "East"],
        [None, 9.0, "Moon"],
        [2.0, 9.0, None],
        [900, 2.0, "West"],
        [-90.0, 1.0, "West"],
    ):
        ((wanted,),) = call("LINPREDICT", "y", sheet, [cells], "model=auto")
        assert calculated(formula, cells) == near(wanted, 1e-11)


PERIODS = [datetime(2021 + month // 12, month % 12 + 1, 1) for month in range(30)]
PERIOD_STYLES = {
    "number": lambda day: day.year * 100.0 + day.month,
    "day number": lambda day: day.year * 10_000.0 + day.month * 100 + 28,
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "quarter first": lambda day: f"Q{(day.month + 2) // 3}-{day.year}",
    "name": lambda day: f"{day:%Y %b}",
    "name first": lambda day: f"{day:%B %Y}",
    "digits": lambda day: f"{day:%YM%m}",
}


@pytest.mark.parametrize("style", PERIOD_STYLES)
def test_the_formula_reads_periods_as_the_fit_does(style):
    write, y = PERIOD_STYLES[style], column("y", *JOBS.y[:30])
    options = f"terms=trend(When) + {'quarter' if 'quarter' in style else 'month'}(When) + step(When, 2022-04-01)"
    formula = statistic("formula", y, column("When", *map(write, PERIODS)), f"{options}; inputs=A1")
    day = datetime(2026, 10, 1)
    as_dates = [datetime(each.year, each.month - (each.month - 1) % 3 * ("quarter" in style), 1) for each in PERIODS]
    ((wanted,),) = call("LINPREDICT", y, column("When", *as_dates), day, options)
    assert [calculated(formula, [cell]) for cell in (write(day), serial_day(day))] == [near(wanted, 1e-11)] * 2
    assert [calculated(formula, [cell]) for cell in (202613.0, "2026 Q5")] == ["error"] * 2


def test_a_lag_has_no_formula():
    words = refusal("y", SHEET, "formula", "terms=lag(a); inputs=A1", function="LINSTAT")
    assert "lag(a, 1) depends on earlier rows, so no formula" in words


@pytest.mark.parametrize("options", ["terms=a*b", "terms=year^6", "terms=day + a", "terms=year^2"])
def test_the_equation_has_the_digits_to_reproduce_a_prediction(options):
    right = statistic("equation", "y", SHEET, options).removeprefix("y = ").replace("×", "*")
    formula = re.sub(r"\b(a|b|year|day)\b", lambda name: f"{chr(65 + SHEET[0].index(name[0]))}1", right)
    wanted = call("LINPREDICT", "y", SHEET, NEW[1:], options)[0][0]
    assert calculated(f"={formula}", NEW[1]) == pytest.approx(wanted, rel=1e-5)


def test_the_equation_reads_plainly():
    assert statistic("equation", Y, X) == "Cost = 12.61787 + 98.05513 × Hours"


def test_a_long_text_is_whole_or_an_error_but_never_cut_short():
    options = "terms=category(year)"
    assert statistic("equation", "y", SHEET, options).endswith("× (year: 2024)")
    assert call("LINSTAT", "y", SHEET, column("n", "equation"), options) == [[60], [CellError("#VALUE!")]]


@pytest.mark.parametrize("inputs", ["B2+1", "SUM(B2)", "[1]Sheet!A1", "B2:B3", '"x"'])
def test_nothing_but_a_reference_gets_into_the_formula(inputs):
    assert "which is not one cell" in refusal(Y, X, "formula", f"inputs={inputs}", function="LINSTAT")


def test_the_formula_needs_its_inputs():
    assert "inputs= must name 1 cell (Hours), not 0." in refusal(Y, X, "formula", function="LINSTAT")
    assert "'A; b, c'!B2" in statistic("formula", Y, X, "inputs='A; b, c'!B2; level=90")


def test_live_formulas_follow_new_xs_headings():
    new_x, addresses = [["b", "a"], [90.0, 3.5]], [["A9", "B9"], ["A1", "B1"]]
    headings, row = live_formulas("y", SHEET, new_x, "terms=a + b; interval=mean", None, addresses)
    assert headings + row[1:] == [None] * 7
    assert calculated(row[0], new_x[1]) == pytest.approx(call("LINPREDICT", "y", SHEET, new_x, "terms=a + b")[1][0])
