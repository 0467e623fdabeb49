"""Effects as data, against statsmodels' contrasts and against predictions taken one by one. The data is constructed."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import xl_linreg as xl
from tests.results.test_explanation import ROWS as PLAIN
from tests.sheets import cells_of, column
from xl_linreg.pipeline import fit_model
from xl_linreg.results.effects.averages import effect_curve
from xl_linreg.results.effects.axes import axis_of
from xl_linreg.results.effects.contrasts import Kind, contrasts_on, measure
from xl_linreg.results.effects.focus import focus_effects
from xl_linreg.results.effects.scenarios import Scenarios


def model_of(options, rows, y="y", weights=None):
    return fit_model("LINEXPLAIN", y, cells_of(rows), options, weights)


def effects_of(model, driver):
    scenarios = Scenarios(model)
    return [measure(scenarios, each) for each in contrasts_on(axis_of(scenarios, driver))]


def contrast(fit, combination):
    test = fit.t_test(pd.Series(combination).reindex(fit.params.index, fill_value=0.0).to_numpy())
    return test.effect[0], *test.conf_int()[0]


ROWS = PLAIN.assign(
    above=np.maximum(PLAIN.a - 5, 0),
    jump=1.0 * (PLAIN.b >= 20),
    lag_a=PLAIN.a.shift(),
    lag_y=PLAIN.y.shift(),
    stock=np.convolve(PLAIN.a, 0.5 ** np.arange(len(PLAIN)))[: len(PLAIN)],
    opening=0.5**PLAIN.index.values,
    gaps=PLAIN.b.mask(PLAIN.index % 5 == 0),
    flag=1 * (PLAIN.store > 7),
    late=np.where(PLAIN.index < 130, "Before", "After"),
)
ROWS = ROWS.assign(filled=ROWS.gaps.fillna(ROWS.gaps.mean()), missing=1.0 * ROWS.gaps.isna())
LOW, MIDDLE = np.sort(ROWS.a)[[11, 119]]
MIX = ROWS.kind.value_counts(normalize=True)
CONTRASTS = [
    ("a*b", "a", 0, "a*b", {"a": 1, "a:b": ROWS.b.mean()}),
    ("a*kind", "a", 0, "a*kind", {"a": 1, "a:kind[T.North]": MIX.North, "a:kind[T.West]": MIX.West}),
    ("a + ln(a)", "a", 0, "a + np.log(a)", {"a": MIDDLE - LOW, "np.log(a)": np.log(MIDDLE / LOW)}),
    ("kink(a, 5)", "a", 0, "a + above", {"a": 1}),
    ("kink(a, 5)", "a", 1, "a + above", {"a": 1, "above": 1}),
    ("b + step(b, 20)", "b", 0, "b + jump", {"b": 1}),
    ("b + step(b, 20)", "b", 1, "b + jump", {"jump": 1}),
    ("ln(a + 1)", "a", 0, "np.log1p(a)", {"np.log1p(a)": np.log(1.01)}),
    ("gaps; gaps=keep", "gaps", 1, "filled + missing", {"missing": 1}),
    ("a + lag(a)", "a", 0, "a + lag_a", {"a": 1, "lag_a": 1}),
    ("a + lag(a)", "a", 2, "a + lag_a", {"lag_a": 1}),
    ("a + carryover(a, 0.5)", "a", 0, "a + stock + opening", {"a": 1, "stock": 2}),
    ("a + carryover(a, 0.5)", "a", 1, "a + stock + opening", {"a": 1, "stock": 1}),
    ("a + carryover(a, 0.5) + lag(a)", "a", 2, "a + stock + lag_a + opening", {"lag_a": 1, "stock": 0.5}),
    ("a + carryover(a, 0.5) + lag(y)", "a", 1, "a + stock + lag_y + opening", {"a": 1, "stock": 1}),
    ("a + lag(y)", "Earlier y", 0, "a + lag_y", {"lag_y": 1}),
    ("a + category(flag) + flag", "flag", 0, "a + flag", {"flag": 1}),
]


@pytest.mark.parametrize(("terms", "driver", "place", "formula", "combination"), CONTRASTS)
def test_an_effect_and_its_interval_are_those_of_a_contrast(terms, driver, place, formula, combination):
    found = effects_of(model_of(f"terms={terms}", ROWS), driver)[place].size
    assert found == pytest.approx(contrast(smf.ols(f"y ~ {formula}", ROWS).fit(), combination), rel=1e-8)


def test_weights_count_in_the_effect_and_in_the_typical_case():
    fit, typical = smf.wls("y ~ a * b", ROWS, weights=ROWS.b).fit(), np.average(ROWS.b, weights=ROWS.b)
    found = effects_of(model_of("terms=a*b", ROWS, weights=column(*ROWS.b)), "a")[0].size
    assert found == pytest.approx(contrast(fit, {"a": 1, "a:b": typical}))


def test_the_log_of_a_flags_carry_over_is_not_compared_with_the_log_of_0():
    rows = pd.DataFrame({"a": (np.arange(240) % 3 == 0) * 1.0})
    rows["y"] = 2 * rows.a + 3 * np.log(np.convolve(rows.a, 0.5 ** np.arange(240))[:240])
    found = effects_of(model_of("terms=a + ln(carryover(a, 0.5))", rows), "a")[0].size.value
    assert found == pytest.approx(2 * rows.a.mean() / 100 + 3 * np.log(1.01), rel=1e-5)


def test_a_chance_on_one_category_differs_as_the_rates_do():
    found = effects_of(model_of("terms=kind; method=logistic", ROWS, "won"), "kind")[0].size.value
    assert found == pytest.approx(np.ptp((ROWS.won == "Yes").groupby(ROWS.kind).mean()))


def test_a_lasting_effect_has_the_interval_of_a_ratio():
    fit = smf.ols("y ~ a + lag_y", ROWS).fit()
    size = fit.params.a / (1 - fit.params.lag_y)
    lower, upper = contrast(fit, {"a": 1 / (1 - fit.params.lag_y), "lag_y": size / (1 - fit.params.lag_y)})[1:]
    (found,) = effects_of(model_of("terms=a + lag(y)", ROWS), "a")
    assert found.size == pytest.approx((size, size - (upper - lower) / 2, size + (upper - lower) / 2))
    assert found.at_once == pytest.approx(fit.params.a)


def months(first, count):
    dates = pd.date_range(first, periods=count, freq="MS")
    return pd.DataFrame(
        {"Date": dates, "Month": dates.strftime("%b"), "Quarter": [f"Q{each}" for each in dates.quarter]}
    )


def sales(seed):
    """Most of each month's sales carry on, so the month with the largest coefficient is seldom the highest."""
    random, rows = np.random.default_rng(seed), months("2010-01-01", 144)
    rows["Ads"], rows["Offer"] = random.uniform(1, 9, 144), random.choice(["Gift", "None", "Sale"], 144)
    pushes = 9 * random.normal(size=12)[rows.Date.dt.month - 1] + 0.1 * rows.index + rows.Ads + random.normal(size=144)
    pushes += rows.Offer.map({"Gift": 2, "None": 0, "Sale": 5})
    values = [500.0]
    for push in pushes:
        values.append(100 + 0.8 * values[-1] + push)
    return rows.assign(y=values[1:])


def final_years(rows, options, **settings):
    """LINPREDICT's last two years of forty, by when the start has been forgotten."""
    future = months("2022-01-01", 480).assign(Ads=rows.Ads.mean(), Offer="None").assign(**settings)
    predicted = xl.linpredict("y", rows, future, options)
    return future.assign(y=np.log(predicted) if "log=y" in options else predicted)[-24:]


SEASONAL = [
    ("month(Date) + lag(y)", "month(Date)"),
    ("trend(Date) + month(Date) + lag(y); log=y", "month(Date)"),
    ("trend(Date) + Month + Ads*Offer + lag(y) + lag(y, 2)", "Month"),
    ("trend(Date) + Quarter + Month + Ads + lag(y) + lag(y, 12)", "Month"),
    ("trend(Date) + Quarter + Month", "Month"),
    ("month(Date) + quarter(Date) + Ads + lag(Ads)", "month(Date)"),
    ("trend(Date) + month(Date) + carryover(Ads, 0.5) + Offer + lag(y); method=huber", "month(Date)"),
]


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(("terms", "season"), SEASONAL)
def test_the_highest_and_lowest_month_and_the_growth_are_those_of_the_predictions(terms, season, seed):
    rows, options = sales(seed), f"terms={terms}"
    path, model = final_years(rows, options), model_of(options, rows)
    growth = (path.y.iloc[-1] - path.y.iloc[-13]) / 12
    levels = (path.y - growth * path.index).groupby(path.Month).last()
    found = effects_of(model, season)[0]
    assert (found.contrast.kind, found.contrast.end, found.contrast.start) == (
        Kind.EXTREMES,
        levels.idxmax(),
        levels.idxmin(),
    )
    assert found.size.value == pytest.approx(np.ptp(levels), rel=1e-5)
    if "trend" in terms:
        assert effects_of(model, "trend(Date)")[0].size.value == pytest.approx(growth, rel=1e-5)
    if "huber" not in terms:
        note = xl.lindrivers("y", rows, options).Note[season]
        assert f"highest for {levels.idxmax()} and lowest for {levels.idxmin()}" in note


@pytest.mark.parametrize("terms", ["Ads*Offer", "Offer + Ads + lag(Ads) + lag(y, 3)"])
def test_a_lasting_change_moves_the_predictions_as_far_as_is_said(terms):
    rows, options = sales(3), f"terms=trend(Date) + Month + lag(y) + {terms}"
    model = model_of(options, rows)
    used = rows.iloc[model.sample.used]

    def level(**settings):
        return final_years(rows, options, **settings).y.mean()

    by_offer = pd.Series({each: level(Offer=each, Ads=used.Ads.mean()) for each in ("Gift", "None", "Sale")})
    found = effects_of(model, "Offer")[0]
    assert (found.contrast.end, found.contrast.start) == (by_offer.idxmax(), by_offer.idxmin())
    assert found.size.value == pytest.approx(np.ptp(by_offer))
    slopes = {each: level(Offer=each, Ads=6) - level(Offer=each, Ads=5) for each in by_offer.index}
    assert effects_of(model, "Ads")[0].size.value == pytest.approx(used.Offer.map(slopes).mean())
    assert xl.linstat("y", rows, "effect:Ads", options) == pytest.approx(used.Offer.map(slopes).mean())


def test_a_change_that_never_settles_is_given_for_its_first_period():
    rows = ROWS.assign(y=1.02**ROWS.index.values + ROWS.a.cumsum() / 1000)
    fit = smf.ols("y ~ a + lag_y", rows.assign(lag_y=rows.y.shift())).fit()
    assert fit.params.lag_y > 1
    assert effects_of(model_of("terms=a + lag(y)", rows), "a")[0].size.value == pytest.approx(fit.params.a)
    assert np.isnan(xl.linstat("y", rows, "effect:a", "terms=a + lag(y)"))


MODELS = [
    ("y", "terms=a*flag + b^2*kind"),
    ("y", "terms=ln(a)*kind + kink(b, 20.05) + flag; log=y"),
    ("y", "terms=sqrt(a) + b + kind + flag; method=ridge"),
    ("y", "terms=a + b + kind + flag; method=quantile(80%)"),
    ("won", "terms=a*flag + b + kind; method=logistic"),
]


@pytest.mark.parametrize(("y", "options"), MODELS)
def test_linstats_effects_and_the_curve_are_changes_in_the_average_prediction(y, options):
    def average(**changes):
        return xl.linpredict(y, ROWS, ROWS.assign(**changes), options).mean()

    slope = (average(a=ROWS.a + 1e-4) - average(a=ROWS.a - 1e-4)) / 2e-4
    wanted = {
        "effect:flag": average(flag=1) - average(flag=0),
        "percent:flag": average(flag=1) / average(flag=0) - 1,
        "effect:kind: West": average(kind="West") - average(kind="East"),
        "percent:kind: north": average(kind="North") / average(kind="East") - 1,
        "effect:a": slope,
        "percent:a": slope / average(),
        "elasticity:b": (average(b=ROWS.b * 1.00001) - average(b=ROWS.b * 0.99999)) / 2e-5 / average(),
    }
    assert xl.linstat(y, ROWS, list(wanted), options).to_dict() == pytest.approx(wanted, rel=1e-6)
    x, values = effect_curve(axis_of(Scenarios(model_of(options, ROWS, y)), "b"), points=3)
    assert values == pytest.approx([average(b=each) for each in x])


def test_the_effect_of_a_carry_over_is_the_lasting_one():
    fit = smf.ols("y ~ stock + opening", ROWS).fit()
    assert xl.linstat("y", ROWS, "effect:a", "terms=carryover(a, 0.5)") == pytest.approx(2 * fit.params.stock)


@pytest.mark.parametrize(
    ("name", "words"),
    [("effect:kind", "has 3 values"), ("effect:kind: South", "has no value"), ("effect:a: 3", "is a number")],
)
def test_an_effect_that_is_not_one_figure_is_refused(name, words):
    with pytest.raises(xl.InputError, match=words):
        xl.linstat("y", ROWS, name, "terms=a + kind")


@pytest.mark.parametrize("others", ["a", "a + category(store)"])
def test_a_difference_in_differences_runs_from_before_to_after_with_or_without_fixed_effects(others):
    rows = ROWS.assign(both=ROWS.flag * (ROWS.late == "After"))
    fit = smf.ols(f"y ~ late + both + {'a + C(store)' if 'store' in others else 'a + flag'}", rows).fit()
    (found,) = focus_effects(model_of(f"terms={others}; focus=late*flag", rows))
    assert found.change == pytest.approx(contrast(fit, {"both": 1}))
    assert found.percent.value == pytest.approx(fit.params.both / (rows.y[rows.both == 1].mean() - fit.params.both))
    cells = rows.groupby(["late", "flag"]).y.mean()
    assert found.raw == pytest.approx(cells["After"].diff()[1] - cells["Before"].diff()[1])


def test_a_step_in_the_date_is_the_after_beside_an_effect_for_each_month():
    rows = ROWS.assign(Date=pd.Timestamp("2025-01-01") + pd.to_timedelta(ROWS.index // 20, "D"))
    fit = smf.ols("y ~ C(store) + C(Date) + both", rows.assign(both=ROWS.flag * (ROWS.index >= 120))).fit()
    options = "terms=category(store) + category(Date); focus=step(Date, 2025-01-07)*flag"
    assert focus_effects(model_of(options, rows))[0].change == pytest.approx(contrast(fit, {"both": 1}))


def test_a_focus_in_logs_is_the_ratio_that_its_coefficient_gives():
    fit = smf.ols("np.log(y) ~ a + flag", ROWS).fit()
    (found,) = focus_effects(model_of("terms=a; focus=flag; log=y", ROWS))
    assert found.percent == pytest.approx(np.expm1(contrast(fit, {"flag": 1})))


def test_a_number_with_two_values_goes_from_the_lower_to_the_higher():
    rows = ROWS.assign(year=1978 + 3 * ROWS.flag)
    assert xl.linstat("y", rows, "effect:year", "terms=a + year") == pytest.approx(
        smf.ols("y ~ a + flag", rows).fit().params.flag
    )


def test_a_column_that_auto_keeps_only_for_its_gaps_is_explained_by_them():
    rows = ROWS[["a", "b"]].assign(
        idle=(ROWS.index % 2.0).where(ROWS.missing == 0), y=ROWS.y + (ROWS.a - 5) ** 2 + 30 * ROWS.missing
    )
    assert "Where idle is missing" in " ".join(xl.linexplain("y", rows, "model=auto"))


def test_a_constant_that_stands_in_for_the_intercept_has_no_effect():
    frame = pd.DataFrame({"x": [1.0, 2, 4, 5, 7, 9], "k": 3.0, "y": [12.0, 15, 17, 22, 23, 30]})
    assert "For each 1 more in k" not in str(xl.call("LINEXPLAIN", "y", cells_of(frame), "intercept=no"))
    assert "For each 1 more in x" in str(xl.call("LINEXPLAIN", "y", cells_of(frame), "intercept=no"))
    assert xl.call("LINSTAT", "y", cells_of(frame), "effect:k", "intercept=no") == [[xl.CellError("#N/A")]]


def test_beside_a_quantile_the_raw_difference_is_said_to_be_of_averages():
    frame = pd.DataFrame({"g": [0, 1] * 10, "x": np.arange(20.0) % 7, "y": np.arange(20.0) ** 2 % 23})
    raw = frame.y[frame.g == 1].mean() - frame.y[frame.g == 0].mean()
    said = xl.call("LINEXPLAIN", "y", cells_of(frame), "focus=g; method=median")
    assert f"anything else, the average is {raw:.4g} higher." in str(said)
