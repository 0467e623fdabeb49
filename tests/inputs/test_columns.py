"""Missing values, conversions, categories, and cells that are refused."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pytest

from tests.sheets import COSTS, HOURS, LINE, NA, X, Y, coefficients, column, fitted, refusal, statistic, table
from xl_linreg import CellError, call


@pytest.mark.parametrize("gap", [None, "", "  ", NA, "#N/A", "NA", "n/a", "NaN", "NULL", " - ", False, float("nan")])
def test_a_missing_value_leaves_its_row_out_and_is_reported(gap):
    fit = fitted([*Y[:3], [gap], [5.0], *Y[3:]], [*X[:3], [9.0], [gap], *X[3:]])
    assert fit["Coefficient"] == LINE
    assert fit["Note"][0] == "2 rows left out: row 4 of the range (no Cost); row 5 of the range (no Hours)."


def test_only_the_columns_in_use_count():
    sheet = table(Notes=[None, CellError("#REF!"), *"abcdefghij"], Hours=HOURS, Cost=COSTS)
    assert coefficients("Cost", sheet, "terms=Hours") == LINE


@pytest.mark.parametrize(
    "write", [Decimal, np.float64, "${:,.2f}".format, lambda cost: f"{cost:.2f} €".replace(".", ","), "{:.0%}".format]
)
def test_numbers_in_other_forms_are_converted(write):
    assert coefficients(column("Cost", *map(write, COSTS)), X) == LINE


@pytest.mark.parametrize("odd", [True, "1234", 1234, CellError("#DIV/0!"), "TBC!"])
def test_one_odd_cell_deep_in_a_large_range_is_seen(odd):
    x = np.random.default_rng(1).normal(size=(9000, 3)).tolist()
    y = [[sum(row)] for row in x]
    x[8500][1], y[8500][0] = odd, x[8500][0] + 1234 + x[8500][2]
    if odd in ("1234", 1234):
        assert coefficients(y, x) == pytest.approx([0, 1, 1, 1], abs=1e-12)
    else:
        assert "X2 in row 8501 of the range holds" in refusal(y, x)


def test_a_columns_own_cells_settle_its_decimal_mark():
    x = column(1, 2, 3)
    assert coefficients(column("1,200", "2,400", "3,600.0"), x) == [0, 1200]
    assert coefficients(column("1,500", "3,0", "4,500"), x) == [0, 1.5]
    assert coefficients(column("1,500", "3,000", "4,500"), x, "decimal=,") == [0, 1.5]
    assert coefficients(column("1,500", "3,000", "4,500"), x, "decimal=.") == [0, 1500]
    assert call("LINPREDICT", x, column("1,000", "2,000", "3,000.0"), "4,000") == [[4]]


@pytest.mark.parametrize(
    ("cells", "options", "words"),
    [
        (
            ["1,200", 5, 7],
            None,
            '#VALUE! x in row 2 of the range holds "1,200", which could be 1200 or 1.2. Add "decimal=." or',
        ),
        (
            ["1.5", "2,5", 7],
            None,
            'x in row 3 of the range holds "2,5", but another cell holds "1.5". Use one decimal mark',
        ),
        (
            ["1.5", 2, 7],
            "decimal=,",
            'x in row 2 of the range holds "1.5", which is not a number when the decimal mark is ","',
        ),
        (["$1", "€2", 7], None, "Use one currency in the whole column."),
        ([1, True, 7], None, "#VALUE! x in row 3 of the range holds TRUE. Type a number"),
        ([1, CellError("#DIV/0!"), 7], None, "#DIV/0! x in row 3 of the range holds the error #DIV/0!. Mend that cell"),
        (["a", CellError("#SPILL!"), "b"], None, "#SPILL! x in row 3 of the range holds the error #SPILL!."),
        ([1, float("inf"), 7], None, "#NUM! x in row 3 of the range is infinite."),
        ([1, "1e999", 7], None, "#NUM! x in row 3 of the range is infinite."),
        ([1, 10**400, 7], None, "#NUM! x in row 3 of the range is infinite."),
        (
            ["1/2/2024", "1/3/2024", "1/4/2024"],
            None,
            "could be 1 Feb 2024 or 2 Jan 2024: day and month could be swapped",
        ),
        (["2024-01-01", "1/3/2024", "2024-01-09"], None, "Add dates=dmy or dates=mdy"),
        (["5 kg", "7 kg", 9], None, 'x holds numbers with units, such as "5 kg". Remove the units.'),
        ([1, -2, 7], "terms=sqrt(x)", "#NUM! x in row 3 of the range is -2, and a square root needs 0 or more."),
        ([1, 0, 7], "log=x", "#NUM! x in row 3 of the range is 0, and a log needs a number above 0."),
        (
            [1, 2, 3],
            "terms=month(x)",
            "x in row 2 of the range is 1, but month() needs a date. Enter real dates, or write category(x)",
        ),
        ([2021, 2022, 2023], "terms=trend(x)", "x in row 2 of the range is 2021, but trend() needs a date."),
        ([202413, 202414, 202415], "terms=trend(x)", "x in row 2 of the range is 202413, but trend() needs a date."),
        (["a", "b", "a"], "terms=ln(x)", 'x in row 2 of the range holds the text "a", as does 1 other cell'),
    ],
)
def test_a_cell_that_cannot_be_read_is_named(cells, options, words):
    assert words in refusal("y", table(x=cells, y=[3, 5, 8]), options)


def test_dates_count_in_days_however_they_are_stored():
    days = [date(2024, 1, 1) + timedelta(step) for step in range(4)]
    for cells in (days, [day.isoformat() for day in days], [45292, days[1], "2024-01-03", 45295.0]):
        assert coefficients(column(0, 2, 4, 6), column(*cells)) == [-2 * 45292, 2]


@pytest.mark.parametrize("flags", [[True, False, True, False], ["TRUE", "false", "True", "FALSE"]])
def test_a_column_of_true_and_false_is_a_flag(flags):
    y, x = column(7, 2, 9, 4), column(*flags)
    assert coefficients(y, x) == pytest.approx([3, 5])
    assert call("LINPREDICT", y, x, False) == [[pytest.approx(3)]]


def test_a_filter_that_matches_nothing_is_no_fit_of_zeros():
    assert "#NUM! No row can be used" in refusal(column(False, False, False), column(1, 2, 3))


def test_categories_are_sorted_and_keep_their_first_spelling():
    fit = fitted("y", table(Type=["pump", "NA", " Boiler", "PUMP ", "boiler", "NA", None], y=[9, 5, 1, 11, 3, 7, 99]))
    assert fit["Term"] == ["Intercept", "Type: NA", "Type: pump"]
    assert fit["Coefficient"] == pytest.approx([2, 4, 8])
    assert fit["Note"][0] == "1 row left out: row 8 of the range (no Type)."


def test_a_category_seen_only_in_rows_left_out_is_not_the_baseline():
    assert fitted("y", table(Type=[*"ABCBC"], y=[None, 1, 2, 3, 4]))["Term"] == ["Intercept", "Type: C"]


def test_a_lone_category_is_reported():
    fit = fitted("y", table(Type=[*"AAA"], y=[1, 2, 6]))
    assert fit["Coefficient"] == [pytest.approx(3), NA]


def test_half_of_the_cells_make_a_column_numeric():
    y = [1, 2, 3, 5, 8, 9]
    assert 'x in row 5 of the range holds the text "a"' in refusal("y", table(x=[1, 2, 3, "a", "a", "b"], y=y))
    assert fitted("y", table(x=[10, 9, "a", "a", "b", "b"], y=y))["Term"][1:] == ["x: 10", "x: a", "x: b"]


@pytest.mark.parametrize(("distinct", "rows", "refused"), [(11, 21, True), (11, 22, False), (10, 12, False)])
def test_mostly_distinct_text_is_taken_for_an_id(distinct, rows, refused):
    sheet = table(Job=[f"J{at % distinct}" for at in range(rows)], y=range(rows))
    if refused:
        assert refusal("y", sheet) == (
            "#VALUE! Job has 11 different texts in 21 cells, so it looks like an ID or a name. "
            "Leave it out with terms=-Job. To use it as it is, write terms=-Job + category(Job)."
        )
    assert statistic("df", "y", sheet, "terms=category(Job)" if refused else None) == rows - distinct
