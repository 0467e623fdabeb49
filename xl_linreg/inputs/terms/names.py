"""Finding the column that a piece of a term names. A heading may itself hold brackets, commas or signs."""

import re
from collections.abc import Container
from typing import NamedTuple

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import BRACKETED, split_outside, unbracketed
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.wording import match_key, quoted, short

Y_COLUMN = -1
"""The `column` of a transform of y, which need not be in known_x."""
CALL = re.compile(r"([^\W\d]\w*)\s*\((.*)\)", re.DOTALL)


def _in_brackets(depth: int) -> str:
    inner = f"|{_in_brackets(depth - 1)}" if depth > 1 else ""
    return rf"\((?:{BRACKETED}|[^()]{inner})*+\)"


DEEPEST = 3  # as in ln(lag(Price (USD), 2) + 1)
_QUOTED = f"{BRACKETED}|{_in_brackets(DEEPEST)}"


class Names(NamedTuple):
    """It finds the columns of one sheet in the text of a term."""

    sheet: Sheet
    option: str
    """The one that holds the text, such as "terms=", for messages."""
    functions: Container[str]

    def is_heading(self, text: str) -> bool:
        return self.sheet.find(text) is not None

    def is_column(self, text: str) -> bool:
        return _place(text, self.sheet) is not None or self._is_y(text)

    def is_call(self, text: str) -> bool:
        call = CALL.fullmatch(text.strip())
        return call is not None and call[1].lower() in self.functions

    def column(self, text: str, may_be_y: bool = False) -> tuple[int, str]:
        """The place and the heading of the column that a text names. Raises InputError if there is none."""
        if may_be_y and self._is_y(text):
            return Y_COLUMN, self.sheet.y.name
        if self.is_call(text) and not self.is_column(text):
            raise InputError(
                f"{self.option} cannot put {quoted(text)} inside another function.",
                "Only ln() takes one, as in ln(lag(Spend, 2)). For anything else, add a column to the sheet.",
            )
        at = find_column(text, self.sheet, self.option)
        return at, self.sheet.x[at].name

    def _is_y(self, text: str) -> bool:
        """y answers to its heading, also where known_x lacks it, and to "y" unless a column is called that."""
        at, key = _place(text, self.sheet), match_key(unbracketed(text))
        if key == "y" and at is None:
            return True
        if at is not None and (at == self.sheet.y_column or key == "y"):
            return at == self.sheet.y_column
        return key == match_key(self.sheet.y.name)

    def split(self, text: str, separator: str) -> list[str]:
        """Split at a pattern, but not inside brackets or a heading."""
        return [text] if self.is_heading(text) else split_outside(text, separator, _QUOTED)

    def column_and_argument(self, text: str, may_be_y: bool = False) -> tuple[int, str, str]:
        """The column before the first comma, and the text after it, which starts with any space that was typed."""
        text = text.strip()
        before_last, _, last = text.rpartition(",")
        if not self.is_heading(text) and before_last and self.is_heading(before_last):  # a heading may hold a comma
            return *self.column(before_last, may_be_y), last
        column = self.split(text, ",")[0]
        return *self.column(column, may_be_y), text[len(column) :].lstrip().removeprefix(",")


def _place(text: str, sheet: Sheet) -> int | None:
    name = unbracketed(text)
    at = sheet.find(name)
    if at is None:
        at = sheet.find(text)
    if at is None and re.fullmatch("#[0-9]{1,5}", name) and 1 <= int(name[1:]) <= len(sheet.x):
        at = int(name[1:]) - 1
    return at


def find_column(text: str, sheet: Sheet, option: str) -> int:
    name, at = unbracketed(text), _place(text, sheet)
    if not name:
        raise InputError(f"{option} has a +, * or bracket with no column beside it.", "Write it as in Hours + Type.")
    if at is None:
        if len(parts := re.split("[-,:/]", name)) > 1 and all(sheet.find(part) is not None for part in parts[:50]):
            raise InputError(
                f"{option} cannot read {quoted(name)}.", "Put + between terms, or * for two and their product."
            )
        raise sheet.unknown_column(name)
    if at == sheet.y_column:
        raise InputError(f"{option} lists {short(sheet.y.name)}, which is y itself.", f"Take it out of {option}.")
    return at
