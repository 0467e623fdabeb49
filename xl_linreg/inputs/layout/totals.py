"""Finding the rows that summarise the data, and so are not data.

    Month    Ads   Sales
    Jan       10   521.4
    Feb       12   540.2
    Mar       15   555.9
    Summe     37  1617.5

A total is known by its arithmetic, since its label is often outside the ranges or in another language. Here 1617.5 is
the sum of the run of rows next to it, which values in steps of 0.1 would hit by chance once in 16,175 tries. It dwarfs
its parts, Ads sums too, and the row is labelled: each makes chance less likely still (evidence.py). outline.py finds
the totals, subtotals and means with the most evidence, and this module gives the verdict: not data, in doubt, or data.
screen.py spares most clean sheets that search, and zero_totals.py adds the subtotals that are 0.

Words come second. They decide only a row that does not add up, and never alone: "Total Care" is a product.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.layout import evidence
from xl_linreg.inputs.layout.labels import Label, breaks_pattern, find_labels
from xl_linreg.inputs.layout.outline import Outline, best_outline
from xl_linreg.inputs.layout.runs import Figures
from xl_linreg.inputs.layout.screen import may_hold_total
from xl_linreg.inputs.layout.zero_totals import find_zero_totals
from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.reasons import Cause
from xl_linreg.inputs.values.cells import Kind
from xl_linreg.inputs.values.conversion import Reading
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.wording import figure, quoted

_SURE, _IN_DOUBT = 2.9, 2.2
"""Evidence, in powers of ten."""
_DWARFS = 2.0
_FEWEST_STEPS = 20
"""A value of fewer common steps, such as a small count, is often a share of the rest by chance."""


class Totals(NamedTuple):
    rows: dict[int, Cause]
    doubtful: dict[int, str]
    """The rows that may be totals, each with its evidence in words."""


def find_totals(y: Reading, columns: Sequence[Column], values_of: Callable[[Column], Floats]) -> Totals:
    """`columns` are all of the sheet's other columns, and `values_of` converts one of them."""
    has_y, versions = _as_read_and_as_summed(y)
    labels = find_labels(columns, has_y)
    if len(versions[0]) < 3 or not ((labels and versions[0].any()) or any(map(may_hold_total, versions))):
        return Totals({}, {})

    rows = np.arange(len(y.values))[has_y]
    converted = [values_of(column) for column in columns]
    follows_gap = np.append(False, np.diff(rows) > 1)
    follows_gap &= 2 * follows_gap.sum() < len(rows)
    odd = np.any([follows_gap, *map(breaks_pattern, columns, converted, [rows] * len(columns))], axis=0)
    searches = [
        Figures(values, _numeric(others, len(y.values)), rows, labels, odd)
        for values, others in zip(versions, (converted, [column.numbers for column in columns]))
    ]
    found, doubtful, stand_above = _by_arithmetic(searches)
    doubtful = dict(_unproven_grand_totals(searches[0].y, found)) | doubtful
    zeros, doubtful_zeros = find_zero_totals(searches[0], columns, found, stand_above) if found else ([], [])
    found |= dict.fromkeys(zeros, Cause.TOTAL)
    doubtful |= dict.fromkeys(doubtful_zeros, "the sheet has subtotals, and this 0 could be one or could be data")
    _by_words(versions[0], labels, found, doubtful)
    if _totals_skip_first_row(versions[0], found, stand_above):
        doubtful[0] = f"the total below it leaves out {figure(versions[0][0], 8)}, as it would a total or a heading"
    return Totals(
        {int(rows[at]): kind for at, kind in sorted(found.items())},
        {int(rows[at]): why for at, why in sorted(doubtful.items()) if at not in found},
    )


def _as_read_and_as_summed(y: Reading) -> tuple[Ints | slice, list[Floats]]:
    """The rows that have a y, and its values. SUM skips numbers stored as text, and counts those in `missing=`."""
    if y.source.complete:
        return slice(None), [y.values]
    if y.kinds is None:
        rows = np.flatnonzero(np.isfinite(y.values))
        return rows, [y.values[rows]]
    numbers = y.source.column.numbers
    rows = np.flatnonzero(np.isfinite(y.values) | (np.isfinite(numbers) & (y.kinds == Kind.NOT_AVAILABLE)))
    as_read, as_summed = (np.nan_to_num(each[rows]) for each in (y.values, numbers))
    return rows, [as_read, as_summed] if as_summed.any() and (as_summed != as_read).any() else [as_read]


def _numeric(columns: Sequence[Floats], height: int) -> Floats:
    numeric = [np.where(np.isinf(each), np.nan, each) for each in columns if 2 * np.isfinite(each).sum() > height]
    return np.array(numeric).reshape(len(numeric), height).T


def _by_arithmetic(searches: list[Figures]) -> tuple[dict[int, Cause], dict[int, str], bool]:
    """The summaries, the rows in doubt, and whether the totals stand above their rows.

    A second round finds a grand total that stands on the other side of the data from the subtotals.
    """
    found: dict[int, Cause] = {}
    y, stand_above = searches[0].y, False
    for _ in range(2):
        left = np.delete(np.arange(len(y)), list(found))
        whole = float(y[left].sum())
        if len(left) < 3 or any(evidence.agrees(y[at], whole, len(left)) for at in found):
            break
        outlines = (each for figures in searches for each in _both_ways(_only(figures, left)))
        best, is_above = max(outlines, key=lambda each: round(each[0].evidence, 6))
        rows = {int(left[at]): kind for at, kind in best.summaries.items()}
        if best.evidence < _IN_DOUBT:
            break
        if best.evidence < _SURE:
            why = "{} looks like a sum or summary of the rows next to it, but that could be chance"
            return found, {at: why.format(figure(y[at], 8)) for at in rows}, stand_above
        stand_above = is_above if len(rows) > len(found) else stand_above
        found |= rows
    return found, {}, stand_above


def _only(figures: Figures, places: Ints) -> Figures:
    if len(places) == len(figures.y):
        return figures
    others = figures.others.copy()
    others[np.delete(figures.rows, places)] = np.nan
    labels = {at: figures.labels[row] for at, row in enumerate(places.tolist()) if row in figures.labels}
    return Figures(figures.y[places], others, figures.rows[places], labels, figures.breaks_pattern[places])


def _both_ways(figures: Figures) -> Iterator[tuple[Outline, bool]]:
    yield best_outline(figures), False
    above = best_outline(figures.backwards())
    summaries = {len(figures.y) - 1 - at: kind for at, kind in above.summaries.items()}
    yield Outline(summaries, above.evidence - 0.1), True  # totals stand above their rows less often than below


def _totals_skip_first_row(y: Floats, found: dict[int, Cause], stand_above: bool) -> bool:
    """In 2024, 1990, 2010, 4000 the sheet's own sum says that 2024 is not data, which its size could not."""
    first = min((at for at, kind in found.items() if kind is Cause.TOTAL), default=0)
    if not first or 0 in found or evidence.agrees(y[first], float(y[: min(found)].sum()), first):
        return False
    return stand_above if first == 1 else evidence.agrees(y[first], float(y[1 : min(found)].sum()), first)


def _unproven_grand_totals(y: Floats, found: dict[int, Cause]) -> Iterator[tuple[int, str]]:
    """An end row that is the largest, and has the size of a grand total although the search could not prove it.

    Each level of subtotals counts the data once more, so in 0, 71, 71, 12, 0, 12, 83 the last is half of the rest.
    A total that was pasted before a correction dwarfs the rest, and is within 3% of their sum.
    """
    for at, rest in ((len(y) - 1, y[:-1]), (0, y[:0:-1])):
        value, total, largest = float(y[at]), float(rest.sum()), np.abs(rest).max()
        if at in found or abs(value) < largest or value == 2 * rest[-1] == 4 * rest[-2]:  # or ends a doubling series
            continue
        dwarfs = not found and abs(value) > 3 * largest and evidence.of_size(value, rest) > 1.2
        if dwarfs and abs(value - total) < 0.03 * abs(total):
            yield at, f"{figure(value, 8)} is close to the sum of the other rows, {figure(total, 8)}"
        elif abs(value) > _FEWEST_STEPS * evidence.common_step(y) and len(rest) > 5:
            for levels, share in enumerate(("the sum", "half the sum", "a third of the sum"), 1):
                if math.isclose(levels * value, total):
                    yield at, f"{figure(value, 8)} is exactly {share} of the other rows, as a grand total would be"


def _by_words(y: Floats, labels: dict[int, Label], found: dict[int, Cause], doubtful: dict[int, str]) -> None:
    """Judge the labelled rows that arithmetic has not explained, and add them to `found` or `doubtful`."""
    proven = {labels[at] for at in found if at in labels}
    categories = _categories(y, labels, found)
    unexplained = {at: label for at, label in labels.items() if at not in found and label not in categories}
    largest = np.abs(np.delete(y, [*unexplained, *found])).max(initial=0.0) or math.inf
    closing = _closing_rows(len(y), unexplained, found)
    last_sum = min((at for at in closing if found.get(at) is Cause.TOTAL), default=None)
    bare = [at for at in closing if at in unexplained and unexplained[at].is_bare]
    has_sums, values = bool(found), y.tolist()
    for at, label in unexplained.items():
        size, at_an_end = abs(y[at]) / largest, at in closing or at == 0
        if last_sum is not None and at in closing and label not in proven:
            # Under the total, "Max" and "Total last year" are summaries. Above it, any but a 0 is counted in it.
            if (at > last_sum or not y[at]) and (label.is_bare or size > 1):
                found[at] = label.kind
        elif at in bare and len(bare) > 1:  # a block of Total, Average and Max
            found[at] = label.kind
        elif label.kind is not Cause.TOTAL or (not label.is_plain and evidence.roughly_doubles(values, at)):
            continue
        elif label.is_plain and size > _DWARFS and (at_an_end or has_sums):
            found[at] = label.kind
        elif (
            (label.is_bare and (at_an_end or label.cells > 1))
            or (label.is_plain and size > 1)
            or (size > _DWARFS and (has_sums or abs(y[at] - y[:at].sum()) < 0.25 * abs(y[at])))
        ):
            value = figure(y[at], 8)
            doubtful[at] = f"it is labelled {quoted(label.text)}, but {value} is not the sum of the rows next to it"


def _categories(y: Floats, labels: dict[int, Label], found: dict[int, Cause]) -> set[Label]:
    """A text on several rows, such as a brand called Total, unless most add up or all stand apart above the data."""
    largest = np.abs(np.delete(y, [*labels, *found])).max(initial=0.0)
    sums = Counter(labels[at] for at in found if at in labels)
    shared = ((at, label) for at, label in labels.items() if label.may_be_category and 2 * sums[label] <= label.cells)
    return {label for at, label in shared if abs(y[at]) <= largest or labels.get(at + 1) == label}


def _closing_rows(count: int, labels: dict[int, Label], found: dict[int, Cause]) -> range:
    """The labelled and summary rows at the very end."""
    first = count
    while first - 1 in labels or first - 1 in found:
        first -= 1
    return range(first, count)
