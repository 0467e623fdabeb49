"""LINPREDICT's notes: why a case has no prediction, or why its prediction needs care."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.new_cases import NewCases
from xl_linreg.inputs.sample import ColumnKey
from xl_linreg.inputs.terms.transform import CategoricalTransform, NumericTransform, Predictor, gaps_in
from xl_linreg.inputs.time.step import is_serial_day
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.inputs.values.dates import from_serial_day
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.problem import Model
from xl_linreg.results.methods import method_of
from xl_linreg.results.predicted import Predicted
from xl_linreg.results.table import Values, no_notes
from xl_linreg.wording import figure, quoted, short


class CaseNotes:
    def __init__(self, model: Model, cases: NewCases, predicted: Predicted) -> None:
        self.model, self.cases, self.known = model, cases, predicted.known
        self.notes, self._said = no_notes(len(cases.blank)), dict[object, Mask]()
        self.has_note = np.zeros(len(cases.blank), bool)
        outside = np.zeros(len(cases.blank), bool)
        for number in model.encoding.numbers:
            if not number.reads_y:
                self._add_gaps(number)
                outside |= self._add_outside_the_range(number)
        for category in model.encoding.categorical:
            self._add_unseen(category)
        undetermined = predicted.complete & ~self.known
        self._add(undetermined, "The fit cannot determine this case: it breaks a tie that holds in all the data.")
        if model.encoding.uses_other_rows:
            self._add(~self.known & ~self.has_note, "It needs an earlier value that is missing or unusable.")
        if len(cases.places) > 1:
            coordinates = predicted.coordinates[: model.fit.rank].T
            distances = np.vecdot(coordinates, coordinates)
            unusual = self.known & ~outside & (distances > model.fit.largest_distance * (1 + 1e-9))
            self._add(unusual, "Each value is in range, but the combination is outside the data: no row is like it.")
        values, held = model.in_y_units(predicted.eta), predicted.values
        self._add(
            self.known & (values != held),
            lambda row: f"It is held at {figure(held[row])}: the model's {figure(values[row])} is not plausible.",
        )
        if model.is_line_through_outcomes:
            self._add((values < 0) | (values > 1), "A chance cannot lie outside 0 to 1: use method=logistic.")

    def with_intervals(self, lacks_interval: Mask) -> Values:
        model = self.model
        never = not model.band and (not model.estimator.has_inference or model.has_no_spare_rows)
        if (lacking := self.known & (lacks_interval | never)).any():
            self._add(lacking, method_of(model).why_no_interval())
        return self.notes

    def _add(self, applies: Mask, words: str | Callable[[int], str], about: ColumnKey | None = None) -> None:
        """Several terms may read one column, so a case gets the same words, or words `about` one column, only once."""
        if not applies.any():
            return
        said = self._said.setdefault(about or words, self.cases.blank.copy())
        for row in (applies & ~said).nonzero()[0].tolist():
            self.notes[row] = f"{self.notes[row]} {words if isinstance(words, str) else words(row)}".lstrip()
        said |= applies
        self.has_note |= applies & ~self.cases.blank

    def _cell(self, predictor: Predictor, row: int) -> str:
        return label(self.cases.columns[predictor.key].source.column.cell(row))

    def _add_gaps(self, number: NumericTransform) -> None:
        column, heading = number.numbers_among(self.cases.columns), short(number.heading)
        if column.missing is None and number.is_identity:
            return
        missing = gaps_in(column) > 0
        if (mean := self.model.encoding.gap_fills.get(number.key)) is not None:
            self._add(missing, f"{heading} is missing, so its mean, {figure(mean)}, is used.")
        else:
            self._add(missing & ~self.known, f"{heading} is missing.")
        if not number.uses_other_rows:
            undefined = ~missing & np.isnan(number.apply(column))
            self._add(undefined, lambda row: f"{short(number.name)} has no value at {short(self._cell(number, row))}.")

    def _add_unseen(self, category: CategoricalTransform) -> None:
        column, heading = self.cases.columns[category.key], short(category.heading)
        unseen, missing = category.codes(column) < 0, np.False_ if column.missing is None else column.missing
        what = f"{category.keyword} of {heading}" if category.read_as == "dates" else heading
        lacks, so = ("model knows", ", so the average is used") if category.shares else ("data has", "")
        self._add(unseen & missing, f"{heading} is missing{so}.")
        self._add(unseen & ~missing, lambda row: f"The {lacks} no {what} like {quoted(self._cell(category, row))}{so}.")

    def _add_outside_the_range(self, number: NumericTransform) -> Mask:
        data, values = DataRange.of(number, self.model), number.numbers_among(self.cases.columns).values
        outside = data.excludes(values)
        self._add(outside & self.known, lambda row: f"{short(number.heading)} {data.remark(values[row])}", number.key)
        return outside


class DataRange(NamedTuple):
    """A predictor's lowest and highest value, as the sheet has them."""

    lowest: float
    highest: float
    are_dates: bool

    @classmethod
    def of(cls, predictor: Predictor, model: Model) -> "DataRange":
        column = model.sample.columns[predictor.key]
        are_dates = (isinstance(column, Numbers) and column.dates) or predictor.column in model.sample.calendar_columns
        return cls(*model.column_ranges[predictor.key], are_dates)

    def excludes(self, values: Floats) -> Mask:
        slack = 1e-12 * (self.highest - self.lowest)
        return (values < self.lowest - slack) | (values > self.highest + slack)

    def remark(self, value: float) -> str:
        return f"{written(value, self.are_dates)} is outside the data ({self})."

    def __str__(self) -> str:
        return f"{written(self.lowest, self.are_dates)} to {written(self.highest, self.are_dates)}"


def written(value: float, are_dates: bool) -> str:
    return label(from_serial_day(value)) if are_dates and is_serial_day(value) else figure(value, 6)
