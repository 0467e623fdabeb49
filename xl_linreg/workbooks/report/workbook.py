"""The report workbook: its sheets, in order."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from xl_linreg.a1.addresses import LAST_COLUMN
from xl_linreg.errors import InputError
from xl_linreg.presentation import chart_data, summary_sheet, tables
from xl_linreg.presentation.chart_data import ChartData
from xl_linreg.presentation.forecast_sheets import FORECAST_OPTIONS, Forecast
from xl_linreg.presentation.plan import SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.summary_sheet import plan_summary
from xl_linreg.wording import listing, short
from xl_linreg.workbooks import notices
from xl_linreg.workbooks.addins import Addin
from xl_linreg.workbooks.formulas.values import CellGrid
from xl_linreg.workbooks.report.analysis import Analysis, TidyFile, analyse
from xl_linreg.workbooks.report.charts import RESIDUALS_WIDTH, plan_charts, residuals_sheet
from xl_linreg.workbooks.report.tables import MODEL, coefficients_sheet, data_sheet, prediction_sheets, print_first_rows
from xl_linreg.workbooks.writer import WorkbookPlan

MOST_ROWS, MOST_CELLS = 1_000_000, 10_000_000
_PRINTED_SENTENCES, _PRINTED_DRIVERS = 30, 20


@dataclass(frozen=True)
class WrittenReport:
    analysis: Analysis
    first_page: CellGrid
    findings: CellGrid
    """As the Findings sheet holds them. A forecast alone has none."""


def write_report(
    tidy: TidyFile, path: Path, addin: Addin | None = None, announce: Callable[[str], None] = lambda _: None
) -> WrittenReport:
    """`announce` is told of each stage as it begins. Data that cannot be fitted is refused before any writing."""
    _check_size(tidy)
    analysis = analyse(tidy)
    announce("Laying out the sheets")
    book, findings = _plan_workbook(analysis, tidy.data.origin)
    calculation = book.write(path, addin, announce)
    found = calculation.grid(findings.sheet, findings.address) if findings else []
    return WrittenReport(analysis, calculation.grid("Summary", "A1:B30"), found)


def _check_size(tidy: TidyFile) -> None:
    height, width = len(tidy.table.rows), len(tidy.table.headings) + RESIDUALS_WIDTH
    if height > MOST_ROWS or width > LAST_COLUMN or height * width > MOST_CELLS:
        raise InputError(
            f"A report holds up to {MOST_ROWS:,} rows and {MOST_CELLS:,} cells, and the data and residuals of "
            f"{tidy.data.origin} need {height:,} rows of {width:,} cells.",
            "Leave out -o to print the fit, or remove the columns that the model does not use.",
        )


def _plan_workbook(analysis: Analysis, origin: str) -> tuple[WorkbookPlan, Region | None]:
    """Each sheet prints on one page. Those of workings are hidden, and so print on none."""
    found, y, book = analysis.judgement, short(analysis.y_name), WorkbookPlan(about_first=False)
    title, purpose = f"Forecast: {y}", f"A forecast of {y} from its own past."
    if found.regression is not None:
        predictors = listing([analysis.headings[column] for column in analysis.facts.predictors])
        title, purpose = f"Regression report: {y}", f"A regression of {y} on {predictors or 'its mean alone'}."
    book.introduce(title, purpose, f"{notices.SOURCE} {origin}.", *analysis.remarks)
    data, table = data_sheet(analysis)
    workings = SheetPlan(chart_data.SHEET, chart_data.WIDTHS, hidden=True)
    workings.title("What the summary and the charts draw")
    summary = book.add(SheetPlan("Summary", summary_sheet.WIDTHS), "The answer, on one page.")
    forecast, findings, later = None, None, []
    if found.forecast is not None:
        page = summary if found.regression is None else book.add(SheetPlan("Outlook", ()), "The forecast, on one page.")
        figures = book.add(SheetPlan("Forecast", ()), "The forecast's options, periods, tests and history.")
        forecast = Forecast(figures, analysis.outlooks, found, MODEL.y, MODEL.table)
        figures.define(FORECAST_OPTIONS, forecast.options)
        forecast.plan_page(page, workings)
    if found.regression is not None:
        residuals, residual_cells = residuals_sheet(analysis, table)
        drawn = ChartData(workings, analysis.facts, MODEL, residual_cells)
        fit_chart = drawn.fit_chart()
        results = _, findings = _plan_results(book, analysis)
        plan_summary(summary, drawn, results, fit_chart, found.rules, forecast)
        book.add(coefficients_sheet(analysis), "The options, the fit and each term's effect.")
        later = [(residuals, "Each row's fitted value, miss and influence.")]
        if analysis.facts.predictors:
            predict, lists = prediction_sheets(analysis, table, drawn)
            book.add(predict, "Type new cases, and read their predictions.")
            later += [(lists, "The choices on the Predict sheet.")] if lists else []
        plan_charts(book.sheet("Charts", "Charts", "The fit, and its residuals.", [100]), drawn, fit_chart)
    book.add(data, "The rows that the model is fitted to.")
    for sheet, holds in [*later, (workings, "The numbers behind the summary and the charts.")]:
        book.add(sheet, holds)
    return book, findings


def _plan_results(book: WorkbookPlan, analysis: Analysis) -> tuple[Region, Region]:
    """Gives the rows of LINDRIVERS and of LINCHECK."""
    facts = analysis.facts
    words = book.sheet("Explanation", "The model in words", "What the model says.", tables.EXPLANATION_WIDTHS)
    words.skip()
    explanation = tables.explanation(words, MODEL.arguments, len(facts.term_names))
    words.print_first_rows(explanation, _PRINTED_SENTENCES)

    ranking = book.sheet("Drivers", "What matters most", "The drivers, largest first.", tables.DRIVERS_WIDTHS)
    ranking.paragraph(
        "The R² parts add up to R². A small p-value means that the driver adds to all the others.", "remark"
    )
    ranking.skip()
    drivers = tables.drivers(ranking, MODEL.arguments, facts.drivers + tables.SPARE_ROWS, may_fail=True)
    print_first_rows(ranking, drivers, facts.drivers, "drivers", _PRINTED_DRIVERS)

    checks = book.sheet("Findings", "Can the model be trusted?", "Tests, worst first.", tables.FINDINGS_WIDTHS)
    checks.paragraph("The worst finding comes first.", "remark")
    checks.skip()
    findings = tables.findings(checks, MODEL.arguments)
    checks.one_page = True
    return drivers, findings
