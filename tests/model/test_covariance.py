"""Clustered errors, time order and a fixed intercept, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import xl_linreg as xl
from tests.sheets import NA, X, Y, cells_of, fitted, random_jobs, refusal

JOBS, WEIGHTS = random_jobs(2)
JOBS["store"] = np.random.default_rng(2).choice(list("ABCDEFGHIJKL"), 60)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_clustered_errors_are_statas(weights):
    model = smf.wls("y ~ a + b", JOBS, weights=1.0 if weights is None else weights)
    wanted = model.fit(cov_type="cluster", cov_kwds={"groups": pd.factorize(JOBS.store)[0]}, use_t=True)
    given = {"terms": "-kind", "se": "cluster(store)", "weights": weights}
    fit = xl.linfit("y", JOBS, **given)
    figures = [wanted.bse, wanted.pvalues, wanted.conf_int()[0]]
    assert pytest.approx(np.array(figures)) == fit[["Std error", "p-value", "Lower"]].to_numpy().T
    assert xl.linstat("y", JOBS, ["f", "f p-value"], **given).tolist() == pytest.approx(
        [wanted.fvalue, wanted.f_pvalue]
    )


def test_the_cluster_column_is_a_predictor_only_if_it_is_listed():
    assert list(xl.linfit("y", JOBS[["a", "store", "y"]], se="cluster(store)").index) == ["Intercept", "a"]
    assert len(xl.linfit("y", JOBS, terms="a + store", se="cluster(store)")) == 13


def test_a_term_that_only_compares_whole_clusters_has_no_clustered_error():
    fit = fitted("y", cells_of(JOBS), "terms=kind; se=cluster(kind)")
    assert fit["Std error"] == [NA] * 3
    assert "compares single clusters" in fit["Note"][1]


def pilot(seed, pilots, stores=26):
    """Each store has a level and a change of its own, and the pilot does nothing."""
    random, store, after = (
        np.random.default_rng(seed),
        np.repeat(np.arange(stores), 6),
        np.tile([0, 0, 0, 1, 1, 1], stores),
    )
    y = random.normal(size=(stores, 2))[store, after] + random.normal(size=6 * stores) / 2
    table = pd.DataFrame({"store": store, "after": after, "pilot": (store < pilots) * 1, "y": y})
    return xl.linfit("y", table, terms="after*pilot", se="cluster(store)")


def test_a_term_that_rests_on_one_cluster_has_no_error_and_on_two_has_a_wide_interval():
    one, two = pilot(0, 1), pilot(0, 2).iloc[-1]
    assert one["Std error"].isna().tolist() == [False, False, True, True]
    assert "rests on one cluster alone" in one.Note.iloc[-1]
    assert (two.Upper - two.Coefficient) / two["Std error"] > stats.t.ppf(0.975, 2) and "widened" in two.Note
    assert not pilot(0, 13).Note.any()


@pytest.mark.slow
@pytest.mark.parametrize(("pilots", "most"), [(2, 0.999), (3, 0.99), (5, 0.99)])
def test_the_interval_of_a_few_pilot_clusters_holds(pilots, most):
    """With two, t on about one degree of freedom errs on the wide side."""
    assert 0.93 <= np.mean([pilot(seed, pilots)["p-value"].iloc[-1] > 0.05 for seed in range(400)]) <= most


@pytest.mark.parametrize(
    ("se", "words"),
    [
        ("cluster(one)", "#NUM! one is the same in every row used, and clustered errors need several clusters."),
        ("cluster", "as in se=cluster(Store)"),
        ("cluster(stor)", 'Did you mean "store"?'),
        ("cluster(y)", "names y itself"),
        ("robust(store)", "Write se=robust with nothing after it."),
    ],
)
def test_clusters_that_cannot_be_used_are_explained(se, words):
    assert words in refusal("y", cells_of(JOBS.assign(one="A")), f"terms=a; se={se}")


def test_newey_west_takes_the_rows_in_time_order():
    series = JOBS.assign(day=pd.date_range("2024-01-01", periods=60))
    wanted = smf.ols("y ~ a", series).fit(cov_type="HAC", cov_kwds={"maxlags": 3, "use_correction": True})
    fit = xl.linfit("y", series.sample(frac=1, random_state=0), terms="a", se="hac", lags=3, time="day")
    assert fit["Std error"].to_numpy() == pytest.approx(wanted.bse.to_numpy())
    assert "in order of day" in fit.Note.iloc[0]


@pytest.mark.parametrize(
    ("options", "response", "back"),
    [("", "y - 80", lambda eta: eta + 80), ("log=y", "np.log(y / 80)", lambda eta: 80 * np.exp(eta))],
)
def test_a_fixed_intercept_is_held_in_ys_own_units_and_a_category_keeps_its_baseline(options, response, back):
    flags = JOBS.assign(north=(JOBS.kind == "North") * 1, west=(JOBS.kind == "West") * 1)
    wanted = smf.ols(f"I({response}) ~ 0 + a + north + west", flags).fit()
    options = f"terms=a + kind; fixed intercept=80; {options}"
    fit = xl.linfit("y", JOBS, options)
    assert fit.Coefficient[1:].to_numpy() == pytest.approx(wanted.params.to_numpy())
    assert fit["Std error"].to_numpy() == pytest.approx([np.nan, *wanted.bse], nan_ok=True)
    assert xl.linpredict("y", JOBS, {"a": 0, "kind": "East"}, options)[0] == pytest.approx(80)
    assert xl.linresid("y", JOBS, options).Fitted.to_numpy() == pytest.approx(back(wanted.fittedvalues.to_numpy()))


def test_a_fixed_intercept_is_in_the_equation_and_cannot_be_contradicted():
    assert xl.call("LINSTAT", Y, X, "equation", "fixed intercept=15")[0][0].startswith("Cost = 15 + 97.6")
    assert "Keep one of them" in refusal(Y, X, "fixed intercept=15; intercept=no")
    assert "no value on the log scale" in refusal(Y, X, "fixed intercept=0; log=y")
