"""LINCHECK under each method, on seeded, constructed sheets."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import QuantileRegressor, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.results.checks.reading import alarms, all_advice, findings
from xl_linreg import call

METHODS = ["logistic", "huber", "median", "quantile(90%)", "ridge", "lasso", "elastic net"]


def simulated(method, seed, rows, fault=None):
    random = np.random.default_rng(seed)
    x, noise = random.uniform(1, 10, (rows, 2)), random.normal(size=rows)
    bend = 0.15 * (x[:, 0] - 5) ** 2 if fault == "Curvature" else 0
    if method == "logistic":
        y = 1.0 * ((x - 5.5) @ [0.3, -0.2] + bend - np.mean(bend) + random.logistic(size=rows) > 0)
        return y[:, None], x, "method=logistic"
    if fault == "Uneven spread":
        noise *= x[:, 0] / 3
    y = 20 + x @ [3, -2] + bend + noise + (np.linspace(0, 2.5, rows) if fault == "Autocorrelation" else 0)
    if fault == "Outliers":
        y[random.integers(rows)] += 40
    if fault == "Rows weighted down":
        y[random.choice(rows, rows // 6, replace=False)] += 40
    return (noise if fault == "Relationship" else y)[:, None], x, f"method={method}"


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("rows", "runs"), [(120, 80), (5_000, 30)])
def test_at_most_a_tenth_of_clean_sheets_get_an_alarm(method, rows, runs):
    assert sum(bool(alarms(*simulated(method, seed, rows))) for seed in range(runs)) <= runs // 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "fault"),
    [
        *((method, "Curvature") for method in METHODS),
        *((method, "Autocorrelation") for method in ("huber", "median", "ridge")),
        ("huber", "Uneven spread"),
        ("huber", "Rows weighted down"),
        ("ridge", "Outliers"),
        ("lasso", "Relationship"),
    ],
)
def test_a_plain_fault_is_named_nine_times_in_ten(method, fault):
    assert sum(fault in alarms(*simulated(method, seed, 400, fault)) for seed in range(50)) >= 45


@pytest.mark.parametrize("method", METHODS)
def test_no_method_shows_a_test_or_figure_of_least_squares(method):
    y, x, options = simulated(method, 1, 120)
    found, line = findings(y, x, options), findings(y, x)
    assert not {"Normality", "Stability", "Input"} & found.keys()
    for check in found.keys() & line.keys() - {"Rows left out", "Enough rows", "Collinearity"}:
        assert found[check]["Statistic"] != pytest.approx(line[check]["Statistic"])
    if method in ("ridge", "lasso", "elastic net"):
        assert {row["p-value"] for row in found.values()} == {""}


def test_logistic_checks_agree_with_statsmodels():
    y, x, options = simulated("logistic", 2, 400)
    found, y = findings(y, x, options), y[:, 0]
    fit = sm.GLM(y, sm.add_constant(x), sm.families.Binomial()).fit(tol=1e-13)
    bands = np.argsort(fit.mu).reshape(10, 40)
    expected, actual = fit.mu[bands].sum(axis=1), y[bands].sum(axis=1)
    wanted = {
        "Relationship": fit.null_deviance - fit.deviance,
        "Calibration": ((actual - expected) ** 2 / (expected * (1 - expected / 40))).sum(),
        "Near separation": roc_auc_score(y, fit.mu),
        "Influential rows": fit.get_influence().cooks_distance[0].max(),
        "Events per term": min(y.sum(), 400 - y.sum()) / 2,
    }
    assert {check: found[check]["Statistic"] for check in wanted} == pytest.approx(wanted)
    assert found["Calibration"]["p-value"] == pytest.approx(stats.chi2.sf(wanted["Calibration"], 8))


def test_curvature_of_the_log_odds_is_raos_test_or_its_robust_form():
    y, x, options = simulated("logistic", 2, 400, "Curvature")
    fit = sm.GLM(y[:, 0], sm.add_constant(x[:, 0]), sm.families.Binomial()).fit(tol=1e-13)
    rao = fit.score_test(exog_extra=x[:, :1] ** 2)[0].item()
    leftover = sm.WLS(x[:, 0] ** 2, fit.model.exog, fit.mu * (1 - fit.mu)).fit().resid * fit.resid_response
    found = findings(y, x[:, :1], options)["Curvature"]
    assert found["Statistic"] ** 2 == pytest.approx(min(rao, leftover.sum() ** 2 / (leftover @ leftover)))
    assert found["Finding"].startswith("The log-odds curve along X1")


def test_few_events_and_near_separation_are_warnings():
    x = np.random.default_rng(0).normal(size=(200, 2))
    assert "Events per term" in alarms(1.0 * (np.arange(200) % 40 == 0)[:, None], x, "method=logistic")
    y = x[:, :1] > 0
    y[np.argsort(np.abs(x[:, 0]))[:8]] ^= True
    assert "Near separation" in alarms(1.0 * y, x, "method=logistic")


def test_chances_that_are_off_are_a_warning():
    random = np.random.default_rng(0)
    x = random.uniform(-3, 3, (2000, 1))
    assert "Calibration" in alarms(1.0 * (random.random((2000, 1)) < np.where(x > 0, 0.8, 0.2)), x, "method=logistic")


def test_a_line_through_two_values_is_sent_to_logistic_and_nowhere_else():
    y, x, _ = simulated("logistic", 1, 500)
    for values in (y, y + 1):
        assert alarms(values, x) == {"Two values"}
        assert all_advice(values, x).startswith("Use method=logistic")
        assert not {"Normality", "Uneven spread", "Many zeros"} & findings(values, x).keys()


def test_huber_names_the_row_that_it_weights_down():
    y, x, options = simulated("huber", 1, 120)
    y[6] += 30
    assert findings(y, x, options)["Rows weighted down"]["Finding"].startswith("Row 7 of the range keeps under a third")
    assert "method=huber" in all_advice(y, x)
    assert "method=huber" not in all_advice(y, x, options)


def test_a_quantile_with_too_many_terms_covers_too_few_new_rows():
    random = np.random.default_rng(0)
    y, x = random.normal(size=(150, 1)), random.normal(size=(150, 25))
    found = findings(y, x, "method=quantile(90%)")
    folds, peer = PredefinedSplit(np.arange(150) % 10), QuantileRegressor(quantile=0.9, alpha=0)
    covered = y[:, 0] <= cross_val_predict(peer, x, y[:, 0], cv=folds)
    assert found["Coverage"]["Statistic"] == pytest.approx(covered.mean())
    assert found["Coverage"]["Status"] == found["Rows in the tail"]["Status"] == "Warning"


def test_a_penalty_is_judged_on_rows_held_back():
    y, x, _ = simulated("ridge", 1, 120)
    folds, errors = np.arange(120) % 10, []
    for held in (folds == fold for fold in range(10)):
        ridge = make_pipeline(StandardScaler(), Ridge(alpha=2 * 108)).fit(x[~held], y[~held, 0])
        errors += [*(y[held, 0] - ridge.predict(x[held]))]
    found = findings(y, x, "method=ridge; penalty=2")
    assert found["Relationship"]["Statistic"] == pytest.approx(1 - np.mean(np.square(errors)) / y.var())
    assert (found["Penalty"]["Status"], found["Penalty"]["What to do"][:15]) == ("Warning", "Remove penalty=")
    chosen = call("LINSTAT", y, x, "penalty", "method=ridge")[0][0]
    tuned, given = (findings(y, x, f"method=ridge; {each}")["Relationship"] for each in ("", f"penalty={chosen!r}"))
    assert tuned["Statistic"] == pytest.approx(given["Statistic"])


def test_a_penalty_at_the_edge_of_its_range_is_noted():
    y, x, options = simulated("ridge", 1, 120, "Relationship")
    assert "is the largest tried" in findings(y, x, options)["Penalty"]["Finding"]
    assert "no better than the smallest tried" in findings(x @ [[3], [2]] + 1e-9 * y, x, options)["Penalty"]["Finding"]


@pytest.mark.parametrize("method", ["least squares", *METHODS])
@pytest.mark.parametrize("options", ["", "intercept=no", "terms=none", "degree=2"])
def test_small_and_tied_tables_get_findings_and_no_fault(method, options):
    random = np.random.default_rng(0)
    for rows, values in [(3, 2), (7, 1), (40, 2), (40, 3)]:
        y, x = 1.0 * random.integers(values, size=(rows, 1)), 1.0 * random.integers(3, size=(rows, 2))
        headings, *found = call("LINCHECK", y, x, f"method={method}; {options}")
        assert headings[0] == "Status"
        assert not any("nan" in row[2] or "inf" in row[2] for row in found)
