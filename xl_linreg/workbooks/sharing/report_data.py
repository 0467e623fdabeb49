"""Taking out of a shared report what its readers do not need: the source's name, and the columns beside the model.

A live report holds every column of its source, so that terms= can be changed. Those may be names and ID numbers.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import Name, Uncalculable
from xl_linreg.errors import InputError
from xl_linreg.inputs.forecast.rows import place_rows
from xl_linreg.inputs.options import read_options
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.terms.named_columns import cluster_column
from xl_linreg.pipeline import read_problem
from xl_linreg.places import origins_known
from xl_linreg.presentation import chart_data
from xl_linreg.presentation.forecast_sheets import FORECAST_OPTIONS
from xl_linreg.problem import Problem
from xl_linreg.workbooks import notices
from xl_linreg.workbooks.calculating.calculation import Calculation
from xl_linreg.workbooks.calculating.precedents import precedents
from xl_linreg.workbooks.formulas.spelling import literal
from xl_linreg.workbooks.formulas.values import simplest
from xl_linreg.workbooks.reading.book import WorkbookFile
from xl_linreg.workbooks.storing.chart_caches import charted_ranges
from xl_linreg.workbooks.storing.formula_parts import edit_formulas
from xl_linreg.workbooks.storing.shared_strings import erase_unused_strings
from xl_linreg.workbooks.storing.sheet_edits import CellRole, Edits, edit_sheet

_REPORT_NAMES = ("DATATABLE", "OUTCOME")
_REGRESSION, _FORECAST = "OPTIONS", FORECAST_OPTIONS.upper()


@dataclass(frozen=True)
class SpareColumns:
    """The headings of a report's columns that its model does not use."""

    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """They were asked for, or hold or feed a formula or chart of the user's."""


def is_report(book: WorkbookFile) -> bool:
    """A user's own workbook may have these names too, but not a report's About sheet."""
    return all((None, name) in book.names for name in _REPORT_NAMES) and any(_source_notices(book))


def trim_report(calculation: Calculation, keep_columns: bool) -> SpareColumns:
    """`calculation` is of the copy, in which our functions have been frozen already."""
    book = calculation.book
    whole, outcome = (_named_range(calculation, name) for name in _REPORT_NAMES)
    options = {name: _named_range(calculation, name) for name in (_REGRESSION, _FORECAST) if (None, name) in book.names}
    table = calculation.state.in_use(whole._replace(top=outcome.top))
    spare = _spare_columns(calculation, table, outcome, options)
    needed = set(spare) if keep_columns else _needed_by_the_user(calculation, whole, table)
    removed = [column for column in spare if column not in needed]

    edits: dict[str, Edits] = {name: {} for name in book.sheets}
    for cell in _source_notices(book):
        sentence = notices.SOURCE_TRIMMED if removed else notices.SOURCE_UNNAMED
        edits[cell.sheet][cell.top, cell.left] = sentence, CellRole.CONSTANT
    # An Excel Table's headings must stay as its record has them.
    top = table.top + any(each.area.overlaps(table) for each in book.tables.values())
    for column in removed:
        rows = (row for row in book.sheets[table.sheet].columns[column] if row >= top)
        edits[table.sheet] |= {(row, column): (None, CellRole.CONSTANT) for row in rows}
    headings = [spare[each] for each in removed]
    for cell, text in _without_headings(book, headings) if headings else ():
        role = CellRole.AS_BEFORE if (cell.top, cell.left) in book.sheets[cell.sheet].formulas else CellRole.CONSTANT
        edits[cell.sheet].setdefault((cell.top, cell.left), (text, role))
    for name, sheet in book.sheets.items():
        edit_sheet(book.package, sheet, edits[name])
    for cell in options.values():
        if edit := edits[cell.sheet].get((cell.top, cell.left)):
            _respell(book, literal(book.stored(cell)), literal([[edit[0]]]))
    erase_unused_strings(book)
    return SpareColumns(headings, [spare[each] for each in spare if each in needed])


def _without_headings(book: WorkbookFile, headings: list[str]) -> Iterator[tuple[Area, str | None]]:
    """A heading can say much. The options and advice have it after a minus, and a remark says why it was left out."""
    longest_first = sorted(headings, key=len, reverse=True)
    spellings = "|".join(r"\s+".join(map(re.escape, each.replace("]", "]]").split())) for each in longest_first)
    left_out = re.compile(rf"(?<=-)\s*(?:\[(?:{spellings})\]|(?:{spellings})(?!\w))", re.IGNORECASE)
    # A remark cuts a long heading short.
    named = re.compile("|".join(rf"(?<!\w){re.escape(each[:30])}" + r"(?!\w)" * (len(each) <= 30) for each in headings))
    row_label = re.compile(rf" \((?:{named.pattern}).{{0,10}}?: [^()]*\)")  # as in " (Job: 40217)"
    source = next(_source_notices(book))
    for sheet in book.sheets.values():
        for column, cells in list(sheet.columns.items()):
            for row, text in ((row, cell) for row, cell in cells.items() if type(cell) is str):
                is_remark = sheet.name == source.sheet and row > source.top and row not in sheet.columns[2]
                if is_remark and named.search(text):
                    yield Area(sheet.name, row, column, row, column), None
                elif row_label.search(text):
                    yield Area(sheet.name, row, column, row, column), row_label.sub("", text)
                elif "terms" in text.lower() and left_out.search(text):
                    yield Area(sheet.name, row, column, row, column), left_out.sub("…", text)


def _respell(book: WorkbookFile, old: str, new: str) -> None:
    """Live predictions compare the options with the text that they were made for."""
    for sheet in book.sheets.values():
        if sheet.formulas:
            edit_formulas(book.package, sheet.part, lambda text, _: text.replace(old, new), cells_too=True)


def hidden_in_the_source(book: WorkbookFile) -> list[str]:
    """A report shows every row of its data, so its sender may not know that these are there."""
    return [f"{book.stored(cell)[0][0]}" for cell in _source_notices(book, notices.HIDDEN_ROWS)]


def _source_notices(book: WorkbookFile, opening: str = notices.SOURCE) -> Iterator[Area]:
    about = book.sheet("About")
    for row, cell in about.columns[1].items() if about else ():
        if about and isinstance(cell, str) and cell.startswith(opening):
            yield Area(about.name, row, 1, row, 1)


def _named_range(calculation: Calculation, name: str) -> Area:
    first_cell = Area(next(iter(calculation.book.sheets)), 1, 1, 1, 1)
    area = calculation.evaluator(first_cell, {}).operand(Name("", name))
    if not isinstance(area, Area):
        raise InputError(
            f"Nothing was written, because the report's name {name.title()} no longer stands for cells.",
            "Mend it in Formulas > Name Manager, or write the report again.",
        )
    return area


def _spare_columns(calculation: Calculation, table: Area, outcome: Area, options: dict[str, Area]) -> dict[int, str]:
    """The headings, by column number. The model is the one in the report today, which its user may have changed."""
    book = calculation.book
    rows = book.stored(table)
    y, used = simplest(book.stored(outcome)), set[int | None]()
    with origins_known({"known_x": book.origin(table, table.sheet)}):
        for name, cell in options.items():
            if name == _FORECAST:
                chosen = read_options(simplest(book.stored(cell)))
                placed = place_rows(read_sheet(y, rows, options=chosen), chosen)
                sheet, used = placed.sample.sheet, used | placed.columns
            else:
                problem = read_problem("LINFIT", y, rows, simplest(book.stored(cell)), None)
                sheet, used = problem.sample.sheet, used | _columns_in_the_model(problem)
    return {
        table.left + place: source.name
        for place, source in enumerate(sheet.x if options else ())
        if place not in {*used, sheet.y_column} and any(row[place] is not None for row in rows)
    }


def _columns_in_the_model(problem: Problem) -> set[int | None]:
    sample, time = problem.sample, problem.options.time
    used = set(sample.readings)
    if (clusters := cluster_column(sample.sheet, problem.options)) not in problem.encoding.columns:
        used.discard(clusters)  # often people's IDs or names, and the intervals that rest on them are frozen
    return {*used, sample.timeline.column if sample.timeline else None, sample.sheet.find(time) if time else None}


def _needed_by_the_user(calculation: Calculation, whole: Area, table: Area) -> set[int]:
    """The table's columns that hold a formula, or that a formula or chart reads. Emptying one would change results."""
    areas = set(charted_ranges(calculation))
    for formula in calculation.formulas:
        try:
            read = set(precedents(calculation.evaluator_of(formula), formula))
        except (Uncalculable, RecursionError):
            read = {table}
        if formula.cell.sheet == chart_data.SHEET:  # it names the whole table, and takes only the predictor from it
            read.discard(whole)
        areas.update(area for area in (formula.extent, *read) if area.overlaps(table))
    inside = (area for area in areas if area.overlaps(table))
    return {column for area in inside for column in range(area.left, min(area.right, table.right) + 1)}
