"""Analyse Table's steps, carried out on a file, which the evaluator then calculates."""

import re
from datetime import datetime, timedelta
from importlib.resources import files

import numpy as np
import pytest
from pytest import approx

from tests.presentation.selections import carry_out, selected
from tests.workbooks.books import JOBS
from tests.workbooks.generated import beside
from xl_linreg.presentation.analyse_table import analysis_sheets
from xl_linreg.presentation.steps import steps_for
from xl_linreg.workbooks.calculate import calculate

MONTHS = [float(day) for day in (np.arange("2022-01", "2025-01", dtype="M8[M]").astype("M8[D]").astype(int) + 25569)]
SALES = [100.0 + 2 * month + 9 * (month % 12 == 11) + month * 7 % 5 for month in range(36)]
SERIES = [["Row", "Month", "Sales"], *map(list, zip(map(float, range(1, 37)), MONTHS, SALES))]
LATE = [["Hours", "Late"], *([hours, "Yes" if row % 3 else "No"] for row, (hours, _) in enumerate(JOBS[1:]))]


def steps(rows, heading, taken=("Data",)):
    return steps_for(analysis_sheets(selected(rows), heading, taken))


def test_a_series_of_serial_days_gets_its_choices_and_its_forecast_also_with_no_spills(tmp_path):
    book = carry_out(SERIES, steps(SERIES, "Sales"), tmp_path / "out.xlsx")
    assert book["Forecast"]["A4"].value == "time=Month"
    summary = calculate(tmp_path / "out.xlsx").grid("Summary", "A1:F50")
    forecast, _, _, earlier, _ = beside(summary, "2025-06")
    assert (forecast, earlier) == (approx(100 + 2 * 41 + 2, abs=3), SALES[-7])
    assert beside(summary, "Verdict")[0].startswith("OK: ")


def test_the_sheets_of_a_second_analysis_share_a_number():
    added = [step.sheet for step in steps(JOBS, "Cost", ["Data", "SUMMARY", "Regression 2"]) if step.action == "sheet"]
    assert added == ["Summary 3", "Regression 3", "Chart data 3"]


def test_a_heading_is_only_ever_text():
    found = steps([["Hours", "=1+1"], *JOBS[1:]], "=1+1")
    assert {step.action for step in found if str(step.content).startswith("=1+1")} == {"text"}


@pytest.mark.parametrize("carrier", ["excel/vba/XlLinregDrawing.bas", "web/scripts/draw.js"])
def test_each_host_has_a_case_for_every_action(carrier):
    source = (files("xl_linreg.hosts") / carrier).read_text(encoding="utf-8")
    actions = {
        step.action for rows, y in [(SERIES, "Sales"), (JOBS, "Cost"), (LATE, "Late")] for step in steps(rows, y)
    }
    if carrier.endswith(".bas"):  # one routine sets the look of both cells and highlights
        actions = {action.removeprefix("highlight ") for action in actions}
    assert [action for action in actions if not re.search(rf'"{action}"|\n  (async )?{action}[:(]', source)] == []


def test_a_column_formatted_as_dates_is_never_shown_as_serial_numbers(tmp_path):
    days = [job * job % 97 + 3 * job for job in range(30)]
    rows = [["Closed", "Cost"], *([datetime(2024, 1, 3) + timedelta(day), 50 + 2 * day + day % 7] for day in days)]
    carry_out(rows, steps(rows, "Cost"), tmp_path / "out.xlsx")
    results = calculate(tmp_path / "out.xlsx").results.values()
    words = " ".join(cell for result in results for row in result.grid for cell in row if isinstance(cell, str))
    assert "2024-01-03" in words and "45,2" not in words
