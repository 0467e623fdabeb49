"""The ranges that a formula may read, found from its text, for a formula that cannot be evaluated."""

from collections.abc import Iterator

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import Call, Name, Node, Operation, Reference, TableReference, Uncalculable, parse, walk
from xl_linreg.workbooks.calculating.evaluator import Evaluator
from xl_linreg.workbooks.reading.book import CellFormula, FormulaKind

_REACHING_BEYOND_ARGUMENTS = ("OFFSET", "INDIRECT", "ANCHORARRAY")


def precedents(evaluator: Evaluator, formula: CellFormula) -> Iterator[Area]:
    """Raises Uncalculable if they cannot be known, or if the formula reaches one of our functions through a name."""
    if formula.kind is FormulaKind.DATA_TABLE:  # its formulas and trial values lie along its top and left edges
        yield formula.extent._replace(top=max(formula.extent.top - 1, 1), left=max(formula.extent.left - 1, 1))
    else:
        yield from _within(evaluator.over_arrays(), parse(formula.source))


def _within(evaluator: Evaluator, tree: Node) -> Iterator[Area]:
    for node in walk(tree):
        if isinstance(node, Call) and evaluator.state.book.our_functions.named(node.owner, node.name):
            raise Uncalculable("uses one of our functions")
        if isinstance(node, Reference):
            yield from _referred_to(evaluator, node)
        elif isinstance(node, Name | Call) and not _is_elsewhere(node.owner):
            yield from _through_name(evaluator, node)
        if _works_out_a_range(node) and isinstance(area := evaluator.operand(node), Area):
            yield area


def _referred_to(evaluator: Evaluator, node: Reference) -> Iterator[Area]:
    """Jan:Dec!B2 is taken for B2 of every sheet."""
    if not _is_elsewhere(node.owner):
        for owner in evaluator.state.book.sheets if ":" in node.owner else [node.owner]:
            if isinstance(area := evaluator.operand(Reference(owner, node.first, node.last)), Area):
                yield area


def _through_name(evaluator: Evaluator, node: Name | Call) -> Iterator[Area]:
    """A call may be to a name too, if the name holds a LAMBDA."""
    name = Name(node.owner, node.name)
    if definition := evaluator.definition(name):
        yield from _within(*definition)
    elif table := evaluator.state.book.tables.get(node.name.upper()):
        yield table.area


def _works_out_a_range(node: Node) -> bool:
    if isinstance(node, TableReference):
        return not _is_elsewhere(node.owner)
    if isinstance(node, Operation):
        return node.symbol == ":"
    return isinstance(node, Call) and node.name in _REACHING_BEYOND_ARGUMENTS


def _is_elsewhere(owner: str) -> bool:
    """This run changes nothing in another workbook, nor in a sheet that was deleted. [0] is the workbook itself."""
    return owner.upper() == "#REF" or (owner != "[0]" and ("[" in owner or "\\" in owner))
