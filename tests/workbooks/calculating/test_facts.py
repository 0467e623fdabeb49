"""What a workbook shows beyond the values in the arguments: labels beside the ranges, and formulas behind them."""

import numpy as np
import openpyxl
import pytest
from pytest import approx

from tests.workbooks.books import saved
from xl_linreg.workbooks.calculate import calculate

ADS = [31, 47, 52, 28, 66, 73, 39, 58, 44, 81]
SALES = [702.5, 851.2, 949.9, 611.4, 1120.8, 1163.1, 790.6, 975.3, 842.7, 1251.4]
STORES = [[f"Store {at}", *pair] for at, pair in enumerate(zip(ADS, SALES))]
COUNT = '=LINSTAT(D1:D12,C1:C12,"n")'


def answer(formula, rows, tmp_path, across=False):
    """The reason if there is one, or else the result. The rows start in B2, under headings."""
    book = openpyxl.Workbook()
    rows = [[None, *row] for row in [["Name", "Ads", "Sales"], *rows]]
    for row in zip(*rows) if across else rows:
        book.active.append(row)
    book.active["P20"] = formula
    calculation = calculate(saved(book, tmp_path))
    return "".join(calculation.failures(calculation.ours[0])) or calculation.grid("Sheet", "P20")[0][0]


@pytest.mark.parametrize(
    ("formula", "across"),
    [
        (COUNT, False),
        ('=LINSTAT("Sales",C1:D12,"n")', False),
        ('=LINSTAT(D:D,C:C,"n")', False),
        ('=LINSTAT(LN(D2:D12),LN(C2:C12),"n")', False),
        ('=LINSTAT(A4:L4,A3:L3,"n")', True),
    ],
)
def test_a_label_beside_the_ranges_puts_its_row_in_doubt(formula, across, tmp_path):
    assert "may not be data" in answer(formula, [*STORES, ["Total", 60, 1000.5]], tmp_path, across)
    assert answer(formula, [*STORES, ["Store 10", 60, 1000.5]], tmp_path, across) == 11


def test_a_label_that_a_formula_gives_is_no_evidence(tmp_path):
    assert answer(COUNT, [*STORES, ['="Total"', 60, 1000.5]], tmp_path) == 11


@pytest.mark.parametrize(("gap", "is_seen"), [([None], True), ([7, None], False), ([None, None], False)])
def test_one_empty_column_may_part_labels_from_their_figures_but_another_table_is_not_read(gap, is_seen, tmp_path):
    rows = [[name, *gap, *figures] for name, *figures in [*STORES, ["Total", 60, 1000.5]]]
    x, y = "CDEF"[len(gap) : len(gap) + 2]
    assert (answer(f'=LINSTAT({y}2:{y}12,{x}2:{x}12,"n")', rows, tmp_path) != 11) == is_seen


@pytest.mark.parametrize(
    ("y", "expected"),
    [("LN(D2:D12)", np.log(SALES)), ("D2:D12/C2:C12", np.divide(SALES, ADS)), ("IF(C2:C12>0,D2:D12)", SALES)],
)
def test_a_summary_is_seen_through_a_calculated_argument(y, expected, tmp_path):
    rows = [*STORES, [None, "=MEDIAN(C2:C11)", "=MEDIAN(D2:D11)"]]
    assert answer(f'=LINSTAT({y},C2:C12*1,"slope")', rows, tmp_path) == approx(np.polyfit(ADS, expected, 1)[0])


def test_a_row_made_wholly_of_other_rows_is_in_doubt_and_one_estimated_figure_is_not(tmp_path):
    assert "reads other rows" in answer(COUNT, [*STORES, ["Store 10", "=C11*0.9", "=D11*0.9"]], tmp_path)
    assert "reads other rows" in answer(COUNT, [*STORES, ["Online", "=C11*0.4", "=D11*0.4"]], tmp_path)
    assert answer(COUNT, [*STORES, ["of which online", "=C11*0.4", "=D11*0.4"]], tmp_path) == 10  # no data by its label
    assert answer(COUNT, [*STORES, ["Store 10", "=C11", 1190.5]], tmp_path) == 11
