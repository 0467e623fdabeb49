"""The first sheet. Expected numbers come from statsmodels and numpy."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.linalg import hadamard

from tests.workbooks.books import parts, patch, writing
from tests.workbooks.generated import assert_sound, beside, chart_bars, chart_series, sheets, text_of
from tests.workbooks.report.exports import jobs, reported
from xl_linreg.presentation.styles import NUMBER, TEXT
from xl_linreg.presentation.waterfall import waterfall
from xl_linreg.results.explanation import order
from xl_linreg.workbooks.calculate import calculate
from xl_linreg.workbooks.sharing.share import share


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


def test_the_verdict_is_the_worst_finding_with_its_rows_label_and_in_colour(repairs):
    book = sheets(repairs[1])
    [verdict] = beside(book["Summary"], "Verdict")
    assert verdict.startswith("Problem: ") and f"(Job: {repairs[0].Job.iloc[10]})" in verdict
    assert book["Summary"][0][0] == "What drives Cost" and "Row 14 of Data" in text_of(book["Findings"])
    assert not re.search(r"\w=|Row \d|VIF|RMSE|p <", text_of(book["Summary"]))
    styled = openpyxl.load_workbook(repairs[1])
    for name in ("Summary", "Findings"):
        rules = [rule for each in styled[name].conditional_formatting for rule in each.rules if rule.dxf.fill]
        assert len({rule.dxf.fill.bgColor.rgb for rule in rules}) == 4


def test_a_shared_copy_loses_all_of_a_label_that_has_brackets(repairs, tmp_path):
    table = repairs[0].assign(Job=[f"Acme (UK) Zed{at}" for at in range(len(repairs[0]))])
    path = reported(tmp_path, table.to_csv(index=False))
    assert "Zed10" in beside(sheets(path)["Summary"], "Verdict")[0]
    share(path, tmp_path / "shared.xlsx")
    assert not any(b"Zed" in content for content in parts(tmp_path / "shared.xlsx").values())


def test_a_shared_copy_loses_the_label_along_with_its_column(repairs, tmp_path):
    share(repairs[1], tmp_path / "shared.xlsx")
    assert "The oddest row has Cost" in beside(sheets(tmp_path / "shared.xlsx")["Summary"], "Verdict")[0]
    assert not any(b"(Job: " in content for content in parts(tmp_path / "shared.xlsx").values())


def test_the_first_case_is_a_waterfall_from_the_average_to_its_prediction(repairs):
    table, path = repairs
    fit = smf.ols("Cost ~ Hours + Type", table).fit()
    rows = [row for row in sheets(path)["Chart data"] if re.fullmatch(r"(Start|Hours|Type|End) \S+", str(row[0]))]
    assert [rows[0][1], rows[-1][1]] == approx([table.Cost.mean(), fit.fittedvalues.iloc[0]])
    [hours] = [row for row in rows if row[0].startswith("Hours")]
    assert hours[4] - hours[6] == approx(fit.params["Hours"] * (table.Hours.iloc[0] - table.Hours.mean()))
    assert any(b'grouping val="stacked"' in content for content in parts(path).values())


@pytest.mark.parametrize("amounts", [[5, -8, 4, 1], [-5, 9, -6, 1, -1, 1, 2, -3, 1, -1]])
def test_a_waterfalls_columns_span_each_step_also_across_zero(amounts, tmp_path):
    with writing(tmp_path / "out.xlsx") as book:
        sheet = book.sheet("S", "Title", "", [10] * 8)
        steps = sheet.rows([TEXT, NUMBER], [["Step", each] for each in amounts])
        sheet.chart(waterfall(sheet, steps, steps.height, steps.cell(20), "Title", NUMBER))
    rows = [row for row in sheets(tmp_path / "out.xlsx")["S"][22:] if row[0]]
    levels = [*np.cumsum(amounts[:-1])[: len(rows) - 2], amounts[-1]]
    for (_, _, gap, _, *drawn), *ends in zip(rows[1:-1], levels, levels[1:]):
        assert [gap + sum(each for each in drawn if each * side > 0) for side in (-1, 1)] == sorted(ends)
    assert [rows[0][3], rows[-1][3]] == [amounts[0], amounts[-1]]


def test_a_focus_leads_and_a_curved_driver_gets_a_chart(tmp_path):
    table = jobs(99)[["Type", "Hours"]].dropna()
    table["Cost"] = (
        95 * table.Hours + 200 * np.maximum(table.Hours - 6, 0) + 30 * (table.Type == "Boiler") + table.index % 3
    )
    path = reported(tmp_path, table.to_csv(index=False), options="terms=Hours + kink(Hours, 6) + Type; focus=Type")
    assert "Type" in beside(sheets(path)["Summary"], "The answer")[0]
    curve = chart_series(path)["The effect of Hours, other things equal", "Average prediction"]
    rest = (table.Cost - 95 * table.Hours - 200 * np.maximum(table.Hours - 6, 0)).mean()
    assert [y for _, y in curve] == approx([95 * x + 200 * max(x - 6, 0) + rest for x, _ in curve], abs=1)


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
    miss = np.abs(smf.ols("Cost ~ Hours", table).fit().get_influence().resid_press).mean()
    gain = 1 - miss / (table.Cost - table.Cost.mean()).abs().mean()
    assert f"by {miss:.3g} on average. That is {gain:.0%} less" in beside(summary, "Accuracy")[0]


def test_among_many_drivers_the_sentences_follow_the_bars_and_the_rest_has_no_bar(tmp_path, monkeypatch):
    monkeypatch.setattr(order, "_FULL_RANKING_WORK", 0)  # as in a large model, and with a quick order that is wrong
    monkeypatch.setattr(order, "_parts_of_predictions", lambda model, needs: np.arange(12.0))
    x = hadamard(32)[:, 1:14] * 1.5
    slopes = np.arange(32.0, 20, -1)
    table = pd.DataFrame(x[:, :12], columns=list("ABCDEFGHIJKL")).assign(Cost=x @ [*slopes, 9])
    path, shares = reported(tmp_path, table.to_csv(index=False)), 100 * slopes**2 / (slopes @ slopes)
    text = text_of(sheets(path)["Summary"])
    assert f"A accounts for {shares[0]:.0f}%, followed by B ({shares[1]:.0f}%), C (" in text and "8 more." in text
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
    folds = table.groupby(table.index % 10)
    unseen = pd.concat(smf.logit("late ~ Hours", table.drop(each.index)).fit(disp=0).predict(each) for _, each in folds)
    on_time, late = unseen.groupby(table.late).mean()
    assert f"of {late:.0%} where late was Yes, against {on_time:.0%} where" in beside(book["Summary"], "Accuracy")[0]


def test_a_table_of_nothing_but_text_keeps_all_of_its_rows(tmp_path):
    rows = ["Boiler,Yes"] * 6 + ["Boiler,No"] * 2 + ["Cooling,Yes"] * 3 + ["Cooling,No"] * 4
    book = sheets(reported(tmp_path, "\n".join(["Type,Late", *rows]), "Late"))
    assert beside(book["Coefficients"], "Type: Cooling")[6] == approx((3 / 4) / (6 / 2))


def test_a_method_whose_drivers_cannot_be_ranked_has_no_bars(tmp_path):
    path = reported(tmp_path, jobs().to_csv(index=False), options="terms=Hours + Type; method=ridge")
    assert chart_bars(path) == {} and "it missed Cost by" in text_of(sheets(path)["Summary"])
