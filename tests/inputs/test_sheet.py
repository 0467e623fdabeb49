"""Headings, titles, direction, and ranges that do or do not line up."""

import numpy as np
import pytest

from tests.sheets import COSTS, HOURS, LINE, X, Y, across, coefficients, column, fitted, refusal, statistic, table
from xl_linreg import call

BLANKS = column(None, None, "")
JOBS = table(Job=[f"J{at}" for at in range(12)], Hours=HOURS, Cost=COSTS)


@pytest.mark.parametrize(
    ("y", "x", "name"),
    [
        pytest.param(Y, X[1:], "X1", id="only y has a heading"),
        pytest.param(Y[1:], X, "Hours", id="only x has a heading"),
        pytest.param(Y + BLANKS, X[1:] + BLANKS, "X1", id="only y has a heading, above blanks"),
        pytest.param(Y[1:] + BLANKS, X + BLANKS, "Hours", id="only x has a heading, above blanks"),
        pytest.param(Y + BLANKS, X[1:], "X1", id="a whole column beside a bare range"),
        pytest.param(Y + BLANKS * 500, X, "Hours", id="different numbers of blanks"),
        pytest.param(column("Jobs", None, "In dollars") + Y, BLANKS + X, "Hours", id="titles above y"),
        pytest.param(BLANKS + Y, column("Jobs", 2026, None) + X, "Hours", id="titles above x"),
        pytest.param(column(46000, None) + Y, column("Report date", None) + X, "Hours", id="a date in the title"),
        pytest.param(BLANKS + Y[1:], BLANKS + X[1:], "X1", id="empty rows and no headings"),
        pytest.param(Y[:1] + BLANKS + Y[1:], X[:1] + BLANKS + X[1:], "Hours", id="empty rows below the headings"),
        pytest.param(column(None, *COSTS), X, "Hours", id="y's heading cell is empty"),
        pytest.param(column(False, *COSTS), X, "Hours", id="y's heading was filtered out"),
        pytest.param(Y, column(None, *HOURS), "X1", id="x's heading cell is empty"),
        pytest.param([[*row, None] for row in Y], [[*row, None, ""] for row in X], "Hours", id="empty columns"),
        pytest.param(across(Y), X, "Hours", id="a row beside a column"),
        pytest.param(Y, across(X), "Hours", id="a column beside a row"),
        pytest.param(tuple(COSTS), tuple(HOURS), "X1", id="flat sequences"),
        pytest.param(np.array(Y[1:]), np.array(X[1:]), "X1", id="arrays"),
        pytest.param(Y + column(None, None), X + column(None, "Source: ledger"), "Hours", id="a footnote"),
        pytest.param(Y + column(None), column(*HOURS, 9.0), "X1", id="a future row, and only y has a heading"),
        pytest.param(Y + column(None), X + column(9.0), "Hours", id="a future row"),
        pytest.param(" COST ", [row[1:] for row in JOBS], "Hours", id="by heading"),
        pytest.param("Cost", [["Cost", None], [None, None], *(row[1:] for row in JOBS)], "Hours", id="by title's word"),
        pytest.param("Cost", across([row[1:] for row in JOBS]), "Hours", id="by heading, along rows"),
        pytest.param("Cost", [[row[1], None, row[2]] for row in JOBS], "Hours", id="a spacer column"),
        pytest.param(2025, table(**{"Hours": HOURS, "2025": COSTS}), "Hours", id="by a year's heading"),
    ],
)
def test_a_layout_gives_the_same_line(y, x, name):
    fit = fitted(y, x)
    assert fit["Coefficient"] == LINE
    assert fit["Term"] == ["Intercept", name]


@pytest.mark.parametrize("below", [[], BLANKS])
def test_a_number_taken_as_a_heading_is_reported(below):
    fit = fitted(Y + below, column(2024, *HOURS) + below)
    assert fit["Coefficient"] == LINE
    assert (fit["Term"][1], fit["Note"][0]) == ("2024", "The number 2024 is read as a heading.")
    for name in ("LINEXPLAIN", "LINCHECK", "LINSUMMARY"):
        assert "The number 9 is read as a heading." in str(call(name, Y, X, None, column(9, *[1] * 12) + below))


@pytest.mark.parametrize(
    ("y", "x", "words"),
    [
        (Y, column(*HOURS, None), "#REF! known_y starts with a heading and known_x does not, so they may be one row"),
        (column(*COSTS, None), X, "#REF! known_x starts with a heading and known_y does not"),
        (Y, column(*HOURS, sum(HOURS)), "#REF! known_y starts with a heading and known_x does not"),
        (Y, column(*HOURS, "Total"), "#REF! known_y starts with a heading and known_x does not"),
        (Y + column(None), column(2024, *HOURS), "#REF! known_y starts with a heading and known_x does not"),
        (
            column("Cost", "TBC", *COSTS[1:]),
            column("Hours", None, *HOURS[1:]),
            'Cost in row 2 of the range holds the text "TBC".',
        ),
        (Y[:-1] + BLANKS * 9, X[1:], "#REF! known_y starts with a heading and known_x does not"),
        (Y[:-1] + BLANKS * 9, X[1:] + BLANKS, "#REF! known_y starts with a heading and known_x does not"),
        (Y, column(*"AAAAAABBBBBB", "Total"), "#REF! known_y starts with a heading and known_x does not"),
        (Y, X[:-2], "#REF! known_y has 13 rows but known_x has 11. Select the same rows in both"),
        (Y, X[:-1], "#REF! known_y has 13 rows but known_x has 12."),
        (Y[1:], X[1:-1], "#REF! known_y has 12 rows but known_x has 11."),
        (across(Y), across(X[:-3]), "#REF! known_y has 13 columns but known_x has 10."),
        ([row[1:] for row in JOBS], X, "#REF! known_y is 2 columns wide. Select one column."),
        (
            column("Cost", "TBC", *COSTS[1:]),
            X,
            '#VALUE! Cost in row 2 of the range holds the text "TBC". Type a number, or clear',
        ),
        (column("Cost", None, "?", "TBC", *COSTS[3:]), X, '#VALUE! Cost in row 4 of the range holds the text "TBC".'),
        (
            column("Cost", "TBC", 2, 3, 4),
            column("Type", *"ABAB"),
            '#VALUE! Cost in row 2 of the range holds the text "TBC".',
        ),
        (across(column("Cost", 1, "x", 3)), across(X[:4]), '#VALUE! Cost in column 3 of the range holds the text "x".'),
        (column(25, *COSTS), X, '#VALUE! X1 in row 1 of the range holds the text "Hours".'),
        ("Cots", JOBS, '"Cots", which is not a heading in known_x. Did you mean "Cost"?'),
        ("Cost", [row[1:] for row in JOBS[1:]], "Include the heading row, as in Jobs[#All]."),
        ("Cost", [[*row, row[2]] for row in JOBS], 'More than one column is headed "Cost".'),
        (Y, [row[1:] for row in JOBS], "#VALUE! The predictor Cost is identical to y"),
        (Y, [[1.0, 2.0], [3.0]], "#VALUE! The rows of known_x differ in length."),
        (BLANKS, BLANKS, "#NUM! No row can be used. The ranges hold no data."),
        (
            Y,
            column("Hours", *[None] * 12),
            "#NUM! No row can be used. 12 rows left out: rows 2, 3, 4 and 9 more of the",
        ),
    ],
)
def test_a_layout_that_cannot_be_trusted_is_refused(y, x, words):
    assert words in refusal(y, x)


def test_without_known_x_the_predictor_counts_the_rows():
    assert coefficients(column("Sales", 5, 7, None, 11), None) == [3, 2]
    assert call("LINPREDICT", column(1, 2, 3), None, 4) == [[4]]


def test_two_columns_with_one_heading_are_told_apart_but_cannot_be_named():
    sheet = [["x", "X", "y"], [1, 5, 2], [2, 3, 4], [3, 9, 7], [4, 1, 8]]
    assert fitted("y", sheet)["Term"] == ["Intercept", "x", "X (2)"]
    assert 'More than one column is headed "x"' in refusal("y", sheet, "terms=x")


@pytest.mark.parametrize("flag", [True, False, 0, 1, 7.5])
def test_a_single_value_as_weights_changes_nothing(flag):
    assert call("LINFIT", Y, X, None, flag) == call("LINFIT", Y, X)


def test_weights_line_up_with_or_without_a_heading_or_by_name():
    weights = [2, 0, None, *[1] * 9]
    twice = coefficients(column(COSTS[0], COSTS[0], *COSTS[3:]), column(HOURS[0], HOURS[0], *HOURS[3:]))
    sheet = table(Hours=HOURS, Cost=COSTS, Trust=weights)
    assert coefficients(Y, X, None, column(*weights)) == pytest.approx(twice)
    assert coefficients(Y[1:], X[1:], None, column("Trust", *weights)) == pytest.approx(twice)
    assert coefficients("Cost", sheet, None, "trust") == pytest.approx(twice)
    assert statistic("rows left out", "Cost", sheet, None, "Trust") == 2
    assert "not a heading in known_x" in refusal("Cost", sheet, None, "Weight")
    assert "#NUM! Row 3 of weights is a negative weight, -1." in refusal(Y, X, None, column(1, 1, -1, *[1] * 9))
    assert "#REF!" in refusal(Y, X, None, column(*[1] * 9))
    assert "#REF!" in refusal(Y + column(None), X + column(9), None, column("Trust", *weights))


def test_empty_rows_above_the_data_are_not_counted():
    assert statistic("rows left out", BLANKS + Y[1:], BLANKS + X[1:]) == 0


def test_a_filters_zero_beside_the_headings_is_no_heading_to_report():
    assert fitted(Y, X, None, column(0, *[1] * 12))["Note"][0] == ""
