"""Calculating the formulas of a workbook, each after the cells that it reads.

Our functions are always calculated. An ordinary formula keeps the value that the file holds, which is Excel's own,
unless it has none, one of its inputs has changed in this run, or the file says that its values may be stale.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import Call, Uncalculable, calls_in, parse
from xl_linreg.errors import CellError, InputError
from xl_linreg.workbooks.calculating.builtin.library import Library
from xl_linreg.workbooks.calculating.builtin.signatures import SPILLING
from xl_linreg.workbooks.calculating.evaluator import Evaluator, Operand
from xl_linreg.workbooks.calculating.our_arguments import refuse_cut_filters
from xl_linreg.workbooks.calculating.our_calls import OurCall, OurCaller, Reply
from xl_linreg.workbooks.calculating.precedents import precedents
from xl_linreg.workbooks.calculating.state import CalculationState, FormulaAreas, InputNotCalculated, InputsPending
from xl_linreg.workbooks.formulas.values import SPILL, CellGrid, blanks_as_zeros, simplest, stretched
from xl_linreg.workbooks.reading.book import CellFormula, FormulaKind, WorkbookFile, gather

_MOST_PASSES = 50
_CATCHING = {"IFERROR", "IFNA", "ISERROR", "ISERR", "ISNA", "ISNUMBER"}


@dataclass(frozen=True, slots=True)
class FormulaResult:
    grid: CellGrid
    spills: bool
    """Whether the file must mark the formula as a dynamic array for Excel to give this result."""
    replies: Mapping[Call, Reply]
    """What each call to our functions gave. Its arguments are let go, since each may be a column of its own."""
    obstacle: str | None = None


class Calculation:
    """A workbook's values. `results` holds the formulas that are up to date, and `skipped` why the rest are not."""

    def __init__(self, book: WorkbookFile) -> None:
        self.book = book
        self.formulas = [formula for sheet in book.sheets.values() for formula in sheet.formulas.values()]
        sources = {formula.source for formula in self.formulas}
        calling_ours = set(filter(book.our_functions.used_in, sources))
        self.ours = [formula for formula in self.formulas if formula.source in calling_ours]
        self._meant_to_spill = {source: self._spills(source) for source in sources}
        # How far a result spills is known only once it is calculated, so a pass may have to be done again.
        expected, unbounded = _stored_extents(book, self.formulas), list[CellFormula]()
        self._with_stored_values = _with_stored_values(book, expected) - set(self.ours)
        self._nothing_can_change = len(self._with_stored_values) == len(self.formulas) and not any(
            map(book.our_functions.used_in, book.names.values())
        )
        for _ in range(_MOST_PASSES):
            self._run_pass(CalculationState(book, expected, unbounded))
            lost = [formula for formula in self.skipped if self._size_unknown(formula) and formula not in unbounded]
            if not (lost or self.state.misread or (self.state.blocked and self.state.extents != expected)):
                return
            expected, unbounded = self.state.extents, unbounded + lost
        raise InputError(
            f"The results in {book.package.path} keep changing size, because they spill into each other's data.",
            "Move each result away from the ranges that the formulas read.",
        )

    def grid(self, sheet: str, ref: str) -> CellGrid:
        """The calculated cells of a range such as `A1:B3`."""
        return gather(self.state.columns[sheet], Area.parse(sheet, ref))

    def failures(self, formula: CellFormula) -> list[str]:
        """Why a calculated formula's calls to our functions failed. An error that the formula catches is no failure."""
        result = self.results[formula]
        if result.obstacle:
            return [f"The result has no room, because {result.obstacle} is in its way. Move one or the other."]
        reasons = {node: reply.reason for node, reply in result.replies.items() if reply.reason}
        if reasons and not any(isinstance(cell, CellError) for row in result.grid for cell in row):
            reasons = {node: reason for node, reason in reasons.items() if not _is_caught(node, formula.source)}
        return list(dict.fromkeys(reasons.values()))

    def evaluator(self, cell: Area, calls: dict[Call, OurCall]) -> Evaluator:
        """An evaluator for a formula in `cell`, which notes in `calls` what our functions were asked and gave."""

        def call(evaluator: Evaluator, node: Call) -> Operand:
            if function := self.book.our_functions.named(node.owner, node.name):
                refuse_cut_filters(evaluator, function, node)
                calls[node] = self.our_caller.call(evaluator, function, node)
                return simplest(calls[node].reply.grid)
            return self._library.call(evaluator, node)

        return Evaluator(self.state, call, cell)

    def calls_of(self, formula: CellFormula) -> dict[Call, OurCall]:
        """A calculated formula's calls to our functions, with their arguments, which are worked out again."""
        calls: dict[Call, OurCall] = {}
        self.evaluator_of(formula, calls).result(parse(formula.source))
        return calls

    def evaluator_of(self, formula: CellFormula, calls: dict[Call, OurCall] | None = None) -> Evaluator:
        evaluator = self.evaluator(formula.cell, {} if calls is None else calls)
        evaluator.shift, evaluator.arrays = formula.shift, self._over_arrays(formula)
        return evaluator

    def forget_fits(self) -> None:
        """Let go of the models and arguments that were kept for reuse, before a step that needs the room."""
        self.our_caller = OurCaller(self.book)

    def _run_pass(self, state: CalculationState) -> None:
        self.state, self._library, self.our_caller = state, Library(state), OurCaller(self.book)
        self.results: dict[CellFormula, FormulaResult] = {}
        self.skipped: dict[CellFormula, str] = {}
        self._started: set[CellFormula] = set()
        # What may spill goes first, so that little is read before it lands. A stack, since chains can be very long.
        stack = sorted(self.formulas, key=lambda formula: (formula.extent.is_cell, not self._over_arrays(formula)))
        stack.reverse()
        while stack:
            formula = stack[-1]
            try:
                if formula not in self.results and formula not in self.skipped:
                    self._started.add(formula)
                    self.results[formula] = self._bring_up_to_date(formula)
                    state.settle(formula, self.results[formula].grid)
            except InputsPending as pending:
                if self._started.isdisjoint(pending.formulas):
                    stack.extend(reversed(pending.formulas))
                    continue
                self._skip(formula, Uncalculable("depends on its own result (a circular reference)"))
            except Uncalculable as problem:
                self._skip(formula, problem)
            stack.pop()

    def _skip(self, formula: CellFormula, problem: Uncalculable) -> None:
        self.skipped[formula] = str(problem)
        self.state.give_up(formula, problem.origin if isinstance(problem, InputNotCalculated) else formula.cell)

    def _bring_up_to_date(self, formula: CellFormula) -> FormulaResult:
        """Evaluating a formula is what shows which cells it reads, so even one that keeps its value is evaluated."""
        if not self._may_keep_its_value(formula):
            return self._placed(formula, self._evaluate(formula))
        if self._nothing_can_change:
            return self._stored_result(formula)
        self.state.saw_a_change = False
        try:
            result = self._evaluate(formula)
        except (InputsPending, Uncalculable) as problem:
            must_wait = isinstance(problem, InputsPending) and self._started.isdisjoint(problem.formulas)
            if must_wait or isinstance(problem, InputNotCalculated) or not self._precedents_are_unchanged(formula):
                raise
            return self._stored_result(formula)
        if self.state.saw_a_change or result.replies:
            return self._placed(formula, result)
        return self._stored_result(formula)

    def _may_keep_its_value(self, formula: CellFormula) -> bool:
        return formula in self._with_stored_values and self.state.extents[formula] == formula.extent

    def _stored_result(self, formula: CellFormula) -> FormulaResult:
        return FormulaResult(self.book.stored(formula.extent), formula.kind is FormulaKind.SPILLING, {})

    def _precedents_are_unchanged(self, formula: CellFormula) -> bool:
        """For a formula that cannot be evaluated. Those that share a circular reference with it are looked at too."""
        circle, members = [formula], {formula}
        try:
            for member in circle:
                if not self._may_keep_its_value(member):
                    return False
                for area in precedents(self.evaluator_of(member), member):
                    self.state.require(area, apart_from=self._started)
                    circle += [other for other in self.state.pending(area) if other not in members]
                    members.update(circle[len(members) :])
        except (Uncalculable, RecursionError):
            return False
        return not self.state.saw_a_change

    def _evaluate(self, formula: CellFormula) -> FormulaResult:
        """The formula's whole value, before it is fitted into the cells that it may fill."""
        if formula.kind is FormulaKind.DATA_TABLE:
            raise Uncalculable(f"is {formula.kind.value}")
        if self.book.rounds_as_shown:
            raise Uncalculable('is in a workbook with "Set precision as displayed" turned on')
        calls: dict[Call, OurCall] = {}
        evaluator = self.evaluator_of(formula, calls)
        try:
            grid = blanks_as_zeros(evaluator.result(parse(formula.source)))
        except RecursionError:
            raise Uncalculable("is nested too deeply, or uses a name that refers to itself") from None
        return FormulaResult(grid, bool(evaluator.whole_ranges), {node: call.reply for node, call in calls.items()})

    def _placed(self, formula: CellFormula, whole: FormulaResult) -> FormulaResult:
        """Stretch a value over a Ctrl+Shift+Enter range, cut it to one cell, or spill it."""
        grid, replies = whole.grid, whole.replies
        if formula.kind is FormulaKind.FIXED:
            height, width = formula.extent.height, formula.extent.width
            if parse(formula.source) in replies:  # the add-in pads its own results with empty text
                grid = [[*row, *[""] * width][:width] for row in [*grid, *[[]] * height][:height]]
            return FormulaResult(stretched(grid, height, width), False, replies)
        if not self._over_arrays(formula):
            return FormulaResult([grid[0][:1]], False, replies)
        extent = formula.cell.part(0, 0, len(grid), len(grid[0]))
        if not extent.is_cell and (obstacle := self.state.obstacle(formula, extent)):
            self.state.blocked.add(formula)
            return FormulaResult([[SPILL]], True, replies, obstacle)
        return FormulaResult(grid, whole.spills or formula.kind is FormulaKind.SPILLING or not extent.is_cell, replies)

    def _over_arrays(self, formula: CellFormula) -> bool:
        return formula.kind is not FormulaKind.PLAIN or self._meant_to_spill[formula.source]

    def _spills(self, source: str) -> bool:
        """Libraries such as openpyxl cannot mark a dynamic array, so the functions that it uses must tell us."""
        ours = self.book.our_functions
        return any(call.name in SPILLING or ours.named(call.owner, call.name) for call in calls_in(source))

    def _size_unknown(self, formula: CellFormula) -> bool:
        """Whether it is a table of ours that has never been calculated, so that nothing says which cells it fills."""
        if not formula.extent.is_cell or formula.kind is FormulaKind.FIXED:
            return False
        stored = self.book.sheets[formula.cell.sheet].columns[formula.cell.left].get(formula.cell.top)
        for call in calls_in(formula.source):
            whole = call.end - call.start == len(formula.source.strip())
            function = self.book.our_functions.named(call.owner, call.name)
            return whole and not stored and function not in (None, "RSQUARED")
        return False


def _is_caught(failed: Call, formula: str) -> bool:
    """Whether a test for errors stands round the call, or may meet it through a defined name or one of LET's."""
    calls = calls_in(formula)
    named = failed.formula != formula or any(call.name == "LET" for call in calls)
    return any(named or call.start < failed.start < call.end for call in calls if call.name in _CATCHING)


def _with_stored_values(book: WorkbookFile, extents: Mapping[CellFormula, Area]) -> set[CellFormula]:
    """The formulas for which the file holds a whole result that it does not itself call into doubt."""
    if book.values_may_be_stale:
        return set()
    whole = (formula for formula, extent in extents.items() if extent == formula.extent)
    return {formula for formula in whole if None not in chain.from_iterable(book.stored(formula.extent))}


def _stored_extents(book: WorkbookFile, formulas: list[CellFormula]) -> dict[CellFormula, Area]:
    """Where each result lies in the file. An old spill that holds another formula is not taken at its word."""
    filled, extents = FormulaAreas(), {formula: formula.cell for formula in formulas}
    if arrays := [formula for formula in formulas if not formula.extent.is_cell]:
        for formula in formulas:
            filled.add(formula.cell, formula)
    for formula in arrays:
        if all(other is formula for other in filled.within(formula.extent)):
            filled.remove(formula.cell)
            filled.add(formula.extent, formula)
            extents[formula] = formula.extent
        elif formula.kind is not FormulaKind.SPILLING:
            raise InputError(
                f"In {book.package.path}, the array formula in {formula.extent} covers another formula.",
                "Open the workbook in Excel, let it repair the file, and save it.",
            )
    return extents
