"""What XlsxWriter cannot do: fill the charts with calculated values, fit rows to their text, and name a style."""

import textwrap
from collections.abc import Sequence

from lxml import etree

from xl_linreg.errors import CellError, InputError
from xl_linreg.presentation.plan import FormulaText, SheetPlan
from xl_linreg.presentation.styles import INPUT_FILL
from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.reading.package import Package
from xl_linreg.workbooks.storing.chart_caches import fill_chart_caches
from xl_linreg.workbooks.storing.settings import mark_as_calculated

_BUILT_IN_INPUT_STYLE = {"name": "Input", "builtinId": "20", "customBuiltin": "1"}
_LINE_POINTS, _PADDING_POINTS = 14.5, 4


def finish(calculation: Calculation, plans: Sequence[SheetPlan]) -> None:
    """Also refuses a workbook in which a formula has no result, or one of our functions has failed."""
    for formula, why in calculation.skipped.items():
        raise RuntimeError(f"The generated formula in {formula.cell} {why}")
    for formula in calculation.ours:
        first, *reason = calculation.results[formula].grid[0]
        if isinstance(first, CellError):
            raise InputError(f"The formula for {formula.cell} gives {first}.", " ".join(map(str, reason)), first)
    fill_chart_caches(calculation)
    for plan in plans:
        if plan.charts:
            _fit_rows_to_sentences(calculation, plan)
    _name_the_input_style(calculation.book.package)
    mark_as_calculated(calculation.book)


def _fit_rows_to_sentences(calculation: Calculation, plan: SheetPlan) -> None:
    """LibreOffice places charts before it fits the rows, and would draw them over the sentences above."""
    lines: dict[str, int] = {}
    for (row, column), (value, style) in plan.cells.items():
        if isinstance(value, FormulaText) and style.wrap and style.role != "heading":
            text = str(calculation.state.columns[plan.name][column + 1].get(row + 1, ""))
            span = next((each.width for each in plan.merged if (each.top, each.left) == (row, column)), 1)
            width = int(sum(plan.widths[column : column + span]))
            lines[str(row + 1)] = max(1, len(textwrap.wrap(text, width)))
    with calculation.book.package.editing(calculation.book.sheets[plan.name].part) as sheet:
        for line in sheet.iter("{*}row"):
            if count := lines.get(line.get("r", "")):
                line.set("ht", str(count * _LINE_POINTS + _PADDING_POINTS))
                line.set("customHeight", "1")


def _name_the_input_style(package: Package) -> None:
    with package.editing("xl/styles.xml") as styles:
        fills, formats, bases, names = (
            next(styles.iterfind(f"{{*}}{name}")) for name in ("fills", "cellXfs", "cellStyleXfs", "cellStyles")
        )
        colour = f".//*[@rgb='FF{INPUT_FILL[1:]}']"
        fill = str(next(index for index, each in enumerate(fills) if each.find(colour) is not None))
        inputs = [each for each in formats if each.get("fillId") == fill]
        number = str(len(bases))
        base = {key: inputs[0].get(key, "0") for key in ("fontId", "fillId", "borderId")}
        etree.SubElement(bases, inputs[0].tag, base, numFmtId="0", applyNumberFormat="0", applyAlignment="0")
        etree.SubElement(names, names[0].tag, _BUILT_IN_INPUT_STYLE, xfId=number)
        for each in inputs:
            each.set("xfId", number)
        for listing in (bases, names):
            listing.set("count", str(len(listing)))
