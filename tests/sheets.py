"""Small sheets for tests, and short ways to read a result."""

import numpy as np
import pandas as pd
import pytest

from xl_linreg import CellError, call
from xl_linreg.dispatch import reason
from xl_linreg.inputs.options import read_options
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.spec import ModelSpec
from xl_linreg.inputs.tidy import tidy_table

NA = CellError("#N/A")

# Constructed so that the line is exactly cost = (6637 + 51577 × hours) / 526.
HOURS = [1.0, 2.0, 2.5, 2.5, 4.0, 5.0, 6.5, 6.5, 7.0, 7.5, 8.0, 8.0]
COSTS = [119.75, 200.75, 230.25, 281.0, 400.0, 500.0, 658.0, 651.0, 729.0, 732.5, 766.5, 815.0]
LINE = pytest.approx([6637 / 526, 51577 / 526], rel=1e-12)


def column(*cells):
    return [[cell] for cell in cells]


def table(**columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def across(rows):
    return list(map(list, zip(*rows)))


def cells_of(frame):
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return [list(frame.columns), *rows]


Y, X = column("Cost", *COSTS), column("Hours", *HOURS)


def near(cell, rel):
    return pytest.approx(cell, rel=rel, abs=0) if isinstance(cell, float) else cell


def by_heading(grid):
    assert not isinstance(grid[0][0], CellError), grid
    return {heading: list(cells) for heading, *cells in zip(*grid)}


def fitted(*arguments):
    return by_heading(call("LINFIT", *arguments))


def coefficients(*arguments):
    return fitted(*arguments)["Coefficient"]


def statistic(name, known_y, known_x, options=None, weights=None):
    return call("LINSTAT", known_y, known_x, name, options, weights)[0][0]


def refusal(*arguments, function="LINFIT"):
    """The error and its reason, as one text."""
    error = call(function, *arguments)[0][0]
    assert isinstance(error, CellError), "it was not refused"
    return f"{error} {reason(function, *arguments)}"


def tidied(rows, y, options=None):
    return tidy_table(ModelSpec(read_options(options), read_sheet(y, rows)))


def random_jobs(seed, rows=60):
    """Two measures, a category and weights, with errors that grow with `a`."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.uniform(1, 20, rows), "b": random.normal(100, 15, rows)})
    frame["kind"] = random.permutation(np.resize(["East", "North", "West"], rows))
    noise = random.normal(0, 1, rows) * (2 + frame.a / 4)
    frame["y"] = 90 + 3 * frame.a + 0.2 * frame.b + 8 * (frame.kind == "West") + noise
    return frame, random.uniform(0.2, 5, rows)
