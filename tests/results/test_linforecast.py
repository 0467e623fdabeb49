"""LINFORECAST on constructed series, whose true continuation is known."""

import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import xl_linreg as xl
from tests.sheets import NA, across, by_heading, cells_of, column, refusal
from xl_linreg import call
from xl_linreg.inputs.forecast.shape import series_shape
from xl_linreg.inputs.options import DEFAULTS
from xl_linreg.inputs.sheet import read_sheet

SEASON = np.array([-60, -90, -40, 0, 10, 30, 20, -20, -40, -50, 0, 240])
T = np.arange(60)
LINE = 1000.0 + 20 * T
TRUTH = LINE + SEASON[T % 12]
MONTHS = pd.date_range("2021-01-01", periods=60, freq="MS")
NOISE = np.random.default_rng(3).normal(0, 15, 1300)


def monthly(values, **others):
    return pd.DataFrame({"Month": MONTHS[: len(values)], **others, "Sales": values})


def daily(values, start="2024-01-01"):
    return pd.DataFrame({"Date": pd.date_range(start, periods=len(values)), "Sales": values})


EXACT, NOISY = monthly(TRUTH[:48]), monthly(TRUTH[:48] + NOISE[:48])


def forecast(frame, options=None, ahead=None):
    return by_heading(call("LINFORECAST", "Sales", cells_of(frame), ahead, options))


def summary(frame, options=""):
    return forecast(frame, f"view=summary; {options}")["Summary"]


def why(frame, options=None, ahead=None):
    return refusal("Sales", cells_of(frame), ahead, options, function="LINFORECAST")


def exactly(values):
    return approx(list(values), rel=1e-4)


def shape_of(frame):
    return series_shape(read_sheet("Sales", cells_of(frame)), DEFAULTS)


@pytest.mark.parametrize(
    ("times", "first"),
    [
        ({"Month": MONTHS}, "2025-01"),
        ({"Month": MONTHS + pd.offsets.MonthEnd()}, "2025-01"),
        ({"Ending": (MONTHS - pd.Timestamp("1899-12-30")).days}, "2025-01"),
        ({"Period": MONTHS.strftime("%Y-%m")}, "2025-01"),
        ({"Period": MONTHS.year * 100 + MONTHS.month}, "2025-01"),
        ({"Year": MONTHS.year, "Month": MONTHS.month}, "2025-01"),
        ({"Month": MONTHS.strftime("%b"), "Year": MONTHS.year}, "2025-01"),
        ({"FY": MONTHS.year, "Month": (T + 3) % 12 + 1}, "FY2025 Apr"),
        ({"time": 2021 + T / 12}, "2025-01"),
        ({"Month": MONTHS.strftime("%b")}, "Jan"),
        ({"Month": T + 1}, "49"),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_every_way_to_write_months_gives_the_same_forecast(times, first, step):
    found = forecast(pd.DataFrame({**times, "Sales": TRUTH})[:48][::step])
    assert found["Forecast"] == exactly(TRUTH[48:]) and found["Period"][0] == first


@pytest.mark.parametrize(
    ("times", "following"),
    [
        ({"Quarter": [f"{2020 + at // 4} Q{at % 4 + 1}" for at in range(20)]}, ["2025 Q1", "2025 Q4"]),
        ({"Year": 2020 + T[:20] // 4, "Quarter": [f"Q{at % 4 + 1}" for at in range(20)]}, ["2025 Q1", "2025 Q4"]),
        ({"Year": range(2005, 2025)}, ["2025", "2029"]),
        ({"Week": pd.date_range("2024-01-01", periods=20, freq="7D")}, ["2024-05-20", "2024-08-12"]),
        ({"Year": [2020] * 10 + [2021] * 10, "Week": [*range(44, 54), *range(1, 11)]}, ["2021-03-15", "2021-06-07"]),
        (
            {"Year": 2024, "Month": [1] * 10 + [2] * 10, "Day": [*range(22, 32), *range(1, 11)]},
            ["2024-02-11", "2024-02-24"],
        ),
        ({"Date": pd.date_range("2024-01-01", periods=20, freq="35D")}, ["2025-12-01", "2026-12-21"]),
        ({}, ["21", "32"]),
    ],
)
def test_each_period_has_its_labels_and_its_usual_horizon(times, following):
    found = forecast(
        pd.DataFrame({**times, "Sales": LINE[:20]}).sample(frac=1, random_state=0)
        if len(times) == 1
        else pd.DataFrame({**times, "Sales": LINE[:20]})
    )
    assert [found["Period"][0], found["Period"][-1]] == following
    assert found["Forecast"] == exactly(LINE[20 : 20 + len(found["Period"])])


def test_a_year_in_merged_cells_is_filled_down_on_request():
    frame = pd.DataFrame({"Year": np.where(T % 12, np.nan, MONTHS.year), "Month": MONTHS.month, "Sales": TRUTH})[:48]
    assert "gaps=fill down" in why(frame) and forecast(frame, "gaps=fill down")["Forecast"] == exactly(TRUTH[48:])


def test_with_no_time_the_rows_are_the_periods():
    found = by_heading(call("LINFORECAST", column(*TRUTH[:48]), None, 12, "season=12"))
    assert found["Forecast"] == exactly(TRUTH[48:])
    assert by_heading(call("LINFORECAST", "Sales", across(cells_of(EXACT)), 2))["Forecast"] == exactly(TRUTH[48:50])


@pytest.mark.parametrize(
    "ahead",
    [
        column(*MONTHS[[52, 49]]),
        [list(MONTHS[[52, 49]])],
        column("When", "2025-05", "2025-02", None),
        column(45778, 45689),
    ],
)
def test_future_dates_are_answered_in_their_own_order(ahead):
    found = forecast(EXACT, "show=Date, Forecast, Year earlier, Note", ahead)
    assert found["Date"] == [45778, 45689] and found["Note"] == ["", ""]
    assert found["Forecast"] == exactly(TRUTH[[52, 49]]) and found["Year earlier"] == list(TRUTH[[40, 37]])


def test_a_total_of_scattered_dates_says_how_many_it_adds_up():
    found = forecast(EXACT, "total=yes", column(45778, 45689))
    assert found["Forecast"] == exactly([TRUTH[[52, 49]].sum()]) and found["Note"] == ["It adds up only 2 months."]


def test_closing_rows_are_the_periods_to_forecast_in_any_order():
    frame = monthly(np.where(T < 48, TRUTH, np.nan))[:51]
    for each in (frame, frame[::-1]):
        found = forecast(each)
        assert found["Forecast"] == exactly(TRUTH[48:51]) and found["Note"] == [""] * 3


PRICE = np.random.default_rng(5).uniform(4, 9, 60)
PROMO = np.where(np.random.default_rng(6).random(60) < 0.3, "Yes", "No")


@pytest.mark.parametrize(
    ("terms", "effect"),
    [
        ("Price", -30 * PRICE),
        ("ln(Price) + Promo", -200 * np.log(PRICE) + 150 * (PROMO == "Yes")),
        ("lag(Price)", -30 * np.roll(PRICE, 1)),
        ("-Promo", -30 * PRICE),
    ],
)
def test_predictors_take_their_future_from_ahead_or_the_closing_rows(terms, effect):
    frame = monthly(TRUTH + effect, Price=PRICE, Promo=PROMO)
    closed = frame.assign(Sales=frame.Sales.where(T < 48))
    for found in (
        forecast(closed, f"terms={terms}"),
        forecast(frame[:48], f"terms={terms}", cells_of(frame[48:])),
        forecast(frame[:48], f"terms={terms}", cells_of(frame[48:][["Promo", "Price"]])),
    ):
        assert found["Forecast"] == approx(list(frame.Sales[48:]), rel=1e-3)
    assert "has no usable value for 2025-0" in why(frame[:48], f"terms={terms}")


def test_a_column_is_no_predictor_unless_it_is_named():
    assert forecast(NOISY.assign(Price=PRICE[:48])) == forecast(NOISY)


def test_a_price_far_from_the_past_is_noted():
    frame = monthly((TRUTH - 30 * PRICE)[:48], Price=PRICE[:48])
    notes = forecast(frame, "terms=Price", column(6, 20))["Note"]
    assert notes[0] == "" and "Price is 20, outside" in notes[1]


STACKED = pd.concat([NOISY.assign(Product="Bolts"), NOISY.assign(Product="Nuts", Sales=NOISY.Sales / 20)])


def test_each_group_is_its_own_series_and_all_allows_for_their_moving_together():
    alone, found = forecast(NOISY, "total=yes"), forecast(STACKED, "by=Product; total=yes")
    assert found["Product"] == ["Bolts", "Nuts", "All"] and alone["Year earlier"] == [approx(NOISY.Sales[36:].sum())]
    for heading in ("Forecast", "Lower", "Upper", "Year earlier"):
        assert found[heading] == approx(alone[heading][0] * np.array([1, 0.05, 1.05]), rel=1e-3)
    assert sum(forecast(NOISY)["Forecast"]) == approx(alone["Forecast"][0]) == approx(TRUTH[48:].sum(), rel=0.02)


@pytest.mark.parametrize(("rows", "reason"), [(2, '"Pins" has no forecast'), (40, '"Pins" ends with 2024-04')])
def test_a_group_that_fails_or_ends_early_spoils_only_its_row_and_the_total(rows, reason):
    frame = pd.concat([STACKED, NOISY[:rows].assign(Product="Pins")])
    found = forecast(frame, "by=Product; total=yes")
    assert found["Forecast"][:2] == approx(forecast(STACKED, "by=Product; total=yes")["Forecast"][:2])
    assert found["Forecast"][3] == NA and reason in found["Note"][3]
    for view in ("forecast", "history", "accuracy", "summary"):
        assert "Pins" in forecast(frame, f"by=Product; view={view}")["Product"]


def test_groups_may_be_of_two_columns_and_have_their_own_closing_rows():
    whole = monthly(np.where(T < 48, TRUTH - 30 * PRICE, np.nan), Price=PRICE)[:50]
    parts = [whole.assign(Store=store, Item=item, Sales=whole.Sales * item) for store in "AB" for item in (1, 2)]
    found = forecast(pd.concat(parts), "by=Store, Item; terms=Price")
    assert found["Store"] == list("AAAABBBB") and found["Item"] == [1, 1, 2, 2] * 2
    assert found["Forecast"] == approx(np.tile((TRUTH - 30 * PRICE)[48:50], 4) * found["Item"], rel=1e-3)


def orders(start, end):
    days = pd.date_range(start, end)
    return pd.DataFrame({"Date": days.repeat(2), "Sales": 600 / days.days_in_month.repeat(2)})


def test_orders_are_added_up_and_part_months_are_left_out():
    found = forecast(orders("2023-01-20", "2024-12-10"), "per=month", 2)
    assert found["Period"] == ["2024-12", "2025-01"] and found["Forecast"] == exactly([1200, 1200])
    assert "2023-01 and 2024-12 are left out" in found["Note"][0]
    weekdays = orders("2023-01-01", "2024-11-30").query("Date.dt.day_of_week < 5")  # it ends on Friday the 29th
    assert forecast(weekdays, "per=month", 1)["Period"] == ["2024-12"]
    assert forecast(EXACT[1:47], "per=quarter; view=history")["Actual"] == approx(
        TRUTH[3:45].reshape(-1, 3).sum(axis=1)
    )


def test_a_period_with_no_orders_is_0_up_to_the_tables_last_date():
    frame = pd.concat(
        [orders("2024-01-01", "2024-12-31").assign(Item="A"), orders("2024-03-01", "2024-09-30").assign(Item="B")]
    )
    found = forecast(frame[frame.Date.dt.month != 5], "per=month; by=Item; view=history")
    assert found["Actual"][12:] == approx([1200, 1200, 0, 1200, 1200, 1200, 1200, 0, 0, 0])


def test_holidays_are_learnt_and_loaded_only_when_asked(monkeypatch):
    frame = daily(1000 + NOISE[:1096], "2021-11-21")
    is_thanksgiving = (frame.Date.dt.month == 11) & (frame.Date.dt.day_of_week == 3) & frame.Date.dt.day.between(22, 28)
    frame.loc[is_thanksgiving, "Sales"] -= 500
    found = forecast(frame, "holidays=US")
    assert found["Period"][7] == "2024-11-28" and found["Forecast"][6:9] == approx([1000, 500, 1000], abs=60)
    assert "no holidays for" in why(frame, "holidays=Atlantis")
    monkeypatch.setitem(sys.modules, "holidays", None)
    assert forecast(NOISY)


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({20: np.nan, 21: np.nan}, "2022-09 to 2022-10 are missing"),
        ({30: 20_000}, "2023-07 is left out as unusual"),
        ({27: 100, 28: 80, 29: 300}, "2023-04 to 2023-06 are left out as unusual"),
        (dict.fromkeys(range(10), 0), "before a launch"),
        ({47: 600}, "2024-12 (600) looks unfinished"),
    ],
)
def test_an_upset_in_the_past_is_named_and_does_not_bend_the_forecast(changes, note):
    frame = NOISY.copy()
    frame.loc[list(changes), "Sales"] = list(changes.values())
    found = forecast(frame)
    assert note in found["Note"][0] and found["Forecast"] == approx(TRUTH[48:], rel=0.05)


def test_an_unfinished_last_month_is_in_every_note_and_in_the_verdict_unless_it_is_kept():
    frame = monthly(np.append(NOISY.Sales[:47], 600))
    assert all("doubts=keep" in note for note in forecast(frame)["Note"]) and summary(frame)[5].startswith("Warning")
    kept = forecast(frame, "doubts=keep")
    assert "unfinished" not in kept["Note"][0] and kept["Lower"][0] < forecast(frame)["Lower"][0]


@pytest.mark.parametrize("months", [12, 24])
def test_a_short_history_gives_a_forecast_that_its_range_covers(months):
    found = forecast(monthly(LINE[:months] + NOISE[:months]))
    assert all(found["Lower"] < LINE[months : months + 12]) and all(found["Upper"] > LINE[months : months + 12])
    assert summary(NOISY[:12])[5].startswith("Warning")


def test_what_was_never_negative_is_never_forecast_below_0():
    falling = forecast(monthly(np.abs(1000 - 26 * T[:36] + NOISE[:36])))
    sparse = forecast(monthly(np.random.default_rng(1).poisson(0.5, 48)))
    assert min(falling["Lower"]) == min(sparse["Lower"]) == 0 and falling["Forecast"][-1] < 60
    assert 0.25 < np.mean(sparse["Forecast"]) < 0.8


def test_exact_growth_continues_with_no_cap():
    assert forecast(monthly(100 * 1.2 ** T[:24]))["Forecast"] == approx(100 * 1.2 ** T[24:36], rel=1e-3)


@pytest.mark.parametrize("weekends_until", ["2023-01-01", "2024-06-01"])
def test_days_with_no_rows_lately_are_not_forecast(weekends_until):
    frame = daily(200 + NOISE[:278]).query("Date.dt.day_of_week < 5 or Date < @weekends_until")
    found = forecast(frame)
    assert found["Period"] == list(pd.bdate_range("2024-10-07", periods=10).strftime("%Y-%m-%d"))
    assert found["Forecast"] == approx([200] * 10, abs=12) and "missing" not in found["Note"][0]
    assert len(forecast(frame, ahead=7)["Period"]) == 7
    saturday, monday = forecast(frame, ahead=column("2024-10-12", "2024-10-14"))["Forecast"]
    assert saturday == NA and monday == approx(found["Forecast"][5], rel=0.01)


def test_a_near_empty_sunday_stays_near_empty():
    frame = daily(np.where(np.arange(280) % 7 == 6, 7 + NOISE[:280] / 15, 1400 + 4 * NOISE[:280]))
    assert forecast(frame)["Forecast"][5:7] == [approx(1400, rel=0.05), approx(7, abs=2)]


@pytest.mark.parametrize(("step", "count", "weekly"), [(7, 320, 0), (1, 1100, 100)])
def test_a_yearly_cycle_keeps_to_the_calendar_through_53_week_years_and_beside_a_weekly_one(step, count, weekly):
    dates = pd.date_range("2019-01-07", periods=count + 52, freq=f"{step}D")
    truth = np.array(1000 + 300 * np.cos(2 * np.pi * dates.day_of_year / 365.25) + weekly * (dates.day_of_week >= 5))
    found = forecast(pd.DataFrame({"Date": dates[:count], "Sales": truth[:count] + NOISE[:count]}), ahead=52)
    assert found["Forecast"] == approx(truth[count:], abs=30)


def test_the_history_splits_each_expected_value_into_its_parts():
    frame = monthly(np.where(T < 48, TRUTH - 30 * PRICE + NOISE[:60], np.nan), Price=PRICE)
    found = forecast(frame, "terms=Price; view=history")
    assert found["Actual"] == list(frame.Sales[:48]) and found["Period"][-1] == "2024-12"
    assert np.sum([found[each] for each in ("Baseline", "Season", "Price part")], axis=0) == approx(found["Expected"])
    assert np.polyfit(PRICE[:48], found["Price part"], 1)[0] == approx(-30, rel=0.15)
    assert forecast(frame[:48], "terms=Price; view=history")["Season"] == approx(found["Season"], abs=1)


def test_the_back_test_measures_last_years_figures_and_the_last_value():
    found = forecast(monthly(LINE[:48]), "view=accuracy")
    assert found["Method"] == ["LINFORECAST", "Same month last year", "Last value"]
    assert found["Average miss"] == approx([0, 240, 130], abs=0.01) and found["Note"][0].startswith("OK")


def test_the_verdict_is_not_green_where_last_years_figures_did_better():
    pattern = np.random.default_rng(2).uniform(100, 900, 12)[T % 12]
    for values in (pattern[:26] + NOISE[:26] / 15, pattern[:40] + NOISE[:40], pattern + 6 * NOISE[:60]):
        found = forecast(monthly(values), "view=accuracy")
        assert found["Average miss"][0] <= found["Average miss"][1] or found["Note"][0].startswith("Warning")
    turned = monthly(np.where(T < 30, 1000 + 60 * T, 2800 + NOISE[:60])[:48])
    assert "last year's figures did better" in summary(turned)[5] or "range held only" in summary(turned)[5]


def test_the_summary_is_true_of_a_stock():
    average, last, total, peak, accuracy, verdict = summary(EXACT)
    assert "average about 2,070 a month, up 13% on 1,830 a year earlier" in average
    assert "In 2025-12 it should be about 2,420, up 11% on 2,180" in last
    assert total.startswith("If the months add up, the total is about 24,840, against 21,960")
    assert "highest month should be 2025-12 (2,420), and the lowest 2025-02 (1,890)" in peak
    assert "last year's figures" in accuracy and verdict.startswith("OK")


@pytest.mark.parametrize(
    ("frame", "options", "ahead", "reason"),
    [
        (STACKED, None, None, '"by=Product" to forecast each group, or "per=month"'),
        (pd.DataFrame({"Year": ["2024/25", "2023/24", "2022/23"], "Sales": LINE[:3]}), None, None, "newest first"),
        (pd.concat([EXACT] * 2).assign(Order=[f"A{at}" for at in range(96)]), None, None, 'Add "per=month" to add'),
        (EXACT.assign(Sales=[f"A{at}" for at in range(48)]), None, None, "47 other cells hold text too"),
        (EXACT[:2], None, None, "needs at least 3"),
        (EXACT, None, column(MONTHS[3], MONTHS[50]), "2021-04-01 is not after the data"),
        (EXACT, None, 2.5, "whole number"),
        (EXACT, None, 5000, "over the limit"),
        (EXACT, "per=week", None, "cannot be added up into weeks"),
        (EXACT, "log=y", None, "chooses its own model"),
        (EXACT, "terms=lag(Sales)", None, "own history"),
        (EXACT.assign(Month=[*MONTHS[:47], "Budget"]), None, None, 'it is labelled "Budget", unlike the data'),
        (EXACT.assign(Month=[*MONTHS[:47], "soon"]), "totals=keep", None, 'the text "soon"'),
        (EXACT.assign(Month=[*MONTHS[:47], None]), None, None, "has no time"),
        (EXACT.assign(Month=[pd.Timestamp("1921-01-01"), *MONTHS[1:48]]), None, None, "is 1921-01-01 and"),
        (
            pd.concat([orders("2024-01-01", "2024-09-30"), orders("2042-10-01", "2042-10-01")]),
            "per=month",
            None,
            "nothing between them",
        ),
        (
            EXACT.assign(Month=MONTHS[0] + pd.to_timedelta(np.cumsum(2 + T[:48] * 7 % 19), "D")),
            None,
            None,
            "not evenly spaced",
        ),
        (pd.DataFrame({"Posted": 45292 + 7 * T, "Other": PRICE, "Sales": LINE}), None, None, '"time=Posted"'),
    ],
)
def test_what_cannot_be_forecast_says_why(frame, options, ahead, reason):
    assert reason in why(frame, options, ahead)


def test_too_many_series_are_refused_before_any_is_fitted(monkeypatch):
    monkeypatch.setattr("xl_linreg.results.forecast.outlook.forecast_all", None)
    frame = pd.DataFrame({"Item": np.repeat(range(9000), 4), "Year": [*range(2020, 2024)] * 9000, "Sales": 1.0})
    with pytest.raises(xl.InputError, match="over half a minute"):
        xl.linforecast("Sales", frame, by="Item", view="accuracy", totals="keep")


@pytest.mark.parametrize("spelling", ["%G-W%V", "%G W%V", "Wk %V %G", "KW%V/%G"])
def test_weeks_written_with_their_year_are_dates_in_any_order(spelling):
    days = pd.date_range("2019-01-07", periods=160, freq="7D")
    frame = pd.DataFrame({"Week": days, "Sales": 500 + 200 * np.sin(np.arange(160) / 52.18 * 2 * np.pi) + NOISE[:160]})
    found, dated = forecast(frame.assign(Week=days.strftime(spelling))[::-1]), forecast(frame)
    assert found["Period"][0] == "2022-01-31" and found["Forecast"] == approx(dated["Forecast"])


def test_a_holiday_takes_nothing_from_a_day_that_is_free_anyway():
    frame = daily(NOISE[:1270], "2017-07-01")
    is_christmas = (frame.Date.dt.month == 12) & frame.Date.dt.day.between(25, 26)
    frame["Sales"] += np.where((frame.Date.dt.day_of_week > 4) | is_christmas, 300, 1000)
    found = forecast(frame, "holidays=US", ahead=column("2020-12-25", "2020-12-26"))
    assert found["Forecast"] == approx([300, 300], abs=60)


def test_a_series_too_long_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr("xl_linreg.results.forecast.outlook.forecast_all", None)
    with pytest.raises(xl.InputError, match="too much memory"):
        xl.linforecast(100 + np.random.default_rng(0).normal(size=20_000), season=52)


def test_newest_first_periods_under_a_declared_heading_row_are_forecast_from_their_end():
    found = forecast(NOISY.assign(Month=NOISY.Month.dt.strftime("%Y-%m"))[::-1], "headings=1; total=yes")
    assert found["Period"] == ["2025-01 to 2025-12"] and found["Forecast"] == approx([TRUTH[48:].sum()], rel=0.02)


def test_other_functions_refuse_its_options():
    assert "an option of LINFORECAST" in refusal("Sales", cells_of(STACKED), "by=Product")


def test_a_frame_may_hold_its_time_in_its_index():
    frame = monthly(TRUTH - 30 * PRICE, Price=PRICE).set_index("Month")
    found = xl.linforecast("Sales", frame[:48], frame[48:][["Price"]], terms="Price")
    assert found.index[0] == "2025-01" and list(found.Forecast) == approx(list(frame.Sales[48:]), rel=1e-3)
    assert list(xl.linforecast(EXACT.set_index("Month").Sales, ahead=MONTHS[50:52]).Forecast) == exactly(TRUTH[50:52])
    assert xl.linforecast("Sales", STACKED, by="Product", total=True).index.tolist() == ["Bolts", "Nuts", "All"]


def test_a_table_is_known_for_a_series_stacked_series_or_orders():
    assert shape_of(NOISY).options == "" and shape_of(STACKED).options == "by=Product"
    assert shape_of(orders("2022-01-01", "2024-12-31")).options == "per=month"
    assert shape_of(pd.DataFrame({"Price": PRICE, "Sales": LINE})) is None


@pytest.mark.parametrize("step", ["D", "W"])
def test_the_summary_of_days_or_weeks_says_that_holidays_are_not_allowed_for(step):
    days = pd.DataFrame({"Day": pd.date_range("2017-01-01", periods=400, freq=step), "Sales": 100 + NOISE[:400] / 9})
    assert "holidays=US" in call("LINFORECAST", "Sales", cells_of(days), 7, "view=summary")[-1][0]


def test_a_flag_ahead_may_mix_true_and_1_as_new_cases_may():
    promo = (T[:48] % 5 == 0) * 1.0
    frame = monthly(TRUTH[:48] + 80 * promo, Promo=promo)
    assert forecast(frame, "terms=Promo", [[True], [1], [False]]) == forecast(frame, "terms=Promo", column(1, 1, 0))


def test_a_week_skipped_in_a_count_that_starts_again_is_a_gap():
    frame = pd.DataFrame({"Week": np.arange(40, 70) % 52 + 1, "Sales": LINE[:30]}).drop([5, 20])
    assert forecast(frame, ahead=2)["Forecast"] == exactly(LINE[30:32])
    assert forecast(frame, "view=history")["Note"].count("Missing.") == 2


def test_years_that_all_have_52_weeks_lack_no_week_53():
    weeks = np.arange(40, 70)  # 2020 has 53 by the ISO rule
    frame = pd.DataFrame({"Year": 2020 + weeks // 52, "Week": weeks % 52 + 1, "Sales": LINE[:30]})
    assert forecast(frame, ahead=2)["Forecast"] == exactly(LINE[30:32])
    assert forecast(frame, "view=history")["Actual"] == list(LINE[:30])


@pytest.mark.parametrize(("months", "seen"), [(11, "cannot be seen"), (12, "is only a rough guess")])
def test_a_short_history_says_whether_its_forecast_has_a_season(months, seen):
    assert f"the season {seen}." in forecast(NOISY[:months])["Note"][0]
