"""A column of categories."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import unbracketed
from xl_linreg.inputs.sample import ColumnKey, Sample
from xl_linreg.inputs.terms.gaps import BLANK
from xl_linreg.inputs.terms.names import Names
from xl_linreg.inputs.terms.transform import CategoricalTransform
from xl_linreg.inputs.values.cells import NUMBER_TYPES, category_key, label
from xl_linreg.inputs.values.columns import Categories, Numbers
from xl_linreg.inputs.values.dates import serial_day
from xl_linreg.model.arrays import Ints
from xl_linreg.wording import nearest, quoted, short

_MOST_KEPT = 400


@dataclass(frozen=True)
class Category(CategoricalTransform):
    """`category(Type)`, or `category(Type, Cooling)` to name the baseline. By default it is the first when sorted."""

    baseline: str | None = None
    found_in_cells: bool = False
    """It was not asked for: the column was named as it is, and holds text."""
    cells: tuple[object, ...] = field(default=(), compare=False)
    """The first spelling of each category."""
    keeps_blanks: bool = False
    """An empty cell is the category (blank)."""

    keyword = "category"
    read_as = "categories"

    @classmethod
    def parse(cls, inside: str, names: Names) -> "Category":
        column, *baseline = names.split(inside, ",")
        return cls(*names.column(column), baseline=unbracketed(", ".join(baseline)) or None)

    @property
    def key(self) -> ColumnKey:
        return self.column, not self.found_in_cells

    @property
    def name(self) -> str:
        return self.heading

    @property
    def as_term(self) -> str:
        return super().as_term if self.found_in_cells else f"category({super().as_term})"

    def learn(self, sample: Sample) -> "Category":
        column = sample.columns[self.key]
        assert isinstance(column, Categories)
        present = np.flatnonzero(np.bincount(sample.take(column.codes))).tolist()
        if self.baseline is not None:
            present.insert(0, present.pop(self._find_baseline([label(column.cells[at]) for at in present])))
        cells = tuple(column.cells[at] for at in present)
        keys = tuple(column.keys[at] for at in present)
        keeps_blanks = column.missing is not None and bool(sample.take(column.missing).any())
        return replace(self, keys=keys, labels=tuple(map(label, cells)), cells=cells, keeps_blanks=keeps_blanks)

    def with_average(self, sample: Sample) -> "Category":
        """In a column like an ID, a value that occurs once gets the average too. So do the rarest of very many."""
        counts = np.bincount(self.codes_in(sample))
        is_like_an_id = len(counts) > 0.75 * len(sample.y)
        most = np.clip(np.count_nonzero(counts > is_like_an_id), 1, _MOST_KEPT)
        kept = np.argsort(-counts, kind="stable")[:most].tolist()
        places = sorted({*kept, 0} if self.baseline else kept)
        keys, cells = (tuple(each[at] for at in places) for each in (self.keys, self.cells))
        common = replace(self, keys=keys, labels=tuple(map(label, cells)), cells=cells)
        return CategoricalTransform.with_average(common, sample)

    def _find_baseline(self, labels: list[str]) -> int:
        keys, baseline = [category_key(text) for text in labels], self.baseline or ""
        if category_key(baseline) not in keys:
            raise InputError(
                f"{short(self.heading)} has no category {quoted(baseline)} in the rows used, "
                "so it cannot be the baseline.",
                nearest(baseline, labels),
            )
        return keys.index(category_key(baseline))

    def _classify(self, column: Numbers | Categories) -> tuple[Sequence[str], Ints]:
        assert isinstance(column, Categories)
        if self.keeps_blanks:
            return [*column.keys, BLANK], np.where(column.codes < 0, len(column.keys), column.codes)
        return column.keys, column.codes

    def formula(self, category: int, cell: str) -> str:
        spelling = self.cells[category]
        if self.keeps_blanks and self.keys[category] == BLANK:
            return f'OR(TRIM({cell})="",TRIM({cell})="{BLANK}")'
        if isinstance(spelling, date):
            spelling = serial_day(spelling)
        text = label(spelling)
        if isinstance(spelling, bool) or (isinstance(spelling, NUMBER_TYPES) and "." in text):
            return f"{cell}={text.upper()}"
        # A text in a formula is at most 255 characters, and quotes are doubled.
        pieces = ['"' + text[at : at + 120].replace('"', '""') + '"' for at in range(0, len(text), 120)]
        return f"TRIM({cell})={'&'.join(pieces)}"
