"""What a transform is: a way to turn one column of known_x into variables of the design.

The parser makes a transform with no state. `learn` gives a copy that holds what it needs from the sample, such as the
categories or the first month, and that copy then serves for new cases too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.sample import ColumnKey, ColumnRequest, Columns, ReadAs, Sample
from xl_linreg.inputs.terms.names import Y_COLUMN, Names
from xl_linreg.inputs.values.columns import Categories, Numbers
from xl_linreg.model.arrays import Floats, Ints


@dataclass(frozen=True)
class Transform:
    column: int
    """Its place in known_x."""
    heading: str

    keyword: ClassVar[str] = ""
    """As in keyword(Hours)."""
    read_as: ClassVar[ReadAs] = "numbers"
    uses_other_rows: ClassVar[bool] = False
    """Its value in one row depends on earlier rows, so new cases cannot be taken one at a time."""
    is_identity: ClassVar[bool] = False
    """It is a column of numbers, just as it stands."""
    marks_gaps: ClassVar[bool] = False
    """It says where a value is missing, and nothing about its size."""
    is_nuisance: ClassVar[bool] = False
    """It is in the model only so that other terms are measured truly. It is no driver, and no sentence names it."""

    @classmethod
    def parse(cls, inside: str, names: Names) -> "Transform":
        """From the text between the brackets."""
        return cls(*names.column(inside))

    @property
    def request(self) -> ColumnRequest:
        return ColumnRequest(self.column, self.read_as, allows_gaps=self.uses_other_rows)

    @property
    def reads_y(self) -> bool:
        return self.column == Y_COLUMN

    @property
    def key(self) -> ColumnKey:
        return self.column, self.read_as == "categories"

    @property
    def name(self) -> str:
        return f"{self.keyword}({self.heading})" if self.keyword else self.heading

    @property
    def as_term(self) -> str:
        """As `terms=` spells it."""
        return replace(self, heading=bracketed(self.heading)).name

    @property
    def driver(self) -> str:
        """What LINDRIVERS ranks it under: its column, unless it measures something else, as a calendar term does."""
        return self.name if self.read_as == "dates" else self.heading

    @property
    def delay(self) -> int:
        """How many periods pass before a value of its column reaches it."""
        return 0

    @property
    def breakpoints(self) -> tuple[float, ...]:
        """The values of its column at which it bends or jumps."""
        return ()

    def parts(self) -> "tuple[Transform, ...]":
        """All that it puts in the model, as a kink brings its column's own slope."""
        return (self,)

    def nuisance_terms(self) -> "tuple[NumericTransform, ...]":
        """What must stand beside it, crossed with nothing, as the last columns of the design."""
        return ()

    def learn(self, sample: Sample) -> "NumericTransform | CategoricalTransform":
        """Raises InputError if the sample's values do not suit it."""
        raise NotImplementedError

    def numbers_in(self, sample: Sample) -> Numbers:
        return self.numbers_among(sample.columns)

    def numbers_among(self, columns: Columns) -> Numbers:
        column = columns[self.key]
        assert isinstance(column, Numbers)
        return column

    def usable_formula(self, cell: str) -> str:
        """Excel tests, separated by commas, that all hold where the cell can be transformed."""
        return f"ISNUMBER({cell})"


@dataclass(frozen=True)
class NumericTransform(Transform):
    """Gives one number for each row."""

    def learn(self, sample: Sample) -> "NumericTransform | CategoricalTransform":
        return self

    @property
    def shift_in_log(self) -> float | None:
        """Where it is a log: the number that is added first."""
        return None

    def apply(self, column: Numbers) -> Floats:
        """For new cases. NaN where it has no value."""
        raise NotImplementedError

    def apply_to_each(self, column: Numbers) -> Floats:
        """As `apply`, but the cases are alternatives for the next period, and do not follow on from each other."""
        return self.apply(column)

    def after_long_at(self, level: float) -> "NumericTransform":
        """As it would be if its column had always been at this level, in place of the data."""
        return self

    def steady(self, levels: Numbers) -> Floats:
        """Its value where its column has long been at each of these levels."""
        return self.apply(levels)

    def levels_in(self, sample: Sample) -> Floats:
        """For the rows in use: the steady level that would give its value there."""
        return sample.take(self.numbers_in(sample).values)

    def in_sample(self, sample: Sample) -> Floats:
        """For the rows in use."""
        return sample.take(self.apply(self.numbers_in(sample)))

    def is_flag(self, sample: Sample) -> bool:
        """It is only 0 or 1, so a power or a log of it would add nothing."""
        column = self.numbers_in(sample)
        values = sample.take(column.values)
        return is_flag(values if column.missing is None else values[~sample.take(column.missing)])

    def log_of(self, shift: float) -> "NumericTransform | None":
        """ln(it + shift), or what `log=x` makes of it. None if it has no log."""
        return None

    def gap_marker(self) -> "NumericTransform":
        """Under `gaps=keep`: the term that is 1 where this one rests on a filled gap."""
        return GapMarker(self.column, self.heading)

    def formula(self, cell: str) -> str:
        raise NotImplementedError


class GapMarker(NumericTransform):
    """1 where a number is missing. The column's mean fills the gap, and this term gives such rows their own level."""

    marks_gaps = True

    @property
    def name(self) -> str:
        return f"{self.heading}: missing"

    def apply(self, column: Numbers) -> Floats:
        return gaps_in(column)

    def is_flag(self, sample: Sample) -> bool:
        return True

    def formula(self, cell: str) -> str:
        return f'({cell}="")'

    def usable_formula(self, cell: str) -> str:
        return f"NOT(ISERROR({cell}))"


def gaps_in(column: Numbers) -> Floats:
    return np.zeros(len(column.values)) if column.missing is None else column.missing.astype(float)


def is_flag(values: Floats) -> bool:
    return bool(len(values) and values.item(0) in (0, 1) and ((values == 0) | (values == 1)).all())


@dataclass(frozen=True)
class CategoricalTransform(Transform):
    """Gives a 0/1 variable for each of its categories but the baseline."""

    keys: tuple[Any, ...] = ()
    """Of the categories in the sample, the baseline first."""
    labels: tuple[str, ...] = ()
    shares: tuple[float, ...] = field(default=(), compare=False, kw_only=True)
    """If there are any, a value that is not among the keys counts as this share of each category."""

    def with_average(self, sample: Sample) -> Self:
        """So that a value which it has not seen gets the average."""
        codes = self.codes_in(sample)
        counts = np.bincount(codes[codes >= 0], minlength=len(self.keys))
        return replace(self, shares=tuple((counts / counts.sum()).tolist()))

    def codes(self, column: Numbers | Categories) -> Ints:
        """Each cell's place in `keys`, or −1."""
        keys, codes = self._classify(column)
        place = {key: at for at, key in enumerate(self.keys)}
        return np.asarray(np.array([*(place.get(key, -1) for key in keys), -1])[codes])

    def codes_in(self, sample: Sample) -> Ints:
        """For the rows in use."""
        codes: Ints = sample.take(self.codes(sample.columns[self.key]))
        return codes

    def _classify(self, column: Numbers | Categories) -> tuple[Sequence[Any], Ints]:
        """The keys that occur in the column, and each cell's place among them or −1."""
        raise NotImplementedError

    def formula(self, category: int, cell: str) -> str:
        """An Excel test that the cell is in this category."""
        raise NotImplementedError

    def usable_formula(self, cell: str) -> str:
        tests = [self.formula(category, cell) for category in range(len(self.keys))]
        return f"OR({','.join(tests)})" if len(tests) < 255 else f"({')+('.join(tests)})>0"


Predictor = NumericTransform | CategoricalTransform
"""A transform that has learnt from the sample."""
