"""Reading generated workbooks by their labels, with openpyxl, and the checks that every one of them must pass."""

import openpyxl
from lxml import etree
from openpyxl.utils.datetime import to_excel
from pytest import approx

from tests.workbooks.books import parts, schema_errors
from xl_linreg import CellError
from xl_linreg.workbooks.calculate import calculate


def _value(cell):
    if cell.data_type == "e":
        return CellError(cell.value)
    return "" if cell.value is None else to_excel(cell.value) if cell.is_date else cell.value


def sheets(path):
    """Each sheet's stored values, as rows from A1. A blank is "" and a date is its serial day."""
    book = openpyxl.load_workbook(path, data_only=True)
    return {sheet.title: [list(map(_value, row)) for row in sheet.iter_rows()] for sheet in book}


def beside(rows, label, occurrence=0):
    """The cells to the right of a label in column A."""
    return [row[1:] for row in rows if row[0] == label][occurrence]


def below(rows, heading, count, occurrence=0):
    """The rows under the one that starts with `heading`."""
    top = [index for index, row in enumerate(rows) if row[0] == heading][occurrence] + 1
    return rows[top : top + count]


def text_of(rows):
    return " ".join(cell for row in rows for cell in row if isinstance(cell, str))


def with_errors(book):
    return {name for name, rows in book.items() if any(isinstance(cell, CellError) for row in rows for cell in row)}


def chart_series(path):
    """The points that the charts hold for themselves, by chart title and series name."""
    found = {}
    for name, content in parts(path).items():
        if name.startswith("xl/charts/chart") and b"scatterChart" in content:
            chart = etree.fromstring(content)
            for series in chart.iter("{*}ser"):
                x, y = (
                    {point.get("idx"): float(point[0].text) for point in series.find(axis).iter("{*}pt")}
                    for axis in ("{*}xVal", "{*}yVal")
                )
                key = chart.findtext(".//{*}title//{*}t"), series.findtext("{*}tx/{*}v")
                found[key] = [(x[index], y[index]) for index in x if index in y]
    return found


def chart_bars(path):
    """The length of each bar that the bar charts hold, by its name."""
    charts = (etree.fromstring(content) for content in parts(path).values() if b'barDir val="bar"' in content)
    found = {}
    for series in (series for chart in charts for series in chart.iter("{*}ser")):
        names = {point.get("idx"): point[0].text or "" for point in series.find("{*}cat").iter("{*}pt")}
        found |= {names[point.get("idx")]: float(point[0].text) for point in series.find("{*}val").iter("{*}pt")}
    return found


def _address(rows):
    return f"A1:{openpyxl.utils.get_column_letter(len(rows[0]))}{len(rows)}"


def assert_same_cells(book, read):
    """`read(sheet, address)` gives the rows that are stored in `book`."""
    for name, rows in book.items():
        for number, (stored, found) in enumerate(zip(rows, read(name, _address(rows)), strict=True), 1):
            wanted = [approx(cell, rel=1e-9, abs=1e-9) if type(cell) in (int, float) else cell for cell in stored]
            assert ["" if cell is None else cell for cell in found] == wanted, f"row {number} of {name}"


def assert_sound(path, sheets_with_errors=()):
    """Valid, with results that a new calculation repeats, no stray error cell, and points in every chart series."""
    book, calculation = sheets(path), calculate(path)
    assert schema_errors(path) == []
    assert calculation.skipped == {}
    assert_same_cells(book, calculation.grid)
    assert with_errors(book) - {"Chart data"} == set(sheets_with_errors)  # there, #N/A keeps a point off a chart
    series = chart_series(path)
    assert series and all(series.values())
    return book
