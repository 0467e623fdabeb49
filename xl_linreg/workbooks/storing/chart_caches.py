"""The copy of its cells that a chart carries, which is what a file preview draws."""

from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from xl_linreg.a1.addresses import LAST_ROW, Area
from xl_linreg.a1.syntax import Uncalculable, parse
from xl_linreg.errors import NA
from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.calculating.evaluator import Operand
from xl_linreg.workbooks.formulas.spelling import number_text
from xl_linreg.workbooks.formulas.values import CellGrid, CellValue, to_text
from xl_linreg.workbooks.reading.package import Element, encode_text, sibling_tag


def fill_chart_caches(calculation: Calculation) -> None:
    """Give every series of a newly written chart its numbers. XlsxWriter knows no results, and guesses at text."""
    for reference in _references(calculation):
        kind = "num" if next(reference.iterancestors("{*}cat"), None) is None else "str"  # the names of bars are text
        reference.tag = sibling_tag(reference, f"{kind}Ref")
        reference[1:] = [cache := reference.makeelement(sibling_tag(reference, f"{kind}Cache"))]
        cells = [cell for row in _source(calculation, reference)[1] for cell in row]
        if kind == "num":
            etree.SubElement(cache, sibling_tag(reference, "formatCode")).text = "General"
        _fill(cache, [cell if kind == "str" or isinstance(cell, float) else None for cell in cells])


def refresh_chart_caches(calculation: Calculation) -> None:
    """Bring up to date each cache whose cells were changed by the calculation. Other charts keep their bytes."""
    for reference in _references(calculation):
        for cache in reference.iterchildren("{*}numCache", "{*}strCache"):
            with suppress(Uncalculable):
                source, grid = _source(calculation, reference)
                if not isinstance(source, Area) or grid != calculation.book.stored(source):
                    _fill(cache, [cell for row in grid for cell in row])


def charted_ranges(calculation: Calculation) -> Iterator[Area]:
    for reference in _references(calculation):
        with suppress(Uncalculable):
            source, _ = _source(calculation, reference)
            if isinstance(source, Area):
                yield source


def _references(calculation: Calculation) -> Iterator[Element]:
    """Each place where a chart names cells. A change to one is stored in the chart's part."""
    package = calculation.book.package
    for part in [part for part in package.parts if "charts/" in part and part.endswith(".xml")]:
        with package.editing(part) as root:
            yield from list(root.iter("{*}numRef", "{*}strRef"))


def _source(calculation: Calculation, reference: Element) -> tuple[Operand, CellGrid]:
    evaluator = calculation.evaluator(Area(next(iter(calculation.book.sheets)), 1, 1, 1, 1), {})
    source = evaluator.operand(parse(reference.findtext("{*}f", "")))
    if isinstance(source, Area) and source.bottom == LAST_ROW:
        source = calculation.state.in_use(source)
    return source, evaluator.grid(source)


def _fill(cache: Element, cells: list[CellValue]) -> None:
    numeric = etree.QName(cache).localname == "numCache"
    for old in list(cache.iterchildren("{*}ptCount", "{*}pt")):
        cache.remove(old)
    points = [cache.makeelement(sibling_tag(cache, "ptCount"), {"val": str(len(cells))})]
    for index, cell in enumerate(cells):
        if isinstance(cell, float):
            text = number_text(cell) if numeric else to_text(cell)
        elif cell == NA or (isinstance(cell, str) and not numeric):
            text = encode_text(str(cell))
        else:
            continue
        points.append(cache.makeelement(sibling_tag(cache, "pt"), {"idx": str(index)}))
        etree.SubElement(points[-1], sibling_tag(cache, "v")).text = text
    position = len(cache.findall("{*}formatCode"))
    cache[position:position] = points
