"""COUNTIF, SUMIF and their kin. formualizer's own pass over error cells and over ranges of unlike size."""

import math
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from itertools import compress
from statistics import fmean

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import Call, Uncalculable
from xl_linreg.errors import VALUE, CellError
from xl_linreg.workbooks.calculating.builtin.lookups import wildcard_pattern
from xl_linreg.workbooks.calculating.builtin.ranges import range_of
from xl_linreg.workbooks.calculating.evaluator import Evaluator, FunctionEvaluator, Operand, arguments, shape
from xl_linreg.workbooks.formulas.values import (
    CLASSIC_ERRORS,
    DIV0,
    OPERATORS,
    CellValue,
    elementwise,
    first_cell,
    plain_number,
)

_CRITERION = re.compile(r"(<>|<=|>=|[=<>]?)(.*)", re.DOTALL)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE_OR_AMOUNT = re.compile(rf"(?i)(?=.*\d)(?:[-+\d\s.,:/%$€£()]|{_MONTH})+")
_WORDS: dict[str, CellValue] = {"TRUE": True, "FALSE": False, **{code: CellError(code) for code in CLASSIC_ERRORS}}
_SUMMARIES: dict[str, Callable[[list[float]], CellValue]] = {
    "SUM": math.fsum,
    "AVERAGE": lambda numbers: fmean(numbers) if numbers else DIV0,
    "MIN": lambda numbers: min(numbers, default=0.0),
    "MAX": lambda numbers: max(numbers, default=0.0),
}


def _test(criterion: CellValue) -> Callable[[CellValue], bool]:
    wanted: CellValue
    symbol, wanted = "", 0.0 if criterion is None else criterion
    if isinstance(criterion, str):
        symbol, text = _CRITERION.findall(criterion)[0]
        if not text and symbol in ("", "=", "<>"):
            return lambda cell: (cell is None) != (symbol == "<>") or (cell == "" and not symbol)
        if not text:  # as ">"&A1 gives where A1 is blank
            return lambda _: False
        if "~" in re.sub("~[*?~]", "", text):
            raise Uncalculable(f'has the condition "{criterion[:40]}", with a ~ that stands before no wildcard')
        number = plain_number(text)
        if number is None and _DATE_OR_AMOUNT.fullmatch(text):
            raise Uncalculable(f'has the condition "{criterion[:40]}", which depends on regional settings')
        wanted = number if number is not None else _WORDS.get(text.upper(), text)
    if symbol not in ("", "=", "<>"):
        return lambda cell: type(cell) is type(wanted) and OPERATORS[symbol](cell, wanted) is True
    if isinstance(wanted, str):
        pattern = wildcard_pattern(wanted.lower())
        return lambda cell: (isinstance(cell, str) and fnmatchcase(cell.lower(), pattern)) != (symbol == "<>")

    def equal(cell: CellValue) -> bool:
        if isinstance(cell, float) and isinstance(wanted, float):  # to 15 digits, which is all that "="&A1 holds
            return math.isclose(cell, wanted, rel_tol=1e-14) and OPERATORS["="](cell, wanted) is True
        return type(cell) is type(wanted) and cell == wanted

    if symbol == "<>":
        return lambda cell: not equal(cell)
    # Only a test for equality also finds a number that is stored as text.
    return lambda cell: equal(plain_number(cell) if isinstance(cell, str) else cell)


def _conditional(evaluator: Evaluator, call: Call) -> Operand:
    summary, nodes = _SUMMARIES.get(call.name.rpartition("IF")[0]), list(arguments(call, 2, 255))
    if summary is None:
        source = nodes[0]
    elif call.name.endswith("S"):
        source = nodes.pop(0)
    else:
        source = nodes.pop() if len(nodes) == 3 else nodes[0]
    if len(nodes) % 2:
        raise Uncalculable(f"gives {call.name} the wrong number of arguments")
    amounts, tested = range_of(evaluator, source), [range_of(evaluator, node) for node in nodes[::2]]
    if not call.name.endswith("S"):
        amounts = amounts.part(0, 0, *shape(tested[0]))
    if any(shape(area) != shape(amounts) for area in tested):
        return VALUE
    for area in (amounts, *tested):
        evaluator.state.require(area)
    height = max(evaluator.state.in_use(area).height for area in (amounts, *tested))

    @cache
    def cells(area: Area) -> list[CellValue]:
        return [cell for row in evaluator.grid(area.part(0, 0, height, area.width)) for cell in row]

    def summarise(*criteria: CellValue) -> CellValue:
        tests = [_test(criterion) for criterion in criteria]
        chosen = list(compress(cells(amounts), map(all, zip(*map(map, tests, map(cells, tested))))))
        if summary is None:
            blanks_below = (amounts.height - height) * amounts.width
            return float(len(chosen) + blanks_below * all(test(None) for test in tests))
        errors = (cell for cell in chosen if isinstance(cell, CellError))
        return next(errors, None) or summary([cell for cell in chosen if isinstance(cell, float)])

    def answer(*criteria: CellValue) -> CellValue:
        given = [amounts, *tested, *criteria]
        return first_cell(evaluator.state.answer(call.name, given, lambda: summarise(*criteria)))

    return elementwise(answer, *map(evaluator.value, nodes[1::2]))


CRITERIA: dict[str, FunctionEvaluator] = dict.fromkeys(
    ("COUNTIF", "COUNTIFS", "SUMIF", "SUMIFS", "AVERAGEIF", "AVERAGEIFS", "MINIFS", "MAXIFS"), _conditional
)
