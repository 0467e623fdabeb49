"""Both sides of the bargain: messy sheets read like their clean twins, and clean sheets are left alone."""

import pytest

from tests.inputs import kept_sheets, report_sheets
from tests.inputs.generated import clean_sheet, messy_sheet, shares

SEEDS = [range(100_000, 100_500), pytest.param(range(200_000, 203_000), marks=pytest.mark.slow)]


@pytest.mark.parametrize("seeds", SEEDS, ids=len)
def test_a_messy_sheet_gives_its_clean_twins_answer(seeds):
    found = shares(messy_sheet, seeds)
    assert found["wrong"] <= 0.002 and found["refused"] <= 0.05


@pytest.mark.parametrize("seeds", SEEDS, ids=len)
def test_a_clean_sheet_keeps_its_rows(seeds):
    found = shares(clean_sheet, seeds)
    assert found["wrong"] <= 0.002 and found["refused"] <= 0.005


@pytest.mark.parametrize("count", [500, pytest.param(2000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("make", "fixed", "most_refused"),
    [
        (kept_sheets.messy_sheet, {"y": "unrounded", "shown": "rounded", "headings": "names"}, 0.05),
        (kept_sheets.yes_no_sheet, {}, 0.05),
        (kept_sheets.clean_sheet, {}, 0.005),
    ],
    ids=["rounded", "yes or no", "clean"],
)
def test_sheets_as_people_keep_them(make, fixed, most_refused, count):
    found = kept_sheets.tally(make, range(count), **fixed)["all"]
    assert found["wrong"] <= 0.002 * count and found["refused"] <= most_refused * count


@pytest.mark.slow
def test_every_kind_of_messy_sheet_together():
    found = kept_sheets.tally(kept_sheets.messy_sheet, range(5_000_000, 5_010_000))["all"]
    assert found["wrong"] <= 0.0014 * found.total() and found["refused"] <= 0.02 * found.total()


@pytest.mark.parametrize("count", [1, pytest.param(20, marks=pytest.mark.slow)])
def test_lines_that_do_not_add_up_are_not_fitted_silently(count):
    found = report_sheets.tally(report_sheets.MESSY, range(count))["all"]
    assert found["wrong"] <= 0.01 * found.total() and found["stuck"] <= 0.05 * found.total()


@pytest.mark.parametrize("count", [2, pytest.param(30, marks=pytest.mark.slow)])
def test_tables_that_resemble_reports_keep_their_rows(count):
    found = report_sheets.tally(report_sheets.CLEAN, range(count))["all"]
    assert found["wrong"] == found["stuck"] == 0 and found["refused"] <= 0.1 * found.total()
