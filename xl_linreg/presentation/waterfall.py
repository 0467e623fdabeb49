"""LINBRIDGE's steps as a waterfall, from ordinary stacked columns that every Excel and LibreOffice can draw."""

from xl_linreg.presentation import charts
from xl_linreg.presentation.charts import Chart, Series
from xl_linreg.presentation.plan import FormulaText, SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import FINE_PERCENT, TEXT, Style

_MOST_STEPS = 6
# A column's parts stack away from zero on either side, so a step that crosses zero has a part on each.
_PARTS = {
    "Gap": (charts.UNSEEN, "IF({is_step},MAX(MIN({old},{new}),0)+MIN(MAX({old},{new}),0),0)"),
    "Level": (charts.BARS, "IF({is_step},0,{new})"),
    "Rise": (charts.RISE, "MAX(MAX({new},0)-MAX({old},0),0)"),
    "Rise below 0": (charts.RISE, "MIN(MIN({old},0)-MIN({new},0),0)"),
    "Fall": (charts.FALL, "MAX(MAX({old},0)-MAX({new},0),0)"),
    "Fall below 0": (charts.FALL, "MIN(MIN({new},0)-MIN({old},0),0)"),
}


def waterfall(
    plan: SheetPlan, steps: Region, count: int, at: Region, title: str, amount: Style, ends_at: Region | None = None
) -> Chart:
    """`steps` is the room for LINBRIDGE's rows, of which `count` are filled now. The workings start `at` a cell.

    The largest steps are drawn, and then all the others as one. With `ends_at`, nothing is unless End is that figure.
    """
    names, amounts = steps.column(0), steps.column(1)
    named = count - 2 if count - 2 <= _MOST_STEPS else _MOST_STEPS - 1
    end = f"INDEX({amounts},COUNT({amounts}))"
    is_sound = f"IF(ABS({end}-{ends_at})<=1E-6*ABS({end}),COUNT({amounts}),0)" if ends_at else f"COUNT({amounts})"
    filled = plan.put(at.top, at.left, FormulaText(f"=IFERROR({is_sound},0)"), TEXT).local
    table = Region(plan.name, at.top + 1, at.left, named + 2 + (named < count - 2), 2 + len(_PARTS))
    for row in range(table.height):
        is_step, new = 0 < row < table.height - 1, table.cell(row, 1).local
        old = table.cell(row - 1, 1).local if is_step else new
        if row <= named:
            has_row = f"{filled}>{row + 1}"
            name, level = str(names.cell(row)), f"IF({has_row},{amounts.cell(row)},0)" + f"+{old}" * is_step
        else:
            has_row, name, level = f"{filled}>0", '"All others"' if is_step else '"End"', f"IF({filled}>0,{end},0)"
        size = _as_text(f"({new}-{old})" if is_step else new, amount)
        sign = f'IF({new}>={old},"+","")&' * is_step
        parts = [part.format(is_step=str(is_step).upper(), old=old, new=new) for _, part in _PARTS.values()]
        for column, formula in enumerate([f'IF({has_row},{name}&" "&{sign}{size},"")', level, *parts], at.left):
            plan.put(table.top + row, column, FormulaText(f"={formula}"), amount if column > at.left else TEXT)
    plan.row = max(plan.row, table.top + table.height)
    series = [
        Series(name, table.column(0), table.column(column), stroke, in_legend=False)
        for column, (name, (stroke, _)) in enumerate(_PARTS.items(), 2)
    ]
    return Chart(title, "", "", series, y_format=amount.number_format, kind="columns")


def _as_text(figure: str, amount: Style) -> str:
    if amount == FINE_PERCENT:
        return f'FIXED(100*{figure},1)&"%"'
    return f"FIXED({figure},{len(amount.number_format.partition('.')[2])})"
