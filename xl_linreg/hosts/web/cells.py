"""A formula's arguments as an Office add-in gets them, to and from the cells that `xl_linreg.call` knows."""

import json
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from xl_linreg.a1.addresses import Area
from xl_linreg.errors import CellError, InputError
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts.calling_formula import CallingFormula, cannot_hold_blanks, input_ranges, with_constants
from xl_linreg.hosts.origins import origin_from
from xl_linreg.hosts.repeats import Received, RepeatedCalls

_RowParts = tuple[tuple[int, range], ...]
"""Rows of an argument, each with some of its columns. Both count from 0."""

_EVERY_COLUMN = range(16_384)
_RETURNABLE_ERRORS = ("#N/A", "#NUM!", "#DIV/0!", "#NULL!")
_SECONDS_WORTH_REPEATING = 0.5

_calls = RepeatedCalls()


def calculate(
    *ranges: str,
    name: str,
    addresses: list[str | None],
    totals: dict[str, str],
    doubtful: list[int],
    formula: str,
    date1904: bool,
    caller: str = "",
    facts: Sequence[str] = (),
    review: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """One call's `cells`, its `reason` for failing if it does, and whether it is `dated`: may differ under 1904 dates.

    `addresses` has one entry per range, None for a calculated array. `totals` are the addresses of the Tables' totals
    rows, by Table. `doubtful` are the positions of the ranges in which a 0 may be a blank. `formula` is that of the
    cell at `caller`. If it has an @ or may hide a totals row, `review` holds the workbook's defined `names`, and the
    positions of the `calculated` arrays. `facts` are each range's, as `origin_from` takes them.
    """
    hidden_totals, sheet = {}, Area.of(caller).sheet
    origins = [origin_from(at, known, sheet) for at, known in zip(with_constants(addresses, name, formula), facts)]
    if review:
        calling = CallingFormula(name, formula, sheet, review["names"], totals)
        calling.refuse_cut_ranges()
        hidden_totals = calling.totals_to_blank(review["calculated"])
    for position in doubtful:
        _refuse_doubtful_zeros(name, position, addresses[position], formula)
    arguments = [
        _received(text, _totals_within(address, totals), hidden_totals.get(position, frozenset()))
        for position, (text, address) in enumerate(zip(ranges, addresses))
    ]

    start = time.perf_counter()
    cells, reason = outcome = _calls.call(name, arguments, date1904, origins)
    # Asking Excel for its date system can cost the user their Undo, so a quick call is tried in the other one first.
    is_slow = time.perf_counter() - start > _SECONDS_WORTH_REPEATING
    dated = _calls.may_involve_dates(arguments) and (
        date1904 or is_slow or _calls.call(name, arguments, True, origins) != outcome
    )
    return {"cells": cells, "reason": reason, "dated": dated}


def inputs(*, name: str, formula: str, caller: str, position: int) -> list[str]:
    return input_ranges(name, formula, Area.of(caller).sheet, position)


def error_for_sheet(error: CellError) -> dict[str, str]:
    """A custom function cannot return #REF! or #NAME?."""
    return {"error": error.code if error.code in _RETURNABLE_ERRORS else "#VALUE!"}


def _refuse_doubtful_zeros(name: str, position: int, address: str | None, formula: str) -> None:
    parameter = FUNCTIONS[name].parameters[position].name
    if address is not None:
        raise InputError(
            f"{parameter} holds a 0 that may be a blank cell, and Excel did not say which.",
            "Use a range in this workbook that ends where the data ends, or update Excel.",
        )
    if not cannot_hold_blanks(formula, name, position):
        raise InputError(
            f"{parameter} is calculated and holds a 0, which some versions of Excel pass for a blank.",
            "Click Home > Regression > Run Check to try yours, then calculate again. Or put the array in cells.",
        )


def cells_at(address: str, text: str, totals: dict[str, str]) -> object:
    """A range's cells as a formula would get them, from their JSON."""
    return _argument(text, _totals_within(address, totals))


def _totals_within(address: str | None, totals: dict[str, str]) -> _RowParts:
    if not (address and totals):
        return ()
    place = Area.of(address)
    covered = filter(place.runs_into, map(Area.of, totals.values()))
    return tuple((row.top - place.top, range(row.left - place.left, row.right - place.left + 1)) for row in covered)


def _received(text: str, totals: _RowParts, whole_rows: frozenset[int]) -> Received | None:
    if text == "null":
        return None
    blanks = (*totals, *((row, _EVERY_COLUMN) for row in sorted(whole_rows)))
    return Received(f"{text}{blanks}" if blanks else text, partial(_argument, text, blanks))


def _argument(text: str, blanks: _RowParts) -> object:
    rows = list(map(tuple, json.loads(text, parse_int=float, object_hook=_cell)))
    if len(rows) == len(rows[0]) == 1 and rows[0][0] is not None:
        return rows[0][0]  # Excel wraps a single value as a range
    for row, columns in blanks:
        if row < len(rows):
            rows[row] = tuple(None if column in columns else cell for column, cell in enumerate(rows[row]))
    return tuple(rows)


def _cell(value: dict[str, Any]) -> object:
    """An error, or a rich value such as a formatted number, which carries a plain one for code like ours."""
    if "code" in value or value.get("basicType") == "Error":
        return CellError(value.get("code") or value["basicValue"])
    return value.get("basicValue", value)
