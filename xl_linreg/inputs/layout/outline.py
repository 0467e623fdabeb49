"""The best way to read a sheet as runs of data, each followed by the rows that summarise it.

    521  540  556  [1617]  590  601  [1191]  [2808  562]
    a run          sum     a run     sum     sum and mean of both runs

Among small numbers a sum may be chance, and taking it would hide the true total further down. So every reading is
followed, and of those that reach the same row only the one with the most evidence is kept, as in Viterbi's algorithm.
Totals that stand above their rows are found by giving the search the rows in another order.
"""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.layout.figures import MEAN, STATISTICS, SUM, SURE, Figures, Summary
from xl_linreg.inputs.reasons import Cause
from xl_linreg.model.arrays import Floats, Ints

LONGEST_SUMMARY = 6
"""In rows: a sum, a mean, a count, and so on."""

# The evidence for and against each shape of sheet.
_TOTALS_ABOVE, _GRAND_TOTAL_OPPOSITE = -0.1, -0.2
_STATISTIC_AT_THE_END, _ONE_CLOSING_TOTAL = 1.0, 0.35
_ROWS_WITH_NO_SUBTOTAL, _ROWS_LEFT_OVER, _DATA_AS_LARGE_AS_TOTALS = -1.0, -0.7, -1.5

_TELLING = 1.2
"""The evidence of one total that is more than a link in a chain."""
_LEAST_PER_TOTAL = 0.4
"""In 0, 0, 0, 1, 0, 0, 0, 1, ... a long chain of weak links would otherwise add up to a proof."""

# The bounds of the search.
_HOPELESS, _TOO_FAR_BEHIND = -2.0, 8.0
_MOST_SUMS_TRIED, _MOST_GROUPS_TRIED, _FIRST_REACH = 6, 200, 256


class Outline(NamedTuple):
    summaries: list[Summary]
    evidence: float


class _Path(NamedTuple):
    """One reading of the first `end` rows, which ends with a summary."""

    end: int
    evidence: float
    sums: Floats
    rows: int
    """With `sums`, of the data so far."""
    summary: Summary | None = None
    previous: "_Path | None" = None
    """This path without its last summary, and the run before it."""
    opening: "_Path | None" = None
    """The path that ends where the data of that summary begins."""

    def summaries(self, since: int = 0) -> list[Summary]:
        found, path = [], self
        while path.summary and path.previous and path.end > since:
            found.append(path.summary)
            path = path.previous
        return found


def best_outline(figures: Figures) -> Outline:
    """A pivot table has its grand total at the other end from its subtotals, so end rows are also moved across."""
    rows, outlines = np.arange(len(figures.values)), [Outline([], 0.0)]
    for order, prior in ((rows, 0.0), (rows[::-1], _TOTALS_ABOVE)):
        always = 1 if prior else 2  # the first row may also be a heading, which the totals leave out
        for moved in (each for each in range(3) if each < always or _has_grand_total(figures.amounts[order], each)):
            found = _Search(figures, np.roll(order, -moved), len(rows) - moved).best()
            outlines.append(found._replace(evidence=found.evidence + prior + moved * _GRAND_TOTAL_OPPOSITE))
    best = max(outlines, key=lambda outline: round(outline.evidence, 6))
    return best._replace(summaries=_written_alike(figures, best.summaries))


def _written_alike(figures: Figures, found: list[Summary]) -> list[Summary]:
    """Zeros and tiny numbers often add up by chance. But a sheet writes its totals alike, so those must match."""
    telling = [each for each in found if each.evidence >= _TELLING and figures.amounts[each.row].any()]
    if not telling or sum(each.evidence for each in found) < _LEAST_PER_TOTAL * len(found):
        return []
    are_supported = np.median([each.support for each in telling]) >= SUM.cost  # by something besides y
    weights = [each.evidence for each in telling]
    are_odd = np.average(figures.is_odd[[each.row for each in telling]], weights=weights) > 0.55

    def looks_the_part(each: Summary) -> bool:
        is_sure = each.evidence >= (SURE if figures.amounts[each.row, 0] else 2 * SURE)
        if is_sure or each.statistic.cause is Cause.SUMMARY or (each.statistic is MEAN and len(each.agreeing) > 1):
            return True
        if are_odd:
            # No empty row can stand before the first.
            is_first = each.row == 0 and (figures.amounts[0, 0] != 0 or len(each.agreeing) > 1)
            return bool(figures.is_odd[each.row] or is_first)
        return figures.amounts[each.row, 0] != 0 or (are_supported and len(telling) > 1 and each.evidence > 0)

    # A wider total that adds up only without a subtotal bears it out, unless totals are known by their labels.
    wider = [{each.row, *each.parts.tolist()} for each in found if looks_the_part(each)]
    skipped = {row for rows in wider for row in range(min(rows), max(rows)) if row not in rows}
    borne_out = skipped & {each.row for each in found if np.count_nonzero(figures.amounts[each.parts, 0]) > 1}
    return [each for each in found if looks_the_part(each) or (each.row in borne_out and not figures.labels)]


def _has_grand_total(amounts: Floats, rows: int) -> bool:
    """Among the first rows. Each level of subtotals counts the data once more."""
    rest, sizes = np.abs(amounts[rows:].sum(axis=0)), np.abs(amounts[:rows])
    return bool(((1.9 * sizes < rest) & (rest < 4.1 * sizes)).any())


class _Search:
    """Places count along `order`. Those from `data_end` on can only be summaries, or be left over."""

    def __init__(self, figures: Figures, order: Ints, data_end: int) -> None:
        self.figures, self.order, self.data_end, self.n = figures, order, data_end, len(order)
        self.above = np.vstack([np.zeros(figures.searched), np.cumsum(figures.amounts[order], axis=0)])
        self.origin = _Path(0, 0.0, self.above[0], 0)

    def best(self) -> Outline:
        paths, waiting, lead = {0: self.origin}, [0], 0.0
        while waiting:
            path = paths[heapq.heappop(waiting)]
            lead = max(lead, path.evidence)
            if path.end == self.n or path.evidence <= max(_HOPELESS, lead - _TOO_FAR_BEHIND):
                continue
            for longer in self._extensions(path):
                if longer.end not in paths:
                    heapq.heappush(waiting, longer.end)
                if longer.end not in paths or longer.evidence > paths[longer.end].evidence + 1e-9:
                    paths[longer.end] = longer
        strongest = sorted(paths.values(), key=lambda path: -round(path.evidence, 6))[:_MOST_SUMS_TRIED]
        return max(map(self._judged_whole, strongest), key=lambda outline: round(outline.evidence, 6))

    def _extensions(self, path: _Path) -> Iterator[_Path]:
        """By a new run and its summary, by a running total, or by one more summary of runs that have one already."""
        for opening in (path, self.origin) if path.summary else (path,):
            for place in self._places_of_summaries(path, opening):
                yield from self._extended(path, opening, place)
        group, row = path.opening, self.order[path.end]
        for tried in range(_MOST_GROUPS_TRIED):
            if group is None or group is self.origin:
                break
            if not tried or self.figures.may_equal(row, path.sums - group.sums, path.rows - group.rows).any():
                yield from self._extended(path, group, path.end)
            group = group.opening
        if path.summary:
            yield from self._extended(path, self.origin, path.end)

    def _places_of_summaries(self, path: _Path, opening: _Path) -> list[int]:
        """The next rows that may summarise the data since `opening`."""
        stop, reach = min(self.data_end + 1, self.n), _FIRST_REACH
        while True:
            places = np.arange(path.end + 1, min(path.end + reach, stop))
            sums = self.above[places] - self.above[path.end] + path.sums - opening.sums
            counts, rows = places - path.end + path.rows - opening.rows, self.order[places]
            hits = self.figures.may_equal(rows, sums, counts) * (1 + (sums != 0))
            is_mean = self.figures.may_equal(rows, sums / counts[:, None], 2).any(axis=1) & self.figures.is_odd[rows]
            score = hits.sum(axis=1) + is_mean
            if score.any() or path.end + reach >= stop or opening is not path:
                best = np.argsort(-score, kind="stable")[: min(_MOST_SUMS_TRIED, np.count_nonzero(score))]
                return sorted({*places[best].tolist(), *(self._closing(path) if opening is self.origin else ())})
            reach *= 8

    def _closing(self, path: _Path) -> list[int]:
        """Those of the last few rows that may start a block of summaries: they are labelled, or the sum follows."""
        places = np.arange(max(path.end + 1, self.n - LONGEST_SUMMARY), min(self.data_end + 1, self.n))
        sums = self.above[places] - self.above[path.end] + path.sums
        follows = np.triu(self.figures.may_equal(self.order[places], sums[:, None], self.n).any(axis=2)).any(axis=1)
        is_labelled = np.isin(self.order[places], list(self.figures.labels))
        return list(places[follows | is_labelled].tolist())

    def _extended(self, path: _Path, opening: _Path, place: int) -> Iterator[_Path]:
        row, is_closing = int(self.order[place]), place >= self.n - LONGEST_SUMMARY
        earlier, parts = path.summaries(opening.end), self.order[opening.end : place]
        if earlier:
            parts = parts[~np.isin(parts, [each.row for each in earlier])]
        # Where the same rows have been summed already, a copy of that row would pass for their total.
        repeats = [each.statistic for each in earlier if len(each.parts) == len(parts)]
        evidence = path.evidence + (_ROWS_WITH_NO_SUBTOTAL if earlier and place > path.end else 0.0)
        sums, count = path.sums + self.above[place] - self.above[path.end], path.rows + place - path.end
        # A 0 is the minimum, the median and the mean of zeros, so it needs a label, or to follow the grand total.
        follows_total = is_closing and opening is self.origin and SUM in repeats
        stands_out = follows_total or self.figures.is_odd[row] or self.figures.amounts[row, 0] != 0
        may_be_any = row in self.figures.labels or (is_closing and place < self.data_end and stands_out)
        for statistic in (STATISTICS if may_be_any else (SUM, MEAN)) if len(parts) > 1 else (SUM,):
            if found := self.figures.summary(row, statistic, parts):
                earned = found.evidence + (_STATISTIC_AT_THE_END if follows_total and statistic is not SUM else 0.0)
                if statistic in repeats:
                    earned = min(earned, self.figures.of_wording(row) - statistic.cost)
                yield _Path(place + 1, evidence + earned, sums, count, found, path, opening)

    def _judged_whole(self, path: _Path) -> Outline:
        """Totals go on to the end of the sheet. With rows left over, any row might have been the last total."""
        found, labels = path.summaries(), self.figures.labels
        has_sum = any(each.statistic is SUM and self.figures.amounts[each.row].any() for each in found)
        if not has_sum and not any(each.statistic is MEAN and each.row in labels for each in found):
            return Outline([], 0.0)
        if path.end == self.n:
            is_lone = len(found) == 1 and self.n * len(found[0].agreeing) > 6
            return Outline(found, path.evidence + is_lone * _ONE_CLOSING_TOTAL)
        # Of two readings of one total, the one that leaves fewer rows over is the likelier.
        against = _ROWS_LEFT_OVER - 0.5 * (self.n - path.end) / self.n
        if not labels.get(found[0].row):
            left, totals = self.order[path.end :], [each.row for each in found]
            sizes = np.abs(self.figures.amounts)
            is_outgrown = (sizes[left].max(axis=0) >= sizes[totals].max(axis=0)).mean() > 0.5
            if is_outgrown and 2 * path.end < self.n:
                return Outline([], 0.0)
            against += _DATA_AS_LARGE_AS_TOTALS * is_outgrown - math.log10(self.n)
        return Outline(found, path.evidence + against)
