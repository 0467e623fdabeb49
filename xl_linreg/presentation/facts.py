"""What must be known about a table and its model before sheets can be planned round them."""

from dataclasses import dataclass

import numpy as np

from xl_linreg.dispatch import CellRows, call
from xl_linreg.errors import CellError, InputError
from xl_linreg.inputs.ranges import KeyedRange, Rows
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.pipeline import fit_model
from xl_linreg.presentation import styles
from xl_linreg.presentation.plan import is_sheet_date
from xl_linreg.problem import Model
from xl_linreg.results.drivers import columns_by_driver, refuse_unrankable
from xl_linreg.results.effects.axes import names_in_words
from xl_linreg.results.effects.focus import focus_drivers
from xl_linreg.results.explanation.summary import curved_axis

MOST_POINTS = 1000
_EXTREMES = 20


@dataclass(frozen=True)
class Axis:
    """A column whose cells a chart can take as they are."""

    column: int
    name: str
    values: Floats
    """In the rows of the fit."""
    dates: bool


def table_from(function: str, *arguments: object) -> CellRows:
    """What a function gives in a sheet, except that an error and its reason are raised."""
    result = call(function, *arguments)
    if isinstance(error := result[0][0], CellError):
        raise InputError(str(result[0][-1]), "", error)
    return result


def shared(y_heading: str, rows: Rows) -> tuple[KeyedRange, KeyedRange]:
    """known_y and known_x for several calls, so that one fit serves them all."""
    return KeyedRange((y_heading,), lambda: y_heading), KeyedRange(object(), lambda: rows)


class ModelFacts:
    """Rows are counted from zero at the top of the table's range."""

    @np.errstate(all="ignore")
    def __init__(self, rows: Rows, y_heading: str, options: str, model: Model | None = None) -> None:
        """Raises InputError if the model cannot be fitted. `model` is its fit to these rows, if there is one yet."""
        if model is None:
            known = shared(y_heading, rows)
            table_from("LINFIT", *known, options)  # for any refusal, in a cell's words
            model = fit_model("LINFIT", *known, options, None)
        self.model, misses = model, model.errors_in_y_units()
        sample, sheet = model.sample, model.sample.sheet
        self.y, self.y_name, self.heading_row = sample.y, sheet.y.name, sheet.heading_row or 0
        self.predictors, self.term_names = model.encoding.columns, model.encoding.names
        self.names_in_words = names_in_words(model.encoding)
        self.focus = [self.names_in_words.get(each, each) for each in focus_drivers(model)]
        self.logistic = model.family.is_chance
        self.amount = styles.FINE_PERCENT if self.logistic else styles.style_for_amounts(float(np.abs(self.y).max()))
        """For predictions and residuals, which are in y's units."""
        self.lagged = sample.timeline is not None
        """A prediction rests on earlier rows, so new cases must follow on from the data."""
        self.rescaled = bool(model.scale.name)
        """y is modelled on a scale other than its own."""
        self.used = sheet.y.top + sample.sheet_rows(np.arange(len(sample.y)))
        """The rows in the fit."""
        self.time, x = _time_axis(sample, rows, self.used), _only_predictor(model, rows, self.used)
        if x and self.time and x.column == self.time.column:
            x = self.time
        self.x = None if self.lagged else x
        """The only predictor, if it is a number or a date and there is a line to draw."""
        self.drawn: list[int] = self.used[_places_to_draw(misses, x, self.time)].tolist()
        """The rows that the charts draw, in time order if they have one."""
        self.drivers = _count_drivers(model)
        """How many there are. 0 if they cannot be ranked."""
        axis = curved_axis(model) if len(self.predictors) > 1 else None
        self.curved = axis.driver if axis else ""
        """The leading driver whose effect bends, if there is one."""

    @property
    @np.errstate(all="ignore")
    def has_studentized(self) -> bool:
        return bool(np.isfinite(self.model.fit.studentized_residuals).any())


def _count_drivers(model: Model) -> int:
    try:
        refuse_unrankable(model)
    except InputError:
        return 0
    return len(columns_by_driver(model.encoding))


def _only_predictor(model: Model, rows: Rows, used: Ints) -> Axis | None:
    sample, predictors = model.sample, model.encoding.columns
    if len(predictors) == 1 and isinstance(column := sample.columns.get((predictors[0], False)), Numbers):
        return _axis(predictors[0], column.source.name, sample.take(column.values), column.dates, rows, used)
    return None


def _time_axis(sample: Sample, rows: Rows, used: Ints) -> Axis | None:
    order = sample.time_index
    if order.times is None or (at := sample.sheet.find(order.name)) is None:
        return None
    return _axis(at, order.name, order.times[used - sample.sheet.y.top], order.dates, rows, used)


def _axis(column: int, name: str, values: Floats, dates: bool, rows: Rows, used: Ints) -> Axis | None:
    """None for text, gaps or periods such as 202401, which a fit can read and a chart cannot."""
    cells = [rows[row][column] for row in used.tolist()]
    as_read = all(type(cell) is float or is_sheet_date(cell) for cell in cells) and (
        not isinstance(cells[0], float) or cells[0] == values[0]
    )
    return Axis(column, name, values, dates) if as_read else None


def _places_to_draw(misses: Floats, x: Axis | None, time: Axis | None) -> Ints:
    """Every row in the fit, or a sample that keeps the rows which stand out: huge charts freeze a spreadsheet."""
    order = np.arange(len(misses)) if time is None else np.argsort(time.values, kind="stable")
    if len(order) <= MOST_POINTS:
        return order
    chosen = np.zeros(len(order), bool)
    chosen[np.argsort(np.abs(misses), kind="stable")[-_EXTREMES:]] = True
    if x is not None:
        chosen[[x.values.argmin(), x.values.argmax()]] = True
    chosen[order[evenly_spaced(len(order), MOST_POINTS - int(chosen.sum()))]] = True
    return order[chosen[order]]


def evenly_spaced(length: int, count: int) -> list[int]:
    """Up to `count` positions, from the first to the last."""
    return sorted({round(step * (length - 1) / (count - 1)) for step in range(count)})
