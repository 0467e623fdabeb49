"""Undoing, or refusing, what Calc does to arguments on their way to an add-in.

Calc hands over a blank cell and FALSE as 0, and outside an array formula it reduces `IF(Region="N"; Cost)` to the
test on one row. It says which workbook is calling, but not which cell. So every formula that could have made the call
is read, and a value is trusted only if it means the same in all of them. The same holds for a Table's totals row, which
is blanked only if each of those formulas has it in the same cells.
"""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import Any, NamedTuple, Optional

from ....a1.addresses import LAST_ROW, Area
from ....a1.row_by_row import inputs_in_place
from ....a1.syntax import OMITTED, Call, Constant, Node, Operation
from ... import intersection, totals_rows
from ...expressions import calls, is_arithmetic
from .caching import cached_method
from .formulas import can_be_false
from .workbook import Caller, Workbook, formula_can_be_false

# Functions whose 0 is a number, never a blank cell passed along.
_NUMERIC = frozenset("ABS AVERAGE COUNT INT LN MAX MEDIAN MIN MOD N ROUND SQRT SUM SUMIF SUMIFS VALUE".split())  # noqa: SIM905


_Cells = frozenset[tuple[int, int]]
_Source = tuple[Optional[Area], tuple[Area, ...], bool]  # noqa: UP045
"""An argument's address, or else those of the ranges that it is calculated from; and whether it is a constant."""


class RefusalError(Exception):
    """The arguments may not be what the formula meant. The text is the reason that a cell shows."""


class EntryError(RefusalError):
    """A refusal that entering the formula may end: the call can come from a formula that is not yet in its cell."""


class ZeroMeaning(enum.Enum):
    """What a single 0 stood for."""

    NUMBER = enum.auto()
    BLANK = enum.auto()
    FALSE = enum.auto()
    UNKNOWN = enum.auto()


_RESTORED = {ZeroMeaning.NUMBER: 0.0, ZeroMeaning.BLANK: ((None,),), ZeroMeaning.FALSE: False}


class DeclaredParameter(NamedTuple):
    """As the catalog declares it."""

    name: str
    role: str

    @property
    def reads_false_as_a_gap(self) -> bool:
        """Among numbers. A weight of FALSE leaves its row out, and so does the 0 that Calc makes of it."""
        return self.role != "settings" and self.name != "weights"


class Shape(NamedTuple):
    rows: int
    columns: int


class Ambiguities(NamedTuple):
    """What a call's arguments may have meant. It follows from their `_summary`, so filled-down formulas share it."""

    not_an_array: str | None
    zeros: dict[int, dict[ZeroMeaning, str]]
    """For each argument that is 0: its possible meanings, each with a place where it has that meaning."""
    false_cells: Sequence[tuple[int, str, Sequence[tuple[int, int]] | None]]
    """An argument, a place, and the cells of that argument which may be FALSE there; None if any may."""
    totals: dict[int, dict[_Cells | None, str]]
    """For each range: the sets of its cells that may be a Table's totals row, each with a place where it is so.

    None is for a calculation after which there is no telling where that row is.
    """
    ranges: dict[int, dict[_Source, set[str]]]
    """For each range: where it may come from, each with the sheets of those formulas."""


class IncomingCall(NamedTuple):
    """One call as Calc made it."""

    analyser: CallAnalyser
    function: str
    parameters: Sequence[DeclaredParameter]
    arguments: Sequence[Any]

    def ambiguities(self) -> Ambiguities:
        return self.analyser.ambiguities(self.function, tuple(self.parameters), tuple(map(_summary, self.arguments)))

    def as_meant(self) -> list[Any]:
        """The arguments, with totals rows blank and each single 0 as what it stood for. A doubt fails `check`."""
        meant = list(self.arguments)
        if 0 in meant:
            for position, meanings in self.ambiguities().zeros.items():
                meant[position] = _RESTORED[next(iter(meanings)) if _is_certain(meanings) else ZeroMeaning.BLANK]
        if self.analyser.workbook.totals_rows:
            for position, choices in self.ambiguities().totals.items():
                meant[position] = _blanked(meant[position], next(iter(choices)))
        return meant

    def origins(self) -> dict[int, tuple[str, str, str]]:
        """For `hosts/origins.py`: each range that is the same in every formula that could have made the call."""
        found, facts = {}, self.analyser.workbook.facts
        for position, choices in self.ambiguities().ranges.items():
            ((area, inputs, is_typed), (sheet, *other_sheets)), *others = choices.items()
            if not others:
                known = facts(area) if area else "".join(f"{each}\x1d{facts(each)}\x1d" for each in inputs)
                found[position] = "{}" if is_typed else str(area or ""), known, "" if other_sheets else sheet
        return found

    def check(self) -> None:
        """Raise RefusalError unless `as_meant` is sure to be what the formula says."""
        ambiguities = self.ambiguities()
        if ambiguities.not_an_array:
            raise EntryError(intersection.refusal("Calc", f"The formula in {ambiguities.not_an_array}"))
        first = self.arguments[0]
        along_rows = isinstance(first, tuple) and len(first) == 1 and len(first[0]) > 1
        for position, place, cells in ambiguities.false_cells:
            row = _row_with_false_among_numbers(self.arguments[position], cells, along_rows)
            if row is not None:
                raise RefusalError(
                    f"Row {row + 1} of {self.parameters[position].name} in {place} may be FALSE, which Calc passes on "
                    'as 0. Use "" to leave a row out, as in IF(test; Cost; "").'
                )
        for position, choices in ambiguities.totals.items():
            if None in choices:
                raise RefusalError(
                    " ".join(totals_rows.refusal(f"{self.parameters[position].name} in {choices[None]}"))
                )
            if len(choices) > 1:
                raise RefusalError(
                    f"{self.parameters[position].name} in {next(place for cells, place in choices.items() if cells)} "
                    "covers a Table's totals row, and Calc does not tell that formula from others like it. "
                    "End the range above the totals row."
                )
        for position, meanings in ambiguities.zeros.items():
            if not _is_certain(meanings):
                raise _doubt(self.parameters[position].name, meanings)


class CallAnalyser:
    """Matches a call to the formulas of one workbook that could have made it."""

    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook

    @cached_method
    def ambiguities(
        self, function: str, parameters: tuple[DeclaredParameter, ...], summaries: tuple[Any, ...]
    ) -> Ambiguities:
        zeros: dict[int, dict[ZeroMeaning, str]] = {
            position: {}
            for position, value in enumerate(summaries)
            if value == 0 and parameters[position].name != "weights"  # a single weight changes nothing
        }
        false_cells: dict[tuple[int, Area | None], str] = {}
        totals: dict[int, dict[_Cells | None, str]] = {}
        ranges: dict[int, dict[_Source, set[str]]] = {}
        for caller in self.workbook.callers(function):
            written = caller.arguments + (OMITTED,) * (len(summaries) - len(caller.arguments))
            if not all(self._could_give(caller, expression, value) for expression, value in zip(written, summaries)):
                continue
            cut_to_one_cell = (node for expression in written for node in intersection.intersected(expression))
            if not caller.is_array and any(map(intersection.is_range, cut_to_one_cell)):
                return Ambiguities(caller.place, {position: {} for position in zeros}, [], {}, {})
            meanings = {position: self._meaning_of_zero(caller, written[position]) for position in zeros}
            if None in meanings.values():
                continue
            for position, meaning in meanings.items():
                zeros[position].setdefault(meaning or ZeroMeaning.UNKNOWN, caller.place)
            totals_by_argument = self.workbook.rows_from_totals(caller, written)
            for position, (parameter, expression, value) in enumerate(zip(parameters, written, summaries)):
                if not isinstance(value, Shape):
                    continue
                area = self.workbook.area(caller, expression)
                inputs = (self.workbook.area(caller, node) for node in inputs_in_place(expression))
                source = (
                    area,
                    tuple(each for each in inputs if each and not each.is_cell),
                    isinstance(expression, Constant),
                )
                ranges.setdefault(position, {}).setdefault(source, set()).add(caller.sheet)
                in_totals = (
                    self.workbook.cells_in_totals_rows(area)
                    if area
                    else _whole_rows(totals_by_argument[position], value, parameter)
                )
                totals.setdefault(position, {}).setdefault(in_totals, caller.place)
                if parameter.reads_false_as_a_gap and (area or _spells_false(expression)):
                    false_cells.setdefault((position, area), caller.place)
        may_be_false = self.workbook.cells_that_may_be_false
        falses = [(at, place, area and may_be_false(area)) for (at, area), place in false_cells.items()]
        return Ambiguities(None, zeros, falses, totals, ranges)

    def _could_give(self, caller: Caller, expression: Node, summary: Any) -> bool:
        if expression is OMITTED or summary is None:
            return expression is OMITTED and summary is None
        area = self.workbook.area(caller, expression)
        if area:
            # A sheet can be given more than the usual number of rows, and then B:B is longer.
            rows, columns = summary if isinstance(summary, Shape) else (1, 1)
            return (area.height, area.width) == (min(rows, LAST_ROW), columns)
        constant = expression.value if isinstance(expression, Constant) else None
        return not isinstance(constant, (float, str)) or bool(_summary(constant) == summary)

    def _meaning_of_zero(self, caller: Caller, expression: Node) -> ZeroMeaning | None:
        """What 0 would mean as the value of this expression; None if it cannot be 0."""
        cell = self.workbook.area(caller, expression)
        if cell:
            entry = self.workbook.entry(cell)
            if not entry:
                return (
                    None if cell in [self.workbook.area(caller, each) for each in caller.filled] else ZeroMeaning.BLANK
                )
            if entry != "0" and not entry.startswith(("=", "{=")):
                return None
            if self.workbook.shows_true_or_false(cell):
                return ZeroMeaning.FALSE
            return ZeroMeaning.UNKNOWN if formula_can_be_false(entry) else ZeroMeaning.NUMBER
        if isinstance(expression, Operation) and expression.symbol == "&":
            return None
        if is_arithmetic(expression) or (isinstance(expression, Constant) and isinstance(expression.value, float)):
            return ZeroMeaning.NUMBER
        name = expression.name if isinstance(expression, Call) else ""
        others = ZeroMeaning.NUMBER if name in _NUMERIC else ZeroMeaning.UNKNOWN
        return {"FALSE": ZeroMeaning.FALSE, "TRUE": None}.get(name, others)


def _whole_rows(rows: frozenset[int] | None, shape: Shape, parameter: DeclaredParameter) -> _Cells | None:
    if rows is None:
        return None if parameter.role == "data" else frozenset()
    return frozenset((row, column) for row in rows if row < shape.rows for column in range(shape.columns))


def _blanked(rows: tuple[tuple[Any, ...], ...], cells: _Cells | None) -> tuple[tuple[Any, ...], ...]:
    if not cells:
        return rows
    changed = list(rows)
    for row, column in cells:
        changed[row] = (*changed[row][:column], "", *changed[row][column + 1 :])
    return tuple(changed)


def _summary(value: Any) -> Any:
    """A range's shape, a text, None if omitted, and of a number only whether it is 0."""
    if isinstance(value, tuple):
        return Shape(len(value), len(value[0]))
    return float(value != 0) if isinstance(value, float) else value


def _spells_false(expression: Node) -> bool:
    """In an array, an IF without its last part yields a blank. Only a FALSE that is written out becomes 0."""
    return bool(calls("FALSE", expression)) and can_be_false(expression)


def _row_with_false_among_numbers(rows: Any, cells: Sequence[tuple[int, int]] | None, along_rows: bool) -> int | None:
    """A variable that is all TRUE and FALSE is rightly read as 1 and 0."""
    if cells is None:
        cells = [(row, column) for row in range(len(rows)) for column in range(len(rows[0]))]
    flags = set()
    for row, column in cells:
        variable = row if along_rows else column
        if variable not in flags and rows[row][column] == 0:
            values = rows[row] if along_rows else (line[column] for line in rows)
            if any(isinstance(value, float) and value not in (0, 1) for value in values):
                return row
            flags.add(variable)
    return None


def _is_certain(meanings: dict[ZeroMeaning, str]) -> bool:
    return len(meanings) == 1 and ZeroMeaning.UNKNOWN not in meanings


def _doubt(parameter: str, meanings: dict[ZeroMeaning, str]) -> RefusalError:
    places = " and ".join(sorted(set(meanings.values()))) or "this formula"
    advice = 'Write "intercept=no" for FALSE' if parameter == "options" else "Write D2:D2 in place of a cell D2"
    return (RefusalError if meanings else EntryError)(
        f"Calc passes a blank cell, FALSE and 0 alike, so {parameter} in {places} could be any of them. "
        f"{advice}, and add +0 to a calculated number."
    )
