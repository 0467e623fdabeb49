"""Logistic regression, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special, stats

import xl_linreg as xl
from tests.sheets import NA, cells_of, column, fitted, random_jobs, refusal, statistic, table
from xl_linreg import call
from xl_linreg.errors import CellError

LOGISTIC = "method=logistic"


def reference(y, design, weights=None, **covariance):
    return sm.GLM(y, design, sm.families.Binomial(), var_weights=weights).fit(tol=1e-14, maxiter=200, **covariance)


def deals(seed=0, rows=150):
    frame, weights = random_jobs(seed, rows)
    frame["y"] = (np.random.default_rng(seed).logistic(size=rows) < (frame.y - 145) / 15) * 1.0
    return (
        frame,
        np.column_stack([np.ones(rows), frame.a, frame.b, frame.kind == "North", frame.kind == "West"]),
        weights,
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_every_figure_agrees(weighted):
    frame, design, weights = deals()
    weights = weights.round() + 1 if weighted else None
    wanted, given = reference(frame.y.to_numpy(), design, weights), {"method": "logistic", "weights": weights}
    fit = xl.linfit("y", frame, **given)
    figures = [wanted.params, wanted.bse, wanted.tvalues, wanted.pvalues, *wanted.conf_int().T]
    assert pytest.approx(np.array(figures), rel=1e-7) == fit.iloc[:, :6].to_numpy().T
    names = ["r2", "deviance", "aic", "odds ratio:a"]
    mcfadden = 1 - wanted.deviance / wanted.null_deviance
    figures = [mcfadden, wanted.deviance, wanted.deviance + 10, np.exp(wanted.params[1])]
    assert xl.linstat("y", frame, names, **given).tolist() == pytest.approx(figures, rel=1e-8)
    predicted = xl.linpredict("y", frame, frame[:5], interval="prediction", **given)
    frames = wanted.get_prediction(design[:5]).summary_frame()[["mean", "mean_ci_lower", "mean_ci_upper"]]
    assert predicted.iloc[:, :3].to_numpy() == pytest.approx(frames.to_numpy(), rel=1e-7)


def test_residuals_auc_and_clustered_errors_agree():
    frame, design, _ = deals()
    wanted = reference(frame.y.to_numpy(), design)
    rows, influence = xl.linresid("y", frame, method="logistic"), wanted.get_influence()
    assert rows.Fitted.to_numpy() == pytest.approx(wanted.fittedvalues)
    assert rows.Residual.to_numpy() == pytest.approx(wanted.resid_response)
    assert rows.Leverage.to_numpy() == pytest.approx(influence.hat_matrix_diag)
    assert rows["Cook's D"].to_numpy() == pytest.approx(influence.cooks_distance[0])
    events, others = wanted.fittedvalues[frame.y == 1], wanted.fittedvalues[frame.y == 0]
    auc = stats.mannwhitneyu(events, others).statistic / len(events) / len(others)
    assert xl.linstat("y", frame, "auc", method="logistic") == pytest.approx(auc)
    stores = np.arange(150) % 12
    clustered = reference(frame.y.to_numpy(), design, cov_type="cluster", cov_kwds={"groups": stores})
    fit = xl.linfit("y", frame.assign(store=stores), method="logistic", se="cluster(store)")
    assert fit["Std error"].to_numpy() == pytest.approx(clustered.bse, rel=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_badly_scaled_and_nearly_collinear_designs_agree_to_eight_digits(seed):
    random = np.random.default_rng(seed)
    rows = (200, 60_000)[seed == 0]
    sound = sm.add_constant(random.normal(size=(rows, 3)))
    y = (random.random(rows) < special.expit(sound @ [-1, 1, 0.5, -1])) * 1.0
    # The peer is given the sound columns, of which ours are a known mixture.
    mixture = np.array([[1, 2e3, 0, 0], [0, 1, 1, 0], [0, 0, 1e-5, 0], [0, 0, 0, 1]]) * [1, 1e6, 1e-4, 1e-9]
    found = xl.linfit(y, (sound @ mixture)[:, 1:], method="logistic").Coefficient.to_numpy()
    assert found == pytest.approx(np.linalg.inv(mixture) @ reference(y, sound).params, rel=1e-8)


@pytest.mark.parametrize(
    ("event", "other", "options"),
    [
        ("Yes", "No", ""),
        ("yes", "zero", ""),
        (True, False, ""),
        ("Won", "Lost", ""),
        (2, 1, ""),
        (1, 5, ""),
        ("Churned", "Stayed", "event=churned"),
        (0, 1, "event=0"),
    ],
)
def test_any_two_values_are_outcomes(event, other, options):
    frame, design, _ = deals()
    wanted = reference(frame.y.to_numpy(), design).params
    sheet = cells_of(frame.assign(y=pd.Series([event if each else other for each in frame.y], dtype=object)))
    sheet += [[5, 90, "East", None], [5, 90, "East", "n/a"]]
    fit = fitted("y", sheet, f"{LOGISTIC}; {options}")
    assert fit["Coefficient"] == pytest.approx(wanted, rel=1e-8)
    assert f"chance that y is {str(event).upper() if event is True else event}, not" in fit["Note"][0]


def test_a_figure_of_least_squares_is_not_given():
    sheet = cells_of(deals()[0])
    names = ["rss", "tss", "ess", "multiple r", "standard error", "press", "predicted r2", "durbin-watson"]
    assert [statistic(name, "y", sheet, LOGISTIC) for name in names] == [NA] * len(names)
    assert statistic("auc", "y", sheet) == statistic("odds ratio:a", "y", sheet) == NA


def test_separation_names_the_column():
    frame = deals()[0]
    assert "#NUM! a foretells y" in refusal("y", cells_of(frame.assign(y=(frame.a > 9) * 1)), LOGISTIC)
    assert "kind: West foretells" in refusal("y", cells_of(frame.assign(y=frame.y * (frame.kind != "West"))), LOGISTIC)
    assert "terms=-kind" in refusal("y", cells_of(frame.assign(y=frame.y * (frame.kind != "East"))), LOGISTIC)
    both = frame.assign(y=(frame.a + frame.b / 3 > 44) * 1).drop(columns="kind")
    assert "a and b together foretell" in refusal("y", cells_of(both), LOGISTIC)


def test_one_row_of_overlap_is_enough_for_an_answer():
    x, y = np.arange(400.0), (np.arange(400) >= 200) * 1.0
    y[[199, 200]] = 1, 0
    wanted = reference(y, sm.add_constant(x)).params
    assert xl.linfit(y, x, method="logistic").Coefficient.to_numpy() == pytest.approx(wanted, rel=1e-7)


@pytest.mark.parametrize(
    ("y", "options", "words"),
    [
        ("Won Lost Won Lost Won Won", "", '#VALUE! y holds the two texts "Lost" and "Won", and a line needs numbers.'),
        ("Won Lost Won Lsot Won Lost", LOGISTIC, 'needs a y of two values, but y has 3: "Won", "Lost" and "Lsot".'),
        ("Won Won Won Won Won Won", LOGISTIC, '#NUM! y is always "Won"'),
        ("Won Lost Won Lost Won Won", f"{LOGISTIC}; event=Wn", 'Did you mean "Won"?'),
        ("Won Lost Won Lost Won Won", f"{LOGISTIC}; log=y", "This log= has no meaning with method=logistic"),
        ("1 0 1 0 1 1", "event=1", "only method=logistic models the chance"),
    ],
)
def test_a_y_that_does_not_suit_is_explained(y, options, words):
    assert words in refusal("y", table(x=[1, 2, 3, 4, 5, 6], y=y.split()), options)


def test_a_line_through_zeros_and_ones_says_so_and_flags_a_chance_beyond_them():
    y, x = column(0, 0, 1, 0, 1, 1), column(1, 2, 3, 4, 5, 6)
    assert "method=logistic" in fitted(y, x)["Note"][0]
    notes = [row[0] for row in call("LINPREDICT", y, x, column(3, 9), "show=Note")]
    assert ["cannot lie outside 0 to 1" in note for note in notes] == [False, True]


def test_lincompare_ranks_by_log_loss():
    frame, design, _ = deals()
    y, folds, losses = frame.y.to_numpy(), np.arange(150) % 10, []
    for fold in range(10):
        chances = reference(y[folds != fold], design[folds != fold, :2]).predict(design[folds == fold, :2])
        losses += list(-np.log(np.where(y[folds == fold] == 1, chances, 1 - chances)))
    ranked = xl.lincompare("y", frame, ["terms=a", "terms=b"], method="logistic")
    assert ranked.loc["terms=a", "Validation log loss"] == pytest.approx(np.mean(losses))
    assert "terms=none; method=logistic" in ranked.index


@pytest.mark.parametrize("seed", range(3))
def test_a_category_that_repeats_in_step_with_the_starting_sample_is_fitted(seed):
    """Every 15th row is of one shift, so the sample that gives the first guess says nothing of the others."""
    random, rows = np.random.default_rng(seed), np.arange(45_000)
    x = np.column_stack([random.normal(50, 5, len(rows)), 18_264.0 + rows, rows % 3 == 0, rows % 3 == 1])
    y = (random.random(len(rows)) < 0.4).astype(float)
    expected = sm.Logit(y, sm.add_constant(x)).fit(disp=0).params
    assert xl.linfit(y, x, method="logistic")["Coefficient"].to_numpy() == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("rows", [150, 20_000])
@pytest.mark.parametrize("extreme", [1e5, 1e9, 1e15])
def test_an_extreme_row_that_is_foretold_is_no_separation_and_changes_nothing(rows, extreme):
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, 2))
    y = (random.logistic(size=rows) < x @ [1, 1]) * 1.0
    x[1], y[1] = extreme, 1
    wanted = reference(np.delete(y, 1), sm.add_constant(np.delete(x, 1, axis=0)))
    fit = xl.linfit(y, x, method="logistic")
    assert [*fit.Coefficient, *fit["Std error"]] == pytest.approx([*wanted.params, *wanted.bse], rel=1e-8)


def test_an_extreme_row_against_the_trend_holds_the_slope_near_zero():
    frame = deals()[0]
    x, y = np.append(frame.a, 1e10), np.append(frame.y, 0)
    intercept, slope = xl.linfit(y, x, method="logistic").Coefficient
    residuals = y - special.expit(intercept + slope * x)
    assert slope < 0
    assert [residuals.sum(), residuals @ x] == pytest.approx([0, 0], abs=1e-7)  # the likelihood equations


def test_separation_is_found_beside_an_extreme_row():
    frame = deals()[0]
    frame.loc[frame.y.idxmax(), "a"] = 1e10
    assert "kind: West foretells" in refusal("y", cells_of(frame.assign(y=frame.y * (frame.kind != "West"))), LOGISTIC)


def test_a_category_too_rare_for_the_starting_sample_is_still_fitted():
    random = np.random.default_rng(2)
    x = np.column_stack([random.normal(size=20_000), np.isin(np.arange(20_000), [1, 2, 3])])
    y = np.append([0, 1, 0, 1], random.logistic(size=19_996) < x[4:, 0]) * 1.0
    wanted, fit = reference(y, sm.add_constant(x)), xl.linfit(y, x, method="logistic")
    assert [*fit.Coefficient, *fit["Std error"]] == pytest.approx([*wanted.params, *wanted.bse], rel=1e-8)


@pytest.mark.parametrize(
    ("function", "middle", "options"),
    [("LINPREDICT", [5], ""), ("LINPREDICT", [5], "interval=mean"), ("LINSOLVE", [0.5, None], ""),
     ("LINSTAT", ["slope"], ""), ("LINFIT", [], "show=Term, Coefficient"), ("LINRESID", [], "show=Fitted")],
)  # fmt: skip
def test_a_result_that_cannot_name_its_outcome_needs_the_event(function, middle, options):
    hours, pattern = [[hour] for hour in range(10)], [0, 0, 1, 0, 0, 1, 0, 1, 1, 1]

    def answer(outcomes, more=""):
        return call(function, [[outcomes[at]] for at in pattern], hours, *middle, f"method=logistic; {options}; {more}")

    assert answer(("Churned", "Stayed"))[0][0] == answer((1, 2))[0][0] == CellError("#VALUE!")
    assert answer(("Churned", "Stayed"), "event=Stayed") == answer(("No", "Yes")) == answer((0, 1))


def test_a_result_that_names_its_outcome_or_suits_both_needs_no_event():
    table = pd.DataFrame({"hours": range(10), "y": np.array(["Churned", "Stayed"])[[0, 0, 1, 0, 0, 1, 0, 1, 1, 1]]})
    assert "chance that y is Stayed" in xl.linfit("y", table, method="logistic").Note.iloc[0]
    assert "chance that y is Stayed" in xl.linexplain("y", table, method="logistic").iloc[0]
    assert xl.linstat("y", table, "auc", method="logistic") == pytest.approx(21 / 25)
