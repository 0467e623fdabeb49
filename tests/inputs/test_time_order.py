"""Which column gives the order of the rows in time."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.sheets import COSTS, HOURS, coefficients, refusal, statistic, table
from xl_linreg import call
from xl_linreg.inputs.time.step import Step

WEEKS = [45292 + 7 * at for at in range(12)]
SHUFFLE = [3, 0, 7, 11, 1, 5, 9, 2, 10, 4, 8, 6]
LAG = "terms=lag(Hours); "


def rss(times, order, options="", heading="When", below=()):
    headings, *rows = table(**{heading: times, "Hours": HOURS, "Cost": COSTS})
    return statistic("rss", "Cost", [headings, *(rows[at] for at in order), *below], LAG + options)


IN_ORDER = pytest.approx(statistic("rss", [[cost] for cost in COSTS[1:]], [[hours] for hours in HOURS[:-1]]))
BACKWARDS = range(11, -1, -1)


@pytest.mark.parametrize(
    "times",
    [
        WEEKS,
        list(range(2010, 2022)),
        [f"{day}/01/2024" for day in range(10, 22)],
        [202301 + at for at in range(12)],
        [f"{2020 + at // 4} Q{at % 4 + 1}" for at in range(12)],
    ],
)
def test_an_unused_column_of_dates_turns_an_export_round(times):
    assert rss(times, BACKWARDS) == IN_ORDER
    assert rss(times, BACKWARDS, below=[["Total", sum(HOURS), sum(COSTS)]]) == IN_ORDER
    assert rss(times, SHUFFLE, "time=When") == IN_ORDER


def test_a_falling_balance_is_not_taken_for_dates():
    assert rss([52_000 - 613 * at for at in range(12)], range(12), heading="Balance") == IN_ORDER


def test_the_note_says_when_the_order_is_not_the_sheets():
    for times, noted in ((WEEKS[::-1], True), (WEEKS, False)):
        note = call("LINFIT", "Cost", table(When=times, Hours=HOURS, Cost=COSTS), "terms=Hours; se=hac")[1][-1]
        assert ("in order of When" in note) == noted


def test_the_time_column_must_exist_and_be_filled():
    sheet = table(When=[None, *WEEKS[1:]], Hours=HOURS, Cost=COSTS)
    assert "When in row 2 of the range has no time" in refusal("Cost", sheet, "terms=Hours; se=hac; time=When")
    assert 'no column "Wen"' in refusal("Cost", sheet, "terms=Hours; se=hac; time=Wen")


MONTH_NAMES = ["Sep", "Oct", "Nov", "Dec", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug"]
COUNTS = [
    ("Week", list(range(1, 13))),
    ("Week no.", [*range(48, 53), *range(1, 8)]),
    ("Month", MONTH_NAMES),
    ("Year", [*range(93, 100), *range(5)]),
    ("Quarter", [f"Q{at % 4 + 1}" for at in range(12)]),
    ("Day", [24, 25, 26, 27, 28, 31, 1, 2, 3, 4, 7, 8]),
]


def sheet_of(order, **times):
    headings, *rows = table(**times, Hours=HOURS, Cost=COSTS)
    return [headings, *(rows[at] for at in order)]


@pytest.mark.parametrize(("heading", "counts"), COUNTS)
def test_a_count_of_periods_confirms_the_order_or_reverses_it(heading, counts):
    assert rss(counts, range(12), heading=heading) == IN_ORDER
    assert rss(counts, BACKWARDS, heading=heading, below=[["Total", sum(HOURS), sum(COSTS)]]) == IN_ORDER
    assert f"order of {heading}" in call("LINFIT", "Cost", sheet_of(BACKWARDS, **{heading: counts}), LAG)[1][-1]
    assert "once, in order" in refusal("Cost", sheet_of(SHUFFLE, **{heading: counts}), LAG)


def test_a_year_beside_its_months_may_be_in_any_order_but_not_skip():
    times = {"Year": [2023] * 4 + [2024] * 8, "Month": MONTH_NAMES}
    assert statistic("rss", "Cost", sheet_of(BACKWARDS, **times), LAG) == IN_ORDER
    message = refusal("Cost", sheet_of([*range(6), *range(7, 12)], **times), LAG)
    assert statistic("rss", "Cost", sheet_of(SHUFFLE, **times), LAG) == IN_ORDER
    assert "is 2024-04-01, after 2024-02-01" in message


@pytest.mark.parametrize(
    "times",
    [
        {"Week": [at // 2 + 1 for at in range(12)]},
        {"Month": [*range(1, 7)] * 2},
        {"Year": [2010 + at // 2 for at in range(12)], "Store": ["North", "South"] * 6},
    ],
)
def test_lags_never_run_from_one_series_into_another(times):
    assert "For several series, use LINFITBY" in refusal("Cost", sheet_of(range(12), **times), LAG)


@pytest.mark.parametrize("times", [{"Date": [45292 + at // 2 for at in range(12)]}, {"Month": MONTH_NAMES}])
def test_windows_and_validation_learn_only_from_earlier_rows(times):
    def results(sheet):
        compared = call("LINCOMPARE", "Cost", sheet, "terms=Hours", "validate=time; show=Validation RMSE")
        return call("LINROLL", "Cost", sheet, 5, "terms=Hours; show=Hours")[1:], compared[1][0]

    (windows, score), (wanted_windows, wanted_score) = (
        results(sheet_of(BACKWARDS, **times)),
        results(sheet_of(range(12))),
    )
    assert [row[0] for row in windows[:8][::-1]] == pytest.approx([row[0] for row in wanted_windows[4:]])
    assert score == pytest.approx(wanted_score)


@pytest.mark.parametrize(("function", "third"), [("LINROLL", 5), ("LINCOMPARE", None)])
def test_dates_out_of_order_are_not_passed_over(function, third):
    arguments = "Cost", sheet_of(SHUFFLE, Date=WEEKS), third, "terms=Hours; validate=time"
    assert 'Add "time=Date"' in refusal(*arguments, function=function)
    counted = sheet_of(range(12), Week=list(range(1, 13)), Date=[WEEKS[at] for at in SHUFFLE])
    last_rows = [call(function, "Cost", sheet, *arguments[2:])[-1][1:-1] for sheet in (counted, sheet_of(range(12)))]
    assert last_rows[0] == pytest.approx(last_rows[1], rel=1e-12)


def test_newey_west_errors_do_not_take_shuffled_dates_for_a_series():
    shuffled, options = sheet_of(SHUFFLE, Date=WEEKS), "terms=Hours; se=hac"
    assert 'Add "time=Date"' in refusal("Cost", shuffled, options)
    wanted = statistic("se:Hours", "Cost", sheet_of(range(12)), options)
    assert statistic("se:Hours", "Cost", shuffled, f"{options}; time=Date") == pytest.approx(wanted)


def test_a_time_that_starts_again_is_several_series_but_a_time_taken_is_any_other_column():
    y = [3, 5, 4, 8, 9, 2, 6, 5, 7, 9]
    panel, durations = [0, 2, 4, 6, 7] * 2, [4, 1, 5, 2, 6, 3, 9, 1, 4, 2]
    assert "For several series" in refusal("y", table(Time=panel, y=y), "terms=lag(y)")
    assert coefficients("y", table(Time=durations, y=y), "terms=lag(y)") == pytest.approx(
        np.polyfit(y[:-1], y[1:], 1)[::-1]
    )


def test_series_stacked_with_no_time_are_not_lagged_across():
    y, stores = [3, 5, 4, 8, 9, 2, 6, 5, 7, 9], ["A"] * 5 + ["B"] * 5
    sheet = table(Store=stores, Order=range(10), y=y)
    assert "Each Store has its own block of rows" in refusal("y", sheet, "terms=lag(y)")
    assert coefficients("y", sheet, "terms=lag(y); time=Order") == pytest.approx(np.polyfit(y[:-1], y[1:], 1)[::-1])
    only_a = [[1]] * 5 + [[0]] * 5
    assert coefficients("y", sheet, "terms=lag(y)", only_a) == pytest.approx(np.polyfit(y[:4], y[1:5], 1)[::-1])


@pytest.mark.parametrize("order", [range(12), BACKWARDS])
@pytest.mark.parametrize("years", [[2024] * 12, [2023] * 7 + [2024] * 5])
def test_a_fiscal_year_is_not_sorted_as_a_calendar_year(order, years):
    assert statistic("rss", "Cost", sheet_of(order, Year=years, Month=MONTH_NAMES), LAG) == IN_ORDER


def test_the_size_of_a_number_reverses_nothing():
    balances = [60_000 - 830 * at for at in range(12)]
    assert rss(balances, range(12), heading="Month-end balance") == IN_ORDER
    dates = [datetime(2024, 1, 1) + timedelta(7 * at) for at in range(12)]
    assert statistic("rss", "Cost", sheet_of(range(12), Day=WEEKS[::-1], Posted=dates), LAG) == IN_ORDER


@pytest.mark.parametrize("times", [WEEKS, list(range(2010, 2022)), [45292 + at // 5 * 7 + at % 5 for at in range(12)]])
def test_falling_numbers_that_are_spaced_like_times_are_in_doubt_where_order_matters(times):
    sheet = sheet_of(BACKWARDS, Posted=times)
    for reason in (refusal("Cost", sheet, LAG), refusal("Cost", sheet, 5, "terms=Hours", function="LINROLL")):
        assert '"time=Posted"' in reason and '"time=rows"' in reason
    assert statistic("rss", "Cost", sheet, LAG + "time=Posted") == IN_ORDER
    assert statistic("rss", "Cost", sheet_of(range(12), Posted=times[::-1]), LAG + "time=rows") == IN_ORDER
    wanted = statistic("se:Hours", "Cost", sheet_of(range(12)), "terms=Hours; se=hac")
    assert statistic("se:Hours", "Cost", sheet, "terms=Hours; se=hac") == pytest.approx(wanted)


def test_newey_west_errors_of_each_group_follow_its_dates():
    def by_store(order, options=""):
        headings, *rows = sheet_of(order, Date=WEEKS)
        sheet = [["Store", *headings], *([store, *row] for store in "AB" for row in rows)]
        return call("LINFITBY", "Cost", sheet, "Store", f"terms=Hours; se=hac; show=Std error: Hours; {options}")

    wanted = [pytest.approx(statistic("se:Hours", "Cost", sheet_of(range(12)), "terms=Hours; se=hac"))]
    assert 'Add "time=Date"' in by_store(SHUFFLE)[0][1]
    for found in (by_store(range(12)), by_store(BACKWARDS), by_store(SHUFFLE, "time=Date")):
        assert found[1:] == [wanted, wanted]


@pytest.mark.parametrize(
    ("frequency", "period", "cycle", "following"),
    [
        ("MS", "month", 12, "2025-01"),
        ("ME", "month", 12, "2025-01"),
        ("QS", "quarter", 4, "2029 Q1"),
        ("W", "week", 52.1775, "2023-06-18"),
        ("35D", "period", 365.2425 / 35, "2025-04-20"),
        ("B", "working day", 7, "2023-02-03"),
        ("h", "hour", 24, "2023-01-02 00:00"),
    ],
)
def test_the_step_gives_the_period_the_season_and_the_next_label(frequency, period, cycle, following):
    days = (
        (pd.date_range("2023-01-01", periods=24, freq=frequency) - datetime(1899, 12, 30)) / timedelta(1)
    ).to_numpy()
    step = Step.among(np.delete(days, 9), dates=True)
    assert (step.period, step.cycles[0]) == (period, pytest.approx(cycle))
    assert step.labels(step.after(days[-1], np.array([1]))) == [following]
