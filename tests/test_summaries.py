"""Which rows a sheet's formulas show to be summaries. Column B holds typed numbers wherever it has no formula."""

import pytest

from xl_linreg.a1.addresses import Area, cell_name
from xl_linreg.a1.summaries import SheetFacts
from xl_linreg.a1.tokens import copied


def filled(first, last, formula, column="B"):
    return {f"{column}{row}": copied(formula, row - first, 0) for row in range(first, last + 1)}


def sheet(cells, pivot_totals=()):
    places = ((Area.parse("", address), text) for address, text in cells.items())
    return SheetFacts("Jobs", [(cell.top, cell.left, text) for cell, text in places], pivot_totals)


def summaries(cells, ref="B1:B20", kind="summaries"):
    area = Area.parse("", ref)
    return sorted(area.top + row for row in getattr(sheet(cells).judge(area, across=False), kind))


@pytest.mark.parametrize(
    "formula",
    [
        "=SUM(B2:B13)",
        "=SUBTOTAL(109,$B$2:$B$13)",
        "=_xlfn.AGGREGATE(9,6,Jobs!B2:B13)",
        "=ROUND(AVERAGE(B2:B13),2)",
        '=IFERROR(SUMIF(A2:A13,"East",B2:B13)/12,"")',
        "=SUMPRODUCT(B2:B13,C2:C13)/SUM(C2:C13)",
        "=MAX(B2:B13)-MIN(B2:B13)",
        "=COUNT(B15:B20)",
        "=B5+B9",
        "=+B13+B15",
        "=SUM(B3,B7)",
        "=SUM(B13:B13)",
        "=SUM(B2:OFFSET(B14,-1,0))",
        "=B13-B12",
        "=B13/B2-1",
        "=(B13-B12)/B12",
        "=LARGE(B2:B13,2)*$F$1",
    ],
)
def test_a_formula_that_gathers_or_compares_rows_of_its_own_column_is_a_summary(formula):
    assert summaries({"B14": formula}) == [14]


@pytest.mark.parametrize(
    "formula",
    [
        "=AVERAGE(B13,B15)",
        "=(B12+B15)/2",
        "=B20-SUM(B2:B13)",
        "=B20-B12-B13",
        "=SUM(C14:F14)",
        "=SUM(Other!B2:B13)",
        "=SUM(B30:B40)",
        "=120+35",
        "=SUM(B2:",
    ],
)
def test_other_formulas_are_data(formula):
    assert summaries({"B14": formula}) == summaries({"B14": formula}, kind="derived") == []


@pytest.mark.parametrize(
    "formula",
    [
        "=B13*1.05",
        "=B13+B13*5%",
        "=SUM(B13*1.05)",
        "=B13+(B13-B12)",
        "=2*B13-B12",
        "=B13*B3/B2",
        "=FORECAST(A14,B2:B13,A2:A13)",
        "=SUM(C2:C13)/SUM(D2:D13)",
    ],
)
def test_any_other_formula_that_reads_rows_of_the_data_may_be_an_estimate(formula):
    assert (summaries({"B14": formula}), summaries({"B14": formula}, kind="derived")) == ([], [14])


@pytest.mark.parametrize("formula", ["=SUM(B$2:B4)", "=AVERAGE(B2:B4)", "=B3+B4", "=B4*1.02", "=SUM(C5:F5)"])
def test_a_pattern_that_is_filled_down_is_data_and_a_total_beneath_it_is_not(formula):
    assert summaries(filled(5, 13, formula) | {"B14": "=SUM(B2:B13)"}) == [14]


def test_subtotals_of_equal_groups_share_a_pattern_and_are_still_summaries():
    for size in (1, 3):
        rows = range(2 + size, 20, size + 1)
        assert summaries({f"B{row}": f"=SUM(B{row - size}:B{row - 1})" for row in rows}) == list(rows)


def test_a_range_of_nothing_but_totals_is_data():
    quarters = {f"B{14 + at}": f"=SUM(B{2 + 3 * at}:B{4 + 3 * at})" for at in range(4)} | {"B18": "=SUM(B14:B17)"}
    assert summaries(quarters) == [14, 15, 16, 17, 18]
    assert summaries(quarters, "B14:B18") == [18]


def test_what_is_calculated_from_a_summary_is_one():
    assert summaries({"B14": "=SUM(B2:B13)", "B16": "=B14-B15", "B17": "=B16/B15"}) == [14, 16, 17]
    assert summaries({"B14": "=SUM(B2:B13)", "B15": "=B14*$F$1", "B16": "=B15", "B17": "=B5/B14"}) == [14, 15, 16, 17]
    margins = filled(2, 14, "=D2/$C2") | filled(2, 14, "=E2*2", "D") | {"E14": "=SUM(E2:E13)"}
    assert summaries(margins) == [14]
    assert summaries(filled(2, 14, "=C2/$F$5") | {"F5": "=SUM(F2:F4)"}) == []


def test_a_balance_that_is_rolled_forward_is_data_whatever_each_row_adds():
    balances = {f"B{row}": f"=B{row - 1}+{row * 7}" for row in range(3, 14)}
    assert summaries(balances) == summaries(balances, kind="derived") == []
    after_a_total = {"B5": "=SUM(B2:B4)", "B6": "=B5+C6", "B7": "=B6+C7-D7"}
    assert (summaries(after_a_total), summaries(after_a_total, kind="derived")) == ([5], [])


def test_data_along_a_row():
    formulas = sheet({"F2": "=SUM(B2:E2)", "B4": "=SUM(B2:B3)"} | {cell_name(3, at): "=1" for at in range(2, 6)})
    assert formulas.judge(Area.parse("", "A2:F2"), across=True).summaries == {5}
    assert formulas.judge(Area.parse("", "F1:F9"), across=False).summaries == set()


def test_a_pivot_tables_totals_count_only_in_its_own_columns_and_direction():
    formulas = sheet({}, [Area.parse("Jobs", "A9:C9"), Area.parse("Jobs", "C3:C9")])
    assert formulas.judge(Area.parse("", "C3:C20"), across=False).summaries == {6}
    assert formulas.judge(Area.parse("", "E3:E20"), across=False).summaries == set()
    assert formulas.judge(Area.parse("", "A5:F5"), across=True).summaries == {2}


def test_the_columns_that_a_column_is_calculated_from():
    formulas = sheet(filled(2, 13, "=3%*C2+$F$2+D1") | {"B14": "=SUM(B2:B13)"})
    assert (formulas.columns_read(2), formulas.columns_read(3)) == ({3}, set())


def test_a_row_between_a_total_at_the_top_and_its_range_is_skipped():
    assert summaries({"B2": "=SUM(B4:B20)"}, kind="skipped") == [3]
    assert summaries({"B2": "=SUM(B3:B20)"}, kind="skipped") == []
