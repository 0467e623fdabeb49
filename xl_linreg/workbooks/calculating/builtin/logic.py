"""Functions that choose between their arguments or look at a cell's type. A branch not taken is not evaluated."""

from collections.abc import Callable
from dataclasses import replace

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import OMITTED, Call, Constant, Name, Node, Uncalculable
from xl_linreg.errors import NA, VALUE, CellError
from xl_linreg.workbooks.calculating.evaluator import Evaluator, FunctionEvaluator, Operand, arguments
from xl_linreg.workbooks.formulas.values import (
    OPERATORS,
    CellValue,
    FormulaError,
    Value,
    as_grid,
    elementwise,
    first_cell,
    to_number,
    to_truth,
)


def _pick(evaluator: Evaluator, test: Value, index_of: Callable[[CellValue], int], branches: list[Node]) -> Operand:
    branches = [Constant(0.0) if branch is OMITTED else branch for branch in branches]
    if not isinstance(test, list):
        return evaluator.operand(branches[index_of(first_cell(test))])

    def choose(cell: CellValue, *choices: CellValue) -> CellValue:
        chosen = choices[index_of(cell)]
        return 0.0 if chosen is None and not evaluator.for_us else chosen

    return elementwise(choose, test, *map(evaluator.value, branches))


def _if(evaluator: Evaluator, call: Call) -> Operand:
    test, *branches = arguments(call, 2, 3)
    return _pick(evaluator, evaluator.value(test), lambda cell: not to_truth(cell), [*branches, Constant(False)][:2])


def _choose(evaluator: Evaluator, call: Call) -> Operand:
    test, *branches = arguments(call, 2, 255)

    def index_of(cell: CellValue) -> int:
        if not 1 <= (number := int(to_number(cell))) <= len(branches):
            raise FormulaError(VALUE)
        return number - 1

    return _pick(evaluator, evaluator.value(test), index_of, branches)


def _first_that_holds(evaluator: Evaluator, tests: list[Value], branches: list[Node]) -> Operand:
    def position(*cells: CellValue) -> CellValue:
        return float(next((index for index, cell in enumerate(cells) if to_truth(cell)), len(cells)))

    return _pick(evaluator, elementwise(position, *tests), lambda cell: int(to_number(cell)), [*branches, Constant(NA)])


def _ifs(evaluator: Evaluator, call: Call) -> Operand:
    nodes = arguments(call, 2, 254)
    return _first_that_holds(evaluator, [evaluator.value(test) for test in nodes[:-1:2]], list(nodes[1::2]))


def _switch(evaluator: Evaluator, call: Call) -> Operand:
    subject, *nodes = arguments(call, 3, 254)
    value = evaluator.value(subject)
    tests = [elementwise(OPERATORS["="], value, evaluator.value(case)) for case in nodes[:-1:2]]
    return _first_that_holds(evaluator, tests, nodes[1::2] + nodes[-1:] * (len(nodes) % 2))


def _catching(caught: Callable[[CellValue], bool]) -> FunctionEvaluator:
    def catch(evaluator: Evaluator, call: Call) -> Operand:
        attempt, fallback = arguments(call, 2, 2)
        value = evaluator.value(attempt)
        if not any(caught(cell) for row in as_grid(value) for cell in row):
            return value
        return elementwise(lambda cell, other: other if caught(cell) else cell, value, evaluator.value(fallback))

    return catch


def _let(evaluator: Evaluator, call: Call) -> Operand:
    *bindings, result = arguments(call, 3, 253)
    for name, value in zip(bindings[::2], bindings[1::2]):
        if not isinstance(name, Name):
            raise Uncalculable("gives LET a name that cannot be one")
        evaluator = replace(evaluator, variables={**evaluator.variables, name.name.upper(): evaluator.operand(value)})
    return evaluator.operand(result)


def _of_each_cell(test: Callable[[CellValue], CellValue]) -> FunctionEvaluator:
    return lambda evaluator, call: elementwise(test, evaluator.value(*arguments(call, 1, 1)))


def _n(evaluator: Evaluator, call: Call) -> Operand:
    operand = evaluator.operand(*arguments(call, 1, 1))
    value = evaluator.read(operand.part(0, 0) if isinstance(operand, Area) else operand)
    return elementwise(lambda cell: 0.0 if isinstance(cell, str) else to_number(cell), value)


def _is_error(cell: CellValue) -> bool:
    return isinstance(cell, CellError)


LOGIC: dict[str, FunctionEvaluator] = {
    "IF": _if,
    "IFS": _ifs,
    "SWITCH": _switch,
    "CHOOSE": _choose,
    "IFERROR": _catching(_is_error),
    "IFNA": _catching(lambda cell: cell == NA),
    "LET": _let,
    "N": _n,
    "NA": lambda *_: NA,
    "TRUE": lambda *_: True,
    "FALSE": lambda *_: False,
    "NOT": _of_each_cell(lambda cell: not to_truth(cell)),
    "VALUE": _of_each_cell(lambda cell: VALUE if isinstance(cell, bool) else to_number(cell)),
    "ISBLANK": _of_each_cell(lambda cell: cell is None),
    "ISNUMBER": _of_each_cell(lambda cell: isinstance(cell, float)),
    "ISTEXT": _of_each_cell(lambda cell: isinstance(cell, str)),
    "ISNONTEXT": _of_each_cell(lambda cell: not isinstance(cell, str)),
    "ISLOGICAL": _of_each_cell(lambda cell: isinstance(cell, bool)),
    "ISERROR": _of_each_cell(_is_error),
    "ISERR": _of_each_cell(lambda cell: _is_error(cell) and cell != NA),
    "ISNA": _of_each_cell(lambda cell: cell == NA),
}
