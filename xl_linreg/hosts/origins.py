"""What a live application says of an argument: its address, formulas and PivotTable totals, and the cells beside it.

It comes as one text, since VBA cannot send an empty array. ASCII's separators divide it.
"""

import re
from functools import lru_cache

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.summaries import SheetFacts
from xl_linreg.places import TYPED, Origin

_GROUP, _RECORD, _UNIT = "\x1d\x1e\x1f"
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[Ee][-+]?[0-9]+)?")


def origin_from(address: str | None, facts: str, calling_sheet: str = "") -> Origin | None:
    """A constant's address is {}. A calculated argument has none: its `facts` are each input's address and facts."""
    if address:
        return TYPED if address == "{}" else range_origin(address, facts, calling_sheet)
    return Origin.calculated_from([range_origin(*pair) for pair in pairs(facts, _GROUP)])


def range_origin(address: str, facts: str, calling_sheet: str = "") -> Origin:
    """`facts` are `pairs`. A formula's key is its row and column in the range, counted from 1, as in "14 2".

    A PivotTable's row or column of totals has the key "pivot", and its address as the value. A second record may hold
    the address of the cells beside the range, and then what was typed in each, row by row.
    """
    area = Area.of(address)
    return Origin(area._replace(sheet="") if area.sheet == calling_sheet else area, _facts(area, facts))


def pairs(text: str, separator: str = _UNIT) -> list[tuple[str, str]]:
    """Keys and values in turn, each ended by the separator."""
    fields = text.split(separator)
    return list(zip(fields[::2], fields[1::2]))


@lru_cache(maxsize=12)
def _facts(area: Area, facts: str) -> SheetFacts:
    """The same object for the same facts, so that a formula that is filled down has them judged once."""
    inside, _, beside = facts.partition(_RECORD)
    entries = pairs(inside)
    formulas = (_placed(area, key, text) for key, text in entries if key != "pivot")
    pivot_totals = [Area.of(text) for key, text in entries if key == "pivot"]
    address, *texts = beside.split(_UNIT)
    typed = dict(zip(Area.of(address).cells(), map(_typed, texts))) if beside else {}
    return SheetFacts(area.sheet, formulas, pivot_totals, lambda line: [*map(typed.get, line.cells())] if typed else ())


def _placed(area: Area, key: str, formula: str) -> tuple[int, int, str]:
    row, column = map(int, key.split())
    return area.top + row - 1, area.left + column - 1, formula


def _typed(entry: str) -> str | float | None:
    if entry.startswith(("=", "{=")):
        return ""
    return float(entry) if _NUMBER.fullmatch(entry) else entry or None
