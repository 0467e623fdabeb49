"""Evaluating one formula's tree: references, names, operators, and the way to each kind of function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from xl_linreg.a1.addresses import LAST_ROW, Area
from xl_linreg.a1.syntax import Call, Constant, Name, Node, Operation, Reference, Uncalculable, parse
from xl_linreg.errors import REF, VALUE, CellError
from xl_linreg.workbooks.calculating.state import CalculationState
from xl_linreg.workbooks.formulas.values import (
    IN_TOTALS_ROW,
    OPERATORS,
    CellGrid,
    CellValue,
    FormulaError,
    Value,
    as_grid,
    elementwise,
    first_cell,
    simplest,
    without_residue,
)

Operand = Value | Area
FunctionEvaluator = Callable[["Evaluator", Call], Operand]


@dataclass(slots=True)
class Evaluator:
    state: CalculationState
    call: FunctionEvaluator
    cell: Area
    shift: tuple[int, int] = (0, 0)
    arrays: bool = True
    """False in an ordinary formula, which takes one cell from a range wherever it expects one value."""
    for_us: bool = False
    """True inside an argument of one of our functions, where a blank must stay a blank."""
    variables: Mapping[str, Operand] = field(default_factory=dict)
    whole_ranges: list[Area] = field(default_factory=list)
    """The ranges that were used whole where an ordinary formula would have taken one cell."""

    def over_arrays(self) -> "Evaluator":
        return self if self.arrays else replace(self, arrays=True)

    def for_our_argument(self, whole_ranges: list[Area]) -> "Evaluator":
        return Evaluator(self.state, self.call, self.cell, self.shift, True, True, self.variables, whole_ranges)

    def operand(self, node: Node) -> Operand:
        """What a node stands for, leaving a reference as a reference."""
        try:
            if isinstance(node, Reference):
                return node.area(self._sheet(node.owner), self.shift)
            if isinstance(node, Constant):
                return node.value
            if isinstance(node, Operation):
                return self._operation(node)
            if isinstance(node, Call):
                return self.call(self, node)
            if isinstance(node, Name):
                return self._name(node)
            if node.owner:
                self._sheet(node.owner)
            return self._table(node.text)
        except FormulaError as failure:
            return failure.error

    def value(self, node: Node) -> Value:
        """A node's value in a place that expects one cell, or works cell by cell."""
        return self.read(self.operand(node))

    def result(self, tree: Node) -> Value:
        """The value of a whole formula."""
        if not (isinstance(tree, Operation) and tree.symbol in ("+", "-")):
            return self.value(tree)
        left, combine = self.value(tree.left), OPERATORS[tree.symbol]
        return elementwise(lambda one, other: without_residue(combine(one, other), one), left, self.value(tree.right))

    def read(self, operand: Operand) -> Value:
        if not isinstance(operand, Area):
            return operand
        if operand.is_cell:
            return self.state.cell(operand)
        if not self.arrays:
            return self.read(self.in_line(operand))
        self.whole_ranges.append(operand)
        return simplest(self.grid_for_us(operand) if self.for_us else self.state.grid(operand))

    def grid_for_us(self, area: Area) -> CellGrid:
        if area.bottom == LAST_ROW:  # cut on every sheet alike, so that lengths still agree
            self.state.require(area)
            area = area._replace(bottom=max(area.top, *self.state.last_rows.values()))
        return self.with_totals_marked(area)

    def with_totals_marked(self, area: Area) -> CellGrid:
        """The cells, with IN_TOTALS_ROW for each that lies in a Table's totals row."""
        grid = self.state.grid(area)
        for totals in filter(area.runs_into, self.state.book.totals_rows):
            grid = list(grid)
            for row in range(totals.top - area.top, min(totals.bottom, area.bottom) - area.top + 1):
                cells = enumerate(grid[row], area.left)
                grid[row] = [IN_TOTALS_ROW if totals.left <= column <= totals.right else cell for column, cell in cells]
        return grid

    def to_rearrange(self, operand: Operand) -> Operand:
        """For a function that moves cells about. A range stays a range unless a totals row must be followed."""
        if self.for_us and isinstance(operand, Area) and any(map(operand.runs_into, self.state.book.totals_rows)):
            return self.grid_for_us(operand)
        return operand

    def one(self, node: Node) -> CellValue:
        value = self.value(node)
        if isinstance(value, list):
            raise Uncalculable("gives several values to an argument that takes one")
        return first_cell(value)

    def grid(self, operand: Operand) -> CellGrid:
        return self.state.grid(operand) if isinstance(operand, Area) else as_grid(operand)

    def in_line(self, area: Area) -> Area | CellError:
        """Implicit intersection: the cell of `area` in the formula's own row or column."""
        row = area.top if area.height == 1 else self.cell.top
        column = area.left if area.width == 1 else self.cell.left
        found = Area(area.sheet, row, column, row, column)
        return found if found.overlaps(area) else VALUE

    def _sheet(self, owner: str) -> str:
        if not owner:
            return self.cell.sheet
        if sheet := self.state.book.sheet(owner):
            return sheet.name
        if owner.upper() == "#REF":
            raise FormulaError(REF)
        if "[" in owner or "\\" in owner:
            raise Uncalculable("refers to another workbook")
        raise Uncalculable(f"refers to {owner}, which is not one sheet of this workbook")

    def definition(self, node: Name) -> tuple["Evaluator", Node] | None:
        """What a defined name stands for, and the evaluator for that."""
        names, name = self.state.book.names, node.name.upper()
        scope = None if node.owner == "[0]" else self._sheet(node.owner)
        text = names.get((scope, name), names.get((None, name)))
        if text is None:
            return None
        # A name's relative references are stored as seen from A1.
        return replace(self, shift=(self.cell.top - 1, self.cell.left - 1), arrays=True, variables={}), parse(text)

    def _name(self, node: Name) -> Operand:
        book, name = self.state.book, node.name.upper()
        if not node.owner and name in self.variables:
            return self.variables[name]
        if definition := self.definition(node):
            evaluator, tree = definition
            return evaluator.operand(tree)
        if name in book.tables:
            return self._table(name)
        raise Uncalculable(f"uses the name {node.name}, which the workbook does not define")

    def _table(self, reference: str) -> Operand:
        tables, name = self.state.book.tables, reference.partition("[")[0]
        around = (table for table in tables.values() if table.area.overlaps(self.cell))
        if (table := tables.get(name.upper()) if name else next(around, None)) is None:
            raise Uncalculable(f"refers to {reference}, and the workbook has no such Table")
        return table.resolve(reference, self.cell.top)

    def _operation(self, node: Operation) -> Operand:
        if node.symbol in OPERATORS:
            return elementwise(OPERATORS[node.symbol], self.value(node.left), self.value(node.right))
        if node.symbol == ",":
            raise Uncalculable("joins separate ranges with a comma")
        one, other = self.operand(node.left), self.operand(node.right)
        if not (isinstance(one, Area) and isinstance(other, Area) and one.sheet == other.sheet):
            return next((end for end in (one, other) if isinstance(end, CellError)), VALUE)
        near, far = (min, max) if node.symbol == ":" else (max, min)
        starts = near(one.top, other.top), near(one.left, other.left)
        area = Area(one.sheet, *starts, far(one.bottom, other.bottom), far(one.right, other.right))
        return area if area.is_on_sheet else CellError("#NULL!")


def arguments(call: Call, fewest: int, most: int) -> tuple[Node, ...]:
    if not fewest <= len(call.arguments) <= most:
        raise Uncalculable(f"gives {call.name} the wrong number of arguments")
    return call.arguments


def shape(operand: Operand) -> tuple[int, int]:
    if isinstance(operand, Area):
        return operand.height, operand.width
    grid = as_grid(operand)
    return len(grid), len(grid[0])


def part(operand: Operand, down: int, across: int, height: int, width: int) -> Operand:
    """A rectangle out of a range or an array."""
    if isinstance(operand, Area):
        return operand.part(down, across, height, width)
    return simplest([row[across : across + width] for row in as_grid(operand)[down : down + height]])
