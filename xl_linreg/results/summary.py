"""LINSUMMARY: the Analysis ToolPak's report, cell for cell."""

import math

from xl_linreg.model.arrays import ratio, square
from xl_linreg.problem import Model
from xl_linreg.results.table import Grid, truncate
from xl_linreg.wording import short

_WIDTH = 9


def summary_grid(model: Model) -> Grid:
    fit, options, names = model.fit, model.options, model.encoding.names
    kind, test = options.se.covariance, model.test()
    usual, chosen = model.estimates(0.95), model.estimates()
    level = f"{100 * options.level:.6f}".rstrip("0")
    level += "0%" if level.endswith(".") else "%"
    bounds = [f"{end} {each}" for each in ("95%", level) for end in ("Lower", "Upper")]
    remarks = [
        f"Standard errors and F are {kind.description}." if kind.description else "",
        model.why_untested(),
        *(f"{short(names[column])} {model.why_redundant(column)}." for column in fit.redundant),
    ]
    explained, unexplained = fit.explained_norm, fit.residual_norm
    per_term = (usual.coefficients, usual.standard_errors, usual.t, usual.p, usual.lower, usual.upper)
    rows: list[list[float | str]] = [
        ["SUMMARY OUTPUT"],
        [truncate(model.note(*remarks))],
        ["Regression Statistics"],
        ["Multiple R", math.sqrt(fit.r_squared)],
        ["R Square", fit.r_squared],
        ["Adjusted R Square", fit.adjusted_r_squared],
        ["Standard Error", fit.standard_error],
        ["Observations", fit.count],
        [],
        ["ANOVA"],
        ["", "df", "SS", "MS", "F", "Significance F"],
        ["Regression", fit.model_df, square(explained), ratio(square(explained), fit.model_df), test.f, test.p],
        ["Residual", fit.residual_df, square(unexplained), ratio(square(unexplained), fit.residual_df)],
        ["Total", fit.model_df + fit.residual_df, square(fit.total_norm)],
        [],
        ["", "Coefficients", "Standard Error", "t Stat", "P-value", *bounds],
    ]
    if not fit.design.intercept:  # the ToolPak keeps the row, so the terms stay in their cells
        rows.append(["Intercept", model.fixed_intercept or 0.0, *[math.nan] * (_WIDTH - 2)])
    rows += map(list, zip(map(truncate, names), *per_term, chosen.lower, chosen.upper))
    return Grid([row + [""] * (_WIDTH - len(row)) for row in rows])
