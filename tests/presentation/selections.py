"""A table as a host hands it over, and a host's steps carried out on a file."""

from datetime import datetime

import openpyxl
from openpyxl.worksheet.formula import ArrayFormula

from xl_linreg.a1.addresses import Area
from xl_linreg.inputs.values.dates import serial_day
from xl_linreg.presentation.selection import SelectedTable, find_table


def as_cells(rows):
    def cell(value):
        return serial_day(value) if isinstance(value, datetime) else float(value) if type(value) is int else value

    return [list(map(cell, row)) for row in rows]


def selected(rows):
    """On a sheet named Data, from A1. A date is a formatted serial day."""
    block = Area("Data", 1, 1, len(rows), len(rows[0]))
    place, _ = find_table(as_cells(rows), block, block.part(1, 0), [])
    formats = ["d/m/yy" if isinstance(cell, datetime) else "General" for cell in rows[1]]
    return SelectedTable(place, block, as_cells(rows), formats)


def carry_out(rows, steps, path):
    """As an Excel with no spills would."""
    book = openpyxl.Workbook()
    book.active.title = "Data"
    for row in as_cells(rows):
        book.active.append(row)
    for cell in book.active[1]:
        cell.data_type = "s"
    for action, sheet, address, content in steps:
        if action == "sheet":
            book.create_sheet(sheet)
        elif action == "table":
            book[sheet][address.partition(":")[0]] = ArrayFormula(address, content)
        elif action in ("text", "number", "formula"):
            book[sheet][address] = content
    book.save(path)
    return book
