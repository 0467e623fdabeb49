"""The sheets that the Analyse Table button adds beside a user's table: the report's summary, and what it reads."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from xl_linreg.inputs.limits import MOST_TERMS
from xl_linreg.presentation import chart_data, summary_sheet, tables
from xl_linreg.presentation.chart_data import ChartData, ModelCells
from xl_linreg.presentation.choices import choose_options
from xl_linreg.presentation.facts import ModelFacts, facts_of
from xl_linreg.presentation.plan import SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.selection import SelectedTable
from xl_linreg.presentation.styles import SENTENCE, TEXT
from xl_linreg.presentation.summary_sheet import ResultCells, plan_summary
from xl_linreg.results.residuals import HEADINGS as RESIDUAL_HEADINGS
from xl_linreg.wording import joined

_FIRST_RESULT_ROW = 6
_WORDS_WIDTH, _GAP_WIDTH = 80, 3
_COEFFICIENTS_WIDTHS = (24, *[13] * 6, 40)
_ROWS_FOR_NEW_DATA = 500


def analysis_sheets(table: SelectedTable, y_heading: str, taken: Iterable[str], given: str = "") -> list[SheetPlan]:
    """`taken` names the workbook's sheets, and `given` is the user's options. Raises InputError if there is no fit."""
    summary_name, results_name, workings_name = unused_names(("Summary", "Regression", chart_data.SHEET), taken)
    rows, reference = table.rows, table.place.reference
    choices = choose_options(rows, y_heading, given)
    options, remarks = choices.options, [table.place.remark, *choices.reasons]
    facts = facts_of(rows, y_heading, options)
    widths = [_WORDS_WIDTH, 36, *_COEFFICIENTS_WIDTHS, _GAP_WIDTH, *tables.FINDINGS_WIDTHS, _GAP_WIDTH]
    sheet = SheetPlan(results_name, [*widths, *tables.DRIVERS_WIDTHS])
    sheet.title("Regression analysis")
    sheet.rows([SENTENCE.playing("remark")], [[joined(*remarks) or None]])
    y = sheet.field("Column to explain", y_heading, TEXT.playing("input"))
    typed = sheet.field("Options, such as terms=Hours + Type; level=90%", options or None, SENTENCE.playing("input"))
    results = _plan_results(sheet, f"{y.local}, {reference}, {typed.local}", facts)

    workings = SheetPlan(workings_name, chart_data.WIDTHS, hidden=True)
    workings.title("What the summary draws")
    model = ModelCells(str(y), reference, str(typed))
    residuals = Region(
        workings_name, 0, len(chart_data.WIDTHS) + 2, len(rows) + _ROWS_FOR_NEW_DATA, len(RESIDUAL_HEADINGS)
    )
    workings.put(residuals.top, residuals.left, None, TEXT)  # and no style for the rest, which may be very long
    workings.spills.append((residuals, f"=LINRESID({model.arguments})"))
    drawn, summary = ChartData(workings, facts, model, residuals), SheetPlan(summary_name, summary_sheet.WIDTHS)
    plan_summary(summary, drawn, replace(results, notice=table.notice), drawn.fit_chart())
    return [summary, sheet, workings]


def _plan_results(sheet: SheetPlan, arguments: str, facts: ModelFacts) -> ResultCells:
    """Side by side, so that no table is in the way of another as it grows."""

    def at(column: int, label: str, headed: bool = True) -> Region:
        sheet.put(_FIRST_RESULT_ROW - 1, column, label, TEXT.playing("section"))
        return Region(sheet.name, _FIRST_RESULT_ROW + headed, column, 1, 0)

    terms = len(facts.term_names)
    words = tables.explanation(sheet, arguments, terms, at(0, "In words", headed=False))
    fit = sheet.spill(
        f"=LINFIT({arguments})", tables.coefficient_styles(), terms + tables.SPARE_ROWS, at(2, "Coefficients")
    )
    sheet.spills[-1] = replace(fit.headed, height=1 + MOST_TERMS), sheet.spills[-1][1]  # for an Excel with no spills
    for figures in (fit.column(1, 3), fit.column(5, 2)):
        tables.format_each_figure(sheet, figures)
    findings = tables.findings(sheet, arguments, at(fit.left + fit.width + 1, "Checks"))
    place = at(findings.left + findings.width + 1, "Drivers")
    drivers = tables.drivers(sheet, arguments, facts.drivers + tables.SPARE_ROWS, place)
    when_sound = "Nothing needs mending. Predict new cases with LINPREDICT, within the range of the data."
    return ResultCells(words, findings, drivers, f"cell B4 of the {sheet.name} sheet", when_sound)


def unused_names(stems: Iterable[str], taken: Iterable[str]) -> list[str]:
    """The sheets of one analysis share their number."""
    in_use = {name.casefold() for name in taken}
    candidates = ([f"{stem} {number}" if number > 1 else stem for stem in stems] for number in count(1))
    return next(names for names in candidates if in_use.isdisjoint(map(str.casefold, names)))
