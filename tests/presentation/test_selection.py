"""The table that a selection means."""

import pytest

from tests.presentation.selections import as_cells
from xl_linreg import InputError
from xl_linreg.a1.addresses import Area
from xl_linreg.presentation.selection import ExcelTable, find_table, is_date_format

HEADINGS = ["Type", "Hours", "Cost"]
DATA = [["Boiler", 1, 120], ["Boiler", 2, 200], ["Fan", 4, 400], ["Fan", 5, 510]]
JOBS, GAP = [HEADINGS, *DATA], [None] * 3
OTHER = [["Part", "Stock", "Price"], ["Valve", 3, 9.5], ["Pump", 1, 80], ["Hose", 7, 4]]


def find(rows, selection, tables=()):
    return find_table(as_cells(rows), Area("S", 1, 1, len(rows), len(rows[0])), Area.parse("S", selection), tables)


@pytest.mark.parametrize(
    ("rows", "selection", "table"),
    [
        (JOBS, "B3", "A1:C5"),
        (JOBS, "C1:C5", "A1:C5"),
        (JOBS, "B1:C4", "B1:C4"),
        (JOBS, "A1:F1048576", "A1:C5"),
        (JOBS, "A2:C5", "A1:C5"),
        ([["Jobs", None, None], *JOBS], "A1", "A2:C6"),
        ([["Jobs", None, None], *JOBS], "A1:C6", "A2:C6"),
        ([["Jobs", "by Ann", None], ["Printed", 45001, None], *JOBS], "B5", "A3:C7"),
        ([["Rate", 5.5, None], GAP, *JOBS], "A1", "A3:C7"),
        ([HEADINGS, [None, "h", "EUR"], *DATA], "B4", "A1:C6"),
        ([["Type", 2024, 2025], *DATA], "B4", "A1:C5"),
        ([[None, *row] for row in [["Jobs", None, None], *JOBS]], "C4", "B2:D6"),
        ([*JOBS, GAP, *DATA], "A2", "A1:C10"),
        ([*JOBS, GAP, *DATA], "A9", "A1:C10"),
        ([*JOBS, GAP, *JOBS], "A9", "A1:C11"),
        ([*JOBS, GAP, *OTHER], "A2", "A1:C5"),
        ([*JOBS, GAP, *OTHER], "A9", "A7:C10"),
        ([["Plan", "Left"], ["A", "Yes"], ["B", "No"], ["A", "No"]], "A3", "A1:B4"),
    ],
)
def test_the_table_runs_from_its_headings_to_its_last_row(rows, selection, table):
    assert find(rows, selection)[0].address == f"S!{table}"


@pytest.mark.parametrize(("rows", "selection"), [(DATA, "B2"), (JOBS[:2], "A1"), ([[None]], "A1"), (JOBS, "E1:F9")])
def test_cells_with_no_headings_or_too_little_data_are_no_table(rows, selection):
    with pytest.raises(InputError, match="It needs a row of headings"):
        find(rows, selection)


def test_a_selection_that_gains_rows_says_so():
    assert find(JOBS, "A3:C5")[0].remark == "The selection has no headings, so the table starts at row 1."
    assert find(JOBS, "A1:C5")[0].remark == find(JOBS, "A3")[0].remark == ""


@pytest.mark.parametrize(("below", "watched"), [([], "$C$25"), ([GAP, GAP, *OTHER], "$C$7")])
def test_the_empty_rows_below_a_plain_range_are_watched(below, watched):
    assert find([*JOBS, *below], "A2")[0].watched == f"S!$A$1:{watched}"


@pytest.mark.parametrize(
    ("selection", "reference"),
    [(each, "Jobs[[#Headers],[#Data]]") for each in ("B3", "A1:C6", "A1:C5", "A2:C5")] + [("A1:B5", "S!$A$1:$B$5")],
)
def test_a_whole_excel_table_goes_by_its_name_and_without_its_totals_row(selection, reference):
    place, _ = find([*JOBS, ["Total", 12, 1230]], selection, [ExcelTable("Jobs", Area("S", 1, 1, 6, 3), True, True)])
    assert place.reference == reference and place.address.endswith("5")


def test_a_columns_format_is_taken_from_its_first_number():
    assert find([HEADINGS, ["Fan", None, "n/a"], *DATA], "A2")[1] == ["A1", "B3", "C3"]


@pytest.mark.parametrize("code", ["m/d/yyyy", "mmm", "[$-F800]dddd", "yyyy-mm-dd hh:mm", r"d\-mmm;@"])
def test_date_formats(code):
    assert is_date_format(code)


@pytest.mark.parametrize("code", ["General", "0.00", '0 "days"', r"0.0\m", "[Red]0", "h:mm", "[h]:mm", "[$-409]0_)"])
def test_other_formats(code):
    assert not is_date_format(code)
