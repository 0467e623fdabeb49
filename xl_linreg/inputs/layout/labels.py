"""What the cells other than its numbers say about a row: a word such as Total, or a break in a column's pattern."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.reasons import Cause
from xl_linreg.inputs.values.cells import is_blank
from xl_linreg.model.arrays import Floats, Ints, Mask
from xl_linreg.wording import match_key

# Totals are found by their arithmetic, so these lists need not hold every language.
_TOTAL = (
    r"(?:sub-?|sous-)?tot(?:als?|ale|aal|alt|aux)|sum|(?:gesamt|zwischen)?summe|(?:ins)?gesamt|gesamtergebnis"
    r"|somme|suma|summa|razem|celkem|toplam|yhteensä|итого|всего|合計|合计|小計|小计|総計|总计|합계"
)
_WORDS = {
    Cause.TOTAL: rf"{_TOTAL}|all|overall|combined|world|ytd|year to date|full year|(?:carried|brought) forward"
    r"|(?:opening|closing) balance",
    Cause.MEANS: r"averages?|avg|means?|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|平均",
    Cause.SUMMARY: r"count|median|min|max|minimum|maximum|highest|lowest|sd|st(?:d|andard)?\.? ?dev(?:iation)?",
}
_PATTERNS = {cause: re.compile(rf"\b(?:{words})\b") for cause, words in _WORDS.items()}
_ANY_WORD = re.compile(rf"\b(?:{'|'.join(_WORDS.values())})\b")
_WORD_ALONE = re.compile(rf"\W*(?:grand |overall |weighted )?{_ANY_WORD.pattern}(?: g[ée]n[ée]ral| geral)?\W*")
_NAMES = ("max", "min", "sd", "all", "world", "combined", "count")
_DIGITS = re.compile(r"\d+")
_LONGEST_BLOCK = 6


class Label(NamedTuple):
    cause: Cause
    text: str
    cells: int
    """How many cells of its column hold this text."""
    is_bare: bool
    """Just the word, unlike a product called Total Care."""

    @property
    def is_plain(self) -> bool:
        """Bare, or as a spreadsheet writes a subtotal: North Total."""
        return (self.is_bare and not self.may_be_name) or self.text.lower().endswith(("total", " average"))

    @property
    def is_subtotal(self) -> bool:
        return self.text.lower().startswith(("sub", "sous", "zwischen")) if self.is_bare else self.is_plain

    @property
    def may_be_name(self) -> bool:
        """Max is also a person, and SD a state."""
        return self.text.lower() in _NAMES

    @property
    def may_be_category(self) -> bool:
        """Total is also a brand, and Average a grade."""
        return self.cells > 1 and not (self.is_bare and self.is_subtotal)


TOTAL_BY_FACT = Label(Cause.TOTAL, "", 1, True)
"""For a row whose formula shows what it is."""


def find_labels(columns: Sequence[Column], rows: Ints | slice) -> dict[int, Label]:
    """Labels by their place among `rows`. A row with several takes a Total before other words, and then its rarest."""
    found: dict[int, Label] = {}
    for column in columns:
        texts = [cell.lower() if isinstance(cell, str) else "" for cell in column.others]
        if column.codes is None or not _ANY_WORD.search("\n".join(texts)):
            continue
        codes = column.codes[rows]
        places = np.flatnonzero(np.array([*(bool(_ANY_WORD.search(text)) for text in texts), False])[codes])
        by_text: dict[str, list[int]] = {}
        for at, code in zip(places.tolist(), codes[places].tolist()):
            by_text.setdefault(match_key(texts[code]), []).append(at)
        for text, same in by_text.items():
            cause = next((cause for cause, word in _PATTERNS.items() if word.search(text)), Cause.SUMMARY)
            spelling = " ".join(str(column.others[codes[same[0]]]).split())
            label = Label(cause, spelling, len(same), bool(_WORD_ALONE.fullmatch(text)))
            if label.may_be_category and (len(same) > 0.4 * len(codes) or np.count_nonzero(np.diff(same) == 1) > 1):
                continue  # rows of a category, such as "Total loss", are many or follow one another
            if not label.is_bare and len(places) > max(2 * len(codes) / 3, _LONGEST_BLOCK):
                continue  # where nearly every row is some region's total, those are the data
            for at in same:
                rivals = found.get(at, label), label
                found[at] = min(rivals, key=lambda each: (each.cause is not Cause.TOTAL, each.cells))
    return found


def breaks_in_pattern(columns: Sequence[Column], converted: Sequence[Floats], rows: Ints) -> Mask:
    """Which of `rows` follow an empty row, or break the pattern of a column."""
    follows_gap = np.append(False, np.diff(rows) > 1)
    breaks = (_breaks_pattern(column, values, rows) for column, values in zip(columns, converted))
    return np.asarray(np.any([follows_gap & (2 * follows_gap.sum() < len(rows)), *breaks], axis=0))


def _breaks_pattern(column: Column, values: Floats, rows: Ints) -> Mask:
    """Which of `rows` have a gap in a full column, a word among numbers, or a rare word among common ones.

    Texts that differ only in their digits are one word here, so "North" stands out among "Store 1" and "Store 2".
    """
    is_number = ~np.isnan(values[rows])
    if column.codes is None or 2 * is_number.sum() > len(rows):
        return np.asarray(~is_number & (2 * is_number.sum() > len(rows)))
    codes = column.codes[rows]
    is_filled = is_number | np.array([*(not is_blank(cell) for cell in column.others), False])[codes]
    is_unique = np.bincount(codes + 1)[codes + 1] == 1
    words = np.array([*(_DIGITS.sub("", str(cell)) for cell in column.others), ""], object)[codes]
    commonest, count = Counter(words).most_common(1)[0]
    is_rare = is_unique & ((words != commonest) | (2 * count <= len(rows)))
    odd = ~is_filled | (is_rare & (2 * is_rare.sum() < len(rows)))
    return np.asarray(odd & (2 * odd.sum() < len(rows)))
