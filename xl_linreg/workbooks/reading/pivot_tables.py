"""Where a PivotTable has its totals and subtotals. Its cells hold plain values, so only its definition says."""

from collections.abc import Iterator
from itertools import zip_longest

from xl_linreg.a1.addresses import Area
from xl_linreg.workbooks.reading.package import Element


def pivot_totals(sheet: str, definition: Element) -> Iterator[Area]:
    """Each row and each column of totals."""
    for location in definition.iterfind("{*}location"):
        whole = Area.parse(sheet, location.get("ref", ""))
        first_row, first_column = (int(location.get(each, "0")) for each in ("firstDataRow", "firstDataCol"))
        for at in _totals_among(definition.findall("{*}rowItems/{*}i"), whole.height - first_row):
            yield whole.part(first_row + at, 0, 1, whole.width)
        for at in _totals_among(definition.findall("{*}colItems/{*}i"), whole.width - first_column):
            yield whole.part(0, first_column + at, whole.height, 1)


def _totals_among(items: list[Element], lines: int) -> Iterator[int]:
    """An item repeats `r` labels of the one before, and adds its own. One that the next goes on from heads a group."""
    if len(items) == lines:  # otherwise its writer has not laid it out
        for at, (item, following) in enumerate(zip_longest(items, items[1:])):
            depth = int(item.get("r", "0")) + len(item)
            goes_on = following is not None and _kind(following) == "data" and int(following.get("r", "0")) >= depth > 0
            if goes_on or _kind(item) not in ("data", "blank"):
                yield at


def _kind(item: Element) -> str:
    return item.get("t", "data")
