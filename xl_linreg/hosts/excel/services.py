"""What a formula's VBA asks of Python. Kept apart from `udfs`, so that Import Functions does not put these on a sheet.

Each reply is a grid, of which xlwings hands VBA a single cell as a value and a single row as a list. What only a button
needs is in `buttons`, so that the first formula does not wait for it.
"""

from typing import Annotated, Any

import xlwings as xw

from xl_linreg.a1.addresses import Area
from xl_linreg.errors import VALUE, InputError
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts import calling_formula, intersection
from xl_linreg.hosts.excel.cells import from_excel, has_room_for_reason, to_excel
from xl_linreg.hosts.origins import origin_from, pairs
from xl_linreg.hosts.repeats import CellsAndReason, RepeatedCalls

Raw = Annotated[Any, {"convert": "raw"}]

_MIXED_DATE_SYSTEMS = (
    "This formula joins workbooks that count dates from 1900 and from 1904, and its answer depends on which is meant. "
    "Put the formula and all of its ranges in one workbook."
)

_calls = RepeatedCalls()


@xw.func
def calculate(
    function: Raw, arguments: Raw, date1904: Raw, ranges: Raw = (), sheet: Raw = "", formula: Raw = ""
) -> Raw:
    """`date1904` is the date system of the formula's workbook, and of each range's. `sheet` is the formula's.

    `ranges` has each argument's address and facts in turn, as `origin_from` takes them.
    """
    return to_excel(_reply(function, arguments, date1904, ranges, sheet, formula)[0])


@xw.func
def reason(function: Raw, arguments: Raw, date1904: Raw, ranges: Raw, sheet: Raw, formula: Raw) -> Raw:
    """Why this call gives an error, or empty text."""
    return [[_reply(function, arguments, date1904, ranges, sheet, formula)[1] or ""]]


def _reply(
    function: str, arguments: Raw, date1904: tuple[bool, ...], ranges: tuple[str, ...], sheet: str, formula: str
) -> CellsAndReason:
    """A refusal if the workbooks differ in their date systems, and that matters."""
    received, addresses = from_excel(arguments), calling_formula.with_constants(ranges[::2], function, formula)
    origins = [origin_from(at, facts, sheet) for at, facts in zip(addresses, ranges[1::2])]
    first, *others = (_calls.call(function, received, each, origins) for each in dict.fromkeys(date1904))
    if all(cells == first[0] for cells, _ in others):
        return first
    has_room = has_room_for_reason(FUNCTIONS[function])
    return [[VALUE, _MIXED_DATE_SYSTEMS] if has_room else [VALUE]], _MIXED_DATE_SYSTEMS


@xw.func
def intersections(function: Raw, formula: Raw, arrived_as_array: Raw) -> Raw:
    """The reason to refuse an ordinary formula; whether it applies; and names for which it does if they are ranges."""
    found = calling_formula.intersections(function, formula, arrived_as_array)
    return [[intersection.refusal("Excel", "This formula"), found.of_a_range, *found.of_names]]


@xw.func
def review_formula(function: Raw, formula: Raw, sheet: Raw, names: Raw, totals: Raw, calculated: Raw) -> Raw:
    """The reason to refuse the call, or empty text. Then each row to blank: its argument's position and its own."""
    caller = calling_formula.CallingFormula(function, formula, sheet, dict(pairs(names)), dict(pairs(totals)))
    try:
        caller.refuse_cut_ranges()
        found = caller.totals_to_blank([position for position, is_calculated in enumerate(calculated) if is_calculated])
    except InputError as refusal:
        return [[str(refusal)]]
    return [["", *(float(number) for position, rows in found.items() for row in rows for number in (position, row))]]


@xw.func
def input_ranges(function: Raw, formula: Raw, sheet: Raw, position: Raw) -> Raw:
    """The sheet and cells of each, as `pairs`."""
    areas = map(Area.of, calling_formula.input_ranges(function, formula, sheet, int(position)))
    return [["".join(f"{area.sheet}\x1f{area.ref}\x1f" for area in areas)]]


@xw.func
def is_one_call(function: Raw, formula: Raw) -> Raw:
    return [[calling_formula.is_one_call(function, formula)]]
