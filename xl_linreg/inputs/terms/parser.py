"""The `terms=` language. It is parsed here, and never run."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from xl_linreg.errors import InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.sample import ColumnRequest
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.terms.calendar import Month, Quarter, Trend, Weekday
from xl_linreg.inputs.terms.carryover import Carryover
from xl_linreg.inputs.terms.categorical import Category
from xl_linreg.inputs.terms.habits import habit_error
from xl_linreg.inputs.terms.lags import Lag
from xl_linreg.inputs.terms.names import CALL, DEEPEST, Names, find_column
from xl_linreg.inputs.terms.numeric import AsItIs, Log, SquareRoot, split_off_shift
from xl_linreg.inputs.terms.searchable import Searchable
from xl_linreg.inputs.terms.thresholds import Kink, Step
from xl_linreg.inputs.terms.transform import NumericTransform, Transform
from xl_linreg.wording import closest, listing, quoted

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
_MINUS = r"^-|(?<=[\s,])-"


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

    def mapped(self, change: Callable[[Transform], Transform]) -> "Expression":
        return self._replace(factors=tuple((change(transform), power) for transform, power in self.factors))

    @property
    def is_plain(self) -> bool:
        """It is one column, just as it stands."""
        return [(transform.is_identity, power) for transform, power in self.factors] == [(True, 1)]


def read_terms(text: str | None, sheet: Sheet, option: str = "terms=") -> list[Expression]:
    if text is None:
        return _every_column_but(sheet.taken, sheet)
    if text.lower() == "none":
        return []
    names = Names(sheet, option, TRANSFORMS)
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


def _listed_and_unwanted(text: str, names: Names) -> tuple[list[str], list[str]]:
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


def _unwanted_column(text: str, names: Names) -> int:
    if not names.is_column(text):
        if text == "1":
            raise InputError(f'{names.option} cannot read "-1".', 'For a fit through zero, write "intercept=no".')
        if names.is_call(text):
            raise InputError(f"{names.option} has a minus before {quoted(text)}.", "Put it only before a heading.")
    return find_column(text, names.sheet, names.option)


def _factors(text: str, names: Names) -> tuple[tuple[Transform, int], ...]:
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
        transform = _transform(base, names)
        powers[transform] = limits.check_degree(
            powers.get(transform, 0) + int(exponents[0].lstrip("0") if exponents else 1)
        )
    return tuple(powers.items())


def _transform(text: str, names: Names, depth: int = 0) -> Transform:
    """`depth` is how many functions the text is inside."""
    call = CALL.fullmatch(text)
    if names.is_column(text):
        return AsItIs(*names.column(text))
    if call and (kind := TRANSFORMS.get(call[1].lower())) and depth < DEEPEST:
        return _logged(call[2], names, depth) if kind is Log else kind.parse(call[2], names)
    if error := habit_error(text, names):
        raise error
    if call and not names.is_call(text) and names.is_column(names.split(call[2], ",")[0]):
        raise InputError(f"{names.option} has no function {quoted(call[1])}.", _function_advice(call[1].lower()))
    return AsItIs(*names.column(text))


def _logged(inside: str, names: Names, depth: int) -> Transform:
    """ln() alone may hold another function."""
    text, shift = split_off_shift(inside, names)
    inner = _transform(text, names, depth + 1)
    if isinstance(inner, NumericTransform) and not inner.breakpoints and (logged := inner.log_of(shift)):
        return logged
    raise InputError(f"ln() cannot take {quoted(text)}.", "Put a heading, a lag() or a carryover() in ln().")


def _function_advice(keyword: str) -> str:
    if keyword.startswith("log"):
        return "Use ln(), the natural log."
    if close := closest(keyword, TRANSFORMS):
        return f"Did you mean {quoted(close)}?"
    keywords = list(dict.fromkeys(kind.keyword for kind in TRANSFORMS.values()))
    return f"Use {listing(keywords, len(keywords), 'or')}, or add a column to the sheet."
