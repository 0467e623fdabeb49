"""Changing some cells in a sheet's XML. Everything else in the part keeps its bytes."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from xml.sax.saxutils import escape

from xl_linreg.a1.addresses import Area, cell_name, column_number
from xl_linreg.errors import CellError
from xl_linreg.workbooks.formulas.spelling import number_text
from xl_linreg.workbooks.formulas.values import CLASSIC_ERRORS, CellValue
from xl_linreg.workbooks.reading.book import Worksheet
from xl_linreg.workbooks.reading.package import Package, encode_text, reading

_DATA = re.compile(r"<((?:\w+:)?)sheetData\b[^>]*>")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*("[^"]*"|'[^']*')""")
_DIMENSION = re.compile(r'(<(?:\w+:)?dimension ref=")([A-Z]+[0-9]+(?::[A-Z]+[0-9]+)?)')
_COLUMN = re.compile(r"<(?:\w+:)?col\s([^>]*)>")


class CellRole(Enum):
    AS_BEFORE = "keeps whatever formula it has"
    SPILLED = "holds part of another cell's result"
    CONSTANT = "holds a typed value"


@dataclass(frozen=True, slots=True)
class NewFormula:
    text: str
    array: Area | None = None
    spill_mark: str | None = None


Edit = tuple[CellValue, CellRole | NewFormula]
Edits = dict[tuple[int, int], Edit]


def edit_sheet(package: Package, sheet: Worksheet, edits: Edits) -> None:
    if edits:
        with reading(package.path):
            package.parts[sheet.part] = _SheetEditor(package.parts[sheet.part].decode()).apply(sheet, edits).encode()


def _attributes(text: str) -> dict[str, str]:
    """Each value keeps its quotes."""
    return dict(_ATTRIBUTE.findall(text))


def _joined(attributes: Mapping[str, str]) -> str:
    return "".join([f" {name}={value}" for name, value in attributes.items()])


class _SheetEditor:
    def __init__(self, xml: str) -> None:
        [start] = _DATA.finditer(xml)
        self.prefix = prefix = start[1]
        end = xml.rindex(f"</{prefix}sheetData")
        self.head, self.data, self.tail = xml[: start.end()], xml[start.end() : end], xml[end:]
        self.row_start = re.compile(rf"<{prefix}row\b([^>]*?)/?>")
        self.cell = re.compile(rf"<{prefix}c\b([^>]*?)(?:/>|>(.*?)</{prefix}c\s*>)", re.DOTALL)
        self.formula = re.compile(rf"<{prefix}f\b[^>]*?(?:/>|>.*?</{prefix}f\s*>)", re.DOTALL)
        self.column_styles = {
            column: found["style"]
            for found in map(_attributes, _COLUMN.findall(self.head))
            if "style" in found
            for column in range(int(found["min"][1:-1]), min(int(found["max"][1:-1]), 16_384) + 1)
        }

    def apply(self, sheet: Worksheet, edits: Edits) -> str:
        by_row: defaultdict[int, dict[int, Edit]] = defaultdict(dict)
        for (row, column), edit in edits.items():
            by_row[row][column] = edit
        starts = [*(match.start() for match in self.row_start.finditer(self.data)), len(self.data)]
        if len(starts) != len(sheet.rows) + 1:
            raise ValueError("the rows that were read are not the rows in the text")
        pieces, done = [], 0
        for row in sorted(by_row):
            index = bisect_left(sheet.rows, row)
            pieces.append(self.data[done : starts[index]])
            done = starts[index + (sheet.rows[index : index + 1] == [row])]
            pieces.append(
                self._row(self.data[starts[index] : done] or f'<{self.prefix}row r="{row}"/>', row, by_row[row])
            )
        columns = [column for _, column in edits]
        corners = f"{cell_name(min(by_row), min(columns))}:{cell_name(max(by_row), max(columns))}"
        head = _DIMENSION.sub(lambda old: old[1] + Area.parse("", f"{old[2]}:{corners}").ref, self.head, count=1)
        return "".join([head, *pieces, self.data[done:], self.tail])

    def _row(self, xml: str, row: int, edits: dict[int, Edit]) -> str:
        [opening] = self.row_start.findall(xml)
        attributes = _attributes(opening)
        attributes.pop("spans", None)  # only a hint, and it may no longer hold
        row_style = attributes.get("s") if attributes.get("customFormat", "")[1:-1] in ("1", "true") else None
        cells, column = {}, 0
        for match in self.cell.finditer(xml):
            found = _attributes(match[1])
            column = column_number(found["r"][1:-1].rstrip("0123456789")) if "r" in found else column + 1
            if column in edits:
                cells[column] = self._cell(row, column, found, match[2] or "", edits[column])
            else:
                cells[column] = match[0]
        for column in edits.keys() - cells.keys():
            style = row_style or self.column_styles.get(column)
            cells[column] = self._cell(row, column, {"s": style} if style else {}, "", edits[column])
        inside = "".join([cells[column] for column in sorted(cells)])
        return f"<{self.prefix}row{_joined(attributes)}>{inside}</{self.prefix}row>"

    def _cell(self, row: int, column: int, old: dict[str, str], content: str, edit: Edit) -> str:
        prefix, (value, role) = self.prefix, edit
        kept = ("s", "ph", "cm") if role is CellRole.AS_BEFORE else ("s", "ph")
        attributes = "".join([f" {name}={old[name]}" for name in kept if name in old])
        formula = "".join(self.formula.findall(content)) if role is CellRole.AS_BEFORE else ""
        if isinstance(role, NewFormula):
            attributes += f' cm="{role.spill_mark}"' if role.spill_mark else ""
            array = f' t="array" ref="{role.array.ref}"' if role.array else ""
            formula = f"<{prefix}f{array}>{escape(encode_text(role.text))}</{prefix}f>"
        opening = f'<{prefix}c r="{cell_name(row, column)}"{attributes}'
        if value is None:
            return f"{opening}>{formula}</{prefix}c>" if formula else f"{opening}/>"
        if isinstance(value, str) and role is CellRole.CONSTANT:
            text = f'<{prefix}t xml:space="preserve">{escape(encode_text(value))}</{prefix}t>'
            return f'{opening} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'
        kind, stored = _stored(value)
        return f"{opening}{kind}>{formula}<{prefix}v>{stored}</{prefix}v></{prefix}c>"


def _stored(value: float | str | bool | CellError) -> tuple[str, str]:
    if isinstance(value, float):
        return "", number_text(value)
    if isinstance(value, str):
        return ' t="str"', escape(encode_text(value))
    if isinstance(value, bool):
        return ' t="b"', str(int(value))
    # Excel itself stores newer errors, such as #SPILL!, as #VALUE!.
    return ' t="e"', value.code if value.code in CLASSIC_ERRORS else "#VALUE!"
