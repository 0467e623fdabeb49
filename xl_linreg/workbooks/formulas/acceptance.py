"""Whether Excel would accept a formula. One that it would not makes it offer to repair the whole file."""

from functools import lru_cache

from xl_linreg.a1.syntax import Call, Constant, Node, Uncalculable, children, parse
from xl_linreg.a1.tokens import tokenize
from xl_linreg.workbooks.formulas.values import as_grid

LONGEST_FORMULA = 8191
_LONGEST_QUOTED_TEXT = _MOST_ARGUMENTS = 255
_DEEPEST_CALL = 64
_RANGE_ARGUMENTS = {
    **dict.fromkeys(("COUNTIF", "COUNTIFS", "SUMIF", "AVERAGEIF"), range(0, _MOST_ARGUMENTS, 2)),
    **dict.fromkeys(("SUMIFS", "AVERAGEIFS", "MINIFS", "MAXIFS"), (0, *range(1, _MOST_ARGUMENTS, 2))),
    **dict.fromkeys(("OFFSET", "ROW", "COLUMN", "COUNTBLANK"), (0,)),
    **dict.fromkeys(("RANK", "RANK.EQ", "RANK.AVG"), (1,)),
    "SUBTOTAL": range(1, _MOST_ARGUMENTS),
}
"""The places in a call where a constant cannot stand, though a call to an add-in can."""


@lru_cache(maxsize=1024)
def excel_accepts(formula: str) -> bool:
    try:
        return len(formula) <= LONGEST_FORMULA and _within_limits(parse(formula))
    except Uncalculable:
        return False


def has_array_constant(formula: str) -> bool:
    """A cell or a name may hold one, but a formatting or validation rule may not."""
    return any(token.text == "{" for token in tokenize(formula))


def _within_limits(tree: Node) -> bool:
    waiting = [(tree, 0)]
    while waiting:
        node, calls_around = waiting.pop()
        if isinstance(node, Constant):
            if any(
                isinstance(cell, str) and len(cell) > _LONGEST_QUOTED_TEXT
                for row in as_grid(node.value)
                for cell in row
            ):
                return False
        elif isinstance(node, Call):
            calls_around += 1
            if calls_around > _DEEPEST_CALL or len(node.arguments) > _MOST_ARGUMENTS or _lacks_a_range(node):
                return False
        waiting += [(child, calls_around) for child in children(node)]
    return True


def _lacks_a_range(call: Call) -> bool:
    places = _RANGE_ARGUMENTS.get(call.name, ())
    return any(place in places and isinstance(node, Constant) for place, node in enumerate(call.arguments))
