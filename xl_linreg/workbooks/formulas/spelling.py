"""The ways in which applications spell a call to one of our functions, and a value inside a formula."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xl_linreg.a1.addresses import unquoted
from xl_linreg.a1.tokens import Token, rewrite, tokenize
from xl_linreg.functions import FUNCTIONS
from xl_linreg.workbooks.formulas.values import CellGrid, CellValue, to_text

WEB_PREFIX = "_xldudf_"
# Excel marks a function that it does not know with _xludf. LibreOffice puts the extension's service name first.
# A web add-in's function is _xldudf_NAME, or _xldudf_NAMESPACE_NAME.
_OUR_NAME = re.compile(
    rf"(?:{WEB_PREFIX}(?:[\w.]+[_.])?|(?:_xludf\.)?(?:[\w.]*linreg[\w.]*\.)?)({'|'.join(FUNCTIONS)})",
    re.IGNORECASE | re.ASCII,
)
_MENTION = re.compile("|".join(FUNCTIONS), re.IGNORECASE)
_ADDIN = re.compile(r"(?:^|[\\/\[])xl[-_]linreg[^\\/]*\.xlam\]?$", re.IGNORECASE)
_LINK = re.compile(r"\[([0-9]{1,9})\]")


def is_addin(path: str) -> bool:
    return _ADDIN.search(path) is not None


@dataclass(frozen=True)
class OurFunctions:
    """Tells calls to our functions from the rest in one workbook. Another add-in's namesake is not ours."""

    links: Sequence[str] = ()
    """Where each of the workbook's links leads. A formula knows the first as [1]."""
    other_web_functions: frozenset[str] = frozenset()
    """The functions that other web add-ins declare in the workbook, in capitals."""

    def named(self, owner: str, name: str) -> str | None:
        """Which of our functions a call to `owner!name` is, if any."""
        match = _OUR_NAME.fullmatch(name)
        if match is None or name.upper() in self.other_web_functions:
            return None
        if link := _LINK.fullmatch(owner):
            number = int(link[1])
            ours = not 1 <= number <= len(self.links) or is_addin(self.links[number - 1])
        else:
            ours = not owner or is_addin(owner)
        return match[1].upper() if ours else None

    def of_token(self, token: Token) -> str | None:
        return self.named(unquoted(token.owner), token.text) if token.kind == "function" else None

    def used_in(self, formula: str) -> bool:
        return _MENTION.search(formula) is not None and any(map(self.of_token, tokenize(formula)))


def renumbered(formula: str, numbers: Mapping[int, int]) -> str:
    """The formula once links have been removed. `numbers` holds the new number of each link that stays."""

    def respell(token: Token) -> str | None:
        link = _LINK.search(token.owner)
        if link is None or link[1] == "0":  # [0] is the workbook itself
            return "#REF!" if is_addin(unquoted(token.owner)) else None
        if int(link[1]) not in numbers:
            return "#REF!"
        return f"{token.owner.replace(link[0], f'[{numbers[int(link[1])]}]', 1)}!{token.text}"

    return rewrite(formula, respell) if "!" in formula else formula


def number_text(number: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(number + 0.0).removesuffix(".0").upper()


def literal(grid: CellGrid) -> str:
    """A constant that can stand where a call with this result stood."""

    def spell(cell: CellValue) -> str:
        if isinstance(cell, str):
            return '"' + cell.replace('"', '""') + '"'
        if isinstance(cell, float):
            return number_text(cell)
        return to_text(cell) if isinstance(cell, bool) else str(cell or 0)

    if len(grid) > 1 or len(grid[0]) > 1:
        return "{" + ";".join(",".join(map(spell, row)) for row in grid) + "}"
    cell = grid[0][0]
    if isinstance(cell, str) and len(cell) > 255:  # Excel's limit for one piece of text in a formula
        return "(" + "&".join(spell(cell[start : start + 120]) for start in range(0, len(cell), 120)) + ")"
    return f"({spell(cell)})" if isinstance(cell, float) and cell < 0 else spell(cell)
