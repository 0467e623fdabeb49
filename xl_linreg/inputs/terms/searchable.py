"""A transform whose number may be left out, to be found from y."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Self

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import bracketed
from xl_linreg.inputs.sample import Sample
from xl_linreg.inputs.terms.transform import NumericTransform, Transform
from xl_linreg.inputs.values.cells import label
from xl_linreg.model.arrays import Floats
from xl_linreg.model.inference.profile import Candidates
from xl_linreg.wording import short


@dataclass(frozen=True)
class Searchable(NumericTransform):
    lacks_number: bool = field(default=False, kw_only=True)
    """Its number is still to be found, so every fold must find that anew."""

    statistic: ClassVar[str]
    """What LINSTAT calls its number."""

    @property
    def number(self) -> float:
        raise NotImplementedError

    def candidates(self, sample: Sample) -> Candidates:
        raise NotImplementedError

    def with_number(self, number: float, sample: Sample) -> Self:
        raise NotImplementedError

    def as_if(self, number: float, variables: Mapping[str, Floats]) -> Floats:
        """Its values with another number, as far as a case's encoded variables show them."""
        return variables[self.name]

    def is_same_as(self, other: Transform) -> bool:
        """Whatever either has learnt, and whether or not it is logged."""
        return isinstance(other, type(self)) and (other.column, other.number) == (self.column, self.number)

    def written(self, value: float) -> str:
        return label(value)

    def needs_number(self, where: str) -> InputError:
        return InputError(
            f"{self.keyword}({short(bracketed(self.heading))}) cannot find its own number {where}.",
            "Let LINFIT find it with that term by itself, and then type it after a comma.",
        )
