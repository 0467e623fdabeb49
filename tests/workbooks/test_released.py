"""Workbooks that earlier releases wrote must keep calculating to the numbers that they hold.

Each release's folder has its three templates, a report on 24 constructed jobs, and the report's shared copy.
0.2.0 also has a report on 36 constructed months, spelled for the web add-in.
Never regenerate them.
"""

from pathlib import Path

import pytest
from pytest import approx

from tests.workbooks.books import patch
from xl_linreg import CellError
from xl_linreg.workbooks.calculate import calculate
from xl_linreg.workbooks.reading.book import WorkbookFile

RELEASED = Path(__file__).parent / "released"
IN_WORDS = ("LINCHECK(", "LINEXPLAIN(")
"""Their tables may gain, lose and reorder rows."""


def differences(path, folder):
    """The formulas whose numbers change when every one of them is calculated afresh, and the count of numbers."""
    copy = folder / path.name
    copy.write_bytes(path.read_bytes())
    calculation = calculate(patch(copy, "<calcPr ", '<calcPr fullCalcOnLoad="1" ', "xl/workbook.xml"))
    assert calculation.skipped == {}
    released, wrong, compared = WorkbookFile.open(path), [], 0
    for formula, result in calculation.results.items():
        if formula.source.startswith(IN_WORDS):
            if any(isinstance(cell, CellError) for row in result.grid for cell in row):
                wrong.append(str(formula.cell))
            continue
        old, new = (
            [["" if isinstance(cell, str) else cell for cell in row] for row in grid]
            for grid in (released.stored(formula.extent), result.grid)
        )
        compared += sum(isinstance(cell, float) for row in old for cell in row)
        if new != [[approx(cell, rel=1e-9, abs=1e-9) if type(cell) is float else cell for cell in row] for row in old]:
            wrong.append(str(formula.cell))
    return wrong, compared


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/*.xlsx")), ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_workbook_calculates_to_its_stored_numbers(path, tmp_path):
    wrong, compared = differences(path, tmp_path)
    assert wrong == [] and compared > 20


def test_a_changed_result_would_be_noticed(tmp_path):
    edited = tmp_path / "edited" / "report.xlsx"
    edited.parent.mkdir()
    edited.write_bytes((RELEASED / "0.1.0" / "report.xlsx").read_bytes())
    patch(edited, r'(<c r="D4"[^>]*><v>)', r"\g<1>1", "xl/worksheets/sheet2.xml")
    assert "Coefficients!A14" in differences(edited, tmp_path)[0]
