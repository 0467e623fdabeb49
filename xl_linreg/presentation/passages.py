"""The labelled sentences of which a first page is made."""

from collections.abc import Sequence

from xl_linreg.presentation.plan import FormulaText, SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import SENTENCE, TEXT
from xl_linreg.presentation.tables import colour_by_status

_GAP, _TWO_LINES = 7, 32


def sentence_in(cell: Region) -> FormulaText:
    return FormulaText(f'=IFERROR({cell}&"","")')


def passage(page: SheetPlan, label: str, sentences: Sequence[str | FormulaText], role: str = "plain") -> Region:
    """A label, and a wrapped sentence on each row beside it, across the rest of the page."""
    if sentences:
        page.row_heights[page.reserve(1)] = _GAP
    rows = [[None if row else label, sentence] for row, sentence in enumerate(sentences)]
    cells = page.rows([TEXT.playing("label"), SENTENCE.playing(role)], rows)
    for row in range(cells.top, page.row) if len(page.widths) > 2 else ():
        page.merged.append(Region(page.name, row, 1, 1, len(page.widths) - 1))
        page.row_heights[row] = _TWO_LINES  # Excel does not fit a merged cell's row
    return cells


def verdict(page: SheetPlan, words: Region, reason: Region) -> None:
    """In the colour of its first word. Where the function fails, the `reason` stands in for it."""
    failed = f'"Problem: it cannot be calculated. "&IFERROR({reason}&"","")'
    formula = f'=IF(IFERROR({words}&"","")="",{failed},{words}&"")'
    cells = passage(page, "Verdict", [FormulaText(formula)])
    # A conditional format may not refer to another sheet in every Excel, so it reads the verdict itself.
    own = cells.cell(0, 1).local
    colour_by_status(page, cells, f'LEFT({own},FIND(":",{own})-1)')
