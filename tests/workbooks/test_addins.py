"""Writing a workbook for each add-in, and moving it from one to another."""

import re
from pathlib import PureWindowsPath

import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName
from pytest import approx
from typer.testing import CliRunner

from tests.workbooks.books import DATA, R_SQUARED, jobs_book, parts, patch, saved, schema_errors, stored, written
from xl_linreg.cli import app
from xl_linreg.workbooks.addins import ADDIN_ID, AddinKind
from xl_linreg.workbooks.calculate import calculate, store_results
from xl_linreg.workbooks.sharing.share import share

INSTALLED = PureWindowsPath(r"C:\Users\Ada King\AppData\Roaming\Microsoft\Excel\XLSTART\xl-linreg.xlam")
RECORD = "xl/webextensions/webextension1.xml"
PREFIXES = {AddinKind.EXCEL: "[1]!", AddinKind.WEB: "_xldudf_", AddinKind.LIBREOFFICE: ""}


@pytest.fixture
def book(tmp_path):
    book = jobs_book({"D1": f"=RSQUARED({DATA})", "D2": "=Fit*2"})
    book.defined_names["Fit"] = DefinedName("Fit", attr_text="RSQUARED(S!$B:$B,S!$A:$A)")
    return saved(book, tmp_path)


def rewritten(path, addin):
    store_results(path, path, addin)
    return path


def folders(path):
    return {name.split("/")[1] for name in parts(path) if name.startswith(("xl/webextensions", "xl/externalLinks"))}


@pytest.mark.parametrize("first", AddinKind)
@pytest.mark.parametrize("last", AddinKind)
def test_a_workbook_moves_between_addins(book, first, last):
    rewritten(rewritten(book, first), last)
    assert written(book, "D1") == f"={PREFIXES[last]}RSQUARED({DATA})"
    assert f">{PREFIXES[last]}RSQUARED(S!".encode() in parts(book)["xl/workbook.xml"]
    assert folders(book) == {AddinKind.EXCEL: {"externalLinks"}, AddinKind.WEB: {"webextensions"}}.get(last, set())
    assert calculate(book).grid("S", "D1:D2") == [(approx(R_SQUARED),), (approx(2 * R_SQUARED),)]


def test_the_web_addins_record(book):
    before = schema_errors(book)
    first = rewritten(book, AddinKind.WEB).read_bytes()
    record = parts(book)[RECORD].decode()
    assert f'id="{ADDIN_ID}"' in record and "containsCustomFunctions" in record and ">_xldudf_RSQUARED<" in record
    assert schema_errors(book) == before
    assert rewritten(book, AddinKind.WEB).read_bytes() == rewritten(book, INSTALLED).read_bytes() == first


def test_share_leaves_no_trace_of_the_web_addin(book, tmp_path):
    share(rewritten(book, AddinKind.WEB), out := tmp_path / "out.xlsx")
    assert stored(out, "D1") == approx(R_SQUARED)
    assert not re.search(b"xldudf|webextension", b"".join([*parts(out).values(), *map(str.encode, parts(out))]))


def test_another_web_addin_keeps_its_functions_and_its_record(book, tmp_path):
    patch(patch(rewritten(book, AddinKind.WEB), ADDIN_ID, "other", RECORD), "_xldudf_", "_xldudf_ACME_", RECORD)
    theirs = parts(book)[RECORD]
    patch(book, "<f>Fit\\*2</f><v>[^<]*</v>", f"<f>_xldudf_ACME_RSQUARED({DATA})</f>")
    assert [formula.cell.ref for formula in store_results(book, book, AddinKind.WEB).skipped] == ["D2"]
    assert ADDIN_ID.encode() in parts(book)["xl/webextensions/webextension2.xml"]
    share(book, out := tmp_path / "out.xlsx")
    assert parts(out)[RECORD] == theirs and ADDIN_ID.encode() not in b"".join(parts(out).values())
    assert parts(out)["xl/webextensions/taskpanes.xml"].count(b":webextensionref") == 1


def test_an_addin_outside_xlstart_is_linked_by_its_path(book):
    [link] = openpyxl.load_workbook(rewritten(book, PureWindowsPath(r"D:\Our tools\xl-linreg.xlam")))._external_links
    assert link.file_link.Target == r"file:///D:\Our%20tools\xl-linreg.xlam"


def test_a_generated_workbook_is_written_for_the_web_and_is_not_recalculated_on_opening(tmp_path):
    path = tmp_path / "quote.xlsx"
    assert CliRunner().invoke(app, ["template", "repair_company", "-o", str(path), "--for", "web"]).exit_code == 0
    assert written(path, "B4", "Quote").startswith("=_xldudf_LINPREDICT(")
    assert b'<calcPr calcId="191029"/>' in parts(path)["xl/workbook.xml"]
