"""What our functions receive: no totals row, and never the arguments of another cell's formula."""

import weakref
from dataclasses import replace
from datetime import date

import numpy as np
import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table
from pytest import approx

from tests.workbooks.books import JOBS, SLOPE, jobs_book, quote, saved
from xl_linreg import call
from xl_linreg.a1.syntax import Call
from xl_linreg.problem import Problem
from xl_linreg.workbooks.calculate import calculate
from xl_linreg.workbooks.calculating import our_calls
from xl_linreg.workbooks.calculating.our_arguments import build_argument


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('LINSTAT(B1:B14,A1:A14,"slope")', SLOPE),
        ('LINSTAT(B:B,A:A,"slope")', SLOPE),
        ('LINSTAT("Cost",Jobs[#All],"slope")', SLOPE),
        ('LINSTAT(IF(A2:A14>0,B2:B14),A2:A14,"slope")', SLOPE),
        ('LINSTAT(IF(A:A>0,B:B),IF(A:A>0,A:A),"slope")', SLOPE),
        ('LINSTAT(B2:B14/2,A2:A14/2,"slope")', SLOPE),
        ('LINSTAT(IFERROR(B2:B14,0),IFERROR(1/(1/A2:A14),0),"slope")', SLOPE),
        ('LINSTAT(_xlfn._xlws.FILTER(B2:B14,A2:A14>0),_xlfn._xlws.FILTER(A2:A14,A2:A14>0),"slope")', SLOPE),
        ('LINSTAT(TRANSPOSE(B2:B14)*2,_xlfn.HSTACK(TRANSPOSE(A2:A14))*2,"slope")', SLOPE),
        ('LINSTAT(INDEX(B2:B14,_xlfn.SEQUENCE(13)),INDEX(A2:A14,_xlfn.SEQUENCE(13)),"slope")', SLOPE),
        ('LINSTAT("Cost",_xlfn.UNIQUE(Jobs[#All]),"slope")', SLOPE),
        ("LINPREDICT(B2:B14,A2:A14,Jobs[[#Totals],[Hours]])", quote(12)),
        ("LINPREDICT(B2:B14,A2:A14,MAX(IF(A2:A14>0,A2:A14)))", quote(max(hours for hours, _ in JOBS[1:]))),
        ("MAX(B2:B14*1)", 5000),
    ],
)
def test_a_declared_totals_row_is_not_data(formula, expected, tmp_path):
    book = jobs_book({"A14": "=COUNT(A2:A13)", "B14": 5000, "D1": f"=_xlfn.LET(_xlpm.a,1,{formula})"})
    book["S"].add_table(Table(displayName="Jobs", ref="A1:B14", totalsRowCount=1))
    assert calculate(saved(book, tmp_path)).grid("S", "D1") == [(approx(expected),)]


@pytest.mark.parametrize("y", ["MMULT(A2:B14,{0;1})", "_xlfn._xlws.SORT(B2:B14)"])
def test_a_totals_row_that_cannot_be_followed_is_listed(y, tmp_path):
    book = jobs_book({"A14": 12, "B14": 5000, "D1": f"=RSQUARED({y})"})
    book["S"].add_table(Table(displayName="Jobs", ref="A1:B14", totalsRowCount=1))
    [reason] = calculate(saved(book, tmp_path)).skipped.values()
    assert "totals row" in reason


def test_a_filter_that_an_at_sign_cuts_to_one_row_is_listed(tmp_path):
    cut = "=RSQUARED(IF(_xlfn.SINGLE(A2:A13)>0,B2:B13),A2:A13)"
    meant = "=RSQUARED(IF(A2:A13>=_xlfn.SINGLE(A2:A13)*0,B2:B13),A2:A13)"
    calculation = calculate(saved(jobs_book({"D2": cut, "D3": meant}), tmp_path))
    assert {formula.cell.ref: "@" in why for formula, why in calculation.skipped.items()} == {"D2": True}


ROWS = 24
X = np.arange(1.0, ROWS + 1)
Y = (X**1.5 + 3 * np.sin(X)).round(2)
GROUPS = [[1, True, "1", 2][row % 4] for row in range(ROWS)]
"""Values that Python or a careless key would confuse."""


def filled_down(formula, folder):
    """The results of a formula in each row beside x, y and the group. `{n}` is the row's number."""
    book = openpyxl.Workbook()
    book.defined_names["Above"] = DefinedName("Above", attr_text="Sheet!$B$1:$B1")
    for n, row in enumerate(zip(X, Y, GROUPS), 1):
        book.active.append([*row, f"={formula.format(n=n)}" if n > 3 else None])
    return [cell for (cell,) in calculate(saved(book, folder)).grid("Sheet", f"D4:D{ROWS}")]


def predicted(chosen, at):
    return np.polyval(np.polyfit(X[chosen], Y[chosen], 1), at)


@pytest.mark.parametrize(
    "formula",
    [
        "LINPREDICT(IF($C$1:$C$24=C{n},$B$1:$B$24),$A$1:$A$24,A{n})",
        "_xlfn.LET(_xlpm.g,C{n},LINPREDICT(IF($C$1:$C$24=_xlpm.g,$B$1:$B$24),$A$1:$A$24,A{n}))",
        "_xlfn.LET(_xlpm.y,IF($C$1:$C$24=C{n},$B$1:$B$24),LINPREDICT(_xlpm.y,$A$1:$A$24,A{n}))",
        "LINPREDICT(IF($C$1:$C$24=INDEX($C$1:$C$24,ROW()),$B$1:$B$24),$A$1:$A$24,A{n})",
        "LINPREDICT(IF($C$1:$C$24=_xlfn.SINGLE($C$1:$C$24),$B$1:$B$24),$A$1:$A$24,A{n})",
    ],
)
def test_each_row_gets_its_own_groups_fit(formula, tmp_path):
    expected = [predicted(np.arange(ROWS) % 4 == row % 4, X[row]) for row in range(3, ROWS)]
    assert filled_down(formula, tmp_path) == approx(expected)


@pytest.mark.parametrize("known_y", ["$B$1:B{n}", "Above", "OFFSET($B$1,0,0,A{n})", 'INDIRECT("B1:B"&ROW())'])
def test_each_row_gets_its_own_range(known_y, tmp_path):
    expected = [predicted(slice(row + 1), 30) for row in range(3, ROWS)]
    assert filled_down(f"LINPREDICT({known_y},$A$1:A{{n}},30)", tmp_path) == approx(expected)


def test_each_row_gets_its_own_options(tmp_path):
    found = filled_down('LINPREDICT($B$1:$B$24,$A$1:$A$24,5.5,"degree="&MOD(A{n},3)+1)', tmp_path)
    assert found == approx([np.polyval(np.polyfit(X, Y, int(x) % 3 + 1), 5.5) for x in X[3:]])


def test_a_lag_cannot_be_filled_down_under_a_stacked_heading(tmp_path):
    formula = 'INDEX(LINPREDICT($A$1:$A$24,$B$1:$B$24,_xlfn.VSTACK("X1",B{n}),"terms=X1 + lag(X1)"),2,1)'
    assert not any(isinstance(cell, float) for cell in filled_down(formula, tmp_path))
    line = np.polyval(np.polyfit(Y, X, 1), Y[3:])
    assert filled_down(formula.replace(" + lag(X1)", ""), tmp_path) == approx(line)


def test_a_lag_takes_a_typed_case(tmp_path):
    formula = 'INDEX(LINPREDICT($A$1:$A$24,$B$1:$B$24,{{"X1";5}},"terms=lag(X1)"),2,1)'
    assert filled_down(formula, tmp_path)[0] == approx(np.polyval(np.polyfit(Y[:-1], X[1:], 1), Y[-1]))


def test_filled_down_cases_are_each_read_alone(tmp_path):
    book = jobs_book()
    cases = ["1,5", "2.500", 3.0, None, "x", True, "4.5 h", date(1900, 3, 1).isoformat(), 3.0]
    for row, case in enumerate(cases, 1):
        book["S"][f"D{row}"], book["S"][f"E{row}"] = case, f"=LINPREDICT($B$1:$B$13,$A$1:$A$13,D{row})"
    y, x = [row[1:] for row in JOBS], [row[:1] for row in JOBS]
    alone = [(call("LINPREDICT", y, x, [[case]])[0][0],) for case in cases]
    assert calculate(saved(book, tmp_path)).grid("S", "E1:E9") == alone


def test_a_second_pass_does_not_use_the_first_ones_arguments(tmp_path):
    """D1 reads F1:F13 as blank before it is known that E1 spills over them."""
    book = jobs_book({"D1": '=LINSTAT(F1:F13,A1:A13,"slope")', "E1": "=_xlfn.HSTACK(A1:A13,B1:B13)"})
    assert calculate(saved(book, tmp_path)).grid("S", "D1") == [(approx(SLOPE),)]


def test_a_filled_down_prediction_is_fitted_once_for_each_group(tmp_path, monkeypatch):
    fits = []
    fitted = Problem.fitted
    monkeypatch.setattr(Problem, "fitted", lambda *arguments: fits.append(1) or fitted(*arguments))
    filled_down("LINPREDICT(IF($C$1:$C$24=C{n},$B$1:$B$24),$A$1:$A$24,A{n})", tmp_path)
    assert len(fits) == 4


def test_filters_that_differ_in_every_row_are_let_go(tmp_path, monkeypatch):
    """With the caches at their smallest, the results are the same and only the last filters are still held."""
    filters = []

    class Watched(list):
        pass

    def watched_argument(evaluator, node):
        argument = build_argument(evaluator, node)
        if isinstance(node, Call):
            argument = replace(argument, value=Watched(argument.value))
            filters.append(weakref.ref(argument.value))
        return argument

    monkeypatch.setattr(our_calls, "_MOST_CELLS_KEPT", 0)
    monkeypatch.setattr(our_calls, "build_argument", watched_argument)
    book = openpyxl.Workbook()
    for n, row in enumerate(zip(X, Y), 1):
        book.active.append([*row, f"=LINPREDICT(IF($A$1:$A$24<>A{n},$B$1:$B$24),$A$1:$A$24,A{n})"])
    calculation = calculate(saved(book, tmp_path))
    assert calculation.grid("Sheet", "C1:C24") == [(approx(predicted(x != X, x)),) for x in X]
    assert len(filters) == ROWS and sum(each() is not None for each in filters) <= 6
