"""Finding the calls in a formula as a live application shows it.

This file, `intersection.py`, `totals_rows.py`, `a1/` and `errors.py` are copied into the Calc extension, so they
import only the standard library and each other, and run on Python 3.9.
"""

from __future__ import annotations

import re

from ..a1.syntax import OMITTED, Call, Constant, Name, Node, Operation, Uncalculable, parse, walk

UNREADABLE = Name("", "")
_TRIMMING_COLON = re.compile(r"""("[^"]*"|'[^']*')|\.?:\.?""")  # B:.B is B:B without its blank end


def read(formula: str) -> Node:
    """The tree of `=...`, of an array formula's `{=...}`, or of a name's definition."""
    text = formula[2:-1] if formula.startswith("{=") else formula.removeprefix("=")
    if ".:" in text or ":." in text:
        text = _TRIMMING_COLON.sub(lambda found: found[1] or ":", text)
    try:
        return parse(text, keeps_plus=True)  # outside an array formula, even +A:A may be cut to one cell
    except Uncalculable:
        return UNREADABLE


def without_plus(node: Node) -> Node:
    return without_plus(node.arguments[0]) if isinstance(node, Call) and node.name == "+" else node


def calls(name: str, tree: Node) -> list[Call]:
    return [node for node in walk(tree) if isinstance(node, Call) and node.name == name]


def padded(call: Call, count: int) -> tuple[Node, ...]:
    """Its first `count` arguments, whether or not they were written."""
    return (call.arguments + (OMITTED,) * count)[:count]


def is_one_of(node: Node, *values: object) -> bool:
    """Whether it is a constant with one of these values. An omitted argument is None."""
    return isinstance(node, Constant) and node.value in values


def is_arithmetic(node: Node) -> bool:
    """An operator on values, unlike those that join ranges."""
    return isinstance(node, Operation) and node.symbol not in ":, "


def name_key(name: Name) -> str:
    return f"{name.owner}!{name.name}".removeprefix("!").upper()


def let_variables(tree: Node) -> dict[str, Node]:
    """What each variable of every LET stands for, by its name in capitals."""
    pairs = (pair for call in calls("LET", tree) for pair in zip(call.arguments[:-1:2], call.arguments[1::2]))
    return {name_key(name): value for name, value in pairs if isinstance(name, Name)}
