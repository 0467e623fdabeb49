"""A filled-in question's formula and its result, worked out before anything is written."""

from typing import NamedTuple

from xl_linreg.dispatch import Cell, CellRows, call_with_reason
from xl_linreg.errors import InputError
from xl_linreg.presentation.choices import choose_options
from xl_linreg.presentation.questions.catalogue import Picks, Reference, formula
from xl_linreg.presentation.questions.form import Form
from xl_linreg.wording import counted, figure, percent

SHARES = ("Share", "R² part")
_ROWS_SHOWN, _SENTENCES_SHOWN = 14, 5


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
        self._picks = form.picks
        self.y_name = form.columns["y"].name
        self.options, self.remarks = self.question.options_for(self._picks), []
        if self.question.chooses:
            choices = choose_options(self.table.rows, self.y_name, self.options)
            self.options, self.remarks = choices.options, choices.reasons
        self.cells = self.result()
        self.is_chance = self.question.per_row and "y.yes" in self.question.fields
        self.is_words = self.question.function == "LINEXPLAIN"
        words = self.result(**self.question.in_words) if self.question.in_words else self.cells * self.is_words
        self.sentences = [str(row[0]) for row in words]

    def arguments(self, table: object, function: str = "", options: str = "") -> dict[str, object]:
        """Those of the question's own call, or of one to another `function` or with more `options`."""
        picks = Picks({**self._picks.values, "table": table})
        options = "; ".join(filter(None, [self.options, options]))
        return self.question.arguments_for(function or self.question.function, picks, table, options)

    def result(self, function: str = "", options: str = "") -> CellRows:
        arguments = self.arguments(self.table.cells, function, options).values()
        cells, reason = call_with_reason(function or self.question.function, *arguments)
        if reason:
            raise InputError(reason, "")
        return cells

    def formula(self, function: str = "", options: str = "", **instead: object) -> str:
        """`instead` replaces some of its arguments."""
        arguments = self.arguments(Reference(self.table.place.reference), function, options)
        arguments |= {name: value for name, value in instead.items() if name in arguments}
        return formula(function or self.question.function, arguments)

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
        return heading in SHARES or self.is_chance

    def preview(self) -> Preview:
        sentences, remarks = self.sentences[:_SENTENCES_SHOWN], [self.table.place.remark, *self.remarks]
        body = [] if self.is_words else self.body
        shown = body[-_ROWS_SHOWN:] if "window" in self.question.fields else body[:_ROWS_SHOWN]
        named = self.question.preview or [heading for heading in self.headings if "error" not in heading]
        wanted = [
            (at, heading)
            for at, heading in enumerate(self.headings)
            if heading in named and any(row[at] != "" for row in shown)
        ]
        if hidden := len(body) - len(shown):
            remarks.append(f"The result has {counted(hidden, 'more row')}.")
        rows = [[self._shown(row[at], heading) for at, heading in wanted] for row in shown]
        return Preview(self.formula(), sentences, [name for _, name in wanted], rows, list(filter(None, remarks)))

    def _shown(self, cell: Cell, heading: str) -> str:
        if not isinstance(cell, float):
            return str(cell)
        if heading == "p-value":
            return "<0.001" if cell < 0.001 else f"{cell:.3f}"
        if self.is_share(heading):
            return percent(round(cell, 3))
        return f"{cell:,.0f}" if 1000 <= abs(cell) < 1e15 else figure(cell)
