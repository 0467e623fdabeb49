"""The layout of the data and of our functions' tables, wherever a workbook shows one."""

from collections.abc import Sequence
from dataclasses import replace

from xl_linreg.presentation import styles
from xl_linreg.presentation.plan import WARNING, FormulaText, SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import AMOUNT, FINE_PERCENT, NOTE, P_VALUE, SENTENCE, SHARE, WHOLE, Look, Style

EXPLANATION_WIDTHS = (88,)
FINDINGS_WIDTHS = (10, 20, 56, 46, 14, 10)
DRIVERS_WIDTHS = (26, 10, 10, 12, 7, 10, 90)
SPARE_ROWS = 25
_ROWS_WATCHED = 500
# Each format, and the sizes for which it shows three digits or more. Between 1 and 1,000 a figure has two decimals.
_FORMATS_BY_SIZE = {
    styles.SCIENTIFIC.number_format: "OR({size}>=1E+11,AND({size}>0,{size}<1E-6))",
    WHOLE.number_format: "OR({size}>=1000,{size}=0)",
    "0.00000000": "{size}<0.00001",
    "0.0000000": "{size}<0.0001",
    "0.000000": "{size}<0.001",
    "0.00000": "{size}<0.01",
    "0.0000": "{size}<0.1",
    "0.000": "{size}<1",
}


def format_each_figure(plan: SheetPlan, figures: Region) -> None:
    """One table can hold 152,000 and 0.0015, so each cell's format follows its own size, also after a refit."""
    for number_format, condition in _FORMATS_BY_SIZE.items():
        size = f"ABS({figures.cell(0).address})"
        plan.highlight(figures, condition.format(size=size), Look(number_format=number_format))


def colour_by_status(plan: SheetPlan, cells: Region, status: str) -> None:
    """`status` refers to the cell that holds it. EXACT is the one way to compare an add-in's text in LibreOffice."""
    for word, look in styles.STATUS_LOOKS.items():
        plan.highlight(cells, f'EXACT({status},"{word}")', look)


def growing_table(
    plan: SheetPlan, columns: Sequence[tuple[str, Style]], rows: Sequence[Sequence[object]], room: int, things: str
) -> Region:
    """Data that can be added to, with a warning for rows typed beyond its `room`. Returns all of that room."""
    end = plan.row + 2 + room
    beyond = Region(plan.name, end, 0, _ROWS_WATCHED, len(columns))
    invitation = f"In the live workbook, type new {things} below the last, to row {end}."
    warning = f"{WARNING}: the {things} below row {end} are NOT in the results."
    plan.notice(FormulaText(f'=IF(COUNTA({beyond.local})=0,"{invitation}","{warning}")'), "remark")
    plan.column_styles = [style.playing("plain") for _, style in columns]
    table = replace(plan.table(columns, rows), height=room)
    plan.keep_headings_in_view(table)
    return table


def explanation(plan: SheetPlan, arguments: str, terms: int = 1, beside: Region | None = None) -> Region:
    """LINEXPLAIN, with nothing below it, because its length depends on the data."""
    return plan.spill(f"=LINEXPLAIN({arguments})", [SENTENCE], terms + SPARE_ROWS, beside, headed=False)


def findings(plan: SheetPlan, arguments: str, beside: Region | None = None) -> Region:
    """LINCHECK, with nothing below it, because its length depends on the data."""
    table = plan.spill(f"=LINCHECK({arguments})", [*[SENTENCE] * 3, NOTE, AMOUNT, P_VALUE], SPARE_ROWS, beside)
    colour_by_status(plan, table.column(0), table.cell(0).address)
    first = table.cell(0, 4).address
    plan.highlight(table.column(4), f"AND({first}=INT({first}),{first}<1E+9)", Look(number_format=WHOLE.number_format))
    format_each_figure(plan, table.column(4))
    return table


def drivers(
    plan: SheetPlan, arguments: str, count: int, beside: Region | None = None, may_fail: bool = False
) -> Region:
    """With `may_fail`, a model that has no drivers to rank shows the reason, and no error."""
    formula = f'=IFERROR(LINDRIVERS({arguments}),"")' if may_fail else f"=LINDRIVERS({arguments})"
    looks = [SENTENCE, FINE_PERCENT, FINE_PERCENT, AMOUNT, WHOLE, P_VALUE, NOTE]
    table = plan.spill(formula, looks, count, beside)
    format_each_figure(plan, table.column(3))
    return table


def coefficient_styles(estimate: Style = AMOUNT) -> list[Style]:
    return [SENTENCE, estimate, estimate, AMOUNT, P_VALUE, estimate, estimate, NOTE]


def coefficients(plan: SheetPlan, arguments: str, terms: int, estimate: Style = AMOUNT) -> Region:
    return plan.spill(f"=LINFIT({arguments})", coefficient_styles(estimate), terms)


def comparison(plan: SheetPlan, arguments: str, models: int) -> Region:
    looks = [SENTENCE, WHOLE, SHARE, SHARE, AMOUNT, AMOUNT, AMOUNT, AMOUNT, NOTE]
    return plan.spill(f"=LINCOMPARE({arguments})", looks, models)


def predictions(plan: SheetPlan, known: str, cases: Region, options: str, amount: Style = AMOUNT) -> Region:
    """Prediction, Lower, Upper and Note, beside a table of cases. `options` must ask for an interval."""
    formula = f"=LINPREDICT({known}, {cases.headed.local}, {options})"
    return plan.spill(formula, [amount.playing("answer"), amount, amount, NOTE], cases.height, beside=cases)
