"""The options that a table gets by default. All of the data is constructed."""

import numpy as np
import pandas as pd
import pytest

from xl_linreg.errors import InputError
from xl_linreg.presentation.choices import choose_options
from xl_linreg.presentation.judgement import judge

COUNT = 36
RANDOM = np.random.default_rng(3)
HOURS = RANDOM.uniform(1, 9, COUNT).round(1)
COST = (20 + 95 * HOURS + RANDOM.normal(0, 25, COUNT)).round(2)
LATE = HOURS + RANDOM.normal(0, 3, COUNT) > 5


def chosen(columns, given=None, y=COST, by=choose_options):
    frame = pd.DataFrame({**columns, "Cost": y}).astype(object)
    cells = [[float(cell) if type(cell) is int else cell for cell in row] for row in frame.values.tolist()]
    return by([list(frame.columns), *cells], "Cost", given)


@pytest.mark.parametrize(
    ("heading", "cells", "reason"),
    [
        ("rownames", RANDOM.permutation(COUNT) * 3, "row numbers"),
        ("Unnamed: 0", range(COUNT), "row numbers"),
        ("Job", range(1, COUNT + 1), "row numbers"),
        ("CustomerID", RANDOM.integers(1000, 9000, COUNT), "ID numbers or codes"),
        ("Invoice no.", range(70_001, 70_001 + 2 * COUNT, 2), "ID numbers or codes"),
        ("Ticket", range(45_001, 45_001 + COUNT), "ID numbers or codes"),
        ("Postal Code", RANDOM.integers(10_000, 99_999, COUNT), "ID numbers or codes"),
        ("Customer", [f"Customer {number % 30}" for number in range(COUNT)], "names or free text"),
        ("Remark", ["Wet", "Came twice", "No parking", *[None] * (COUNT - 3)], "names or free text"),
        ("Currency", ["EUR"] * COUNT, "the same in every row"),
        ("Discount", ["n/a"] * COUNT, "empty"),
    ],
)
def test_a_column_that_labels_rows_is_left_out(heading, cells, reason):
    choices = chosen({heading: cells, "Hours": HOURS})
    assert choices.options.replace("[", "").replace("]", "") == f"terms=-{heading}"
    assert choices.left_out == [f"Left out {heading}: {reason}."]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Floor area", RANDOM.permutation(COUNT) * 17 + 600),
        ("Week", range(1, COUNT + 1)),
        ("Paid", RANDOM.permutation(COUNT) + 100),
        ("Number of rooms", RANDOM.integers(1, 7, COUNT)),
        ("Type", ["Boiler", "Cooling", "Heat pump"] * 12),
    ],
)
def test_a_real_predictor_stays(heading, cells):
    choices = chosen({heading: cells, "Hours": HOURS})
    assert (choices.options, choices.reasons) == ("", [])


@pytest.mark.parametrize(("heading", "is_series"), [("Ticket", False), ("Job", False), ("Date", True)])
def test_numbers_near_45000_are_days_only_under_a_heading_that_says_so(heading, is_series):
    assert bool(chosen({heading: range(45_001, 45_001 + COUNT)}, by=judge).forecast) == is_series


def test_a_count_beside_y_alone_is_what_y_is_fitted_against():
    assert chosen({"Dose": range(1, COUNT + 1)}).options == ""


@pytest.mark.parametrize("heading", ["Store ID", "Store", "Store number", "Zip", "Weekday"])
def test_a_code_that_many_rows_share_is_a_category(heading):
    assert chosen({heading: [7, 12, 40] * 12, "Hours": HOURS}).options == f"terms=Hours + category({heading})"


@pytest.mark.parametrize(("gaps", "options"), [(3, ""), (4, "gaps=keep")])
def test_gaps_are_kept_when_they_would_cost_over_a_tenth(gaps, options):
    assert chosen({"Hours": [*[None] * gaps, *HOURS[gaps:]]}).options == options


@pytest.mark.parametrize(
    ("y", "event"), [(LATE, ""), (LATE * 1.0, ""), (np.where(LATE, "Late", "On time"), "; event=On time")]
)
def test_a_y_of_two_values_is_logistic(y, event):
    assert chosen({"Hours": HOURS}, y=y).options == f"method=logistic{event}"


def test_a_category_in_which_only_one_outcome_occurs_is_no_obstacle():
    depots = np.where(np.arange(COUNT) == 0, "Island", ["North", "South"] * (COUNT // 2))
    found = chosen({"Hours": HOURS, "Depot": depots}, y=np.where(LATE, "Late", "On time"), by=judge)
    assert found.regression == "method=logistic; event=On time; model=auto"


@pytest.mark.parametrize(
    ("times", "terms"),
    [
        (pd.date_range("2022-01-01", periods=COUNT, freq="MS"), "terms=trend(When) + month(When); "),
        (pd.date_range("2022-01-01", periods=COUNT, freq="ME")[::-1], "terms=trend(When) + month(When); "),
        (pd.date_range("2022-01-01", periods=COUNT, freq="QS"), "terms=trend(When) + quarter(When); "),
        (pd.date_range("1980-01-01", periods=COUNT, freq="YS"), "terms=trend(When); "),
        (pd.date_range("2022-01-01", periods=COUNT, freq="B"), "terms=When + weekday(When); "),
        ([f"{2015 + n // 4} Q{n % 4 + 1}" for n in range(COUNT)], "terms=trend(When) + quarter(When); "),
        ([202201 + n // 12 * 100 + n % 12 for n in range(COUNT)], "terms=trend(When) + month(When); "),
        (range(1980, 1980 + COUNT), ""),
    ],
)
def test_a_regular_series_gets_a_trend_and_its_season(times, terms):
    assert chosen({"When": times}).options == f"{terms}validate=time"


def test_jobs_that_happen_to_be_two_days_apart_are_no_series():
    days = pd.date_range("2022-01-01", periods=COUNT, freq="2D")
    assert chosen({"When": days, "Hours": HOURS}).options == "time=When"
    assert chosen({"When": days}).series and not chosen({"When": days, "Hours": HOURS}).series


@pytest.mark.parametrize(("spread", "options"), [(90, "terms=-Staff ID; se=cluster(Staff ID)"), (0, "terms=-Staff ID")])
def test_rows_that_share_a_left_out_id_are_clustered_if_they_are_alike(spread, options):
    random, people = np.random.default_rng(1), np.arange(200) // 2
    hours = random.uniform(1, 9, 200)
    pay = 95 * hours + random.normal(0, spread, 100)[people] + random.normal(0, 25, 200)
    assert chosen({"Staff ID": people + 700, "Hours": hours}, y=pay, by=judge).regression == options


def test_a_series_is_forecast_and_has_a_regression_only_with_other_predictors_or_a_named_model():
    random, months = np.random.default_rng(2), pd.date_range("2015-01-01", periods=97, freq="MS")
    y = 500 + np.convolve(random.normal(0, 9, 100), [1, 0.9, 0.7, 0.5], "valid")
    series = "trend(When) + month(When)"
    assert chosen({"When": months}, y=y, by=judge)[:2] == (None, "time=When")
    assert chosen({"When": months}, "per=quarter; level=80%", y, judge)[:2] == (
        None,
        "per=quarter; level=80%; time=When",
    )
    assert chosen({"When": months}, f"terms={series}", y, judge).regression == f"terms={series}; validate=time; se=hac"
    ads = random.uniform(1, 9, 97)
    found = chosen({"When": months, "Ads": ads}, y=y + 9 * ads, by=judge)
    assert found.regression.startswith(f"terms=Ads + {series}") and "lag(" not in found.regression
    assert found.forecast == "time=When" and "assumes that Ads carries on as it has" in found.assumption
    planned = chosen({"When": months, "Ads": ads}, y=[*(y + 9 * ads)[:-3], *[None] * 3], by=judge)
    assert (planned.forecast, planned.assumption) == ("terms=Ads; time=When", "")


def test_one_awkward_column_never_stops_the_choices_but_a_fault_in_y_does():
    cylinders = [4, 6] * 17 + [4, "rotary"]
    assert chosen({"Hours": HOURS, "Engine": cylinders}).options == "terms=Hours + category(Engine)"
    years = chosen({"Hours": HOURS, "Years": [*range(30), *["some"] * 6]})
    assert years.left_out == ["Left out Years: a mix of numbers and words."]
    assert chosen({"Hours": [*HOURS[2:], "ask Jo", "1o5"]}).options == "missing=ask Jo, [1o5]"
    assert chosen({"Hours": HOURS, "Size": ["2 bed", "3 bed"] * 18}).options == "terms=Hours + category(Size)"
    assert chosen({"Hours": HOURS, "Load": [f"{number} kg" for number in range(COUNT)]}).options == "terms=-Load"
    with pytest.raises(InputError, match="Cost in row 37 of the range"):
        chosen({"Hours": HOURS}, y=[*COST[1:], "ask Jo"])


def test_the_search_is_taken_where_it_clearly_predicts_better_and_a_focus_keeps_its_interval():
    hours = np.random.default_rng(5).uniform(1, 9, 200)
    noise = np.random.default_rng(6).normal(0, 25, 200)
    overtime = 95 * hours + 150 * np.maximum(hours - 6, 0) + noise
    assert chosen({"Hours": hours}, y=95 * hours + noise, by=judge).regression == ""
    assert chosen({"Hours": hours}, y=overtime, by=judge).regression == "model=auto"
    assert "model" not in chosen({"Hours": hours}, "focus=Hours", overtime, judge).regression


def test_a_season_needs_two_cycles_and_irregular_dates_are_no_series():
    months = pd.date_range("2022-01-01", periods=20, freq="MS")
    assert chosen({"When": months}, y=COST[:20]).options == "terms=trend(When); validate=time"
    days = pd.Timestamp("2022-01-01") + pd.to_timedelta(RANDOM.integers(1, 9, COUNT).cumsum(), "D")
    assert chosen({"When": days}).options == "time=When"


@pytest.mark.parametrize(
    ("given", "options"),
    [
        ("terms=ID + Hours; gaps=drop; method=least squares", "terms=ID + Hours; gaps=drop; method=least squares"),
        ("Gaps = drop;", "terms=-ID; gaps=drop; method=logistic"),
        ("terms=-Hours; level=90%", "terms=-ID -Hours; level=90%; method=logistic"),
    ],
)
def test_given_options_win(given, options):
    columns = {"ID": RANDOM.permutation(COUNT), "Hours": [*[None] * 9, *HOURS[9:]], "Miles": HOURS[::-1]}
    assert chosen(columns, given, LATE).options == options


@pytest.mark.filterwarnings("error")
def test_a_table_with_no_y_is_judged_without_a_warning_from_numpy():
    assert judge([["X", "Y"], [1.0, None], [2.0, None]], "Y", None).model is None
