"""Functions of whole arrays that formualizer lacks, or answers differently from Excel."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np

from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import Call, Uncalculable
from xl_linreg.errors import NA, NUM, VALUE, CellError
from xl_linreg.workbooks.calculating.builtin.ranges import range_or_array
from xl_linreg.workbooks.calculating.evaluator import Evaluator, FunctionEvaluator, Operand, arguments, shape
from xl_linreg.workbooks.formulas.values import (
    IN_TOTALS_ROW,
    CellGrid,
    CellValue,
    FormulaError,
    check_size,
    order_key,
    simplest,
    to_truth,
)

OF_NUMBERS = ("IRR", "MODE", "MODE.SNGL")
_LOWEST_RATE, _HIGHEST_RATE = -0.75, 10.0
"""Excel takes 20 steps from its guess and then gives #NUM!, so a rate that is far from any guess is not certain."""


def only_numbers(grid: CellGrid) -> CellGrid:
    for cell in (cell for row in grid for cell in row if not isinstance(cell, float)):
        raise FormulaError(cell if isinstance(cell, CellError) else VALUE)
    return grid


def of_numbers(evaluator: Evaluator, name: str, given: list[Operand]) -> CellValue:
    """formualizer counts a blank as a period in IRR, and in a tie its MODE is the smallest and not the first."""
    if name == "IRR":
        return _internal_rate(
            _numbers_in(evaluator, given[0]), *[each for each in given[1:] if isinstance(each, float)]
        )
    counts = Counter(number for operand in given for number in _numbers_in(evaluator, operand))
    return next((number for number, count in counts.most_common(1) if count > 1), NA)


def _internal_rate(flows: list[float], guess: float | None = None) -> CellValue:
    """The rate r at which Σ flows[t] / (1 + r)ᵗ is 0.

    By Descartes' rule of signs there is exactly one if the flows change sign once. If they do so more often there may
    be several, and which of them Excel finds depends on its steps.
    """
    from scipy.optimize import brentq

    if guess is not None and guess <= -1:
        return VALUE
    sign_changes = sum(one != other for one, other in pairwise(flow > 0 for flow in flows if flow))
    if sign_changes == 0:
        return NUM
    if sign_changes > 1:
        raise Uncalculable("gives IRR cash flows that change sign more than once, so several rates may fit")

    def value_at(rate: float) -> float:
        """At the start for a positive rate and at the end for a negative one, so that no power overflows."""
        origin = 0 if rate >= 0 else len(flows) - 1
        return sum(flow * (1 + rate) ** (origin - period) for period, flow in enumerate(flows))

    if not value_at(_LOWEST_RATE) * value_at(_HIGHEST_RATE) < 0:
        raise Uncalculable("has an IRR so extreme that Excel may not find it")
    return round(float(brentq(value_at, _LOWEST_RATE, _HIGHEST_RATE, xtol=1e-16, maxiter=500)), 15)


def _numbers_in(evaluator: Evaluator, operand: Operand) -> list[float]:
    if isinstance(operand, Area):
        evaluator.state.require(operand)
        operand = evaluator.state.in_use(operand)
    cells = [cell for row in evaluator.grid(operand) for cell in row]
    for error in (cell for cell in cells if isinstance(cell, CellError)):
        raise FormulaError(error)
    return [cell for cell in cells if isinstance(cell, float)]


def _sum_of_products(evaluator: Evaluator, call: Call) -> Operand:
    """Text and TRUE count as 0. formualizer would read them as numbers."""
    blocks = [range_or_array(evaluator, node) for node in arguments(call, 1, 255)]
    if len(set(map(shape, blocks))) > 1:
        return VALUE
    factors = [[cell for row in evaluator.grid(operand) for cell in row] for operand in blocks]
    for error in (cell for cells in factors for cell in cells if isinstance(cell, CellError)):
        return error
    numbers = ([cell if isinstance(cell, float) else 0.0 for cell in cells] for cells in factors)
    total = sum(map(math.prod, zip(*numbers)), 0.0)
    return total if math.isfinite(total) else NUM


def _matrix_product(evaluator: Evaluator, call: Call) -> Operand:
    operands = (evaluator.to_rearrange(range_or_array(evaluator, node)) for node in arguments(call, 2, 2))
    left, right = map(evaluator.grid, operands)
    if any(IN_TOTALS_ROW in row for row in (*left, *right)):
        raise Uncalculable("multiplies a range that covers a Table's totals row (end the range above that row)")
    left, right = only_numbers(left), only_numbers(right)
    if shape(left)[1] != len(right):
        return VALUE
    check_size(len(left), len(right[0]))
    with np.errstate(all="ignore"):
        product = np.array(left, float) @ np.array(right, float)
    return simplest(product.tolist()) if np.isfinite(product).all() else NUM


def _unique(evaluator: Evaluator, call: Call) -> Operand:
    """Of texts that differ only in letter case, the first is kept. formualizer would keep them all."""
    source, *flags = arguments(call, 1, 3)
    by_column, only_once = [*(to_truth(evaluator.one(flag)) for flag in flags), False, False][:2]
    grid = evaluator.grid(evaluator.to_rearrange(range_or_array(evaluator, source)))
    lines: CellGrid = list(zip(*grid)) if by_column else grid
    keys = [tuple(order_key(cell) if isinstance(cell, float | str | bool) else cell for cell in line) for line in lines]
    first_lines = dict(zip(reversed(keys), reversed(lines)))
    kept = [first_lines[key] for key, count in Counter(keys).items() if count == 1 or not only_once]
    if not kept:
        return CellError("#CALC!")
    return simplest(list(zip(*kept)) if by_column else kept)


ARRAYS: dict[str, FunctionEvaluator] = {"SUMPRODUCT": _sum_of_products, "MMULT": _matrix_product, "UNIQUE": _unique}
