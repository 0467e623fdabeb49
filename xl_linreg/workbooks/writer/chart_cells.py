"""Charts that still draw where the add-in is missing.

LibreOffice calculates every array formula as it opens a file, so there a table from one of our functions turns into
#NAME?. It keeps a plain formula's stored value. So a chart reads such a table through plain formulas that repeat it.
"""

from dataclasses import replace

from xl_linreg.presentation.plan import FormulaText, SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import NUMBER


def chart_plain_cells(plans: list[SheetPlan], workings: SheetPlan) -> None:
    """Point the charts away from every array formula, at copies that are added to `workings`."""
    spills = [room for plan in plans for room, _ in plan.spills]
    copies: dict[Region, Region] = {}

    def plain(cells: Region) -> Region:
        if not any(map(cells.overlaps, spills)):
            return cells
        if cells not in copies:
            workings.section(f"As a chart reads {cells.address} of {cells.sheet}")
            originals = map(cells.cell, range(cells.height))
            rows = [[FormulaText(f"=IF(ISNUMBER({cell}),{cell},NA())")] for cell in originals]
            copies[cells] = workings.rows([NUMBER], rows)
        return copies[cells]

    for plan in plans:
        for index, (place, chart) in enumerate(plan.charts):
            if chart.kind == "xy":  # the others have names, which are text
                series = [replace(each, x=plain(each.x), y=plain(each.y)) for each in chart.series]
                plan.charts[index] = place, replace(chart, series=series)
