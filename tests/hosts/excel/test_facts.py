"""The add-in tells Python each range's address, formulas and PivotTable totals."""

from pyopenvba.apps.excel import Range
from pyopenvba.interpreter import VBAInt
from pyopenvba.interpreter._objects import MemberSpec
from pytest import approx

from tests.hosts.excel.simulator import Recorder
from tests.hosts.excel.test_ribbon import analyse
from xl_linreg.errors import VALUE

LINE = [["Hours", "Cost"], [1, 12], [2, 14], [3, 16], [4, 18], [5, 20]]
SLOPE = '=LINSTAT(D11:D17,C11:C17,"slope")'


class Fake(Recorder):
    """An object that the interpreter lacks. Its members' names are checked against Excel's object model."""

    def __init__(self, type_name, **members):
        super().__init__(type_name)
        self.members = members

    def vba_get(self, name, args=(), named=None):
        self._check(name)
        return self.members[name]


def test_a_row_is_left_out_for_its_formula_and_comes_back_as_a_typed_number(excel):
    excel.put("C11", [*LINE, [3, 0]])
    excel.range("D17").vba_set("Formula", "=MAX(D12:D16)*1.1")
    assert excel.enter(SLOPE, "H1") == [[approx(2)]]
    assert excel.enter('=LINSTAT(D11:D17,C11:C17,"n","totals=keep")', "H2") == [[6]]
    excel.put("D17", [[20 * 1.1]])
    assert excel.enter('=LINSTAT(D11:D17,C11:C17,"n")', "H3") == [[6]]


def test_the_same_cells_elsewhere_are_named_by_their_own_address(excel):
    for corner, cells, named in (("C11", "C11:D17", "D17"), ("F31", "F31:G37", "G37")):
        excel.put(corner, [*LINE, [6, "TBC"]])
        assert excel.enter(f'=LINFIT("Cost",{cells})', "K1")[0][1].startswith(f"Cost in {named} holds")


def test_a_pivot_tables_subtotal_and_total_are_left_out_but_not_a_folded_group(excel, monkeypatch):
    depths = {12: 1, 13: 2, 14: 2, 15: 2, 16: 1, 17: 0}  # row 12 heads the next three, and row 16 is folded

    def pivot_cell(cell):
        row = int(cell.vba_get("Row"))
        labels = Fake("PivotItemList", Count=VBAInt(depths[row], "Long"), Item=Fake("PivotItem", ShowDetail=row < 16))
        return Fake("PivotCell", RowItems=labels, ColumnItems=Fake("PivotItemList", Count=VBAInt(0, "Long")))

    monkeypatch.setitem(Range._vba_members, "pivotcell", MemberSpec("PivotCell", "property", pivot_cell))
    excel.put("C11", [LINE[0], [3, 40], *LINE[2:], [2, 7]])
    pivot = Fake("PivotTable", TableRange1=excel.range("B11:D17"), DataBodyRange=excel.range("C12:D17"))
    excel.range("A1").sheet.pivots = [pivot]
    assert excel.enter(SLOPE, "H1") == [[approx(2)]]
    assert excel.enter('=LINSTAT(D11:D17,C11:C17,"n")', "H2") == [[4]]


def test_analyse_table_goes_by_the_formulas_and_counts_hidden_rows(excel):
    excel.put("C11", [*LINE, [6, 23], [3, 0]])
    excel.range("D18").vba_set("Formula", "=MAX(D12:D17)*1.1")
    excel.range("13:14").vba_set("Hidden", True)
    analyse(excel, "C12")
    assert "used like the others: 2." in excel.get("Regression!A2")[0][0]
    assert excel.get("Summary!A2")[0][0].startswith("Based on 6 rows")


def test_a_label_beside_the_ranges_puts_its_row_in_doubt(excel):
    rows = [*LINE, [3, 17]]
    excel.put("C11", rows)
    excel.put("C21", list(map(list, zip(*rows))))
    for label, expected in (("Total", VALUE), ("Job F", 6)):
        names = ["Job", "Job A", "Job B", "Job C", "Job D", "Job E", label]
        excel.put("B11", [[name] for name in names])
        excel.put("C20", [names])
        assert excel.enter('=LINSTAT(D11:D17,C11:C17,"n")', "K1") == [[expected]]
        assert excel.enter('=LINSTAT(C22:I22,C21:I21,"n")', "K2") == [[expected]]


def test_a_summary_is_seen_through_a_calculated_argument(excel):
    excel.put("C11", [*LINE, [3, 0]])
    excel.range("D17").vba_set("Formula", "=MAX(D12:D16)*1.1")
    assert excel.enter('=LINSTAT(D12:D17/2,C12:C17,"slope")', "H1") == [[approx(1)]]


def test_a_typed_case_may_follow_a_lag_but_a_calculated_one_could_be_filled_down(excel):
    excel.put("C11", LINE)
    excel.put("F1", [["Hours"], [9]])
    formula = '=INDEX(LINPREDICT(D11:D16,C11:C16,{},"terms=lag(Hours)"),2,1)'
    assert excel.enter(formula.format('{"Hours";9}'), "K1") == [[approx(22)]]
    assert excel.enter(formula.format('F1:F2&""'), "K2") != [[approx(22)]]
