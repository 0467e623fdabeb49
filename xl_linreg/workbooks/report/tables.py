"""A report's Data, Coefficients and Predict sheets."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import accumulate, zip_longest
from operator import itemgetter

import numpy as np

from xl_linreg.inputs.options import read_options
from xl_linreg.inputs.time.step import Step
from xl_linreg.presentation import styles, tables
from xl_linreg.presentation.chart_data import ChartData, ModelCells
from xl_linreg.presentation.charts import Chart
from xl_linreg.presentation.plan import FormulaText, SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import AMOUNT, NOTE, SENTENCE, SHARE, TEXT, WHOLE, Look, Style
from xl_linreg.presentation.waterfall import waterfall
from xl_linreg.workbooks.report.analysis import Analysis

MODEL = ModelCells("Outcome", "DataTable", "Options", "Interval")
_SPARE_ROWS, _SPARE_TERMS = 500, 20
_NEW_CASES = 20
_WIDEST_COLUMN, _NOTICE_WIDTH = 44, 64
_CELLS_SAMPLED = 1000
# One more of ln(Area), of Area^2, of a product or of y's own logged lag is no step that anyone takes.
_NO_PLAIN_STEP = ('"ln("', '"sqrt("', '"^"', '"×"', f'"lag("&{MODEL.y}&","')
_PRINTED_ROWS, _PRINTED_SPARE_ROWS, _PRINTED_WIDTH = 40, 15, 200


def column_look(heading: str, cells: Sequence[object]) -> tuple[Style, int]:
    """A style and a width that show a column of the user's data whole."""
    heading_width = min(len(heading), 24) + 3
    numbers = [cell for cell in cells if isinstance(cell, float)]
    moments = [cell for cell in cells if isinstance(cell, date | time | timedelta)]
    longest = max(map(len, {cell for cell in cells if isinstance(cell, str)}), default=0)
    if moments:
        timed = any(isinstance(moment, datetime) and moment.time() != time() for moment in moments)
        style = styles.DURATION if not isinstance(moments[0], date) else styles.DATE_AND_TIME if timed else styles.DATE
        width = len(style.number_format) + 2
    elif numbers:
        style = styles.style_for_data(numbers)
        width = styles.width_for(style, max(map(abs, numbers)))
    else:
        style, width = Style(align="indented", wrap=longest + 3 > _WIDEST_COLUMN), 0
    return style, max(11, heading_width, width, min(longest + 3, _WIDEST_COLUMN))


def _look_of_data(heading: str, rows: Sequence[Sequence[object]], column: int) -> tuple[Style, int]:
    """As `column_look`, from the first cells and the extremes, since a column may have a million."""
    cells = list(map(itemgetter(column), rows))
    if set(map(type, cells)) == {float}:
        return column_look(heading, [*cells[:_CELLS_SAMPLED], min(cells), max(cells)])
    return column_look(heading, list(set(cells)))


def amount_width(analysis: Analysis) -> int:
    """For predictions and residuals, with room for cases far beyond the data."""
    facts = analysis.facts
    return max(13, styles.width_for(facts.amount, 100 * float(abs(facts.y).max())))


def print_first_rows(sheet: SheetPlan, table: Region, rows: int, things: str, most: int = _PRINTED_ROWS) -> None:
    """Print one legible page of a table that has so many `rows`, and say in the footer what it leaves off."""
    columns = max(1, sum(width <= _PRINTED_WIDTH for width in accumulate(sheet.widths)))
    sheet.print_first_rows(table, min(most, rows + _PRINTED_SPARE_ROWS), columns)
    parts = [f"{most} of {rows:,} {things}"] if rows > most else []
    if columns < len(sheet.widths):
        parts.append(f"{columns} of {len(sheet.widths)} columns")
    sheet.footer = f"The first {' and '.join(parts)}" if parts else ""


def data_sheet(analysis: Analysis) -> tuple[SheetPlan, Region]:
    """The sheet, and the data's rows with the spare ones below."""
    looks = [_look_of_data(heading, analysis.rows, column) for column, heading in enumerate(analysis.headings)]
    y_style, y_width = looks[analysis.y_column]
    if y_style.number_format == "0":  # an amount, where others might be years
        looks[analysis.y_column] = WHOLE, y_width + 2
    widths = [width for _, width in looks]
    if sum(widths) < _NOTICE_WIDTH:  # an empty column, so that the line above the table prints whole
        widths.append(_NOTICE_WIDTH - sum(widths))
    sheet = SheetPlan("Data", widths)
    sheet.title("The data")
    columns = [(heading, style) for heading, (style, _) in zip(analysis.headings, looks)]
    table = tables.growing_table(sheet, columns, analysis.rows[:1], len(analysis.rows) + _SPARE_ROWS, "rows")
    sheet.long_rows = analysis.rows[1:]
    sheet.define(MODEL.table, table.headed)
    sheet.define(MODEL.y, table.headed.cell(0, analysis.y_column))
    print_first_rows(sheet, table, len(analysis.rows), "rows")
    return sheet, table


def coefficients_sheet(analysis: Analysis) -> SheetPlan:
    names, options = analysis.facts.term_names, analysis.options
    term_width = min(max(22, len(options) + 2, *(len(name) + 2 for name in names)), _WIDEST_COLUMN)
    sheet = SheetPlan("Coefficients", [term_width, 16, 16, 12, 16, 16, 16, 11, 52])
    sheet.title("Coefficients")
    sheet.skip()
    # Never blank, since LibreOffice can pass a blank cell as 0.
    sheet.define(MODEL.options, sheet.table([("Options", SENTENCE.playing("input"))], [[options or "level=95%"]]))
    sheet.skip()
    interval = "mean" if read_options(options).interval == "mean" else "prediction"
    read_options(f"{options}; interval={interval}")  # refuses interval=none, as the formulas would
    remark = "prediction: for one new case. mean: for the average of such cases."
    sheet.field("Interval", interval, TEXT.playing("input"), MODEL.interval, remark)
    sheet.section("The fit")
    measures = {"Rows used": WHOLE, "Rows left out": WHOLE, "R²": SHARE, "Adjusted R²": SHARE, "RMSE": AMOUNT}
    statistics = '"n","rows left out","r2","adjusted r2","rmse"'
    if analysis.facts.logistic:
        measures = {"Rows used": WHOLE, "Rows left out": WHOLE, "R² (McFadden)": SHARE, "AUC": SHARE}
        statistics = '"n","rows left out","r2","auc"'
    sheet.table(list(measures.items()), [])
    formula = f'=IFERROR(LINSTAT({MODEL.known}, {{{statistics}}}, {MODEL.options}),"")'
    figures = sheet.spill(formula, list(measures.values()), rows=1, headed=False)
    sheet.define("RowsUsed", figures.cell(0))
    tables.format_each_figure(sheet, figures.cell(0, 4))
    sheet.section("The terms")
    print_first_rows(sheet, _plan_terms(sheet, len(names) + _SPARE_TERMS), len(names), "terms")
    return sheet


def _plan_terms(sheet: SheetPlan, room: int) -> Region:
    """LINFIT's table, with a column before the notes that restates each coefficient on a scale that people use."""
    remark = sheet.reserve(1)
    *styles_of_figures, _ = tables.coefficient_styles()
    shown = '&"; show=Term, Coefficient, Std error, t, p-value, Lower, Upper"'
    terms = sheet.spill(f"=LINFIT({MODEL.arguments}{shown})", styles_of_figures, room)
    for figures in (terms.column(1, 3), terms.column(5, 2)):
        tables.format_each_figure(sheet, figures)

    def chosen(option: str) -> str:
        return f'ISNUMBER(SEARCH("{option}",SUBSTITUTE({MODEL.options}," ","")))'

    scale = f'=IF({chosen("=logistic")},"Odds ratio",IF(OR({chosen("log=y")},{chosen("log=both")}),"% effect",""))'
    heading = sheet.put(terms.top - 1, terms.width, FormulaText(scale), AMOUNT.heading).local
    for row in range(room):
        term, coefficient = terms.cell(row).address, terms.cell(row, 1).address
        marks = ",".join(f"FIND({mark},{term})" for mark in _NO_PLAIN_STEP)
        plain = f'NOT(EXACT({term},"Intercept")),COUNT({marks})=0'
        effect = f'EXP({coefficient})-IF({heading}="% effect",1,0)'
        formula = f'=IFERROR(IF(AND({heading}<>"",ISNUMBER({coefficient}),{plain}),{effect},""),"")'
        sheet.put(terms.top + row, terms.width, FormulaText(formula), AMOUNT)
    effects = Region(sheet.name, terms.top, terms.width, room)
    size = f"ABS({effects.cell(0).address})"
    sheet.highlight(effects, f'AND({heading}="% effect",{size}<0.001)', Look(number_format="+0.0000%;-0.0000%"))
    sheet.highlight(effects, f'{heading}="% effect"', Look(number_format="+#,##0.0%;-0.0%"))
    sheet.highlight(effects, f"ABS({size}-1)<0.001", Look(number_format="0.000000"))
    sheet.highlight(effects, f"ABS({size}-1)<0.05", Look(number_format="0.0000"))
    tables.format_each_figure(sheet, effects)
    sheet.spill(f'=LINFIT({MODEL.arguments}&"; show=Note")', [NOTE], room, beside=effects)

    meanings = (
        f'IF({heading}="Odds ratio"," One more of a term multiplies the odds by its odds ratio.",'
        f'IF({heading}="",""," The % effect is the change that one more of a term brings."))'
    )
    text = f'="Lower and Upper give each coefficient\'s confidence interval."&{meanings}'
    sheet.put(remark, 0, FormulaText(text), TEXT.playing("remark"))
    return terms


def prediction_sheets(analysis: Analysis, data: Region, chart_data: ChartData) -> tuple[SheetPlan, SheetPlan | None]:
    """Predict, and the lists of its drop-downs if it has any."""
    facts = analysis.facts
    looks = [column_look(analysis.headings[column], analysis.used(column)) for column in facts.predictors]
    sheet = SheetPlan("Predict", [*(width for _, width in looks), *[amount_width(analysis)] * 3, 60])
    sheet.title("Predict new cases")
    example = [analysis.used(column)[0] for column in facts.predictors]
    filled, given = [example], "The first is an example from the data."
    if facts.lagged and facts.time and facts.time.column in facts.predictors:
        step = Step.among(facts.time.values, facts.time.dates)
        example[facts.predictors.index(facts.time.column)] = float(
            step.after(facts.time.values.max(), np.array([1]))[0]
        )
    if facts.lagged:
        given = "The cases follow on from the last row of data, in order. The first is an example."
    if sum(sheet.widths) > _PRINTED_WIDTH:
        given += f" The predictions are on the right, from {Region('', 4, len(looks)).address}."
    sheet.paragraph(f"Type one case on each row. {given}", "remark")
    sheet.skip()
    columns = [
        (FormulaText(f"={data.headed.cell(0, column)}"), style.playing("input"))
        for column, (style, _) in zip(facts.predictors, looks)
    ]
    blanks = [[None] * len(columns)] * (_NEW_CASES - len(filled))
    cases = sheet.table(columns, [*filled, *blanks])
    answers = tables.predictions(sheet, MODEL.known, cases, MODEL.with_interval(), facts.amount)
    _print_the_predictions(sheet, answers, _first_case_explained(chart_data, cases, answers))

    choices = {
        place: analysis.categories[column]
        for place, column in enumerate(facts.predictors)
        if column in analysis.categories and any(isinstance(cell, str) for cell in analysis.used(column))
    }
    if not choices:
        return sheet, None
    lists = SheetPlan("Lists", [30] * len(choices), hidden=True)
    lists.title("Categories")
    lists.skip()
    headings = [(analysis.headings[facts.predictors[place]], NOTE) for place in choices]
    listed = lists.table(headings, zip_longest(*choices.values()))
    for index, (place, names) in enumerate(choices.items()):
        sheet.accept_choices(cases.column(place), listed.column(index).rows(0, len(names)))
    return sheet, lists


def _first_case_explained(data: ChartData, cases: Region, answers: Region) -> Chart:
    """It is blank unless it ends at the prediction, which in a shared copy follows the case while the bridge cannot."""
    plan, count = data.plan, max(data.facts.drivers, len(data.facts.predictors)) + 2
    plan.section("The first case on the Predict sheet")
    bridge = f'LINBRIDGE({MODEL.known}, , {cases.rows(0, 1).headed}, {MODEL.options}&"; show=Step, Amount")'
    steps = plan.spill(f'=IFERROR({bridge},"")', [TEXT, data.facts.amount], len(data.facts.term_names) + _SPARE_TERMS)
    title = "The first case: from the average to its prediction"
    return waterfall(plan, steps, count, Region(plan.name, plan.row + 1, 0), title, data.facts.amount, answers.cell(0))


def _print_the_predictions(sheet: SheetPlan, answers: Region, chart: Chart) -> None:
    """With the chart below them, and as many of the inputs before them as are legible on one page."""
    columns = len(sheet.widths)
    first = next(column for column in range(columns) if sum(sheet.widths[column:]) <= _PRINTED_WIDTH)
    sheet.skip()
    sheet.chart(chart, range(first, columns))
    sheet.printed, sheet.one_page = Region(sheet.name, 0, first, sheet.row, columns - first), True
    if first:
        sheet.put(0, answers.left, "Predictions", TEXT.playing("title"))  # the sheet's own title is off the page
        sheet.footer = f"The last {columns - first} of {columns} columns"
