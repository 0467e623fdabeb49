"""The report workbook: its sheets, in order."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from xl_linreg.a1.addresses import LAST_COLUMN
from xl_linreg.errors import InputError
from xl_linreg.presentation import chart_data, summary_sheet, tables
from xl_linreg.presentation.chart_data import ChartData
from xl_linreg.presentation.plan import SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.summary_sheet import ResultCells, plan_summary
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
    findings: CellGrid
    """As the Findings sheet holds them."""


def write_report(
    tidy: TidyFile, path: Path, addin: Addin | None = None, announce: Callable[[str], None] = lambda _: None
) -> WrittenReport:
    """`announce` is told of each stage as it begins. Data that cannot be fitted is refused before any writing."""
    _check_size(tidy)
    analysis = analyse(tidy)
    announce("Laying out the sheets")
    book, findings = _plan_workbook(analysis, tidy.data.origin)
    calculation = book.write(path, addin, announce)
    return WrittenReport(analysis, calculation.grid(findings.sheet, findings.address))


def _check_size(tidy: TidyFile) -> None:
    height, width = len(tidy.table.rows), len(tidy.table.headings) + RESIDUALS_WIDTH
    if height > MOST_ROWS or width > LAST_COLUMN or height * width > MOST_CELLS:
        raise InputError(
            f"A report holds up to {MOST_ROWS:,} rows and {MOST_CELLS:,} cells, and the data and residuals of "
            f"{tidy.data.origin} need {height:,} rows of {width:,} cells.",
            "Leave out -o to print the fit, or remove the columns that the model does not use.",
        )


def _plan_workbook(analysis: Analysis, origin: str) -> tuple[WorkbookPlan, Region]:
    """Each sheet prints on one page. Those of workings are hidden, and so print on none."""
    facts, book = analysis.facts, WorkbookPlan(about_first=False)
    predictors = [analysis.headings[column] for column in facts.predictors]
    book.introduce(
        f"Regression report: {short(facts.y_name)}",
        f"A regression of {short(facts.y_name)} on {listing(predictors) or 'its mean alone'}.",
        f"{notices.SOURCE} {origin}.",
        *analysis.remarks,
    )
    data, table = data_sheet(analysis)
    residuals, residual_cells = residuals_sheet(analysis, table)
    workings = SheetPlan(chart_data.SHEET, chart_data.WIDTHS, hidden=True)
    workings.title("What the summary and the charts draw")
    drawn = ChartData(workings, facts, MODEL, residual_cells)
    fit_chart = drawn.fit_chart()

    summary = book.add(SheetPlan("Summary", summary_sheet.WIDTHS), "The answer, on one page.")
    results = _plan_results(book, analysis)
    plan_summary(summary, drawn, results, fit_chart)
    book.add(coefficients_sheet(analysis), "The options, the fit and each term's effect.")
    lists = None
    if predictors:
        predict, lists = prediction_sheets(analysis, table, drawn)
        book.add(predict, "Type new cases, and read their predictions.")
    plan_charts(book.sheet("Charts", "Charts", "The fit, and its residuals.", [100]), drawn, fit_chart)
    book.add(data, "The rows that the model is fitted to.")
    book.add(residuals, "Each row's fitted value, miss and influence.")
    book.add(workings, "The numbers behind the summary and the charts.")
    if lists:
        book.add(lists, "The choices on the Predict sheet.")
    return book, results.findings


def _plan_results(book: WorkbookPlan, analysis: Analysis) -> ResultCells:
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

    when_sound = "Nothing needs mending. Type new cases on the Predict sheet, within the range of the data."
    if facts.rhythm:
        when_sound = "Plan on the forecast, period by period on the Predict sheet. Add actual figures as they come in."
    return ResultCells(explanation, findings, drivers, "cell A4 of the Coefficients sheet", when_sound)
