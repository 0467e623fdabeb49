"""Expected numbers come from statsmodels, or from the line that the repair jobs were constructed to have."""

import re
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from openpyxl.utils.datetime import from_excel
from pytest import approx

from tests.workbooks.books import INTERCEPT, JOBS, LOWER, SLOPE, UPPER, parts, quote
from tests.workbooks.generated import assert_sound, below, beside, chart_series, sheets, text_of
from tests.workbooks.report.exports import GERMAN, jobs, reported, with_totals
from xl_linreg import InputError
from xl_linreg.presentation.facts import MOST_POINTS
from xl_linreg.workbooks.report import workbook
from xl_linreg.workbooks.sharing.share import share

PLAIN = "".join(f"{hours},{cost}\n" for hours, cost in JOBS)


def coefficients(book):
    return {row[0]: row[1] for row in below(book["Coefficients"], "Term", 30) if row[0]}


def test_one_predictor_gives_the_fit_with_its_band(tmp_path):
    path = reported(tmp_path, GERMAN, "kosten in €")
    book, series = assert_sound(path), chart_series(path)
    assert below(book["Data"], "Stunden", 99) == JOBS[1:]
    assert coefficients(book) == approx({"Intercept": INTERCEPT, "Stunden": SLOPE})
    assert beside(book["Predict"], 1)[0] == approx(quote(1))
    title = "Kosten in € against Stunden"
    assert series[title, "Rows"] == [approx(tuple(job)) for job in JOBS[1:]]
    curves = [dict(series[title, name])[4.5] for name in ("Fit", "Interval", "Interval, upper limit")]
    assert curves == approx([quote(4.5), LOWER, UPPER])


def test_an_export_with_ids_dates_a_category_a_gap_and_totals(tmp_path):
    table = jobs()
    path = reported(tmp_path, with_totals(table), options="terms=Hours + Type")
    book, series = assert_sound(path, sheets_with_errors={"Residuals"}), chart_series(path)
    fit = smf.ols("Cost ~ Type + Hours", table).fit()
    assert coefficients(book) == approx(
        dict(zip(["Intercept", "Type: Boiler", "Type: Heat pump", "Hours"], fit.params))
    )

    data = openpyxl.load_workbook(path)["Data"]
    assert [cell.value for cell in data[4]] == ["00000", datetime(2024, 1, 1), *table.iloc[0, 2:]]
    assert {cell.data_type for cell in data["C"] if cell.value == "=1+1"} == {"s"}
    left_out = [number for number, row in enumerate(book["Residuals"], 1) if row[8].startswith("Left out")]
    assert left_out == [6] and book["Data"][5][3] == "" and "row 6" in text_of(book["Findings"])
    assert len(book["Data"]) == 33 and "row 32 of the file" in text_of(book["About"])
    assert [row[:2] for row in below(book["Residuals"], "Row", 99)] == list(map(list, enumerate(table.Cost, 4)))

    def drawn(title, axis):
        return [point[axis] for point in series[title, "Rows"]]

    assert drawn("Actual against predicted", 0) == approx(list(fit.fittedvalues))
    assert drawn("Actual against predicted", 1) == approx(list(table.dropna().Cost))
    assert drawn("Residuals against predictions", 1) == approx(list(fit.resid))
    assert drawn("Normal Q-Q plot", 1) == approx(list(fit.get_influence().resid_studentized_external))
    assert [row[0] for row in below(book["Lists"], "Type", 9)] == ["=1+1", "Boiler", "Heat pump"]


@pytest.mark.parametrize(
    "options",
    ["terms=trend(Date) + quarter(Date)", "terms=Type", "terms=none", "terms=Date; log=y; interval=mean; level=0,9"],
)
def test_other_models_give_sound_workbooks(options, tmp_path):
    assert_sound(reported(tmp_path, jobs().to_csv(index=False), options=options))


def test_a_total_and_a_footer_stay_out_of_the_data(tmp_path):
    text = f"Title\n{PLAIN}60.5,6083.75\n\nExported by the ledger,\n"
    book = sheets(reported(tmp_path, text))
    assert book["Data"][2:] == JOBS and "rows 15 and 17 of the file" in text_of(book["About"])


def test_about_says_which_copy_it_is(tmp_path):
    share(reported(tmp_path, PLAIN), tmp_path / "shared.xlsx")
    live, shared = (sheets(tmp_path / name)["About"][1][0] for name in ("report.xlsx", "shared.xlsx"))
    assert live.startswith("This is the live workbook") and shared.startswith("This is a shared copy")


def test_a_log_model_draws_its_residuals_on_the_log_scale(tmp_path):
    path = reported(tmp_path, PLAIN, options="log=y")
    hours, costs = np.array(JOBS[1:]).T
    fit = smf.ols("y ~ x", pd.DataFrame({"y": np.log(costs), "x": hours})).fit()
    drawn = [y for _, y in chart_series(path)["Residuals against predictions", "Rows"]]
    assert drawn == approx(list(fit.get_influence().resid_studentized_external))


def test_a_forecast_has_ticks_at_the_start_of_months(tmp_path):
    path = reported(tmp_path, jobs()[["Date", "Cost"]].to_csv(index=False))
    step = float(re.search(rb'majorUnit val="(.*?)"', parts(path)["xl/charts/chart1.xml"])[1])
    assert all(from_excel(step * tick).day < 10 for tick in range(int(40_000 / step), int(50_000 / step)))


def test_dates_before_1900_are_written_as_text_and_still_fitted(tmp_path):
    days, costs = ["1898-01-01", "1899-06-01", "1900-02-01", "1901-01-01", "1903-01-01"], [1, 3, 4, 8, 9]
    book = assert_sound(reported(tmp_path, pd.DataFrame({"Day": days, "Cost": costs}).to_csv(index=False)))
    assert [row[0] for row in below(book["Data"], "Day", 3)] == days[:3]
    elapsed = (pd.to_datetime(days) - pd.Timestamp(days[0])).days
    assert coefficients(book)["Day"] == approx(np.polyfit(elapsed, costs, 1)[0])


def test_an_exact_fit_explains_its_errors(tmp_path):
    book = sheets(reported(tmp_path, "Hours,Cost\n1,10\n2,20\n3,30\n5,50\n"))
    assert coefficients(book)["Hours"] == approx(10)
    assert "There is no Q-Q plot" in text_of(book["Charts"])
    assert all(row[8] for row in below(book["Residuals"], "Row", 4))


def test_a_big_chart_is_a_sample_that_keeps_the_outlier_and_the_ends(tmp_path):
    table = jobs(MOST_POINTS + 500)[["Hours", "Cost"]].dropna()
    table.loc[701] = 5, 9000
    table.loc[704] = 30, 2870
    path = reported(tmp_path, table.to_csv(index=False))
    points = chart_series(path)["Cost against Hours", "Rows"]
    assert len(points) <= MOST_POINTS and approx((5, 9000)) in points and approx((30, 2870)) in points
    book = sheets(path)
    assert f"{len(points):,} of the 1,499 rows" in text_of(book["Charts"])
    assert coefficients(book) == approx(dict(smf.ols("Cost ~ Hours", table).fit().params))


def test_a_yes_or_no_outcome_under_a_line_is_drawn_as_ones_and_zeros(tmp_path):
    text = "Hours,Late\n1,FALSE\n2,FALSE\n3,TRUE\n4,FALSE\n6,TRUE\n"
    points = chart_series(reported(tmp_path, text, "Late", "method=least squares"))["Late against Hours", "Rows"]
    assert [y for _, y in points] == approx([0, 0, 1, 0, 1], abs=1e-12)


def test_row_numbers_with_no_heading_are_left_out(tmp_path):
    table = pd.DataFrame(JOBS[1:], columns=JOBS[0])
    book = sheets(reported(tmp_path, table.to_csv()))
    assert coefficients(book) == approx({"Intercept": INTERCEPT, "Hours": SLOPE})
    assert "Left out column 1: row numbers." in text_of(book["About"])


def test_headings_that_are_all_numbers_are_refused(tmp_path):
    with pytest.raises(InputError, match="Every heading is a number"):
        reported(tmp_path, PLAIN.replace("Hours,Cost", "2024,2025"), "2025")


@pytest.mark.parametrize(
    "text", [PLAIN.replace("\n", ",\n"), PLAIN.replace("\n", "\n\n"), PLAIN.replace(",", ",,"), f"Cost\n,\n{PLAIN}"]
)
def test_empty_rows_and_columns_and_titles_change_nothing(text, tmp_path):
    book = sheets(reported(tmp_path, text))
    assert book["Data"][2:] == JOBS
    assert coefficients(book) == approx({"Intercept": INTERCEPT, "Hours": SLOPE})


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (PLAIN.replace("Cost", "Costs"), None, 'no column headed "Cost". Did you mean "Costs"'),
        (PLAIN.replace("400.0", "#REF!"), None, "Cost in B6 holds the error #REF!"),
        ("Title\n\n" + PLAIN.replace("400.0", "TBC"), None, 'Cost in B8 holds the text "TBC"'),
        (PLAIN, "show=Term", "show"),
        (PLAIN, "degree=15", "rows"),
    ],
    ids=[
        "wrong heading",
        "error cell",
        "text",
        "show",
        "too few rows",
    ],
)
def test_nothing_is_written_for_data_that_cannot_be_fitted(text, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        reported(tmp_path, text, options=options)
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_CELLS", 100)
    with pytest.raises(InputError, match="12 rows of 11 cells"):
        reported(tmp_path, PLAIN)
