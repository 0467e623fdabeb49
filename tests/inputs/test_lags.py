"""lag and carryover: which row is "earlier", against pandas' shift and statsmodels."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.tsa.filters.filtertools import recursive_filter

from tests.series import monthly
from tests.sheets import by_heading, cells_of, coefficients, column, fitted, refusal
from xl_linreg import call, lincompare, lindrivers, linfit

SERIES = monthly(1)
SHEET = cells_of(SERIES)
LAGS = "terms=Spend + lag(Spend, 2) + lag(Sales)"


def by_shifting(frame):
    return pytest.approx(list(smf.ols("Sales ~ Spend + Spend.shift(2) + Sales.shift(1)", frame).fit().params))


def changed(row, heading, value, frame=SERIES):
    frame = frame.copy()
    frame.loc[row, heading] = value
    return frame


WANTED = by_shifting(SERIES)
SHUFFLED = SERIES.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (SERIES, ""),
        (SERIES[::-1], ""),
        (SHUFFLED, "time=Month"),
        (SERIES.drop(columns="Month"), ""),
        (SERIES.assign(Month=SERIES.Month + pd.offsets.BMonthEnd())[::-1], ""),
        (SERIES.assign(Month=SERIES.Month.dt.strftime("%Y %b"))[::-1], ""),
        (SERIES.assign(Month=pd.date_range("2021-01-04", periods=48, freq="28D")), ""),
        (SERIES.assign(Month=pd.date_range("2021-01-04", periods=48, freq="35D")), ""),
        (SERIES.assign(Month=pd.date_range("2021-01-04", periods=48, freq="100ms")), ""),
        (SERIES.assign(Month=pd.bdate_range("2021-01-04", periods=48)), ""),
        (SERIES.drop(columns="Month").assign(Year=SERIES.Month.dt.year), ""),
    ],
)
def test_lags_follow_time_however_the_sheet_is_laid_out(frame, options):
    assert coefficients("Sales", cells_of(frame), f"{LAGS}; {options}") == WANTED
    assert list(linfit("Sales", frame, f"{LAGS}; {options}")["Coefficient"]) == WANTED


def test_y_can_be_lagged_from_its_own_range_and_with_no_heading():
    assert coefficients(cells_of(SERIES[["Sales"]]), cells_of(SERIES[["Spend"]]), LAGS) == WANTED
    assert coefficients(column(*SERIES.Sales), column(*SERIES.Spend), "terms=X1 + lag(X1, 2) + lag(y)") == WANTED


def test_lags_are_taken_before_rows_with_gaps_are_dropped():
    frame = changed(20, "Sales", np.nan, changed(10, "Spend", np.nan))
    assert coefficients("Sales", cells_of(frame), LAGS) == by_shifting(frame)
    only_lagged = smf.ols("Sales ~ Spend.shift(1)", frame).fit()
    assert coefficients("Sales", cells_of(frame), "terms=lag(Spend)") == pytest.approx(list(only_lagged.params))


def test_the_oldest_rows_serve_as_lags_though_they_have_no_y():
    frame = changed([0, 1], "Sales", np.nan)
    wanted = smf.ols("Sales ~ Spend.shift(2)", frame).fit()
    assert coefficients("Sales", cells_of(frame[::-1]), "terms=lag(Spend, 2)") == pytest.approx(list(wanted.params))


def test_a_total_and_planned_rows_are_not_periods():
    planned = [[datetime(2025, 1, 1), 5.0, None], ["Total", SERIES.Spend.sum(), SERIES.Sales.sum()]]
    new = [["Spend"], [5.0]]
    for extra in planned:
        assert call("LINPREDICT", "Sales", [*SHEET, extra], new, LAGS) == call("LINPREDICT", "Sales", SHEET, new, LAGS)


def test_a_kept_gap_is_lagged_with_its_marker():
    frame = changed([10, 30], "Spend", np.nan)
    made = frame.assign(gap=1.0 * frame.Spend.isna(), Spend=frame.Spend.fillna(frame.Spend.mean()))
    fit = fitted("Sales", cells_of(frame), "terms=lag(Spend); gaps=keep")
    assert fit["Term"][1:] == ["lag(Spend, 1)", "lag(Spend, 1): missing"]
    wanted = smf.ols("Sales ~ Spend.shift(1) + gap.shift(1)", made).fit()
    assert fit["Coefficient"] == pytest.approx(list(wanted.params))


@pytest.mark.parametrize(
    ("options", "formula", "name"),
    [
        ("carryover(Spend, 70%)", "Sales ~ stock + I(0.7 ** np.arange(1, 49))", "carryover(Spend, 0.7)"),
        ("lag(Sales); log=y", "np.log(Sales) ~ np.log(Sales.shift(1))", "ln(lag(Sales, 1))"),
        ("lag(Spend); log=x", "Sales ~ np.log(Spend.shift(1))", "ln(lag(Spend, 1))"),
        ("lag(Spend); log=y", "np.log(Sales) ~ Spend.shift(1)", "lag(Spend, 1)"),
    ],
)
def test_carryover_and_logs(options, formula, name):
    wanted = smf.ols(formula, SERIES.assign(stock=recursive_filter(SERIES.Spend, [0.7]))).fit()
    fit = fitted("Sales", cells_of(SERIES[::-1]), f"terms={options}")
    assert (fit["Term"][1], fit["Coefficient"]) == (name, pytest.approx(list(wanted.params)))


STORES = {"A": SERIES, "B": monthly(2)}
PANEL = pd.concat([frame.assign(Store=name) for name, frame in STORES.items()]).sort_values("Month", ascending=False)


def test_linfitby_lags_within_each_group():
    found = by_heading(call("LINFITBY", "Sales", cells_of(PANEL), "Store", "terms=lag(Sales) + carryover(Spend, 0.5)"))
    for at, frame in enumerate(STORES.values()):
        made = frame.assign(stock=recursive_filter(frame.Spend, [0.5]))
        wanted = smf.ols("Sales ~ Sales.shift(1) + stock + I(0.5 ** np.arange(48))", made).fit().params[:3]
        assert [found[name][at] for name in ("Intercept", "lag(Sales, 1)", "carryover(Spend, 0.5)")] == pytest.approx(
            list(wanted)
        )


def test_a_filter_picks_one_series_out_of_several():
    assert coefficients("Sales", cells_of(PANEL), LAGS, column("w", *(1.0 * (PANEL.Store == "A")))) == WANTED


def test_a_lag_belongs_to_its_column_and_competes_on_the_same_rows():
    drivers = lindrivers("Sales", SERIES, "terms=kink(Spend, 8) + lag(Spend) + lag(Sales)")
    assert drivers["df"].to_dict() == {"Spend": 3, "Earlier Sales": 1}
    assert drivers.loc["Spend", "Note"].startswith("Sales rises with Spend")
    compared = lincompare("Sales", SERIES, ["terms=Spend", "terms=Spend + lag(Sales, 3)"])
    assert compared.loc["terms=Spend", "R²"] == pytest.approx(smf.ols("Sales ~ Spend", SERIES[3:]).fit().rsquared)


WEEKS = pd.date_range("2020-08-03", periods=48, freq="7D")  # 2020 has 53 weeks
WORKING_DAYS = pd.bdate_range("2021-01-04", periods=48)
SKIPPABLE = {
    "weeks": {"Date": WEEKS},
    "days": {"Date": pd.date_range("2021-01-04", periods=48)},
    "numbered weeks": {"Week": np.arange(1, 49)},
    "weeks that start again": {"Week": np.arange(44, 92) % 52 + 1},
    "ISO weeks": {"Year": WEEKS.isocalendar().year.to_numpy(int), "Week": WEEKS.isocalendar().week.to_numpy(int)},
    "years of 52 weeks": {"Year": 2020 + np.arange(30, 78) // 52, "Week": np.arange(30, 78) % 52 + 1},
}
THRICE_WEEKLY = pd.date_range("2021-01-04", periods=48, freq=pd.offsets.CDay(weekmask="1010100"))
CLOSING = {
    "working days": ({"Date": WORKING_DAYS}, [7, 30, 31], 5),
    "three days a week": ({"Date": THRICE_WEEKLY}, [7, 30, 31], 3),
    "numbered days": ({"Day": (WORKING_DAYS - WORKING_DAYS[0]).days + 1}, [], 5),
    "day of the month": ({"Year": WORKING_DAYS.year, "Month": WORKING_DAYS.month, "Day": WORKING_DAYS.day}, [7], 5),
}


@pytest.mark.parametrize(("times", "holidays", "week"), CLOSING.values(), ids=CLOSING)
def test_working_days_pass_over_holidays_but_not_over_a_missing_week(times, holidays, week):
    whole, carried = SERIES.drop(columns="Month").assign(**times), "terms=carryover(Spend, 0.5)"
    trading, skipping = cells_of(whole.drop(holidays)), whole.drop(range(10, 10 + week))
    assert coefficients("Sales", trading, LAGS) == by_shifting(whole.drop(holidays))
    assert ("as holidays" in fitted("Sales", trading, LAGS)["Note"][0]) == bool(holidays)
    assert coefficients("Sales", trading, carried) == coefficients("Sales", trading, f"{carried}; time=rows")
    assert coefficients("Sales", cells_of(skipping), LAGS) == by_shifting(skipping.reindex(whole.index))
    assert "is missing and lags would slip" in refusal("Sales", cells_of(skipping), carried)


def test_one_weekend_is_enough_to_show_working_days():
    frame = SERIES.assign(Month=WORKING_DAYS)[:9]
    assert coefficients("Sales", cells_of(frame), LAGS) == by_shifting(frame)


def test_new_cases_may_follow_a_holiday_unless_they_could_be_filled_down():
    frame, terms = SERIES.assign(Month=WORKING_DAYS)[["Month", "Spend", "Sales"]], "terms=lag(Spend)"
    intercept, slope = coefficients("Sales", cells_of(frame[:46]), terms)
    later = cells_of(frame[47:])
    assert call("LINPREDICT", "Sales", cells_of(frame[:46]), later, terms)[1][0] == pytest.approx(
        intercept + slope * frame.Spend[45]
    )
    assert "cannot be filled down" in refusal("Sales", cells_of(frame[:46]), later[1:], terms, function="LINPREDICT")


@pytest.mark.parametrize("times", SKIPPABLE.values(), ids=SKIPPABLE)
def test_a_skipped_week_or_day_is_a_gap_and_shifts_no_lag(times):
    whole = SERIES.drop(columns="Month").assign(**times)
    assert coefficients("Sales", cells_of(whole), LAGS) == WANTED
    skipping = whole.drop([7, 30])
    for sheet in (skipping, skipping[::-1]):
        assert coefficients("Sales", cells_of(sheet), LAGS) == by_shifting(skipping.reindex(whole.index))
    assert "skips ahead at rows 9 and 31 of the range" in fitted("Sales", cells_of(skipping), LAGS)["Note"][0]
    assert coefficients("Sales", cells_of(skipping), f"{LAGS}; time=rows") == by_shifting(skipping)
    assert "is missing and lags would slip" in refusal("Sales", cells_of(skipping), "terms=carryover(Spend, 0.5)")


def test_a_prediction_never_lags_across_a_skipped_week():
    frame = SERIES.assign(Month=WEEKS).drop(46)
    intercept, slope = coefficients("Sales", cells_of(frame), "terms=lag(Spend, 2)")
    first, second = call("LINPREDICT", "Sales", cells_of(frame), [["Spend"], [1.0], [1.0]], "terms=lag(Spend, 2)")[1:]
    assert (str(first[0]), second[0]) == ("#N/A", pytest.approx(intercept + slope * frame.Spend[47]))


def test_uneven_times_are_counted_by_rows_and_say_so():
    frame = SERIES.assign(Month=WEEKS[0] + pd.to_timedelta(np.cumsum(np.arange(48) % 11 * 3 + 1), "D"))
    fit = fitted("Sales", cells_of(frame), LAGS)
    assert fit["Coefficient"] == WANTED and "Month is not evenly spaced, so lags count rows" in fit["Note"][0]


YEARLY = SERIES.drop(columns="Month").assign(Year=np.arange(1970.0, 2018))


@pytest.mark.parametrize(
    ("frame", "terms", "words"),
    [
        (
            SERIES.drop(7),
            "lag(Spend)",
            "Month in row 9 of the range is 2021-09-01, after 2021-07-01, so a month is missing",
        ),
        (SERIES[::3].drop(9), "lag(Spend)", "so a quarter is missing"),
        (
            YEARLY.drop(7),
            "carryover(Spend, 0.5)",
            "Year in row 9 of the range is 1978, after 1976, so a year is missing",
        ),
        (
            changed(7, "Month", datetime(2021, 7, 1)),
            "lag(Spend)",
            "Month in row 9 of the range repeats the month 2021-07-01",
        ),
        (changed(7, "Month", datetime(2021, 7, 20)), "lag(Spend)", "Month in row 9 of the range repeats the month"),
        (changed(7, "Month", pd.NaT), "lag(Spend)", "Month in row 9 of the range has no time"),
        (PANEL, "lag(Sales)", "For several series, use LINFITBY"),
        (SHUFFLED, "lag(Sales)", 'Add "time=Month"'),
        (SERIES, "lag(Spend, 48)", "#NUM! lag(Spend, 48) looks back beyond the start: the data has 48 rows."),
        (SERIES, "lag(Spend, 1e300)", "Use a shorter lag"),
        (SERIES, "lag(Spend, 47)", "only 1 usable row"),
        (SERIES, "lag(Spend, 0)", "A lag is a whole number of rows back"),
        (SERIES, "lag(Spend, 1, 2)", "lag(Spend, 1) + lag(Spend, 2)"),
        (SERIES, "carryover(Spend, 1)", "from 0 to below 1"),
        (SERIES, "carryover(Sales, 0.5)", "which is y itself"),
        (
            changed(7, "Spend", np.nan),
            "carryover(Spend, 0.5)",
            "Spend in row 9 of the range has no value, and every later",
        ),
        (changed(7, "Spend", 0), "ln(lag(Spend))", "In row 10 of the range, lag(Spend, 1) is 0"),
    ],
)
def test_a_series_that_cannot_be_lagged_says_why(frame, terms, words):
    assert words in refusal("Sales", cells_of(frame), f"terms={terms}")
