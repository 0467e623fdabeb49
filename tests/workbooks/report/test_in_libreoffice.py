"""Generated reports, calculated again by a real LibreOffice."""

from datetime import date
from itertools import chain

import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from openpyxl.utils.datetime import to_excel
from pytest import approx

from tests.hosts.libreoffice import driver
from tests.hosts.libreoffice.conftest import calc, new_profile  # noqa: F401
from tests.workbooks.books import SLOPE, quote
from tests.workbooks.generated import assert_same_cells, beside, sheets
from tests.workbooks.report.exports import GERMAN, jobs, reported, sales_in_runs, with_totals
from xl_linreg.errors import CellError
from xl_linreg.workbooks.sharing.share import share

pytestmark = pytest.mark.application


def assert_recalculates(book, path):
    book.recalculate()
    assert_same_cells(sheets(path), lambda sheet, address: book.read(f"{sheet}!{address}"))


@pytest.mark.parametrize("terms", ["Hours", "Hours + Type", "trend(Date) + quarter(Date)"])
def test_a_report_recalculates_to_its_stored_values(terms, calc, tmp_path):  # noqa: F811
    path = reported(tmp_path, with_totals(jobs()), options=f"terms={terms}")
    with calc.open(path) as book:
        assert_recalculates(book, path)


def test_a_forecast_of_groups_recalculates_and_follows_a_new_month(calc, tmp_path):  # noqa: F811
    table = sales_in_runs()[:36].merge(pd.DataFrame({"Shop": ["North", "South"]}), "cross")
    path = reported(tmp_path, table.to_csv(index=False), "Sales")
    with calc.open(path) as book:
        assert_recalculates(book, path)
        book.write("Data!A76", [[to_excel(date(2018, 1, 1)), 570, shop] for shop in ("North", "South")])
        assert beside(book.read("Summary!A1:B9"), "The forecast")[0].startswith("From 2018-02 to 2019-01")


def test_a_logistic_summary_recalculates_and_follows_its_options(calc, tmp_path):  # noqa: F811
    table = jobs(90)[["Type", "Hours"]].assign(Late=["Yes", "No", "No", "Yes", "No"] * 18)
    path = reported(tmp_path, table.to_csv(index=False), "Late")
    with calc.open(path) as book:
        assert_recalculates(book, path)
        book.write("Coefficients!A4", [["method=logistic; terms=Huors"]])
        [verdict] = beside(book.read("Summary!A1:B20"), "Verdict")
        assert verdict.startswith("Problem: ") and "Huors" in verdict


def test_errors_in_the_export_do_not_stop_the_formulas(calc, tmp_path):  # noqa: F811
    table = jobs().astype({"Job": object, "Type": object})
    table.loc[4, "Job"], table.loc[5, "Type"] = "#REF!", "#N/A"
    path = reported(tmp_path, table.to_csv(index=False, na_rep="#N/A"), options="terms=Hours + Type")
    with calc.open(path) as book:
        assert_recalculates(book, path)
        assert [book.value("Data!A8"), book.value("Data!C9")] == ["#REF!", "#N/A"]
        assert book.read("Coefficients!A10:B10") == [[28, 2]]


def test_new_rows_and_new_cases_are_picked_up(calc, tmp_path):  # noqa: F811
    table = jobs()[["Hours", "Cost"]]
    with calc.open(reported(tmp_path, table.to_csv(index=False))) as book:
        book.write("Data!A34", [[12, 1500]])
        book.write("Predict!A24", [[6]])
        table.loc[30] = 12, 1500
        assert book.value("Predict!B24") == approx(smf.ols("Cost ~ Hours", table).fit().params @ [1, 6])
        assert book.value("Charts!A2") == "The charts draw 29 of the 30 rows in the fit."


def test_page_one_and_its_charts_need_no_extension(new_profile, tmp_path):  # noqa: F811
    path = reported(tmp_path, sales_in_runs().to_csv(index=False), "Sales")
    stored = openpyxl.load_workbook(path, data_only=True)
    drawn = [chart.series for chart in stored["Summary"]._charts]
    sources = [part for series in chain(*drawn) for part in (series.cat, series.val, series.xVal, series.yVal) if part]
    with driver.Calc(new_profile()) as bare, bare.open(path) as book:
        assert_same_cells({"Summary": sheets(path)["Summary"]}, lambda sheet, cells: book.read(f"{sheet}!{cells}"))
        assert len(sources) == 8
        for source in sources:
            cells = (source.numRef or source.strRef).f.split("!")[1].replace("$", "")
            wanted = [cell.value or "" for [cell] in stored["Chart data"][cells]]
            found = [
                str(cell) if isinstance(cell, CellError) else cell or "" for [cell] in book.read(f"Chart data!{cells}")
            ]
            assert found == approx([to_excel(each) if isinstance(each, date) else each for each in wanted])


def test_a_shared_german_report_needs_no_extension(new_profile, tmp_path):  # noqa: F811
    shared = tmp_path / "shared.xlsx"
    share(reported(tmp_path, GERMAN, "Kosten in €"), shared)
    with driver.Calc(new_profile()) as bare, bare.open(shared) as book:
        assert_recalculates(book, shared)
        assert beside(book.read("Coefficients!A1:B30"), "Stunden") == [approx(SLOPE)]
        book.write("Predict!A6", [[4.5]])
        assert book.value("Predict!B6") == approx(quote(4.5))
