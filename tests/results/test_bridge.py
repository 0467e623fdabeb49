"""LINBRIDGE, against algebra, statsmodels and LINPREDICT. The data is constructed."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit

import xl_linreg as xl
from tests.series import monthly
from tests.sheets import X, Y, cells_of, refusal


def shops(seed, count=120):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"Date": pd.date_range("2016-01-01", periods=count, freq="MS")})
    rows = rows.assign(Year=rows.Date.dt.year, Zone=random.choice(["A", "B", "C"], count))
    rows["TV"], rows["Price"] = random.uniform(1, 9, count) + (rows.Zone == "B"), random.uniform(4, 9, count)
    rows["Policies"] = random.integers(20, 90, count)
    signal = 0.1 * rows.TV - 0.08 * rows.Price + 0.2 * (rows.Zone == "B")
    rows["Sales"] = 80 * np.exp(signal + random.normal(0, 0.1, count))
    rows["Claims"] = random.poisson(rows.Policies * np.exp(signal - 1))
    rows["Won"] = 1 * (random.random(count) < expit(4 * signal))
    return rows


ROWS = shops(1)
ONE, OTHER = ({"TV": tv, "Price": 6, "Zone": zone, "Policies": 9 * tv} for tv, zone in [(3, "A"), (8, "B")])
MODELS = [
    ("Sales", "terms=TV*Zone + Price^2"),
    ("Sales", "terms=TV*Price*Zone; log=both"),
    ("Sales", "terms=kink(TV) + Price + Zone; fixed intercept=70"),
    ("Sales", "terms=TV*Price + Zone; method=huber; log=y"),
    ("Sales", "terms=TV + Price + Zone; method=quantile(80%); intercept=no"),
    ("Sales", "terms=TV*Zone + Price; method=lasso"),
    ("Sales", "terms=TV + Price + Zone; model=auto"),
    ("Won", "terms=TV*Price + Zone; method=logistic"),
    ("Claims", "terms=TV^2*Zone + Price; method=poisson; exposure=Policies"),
]
SIDES = [(ONE, OTHER), (None, OTHER), ({"TV": 2}, "Zone=B"), ("Zone=A", "Zone=B"), ("Year=2017", ROWS[:7].iloc[:, :6])]


def adds_up(bridge):
    assert bridge.Amount.iloc[:-1].sum() == pytest.approx(bridge.Amount.End, rel=1e-10)
    return bridge


@pytest.mark.parametrize(("y", "options"), MODELS)
def test_it_adds_up_from_one_average_or_total_of_linpredict_to_the_other(y, options):
    def predicted(cases, total):
        found = xl.linpredict(y, ROWS, cases, options, total=total)
        return found.sum() if total else found.mean()

    for total in (False, True)[: 1 if "quantile" in options or "huber" in options else 2]:
        found = [adds_up(xl.linbridge(y, ROWS, *sides, options, total=total)).Amount for sides in SIDES]
        in_b = ROWS[ROWS.Zone == "B"]
        assert [found[0].Start, found[0].End] == pytest.approx([predicted(ONE, total), predicted(OTHER, total)])
        assert (found[0].Price, found[2].Price, found[2].Zone) == (0, 0, 0)
        assert found[1].Start == pytest.approx(predicted(ROWS, total))
        assert found[2].Start == pytest.approx(predicted(in_b.assign(TV=2), total))
        assert found[3].End == pytest.approx(in_b[y].sum() if total else in_b[y].mean())
        assert found[4].End == pytest.approx(predicted(ROWS[:7], total))
        assert ("Number of rows" in found[4], "Unexplained" in found[4]) == (total, False)


def test_the_pay_gap_is_split_as_oaxacas_pooled_decomposition_splits_it():
    rows = ROWS[ROWS.Zone != "C"]
    fit, means = smf.ols("Sales ~ TV + Zone", rows).fit(), rows.groupby("Zone")[["TV", "Sales"]].mean()
    found = xl.linbridge("Sales", rows, "Zone=A", "zone = b", "terms=TV + Zone")
    change = means.TV.B - means.TV.A
    assert set(found.index) == {"Start", "TV", "Zone", "End"}
    wanted = [fit.params.TV * change, *fit.conf_int().loc["TV"] * change, *means.TV, fit.params.TV]
    assert found.loc["TV"].tolist()[:6] == pytest.approx(wanted)
    assert found.Amount.Zone == pytest.approx(fit.params["Zone[T.B]"])
    assert "the other drivers do not explain" in found.Note.Zone


def test_the_split_of_a_product_does_not_depend_on_where_zero_is():
    def bridge(rows):
        return xl.linbridge("Sales", rows, "Zone=A", "Zone=B", "terms=TV*Year").Amount

    fit, (one, other) = smf.ols("Sales ~ TV*Year", ROWS).fit(), (ROWS[ROWS.Zone == each] for each in "AB")
    slope = fit.params.TV + fit.params["TV:Year"] * (one.Year.mean() + other.Year.mean()) / 2
    assert pytest.approx(slope * (other.TV.mean() - one.TV.mean())) == bridge(ROWS).TV
    assert bridge(ROWS).to_dict() == pytest.approx(bridge(ROWS.assign(Year=ROWS.Year - 2020)).to_dict())


def test_two_cases_with_an_exposure_follow_the_log_mean_divisia_index_and_its_gradient():
    fit = smf.glm("Claims ~ TV + Zone", ROWS, family=sm.families.Poisson(), exposure=ROWS.Policies).fit(tol=1e-12)

    def amounts(params):
        start, end = 27 * np.exp(params @ [1, 0, 0, 3]), 72 * np.exp(params @ [1, 1, 0, 8])
        return np.array([5 * params[3], np.log(72 / 27)]) * (end - start) / np.log(end / start)

    params = fit.params.to_numpy()
    found = xl.linbridge("Claims", ROWS, ONE, OTHER, "terms=TV + Zone; method=poisson; exposure=Policies")
    assert found.Amount[["TV", "Policies"]].tolist() == pytest.approx(amounts(params))
    gradient = np.array([amounts(params + each)[0] - amounts(params - each)[0] for each in 1e-6 * np.eye(4)]) / 2e-6
    error = np.sqrt(gradient @ fit.cov_params() @ gradient * max(1, fit.pearson_chi2 / fit.df_resid))
    assert (found.Upper.TV - found.Amount.TV) / error == pytest.approx(1.97, abs=0.012)


@pytest.mark.parametrize("more", ["", "; log=y"])
def test_a_change_to_history_is_worked_out_again_through_every_lag(more):
    rows, scale = monthly(2), np.log if more else np.array
    lagged = rows.assign(y=scale(rows.Sales), earlier=scale(rows.Sales.shift()), spent=rows.Spend.shift())
    fit = smf.ols("y ~ Spend + spent + earlier", lagged).fit()
    changes, (_, now, later, kept) = [0.0], fit.params
    for row in range(1, len(rows)):
        changes.append(-now * rows.Spend[row] - later * rows.Spend[row - 1] + kept * changes[-1])
    start, end = (
        (np.exp(each) if more else each).mean() for each in (fit.fittedvalues + changes[1:], fit.fittedvalues)
    )
    found = xl.linbridge("Sales", rows, {"Spend": 0}, None, "terms=Spend + lag(Spend) + lag(Sales)" + more).Amount
    assert found.to_dict() == pytest.approx({"Start": start, "Spend": end - start, "Earlier Sales": 0, "End": end})


def test_the_opening_stock_stays_in_the_start():
    rows = monthly(2)
    rows = rows.assign(stock=np.convolve(rows.Spend, 0.8 ** np.arange(48))[:48], opening=0.8 ** np.arange(48))
    fit = smf.ols("Sales ~ stock + opening", rows).fit()
    found = xl.linbridge("Sales", rows, {"Spend": 0}, None, "terms=carryover(Spend, 0.8); total=yes")
    assert found.index.tolist() == ["Start", "Spend", "End"]
    assert found["Per unit"].Spend == pytest.approx(fit.params.stock * rows.stock.sum() / rows.Spend.sum())
    for sides in ("Month=2021", "Month=2023"), (None, {"Month": [pd.Timestamp("2025-01-01")], "Spend": [5]}):
        adds_up(xl.linbridge("Sales", rows, *sides, "terms=carryover(Spend, 0.8)"))


def test_two_plans_differ_as_their_forecasts_do():
    rows, options = monthly(2), "terms=Spend + lag(Sales); log=y; total=yes"
    plans = [{"Spend": [each, 5, 9]} for each in (3, 12)]
    found = adds_up(xl.linbridge("Sales", rows, *plans, options))
    wanted = [xl.linpredict("Sales", rows, each, options).sum() for each in plans]
    assert [found.Amount.Start, found.Amount.End] == pytest.approx(wanted)


def test_one_row_is_applied_to_each_case_of_a_table():
    cases, fit = pd.DataFrame([ONE, OTHER]), smf.ols("Sales ~ TV * Price", ROWS).fit()
    amounts = xl.linbridge("Sales", ROWS, cases, {"Price": 8}, "terms=TV*Price").Amount
    start, end = fit.predict(cases).mean(), fit.predict(cases.assign(Price=8)).mean()
    assert amounts.to_dict() == pytest.approx({"Start": start, "Price": end - start, "TV": 0, "End": end})


def test_columns_that_are_tied_share_a_step():
    rows = ROWS.assign(Side=np.where(ROWS.Zone == "B", "West", "East"))
    found = adds_up(xl.linbridge("Sales", rows, "Year=2017", "Year=2018", "terms=Side + Zone + TV"))
    plain = xl.linbridge("Sales", rows, "Year=2017", "Year=2018", "terms=Zone + TV")
    assert found.Amount["Side and Zone"] == pytest.approx(plain.Amount.Zone)


@pytest.mark.parametrize(
    ("pick", "rows"),
    [
        ("Year=2017", range(12, 24)),
        ("Date=2017 Q2", [15, 16, 17]),
        ("Date=2017-02-01", [13]),
        ("Date=2017-W05", [13]),
        ("Year=2016; TV=5", [0]),
    ],
)
def test_a_period_picks_rows_by_their_dates(pick, rows):
    table = ROWS.drop(columns="Year").assign(TV=[5, *ROWS.TV[1:]])
    assert xl.linbridge("Sales", table, pick, None, "terms=TV").Amount.Start == pytest.approx(ROWS.Sales[rows].mean())


def test_a_table_with_its_y_is_actual_rows_and_weights_count_in_an_average():
    by_table = xl.linbridge("Sales", ROWS, ROWS[:12], ROWS[12:24], "terms=TV")
    assert by_table.Amount.to_dict() == pytest.approx(
        xl.linbridge("Sales", ROWS, "Year=2016", "Year=2017", "terms=TV").Amount.to_dict()
    )
    weighted = adds_up(xl.linbridge("Sales", ROWS, "Year=2016", "Year=2017", "terms=TV", ROWS.Policies))
    assert weighted.Amount.Start == pytest.approx(np.average(ROWS.Sales[:12], weights=ROWS.Policies[:12]))


def test_cases_may_be_bare_numbers_or_have_their_headings_on_the_left():
    assert xl.call("LINBRIDGE", Y, X, 2, 5)[2][:2] == ["Hours", pytest.approx(3 * 98.055, abs=0.01)]
    sheet, options = cells_of(ROWS), "terms=TV + Price"
    along, down = [["TV", "Price"], [2, 5]], [["TV", 2], ["Price", 5]]
    assert xl.call("LINBRIDGE", "Sales", sheet, None, down, options) == xl.call(
        "LINBRIDGE", "Sales", sheet, None, along, options
    )


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [
        (None, None, "neither from nor to"),
        (2017, 2018, 'write as in "Year=2025"'),
        ("Zone=D", None, 'Zone is never "D"'),
        ("Yaer=2017", None, 'Did you mean "Year"?'),
        (None, [["TV", "Prise"], [1, 5]], 'Did you mean "Price"?'),
        (None, [["Zone"], ["D"]], 'In "to", Zone has no value at "D"'),
        ([["TV"], [0]], None, "ln(TV + 1)"),
        ([["TV"], [1]], [["TV"], [2]], '"from" has headings, but none is'),
        ([["TV", "Price", "Zone"], [1, 5, "A"], [1, None, "A"]], None, "cannot be predicted, so there is no bridge"),
        ("terms=TV", None, "belongs in options"),
    ],
)
def test_a_side_that_cannot_be_read_is_refused(start, end, words):
    assert words in refusal("Sales", cells_of(ROWS), start, end, "terms=ln(TV) + Price + Zone", function="LINBRIDGE")


def test_a_prediction_that_auto_holds_at_its_limit_has_a_step_for_that():
    case, options = {"TV": 1, "Price": 40}, "terms=TV + Price; log=none; model=auto"
    found = adds_up(xl.linbridge("Sales", ROWS, None, case, options)).Amount
    assert (found.End, found.Limits > 0) == (xl.linpredict("Sales", ROWS, case, options)[0], True)
