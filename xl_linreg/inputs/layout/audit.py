"""A second look at the rows that the outline keeps, for the totals of layouts that it does not know."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from xl_linreg.inputs.layout.figures import SUM, SURE, Figures, Summary
from xl_linreg.inputs.layout.likeness import COUNTED, UNGROUPED, UNKNOWN
from xl_linreg.model.arrays import Floats, Ints

Doubts = Iterator[tuple[int, str]]
_MOST_ROWS_TRIED, _WORTH_A_DOUBT = 24, 2.6


def brought_forward(figures: Figures, found: Sequence[Summary]) -> Iterator[Summary]:
    """A total may be repeated at the top of the next page, where the next total counts it as if it were data."""
    amounts, rows = figures.amounts, {each.row for each in found}
    for each in found:
        row = each.row + (1 if each.parts[0] < each.row else -1)
        is_telling = each.evidence >= SURE and np.count_nonzero(amounts[each.parts, 0]) > 1
        is_copy = 0 <= row < len(amounts) and row not in rows and (amounts[row] == amounts[each.row]).all()
        if is_telling and is_copy and (figures.is_odd[row] or each.row not in figures.labels):
            yield each._replace(row=row)


def stray_sums(figures: Figures, kept: Ints) -> Iterator[Summary]:
    """Large rows that sum a run of others, wherever they stand. The smallest come first, as the next may span them."""
    sizes = np.abs(figures.amounts[kept])
    ranks = np.argsort(np.argsort(-sizes, axis=0, kind="stable"), axis=0, kind="stable").min(axis=1)
    largest = np.argsort(ranks, kind="stable")[: min(_MOST_ROWS_TRIED, len(kept) // 3 + 1)]
    for row in kept[largest[::-1]].tolist():
        others = kept[kept != row]
        if len(others) < 2 or (parts := _run_summed_by(figures, row, others)) is None:
            continue
        found, is_of_all = figures.summary(row, SUM, parts), len(parts) == len(others)
        if found is None or not (is_of_all or row in figures.labels or (0 in found.agreeing and found.support > -0.5)):
            continue
        # The more rows and runs were tried, the likelier it is that one adds up by chance. With losses among the
        # profits, every run from every row comes close.
        power = 1 if is_of_all else 3 if (figures.amounts[parts, 0] < 0).any() else 2
        if (evidence := found.evidence - power * math.log10(len(kept))) >= _WORTH_A_DOUBT:
            yield found._replace(evidence=evidence)
            kept = others


def _run_summed_by(figures: Figures, row: int, others: Ints) -> Ints | None:
    """The run of `others` that adds up to the row in the most columns, and then the longest."""
    above = np.vstack([np.zeros(figures.searched), np.cumsum(figures.amounts[others], axis=0)])
    runs = [np.array([[0], [len(others)]])]
    for at in np.flatnonzero(figures.amounts[row]).tolist():
        order = np.argsort(above[:, at], kind="stable")
        halfway = (above[order[1:], at] + above[order[:-1], at]) / 2
        stops = order[np.searchsorted(halfway, above[:, at] + figures.amounts[row, at])]
        starts = np.flatnonzero(stops - np.arange(len(above)) > 1)
        runs.append(np.array([starts, stops[starts]]))
    first, last = np.hstack(runs)
    agreeing = figures.may_equal(row, above[last] - above[first], last - first) & (figures.amounts[row] != 0)
    columns = agreeing.sum(axis=1)
    best = (columns * len(above) + last - first).argmax()
    return others[first[best] : last[best]] if columns[best] else None


def groups_that_sum_the_rest(figures: Figures, kept: Ints, categories: Sequence[Ints]) -> Iterator[list[int]]:
    """Quarters after the months, regions after the stores, or the category "Both sexes": the same amount, again."""
    amounts, most = figures.amounts[kept], int(0.4 * len(kept))
    halves = amounts.sum(axis=0) / 2

    def are_half(sums: Floats) -> list[int]:
        return np.flatnonzero(((np.abs(sums - halves) <= 1e-4 * np.abs(halves)) & (halves != 0)).any(axis=1)).tolist()

    groups = [kept[::way][: 1 + at] for way in (1, -1) for at in are_half(np.cumsum(amounts[::way][:most], axis=0))]
    for codes in categories:
        sums = np.array([np.bincount(codes[kept] + 1, column) for column in amounts.T], float).T
        groups += [kept[codes[kept] + 1 == code] for code in are_half(sums)]
    for rows in groups:
        if not 2 <= len(rows) <= most:
            continue
        sums, largest = figures.amounts[rows].sum(axis=0), rows[np.abs(figures.amounts[rows, 0]).argmax()]
        agreeing = figures.may_equal(largest, figures.amounts[largest] + 2 * (halves - sums), len(kept)) & (halves != 0)
        misses = 2 * np.abs(halves - sums)
        signs = [figures.chances[at].surprise(largest, misses[at]) for at in np.flatnonzero(agreeing)]
        is_long = len(signs) < 2 and len(rows) > 12  # in a series, some long closing block nearly always comes close
        if sum(signs) - math.log10(len(kept)) >= SURE + 2 * is_long:
            yield rows.tolist()


def outside_every_total(figures: Figures, kept: Ints, found: Sequence[Summary]) -> Doubts:
    """Rows that the sheet's own totals do not count, such as Budget and Variance under the year's Total."""
    is_counted = np.zeros(len(figures.values), bool)
    for each in found:  # with the rows between its parts and a total below, which its SUM may have missed
        is_counted[each.parts.min() : max(each.row, each.parts.max()) + 1] = True
    matters = figures.values[kept, 0] != 0  # a total may well leave zeros out
    outside, inside = kept[~is_counted[kept] & matters], kept[is_counted[kept]]
    if not len(outside) or not len(inside):
        return

    is_grand = (len(each.parts) >= len(inside) - 3 and figures.labels.get(each.row, True) for each in found)
    has_grand_total = len(inside) >= 2 * len(outside) and any(is_grand)  # a label that recurs, as YTD does, is not
    # After subtotals, the last few rows may be a group that is not yet finished.
    is_first_skipped = len(found) > 1 and outside.tolist() == [0] and len(inside) > 5
    for row in outside.tolist():
        if has_grand_total or is_first_skipped:
            yield row, "the sheet's own totals leave it out"
        elif abs(figures.amounts[row, 0]) > 1.5 * np.abs(figures.amounts[inside, 0]).max() and found[1:]:
            yield row, "it is as large as the sheet's other totals"


def standing(figures: Figures, kept: Ints, found: Sequence[Summary]) -> Ints:
    """Which rows a subtotal counts as data, and whether a few stand outside them all, as Others and Eliminations do."""
    sums = sorted((each for each in found if each.statistic is SUM), key=lambda each: len(each.parts))
    has_grand_total = len(sums) > 1 and sums[0].parts[0] in sums[-1].parts
    counted = [row for each in sums[: len(sums) - has_grand_total] for row in each.parts.tolist()]
    is_inside = np.isin(np.arange(len(figures.values)), counted)
    are_few = len(sums) > 1 and np.count_nonzero(~is_inside[kept]) <= min(3, len(kept) / 3)
    return np.where(is_inside, COUNTED, UNGROUPED if are_few else UNKNOWN)


def zeros_like_subtotals(figures: Figures, kept: Ints, found: Sequence[Summary]) -> Doubts:
    """In 71.5, 0, 20, [91.5], 0, 0, 0, 33, 48, [81] only a label or another column could tell the 0 that is a total."""
    sums = [each for each in found if each.statistic is SUM]
    proven = [each for each in sums if figures.amounts[each.row, 0]]
    if len(proven) < 2 or 2 * sum(figures.is_odd[each.row] or len(each.agreeing) > 1 for each in proven) > len(proven):
        return
    rows = kept[:: 1 if proven[0].parts[0] < proven[0].row else -1]
    for run in np.split(rows, np.flatnonzero(np.abs(np.diff(rows)) > 1) + 1):
        zeros = run[np.logical_and.accumulate(figures.amounts[run, 0] == 0)]
        if len(zeros) > 2:
            yield zeros[-1], "the sheet has subtotals, and this 0 could be one"
