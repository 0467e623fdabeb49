"""Taking our functions out of a formula."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.row_by_row import inputs_in_place
from xl_linreg.a1.syntax import (
    Call,
    Constant,
    Name,
    Node,
    Operation,
    Reference,
    TableReference,
    Uncalculable,
    calls_in,
    children,
    parse,
    walk,
)
from xl_linreg.a1.tokens import copied
from xl_linreg.errors import NA
from xl_linreg.workbooks.calculating.builtin.signatures import SPILLING
from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.calculating.evaluator import Evaluator, Operand, shape
from xl_linreg.workbooks.calculating.our_calls import OurCall
from xl_linreg.workbooks.formulas.acceptance import excel_accepts
from xl_linreg.workbooks.formulas.spelling import literal
from xl_linreg.workbooks.formulas.values import as_grid, blanks_as_zeros, stretched
from xl_linreg.workbooks.reading.book import CellFormula, FormulaKind
from xl_linreg.workbooks.reading.package import encode_text
from xl_linreg.workbooks.sharing.predictions import (
    CASE_PARAMETERS,
    Addresses,
    Predictions,
    addresses_of,
    agree,
    as_formulas,
)
from xl_linreg.workbooks.storing.results import NewText, Replacement

_MOST_CHOICES = 254
_MOST_SETTINGS = 40


class Treatment(IntEnum):
    """What became of a formula. One with several calls is told by the most cautious fate among them."""

    FROZEN = 0
    LIVE = 1
    LIVE_AND_GUARDED = 2
    GUARDED = 3
    FROZEN_PREDICTION = 4


def _treatment(predictions: Predictions) -> Treatment:
    if predictions.live:
        return Treatment.LIVE_AND_GUARDED if predictions.guarded else Treatment.LIVE
    return Treatment.GUARDED if predictions.guarded else Treatment.FROZEN_PREDICTION


def splice(
    source: str, shift: tuple[int, int], new_text: Callable[[Call], str | None], span: tuple[int, int] | None = None
) -> str:
    """The formula, or a span of it, copied by `shift`. Each outermost call that has a new text is swapped for it."""
    pieces, (done, end) = [], span or (0, len(source))
    for call in calls_in(source):
        if done <= call.start and call.end <= end and (text := new_text(call)) is not None:
            pieces += [copied(source[done : call.start], *shift), text]
            done = call.end
    return "".join([*pieces, copied(source[done:end], *shift)])


@dataclass
class Freezer:
    """Works on one formula, which may be a cell's, a name's or a rule's."""

    calculation: Calculation
    cell: Area
    source: str
    shift: tuple[int, int]
    calls: dict[Call, OurCall]
    in_cell: bool = True
    treatment: Treatment = Treatment.FROZEN
    needs_arrays: bool = False

    def text(self, span: tuple[int, int] | None = None) -> str:
        return splice(self.source, self.shift, self._stand_in, span)

    def predictions(self, node: Call) -> list[list[str | None]]:
        """A formula, or None, for each cell of the result of a call that has cases. Empty if it can only be frozen."""
        call = self.calls[node]
        places = {name: call.place(name) for name in CASE_PARAMETERS[call.function]}
        addresses = {
            name: self._cells_of(node, place, call.operands[place])
            for name, place in places.items()
            if place < len(call.arguments) and not isinstance(node.arguments[place], Constant)
        }
        if not addresses or not all(addresses.values()):
            self.treatment = max(self.treatment, Treatment.FROZEN_PREDICTION if addresses else Treatment.FROZEN)
            return []
        predictions = as_formulas(self.evaluator(), call, addresses, self._settings(node), self.in_cell)
        self.treatment = max(self.treatment, _treatment(predictions))
        return predictions.formulas

    def evaluator(self) -> Evaluator:
        return self.calculation.evaluator(self.cell, self.calls)

    def is_ours(self, node: Node) -> bool:
        return isinstance(node, Call) and self.calculation.book.our_functions.named(node.owner, node.name) is not None

    def _cells_of(self, call: Call, index: int, operand: Operand) -> Addresses:
        """How a formula can refer to each cell of a call's argument, or nothing if there is no way."""
        node = call.arguments[index]
        if isinstance(node, Call | Operation) and shape(operand) == (1, 1):
            self.needs_arrays |= self._works_on_arrays(node)
            return [[f"({self.text(call.argument_spans[index]).strip()})"]]
        if isinstance(operand, Area):
            return addresses_of(operand, self.cell, self.in_cell)
        if isinstance(node, Constant):
            return [[literal([[cell]]) for cell in row] for row in as_grid(operand)]
        if not (isinstance(node, Call) and (joined := _joined_arguments(node))):
            if not _reads_cells(self, node) or any(isinstance(each, Call) for each in inputs_in_place(node)):
                return []  # SEQUENCE(12) cannot change, and FILTER() may grow beyond the cells that are written
            self.needs_arrays = True
            array, (height, width) = self.text(call.argument_spans[index]).strip(), shape(operand)
            return [[f"INDEX({array},{row + 1},{column + 1})" for column in range(width)] for row in range(height)]
        evaluator = replace(self.evaluator(), shift=self.shift, for_us=True)
        try:
            blocks = [self._cells_of(node, place, evaluator.operand(node.arguments[place])) for place in joined]
        except Uncalculable:  # a name of LET's means nothing outside its formula
            return []
        if node.name == "VSTACK":
            cells = [row for block in blocks for row in block]
        else:
            cells = [[cell for row in rows for cell in row] for rows in zip(*blocks)]
        return cells if [len(row) for row in cells] == [len(row) for row in as_grid(operand)] else []

    def _works_on_arrays(self, node: Node) -> bool:
        """As AVERAGE(IF(Type="A",Hours)) does, which would take one row of each range in an ordinary formula."""
        evaluator = replace(self.evaluator(), shift=self.shift)
        with suppress(Uncalculable):
            evaluator.operand(node)
        spills = any(isinstance(part, Call) and part.name in SPILLING for part in walk(node))
        return spills or bool(evaluator.whole_ranges)

    def _settings(self, node: Call) -> list[Area]:
        """The cells that a call's options come from, such as a confidence level."""
        cells, options_at = [], self.calls[node].place("options")
        for part in (part for options in node.arguments[options_at : options_at + 1] for part in walk(options)):
            if isinstance(part, Reference | Name):
                with suppress(Uncalculable):
                    area = replace(self.evaluator(), shift=self.shift).operand(part)
                    if isinstance(area, Area) and area.height * area.width <= _MOST_SETTINGS:
                        self.calculation.state.require(area)
                        cells += [Area(area.sheet, *place, *place) for place in area.cells()]
        return cells

    def _stand_in(self, node: Call) -> str | None:
        if not self.is_ours(node):
            return None
        if node not in self.calls:  # it lies in a branch that is not taken today
            try:
                replace(self.evaluator(), shift=self.shift).operand(node)
            except Uncalculable:
                return str(NA)
        call = self.calls[node]
        if call.function not in CASE_PARAMETERS:
            return literal(call.reply.grid)
        formulas = [formula for row in self.predictions(node) for formula in row]
        values = (cell for row in call.reply.grid for cell in row)
        texts = [formula or literal([[value]]) for formula, value in zip(formulas, values)]
        if not any(formulas):
            return literal(call.reply.grid)
        if len(texts) == 1:
            return f"({texts[0]})"
        if len(texts) > _MOST_CHOICES:
            self.treatment = Treatment.FROZEN_PREDICTION
            return literal(call.reply.grid)
        # An array constant cannot hold formulas, but CHOOSE can make an array of them.
        self.needs_arrays = True
        height, width = shape(call.reply.grid)
        places = [[float(row * width + column + 1) for column in range(width)] for row in range(height)]
        return f"CHOOSE({literal(places)},{','.join(texts)})"


def _joined_arguments(call: Call) -> list[int]:
    """Which arguments a call puts together. CHOOSE({1,2},...) is HSTACK for an Excel that lacks it."""
    if call.name in ("HSTACK", "VSTACK"):
        return list(range(len(call.arguments)))
    places = list(range(1, len(call.arguments)))
    in_order = call.name == "CHOOSE" and isinstance(first := call.arguments[0], Constant) and first.value == [places]
    return places if in_order else []


def freeze(calculation: Calculation, formula: CellFormula) -> tuple[Replacement, Treatment]:
    result = calculation.results[formula]
    tree, (height, width) = parse(formula.source), shape(result.grid)
    values: list[list[str | None]] = [[None] * width] * height
    function = isinstance(tree, Call) and calculation.book.our_functions.named(tree.owner, tree.name)
    if function and function not in CASE_PARAMETERS:
        return values, Treatment.FROZEN
    freezer = Freezer(calculation, formula.cell, formula.source, formula.shift, calculation.calls_of(formula))
    if function and isinstance(tree, Call):
        for row, formulas in enumerate(freezer.predictions(tree)[:height]):
            values[row] = [*formulas, *values[row]][:width]
        if not freezer.needs_arrays:
            return values, freezer.treatment

    text = freezer.text()
    if freezer.treatment is Treatment.FROZEN and not _reads_cells(freezer, tree):
        return values, Treatment.FROZEN
    evaluator = freezer.evaluator()
    evaluator.arrays = result.spills or freezer.needs_arrays or formula.kind is FormulaKind.FIXED
    try:
        grid = blanks_as_zeros(evaluator.result(parse(text)))
        if excel_accepts(text) and agree(stretched(grid, height, width), result.grid):
            return NewText(text, freezer.needs_arrays), freezer.treatment
    except Uncalculable:
        pass
    return values, Treatment.FROZEN_PREDICTION


def _reads_cells(freezer: Freezer, node: Node) -> bool:
    """Whether the formula has inputs of its own, apart from what it passes to our functions."""
    if isinstance(node, Reference | Name | TableReference):
        return True
    if isinstance(node, Call) and node.name in ("TODAY", "NOW", "INDIRECT"):
        return True
    return not freezer.is_ours(node) and any(_reads_cells(freezer, child) for child in children(node))


def freeze_table_formulas(
    calculation: Calculation, replacements: Mapping[CellFormula, Replacement]
) -> dict[CellFormula, Replacement]:
    """Take our functions out of the formulas that a Table keeps for new rows and totals. Gives the totals' new ones.

    A total stays a formula even where it is frozen: Excel repairs a Table whose record and cell disagree.
    """
    book = calculation.book
    totals: dict[CellFormula, Replacement] = {}
    for part in book.table_parts:
        with book.package.editing(part) as root:
            area = book.tables[root.get("displayName", "").upper()].area
            for number, column in enumerate(root.iter("{*}tableColumn"), area.left):
                total = book.sheets[area.sheet].formulas.get((area.bottom, number))
                for record in [each for each in column if book.our_functions.used_in(each.text or "")]:
                    is_total = record.tag.endswith("totalsRowFormula")
                    if is_total and root.get("totalsRowCount") == "1" and total and total in replacements:
                        totals[total] = new = _as_formula(calculation, total, replacements[total])
                        record.text = encode_text(new.text)
                    else:
                        column.remove(record)
                        if is_total:  # of a totals row that is switched off
                            column.attrib.pop("totalsRowFunction", "")
    return totals


def _as_formula(calculation: Calculation, formula: CellFormula, replacement: Replacement) -> NewText:
    if isinstance(replacement, NewText):
        return replacement
    return NewText(replacement[0][0] or literal(calculation.results[formula].grid))
