"""What a live application says of a range: its address, and the formulas and PivotTable totals in it."""

from functools import lru_cache

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.summaries import SheetFacts
from xl_linreg.places import Origin


def origin_from(address: str, facts: str, calling_sheet: str = "") -> Origin:
    """`facts` holds keys and values in turn, each ended by a unit separator, since VBA cannot send an empty array.

    A formula's key is its row and column in the range, counted from 1, as in "14 2". A PivotTable's row or column of
    totals has the key "pivot", and its address as the value.
    """
    area = Area.of(address)
    return Origin(area._replace(sheet="") if area.sheet == calling_sheet else area, _formulas(area, facts))


@lru_cache(maxsize=12)
def _formulas(area: Area, facts: str) -> SheetFacts | None:
    """The same object for the same facts, so that a formula that is filled down has them judged once."""
    entries = pairs(facts)
    formulas = (_placed(area, key, text) for key, text in entries if key != "pivot")
    pivot_totals = [Area.of(text) for key, text in entries if key == "pivot"]
    return SheetFacts(area.sheet, formulas, pivot_totals) if facts else None


def _placed(area: Area, key: str, formula: str) -> tuple[int, int, str]:
    row, column = map(int, key.split())
    return area.top + row - 1, area.left + column - 1, formula


def pairs(text: str) -> list[tuple[str, str]]:
    fields = text.split("\x1f")
    return list(zip(fields[::2], fields[1::2]))
