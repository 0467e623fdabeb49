"""`doctor --excel`: tries what only Excel itself can settle, in an Excel of our own."""

import ctypes
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import openpyxl

from xl_linreg.hosts.checks import (
    ANALYSING,
    CATCHING_ERRORS,
    REPORT_IT,
    SKIPPING_TOTALS,
    TABLE_TO_ANALYSE,
    Check,
    Trial,
    line,
    mismatch,
)
from xl_linreg.hosts.excel import installation
from xl_linreg.hosts.excel.cells import ERROR_BASE, ERROR_CODES
from xl_linreg.workbooks.templates import write_template

_TIMEOUT_SECONDS = 600
_EXAMPLE = "repair_company"
_REPAIR_QUOTES = (453.87, 895.11, 1189.28)


class _Failed(Exception):
    pass


def try_excel() -> Iterator[Check]:
    addin = installation.installed_addin()
    if not installation.is_present():
        yield Check(
            "Excel itself", False, "There is no Excel here, so nothing was tried in it.", "Use a PC that has it."
        )
    elif addin is None:
        yield Check("Excel itself", False, "There is no add-in to try.", "Run: xl-linreg install")
    else:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            example = Path(folder, f"{_EXAMPLE}.xlsx")
            write_template(_EXAMPLE, example, addin)
            yield from _in_new_excel(addin, example)


def _in_new_excel(addin: Path, example: Path) -> Iterator[Check]:
    import pywintypes
    from win32com.client import DispatchEx

    try:
        excel = DispatchEx("Excel.Application")  # always a new process, never the one with the user's work
        excel.DisplayAlerts = False
    except pywintypes.com_error as error:
        yield Check("Excel itself", False, f"Excel did not start: {error}", "Open Excel once by hand, then try again.")
        return
    process = ctypes.c_uint32()
    ctypes.CDLL("user32").GetWindowThreadProcessId(excel.Hwnd, ctypes.byref(process))
    # A compile error opens a dialog that nobody can see or answer.
    watchdog = threading.Timer(_TIMEOUT_SECONDS, os.kill, (process.value, signal.SIGTERM))
    watchdog.start()
    try:
        yield from trials(excel, addin, example)
    finally:
        with suppress(pywintypes.com_error, AttributeError):  # the watchdog has ended it
            excel.Quit()
        watchdog.cancel()


def trials(excel: Any, addin: Path, example: Path, rows: int = 70_000) -> Iterator[Check]:
    """`rows` is above 65,536, the length at which Excel has been known to cut an array on its way to or from VBA."""
    yield Check("Excel itself", True, f"Version {excel.Version}, build {excel.Build}, on {excel.OperatingSystem}")
    loaded = _check("The add-in loads and compiles", partial(_load, excel, addin))
    yield loaded
    if loaded.passed:
        yield _check("A generated workbook opens, binds and spills", partial(_recalculate, excel, example))
        yield _check("The Examples button gives a workbook that calculates", partial(_open_example, excel, addin))
        yield _check(ANALYSING, partial(_analyse, excel, addin))
        yield _check(CATCHING_ERRORS.name, partial(_try_formula, excel, CATCHING_ERRORS))
        yield _check("A filter is refused outside an array formula", partial(_filter_rows, excel))
        yield _check("An array formula is padded only around a whole result", partial(_nest_in_array, excel))
        yield _check(SKIPPING_TOTALS.name, partial(_skip_totals, excel))
        yield _check(f"{rows:,} rows work", partial(_predict_many, excel, rows))
        yield _check(f"A calculated array of {rows:,} rows works", partial(_fit_calculated_array, excel, rows))


def _check(name: str, trial: Callable[[], object]) -> Check:
    try:
        trial()
    except Exception as error:  # whatever Excel objects to belongs in the report
        return Check(name, False, str(error), REPORT_IT)
    return Check(name, True, "Yes.")


def _load(excel: Any, addin: Path) -> None:
    excel.Workbooks.Open(str(addin))  # an Excel that a program starts skips XLSTART
    excel.Run(f"'{addin.name}'!XlLinregRibbon.SelfTest")


def _recalculate(excel: Any, example: Path) -> None:
    book = excel.Workbooks.Open(str(example))
    excel.CalculateFull()
    for stored in openpyxl.load_workbook(example, data_only=True):
        block = book.Worksheets(stored.title).Range(f"A1:{stored.dimensions.split(':')[-1]}").Value2
        for stored_row, row in zip(stored.iter_rows(), block):
            for cell, value in zip(stored_row, row):
                if not isinstance(cell.value, date):
                    _expect(f"{stored.title}!{cell.coordinate}", value, cell.value)


def _open_example(excel: Any, addin: Path) -> None:
    excel.Run(f"'{addin.name}'!XlLinregRibbon.TryExample", _EXAMPLE)
    sheets = excel.ActiveWorkbook.Worksheets
    if _EXAMPLE not in excel.ActiveWorkbook.Name:
        raise _Failed(sheets(1).Range("A1").Value2)
    excel.CalculateFull()
    blocks = [sheet.UsedRange.Value2 for sheet in sheets]
    shown = {round(value, 2) for block in blocks for row in block for value in row if isinstance(value, float)}
    if missing := [quote for quote in _REPAIR_QUOTES if quote not in shown]:
        raise _Failed(f"No cell shows {missing[0]}.")


def _analyse(excel: Any, addin: Path) -> None:
    excel.Workbooks.Add().Worksheets(1).Range(f"A1:B{len(TABLE_TO_ANALYSE)}").Value2 = TABLE_TO_ANALYSE
    if fault := excel.Run(f"'{addin.name}'!XlLinregQuestions.TryAnalysis"):
        raise _Failed(fault)
    _expect("The summary's title", excel.ActiveSheet.Range("A1").Value2, "What drives y")


def _try_formula(excel: Any, trial: Trial) -> Any:
    """Gives the new sheet that it was tried on."""
    sheet, last = excel.Workbooks.Add().Worksheets(1), len(trial.rows)
    if trial.rows:
        sheet.Range(f"A1:B{last}").Value2 = trial.rows
    if trial.totals:
        sheet.ListObjects.Add(1, sheet.Range(f"A1:B{last}"), False, 1).ShowTotals = True  # xlSrcRange, no link, xlYes
        sheet.Range(f"A{last + 1}:B{last + 1}").Value2 = [trial.totals]
    _enter(sheet, "D1", "Formula", trial.formula, D1=trial.answer)
    return sheet


def _enter(sheet: Any, cells: str, how: str, formula: str, **wanted: object) -> None:
    """`how` is the property of a range that takes the formula. `wanted` is what some cells must then show."""
    setattr(sheet.Range(cells), how, formula)
    for cell, value in wanted.items():
        _expect(f"With {formula} as the {how} of {cells}, {cell}", sheet.Range(cell).Value2, value)


def _skip_totals(excel: Any) -> None:
    sheet = _try_formula(excel, SKIPPING_TOTALS)
    _enter(sheet, "D2", "FormulaArray", '=LINSTAT(B2:B10+0,A2:A10+0,"slope")', D2=SKIPPING_TOTALS.answer)


def _sheet_with_line(excel: Any, rows: int) -> Any:
    """A new sheet with x = 1, 2, 3, ... in column A, and y = 2x + 1 in column B."""
    sheet = excel.Workbooks.Add().Worksheets(1)
    sheet.Range(f"A1:B{rows}").Value2 = line(rows)
    return sheet


def _filter_rows(excel: Any) -> None:
    sheet = _sheet_with_line(excel, 9)
    formula = '=LINSTAT(IF(A1:A9<6,B1:B9),A1:A9,"n")'
    _enter(sheet, "D1", "Formula", formula, D1="#VALUE!")
    _enter(sheet, "D2", "FormulaArray", formula, D2=5)
    if hasattr(sheet.Range("D3"), "Formula2"):  # as a user types it in an Excel that spills
        _enter(sheet, "D3", "Formula2", formula, D3=5)


def _nest_in_array(excel: Any) -> None:
    _enter(_sheet_with_line(excel, 9), "D1:D12", "FormulaArray", "=ROWS(LINFIT(B1:B9,A1:A9))", D1=3)


def _fit_calculated_array(excel: Any, rows: int) -> None:
    formula = f'=LINSTAT(3*B1:B{rows},A1:A{rows}+0,{{"n";"slope"}})'
    _enter(_sheet_with_line(excel, rows), "D1:D2", "FormulaArray", formula, D1=rows, D2=6)


def _predict_many(excel: Any, rows: int) -> None:
    formula, last_and_spare = f"=LINPREDICT(B:B,A:A,A1:A{rows})", {f"C{rows}": 2 * rows + 1, f"C{rows + 1}": ""}
    _enter(_sheet_with_line(excel, rows), f"C1:C{rows + 1}", "FormulaArray", formula, **last_and_spare)


def _expect(what: str, found: object, wanted: object) -> None:
    if type(found) is int:
        found = ERROR_CODES.get(found - ERROR_BASE, found)
    if sentence := mismatch(what, found, wanted):
        raise _Failed(sentence)
