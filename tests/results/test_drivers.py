"""LINDRIVERS against statsmodels' fit of every set of drivers."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import xl_linreg as xl
from tests.sheets import X, Y, cells_of, column, random_jobs, refusal, statistic
from xl_linreg.model.importance import glm as glm_importance

JOBS, WEIGHTS = random_jobs(3)
JOBS["shift"] = np.resize(["day", "night"], len(JOBS))


def shapley(drivers, score):
    scores = {chosen: score(chosen) for size in range(len(drivers) + 1) for chosen in combinations(drivers, size)}
    parts = dict.fromkeys(drivers, 0.0)
    for chosen, value in scores.items():
        for driver in chosen:
            gain = value - scores[tuple(each for each in chosen if each != driver)]
            parts[driver] += gain / len(drivers) / math.comb(len(drivers) - 1, len(chosen) - 1)
    return parts


def test_parts_and_tests_of_powers_categories_and_products():
    terms = {"a": "a", "I(a**2)": "a", "kind": "kind", "b": "b", "b:kind": "b kind"}
    jobs = JOBS.assign(w=WEIGHTS)
    jobs.loc[4, "b"] = np.nan

    def fit(drivers):
        chosen = [term for term, needs in terms.items() if set(needs.split()) <= set(drivers)]
        return smf.wls(f"np.log(y) ~ {' + '.join(['1', *chosen])}", jobs.dropna(), weights=jobs.dropna().w).fit()

    found = xl.lindrivers("y", jobs, "terms=a^2 + b*kind; log=y", "w")
    assert found["R² part"].to_dict() == pytest.approx(
        shapley(("a", "b", "kind"), lambda s: fit(s).rsquared), rel=1e-10
    )
    assert found.Share.is_monotonic_decreasing and found.Share.sum() == pytest.approx(1)
    for driver in found.index:
        f, p, df = fit(found.index).compare_f_test(fit(found.index.drop(driver)))
        assert found.loc[driver, ["F", "df", "p-value"]].tolist() == pytest.approx([f, df, p], rel=1e-9)
    assert "1 row left out" in found.Note.iloc[0]
    assert "depends on kind" in found.Note["b"]


def test_with_no_intercept_each_category_keeps_its_baseline_in_turn():
    def r_squared(drivers):
        return 1 - smf.ols(f"y ~ 0 + {' + '.join(drivers)}", JOBS).fit().ssr / (JOBS.y @ JOBS.y) if drivers else 0

    found = xl.lindrivers("y", JOBS, terms="a + kind + shift", intercept=False)
    assert found["R² part"].to_dict() == pytest.approx(shapley(("a", "kind", "shift"), r_squared), rel=1e-10)


@pytest.mark.parametrize(
    ("se", "theirs"),
    [
        ("robust", {"cov_type": "HC3"}),
        ("hac; lags=3", {"cov_type": "HAC", "cov_kwds": {"maxlags": 3, "use_correction": True}}),
        ("cluster(team)", {"cov_type": "cluster", "cov_kwds": {"groups": np.arange(60) // 5}}),
    ],
)
def test_the_test_follows_se(se, theirs):
    test = smf.ols("y ~ kind + a", JOBS).fit(use_t=True, **theirs).f_test(np.eye(4)[1:3])
    cells, options = cells_of(JOBS.assign(team=np.arange(60) // 5)), f"terms=a + kind; se={se}"
    found = [statistic(name, "y", cells, options) for name in ("f:kind", "p:kind")]
    assert found == pytest.approx([test.fvalue, test.pvalue], rel=1e-9)


def test_powers_of_a_year_keep_their_digits():
    fit = smf.ols("y ~ b + t + I(t**2) + I(t**3) + I(t**4)", JOBS.assign(t=JOBS.a.round() - 10)).fit()
    found = xl.lindrivers("y", JOBS.assign(Year=JOBS.a.round() + 2000), terms="b + Year^4")
    assert found.F["Year"] == pytest.approx(fit.f_test(np.eye(6)[2:]).fvalue, rel=1e-10)


@pytest.mark.parametrize("terms", ["a + coast + kind", "kind + coast + a"])
def test_what_another_driver_can_stand_in_for_is_not_tested(terms):
    jobs = JOBS.assign(coast=(JOBS.kind == "North") * 1)
    f, p, df = smf.ols("y ~ a + kind", jobs).fit().compare_f_test(smf.ols("y ~ a + coast", jobs).fit())
    found = xl.lindrivers("y", jobs, terms=terms)
    assert found.loc["kind", ["F", "df", "p-value"]].tolist() == pytest.approx([f, df, p], rel=1e-9)
    assert found.df["coast"] == 0 and found.Share["coast"] > 0
    assert found.Note["coast"] == "It is an exact combination of kind, so they share the credit and it has no test."


def test_notes_give_the_direction_and_the_overlap():
    rng = np.random.default_rng(5)
    data = pd.DataFrame(rng.normal(size=(300, 5)), columns=["Price", "Age", "Area", "Rooms", "Luck"])
    data = data.assign(Rooms=data.Area + data.Rooms / 2, Sale=rng.integers(2, size=300), Zone=np.resize([*"ABC"], 300))
    y = -3 * data.Price - data.Age**2 + data.Area + data.Rooms + data.Sale + data.Zone.map({"A": 0, "B": -1, "C": 1})
    data["Sales"] = y + rng.normal(size=300) / 4
    notes = xl.lindrivers("Sales", data, terms="Price + Age^2 + Area + Rooms + Luck + Sale + Zone").Note
    assert notes["Price"] == "Sales falls with Price, other things equal."
    assert notes["Age"] == "Sales rises and then falls as Age grows, other things equal."
    assert notes["Zone"] == "Sales is highest for C and lowest for B, other things equal."
    assert notes["Sale"] == "Sales is higher where Sale is 1, other things equal."
    assert notes["Area"].endswith("It overlaps with Rooms, so they share the credit.")
    assert notes["Luck"].endswith("That could be chance.")


def test_many_drivers_are_sampled_and_the_note_says_so():
    rng = np.random.default_rng(6)
    x = rng.normal(size=(100, 21))
    y = x[:, 0] + rng.normal(size=100)
    found = xl.lindrivers(y, x)
    assert "seeded random orders, and are within about 0.005" in found.Note.iloc[0]
    assert found["R² part"].sum() == pytest.approx(sm.OLS(y, sm.add_constant(x)).fit().rsquared)


def outcomes(rows, count):
    rng = np.random.default_rng(7)
    x = pd.DataFrame(rng.normal(size=(rows, count)) + rng.normal(size=(rows, 1))).add_prefix("x")
    return x, (rng.logistic(size=rows) < 1.5 * x.x0 - x.x1 + x.x2 / 2 - 1) * 1


def test_logistic_parts_are_those_of_mcfaddens_r_squared():
    x, won = outcomes(150, 3)
    x, weights = x.assign(total=x.x0 + x.x1), np.resize([1, 2, 3], 150)

    def fit(drivers):
        if {"x0", "x1"} <= set(drivers):  # the total then adds nothing, and statsmodels can diverge on it
            drivers = [each for each in drivers if each != "total"]
        design = np.column_stack([np.ones(150), x[list(drivers)]])
        return sm.GLM(won, design, sm.families.Binomial(), freq_weights=weights).fit(tol=1e-12)

    null = fit(()).llf
    found = xl.lindrivers(won, x, "method=logistic", weights)
    assert found["R² part"].to_dict() == pytest.approx(shapley(tuple(x), lambda s: 1 - fit(s).llf / null), rel=1e-9)
    wald = fit(("x0", "x1", "x2"))
    assert found.loc["x2", ["F", "p-value"]].tolist() == pytest.approx(
        [wald.tvalues.iloc[3] ** 2, wald.pvalues.iloc[3]]
    )
    assert "McFadden" in " ".join(found.Note)


@pytest.mark.parametrize(("work", "words", "margin"), [(8.0, "random orders", 0.005), (0.0, "approximate", 0.03)])
def test_logistic_shares_that_are_not_exact_keep_to_their_margin(monkeypatch, work, words, margin):
    x, won = outcomes(400, 8)
    exact = xl.lindrivers(won, x, method="logistic")
    monkeypatch.setattr(glm_importance, "_EXACT_WORK", 0.0)
    monkeypatch.setattr(glm_importance, "_MOST_SAMPLING_WORK", work)
    found = xl.lindrivers(won, x, method="logistic")
    assert words in " ".join(found.Note) and words not in " ".join(exact.Note)
    assert found.Share.to_dict() == pytest.approx(exact.Share.to_dict(), abs=margin)
    assert found["R² part"].sum() == pytest.approx(exact["R² part"].sum())


def test_linstat_takes_a_drivers_name():
    cells, found = cells_of(JOBS), xl.lindrivers("y", JOBS, terms="ln(a) + b^2 + kind")
    names = ("share:kind", "Share: A", "f:b", "p:a", "p:b")
    own_p = smf.ols("y ~ np.log(a) + b + I(b**2) + kind", JOBS).fit().pvalues["b"]
    assert [statistic(name, "y", cells, "terms=ln(a) + b^2 + kind") for name in names] == pytest.approx(
        [found.Share["kind"], found.Share["a"], found.F["b"], found["p-value"]["a"], own_p]
    )
    assert 'no driver "knid". Did you mean "kind"?' in refusal("y", cells, "share:knid", function="LINSTAT")
    assert "share:Hours" in refusal(Y, X, "share", function="LINSTAT")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((Y, X, "method=huber"), "Rank them without method="),
        ((Y, X, "terms=none"), "no drivers to rank"),
        ((column("Cost", *[5] * 12), X), "same in every row"),
        ((np.arange(300.0)[:, None], np.random.default_rng(8).normal(size=(300, 201))), "limit of 200"),
    ],
)
def test_what_has_no_ranking_is_refused(arguments, words):
    assert words in refusal(*arguments, function="LINDRIVERS")


def test_a_column_with_its_lags_kinks_or_gaps_is_one_driver_with_one_direction():
    rng = np.random.default_rng(9)
    data = pd.DataFrame(rng.uniform(0, 10, (200, 3)), columns=["Spend", "Hours", "Area"])
    data["Sales"] = 3 * data.Spend.shift(1, fill_value=5) - data.Spend + 2 * abs(data.Hours - 5) - data.Area
    data["Sales"] += rng.normal(size=200)
    data.loc[data.Area > 9, "Area"] = np.nan
    found = xl.lindrivers("Sales", data, "terms=Spend + lag(Spend) + kink(Hours, 5) + Area + lag(Sales); gaps=keep")
    assert found.df.to_dict() == {"Spend": 2, "Hours": 2, "Area": 2, "Earlier Sales": 1}
    assert found.Note["Spend"].startswith("Sales rises with Spend over time,")
    assert found.Note["Hours"].startswith("Sales falls and then rises as Hours grows,")
    assert found.Note["Area"].startswith("Sales falls with Area,")
    assert "with its own earlier values" in found.Note["Earlier Sales"]


def test_the_direction_of_a_carry_over_is_that_of_a_lasting_change():
    spend = np.random.default_rng(2).uniform(0, 10, 80)
    stock = np.convolve(spend, 0.5 ** np.arange(80))[:80]
    data = pd.DataFrame({"Spend": spend, "Sales": stock - 1.6 * spend + np.sin(np.arange(80)) / 9})  # 2 − 1.6 > 0
    note = xl.lindrivers("Sales", data, "terms=Spend + carryover(Spend, 0.5)").Note["Spend"]
    assert note.startswith("Sales rises with Spend over time")


def test_the_lags_of_y_never_join_a_column_that_has_their_name():
    data = pd.DataFrame(np.random.default_rng(3).normal(size=(30, 2)), columns=["Earlier Sales", "Sales"])
    found = xl.lindrivers("Sales", data, "terms=Earlier Sales + lag(Sales) + lag(Sales, 2)")
    assert found.df.to_dict() == {"Earlier Sales": 1, "lag(Sales)": 2}


def test_a_partner_that_hides_an_effect_is_named_though_it_does_not_resemble_the_driver():
    """Age is schooling plus experience, but for a little noise."""
    school, work, noise, slip = np.random.default_rng(0).normal(size=(4, 200)) * [[1], [4], [1], [0.02]]
    rows = cells_of(pd.DataFrame({"y": school + noise, "School": school, "Work": work, "Age": school + work + slip}))
    notes = dict(xl.call("LINDRIVERS", "y", rows, "show=Driver, Note"))
    assert "It overlaps with" in notes["School"] and "Work" in notes["School"] and "Age" in notes["School"]
