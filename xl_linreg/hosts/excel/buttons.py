"""What the ribbon's buttons ask of Python. Where a button expects a list or a grid, a lone text is a refusal."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import xlwings as xw

from xl_linreg.a1.addresses import Area
from xl_linreg.errors import InputError
from xl_linreg.hosts import error_advice
from xl_linreg.hosts.excel import prompts
from xl_linreg.hosts.excel.cells import ERROR_CODES, argument_from
from xl_linreg.hosts.excel.services import Raw
from xl_linreg.hosts.origins import range_origin
from xl_linreg.inputs.values.dates import date_system
from xl_linreg.places import origins_known
from xl_linreg.presentation import selection
from xl_linreg.presentation.questions.catalogue import QUESTIONS
from xl_linreg.presentation.questions.sheets import steps_to_insert
from xl_linreg.presentation.selection import ExcelTable, SelectedTable, TablePlace


@xw.func
def find_table(values: Raw, block: Raw, selected: Raw, table: Raw) -> Raw:
    """The parts of a TablePlace, then a cell for each column's format. `table` is the Excel Table there, or False."""
    known = [ExcelTable(table[0], Area.of(table[1]), table[2], table[3])] if table else []
    try:
        place, samples = selection.find_table(argument_from(values[0]), Area.of(block), Area.of(selected), known)
    except InputError as refusal:
        return [[str(refusal)]]
    return [[*place, *samples]]


@contextmanager
def _dialogue(question: str, table: tuple[Any, ...], typed: str) -> Iterator[prompts.Dialogue]:
    """`table` is what the VBA's ReadTable gives. `typed` holds the replies so far, each ended by a unit separator."""
    values, found, formats, date1904, facts, hidden = table
    place = TablePlace(*found[: len(TablePlace._fields)]).hiding(hidden)
    with date_system(date1904), origins_known({"known_x": range_origin(place.address, facts)}):
        selected = SelectedTable(place, Area.of(place.address), argument_from(values[0]), formats)
        yield prompts.Dialogue(QUESTIONS[question], selected, typed.split("\x1f")[:-1])


@xw.func
def next_prompt(question: Raw, table: Raw, typed: Raw) -> Raw:
    try:
        with _dialogue(question, table, typed) as dialogue:
            return [list(dialogue.next_prompt())]
    except InputError as refusal:
        return [[str(refusal).strip()]]


@xw.func
def steps(question: Raw, table: Raw, typed: Raw, sheet_names: Raw, used: Raw) -> Raw:
    """`sheet_names` has a slash before each. `used` is the sheet's used range if the answer goes beside the table."""
    try:
        with _dialogue(question, table, typed) as dialogue:
            found = steps_to_insert(dialogue.form, sheet_names.split("/"), Area.of(used) if used else None)
    except InputError as refusal:
        return [[str(refusal).strip()]]
    return [[*step, step.need] for step in found]


@xw.func
def references(formula: Raw) -> Raw:
    """After two empty texts, so that the reply is always a list."""
    return [["", "", *error_advice.references(formula)]]


@xw.func
def advice(error_number: Raw, formula: Raw) -> Raw:
    """For a cell that shows the error with this number, or 0 for none, though no call has a reason."""
    code = ERROR_CODES.get(error_number, "#UNKNOWN!") if error_number else None
    return [[error_advice.advice(code, formula, "If the workbook came from another PC, click Repair.")]]


@xw.func
def write_example(name: Raw, addin: Raw) -> Raw:
    """Write a template, linked to the add-in that asks, in the user's temporary folder, and give its path."""
    from xl_linreg.workbooks.templates import write_template

    path = Path(tempfile.gettempdir(), f"xl-linreg {name}.xlsx")
    # Excel gives a file in OneDrive a web address. Formulas with no link find the open add-in by their names.
    write_template(name, path, None if "://" in addin else Path(addin))
    return [[str(path)]]
