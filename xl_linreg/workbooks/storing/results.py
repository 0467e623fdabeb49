"""Putting a calculation's results into the workbook: which cells must change, and what each must become."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain

from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.formulas.values import CellValue, is_same
from xl_linreg.workbooks.reading.book import CellFormula, FormulaKind, Worksheet
from xl_linreg.workbooks.storing.settings import mark_as_stale
from xl_linreg.workbooks.storing.sheet_edits import CellRole, Edits, NewFormula, edit_sheet
from xl_linreg.workbooks.storing.spill_marks import spill_mark


@dataclass(frozen=True)
class NewText:
    text: str
    needs_arrays: bool = False


PerCell = list[list[str | None]]
"""For each cell of a formula's result, a formula of its own, or None for the bare value."""
Replacement = NewText | PerCell


def store(calculation: Calculation, replacements: Mapping[CellFormula, Replacement]) -> None:
    book = calculation.book
    mark = cache(lambda: spill_mark(book))
    reshaped = False
    for sheet in book.sheets.values():
        edits = _SheetChanges(calculation, sheet, replacements, mark).edits()
        edit_sheet(book.package, sheet, edits)
        reshaped = reshaped or any(role is not CellRole.AS_BEFORE for _, role in edits.values())
    if reshaped:
        # Excel rebuilds its list of formula cells if there is none, and calls the file damaged if the list is wrong.
        for part in book.package.related(book.part, "calcChain"):
            book.package.remove(book.part, part)
    if calculation.skipped:
        mark_as_stale(book)


@dataclass(frozen=True)
class _SheetChanges:
    calculation: Calculation
    sheet: Worksheet
    replacements: Mapping[CellFormula, Replacement]
    spill_mark: Callable[[], str]
    """Called only if a cell needs the mark, because it adds a part to the workbook."""

    def edits(self) -> Edits:
        rewritten, results = self._rewritten(), self.calculation.results
        # Every old spill that moves is emptied first, since another formula's new one may lie where it was.
        edits: Edits = {
            place: (None, CellRole.CONSTANT)
            for formula in rewritten & results.keys()
            if self.calculation.state.extents[formula] != formula.extent
            for place in formula.extent.cells()
            if place not in self.sheet.formulas
        }
        for formula in self.sheet.formulas.values():
            replacement = self.replacements.get(formula)
            if formula not in rewritten:
                edits |= self._new_values(formula) if formula in results else {}
            elif isinstance(replacement, list):
                edits |= self._split_into_cells(formula, replacement)
            elif formula in results:
                edits |= self._new_formula(formula, replacement or NewText(formula.text))
            else:
                edits |= self._new_text_only(formula, replacement or NewText(formula.text))
        return edits

    def _rewritten(self) -> set[CellFormula]:
        """The formulas whose text, kind or size changes."""
        formulas = self.sheet.formulas.values()
        rewritten = {formula for formula in formulas if formula in self.replacements or self._is_reshaped(formula)}
        # A shared formula's text is stored in one of its cells, so if one cell leaves the group, each needs its own.
        broken_groups = {formula.group for formula in rewritten} - {None}
        return rewritten | {formula for formula in formulas if formula.group in broken_groups}

    def _is_reshaped(self, formula: CellFormula) -> bool:
        result = self.calculation.results.get(formula)
        if result is None:
            return False
        starts_to_spill = result.spills and formula.kind is FormulaKind.PLAIN
        return starts_to_spill or self.calculation.state.extents[formula] != formula.extent

    def _values(self, formula: CellFormula) -> Iterator[tuple[tuple[int, int], CellValue]]:
        places = self.calculation.state.extents[formula].cells()
        return zip(places, chain.from_iterable(self.calculation.results[formula].grid))

    def _stored(self, row: int, column: int) -> CellValue:
        return self.sheet.columns[column].get(row)

    def _new_values(self, formula: CellFormula) -> Edits:
        values = self._values(formula)
        return {
            place: (value, CellRole.AS_BEFORE) for place, value in values if not is_same(self._stored(*place), value)
        }

    def _split_into_cells(self, formula: CellFormula, texts: PerCell) -> Edits:
        """A spilled number or empty text reads just as a typed one, so most cells of a long result need no edit."""
        is_settled = self.calculation.state.extents[formula] == formula.extent and not self.sheet.has_empty_formulas
        return {
            place: (value, NewFormula(text) if text else CellRole.CONSTANT)
            for (place, value), text in zip(self._values(formula), chain.from_iterable(texts))
            if text
            or place in self.sheet.formulas
            or not (is_settled and (type(value) is float or value == "") and is_same(self._stored(*place), value))
        }

    def _new_formula(self, formula: CellFormula, new: NewText) -> Edits:
        result, fixed = self.calculation.results[formula], formula.kind is FormulaKind.FIXED
        spills = not fixed and (result.spills or new.needs_arrays)
        array = self.calculation.state.extents[formula] if spills or fixed else None
        edits: Edits = {place: (value, CellRole.SPILLED) for place, value in self._values(formula)}
        mark = self.spill_mark() if spills else None
        edits[formula.cell.top, formula.cell.left] = result.grid[0][0], NewFormula(new.text, array, mark)
        return edits

    def _new_text_only(self, formula: CellFormula, new: NewText) -> Edits:
        """For a formula that was not calculated, and so keeps its size and its stored values."""
        place = formula.cell.top, formula.cell.left
        array = None if formula.kind is FormulaKind.PLAIN else formula.extent
        mark = self.spill_mark() if formula.kind is FormulaKind.SPILLING else None
        return {place: (self._stored(*place), NewFormula(new.text, array, mark))}
