"""Reading one sheet of an .xlsx, .xls, .xlsb or .ods workbook, quickly, with its errors and dates."""

import io
import re
import zipfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import python_calamine

from xl_linreg.a1.addresses import Area, cell_name
from xl_linreg.a1.summaries import SheetFacts
from xl_linreg.errors import CellError, InputError
from xl_linreg.inputs.layout.heading_cells import heads_numbers
from xl_linreg.inputs.layout.tables import find_heading
from xl_linreg.inputs.limits import MOST_CELLS
from xl_linreg.wording import match_key, nearest
from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.data_file.rows import FileRows
from xl_linreg.workbooks.reading.book import CellFormula, WorkbookFile
from xl_linreg.workbooks.reading.package import COMPOUND_FILE, Package, is_xlsx, reading
from xl_linreg.workbooks.saving import zipped
from xl_linreg.workbooks.storing.results import store

_ZIP_FILE = b"PK\x03\x04"
_DIMENSION = re.compile(rb'dimension ref="([A-Z0-9:]+)"')
_FORMULA_OR_HIDDEN_ROW = re.compile(rb"""f>|hidden=["'][1t]""")
_FORMULA_WITHOUT_RESULT = re.compile(
    rb'<(?:\w+:)?c (?![^>]*t="str")[^>]*><(?:\w+:)?f[^<]*</[\w:]+>(?:<v ?/>|<v></v>)?</'
)


@dataclass(frozen=True)
class SheetCells:
    name: str
    rows: FileRows
    declared_totals: Sequence[Area] = ()
    """The totals row of each Excel Table. A filtered sum or a maximum there could not be told from data."""
    formulas: SheetFacts | None = None
    hidden_rows: Collection[int] = ()


def is_workbook(path: Path) -> bool:
    """By content, since programs also export text under the name .xls."""
    with reading(path), path.open("rb") as file:
        return file.read(4) in (_ZIP_FILE, COMPOUND_FILE)


def read_workbook(path: Path, y_heading: str, sheet: str | None) -> SheetCells:
    with reading(path):
        content = path.read_bytes()
        if content.startswith(COMPOUND_FILE) or not is_xlsx(zipfile.ZipFile(io.BytesIO(content)), path):
            return SheetCells(*_read_sheet(path, content, y_heading, sheet))
        package = Package(path)
        book = WorkbookFile(package, only=())
        parts = [package.parts[each.part] for each in book.sheets.values()]
        _refuse_far_flung_cells(package, parts)
        skipped: dict[CellFormula, str] = {}
        if _has_uncalculated_formulas(book, parts):
            store(calculation := Calculation(book := WorkbookFile(package)), {})
            content, skipped = zipped(package.parts), calculation.skipped
        name, rows = _read_sheet(path, content, y_heading, sheet)
        for formula in (each for each in skipped if each.cell.sheet == name):
            raise InputError(
                f"{path} has not been calculated, and {formula.cell} {skipped[formula]}.",
                "Open it in Excel or LibreOffice, save it, and try again.",
            )
        if not book.sheets[name].rows and _FORMULA_OR_HIDDEN_ROW.search(package.parts[book.sheets[name].part]):
            book = WorkbookFile(package, only=[name])
        totals = [area for area in book.totals_rows if area.sheet == name]
        return SheetCells(name, rows, totals, book.sheets[name].facts, book.sheets[name].hidden_rows)


def _read_sheet(path: Path, content: bytes, y_heading: str, sheet: str | None) -> tuple[str, FileRows]:
    try:
        with python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            return _chosen_sheet(workbook, y_heading, sheet)
    except python_calamine.CalamineError as error:
        raise InputError(
            f"{path} is damaged, has a password, or has a stray cell far from its data.",
            "Copy the data into a new workbook, and save that as .xlsx with no password.",
        ) from error


def _chosen_sheet(
    workbook: python_calamine.CalamineWorkbook, y_heading: str, sheet: str | None
) -> tuple[str, FileRows]:
    """The sheet that was named, or else the first visible one that has y's heading over data."""
    tabs = [tab for tab in workbook.sheets_metadata if tab.typ == python_calamine.SheetTypeEnum.WorkSheet]
    if sheet is None:
        names = [tab.name for tab in tabs if tab.visible == python_calamine.SheetVisibleEnum.Visible]
    else:
        names = [tab.name for tab in tabs if match_key(tab.name) == match_key(sheet)]
        if not names:
            raise InputError(f'The workbook has no sheet called "{sheet}".', nearest(sheet, [tab.name for tab in tabs]))
    mentions = []  # such as a README sheet, which lists the headings and what they mean
    for name in names:
        cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if cells.end:
            _check_reach(name, cells.end[0] + 1, cells.end[1] + 1)
        rows: FileRows = cells.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        if len(names) == 1 or ((found := find_heading(rows, y_heading, None)) and heads_numbers(rows, found[0])):
            return name, _with_our_errors(rows)
        if found and len(rows[0]) > 1:
            mentions.append((name, rows))
    if mentions:
        name, rows = max(mentions, key=lambda mention: len(mention[1]))
        return name, _with_our_errors(rows)
    raise InputError(
        f'None of the sheets {", ".join(names)} has a column headed "{y_heading}".',
        "Check --y, or pick a sheet with --sheet.",
    )


def _with_our_errors(rows: FileRows) -> FileRows:
    if python_calamine.CellError not in set(map(type, chain.from_iterable(rows))):
        return rows
    return [[CellError(c.value) if isinstance(c, python_calamine.CellError) else c for c in row] for row in rows]


def _refuse_far_flung_cells(package: Package, sheet_parts: list[bytes]) -> None:
    """One stray cell in a far corner would make the reader ask for more memory than any machine has."""
    stated = (found[1].decode() for part in sheet_parts if (found := _DIMENSION.search(part, 0, 4096)))
    if any(area.bottom * area.right > MOST_CELLS for area in (Area.parse("", ref) for ref in stated)):
        # The stated size also counts cells that are merely formatted.
        for sheet in WorkbookFile(package).sheets.values():
            if filled := {column: max(cells) for column, cells in sheet.columns.items() if cells}:
                _check_reach(sheet.name, max(filled.values()), max(filled))


def _check_reach(sheet: str, last_row: int, last_column: int) -> None:
    if last_row * last_column > MOST_CELLS:
        raise InputError(
            f"Sheet {sheet} reaches {cell_name(last_row, last_column)}, over the limit of {MOST_CELLS:,} cells.",
            "Delete any stray cells, or copy the data into a new workbook.",
        )


def _has_uncalculated_formulas(book: WorkbookFile, sheet_parts: list[bytes]) -> bool:
    """Libraries that write workbooks store nothing, or 0, as a formula's result, and ask Excel to calculate it."""
    with_formulas = [part for part in sheet_parts if b"</f>" in part or b":f>" in part]
    settings = book.package.xml(book.part).iterfind("{*}calcPr")
    asks = any(each.get("fullCalcOnLoad") in ("1", "true") for each in settings)
    return any(asks or _FORMULA_WITHOUT_RESULT.search(part) for part in with_formulas)
