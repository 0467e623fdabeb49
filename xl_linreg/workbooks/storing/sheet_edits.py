"""Changing some cells in a sheet's XML. Everything else in the part keeps its bytes."""

import io
import re
from bisect import bisect_left
from dataclasses import dataclass
from enum import Enum
from itertools import groupby
from operator import itemgetter
from xml.sax.saxutils import escape

from xl_linreg.a1.addresses import Area, cell_name, column_number
from xl_linreg.errors import CellError
from xl_linreg.workbooks.formulas.spelling import number_text
from xl_linreg.workbooks.formulas.values import CLASSIC_ERRORS, CellValue
from xl_linreg.workbooks.reading.book import Worksheet
from xl_linreg.workbooks.reading.package import Package, encode_text, reading

_DATA = re.compile(rb"<((?:\w+:)?)sheetData\b[^>]*>")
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
            package.parts[sheet.part] = _SheetEditor(package.parts[sheet.part]).apply(sheet, edits)


def _attributes(text: str) -> dict[str, str]:
    """Each value keeps its quotes."""
    return dict(_ATTRIBUTE.findall(text))


class _SheetEditor:
    """Only the rows that change are decoded, so that a long sheet is held no more than twice."""

    def __init__(self, xml: bytes) -> None:
        [start] = _DATA.finditer(xml)
        self.xml, self.start, self.end = xml, start.end(), xml.rindex(b"</%ssheetData" % start[1])
        self.head = xml[: self.start].decode()
        self.prefix = prefix = start[1].decode()
        self.row_start = re.compile(rf"<{prefix}row\b([^>]*?)/?>")
        self.cell = re.compile(rf"<{prefix}c\b([^>]*?)(?:/>|>(.*?)</{prefix}c\s*>)", re.DOTALL)
        self.formula = re.compile(rf"<{prefix}f\b[^>]*?(?:/>|>.*?</{prefix}f\s*>)", re.DOTALL)
        self.column_styles = {
            column: found["style"]
            for found in map(_attributes, _COLUMN.findall(self.head))
            if "style" in found
            for column in range(int(found["min"][1:-1]), min(int(found["max"][1:-1]), 16_384) + 1)
        }

    def apply(self, sheet: Worksheet, edits: Edits) -> bytes:
        found = re.compile(self.row_start.pattern.encode()).finditer(self.xml, self.start, self.end)
        starts = [*(match.start() for match in found), self.end]
        if len(starts) != len(sheet.rows) + 1:
            raise ValueError("the rows that were read are not the rows in the text")
        places, columns = sorted(edits), {column for _, column in edits}
        corners = f"{cell_name(places[0][0], min(columns))}:{cell_name(places[-1][0], max(columns))}"
        head = _DIMENSION.sub(lambda old: old[1] + Area.parse("", f"{old[2]}:{corners}").ref, self.head, count=1)
        old, new, done = memoryview(self.xml), io.BytesIO(), self.start
        new.write(head.encode())
        for row, cells in groupby(places, itemgetter(0)):
            index = bisect_left(sheet.rows, row)
            new.write(old[done : starts[index]])
            done = starts[index + (sheet.rows[index : index + 1] == [row])]
            xml = self.xml[starts[index] : done].decode() or f'<{self.prefix}row r="{row}"/>'
            new.write(self._row(xml, row, {column: edits[row, column] for _, column in cells}).encode())
        new.write(old[done:])
        return new.getvalue()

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
        kept = "".join([f" {name}={value}" for name, value in attributes.items()])
        return f"<{self.prefix}row{kept}>{inside}</{self.prefix}row>"

    def _cell(self, row: int, column: int, old: dict[str, str], content: str, edit: Edit) -> str:
        prefix, (value, role) = self.prefix, edit
        kept = ("s", "ph", "cm") if role is CellRole.AS_BEFORE else ("s", "ph")
        attributes = "".join([f" {name}={old[name]}" for name in kept if name in old])
        formula = "".join(self.formula.findall(content)) if role is CellRole.AS_BEFORE else ""
        if isinstance(role, NewFormula):
            attributes += f' cm="{role.spill_mark}"' if role.spill_mark else ""
            array = f' t="array" ref="{role.array.ref}"' if role.array else ""
            formula = f"<{prefix}f{array}>{escape(encode_text(role.text))}</{prefix}f>"
        return cell_xml(f' r="{cell_name(row, column)}"{attributes}', value, role is CellRole.CONSTANT, formula, prefix)


def cell_xml(attributes: str, value: CellValue, is_constant: bool, formula: str = "", prefix: str = "") -> str:
    opening = f"<{prefix}c{attributes}"
    if value is None:
        return f"{opening}>{formula}</{prefix}c>" if formula else f"{opening}/>"
    if isinstance(value, str):
        kind, stored = ' t="str"', value and escape(encode_text(value))
        if is_constant:
            text = f'<{prefix}t xml:space="preserve">{stored}</{prefix}t>'
            return f'{opening} t="inlineStr"><{prefix}is>{text}</{prefix}is></{prefix}c>'
    elif isinstance(value, bool):
        kind, stored = ' t="b"', str(int(value))
    elif isinstance(value, CellError):  # Excel itself stores newer errors, such as #SPILL!, as #VALUE!
        kind, stored = ' t="e"', value.code if value.code in CLASSIC_ERRORS else "#VALUE!"
    else:
        kind, stored = "", number_text(value)
    return f"{opening}{kind}>{formula}<{prefix}v>{stored}</{prefix}v></{prefix}c>"
