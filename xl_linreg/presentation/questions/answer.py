"""A filled-in question's formula and its result, worked out before anything is written."""

from collections.abc import Callable
from typing import NamedTuple

from xl_linreg.dispatch import Cell, CellRows, call_with_reason
from xl_linreg.errors import InputError
from xl_linreg.inputs.options import read_options
from xl_linreg.inputs.ranges import as_rows
from xl_linreg.presentation.choices import choose_options
from xl_linreg.presentation.questions.catalogue import Picks, Verbatim, formula
from xl_linreg.presentation.questions.form import Form
from xl_linreg.wording import counted, figure, percent

_SHARES = ("Share", "R² part", "Captured")
_ERRORS = ("Std error", "Standard error")
_ROWS_SHOWN, _SENTENCES_SHOWN = 14, 6


class Preview(NamedTuple):
    """All text, for a pane or a dialog."""

    formula: str
    sentences: list[str]
    headings: list[str]
    rows: list[list[str]]
    remarks: list[str]


class Answer:
    """Raises InputError with the reason, if the formula would give an error."""

    def __init__(self, form: Form) -> None:
        self.form, self.question, self.table = form, form.question, form.table
        self.picks = form.picks
        self.y_name = form.columns["y"].name
        self.options = self.question.options_for(self.picks)
        self.remarks = list(filter(None, [self.table.place.remark]))
        if self.question.chooses:  # with every term listed, so that it leaves the user's columns as they are
            listed = self.question.options_for(Picks(self.picks.values))
            choices = choose_options(self.table.rows, self.y_name, listed)
            chosen, given = (read_options(each).given for each in (choices.options, listed))
            added = [f"{key}={value}" for key, value in chosen.items() if key not in given]
            self.options = "; ".join(filter(None, [self.options, *added]))
            self.remarks += choices.reasons
        self.cells = self.result()
        self.is_chance = self.question.per_row and "y.yes" in self.question.fields
        self.is_words = self.question.function == "LINEXPLAIN"
        in_words = self.question.in_words
        self.sentences = self.result(**in_words) if in_words else self.cells if self.is_words else []
        """One to a row, after its group's name if there are groups."""

    def result(self, function: str = "", options: str = "") -> CellRows:
        """Of the question's own call, or of one to another `function` or with more `options`."""
        rows = as_rows(self.table.cells, "the table")
        arguments = self._arguments(function, options, self.table.cells, lambda at: [[row[at]] for row in rows])
        cells, reason = call_with_reason(function or self.question.function, *arguments.values())
        if reason:
            raise InputError(reason, "")
        return cells

    def formula(self, function: str = "", options: str = "", **instead: object) -> str:
        """Likewise. `instead` replaces some of its arguments."""
        table = Verbatim(self.table.place.reference)
        arguments = self._arguments(function, options, table, lambda at: Verbatim(f"INDEX({table},0,{at + 1})"))
        return formula(function or self.question.function, arguments | instead)

    def _arguments(self, function: str, more: str, table: object, column: Callable[[int], object]) -> dict[str, object]:
        function, options = function or self.question.function, "; ".join(filter(None, [self.options, more]))
        return self.question.arguments_for(
            function, self.picks, options, table, lambda name: column(self.form.place_of(name))
        )

    @property
    def is_headed(self) -> bool:
        return all(isinstance(cell, str) for cell in self.cells[0]) and len(self.cells) > 1

    @property
    def headings(self) -> list[str]:
        """The result's own, or words for a bare row of figures."""
        if self.is_headed:
            return list(map(str, self.cells[0]))
        first = self.form.columns["x"].name if "x" in self.form.columns else self.y_name
        return [first, "Lower", "Upper", "Note"][: len(self.cells[0])]

    @property
    def body(self) -> CellRows:
        return self.cells[self.is_headed :]

    def is_share(self, heading: str) -> bool:
        return heading in _SHARES or self.is_chance

    def preview(self) -> Preview:
        first = int(self.question.function == "LINFORECAST")  # its summary has a heading
        sentences = [": ".join(map(str, row)) for row in self.sentences[first : first + _SENTENCES_SHOWN]]
        remarks = list(self.remarks)
        headings, body = self.headings, [] if self.is_words else self.body
        if self.question.per_row:  # in the sheet it lies beside its rows, and here it needs their numbers
            headings = ["Row", *headings]
            body = [[str(number), *row] for number, row in enumerate(body, self.table.area.top + self.is_headed)]
        shown = body[-_ROWS_SHOWN:] if "window" in self.question.fields else body[:_ROWS_SHOWN]
        named = self.question.preview or [heading for heading in headings if not heading.startswith(_ERRORS)]
        wanted = [
            (at, heading)
            for at, heading in enumerate(headings)
            if heading in named and any(row[at] != "" for row in shown)
        ]
        if hidden := len(body) - len(shown):
            remarks.append(f"The result has {counted(hidden, 'more row')}.")
        rows = [[self._shown(row[at], heading) for at, heading in wanted] for row in shown]
        return Preview(self.formula(), sentences, [name for _, name in wanted], rows, remarks)

    def _shown(self, cell: Cell, heading: str) -> str:
        if not isinstance(cell, float):
            return str(cell)
        if heading == "p-value":
            return "<0.001" if cell < 0.001 else f"{cell:.3f}"
        if self.is_share(heading):
            return percent(round(cell, 3))
        return f"{cell:,.0f}" if 1000 <= abs(cell) < 1e15 else figure(cell)
