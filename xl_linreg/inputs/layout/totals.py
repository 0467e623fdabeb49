"""Finding the rows that summarise the data, and so are not data.

    Month    Ads   Sales
    Jan       10   521.4
    Feb       12   540.2
    Mar       15   555.9
    Summe     37  1617.5

Only two things drop a row: a fact, such as the SUM in its cell, or exact arithmetic that chance does not explain.
A word, a size or a near miss can only put a row in doubt, which is an error until an option settles it.

1. screen.py spares most clean sheets all that follows.
2. outline.py reads the sheet as runs of data and their totals, with the evidence of figures.py.
3. audit.py looks for sums in other places, and for rows that the sheet's own totals leave out.
4. likeness.py doubts each row that is still kept, if it does not look like the others.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.layout import audit
from xl_linreg.inputs.layout.figures import IN_DOUBT, MEAN, SURE, Figures, Summary
from xl_linreg.inputs.layout.likeness import COUNTED, DOUBTED, SUMMARY, UNKNOWN, scattered_sums, unlike_rows
from xl_linreg.inputs.layout.outline import LONGEST_SUMMARY, best_outline
from xl_linreg.inputs.layout.patterns import Labels
from xl_linreg.inputs.layout.screen import may_hold_total, sums_differently
from xl_linreg.inputs.layout.words import PLAINEST
from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.reasons import Cause
from xl_linreg.inputs.values.conversion import Reading
from xl_linreg.model.arrays import Floats, Ints

_NEAR_AN_END = 100
_SURE_OF_A_STRAY_SUM = 4.5
"""More is asked of a sheet's only total, if it stands where no layout would put it."""


class Totals(NamedTuple):
    rows: dict[int, Cause]
    doubtful: dict[int, str]
    """The rows that may not be data, each with the reason in words."""


def find_totals(
    in_use: Sequence[Reading],
    columns: Sequence[Column],
    values_of: Callable[[Column], Floats],
    known: Sequence[int] = (),
    naming: Sequence[Column] = (),
) -> Totals:
    """`in_use` starts with y. `columns` are all the others, used or not, and `values_of` converts one of them.

    `known` are the rows that the workbook shows to be totals. The labels in `naming` should be alike in every row.
    """
    y, texts = in_use[0], [column for column in columns if column.codes is not None]
    if not (known or may_hold_total(in_use, texts) or _may_hold_unlike_rows(in_use, naming)):
        return Totals({}, {})

    by_fact, has_y = dict.fromkeys(known, Cause.TOTAL), np.isfinite(y.values)
    if has_y.sum() < 3 or not np.ptp(y.values[has_y]):
        return Totals(by_fact, {})
    searched = [y, *(each for each in in_use[1:] if _holds_amounts(each.values))]
    versions = [[each.values for each in searched]]
    if any(map(sums_differently, searched)):
        versions.append([each.source.column.numbers if sums_differently(each) else each.values for each in searched])
    rows = np.flatnonzero(np.isfinite(versions).any(axis=(0, 1)))
    labels, facts = Labels(naming, rows, rows), np.flatnonzero(np.isin(rows, known)).tolist()
    # A row also breaks the pattern if it follows an empty row, or has a gap in a column of numbers.
    converted = [values_of(column)[rows] for column in columns]
    breaks = [np.append(False, np.diff(rows) > 1), *map(np.isnan, converted)]
    is_odd = np.any([each & (2 * each.sum() < len(rows)) for each in breaks], axis=0) | labels.points.any(axis=0)
    is_odd[facts] = True
    used = {id(each.source.column) for each in searched}
    unused = [values for column, values in zip(columns, converted) if _holds_amounts(values) and id(column) not in used]
    tables = [np.transpose([*(values[rows] for values in version), *unused]) for version in versions]
    worded = dict.fromkeys(facts, True) | labels.worded
    sheets = [Figures(np.where(np.isinf(table), 0, table), len(searched), worded, is_odd) for table in tables]
    found, standing = _judge(sheets, facts, [column.codes[rows] for column in texts if column.codes is not None])
    amounts, unlike = sheets[0].values[:, : len(searched)], dict[int, str]()
    standing[[at - 1 for at in facts if at and amounts[at - 1, 0] == amounts[at, 0]]] = COUNTED  # a group of one
    standing[[*found.rows, *found.doubtful]] = SUMMARY
    for _ in range(1 + bool(naming)):  # without the plainest strangers, any others stand out more
        if len(kept := rows[standing > DOUBTED]) > 2:
            unlike |= unlike_rows(amounts, rows, Labels(naming, kept, rows), standing)
            standing[list(unlike)] = DOUBTED
    # Such rows spoil the arithmetic, which may then blame an ordinary row that does not even follow a total.
    has_strangers = any(is_odd[at] and np.isfinite(amounts[at]).all() for at in [*unlike, *found.doubtful])
    is_plain = ~is_odd & (amounts[:, 0] <= 1.5 * np.nanmax(amounts[standing > DOUBTED, 0], initial=-np.inf))
    for at in sorted(at for at in found.doubtful if is_plain[at]):
        carries_on = len(facts) > 1 and naming and not labels.are_free  # as the next week does, after a period's SUM
        if carries_on or (has_strangers and at - 1 not in found.rows and at - 1 not in found.doubtful):
            del found.doubtful[at]
    doubts = unlike | found.doubtful
    sure = by_fact | {int(rows[at]): cause for at, cause in found.rows.items()}
    return Totals(sure, {row: doubts[at] for at in sorted(doubts) if has_y[row := int(rows[at])] and row not in sure})


def _may_hold_unlike_rows(in_use: Sequence[Reading], naming: Sequence[Column]) -> bool:
    """By the rows near the two ends, where a long table shows its form, and by the plainest words further in."""
    if not naming:  # then only a short table that ends in a large row is worth the time
        y = in_use[0].values.tolist() if in_use[1:] and 0 < len(in_use[0].values) <= _NEAR_AN_END else [0]
        ends_large = max(y[0], y[-1]) * len(y) > 2 * sum(y) and min(y) > 0
        return ends_large and bool(scattered_sums(np.transpose([y, in_use[1].values])))
    rows = np.flatnonzero(np.isfinite(in_use[0].values))
    if len(rows) > 2 * _NEAR_AN_END and any(PLAINEST.search("\n".join(map(str, each.others))) for each in naming):
        return True
    rows = np.delete(rows, slice(_NEAR_AN_END, -_NEAR_AN_END))
    if len(rows) < 3 or not ((labels := Labels(naming, rows, rows)).signs or labels.are_free):
        return False
    amounts = np.transpose([each.values[rows] for each in in_use if each is in_use[0] or _holds_amounts(each.values)])
    return bool(unlike_rows(amounts, rows, labels, np.full(len(rows), UNKNOWN)))


def _holds_amounts(values: Floats) -> bool:
    return bool(2 * np.count_nonzero(np.isfinite(values)) > len(values))


def _judge(versions: list[Figures], facts: list[int], categories: list[Ints]) -> tuple[Totals, Ints]:
    figures, outline = max(((each, best_outline(each)) for each in versions), key=lambda pair: pair[1].evidence)
    totals = Totals(dict.fromkeys(facts, Cause.TOTAL), {})
    found: list[Summary] = []

    def record(summary: Summary, is_sure: bool) -> None:
        found.append(summary)
        if is_sure:
            totals.rows[summary.row] = summary.statistic.cause
        elif summary.row not in totals.rows:
            totals.doubtful[summary.row] = "it equals a sum or summary of other rows, but that could be chance"

    def kept() -> Ints:
        return np.delete(np.arange(len(figures.values)), [*totals.rows, *totals.doubtful])

    if outline.evidence >= IN_DOUBT:
        is_sure = outline.evidence >= SURE and any(each.is_clear for each in outline.summaries)
        for summary in outline.summaries:  # among the data, a y may be a mean by chance, and then its x is not
            is_closing = summary.row >= len(figures.values) - LONGEST_SUMMARY
            record(summary, is_sure and (summary.statistic is not MEAN or summary.support >= 0 or is_closing))
        copies = list(audit.brought_forward(figures, outline.summaries))
        are_regular = len(copies) > max(1, len(found) / 3)  # among round figures, a row may equal the total above it
        for copy in copies:
            record(copy, is_sure and (are_regular or len(copy.agreeing) > 1 or copy.row in figures.labels))
    rows = kept()
    counted = {row for each in found for row in each.parts.tolist()}  # as data, by the sheet's own totals
    sums = audit.stray_sums(figures, rows)
    strays = [each for each in sums if each.row not in counted or each.evidence >= _SURE_OF_A_STRAY_SUM]
    for summary in strays:
        is_one_of_several = bool(totals.rows or strays[1:]) and (summary.evidence >= SURE or len(summary.agreeing) > 1)
        record(summary, summary.is_clear and (is_one_of_several or summary.evidence >= _SURE_OF_A_STRAY_SUM))
        rows = rows[rows != summary.row] if 2 * len(summary.parts) > len(rows) else rows  # without a grand total
    for group in (groups := list(audit.groups_that_sum_the_rest(figures, rows, categories))):
        proven = sum(row in totals.rows for row in group)
        if 2 * proven >= len(group):
            totals.rows.update(dict.fromkeys(group, Cause.TOTAL))
        elif not proven:
            why = f"it is one of {len(group):,} that add up to the same as all the others"
            totals.doubtful.update(dict.fromkeys(group, why))
    if facts and not found and len(figures.values) - facts[0] - len(facts) <= 2:  # as a target under MAX and MIN is
        totals.doubtful.update(dict.fromkeys(range(facts[-1] + 1, len(figures.values)), "it follows the summaries"))
    if not groups:  # which count the rest, though no one row does
        totals.doubtful.update(audit.outside_every_total(figures, kept(), found))
    totals.doubtful.update(audit.zeros_like_subtotals(figures, kept(), found))
    return totals, audit.standing(figures, kept(), found)
