"""The labels of a table's observations are alike. These are the ways in which a few rows' labels can differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import CellError
from xl_linreg.inputs.layout import words
from xl_linreg.inputs.layout.number_headings import period_kind
from xl_linreg.inputs.ranges import Column
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.conversion import Reading
from xl_linreg.model.arrays import Ints, Mask

_FEWEST_ALIKE, _USUAL_SHARE = 4, 0.6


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
    """For its words alone."""
    is_name: bool


@lru_cache(maxsize=4096)
def _traits(text: str, among_phrases: bool = False) -> _Traits:
    parts, spelt = words.words_of(text), re.findall(r"[^\W\d_]+", text)
    known = [any(part in each for each in (words.LINES, words.WHOLES, words.HINTS)) for part in parts if part != "#"]
    # Total Care is a name. So is "Total hip replacement", where the other labels are written like that.
    is_phrase = len(spelt) > 1 and not re.search(r"[\d%(:]", text) and not known[-1]
    is_name = text in ("Max", "Min") or (is_phrase and (text.istitle() or (among_phrases and sum(known) < 2)))
    is_name |= 3 * sum(known) < len(known) > 4  # a title, or a comment
    if words.NEVER_A_NAME.search(text):
        points = 4
    elif words.LINES.intersection(parts) or words.IN_LINES.search(text):
        points = 1 if is_name else 2 + all(known)
    else:
        points = int(all(known) and any(known)) + ("".join(parts) in words.WHOLES or (all(known) and len(known) > 1))
        points = points or int("".join(parts) in words.HINTS)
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


def naming_columns(columns: Sequence[Column], modelled: Sequence[Reading]) -> list[Column]:
    """The first few columns of texts, and before them one of dates, years or serial numbers.

    Not those that the model uses as numbers, or as categories that all recur: it tells Budget from Actual itself.
    """
    found: list[Column] = []
    for column in columns:
        if (reading := next((each for each in modelled if each.source.column is column), None)) is not None:
            if column.codes is None or np.isfinite(reading.values[-9:]).any():
                continue
            all_recur = np.bincount(column.codes + 1)[1:].min() > 1
            if all_recur and all(_traits(label(each)).points < 4 for each in column.others):
                continue
        numbers = column.numbers[:200][np.isfinite(column.numbers[:200])]
        if 2 * len(numbers) > len(column.numbers[:200]):
            steps, are_periods = np.diff(numbers), period_kind(numbers.min()) and period_kind(numbers.max())
            are_serial = (steps > 0 if column.others else steps == 1).mean() > 0.7
            if not found and not (numbers % 1).any() and (are_periods or are_serial):
                found.append(column)
        elif column.codes is not None:
            found.append(column)
    return found[:4]


def read_labels(
    naming: Sequence[Column], rows: Ints, with_figures: Ints
) -> tuple[list[str], list[tuple[list[str], Sign]], Mask]:
    """The labels that best tell `rows` apart; each sign, with its column; and which rows a second label vouches for."""
    columns = list(_labels_of(naming, rows, with_figures))
    main = max(columns, key=lambda column: len(set(column)))
    signs, ordinary = [], np.zeros(len(rows), int)
    for column in columns:
        found = [sign for sign in _find_signs(column, column is main, column is columns[0]) if sign.rows]
        signs += [(column, sign) for sign in found]
        odd = {row for sign in found for row in sign.rows}
        ordinary += [bool(text) and row not in odd for row, text in enumerate(column)]
    ordinary[[row for _, sign in signs for row in sign.rows]] += 1  # a row with no sign needs two ordinary labels
    return main, signs, ordinary > 1


def _labels_of(naming: Sequence[Column], rows: Ints, with_figures: Ints) -> Iterator[list[str]]:
    """Each column's labels in `rows`. Where a heading such as Budget opens a section, that is a further label."""
    for column in naming:
        texts = [_as_text(column.cell(row)) for row in rows.tolist()]
        is_merged = column is naming[0] and texts[0] and texts.count("") > _USUAL_SHARE * len(texts)
        filled_down: Iterator[str] = accumulate(texts, lambda above, text: text or above)
        yield list(filled_down) if is_merged else texts
        if column.codes is not None and len(with_figures) < len(column.codes):
            is_heading = column.codes >= 0
            is_heading[with_figures] = False
            above = np.maximum.accumulate(np.where(is_heading, np.arange(len(is_heading)), -1))[rows].tolist()
            headings = {row: label(column.cell(row)) for row in set(above) - {-1}}
            if headings := {row: text for row, text in headings.items() if _names_lines(text)}:
                yield [headings.get(row, "data") for row in above]


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.rstrip()
    return "" if isinstance(cell, CellError) else label(cell)[:10]  # a date, without its time


def _names_lines(text: str) -> bool:
    return _traits(text).points > 1 and "actual" not in text.lower()


def are_free_names(labels: Sequence[str]) -> bool:
    """As towns are, and dates, codes and categories are not."""
    starts = Counter(_traits(text).form[:1] for text in labels)
    return len(starts) > 0.4 * len(labels) and max(starts.values()) < _USUAL_SHARE * len(labels)


def _find_signs(labels: Sequence[str], is_main: bool, is_first: bool) -> Iterator[Sign]:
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
        text = labels[sign.rows[0]]
        if is_main or 5 * len(blanks) < len(labels) or (traits[text].points == 3 and " " not in text):
            yield sign
    if not is_sparse:
        yield from _of_patterns(traits, places, is_main)
        if blanks:
            lacks_its_code = is_first and not is_main and 2 * len(places) > len(labels)
            yield Sign(blanks, 1, 2 + lacks_its_code, True)
    elif is_main and places:
        filled = sorted(row for rows in places.values() for row in rows)
        yield Sign(filled, 1, 3) if 3 * len(filled) < len(labels) else Sign(blanks, 1, 1)
    if is_main:
        extended = [row + 1 for row, pair in enumerate(pairwise(labels)) if _extends(*pair)]
        yield Sign(extended, min(len(extended) + 1, 3), 3)


def _extends(above: str, text: str) -> bool:
    """As "Leeds - online" does Leeds, and 4.1 does 4."""
    return bool(above and text.startswith(above) and re.match(r" [-–:/>(]|[:,/>]|\.\d", text[len(above) :]))


def _of_words(traits: dict[str, _Traits], places: dict[str, list[int]], count: int, is_main: bool) -> Iterator[Sign]:
    """A word says nothing where nearly every row has one, as in a list of regional totals."""
    with_words = sum(len(places[text]) for text, each in traits.items() if each.points > 1)
    has_actuals = any(each.form in (("actual",), ("actuals",), ("act",), ("ist",)) for each in traits.values())
    are_hints_rare = sum(len(places[text]) for text, each in traits.items() if each.points == 1) <= max(2, count / 8)
    for text, each in traits.items():
        rows, is_line = places[text], each.points > 1 and "".join(each.form) not in words.WHOLES
        if is_line and has_actuals and _names_lines(text):
            yield Sign(rows, 4, 4, True)
        elif each.form == ("total",) and len(traits) == 2 <= len(rows):  # as in Partial and Total
            yield Sign(rows, 1, 2)
        elif each.points > 1 and (is_line or len(rows) == 1) and with_words <= min(0.8 * count, count - 2):
            may_be_name = each.points == 3 and (len(rows) > 1 or count < 6 or text.lower() in words.ALSO_NAMES)
            points = each.points - may_be_name if is_main else 1
            yield Sign(rows, points, max(each.points, 3 if is_main or len(rows) == 1 else 2), True)
        elif each.points == 1 and len(rows) == 1 and are_hints_rare:
            yield Sign(rows, 1, 2 - each.is_name)


def _of_patterns(traits: dict[str, _Traits], places: dict[str, list[int]], is_main: bool) -> Iterator[Sign]:
    voters = [text for text, each in traits.items() if each.points < 2] or list(traits)

    def breaking(values: Sequence[Hashable]) -> tuple[Hashable, list[str]]:
        """The usual value of a trait, if there is one, and the labels that have another."""
        value_of = dict(zip(traits, values))
        if len(set(values)) > 1:
            by_label = Counter(value_of[text] for text in voters)
            for tally in (Counter(value_of[text] for text in voters for _ in places[text]), by_label):
                usual, votes = tally.most_common(1)[0]
                if votes > _USUAL_SHARE * tally.total() and by_label[usual] >= _FEWEST_ALIKE:
                    return usual, [text for text in traits if value_of[text] != usual]
        return None, []

    def signs(texts: list[str], points: int, if_arranged: int) -> Iterator[Sign]:
        names = {text for text in texts if traits[text].is_name and points < 4}
        for some, worth in ((names, (1, 1)), ({*texts} - names, (points, if_arranged))):
            if some and (points > 1 or len(some) <= max(3, len(traits) / 3)):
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
    yield from signs(others, 3 if start == "#" else 2 if len(others) <= max(2, len(traits) / 10) else 1, 3)
    yield from signs(breaking(forms)[1], 1, 3)
    yield from signs(breaking(indents)[1], 4, 4)
    for style in zip(*styles):
        usual, others = breaking(style)
        yield from signs(others, 1, 2 if usual else 3)
    if len(single) > 0.7 * len(traits):
        endings = defaultdict[Hashable, list[int]](list)  # as in Leeds LY and York LY
        for text, rows in places.items():
            endings[traits[text].form[-1:] if traits[text].points > 1 else text] += rows
        for rows in map(sorted, endings.values()):
            yield Sign(rows, 1, 3) if len(rows) > 2 else Sign(rows[1:], 1, 1)
