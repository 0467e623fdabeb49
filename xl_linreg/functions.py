"""The worksheet functions. Each is declared here once, and its body only joins the stages.

But for LINFIT and LINPREDICT, each imports its results on first use, so that no formula waits for all the others'.
"""

from typing import Annotated

from xl_linreg.catalog import FUNCTIONS, Role, worksheet_function
from xl_linreg.errors import InputError
from xl_linreg.inputs.options import asks_for_columns
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.pipeline import fit_model, options_for, read_problem
from xl_linreg.results.coefficients import coefficient_table
from xl_linreg.results.predictions import new_cases_for, prediction_table
from xl_linreg.results.table import Grid, Table

__all__ = ["FUNCTIONS"]

KnownY = Annotated[object, "The values to explain, with or without their heading; or a heading in known_x.", Role.DATA]
KnownX = Annotated[object, "The predictors, one column each; or a whole table. Left out, it is 1, 2, 3, ...", Role.DATA]
Times = Annotated[object, "The dates or periods; or a whole table. Left out, each row is a period.", Role.DATA]
Ahead = Annotated[object, "How many periods to forecast; or future dates; or a table of future cases."]
NewX = Annotated[object, "The cases to predict, one row each. With headings, its columns may be in any order."]
Target = Annotated[object, 'The value of y to reach, or a range of them; or "max" or "min".']
Others = Annotated[object, "Every predictor but the one to solve for, under its heading. With one predictor, omit it."]
From = Annotated[object, 'Where to start: cases, or rows picked as in "Year=2025". Left out, it is all the rows.']
To = Annotated[object, "Where to end, given in the same way. One row needs only the predictors that it changes."]
Statistic = Annotated[object, 'A name such as "r2", "slope", "rmse" or "p:Hours"; or a range of names.', Role.SETTINGS]
Models = Annotated[
    object, 'The options of each candidate, such as "degree=2". Left out, the usual ones are tried.', Role.SETTINGS
]
Groups = Annotated[object, "The column that says which group each row is in; or its heading in known_x.", Role.DATA]
Window = Annotated[object, 'How many rows each fit uses, such as 12; or "expanding" for all so far.', Role.SETTINGS]
OptionCells = Annotated[
    object, 'Text such as "degree=2; level=90%", or a range of such texts, or of keys and values.', Role.SETTINGS
]
Weights = Annotated[
    object, "A weight for each row: larger means more reliable. 0 or a blank leaves the row out.", Role.DATA
]
Actual = Annotated[object, "The values that came true.", Role.DATA]
Predicted = Annotated[object, "The predictions of those values, from any source.", Role.DATA]


@worksheet_function(example="=LINFIT(B1:B13, A1:A13)")
def linfit(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Table:
    """Fits a line to your data, and gives each predictor's effect with a measure of how sure it is.

    Here a job costs 12.62, plus 98.06 for each hour. The true hourly rate very likely lies between `Lower` and `Upper`.
    The first note says how many rows were left out.
    """
    return coefficient_table(fit_model("LINFIT", known_y, known_x, options, weights))


@worksheet_function(
    example='=LINPREDICT(B1:B13, A1:A13, {4.5;12}, "interval=prediction")',
    shows_reason=lambda known_y, known_x, new_x, options, weights: asks_for_columns(options),
)
def linpredict(
    known_y: KnownY, known_x: KnownX, new_x: NewX, options: OptionCells = None, weights: Weights = None
) -> Table:
    """Predicts y for new cases. If you ask for an interval, it also notes a case that is unlike the data.

    A job of 4.5 hours is predicted to cost 453.87, and 95% of such jobs should cost between 407.76 and 499.97. With no
    `interval=` or `show=`, you get the predictions alone, as TREND gives them.

    The result lines up beside `new_x`. A blank row gives `""`, and a row with a gap or a new category gives `#N/A`. To
    forecast a series, use LINFORECAST, because a trend line's intervals are far too narrow.
    """
    model = fit_model("LINPREDICT", known_y, known_x, options, weights)
    return prediction_table(model, new_cases_for(model, new_x))


@worksheet_function(example='=LINFORECAST("Sales", Months[#All], 3)')
def linforecast(known_y: KnownY, known_x: Times, ahead: Ahead = None, options: OptionCells = None) -> Table:
    """Forecasts a series from its own history, following its trend and season, with a likely range for each period.

    [Forecasting](forecasting.md) covers totals, products, prices and holidays, and how to tell whether to trust it.
    """
    from xl_linreg.results.forecast.outlook import Outlooks
    from xl_linreg.results.forecast.tables import forecast_table

    chosen = options_for("LINFORECAST", options)
    return forecast_table(Outlooks(read_sheet(known_y, known_x, options=chosen), ahead, chosen))


@worksheet_function(
    example='=LINSOLVE(B1:B13, A1:A13, {500;1000}, , "interval=prediction")',
    shows_reason=lambda known_y, known_x, target, others, options, weights: asks_for_columns(options),
)
def linsolve(
    known_y: KnownY,
    known_x: KnownX,
    target: Target,
    others: Others = None,
    options: OptionCells = None,
    weights: Weights = None,
) -> Table:
    """Finds the input at which the prediction equals a target, such as the hours that a budget buys.

    A budget of 500 buys 4.97 hours on average. A job of 4.50 hours very likely costs under 500, and one of 5.44 hours
    very likely costs more.

    - A curve can meet the target twice. You get the solution inside or nearest the data. With two inside the data, or
      with none at all, a solution alone is `#NUM!`.
    - A target of `"max"` or `"min"` gives the input at which a curve turns, or `#NUM!` if it does not inside the data.
      `others` then needs only the predictors that are curved too, or crossed with it.
    - Solving for `trend(Date)` gives a date, so format the cell as one.
    - With a lag or a carry-over, each target is solved for the first period after the data.
    """
    from xl_linreg.results.solutions import solution_table

    return solution_table(fit_model("LINSOLVE", known_y, known_x, options, weights), target, others)


@worksheet_function(example="=RSQUARED(B1:B13, A1:A13)", shows_reason=lambda *_: False)
def rsquared(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> float:
    """Gives R², the share of the variation in y that the predictors explain, from 0 for none to 1 for all.

    The hours explain 99.4% of the differences in cost between jobs. Unlike RSQ, it takes any number of predictors.
    With `intercept=no` the variation is measured about zero, as LINEST measures it, so the two kinds do not compare.
    """
    from xl_linreg.results.statistics import r_squared

    return r_squared(fit_model("RSQUARED", known_y, known_x, options, weights))


@worksheet_function(example='=LINSTAT(B1:B13, A1:A13, {"slope";"rmse";"equation"})', shows_reason=lambda *_: False)
def linstat(
    known_y: KnownY, known_x: KnownX, statistic: Statistic, options: OptionCells = None, weights: Weights = None
) -> Grid:
    """Gives one statistic of the fit by name, or a range of them for a range of names.

    [Reading the answer](answers.md#linstats-names) lists the names. `formula` is the prediction in plain Excel
    functions, as text. It needs one cell for each predictor, in sheet order, as in `"inputs=F2"`.
    """
    from xl_linreg.results.statistics import statistic_grid

    return statistic_grid(fit_model("LINSTAT", known_y, known_x, options, weights), statistic)


@worksheet_function(example="=LINSUMMARY(B1:B13, A1:A13)")
def linsummary(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Grid:
    """Gives the Analysis ToolPak's regression report, cell for cell, but live.

    It [takes the place of a pasted report](from-linest.md#the-toolpaks-report). Its second row reports any rows left
    out.
    """
    from xl_linreg.results.summary import summary_grid

    return summary_grid(fit_model("LINSUMMARY", known_y, known_x, options, weights))


@worksheet_function(example="=LINRESID(B1:B13, A1:A13)")
def linresid(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Table:
    """Gives each row's prediction, how far that misses, and how much the row sways the fit, beside the data.

    The first job cost 9.08 more than the 110.67 that the line gives it. A row that was left out keeps its place, with
    `#N/A` and the reason.
    """
    from xl_linreg.results.residuals import residual_table

    return residual_table(fit_model("LINRESID", known_y, known_x, options, weights))


@worksheet_function(example='=LINCHECK(B1:B13, A1:A13, "show=Status, Check, Finding")')
def lincheck(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Table:
    """Checks the data and the model, and says what it finds and what to do, worst first.

    Without `show=`, it also has the columns `What to do`, `Statistic` and `p-value`. [Reading the
    answer](answers.md#can-i-trust-it) says how to use them.
    """
    from xl_linreg.results.checks.findings import findings_table, reason_as_finding
    from xl_linreg.results.methods import findings_of

    try:
        model = fit_model("LINCHECK", known_y, known_x, options, weights)
        findings = findings_of(model)
    except InputError as error:
        return reason_as_finding(error)
    return findings_table(findings).showing(model.options.show)


@worksheet_function(example="=LINEXPLAIN(B1:B13, A1:A13)")
def linexplain(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Table:
    """Explains the model in sentences that can be pasted into an email.

    Effects are percentages with `log=y`, and percentage points with `method=logistic`. `view=summary` gives the rows of
    [a report's first page](reports.md#the-summary). `view=curve` gives the average prediction along the leading driver
    whose effect bends, for a chart.
    """
    from xl_linreg.results.explanation import explanation_table
    from xl_linreg.results.explanation.summary import curve_table, summary_table

    model = fit_model("LINEXPLAIN", known_y, known_x, options, weights)
    return {"summary": summary_table, "curve": curve_table}.get(model.options.view, explanation_table)(model)


@worksheet_function(example='=LINBRIDGE("Cost", A1:D13, "Type=Boiler", "Type=Cooling", "terms=Hours")')
def linbridge(
    known_y: KnownY,
    known_x: KnownX,
    from_: From = None,
    to: To = None,
    options: OptionCells = None,
    weights: Weights = None,
) -> Table:
    """Splits the difference between two cases, or two sets of cases, among the drivers, ready for a waterfall chart.

    The amounts add up exactly from `Start` to `End`. Here the longer hours of cooling jobs explain nearly all of their
    higher cost. `From` and `To` are a driver's averages, and `Per unit` is its amount over its change.

    - Each side is a table of cases, or the rows that a text such as `"Zone=A; Year=2025"` picks.
    - A single case, such as a price of 5, is applied to every row on the other side. Those rows keep their other
      predictors. With a lag or a carry-over, a case with no date changes the whole of history.
    - `Start` and `End` are average predictions, or sums with `total=yes`. Where both sides have their y, they are the
      actual figures, and `Unexplained` holds what the drivers leave.
    """
    from xl_linreg.results.bridge import bridge_table

    return bridge_table(fit_model("LINBRIDGE", known_y, known_x, options, weights), from_, to)


@worksheet_function(example='=LINDRIVERS("Cost", A1:D13, "terms=Hours + Type")')
def lindrivers(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Table:
    """Ranks the predictors by their share of what the model explains, and tests whether each one matters at all.

    The hours have 99.5% of the credit. A `p-value` below 0.05 says that the driver adds something that the others lack,
    which Type does not.

    Two drivers can overlap, as a house's area and its number of rooms do, and the note then says so. They share the
    credit, so both can have a large share. Either can be dropped while the other stays, so both can have a large
    p-value too.
    """
    from xl_linreg.results.drivers import driver_table, refuse_unrankable

    problem = None
    if not options_for("LINDRIVERS", options).is_auto:  # a search may keep few enough drivers
        refuse_unrankable(problem := read_problem("LINDRIVERS", known_y, known_x, options, weights))
    return driver_table(fit_model("LINDRIVERS", known_y, known_x, options, weights, problem))


@worksheet_function(example='=LINCOMPARE(B1:B13, A1:A13, {"degree=1";"degree=3"})')
def lincompare(
    known_y: KnownY, known_x: KnownX, models: Models = None, options: OptionCells = None, weights: Weights = None
) -> Table:
    """Ranks candidate models by how well they predict rows that were held back from their fit.

    `Validation RMSE` is the size of the error on those rows, and smaller is better. The curve, `degree=3`, fits the
    twelve jobs more closely than the line but predicts them worse.

    With no `models` it tries the line, curves, logs, and the best set of predictors of each size. For a series, add
    `validate=time`, so that each row is predicted only from earlier ones.
    """
    from xl_linreg.results.comparison import comparison_table

    return comparison_table(known_y, known_x, models, options, weights)


@worksheet_function(example="=LINFITBY(B1:B13, A1:A13, C1:C13)")
def linfitby(
    known_y: KnownY, known_x: KnownX, groups: Groups, options: OptionCells = None, weights: Weights = None
) -> Table:
    """Fits the same model to each group, such as a region or a product, and gives one row per group.

    An hour costs 98.45 on boilers and 97.39 on cooling. To test whether the two really differ, use LINFIT with
    `terms=Hours*Type`. A group that cannot be fitted spoils only its own row.
    """
    from xl_linreg.results.many_fits import group_table

    return group_table(read_problem("LINFITBY", known_y, known_x, options, weights, groups))


@worksheet_function(example='=LINRANK(B1:B13, A1:A13, C1:C13, "show=Group, Rows, Raw difference, Difference, Note")')
def linrank(
    known_y: KnownY, known_x: KnownX, groups: Groups, options: OptionCells = None, weights: Weights = None
) -> Table:
    """Ranks groups, such as stores or staff, by how far they beat what the predictors lead you to expect.

    For their hours, neither type of job costs clearly more. `Raw difference` is a group's average `Actual` less its
    `Expected`. `Difference` pulls that toward 0, and further for a small group, whose figure is mostly luck. It decides
    the `Rank`. Each group needs several rows, so that luck can be measured.
    """
    from xl_linreg.results.ranking import rank_table

    return rank_table(read_problem("LINRANK", known_y, known_x, options, weights, groups))


@worksheet_function(example='=LINROLL(B1:B13, A1:A13, 9, "show=Rows, Hours")')
def linroll(
    known_y: KnownY, known_x: KnownX, window: Window, options: OptionCells = None, weights: Weights = None
) -> Table:
    """Shows how the fit changes over time: beside each row, the fit of the window of rows that ends there.

    The hourly rate was 100.60 over the first nine jobs, and 95.09 over the last nine. Put the formula beside the top
    row of the data. Without `show=`, it has LINFITBY's columns.

    Rows are taken in [time order](cells.md#time-order), so include the dates in `known_x`. A row with a gap counts
    toward the window, but not toward `Rows`. A window that cannot be fitted spoils only its own row.
    """
    from xl_linreg.results.rolling import read_window, rolling_table

    length = read_window(window)
    return rolling_table(read_problem("LINROLL", known_y, known_x, options, weights), length)


@worksheet_function(example="=LINSCORE(B2:B13, 100*A2:A13)")
def linscore(actual: Actual, predicted: Predicted, options: OptionCells = None) -> Table:
    """Scores any set of predictions against what happened, wherever the predictions came from.

    A rule of 100 an hour misses by 14.60 on average (`MAE`), or by 4.2% (`MAPE`). `Bias` is the average of actual less
    predicted, so this rule runs 2.81 too low. If `actual` has two outcomes, you also get `AUC` and `Log loss`.
    `bands=10` gives [a gains table](jobs.md#where-should-the-cut-off-be) instead.
    """
    from xl_linreg.results.scores import score_table

    return score_table(actual, predicted, options)


@worksheet_function(example='=LINDESCENT(B1:B13, A1:A13, "steps=4")')
def lindescent(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Table:
    """Shows gradient descent, step by step, from a first guess to the least-squares answer.

    This is for teaching how a computer can search for the best line: each step makes the squared errors (`RSS`)
    smaller. Without `steps=`, it ends at LINFIT's answer, or after 10,000 steps. A long run is thinned to 200 rows.
    """
    from xl_linreg.results.descent import descent_table

    return descent_table(fit_model("LINDESCENT", known_y, known_x, options, weights))
