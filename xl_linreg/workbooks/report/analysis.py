"""From a file's cells to the table that a report holds, and the model that it fits."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from xl_linreg.dispatch import CellRows, call
from xl_linreg.errors import CellError, InputError
from xl_linreg.inputs.layout.tables import find_heading, likely_headings
from xl_linreg.inputs.options import read_options
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.tidy import TidyTable, tidy_table
from xl_linreg.inputs.values.cells import Kind, is_blank, kind_of
from xl_linreg.presentation.facts import ModelFacts, shared, table_from
from xl_linreg.presentation.judgement import Judgement, judge, outlooks_of
from xl_linreg.results.forecast.outlook import Outlooks
from xl_linreg.wording import listing, nearest, quoted
from xl_linreg.workbooks.data_file import DataFile
from xl_linreg.workbooks.data_file.rows import FileRows


@dataclass(frozen=True)
class TidyFile:
    data: DataFile
    table: TidyTable
    """With its text converted, for the Data sheet."""
    judgement: Judgement
    remarks: list[str]
    """What was chosen for the user, each in a sentence."""

    @property
    def y_name(self) -> str:
        return self.table.headings[self.table.y_index]


@dataclass(frozen=True)
class Analysis:
    headings: list[str]
    rows: FileRows
    """Those of the Data sheet, below its headings."""
    y_column: int
    categories: dict[int, list[str]]
    judgement: Judgement
    """With options that suit the Data sheet."""
    remarks: list[str]

    @property
    def y_name(self) -> str:
        return self.headings[self.y_column]

    @property
    def options(self) -> str:
        return self.judgement.regression or ""

    @cached_property
    def _data_sheet(self) -> FileRows:
        return [list(self.headings), *self.rows]

    @cached_property
    def facts(self) -> ModelFacts:
        return ModelFacts(self._data_sheet, self.y_name, self.options, self.judgement.model)

    @cached_property
    def outlooks(self) -> Outlooks:
        sheet = read_sheet(self.y_name, self._data_sheet, options=read_options(self.judgement.forecast))
        return outlooks_of(sheet, self.judgement.forecast or "")

    def used(self, column: int) -> list[object]:
        """A column's cells in the rows that the charts draw, which are all in the fit."""
        return [self.rows[row - 1][column] for row in sorted(self.facts.drawn)]


def tidy_file(data: DataFile, y_heading: str, given: str | None) -> TidyFile:
    if find_heading(data.rows, y_heading, None) is None:
        headings = likely_headings(data.rows)
        advice = nearest(y_heading, headings) if headings else "Add a row of headings above the data."
        raise InputError(f"The data has no column headed {quoted(y_heading)}.", advice)
    with data.placed():
        rows, empty = _without_empty_columns(data.rows, y_heading, given)
        found = judge(rows, y_heading, given)
        table = tidy_table(found.reading)
    remarks = [*data.remarks, *([f"Left out {listing(empty, 12)}: empty."] if empty else []), *found.reasons]
    return TidyFile(replace(data, rows=rows), table, found, remarks)


def _without_empty_columns(rows: FileRows, y_heading: str, options: str | None) -> tuple[FileRows, list[str]]:
    """The rows with no heading over an empty column, and those headings. Data will not hold them for terms= to name."""
    if not any(map(is_blank, rows[-1])):
        return rows, []
    sheet = read_sheet(y_heading, rows, options=read_options(options))
    empty = [at for at, source in enumerate(sheet.x) if source.column.is_empty and at != sheet.y_column]
    if sheet.across or not empty:
        return rows, []
    above = [[None if at in empty else cell for at, cell in enumerate(row)] for row in rows[: sheet.y.top]]
    return [*above, *rows[sheet.y.top :]], [name for at in empty if (name := sheet.block.headings[at])]


def printed_tables(tidy: TidyFile) -> dict[str, CellRows]:
    """The tables to print, by title. They count rows as the file does."""
    known, found, tables = shared(tidy.y_name, tidy.data.rows), tidy.judgement, {}
    with tidy.data.placed():
        if found.regression is not None:
            arguments = *known, found.regression
            tables["Fit"] = table_from("LINFIT", *arguments)
            drivers = call("LINDRIVERS", *arguments)
            if len(drivers) > 2 and not isinstance(drivers[0][0], CellError):
                tables["Drivers"] = drivers
            tables["In words"] = table_from("LINEXPLAIN", *arguments)
            tables["Findings"] = table_from("LINCHECK", *arguments)
        if found.forecast is not None:
            for title, view in (("Forecast", "forecast"), ("The forecast in words", "summary")):
                tables[title] = table_from("LINFORECAST", *known, None, f"{found.forecast}; view={view}")
    return tables


def analyse(tidy: TidyFile) -> Analysis:
    table = tidy.table
    if all(kind_of(heading) is not Kind.TEXT for heading in table.headings):
        raise InputError(
            "Every heading is a number or a date, so the report's formulas could not tell the headings from the data.",
            'Put a word in one of them, as in "Sales 2025".',
        )
    # A copied total would be a constant, and would be fitted as data once an edit stopped it from adding up.
    kept = {index: row for index, row in enumerate(table.rows) if type(row[0]) is float or not all(map(is_blank, row))}
    not_data = [str(table.top + 1 + index) for index in table.not_data if kept.pop(index, None)]
    remarks = list(tidy.remarks)
    if not_data:
        numbers = f"{'row' if len(not_data) == 1 else 'rows'} {listing(not_data)}"
        remarks.append(f"Totals and closing notes were not copied to the Data sheet: {numbers} of the file.")

    found = tidy.judgement
    regression, forecast = (
        each and re.sub(r"(?i)\bheadings\s*=\s*\d+", "headings=1", each) for each in (found.regression, found.forecast)
    )
    size = len(tidy.data.rows), len(tidy.data.rows[0])
    is_in_place = found.model and not found.model.sample.sheet.across and size == (1 + len(kept), len(table.headings))
    model = found.model if is_in_place and table.top == 1 else None  # its rows are then those of the Data sheet
    found = found._replace(regression=regression, forecast=forecast, model=model)
    analysis = Analysis(table.headings, list(kept.values()), table.y_index, table.categories, found, remarks)
    try:
        if regression is not None:
            analysis.facts  # noqa: B018
    except InputError:
        with tidy.data.placed():  # there will be no Data sheet for the message to cite
            table_from("LINFIT", tidy.y_name, tidy.data.rows, tidy.judgement.regression)
        raise
    return analysis
