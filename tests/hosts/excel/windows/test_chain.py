"""The installed add-in's VBA, through xlwings' real DLL and COM server."""

import pytest

from tests.cases import every_case
from tests.hosts.excel import com, jobs
from tests.hosts.excel.real_dll import RealDll
from tests.hosts.excel.simulator import Simulator
from tests.hosts.excel.windows.users import User
from xl_linreg import CellError, call

pytestmark = pytest.mark.application


@pytest.fixture(scope="module")
def excel(tmp_path_factory):
    """One for all of these tests, as a user has one server for all of their formulas."""
    user, dll = User(tmp_path_factory.mktemp("user")), RealDll()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("APPDATA", user.folders["APPDATA"])
        output = user.run("install", "excel").stdout
        assert "ok      Call through the DLL" in output, output
        yield Simulator(user.addin, dll)
    dll.stop()


@pytest.fixture(autouse=True)
def _empty_workbook(excel):
    excel.new_workbook()


@every_case
def test_common_case(excel, case):
    case.check(excel.call(case.function, *case.arguments))


@pytest.mark.parametrize("code", ["#DIV/0!", "#NAME?", "#SPILL!", "#CALC!"])
def test_an_error_cell_is_never_read_as_a_number(excel, code):
    assert excel.call("RSQUARED", [[1], [2], [CellError(code)], [5]], [[1], [2], [3], [4]]) == [[CellError(code)]]


def test_text_in_any_script_comes_back_whole(excel):
    heading = 'Часы "時間" 😀'
    assert excel.call("LINFIT", jobs.COST, ((heading,), *jobs.HOURS[1:]))[2][0] == heading


def test_a_packed_range_gives_the_answer_of_its_cells(excel):
    y = [["y"], *([float(row * row % 97)] for row in range(1700))]
    x = [["a", "b", "c"], *([row / 7, "NS"[row % 2], float(row % 13)] for row in range(1700))]
    x[5][0], x[9][2] = None, CellError("#N/A")
    table = excel.call("LINFIT", y, x)
    assert isinstance(excel.calls[-1][1][1], tuple)
    assert [row[:2] for row in table[1:]] == [[row[0], pytest.approx(row[1])] for row in call("LINFIT", y, x)[1:]]


def test_seventy_thousand_rows_cross_both_ways(excel):
    """Sent without the VBA, which the interpreter would take minutes to run on so many."""
    excel.call("RSQUARED", jobs.COST, jobs.HOURS)
    server = com.activate(excel.dll.path, excel.starts[-1], com.FIND)
    x = [[float(row)] for row in range(70_000)]
    request = ("LINPREDICT", ([[2 * row + 1] for [row] in x], x, x), (False,))
    predicted = server.call("xl_linreg.hosts.excel.services", "calculate", request)
    assert (len(predicted), predicted[-1]) == (70_000, [pytest.approx(139_999)])


def test_explain_error_gives_the_reason(excel):
    jobs.fill(excel).put("B7", [["TBC"]])
    excel.enter("=RSQUARED(B1:B13,A1:A13)", "D1")
    excel.select("D1")
    assert '"TBC"' in excel.click("ExplainError")


def test_analyse_table_draws_the_layout_that_python_sends(excel):
    jobs.fill(excel).select("A5")
    excel.app.answer_dialogs("Cost")
    excel.click("Ask", "analyse")
    assert dict(excel.get("A1:B20"))["Verdict"].startswith("OK")
    excel.app.sheet("Regression").sheet.vba_get("Activate")
    assert excel.get("C7")[2][:2] == ["Hours", pytest.approx(51577 / 526)]


def test_a_question_goes_through_its_prompts_to_a_formula(excel):
    jobs.fill(excel).select("A5")
    excel.app.answer_dialogs("Cost", "4.5", 7)  # No, beside the table
    assert "453.9" in excel.click("Ask", "predict")
    assert excel.get("D1")[1][0] == jobs.cost_of(4.5)


def test_an_example_opens(excel):
    assert excel.click("OpenExample", "repair_company") is None
    assert "repair_company" in excel.app.workbook.name


def test_a_totals_row_behind_calculated_ranges_is_left_out_or_refused(excel):
    jobs.make_table(jobs.fill(excel), totals=True)
    excel.put("A14", [[12, 300]])
    assert excel.enter("=LINPREDICT(B2:B14+0,A2:A14+0,4.5)", "F1") == [[jobs.cost_of(4.5)]]
    assert excel.enter("=LINPREDICT(B2:B13+0,A2:A13+0,4.5)", "F2") == [[jobs.cost_of(4.5)]]
    assert "totals row" in excel.enter("=LINFIT(SORT(B2:B14))", "F3")[0][1]
