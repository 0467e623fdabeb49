"""Which functions keep each row of a range in its place, and so which ranges a calculated argument lines up with."""

from __future__ import annotations

from collections.abc import Iterator

from .syntax import Call, Constant, Node, Operation, children

# These take a single cell from a range unless the formula is an array.
CELL_BY_CELL = frozenset(
    """+ ABS DATE DAY EXP IFS INT ISBLANK ISERR ISERROR ISNA ISNUMBER ISTEXT LEFT LEN LN LOG LOG10
    LOWER MID MOD MONTH NOT POWER RIGHT ROUND SIGN SQRT SUBSTITUTE SWITCH TEXT TRIM UPPER VALUE WEEKDAY YEAR
    """.split()  # noqa: SIM905
)
KEEPING_ROWS = CELL_BY_CELL.union(
    """CEILING CHOOSECOLS COS DATEVALUE EDATE EOMONTH FLOOR HOUR HSTACK IF IFERROR IFNA MROUND N NUMBERVALUE
    PROPER ROUNDDOWN ROUNDUP SIN STANDARDIZE TAN TRUNC WEEKNUM YEARFRAC""".split()  # noqa: SIM905
)
SUMMARISING = frozenset(
    """AGGREGATE AVERAGE AVERAGEA AVERAGEIF AVERAGEIFS COUNT COUNTA COUNTBLANK COUNTIF COUNTIFS GEOMEAN HARMEAN LARGE
    MAX MAXIFS MEDIAN MIN MINIFS MODE MODE.SNGL PERCENTILE PERCENTILE.EXC PERCENTILE.INC QUARTILE QUARTILE.EXC
    QUARTILE.INC SMALL STDEV STDEV.P STDEV.S STDEVP SUBTOTAL SUM SUMIF SUMIFS SUMPRODUCT TRIMMEAN VAR VAR.P VAR.S
    VARP""".split()  # noqa: SIM905
)


def inputs_in_place(node: Node) -> Iterator[Node]:
    """What an expression calculates with row by row: B2:B14 and Hours in LN(B2:B14)/Hours. A filter's test is not."""
    if isinstance(node, Call) and node.name in KEEPING_ROWS - {"CHOOSECOLS"}:
        for argument in node.arguments[node.name == "IF" :]:
            yield from inputs_in_place(argument)
    elif isinstance(node, Operation) and node.symbol not in ":, ":
        for operand in children(node):
            yield from inputs_in_place(operand)
    elif not isinstance(node, Constant):
        yield node
