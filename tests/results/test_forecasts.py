"""New cases that follow on from the data, and `total=yes`."""

from datetime import datetime
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import special, stats
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.arima_process import arma2ma
from statsmodels.tsa.filters.filtertools import recursive_filter

from tests.series import monthly
from tests.sheets import NA, cells_of, column, random_jobs, refusal
from xl_linreg import call, linpredict

SERIES = monthly(3)
SHEET = cells_of(SERIES)
PLAN = pd.DataFrame({"Month": pd.date_range("2025-01-01", periods=6, freq="MS"), "Spend": [5.0, 9, 12, 3, 7, 8]})
BOUNDS = ["Prediction", "Lower", "Upper"]


def predicted(y, frame, new, options, weights=None):
    return linpredict(y, frame, new, options, weights)[BOUNDS].to_numpy()


def with_margins(centres, margins):
    return pytest.approx(np.stack([centres, centres - margins, centres + margins], axis=-1).reshape(-1, 3), rel=1e-6)


def gradient(function, at):
    return np.array([(function(at + step) - function(at - step)) / 2e-6 for step in 1e-6 * np.eye(len(at))]).T


def test_lags_of_x_run_on_from_the_data_in_the_order_of_the_dates():
    whole = pd.concat([SERIES, PLAN], ignore_index=True)
    whole = whole.assign(
        stock=recursive_filter(whole.Spend, [0.5]), before=whole.Spend.shift(2), opening=0.5**whole.index.values
    )
    wanted = smf.ols("Sales ~ stock + before + opening", whole).fit().get_prediction(whole[48:]).summary_frame()
    wanted = wanted[["mean", "obs_ci_lower", "obs_ci_upper"]].to_numpy()
    options = "terms=carryover(Spend, 0.5) + lag(Spend, 2); interval=prediction"
    assert predicted("Sales", SERIES, PLAN, options) == pytest.approx(wanted)
    assert predicted("Sales", SERIES[::-1], PLAN[["Spend"]], options) == pytest.approx(wanted)
    assert predicted("Sales", SERIES[::-1], PLAN[::-1], options) == pytest.approx(wanted[::-1])


@pytest.mark.parametrize("log", ["none", "y"])
def test_lags_of_y_agree_with_autoreg_and_the_delta_method(log):
    scale, back = (np.log, np.exp) if log == "y" else (np.asarray, np.asarray)
    y = scale(SERIES.Sales.to_numpy())
    model = AutoReg(y, [1, 3], exog=SERIES.Spend.to_numpy()[:, None])
    fit = sm.OLS(y[3:], np.column_stack([np.ones(45), y[2:-1], y[:-3], SERIES.Spend[3:]])).fit()

    def path(params):
        return model.predict(params, 48, 53, exog_oos=PLAN[["Spend"]].to_numpy())

    slopes, t = gradient(path, fit.params), stats.t.ppf(0.975, fit.df_resid)
    shared = slopes @ fit.cov_params() @ slopes.T
    responses = arma2ma([1, -fit.params[1], 0, -fit.params[2]], [1], 6)
    options = f"terms=Spend + lag(Sales) + lag(Sales, 3); log={log}"
    for interval, own in (("mean", 0), ("prediction", fit.scale)):
        found = scale(predicted("Sales", SERIES, PLAN, f"{options}; interval={interval}"))
        assert found == with_margins(path(fit.params), t * np.sqrt(np.diag(shared) + own * np.cumsum(responses**2)))
    total = predicted("Sales", SERIES, PLAN, f"{options}; interval=prediction; total=yes")
    if log == "none":
        variance = shared.sum() + fit.scale * (np.cumsum(responses) ** 2).sum()
        assert total == with_margins(path(fit.params).sum(), t * np.sqrt(variance))
    else:
        factors = np.cumprod([np.exp(each * fit.resid).mean() for each in responses])
        assert total[0, 0] == pytest.approx(back(path(fit.params)) @ factors, rel=1e-5)


@pytest.mark.parametrize("method", ["huber", "median", "ridge; penalty=0.1", "least squares; fixed intercept=10"])
def test_every_method_feeds_its_own_predictions_back(method):
    made = SERIES.assign(before=SERIES.Sales.shift(1))
    wanted = [SERIES.Sales.iloc[-1]]
    for spend in PLAN.Spend[:3]:
        case = {"Spend": spend, "before": wanted[-1]}
        wanted.append(linpredict("Sales", made, case, f"terms=Spend*before; method={method}").iloc[0])
    found = linpredict("Sales", SERIES, PLAN[:3], f"terms=Spend*lag(Sales); method={method}")
    assert list(found) == pytest.approx(wanted[1:])


def test_a_lagged_outcome_is_averaged_over_every_run_of_outcomes():
    frame = SERIES.assign(Won=np.where(np.random.default_rng(0).random(48) < SERIES.Spend / 16, "Yes", "No"))
    frame["w"] = 1.0 * (frame.Won == "Yes")
    fit = smf.logit("w ~ Spend + w.shift(1) + w.shift(2)", frame).fit(disp=0)
    runs = np.array(list(product([0.0, 1.0], repeat=6)))
    past = np.hstack([np.tile(frame.w[-2:], (64, 1)), runs])

    def likelihoods(b):
        chances = special.expit(b[0] + b[1] * PLAN.Spend.to_numpy() + b[2] * past[:, 1:-1] + b[3] * past[:, :-2])
        return np.where(runs, chances, 1 - chances).prod(axis=1)

    def log_odds(b):
        return special.logit(likelihoods(b) @ runs)

    b, z = fit.params.to_numpy(), stats.norm.ppf(0.975)
    slopes = gradient(log_odds, b)
    errors = np.sqrt(np.diag(slopes @ fit.cov_params().to_numpy() @ slopes.T))
    options = "terms=Spend + lag(Won) + lag(Won, 2); method=logistic; interval=prediction"
    assert special.logit(predicted("Won", frame, PLAN, options)) == with_margins(log_odds(b), z * errors)
    total = predicted("Won", frame, PLAN, f"{options}; total=yes")[0]
    assert total[0] == pytest.approx(likelihoods(b) @ runs.sum(axis=1))
    assert likelihoods(b) @ ((runs.sum(axis=1) >= total[1]) & (runs.sum(axis=1) <= total[2])) > 0.95


def test_a_model_of_lags_alone_takes_dates_or_a_count():
    by_date = call("LINPREDICT", "Sales", SHEET, column(*PLAN.Month[:3]), "terms=lag(Sales)")
    assert by_date == call("LINPREDICT", "Sales", SHEET, column(1, 2, 3), "terms=lag(Sales)")
    assert np.ravel(by_date) == pytest.approx(AutoReg(SERIES.Sales.to_numpy(), 1).fit().forecast(3))


def test_a_gap_in_the_plan_spoils_the_periods_that_rest_on_it():
    plan = cells_of(PLAN.assign(Spend=[5, None, 12, 3, 7, 8]))
    found = call("LINPREDICT", "Sales", SHEET, plan, "terms=Spend + lag(Spend); show=Prediction, Note")
    assert found[2:4] == [[NA, "Spend is missing."], [NA, "It needs an earlier value that is missing or unusable."]]
    assert isinstance(found[4][0], float)


@pytest.mark.parametrize(
    ("new", "options", "words"),
    [
        (SHEET, "", "Month in row 2 of new_x is 2021-01-01, but with a lag or carry-over, new cases follow on"),
        (SHEET[-1:], "", "which ends at 2024-12-01"),
        (cells_of(PLAN[1:]), "", "Put every period after the data in one range"),
        (cells_of(PLAN.iloc[[0, 1, 1]]), "", "Month in row 4 of new_x repeats the month 2025-02-01"),
        ([["Month", "Spend"], [datetime(2025, 1, 1), 4], [None, 5]], "", "Month in row 3 of new_x has no time"),
        (cells_of(PLAN), "method=quantile(90%)", "cannot look more than 1 ahead"),
        (column(*[5.0] * 10_001), "", "#NUM! With a lag of y, the limit is 10,000 new cases"),
    ],
)
def test_new_cases_that_do_not_follow_on_are_refused(new, options, words):
    assert words in refusal("Sales", SHEET, new, f"terms=Spend + lag(Sales); {options}", function="LINPREDICT")


@pytest.mark.parametrize(("data", "new"), [("QS", "MS"), ("7D", "D"), ("7D", "14D")])
def test_new_cases_must_be_spaced_as_the_data_is(data, new):
    frame = SERIES.assign(Month=pd.date_range("2001-01-01", periods=48, freq=data))
    plan = PLAN.assign(Month=pd.date_range(frame.Month.iloc[-1], periods=7, freq=new)[1:])
    assert "Month in row 2 of new_x" in refusal(
        "Sales", cells_of(frame), cells_of(plan), "terms=Spend + lag(Sales)", function="LINPREDICT"
    )


JOBS, WEIGHTS = random_jobs(4)
NEW = JOBS.drop(columns="y")[:9]


@pytest.mark.parametrize(("se", "cov_type"), [("classic", "nonrobust"), ("robust", "HC3")])
def test_a_total_is_a_linear_combination_of_the_coefficients(se, cov_type):
    model = smf.wls("y ~ a + b + kind", JOBS, weights=WEIGHTS)
    summed, classic = model.exog[:9].sum(axis=0), model.fit()
    test = model.fit(cov_type=cov_type, use_t=True).t_test(summed)
    found = predicted("y", JOBS, NEW, f"total=yes; interval=mean; se={se}", WEIGHTS)
    assert found[0] == pytest.approx([test.effect[0], *test.conf_int()[0]])
    error = np.sqrt(summed @ classic.cov_params() @ summed + 9 * classic.scale / 2)
    found = predicted("y", JOBS, NEW, f"total=yes; interval=prediction; new weight=2; se={se}", WEIGHTS)
    assert found == with_margins(test.effect[0], error * stats.t.ppf(0.975, classic.df_resid))


def test_a_total_under_a_log_is_of_means():
    fit = smf.ols("np.log(y) ~ a + b + kind", JOBS).fit()
    total = linpredict("y", JOBS, NEW, total=True, log="y")
    assert total.to_dict() == {"Total": pytest.approx(np.exp(fit.predict(NEW)).sum() * np.exp(fit.resid).mean())}


def test_a_total_of_chances_is_the_expected_count():
    frame = JOBS.assign(y=1.0 * (np.random.default_rng(1).random(60) < JOBS.a / 21))
    fit = smf.logit("y ~ a + b + kind", frame).fit(disp=0)

    def log_odds(b):
        return special.logit(special.expit(fit.model.exog[:9] @ b).mean())

    slopes = gradient(log_odds, fit.params.to_numpy())
    margin = stats.norm.ppf(0.975) * np.sqrt(slopes @ fit.cov_params() @ slopes)
    found = predicted("y", frame, NEW, "method=logistic; total=yes; interval=mean")
    assert special.logit(found / 9) == with_margins(log_odds(fit.params), margin)


def test_a_total_is_one_row_that_passes_over_empty_rows_and_flags_extrapolation():
    sheet, new = cells_of(JOBS), column("a", 4, None, 30, 7)
    each = call("LINPREDICT", "y", sheet, column(4, 30, 7), "terms=a")
    assert call("LINPREDICT", "y", sheet, new, "terms=a; total=yes") == [[pytest.approx(np.sum(each))]]
    ((note,),) = call("LINPREDICT", "y", sheet, new, "terms=a; total=yes; show=Note")
    assert note.startswith("The total of 3 cases. Row 4 of new_x: a 30 is outside the data")


BUDGET = [["Month", "a"], ["Jan", 4.5], ["Feb", 7.25], ["Mar", 3.0]]


@pytest.mark.parametrize(
    ("new", "options", "words"),
    [
        ([*BUDGET, ["Apr", None]], "", "#N/A Row 5 of new_x cannot be predicted, so there is no total. a is missing."),
        ([*BUDGET, ["Total", 14.75]], "", "Row 5 of new_x looks like a total of other cases"),
        (column("a", None), "", "there is no total"),
        (BUDGET, "method=median", "a sum of medians or quantiles is not the median or quantile of the total"),
    ],
)
def test_a_total_that_would_mislead_is_refused(new, options, words):
    assert words in refusal("y", cells_of(JOBS), new, f"terms=a; total=yes; {options}", function="LINPREDICT")


@pytest.mark.parametrize("plan", [[10] * 12, [10, 20, 30], [5, 5, 10], [1, 2, 3, 6], [2, 4, 6, 12, 5], range(1, 13)])
def test_a_plain_plan_is_not_taken_for_one_with_a_totals_row(plan):
    assert isinstance(call("LINPREDICT", "y", cells_of(JOBS), column(*plan), "terms=a; total=yes")[0][0], float)


def _one_total(random, log, interval):
    x, spread = random.uniform(0, 10, 72), 0.6 if log == "y" else 2.0
    centre = 1 + 0.2 * x
    y = centre + random.normal(0, spread, 72)
    if log == "y":
        y, centre = np.exp(y), np.exp(centre + spread**2 / 2)
    options = f"total=yes; interval={interval}; log={log}; totals=keep"
    return call("LINPREDICT", y[:60, None], x[:60, None], x[60:, None], options)[0], (
        y if interval == "prediction" else centre
    )[60:].sum()


def _one_forecast(random, total):
    x = random.uniform(0, 10, 86)
    y = recursive_filter(5 + x + random.normal(0, 2, 86), [0.6])[20:]
    options = f"terms=X1 + lag(y); interval=prediction; total={total}; totals=keep"
    found = call("LINPREDICT", y[:60, None], x[20:80, None], x[80:, None], options)[-1]
    return found, y[60:].sum() if total == "yes" else y[-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("trial", "settings"),
    [
        (_one_total, ("none", "prediction")),
        (_one_total, ("y", "prediction")),
        (_one_total, ("y", "mean")),
        (_one_forecast, ("no",)),
        (_one_forecast, ("yes",)),
    ],
)
def test_95_percent_intervals_hold_the_truth(trial, settings):
    """Sixty rows of data; then twelve cases in a total, or six periods ahead."""
    random = np.random.default_rng(2027)
    held = np.mean([row[1] <= truth <= row[2] for row, truth in (trial(random, *settings) for _ in range(2500))])
    print(f"coverage {held:.1%}")
    assert 0.93 <= held <= 0.97


def test_a_formula_that_is_filled_down_does_not_give_the_next_period_in_every_row():
    sheet, options = cells_of(SERIES), "terms=Spend + lag(Sales)"
    assert "cannot be filled down" in refusal("Sales", sheet, 5, options, function="LINPREDICT")
    assert "cannot be filled down" in refusal("Sales", sheet, 2, "terms=lag(Sales)", function="LINPREDICT")
    first = call("LINPREDICT", "Sales", sheet, [[5], [9]], options)[0]
    assert call("LINPREDICT", "Sales", sheet, [["Spend"], [5]], options)[1] == pytest.approx(first)
    assert call("LINPREDICT", "Sales", sheet, [[datetime(2025, 1, 1), 5]], options)[0] == pytest.approx(first)
