"""The labels of a table's observations are alike. These are the ways in which a few rows' labels can differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import CellError
from xl_linreg.inputs.layout import words
from xl_linreg.inputs.layout.number_headings import period_kind, value_of
from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.values.cells import label
from xl_linreg.model.arrays import Floats, Ints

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
    """For its words: 1 for a hint, 2 for a report's word, 3 if it has no others, and 5 if no name is like it."""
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
        points = 5
    elif words.LINES.intersection(parts) - in_names or words.IN_LINES.search(text):
        points = 1 if is_name else 2 + all(known)
    else:
        points = int(all(known) and any(known)) + ("".join(parts) in words.WHOLES or (all(known) and len(known) > 1))
        points = points or int("".join(parts) in words.HINTS or not words.WHOLES.isdisjoint(spelt[1:][-1:]))
    style = (
        len(spelt) > 1 and spelt[-1].islower() and len(spelt[-1]) > 1,
        text.isupper() and len(text) > 4,
        text[:1].islower(),
        not text[:1].isalnum(),
        bool(re.search(r"\b[A-Z]{0,2}\d+[A-Za-z]?(?![\w-])", text)),
        "(" in text,
    )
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
            if not (is_modelled or found) and _are_serial(numbers, bool(column.others)):
                found.append(column)
            elif any(plain := [each if _traits(label(each)).points > 2 else None for each in column.others[-9:]]):
                found.append(Column(np.nan * column.numbers, column.codes, [None] * len(column.others[:-9]) + plain))
        elif column.codes is not None:
            all_recur = is_modelled and np.bincount(column.codes + 1)[1:].min() > 1
            if not all_recur or any(_traits(label(each)).points > 3 for each in column.others):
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
        self.signs: list[tuple[list[str], Sign]] = []
        self.points, ordinary = np.zeros((2, len(rows)), int), np.zeros(len(rows), int)  # for patterns, and for words
        for column in columns:
            is_ordinary = np.array(column, object) != ""
            for sign in _find_signs(column, column is self.main, columns[0]):
                self.signs.append((column, sign))
                np.maximum.at(self.points[int(sign.is_word)], sign.rows, sign.points)
                is_ordinary[sign.rows] = False
            ordinary += is_ordinary
        self.is_vouched = ordinary + self.points.any(axis=0) > 1  # by an ordinary label, besides the one in question
        # Towns are free names, and dates, codes and categories are not.
        starts = Counter(_traits(text).form[:1] for text in self.main)
        self.are_free = len(starts) > 0.4 * len(rows) and max(starts.values()) < _USUAL_SHARE * len(rows)

    def worded(self) -> dict[int, bool]:
        """The rows with a report's words, and whether those are plain, as Total is, or may be a name."""
        found: dict[int, bool] = {}
        for column, sign in self.signs:
            for at, each in ((at, _traits(column[at])) for at in sign.rows):
                if each.points > 2 or (each.points == 2 and sign.is_word) or (each.points and each.is_name):
                    is_alone = len(sign.rows) == 1 and column[at].lower() not in _SHOPS
                    found[at] = found.get(at, False) or each.points + is_alone > 3
        return found


def _labels_of(naming: Sequence[Column], rows: Ints, with_figures: Ints) -> Iterator[list[str]]:
    """Each column's labels in `rows`. Where a heading such as Budget opens a section, that is a further label."""
    for column in naming:
        cells = (None if isinstance(cell, CellError) else cell for cell in map(column.cell, rows.tolist()))
        texts = [cell.rstrip(" \t-") if isinstance(cell, str) else label(cell)[:10] for cell in cells]  # no time of day
        is_merged = column is naming[0] and texts[0] and texts.count("") > _USUAL_SHARE * len(texts)
        yield list(accumulate(texts, lambda above, text: str(text or above))) if is_merged else texts
        if column.codes is not None and len(with_figures) < len(column.codes):
            is_heading = column.codes >= 0
            is_heading[with_figures] = False
            above = np.maximum.accumulate(np.where(is_heading, np.arange(len(is_heading)), -1))[rows].tolist()
            headings = ((row, label(column.cell(row))) for row in set(above) - {-1})
            if lines := {
                at: text for at, text in headings if _traits(text).points > 1 and not words.ACTUAL.match(text)
            }:
                yield [lines.get(row, "data") for row in above]


def _find_signs(labels: Sequence[str], is_main: bool, first: Sequence[str]) -> Iterator[Sign]:
    places = defaultdict(list)
    for row, text in enumerate(labels):
        places[text].append(row)
    blanks = places.pop("", [])
    traits = {text: _traits(text) for text in places}
    if 2 * sum(each.style[0] for each in traits.values()) > len(traits) > 5:
        traits = {text: _traits(text, among_phrases=True) for text in places}
    is_sparse = len(blanks) > 0.4 * len(labels)
    for sign in _of_words(traits, places, len(labels), is_main):
        # A column of comments is full of such words, and only a bare one, such as Forecast, says what a row is.
        is_bare = traits[text := labels[sign.rows[0]]].points > 2 and text.split()[-1] in (text, "Total")
        if is_main or is_bare or 5 * len(blanks) < len(labels):
            yield sign
    if not is_sparse:
        yield from _of_patterns(traits, places, is_main)
        are_names = 2 * len(places) > len(labels) and not max(places).isdigit()
        if blanks:  # one lost name is common, but several are not, and nor is a name that lacks its code
            yield Sign(blanks, 1, 2 + (are_names and (len(blanks) > 2 if is_main else labels is first)), True)
    elif is_main and places:
        yield Sign(blanks, 1, 1) if 3 * len(blanks) < 2 * len(labels) else Sign(sorted(chain(*places.values())), 1, 3)
    pairs = enumerate(pairwise(labels if is_main else ()), 1)
    if parts := [at for at, (top, text) in pairs if top and text.startswith(top) and _PART.match(text, len(top))]:
        yield Sign(parts, min(len(parts) + 1, 3), 3)
    if 1 < len(same := [at for at, text in enumerate(labels) if "" != text == first[at]]) < len(places) / 3:
        yield Sign(same, 1, 3)  # Kent, in Kent, may be the whole of it
    # A code that starts the next two is their parent, as 4 is of 41 and 42. But 1, 10 and 11 are only sorted as text.
    threes = enumerate(zip(labels, labels[1:], labels[2:]))
    if (parents := [at for at, (a, b, c) in threes if "" < a < b < c < a + "~" and b[len(a)] in ".-/123456789"])[1:]:
        yield Sign(parents, 3, 3)


def _of_words(traits: dict[str, _Traits], places: dict[str, list[int]], count: int, is_main: bool) -> Iterator[Sign]:
    """A word says nothing where nearly every row has one, as in a list of regional totals."""
    with_words = sum(len(places[text]) for text, each in traits.items() if each.points > 1)
    has_actuals = any(map(words.ACTUAL.fullmatch, traits))
    are_hints_rare = sum(len(places[text]) for text, each in traits.items() if each.points == 1) <= max(2, count / 8)
    for text, each in traits.items():
        rows, is_line = places[text], each.points > 1 and "".join(each.form) not in words.WHOLES
        if has_actuals and (is_line or len(traits) < 5) and not words.ACTUAL.search(text):
            yield Sign(rows, 4, 4, True)
        elif each.form == ("total",) and len(traits) == 2 <= len(rows):  # as in Partial and Total
            yield Sign(rows, 1, 2)
        elif each.points > 1 and (is_line or len(rows) == 1) and with_words <= min(0.8 * count, count - 2):
            may_be_name = each.points == 3 and (len(rows) > 1 or count < 6 or text.lower() in {"total", *_SHOPS})
            points = each.points - may_be_name if is_main else 1
            if_arranged = max(each.points, 3 if is_main or len(rows) == 1 else 2)
            yield Sign(rows, points, if_arranged, is_main or len(rows) > 1 or each.points > 3 or "total" in each.form)
        elif each.points == 1 and len(rows) == 1 and are_hints_rare:
            yield Sign(rows, 1, 2 - each.is_name, is_main and not each.is_name)
        elif text.lower() in words.LEVELS and 3 * len(rows) < count:
            yield Sign(rows, 1, 3)


def _of_patterns(traits: dict[str, _Traits], places: dict[str, list[int]], is_main: bool) -> Iterator[Sign]:
    voters = [text for text, each in traits.items() if each.points < 2] or list(traits)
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
        names = {text for text in texts if traits[text].is_name and points < 4}
        for some, worth in ((names, (1, 1)), ({*texts} - names, (points, if_arranged))):
            if some and (points > 1 or texts is single or len(some) <= max(4, len(traits) / 3)):
                yield Sign(sorted(row for text in some for row in places[text]), *worth)

    forms, styles, indents, *_ = zip(*traits.values())
    single = [text for text in traits if len(places[text]) == 1]
    are_categories = len(single) < 0.3 * sum(map(len, places.values()))
    start, others = breaking([form[0] if form else "" for form in forms])
    if start in words.PERIODS:
        yield from signs(others, 4, 4)
    elif are_categories:
        yield from signs(single, 1, 2)
    if not is_main or (are_categories and start not in (*words.PERIODS, "#")):
        return
    # Among dates or codes, a word is no observation. Among Store 1 and Store 2, Kiosk may well be one.
    form, misshapen = breaking(forms)
    usual_form = form if isinstance(form, tuple) else ("",)
    are_numbers = {*usual_form} == {"#"}
    if "#" in usual_form and (len(usual_form[0]) < 4 or usual_form[0] in words.HINTS):
        yield from signs([text for text in others if are_numbers or "#" not in traits[text].form], 3, 3)
    yield from signs(others if len(others) < 3 else [], 2, 2)
    yield from signs(breaking(indents)[1], 4, 4)
    styled = (texts for usual, texts in map(breaking, filter(any, zip(*styles))) if not usual)
    for texts in (others, misshapen, *styled):
        are_several = len(texts) > (1 if "".join(texts).isupper() else 2)
        yield from signs(texts, 1, 2 + (are_several or start in words.PERIODS or are_numbers))
    if len(single) > 0.7 * len(traits):
        endings = defaultdict[Hashable, list[int]](list)  # as in Leeds LY and York LY
        for text in traits.keys() - in_runs:
            endings[traits[text].form[-1:] if traits[text].points > 1 else text] += places[text]
        repeated = (sorted(rows) for rows in endings.values() if len(rows) > 1)
        yield from (Sign(rows, 1, 3) if len(rows) > 2 else Sign(rows[1:], 1, 1) for rows in sorted(repeated))
