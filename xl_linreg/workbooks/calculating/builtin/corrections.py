"""Where formualizer's answer differs from Excel's: our own answer, or a refusal to give one."""

import importlib
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from xl_linreg.a1.syntax import Uncalculable
from xl_linreg.errors import NUM, VALUE, CellError
from xl_linreg.workbooks.calculating.builtin.lookups import wildcard_pattern
from xl_linreg.workbooks.calculating.evaluator import Evaluator, Operand, shape
from xl_linreg.workbooks.formulas.values import (
    DIV0,
    LONGEST_CELL_TEXT,
    OPERATORS,
    CellValue,
    FormulaError,
    check_collation,
    check_size,
)

_NUMBER_FORMAT = r'(?:[-+$£€( ]|"[^";]*")*(?:#,##[0#]|#?0*)(?:\.0*#*)?(?<=[0#])%?(?:[) ]|"[^";]*")*'
_DATE_FORMAT = r"(?:y{2}|y{4}|m{1,4}|d{1,4}|h{1,2}|s{2}|AM/PM|[-/:. ,])+"
_KNOWN_FORMAT = re.compile(rf"(?i){_NUMBER_FORMAT}(?:;{_NUMBER_FORMAT})?|{_DATE_FORMAT}")


def _to_multiple(rounding: Callable[[Decimal], int], modern: bool) -> Callable[..., CellValue]:
    """In binary, 0.3 / 0.1 is just under 3, so formualizer's FLOOR(0.3, 0.1) is 0.2."""

    def round_to(number: float, step: float = 1.0, away_from_zero: float = 0.0) -> CellValue:
        if modern:
            step = -abs(step) if number < 0 and away_from_zero else abs(step)
        if step < 0 < number:
            return NUM
        if not step:
            return DIV0 if number and rounding is math.floor and not modern else 0.0
        size = Decimal(f"{step:.15g}")
        return float(rounding(Decimal(f"{number:.15g}") / size) * size)

    return round_to


def _distribution(function: str, value: float, *freedom: float) -> float:
    """formualizer takes a tail as 1 minus the rest, which loses a small p-value's digits."""
    from scipy import special

    if min(freedom) < 1 or (value < 0 and function != "stdtr"):
        raise FormulaError(NUM)
    result = float(getattr(special, function)(*map(math.trunc, freedom), value))
    if not math.isfinite(result):
        raise FormulaError(NUM)
    return result


def _t_tails(value: float, freedom: float, tails: float = 2.0) -> CellValue:
    return int(tails) * _distribution("stdtr", -value, freedom) if value >= 0 and int(tails) in (1, 2) else NUM


def _share_or_density(function: str, family: str, value: float, *rest: float) -> CellValue:
    """T.DIST and F.DIST. formualizer keeps the fractions of the degrees of freedom, which Excel drops."""
    *freedom, cumulative = rest
    share = _distribution(function, value, *freedom)
    if cumulative:
        return share
    return float(getattr(importlib.import_module("scipy.stats"), family).pdf(value, *map(math.trunc, freedom)))


def _t_quantile(probability: float, freedom: float) -> CellValue:
    return _distribution("stdtrit", probability, freedom) if 0 < probability < 1 else NUM


def _t_critical(probability: float, freedom: float) -> CellValue:
    return -_distribution("stdtrit", probability / 2, freedom) if 0 < probability <= 1 else NUM


def _f_critical(probability: float, above: float, below: float) -> CellValue:
    return 1 / _distribution("fdtri", probability, below, above) if 0 < probability < 1 else NUM


def _search(wanted: str, text: str, start: float = 1.0) -> CellValue:
    pattern = wildcard_pattern(wanted.lower()) + "*"
    starts = range(int(start) - 1, len(text)) if start >= 1 else ()
    return next((index + 1.0 for index in starts if fnmatchcase(text[index:].lower(), pattern)), VALUE)


REPLACEMENTS: dict[str, Callable[..., CellValue]] = {
    "CEILING": _to_multiple(math.ceil, modern=False),
    "FLOOR": _to_multiple(math.floor, modern=False),
    "CEILING.MATH": _to_multiple(math.ceil, modern=True),
    "FLOOR.MATH": _to_multiple(math.floor, modern=True),
    "POWER": OPERATORS["^"],
    "INT": lambda number: float(math.floor(float(f"{number:.15g}") if abs(number) < 1e14 else number)),
    "T.DIST.RT": lambda value, freedom: _distribution("stdtr", -value, freedom),
    "T.DIST": partial(_share_or_density, "stdtr", "t"),
    "T.DIST.2T": _t_tails,
    "TDIST": _t_tails,
    "T.INV": _t_quantile,
    "T.INV.2T": _t_critical,
    "TINV": _t_critical,
    "F.DIST": partial(_share_or_density, "fdtr", "f"),
    "F.DIST.RT": partial(_distribution, "fdtrc"),
    "FDIST": partial(_distribution, "fdtrc"),
    "F.INV": partial(_distribution, "fdtri"),
    "F.INV.RT": _f_critical,
    "FINV": _f_critical,
    "CHISQ.DIST.RT": partial(_distribution, "chdtrc"),
    "CHISQ.INV.RT": partial(_distribution, "chdtri"),
    "TRIM": lambda text: " ".join(filter(None, text.split(" "))),
    "SEARCH": _search,
    # formualizer changes the case of A to Z only.
    "LOWER": str.lower,
    "UPPER": lambda text: "ß".join(piece.upper() for piece in text.split("ß")),
    "PROPER": str.title,
}

# formualizer reads an omitted argument as 0. These are the functions for which that is wrong.
DEFAULT_ARGUMENTS: dict[str, dict[int, Any]] = {
    "LINEST": {2: True},
    "LOGEST": {2: True},
    "TREND": {3: True},
    "GROWTH": {3: True},
    "SEQUENCE": dict.fromkeys(range(4), 1.0),
    "SORT": {1: 1.0, 2: 1.0},
}


def replacement(name: str, given: Sequence[Operand]) -> CellValue:
    if None not in given:
        with suppress(TypeError, ValueError, ArithmeticError):  # too few or too many arguments, or extreme ones
            result = REPLACEMENTS[name](*given)
            return NUM if isinstance(result, float) and not math.isfinite(result) else result
    raise Uncalculable(f"gives {name} arguments that xl-linreg cannot work with")


def _check_numbers(name: str, numbers: list[float]) -> None:
    if name == "LOG" and numbers[1:] == [1.0] and numbers[0] > 0:
        raise FormulaError(DIV0)
    # Excel has a day 0 and a 29 February in 1900, and rounds a time to the second before it takes the date.
    if name == "DAYS360" and (len(numbers) < 2 or any(day < 61 or day % 1 >= 1 - 0.5 / 86_400 for day in numbers)):
        raise Uncalculable("gives DAYS360 a blank, a date before March 1900, or a time just short of midnight")


def check(evaluator: Evaluator, name: str, given: Sequence[Operand]) -> None:
    """Raise where formualizer would give an answer that Excel would not."""
    if name == "TEXT" and not _KNOWN_FORMAT.fullmatch(str(given[-1])):
        raise Uncalculable(f'uses TEXT with the format "{given[-1]!s:.40}", which xl-linreg cannot apply')

    def cells(index: int) -> list[CellValue]:
        return [cell for operand in given[index : index + 1] for row in evaluator.grid(operand) for cell in row]

    _check_numbers(name, [operand for operand in given if isinstance(operand, float)])
    if name in ("LARGE", "SMALL") and any(isinstance(rank, float) and rank % 1 for rank in given[1:]):
        raise Uncalculable(f"gives {name} a rank that is not a whole number")
    if name == "DATEDIF" and str(given[-1]).upper() == "MD":
        raise Uncalculable('gives DATEDIF the unit "md", for which Excel follows no fixed rule')
    if name in ("NETWORKDAYS", "WORKDAY") and any(isinstance(day, str | bool | CellError) for day in cells(2)):
        raise Uncalculable(f"gives {name} a holiday that is not a date")
    if name == "FILTER":
        for condition in (cell for cell in cells(1) if isinstance(cell, CellError | str)):
            raise FormulaError(condition if isinstance(condition, CellError) else VALUE)
    if name == "SEQUENCE":
        check_size(*(abs(int(size)) for size in [*given, 1.0][:2] if isinstance(size, float)))
    if name == "REPT" and isinstance(given[-1], float) and len(str(given[0])) * given[-1] > LONGEST_CELL_TEXT:
        raise Uncalculable("makes a text that is too long for a cell")
    if name == "SORT":
        check_collation(*cells(0))
    if name in ("HSTACK", "VSTACK") and len({shape(block)[name == "VSTACK"] for block in given}) > 1:
        raise Uncalculable(f"gives {name} ranges of different sizes")
