"""A workbook's own formulas, PivotTables and addresses, through calc, share and report. The data is constructed."""

import numpy as np
import openpyxl
import pytest
from pytest import approx

from tests.workbooks.books import parts, rezip, saved, stored
from xl_linreg.workbooks.calculate import calculate
from xl_linreg.workbooks.data_file import read_data_file
from xl_linreg.workbooks.reading.book import WorkbookFile
from xl_linreg.workbooks.report.analysis import analyse, printed_tables, tidy_file
from xl_linreg.workbooks.sharing.share import share

ADS = [31, 44, 27, 58, 62, 35, 49, 71, 23]
SALES = [690, 815, 640, 1010, 1020, 735, 870, 1175, 560]
SLOPE, INTERCEPT = np.polyfit(ADS, SALES, 1)
# No arithmetic on values would find these, and their labels say nothing.
BELOW = [["a", "=MEDIAN(B2:B10)*2", "=MAX(C2:C10)*1.1"], ["b", 40, '=ROUND(SUMIF(B2:B10,">30",C2:C10)/3,-2)']]


def book_of(cells=(), below=BELOW, across=False):
    book = openpyxl.Workbook()
    book.active.title = "S"
    rows = [["Shop", "Ads", "Sales"], *([f"Shop {at}", *pair] for at, pair in enumerate(zip(ADS, SALES))), *below]
    for row in zip(*rows) if across else rows:
        book.active.append(row)
    for address, content in dict(cells).items():
        book.active[address] = content
    return book


def answer(book, folder, address="H1", sheet="S"):
    return calculate(saved(book, folder)).grid(sheet, address)[0][0]


@pytest.mark.parametrize("ranges", ["C1:C12,B1:B12", "C:C,B:B", '"Sales",B1:C12'])
def test_rows_whose_formulas_summarise_others_are_left_out(ranges, tmp_path):
    assert answer(book_of({"H1": f'=LINSTAT({ranges},"slope")'}), tmp_path) == approx(SLOPE)
    assert answer(book_of({"H1": f'=LINSTAT({ranges},"n","totals=keep")'}), tmp_path) == 11


def test_along_rows(tmp_path):
    book = book_of({"H9": '=LINSTAT(A3:K3,A2:K2,"slope")'}, [["a", 40, "=MAX(B3:J3)*1.1"]], across=True)
    assert answer(book, tmp_path, "H9") == approx(SLOPE)


def test_a_sum_in_a_column_that_is_not_in_use_drops_no_row(tmp_path):
    beside = {"E1": "Other", "E2": 3, "E3": 4, "E4": "=SUM(E2:E3)", "H1": '=LINSTAT("Sales",A1:E10,"n","terms=Ads")'}
    assert answer(book_of(beside, []), tmp_path) == 9


def test_a_shared_prediction_stays_live_on_the_same_model(tmp_path):
    share(saved(book_of({"G1": 50, "H1": "=LINPREDICT(C1:C12,B1:B12,G1)"}), tmp_path), out := tmp_path / "out.xlsx")
    copy = openpyxl.load_workbook(out)
    assert stored(out, "H1") == approx(INTERCEPT + 50 * SLOPE)
    copy["S"]["G1"] = 60
    assert answer(copy, tmp_path) == approx(INTERCEPT + 60 * SLOPE)


def test_a_report_leaves_them_out_whether_printed_or_written(tmp_path):
    tidy = tidy_file(read_data_file(saved(book_of(), tmp_path), "Sales"), "Sales", "terms=Ads")
    assert printed_tables(tidy)["Fit"][2][1] == approx(SLOPE)
    assert [row[-1] for row in analyse(tidy).rows] == SALES


def test_the_same_cells_elsewhere_are_named_by_their_own_address(tmp_path):
    book = book_of({"C4": "TBC", "H1": "=LINFIT(C1:C10,B1:B10)", "H2": "=LINFIT(C21:C30,B21:B30)"}, [])
    for row in book.active["B1:C10"]:
        for cell in row:
            cell.offset(20).value = cell.value
    book.create_sheet("T")["A1"] = "=LINFIT(S!C1:C10,S!B1:B10)"
    found = calculate(saved(book, tmp_path))
    reasons = [found.grid(*place)[0][0] for place in (("S", "I1"), ("S", "I2"), ("T", "B1"))]
    assert [reason.split(" holds")[0] for reason in reasons] == ["Sales in C4", "Sales in C24", "Sales in S!C4"]


def with_pivot(path, ref, items):
    relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    added = {
        "xl/worksheets/_rels/sheet1.xml.rels": (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="r1" Type="{relationships}/pivotTable" Target="../pivotTables/p.xml"/></Relationships>'
        ),
        "xl/pivotTables/p.xml": (
            '<pivotTableDefinition xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
            f'<location ref="{ref}" firstHeaderRow="0" firstDataRow="1" firstDataCol="1"/><rowItems>{items}</rowItems>'
            '<colItems><i><x/></i><i i="1"><x v="1"/></i></colItems></pivotTableDefinition>'
        ),
    }
    return rezip(path, parts(path) | {name: text.encode() for name, text in added.items()})


GROUP, INNER, GRAND = "<i><x/></i>", '<i r="1"><x/></i>', '<i t="grand"><x/></i>'


@pytest.mark.parametrize(
    ("items", "rows"),
    [
        (GROUP + INNER * 2 + GROUP + GROUP + INNER + GRAND, [2, 6, 8]),  # compact, with one group folded
        (("<i><x/><x/></i>" + INNER + '<i t="default"><x/></i>') * 2 + GRAND, [4, 7, 8]),  # tabular
        (GROUP * 7, []),
        (GROUP + GRAND, []),
    ],
)
def test_where_a_pivot_table_has_totals(items, rows, tmp_path):
    book = WorkbookFile.open(with_pivot(saved(book_of(), tmp_path), "A1:C8", items))
    assert [area.ref for area in book.sheets["S"].pivot_totals] == [f"A{row}:C{row}" for row in rows]


def test_a_pivot_tables_total_is_left_out(tmp_path):
    book = book_of({"H1": '=LINSTAT(C1:C11,B1:B11,"slope")'}, [["Gesamt", 40, 700]])
    path = with_pivot(saved(book, tmp_path), "A1:C11", GROUP * 9 + GRAND)
    assert calculate(path).grid("S", "H1") == [(approx(SLOPE),)]
    assert len(analyse(tidy_file(read_data_file(path, "Sales"), "Sales", "terms=Ads")).rows) == 9
