import itertools

import numpy as np
import pytest
import statsmodels.api as sm

from tests.sheets import COSTS, HOURS, NA, X, Y, by_heading, cells_of, column, random_jobs, refusal, statistic, table
from xl_linreg import call
from xl_linreg.model.design import Data, Design
from xl_linreg.model.estimators.least_squares import LEAST_SQUARES, least_squares
from xl_linreg.model.resampling import Split, predict_held_out
from xl_linreg.model.work import Budget


def compared(*arguments):
    headings, *rows = call("LINCOMPARE", *arguments)
    return {row[0]: dict(zip(headings, row)) for row in rows}


def marked(*arguments):
    (model,) = (model for model, row in compared(*arguments).items() if row["Note"].startswith("Recommended"))
    return model


def splits(count, validate):
    rows = np.arange(count)
    if validate == "folds":
        return [(rows % 10 != fold, rows % 10 == fold) for fold in range(10)]
    return [(rows < row, rows == row) for row in range(count // 2, count)]


@pytest.mark.parametrize("validate", ["folds", "time"])
def test_the_figures_agree_with_refitting_in_statsmodels(model, validate):
    design, y, weights = model.wls.model.exog, model.wls.model.endog, model.roots**2
    found = compared(*model.ranges, column("degree=1", "log=y"), f"{model.options} validate={validate}", model.weights)
    for name, forward, back in (("degree=1", np.positive, np.positive), ("log=y", np.log, np.exp)):
        errors = np.full(len(y), np.nan)
        for train, test in splits(len(y), validate):
            errors[test] = y[test] - back(
                sm.WLS(forward(y[train]), design[train], weights[train]).fit().predict(design[test])
            )
        fit, tested, jacobian = (
            sm.WLS(forward(y), design, weights).fit(),
            ~np.isnan(errors),
            2 * np.log(y).sum() * (back is np.exp),
        )
        assert list(found[name].values())[1:8] == pytest.approx(
            [
                fit.df_model,
                fit.rsquared,
                fit.rsquared_adj,
                np.average((y - back(fit.fittedvalues)) ** 2, weights=weights) ** 0.5,
                np.average(errors[tested] ** 2, weights=weights[tested]) ** 0.5,
                fit.aic + 2 + jacobian,
                fit.bic + np.log(len(y)) + jacobian,
            ],
            rel=1e-8,
        )


def test_a_category_that_first_appears_late_is_learnt_from_then_on():
    kinds, y = ["a"] * 45 + ["b"] * 15, np.random.default_rng(1).normal(size=60)
    means = [y[45 if row > 45 else 0 : row].mean() for row in range(30, 60)]
    found = compared("y", table(kind=kinds, y=y), "terms=kind", "validate=time")["terms=kind"]
    assert found["Validation RMSE"] == pytest.approx(np.mean((y[30:] - means) ** 2) ** 0.5)


def test_the_search_is_repeated_inside_each_fold():
    x, y = np.split(np.random.default_rng(3).normal(size=(40, 7)), [6], axis=1)
    errors = []
    for train, test in splits(40, "folds"):
        tries = [sm.add_constant(x[:, pair]) for pair in itertools.combinations(range(6), 2)]
        best = min(tries, key=lambda design: sm.OLS(y[train], design[train]).fit().ssr)
        errors += list(y[test, 0] - sm.OLS(y[train], best[train]).fit().predict(best[test]))
    (pair,) = (row for row in compared(y, x).values() if row["Note"].endswith("2 of 6 predictors, by exact search."))
    assert pair["Validation RMSE"] == pytest.approx(np.mean(np.square(errors)) ** 0.5)


def test_on_pure_noise_the_mean_is_marked():
    runs = [np.random.default_rng(seed).normal(size=(120, 21)) for seed in range(20)]
    assert sum(marked(data[:, :1], data[:, 1:]) == "terms=none" for data in runs) >= 16


def test_on_a_clear_quadratic_the_quadratic_is_marked():
    for seed in range(20):
        random = np.random.default_rng(seed)
        x = random.uniform(1, 10, (60, 1))
        assert marked(50 + 2 * (x - 5) ** 2 + random.normal(0, 2, x.shape), x) == "degree=2"


def test_on_an_exact_line_rounding_does_not_choose_a_curve():
    assert marked(column(*(0.1 * hours + 0.3 for hours in HOURS)), X[1:]) == "degree=1"


@pytest.mark.parametrize("options", [None, "log=y", "intercept=no", 'terms=ln([=a; 1]) + [b]]"]*类'])
def test_linfit_accepts_each_model_and_finds_the_same_fit(options):
    sheet = cells_of(random_jobs(1)[0].set_axis(["=a; 1", 'b]"', "类", "y"], axis=1))
    found = compared("y", sheet, None, options)
    assert len(found) >= 5
    for model, row in found.items():
        assert statistic("r2", "y", sheet, model) == pytest.approx(row["R²"], abs=1e-12)


def test_a_model_too_long_for_a_cell_is_named_by_column_numbers():
    data = np.random.default_rng(1).normal(size=(40, 9))
    sheet = [[*(f"A rather long heading for the column {at}" for at in range(8)), "y"], *data.tolist()]
    found = compared("y", sheet)
    assert any(model.startswith("terms=#") for model in found)
    assert all(statistic("r2", "y", sheet, model) == pytest.approx(row["R²"]) for model, row in found.items())


def test_all_candidates_use_the_same_rows():
    sheet = table(Hours=HOURS, Miles=[None, 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5], Cost=COSTS)
    found = compared("Cost", sheet, column("terms=Hours", "terms=Miles"))["terms=Hours"]
    assert found["R²"] == pytest.approx(np.corrcoef(HOURS[1:], COSTS[1:])[0, 1] ** 2)
    assert "1 row left out" in found["Note"]


def test_a_candidate_that_cannot_be_fitted_goes_last_with_the_reason():
    found = by_heading(call("LINCOMPARE", Y, X, column("Model", "terms=Hors", "degree=15", "", "degree=1")))
    assert found["Model"] == ["degree=1", "terms=none", "terms=Hors", "degree=15"]
    assert found["Validation RMSE"][2:] == [NA, NA]
    assert found["Note"][2] == 'Not fitted. The data has no column "Hors". Did you mean "Hours"?'


def test_beyond_thirty_predictors_the_search_is_forward_and_says_so():
    data = np.random.default_rng(1).normal(size=(45, 32))
    data[:, 0] += 9 * data[:, 5]
    assert compared(data[:, :1], data[:, 1:])["terms=X5"]["Note"].endswith("1 of 31 predictors, by forward selection.")


def test_too_much_work_is_refused():
    data = np.random.default_rng(1).normal(size=(2000, 600))
    assert "#NUM! LINCOMPARE would hold the sheet" in refusal(data[:, :1], data[:, 1:], function="LINCOMPARE")
    assert "over the limit of 200 candidates" in refusal(Y, X, [["degree=1"]] * 201, function="LINCOMPARE")


def test_the_mark_goes_to_the_simplest_model_within_one_standard_error():
    outcomes = set()
    for seed in range(12):
        random = np.random.default_rng(seed)
        x = random.normal(size=50)
        y = 0.6 * x + random.normal(size=50)
        line, flat = np.empty((2, 50))
        for train, test in splits(50, "folds"):
            line[test] = (y[test] - np.polyval(np.polyfit(x[train], y[train], 1), x[test])) ** 2
            flat[test] = (y[test] - y[train].mean()) ** 2
        wanted = "terms=none" if flat.mean() <= line.mean() + line.std(ddof=1) / 50**0.5 else "degree=1"
        assert marked(y[:, None], x[:, None], "degree=1") == wanted
        outcomes.add(wanted)
    assert len(outcomes) == 2


def test_a_wild_row_in_time_order_costs_later_rows_no_digits():
    random = np.random.default_rng(1)
    x = random.normal(size=(80, 2))
    x[48] = 1e7, 2e7
    y = x @ [1, 1] + random.normal(size=80)
    design = sm.add_constant(x)
    errors = [y[row] - design[row] @ np.linalg.lstsq(design[:row], y[:row])[0] for row in range(40, 80)]
    split = Split(np.arange(40), np.arange(40, 80), in_time_order=True)
    found = predict_held_out(LEAST_SQUARES, least_squares(Data(Design(x, ((), (0,), (1,))), y)), split, Budget())
    assert y[40:] - found == pytest.approx(errors, rel=1e-7, abs=1e-7)  # as far as lstsq can be trusted here


def test_the_log_of_a_date_is_not_tried():
    assert "log=x" in compared(Y, X)
    assert "log=x" not in compared(Y, column("Day", *range(45_000, 45_360, 30)))


@pytest.mark.parametrize("validate", ["folds", "time"])
def test_each_fold_fills_gaps_from_its_own_rows(validate):
    """With a product, the marker of a gap does not absorb the value that fills it."""
    random = np.random.default_rng(4)
    hours, rate = random.exponential(5, (2, 20))
    y = hours * rate + random.normal(size=20)
    hours[[1, 4, 7, 12, 18]] = np.nan
    errors = []
    for train, test in splits(20, validate):
        filled = np.where(np.isnan(hours), np.nanmean(hours[train]), hours)
        design = np.column_stack([np.ones(20), filled, rate, filled * rate, np.isnan(hours)])
        errors += list(y[test] - design[test] @ np.linalg.lstsq(design[train], y[train])[0])
    sheet = table(Hours=[None if np.isnan(each) else each for each in hours], Rate=rate, y=y)
    found = compared("y", sheet, "terms=Hours*Rate", f"gaps=keep; validate={validate}")["terms=Hours*Rate"]
    assert found["Validation RMSE"] == pytest.approx(np.sqrt(np.mean(np.square(errors))), rel=1e-9)
