"""Counts, rates and shares, against statsmodels. The data is constructed."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import xl_linreg as xl
from tests.sheets import cells_of, refusal

RATE = "method=poisson; exposure=size"


def claims(seed, rows=80, dispersion=3.0, level=-2.0):
    """`mean` is the truth, and the variance is `dispersion` times that."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"a": random.uniform(0, 4, rows), "kind": random.choice(["P", "Q"], rows)})
    table["size"] = random.integers(20, 200, rows) * 1.0
    mean = (table["size"] * np.exp(level + 0.3 * table.a - 0.4 * (table.kind == "Q"))).to_numpy()
    drawn = mean if dispersion == 1 else random.gamma(mean / (dispersion - 1), dispersion - 1)
    return table.assign(y=random.poisson(drawn) * 1.0), mean


TABLE, _ = claims(1)
WANTED = smf.glm("y ~ a + kind", TABLE, family=sm.families.Poisson(), exposure=TABLE["size"]).fit(
    scale="X2", use_t=True, tol=1e-13
)
ORDER = ["Intercept", "a", "kind[T.Q]"]


def test_a_rate_has_the_figures_of_a_quasi_poisson_fit():
    fit = xl.linfit("y", TABLE, RATE)
    assert list(fit.index) == ["Intercept", "a", "kind: Q"]
    wanted = np.array([WANTED.params[ORDER], WANTED.bse[ORDER], WANTED.pvalues[ORDER]]).T
    assert fit[["Coefficient", "Std error", "p-value"]].to_numpy() == pytest.approx(wanted, rel=1e-7)
    found = xl.linstat("y", TABLE, ["dispersion", "rate ratio:a", "deviance", "r2"], RATE).tolist()
    explained = 1 - WANTED.deviance / WANTED.null_deviance
    assert found == pytest.approx([WANTED.scale, np.exp(WANTED.params.a), WANTED.deviance, explained])
    rows, influence = xl.linresid("y", TABLE, RATE), WANTED.get_influence()
    assert rows.Fitted.to_numpy() == pytest.approx(WANTED.mu)
    assert rows["Cook's D"].to_numpy() == pytest.approx(influence.cooks_distance[0])


def test_a_new_case_is_in_proportion_to_its_exposure_and_its_range_is_whole_and_never_negative():
    cases = pd.DataFrame({"a": 2.0, "kind": "P", "size": [1.0, 1000.0]})
    found = xl.linpredict("y", TABLE, cases, RATE, interval="prediction")
    assert found.Prediction.to_numpy() == pytest.approx(WANTED.predict(cases, exposure=cases["size"]).to_numpy())
    bounds = found[["Lower", "Upper"]].to_numpy()
    assert bounds[0, 0] == 0 and (bounds == bounds.round()).all() and bounds[1, 0] > 0
    assert xl.linsolve("y", TABLE, found.Prediction[1], {"a": 2, "kind": "P"}, RATE)[0] == pytest.approx(1000)


def test_an_event_that_has_one_chance_in_twelve_is_in_the_range():
    found = xl.linpredict([1] + [0] * 11 + [0] * 11 + [1], None, [1], "method=poisson; terms=none; interval=prediction")
    assert found.iloc[0, :3].tolist() == pytest.approx([1 / 12, 0, 1])


def test_the_dispersion_is_held_at_one_only_for_whole_numbers():
    steady = TABLE.assign(y=WANTED.mu.round())
    assert xl.linstat("y", steady, "dispersion", RATE) == 1
    errors = [xl.linstat("y", steady.assign(y=steady.y * unit + unit / 7), "se:a", RATE) for unit in (1, 1e-6)]
    assert errors[0] == pytest.approx(errors[1])


def test_rows_with_no_exposure_are_left_out_and_no_gap_in_it_is_filled():
    table = pd.concat(
        [TABLE, pd.DataFrame({"a": 1.0, "kind": "P", "size": [0, np.nan], "y": [0, 3]})], ignore_index=True
    )
    fit = xl.linfit("y", table, RATE, gaps="keep")
    assert fit.Coefficient.to_numpy() == pytest.approx(WANTED.params[ORDER].to_numpy())
    assert "(exposure 0)" in fit.Note.iloc[0]
    assert xl.linpredict("y", table, table.tail(1), RATE, gaps="keep").isna().all()


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({"y": TABLE.y - 5}, RATE, "method=poisson needs 0 or more"),
        ({"y": 0.0}, RATE, "in which something happened"),
        ({"y": TABLE.y * (TABLE.kind == "P")}, RATE, "kind: Q foretells that y is 0"),
        ({"size": TABLE["size"] * (TABLE.index != 4)}, RATE, "an exposure must be above 0"),
        ({}, "method=poisson; exposure=y", "names y itself"),
        ({}, "exposure=size", "only method=poisson models a rate"),
        ({}, "method=poisson; terms=a + lag(y)", "cannot take a lag of y"),
        ({}, "method=logistic", "For counts, use method=poisson"),
    ],
)
def test_what_is_no_count_or_rate_is_refused(change, options, words):
    assert words in refusal("y", cells_of(TABLE.assign(**change)), options)


def test_lincheck_advises_poisson_for_counts_and_not_for_ratings_or_large_amounts():
    counts, random = claims(2, 200, level=-4)[0], np.random.default_rng(0)
    advice = xl.lincheck("y", counts).set_index("Check")["What to do"]
    assert "method=poisson" in advice["Counts"]
    for y in (random.integers(1, 6, 200), (500 + 20 * counts.a + random.normal(0, 30, 200)).round()):
        assert "Counts" not in xl.lincheck("y", counts.assign(y=y)).Check.tolist()


def test_lincheck_tests_that_y_is_in_proportion_to_the_exposure():
    status = xl.lincheck("y", TABLE, RATE).set_index("Check").Status
    assert status["Exposure"] == "OK"
    findings = xl.lincheck("y", TABLE.assign(size=TABLE["size"] ** 2), RATE).set_index("Check")
    assert "grows more slowly than size" in findings.Finding["Exposure"]


def test_the_remedy_for_an_exposure_is_explained_and_a_raw_difference_is_of_rates():
    sentences = xl.linexplain("y", TABLE, RATE, terms="a + kind + ln(size)", focus="kind")
    totals = TABLE.groupby("kind")[["y", "size"]].sum()
    raw = (totals.y / totals["size"]).diff().iloc[1] * TABLE["size"].mean()
    assert f"Before allowing for anything else, it is {-raw:.4g} lower" in " ".join(sentences)


def test_two_rows_of_shares_have_an_interval_and_a_constant_count_has_nothing_to_explain():
    case = xl.linpredict([0.1, 0.13], [0, 1], [1], "method=logistic; interval=mean", [1000, 1000]).iloc[0]
    margin = 1.959964 / np.sqrt(1000 * 0.13 * 0.87)
    assert (case.Upper, case.Note) == (pytest.approx(1 / (1 + 0.87 / 0.13 * np.exp(-margin))), "")
    assert "no variation to explain" in " ".join(xl.linexplain([3] * 8, range(8), "method=poisson"))


def test_shares_with_their_trials_have_the_figures_of_a_quasi_binomial_fit():
    shares = TABLE[["a"]].assign(y=TABLE.y / 150)
    wanted = smf.glm("y ~ a", shares, family=sm.families.Binomial(), var_weights=np.full(80, 150.0))
    wanted = wanted.fit(scale="X2", use_t=True, tol=1e-13)
    fit = xl.linfit("y", shares, "method=logistic", np.full(80, 150))
    figures = np.array([wanted.params, wanted.bse, wanted.pvalues]).T
    assert fit[["Coefficient", "Std error", "p-value"]].to_numpy() == pytest.approx(figures, rel=1e-7)
    with pytest.raises(xl.InputError, match="A sum of shares"):
        xl.linpredict("y", shares, [1, 2], "method=logistic; total=yes", np.full(80, 150))


def test_grouped_rows_get_the_figures_and_checks_of_one_row_a_person():
    won, trials = np.array([9, 16, 30, 37, 55, 66]), np.array([90, 100, 110, 100, 110, 100])
    grouped = pd.DataFrame({"a": np.arange(6.0), "y": won / trials})
    people = pd.DataFrame({"a": np.repeat(np.tile(grouped.a, 2), [*won, *(trials - won)]).astype(float)})
    people["y"] = (people.index < won.sum()) * 1.0
    given = [(grouped, "method=logistic", trials), (people, "method=logistic", None)]
    figures = [xl.linstat("y", table, ["slope", "se:a", "r2", "auc"], *rest).tolist() for table, *rest in given]
    assert figures[0] == pytest.approx(figures[1])
    checks = ["Relationship", "Events per term", "Calibration", "Near separation"]
    found = [xl.lincheck("y", *each).set_index("Check").Statistic[checks].tolist() for each in given]
    assert found[0] == pytest.approx(found[1])


@pytest.mark.slow
@pytest.mark.parametrize("dispersion", [1.0, 4.0])
def test_intervals_hold(dispersion):
    held = []
    for seed in range(400):
        table, mean = claims(seed, 100, dispersion)
        known, new = table[:80], table[80:]
        slope = xl.linfit("y", known, RATE).loc["a"]
        each = xl.linpredict("y", known, new, RATE, interval="prediction")
        total = xl.linpredict("y", known, new, RATE, interval="mean", total=True).iloc[0]
        in_range = new.y.between(each.Lower, each.Upper).mean()
        held.append([slope.Lower < 0.3 < slope.Upper, in_range, total.Lower < mean[80:].sum() < total.Upper])
    assert np.mean(held, axis=0) == pytest.approx([0.95] * 3, abs=0.02)


def test_only_the_classic_errors_are_said_to_allow_for_the_dispersion():
    y, x = [[3], [25], [1], [40], [9], [70]], [[1], [2], [3], [4], [5], [6]]
    notes = [xl.call("LINFIT", y, x, f"method=poisson; se={se}")[1][-1] for se in ("classic", "robust")]
    assert ["dispersion" in note for note in notes] == [True, False]
