"""Transforms that give one number from each cell."""

import math
from dataclasses import dataclass

import numpy as np

from xl_linreg.errors import NUM, InputError
from xl_linreg.inputs.options import bracketed, in_place_of
from xl_linreg.inputs.ranges import Source
from xl_linreg.inputs.sample import ColumnKey, Sample
from xl_linreg.inputs.terms.arguments import plain_number
from xl_linreg.inputs.terms.categorical import Category
from xl_linreg.inputs.terms.names import Names
from xl_linreg.inputs.terms.transform import NumericTransform, Predictor
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Categories, Numbers
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.wording import figure, quoted, short


def holds_flag(key: ColumnKey, sample: Sample) -> bool:
    """The column has only 0 and 1 in the rows used, gaps aside."""
    return isinstance(sample.columns[key], Numbers) and AsItIs(key[0], "").is_flag(sample)


class AsItIs(NumericTransform):
    """A column that is named with no function. If it holds text, it learns that it is a category."""

    read_as = "either"
    is_identity = True

    def learn(self, sample: Sample) -> Predictor:
        if isinstance(sample.columns[self.key], Categories):
            return Category(self.column, self.heading, found_in_cells=True).learn(sample)
        return self

    def apply(self, column: Numbers) -> Floats:
        return column.values

    def log_of(self, shift: float) -> NumericTransform:
        return Log(self.column, self.heading, shift)

    def formula(self, cell: str) -> str:
        return cell


@dataclass(frozen=True)
class Log(NumericTransform):
    """`ln(TV)`, or `ln(TV + 1)` for a column with zeros."""

    shift_in_log: float = 0.0

    keyword = "ln"

    @property
    def name(self) -> str:
        return f"ln({shifted(self.heading, self.shift_in_log)})"

    def learn(self, sample: Sample) -> Predictor:
        column = self.numbers_in(sample)
        values = sample.take(column.values)
        name, shift = short(bracketed(self.heading)), self.shift_in_log
        needs = f"{short(self.name) if shift else 'a log'} needs a number above {figure(-shift)}"
        instead = f"write {in_place_of(name, f'ln({name} + 1)')}" if values.min() == 0 == shift else ""
        _refuse(values + shift <= 0, values, needs, column.source, sample, instead)
        return self

    def apply(self, column: Numbers) -> Floats:
        return log_or_nan(column.values + self.shift_in_log)

    def formula(self, cell: str) -> str:
        return f"LN({cell}{signed(self.shift_in_log)})"

    def usable_formula(self, cell: str) -> str:
        return f"ISNUMBER({cell}),{cell}>{label(0.0 - self.shift_in_log).upper()}"


def split_off_shift(text: str, names: Names) -> tuple[str, float]:
    """From "TV + 1", "1 + TV" or "TV - 5"."""
    parts = names.split(text, r"\+")
    if len(parts) == 2:
        for term, number in (parts, parts[::-1]):
            if not names.is_heading(number) and not math.isnan(shift := plain_number(number)):
                return term, shift
    if len(parts) > 1:
        raise InputError(f"ln() cannot take {quoted(text)}.", "Add only a number, as in ln(TV + 1).")
    term, _, number = text.rpartition("-")
    if term.strip() and not names.is_heading(text) and not math.isnan(shift := plain_number(number)):
        return term.strip(), 0.0 - shift
    return text.strip(), 0.0


def shifted(name: str, shift: float) -> str:
    return f"{name} {'-' if shift < 0 else '+'} {label(abs(shift))}" if shift else name


def signed(number: float) -> str:
    """A number to add in a formula, such as "+1" or "-5"."""
    return f"{'-' if number < 0 else '+'}{label(abs(number)).upper()}" if number else ""


def log_or_nan(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


class SquareRoot(NumericTransform):
    keyword = "sqrt"

    def learn(self, sample: Sample) -> Predictor:
        column = self.numbers_in(sample)
        values = sample.take(column.values)
        _refuse(values < 0, values, "a square root needs 0 or more", column.source, sample)
        return self

    def apply(self, column: Numbers) -> Floats:
        return np.sqrt(column.values)

    def formula(self, cell: str) -> str:
        return f"SQRT({cell})"

    def usable_formula(self, cell: str) -> str:
        return f"ISNUMBER({cell}),{cell}>=0"


def refuse_non_positive(values: Floats, source: Source, sample: Sample) -> None:
    _refuse(values <= 0, values, "a log needs a number above 0", source, sample)


def _refuse(wrong: Mask, values: Floats, needs: str, source: Source, sample: Sample, instead: str = "") -> None:
    if wrong.any():
        row, instead = int(wrong.argmax()), instead or f"use {short(source.name)} as it is"
        raise InputError(
            f"{source.place(sample.sheet_rows(row))} is {figure(values[row])}, and {needs}.",
            f"Correct it, clear the cell to leave the {source.line} out, or {instead}.",
            NUM,
        )
