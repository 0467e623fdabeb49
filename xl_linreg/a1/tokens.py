"""A formula's text as tokens. Any text can be split, so a formula can be respelled even if it cannot be parsed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from .addresses import CORNER, LAST_COLUMN, LAST_ROW, column_letters, column_number

_COLUMN = r"\$?(?:[A-Z]{1,2}|[A-W][A-Z]{2}|X[A-E][A-Z]|XF[A-D])"
_ROW = r"\$?[1-9][0-9]{0,6}"
_LETTER = r"[\w.\\?\x80-\U0010ffff]"
_NAME = rf"(?![0-9.?]){_LETTER}+"
_BRACKETS = r"\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*\])*\]"
_TOKEN = re.compile(
    rf"""
      (?P<symbol><>|<=|>=|[-+*/^&=<>%,;:(){{}}@])
    | (?P<text>"(?:[^"]|"")*")
    | (?P<space>\s+)
    | (?:(?P<owner>'(?:[^']|'')+'|xl-linreg\.xlam|\[[^\[\]]+\](?:{_LETTER}+(?::{_LETTER}+)?)?
          |{_LETTER}+(?::{_LETTER}+)?|\#REF)!(?=[\w$\#\\]))?
      (?: (?P<function>{_NAME})(?=\()
        | (?P<area>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?!{_LETTER}|[(\[!])
        | (?P<table>(?:{_NAME})?{_BRACKETS})
        | (?P<name>{_NAME})
        | (?P<error>\#(?:N/A|DIV/0!|NAME\?|(?:NULL|NUM|REF|VALUE|SPILL|CALC)!))
      )
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:E[-+]?[0-9]+)?)
    | (?P<other>.)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII,
)


class Token(NamedTuple):
    kind: str
    owner: str
    """What stands before `!`, as written: a sheet, a link such as `[1]`, or a path."""
    text: str
    start: int
    end: int


class Corner(NamedTuple):
    """One end of a reference. The row of `A:A` and the column of `1:1` are 0."""

    row: int
    column: int
    fixed_row: bool
    fixed_column: bool

    def moved(self, down: int, across: int) -> tuple[int, int]:
        """Where it points once the formula is copied that far. As in Excel, it wraps round the sheet's edge."""
        return (
            self.row if self.fixed_row else (self.row + down - 1) % LAST_ROW + 1,
            self.column if self.fixed_column else (self.column + across - 1) % LAST_COLUMN + 1,
        )

    def spelled(self, down: int, across: int) -> str:
        row, column = self.moved(down, across)
        letters = f"{'$' if self.fixed_column else ''}{column_letters(column)}" if column else ""
        digits = f"{'$' if self.fixed_row else ''}{row}" if row else ""
        return letters + digits


def tokenize(formula: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(formula):
        kind = match.lastgroup or "other"
        yield Token(kind, match["owner"] or "", match[kind], *match.span())


def rewrite(formula: str, replacement: Callable[[Token], str | None]) -> str:
    """The formula with each token for which `replacement` gives a text swapped for that text."""
    return "".join(
        formula[token.start : token.end] if (new := replacement(token)) is None else new for token in tokenize(formula)
    )


def corners(area: str) -> list[Corner]:
    found = []
    for end in area.split(":"):
        column_dollar, letters, row_dollar, digits = CORNER.findall(end)[0]
        column = column_number(letters) if letters else 0
        found.append(
            Corner(int(digits or 0), column, bool(row_dollar or not digits), bool(column_dollar or not column))
        )
    return found


def copied(formula: str, down: int, across: int) -> str:
    """The formula as it reads once it is copied that many rows down and columns across."""
    if not (down or across):
        return formula
    pieces = _around_relative_corners(formula)
    return "".join([piece if isinstance(piece, str) else piece.spelled(down, across) for piece in pieces])


@lru_cache(maxsize=1024)
def _around_relative_corners(formula: str) -> list[str | Corner]:
    pieces: list[str | Corner] = []
    done = 0
    for token in tokenize(formula):
        if token.kind == "area" and not all(end.fixed_row and end.fixed_column for end in corners(token.text)):
            first, *last = corners(token.text)
            pieces += [formula[done : token.end - len(token.text)], first]
            if last:
                pieces += [":", *last]
            done = token.end
    return [*pieces, formula[done:]]


class FilledDown:
    """Notices when a formula is the one above it filled down, so that a long column need be parsed only once."""

    def __init__(self) -> None:
        self._firsts: dict[int, tuple[str, int]] = {}

    def origin(self, formula: str, row: int, column: int) -> tuple[str, tuple[int, int]]:
        """A formula, and the shift by which to copy it, that give exactly this formula."""
        first, first_row = self._firsts.get(column, ("", row))
        if copied(first, row - first_row, 0) != formula:
            first, first_row = self._firsts[column] = formula, row
        return first, (row - first_row, 0)
