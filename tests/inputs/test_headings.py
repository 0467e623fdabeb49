"""Rows at the top that are not data, and tables further down."""

from datetime import datetime

import pandas as pd
import pytest

import xl_linreg as xl
from tests.cases import CASES
from tests.sheets import COSTS, HOURS, LINE, X, Y, across, column, fitted, refusal, statistic
from xl_linreg import call
from xl_linreg.inputs.layout.tables import table_span

NAMES, EMPTY = ["Hours", "Cost"], [None, None]
JOBS = [list(job) for job in zip(HOURS, COSTS)]


def apart(rows):
    return [row[1:] for row in rows], [row[:1] for row in rows]


@pytest.mark.parametrize(
    ("top", "name"),
    [
        ([[2023, 2024]], "2023"),
        ([["2023", "2024"]], "2023"),
        ([[45292, 45323]], "45292"),
        ([[datetime(2024, 1, 1), datetime(2024, 2, 1)]], "2024-01-01"),
        ([["(1)", "(2)"]], "(1)"),
        ([[-1, -2]], "-1"),
        ([["Hours", 2024]], "Hours"),
        ([["#", "$"]], "#"),
        ([NAMES, ["h", "$000"]], "Hours"),
        ([NAMES, ["%", "£'000"]], "Hours"),
        ([NAMES, ["h", None]], "Hours"),
        ([NAMES, ["h", "$1,000"]], "Hours"),
        ([[2023, 2024], NAMES], "Hours"),
        ([NAMES, ["How long did it take?", "What did it cost?"], ['{"ImportId":"Q1"}', '{"ImportId":"Q2"}']], "Hours"),
        ([["Prepared by", "Ann"], EMPTY, NAMES, ["h", "EUR"]], "Hours"),
    ],
)
def test_headings_of_every_kind_leave_the_line_alone(top, name):
    y, x = apart([*top, *JOBS])
    for fit in (fitted(y, x), fitted(across(y), across(x))):
        assert (fit["Coefficient"], fit["Term"][1]) == (LINE, name)


def test_a_table_along_rows_may_have_a_column_of_units():
    assert fitted("Cost", across([NAMES, ["h", "EUR"], *JOBS]))["Coefficient"] == LINE


@pytest.mark.parametrize("years", [[2024, 2024], [2023, 2024]])
def test_under_names_years_that_are_far_from_the_data_are_reported_as_headings(years):
    fit = fitted(*apart([NAMES, years, *JOBS]))
    assert fit["Coefficient"] == LINE and "Row 2 of the range is read as further headings" in fit["Note"][0]


def test_under_names_other_plain_numbers_are_never_taken_for_headings():
    y, x = apart([NAMES, [2005, 2010], *JOBS])
    assert '"headings=2"' in refusal(y, x) and '"headings=1"' in refusal(y, x)
    assert fitted(y, x, "headings=2")["Coefficient"] == LINE and statistic("n", y, x, "headings=1") == 13


def test_further_headings_are_reported():
    assert "Row 2 of the range is read as further headings" in fitted(*apart([NAMES, ["h", "EUR"], *JOBS]))["Note"][0]


def test_a_statistics_offices_metadata_is_skipped_or_the_message_counts_it():
    notes = [["Unit", "h", "$"], ["Series type", "Original", "Original"], ["Collection month", 1, 1]]
    notes += [["Series ID", "A84", "A85"], ["No. obs", 12, 12]]
    sheet = [["Month", *NAMES], *notes, *([f"2024-{at:02}", *job] for at, job in enumerate(JOBS, 1))]
    assert fitted("Cost", sheet, "terms=Hours")["Coefficient"] == LINE
    assert '"headings=5"' in refusal(*apart([row[1:] for row in sheet[:5] + sheet[6:]]))


def test_a_note_under_y_is_left_out():
    assert fitted(*apart([NAMES, *JOBS, EMPTY, [None, "Source: ledger"]]))["Coefficient"] == LINE


def test_predictions_headed_by_a_year_can_be_scored():
    assert call("LINSCORE", column(2024, *COSTS), column(2023, *COSTS))[0] == ["Rows", 12]


def test_a_column_answers_to_the_last_row_of_headings_too():
    y, x = apart([["Labour", "Actual"], NAMES, *JOBS])
    assert fitted(y, x, "terms=Hours")["Coefficient"] == LINE


@pytest.mark.parametrize("cell", ["<0.5", "TBC", "refund"])
def test_a_bad_first_cell_is_never_a_heading(cell):
    sheet = [NAMES, [3, cell], *JOBS]
    assert f'Cost in row 2 of the range holds the text "{cell}"' in refusal("Cost", sheet)
    assert f'Cost in row 2 of the range holds the text "{cell}"' in refusal(*apart(sheet))


def test_a_year_over_values_near_2000_is_data():
    assert statistic("n", column(2024, 1980, 2051, 1993, 2007, 1962, 2030), None) == 7
    assert statistic("n", column(*(1990 + month / 12 for month in range(60))), None) == 60


def test_a_row_in_doubt_is_settled_by_the_option():
    y = column(2023, 7918, 725, 2490, 485, 555, 3459, 735, 69, 276)
    assert "Row 1 of the range may be headings: it holds 2023" in refusal(y, None, function="RSQUARED")
    assert [statistic("n", y, None, f"headings={rows}") for rows in (0, 1)] == [10, 9]


def test_the_option_counts_from_the_top_of_a_table():
    sheet = [["Jobs", None], NAMES, [99, 99], *JOBS]
    assert fitted("Cost", sheet, "headings=3")["Coefficient"] == LINE
    assert 'the heading "Cost" is in row 2' in refusal("Cost", sheet, "headings=1")
    assert "the ranges have only 13 rows" in refusal(Y, X, "headings=13")


def test_a_range_that_starts_a_row_lower_is_refused_though_it_is_as_long():
    x = column(*HOURS, 9)
    assert "one row out of step" in refusal(Y, x, function="RSQUARED")
    assert statistic("n", Y, x, "headings=1") == 12


def test_a_dataframe_may_start_with_a_row_of_units():
    frame = pd.DataFrame([["$000", "$000"], *JOBS], columns=NAMES)
    assert list(xl.linfit("Cost", frame).Coefficient) == LINE
    assert xl.linresid(frame.Cost, frame.Hours).Note[0] == "Left out: a row of headings."


STATISTICS = [case for case in CASES if case.function == "LINSTAT" and isinstance(case.expect[-1][1], int | float)]


@pytest.mark.parametrize(
    "case", [case for case in STATISTICS if case.expect[0] == ["shape", [1, 1]]], ids=lambda c: c.id
)
def test_the_common_cases_read_alike_as_dataframes(case):
    def frame(cells):
        if not isinstance(cells, tuple) or len(cells) == 1:
            return cells
        named = isinstance(cells[0][-1], str)
        return pd.DataFrame(cells[named:], columns=cells[0] if named else None)

    case.check([[xl.linstat(*map(frame, case.arguments))]])


@pytest.mark.parametrize("headings", [NAMES, ["Miles", "Fuel"], [2023, 2024]])
@pytest.mark.parametrize("title", [[], [["Last year", None]], [[None, "Last year"]]])
def test_a_second_table_is_an_error_and_the_first_can_be_found(headings, title):
    sheet = [NAMES, *JOBS, EMPTY, *title, headings, *JOBS]
    assert f"A second table seems to start in row {15 + len(title)} of the range," in refusal(*apart(sheet))
    assert table_span(sheet, "cost") == range(13)


def test_a_table_is_found_far_down_and_keeps_its_groups_and_its_total():
    second = [["Miles", "Fuel"], *JOBS[:6], EMPTY, ["South", None], *JOBS[6:], EMPTY, ["Total", 6083.75]]
    sheet = [NAMES, *JOBS * 30, EMPTY, *second, EMPTY]
    assert table_span(sheet, "Fuel") == range(362, 362 + len(second))
    assert table_span(sheet, "Oil") is None


def test_results_stay_beside_their_rows_under_two_rows_of_headings():
    assert call("LINRESID", *apart([NAMES, ["h", "EUR"], *JOBS]))[2:] == call("LINRESID", Y, X)[1:]


@pytest.mark.parametrize(
    "y",
    [[2017, *range(1994, 2008)], [36710, 45741.25390625, 39775, 51000, 29831.251953125, 31880, 38300, 90900, 138700]],
    ids=["a panel's years start again", "a whole number among others"],
)
def test_a_first_value_like_those_below_it_is_data(y):
    assert statistic("n", [[each] for each in y], None) == len(y)
