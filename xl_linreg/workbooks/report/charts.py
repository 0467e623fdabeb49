"""A report's Residuals and Charts sheets."""

from xl_linreg.presentation import charts
from xl_linreg.presentation.chart_data import ChartData
from xl_linreg.presentation.charts import Chart, Series
from xl_linreg.presentation.plan import FormulaText, SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import NOTE, NUMBER, STATISTIC, WHOLE, axis_format
from xl_linreg.results.residuals import HEADINGS
from xl_linreg.workbooks.report.analysis import Analysis
from xl_linreg.workbooks.report.tables import MODEL, amount_width, column_look, print_first_rows

RESIDUALS_WIDTH = 2 + len(HEADINGS)
_CHART_ROWS = 15


def residuals_sheet(analysis: Analysis, data: Region) -> tuple[SheetPlan, Region]:
    """The sheet, and LINRESID's cells on it from their headings, as far down as the Data sheet has room."""
    amount, width = analysis.facts.amount, amount_width(analysis)
    actual, actual_width = column_look("Actual", analysis.used(analysis.y_column))
    if amount == WHOLE and actual.number_format == "0":  # y is an amount, where another column might hold years
        actual = WHOLE
    sheet = SheetPlan("Residuals", [10, max(width, actual_width), width, width, 13, 11, 11, 14, 60])
    sheet.title("Residuals")
    sheet.paragraph("Row for row with the Data sheet. Where a cell shows #N/A, the note says why.", "remark")
    looks = [amount, amount, STATISTIC, STATISTIC, STATISTIC, STATISTIC, NOTE]
    sheet.column_styles = [NUMBER, actual, *looks]
    first, *numbers = [(float(number),) for number in range(data.top + 1, data.top + 1 + len(analysis.rows))]
    labels = sheet.table([("Row", NUMBER), ("Actual", actual)], [first])
    sheet.long_rows = numbers
    y = Region(data.sheet, data.top, analysis.y_column, len(analysis.rows))
    sheet.spill(f'=IF({y}="","",{y})', [actual], rows=1, beside=labels.column(0), headed=False)
    table = sheet.spill(f"=LINRESID({MODEL.arguments})", looks, rows=1, beside=labels)
    sheet.keep_headings_in_view(table)
    print_first_rows(sheet, table, len(analysis.rows), "rows")
    residuals = Region(sheet.name, data.top, table.left, data.height, len(looks)).headed
    sheet.define("Residuals", residuals)
    return sheet, residuals


def plan_charts(sheet: SheetPlan, data: ChartData, fit_chart: Chart) -> None:
    facts, fitted = data.facts, data.points["Fitted"]
    sheet.one_page = True
    if facts.logistic:
        _add(sheet, "The fit", "Each point is a group of rows. The nearer the line, the truer the chances.", fit_chart)
        return  # the residuals of a yes or no always form two stripes, which say nothing
    drawn = f'FIXED(COUNT({fitted}),0)&" of the "&FIXED(RowsUsed,0)'
    sheet.paragraph(FormulaText(f'="The charts draw "&{drawn}&" rows in the fit."'), "remark")
    if len(facts.drawn) < len(facts.used):
        sheet.paragraph("They are evenly spaced rows, plus those with the most extreme residuals and values.", "remark")

    how_to_read = "The closer the points lie to the line, the better the predictions."
    if facts.x:
        how_to_read = "The dashed lines are the interval that is chosen on the Coefficients sheet."
    _add(sheet, "The fit", how_to_read, fit_chart)
    _add_residuals(sheet, data)

    if not facts.has_studentized:
        sheet.section("There is no Q-Q plot")
        sheet.paragraph(
            "The errors have no scores: the fit is exact, has too few rows, or is by a method that gives none."
        )
        return
    scores = data.ends("Normal score").column(0)
    series = [data.scatter("Normal score", "Studentized"), Series("Normal", scores, scores, charts.LIMIT, False)]
    chart = Chart("Normal Q-Q plot", "Normal score", "Studentized residual", series)
    _add(sheet, "Q-Q plot", "If the errors follow a normal distribution, the points lie near the line.", chart)


def _add_residuals(sheet: SheetPlan, data: ChartData) -> None:
    facts = data.facts
    misses, scale, y_format = "Residual", "Actual − predicted", axis_format(0, 4 * float(facts.y.std()))
    if facts.rescaled and facts.has_studentized:  # in y's units, even a sound log model shows a funnel
        misses, scale, y_format = "Studentized", "Studentized residual (log scale)", "General"

    def zero(along: str) -> Series:
        ends = data.ends(along)
        return Series("Zero", ends.column(0), ends.column(1), charts.LIMIT, in_legend=False)

    series = [data.scatter("Fitted", misses), zero("Fitted")]
    chart = Chart("Residuals against predictions", f"Predicted {data.y_name}", scale, series, data.y_format, y_format)
    advice = "Hope for an even, shapeless band. A bend suggests a curve; a funnel suggests uneven spread."
    _add(sheet, "Residuals", advice, chart)
    if facts.time:
        series = [Series("Rows", data.points["Time"], data.points[misses], charts.JOINED_POINTS), zero("Time")]
        chart = data.against(facts.time, "Residuals over time", scale, series, y_format)
        advice = "Long runs on one side of zero, or a pattern that repeats, mean that the model misses something."
        _add(sheet, "Residuals over time", advice, chart)


def _add(sheet: SheetPlan, heading: str, how_to_read: str, chart: Chart) -> None:
    sheet.section(heading)
    sheet.paragraph(how_to_read)
    sheet.chart(chart, rows=_CHART_ROWS)
