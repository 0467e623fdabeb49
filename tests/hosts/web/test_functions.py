"""What Excel passes and takes: blanks, errors, dates and totals rows."""

from datetime import date, datetime, timedelta
from types import SimpleNamespace

import pytest

from tests.hosts.web.browser import FOLDER
from tests.hosts.web.workbook import Range
from xl_linreg import CellError

pytestmark = pytest.mark.application

VALUE, NA = CellError("#VALUE!"), CellError("#N/A")
# y = 2x + 10 but for the blank. With a 0 in its place, the slope is still 2 but the intercept is 6.8.
GAP = [[12, 1], [14, 2], [None, 3], [18, 4], [20, 5]]
INTERCEPT = '=LINSTAT(A1:A5,B1:B5,"intercept")'
CALCULATED = '=LINSTAT(TAKE(A1:A5,5),B1:B5,"intercept")'


def reason(excel):
    return excel.messages[max(excel.messages)]


def lookups(excel):
    return sum("value_types" in used for used, _ in excel.requests)


def test_an_excel_that_passes_blanks_as_zeros(start):
    excel = start(blank=0)
    excel.put("A1", GAP)
    assert excel.enter("D1", INTERCEPT) == pytest.approx(10)
    assert excel.enter("D2", "=LINPREDICT(A1:A5,B1:B5,A3,A3)") == ""  # a blank new case, and blank options

    assert excel.enter("D3", CALCULATED) == VALUE
    assert "known_y is calculated and holds a 0" in reason(excel)
    assert excel.enter("D4", "=LINPREDICT(A1:A5,B1:B5,0)") == pytest.approx(10)
    assert excel.enter("D5", "=LINPREDICT({0;2;4},{0;1;2},3)") == pytest.approx(6)

    excel.refused.add("value_types")
    assert excel.enter("D6", INTERCEPT) == VALUE
    assert "known_y holds a 0 that may be a blank" in reason(excel)
    excel.refused.clear()

    class InAnotherBook(Range):
        address = "[Other.xlsx]Jobs!A1:A5"

    elsewhere = InAnotherBook(excel.sheet, excel.sheet.get_range("A1:A5").area)
    calls = [
        excel.send("RSQUARED", y, excel.sheet.get_range("B1:B5")) for y in (elsewhere, excel.sheet.get_range("A1:A5"))
    ]
    assert list(map(excel.result, calls)) == [[[VALUE]], [[pytest.approx(1)]]]

    excel.put("A3", [[0]])
    assert excel.enter("D1", INTERCEPT) == pytest.approx(6.8)


def test_an_excel_is_trusted_once_it_has_passed_a_null_and_until_it_is_updated(start):
    def zero_is_fitted(excel):
        excel.put("A1", GAP)
        excel.put("A3", [[0]])
        assert excel.enter("D1", INTERCEPT) == pytest.approx(6.8)
        return excel.enter("D2", CALCULATED) == pytest.approx(6.8)

    excel = start()
    assert not zero_is_fitted(excel)
    excel.put("A1", GAP)
    assert excel.enter("D1", INTERCEPT) == pytest.approx(10)
    excel.requests.clear()
    assert zero_is_fitted(excel)
    assert lookups(excel) == 0

    next_day = start()
    assert zero_is_fitted(next_day)
    assert lookups(next_day) == 1
    next_day.blank = 0  # Microsoft changed the behaviour, and not the build
    next_day.put("A1", GAP)
    assert next_day.enter("D1", INTERCEPT) == pytest.approx(10)
    assert not zero_is_fitted(next_day)

    excel.put("A1", GAP)
    excel.page.evaluate("Object.keys(localStorage).forEach(key => localStorage[key] = 'PC 16.0.18000.20000')")
    assert zero_is_fitted(start())
    assert not zero_is_fitted(start(version="16.0.19000.20000"))


def test_errors_are_real_and_carry_their_reason(excel):
    y, x = excel.put("A1", [[12], [14], [NA], [18]]), excel.put("B1", [[1], [2], [3], [4]])
    assert excel.call("LINPREDICT", y, x, [[5.0], [NA], [None]]) == [[pytest.approx(20)], [NA], [""]]
    assert excel.call("RSQUARED", y, x, "levl=90") == [[VALUE]]
    assert "level" in reason(excel)
    [[error, text]] = excel.call("LINFIT", y, [[1.0]] * 9)
    assert (error, text) == (VALUE, reason(excel))  # #REF! elsewhere


def test_text_that_reads_as_an_error_or_holds_any_character_stays_text(excel):
    y, x = excel.put("A1", [["y"], [1], [3], [2]]), excel.put("B1", [['#NUM! "é" \\ 😀'], [1], [2], [3]])
    assert excel.call("LINFIT", y, x)[2][0] == '#NUM! "é" \\ 😀'


def test_a_totals_row_is_left_out_while_it_is_one(excel):
    excel.put("A1", [["y", "x"], [3, 1], [5, 2], [7, 3], [9, 4], [20, 2]])
    table = excel.book.add_table("Jobs", excel.sheet.get_range("A1:B5"), show_totals=True)
    assert excel.enter("D1", '=LINSTAT(A1:A6,B1:B6,"slope")') == pytest.approx(2)
    assert excel.enter("D2", "=LINPREDICT(A1:A6,B1:B6,B6)") == pytest.approx(5)
    table.show_totals = False
    assert excel.enter("D1", '=LINSTAT(A1:A6,B1:B6,"n")') == 5


def call_from(excel, formula, name, *arguments):
    """The stand-in calculates few of Excel's functions, so the test says what Excel would make of the arguments."""
    excel.sheet.formulas[1, 8] = formula
    return excel.result(excel.send(name, *arguments, caller=excel.sheet.get_range("H1")))[0][0]


def test_a_totals_row_is_left_out_of_calculated_ranges_or_refused(excel):
    excel.put("A1", [["y", "x"], [3, 1], [5, 2], [7, 3], [9, 4], [20, 2]])
    excel.book.add_table("Jobs", excel.sheet.get_range("A1:B5"), show_totals=True)
    excel.book.names.items.append(SimpleNamespace(name="Cost", formula="='Bob''s jobs'!$A$2:$A$6"))
    y, x = [[6.0], [10.0], [14.0], [18.0], [40.0]], [[2.0], [4.0], [6.0], [8.0], [4.0]]
    assert call_from(excel, "=RSQUARED(2*Cost,2*B2:B6)", "RSQUARED", y, x) == pytest.approx(1)
    assert call_from(excel, "=RSQUARED(2*SORT(Cost))", "RSQUARED", y) == VALUE
    assert "totals row" in reason(excel)


def test_a_filter_that_tests_one_row_is_refused(excel):
    y, x = excel.put("A1", [[3], [5], [7], [20]]), excel.put("B1", [[1], [2], [3], [2]])
    excel.sheet.names.items.append(SimpleNamespace(name="Region", formula="='Bob''s jobs'!$C$1:$C$4"))
    for test in ("@C1:C4", "@Region"):
        assert call_from(excel, f'=RSQUARED(IF({test}="N",A1:A4),B1:B4)', "RSQUARED", y, x) == VALUE
        assert "Delete the @" in reason(excel)


@pytest.mark.parametrize("date1904", [False, True])
def test_dates_count_in_the_workbooks_system(excel, date1904):
    excel.book.date1904 = date1904
    monday = (
        datetime(2024, 1, 1) - datetime(1904, 1, 1) if date1904 else datetime(2024, 1, 1) - datetime(1899, 12, 30)
    ).days
    excel.put("A1", [["y", "Day"], [10, monday], [20, monday + 1], [12, monday + 7], [22, monday + 8]])
    excel.enter("D1", '=LINFIT(A1:A5,B1:B5,"terms=weekday(Day)")')
    [[term, effect]] = excel.sheet.get_range("D3:E3").cells
    assert "Tue" in term
    assert effect == pytest.approx(10)


def test_a_formula_asks_for_nothing_that_clears_undo_unless_dates_matter(excel):
    excel.put("A1", [[10, 45292], [20, 45293], [0, 45299], [22, 45300]])
    excel.enter("D1", "=RSQUARED(A1:A4,B1:B4)")
    assert excel.requests
    assert not any(writes for _, writes in excel.requests)

    excel.refused.add("date")
    assert excel.enter("D2", '=LINFIT(A1:A4,B1:B4,"terms=weekday(X1)")') == VALUE
    assert "which date system" in reason(excel)


def test_a_workbook_that_cannot_be_read_gives_an_error_and_is_tried_again(excel):
    excel.refused.add("tables")
    [[error, text]] = excel.call("LINFIT", [[1.0], [3.0], [2.0]])
    assert error == VALUE
    assert "totals rows" in text
    excel.refused.clear()
    assert excel.call("RSQUARED", [[1.0], [3.0], [2.0]]) == [[pytest.approx(0.25)]]


def test_a_thousand_calls_at_once(start):
    excel = start(blank=0)
    y, x = excel.put("A1", [[12], [14], [None], [18]]), excel.put("B1", [[1], [2], [3], [4]])
    calls = {case: excel.send("LINPREDICT", y, x, float(case)) for case in range(1, 1001)}
    assert {case: excel.result(call)[0][0] for case, call in calls.items()} == pytest.approx(
        {case: 2 * case + 10 for case in calls}
    )
    assert lookups(excel) <= 3  # office.js hands the calls over in slices of a second
    assert sum("formulas" in used for used, _ in excel.requests) <= 10


def test_only_the_sites_own_files_are_fetched_and_no_cell_is_sent(start, server):
    excel = start()
    excel.call("LINFIT", [["Secret"], [1.0], [3.0], [2.0]])
    assert all(request.startswith((f"GET {FOLDER}", "GET /office/")) for request in server.requests)
    assert not any("Secret" in request for request in server.requests)
    server.requests.clear()
    excel.call("LINCHECK", [["Secret"], [1.0], [3.0], [2.0]])
    assert server.requests == []


def test_calendars_are_fetched_once_and_only_for_holidays(start, server):
    days = [date(2021, 11, 24) + timedelta(at) for at in range(1096)]
    thanksgivings = {date(2021, 11, 25), date(2022, 11, 24), date(2023, 11, 23)}
    sales = [[(500.0 if day in thanksgivings else 1000.0) + at % 5] for at, day in enumerate(days)]
    arguments = ("LINFORECAST", sales, [[day.isoformat()] for day in days], 5)
    excel = start()
    excel.call(*arguments)
    assert not any("holidays" in request for request in server.requests)

    wheel = next(server.site.glob("*/holidays-*.whl")).name
    server.replaced[wheel] = None
    assert "could not be fetched" in excel.call(*arguments, "holidays=US")[0][1]
    server.replaced.clear()
    forecasts = {row[0]: row[1] for row in excel.call(*arguments, "holidays=US")}
    assert [forecasts["2024-11-28"], forecasts["2024-11-25"]] == pytest.approx([500, 1000], abs=60)

    server.requests.clear()
    for country in ("DE", "JP", "CN", "SA", "GB-SCT"):
        assert len(excel.call(*arguments, f"holidays={country}")) == 6
    assert server.requests == []


def test_a_row_is_left_out_for_its_formula_and_a_message_names_the_cell(start):
    excel = start()
    excel.put("C11", [[1, 12], [2, 14], [3, 16], [4, 18], [2, 19.8]])
    excel.sheet.formulas[15, 4] = "=MAX(D11:D14)*1.1"
    assert excel.enter("H1", '=LINSTAT(D11:D15,C11:C15,"slope")') == pytest.approx(2)
    excel.put("D13", [["TBC"]])
    assert excel.enter("H2", "=RSQUARED(D11:D15,C11:C15)") == VALUE and "in D13 holds" in reason(excel)


def test_labels_beside_the_ranges_and_formulas_behind_a_calculated_one_are_read(excel):
    excel.put("A1", [["Job A", 3, 1], ["Job B", 5, 2], ["Job C", 7, 3], ["Job D", 9, 4], ["Total", 8, 2]])
    assert excel.enter("E1", "=RSQUARED(B1:B5,C1:C5)") == VALUE
    excel.put("A5", [["Job E"]])
    assert excel.enter("E1", '=LINSTAT(B1:B5,C1:C5,"n")') == 5
    excel.sheet.formulas[5, 2] = "=MAX(B1:B4)-1"
    y, x = [[6.0], [10.0], [14.0], [18.0], [16.0]], [[2.0], [4.0], [6.0], [8.0], [4.0]]
    assert call_from(excel, "=RSQUARED(2*B1:B5,2*C1:C5)", "RSQUARED", y, x) == pytest.approx(1)


def test_a_typed_case_may_follow_a_lag(excel):
    excel.put("A1", [["Hours", "Cost"], [1, 12], [2, 14], [3, 16], [4, 18], [5, 20]])
    assert excel.enter("E1", '=LINPREDICT(B1:B6,A1:A6,{"Hours";9},"terms=lag(Hours)")') == "Prediction"
