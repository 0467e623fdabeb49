"""The common case table, which runs through every door and host. Its data is constructed; its answers are R's.

A case has a `call` (name, then arguments) and `expect`, a list of [place, value] pairs. A place is "shape", "text",
or [row, column], each an index or a label. A value is a number, a text, {"error": ...} or {"has": ...}.
An argument that several cases share is {"table": name}, and is kept in case_tables.json.
"""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pytest

from xl_linreg import CellError


def _load(name):
    return json.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"), object_hook=_decode)


def _decode(item):
    if item.keys() == {"table"}:
        return _TABLES[item["table"]]
    if item.keys() == {"error"}:
        return CellError(item["error"])
    return datetime.fromisoformat(item["date"]) if item.keys() == {"date"} else item


def _cells(argument):
    if isinstance(argument, list):
        return tuple(map(_cells, argument))
    return float(argument) if type(argument) is int else argument


_ADDRESS = re.compile(r"(?:(?<= in )|(?<=!))[A-Z]+([0-9]+)")  # hosts name the cell, and tests start arguments in row 1


@dataclass(frozen=True)
class Case:
    id: str
    function: str
    arguments: tuple
    """Each is None (omitted), one cell, or a tuple of rows."""
    expect: list

    def check(self, grid):
        """Assert that `grid`, a list of rows of float, str, bool or CellError, is this case's answer."""
        for place, wanted in self.expect:
            found = _find(grid, place)
            if isinstance(wanted, dict) and "near" in wanted:  # for an answer that comes from an iteration
                assert found == pytest.approx(wanted["near"], rel=1e-3), (place, found)
            elif isinstance(wanted, dict):
                assert wanted["has"].lower() in _ADDRESS.sub(r"row \1", str(found)).lower(), (place, found)
            elif isinstance(wanted, int | float):
                assert type(found) is float, (place, found)
                assert found == pytest.approx(wanted, rel=1e-9, abs=0), (place, found)
            else:
                assert found == wanted, (place, found)


def _find(grid, place):
    if place == "shape":
        return [len(grid), len(grid[0])]
    if place == "text":
        return "\n".join(cell for line in grid for cell in line if isinstance(cell, str))
    row, column = place
    line = grid[row] if isinstance(row, int) else next(line for line in grid if line[0] == row)
    return line[column if isinstance(column, int) else list(grid[0]).index(column)]


_TABLES = _load("case_tables.json")
CASES = [Case(case["id"], case["call"][0], _cells(case["call"][1:]), case["expect"]) for case in _load("cases.json")]
every_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
