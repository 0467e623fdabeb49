"""The best way to read a column as runs of data, each followed by the rows that summarise it.

    521  540  556  [1617]  590  601  [1191]  [2808  562]
    a run          sum     a run     sum     sum and mean of both runs

Among small numbers a sum may be chance, and taking it would hide the true total further down. So every reading is
followed, and of those that reach the same row only the one with the most evidence is kept, as in Viterbi's algorithm.

1. A path is a reading of the rows from the top down to some summary. The search starts with an empty one.
2. The path that ends highest is extended in each possible way: by a total of the next rows, by a total of its own
   totals, or by a labelled total that cannot be checked. runs.py gives each new row's evidence.
3. The strongest paths are then judged whole, with the rows that they leave over, and the best one is the outline.

Totals above their rows are found by giving this search the rows backwards. Subtotals of 0 are left to zero_totals.py.
"""

import heapq
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.layout import evidence
from xl_linreg.inputs.layout.evidence import ROUNDING, agrees
from xl_linreg.inputs.layout.runs import COST, Figures, Run, Scorer
from xl_linreg.inputs.reasons import Cause
from xl_linreg.model.arrays import Floats

LONGEST_SUMMARY = 6
"""In rows: a sum, a mean, a count, and so on."""

# The evidence, in powers of ten, for and against each shape of sheet.
_UNCHECKED_ROW = -1.0
_ROWS_WITH_NO_SUBTOTAL = -1.0
_STATISTIC_AT_THE_END, _STATISTIC_AMID_DATA = 0.35, -1.2
_ONE_CLOSING_TOTAL = 0.35
_ROWS_LEFT_OVER = -0.7
_DATA_AS_LARGE_AS_TOTALS = -1.5

# The bounds of the search.
_HOPELESS, _TOO_FAR_BEHIND = -2.5, 12.0
_MOST_LABELS_TRIED, _MOST_SUMS_TRIED, _MOST_PATHS_JUDGED = 4, 8, 8
_MOST_RUNS_IN_A_GROUP = 200
_LEAST_WORK, _WORK_PER_ROW, _WORK_PER_RUN = 100_000, 12, 15
"""In tries of one row as a sum. A sheet with a subtotal under every two rows needs about half of this."""


class Outline(NamedTuple):
    summaries: dict[int, Cause]
    evidence: float


@dataclass(frozen=True, slots=True)
class _Path:
    """One reading of the rows above `end`. In the sheet above, the path that ends with 562 has for its `previous` the
    one that ends with 1191, and for its `opening` the empty one."""

    end: int
    evidence: float = 0.0
    data_sum: float = 0.0
    data_count: int = 0
    summaries: tuple[Cause, ...] = ()
    """Of the rows just above `end`."""
    previous: "_Path | None" = None
    """This path without its last run and summaries."""
    opening: "_Path | None" = None
    """The path that ends where the data of these summaries begins."""
    origin: "_Path | None" = None
    """The empty path that this one grew from."""
    adds_up: bool = True
    """If not, the path counts only once it is extended by a total that does."""

    def found(self, since: int = 0) -> dict[int, Cause]:
        rows: dict[int, Cause] = {}
        path: _Path | None = self
        while path and path.end > since:
            rows.update(enumerate(path.summaries, path.end - len(path.summaries)))
            path = path.previous
        return rows


def best_outline(figures: Figures) -> Outline:
    """Raises InputError if so many rows may be totals that the search would outgrow the sheet."""
    return _Search(figures).best()


class _SumIndex:
    """Finds the rows that sum a run, without trying every run.

    With above[f] for the sum of the rows above f, rows s to f − 1 sum to y[f] when above[f] − y[f] = above[s]. So
    sorting the left side finds f for any s. The sum may also stand one or two rows below f, under a mean or a count.
    """

    def __init__(self, y: Floats) -> None:
        self.y, self.above = y, np.append(0.0, np.cumsum(y))
        stops = np.concatenate([np.arange(max(len(y) - skipped, 0)) for skipped in range(3)])
        sums = np.concatenate([y[skipped:] for skipped in range(3)])
        stops, sums = stops[sums != 0], sums[sums != 0]
        keys = self.above[stops] - sums
        order = np.argsort(keys)
        self.keys, self.stops, self.slack = keys[order], stops[order], ROUNDING * np.abs(sums[order])
        self.reach = min(ROUNDING * np.abs(y).max(), math.sqrt(len(y)) + 1e-9 * np.abs(self.above).max())

    def total(self, start: int, stop: int) -> float:
        return float(self.above[stop] - self.above[start])

    def stops_from(self, start: int) -> Iterator[int]:
        """In order, the rows at which a run from `start` may stop."""
        target = self.above[start]
        near = slice(*np.searchsorted(self.keys, [target - self.reach, target + self.reach]))
        stops = self.stops[near][np.abs(self.keys[near] - target) < self.slack[near]]
        for stop in np.unique(stops[stops > start]).tolist():
            total = self.total(start, stop)
            if any(agrees(value, total, stop - start) for value in self.y[stop : stop + 3].tolist()):
                yield stop


class _Search:
    def __init__(self, figures: Figures) -> None:
        self.figures, self.labels, self.n = figures, figures.labels, len(figures.y)
        self.scorer, self.sums = Scorer(figures), _SumIndex(figures.y)
        self.y = self.scorer.y
        self.labelled, self.not_zero = sorted(self.labels), np.flatnonzero(figures.y).tolist()
        self.largest_unlabelled = float(np.abs(np.delete(figures.y, self.labelled)).max(initial=0.0))
        self.y_by_row = np.zeros(len(figures.others))
        self.y_by_row[figures.rows] = figures.y
        self.work_left = _LEAST_WORK + _WORK_PER_ROW * self.n

    def best(self) -> Outline:
        paths = {path.end: path for path in self._origins()}
        waiting, lead, complete = sorted(paths), -math.inf, []
        while waiting:
            path = paths[heapq.heappop(waiting)]
            lead = max(lead, path.evidence)
            if path.summaries and path.adds_up:
                complete.append(path)
            if path.evidence <= max(_HOPELESS, lead - _TOO_FAR_BEHIND):
                continue
            for longer in self._extensions(path):
                if longer.end not in paths:
                    heapq.heappush(waiting, longer.end)
                if longer.end not in paths or longer.evidence > paths[longer.end].evidence + 1e-9:
                    paths[longer.end] = longer
        strongest = sorted(complete, key=lambda path: -round(path.evidence, 6))[:_MOST_PATHS_JUDGED]
        outlines = [Outline({}, 0.0), *map(self._judged_whole, strongest + complete[-1:])]
        return max(outlines, key=lambda outline: round(outline.evidence, 6))

    def _spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise InputError(
                "Too many rows may be totals for them to be told from the data.",
                'Take any totals out of the ranges, and add "totals=keep".',
                NUM,
            )

    # Step 1: the empty paths

    def _origins(self) -> Iterator[_Path]:
        """A pivot table has its grand total, and perhaps a mean, before the first run. Step 3 checks those rows."""
        yield _Path(0)
        yield _Path(1, _UNCHECKED_ROW)
        rest = self.sums.total(2, self.n)
        if 1 in self.labels or any(agrees(value, rest / levels) for value in self.y[:2] for levels in (2, 3)):
            yield _Path(2, _UNCHECKED_ROW)

    # Step 2: extending a path

    def _extensions(self, path: _Path) -> Iterator[_Path]:
        at = bisect_left(self.labelled, path.end)
        labelled = self.labelled[at : at + _MOST_LABELS_TRIED]
        closing = range(max(path.end, self.n - LONGEST_SUMMARY), self.n)
        sums = islice(self.sums.stops_from(path.end), _MOST_SUMS_TRIED)
        for first in sorted({*sums, *labelled, *closing} - {path.end}):
            yield from self._with_summaries(path, path, first)
        if path.origin and path.end < self.n:
            # A total of totals follows one at once. A grand total may also take in rows that have no subtotal.
            following = self._past_zeros(path.end)
            for opening in self._groups_summed_by(path, following):
                yield from self._with_summaries(path, opening, following)
            for first in sorted({path.end, following, *labelled, *(row for row in closing if row > path.end + 1)}):
                yield from self._with_summaries(path, path.origin, first)
        for row in labelled:
            # A range that starts part way through a group has a total that cannot add up. The next one shows it.
            if self.labels[row].kind is Cause.TOTAL and abs(self.y[row]) > self.largest_unlabelled:
                strength, data = path.evidence + _UNCHECKED_ROW, self._data_above(path, row)
                yield _Path(row + 1, strength, *data, (Cause.TOTAL,), path, path, path.origin or path, adds_up=False)

    def _past_zeros(self, row: int) -> int:
        at = bisect_left(self.not_zero, row)
        return self.not_zero[at] if at < len(self.not_zero) else row

    def _groups_summed_by(self, path: _Path, row: int) -> Iterator[_Path]:
        """The openings, short of the origin, of the groups of the path's last runs that this row may summarise."""
        opening, value = path.opening, self.y[row]
        for _ in range(_MOST_RUNS_IN_A_GROUP):
            if opening is None or opening is path.origin:
                return
            total = path.data_sum - opening.data_sum
            if row in self.labels or abs(total - value) <= ROUNDING * abs(total):
                yield opening
            opening = opening.opening

    def _data_above(self, path: _Path, first: int) -> tuple[float, int]:
        """The sum and the count of the data, if the rows from the path's end to `first` are data too."""
        return path.data_sum + self.sums.total(path.end, first), path.data_count + first - path.end

    def _with_summaries(self, path: _Path, opening: _Path, first: int) -> Iterator[_Path]:
        """The path, extended by one or more rows from `first` that summarise the data since `opening`."""
        data_sum, data_count = self._data_above(path, first)
        rows = range(first, min(first + LONGEST_SUMMARY, self.n))
        if not self._may_summarise(rows, data_sum - opening.data_sum, data_count - opening.data_count):
            return
        run, label = self._run(path, opening, first), self.labels.get(first)
        strength = path.evidence
        if opening is not path and first > self._past_zeros(path.end):
            strength += _ROWS_WITH_NO_SUBTOTAL
        kinds: tuple[Cause, ...] = ()
        for row, (kind, earned) in zip(rows, self._summaries(rows, run)):
            kinds, strength = (*kinds, kind), strength + earned + self.scorer.of_wording(row, kind) - COST
            if Cause.TOTAL in kinds or (label and label.kind is kinds[0] is Cause.MEANS):
                yield _Path(row + 1, strength, data_sum, data_count, kinds, path, opening, path.origin or path)

    def _may_summarise(self, rows: range, total: float, count: int) -> bool:
        """A quick look, before the run's rows are gathered."""
        self._spend(1)
        first = rows[0]
        if not count or (not total and first not in self.labels and first < self.n - 1):
            return False
        return (
            any(agrees(self.y[row], total, count) for row in rows)
            or (first in self.labels and agrees(self.y[first], total / count))
            or self.scorer.may_be_stale(first, total)
        )

    def _run(self, path: _Path, opening: _Path, first: int) -> Run:
        self._spend(_WORK_PER_RUN + (first - opening.end) // 30)
        inner = np.array(list(path.found(opening.end)), np.intp)
        sheet_rows = self.figures.rows
        top = sheet_rows[opening.end - 1] + 1 if opening.end else 0
        rows = np.delete(np.arange(top, sheet_rows[first]), sheet_rows[inner] - top)
        y = np.delete(self.figures.y[opening.end : first], inner - opening.end)
        is_repeat = len(y) == 1 or (opening is path.opening and first <= self._past_zeros(path.end))
        return Run(y, self.figures.others[rows], self.y_by_row[rows], opening is not path, is_repeat)

    def _summaries(self, rows: range, run: Run) -> Iterator[tuple[Cause, float]]:
        """What each of these rows is and the evidence of its numbers, up to the first that summarises nothing."""
        unused: dict[str, float] | None = None
        is_closing, has_total = rows[-1] == self.n - 1, False
        for row in rows:
            if not has_total and row > rows[0] and self.y[rows[0]] and self.y[row] == run.y.sum() + self.y[rows[0]]:
                return  # the total counts the first of these rows, which is then data even if it is also the minimum
            if not has_total and (strength := self.scorer.as_total(row, run)) is not None:
                has_total = True
                yield Cause.TOTAL, strength
                continue
            may_be_zero = row > rows[0] and is_closing and (row in self.labels or len(run.y) >= rows[0])
            if len(run.y) < 2 or not (self.y[row] or may_be_zero):
                return
            unused = evidence.statistics_of(run.y) if unused is None else unused
            if (statistic := self.scorer.as_statistic(row, run, unused)) is None:
                return
            kind, strength = statistic
            yield kind, strength + (_STATISTIC_AT_THE_END if is_closing or row in self.labels else _STATISTIC_AMID_DATA)

    # Step 3: judging a path whole

    def _judged_whole(self, path: _Path) -> Outline:
        found = path.found()
        if not any(self._is_telling(row, found) for row in found):
            return Outline({}, 0.0)
        opening_rows, strength = self._before_first_run(path, found)
        found |= opening_rows
        return Outline(found, path.evidence + strength + self._of_shared_labels(found) + self._of_ending(path, found))

    def _is_telling(self, row: int, found: dict[int, Cause]) -> bool:
        """Zeros prove nothing, and nor does a copy of the row above, unless it is one of several such as 0, 71, 71."""
        follows_zero = len(found) > 1 and self.y[row - 2] == 0 and self.scorer.is_distinctive(self.y[row])
        is_copy = self.y[row] == self.y[row - 1] and not follows_zero
        return bool(self.y[row]) and (row in self.labels or not is_copy)

    def _before_first_run(self, path: _Path, found: dict[int, Cause]) -> tuple[dict[int, Cause], float]:
        """A pivot table's grand total and mean, and the evidence that they add."""
        assert path.origin is not None
        skipped, (data_sum, data_count) = range(path.origin.end), self._data_above(path, self.n)
        rows: dict[int, Cause] = {}
        strength = 0.0
        for row in skipped:
            if data_sum and agrees(self.y[row], data_sum, data_count) and len(found) > 1:
                data = np.delete(self.figures.y, [*found, *skipped])
                strength += evidence.of_sum(self.y[row], data) + self.scorer.of_wording(row, Cause.TOTAL)
                strength -= _UNCHECKED_ROW
                rows[row] = Cause.TOTAL
            elif len(skipped) > 1 and agrees(self.y[row], data_sum / data_count):
                rows[row] = Cause.MEANS
        return rows, strength

    def _of_shared_labels(self, found: dict[int, Cause]) -> float:
        """A label that many rows share is no category if most of those rows are summaries."""
        shared = {row: label for row in found if (label := self.labels.get(row)) and label.may_be_category}
        summaries = Counter(shared.values())
        return sum(
            evidence.of_label(label, label.kind) - 1
            for row, label in shared.items()
            if 2 * summaries[label] > label.cells and self.y[row] not in (0, self.y[row - 1])
        )

    def _of_ending(self, path: _Path, found: dict[int, Cause]) -> float:
        """Totals go on to the end of the column. With rows left over, any row might have been the last total."""
        if path.end == self.n:
            return _ONE_CLOSING_TOTAL if len(found) == 1 and path.data_count == self.n - 1 > 5 else 0.0
        label = self.labels.get(path.end - 1)
        only_zeros_follow = path.end > self.not_zero[-1] and len(found) > 1
        if only_zeros_follow or (label and label.is_plain and not label.may_be_category):
            return _ROWS_LEFT_OVER
        sizes = np.abs(self.figures.y)
        is_outgrown = np.delete(sizes, [*found, *self.labelled]).max(initial=0.0) >= sizes[list(found)].max()
        return _ROWS_LEFT_OVER - math.log10(self.n) + (_DATA_AS_LARGE_AS_TOTALS if is_outgrown else 0.0)
