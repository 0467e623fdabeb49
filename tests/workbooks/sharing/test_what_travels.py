"""What a shared copy holds besides its results."""

import openpyxl
import pytest
from openpyxl.comments import Comment
from typer.testing import CliRunner

from tests.workbooks.books import DATA, JOBS, jobs_book, parts, patch, saved, schema_errors
from tests.workbooks.generated import assert_same_cells, sheets, text_of
from tests.workbooks.test_released import RELEASED
from xl_linreg.cli import app
from xl_linreg.workbooks.calculate import calculate
from xl_linreg.workbooks.sharing.share import share

DATA_SHEET = "xl/worksheets/sheet8.xml"


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.exception
    return result.output


def everything(path):
    return b"".join(parts(path).values()).decode()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    rows = [f"Customer{n}X,{hours},{987650 + 7 * n % 12},{cost}" for n, (hours, cost) in enumerate(JOBS[1:])]
    (folder / "payroll_secret.csv").write_text("\n".join(["Name,Hours,Account,Cost", *rows]))
    run("report", folder / "payroll_secret.csv", "--y", "Cost", "--options", "terms=Hours", "-o", folder / "r.xlsx")
    return folder / "r.xlsx"


def test_a_shared_report_holds_only_the_models_columns_and_not_the_files_name(report, tmp_path):
    assert all(secret in everything(report) for secret in ("Customer3X", "<v>987651", "payroll_secret"))
    said = run("share", report, "-o", out := tmp_path / "out.xlsx")
    assert "Name and Account" in said and "--keep-columns" in said
    assert not [secret for secret in ("Customer", "<v>98765", "payroll", "Account") if secret in everything(out)]
    copy = sheets(out)
    assert [row[:4] for row in copy["Data"][2:15]] == [["", hours, "", cost] for hours, cost in JOBS]
    assert schema_errors(out) == []
    assert_same_cells(copy, calculate(patch(out, "<calcPr ", '<calcPr fullCalcOnLoad="1" ', "xl/workbook.xml")).grid)


def test_keep_columns_keeps_them_and_says_so(report, tmp_path):
    said = run("share", report, "-o", out := tmp_path / "out.xlsx", "--keep-columns")
    assert "Columns that the model does not use: Name and Account" in said
    assert "Customer3X" in everything(out) and "payroll" not in everything(out)


def test_a_column_that_the_users_own_formula_reads_stays(report, tmp_path):
    (edited := tmp_path / "edited.xlsx").write_bytes(report.read_bytes())
    patch(edited, "</sheetData>", '<row r="2000"><c r="H2000"><f>MAX(C4:C15)</f></c></row></sheetData>', DATA_SHEET)
    spare = share(edited, tmp_path / "out.xlsx").spare_columns
    assert (spare.removed, spare.kept) == (["Name"], ["Account"])


def test_the_model_is_the_one_in_the_report_today(report, tmp_path):
    (edited := tmp_path / "edited.xlsx").write_bytes(report.read_bytes())
    patch(edited, "terms=Hours<", "terms=Hours + Account<", "xl/sharedStrings.xml")
    patch(edited, r"<f [^>]*>LINPREDICT\([^<]*</f>", "", "xl/worksheets/sheet6.xml")  # its cases have no Account
    patch(edited, r"<f [^>]*>LINPREDICT\([^<]*</f>", "", "xl/worksheets/sheet10.xml")
    assert share(edited, tmp_path / "out.xlsx").spare_columns.removed == ["Name"]


def test_a_report_of_0_1_0_is_trimmed_too(tmp_path):
    share(RELEASED / "0.1.0" / "report.xlsx", out := tmp_path / "out.xlsx")
    assert "J101" not in everything(out) and "jobs.csv" not in everything(out)


def test_any_other_workbook_keeps_its_cells_and_what_is_unseen_is_listed(tmp_path):
    book = jobs_book({"C2": "Ada", "D1": f"=RSQUARED({DATA})"})
    book.create_sheet("Pay rates").sheet_state = "hidden"
    book.create_sheet("Keys").sheet_state = "veryHidden"
    book["S"]["B3"].comment = Comment("He overcharged.", "Bob")
    book["S"].column_dimensions["C"].hidden = True
    book.properties.creator = "Ada King"
    macros = (
        '<Relationship Id="m" Type="http://schemas.microsoft.com/office/2006/relationships/vbaProject" Target="v"/>'
    )
    source = patch(saved(book, tmp_path, "in.xlsm"), "(?=</Relationships>)", macros, "xl/_rels/workbook.xml.rels")
    said = run("share", source, "-o", out := tmp_path / "out.xlsm")
    assert said.partition("should not have:\n")[2].splitlines() == [
        "  Hidden sheets: 'Pay rates' and Keys",
        "  Hidden columns, on: S",
        "  Comments, in: S!B3",
        "  Macros: VBA",
        "  Names in the file's properties: Ada King",
    ]
    assert openpyxl.load_workbook(out)["S"]["C2"].value == "Ada"


@pytest.mark.parametrize(
    ("options", "removed"),
    [
        ("terms=Hours; se=cluster(Shop)", ["Name", "Day", "Shop"]),
        ("terms=Hours + Shop; se=cluster(Shop)", ["Name", "Day"]),
        ("terms=Hours + lag(Cost)", ["Name", "Shop"]),
    ],
)
def test_the_dates_of_a_lag_stay_but_not_an_id_that_only_marks_clusters(tmp_path, options, removed):
    rows = [f"P{n},2026-03-{n + 10},{'ABCD'[n % 4]},{hours},{cost}" for n, (hours, cost) in enumerate(JOBS[1:])]
    (tmp_path / "d.csv").write_text("\n".join(["Name,Day,Shop,Hours,Cost", *rows]))
    run("report", tmp_path / "d.csv", "--y", "Cost", "--options", options, "-o", tmp_path / "r.xlsx")
    spare = share(tmp_path / "r.xlsx", tmp_path / "s.xlsx").spare_columns
    assert (spare.removed, spare.kept) == (removed, [])


@pytest.mark.parametrize("options", ["terms=-name -[Account no]; level=90%", "level=90%"])
def test_the_headings_of_emptied_columns_stay_in_no_option_or_remark(options, tmp_path):
    rows = [f"Customer{n}X,{hours},A{987650 + n},{cost}" for n, (hours, cost) in enumerate(JOBS[1:])]
    (tmp_path / "in.csv").write_text("\n".join(["Name,Hours,Account no,Cost", *rows]))
    run("report", tmp_path / "in.csv", "--y", "Cost", "--options", options, "-o", report := tmp_path / "r.xlsx")
    assert "Account" in text_of(sheets(report)["Coefficients"])
    run("share", report, "-o", out := tmp_path / "out.xlsx")
    assert "Account" not in everything(out) and "-name" not in everything(out).lower()
    copy = sheets(out)
    assert_same_cells(copy, calculate(patch(out, "<calcPr ", '<calcPr fullCalcOnLoad="1" ', "xl/workbook.xml")).grid)


def test_rows_that_a_filter_hid_are_counted_by_report_and_again_by_share(tmp_path):
    book = jobs_book()
    for row in (3, 4, 40):
        book.active.row_dimensions[row].hidden = True
    notice = "Rows that were hidden in the file, as by a filter, and are in the data here: 2."
    said = run("report", saved(book, tmp_path), "--y", "Cost", "-o", tmp_path / "r.xlsx")
    assert notice in said and "Rows used: 12." in said
    assert notice in run("share", tmp_path / "r.xlsx", "-o", tmp_path / "out.xlsx")
