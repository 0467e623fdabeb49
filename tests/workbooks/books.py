"""Small workbooks for tests, and ways to look inside the files that come out."""

import re
import zipfile
from contextlib import contextmanager

import openpyxl
from openpyxl.worksheet.table import Table
from openxml_audit import OpenXmlValidator

from tests.cases import CASES
from xl_linreg import CellError
from xl_linreg.workbooks.writer import WorkbookPlan

_COST, _HOURS = next(case for case in CASES if case.id == "repair-fit").arguments
JOBS = [[hours, cost] for (hours,), (cost,) in zip(_HOURS, _COST)]
"""The repair jobs with their headings, for A1:B13."""
DATA = "$B$1:$B$13,$A$1:$A$13"
# The jobs were constructed to have exactly this line. R² and the bounds at 4.5 hours are R's.
INTERCEPT, SLOPE, R_SQUARED = 6637 / 526, 51577 / 526, 0.994284424622595
LOWER, UPPER = 407.763804752472, 2 * 453.865969581749 - 407.763804752472


def quote(hours):
    return INTERCEPT + SLOPE * hours


def jobs_book(cells=(), table=False):
    """An openpyxl workbook whose sheet S holds the jobs, and whatever `cells` maps addresses to."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "S"
    for row in JOBS:
        sheet.append(row)
    for address, content in dict(cells).items():
        sheet[address] = content
    if table:
        sheet.add_table(Table(displayName="Jobs", ref="A1:B13"))
    return book


def saved(book, folder, name="in.xlsx"):
    book.save(folder / name)
    return folder / name


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rezip(path, contents):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def patch(path, pattern, replacement, part="xl/worksheets/sheet1.xml"):
    contents = parts(path)
    text, count = re.subn(pattern, replacement, contents[part].decode())
    assert count, pattern
    return rezip(path, contents | {part: text.encode()})


def type_in(path, address, value):
    """Change a typed cell of the first sheet as a user would, and leave every stored result as it was."""
    if isinstance(value, str):
        cell = f'<c r="{address}" t="inlineStr"><is><t>{value}</t></is></c>'
    else:
        cell = f'<c r="{address}"/>' if value is None else f'<c r="{address}"><v>{value}</v></c>'
    return patch(path, rf'<c r="{address}"[^>]*?(?:/>|>.*?</c>)', cell)


def stored(path, ref, sheet="S"):
    """A cell's stored value, or a range's rows, as openpyxl reads them."""

    def value(cell):
        if cell.data_type == "e":
            return CellError(cell.value)
        if cell.value is None and cell.data_type == "str":
            return ""
        return float(cell.value) if type(cell.value) is int else cell.value

    found = openpyxl.load_workbook(path, data_only=True)[sheet][ref]
    return [list(map(value, row)) for row in found] if isinstance(found, tuple) else value(found)


def written(path, address, sheet="S"):
    """A cell's formula or constant, as openpyxl reads it."""
    return openpyxl.load_workbook(path)[sheet][address].value


def schema_errors(path):
    """What openxml-audit objects to, without its counts. It has a few complaints about any file from openpyxl."""
    return sorted(re.sub(r"\d+", "", error.description) for error in OpenXmlValidator().validate(path).errors)


@contextmanager
def writing(path):
    """Yield a workbook to plan, and then write it."""
    yield (book := WorkbookPlan())
    book.write(path)
