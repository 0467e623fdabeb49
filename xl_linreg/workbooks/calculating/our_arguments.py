"""The arguments of a call to one of our functions, as the Excel add-in would receive them.

A filled-down formula gives the same ranges, and often the same filter, in every row. So each argument has a key that
says what it is made of, and is built only once for that key. A cell is read only when its value is final, so within
one pass of calculation a key always stands for the same cells.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from xl_linreg.a1.addresses import LAST_COLUMN, LAST_ROW, Area
from xl_linreg.a1.row_by_row import inputs_in_place
from xl_linreg.a1.syntax import Call, Constant, Name, Node, Operation, Uncalculable, walk
from xl_linreg.catalog import Role
from xl_linreg.functions import FUNCTIONS
from xl_linreg.workbooks.calculating.evaluator import Evaluator, Operand, shape
from xl_linreg.workbooks.calculating.state import InputsPending
from xl_linreg.workbooks.formulas.values import OPERATORS, FormulaError, Value, as_grid, simplest, without_totals

_DEPENDING_ON_THE_CALLER = ("ROW", "COLUMN", "SINGLE", "INDIRECT")


@dataclass(frozen=True, slots=True)
class Argument:
    operand: Operand
    """The range, if the argument is one."""
    value: Value
    whole_ranges: list[Area]
    """What building it added to `Evaluator.whole_ranges`."""
    inputs: Sequence[Area] = ()
    """If it is calculated, the ranges that it follows row for row."""


def build_argument(evaluator: Evaluator, node: Node) -> Argument:
    if isinstance(node, Constant):
        return Argument(node.value, node.value, [])
    evaluator = evaluator.for_our_argument([])
    operand = evaluator.operand(node)
    if isinstance(operand, Area):
        operand = _trimmed(evaluator, operand)
        grid = evaluator.with_totals_marked(operand)
    else:
        grid = as_grid(operand)
    value = simplest(without_totals(grid) if evaluator.state.book.totals_rows else grid)
    inputs = list(_inputs(evaluator.for_our_argument([]), node)) if isinstance(operand, list) else []
    # None alone would mean that the argument was omitted.
    return Argument(operand, [[None]] if value is None else value, evaluator.whole_ranges, inputs)


def _inputs(evaluator: Evaluator, tree: Node) -> Iterator[Area]:
    for node in inputs_in_place(tree):
        with suppress(Uncalculable, FormulaError, InputsPending):  # it may lie in a branch that is not taken
            if isinstance(node, Name) and (definition := evaluator.definition(node)):
                yield from _inputs(*definition)
            elif not isinstance(node, Call) and isinstance(operand := evaluator.operand(node), Area):
                yield operand


def refuse_cut_filters(evaluator: Evaluator, function: str, call: Call) -> None:
    """`IF(@C2:C13="N", B2:B13)` tests one row, and hands over all of B2:B13 if it passes. The add-ins refuse it too."""
    if "SINGLE(" not in call.formula.upper():
        return
    evaluator = evaluator.for_our_argument([])
    data = [node for node, each in zip(call.arguments, FUNCTIONS[function].parameters) if each.role is Role.DATA]
    for test in (node.arguments[0] for each in data for node in _calls_of("IF", each)):
        cut = (evaluator.operand(single.arguments[0]) for single in _calls_of("SINGLE", test))
        if any(shape(operand) != (1, 1) for operand in cut) and not isinstance(evaluator.value(test), list):
            raise Uncalculable("has an @ in a filter, so it would test only one row (delete the @)")


def _calls_of(name: str, tree: Node) -> list[Call]:
    return [node for node in walk(tree) if isinstance(node, Call) and node.name == name and node.arguments]


def _trimmed(evaluator: Evaluator, area: Area) -> Area:
    """A range that reaches the sheet's edge stops where the sheet's contents do."""
    state = evaluator.state
    if area.right < LAST_COLUMN and area.bottom < LAST_ROW:
        return area
    state.require(area)
    if area.right == LAST_COLUMN:
        filled = (column for column, cells in state.columns[area.sheet].items() if cells)
        area = area._replace(right=max([area.left, *filled]))
    return state.in_use(area) if area.bottom == LAST_ROW else area


def argument_key(evaluator: Evaluator, node: Node) -> Hashable:
    """Equal for two expressions only if they have the same value, wherever their formulas stand."""
    if isinstance(node, Constant):
        return repr(node.value)  # which tells TRUE from 1
    if isinstance(node, Operation):
        key_of = _value_key if node.symbol in OPERATORS else argument_key
        return node.symbol, key_of(evaluator, node.left), key_of(evaluator, node.right)
    if isinstance(node, Call):
        is_ours = evaluator.state.book.our_functions.named(node.owner, node.name)
        if is_ours or node.name in _DEPENDING_ON_THE_CALLER:  # each formula must see its own calls, to report failures
            return object()
        return node.owner, node.name, *[argument_key(evaluator, each) for each in node.arguments]
    if isinstance(node, Name):
        return _name_key(evaluator, node)
    return _reference_key(evaluator, node)


def _name_key(evaluator: Evaluator, node: Name) -> Hashable:
    name = node.name.upper()
    if not node.owner and name in evaluator.variables:
        variable = evaluator.variables[name]
        return object() if isinstance(variable, list) else ("variable", name, repr(variable))
    with suppress(Uncalculable, FormulaError):
        if definition := evaluator.definition(node):
            return "name", name, argument_key(*definition)
    return "name", node.owner, name, evaluator.cell.sheet  # a Table, or a variable of a LET inside the argument


def _reference_key(evaluator: Evaluator, node: Node) -> Hashable:
    try:
        operand = evaluator.operand(node)
    except Uncalculable:  # it may lie in a branch that is not taken
        return object()
    return operand if isinstance(operand, Area) else repr(operand)


def _value_key(evaluator: Evaluator, node: Node) -> Hashable:
    """An operator sees only a cell's value. So IF($C$2:$C$999=C2, ...) is one filter in all the rows of one region."""
    key = argument_key(evaluator, node)
    if isinstance(key, Area) and key.is_cell:
        with suppress(InputsPending, Uncalculable):
            return repr(evaluator.state.cell(key))
    return key
