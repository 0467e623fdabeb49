"""The prediction as a function of one column, with the other predictors held at given values."""

from collections.abc import Callable

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.new_cases import rows_of
from xl_linreg.inputs.sample import Columns
from xl_linreg.inputs.terms.transform import NumericTransform, is_flag
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.inputs.values.dates import calendar_days, day_zero
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.model.roots import search_grid
from xl_linreg.problem import Model
from xl_linreg.results.case_notes import DataRange, written
from xl_linreg.results.predicted import Predicted
from xl_linreg.wording import short

_YEARS_OF_DAYS = 30
_YEARS_OF_MONTHS = 100


class ResponseCurve:
    """One curve for each row of `others`, on the scale of the fit.

    A calendar term has a value for each whole month or day, and none in between. A trend alone is joined up with
    straight lines from month to month. With a season the curve jumps, and is taken a day at a time. With
    a lag or a carry-over, every point is a choice for the first period after the data.
    """

    def __init__(self, model: Model, column: int, others: Columns) -> None:
        self.model, self.others, self.key = model, others, (column, False)
        predictors = [each for each in model.encoding.predictors if each.column == column]
        self.unset = {each.key for each in model.encoding.predictors if not each.delay} - {self.key, *others}
        """The columns that cannot move a turning point. They take the last row's values, so the height is arbitrary."""
        known = model.sample.columns[self.key]
        assert isinstance(known, Numbers)
        self.known, self.name = known, short(known.source.name)
        if not predictors:
            raise InputError(f"model=auto found no use for {self.name}.", "Solve for another predictor.", NUM)
        self.is_calendar = any(each.read_as == "dates" for each in predictors)
        self.is_seasonal = any(each.column == column for each in model.encoding.categorical)
        self.data = DataRange.of(min(predictors, key=lambda each: each.read_as != "dates"), model)
        self.lowest, self.highest, _ = self.data
        numeric = [each for each in model.encoding.numbers if each.column == column]
        self.is_flag = not self.is_calendar and is_flag(model.sample.take(known.values))
        breakpoints = np.array([point for each in predictors for point in each.breakpoints], float)
        self.breakpoints = np.concatenate([breakpoints, np.nextafter(breakpoints, -np.inf)])
        self.grid = self._calendar_grid() if self.is_calendar else self._number_grid(numeric)

    def write(self, x: float) -> str:
        return written(float(np.floor(x + 1e-6)) if self.is_calendar or self.known.dates else x, self.data.are_dates)

    def _number_grid(self, predictors: list[NumericTransform]) -> Floats:
        def is_defined(x: Floats) -> Mask:
            column = self.known._replace(values=x, missing=None)
            values = [each.apply_to_each(column) for each in predictors]
            return np.asarray(~np.isnan(values).any(axis=0))

        return np.union1d(search_grid(self.lowest, self.highest, is_defined), self.breakpoints)

    def _calendar_grid(self) -> Floats:
        if self.is_seasonal:
            return np.arange(np.floor(self.lowest) - 366 * _YEARS_OF_DAYS, self.highest + 366 * _YEARS_OF_DAYS)
        days = calendar_days(self.model.sample.take(self.known.values))
        months = days.astype("datetime64[M]")
        month, day = np.timedelta64(1, "M"), np.timedelta64(1, "D")
        beyond = 12 * _YEARS_OF_MONTHS * month
        every = np.arange(months.min() - beyond, months.max() + beyond, month)
        # Each month stands at the day of the month on which the data is usually dated.
        usual_day = np.timedelta64(round(float(np.median((days - months).astype(int)))), "D")
        dates = np.minimum(every.astype("datetime64[D]") + usual_day, (every + month).astype("datetime64[D]") - day)
        return np.asarray((dates - np.datetime64(day_zero(), "D")).astype(float))

    def values(self, rows: Ints, x: Floats) -> Floats:
        """NaN where the model has no prediction."""
        return self._evaluate(rows, x, lambda found: found.eta)

    def bounds(self, rows: Ints, x: Floats) -> Floats:
        """2 × points: the interval that the options ask for. It is in y's units, as the range of a count must be."""
        return self._evaluate(rows, x, Predicted.bounds)

    def bounds_of_slope(self, rows: Ints, x: Floats) -> Floats:
        """2 × points: the interval for the rise over a very short stretch, or over a month."""
        reach = 16.0 if self.is_calendar else 1e-5 * (self.highest - self.lowest)
        start, end = (self._predicted(rows, x + each).estimate for each in (-reach, reach))
        return np.array((end - start).bounds(self.model))

    def _evaluate(self, rows: Ints, x: Floats, figures: Callable[[Predicted], Floats]) -> Floats:
        def at(points: Floats) -> Floats:
            found = self._predicted(rows, points)
            return np.where(np.isfinite(found.eta), figures(found), np.nan)

        if not self.is_calendar or self.is_seasonal:
            return at(x)
        after = np.clip(np.searchsorted(self.grid, x), 1, len(self.grid) - 1)
        start, end = self.grid[after - 1], self.grid[after]
        share = (x - start) / (end - start)
        return (1 - share) * at(start) + share * at(end)

    def _predicted(self, rows: Ints, x: Floats) -> Predicted:
        sample = self.model.sample
        last_row = sample.sheet_rows(np.full(len(rows), len(sample.y) - 1))
        columns = rows_of(self.others, rows) | rows_of({key: sample.columns[key] for key in self.unset}, last_row)
        columns[self.key] = self.known._replace(values=x, missing=None, dates=self.is_calendar)
        variables = self.model.encoding.encode(columns, len(x), as_alternatives=True)
        return Predicted(self.model, variables, np.asarray(np.isfinite(variables).all(axis=1)))
