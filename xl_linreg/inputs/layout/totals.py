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
3. audit.py looks again at each row that is still kept.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.layout import audit
from xl_linreg.inputs.layout.figures import IN_DOUBT, SURE, Figures, Summary
from xl_linreg.inputs.layout.labels import TOTAL_BY_FACT, breaks_pattern, find_labels
from xl_linreg.inputs.layout.outline import best_outline
from xl_linreg.inputs.layout.screen import category_sums_the_rest, may_hold_total
from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.reasons import Cause
from xl_linreg.inputs.values.conversion import Reading
from xl_linreg.model.arrays import Floats, Ints

_SURE_OF_A_STRAY_SUM = 4.5
"""More is asked of a sheet's only total, if it stands where no layout would put it."""


class Totals(NamedTuple):
    rows: dict[int, Cause]
    doubtful: dict[int, str]
    """The rows that may be totals, each with the reason in words."""


def find_totals(
    in_use: Sequence[Reading],
    columns: Sequence[Column],
    values_of: Callable[[Column], Floats],
    known: Sequence[int] = (),
) -> Totals:
    """`in_use` starts with y. `columns` are all the others, used or not, and `values_of` converts one of them.

    `known` are the rows that the workbook shows to be totals.
    """
    by_fact, y = dict.fromkeys(known, Cause.TOTAL), in_use[0]
    searched = [y, *(each for each in in_use[1:] if each.source.complete or _holds_amounts(each.values))]
    texts = [column for column in columns if column.codes is not None]
    versions = [[each.values for each in searched]]
    if any(each.kinds is not None and _sums_differently(each) for each in searched):
        versions.append([_as_summed(each) for each in searched])
    if not (known or find_labels(texts, slice(None)) or category_sums_the_rest(y.values, texts)) and not any(
        may_hold_total(values if each.source.complete else values[np.isfinite(values)], each is y)
        for version in versions
        for each, values in zip(searched, version)
    ):
        return Totals({}, {})

    rows = np.flatnonzero(np.any([np.isfinite(values) for version in versions for values in version], axis=0))
    has_y = np.isfinite(y.values)
    if has_y.sum() < 3:
        return Totals(by_fact, {})
    labels = find_labels(texts, rows) | dict.fromkeys(np.flatnonzero(np.isin(rows, known)).tolist(), TOTAL_BY_FACT)
    converted = [values_of(column) for column in columns]
    follows_gap = np.append(False, np.diff(rows) > 1)
    is_odd = follows_gap & (2 * follows_gap.sum() < len(rows))
    for column, values in zip(columns, converted):
        is_odd |= breaks_pattern(column, values, rows)
    is_odd[[at for at, label in labels.items() if not label.may_be_category]] = True
    unused = [
        values
        for column, values in zip(columns, converted)
        if _holds_amounts(values[rows]) and not any(column is each.source.column for each in searched)
    ]
    tables = (
        np.nan_to_num(np.transpose([*version, *unused])[rows], nan=np.nan, posinf=0, neginf=0) for version in versions
    )
    sheets = [Figures(table, len(searched), labels, is_odd) for table in tables]
    found = _judge(sheets, [column.codes[rows] for column in texts if column.codes is not None])
    doubtful = {int(rows[at]): why for at, why in sorted(found.doubtful.items()) if has_y[rows[at]]}
    return Totals(by_fact | {int(rows[at]): cause for at, cause in found.rows.items()}, doubtful)


def _holds_amounts(values: Floats) -> bool:
    return bool(2 * np.count_nonzero(np.isfinite(values)) > len(values))


def _as_summed(reading: Reading) -> Floats:
    """SUM skips the numbers that are stored as text, and counts those in `missing=`."""
    return reading.source.column.numbers if _sums_differently(reading) else reading.values


def _sums_differently(reading: Reading) -> bool:
    is_stored = np.isfinite(reading.source.column.numbers)
    return bool(is_stored.any() and (is_stored != np.isfinite(reading.values))[1:].any())  # the first may be a heading


def _judge(versions: list[Figures], categories: list[Ints]) -> Totals:
    figures, outline = max(((each, best_outline(each)) for each in versions), key=lambda pair: pair[1].evidence)
    totals = Totals({row: Cause.TOTAL for row, label in figures.labels.items() if label is TOTAL_BY_FACT}, {})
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
        for summary in outline.summaries:
            record(summary, is_sure)
    for summary in audit.stray_sums(figures, kept()):
        is_one_of_several = bool(totals.rows) and (summary.evidence >= SURE or len(summary.agreeing) > 1)
        record(summary, summary.is_clear and (is_one_of_several or summary.evidence >= _SURE_OF_A_STRAY_SUM))
    totals.doubtful.update(audit.groups_that_sum_the_rest(figures, kept(), categories))
    totals.doubtful.update(audit.labelled_as_totals(figures, kept(), found))
    totals.doubtful.update(audit.outside_every_total(figures, kept(), found))
    totals.doubtful.update(audit.near_sums_and_means(figures, kept()))
    totals.doubtful.update(audit.zeros_like_subtotals(figures, kept(), found))
    return totals
