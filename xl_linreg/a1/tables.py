"""Excel Tables, and structured references such as `Jobs[Cost]` and `Jobs[[#All],[Hours]:[Cost]]`."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..errors import REF, VALUE, CellError
from .addresses import Area
from .syntax import Uncalculable

_ITEM = re.compile(r"\[((?:'.|[^\[\]'])*)\]|((?:'.|[^\[\]',: ])(?:'.|[^\[\]',:])*)", re.DOTALL)


class ExcelTable(NamedTuple):
    area: Area
    headings: list[str]
    header_rows: int
    totals_rows: int

    def resolve(self, reference: str, row: int) -> Area | CellError:
        """The cells that a reference to this Table means, in a formula in that row."""
        whole = self.area
        first, last = whole.top + self.header_rows, whole.bottom - self.totals_rows
        bands = {
            "#all": (whole.top, whole.bottom),
            "#data": (first, last),
            "#headers": (whole.top, first - 1),
            "#totals": (last + 1, whole.bottom),
            "#this row": (row, row),
        }
        headings = {heading.lower(): column for column, heading in enumerate(self.headings, whole.left)}
        rows, columns = [], []
        for item in map(str.lower, _items(reference)):
            if item == "#this row" and not first <= row <= last:
                return VALUE
            if item in bands:
                rows.append(bands[item])
            elif (heading := re.sub("'(.)", r"\1", item)) in headings:
                columns.append(headings[heading])
            else:
                raise Uncalculable(f"refers to {reference}, and the Table has no such column")
        tops, bottoms = zip(*rows or [bands["#data"]])
        columns = columns or [whole.left, whole.right]
        area = Area(whole.sheet, min(tops), min(columns), max(bottoms), max(columns))
        return area if area.is_on_sheet else REF


def _items(reference: str) -> list[str]:
    inside = reference.removesuffix("]").partition("[")[2]
    if inside.startswith("@"):
        inside = "[#This Row]," + (inside[1:] if inside[1:2] in ("[", "") else f"[{inside[1:]}]")
    if inside.lstrip().startswith("["):
        return [bracketed or bare.strip() for bracketed, bare in _ITEM.findall(inside)]
    return [inside] if inside else []
