"""A question's form for one table: what each field offers, its default, and what the choices come to."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.forecast.shape import SeriesShape, series_shape
from xl_linreg.inputs.options import DEFAULTS, bracketed
from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.values.cells import Kind, label
from xl_linreg.inputs.values.columns import is_numeric
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.presentation.column_roles import ColumnRole, role_of
from xl_linreg.presentation.questions.catalogue import FIELDS, Field, Picks, Question, Verbatim
from xl_linreg.presentation.selection import SelectedTable, as_date, heading_of_numbers
from xl_linreg.wording import quoted

_FEW_VALUES, _ROWS_A_VALUE, _MOST_VALUES = 12, 10, 200
_UNUSABLE = (ColumnRole.ROW_NUMBERS, ColumnRole.ID, ColumnRole.NAMES, ColumnRole.CONSTANT, ColumnRole.EMPTY)


class TableColumn(NamedTuple):
    name: str
    kind: str
    """One of "number", "time" and "category"; "unit" for such as a person, with a few rows each; or "label"."""
    term: str
    values: list[str]
    """The different ones, in order."""
    typical: str = ""
    """For a new case. Categories all take the first row's, since some of their pairs may never occur."""

    @property
    def is_group(self) -> bool:
        return self.kind == "category" or (self.kind == "number" and len(self.values) <= _FEW_VALUES)


_SUITS: dict[str, Callable[[TableColumn], bool]] = {
    "number": lambda column: column.kind == "number",
    "outcome": lambda column: column.kind == "number" or len(column.values) == 2,
    "two values": lambda column: len(column.values) == 2,
    "time": lambda column: column.kind == "time",
    "ordered": lambda column: column.kind in ("time", "number"),
    "driver": lambda column: column.kind != "label",
    "group": lambda column: column.is_group,
    "groups": lambda column: column.is_group or column.kind == "unit",
    "side": lambda column: column.is_group or column.kind == "time",
    "unit": lambda column: column.kind != "time" and len(column.values) >= _FEW_VALUES,
}


class Control(NamedTuple):
    key: str
    label: str
    kind: str
    """"one" or "many" of the options, or a typed "number" or "text"."""
    value: str | list[str]
    options: list[str]
    blank: str
    """What an empty value means, if it is allowed."""


class Form:
    """`chosen` holds the values that the user has set, by control. Any other control has its default."""

    def __init__(self, question: Question, table: SelectedTable, chosen: Mapping[str, str | list[str]]) -> None:
        self.question, self.table, self._chosen = question, table, chosen
        sheet = read_sheet(heading_of_numbers(table.rows), table.rows)
        self._all = [_describe(source, bool(heading)) for source, heading in zip(sheet.x, sheet.block.headings)]
        self.columns: dict[str, TableColumn] = {}
        """The column that each field has taken."""
        self.controls: list[Control] = []
        self._ticked: list[TableColumn] = []
        self._values: dict[str, object] = {}
        for name in (*question.fields, "options"):
            self._add(name.partition(".")[0], FIELDS[name])

    @property
    def picks(self) -> Picks:
        """Raises InputError if something has still to be typed or ticked."""
        for control in self.controls:
            if control.kind == "number" and (control.value or not control.blank) and read_number(control.value) is None:
                raise InputError(f"{quoted(control.label)} needs a number.", "Type one, such as 4.5.")
            if control.kind == "many" and not (control.value or control.blank):
                raise InputError("No column is chosen to explain it by.", "Choose at least one.")
        others = [bracketed(each.name) for each in self._all if each is not self.columns["y"]]
        return Picks(self._values, others)

    def place_of(self, heading: str) -> int:
        return [column.name for column in self._all].index(heading)

    def _add(self, key: str, field: Field) -> None:
        free = {column.name: column for column in self._all if column not in self.columns.values()}
        value: object
        if field.takes in _SUITS:
            suited = [column for column in free.values() if _SUITS[field.takes](column)]
            value = self._offer(key, field, [column.name for column in suited], _default_column(key, field, suited))
            self.columns |= {key: free[value]} if value else {}
        elif field.takes in ("drivers", "numbers"):
            kinds = ("number", "time", "category") if field.takes == "drivers" else ("number",)
            suited = [column for column in free.values() if column.kind != "label"]
            self._tick(key, field, suited, [column.name for column in suited if column.kind in kinds])
            value = Verbatim(" + ".join(column.term for column in self._ticked))
            plain_dates = (
                each.name for each in self._ticked if each.kind == "time" and each.term == bracketed(each.name)
            )
            self._values.setdefault("time", next(plain_dates, ""))  # or the formula would show them as 45,294
        elif field.takes == "series":
            suited = [column for column in free.values() if _SUITS["groups"](column)]
            self._tick(key, field, suited, [self._all[at].name for at in self._shape.by] if self._shape else [])
            value = Verbatim(", ".join(bracketed(column.name) for column in self._ticked))
        elif field.takes == "case":
            cells = list(map(self._case_value, self._ticked))
            value = [[column.name for column in self._ticked], cells] if cells else None
        elif field.takes == "side value":
            values = _years_or_values(column := self.columns["side"])
            value = f"{column.name}={self._offer(key, field, values, values[-2:][0 if key == 'from' else -1])}"
        elif field.takes == "start":
            values = self.columns["when"].values[1:][-_MOST_VALUES:]
            value = self._offer(key, field, values, values[len(values) // 2])
        elif field.takes == "amount":
            value = read_number(self._ask(key, field, "number", self.columns["y"].typical if key == "target" else ""))
        elif field.takes == "text":
            value = self._ask(key, field, "text")
        else:
            default = (self._shape and self._shape.per) or "" if key == "per" else field.default
            value = self._offer(key, field, list(field.choices), default)
        self._values[key] = value

    @cached_property
    def _shape(self) -> SeriesShape | None:
        options = replace(DEFAULTS, time=self.columns["time"].name) if "time" in self.columns else DEFAULTS
        with suppress(InputError), np.errstate(all="ignore"):  # the answer gives the reason
            return series_shape(read_sheet(self.columns["y"].name, self.table.rows), options)
        return None

    def _ask(self, key: str, field: Field, kind: str, default: str = "") -> str:
        value = str(self._chosen.get(key, default or field.default))
        self.controls.append(Control(key, field.label, kind, value, [], field.blank))
        return value

    def _offer(self, key: str, field: Field, options: list[str], default: str) -> str:
        value = self._chosen.get(key)
        if not (isinstance(value, str) and (value in options or (value == "" and field.blank))):
            value = default
        self._show(Control(key, field.label, "one", value, options, field.blank))
        return value

    def _tick(self, key: str, field: Field, suited: list[TableColumn], default: list[str]) -> None:
        self._ticked = [column for column in suited if column.name in self._chosen.get(key, default)]
        ticked, names = ([column.name for column in columns] for columns in (self._ticked, suited))
        self._show(Control(key, field.label, "many", ticked, names, field.blank))

    def _show(self, control: Control) -> None:
        if control.options:
            self.controls.append(control)
        elif not control.blank:
            problem = f"This table has no column that suits {quoted(control.label)}."
            raise InputError(problem, "Choose another table or question.")

    def _case_value(self, column: TableColumn) -> float | str | None:
        key, field = f"case:{column.name}", Field(f"{column.name} in this case", "case")
        if column.kind == "number":
            return read_number(self._ask(key, field, "number", column.typical))
        if column.kind == "time":
            return self._ask(key, field, "text", column.typical)
        return self._offer(key, field, column.values, column.typical)


def _default_column(key: str, field: Field, suited: list[TableColumn]) -> str:
    """By its heading, or else by its kind. y is usually on the right, and anything else on the left."""
    for word in field.prefer.split():
        if names := [column.name for column in suited if word in column.name.lower()]:
            return min(names, key=len)
    candidates = [column for column in suited if column.kind == field.kind] or ([] if field.blank else suited)
    return candidates[-1 if key == "y" else 0].name if candidates else ""


def read_number(text: object) -> float | None:
    try:
        return number if math.isfinite(number := float(str(text))) else None
    except ValueError:
        return None


def _years_or_values(column: TableColumn) -> list[str]:
    """A year picks rows by a date column."""
    years = sorted({value[:4] for value in column.values if re.match(r"\d{4}-\d\d-\d\d", value)})
    return years if len(years) > 1 else column.values[-_MOST_VALUES:]


def _describe(source: Source, is_headed: bool) -> TableColumn:
    reading = read_column(source, DEFAULTS)
    kinds = reading.kinds_without(None)
    filled = kinds <= Kind.FALSE
    role = role_of(reading, source.name, filled) if is_headed and filled.any() else ColumnRole.EMPTY
    name, numbers = bracketed(source.name), np.sort(reading.values[np.isfinite(reading.values)])
    if is_headed and 2 * np.sum(kinds == Kind.DATE) > filled.sum():
        days = [label(as_date(day)) for day in np.unique(numbers).tolist()]
        # trend() counts whole months, and a plain date needs time=, which allows no gaps.
        is_trend = len({day[:7] for day in days}) == len(days) or len(numbers) < len(filled)
        return TableColumn(source.name, "time", f"trend({name})" if is_trend else name, days, days[-1])
    if role is ColumnRole.PREDICTOR and is_numeric(reading, None) and len(numbers):
        values = list(map(label, np.unique(numbers).tolist()))
        return TableColumn(source.name, "number", name, values, label(numbers[len(numbers) // 2]))
    cells = list(dict.fromkeys(label(source.column.cell(row)) for row in np.flatnonzero(filled).tolist()))
    if role is ColumnRole.PERIODS:
        return TableColumn(source.name, "time", f"trend({name})", cells, cells[-1])
    if role in _UNUSABLE and not (role is ColumnRole.ID and 2 * len(cells) <= len(filled)):
        return TableColumn(source.name, "label", name, [])
    kind = "category" if len(cells) <= max(_FEW_VALUES, len(filled) / _ROWS_A_VALUE) else "unit"
    term = name if role is ColumnRole.PREDICTOR else f"category({name})"
    return TableColumn(source.name, kind, term, sorted(cells), cells[0])
