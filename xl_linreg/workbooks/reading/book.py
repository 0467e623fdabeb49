"""What a workbook holds: its sheets, cells, formulas, names, tables and links, read from the zip's parts."""

import io
import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from itertools import chain
from pathlib import Path

from lxml import etree
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_ISO8601, to_excel

from xl_linreg.a1.addresses import LAST_COLUMN, LAST_ROW, Area, column_number
from xl_linreg.a1.summaries import SheetFacts
from xl_linreg.a1.tables import ExcelTable
from xl_linreg.a1.tokens import FilledDown, copied
from xl_linreg.errors import CellError
from xl_linreg.places import Origin
from xl_linreg.workbooks.formulas.spelling import OurFunctions
from xl_linreg.workbooks.formulas.values import MAX_ARRAY_CELLS, CellGrid, CellValue
from xl_linreg.workbooks.reading.package import Element, Package, decode_text, reading, relationship_id
from xl_linreg.workbooks.reading.pivot_tables import pivot_totals
from xl_linreg.workbooks.web_addins import other_addins_functions

ValuesByColumn = defaultdict[int, dict[int, CellValue]]
"""Values by column, then by row. A blank cell is absent."""

_TRUE = ("1", "true")


class FormulaKind(Enum):
    PLAIN = "an ordinary formula"
    SPILLING = "a dynamic array formula"
    FIXED = "an array formula over a fixed range, entered with Ctrl+Shift+Enter"
    DATA_TABLE = "a what-if data table"


@dataclass(slots=True, eq=False)
class CellFormula:
    cell: Area
    kind: FormulaKind
    extent: Area
    """The cells that hold its stored result."""
    source: str
    """Without `=`, as it reads in the cell that this one was copied from, `shift` rows and columns away."""
    shift: tuple[int, int] = (0, 0)
    group: str | None = None

    @property
    def text(self) -> str:
        return copied(self.source, *self.shift)


@dataclass
class Worksheet:
    name: str
    part: str
    columns: ValuesByColumn = field(default_factory=lambda: defaultdict(dict))
    formulas: dict[tuple[int, int], CellFormula] = field(default_factory=dict)
    rows: list[int] = field(default_factory=list)
    """The number of each row that the file lists, in the file's order."""
    hidden_rows: set[int] = field(default_factory=set)
    merged: list[Area] = field(default_factory=list)
    has_empty_formulas: bool = False
    """Excel puts one in each of the other cells of a volatile array."""
    pivot_totals: list[Area] = field(default_factory=list)

    @cached_property
    def facts(self) -> SheetFacts:
        texts = ((row, column, formula.text) for (row, column), formula in self.formulas.items())
        return SheetFacts(self.name, texts, self.pivot_totals, self._typed)

    def _typed(self, line: Area) -> list[CellValue]:
        line = line._replace(sheet=self.name)
        spilled = {cell for extent in self._spills if extent.overlaps(line) for cell in extent.shared_cells(line)}
        cells = zip(line.cells(), chain.from_iterable(gather(self.columns, line)))
        return ["" if place in self.formulas or place in spilled else cell for place, cell in cells]

    @cached_property
    def _spills(self) -> list[Area]:
        return [formula.extent for formula in self.formulas.values() if not formula.extent.is_cell]


class WorkbookFile:
    def __init__(self, package: Package, only: Collection[str] | None = None) -> None:
        """`only` names the sheets whose cells are wanted, if not all are. Cells take nearly all of the time."""
        self.package, self._only = package, only
        self.sheets: dict[str, Worksheet] = {}
        self.tables: dict[str, ExcelTable] = {}
        self.table_parts: list[str] = []
        with reading(package.path):
            self.part = package.related("", "officeDocument")[0]
            self._read(package.xml(self.part))
        self.totals_rows = [
            table.area._replace(top=table.area.bottom - table.totals_rows + 1)
            for table in self.tables.values()
            if table.totals_rows
        ]
        self._sheets_by_capitals = {name.upper(): sheet for name, sheet in self.sheets.items()}

    @classmethod
    def open(cls, path: Path) -> "WorkbookFile":
        return cls(Package(path))

    def sheet(self, name: str) -> Worksheet | None:
        return self._sheets_by_capitals.get(name.upper())

    def formula_at(self, cell: Area) -> CellFormula:
        return self.sheets[cell.sheet].formulas[cell.top, cell.left]

    def origin(self, area: Area, seen_from: str) -> Origin:
        """What our functions may know of a range that a formula on the sheet `seen_from` passes to them."""
        sheet = self.sheets[area.sheet]
        return Origin(area._replace(sheet="") if area.sheet == seen_from else area, sheet.facts)

    def stored(self, area: Area) -> CellGrid:
        return gather(self.sheets[area.sheet].columns, area)

    def _read(self, root: Element) -> None:
        package = self.package
        if etree.QName(root).localname != "workbook":
            raise ValueError("not a workbook")
        relationships = {link.id: link for link in package.relationships(self.part)}
        self.dates_from_1904 = any(flags.get("date1904") in _TRUE for flags in root.iterfind("{*}workbookPr"))
        self.rounds_as_shown = any(flags.get("fullPrecision", "1") not in _TRUE for flags in root.iterfind("{*}calcPr"))
        self.values_may_be_stale = any(map(_doubts_stored_values, root.iterfind("{*}calcPr")))
        self.link_parts = [relationships[relationship_id(link)].target for link in root.iter("{*}externalReference")]
        self.links = [next((link.target for link in package.relationships(part)), "") for part in self.link_parts]
        self.our_functions = OurFunctions(self.links, other_addins_functions(package))

        tabs = [(tab.get("name", ""), relationships.get(relationship_id(tab))) for tab in root.iter("{*}sheet")]
        self.tab_names = [decode_text(name) for name, _ in tabs]
        self.names = {self.name_key(name): decode_text(name.text or "") for name in root.iter("{*}definedName")}
        texts = [
            _rich_text(item)
            for part in package.related(self.part, "sharedStrings")
            if self._only is None or self._only
            for item in package.xml(part).iterfind("{*}si")
        ]
        for name, (_, link) in zip(self.tab_names, tabs):
            if link and link.kind == "worksheet":
                sheet = self.sheets[name] = Worksheet(name, link.target)
                if self._only is None or name in self._only:
                    self._read_cells(sheet, texts)
                for part in package.related(sheet.part, "pivotTable"):
                    sheet.pivot_totals += pivot_totals(name, package.xml(part))
                for part in package.related(sheet.part, "table"):
                    self.table_parts.append(part)
                    self._read_table(name, package.xml(part))

    def name_key(self, definition: Element) -> tuple[str | None, str]:
        """The sheet that a defined name belongs to, if any, and the name in capitals."""
        scope = definition.get("localSheetId")
        return None if scope is None else self.tab_names[int(scope)], definition.get("name", "").upper()

    def _read_table(self, sheet: str, root: Element) -> None:
        self.tables[root.get("displayName", "").upper()] = ExcelTable(
            Area.parse(sheet, root.get("ref", "")),
            [decode_text(column.get("name", "")) for column in root.iter("{*}tableColumn")],
            int(root.get("headerRowCount", "1")),
            int(root.get("totalsRowCount", "0")),
        )

    def _read_cells(self, sheet: Worksheet, texts: list[str]) -> None:
        source, row = io.BytesIO(self.package.parts[sheet.part]), 0
        wanted = ("{*}row", "{*}mergeCell", "{*}sheetCalcPr")
        for _, element in etree.iterparse(source, tag=wanted, resolve_entities=False):
            if element.tag.endswith("mergeCell"):
                sheet.merged.append(Area.parse(sheet.name, element.get("ref", "")))
            elif element.tag.endswith("sheetCalcPr"):
                self.values_may_be_stale |= _doubts_stored_values(element)
            elif element.getparent().tag.endswith("sheetData"):  # a control's anchor has rows too
                row = int(element.get("r") or row + 1)
                sheet.rows.append(row)
                if element.get("hidden") in _TRUE:
                    sheet.hidden_rows.add(row)
                self._read_row(sheet, row, element, texts)
                element.clear()
        if sheet.rows != sorted(set(sheet.rows)) or not all(1 <= row <= LAST_ROW for row in sheet.rows):
            raise ValueError("rows out of order")
        _share_out(sheet)

    def _read_row(self, sheet: Worksheet, row: int, element: Element, texts: list[str]) -> None:
        namespace = element.tag.removesuffix("row")
        value_tag, formula_tag = f"{namespace}v", f"{namespace}f"
        columns, column = sheet.columns, 0
        for cell in element.iterchildren(f"{namespace}c"):
            address = cell.get("r")
            column = column_number(address.rstrip("0123456789")) if address else column + 1
            if column > LAST_COLUMN:
                raise ValueError("a cell lies off the sheet")
            for content in cell:
                tag = content.tag
                if tag == value_tag:
                    kind, text = cell.get("t"), content.text
                    if text and (kind is None or kind == "n"):
                        columns[column][row] = number = float(text)
                        if not math.isfinite(number):
                            raise ValueError("no spreadsheet holds such a number")
                    elif text or kind == "str":
                        columns[column][row] = self._typed(kind or "", text or "", texts)
                elif tag == formula_tag:
                    _read_formula(sheet, Area(sheet.name, row, column, row, column), content, cell)
                elif tag == f"{namespace}is":
                    columns[column][row] = _rich_text(content)

    def _typed(self, kind: str, text: str, texts: list[str]) -> CellValue:
        if kind == "s":
            return texts[int(text)]
        if kind == "b":
            return text in _TRUE
        if kind == "e":
            return CellError(text)
        if kind == "d":
            epoch = CALENDAR_MAC_1904 if self.dates_from_1904 else CALENDAR_WINDOWS_1900
            return float(to_excel(from_ISO8601(text), epoch))  # type: ignore[no-untyped-call]
        return decode_text(text)


def gather(columns: ValuesByColumn, area: Area) -> CellGrid:
    rows = range(area.top, area.bottom + 1)
    return list(zip(*(map(columns.get(column, {}).get, rows) for column in range(area.left, area.right + 1))))


def _doubts_stored_values(settings: Element) -> bool:
    """The file asks for a calculation on opening, is set to calculate by hand, or was saved in the middle of one."""
    return (
        settings.get("fullCalcOnLoad") in _TRUE
        or settings.get("calcMode") == "manual"
        or settings.get("calcCompleted", "1") not in _TRUE
    )


def _rich_text(item: Element) -> str:
    """The runs of a text, without any phonetic guide."""
    if len(item) == 1 and item[0].tag.endswith("}t"):
        return decode_text(item[0].text or "")
    return decode_text("".join(run.text or "" for path in ("{*}t", "{*}r/{*}t") for run in item.iterfind(path)))


def _read_formula(sheet: Worksheet, cell: Area, element: Element, holder: Element) -> None:
    stored_as, text = element.get("t"), decode_text(element.text or "").removeprefix("=")
    if stored_as in ("array", "dataTable"):
        extent = Area.parse(sheet.name, element.get("ref") or cell.ref)
        if extent.part(0, 0) != cell or not extent.is_on_sheet or extent.height * extent.width > MAX_ARRAY_CELLS:
            raise ValueError("an array formula's range is impossible")
        array_kind = FormulaKind.SPILLING if holder.get("cm") else FormulaKind.FIXED
        kind = FormulaKind.DATA_TABLE if stored_as == "dataTable" else array_kind
        sheet.formulas[cell.top, cell.left] = CellFormula(cell, kind, extent, text)
    elif text or stored_as == "shared":
        group = element.get("si") if stored_as == "shared" else None
        sheet.formulas[cell.top, cell.left] = CellFormula(cell, FormulaKind.PLAIN, cell, text, (0, 0), group)
    else:
        sheet.has_empty_formulas = True


def _share_out(sheet: Worksheet) -> None:
    """Give the cells of a shared or filled-down formula one text, and each its distance from the first."""
    filled_down = FilledDown()
    for (row, column), formula in sheet.formulas.items():
        if formula.group is None:
            formula.source, formula.shift = filled_down.origin(formula.source, row, column)
    members = [formula for formula in sheet.formulas.values() if formula.group is not None]
    firsts = {formula.group: formula for formula in reversed(members) if formula.source}
    for formula in members:
        if not formula.source:
            first = firsts[formula.group]
            formula.source = first.source
            formula.shift = formula.cell.top - first.cell.top, formula.cell.left - first.cell.left
