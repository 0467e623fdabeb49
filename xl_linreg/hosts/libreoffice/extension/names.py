"""Replacing a formula's names and table references, such as `Jobs[Cost]`, by what they stand for."""

from __future__ import annotations

from typing import Any

from ....a1.addresses import Area
from ....a1.syntax import Reference, Uncalculable
from ....a1.tables import ExcelTable
from ....a1.tokens import Token, rewrite
from ...expressions import read
from .caching import cached_method
from .formulas import area_of, as_in_excel

_DEEPEST_NAME = 8


class DefinedNames:
    def __init__(self, document: Any) -> None:
        self._document = document
        self._table_names = {name.upper(): name for name in document.DatabaseRanges.getElementNames()}
        # By sheet and name. The workbook's own names have no sheet.
        self.definitions: dict[tuple[str, str], str] = {
            (scope, name.upper()): owner.NamedRanges.getByName(name).getContent()
            for scope, owner in [("", document), *((sheet.Name, sheet) for sheet in document.Sheets)]
            for name in owner.NamedRanges.getElementNames()
        }

    def replaced(self, formula: str, sheet: str, row: int | None, depth: int = 0) -> str:
        """A formula in a row of a sheet, as Excel spells it and with plain references only."""

        def replacement(token: Token) -> str | None:
            if token.kind == "name" and depth < _DEEPEST_NAME and (found := self._definition(token.text, sheet)):
                return f"({self.replaced(found, sheet, row, depth + 1)})"
            is_table = token.kind in ("name", "table") and token.text.partition("[")[0].upper() in self._table_names
            return self._table_reference(token.text, row) if is_table else None

        formula = as_in_excel(formula)
        return rewrite(formula, replacement) if self.definitions or self._table_names else formula

    def _definition(self, name: str, sheet: str) -> str | None:
        definition = self.definitions.get((sheet, name.upper())) or self.definitions.get(("", name.upper()))
        cell = read(as_in_excel(definition or ""))
        # A name for a cell with a relative address means another cell wherever it is used.
        moves = isinstance(cell, Reference) and cell.area("").is_cell and cell.area("") != cell.area("", (1, 1))
        return None if moves else definition

    def _table_reference(self, token: str, row: int | None) -> str | None:
        table = self._table(self._table_names[token.partition("[")[0].upper()])
        try:
            area = table.resolve(token, row or 0) if "[" in token else table.area  # in Calc a bare name is all of it
        except Uncalculable:
            return None
        return str(area) if isinstance(area, Area) else None

    @cached_method
    def _table(self, name: str) -> ExcelTable:
        table = self._document.DatabaseRanges.getByName(name)
        cells = table.getReferredCells()
        whole = area_of(cells.Spreadsheet.Name, cells.RangeAddress)
        top_row = cells.getCellRangeByPosition(0, 0, whole.right - whole.left, 0).getFormulaArray()[0]
        headings = [entry.removeprefix("'") for entry in top_row] if table.ContainsHeader else []
        return ExcelTable(whole, headings, table.ContainsHeader, table.TotalsRow)
