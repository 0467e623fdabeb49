"""Why a row is left out of a model. Code tests a reason's `cause`; its words are made only when it is shown."""

from enum import Enum
from typing import NamedTuple

from xl_linreg.wording import short


class Cause(Enum):
    TOTAL = "a totals row"
    MEANS = "a row of averages"
    SUMMARY = "a summary row"
    DROPPED = "totals=drop"
    HEADINGS = "a row of headings"
    DOUBT = "doubts=drop"
    GAP = "no {column}"
    NO_EARLIER = "no earlier {column}"
    """A lag reaches back before the data, or to a gap."""
    ZERO_WEIGHT = "weight 0"
    ZERO_EXPOSURE = "exposure 0"


NOT_DATA = (Cause.TOTAL, Cause.MEANS, Cause.SUMMARY, Cause.DROPPED, Cause.HEADINGS)
"""Such rows are no cases at all, so they hold no place in a series."""


class Reason(NamedTuple):
    cause: Cause
    column: str = ""
    """The heading of the column that lacks a value, for GAP and NO_EARLIER."""

    def __str__(self) -> str:
        return self.cause.value.format(column=short(self.column))
