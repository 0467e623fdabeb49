"""The first sheet. Expected numbers come from statsmodels and numpy."""

import itertools
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from openpyxl.utils.datetime import to_excel
from pytest import approx
from scipy.linalg import hadamard

from tests.workbooks.books import patch
from tests.workbooks.generated import assert_sound, below, beside, chart_bars, chart_series, sheets, text_of
from tests.workbooks.report.exports import jobs, reported, sales_in_runs
from xl_linreg.inputs.time.step import Step
from xl_linreg.presentation.plan import FormulaText
from xl_linreg.presentation.styles import NUMBER
from xl_linreg.results.explanation import order
from xl_linreg.workbooks.calculate import calculate
from xl_linreg.workbooks.sharing.share import share
from xl_linreg.workbooks.writer import writing


def figures(sentence):
    return [float(each.replace(",", "")) for each in re.findall(r"\d[\d,]*(?:\.\d+)?", sentence)]


@pytest.fixture(scope="module")
def repairs(tmp_path_factory):
    """With no options. Row 12 of the file, which is row 14 of Data, is an outlier."""
    table = jobs().drop(columns="Date").dropna()
    table.iloc[10, -1] += 600
    return table, reported(tmp_path_factory.mktemp("repairs"), table.to_csv(index=False))


def test_the_summary_comes_first_and_every_sheet_prints_on_one_page_or_none(repairs):
    book = openpyxl.load_workbook(repairs[1])
    shown = [sheet for sheet in book if sheet.sheet_state == "visible"]
    assert book.sheetnames[0] == "Summary" and len(shown) <= 10
    assert all(sheet.sheet_properties.pageSetUpPr.fitToPage and sheet.page_setup.fitToHeight != 0 for sheet in shown)
    assert book["Coefficients"]["A4"].value == "terms=-Job"


def test_the_bars_are_the_shapley_shares_of_r_squared(repairs):
    table, path = repairs
    r2 = {terms: smf.ols(f"Cost ~ {terms}", table).fit().rsquared for terms in ("Hours", "Type", "Hours + Type")}
    hours = (r2["Hours"] + r2["Hours + Type"] - r2["Type"]) / 2
    wanted = {"Hours": hours / r2["Hours + Type"], "Type": 1 - hours / r2["Hours + Type"], "": 0}
    assert chart_bars(path) == approx(wanted)


def test_the_verdict_is_the_worst_finding_by_the_data_sheets_row_and_in_colour(repairs):
    book = sheets(repairs[1])
    [verdict] = beside(book["Summary"], "Verdict")
    assert verdict.startswith("Problem: ") and re.search(r"[Rr]ow 14\b", verdict)
    assert book["Summary"][0][0] == "What drives Cost" and "Row 14 of Data" in text_of(book["Summary"])
    assert book["Data"][13][3] == repairs[0].Cost.iloc[10]
    assert beside(book["Summary"], "What to do next")[0].startswith(below(book["Findings"], "Status", 1)[0][3])
    styled = openpyxl.load_workbook(repairs[1])
    for name in ("Summary", "Findings"):
        rules = [rule for each in styled[name].conditional_formatting for rule in each.rules if rule.dxf.fill]
        assert len({rule.dxf.fill.bgColor.rgb for rule in rules}) == 4


def test_the_summary_follows_the_options(repairs, tmp_path):
    copy = tmp_path / "copy.xlsx"
    copy.write_bytes(repairs[1].read_bytes())
    patch(copy, "terms=-Job", "terms=Hours; log=y", "xl/sharedStrings.xml")
    calculation = calculate(patch(copy, "<calcPr", '<calcPr fullCalcOnLoad="1"', "xl/workbook.xml"))
    slope = smf.ols("np.log(Cost) ~ Hours", repairs[0]).fit().params["Hours"]
    terms = calculation.grid("Coefficients", "A1:H20")
    assert beside(terms, "Term")[-1] == "% effect" and beside(terms, "Hours")[-1] == approx(np.expm1(slope))
    assert beside(terms, "Intercept")[-1] == ""
    assert "Type" not in text_of(calculation.grid("Summary", "A1:B20"))


def test_accuracy_is_on_rows_held_back(tmp_path):
    """With ten rows, ten folds leave out one row each."""
    table = jobs(11)[["Hours", "Cost"]].dropna()
    path = reported(tmp_path, table.to_csv(index=False))
    summary, r2 = sheets(path)["Summary"], table.Hours.corr(table.Cost) ** 2
    assert chart_bars(path) == approx({"Hours": r2, "Not explained": 1 - r2})
    own, mean = (
        np.sqrt(np.mean(smf.ols(formula, table).fit().get_influence().resid_press ** 2))
        for formula in ("Cost ~ Hours", "Cost ~ 1")
    )
    assert figures(beside(summary, "Accuracy")[0]) == approx([own, 100 * (1 - own / mean), mean], rel=0.006)


def test_a_series_is_forecast_with_its_band_and_total(tmp_path):
    months = pd.date_range("2022-01-01", periods=48, freq="MS")
    table = pd.DataFrame({"t": range(48), "month": months.month})
    table["Sales"] = (900 + 8 * table.t + 70 * np.sin(table.month) + np.random.default_rng(1).normal(0, 9, 48)).round()
    newest_first = "".join(f"{day:%Y %b},{sales}\n" for day, sales in list(zip(months, table.Sales))[35::-1])
    path = reported(tmp_path, f"Month,Sales\n{newest_first}", "Sales")
    book, series = assert_sound(path), chart_series(path)
    fit = smf.ols("Sales ~ t + C(month)", table[:36]).fit()
    ahead = fit.get_prediction(table[36:]).summary_frame()
    for name, column in [("Forecast", "mean"), ("Interval", "obs_ci_lower")]:
        wanted = zip(map(to_excel, months[36:]), ahead[column])
        assert series["Sales and its forecast", name] == list(map(approx, wanted))
    assert [y for _, y in series["Residuals over time", "Rows"]] == approx(list(fit.resid))

    weights = np.array([12, *[1] * 11, sum(range(36, 48))])
    spread = np.sqrt(weights @ fit.cov_params() @ weights + 12 * fit.scale)
    total, reach = ahead["mean"].sum(), spread * (fit.conf_int().iloc[0, 1] - fit.params.iloc[0]) / fit.bse.iloc[0]
    stated = figures(beside(book["Summary"], "The forecast")[0])
    assert stated == approx([12, total, total - reach, total + reach, total / 12], abs=0.51)


def test_a_forecast_with_a_lag_is_charted_shared_and_not_called_very_likely_against_the_verdict(tmp_path):
    table = sales_in_runs()
    path = reported(tmp_path, table.to_csv(index=False), "Sales")
    known = table.assign(t=range(len(table)), month=table.Month.dt.month, before=table.Sales.shift())
    fit, wanted = smf.ols("Sales ~ t + C(month) + before", known).fit(), [table.Sales.iloc[-1]]
    for ahead in range(12):
        wanted.append(fit.predict({"t": [len(table) + ahead], "month": [ahead + 1], "before": wanted[-1:]})[0])
    share(path, tmp_path / "shared.xlsx")
    for each in (path, tmp_path / "shared.xlsx"):
        assert [y for _, y in chart_series(each)["Sales and its forecast", "Forecast"]] == approx(wanted[1:])
    book = sheets(path)
    assert [row[1] for row in below(book["Predict"], "Month", 12)] == approx(wanted[1:])
    [headline], [verdict] = beside(book["Summary"], "The forecast"), beside(book["Summary"], "Verdict")
    assert figures(headline)[1] == approx(sum(wanted[1:]), abs=0.51)
    assert not verdict.startswith("OK") and "very likely" not in headline and "see the verdict" in headline
    assert "first effect only" in beside(book["Summary"], "The answer")[0]
    assert {"the month", "the trend"} < set(chart_bars(path)) and "(Month)" not in text_of(book["Summary"])


def test_among_many_drivers_the_sentences_follow_the_bars_and_the_rest_has_no_bar(tmp_path, monkeypatch):
    monkeypatch.setattr(order, "_FULL_RANKING_WORK", 0)  # as in a large model, and with a quick order that is wrong
    monkeypatch.setattr(order, "_parts_of_predictions", lambda model, needs: np.arange(12.0))
    x = hadamard(32)[:, 1:14] * 1.5
    slopes = np.arange(32.0, 20, -1)
    table = pd.DataFrame(x[:, :12], columns=list("ABCDEFGHIJKL")).assign(Cost=x @ [*slopes, 9])
    path, shares = reported(tmp_path, table.to_csv(index=False)), 100 * slopes**2 / (slopes @ slopes)
    text = text_of(sheets(path)["Summary"])
    assert f"A accounts for {shares[0]:.0f}%, followed by B ({shares[1]:.0f}%), C (" in text and "8 more." in text
    assert "matters most" not in text and "For each 1 more in L" in text
    assert chart_bars(path)[f"The other 5, together {shares[7:].sum():.0f}%"] == 0


def test_two_outcomes_give_rates_and_odds_ratios(tmp_path):
    random = np.random.default_rng(5)
    table = pd.DataFrame({"Hours": random.uniform(1, 9, 150).round(1)})
    table["late"] = (random.logistic(table.Hours - 5) > 0).astype(int)
    text = table.assign(late=table.late.map({0: "No", 1: "Yes"})).to_csv(index=False)
    path = reported(tmp_path, text, "late")
    book, fit = assert_sound(path), smf.logit("late ~ Hours", table).fit(disp=False)
    assert beside(book["Coefficients"], "Hours")[6] == approx(np.exp(fit.params["Hours"]))
    bands = table.assign(chance=fit.predict()).groupby(pd.cut(fit.predict(), 10), observed=True)
    rates = [(rows.chance.mean(), rows.late.mean()) for _, rows in bands if len(rows) >= 5]
    assert chart_series(path)["Predicted against actual rates", "Groups of rows"] == list(map(approx, rates))
    assert "log loss" in beside(book["Summary"], "Accuracy")[0]


def test_a_table_of_nothing_but_text_keeps_all_of_its_rows(tmp_path):
    rows = ["Boiler,Yes"] * 6 + ["Boiler,No"] * 2 + ["Cooling,Yes"] * 3 + ["Cooling,No"] * 4
    book = sheets(reported(tmp_path, "\n".join(["Type,Late", *rows]), "Late"))
    assert beside(book["Coefficients"], "Type: Cooling")[6] == approx((3 / 4) / (6 / 2))


def test_a_method_whose_drivers_cannot_be_ranked_has_no_bars(tmp_path):
    path = reported(tmp_path, jobs().to_csv(index=False), options="terms=Hours + Type; method=ridge")
    assert chart_bars(path) == {} and "its error is" in text_of(sheets(path)["Summary"])


def test_the_next_periods_keep_the_rhythm_across_a_gap(tmp_path):
    frequencies = ["MS", "ME", "QE", "YS", "W", "14D", "D", "B", "h"]
    days = [list(map(to_excel, pd.date_range("2023-01-01", periods=26, freq=each))) for each in frequencies]
    with writing(tmp_path / "out.xlsx") as book:
        sheet = book.sheet("S", "Title", "", [10] * 7)
        for row, known in enumerate(days, 2):
            rhythm = Step.among(np.array([*known[5:20], *known[:4]]), dates=True)
            ahead = (FormulaText(rhythm.formula_after(f"A{row}", periods)) for periods in range(1, 7))
            sheet.rows([NUMBER] * 7, [[known[19], *ahead]])
        sheet.field("", 0, NUMBER.playing("input"))
    found = itertools.chain.from_iterable(sheets(tmp_path / "out.xlsx")["S"][1:-1])
    assert list(found) == approx([day for known in days for day in known[19:]], abs=1e-8)
