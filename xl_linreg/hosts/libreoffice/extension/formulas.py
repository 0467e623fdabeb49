"""Formulas as Calc's programming interface spells them, and those that can yield FALSE."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ....a1.addresses import Area
from ....a1.syntax import Call, Node, Operation, Reference, children
from ...expressions import is_one_of

_QUOTED = r"'(?:[^']|'')*'"
_SHEET = rf"{_QUOTED}|\w+"
_CORNER = r"\$?[A-Z]{1,3}\$?\d+|\$?[A-Z]{1,3}|\$?\d+"
_CALCS_OWN = re.compile(
    rf"""
      (?P<kept>"[^"]*"|\[(?:'.|[^]['])*\]|\#[A-Z/0]+!)
    | (?P<file>{_QUOTED}\#)?(?<![\w.])\$?(?P<sheet>{_SHEET})\.(?=(?:{_CORNER}):|\$?[A-Z]{{1,3}}\$?\d+(?![\w.(]))
      (?:(?P<first>{_CORNER}):\$?(?P<last_sheet>{_SHEET})\.)?
    | (?P<service>\b(?:ORG|COM)\.(?:\w+\.)*?(?:MICROSOFT|FUNCTIONS)\.)
    | (?P<symbol>[;|~!])
    """,
    re.VERBOSE,
)
_SYMBOLS = {";": ",", "|": ";", "~": ",", "!": " "}


def as_in_excel(formula: str) -> str:
    """With Excel's separators, with `Jobs!B2` for `$Jobs.B2`, and without the services' names before functions."""

    def respelled(found: re.Match[str]) -> str:
        if not found["sheet"]:
            return found["kept"] or _SYMBOLS.get(found["symbol"], "")
        is_one_sheet = not found["file"] and found["last_sheet"] in (None, found["sheet"])
        return f"{found['sheet'] if is_one_sheet else '[1]'}!{found['first'] + ':' if found['first'] else ''}"

    return _CALCS_OWN.sub(respelled, formula)


def area_of(sheet: str, address: Any) -> Area:
    """From UNO's CellRangeAddress, which counts from 0."""
    return Area(sheet, address.StartRow + 1, address.StartColumn + 1, address.EndRow + 1, address.EndColumn + 1)


def can_be_false(node: Node) -> bool:
    """Whether this is FALSE, or an IF that yields FALSE on one of its paths."""
    if not isinstance(node, Call):
        return False
    if node.name == "IF":
        return len(node.arguments) < 3 or any(map(can_be_false, node.arguments[1:]))
    return node.name == "FALSE" or (node.name in ("IFERROR", "IFNA") and any(map(can_be_false, node.arguments)))


def guarded_calls(name: str, node: Node, filled: tuple[Node, ...] = ()) -> Iterator[tuple[Call, tuple[Node, ...]]]:
    """Each call of a function, with the references that an IF around it has shown not to be blank."""
    if isinstance(node, Call) and node.name == name:
        yield node, filled
    for position, child in enumerate(children(node)):
        shown = _shown_filled(node.arguments[0], position) if isinstance(node, Call) and node.name == "IF" else ()
        yield from guarded_calls(name, child, filled + shown)


def _shown_filled(test: Node, branch: int) -> tuple[Node, ...]:
    comparison, function = {1: ("<>", "ISNUMBER"), 2: ("=", "ISBLANK")}.get(branch, ("?", "?"))
    compares = isinstance(test, Operation) and test.symbol == comparison and is_one_of(test.right, "")
    tested = children(test)[:1] if compares or (isinstance(test, Call) and test.name == function) else ()
    return tuple(node for node in tested if isinstance(node, Reference))
