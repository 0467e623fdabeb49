"""Calculating a workbook file with no spreadsheet application, and writing a copy that holds the results."""

from pathlib import Path, PurePath

from xl_linreg.a1.tokens import Token, rewrite
from xl_linreg.workbooks.addins import Addin, AddinKind
from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.formulas.spelling import WEB_PREFIX
from xl_linreg.workbooks.reading.book import CellFormula, WorkbookFile
from xl_linreg.workbooks.reading.package import reading
from xl_linreg.workbooks.storing.formula_parts import edit_formulas
from xl_linreg.workbooks.storing.links import STARTUP_ADDIN, link_to_addin, remove_addin_links
from xl_linreg.workbooks.storing.results import NewText, Replacement, store
from xl_linreg.workbooks.storing.settings import mark_as_calculated
from xl_linreg.workbooks.web_addins import name_web_addin, remove_web_addin


def calculate(path: Path) -> Calculation:
    return Calculation(WorkbookFile.open(path))


def store_results(source: Path, target: Path, addin: Addin | None = None) -> Calculation:
    """Write a copy with stored values and spills. With `addin`, our calls are spelled as that add-in needs them."""
    calculation = calculate(source)
    with reading(source):
        store_calculation(calculation, addin)
    calculation.book.package.save(target)
    return calculation


def store_calculation(calculation: Calculation, addin: Addin | None) -> None:
    """The results go into the parts of `calculation.book.package`, and the file stays as it is."""
    if addin and _may_respell(calculation, addin):
        _store_for(calculation, addin)
    else:
        store(calculation, {})


def _may_respell(calculation: Calculation, addin: Addin) -> bool:
    """An add-in that merely happens to be on this PC does not take over a workbook that was made for the web."""
    if isinstance(addin, PurePath) and any(WEB_PREFIX in formula.source.lower() for formula in calculation.ours):
        return False
    book = calculation.book
    return bool(calculation.ours) or any(map(book.our_functions.used_in, book.names.values()))


def _store_for(calculation: Calculation, addin: Addin) -> None:
    book = calculation.book
    mark_as_calculated(book)
    if addin is AddinKind.WEB:
        name_web_addin(book.package)
    else:
        remove_web_addin(book.package)
    if addin is AddinKind.WEB or addin is AddinKind.LIBREOFFICE:
        store(calculation, _respell(calculation, WEB_PREFIX if addin is AddinKind.WEB else ""))
        remove_addin_links(book)
    else:
        number = link_to_addin(book, addin if isinstance(addin, PurePath) else STARTUP_ADDIN)
        store(calculation, _respell(calculation, f"[{number}]!"))


def _respell(calculation: Calculation, prefix: str) -> dict[CellFormula, Replacement]:
    """Put `prefix` before our functions in names, rules and Tables, and return the cells' new formulas."""
    book = calculation.book

    def respell(token: Token) -> str | None:
        function = book.our_functions.of_token(token)
        return function and prefix + function

    for part in (book.part, *book.table_parts, *(sheet.part for sheet in book.sheets.values())):
        edit_formulas(book.package, part, lambda text, _: rewrite(text, respell), cells_too=False)
    texts = {formula: rewrite(formula.text, respell) for formula in calculation.ours}
    return {formula: NewText(text) for formula, text in texts.items() if text != formula.text}
