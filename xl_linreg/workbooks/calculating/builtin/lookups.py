"""MATCH and the LOOKUP family. formualizer's own let the text "5" match the number 5, which Excel never does."""

import re
from bisect import bisect_right
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, cast

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import OMITTED, Call, Node, Uncalculable
from xl_linreg.errors import NA, REF, VALUE, CellError
from xl_linreg.workbooks.calculating.builtin.ranges import range_or_array, top_left
from xl_linreg.workbooks.calculating.evaluator import Evaluator, FunctionEvaluator, Operand, arguments, part, shape
from xl_linreg.workbooks.formulas.values import (
    CellGrid,
    CellValue,
    FormulaError,
    Value,
    as_grid,
    check_collation,
    elementwise,
    first_cell,
    order_key,
    to_number,
    to_truth,
)

Key = tuple[int, Any]


class _Line:
    """One row or column to search. Each search returns a position counted from 0, or fails with #N/A."""

    def __init__(self, grid: CellGrid) -> None:
        cells = (cell for row in grid for cell in row)
        self.entries = [
            (order_key(cell), position) for position, cell in enumerate(cells) if isinstance(cell, float | str | bool)
        ]

    @cached_property
    def first_positions(self) -> dict[Key, int]:
        return dict(reversed(self.entries))

    @cached_property
    def backwards(self) -> "_Line":
        line = _Line([])
        line.entries = self.entries[::-1]
        return line

    def exact(self, wanted: Key) -> int:
        return _found(self.first_positions.get(wanted))

    def like(self, wanted: Key) -> int:
        if not isinstance(wanted[1], str) or not re.search(r"[*?~]", wanted[1]):
            return self.exact(wanted)
        pattern = wildcard_pattern(wanted[1])
        matches = (at for (kind, text), at in self.entries if kind == wanted[0] and fnmatchcase(text, pattern))
        return _found(next(matches, None))

    def at_most(self, wanted: Key, descending: bool = False) -> int:
        """Excel's binary search. In a list that is out of order, its answer depends on the steps that it takes."""
        entries = [entry for entry in self.entries if entry[0][0] == wanted[0]]
        check_collation(wanted[1], *(key[1] for key, _ in entries))
        beyond = [key < wanted if descending else key > wanted for key, _ in entries]
        if beyond != sorted(beyond):
            raise Uncalculable("looks for a near match in a list that is not sorted")
        count = bisect_right(beyond, False)
        return _found(entries[count - 1][1] if count else None)

    def nearest(self, wanted: Key, larger: bool) -> int:
        """Where no number is larger, the next larger entry is a text, and after the texts come FALSE and TRUE."""
        keys = [key for key in self.first_positions if (key >= wanted if larger else key <= wanted)]
        found = (min if larger else max)(keys, default=wanted)
        if isinstance(wanted[1], str) or isinstance(found[1], str):
            check_collation(wanted[1], *(key[1] for key in self.first_positions))
        return self.exact(found)


def wildcard_pattern(text: str) -> str:
    """Excel's `*`, `?` and `~` as fnmatch spells them. A `~` before any other character is dropped."""
    return re.sub(r"~([*?~])|(\[)|~", lambda match: "" if match[0] == "~" else f"[{match[1] or match[2]}]", text)


def _found(position: int | None) -> int:
    if position is None:
        raise FormulaError(NA)
    return position


def _line(evaluator: Evaluator, operand: Operand) -> _Line:
    if min(shape(operand)) > 1:
        raise FormulaError(NA)
    if not isinstance(operand, Area):
        return _Line(as_grid(operand))
    evaluator.state.require(operand)
    return cast(_Line, evaluator.state.derived(_Line, evaluator.state.in_use(operand)))


def _key(cell: CellValue) -> Key:
    if cell is None or isinstance(cell, CellError):
        raise FormulaError(cell or NA)
    return order_key(cell)


def _match(evaluator: Evaluator, call: Call) -> Operand:
    wanted, where, *mode = arguments(call, 2, 3)
    line = _line(evaluator, range_or_array(evaluator, where))
    order = to_number(evaluator.one(mode[0])) if mode else 1
    search: Callable[[Key], int] = (lambda key: line.at_most(key, order < 0)) if order else line.like
    return elementwise(lambda cell: search(_key(cell)) + 1.0, evaluator.value(wanted))


def _table_lookup(evaluator: Evaluator, call: Call) -> Operand:
    wanted, where, index, *near = arguments(call, 3, 4)
    table, down = range_or_array(evaluator, where), call.name == "VLOOKUP"
    height, width = shape(table)
    line = _line(evaluator, part(table, 0, 0, *((height, 1) if down else (1, width))))
    search = line.at_most if not near or to_truth(evaluator.one(near[0])) else line.like

    def look_up(cell: CellValue, number: CellValue) -> CellValue:
        key, offset = _key(cell), int(to_number(number)) - 1
        if not 0 <= offset < (width if down else height):
            return VALUE if offset < 0 else REF
        return top_left(evaluator, part(table, *((search(key), offset) if down else (offset, search(key))), 1, 1))

    return elementwise(look_up, evaluator.value(wanted), evaluator.value(index))


def _lookup(evaluator: Evaluator, call: Call) -> Operand:
    wanted, where, *rest = arguments(call, 2, 3)
    keys = range_or_array(evaluator, where)
    answers = range_or_array(evaluator, rest[0]) if rest else keys
    if min(shape(keys)) > 1 or shape(answers) != shape(keys):
        raise Uncalculable("gives LOOKUP ranges that are not two like rows or columns")
    line, down = _line(evaluator, keys), shape(keys)[1] == 1
    return elementwise(
        lambda cell: top_left(evaluator, _slice(answers, line.at_most(_key(cell)), down)), evaluator.value(wanted)
    )


def _slice(operand: Operand, position: int, down: bool) -> Operand:
    height, width = shape(operand)
    return part(operand, position, 0, 1, width) if down else part(operand, 0, position, height, 1)


def _modern_search(evaluator: Evaluator, keys: Operand, wanted: Value, modes: list[Node]) -> Value:
    """The positions, from 1, that XMATCH gives and XLOOKUP uses."""
    mode, direction = [*(to_number(evaluator.one(node)) for node in modes), 0, 0][:2]
    if min(shape(keys)) > 1:
        raise FormulaError(VALUE)
    if mode not in (-1, 0, 1, 2) or direction not in (-1, 0, 1) or any(None in row for row in as_grid(wanted)):
        raise Uncalculable("searches by halves, by pattern or for a blank")
    line = _line(evaluator, keys).backwards if direction == -1 else _line(evaluator, keys)
    search: Callable[[Key], int] = {0.0: line.exact, 2.0: line.like}.get(mode, lambda key: line.nearest(key, mode > 0))
    return elementwise(lambda cell: search(_key(cell)) + 1.0, wanted)


def _xmatch(evaluator: Evaluator, call: Call) -> Operand:
    wanted, where, *modes = arguments(call, 2, 4)
    return _modern_search(evaluator, range_or_array(evaluator, where), evaluator.value(wanted), modes)


def _xlookup(evaluator: Evaluator, call: Call) -> Operand:
    wanted_node, where, results, *rest = arguments(call, 3, 6)
    wanted = evaluator.value(wanted_node)
    keys, answers = range_or_array(evaluator, where), range_or_array(evaluator, results)
    down = shape(keys)[1] == 1
    if shape(keys)[not down] != shape(answers)[not down]:
        return VALUE

    def answer(cell: CellValue, position: CellValue) -> Operand:
        if position == NA and cell != NA and rest and rest[0] is not OMITTED:
            return evaluator.operand(rest[0])
        return _slice(answers, int(to_number(position)) - 1, down)

    positions = _modern_search(evaluator, keys, wanted, rest[1:])
    if isinstance(positions, list):
        return elementwise(lambda cell, position: top_left(evaluator, answer(cell, position)), wanted, positions)
    return answer(first_cell(wanted), first_cell(positions))


LOOKUPS: dict[str, FunctionEvaluator] = {
    "MATCH": _match,
    "VLOOKUP": _table_lookup,
    "HLOOKUP": _table_lookup,
    "LOOKUP": _lookup,
    "XMATCH": _xmatch,
    "XLOOKUP": _xlookup,
}
