"""The `terms=` language. It is parsed here, and never run."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from xl_linreg.errors import InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.options import BRACKETED, bracketed, split_outside, unbracketed
from xl_linreg.inputs.sample import ColumnRequest
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.terms.calendar import Month, Quarter, Trend, Weekday
from xl_linreg.inputs.terms.carryover import Carryover
from xl_linreg.inputs.terms.categorical import Category
from xl_linreg.inputs.terms.habits import habit_error
from xl_linreg.inputs.terms.lags import Lag
from xl_linreg.inputs.terms.numeric import AsItIs, Log, SquareRoot
from xl_linreg.inputs.terms.searchable import Searchable
from xl_linreg.inputs.terms.thresholds import Kink, Step
from xl_linreg.inputs.terms.transform import Y_COLUMN, Transform
from xl_linreg.wording import closest, listing, match_key, quoted, short

TRANSFORMS: dict[str, type[Transform]] = {
    "ln": Log,
    "log": Log,
    "sqrt": SquareRoot,
    "kink": Kink,
    "step": Step,
    "lag": Lag,
    "carryover": Carryover,
    "trend": Trend,
    "month": Month,
    "quarter": Quarter,
    "weekday": Weekday,
    "category": Category,
}
_CALL = re.compile(r"([^\W\d]\w*)\s*\((.*)\)", re.DOTALL)
_MINUS = r"^-|(?<=[\s,])-"


def _in_brackets(depth: int) -> str:
    inner = f"|{_in_brackets(depth - 1)}" if depth > 1 else ""
    return rf"\((?:{BRACKETED}|[^()]{inner})*+\)"


_DEEPEST = 3  # as in ln(lag(Price (USD), 2) + 1)
_QUOTED = f"{BRACKETED}|{_in_brackets(_DEEPEST)}"


class Expression(NamedTuple):
    """What stands between two plus signs: transforms that are crossed, each with its highest power."""

    text: str
    """Empty for a column that is in the model by default."""
    factors: tuple[tuple[Transform, int], ...]

    @property
    def columns(self) -> set[int]:
        return {transform.column for transform, _ in self.factors}

    @property
    def lacks_number(self) -> bool:
        return any(isinstance(each, Searchable) and each.lacks_number for each, _ in self.factors)

    @property
    def is_plain(self) -> bool:
        """It is one column, just as it stands."""
        return [(transform.is_identity, power) for transform, power in self.factors] == [(True, 1)]


def read_terms(text: str | None, sheet: Sheet, option: str = "terms=") -> list[Expression]:
    if text is None:
        return _every_column_but(sheet.taken, sheet)
    if text.lower() == "none":
        return []
    names = _Names(sheet, option)
    listed, unwanted = _listed_and_unwanted(text, names)
    limits.check_terms(len(set(listed)))
    expressions = [Expression(part, _factors(part, names)) for part in dict.fromkeys(listed)]
    if not unwanted:
        return expressions
    replaced = {column for expression in expressions for column in expression.columns}
    left_out = sheet.taken | replaced | {_unwanted_column(name, names) for name in dict.fromkeys(unwanted)}
    # In the order of the sheet's columns, with y's lags last.
    expressions += _every_column_but(left_out, sheet)
    return sorted(expressions, key=lambda each: each.factors[0][0].column % (len(sheet.x) + 1))


def column_requests(expressions: Iterable[Expression]) -> list[ColumnRequest]:
    """What the terms need of known_x."""
    return [each.request for expression in expressions for each, _ in expression.factors if not each.reads_y]


def spelled(expression: Expression, sheet: Sheet) -> str:
    return expression.text or bracketed(sheet.x[expression.factors[0][0].column].name)


def _every_column_but(left_out: frozenset[int], sheet: Sheet) -> list[Expression]:
    columns = [at for at in range(len(sheet.x)) if at not in left_out]
    limits.check_terms(len(columns))
    return [Expression("", ((AsItIs(at, sheet.x[at].name), 1),)) for at in columns]


def _listed_and_unwanted(text: str, names: "_Names") -> tuple[list[str], list[str]]:
    """A minus at the start, or after a space, a comma or a plus, leaves a column out, unless it is in a heading."""
    if text.startswith("-") and names.is_heading(text[1:]) and not names.is_heading(text):
        return [], [text[1:]]
    listed, unwanted = [], []
    for part in names.split(text, r"\+"):
        pieces = names.split(part, "[*×^]") if "-" in part else []
        if all(len(names.split(piece, _MINUS)) == 1 for piece in pieces):
            listed.append(part)
        else:
            first, *rest = (each.rstrip(", ") for each in names.split(part, _MINUS))
            listed += [first] if first else []
            unwanted += rest
    return listed, unwanted


def _unwanted_column(text: str, names: "_Names") -> int:
    if not names.is_column(text):
        if text == "1":
            raise InputError(f'{names.option} cannot read "-1".', 'For a fit through zero, write "intercept=no".')
        if (call := _CALL.fullmatch(text)) and call[1].lower() in TRANSFORMS:
            raise InputError(f"{names.option} has a minus before {quoted(text)}.", "Put it only before a heading.")
    return find_column(text, names.sheet, names.option)


def _factors(text: str, names: "_Names") -> tuple[tuple[Transform, int], ...]:
    parts = [text] if names.is_heading(text) else names.split(text.replace("**", "^"), "[*×]")
    limits.check_terms(2 ** min(len(set(parts)), 16) - 1)
    powers: dict[Transform, int] = {}
    for part in parts:
        base, *exponents = names.split(part, r"\^")
        if exponents and not (len(exponents) == 1 and re.fullmatch("0*[1-9][0-9]{0,8}", exponents[0])):
            raise InputError(
                f"In {names.option}, the power in {quoted(part)} is not a whole number of 1 or more.",
                "Write it as in Hours^2, or use sqrt() or ln().",
            )
        transform = names.transform(base)
        powers[transform] = limits.check_degree(
            powers.get(transform, 0) + int(exponents[0].lstrip("0") if exponents else 1)
        )
    return tuple(powers.items())


class _Names(NamedTuple):
    """The `Names` of one sheet."""

    sheet: Sheet
    option: str
    depth: int = 0
    """How many functions the text is inside."""

    def is_heading(self, text: str) -> bool:
        return self.sheet.find(text) is not None

    def is_column(self, text: str) -> bool:
        return _place(text, self.sheet) is not None or self._is_y(text)

    def column(self, text: str, may_be_y: bool = False) -> tuple[int, str]:
        if may_be_y and self._is_y(text):
            return Y_COLUMN, self.sheet.y.name
        call = _CALL.fullmatch(text.strip())
        if call and call[1].lower() in TRANSFORMS and not self.is_column(text):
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
        return [text] if self.is_heading(text) else split_outside(text, separator, _QUOTED)

    def column_and_argument(self, text: str, may_be_y: bool = False) -> tuple[int, str, str]:
        text = text.strip()
        before_last, _, last = text.rpartition(",")
        if not self.is_heading(text) and before_last and self.is_heading(before_last):  # a heading may hold a comma
            return *self.column(before_last, may_be_y), last
        column = self.split(text, ",")[0]
        return *self.column(column, may_be_y), text[len(column) :].lstrip().removeprefix(",")

    def transform(self, text: str) -> Transform:
        call = _CALL.fullmatch(text)
        if self.is_column(text):
            return AsItIs(*self.column(text))
        if call and call[1].lower() in TRANSFORMS and self.depth < _DEEPEST:
            return TRANSFORMS[call[1].lower()].parse(call[2], self._replace(depth=self.depth + 1))
        if error := habit_error(text, self):
            raise error
        if call and call[1].lower() not in TRANSFORMS and self.is_column(self.split(call[2], ",")[0]):
            raise InputError(f"{self.option} has no function {quoted(call[1])}.", _function_advice(call[1].lower()))
        return AsItIs(*self.column(text))


def _function_advice(keyword: str) -> str:
    if keyword.startswith("log"):
        return "Use ln(), the natural log."
    if close := closest(keyword, TRANSFORMS):
        return f"Did you mean {quoted(close)}?"
    keywords = list(dict.fromkeys(kind.keyword for kind in TRANSFORMS.values()))
    return f"Use {listing(keywords, len(keywords), 'or')}, or add a column to the sheet."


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
