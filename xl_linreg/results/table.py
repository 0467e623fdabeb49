"""The shapes that a result can have. Both doors render these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import Options, split_outside, unbracketed
from xl_linreg.model.arrays import Mask
from xl_linreg.wording import match_key, nearest, quoted

LONGEST_TEXT = 255
"""In an array, Excel turns one longer text into #VALUE! for the whole result."""

Notes = NDArray[np.object_]
Values = NDArray[Any] | Sequence[float | str]
"""An array of numbers or of texts; or a list, which may hold both."""


class Beside(NamedTuple):
    """How a per-row result lines up with the range that it answers."""

    argument: str
    top: int
    headed: bool
    across: bool
    blank: Mask | None = None
    """The rows that show nothing but their note."""
    grid_width: int | None = None


class Table(NamedTuple):
    """NaN is a value that is undefined, and infinity one that float64 cannot hold."""

    headings: Sequence[str]
    columns: Sequence[Values]
    labelled: bool = False
    """The first column names the rows."""
    bare: bool = False
    """One column of values, rather than a table that happens to have one."""
    beside: Beside | None = None
    footnote: str = ""
    gaps_are_blank: bool = False
    """NaN stands for a figure that does not apply, which is no error."""
    is_total: bool = False
    """One row that sums up a range. A sheet shows it with no headings."""

    def showing(self, show: str | None) -> "Table":
        if show is None:
            return self
        places = {_loose(heading): at for at, heading in reversed(list(enumerate(self.headings)))}
        chosen = []
        for name in [show] if _loose(show) in places else map(unbracketed, split_outside(show, ",")):
            if _loose(name) not in places:
                problem = f"show= asks for {quoted(name)}, which is not a column here."
                raise InputError(problem, nearest(name, self.headings, problem))
            chosen.append(places[_loose(name)])
        chosen = list(dict.fromkeys(chosen))
        headings, columns = [self.headings[at] for at in chosen], [self.columns[at] for at in chosen]
        return self._replace(headings=headings, columns=columns, labelled=self.labelled and chosen[0] == 0)


@dataclass(frozen=True)
class Grid:
    """Cells that are laid out already. An InputError is an error in that cell alone. No text may be cut short."""

    rows: Sequence[Sequence[float | str | InputError]]


Result = Table | Grid | float


def shown(headings: Sequence[str], options: Options) -> Sequence[str]:
    """The columns that are asked for, of a result that is its first column alone unless more is asked for."""
    return headings[:1] if options.predicts_bare else Table(headings, headings).showing(options.show).headings


def _loose(heading: str) -> str:
    """What is hard to type need not be: R2 finds R²."""
    return match_key(heading).replace(" ", "").replace("²", "2").replace("’", "'").replace("×", "*")


def excel_length(text: str) -> int:
    """As Excel counts, in which an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def truncate(text: str, room: int = LONGEST_TEXT) -> str:
    if 2 * len(text) <= room or excel_length(text) <= room:
        return text
    head = text[: room - 1]
    while excel_length(head) >= room:
        head = head[:-1]
    return f"{head}…"


def no_notes(count: int) -> Notes:
    notes = np.empty(count, object)
    notes.fill("")
    return notes
