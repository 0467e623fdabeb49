"""Ordinary formulas. libreoffice_answers.json holds LibreOffice 25.2's answers; an array formula's is a grid."""

import json
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

from tests.workbooks.books import saved
from xl_linreg import CellError
from xl_linreg.a1.addresses import Area
from xl_linreg.errors import NA, NUM, VALUE
from xl_linreg.workbooks.calculate import calculate
from xl_linreg.workbooks.calculating.builtin.signatures import PARAMETERS

DATA = [
    ["Hours", "Cost", "Type", "Mixed", "Date", "Full", "Other"],
    [1, 119.75, "Boiler", 1, 45292, 1.5, 3, "=1/0"],
    [2, 200.75, "pump", "5", 45322, 2.25, 1, '=""'],
    [None, 230.25, "Boiler", True, 45351, 4, 4, 3],
    [2.5, None, "Fan", None, 45382, 4, 1.5],
    [4, 400, "Pump", "x", 45412, 7.5, 9],
    [5, 500, None, -2.5, 45657, 11, 2.6],
    [6.5, 658, "boiler", 0, 45658, 12, 5],
]
ANSWERS = json.loads(
    Path(__file__).with_name("libreoffice_answers.json").read_text(encoding="utf-8"),
    object_hook=lambda item: CellError(item["error"]),
)
# Where LibreOffice differs from Excel or lacks the function. Worked by hand from Excel's documented rules.
BY_EXCELS_RULES = [
    ("SUM(D2:D8)", -1.5),
    ("COUNT(D2:D8)", 3.0),
    ('SUM(D3,"5",TRUE)', 6.0),
    ("SUMPRODUCT(D2:D8,F2:F8)", -26.0),
    ("COUNTIF(D2:D8,5)", 1.0),
    ('COUNTIF(D2:D8,"*")', 2.0),
    ("SUMXMY2(A2:A5,G2:G5)", 6.0),
    ("SQRT(-1)", NUM),
    ("POWER(0,0)", NUM),
    ("POWER(0,-1)", CellError("#DIV/0!")),
    ("LN(A4)", NUM),
    ("WEEKNUM(E7)", 53.0),
    ("YEAR(DATE(24,1,1))", 1924.0),
    ('"x"&1E+20&-1/3', "x1E+20-0.333333333333333"),
    ('MIN(IF(C2:C8="Boiler",A2:A8))', [[0.0]]),
    ("A2:A3+A2:A4", [[2.0], [4.0], [NA]]),
    ("_xlfn.HSTACK(F2:F3,C2:C3)", [[1.5, "Boiler"], [2.25, "pump"]]),
    ("_xlfn.VSTACK(F2:G2,F5:G5)", [[1.5, 3.0], [4.0, 1.5]]),
    ("_xlfn.TAKE(F2:G3,,1)", [[1.5], [2.25]]),
    ("_xlfn.TAKE(F2:G3,-9,-1)", [[3.0], [1.0]]),
    ("_xlfn.DROP(F2:G3,1,1)", [[1.0]]),
    ("_xlfn.CHOOSECOLS(F2:G3,2)", [[3.0], [1.0]]),
    ("_xlfn.CHOOSEROWS(F2:G8,-1)", [[12.0, 5.0]]),
    ('_xlfn.UNIQUE({1;"1";TRUE;1})', [[1.0], ["1"], [True]]),
    ("_xlfn.SINGLE(A2:A8)+@F2:F8", 4.25),
    ('REPT("a",20000)&REPT("b",20000)', VALUE),
    ("A5:A8+1", VALUE),
    ("MODE({2,2,1,1,3})", 2.0),
    ("_xlfn.MODE.SNGL(G2:G8)", NA),
    ('COUNTIF(A1:H8,">"&A4)', 0.0),
    ('COUNTIF(H1:H8,"#DIV/0!")', 1.0),
    ('IRR({-100,"x",110})', 0.1),
    ("IRR({-2,1})", -0.5),
    ("IRR({-2,1},-1)", VALUE),
    ("IRR({2,1})", NUM),
    ("_xlfn.F.DIST(1,2.4,2.9,TRUE)", 0.5),  # with 2 and 2 degrees of freedom, the distribution is x / (1 + x)
    ("_xlfn.F.DIST(1,2.4,2.9,FALSE)", 0.25),
    ("LOG(10,1)", CellError("#DIV/0!")),
    ("MROUND(D4,2)", VALUE),
    ("EOMONTH(E2,D4)", VALUE),
    ('AVERAGE(1,"one")', VALUE),
    ('SMALL("one",1)', VALUE),
    ('AND("TRUE","")', True),
    ('SEARCH("~d","My dear")', 4.0),
    ('_xlfn.XLOOKUP(10,{2,TRUE,"a"},{1,2,3},,1)', 3.0),
    ("AND(TODAY()>45000,NOW()-TODAY()<1)", True),
]


def workbook(formulas, folder):
    """The data, and each formula in columns of its own. An ordinary formula stands in row 3."""
    book, areas = openpyxl.Workbook(), []
    sheet = book.active
    sheet.title = "D"
    for row in DATA:
        sheet.append(row)
    for number, (formula, answer) in enumerate(formulas):
        cell = Area("D", 3, 11 + 4 * number, 3, 11 + 4 * number)
        is_array = isinstance(answer, list)
        areas.append(cell.part(0, 0, len(answer), len(answer[0])) if is_array else cell)
        sheet[cell.ref] = ArrayFormula(areas[-1].ref, f"={formula}") if is_array else f"={formula}"
    return saved(book, folder), areas


def disagreements(formulas, grids):
    def agrees(found, wanted):
        close = pytest.approx(wanted, rel=1e-9, abs=0) if isinstance(wanted, float) else wanted
        return type(found) is type(wanted) and found == close

    def flat(grid):
        return [cell for row in grid for cell in row] if isinstance(grid, list) else [grid]

    return [
        (formula, grid, answer)
        for (formula, answer), grid in zip(formulas, grids, strict=True)
        if not all(map(agrees, flat(grid), flat(answer)))
    ]


@pytest.mark.parametrize("formulas", [ANSWERS, BY_EXCELS_RULES], ids=["libreoffice", "excels-rules"])
def test_answers(formulas, tmp_path):
    path, areas = workbook(formulas, tmp_path)
    calculation = calculate(path)
    assert disagreements(formulas, [calculation.grid("D", area.ref) for area in areas]) == []


def test_every_listed_function_has_an_answer():
    formulas = " ".join(formula for formula, _ in [*ANSWERS, *BY_EXCELS_RULES])
    assert [name for name in PARAMETERS if f"{name}(" not in formulas] == []


@pytest.mark.parametrize(
    ("formula", "why"),
    [
        ("IFERROR(WEBSERVICE(A2),0)", "WEBSERVICE"),
        ("IFERROR(Nameless,0)", "Nameless"),
        ("[1]Prices!A1", "another workbook"),
        ("SUM(D:E!A1)", "not one sheet"),
        ("SUM((A2,A3))", "separate ranges"),
        ("Jobs[Cost]", "no such Table"),
        ('"1/2/2024"+1', "as a number"),
        ('COUNTIF(E2:E8,">1/2/2024")', "regional"),
        ('"é"<"z"', "regional"),
        ('_xlfn._xlws.SORT({"é";"z"})', "regional"),
        ('NETWORKDAYS(E2,E5,"2024-01-02")', "not a date"),
        ('DATEDIF(E2,E5,"md")', "no fixed rule"),
        ('TEXT(A2,"0.00E+00")', "format"),
        ("IRR({-1,3,-2})", "several rates"),
        ("IRR({-1,100})", "extreme"),
        ("DAYS360(10,A4)", "1900"),
        ("MROUND(,5)", "leaves out"),
        ('COUNTIF(C2:C8,"a~b")', "wildcard"),
        ("MATCH(2,G2:G8)", "not sorted"),
        ("LARGE(A2:A8,1.5)", "whole number"),
        ("_xlfn.HSTACK(A2:A3,B2:B4)", "different sizes"),
        ("ROWS(_xlfn.SEQUENCE(1000000,1000))", "cells at once"),
        ("SUMPRODUCT(AA:BZ*1)", "cells at once"),
        ('REPT("ab",1E9)', "too long"),
        ("SUM()+ROUND()", "arguments"),
        ("FDIST(2)", "arguments"),
        ('SEARCH(,"a")', "arguments"),
        ("FINV(1E-300,1,1)", "arguments"),
        ("1+", "cannot read"),
        ("(" * 2000 + "1" + ")" * 2000, "too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_what_we_cannot_be_sure_of_is_not_calculated(formula, why, tmp_path):
    [reason] = calculate(workbook([(formula, None)], tmp_path)[0]).skipped.values()
    assert why in reason


def test_ranges_that_overlap_or_lie_apart_each_see_all_of_their_cells(tmp_path):
    book = openpyxl.Workbook()
    ranges = ["A4:A5", "A2:A4", "A7:A8", "A6", "A:A"]
    for row in range(8):
        book.active.append([f"=2^{row}" if row % 2 else 2**row, *(f"=SUM({each})" for each in ranges[row : row + 1])])
    assert calculate(saved(book, tmp_path)).grid("Sheet", "B1:B5") == [(24,), (14,), (192,), (32,), (255,)]


def test_filled_down_formulas_over_the_same_ranges_get_their_own_answers(tmp_path):
    book = openpyxl.Workbook()
    for row, (key, amount) in enumerate([(1, 10), (True, 20), (1, 40), (2, 80)], 1):
        formulas = [f"=SUMIF(A:A,A{row},B:B)", f"=LARGE($B$1:$B$4,{row})", "=RANK($B$1:$B$4,$B$1:$B$4)"]
        book.active.append([key, amount, *formulas, "=SUM(B:B)-MAX(B:B)"])
    expected = [(50, 80, 4, 70), (20, 40, 3, 70), (50, 20, 2, 70), (80, 10, 1, 70)]
    assert calculate(saved(book, tmp_path)).grid("Sheet", "C1:F4") == expected


def test_working_days_on_the_1904_date_system(tmp_path):
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    friday, sunday = date(2024, 1, 5), date(2024, 1, 7)
    book.active.append([friday, sunday, "=NETWORKDAYS(A1,B1)", "=WORKDAY(A1,1)-A1", '=DATEDIF(A1,A1+31,"m")'])
    assert calculate(saved(book, tmp_path)).grid("Sheet", "C1:E1") == [(1, 3, 1)]


def test_subtotal_passes_over_subtotals_and_hidden_rows(tmp_path):
    book = openpyxl.Workbook()
    for content in (1, 2, "=SUBTOTAL(109,A1:A2)", 4, "=SUBTOTAL(109,A1:A4)", "=SUBTOTAL(9,A1:A4)"):
        book.active.append([content])
    book.active.row_dimensions[2].hidden = True
    calculation = calculate(saved(book, tmp_path))
    assert calculation.grid("Sheet", "A5") == [(5,)]
    assert [formula.cell.ref for formula in calculation.skipped] == ["A6"]


def test_a_whole_row_is_summed_with_its_gaps_and_its_last_cell(tmp_path):
    book = openpyxl.Workbook()
    columns = [*range(1, 3000, 2), 16_384]
    for column in columns:
        book.active.cell(1, column, column)
    book.active.append(["=SUM(C1:E1)", "=SUM(1:1)", "=COUNT(1:1)"])
    assert calculate(saved(book, tmp_path)).grid("Sheet", "A2:C2") == [(8, sum(columns), len(columns))]
