"""Where rows or models tie on paper, the browser's arithmetic must name the same one as native Python's.

The tables are constructed to be symmetric, so that rounding alone could break their ties.
"""

import pytest

from tests.hosts.web.agreement import differences, natively
from xl_linreg.functions import FUNCTIONS

pytestmark = pytest.mark.application

XS = [step / 10 for step in range(-12, 13)]
WIGGLE = [0.3 * (-1) ** step for step in range(-12, 13)]
CORNERS = [(a, b, c) for a in (0.1, 0.7) for b in (0.1, 0.7) for c in (0.1, 0.7)] * 3
TABLES = {
    "twin outliers": [(3.1 * x + wiggle + 9.7 * (abs(x) == 0.5), x + 1.3) for x, wiggle in zip(XS, WIGGLE)],
    "twin far rows": [(1.7 * x + wiggle, x) for x, wiggle in zip([-40.3, *XS[1:-1], 40.3], WIGGLE)],
    "an exact line": [(0.1 + 0.7 * x, x + 2) for x in XS],
    "an exact parabola": [(5.3 + 0.7 * x * x, x + 2) for x in XS],
    "no slope": [(7.7 + wiggle, x + 2) for x, wiggle in zip(XS, WIGGLE)],
    "equal drivers": [(1.1 * (a + b + c) + 0.1 * (row // 8), a, b, c) for row, (a, b, c) in enumerate(CORNERS)],
    "equal groups": [(2.3 * (row % 4 > 1) + 0.1 * (row // 4), "NESW"[row % 4]) for row in range(24)],
}
TAKE_ONLY_DATA = [
    name
    for name, function in FUNCTIONS.items()
    if [each.name for each in function.parameters if not each.optional] == ["known_y", "known_x"]
]


@pytest.mark.parametrize("table", TABLES)
def test_ties_break_as_they_do_natively(excel, table):
    y, x = [row[:1] for row in TABLES[table]], [row[1:] for row in TABLES[table]]
    ranges = excel.put("A1", y), excel.put("B1", x)
    calls = {name: excel.send(name, *ranges) for name in TAKE_ONLY_DATA}
    found = {name: differences(excel.result(sent), natively(name, ranges, (y, x)))[:3] for name, sent in calls.items()}
    assert {name: cells for name, cells in found.items() if cells} == {}
