"""A question's form for one table: what each field offers, its default, and what the choices come to."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import DEFAULTS, bracketed
from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.sheet import read_sheet
from xl_linreg.inputs.values.cells import Kind, label
from xl_linreg.inputs.values.columns import is_numeric
from xl_linreg.inputs.values.conversion import read_column
from xl_linreg.inputs.values.dates import from_serial_day
from xl_linreg.presentation.column_roles import ColumnRole, role_of
from xl_linreg.presentation.questions.catalogue import FIELDS, Field, Picks, Question
from xl_linreg.presentation.selection import SelectedTable, heading_of_numbers
from xl_linreg.wording import quoted

_FEW_VALUES, _ROWS_A_VALUE, _MOST_VALUES, _USUAL_WINDOW = 12, 10, 200, 24
_UNUSABLE = (ColumnRole.ROW_NUMBERS, ColumnRole.ID, ColumnRole.NAMES, ColumnRole.CONSTANT, ColumnRole.EMPTY)


@dataclass(frozen=True)
class TableColumn:
    name: str
    kind: str
    """"number", "time", "category", or "label" for what merely names a row."""
    term: str
    cells: list[str]
    """Row by row, as they are shown. A gap is empty."""
    values: list[str]
    """The different ones, in order."""
    typical: str

    @property
    def has_few_values(self) -> bool:
        return len(self.values) <= max(_FEW_VALUES, len(self.cells) / _ROWS_A_VALUE)

    @property
    def is_group(self) -> bool:
        return self.kind == "category" or (self.kind == "number" and len(self.values) <= _FEW_VALUES)

    @property
    def is_unit(self) -> bool:
        """Such as a person, with a few rows each."""
        return (
            self.kind in ("category", "label") and not self.has_few_values and 2 * len(self.values) <= len(self.cells)
        )


_SUITS: dict[str, Callable[[TableColumn], bool]] = {
    "number": lambda column: column.kind == "number",
    "outcome": lambda column: column.kind == "number" or len(column.values) == 2,
    "two values": lambda column: len(column.values) == 2,
    "time": lambda column: column.kind == "time",
    "driver": lambda column: column.kind != "label",
    "drivers": lambda column: column.kind != "label",
    "group": lambda column: column.is_group,
    "series": lambda column: column.kind == "category" or column.is_unit,
    "groups": lambda column: column.is_group or column.is_unit,
    "side": lambda column: column.is_group or column.kind == "time",
    "unit": lambda column: column.kind != "time" and _FEW_VALUES <= len(column.values) <= len(column.cells) / 2,
}


class Control(NamedTuple):
    key: str
    label: str
    kind: str
    """"one" or "many" of the options, or a typed "number" or "text"."""
    value: str | list[str]
    options: list[str] = []  # noqa: RUF012
    blank: str = ""
    """What an empty value means, if it is allowed."""


class Form:
    """`chosen` holds the values that the user has set, by control. Any other control has its default."""

    def __init__(self, question: Question, table: SelectedTable, chosen: Mapping[str, str | list[str]]) -> None:
        self.question, self.table, self._chosen = question, table, chosen
        rows = table.rows
        sheet = read_sheet(heading_of_numbers(rows), rows)
        self._all = [_describe(source) for source, heading in zip(sheet.x, sheet.block.headings) if heading]
        self._width = len(sheet.x)
        self.columns: dict[str, TableColumn] = {}
        """The column that each field has taken."""
        self.drivers: list[TableColumn] = []
        self.controls: list[Control] = []
        self._values: dict[str, object] = {}
        for name in question.fields:
            self._add(name.partition(".")[0], FIELDS[name])

    @property
    def picks(self) -> Picks:
        """Raises InputError if something has still to be typed or ticked."""
        for control in self.controls:
            if control.kind == "number" and (control.value or not control.blank) and read_number(control.value) is None:
                raise InputError(f"{quoted(control.label)} needs a number.", "Type one, such as 4.5.")
            if control.kind == "many" and not control.value and not {"x", "focus", "after"} & self.columns.keys():
                raise InputError("No column is chosen to explain it by.", "Choose at least one.")
        others = [bracketed(each.name) for each in self._all if each is not self.columns["y"]]
        return Picks(self._values, frozenset(others if len(self._all) == self._width else ()))

    def _add(self, key: str, field: Field) -> None:
        free = [column for column in self._all if column not in self.columns.values()]
        if field.takes == "drivers":
            self._add_drivers(key, field, [column for column in free if _SUITS["drivers"](column)])
        elif field.takes in _SUITS:
            suited = {column.name: column for column in free if _SUITS[field.takes](column)}
            if name := self._offer(key, field, list(suited), self._default_column(key, field, suited)):
                self._values[key], self.columns[key] = name, suited[name]
        elif field.takes == "case":
            cells = [self._add_case_value(column) for column in self.drivers]
            self._values[key] = [[column.name for column in self.drivers], cells] if cells else None
        elif field.takes == "value":
            column = self.columns[field.of]
            values = _years_or_values(column)
            value = self._offer(key, field, values, values[-2:][key != "from" and len(values) > 1])
            self._values[key] = f"{column.name}={value}"
        elif field.takes == "amount":
            usual = {"target": self.columns["y"].typical, "window": min(_USUAL_WINDOW, len(self._all[0].cells) // 2)}
            self._values[key] = read_number(
                self._ask(Control(key, field.label, "number", str(usual.get(key, ""))), field)
            )
        else:
            default = field.choices[0] if not field.blank else "month" * self._has_repeated_times()
            self._values[key] = self._offer(key, field, list(field.choices), default)

    def _ask(self, control: Control, field: Field | None = None) -> str:
        value = str(self._chosen.get(control.key, control.value))
        self.controls.append(control._replace(value=value, blank=field.blank if field else ""))
        return value

    def _offer(self, key: str, field: Field, options: list[str], default: str) -> str:
        if not options and not field.blank:
            raise InputError(
                f"This table has no column that suits {quoted(field.label)}.", "Choose another table or question."
            )
        value = self._chosen.get(key)
        if not (isinstance(value, str) and (value in options or (value == "" and field.blank))):
            value = default
        if options:
            self.controls.append(Control(key, field.label, "one", value, options, field.blank))
        return value

    def _default_column(self, key: str, field: Field, suited: dict[str, TableColumn]) -> str:
        preferred = [name for name in suited if field.prefer and re.search(field.prefer, name, re.IGNORECASE)]
        if field.takes == "unit":
            preferred = [name for name in suited if suited[name].is_unit]
        elif field.takes == "series" and self._has_repeated_times():
            preferred = [name for name in suited if not self._has_repeated_times(suited[name])]
        elif field.takes == "time":
            preferred = list(suited)
        elif not field.blank:  # a column of words is more often a group, and one of amounts more often y
            ranked = [name for name in suited if (suited[name].kind == "number") == (key in ("y", "x"))]
            preferred = preferred or ranked or list(suited)
        return preferred[-1 if key == "y" else 0] if preferred else ""

    def _has_repeated_times(self, within: TableColumn | None = None) -> bool:
        time, within = self.columns.get("time"), within or self.columns.get("series")
        places = [pair for pair in zip(time.cells, (within or time).cells) if pair[0]] if time else []
        return len(set(places)) < len(places)

    def _add_drivers(self, key: str, field: Field, suited: list[TableColumn]) -> None:
        usual = [column.name for column in suited if column.kind != "category" or column.has_few_values]
        if "window" in self.question.fields:  # time orders the windows, and within one a category may not vary
            usual = [column.name for column in suited if column.kind == "number"]
        self.drivers = [column for column in suited if column.name in self._chosen.get(key, usual)]
        self._values[key] = " + ".join(column.term for column in self.drivers)
        ticked, names = ([column.name for column in columns] for columns in (self.drivers, suited))
        if suited:
            self.controls.append(Control(key, field.label, "many", ticked, names))
        elif not {"x", "focus", "after"} & self.columns.keys():
            raise InputError("This table has no other column to explain it by.", "Choose another table or question.")

    def _add_case_value(self, column: TableColumn) -> float | str | None:
        key = f"case:{column.name}"
        if column.kind == "category":
            return self._offer(key, Field(column.name, "value"), column.values[:_MOST_VALUES], column.typical)
        typed = self._ask(Control(key, column.name, "text" if column.kind == "time" else "number", column.typical))
        return typed if column.kind == "time" else read_number(typed)


def read_number(text: object) -> float | None:
    try:
        return number if math.isfinite(number := float(str(text))) else None
    except ValueError:
        return None


def _years_or_values(column: TableColumn) -> list[str]:
    """A year picks rows by a date column."""
    years = sorted({value[:4] for value in column.values if re.match(r"\d{4}-\d\d-\d\d", value)})
    return years if len(years) > 1 else column.values[-_MOST_VALUES:]


def _describe(source: Source) -> TableColumn:
    reading = read_column(source, DEFAULTS)
    kinds = reading.kinds_without(None)
    filled = kinds <= Kind.FALSE
    role = role_of(reading, source.name, filled) if filled.any() else ColumnRole.EMPTY
    name, numbers = bracketed(source.name), reading.values[np.isfinite(reading.values)]
    cells = [label(source.column.cell(row)) if filled[row] else "" for row in range(len(filled))]
    counts = Counter(filter(None, cells))
    if 2 * np.sum(kinds == Kind.DATE) > filled.sum():
        cells = [_day(value) for value in reading.values.tolist()]
        values = sorted(set(filter(None, cells)))
        return TableColumn(source.name, "time", f"trend({name})", cells, values, values[-1])
    if role is ColumnRole.PERIODS:
        return TableColumn(source.name, "time", f"trend({name})", cells, list(counts), list(counts)[-1])
    if role in _UNUSABLE:
        return TableColumn(source.name, "label", name, cells, sorted(counts), "")
    if role is ColumnRole.PREDICTOR and is_numeric(reading, None) and len(numbers):
        values = list(map(label, np.unique(numbers).tolist()))
        return TableColumn(source.name, "number", name, cells, values, label(np.sort(numbers)[len(numbers) // 2]))
    term = name if role is ColumnRole.PREDICTOR else f"category({name})"
    return TableColumn(source.name, "category", term, cells, sorted(counts), counts.most_common(1)[0][0])


def _day(serial: float) -> str:
    return label(from_serial_day(serial)) if 1 <= serial < date.max.toordinal() - date(1904, 1, 1).toordinal() else ""
