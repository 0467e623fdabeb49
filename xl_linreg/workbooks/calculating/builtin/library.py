"""Ordinary functions: their arguments are prepared by Excel's rules, and formualizer does the arithmetic."""

import re
from collections.abc import Callable
from functools import cached_property

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import OMITTED, Call, Node, Uncalculable
from xl_linreg.errors import NA, VALUE, CellError
from xl_linreg.workbooks.calculating.builtin import corrections
from xl_linreg.workbooks.calculating.builtin.arrays import ARRAYS, OF_NUMBERS, of_numbers, only_numbers
from xl_linreg.workbooks.calculating.builtin.criteria import CRITERIA
from xl_linreg.workbooks.calculating.builtin.engine import Engine
from xl_linreg.workbooks.calculating.builtin.logic import LOGIC
from xl_linreg.workbooks.calculating.builtin.lookups import LOOKUPS
from xl_linreg.workbooks.calculating.builtin.ranges import RANGES, range_or_array
from xl_linreg.workbooks.calculating.builtin.signatures import PARAMETERS, parameter_kinds
from xl_linreg.workbooks.calculating.evaluator import Evaluator, FunctionEvaluator, Operand, arguments
from xl_linreg.workbooks.calculating.state import CalculationState
from xl_linreg.workbooks.formulas.values import (
    DIV0,
    IN_TOTALS_ROW,
    CellValue,
    FormulaError,
    Value,
    as_grid,
    elementwise,
    first_cell,
    plain_number,
    to_number,
    to_text,
    to_truth,
    without_totals,
)


def _number_only(cell: CellValue) -> float:
    if isinstance(cell, bool):
        raise FormulaError(VALUE)
    return to_number(cell)


_CONVERSIONS: dict[str, Callable[[CellValue], CellValue]] = {
    "n": to_number,
    "s": _number_only,
    "t": to_text,
    "b": to_truth,
    "v": lambda cell: 0.0 if cell is None else cell,
}
_SUBTOTALS = ("AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP")


class Library:
    def __init__(self, state: CalculationState) -> None:
        self._state = state
        self.functions: dict[str, FunctionEvaluator] = dict.fromkeys(PARAMETERS, self._listed)
        self.functions |= LOGIC | RANGES | LOOKUPS | CRITERIA | ARRAYS | {"SUBTOTAL": self._subtotal}

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self._state)

    def call(self, evaluator: Evaluator, call: Call) -> Operand:
        if call.owner:
            raise Uncalculable(f"uses {call.name} from another add-in or workbook")
        if call.name not in self.functions:
            raise Uncalculable(f"uses {call.name}, which xl-linreg cannot calculate")
        return self.functions[call.name](evaluator, call)

    def _listed(self, evaluator: Evaluator, call: Call) -> Operand:
        kinds = parameter_kinds(call.name, len(call.arguments))
        nodes = arguments(call, min(1, len(PARAMETERS[call.name])), len(kinds))
        operands = [_prepare(evaluator, call.name, kind, node) for kind, node in zip(kinds, nodes)]
        for index, default in corrections.DEFAULT_ARGUMENTS.get(call.name, {}).items():
            if nodes[index : index + 1] == (OMITTED,):
                operands[index] = default
        singles = [index for index, kind in enumerate(kinds) if kind in _CONVERSIONS and nodes[index] is not OMITTED]

        def apply(*cells: CellValue) -> Value:
            given = list(operands)
            for index, cell in zip(singles, cells):
                given[index] = _CONVERSIONS[kinds[index]](cell)
            if len(singles) == len(given):
                return self._apply(evaluator, call.name, given)
            return self._state.answer(
                call.name, given, lambda: self._apply(evaluator, call.name, _read_ranges(evaluator, kinds, given))
            )

        values = [evaluator.read(operands[index]) for index in singles]
        if any(isinstance(value, list) for value in values):
            return elementwise(lambda *cells: first_cell(apply(*cells)), *values)
        return apply(*map(first_cell, values))

    def _apply(self, evaluator: Evaluator, name: str, given: list[Operand]) -> Value:
        if name in corrections.REPLACEMENTS:
            return corrections.replacement(name, given)
        if name in OF_NUMBERS and given[0] is not None:
            return of_numbers(evaluator, name, given)
        if name == "TEXT" and given and isinstance(given[0], str | bool):
            if (number := plain_number(to_text(given[0]))) is None:
                return to_text(given[0])
            given[0] = number
        if name in ("AND", "OR") and given and all(isinstance(operand, bool) for operand in given):
            return all(given) if name == "AND" else any(given)  # every live prediction has one, so it must be quick
        if name == "FILTER" and given[1:] and isinstance(given[1], list):
            given[1] = [[cell != IN_TOTALS_ROW and cell for cell in row] for row in given[1]]
        corrections.check(evaluator, name, given)
        return self._engine.apply(name, given)

    def _subtotal(self, evaluator: Evaluator, call: Call) -> Operand:
        """SUBTOTAL passes over other subtotals, and over rows that are filtered out or, from code 101, hidden."""
        code_node, *nodes = arguments(call, 2, 255)
        code = int(to_number(evaluator.one(code_node)))
        if not (1 <= code <= 11 or 101 <= code <= 111):
            return VALUE
        cells: list[list[CellValue]] = [[None]]
        for area in (range_or_array(evaluator, node) for node in nodes):
            if not isinstance(area, Area):
                return VALUE
            self._state.require(area)
            sheet, columns = self._state.book.sheets[area.sheet], self._state.columns[area.sheet]
            for row, column in self._state.in_use(area).cells():
                if row in sheet.hidden_rows and code < 100:
                    raise Uncalculable("takes a SUBTOTAL of rows that may be either filtered out or hidden")
                formula = sheet.formulas.get((row, column))
                if row not in sheet.hidden_rows and not (formula and re.search(r"(?i)SUBTOTAL\(", formula.source)):
                    cells.append([columns[column].get(row)])
        return self._engine.apply(_SUBTOTALS[code % 100 - 1], [cells])


def _prepare(evaluator: Evaluator, function: str, kind: str, node: Node) -> Operand:
    if node is OMITTED:
        if kind in ("m", "s", "l"):
            raise Uncalculable(f"leaves out one of the arguments of {function}")
        return None
    if kind in _CONVERSIONS:
        return evaluator.operand(node)
    operand = evaluator.operand(node) if kind == "r" else range_or_array(evaluator, node)
    if isinstance(operand, Area):
        return evaluator.to_rearrange(operand) if kind == "a" else operand
    if isinstance(operand, list):
        return without_totals(operand) if evaluator.for_us and kind != "a" else operand
    if kind == "r":
        return _lone_value(function, first_cell(operand))
    return [[to_number(operand)]] if kind == "l" and isinstance(operand, str) else as_grid(operand)


def _lone_value(function: str, cell: CellValue) -> Value:
    """SUM and its like pass over a text in a range, but convert one that is given to them directly."""
    if cell is None or isinstance(cell, CellError):
        return [[cell, None]]  # beside a blank, a lone error stays an array, which COUNT passes over
    if not isinstance(cell, str) or function.startswith("COUNT"):
        return cell
    if function in ("AND", "OR", "XOR"):
        return to_truth(cell) if cell.upper() in ("TRUE", "FALSE") else [[cell, None]]
    return to_number(cell)


def _read_ranges(evaluator: Evaluator, kinds: str, given: list[Operand]) -> list[Operand]:
    """The arguments, with the ranges that formualizer would misread turned into arrays that it cannot."""

    def read(kind: str, operand: Operand) -> Operand:
        if kind == "w" and operand is not None:
            return [list(map(to_text, row)) for row in evaluator.grid(operand)]
        return only_numbers(evaluator.grid(operand)) if kind == "m" else operand

    if kinds.endswith("pp"):
        return [*given[:-2], *_complete_pairs(evaluator, *given[-2:])]
    return list(map(read, kinds, given))


def _complete_pairs(evaluator: Evaluator, one: Operand, other: Operand) -> list[Operand]:
    """formualizer drops the blanks of each range separately, which pairs each y with the wrong x."""
    sides = [[cell for row in evaluator.grid(side) for cell in row] for side in (one, other)]
    if len(sides[0]) != len(sides[1]):
        raise FormulaError(NA)
    for cell in (cell for side in sides for cell in side if isinstance(cell, CellError)):
        raise FormulaError(cell)
    pairs = [pair for pair in zip(*sides) if isinstance(pair[0], float) and isinstance(pair[1], float)]
    if not pairs:
        raise FormulaError(DIV0)
    return [[[cell] for cell in side] for side in zip(*pairs)]
