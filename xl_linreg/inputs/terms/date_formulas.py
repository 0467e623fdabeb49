"""A cell as a date in a plain formula, where the column holds periods such as 202401 or "2024 Q1"."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from xl_linreg.errors import InputError
from xl_linreg.inputs.values.columns import Numbers
from xl_linreg.inputs.values.dates import MONTHS, from_serial_day, named_period

_FIRST_MONTH, _FIRST_DAY = 1800_01, 1800_01_01
_NAMES = [name for name in MONTHS if name != "sept"]
_STYLES = (
    [name for name in _NAMES if len(name) == 3],
    [name for name in _NAMES if len(name) > 3 or name == "may"],
    [f"{month:02}" for month in range(1, 13)],
    [str(month) for month in range(1, 13)],
)


class DateFormula(NamedTuple):
    """Besides real dates, it reads the kinds of period that the data has. Any other cell gives #N/A."""

    has_numbered_periods: bool = False
    texts: tuple[str, ...] = ()
    """The periods that are written as text, in lower case."""

    @classmethod
    def of(cls, column: Numbers) -> "DateFormula":
        cells = column.source.column
        texts = (" ".join(cell.lower().split()) for cell in cells.others if isinstance(cell, str))
        periods = tuple(text for text in texts if not math.isnan(named_period(text)))
        return cls(column.periods and bool((cells.numbers >= _FIRST_MONTH).any()), periods)

    def date(self, cell: str) -> str:
        number = cell
        if self.has_numbered_periods:
            month = f"DATE(INT({cell}/100),MOD({cell},100),1)"
            day = f"DATE(INT({cell}/10000),MOD(INT({cell}/100),100),MOD({cell},100))"
            number = f"IF({cell}<{_FIRST_MONTH},{cell},IF({cell}<{_FIRST_DAY},{month},{day}))"
        return f"IF(ISNUMBER({cell}),{number},{self._from_text(f'TRIM({cell})')})" if self.texts else number

    def is_date(self, cell: str) -> str:
        """DATE would roll 202413 over into the next year, and put 1887 in 3787, so the digits are checked."""
        if self == REAL_DATES:
            return f"AND(ISNUMBER({cell}),{cell}<{_FIRST_MONTH})"
        date = self.date(cell)
        number = f"{cell}<{_FIRST_MONTH}"
        if self.has_numbered_periods:
            digits = f"YEAR({date})*100+MONTH({date})=IF({cell}<{_FIRST_DAY},{cell},INT({cell}/100))"
            number = f"IF({number},TRUE,IFERROR({digits},FALSE))"
        text = f"IFERROR(YEAR({date})<3000,FALSE)" if self.texts else "FALSE"
        return f"IF(ISNUMBER({cell}),{number},{text})"

    def _from_text(self, text: str) -> str:
        """The year is four digits at one end. The rest is looked up among its twelve, or four, spellings."""
        year_first = self.texts[0][:4].isdigit()
        rests = {each[4:] if year_first else each[:-4] for each in self.texts}
        spellings = next((each for each in _spellings(min(rests), year_first) if rests <= set(each)), None)
        if spellings is None:
            raise InputError(
                "The periods are weeks, or are written in more than one way, which a plain formula cannot follow.",
                "Write months all alike, or enter real dates, or use LINPREDICT.",
            )
        year, rest = (
            (f"LEFT({text},4)", f"MID({text},5,99)")
            if year_first
            else (f"RIGHT({text},4)", f"LEFT({text},LEN({text})-4)")
        )
        choices = ",".join(f'"{each}"' for each in spellings)
        place = f"MATCH({rest},{{{choices}}},0)"
        return f"DATE(VALUE({year}),{place if len(spellings) == 12 else f'3*{place}-2'},1)"


REAL_DATES = DateFormula()


def _spellings(rest: str, year_first: bool) -> Iterator[list[str]]:
    """From " q3" or "-jul": each list of the year's periods that could be written in that way."""
    for style in _STYLES:
        spellings = [re.sub("[a-z]{3,9}|[0-9]+", month, rest) for month in style]
        starts = [named_period(f"2001{each}" if year_first else f"{each}2001") for each in spellings]
        months = [from_serial_day(start).month for start in starts if not math.isnan(start)]
        if months in (list(range(1, 13)), [1, 4, 7, 10]):
            yield spellings[: len(months)]
