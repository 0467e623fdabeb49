"""The labels of a table's observations are alike. These are the ways in which a few rows' labels can differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import ERROR_CODES
from xl_linreg.inputs.layout import words
from xl_linreg.inputs.layout.number_headings import period_kind, value_of
from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.values.cells import label
from xl_linreg.model.arrays import Floats, Ints
from xl_linreg.wording import quoted

WEAK, STRONG, ENOUGH, CERTAIN = 1, 2, 3, 4
"""The points for one sign. A row with `ENOUGH` is in doubt, and one that is `CERTAIN` is so even among many rows."""
_HINT, _HAS_A_WORD, _ONLY_WORDS, _NEVER_A_NAME = 1, 2, 3, 5
"""The points for a label's words, as in "Year", "Budget Tyres", "Budget" and "of which online"."""
_USUAL_SHARE, _SHOPS = 0.6, words.IN_NAMES | {"target", "budget"}
_PART = re.compile(r" [-–:/>(]|[:,/>]")  # what follows Leeds in "Leeds - online"


class Sign(NamedTuple):
    """Rows whose labels differ from the rest in one way."""

    rows: list[int]
    points: int
    if_arranged: int
    """The points instead, if all of these rows stand where a report would put them."""
    is_word: bool = False
    """The points for a row's words add to those for its pattern."""


class _Traits(NamedTuple):
    form: tuple[str, ...]
    style: tuple[bool, ...]
    indent: int
    points: int
    is_name: bool


@lru_cache(maxsize=4096)
def _traits(text: str, among_phrases: bool = False) -> _Traits:
    parts, spelt = words.words_of(text), re.findall(r"[^\W\d_]+", text)
    known = [any(part in each for each in (words.LINES, words.WHOLES, words.HINTS)) for part in parts if part != "#"]
    # Total Care is a name. So is "Total hip replacement", where the other labels are written like that.
    is_phrase = len(spelt) > 1 and not re.search(r"[\d%(:]", text) and not known[-1]
    is_name = text in ("Max", "Min") or (is_phrase and (text.istitle() or (among_phrases and sum(known) < 2)))
    is_name |= 3 * sum(known) < len(known) > 4 or (is_phrase and len(spelt) > 3 and spelt[-1][0].isupper())  # a title
    in_names = frozenset() if all(known) else words.IN_NAMES
    if words.NEVER_A_NAME.search(text):
        points = _NEVER_A_NAME
    elif words.LINES.intersection(parts) - in_names or words.IN_LINES.search(text):
        points = _HINT if is_name else _ONLY_WORDS if all(known) else _HAS_A_WORD
    else:
        points = int(all(known) and any(known)) + ("".join(parts) in words.WHOLES or (all(known) and len(known) > 1))
        points = points or int("".join(parts) in words.HINTS or not words.WHOLES.isdisjoint(spelt[1:][-1:]))
    ends_in_lower_case = len(spelt) > 1 and spelt[-1].islower() and len(spelt[-1]) > 1
    has_number = bool(re.search(r"\b[A-Z]{0,2}\d+[A-Za-z]?(?![\w-])", text))
    style = (ends_in_lower_case, has_number, text.isupper() and len(text) > 4, not text[:1].isalnum(), "(" in text)
    form = ["#" if at and len(part) == 1 else part for at, part in enumerate(parts)]  # Store A is like Store 1
    form += ["#"] * (len(text) > 4 and text.isdigit())  # a serial day is unlike a year
    return _Traits(tuple(form), style, (len(text) - len(text.lstrip(" \t\xa0\u3000-–•>"))) // 2, points, is_name)


def naming_columns(columns: Sequence[Column], modelled: Sequence[Column]) -> list[Column]:
    """The first few columns of texts, and before them one of dates, years or serial numbers.

    Other numbers count only for a word such as Total among them. A category in the model does not count, if all its
    values recur, since the model itself then tells Budget from Actual.
    """
    found: list[Column] = []
    in_model = set(map(id, modelled))
    for column in (each for each in columns if each.codes is not None or id(each) not in in_model):
        is_modelled, first = id(column) in in_model, column.numbers[:40]
        if column.codes is not None:
            first = np.array([value_of(column.cell(row)) for row in range(len(first))])
        if 2 * len(numbers := first[np.isfinite(first)]) > len(first):
            plain = [each if _traits(label(each)).points >= _ONLY_WORDS else None for each in column.others[-9:]]
            if not (is_modelled or found) and _are_serial(numbers, bool(column.others)):
                found.append(column)
            elif any(plain):
                found.append(Column(np.nan * column.numbers, column.codes, [None] * len(column.others[:-9]) + plain))
        elif column.codes is not None:
            all_recur = is_modelled and np.bincount(column.codes + 1)[1:].min() > 1
            if not all_recur or any(_traits(label(each)).points == _NEVER_A_NAME for each in column.others):
                found.append(column)
    is_only_a_count = len(found) == 1 and (np.diff(found[0].numbers) > 0).all()
    return [] if is_only_a_count else found[:4]


def _are_serial(numbers: Floats, has_texts: bool) -> bool:
    rises = np.count_nonzero(np.diff(numbers) > 0 if has_texts else np.diff(numbers) == 1)
    are_periods = period_kind(numbers.min()) and period_kind(numbers.max())
    are_codes = not (numbers % 1).any() or (has_texts and numbers[0] == 1)  # as 1, 1.1 and 1.2 are
    return bool(are_codes and (are_periods or rises > (0.7 if has_texts else 0.4) * len(numbers)))


class Labels:
    """What the columns in `naming` say of `rows`. `with_figures` are all the rows that are no section's heading."""

    def __init__(self, naming: Sequence[Column], rows: Ints, with_figures: Ints) -> None:
        columns = list(_labels_of(naming, rows, with_figures)) or [[""] * len(rows)]
        self.naming, self.main = naming, max(columns, key=lambda column: len(set(column)))  # best tells the rows apart
        found = [(column, sign) for column in columns for sign in _find_signs(column, column is self.main, columns[0])]
        found.sort(key=lambda pair: (bool(pair[0][pair[1].rows[0]]), pair[1].points))  # the best reason comes last
        self.signs, self.reasons = [sign for _, sign in found], dict[int, str]()
        self.points = np.zeros((2, len(rows)), int)  # for patterns, and for words
        is_ordinary = np.array(columns, object) != ""
        for column, sign in found:
            np.maximum.at(self.points[int(sign.is_word)], sign.rows, sign.points)
            is_ordinary[columns.index(column), sign.rows] = False
        self.has_ordinary_second_label = is_ordinary.sum(axis=0) + self.points.any(axis=0) > 1
        # Towns are free names, and dates, codes and categories are not.
        starts = Counter(_traits(text).form[:1] for text in self.main)
        self.are_free = len(starts) > 0.4 * len(rows) and max(starts.values()) < _USUAL_SHARE * len(rows)
        self.worded: dict[int, bool] = {}
        """The rows with a report's words, and whether those are plain, as Total is, or may be a name."""
        for sign, at, text in ((one, at, column[at].strip()) for column, one in found for at in one.rows):
            self.reasons[at] = f"it {f'is labelled {quoted(text)}' if text else 'has no label'}, unlike the data"
            each, is_alone = _traits(text), len(sign.rows) == 1 and text.lower() not in _SHOPS
            if each.points >= (_HINT if each.is_name else _HAS_A_WORD if sign.is_word else _ONLY_WORDS):
                self.worded[at] = self.worded.get(at, False) or each.points + is_alone > _ONLY_WORDS


def _labels_of(naming: Sequence[Column], rows: Ints, with_figures: Ints) -> Iterator[list[str]]:
    """Each column's labels in `rows`. Where a heading such as Budget opens a section, that is a further label."""
    for column in naming:
        cells = (None if str(cell) in ERROR_CODES else cell for cell in map(column.cell, rows.tolist()))
        texts = [cell.rstrip(" \t-") if isinstance(cell, str) else label(cell)[:10] for cell in cells]  # no time of day
        is_merged = column is naming[0] and texts[0] and texts.count("") > _USUAL_SHARE * len(texts)
        yield list(accumulate(texts, lambda above, text: str(text or above))) if is_merged else texts
        if column.codes is not None and len(with_figures) < len(column.codes):
            is_heading = column.codes >= 0
            is_heading[with_figures] = False
            above = np.maximum.accumulate(np.where(is_heading, np.arange(len(is_heading)), -1))[rows].tolist()
            headings = ((row, label(column.cell(row))) for row in set(above) - {-1})
            if lines := {at: it for at, it in headings if _traits(it).points > _HINT and not words.ACTUAL.match(it)}:
                yield [lines.get(row, "data") for row in above]


def _find_signs(labels: Sequence[str], is_main: bool, first: Sequence[str]) -> Iterator[Sign]:
    places = defaultdict(list)
    for row, text in enumerate(labels):
        places[text].append(row)
    blanks = places.pop("", [])
    traits = {text: _traits(text) for text in places}
    if 2 * sum(each.style[0] for each in traits.values()) > len(traits) > 5:
        traits = {text: _traits(text, among_phrases=True) for text in places}
    for sign in _of_words(traits, places, len(labels), is_main):
        # A column of comments is full of such words, and only a bare one, such as Forecast, says what a row is.
        is_bare = traits[text := labels[sign.rows[0]]].points >= _ONLY_WORDS and text.split()[-1] in (text, "Total")
        if is_main or is_bare or 5 * len(blanks) < len(labels):
            yield sign
    if len(blanks) <= 0.4 * len(labels):
        yield from _of_patterns(traits, places, is_main)
        are_names = 2 * len(places) > len(labels) and not max(places).isdigit()
        if blanks:  # one lost name is common, but several are not, and nor is a name that lacks its code
            is_telling = are_names and (len(blanks) > 2 if is_main else labels is first)
            yield Sign(blanks, WEAK, ENOUGH if is_telling else STRONG, is_word=True)
    pairs = enumerate(pairwise(labels if is_main else ()), 1)
    if parts := [at for at, (top, text) in pairs if top and text.startswith(top) and _PART.match(text, len(top))]:
        yield Sign(parts, ENOUGH if parts[1:] else STRONG, ENOUGH)
    if 1 < len(same := [at for at, text in enumerate(labels) if "" != text == first[at]]) < len(places) / 3:
        yield Sign(same, WEAK, ENOUGH)  # Kent, in Kent, may be the whole of it
    # A code that starts the next two is their parent, as 4 is of 41 and 42. But 1, 10 and 11 are only sorted as text.
    threes = enumerate(zip(labels, labels[1:], labels[2:]))
    if (parents := [at for at, (a, b, c) in threes if "" < a < b < c < a + "~" and b[len(a)] in ".-/123456789"])[1:]:
        yield Sign(parents, ENOUGH, ENOUGH)


def _of_words(traits: dict[str, _Traits], places: dict[str, list[int]], count: int, is_main: bool) -> Iterator[Sign]:
    """A word says nothing where nearly every row has one, as in a list of regional totals."""
    with_words = sum(len(places[text]) for text, each in traits.items() if each.points > _HINT)
    with_hints = sum(len(places[text]) for text, each in traits.items() if each.points == _HINT)
    has_actuals, are_categories = any(map(words.ACTUAL.fullmatch, traits)), count > 1.5 * len(traits)
    for text, each in traits.items():
        rows, is_line = places[text], each.points > _HINT and "".join(each.form) not in words.WHOLES
        if has_actuals and (is_line or len(traits) < 5) and not words.ACTUAL.search(text):
            yield Sign(rows, CERTAIN, CERTAIN, is_word=True)
        elif each.form == ("total",) and len(traits) == 2 <= len(rows):  # as in Partial and Total
            yield Sign(rows, WEAK, STRONG)
        elif each.points > _HINT and (is_line or len(rows) == 1) and with_words <= min(0.8 * count, count - 2):
            is_shop = each.points == _ONLY_WORDS and (len(rows) > 1 or count < 6 or text.lower() in {"total", *_SHOPS})
            may_be_name = is_shop or (each.points == _HAS_A_WORD and are_categories)
            if_arranged = max(each.points, ENOUGH if is_main or len(rows) == 1 else STRONG)
            is_word = is_main or len(rows) > 1 or each.points == _NEVER_A_NAME or "total" in each.form
            yield Sign(rows, each.points - may_be_name if is_main else WEAK, if_arranged, is_word)
        elif each.points == _HINT and len(rows) == 1 and with_hints <= max(2, count / 8):
            yield Sign(rows, WEAK, WEAK if each.is_name else STRONG, is_main and not each.is_name)
        elif text.lower() in words.LEVELS and 3 * len(rows) < count:
            yield Sign(rows, WEAK, ENOUGH)


def _of_patterns(traits: dict[str, _Traits], places: dict[str, list[int]], is_main: bool) -> Iterator[Sign]:
    voters = [text for text, each in traits.items() if each.points <= _HINT] or list(traits)
    in_runs = {text for text, rows in places.items() if len(rows) > 2 and rows[-1] - rows[0] < len(rows)}  # a category

    def breaking(values: Sequence[Hashable]) -> tuple[Hashable, list[str]]:
        """The usual value of a trait, if there is one, and the labels that have another."""
        trait = dict(zip(traits, values))
        by_label = Counter(trait[text] for text in voters)
        by_row = Counter(trait[text] for text in voters for _ in places[text])
        for tally in (by_row, by_label):
            usual, votes = tally.most_common(1)[0]
            if votes > _USUAL_SHARE * tally.total() and 3 * by_row[usual] >= by_row.total() and by_label[usual] > 3:
                return usual, [text for text in traits if trait[text] != usual and text not in in_runs]
        return None, []

    def signs(texts: list[str], points: int, if_arranged: int) -> Iterator[Sign]:
        names = {text for text in texts if traits[text].is_name and points < CERTAIN}
        for some, worth in ((names, (WEAK, WEAK)), ({*texts} - names, (points, if_arranged))):
            if some and (points > WEAK or texts is single or len(some) <= max(4, len(traits) / 3)):
                yield Sign(sorted(row for text in some for row in places[text]), *worth)

    forms, styles, indents, *_ = zip(*traits.values())
    single = [text for text in traits if len(places[text]) == 1]
    are_categories = len(single) < 0.3 * sum(map(len, places.values()))
    start, others = breaking([form[0] if form else "" for form in forms])
    yield from signs(others if start in words.PERIODS else [], CERTAIN, CERTAIN)
    yield from signs(single if are_categories else [], WEAK, STRONG)
    if not is_main or (are_categories and start not in (*words.PERIODS, "#")):
        return
    # Among dates or codes, a word is no observation. Among Store 1 and Store 2, Kiosk may well be one.
    form, misshapen = breaking(forms)
    usual_form = form if isinstance(form, tuple) else ("",)
    are_numbers = {*usual_form} == {"#"}
    if "#" in usual_form and (len(usual_form[0]) < 4 or usual_form[0] in words.HINTS):
        yield from signs([text for text in others if are_numbers or "#" not in traits[text].form], ENOUGH, ENOUGH)
    yield from signs(others if len(others) < 3 else [], STRONG, STRONG)
    yield from signs(breaking(indents)[1], CERTAIN, CERTAIN)
    styled = (texts for usual, texts in map(breaking, filter(any, zip(*styles))) if not usual)
    for texts in (others, misshapen, *styled):
        are_several = len(texts) > (1 if "".join(texts).isupper() else 2)
        yield from signs(texts, WEAK, ENOUGH if are_several or start in words.PERIODS or are_numbers else STRONG)
    if len(single) > 0.7 * len(traits):
        endings = defaultdict[Hashable, list[int]](list)  # as in Leeds LY and York LY
        for text in traits.keys() - in_runs:
            endings[traits[text].form[-1:] if traits[text].points > _HINT else text] += places[text]
        repeated = sorted(sorted(rows) for rows in endings.values() if len(rows) > 1)
        yield from (Sign(rows, WEAK, ENOUGH) if rows[2:] else Sign(rows[1:], WEAK, WEAK) for rows in repeated)
