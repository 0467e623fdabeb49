"""LINPREDICT's notes: why a case has no prediction, or why its prediction needs care."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.new_cases import NewCases
from xl_linreg.inputs.terms.transform import CategoricalTransform, NumericTransform, Predictor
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
        self.notes, self._filled = no_notes(len(cases.blank)), ~cases.blank
        outside = np.zeros(len(cases.blank), bool)
        for predictor in model.encoding.predictors:
            if not predictor.reads_y:
                self._add_unusable(predictor)
                if isinstance(predictor, NumericTransform):
                    outside |= self._add_outside_the_range(predictor, predictor.numbers_among(cases.columns).values)
        undetermined = predicted.complete & ~self.known
        self._add(undetermined, "The fit cannot determine this case: it breaks a tie that holds in all the data.")
        if model.encoding.uses_other_rows:
            self._add(~self.known & (self.notes == ""), "It needs an earlier value that is missing or unusable.")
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
        self._add(self.known & (lacks_interval | never), lambda _: method_of(self.model).why_no_interval())
        return self.notes

    def _add(self, applies: Mask, words: str | Callable[[int], str]) -> None:
        for row in (applies & self._filled).nonzero()[0].tolist():
            if (text := words if isinstance(words, str) else words(row)) not in self.notes[row]:
                self.notes[row] = f"{self.notes[row]} {text}".lstrip()

    def _add_unusable(self, predictor: Predictor) -> None:
        column, heading = self.cases.columns[predictor.key], short(predictor.heading)
        if column.missing is None and predictor.is_identity:
            return
        present = np.ones(len(self.known), bool) if column.missing is None else ~column.missing

        def cell(row: int) -> str:
            return label(column.source.column.cell(row))

        if (mean := self.model.encoding.gap_fills.get(predictor.key)) is not None:
            self._add(~present, f"{heading} is missing, so its mean, {figure(mean)}, is used.")
        elif isinstance(predictor, CategoricalTransform):
            unseen = predictor.codes(column) < 0
            what = f"{predictor.keyword} of {heading}" if predictor.read_as == "dates" else heading
            lacks, so = ("model knows", ", so the average is used") if predictor.shares else ("data has", "")
            self._add(unseen & ~present, f"{heading} is missing{so}.")
            self._add(unseen & present, lambda row: f"The {lacks} no {what} like {quoted(cell(row))}{so}.")
        else:
            self._add(~present & ~self.known, f"{heading} is missing.")
        if isinstance(predictor, NumericTransform) and not predictor.uses_other_rows:
            undefined = present & np.isnan(predictor.apply(predictor.numbers_among(self.cases.columns)))
            self._add(undefined, lambda row: f"{short(predictor.name)} has no value at {short(cell(row))}.")

    def _add_outside_the_range(self, predictor: Predictor, values: Floats) -> Mask:
        data = DataRange.of(predictor, self.model)
        outside = data.excludes(values)
        self._add(outside & self.known, lambda row: f"{short(predictor.heading)} {data.remark(values[row])}")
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
