from datetime import date

import openpyxl
import pytest

from tests.workbooks.books import parts, schema_errors, writing
from tests.workbooks.generated import chart_series, sheets
from xl_linreg import CellError, InputError
from xl_linreg.presentation.charts import Chart, Series
from xl_linreg.presentation.plan import FormulaText
from xl_linreg.presentation.styles import NUMBER, TEXT, style_for_data, style_for_estimates, width_for
from xl_linreg.workbooks.calculate import calculate

AWKWARD = ["=1+1", "{=A1}", "+A1", "@SUM(A1)", "https://example.com", "<r><t>x</t></r>", "007", "#N/A"]


def test_text_stays_text(tmp_path):
    with writing(tmp_path / "out.xlsx") as book:
        book.sheet("S", "Title", "", [20]).rows([TEXT], [[text] for text in AWKWARD])
    cells = [cell for (cell,) in openpyxl.load_workbook(tmp_path / "out.xlsx")["S"].iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(text, "s", None) for text in AWKWARD]


def test_long_rows_hold_every_kind_of_cell_and_formulas_read_them(tmp_path):
    cells = [
        *AWKWARD,
        " a<b> & _x0041_\x07 ",
        True,
        None,
        1e-300,
        date(2026, 3, 1),
        date(1898, 1, 31),
        CellError("#REF!"),
    ]
    with writing(tmp_path / "out.xlsx") as book:
        sheet = book.sheet("S", "Title", "", [20, 20])
        sheet.column_styles = [TEXT, NUMBER]
        sheet.rows(sheet.column_styles, [[FormulaText("=SUM(B3:B99)"), 0]])
        sheet.long_rows = [[cell, 0.5] for cell in cells]
    stored = [*AWKWARD, " a<b> & _x0041_\x07 ", True, None, 1e-300, 46082, "1898-01-31", "#REF!"]
    found = calculate(tmp_path / "out.xlsx").grid("S", f"A2:A{len(cells) + 2}")
    assert [cell for (cell,) in found] == [len(cells) / 2, *stored]
    assert schema_errors(tmp_path / "out.xlsx") == []


def test_a_chart_holds_calculated_points_and_its_labels_are_never_references(tmp_path):
    with writing(tmp_path / "out.xlsx") as book:
        sheet = book.sheet("Two words", "Title", "", [40, 40])
        table = sheet.rows(
            [NUMBER] * 2, [[1, FormulaText("=A2*3")], [2, FormulaText("=NA()")], [4, FormulaText("=A4*3")]]
        )
        sheet.chart(Chart("T", "=About!A1", "About!A1", [Series("S", table.column(0), table.column(1))]))
    assert chart_series(tmp_path / "out.xlsx") == {("T", "S"): [(1, 3), (4, 12)]}
    assert parts(tmp_path / "out.xlsx")["xl/charts/chart1.xml"].count(b"<c:f>") == 2


def test_a_chart_takes_labels_with_control_characters(tmp_path):
    with writing(tmp_path / "out.xlsx") as book:
        sheet = book.sheet("S", "Title", "", [40, 40])
        table = sheet.rows([NUMBER] * 2, [[1, 3]])
        sheet.chart(Chart("a\x07b", "\x0b", "\uffff", [Series("c\x1bd", table.column(0), table.column(1))]))
    assert chart_series(tmp_path / "out.xlsx") == {("a b", "c d"): [(1, 3)]}


def test_inputs_have_a_named_style_and_results_are_stored(tmp_path):
    with writing(tmp_path / "out.xlsx") as book:
        sheet = book.sheet("S", "Title", "", [20, 20])
        sheet.field("Hours", 4, NUMBER.playing("input"), "Hours")
        sheet.field("Twice", FormulaText("=2*Hours"), NUMBER)
    written = openpyxl.load_workbook(tmp_path / "out.xlsx")["S"]
    assert [written["B2"].style, written["B3"].style] == ["Input", "Normal"]
    assert sheets(tmp_path / "out.xlsx")["S"][2] == ["Twice", 8]
    assert b"fullCalcOnLoad" not in parts(tmp_path / "out.xlsx")["xl/workbook.xml"]


def test_a_formula_with_no_result_is_never_shipped_and_the_old_file_stays(tmp_path):
    path = tmp_path / "out.xlsx"
    path.write_text("old")
    with pytest.raises(RuntimeError, match="S!B2"), writing(path) as book:
        book.sheet("S", "Title", "", [20, 20]).field("Odd", FormulaText("=MYSTERY(1)"), NUMBER)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_failed_function_is_never_shipped(tmp_path):
    with pytest.raises(InputError, match=r"S!A2 gives #VALUE!.*no option"), writing(tmp_path / "out.xlsx") as book:
        book.sheet("S", "Title", "", [20]).spill('=LINFIT({2;4;7}, {1;2;3}, "colour=red")', [TEXT], rows=2)
    assert not list(tmp_path.iterdir())


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Could not write .*nowhere"), writing(tmp_path / "nowhere" / "out.xlsx"):
        pass


@pytest.mark.parametrize(
    ("values", "number_format"),
    [
        ([12.6, -98.1], "#,##0.00"),
        ([500.0, 0.00123], "#,##0.00000"),
        ([3.0, 1e-9], "0.000E+00"),
        ([2e10], "#,##0"),
        ([1e14], "0.000E+00"),
    ],
)
def test_an_estimate_never_shows_as_zero(values, number_format):
    assert style_for_estimates(values).number_format == number_format


@pytest.mark.parametrize(
    ("values", "number_format"), [([2024.0], "0"), ([1.5, 2.25], "#,##0.00"), ([1 / 3], "General"), ([1e20], "General")]
)
def test_data_keeps_its_decimals(values, number_format):
    assert style_for_data(values).number_format == number_format


def test_a_column_is_wider_than_its_longest_number():
    assert width_for(style_for_data([1.25]), 1234567.25) > len("-1,234,567.25")
