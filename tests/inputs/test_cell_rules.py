"""Missing marks, suffixes, text dates, periods, merged labels, date systems and the order of new_x."""

from datetime import date

import numpy as np
import pytest

from tests.sheets import COSTS, HOURS, LINE, X, Y, coefficients, column, fitted, refusal, statistic, table
from xl_linreg import InputError, call, linfit


def days(*dates):
    return [(date(*each) - date(1899, 12, 30)).days for each in dates]


@pytest.mark.parametrize("mark", [".", "..", "***", "?", "N.A.", "(n/a)", "#NA", "--"])
def test_a_mark_is_missing(mark):
    assert coefficients([*Y, [mark], [5]], [*X, [9], [mark]]) == LINE


def test_a_number_too_wide_for_its_column_is_not_a_gap():
    assert 'holds the text "#####"' in refusal([*Y, ["#####"]], [*X, [9]])


def test_marks_may_be_categories():
    assert fitted("y", table(x=["$", "$$", "$", "$$"], y=[1, 5, 3, 7]))["Term"][1:] == ["x: $$"]
    assert statistic("n", "y", table(x=["a", "b", "?", "a", "b"], y=[1, 5, 3, 7, 4])) == 4


def test_declared_values_are_missing_in_numbers_texts_and_categories():
    sheet = table(Hours=[*HOURS, "-200.0", "tbc", 3], Who=[*"a" * 14, "Not known"], Cost=[*COSTS, 1, 2, 3])
    assert coefficients("Cost", sheet, "missing=-200, TBC, not known; terms=Hours + Who")[:2] == LINE


def test_a_repeated_text_is_counted():
    x = column("x", 1, 2, 3, *["TBC"] * 9)
    assert 'x in row 5 of the range holds the text "TBC", as do 8 other cells: 9 in all.' in refusal(Y, x)


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        (["45K", "1.2M", "3B", "$2.5m", "-1.1k", 80], [45e3, 1.2e6, 3e9, 2.5e6, -1100, 80]),
        (["00:01:15", "36:00:00", "1:30:00 PM"], [75 / 86400, 1.5, 13.5 / 24]),
        (["5%", 0.15, "20%"], [0.05, 0.15, 0.2]),
        (["02/01/2024", "13/01/2024", "5/2/2024"], days((2024, 1, 2), (2024, 1, 13), (2024, 2, 5))),
        (["2/1/24", "2/13/24", "5/2/24"], days((2024, 2, 1), (2024, 2, 13), (2024, 5, 2))),
        (["31.01.2024", "1.2.2024", "2.2.2024"], days((2024, 1, 31), (2024, 2, 1), (2024, 2, 2))),
        (["3-Jan-24", "March 5, 2024", "Apr 2024"], days((2024, 1, 3), (2024, 3, 5), (2024, 4, 1))),
    ],
)
def test_texts_are_converted(cells, wanted):
    found = call("LINPREDICT", column("y", *(2 * each for each in wanted)), column("x", *cells), 1000)
    assert found == [[pytest.approx(2000, abs=1e-4)]]


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["5%", 15, "20%"], 'x in row 3 of the range holds 15, but another cell holds "5%".'),
        (["58:30", "1:02:10", "59:01"], "Use one form of time"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], 'holds "01/15/2024", but other dates are day first'),
        ([45597, "13/01/2024", "14/01/2024"], "as text among real dates, whose day and month may have been swapped"),
        (["5m", "7m", "9m"], "numbers with units"),
        ([202311, 202312, 202401], "jump from 202312 to 202401"),
        ([20240130, 20240131, 20240201], "trend(x)"),
        (["2023 Q4", "2024 Q1", "2024 Q2"], "trend(x)"),
    ],
)
def test_a_column_that_would_mislead_is_refused(cells, words):
    assert words in refusal("y", table(x=cells, y=[3, 5, 9]))


@pytest.mark.parametrize("codes", [["4K", "8K", "HD"], ["1Fam", "2fmCon", "Duplex"], ["1st", "2nd", "3rd"]])
def test_codes_are_categories(codes):
    assert len(fitted("y", table(x=codes * 2, y=[3, 5, 9, 4, 6, 7]))["Term"]) == 3


def test_new_dates_are_read_in_the_order_of_the_known_ones():
    assert call(
        "LINPREDICT", column("y", 13, 14, 16), column("x", "13/01/2024", "14/01/2024", "16/01/2024"), "01/02/2024"
    ) == [[pytest.approx(32)]]


@pytest.mark.parametrize(
    "periods",
    [
        [202307, 202310, 202401, 202407],
        [20230731, 20231031, 20240131, 20240731],
        ["2023 Q3", "2023-Q4", "Q1 2024", "2024Q3"],
        ["2023 Jul", "Oct 2023", "2024M01", "July 2024"],
    ],
)
def test_periods_count_in_months_under_a_calendar_term(periods):
    sheet = table(When=periods[:3], y=[10, 13, 16])
    assert call("LINPREDICT", "y", sheet, periods[3], "terms=trend(When)") == [[pytest.approx(22)]]


def test_text_dates_and_calendar_terms_follow_a_1904_workbook():
    serials = [day - 1462 for day in days((2024, 1, 1), (2024, 1, 2), (2024, 3, 1), (2024, 3, 2))]
    sheet = table(Day=serials, y=[1, 2, 61, 62])
    assert call("LINPREDICT", "y", sheet, "2024-01-11", date1904=True) == [[pytest.approx(11)]]
    assert call("LINFIT", "y", sheet, "terms=month(Day)", date1904=True)[2][:2] == ["Day: Mar", pytest.approx(60)]


@pytest.mark.parametrize("code", [-200, 9999, -999.9])
@pytest.mark.parametrize("rows", [20, 9000])
def test_a_repeated_code_is_in_doubt_and_each_way_out_is_right(code, rows):
    x, y = np.random.default_rng(0).uniform(5, 700, (2, rows, 1)).round(1)
    x[[1, 7]] = code
    message = refusal(y, x)
    assert f"X1 is {code} in rows 2 and 8" in message and f'"missing={code}"' in message and "doubts=keep" in message
    clean = np.polyfit(np.delete(x, [1, 7]), np.delete(y, [1, 7]), 1)[0]
    for option, slope in (
        (f"missing={code}", clean),
        ("doubts=drop", clean),
        ("doubts=keep", np.polyfit(x[:, 0], y[:, 0], 1)[0]),
    ):
        assert statistic("slope", y, x, option) == pytest.approx(slope)
    assert ["Problem", "Missing-value code"] in call("LINCHECK", y, x, "show=Status, Check; doubts=keep")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("rows", [[0, 300], [4998, 4999]])
def test_a_code_is_found_anywhere_in_a_long_array(order, rows):
    x = np.random.default_rng(0).uniform(5, 700, (5000, 3))
    x[rows, 1] = 9999
    with pytest.raises(InputError, match="X2 is 9999"):
        linfit(np.sin(np.arange(5000)), np.asarray(x, order=order))


def test_a_lag_never_reads_a_code_that_was_dropped():
    x, y = np.random.default_rng(0).uniform(5, 700, (2, 30, 1)).round(1)
    x[[4, 17]] = 9999
    assert statistic("n", y, x, "terms=lag(X1); doubts=drop") == 30 - 1 - 2 * 2  # each code's row, and the next


def test_closing_zeros_are_in_doubt_unless_the_series_was_near_zero():
    sheet = table(Hours=[*HOURS, 0, 3], Cost=[*COSTS, 0, 0])
    assert "Cost ends with 0 in rows 14 and 15" in refusal("Cost", sheet)
    assert statistic("n", "Cost", sheet, "doubts=keep") == 14
    assert statistic("slope", "Cost", sheet, "doubts=drop") == pytest.approx(np.polyfit(HOURS, COSTS, 1)[0])
    for y in ([900, 410, 180, 75, 31, 12, 5, 0, 0], [1, 1, 1, 1, 0, 0], [70, 0, 55, 62, 0, 0]):
        assert statistic("n", [[each] for each in y], None) == len(y)


def test_merged_labels_are_in_doubt_until_gaps_settles_them():
    merged = table(Region=["North", *[None] * 5, "South", *[None] * 5], Hours=HOURS, Cost=COSTS)
    full = table(Region=["North"] * 6 + ["South"] * 6, Hours=HOURS, Cost=COSTS)
    assert "Region in row 3 of the range is blank" in refusal("Cost", merged, function="RSQUARED")
    assert call("LINFIT", "Cost", merged, "gaps=fill down") == call("LINFIT", "Cost", full)
    assert call("LINFITBY", "Cost", merged, "Region", "gaps=fill down") == call("LINFITBY", "Cost", full, "Region")
    assert statistic("n", "Cost", merged, "terms=Region; gaps=drop") == 2


def test_merged_years_are_merged_labels_too():
    merged = table(Year=[2023, *[None] * 5, 2024, *[None] * 5], Cost=COSTS)
    assert "gaps=fill down" in refusal("Cost", merged)
    assert coefficients("Cost", merged, "gaps=fill down")[1] == pytest.approx(np.mean(COSTS[6:]) - np.mean(COSTS[:6]))


def test_scattered_gaps_in_a_category_are_not_merged_labels():
    regions = ["North", None, "North", "North", None, "South", "South", None, "North", "South", None, "South"]
    assert statistic("n", "Cost", table(Region=regions, Cost=COSTS)) == 8


def test_a_new_case_in_the_order_of_the_terms_is_in_doubt():
    sheet = table(Hours=HOURS, Miles=[110, 300, 120, 500, 150, 350] * 2, Cost=COSTS)
    assert "give Hours and Miles in that order" in refusal(
        "Cost", sheet, [[200, 4.5]], "terms=Miles + Hours", function="LINPREDICT"
    )
    assert call("LINPREDICT", "Cost", sheet, [[4.5, 200]], "terms=Miles + Hours") == [
        [pytest.approx(call("LINPREDICT", "Cost", sheet, [[4.5, 200]])[0][0])]
    ]


def test_with_a_currency_sign_a_dash_is_zero_and_three_zeros_are_a_unit():
    spend = [" $-   ", "$8.00", "$-", "$3.50", " $ - "]
    assert statistic("slope", column(1, 17, 1, 8, 1), column(*spend)) == pytest.approx(2)
    assert statistic("n", column(1, 17, 1, 8, 1), column("- €", "8 €", "-", "3 €", "5 €")) == 4
    assert 'holds the text "$000"' in refusal(column(1, 17, 1, 8, 1), column(1, 2, "$000", 4, 5))
    assert fitted(column("Cost", "$000", *COSTS), column("Hours", "(2)", *HOURS))["Coefficient"] == LINE


def test_terms_in_months_are_not_taken_for_millions():
    sheet = table(Term=["3M", "6M", "12M", "24M", "3M", "6M"], Rate=[3, 6, 12, 24, 3, 6])
    assert "months or millions" in refusal("Rate", sheet)
    assert len(fitted("Rate", sheet, "terms=category(Term)")["Term"]) == 4
    assert statistic("slope", "Rate", sheet, "doubts=keep") == pytest.approx(1e-6)


def test_text_dates_are_settled_by_their_spacing_or_by_the_option():
    months = [f"{1 + at % 12}/1/{22 + at // 12}" for at in range(14)]
    assert statistic("slope", "y", table(When=months, y=list(range(14))), "terms=trend(When)") == pytest.approx(1)
    year = table(When=months[:12], y=list(range(12)))
    assert "dates=dmy or dates=mdy" in refusal("y", year)
    assert statistic("slope", "y", year, "dates=dmy") == pytest.approx(1)
    assert statistic("slope", "y", year, "dates=mdy; terms=trend(When)") == pytest.approx(1)
    assert "month first" in refusal("y", table(When=["13/1/22", *months[1:12]], y=list(range(12))), "dates=mdy")


@pytest.mark.parametrize("twin", ["Acme Ltd.", "Ａｃｍｅ Ltd"])
def test_lincheck_names_categories_that_are_nearly_the_same(twin):
    sheet = table(Firm=["Acme Ltd", twin, "Bolt"] * 4, Cost=COSTS)
    assert ["Warning", "Spelling"] in call("LINCHECK", "Cost", sheet, "show=Status, Check")
