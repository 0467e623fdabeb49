"""Formulas, through the built add-in's VBA, down to xlwings' real CallUDF."""

from dataclasses import replace

import pytest

from tests.cases import every_case
from tests.hosts.excel import jobs
from tests.hosts.excel.in_process import InProcessDll
from tests.hosts.excel.simulator import Simulator
from xl_linreg import CellError, call
from xl_linreg.catalog import Parameter, Role
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.excel import installation

Y, X = [[1], [2], [4], [7]], [[1], [2], [3], [4]]


@every_case
def test_common_case(excel, case):
    case.check(excel.call(case.function, *case.arguments))


def test_a_formula_crosses_to_python_once_and_python_starts_once(excel):
    jobs.fill(excel)
    assert excel.enter(jobs.QUOTE, "D1") == [[jobs.cost_of(4.5)]]
    assert excel.enter("=ROUND(RSQUARED(B1:B13,A1:A13)*100,2)", "D2") == [[99.43]]
    assert [function for function, _ in excel.calls] == ["LINPREDICT", "RSQUARED"]
    assert len(excel.requests) == 2
    assert len(excel.starts) == 1


def test_errors_are_real(excel):
    jobs.fill(excel)
    assert excel.enter('=IFERROR(RSQUARED(B1:B13,A1:A9),"caught")', "D1") == [["caught"]]
    [[error, reason]] = excel.enter("=LINFIT(B1:B13,A1:A9)", "D2")
    assert error == CellError("#REF!")
    assert "13" in reason or "12" in reason


@pytest.mark.parametrize("code", ["#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#SPILL!", "#CALC!"])
def test_an_error_cell_comes_back_as_that_error(excel, code):
    assert excel.call("RSQUARED", [[1], [2], [CellError(code)], [5]], X) == [[CellError(code)]]


@pytest.mark.parametrize("text", ["#DIV/0!", "#NAME?", "#of jobs"])
def test_text_that_reads_as_an_error_stays_text(excel, text):
    groups = [[text]] * 4 + [["b"]] * 4
    table = excel.call("LINFITBY", Y + Y, X + X, groups)
    assert {row[0] for row in table[1:]} == {text, "b"}


def test_a_heading_that_reads_as_not_available_stays_text(excel):
    assert excel.call("LINFIT", [["y"], *Y], [["#N/A"], *X])[2][:2] == ["#N/A", pytest.approx(2)]


def test_array_constants_keep_their_direction(excel):
    assert excel.enter("=LINPREDICT({3;5;7},{1;2;3},{4;5})", "A1") == [[pytest.approx(9)], [pytest.approx(11)]]
    assert excel.enter("=LINPREDICT({3,5,7},{1,2,3},{4,5})", "C1") == [pytest.approx([9, 11])]


def test_an_omitted_x_counts_from_one_and_a_blank_cell_does_not(excel):
    excel.put("A1", [[3], [5], [7]])
    assert excel.enter("=LINPREDICT(A1:A3,,4)", "C1") == [[pytest.approx(9)]]
    assert excel.enter("=RSQUARED(A1:A3)", "C2") == [[pytest.approx(1)]]
    assert isinstance(excel.enter("=RSQUARED(A1:A3,B9)", "C3")[0][0], CellError)


def test_currency_cells_keep_every_digit(excel):
    excel.put("A1", [[0.00001], [0.00002], [0.00003]])
    excel.range("A1:A3").vba_set("NumberFormat", "$#,##0.00")
    assert excel.enter("=LINPREDICT(A1:A3,,4)") == [[pytest.approx(0.00004, rel=1e-12)]]


def test_separate_ranges_are_refused(excel):
    [[error, reason]] = jobs.fill(excel).enter("=LINFIT(B1:B13,(A1:A13,C1:C13))")
    assert (error, excel.calls) == (CellError("#VALUE!"), [])
    assert reason.startswith("known_x is made of separate ranges")


def test_an_array_formula_is_padded_with_empty_text(excel):
    jobs.fill(excel)
    excel.range("D1:E3").vba_set("FormulaArray", "=LINPREDICT(B1:B13,A1:A13,{9;12})")
    assert excel.get("D1:E3") == [[jobs.cost_of(9), ""], [jobs.cost_of(12), ""], ["", ""]]


def test_an_error_and_its_reason_are_not_repeated_down_an_array_formula(excel):
    jobs.fill(excel).range("D1:E2").vba_set("FormulaArray", "=LINFIT(B1:B13,A1:A9)")
    assert excel.get("D1:E2")[1] == ["", ""]


def test_a_short_array_formula_leaves_the_whole_result_for_outer_functions(excel):
    jobs.fill(excel).range("D1:D2").vba_set("FormulaArray", "=INDEX(LINFIT(B1:B13,A1:A13),3,2)")
    assert excel.get("D1") == [[pytest.approx(51577 / 526)]]


def sent_shapes(excel):
    return [(len(cells), len(cells[0])) for cells in excel.calls[-1][1] if isinstance(cells, list)]


def test_whole_columns_send_only_their_data(excel):
    jobs.fill(excel).put("Z900", [["a note far below"]])
    assert excel.enter("=LINPREDICT(B:B,A:A,4.5)") == [[jobs.cost_of(4.5)]]
    assert sent_shapes(excel) == [(13, 1), (13, 1)]


def test_whole_rows_send_only_their_data(excel):
    excel.put("C3", [[3, 5, 7, 9], [1, 2, 3, 4]])
    assert excel.enter("=LINPREDICT(C3:XFD3,C4:XFD4,10)") == [[pytest.approx(21)]]
    assert sent_shapes(excel) == [(1, 4), (1, 4)]


@pytest.mark.parametrize("last_row", range(14, 22))
def test_whole_columns_still_line_up_when_one_ends_in_blanks(excel, last_row):
    jobs.fill(excel).put(f"A{last_row}", [[3]])
    assert excel.enter("=LINPREDICT(B2:B1048576,A2:A1048576,4.5)") == [[jobs.cost_of(4.5)]]
    assert sent_shapes(excel) == [(last_row - 1, 1)] * 2


def test_hidden_rows_at_the_end_of_a_whole_column_count(excel):
    jobs.fill(excel).range("11:13").vba_set("Hidden", True)
    assert excel.enter("=LINPREDICT(B:B,A:A,4.5)") == [[jobs.cost_of(4.5)]]


@pytest.mark.parametrize("x", ["A2:A13", "A2:A13+0"])
def test_cutting_a_whole_column_does_not_change_the_answer(excel, x):
    """Cut at its last value, B would be as long as x, and x's first number would become a heading."""
    jobs.fill(excel).range("B13").vba_get("ClearContents")
    uncut = call("RSQUARED", jobs.COST[:12] + ((None,),) * 500, jobs.HOURS[1:])
    assert excel.enter(f"=RSQUARED(B:B,{x})") == uncut
    assert sent_shapes(excel) == [(14, 1), (12, 1)]


def test_a_result_is_as_long_as_the_whole_column_that_it_answers(excel):
    jobs.fill(excel).put("D1", [[9], [12]])
    assert excel.enter("=LINPREDICT(B:B,A:A,D:D)") == [[jobs.cost_of(9)], [jobs.cost_of(12)]]


def test_long_new_cases_do_not_lengthen_whole_columns_of_data(excel):
    jobs.fill(excel).enter("=LINPREDICT(B:B,A:A,D1:D50)")
    assert sent_shapes(excel) == [(13, 1), (13, 1), (50, 1)]


def test_a_result_does_not_grow_by_the_blanks_that_are_kept(excel):
    assert len(jobs.fill(excel).enter("=LINRESID(B:B,A1:A13)")) == 13


def test_an_empty_whole_column_of_options_is_no_options(excel):
    assert jobs.fill(excel).enter("=LINPREDICT(B:B,A:A,4.5,D:D)") == [[jobs.cost_of(4.5)]]


def test_a_whole_column_of_statistics_gives_one_value_each(excel):
    jobs.fill(excel).put("D1", [["n"], ["df"]])
    assert excel.enter("=LINSTAT(B:B,A:A,D:D)") == [[12], [10]]


def test_data_far_down_a_sheet_is_read_to_its_end(excel):
    excel.put("A101", [[x, 2 * x + 1] for x in range(9)])
    assert excel.enter('=LINSTAT(B:B,A:A,"n")', "D101") == [[9]]


def test_a_whole_row_stays_longer_than_an_array_beside_it(excel):
    excel.put("A1", [[3, 5, 7]])
    assert excel.enter("=LINPREDICT(1:1,{1,2,3,4},10)") == [[pytest.approx(21)]]
    assert sent_shapes(excel) == [(1, 6)]


def test_a_range_in_the_sheets_corner_is_not_stretched(excel):
    excel.put("XFC1", [[3, 5], [1, 2]])
    assert excel.enter("=LINPREDICT(XFC1:XFD1,{1,2},10)", "A5") == [[pytest.approx(21)]]


def test_a_large_range_of_numbers_alone_is_packed_too(excel):
    rows = [[float(row + column) for column in range(5)] for row in range(1000)]
    numbers = excel.put("A1", rows)
    assert excel.enter(f"=LINPREDICT({{3;5;7}},{{1;2;3}},{numbers})", "G1")[999][4] == pytest.approx(2007)
    assert list(excel.calls[-1][1][2][2]) == [0]  # Excel, unlike the interpreter, cannot make an empty list


def test_a_large_range_is_packed_and_loses_nothing(excel, monkeypatch):
    from xl_linreg.hosts.excel import services

    rows = [[row + column / 8 for column in range(5)] for row in range(1000)]
    rows[3][0], rows[0][1], rows[7][2], rows[8][2], rows[999][4] = None, "b", True, CellError("#N/A"), "12"
    received = []
    monkeypatch.setattr(
        services._calls, "call", lambda name, arguments, *_: received.append(arguments[0].decode()) or ([[0.0]], None)
    )
    excel.call("RSQUARED", rows)
    assert excel.calls[-1][1][0][1].typecode == "d"
    assert repr([list(row) for row in received[0]]) == repr(rows)


@pytest.mark.parametrize(
    "formula", ["=LINPREDICT(B1:B14,A1:A14,4.5)", "=LINPREDICT(B:B,A:A,4.5)", '=LINPREDICT("Cost",Table1[#All],4.5)']
)
def test_a_tables_totals_row_is_left_out_whatever_it_holds(excel, formula):
    jobs.make_table(jobs.fill(excel), totals=True)
    excel.put("A14", [[12, 300]])  # a count, and a filtered sum
    assert excel.enter(formula, "F1") == [[jobs.cost_of(4.5)]]


@pytest.mark.parametrize(
    "data",
    ["B2:B14+0,A2:A14+0", "IF(A1:A14<>0,B1:B14),IF({1},A1:A14)", "Cost*1,Sheet1!$A$2:$A$14*1", "B2:B13+0,A2:A13+0"],
)
def test_a_totals_row_is_left_out_when_every_range_is_calculated(excel, data):
    jobs.make_table(jobs.fill(excel), totals=True)
    excel.put("A14", [[12, 300]])
    excel.book.vba_get("Names").vba_get("Add", ["Cost", "=Sheet1!$B$2:$B$14"])
    assert excel.enter(f"=LINPREDICT({data},4.5)", "F1") == [[jobs.cost_of(4.5)]]


def test_a_totals_row_that_cannot_be_followed_is_refused(excel):
    jobs.make_table(jobs.fill(excel), totals=True)
    excel.put("A14", [[12, 300]])
    [[error, reason]] = excel.enter("=LINFIT(FILTER(B2:B14,A2:A14>2),FILTER(A2:A14,A2:A14>2))", "F1")
    assert error.code == "#VALUE!"
    assert reason.startswith("known_y is calculated from a range that may cover a Table's totals row")


def test_only_the_cells_of_the_totals_row_are_blanked(excel):
    jobs.fill(excel).put("C14", [[7], [3]])
    jobs.make_table(excel, totals=True)
    excel.enter("=RSQUARED(B13:C15)", "F1")
    assert excel.get("B14") != [[None]]
    assert excel.calls[-1][1][0][1:] == [[None, 7], [None, 3]]


def test_a_cell_of_the_totals_row_can_be_a_new_case(excel):
    jobs.make_table(jobs.fill(excel), totals=True)
    excel.put("A14", [[4.5]])
    assert excel.enter("=LINPREDICT(B1:B13,A1:A13,Table1[[#Totals],[Hours]])", "F1") == [[jobs.cost_of(4.5)]]


def test_a_new_function_needs_only_its_declaration(tmp_path, monkeypatch):
    """With six parameters, and names that the VBA has never seen."""
    roles = {"y": Role.DATA, "x": Role.DATA, "target": Role.VALUES, "others": Role.VALUES, "window": Role.VALUES}
    parameters = tuple(Parameter(name, True, "", role) for name, role in (roles | {"w": Role.DATA}).items())
    new = replace(FUNCTIONS["LINFIT"], name="LINNEW", parameters=parameters, body=lambda *given: given[4])
    monkeypatch.setitem(FUNCTIONS, "LINNEW", new)
    excel = jobs.fill(Simulator(installation.write(tmp_path), InProcessDll()))
    excel.put("D1", [[1], [2]])
    excel.put("F1", [[3]] * 50)
    assert excel.app.evaluate("LINNEW([B:B], [A:A], [D:D], [F1:F50], 6, [D:D])") == 6
    assert sent_shapes(excel) == [(13, 1), (13, 1), (2, 1), (50, 1), (13, 1)]
