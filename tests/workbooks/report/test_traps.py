"""Kinds of table that mislead a naive report. The data is constructed, so the right answers are known."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx

from tests.workbooks.generated import assert_sound, beside, chart_series, sheets, text_of
from tests.workbooks.report.exports import reported
from tests.workbooks.report.test_summary import figures
from xl_linreg import call
from xl_linreg.workbooks.data_file import read_data_file
from xl_linreg.workbooks.report.analysis import printed_tables, tidy_file
from xl_linreg.workbooks.sharing.share import share

RANDOM = np.random.default_rng(11)
X, NOISE = RANDOM.uniform(5, 30, 120).round(1), RANDOM.normal(0, 1, 120)
MONTHS, DAYS = pd.date_range("2022-01-01", periods=36, freq="MS"), pd.date_range("2024-01-01", periods=280)
RISING = (1000 + 20 * np.arange(36) + 10 * NOISE[:36]).round()
NEXT_YEAR = 1000 + 20 * np.arange(36, 48)


def printed(folder, columns, options=None):
    """The judgement and the tables. y is the last column."""
    pd.DataFrame(columns).to_csv(folder / "data.csv", index=False)
    y = list(columns)[-1]
    tidy = tidy_file(read_data_file(folder / "data.csv", y), y, options)
    return tidy.judgement, printed_tables(tidy)


def page(folder, columns, options=None):
    path = reported(folder, pd.DataFrame(columns).to_csv(index=False), list(columns)[-1], options)
    return path, sheets(path)["Summary"]


def test_the_parts_of_a_sum_are_named_first_and_left_out(tmp_path):
    casual, members = (10 * X + 20 * NOISE).round(), (500 + 20 * X + 20 * NOISE[::-1]).round()
    _, summary = page(tmp_path, {"Temp": X, "Casual": casual, "Members": members, "Rides": casual + members})
    assert summary[3][1].startswith("Rides is exactly Casual + Members. So this page leaves out Casual and Members")
    assert figures(beside(summary, "The answer")[0])[1] == approx(30, abs=1)


@pytest.mark.parametrize("made", [lambda y: (0.03 * y).round(2), lambda y: np.log(y).round(6)])
def test_a_column_made_from_y_is_no_driver_unless_it_is_listed(made, tmp_path):
    revenue = (900 + 40 * X + 50 * NOISE).round(2)
    table = {"Visits": X, "Made": made(revenue), "Revenue": revenue}
    found, tables = printed(tmp_path, table)
    assert "Made is exactly" in found.rules[0] and beside(tables["Fit"], "Visits")[0] == approx(40, abs=2)
    found, tables = printed(tmp_path, table, "terms=Visits + Made")
    assert not found.rules and tables["Findings"][1][:2] == ["Warning", "Exact relation"]


@pytest.mark.parametrize(
    ("cost", "band", "options"),
    [("=85*A{row}", "{depot}", ""), ("{cost}", '=IF(C{row}>1500,"High","Low")', "terms=-Band")],
)
def test_formulas_show_which_way_round_a_rule_is(cost, band, options, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Hours", "Band", "Cost"])
    for row, (hours, noise) in enumerate(zip(X[:40].tolist(), NOISE.tolist()), 2):
        values = {"row": row, "depot": "AB"[row % 2], "cost": round(85 * hours + 30 * noise, 2)}
        book.active.append([hours, band.format(**values), cost.format(**values) if "=" in cost else values["cost"]])
    book.save(tmp_path / "data.xlsx")
    assert tidy_file(read_data_file(tmp_path / "data.xlsx", "Cost"), "Cost", None).judgement.regression == options


def test_store_numbers_do_not_reverse_an_effect(tmp_path):
    stores = np.arange(120) // 10
    level = RANDOM.uniform(0, 1, 12)[stores]
    cpi = (200 - 70 * level + X / 2).round(1)
    _, tables = printed(tmp_path, {"Store": stores + 1, "CPI": cpi, "Sales": 2000 * level + 5 * cpi + 9 * NOISE})
    assert beside(tables["Fit"], "CPI")[0] == approx(5, abs=0.7)


def test_a_year_beside_its_date_is_left_out_and_the_trend_is_by_the_year(tmp_path):
    days = np.sort(RANDOM.integers(0, 1460, 120))
    dates = pd.Timestamp("2021-01-01") + pd.to_timedelta(days, "D")
    found, tables = printed(tmp_path, {"Date": dates, "Year": dates.year, "Price": 10 + days / 730 + NOISE / 9})
    [lead] = tables["In words"][0]
    assert (
        found.forecast is None and "For each year later in Date" in lead and figures(lead)[0] == approx(0.5, abs=0.03)
    )


def test_a_quarter_beside_its_month_does_not_hide_the_best_month(tmp_path):
    sales = 1000 + 750 * (MONTHS.month == 12) + 10 * NOISE[:36]
    _, tables = printed(tmp_path, {"Month": MONTHS.month_name(), "Quarter": MONTHS.quarter, "Sales": sales})
    assert tables["In words"][0][0].startswith("Where Month is December ")


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"Year": MONTHS.year, "Month": MONTHS.month, "Quarter": MONTHS.quarter, "Sales": RISING}, None),
        ({"Period": MONTHS.strftime("%Y-%m")[::-1], "Sales": RISING[::-1]}, "headings=1"),
    ],
)
def test_a_series_is_forecast_after_its_data_beside_last_years_figures(columns, options, tmp_path):
    path, summary = page(tmp_path, columns, options)
    assert_sound(path)
    rows = [beside(summary, f"2025-{month:02}") for month in range(1, 13)]
    assert [row[0] for row in rows] == approx(NEXT_YEAR, rel=0.05) and [row[3] for row in rows] == list(RISING[-12:])
    assert "last year's figures" in beside(summary, "Accuracy")[0]
    drawn = chart_series(path)
    assert [y for _, y in sorted(drawn["Sales and its forecast", "Actual"])] == list(RISING)


def test_stacked_series_get_a_table_and_a_chart_of_the_total_which_sharing_keeps(tmp_path):
    columns = {"Month": MONTHS.repeat(2), "Product": ["Nuts", "Bolts"] * 36, "Buyer": [f"P{n}" for n in range(72)]}
    path, summary = page(tmp_path, columns | {"Sales": np.column_stack([RISING / 20, RISING]).ravel()})
    for name, size in (("Bolts", 1), ("Nuts", 0.05), ("All", 1.05)):
        total, low, high, earlier, *_ = beside(summary, name)
        assert (total, earlier) == approx((size * NEXT_YEAR.sum(), size * RISING[-12:].sum()), rel=0.05)
        assert 0.8 * total < low < total < high < 1.2 * total
    assert beside(summary, "Bolts")[5] < beside(summary, "Bolts")[6] == approx(240 / RISING[-12:].mean(), rel=0.15)
    share(path, tmp_path / "shared.xlsx")
    shared = sheets(tmp_path / "shared.xlsx")
    assert shared["Summary"] == summary and "P7" not in text_of(shared["Data"]) and "Nuts" in text_of(shared["Data"])
    drawn = chart_series(tmp_path / "shared.xlsx")["Total Sales and its forecast", "Forecast"]
    assert [y for _, y in sorted(drawn)] == approx(1.05 * NEXT_YEAR, rel=0.05)


def test_an_odd_month_and_an_unfinished_one_are_named_by_their_dates_with_no_option_text(tmp_path):
    sales = RISING * np.where(np.arange(36) == 17, 3, np.where(np.arange(36) == 35, 0.3, 1))
    _, summary = page(tmp_path, {"Month": MONTHS, "Sales": sales})
    assert re.match("Warning.* 2024-12 .* unfinished", beside(summary, "Verdict")[0])
    assert "2023-06 is left out as unusual" in text_of(summary) and "=" not in text_of(summary)
    assert beside(summary, "2025-01")[0] == approx(NEXT_YEAR[0], rel=0.05)


def test_a_falling_series_stops_at_zero_and_a_stock_is_not_led_by_its_total(tmp_path):
    _, tables = printed(tmp_path, {"Month": MONTHS, "Units": 1800 - RISING})
    assert min(row[2] for row in tables["Forecast"][1:]) == 0
    _, tables = printed(tmp_path, {"Month": MONTHS, "Subscribers": RISING})
    assert figures(tables["The forecast in words"][2][0])[2] == approx(NEXT_YEAR[-1], rel=0.05)


def test_days_that_stopped_are_not_forecast_and_quiet_days_stay_quiet(tmp_path):
    sales = 200 + 9 * np.resize(NOISE, 280)
    kept = (DAYS.day_of_week < 5) | (np.arange(280) < 154)
    _, tables = printed(tmp_path, {"Date": DAYS[kept], "Sales": sales[kept]})
    assert [row[1] for row in tables["Forecast"][1:]] == approx([200] * 10, rel=0.07)
    _, tables = printed(tmp_path, {"Date": DAYS, "Sales": (sales * np.where(DAYS.day_of_week == 6, 0.035, 5)).round()})
    assert beside(tables["Forecast"], "2024-10-13")[0] == approx(7, abs=1.5)


def test_a_series_with_a_predictor_keeps_its_drivers_and_says_what_its_forecast_assumes(tmp_path):
    path, summary = page(
        tmp_path, {"Month": MONTHS, "Ads": X[:36], "Sales": RISING + 3 * X[:36] + 300 * (MONTHS.month == 6)}
    )
    assert summary[0][0] == "What drives Sales" and "The highest month should be 2025-06" in text_of(summary)
    assert "assumes that Ads carries on as it has" in text_of(sheets(path)["Outlook"])


@pytest.mark.parametrize(
    ("y", "warning"), [((X > 17) * 1, "a straight line"), (np.where(X > 17, "Yes", "No"), "almost foretell Late")]
)
def test_a_listed_term_that_separates_the_outcomes_does_not_stop_the_report(y, warning, tmp_path):
    path, summary = page(tmp_path, {"Hours": X, "Noise": NOISE, "Late": y}, "terms=Hours + Noise")
    assert "Hours" in beside(summary, "The answer")[0] and warning in beside(summary, "Verdict")[0]
    assert "use method=logistic" not in text_of(sheets(path)["Findings"]).lower()


def test_a_step_that_was_tried_is_not_advised(tmp_path):
    """The errors grow with Cost, which suggests a log, but its mean is a straight line."""
    table = {"Hours": X, "Cost": 20 * X * np.exp(0.3 * NOISE)}
    (_, named), (found, tried) = printed(tmp_path, table, "terms=Hours"), printed(tmp_path, table)
    assert "Try log=y" in text_of(named["Findings"]) and "tried=log=y" in found.regression
    advice = text_of(tried["Findings"])
    assert advice.count("log=y") == advice.count("It did not help to try log=y") > 0


def test_an_odd_row_with_no_label_is_named_by_its_row(tmp_path):
    path, summary = page(tmp_path, {"Hours": X, "Cost": 20 * X + NOISE + 900 * (np.arange(120) == 6)})
    assert "The oddest row (row 10 of Data) has Cost" in beside(summary, "Verdict")[0]
    assert sheets(path)["Data"][9][1] > 900


def test_a_focus_gives_the_page_its_title_and_its_next_step(tmp_path):
    table = {"Years": X, "Sex": ["F", "M"] * 60, "Pay": 30 + X + 3 * NOISE}
    _, summary = page(tmp_path, table, "focus=Sex")
    assert summary[0][0] == "How Pay differs with Sex" and beside(summary, "What to do next")[0].startswith("Before")


def in_brief(columns, options):
    rows = [list(columns), *map(list, zip(*columns.values()))]
    return [row[0] for row in call("LINEXPLAIN", rows[0][-1], rows, f"{options}; view=summary")]


def test_a_jump_has_its_date_and_a_quarterly_trend_goes_by_the_quarter():
    quarters = list(pd.date_range("2010-01-01", periods=40, freq="QS").to_pydatetime())
    rising = 100 + 6 * np.arange(40) + NOISE[:40]
    lead = in_brief({"Date": quarters, "Sales": rising}, "terms=trend(Date)")[0]
    assert lead.startswith("With each quarter that passes") and figures(lead)[0] == approx(6, abs=0.05)
    jumping = {"Date": quarters, "Sales": rising + 60 * (np.arange(40) >= 24)}
    assert "from about 2016-01-01" in in_brief(jumping, "terms=trend(Date)")[-2]


@pytest.mark.parametrize(("curve", "stretches"), [(lambda x: x**2 / 3, 1), (lambda x: (x - 18) ** 2, 2)])
def test_a_searched_curve_is_split_only_where_it_clearly_bends(curve, stretches):
    lead = in_brief({"Hours": X.tolist(), "Cost": (curve(X) - 50 + NOISE).tolist()}, "model=auto")[0]
    spans = re.findall(r"(?i)from ([\d.]+) to ([\d.]+),\D*([\d.]+) (higher|lower)", lead)
    assert len(spans) == stretches
    for start, end, size, way in spans:
        assert float(size) * (1 if way == "higher" else -1) == approx(curve(float(end)) - curve(float(start)), rel=0.1)


def test_totals_of_several_years_say_how_far_back_they_are_compared(tmp_path):
    years = {"Year": np.tile(np.arange(2005, 2025), 2), "Firm": np.repeat(["Ash", "Elm"], 20)}
    sales = np.tile(100 + 10.0 * np.arange(20), 2) * np.repeat([1, 2], 20) + np.random.default_rng(0).normal(size=40)
    path, summary = page(tmp_path, years | {"Sales": sales})
    outlook = text_of(sheets(path).get("Outlook", summary))
    assert "5 years earlier" in outlook and "Miss of the last value" in outlook and "the season" not in outlook
