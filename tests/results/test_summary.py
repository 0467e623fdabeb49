import numpy as np

from tests.sheets import NA, X, Y, column, near
from xl_linreg import call


def test_every_cell_is_where_the_toolpak_puts_it(model):
    fit, grid = model.wls, call("LINSUMMARY", *model.ranges, f"{model.options} level=90%", model.weights)
    rows = [[cell for cell in row if cell != ""] for row in grid]
    del rows[1]
    names = ["Intercept", "a", "b", "kind: North", "kind: West"][not model.intercept :]
    per_term = zip(names, fit.params, fit.bse, fit.tvalues, fit.pvalues, *fit.conf_int().T, *fit.conf_int(0.1).T)
    wanted = [
        ["SUMMARY OUTPUT"],
        ["Regression Statistics"],
        ["Multiple R", fit.rsquared**0.5],
        ["R Square", fit.rsquared],
        ["Adjusted R Square", fit.rsquared_adj],
        ["Standard Error", fit.scale**0.5],
        ["Observations", fit.nobs],
        [],
        ["ANOVA"],
        ["df", "SS", "MS", "F", "Significance F"],
        ["Regression", fit.df_model, fit.ess, fit.mse_model, fit.fvalue, fit.f_pvalue],
        ["Residual", fit.df_resid, fit.ssr, fit.mse_resid],
        ["Total", fit.df_model + fit.df_resid, fit.ess + fit.ssr],
        [],
        ["Coefficients", "Standard Error", "t Stat", "P-value", "Lower 95%", "Upper 95%", "Lower 90.0%", "Upper 90.0%"],
        *[["Intercept", 0, *[NA] * 7]] * (not model.intercept),
        *map(list, per_term),
    ]
    assert rows == [[near(cell, 1e-8) for cell in row] for row in wanted]
    assert (grid[10][1], grid[15][1]) == ("df", "Coefficients")


def test_the_second_row_is_empty_unless_there_is_something_to_report():
    assert call("LINSUMMARY", Y, X)[1] == [""] * 9
    assert call("LINSUMMARY", Y + column(None), X + column(3))[1][0] == "1 row left out: row 14 of the range (no Cost)."


def test_there_is_no_limit_of_sixteen_predictors():
    data = np.random.default_rng(1).normal(size=(60, 31))
    assert call("LINSUMMARY", data[:, :1], data[:, 1:])[-1][0] == "X30"
