"""Functions that give or measure a range, and so must see references where a function library sees only values."""

from dataclasses import replace

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import OMITTED, Call, Name, Node, Reference, TableReference, Uncalculable, parse
from xl_linreg.errors import REF, VALUE, CellError
from xl_linreg.workbooks.calculating.evaluator import Evaluator, FunctionEvaluator, Operand, arguments, part, shape
from xl_linreg.workbooks.formulas.values import (
    CellValue,
    FormulaError,
    elementwise,
    first_cell,
    simplest,
    to_number,
    to_text,
    to_truth,
)
from xl_linreg.workbooks.reading.book import FormulaKind


def range_or_array(evaluator: Evaluator, node: Node) -> Operand:
    """A range or an array. An error in its place is the function's result."""
    operand = evaluator.over_arrays().operand(node)
    if isinstance(operand, CellError):
        raise FormulaError(operand)
    return operand


def top_left(evaluator: Evaluator, operand: Operand) -> CellValue:
    return first_cell(evaluator.read(part(operand, 0, 0, 1, 1)))


def range_of(evaluator: Evaluator, node: Node) -> Area:
    if not isinstance(operand := range_or_array(evaluator, node), Area):
        raise FormulaError(VALUE)
    return operand


def _index(evaluator: Evaluator, call: Call) -> Operand:
    source, *positions = arguments(call, 2, 3)
    whole = range_or_array(evaluator, source)
    height, width = shape(whole)

    def find(within: Operand, *cells: CellValue) -> Operand:
        numbers = [int(to_number(cell)) for cell in cells]
        if len(numbers) == 1 and height > 1 and width > 1 and isinstance(whole, Area):
            raise FormulaError(REF)
        row, column = numbers if len(numbers) == 2 else (0, *numbers) if height == 1 else (*numbers, 0)
        if row < 0 or column < 0:
            raise FormulaError(VALUE)
        if row > height or column > width:
            raise FormulaError(REF)
        return part(within, max(row - 1, 0), max(column - 1, 0), 1 if row else height, 1 if column else width)

    values = [evaluator.value(position) for position in positions]
    if any(isinstance(value, list) for value in values):
        marked = evaluator.to_rearrange(whole)
        return elementwise(lambda *cells: top_left(evaluator, find(marked, *cells)), *values)
    return find(whole, *map(first_cell, values))


def _offset(evaluator: Evaluator, call: Call) -> Operand:
    source, *nodes = arguments(call, 3, 5)
    start = range_of(evaluator, source)
    numbers = [0, 0, start.height, start.width]
    for index, node in enumerate(nodes):
        if node is not OMITTED:
            numbers[index] = int(to_number(evaluator.one(node)))
    if min(numbers[2:]) < 0:
        raise Uncalculable("gives OFFSET a negative size")
    area = start.part(*numbers)
    return area if area.is_on_sheet else REF


def _take_or_drop(evaluator: Evaluator, call: Call) -> Operand:
    source, *counts = arguments(call, 2, 3)
    whole, kept = range_or_array(evaluator, source), []
    for size, node in zip(shape(whole), [*counts, OMITTED]):
        lines = range(size)
        if node is not OMITTED:
            count = int(to_number(evaluator.one(node)))
            lines = lines[:count] if (count >= 0) == (call.name == "TAKE") else lines[count:]
        kept.append(lines)
    rows, columns = kept
    return part(whole, rows[0], columns[0], len(rows), len(columns)) if rows and columns else CellError("#CALC!")


def _indirect(evaluator: Evaluator, call: Call) -> Operand:
    text, *style = arguments(call, 1, 2)
    if style and not to_truth(evaluator.one(style[0])):
        raise Uncalculable("gives INDIRECT an R1C1 address")
    target = parse(to_text(evaluator.one(text)))
    if not isinstance(target, Reference | Name | TableReference):
        return REF
    found = replace(evaluator, shift=(0, 0), variables={}).operand(target)
    return found if isinstance(found, Area) else REF


def _position(evaluator: Evaluator, call: Call) -> Operand:
    if arguments(call, 0, 1):
        area = range_of(evaluator, call.arguments[0])
    else:
        formula = evaluator.state.book.sheets[evaluator.cell.sheet].formulas.get(evaluator.cell[1:3])
        area = formula.extent if formula and formula.kind is FormulaKind.FIXED else evaluator.cell
    if not evaluator.arrays:
        area = area.part(0, 0)
    elif not area.is_cell:
        evaluator.whole_ranges.append(area)
    if call.name == "ROW":
        return simplest([[float(row)] for row in range(area.top, area.bottom + 1)])
    return simplest([[float(column) for column in range(area.left, area.right + 1)]])


def _size(evaluator: Evaluator, call: Call) -> Operand:
    return float(shape(range_or_array(evaluator, *arguments(call, 1, 1)))[call.name == "COLUMNS"])


def _spill(evaluator: Evaluator, call: Call) -> Operand:
    """`A1#`, which a file spells ANCHORARRAY(A1)."""
    state, cell = evaluator.state, range_of(evaluator, *arguments(call, 1, 1))
    formula = state.book.sheets[cell.sheet].formulas.get((cell.top, cell.left))
    if formula is None:
        return REF
    state.require(formula.cell)
    return REF if formula in state.blocked else state.extents[formula]


def _single(evaluator: Evaluator, call: Call) -> Operand:
    """`@`, which a file spells SINGLE()."""
    operand = range_or_array(evaluator, *arguments(call, 1, 1))
    return evaluator.in_line(operand) if isinstance(operand, Area) else first_cell(operand)


RANGES: dict[str, FunctionEvaluator] = {
    "INDEX": _index,
    "OFFSET": _offset,
    "TAKE": _take_or_drop,
    "DROP": _take_or_drop,
    "INDIRECT": _indirect,
    "ROW": _position,
    "COLUMN": _position,
    "ROWS": _size,
    "COLUMNS": _size,
    "ANCHORARRAY": _spill,
    "SINGLE": _single,
}
