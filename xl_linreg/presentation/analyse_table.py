"""The sheets that the Analyse Table button adds beside a user's table: the report's summary, and what it reads."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from xl_linreg.inputs.limits import MOST_TERMS
from xl_linreg.presentation import chart_data, summary_sheet, tables
from xl_linreg.presentation.chart_data import ChartData, ModelCells
from xl_linreg.presentation.facts import ModelFacts
from xl_linreg.presentation.forecast_sheets import Forecast
from xl_linreg.presentation.judgement import Judgement, judge
from xl_linreg.presentation.plan import SheetPlan, literal
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.selection import SelectedTable
from xl_linreg.presentation.styles import SENTENCE, TEXT
from xl_linreg.presentation.summary_sheet import plan_summary
from xl_linreg.results.residuals import HEADINGS as RESIDUAL_HEADINGS
from xl_linreg.wording import joined

_FIRST_RESULT_ROW = 6
_WORDS_WIDTH, _GAP_WIDTH = 80, 3
_COEFFICIENTS_WIDTHS = (24, *[13] * 6, 40)
_ROWS_FOR_NEW_DATA = 500


def analysis_sheets(table: SelectedTable, y_heading: str, taken: Iterable[str], given: str = "") -> list[SheetPlan]:
    """`taken` names the workbook's sheets, and `given` is the user's options. Raises InputError if there is no fit."""
    stems = "Summary", "Regression", "Outlook", "Forecast", chart_data.SHEET
    summary_name, results_name, outlook_name, forecast_name, workings_name = unused_names(stems, taken)
    found = judge(table.rows, y_heading, given)
    remark = joined(table.place.remark, *found.reasons) or None
    workings = SheetPlan(workings_name, chart_data.WIDTHS, hidden=True)
    workings.title("What the summary draws")
    summary, pages, forecast = SheetPlan(summary_name, summary_sheet.WIDTHS), [], None
    if found.outlooks is not None:
        page = summary if found.regression is None else SheetPlan(outlook_name, ())
        figures = SheetPlan(forecast_name, ())
        forecast = Forecast(figures, found.outlooks, found, literal(y_heading), table.place.reference, remark)
        forecast.plan_page(page, workings, table.notice)
        pages = [figures] if page is summary else [page, figures]
    if found.regression is not None:
        sheet, drawn, results = _regression(table, y_heading, found, remark, results_name, workings)
        plan_summary(summary, drawn, results, drawn.fit_chart(), found.rules, forecast, table.notice)
        pages.insert(0, sheet)
    return [summary, *pages, workings]


def _regression(
    table: SelectedTable, y_heading: str, found: Judgement, remark: str | None, name: str, workings: SheetPlan
) -> tuple[SheetPlan, ChartData, tuple[Region, Region]]:
    """The analyst's sheet, the charts' figures, and the rows of LINDRIVERS and LINCHECK."""
    rows, reference, options = table.rows, table.place.reference, found.regression or ""
    facts = ModelFacts(rows, y_heading, options, found.model)
    widths = [_WORDS_WIDTH, 36, *_COEFFICIENTS_WIDTHS, _GAP_WIDTH, *tables.FINDINGS_WIDTHS, _GAP_WIDTH]
    sheet = SheetPlan(name, [*widths, *tables.DRIVERS_WIDTHS])
    sheet.title("Regression analysis")
    sheet.rows([SENTENCE.playing("remark")], [[remark]])
    y = sheet.field("Column to explain", y_heading, TEXT.playing("input"))
    typed = sheet.field("Options, such as terms=Hours + Type; level=90%", options or None, SENTENCE.playing("input"))
    results = _plan_results(sheet, f"{y.local}, {reference}, {typed.local}", facts)
    model = ModelCells(str(y), reference, str(typed))
    height, width = len(rows) + _ROWS_FOR_NEW_DATA, len(RESIDUAL_HEADINGS)
    residuals = Region(workings.name, 0, len(chart_data.WIDTHS) + 2, height, width)
    workings.put(residuals.top, residuals.left, None, TEXT)  # and no style for the rest, which may be very long
    workings.spills.append((residuals, f"=LINRESID({model.arguments})"))
    return sheet, ChartData(workings, facts, model, residuals), results


def _plan_results(sheet: SheetPlan, arguments: str, facts: ModelFacts) -> tuple[Region, Region]:
    """Side by side, so that no table is in the way of another as it grows."""

    def at(column: int, label: str, headed: bool = True) -> Region:
        sheet.put(_FIRST_RESULT_ROW - 1, column, label, TEXT.playing("section"))
        return Region(sheet.name, _FIRST_RESULT_ROW + headed, column, 1, 0)

    terms = len(facts.term_names)
    tables.explanation(sheet, arguments, terms, at(0, "In words", headed=False))
    formula = f"=LINFIT({arguments})"
    fit = sheet.spill(formula, tables.coefficient_styles(), terms + tables.SPARE_ROWS, at(2, "Coefficients"))
    sheet.spills[-1] = replace(fit.headed, height=1 + MOST_TERMS), formula  # for an Excel with no spills
    for figures in (fit.column(1, 3), fit.column(5, 2)):
        tables.format_each_figure(sheet, figures)
    findings = tables.findings(sheet, arguments, at(fit.left + fit.width + 1, "Checks"))
    place = at(findings.left + findings.width + 1, "Drivers")
    return tables.drivers(sheet, arguments, facts.drivers + tables.SPARE_ROWS, place), findings


def unused_names(stems: Iterable[str], taken: Iterable[str]) -> list[str]:
    """The sheets of one analysis share their number."""
    in_use = {name.casefold() for name in taken}
    candidates = ([f"{stem} {number}" if number > 1 else stem for stem in stems] for number in count(1))
    return next(names for names in candidates if in_use.isdisjoint(map(str.casefold, names)))
