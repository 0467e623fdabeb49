import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats import diagnostic, stattools

from tests.results.checks.reading import ALARMS, alarms, findings
from tests.sheets import COSTS, HOURS, X, Y, column, table
from xl_linreg import CellError, call


def simulated(seed, rows, fault=None):
    random = np.random.default_rng(seed)
    x, noise = random.uniform(1, 10, (rows, 2)), random.normal(size=rows)
    noise += {"Curvature": 0.15 * (x[:, 0] - 5) ** 2, "Autocorrelation": np.linspace(0, 2.5, rows)}.get(fault, 0)
    if fault == "Uneven spread":
        noise *= x[:, 0] / 3
    y = 20 + x @ [3, -2] + noise
    if fault == "Outliers":
        y[random.integers(rows)] *= 10
    return y[:, None], x


@pytest.mark.parametrize(("rows", "runs"), [(12, 400), (120, 400), (10_000, 100)])
def test_at_most_a_tenth_of_clean_sheets_get_an_alarm(rows, runs):
    assert sum(bool(alarms(*simulated(seed, rows))) for seed in range(runs)) <= runs // 10


@pytest.mark.parametrize("fault", ["Curvature", "Uneven spread", "Autocorrelation", "Outliers"])
def test_a_plain_fault_is_named_nine_times_in_ten(fault):
    assert sum(fault in alarms(*simulated(seed, 120, fault)) for seed in range(100)) >= 90


def test_each_test_agrees_with_statsmodels(model):
    found = findings(*model.ranges, model.options, model.weights)
    fit, design, roots = model.ols, model.wls.model.exog, model.roots
    influence = fit.get_influence()

    def added(values, **errors):
        return sm.OLS(fit.model.endog, np.column_stack([fit.model.exog, values])).fit(use_t=True, **errors).pvalues[-1]

    squares = [*design.T[int(model.intercept) :][:2] ** 2, model.wls.fittedvalues**2]
    orders = [np.append(0, fit.resid[:-1]), roots * np.linspace(-1, 1, len(roots))]
    wanted = {
        "Relationship": model.wls.f_pvalue,
        "Outliers": fit.outlier_test()[:, 2].min(),
        "Curvature": min(1, 3 * min(added(roots * square, cov_type="HC3") for square in squares)),
        "Uneven spread": diagnostic.het_breuschpagan(fit.resid, sm.add_constant(design))[1],
        "Autocorrelation": min(1, 2 * min(map(added, orders))),
        "Normality": stattools.jarque_bera(fit.resid)[1],
    } | ({} if model.intercept else {"Zero intercept": added(roots)})
    assert {check: found[check]["p-value"] for check in wanted} == pytest.approx(wanted, rel=1e-6, abs=0)
    assert found["Influential rows"]["Statistic"] == pytest.approx(influence.cooks_distance[0].max())
    assert found["Stability"]["Statistic"] == pytest.approx(abs(influence.dfbetas).max())


def test_a_typo_is_named_by_its_sheet_row_and_comes_first():
    y = column("Jobs", "Cost", None, *COSTS[1:5], 5000, *COSTS[6:])
    first = call("LINCHECK", y, column(None) + X)[1]
    others = sm.OLS(COSTS[1:5] + COSTS[6:], sm.add_constant(HOURS[1:5] + HOURS[6:])).fit()
    expected = f"{others.predict([1, 5])[0]:.4g}"
    assert first[:3] == [
        "Problem",
        "Outliers",
        "Row 8 of the range is an outlier. "
        f"Cost is 5000 in row 8 of the range, where the others suggest {expected} (p < 0.001).",
    ]
    assert f"to {others.params[0]:.4g}," in findings(y, column(None) + X)["Stability"]["Finding"]


def test_clean_data_gets_hedged_sentences_and_no_error_cell():
    assert findings(Y, X)["Uneven spread"]["Finding"] == "No clear sign of uneven spread (p = 0.43)."
    assert not any(isinstance(cell, CellError) for row in call("LINCHECK", Y, X) for cell in row)


def test_the_reason_for_an_error_is_a_finding():
    assert call("LINCHECK", column("Cost", 1, "TBC"), X[:3])[1:] == [
        [
            "Problem",
            "Input",
            'Cost in row 3 of the range holds the text "TBC".',
            'Type a number, or clear the cell or add "missing=TBC" to leave the row out.',
            "",
            "",
        ]
    ]


def test_a_far_row_that_fits_is_only_a_note():
    found = findings(Y + column(3200), X + column(32))["Influential rows"]
    assert (found["Status"], found["Finding"][:32]) == ("Note", "The fit leans heavily on row 14 ")
    assert "Influential rows" in alarms(Y + column(1000), X + column(32))


def test_rows_in_order_of_y_are_not_tested_for_autocorrelation():
    y, x = simulated(1, 120)
    order = np.argsort(-y[:, 0])
    assert findings(y[order], x[order, :1])["Autocorrelation"]["Finding"].startswith("Not tested")


def test_errors_that_allow_for_a_fault_turn_its_warning_into_a_note():
    assert findings(*simulated(1, 120, "Uneven spread"), "se=robust")["Uneven spread"]["Status"] == "Note"


def test_overlapping_predictors_are_named_but_powers_are_not():
    y, x = simulated(1, 120)
    close = np.column_stack([x, x[:, 0] + np.random.default_rng(2).normal(0, 0.1, 120)])
    assert findings(y, close)["Collinearity"]["Finding"].startswith("X1 and X3 can nearly be worked out from the other")
    assert "X3 is an exact combination of X1" in findings(y, x[:, [0, 1, 0]])["Collinearity"]["Finding"]
    assert "Collinearity" not in alarms(y, x, "degree=3")


def test_a_code_used_as_a_number_is_pointed_out():
    random = np.random.default_rng(1)
    codes = np.resize([1, 2, 3, 4], 60)
    y = np.array([0, 0, 3, 1, 2])[codes] + random.normal(size=60)
    found = findings("y", table(Depot=codes, y=y))["Code column"]
    line, means = (sm.OLS(y, design).fit() for design in (sm.add_constant(codes), np.eye(5)[codes, 1:]))
    assert (found["Status"], found["p-value"]) == (
        "Warning",
        pytest.approx(means.compare_f_test(line)[1], abs=0, rel=1e-6),
    )
    assert "category(Depot)" in found["What to do"]
    assert findings("y", table(Zone=codes, y=codes + random.normal(size=60)))["Code column"]["Status"] == "Note"


@pytest.mark.parametrize(
    ("y", "options", "check", "words"),
    [
        ([1, 5, 2], None, "Enough rows", "Too few rows: with 3 rows for 2 coefficients, the fit is easily chance."),
        ([5, 5, 5], None, "Relationship", "Y is the same in every row"),
        ([5, 1, 4, 2, 6, 3, 5, 2], None, "Relationship", "No clear relationship between Y and the predictors"),
        ([51, 53, 52, 55, 54, 57, 58], "intercept=no", "Zero intercept", "the data points to an intercept"),
        ([0, 21.5, 0, 40.2, 0, 61.1, 70.3], None, "Many zeros", "Y is exactly 0 in 3 of 7 rows"),
    ],
)
def test_other_faults_are_named(y, options, check, words):
    found = findings(column(*y), None, options)[check]
    assert found["Status"] in ALARMS
    assert words in found["Finding"]
    assert found["What to do"]


def test_a_column_whose_gaps_cost_most_rows_is_named():
    sheet = table(Hours=HOURS, Notes=["late", "early"] * 2 + [None] * 8, Cost=COSTS)
    found = findings("Cost", sheet)["Rows left out"]
    assert found["Status"] == "Warning"
    assert found["Finding"] == (
        "Notes is missing in 8 rows, so the fit uses only 4. "
        f"They differ: Cost averages {np.mean(COSTS[4:]):.1f} there, against {np.mean(COSTS[:4]):.1f}."
    )
    assert "gaps=keep" in found["What to do"]
    assert found["What to do"].endswith("terms=-Notes.")


def test_a_serial_number_used_as_a_predictor_is_pointed_out():
    found = findings("Cost", table(**{"Job No": range(1001, 1013), "Hours": HOURS, "Cost": COSTS}))["Code column"]
    assert found["What to do"].endswith("terms=-Job No.")
