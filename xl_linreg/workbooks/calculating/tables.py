"""Excel Tables: structured references such as `Jobs[Cost]` and `Jobs[[#All],[Hours]:[Cost]]`, and totals rows."""

import re

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import Uncalculable
from xl_linreg.errors import REF, VALUE
from xl_linreg.workbooks.formulas.values import IN_TOTALS_ROW, CellGrid, FormulaError
from xl_linreg.workbooks.reading.book import WorkbookFile

_ITEM = re.compile(r"\[((?:'.|[^\[\]'])*)\]|((?:'.|[^\[\]',: ])(?:'.|[^\[\]',:])*)", re.DOTALL)


def table_area(book: WorkbookFile, text: str, caller: Area) -> Area:
    name, _, inside = text.removesuffix("]").partition("[")
    around = (table for table in book.tables.values() if table.area.overlaps(caller))
    table = book.tables.get(name.upper()) if name else next(around, None)
    if table is None:
        raise Uncalculable(f"refers to {text}, and the workbook has no such Table")
    if inside.startswith("@"):
        inside = "[#This Row]," + (inside[1:] if inside[1:2] in ("[", "") else f"[{inside[1:]}]")
    if inside.lstrip().startswith("["):
        items = [bracketed or bare.strip() for bracketed, bare in _ITEM.findall(inside)]
    else:
        items = [inside] if inside else []

    whole = table.area
    first, last = whole.top + table.header_rows, whole.bottom - table.totals_rows
    bands = {
        "#all": (whole.top, whole.bottom),
        "#data": (first, last),
        "#headers": (whole.top, first - 1),
        "#totals": (last + 1, whole.bottom),
        "#this row": (caller.top, caller.top),
    }
    headings = {heading.lower(): column for column, heading in enumerate(table.headings, whole.left)}
    rows, columns = [], []
    for item in map(str.lower, items):
        if item == "#this row" and not first <= caller.top <= last:
            raise FormulaError(VALUE)
        if item in bands:
            rows.append(bands[item])
        elif (heading := re.sub("'(.)", r"\1", item)) in headings:
            columns.append(headings[heading])
        else:
            raise Uncalculable(f"refers to {text}, and the Table has no such column")
    tops, bottoms = zip(*rows or [bands["#data"]])
    columns = columns or [whole.left, whole.right]
    area = Area(whole.sheet, min(tops), min(columns), max(bottoms), max(columns))
    if not area.is_on_sheet:
        raise FormulaError(REF)
    return area


def totals_covered(book: WorkbookFile, area: Area) -> list[Area]:
    return list(filter(area.runs_into, book.totals_rows))


def with_totals_marked(book: WorkbookFile, area: Area, grid: CellGrid) -> CellGrid:
    """`grid`, which holds the cells of `area`, with IN_TOTALS_ROW in each cell of a totals row that it covers."""
    for totals in totals_covered(book, area):
        rows = list(grid)
        for row in range(totals.top - area.top, min(totals.bottom, area.bottom) - area.top + 1):
            cells = enumerate(rows[row], area.left)
            rows[row] = [IN_TOTALS_ROW if totals.left <= column <= totals.right else cell for column, cell in cells]
        grid = rows
    return grid
