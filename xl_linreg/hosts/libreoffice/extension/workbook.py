"""What can be learnt about the calling workbook in the middle of a recalculation.

Asking for a formula cell's value would calculate it, and a cell that depends on the one being calculated would be
marked circular. So only formulas as text, constants and number formats are read here.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ....a1.addresses import LAST_ROW, Area, cell_name
from ....a1.syntax import Node, Reference
from ...expressions import let_variables, read
from ...totals_rows import rows_to_blank
from .caching import cached_method
from .formulas import area_of, as_in_excel, can_be_false, guarded_calls
from .names import DefinedNames

_MOST_CELLS_BESIDE = 5000
_FORMULA_CELLS = 16  # com.sun.star.sheet.CellFlags.FORMULA
_LOGICAL_FORMAT = 1024  # com.sun.star.util.NumberFormat.LOGICAL


class Caller(NamedTuple):
    """One place where a function is called. In its arguments, names are replaced by what they stand for."""

    place: str
    sheet: str
    is_array: bool
    arguments: tuple[Node, ...]
    filled: tuple[Node, ...]
    """References that are not blank when the call is made."""
    variables: dict[str, Node]
    """Those of the formula's LET."""


class Workbook:
    """Reads each thing once, so it holds only until the workbook is edited."""

    def __init__(self, document: Any) -> None:
        self._document = document
        self._sheets = {sheet.Name: sheet for sheet in document.Sheets}
        self._names = DefinedNames(document)

    def area(self, caller: Caller, node: Node) -> Area | None:
        """The cells of this workbook that an argument is a plain reference to."""
        if isinstance(node, Reference) and (sheet := node.owner or caller.sheet) in self._sheets:
            return node.area(sheet)
        return None

    def entry(self, cell: Area) -> str:
        """What was typed in a cell."""
        return str(self._sheets[cell.sheet].getCellByPosition(cell.left - 1, cell.top - 1).getFormula())

    def shows_true_or_false(self, cell: Area) -> bool:
        return any(True for area in self._logical_areas(cell.sheet) for _ in area.shared_cells(cell))

    @cached_method
    def callers(self, function: str) -> list[Caller]:
        callers = []
        for formula, place, sheet, row in self._formulas_that_mention(function):
            is_array = formula.startswith("{") or not sheet
            tree = read(self._names.replaced(formula, sheet, row))
            variables = let_variables(tree)
            for call, filled in guarded_calls(function, tree):
                callers.append(Caller(place, sheet, is_array, call.arguments, filled, variables))
        return callers

    def _formulas_that_mention(self, function: str) -> Iterator[tuple[str, str, str, int | None]]:
        """Each formula with its place, sheet and row. A name's definition has no sheet or row of its own."""
        mention = f".{function}("
        arrays = set()  # every cell of an array holds its formula
        for block, rows in self._formula_blocks:
            for row, line in enumerate(rows, block.top):
                for column, formula in enumerate(line, block.left):
                    if mention in formula and (block.sheet, formula) not in arrays:
                        if formula.startswith("{") and "#THIS ROW" not in formula.upper():
                            arrays.add((block.sheet, formula))
                        yield formula, f"{block.sheet}.{cell_name(row, column)}", block.sheet, row
        for (_, name), definition in self._names.definitions.items():
            if mention in definition:
                yield definition, name, "", None

    @cached_method
    def cells_that_may_be_false(self, area: Area) -> list[tuple[int, int]]:
        """Rows and columns, within `area`, of cells that show TRUE or FALSE or whose formula can yield FALSE."""
        cells = [cell for logical in self._logical_areas(area.sheet) for cell in area.shared_cells(logical)]
        for row, column, formula in self._formulas_in(area):
            if ("IF(" in formula or "FALSE(" in formula) and formula_can_be_false(re.sub(r"\d+", "1", formula)):
                cells.append((row, column))
        return sorted((row - area.top, column - area.left) for row, column in cells)

    @cached_method
    def facts(self, area: Area) -> str:
        """The formulas in a range and the cells beside it, as `hosts/origins.py` takes them."""
        formulas = "".join(
            f"{row - area.top + 1} {column - area.left + 1}\x1f{as_in_excel(formula)}\x1f"
            for row, column, formula in self._formulas_in(area)
        )
        # Labels stand to the left of a range, or above a single row.
        upright = area if area.height > 1 else area.transposed
        if not (depth := min(upright.left - 1, _MOST_CELLS_BESIDE // upright.height)):
            return formulas
        beside = upright.part(0, -depth, upright.height, depth)
        beside = beside if area.height > 1 else beside.transposed
        rows = self._sheets[area.sheet].getCellRangeByName(beside.ref).getFormulaArray()
        return formulas + "\x1e" + "\x1f".join([beside.ref, *(cell for row in rows for cell in row)])

    def _formulas_in(self, area: Area) -> Iterator[tuple[int, int, str]]:
        for block, rows in self._formula_blocks:
            for row, column in area.shared_cells(block):
                yield row, column, rows[row - block.top][column - block.left]

    def cells_in_totals_rows(self, area: Area) -> frozenset[tuple[int, int]]:
        """Rows and columns, within `area`, of Tables' totals rows. A range that starts in such a row is meant to."""
        cells = (cell for totals in self.totals_rows if area.runs_into(totals) for cell in area.shared_cells(totals))
        return frozenset((row - area.top, column - area.left) for row, column in cells)

    def rows_from_totals(self, caller: Caller, arguments: Sequence[Node]) -> list[frozenset[int] | None]:
        """For each argument as if it were calculated: see `totals_rows.rows_to_blank`."""
        if not self.totals_rows:
            return [frozenset()] * len(arguments)

        def totals_in(reference: Node | None, runs_on: bool) -> set[int]:
            if reference is None:
                return {totals.top - 1 for totals in self.totals_rows}
            area = self.area(caller, reference)
            if area and runs_on:
                area = area._replace(bottom=LAST_ROW)
            return {row for row, _ in self.cells_in_totals_rows(area)} if area else set()

        return rows_to_blank(arguments, caller.variables, totals_in)

    @functools.cached_property
    def totals_rows(self) -> list[Area]:
        tables = self._document.DatabaseRanges
        ranges = (table.getReferredCells() for table in map(tables.getByName, tables.ElementNames) if table.TotalsRow)
        areas = (area_of(cells.Spreadsheet.Name, cells.RangeAddress) for cells in ranges)
        return [area._replace(top=area.bottom) for area in areas]

    @functools.cached_property
    def _formula_blocks(self) -> list[tuple[Area, tuple[tuple[str, ...], ...]]]:
        return [
            (area_of(name, block.RangeAddress), block.getFormulaArray())
            for name, sheet in self._sheets.items()
            for block in sheet.queryContentCells(_FORMULA_CELLS)
        ]

    @cached_method
    def _logical_areas(self, sheet: str) -> list[Area]:
        number_formats = self._document.NumberFormats
        return [
            area_of(sheet, address)
            for alike in self._sheets[sheet].getUniqueCellFormatRanges()
            if number_formats.getByKey(alike.NumberFormat).Type & _LOGICAL_FORMAT
            for address in alike.RangeAddresses
        ]


@functools.lru_cache(maxsize=256)
def formula_can_be_false(formula: str) -> bool:
    """Given with every number changed to 1, a formula that was filled down a column is parsed only once."""
    return can_be_false(read(as_in_excel(formula)))
