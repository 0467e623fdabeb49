"""Implicit intersection: where a formula that is not an array formula takes a single cell of a range.

Typed with a plain Enter in row 2, `=RSQUARED(IF(C2:C13="N", B2:B13), A2:A13)` tests C2 alone. If that holds "N", our
function is given all of B2:B13, and nothing in the values shows that a filter was meant. Only the formula does.
Calc works this way, and so does Excel 2016 or 2019, and any Excel with a formula that a program wrote.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..a1.row_by_row import CELL_BY_CELL
from ..a1.syntax import Call, Constant, Node, Operation, Reference, TableReference, children, walk
from .expressions import is_arithmetic, is_one_of, padded

# These take a range whole, but do not make an array formula of a calculation inside them.
AGGREGATES = frozenset({"AVERAGE", "COUNT", "MAX", "MEDIAN", "MIN", "SUM"})
_ONE_ROW_OF_A_TABLE = re.compile(r"\[(@|#This Row|#Headers\](?!, *\[#Data)|#Totals)", re.IGNORECASE)


def refusal(application: str, formula: str) -> str:
    return (
        f"{formula} calculates with a range, and {application} would use only one cell of it. "
        "Enter that formula with Ctrl+Shift+Enter."
    )


def intersected(node: Node, as_array: bool = False, wants_one_cell: bool = False) -> Iterator[Node]:
    """What an ordinary formula cuts down to one cell: each reference and name, and each call that `gives_a_range`.

    `as_array` is for an argument that is known to have been calculated as an array. Even then, IF, IFERROR and IFNA
    test a single cell.
    """
    if wants_one_cell and (gives_a_range(node) or not isinstance(node, (Call, Constant, Operation))):
        yield node
    name = node.name if isinstance(node, Call) else ""
    for position, child in enumerate(children(node)):
        if name in ("IFERROR", "IFNA") or (name == "IF" and position == 0):
            yield from intersected(child, False, True)
        elif name in ("", "IF"):  # the branches of an IF pass a range on whole
            yield from intersected(child, as_array, wants_one_cell or (is_arithmetic(node) and not as_array))
        elif name in CELL_BY_CELL or name in AGGREGATES:
            yield from intersected(child, as_array, name in CELL_BY_CELL and not as_array)


def is_range(node: Node) -> bool:
    """Whether it is several cells, as far as its text shows."""
    if isinstance(node, TableReference):
        return not _ONE_ROW_OF_A_TABLE.search(node.text)
    return not node.area("").is_cell if isinstance(node, Reference) else gives_a_range(node)


def gives_a_range(node: Node) -> bool:
    """`INDEX(Data, 0, 3)`, `OFFSET(C2, 0, 0, n)`, `INDIRECT("C2:C" & n)`, `C2:INDEX(C:C, n)` and `C2#` do."""
    if not isinstance(node, Call):
        return isinstance(node, Operation) and node.symbol == ":"
    first, down, _, height = padded(node, 4)
    if node.name == "INDEX":
        return len(node.arguments) > 2 and is_one_of(down, None, 0)
    if node.name == "OFFSET":
        return not is_one_of(height, None, 1)
    if node.name == "INDIRECT":
        return any(isinstance(part, Constant) and ":" in str(part.value) for part in walk(first))
    return node.name == "ANCHORARRAY"
