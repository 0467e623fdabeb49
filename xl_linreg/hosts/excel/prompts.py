"""A question's form as a run of Excel's own input boxes, and then a message box with the answer."""

from collections.abc import Sequence
from typing import NamedTuple

from xl_linreg.errors import InputError
from xl_linreg.presentation.questions.answer import Answer
from xl_linreg.presentation.questions.catalogue import Question
from xl_linreg.presentation.questions.form import Control, Form, read_number
from xl_linreg.presentation.questions.sheets import steps_to_insert
from xl_linreg.presentation.selection import SelectedTable
from xl_linreg.wording import match_key, quoted, short

_NONE = "-"  # an empty reply cannot be told from Cancel
_LONGEST_PART = 700  # a box holds 1,024 characters, and the reply to an input box 255
_AFTER_REFUSAL = "Nothing was added. If an option would settle it, type that here. Otherwise click Cancel."
_WHERE = "Put it on a new sheet? No puts it beside the table."


class Prompt(NamedTuple):
    kind: str
    """"ask" for a reply. Then "where" or "beside" to offer the answer, or "ready" to add it with no more ado."""
    text: str = ""
    default: str = ""


class Dialogue:
    """Replays the `replies` so far. One that does not suit its control is passed over, and so is asked for again."""

    def __init__(self, question: Question, table: SelectedTable, replies: Sequence[str]) -> None:
        self._chosen: dict[str, str | list[str]] = {}
        self._complaint = ""
        self.form = Form(question, table, self._chosen)
        for reply in replies:
            control = self._control or self.form.controls[-1]
            value = _understood(control, reply.strip())
            self._complaint = f"{quoted(reply)} will not do here.\n" * (value is None)
            if value is not None:
                self._chosen[control.key] = value
                self.form = Form(question, table, self._chosen)

    @property
    def _control(self) -> Control | None:
        """The next that offers a choice. The last, for more options, is asked for only after a refusal."""
        offering = (each for each in self.form.controls[:-1] if len(each.options) != 1 or each.blank)
        return next((each for each in offering if each.key not in self._chosen), None)

    def next_prompt(self) -> Prompt:
        question, place = self.form.question, self.form.table.place
        if control := self._control:
            heading = f"{question.text}\nTable: {place.address} {place.remark}".strip()
            return Prompt("ask", f"{self._complaint}{heading}\n\n{_request(control)}", _default(control))
        try:
            if not question.function:
                steps_to_insert(self.form, [], None)
                return Prompt("ready")
            shown = Answer(self.form).preview()
        except InputError as refusal:
            return Prompt("ask", f"{refusal}\n\n{_AFTER_REFUSAL}", str(self._chosen.get("options", "")))
        table = ["\t".join(short(cell, 60) for cell in row) for row in [shown.headings, *shown.rows[:6]]]
        answer = short("\n".join(shown.sentences or table), _LONGEST_PART)
        kind, where = ("beside", "Put it beside the table?") if question.per_row else ("where", _WHERE)
        return Prompt(kind, f"{answer}\n\n{short(shown.formula, 240)}\n\n{where}")


def _request(control: Control) -> str:
    how = {"one": "Type its name or number.", "many": "Type their numbers, with commas between."}
    blank = f"Type {_NONE} for: {control.blank}." * bool(control.blank)
    options = short("\n".join(f"{number}  {each}" for number, each in enumerate(control.options, 1)), _LONGEST_PART)
    return f"{control.label}. {how.get(control.kind, '')} {blank}\n{options}".strip()


def _default(control: Control) -> str:
    if isinstance(control.value, list):
        return ",".join(str(control.options.index(each) + 1) for each in control.value) or _NONE
    return control.value or _NONE


def _understood(control: Control, reply: str) -> str | list[str] | None:
    if reply == _NONE:
        return [] if control.kind == "many" else "" if control.blank else None
    if control.kind in ("number", "text"):
        return reply if control.kind == "text" or read_number(reply) is not None else None
    numbered = {str(number): each for number, each in enumerate(control.options, 1)}
    named = {match_key(each): each for each in control.options}
    if control.kind == "one":  # a value such as 2 is itself, before it is the second choice
        return (numbered | named).get(match_key(reply))
    found = [(named | numbered).get(match_key(part), "") for part in reply.split(",")]
    return found if all(found) else None
