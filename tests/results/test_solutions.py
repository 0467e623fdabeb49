"""LINSOLVE, against algebra on statsmodels' fits."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import xl_linreg as xl
from tests.series import monthly
from tests.sheets import NA, X, Y, cells_of, column, random_jobs, refusal, table
from xl_linreg import CellError, call

NUM = CellError("#NUM!")
JOBS = random_jobs(3)[0]
SHEET = cells_of(JOBS)
HOURS_FOR_500 = (500 * 526 - 6637) / 51577


def solved(*arguments):
    return call("LINSOLVE", *arguments)


def test_a_line_is_solved_exactly_and_lines_up_with_its_targets():
    hours = pytest.approx(HOURS_FOR_500, rel=1e-14)
    assert solved(Y, X, 500) == solved(Y, X, "$500") == [[hours]]
    assert solved(Y, X, column("Budget", 500, None, 500)) == [["Solution"], [hours], [""], [hours]]
    assert solved(Y, X, [[500, 500]]) == [[hours, hours]]
    assert solved(Y, X, [[500, None], [NA, 500]]) == [[hours, ""], [NA, hours]]


@pytest.mark.parametrize("interval", ["mean", "prediction"])
def test_the_bounds_of_a_line_are_fiellers(interval):
    fit = smf.ols("y ~ a", JOBS).fit()
    (b0, b1), v, t2 = fit.params, fit.cov_params().to_numpy(), stats.t.ppf(0.95, 58) ** 2
    scatter = fit.scale if interval == "prediction" else 0
    quadratic = [b1**2 - t2 * v[1, 1], 2 * (b1 * (b0 - 150) - t2 * v[0, 1]), (b0 - 150) ** 2 - t2 * (v[0, 0] + scatter)]
    (row,) = solved("y", SHEET, 150, None, f"terms=a; interval={interval}; level=90%")
    assert row[:3] == pytest.approx([(150 - b0) / b1, *sorted(np.roots(quadratic))], rel=1e-10)


@pytest.mark.parametrize(
    "options",
    [
        "terms=a + b + kind",
        "terms=a*kind + b; log=both",
        "terms=sqrt(a) + a*b + kind; se=robust",
        "terms=a + b + kind; method=huber",
        "terms=a + b + kind; fixed intercept=80",
    ],
)
def test_the_prediction_and_its_edges_meet_the_target(options):
    others, options = table(b=[95, 110], kind=["West", "East"]), f"{options}; interval=mean"
    _, *rows = solved("y", SHEET, 145, others, options)
    for (b, kind), row in zip(others[1:], rows, strict=True):
        cases = table(a=row[:3], b=[b] * 3, kind=[kind] * 3)
        _, centre, lower, upper = call("LINPREDICT", "y", SHEET, cases, options)
        assert [centre[0], lower[2], upper[1]] == pytest.approx([145] * 3, rel=1e-11)


def test_others_may_run_down_or_hold_an_empty_column_for_the_unknown():
    fit = smf.ols("y ~ a + b + kind", JOBS).fit().params
    wanted = [[pytest.approx((145 - fit.Intercept - 95 * fit.b) / fit.a)]]
    assert solved("y", SHEET, 145, [["b", 95], ["Kind", "east"]]) == wanted
    assert solved("y", SHEET, 145, [["kind", "a", "b"], ["East", None, 95]]) == wanted
    assert xl.linsolve("y", JOBS, 145, {"b": 95, "kind": "East"}).tolist() == wanted[0]
    targets = pd.Series([145, 145], ["p", "q"])
    assert xl.linsolve("y", JOBS, targets, {"b": 95, "kind": "East"}).to_dict() == dict.fromkeys("pq", wanted[0][0])


ARCH = column(*(100 - (x - 4) ** 2 for x in range(11))), column(*range(11))


def test_of_two_solutions_the_one_inside_the_data_is_given():
    assert solved(*ARCH, 75, None, "degree=2") == [[pytest.approx(9)]]
    assert solved(*ARCH, 75, None, "degree=2; show=Note") == [
        ["The target is also reached at -1, further outside the data."]
    ]
    assert solved(*ARCH, 0, None, "degree=2; show=Solution, Note")[0] == [
        pytest.approx(14),
        "X1 14 is outside the data (0 to 10). The target is also reached at -6, further outside the data.",
    ]


@pytest.mark.parametrize("gap", [2, 1e-3])
def test_two_solutions_inside_the_data_make_the_bare_form_an_error_however_close(gap):
    assert "#NUM! The target is reached more than once" in refusal(
        *ARCH, 100 - gap**2, None, "degree=2", function="LINSOLVE"
    )
    assert solved(*ARCH, 100 - gap**2, None, "degree=2; show=Solution") == [[pytest.approx(4 - gap)]]


def test_a_target_out_of_reach_says_how_far_the_model_goes():
    assert refusal(*ARCH, 101, None, "degree=2", function="LINSOLVE") == (
        "#NUM! No X1 makes Y 101: the most that the model gives is 100. "
        "Choose a target within reach, or change the other predictors."
    )
    assert solved(*ARCH, column(101, 75), None, "degree=2") == [[NUM], [pytest.approx(9)]]
    assert "Give a target that is above 0" in refusal(Y, X, -5, None, "log=y", function="LINSOLVE")


def test_a_slope_that_could_be_zero_leaves_a_bound_open():
    ((solution, lower, upper, note),) = solved(column(1, 3, 2, 2, 3), column(1, 2, 3, 4, 5), 2.2, None, "interval=mean")
    assert (solution, lower, upper) == (pytest.approx(3), NA, NA)
    assert "cannot rule out" in note


@pytest.mark.parametrize(("day", "wanted"), [(1, date(2025, 11, 16)), (15, date(2025, 11, 30))])
def test_a_trend_gives_the_date_between_its_months(day, wanted):
    stock = table(Month=[date(2025, month, day) for month in range(1, 7)], Stock=[1050 - 100 * at for at in range(6)])
    ((serial, note),) = solved("Stock", stock, 0, None, "terms=trend(Month); show=Solution, Note")
    assert serial == pytest.approx((wanted - date(1899, 12, 30)).days)
    assert note.startswith(f"Month {wanted} is outside the data")


def test_with_a_season_it_is_the_day_on_which_the_prediction_passes_the_target():
    quarters = [date(2022 + at // 4, 1 + 3 * (at % 4), 1) for at in range(12)]
    sales = table(Date=quarters, Sales=[100 + 30 * at + (5, 0, 3, 9)[at % 4] for at in range(12)])
    # January 2025 is 465, and each month adds 10: March is 485, April 490 and May 500.
    assert solved("Sales", sales, 495, None, "terms=trend(Date) + quarter(Date)") == [
        [(date(2025, 5, 1) - date(1899, 12, 30)).days]
    ]


def test_under_logistic_the_target_is_a_chance():
    frame = JOBS.assign(won=(JOBS.y > 145) * 1.0)
    fit = smf.logit("won ~ a", frame).fit(disp=0).params
    assert xl.linsolve("won", frame, 0.8, terms="a", method="logistic")[0] == pytest.approx(
        (np.log(4) - fit.Intercept) / fit.a
    )


@pytest.mark.parametrize(
    ("others", "options", "words"),
    [
        (None, None, "#REF! LINSOLVE finds one predictor, but a, b and kind have no value."),
        ([[95, "East"]], None, "others needs headings"),
        (table(a=[1], b=[2]), None, "kind is a category, so it cannot be solved for."),
        (table(a=[1], b=[2], kind=["East"]), None, "none is left to solve for"),
        (None, "terms=none", "no predictor to solve for"),
    ],
)
def test_a_question_that_cannot_be_answered_says_why(others, options, words):
    assert words in refusal("y", SHEET, 140, others, options, function="LINSOLVE")


def test_options_in_the_place_of_others_are_not_ignored():
    assert "put two commas" in refusal(Y, X, 500, "degree=2", function="LINSOLVE")
    assert "put two commas" in refusal(Y, X, 500, [["degree", 2]], function="LINSOLVE")


@pytest.mark.slow
@pytest.mark.parametrize(("interval", "options"), [("mean", ""), ("prediction", ""), ("mean", "log=both")])
def test_the_interval_holds_the_truth_95_times_in_100(interval, options):
    random, x, held = np.random.default_rng(1), np.linspace(1, 10, 25), 0
    for _ in range(1500):
        noise = random.normal(size=26)
        y = 20 * np.append(x, 7) ** 0.8 * np.exp(noise / 10) if options else 20 + 3 * np.append(x, 7) + 2 * noise
        target = y[-1] if interval == "prediction" else 20 * 7**0.8 if options else 41
        ((_, lower, upper, _),) = solved(y[:-1, None], x[:, None], target, None, f"interval={interval}; {options}")
        held += lower <= 7 <= upper
    assert 0.93 <= held / 1500 <= 0.97


SERIES = monthly(5)
NEXT_MONTH = pd.Timestamp("2025-01-01")


def test_with_lags_each_target_is_for_the_next_period():
    stock = np.convolve(SERIES.Spend, 0.5 ** np.arange(48))[:48]
    rows = SERIES.assign(stock=stock, spent=SERIES.Spend.shift(2), sold=SERIES.Sales.shift())
    fit = smf.ols("Sales ~ stock + spent + sold + opening", rows.assign(opening=0.5 ** np.arange(48))).fit()

    def interval(spend):
        case = {"stock": spend + stock[-1] / 2, "spent": SERIES.Spend[46], "sold": SERIES.Sales[47]}
        case["opening"] = 0.5**48
        return fit.get_prediction(pd.DataFrame([case])).summary_frame().iloc[0]

    options = "terms=carryover(Spend, 0.5) + lag(Spend, 2) + lag(Sales); interval=prediction"
    found = xl.linsolve("Sales", SERIES[::-1], [110, 120, 110], options=options)
    for target, (solution, lower, upper, note) in zip([110, 120, 110], found.to_numpy()):
        reached = [interval(solution)["mean"], interval(lower).obs_ci_upper, interval(upper).obs_ci_lower]
        assert reached == pytest.approx([target] * 3, rel=1e-10)
        assert note.startswith("It is for the month after 2024-12-01.")


@pytest.mark.parametrize("terms", ["trend(Month) + Spend + lag(Sales); log=both", "ln(carryover(Spend, 0.3) + 1)"])
def test_with_lags_the_only_time_that_others_may_give_is_the_next(terms):
    sheet, options = cells_of(SERIES), f"terms={terms}"
    ((spend,),) = solved("Sales", sheet, 115, table(Month=[NEXT_MONTH]), options)
    assert call("LINPREDICT", "Sales", sheet, [[NEXT_MONTH, spend]], options) == [[pytest.approx(115, rel=1e-12)]]
    for month in (date(2024, 12, 1), date(2025, 2, 1)):
        reason = refusal("Sales", sheet, 115, table(Month=[month]), f"{options}; interval=mean", function="LINSOLVE")
        assert "the answer is for the month after 2024-12-01" in reason


@pytest.mark.parametrize(
    ("terms", "others", "words"),
    [
        ("lag(Spend) + lag(Sales)", None, "The model has only lags"),
        ("trend(Month) + carryover(Spend, 0.5)", table(Spend=[5]), "so Month cannot be solved for"),
        ("trend(Month) + lag(Spend)", table(Month=[NEXT_MONTH]), "every predictor that acts within the next period"),
    ],
)
def test_what_cannot_change_the_next_period_is_not_solved_for(terms, others, words):
    assert words in refusal(
        "Sales", cells_of(SERIES), 115, others, f"terms={terms}; interval=mean", function="LINSOLVE"
    )


@pytest.mark.parametrize("shift", [1, -1.5, 400])
def test_a_shifted_log_is_followed_down_to_where_it_ends(shift):
    intercept, slope = smf.ols("Sales ~ x", SERIES.assign(x=np.log(SERIES.Spend + shift))).fit().params
    options = f"terms=ln(Spend {'+' if shift > 0 else '-'} {abs(shift)})"
    found = xl.linsolve("Sales", SERIES, intercept + slope * np.log(1e-4), options=options)[0]
    assert found + shift == pytest.approx(1e-4, rel=1e-6)


def test_a_part_of_a_flag_is_no_answer_without_a_note():
    sheet = table(Promo=[0, 0, 1, 1], Units=[9, 11, 19, 21])
    (half, note), whole = solved("Units", sheet, column(15, 20), None, "show=Solution, Note")
    assert (half, whole) == (pytest.approx(0.5), [pytest.approx(1), ""]) and "only ever 0 or 1" in note


def test_a_peak_is_the_vertex_and_has_fiellers_interval():
    random = np.random.default_rng(5)
    rows = pd.DataFrame({"x": random.uniform(2, 10, 50)})
    rows["y"] = 90 - 2 * (rows.x - 6.3) ** 2 + random.normal(0, 4, 50)
    fit = smf.ols("y ~ x + I(x**2)", rows).fit()
    found = xl.linsolve("y", rows, "max", degree=2, interval="mean").iloc[0]
    assert found.Solution == pytest.approx(-fit.params.iloc[1] / (2 * fit.params.iloc[2]), rel=1e-7)
    assert found.Lower < found.Solution < found.Upper
    assert [fit.t_test([0, 1, 2 * x]).pvalue for x in (found.Lower, found.Upper)] == pytest.approx([0.05] * 2, rel=1e-5)
    both = xl.linsolve("y", rows.assign(y=-rows.y), ["max", " Min"], degree=2).tolist()
    assert both == pytest.approx([np.nan, found.Solution], nan_ok=True)


def test_a_kink_can_be_the_peak_and_a_line_has_none():
    rows = pd.DataFrame({"x": np.arange(11.0), "y": 9 - abs(np.arange(11.0) - 4) + np.arange(11) % 2 / 9})
    assert xl.linsolve("y", rows, "max", terms="kink(x, 4)")[0] == pytest.approx(4)
    with pytest.raises(xl.InputError, match=r"does not turn inside the data\. It is highest at the edge, where x is 0"):
        xl.linsolve("y", rows, "max")


def test_a_peak_needs_only_the_others_that_can_move_it():
    random = np.random.default_rng(5)
    rows = pd.DataFrame({"x": random.uniform(2, 10, 50), "z": random.uniform(0, 1, 50), "g": ["a", "b"] * 25})
    rows["y"] = 90 - 2 * (rows.x - 6) ** 2 + 8 * rows.z * rows.x + 5 * (rows.g == "a")
    _, _, slope, curve, _ = smf.ols("y ~ g + x + I(x**2) + z", rows).fit().params
    found = xl.linsolve("y", rows, "max", terms="x + x^2 + z + g", show="Solution, Note").iloc[0]
    assert found.tolist() == [pytest.approx(-slope / (2 * curve)), ""]
    assert xl.linsolve("y", rows, "max", {"z": 0.5}, terms="x^2 + x*z + g").item() == pytest.approx(7)
    with pytest.raises(xl.InputError, match="x and z have no value"):
        xl.linsolve("y", rows, "max", terms="x^2 + x*z + g")


def test_a_peak_is_not_guessed_among_two_curved_columns():
    price, ads = np.random.default_rng(0).uniform(1, 20, (2, 50))
    sheet = table(Price=price, Ads=ads, y=6 * np.sqrt(ads) - ads - (price - 9) ** 2)
    assert "others" in refusal("y", sheet, "max", None, "terms=Price^2 + Ads + sqrt(Ads)", function="LINSOLVE")
