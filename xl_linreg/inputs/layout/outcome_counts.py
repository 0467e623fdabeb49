"""Summary rows in a y of two words, such as Won and Lost.

    Won  Lost  Won  Won  [3]  [0.75]

A number there is no outcome. It is a summary if it counts the rows next to it or one of their outcomes, or is a share.
"""

import numpy as np

from xl_linreg.inputs.layout.rounding import agrees
from xl_linreg.inputs.reasons import Cause
from xl_linreg.inputs.values.cells import Kind
from xl_linreg.inputs.values.columns import as_categories
from xl_linreg.inputs.values.conversion import Reading


def find_outcome_counts(y: Reading) -> dict[int, Cause]:
    """Empty unless every number is a summary. Ones and zeros alone may be outcomes that were typed another way."""
    kinds = y.kinds_without(None)
    numbers, is_outcome = np.flatnonzero(kinds == Kind.NUMBER), np.isin(kinds, (Kind.TEXT, Kind.TRUE, Kind.FALSE))
    if len(numbers) >= is_outcome.sum() or np.isin(y.values[numbers], (0, 1)).all():
        return {}
    categories = as_categories(y, ~is_outcome)
    if len(categories.keys) != 2:
        return {}
    rows = np.flatnonzero(is_outcome)
    seconds = np.append(0, np.cumsum(categories.codes[rows])).tolist()  # of the second outcome, above each place
    places = np.searchsorted(rows, numbers).tolist()
    bounds = sorted({0, *places, len(rows)})
    found = {}
    for row, at in zip(numbers.tolist(), np.searchsorted(bounds, places).tolist()):
        runs = [(0, len(rows)), *zip(bounds[max(at - 1, 0) : at + 1], bounds[max(at, 1) : at + 2])]
        value, tallies = float(y.values[row]), [(stop - start, seconds[stop] - seconds[start]) for start, stop in runs]
        shares = (count / size for size, second in tallies for count in (second, size - second))
        if any(value in (size, second, size - second) for size, second in tallies):
            found[row] = Cause.TOTAL
        elif any(round(share, 2) == value or agrees(value, share) for share in shares):
            found[row] = Cause.MEANS
        else:
            return {}
    return found
