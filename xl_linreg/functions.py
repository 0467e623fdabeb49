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
    Its tiny `p-value` says that an effect this clear is no accident.

    The first note says how many rows were left out. A term that only repeats what earlier ones hold keeps its row, with
    `#N/A` and a note that names them.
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
    `interval=` or `show=`, you get the predictions alone, as TREND gives them. `total=yes` gives
    [their sum](options.md#totals-of-predictions).

    - The result lines up beside `new_x`, and has headings only if `new_x` has.
    - A blank row gives `""`. A row gives `#N/A` if it has a gap, a category that the data lacks, or values that the fit
      cannot determine.
    - `show=Lower` or `show=Upper` alone gives that edge of the prediction interval.
    - To forecast a series, use [LINFORECAST](forecasting.md). A trend line's intervals are far too narrow for that.
    """
    model = fit_model("LINPREDICT", known_y, known_x, options, weights)
    return prediction_table(model, new_cases_for(model, new_x))


@worksheet_function(example='=LINFORECAST("Sales", Months[#All], 3)')
def linforecast(known_y: KnownY, known_x: Times, ahead: Ahead = None, options: OptionCells = None) -> Table:
    """Forecasts a series from its own history, following its trend and season, with a likely range for each period.

    95% of months should fall between `Lower` and `Upper`. [Forecasting](forecasting.md) covers totals, products, lists
    of orders, prices and holidays, and how to tell whether to trust it.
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

    A budget of 500 buys 4.97 hours on average. The next two figures are the inputs at which the edges of the interval
    meet the target: a job of 4.50 hours very likely costs under 500, and one of 5.44 hours very likely costs more. An
    edge that never meets it is `#N/A`. With no `interval=` or `show=`, you get the solutions alone.

    - With several predictors, `others` gives the values of all but one, with their headings on top or on the left.
    - A curve can meet the target twice. You get the solution inside or nearest the data, and the note names the rest.
      With two inside the data, or with none at all, a solution alone is `#NUM!`.
    - A target of `"max"` or `"min"` gives the input at which a curve turns, or `#NUM!` if it does not inside the data.
    - Solving for `trend(Date)` gives a date, so format the cell as one.
    - With a lag or a carry-over, each target is solved for the first period after the data.
    """
    from xl_linreg.results.solutions import solution_table

    return solution_table(fit_model("LINSOLVE", known_y, known_x, options, weights), target, others)


@worksheet_function(example="=RSQUARED(B1:B13, A1:A13)", shows_reason=lambda *_: False)
def rsquared(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> float:
    """Gives R², the share of the variation in y that the predictors explain, from 0 for none to 1 for all.

    The hours explain 99.4% of the differences in cost between jobs. Unlike RSQ, it takes any number of predictors. With
    `intercept=no` the variation is measured about zero, as LINEST measures it, so the two kinds do not compare.
    """
    from xl_linreg.results.statistics import r_squared

    return r_squared(fit_model("RSQUARED", known_y, known_x, options, weights))


@worksheet_function(example='=LINSTAT(B1:B13, A1:A13, {"slope";"rmse";"equation"})', shows_reason=lambda *_: False)
def linstat(
    known_y: KnownY, known_x: KnownX, statistic: Statistic, options: OptionCells = None, weights: Weights = None
) -> Grid:
    """Gives one statistic of the fit by name, or a range of them for a range of names.

    `formula` is the prediction in plain Excel functions, as text. It needs `inputs=`, which names one cell for each
    predictor in sheet order, as in `"inputs=F2"`. A text of over 255 characters needs a LINSTAT of its own. [Words and
    figures](answers.md#linstats-names) says what each name means.
    """
    from xl_linreg.results.statistics import statistic_grid

    return statistic_grid(fit_model("LINSTAT", known_y, known_x, options, weights), statistic)


@worksheet_function(example="=LINSUMMARY(B1:B13, A1:A13)")
def linsummary(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Grid:
    """Gives the Analysis ToolPak's regression report, cell for cell, but live.

    It has no limit of 16 predictors, and can [take the place of a pasted report](from-linest.md#the-toolpaks-report).
    Its second row, which the ToolPak leaves empty, reports rows left out and anything else that a reader must know.
    """
    from xl_linreg.results.summary import summary_grid

    return summary_grid(fit_model("LINSUMMARY", known_y, known_x, options, weights))


@worksheet_function(example="=LINRESID(B1:B13, A1:A13)")
def linresid(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Table:
    """Gives each row's prediction, how far that misses, and how much the row sways the fit, beside the data.

    The first job cost 9.08 more than the 110.67 that the line gives it. Look again at a row whose `Studentized` is
    beyond 3 either way, or whose `Cook's D` is above 1. A row that was left out keeps its place, with `#N/A` and the
    reason.
    """
    from xl_linreg.results.residuals import residual_table

    return residual_table(fit_model("LINRESID", known_y, known_x, options, weights))


@worksheet_function(example='=LINCHECK(B1:B13, A1:A13, "show=Status, Check, Finding")')
def lincheck(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Table:
    """Checks the data and the model, and says what it finds and what to do, worst first.

    Without `show=`, it also has the columns `What to do`, `Statistic` and `p-value`. [Can I trust it?](checks.md)
    explains each check. When another function shows a bare error, LINCHECK on the same ranges gives the reason. It
    never drops a row for being unusual.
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

    The first rows stand alone as the answer: the driver that matters most, the next drivers if there are any, how much
    is explained, the typical error, and the data that it rests on. Each other driver's effect follows. Effects are
    percentages with `log=y`, and percentage points with `method=logistic`. The equation is written out if it has up to
    six terms; LINSTAT's `equation` gives a longer one.

    `view=summary` gives the seven rows of [a report's first page](reports.md#the-summary), with no technical words.
    `view=curve` gives the average prediction along the leading driver whose effect bends, for a chart.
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
    [Everyday jobs](jobs.md#why-did-sales-move) has more examples.

    - A side is a table of cases, as `new_x` is, or all the rows, or those that `"Zone=A; Year=2025"` picks. A year, a
      quarter or a month also picks by a column of dates.
    - One row is applied to each row on the other side, and takes from it any predictor that it lacks. With a lag or a
      carry-over, a row with no date changes the whole of history.
    - `Start` and `End` are average predictions, or sums with `total=yes`. Where both sides have their y, they are the
      actual figures, and `Unexplained` holds what the drivers leave.
    """
    from xl_linreg.results.bridge import bridge_table

    return bridge_table(fit_model("LINBRIDGE", known_y, known_x, options, weights), from_, to)


@worksheet_function(example='=LINDRIVERS("Cost", A1:D13, "terms=Hours + Type")')
def lindrivers(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Table:
    """Ranks the predictors by their share of what the model explains, and tests whether each one matters at all.

    The hours have 99.5% of the credit, and the type of job has the rest. The `Share` column adds up to 1, and `R² part`
    adds up to R². A `p-value` below 0.05 says that the driver adds something that the others lack, which Type does not.
    A share shows what goes with y in this data, and is no proof of a cause.

    - A driver is a column with all of its terms: a whole category, or a number with its powers, kinks and lags. A
      calendar term such as `month(Date)` is a driver of its own, and so are the lags of y, named like `Earlier Sales`.
    - Two drivers can overlap, as a house's area and its number of rooms do, and the note then says so. They share the
      credit, so both can have a large share. Either can be dropped while the other stays, so both can have a large
      p-value too. Their directions can surprise, since each is the effect with the other held still.
    - For one figure in one cell, ask LINSTAT for `share:Type`, `f:Type` or `p:Type`.
    - It takes least squares, `logistic` or `poisson`, and no `positive=`, because the other fits do not aim at R².
    """
    from xl_linreg.results.drivers import driver_table

    return driver_table(fit_model("LINDRIVERS", known_y, known_x, options, weights))


@worksheet_function(example='=LINCOMPARE(B1:B13, A1:A13, {"degree=1";"degree=3"})')
def lincompare(
    known_y: KnownY, known_x: KnownX, models: Models = None, options: OptionCells = None, weights: Weights = None
) -> Table:
    """Ranks candidate models by how well they predict rows that were held back from their fit.

    `Validation RMSE` is the size of the error on those rows, and smaller is better. The curve, `degree=3`, fits the
    twelve jobs more closely than the line but predicts them worse, so the line is recommended. Where both errors are
    high, the model is missing something.

    With no `models` it tries the line, curves, the logs that the data allows, and the best set of predictors of each
    size. All candidates use the same rows, and guessing the average is always one of them. For a forecast, add
    `validate=time`, so that each row is predicted only from earlier ones. `Terms` does not count the intercept.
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
    the `Rank`, and very likely lies between `Lower` and `Upper`. Each group needs several rows, so that luck can be
    measured. With `log=y` the differences are shares.
    """
    from xl_linreg.results.ranking import rank_table

    return rank_table(read_problem("LINRANK", known_y, known_x, options, weights, groups))


@worksheet_function(example='=LINROLL(B1:B13, A1:A13, 9, "show=Rows, R², Hours, Std error: Hours")')
def linroll(
    known_y: KnownY, known_x: KnownX, window: Window, options: OptionCells = None, weights: Weights = None
) -> Table:
    """Shows how the fit changes over time: beside each row, the fit of the window of rows that ends there.

    The hourly rate was 100.60 over the first nine jobs, and 95.09 over the last nine. Put the formula beside the top
    row of the data. The rows before the first full window are `#N/A`, which a chart leaves out. Without `show=`, it has
    LINFITBY's columns, from `Rows` to `Note`.

    - With `"expanding"` as the window, each fit uses all the rows so far.
    - Rows are taken in [time order](cells.md#time-order). If the newest row is first, include the dates in `known_x`,
      and each result still lies beside its own row. Dates in no order are an error that asks for `time=`.
    - A row with a gap or a weight of 0 counts toward the window, but not toward `Rows`. A total counts toward neither.
    - A window that cannot be fitted spoils only its own row, and a term that does not vary in a window is `#N/A` there.
      The note says why.
    - A window with fewer rows than the model has coefficients, or more than the data has, is `#NUM!`.
    """
    from xl_linreg.results.rolling import read_window, rolling_table

    length = read_window(window)
    return rolling_table(read_problem("LINROLL", known_y, known_x, options, weights), length)


@worksheet_function(example="=LINSCORE(B2:B13, 100*A2:A13)")
def linscore(actual: Actual, predicted: Predicted, options: OptionCells = None) -> Table:
    """Scores any set of predictions against what happened, wherever the predictions came from.

    A rule of 100 an hour misses by 14.60 on average (`MAE`), or by 4.2% (`MAPE`, which is `#N/A` if an actual value is
    0). `Bias` is the average of actual less predicted, so this rule runs 2.81 too low. R² is negative for predictions
    that do worse than the average would.

    - If `actual` is Yes and No, or 1 and 0, it adds `AUC` and `Log loss`. Any other two outcomes need `event=`.
    - `bands=10` gives [a gains table](jobs.md#where-should-the-cut-off-be) instead, with the highest scores first.
    """
    from xl_linreg.results.scores import score_table

    return score_table(actual, predicted, options)


@worksheet_function(example='=LINDESCENT(B1:B13, A1:A13, "steps=4")')
def lindescent(known_y: KnownY, known_x: KnownX, options: OptionCells = None, weights: Weights = None) -> Table:
    """Shows gradient descent, step by step, from a first guess to the least-squares answer.

    This is for teaching how a computer can search for the best line: each step makes the squared errors (`RSS`)
    smaller. Without `steps=`, it ends at LINFIT's answer, or after 10,000 steps with a last row that says why. A long
    run is thinned to 200 rows. The columns' units need no tuning, and the coefficients are in the data's own units.
    """
    from xl_linreg.results.descent import descent_table

    return descent_table(fit_model("LINDESCENT", known_y, known_x, options, weights))
