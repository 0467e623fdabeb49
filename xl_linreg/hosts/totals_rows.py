"""Following a Table's totals row into an argument that is calculated, and so arrives with no address.

With a totals row in row 14, `LINFIT(LN(B2:B14), LN(A2:A14))` is given two arrays whose last cells are no data. Only the
formula shows that. LN keeps each row in its place, so the last row of each array can be blanked. After FILTER or SORT
there is no telling where the totals row went, and the call must be refused.
"""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Optional

from ..a1.row_by_row import KEEPING_ROWS, SUMMARISING
from ..a1.syntax import Call, Constant, Name, Node, Operation, Reference, TableReference, children, walk
from .expressions import is_one_of, name_key, padded, read

# What these make of a range has no row for each of its rows.
_SUMMARIES = SUMMARISING | {"AND", "COLUMNS", "OR", "ROWS", "SINGLE"}
_LOOKUPS = frozenset({"HLOOKUP", "LOOKUP", "MATCH", "VLOOKUP", "XLOOKUP", "XMATCH"})
_ROW_LISTS = frozenset({"ROW", "SEQUENCE", "TRANSPOSE"})
_HEADINGS_ALONE = re.compile(r"#Headers\](?!, *\[#Data)", re.IGNORECASE)

TotalsIn = Callable[[Optional[Node], bool], Iterable[int]]  # noqa: UP045
"""Gives the totals rows that a reference runs into, counted from its top. None stands for any range at all.

The flag says that the range may run on below the reference, as `B2:INDEX(B:B, n)` and `OFFSET(B2, 0, 0, n)` do.
"""


@dataclass(frozen=True)
class _Trace:
    """The totals rows that went into part of a formula, each counted from the top of its own range."""

    rows: frozenset[int] = frozenset()
    in_place: bool = True

    def __or__(self, other: _Trace) -> _Trace:
        return _Trace(self.rows | other.rows, self.in_place and other.in_place)

    def moved(self) -> _Trace:
        return _Trace(self.rows, in_place=not self.rows)


def refusal(parameter: str) -> tuple[str, str]:
    return (
        f"{parameter} is calculated from a range that may cover a Table's totals row, which would be fitted as data.",
        "Name the Table's columns, as in Jobs[Cost], or end the range above the totals row.",
    )


def rows_to_blank(
    arguments: Sequence[Node], definitions: Mapping[str, Node], totals_in: TotalsIn
) -> list[frozenset[int] | None]:
    """For each argument, its rows that come from a totals row, counted from 0; or None if they cannot be found.

    `definitions` holds what the formula's names stand for, by the name in capitals.
    """
    found: list[frozenset[int] | None] = []
    for trace in map(_Tracer(definitions, totals_in).trace, arguments):
        # An argument must line up with y, so it has the totals row where y has it, whatever was done on the way.
        found.append(trace.rows if trace.in_place or found[:1] == [trace.rows] else None)
    return found


class _Tracer:
    def __init__(self, definitions: Mapping[str, Node], totals_in: TotalsIn) -> None:
        self._definitions, self._totals_in = definitions, totals_in
        self._by_name: dict[tuple[str, bool], _Trace] = {}

    def trace(self, node: Node, runs_on: bool = False) -> _Trace:
        if isinstance(node, Call):
            return self._call(node, runs_on)
        if isinstance(node, Name):
            return self._name(name_key(node), runs_on)
        if isinstance(node, (Reference, TableReference)):
            return _Trace(frozenset(self._totals_in(node, runs_on)))
        if isinstance(node, Operation) and node.symbol == ":":
            if isinstance(node.left, Call):  # INDEX(B:B, 2):INDEX(B:B, n)
                return self.trace(padded(node.left, 1)[0], runs_on=True).moved()
            return self.trace(node.left, runs_on=True)
        return self._all(children(node))

    def _all(self, nodes: Iterable[Node]) -> _Trace:
        return functools.reduce(operator.or_, map(self.trace, nodes), _Trace())

    def _name(self, name: str, runs_on: bool) -> _Trace:
        if (name, runs_on) not in self._by_name:
            self._by_name[name, runs_on] = _Trace()  # in case the name refers to itself
            if name in self._definitions:
                self._by_name[name, runs_on] = self.trace(self._definitions[name], runs_on)
        return self._by_name[name, runs_on]

    def _call(self, call: Call, runs_on: bool) -> _Trace:
        if call.name in _SUMMARIES or not call.arguments:
            return _Trace()
        if call.name in _LOOKUPS:
            # XLOOKUP("Cost", A1:D1, A2:D14) finds a whole column.
            sought, searched, returned = padded(call, 3)
            searched = self._definitions.get(name_key(searched), searched) if isinstance(searched, Name) else searched
            return self.trace(returned if call.name == "XLOOKUP" and _is_one_row(searched) else sought)
        if call.name == "LET":
            return self.trace(call.arguments[-1], runs_on)
        if call.name in ("IF", "CHOOSE", "IFS", "SWITCH"):
            return self._choice(call)
        if call.name in ("INDEX", "INDIRECT", "OFFSET"):
            return self._reference(call)
        found = self._all(call.arguments)
        return found if call.name in KEEPING_ROWS else found.moved()

    def _choice(self, call: Call) -> _Trace:
        """`IF(E1=1, North!B:B, South!B:B)` has the totals row of only one of its branches."""
        test, *others = call.arguments
        tested = self.trace(test)
        branches = [self.trace(branch) for branch in others if not _is_constant(branch)]
        found = functools.reduce(operator.or_, branches, tested)
        joins_columns = _lists_rows(test)  # CHOOSE({1,2}, A2:A14, C2:C14)
        is_certain = joins_columns or all(branch.rows | tested.rows == found.rows for branch in branches)
        return found if is_certain else found.moved()

    def _reference(self, call: Call) -> _Trace:
        first, down, across, height = padded(call, 4)
        if call.name == "INDIRECT":
            if isinstance(first, Constant) and isinstance(first.value, str):
                return self.trace(read(first.value))
            return _Trace(frozenset(self._totals_in(None, False))).moved()
        if call.name == "OFFSET":
            found = self.trace(first, runs_on=not is_one_of(height, None, 1))
            return found if is_one_of(down, None, 0) and is_one_of(across, None, 0) else found.moved()
        if is_one_of(down, None, 0):  # a whole column of the range
            return self.trace(first)
        return self.trace(first).moved() if _lists_rows(down) else _Trace()


def _is_one_row(node: Node) -> bool:
    if isinstance(node, TableReference):
        return bool(_HEADINGS_ALONE.search(node.text))
    if isinstance(node, Reference):
        return node.area("").height == 1 and node.last is not node.first
    return isinstance(node, Operation) and any(map(_is_one_row, children(node)))


def _is_constant(node: Node) -> bool:
    """As -1, NA() and FALSE() are."""
    return all(
        isinstance(part, (Constant, Operation)) or (isinstance(part, Call) and not part.arguments)
        for part in walk(node)
    )


def _lists_rows(node: Node) -> bool:
    if isinstance(node, Constant):
        return isinstance(node.value, list)
    return node.name in _ROW_LISTS if isinstance(node, Call) else any(map(_lists_rows, children(node)))
