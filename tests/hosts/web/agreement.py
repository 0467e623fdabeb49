"""Results in the browser against native Python's: the same texts and errors, and numbers to nine digits."""

import math
import re

from xl_linreg import CellError, call
from xl_linreg.functions import FUNCTIONS
from xl_linreg.places import Origin, origins_known

ROUNDING = 1e-13
"""A figure that nearly cancels, such as a small residual, has noise of this size beside its table's largest."""
LARGEST_SCALE = 1000
"""So that one huge statistic excuses nothing else in its table."""


def differences(found, native):
    if [len(row) for row in found] != [len(row) for row in native]:
        return [("shape", found, native)]
    scale = min(LARGEST_SCALE, max((abs(cell) for row in native for cell in row if type(cell) is float), default=0))
    places = ((r, c) for r in range(len(native)) for c in range(len(native[0])))
    return [((r, c), found[r][c], native[r][c]) for r, c in places if not _agree(found[r][c], native[r][c], scale)]


def _agree(found, native, scale):
    if type(found) is type(native) is float:
        return math.isclose(found, native, rel_tol=1e-9, abs_tol=ROUNDING * scale)
    if isinstance(native, CellError) and native.code in ("#REF!", "#NAME?"):
        return str(found) == "#VALUE!"
    if type(found) is type(native) is str and native.startswith("="):  # a formula spells out all 17 digits
        return _nine_digits(found) == _nine_digits(native)
    return type(found) is type(native) and found == native


def _nine_digits(formula):
    return re.sub(r"[0-9]+\.[0-9]+", lambda number: f"{float(number[0]):.9g}", formula)


def natively(name, ranges, arguments):
    """The same call in this Python, which is told the ranges' addresses as the add-in is."""
    origins = (Origin(each.area._replace(sheet="")) if hasattr(each, "area") else None for each in ranges)
    with origins_known(FUNCTIONS[name].origins(origins)):
        return call(name, *arguments)
