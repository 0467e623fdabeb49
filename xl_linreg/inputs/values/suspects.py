"""Columns that can be read, but would give a confident fit that means nothing."""

from collections import Counter

import numpy as np

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import bracketed, in_place_of
from xl_linreg.inputs.values.cells import label
from xl_linreg.inputs.values.columns import Categories, Numbers
from xl_linreg.inputs.values.dates import named_period, numbered_periods
from xl_linreg.inputs.values.text_numbers import looks_like_date, unit_of
from xl_linreg.model.arrays import Floats, Mask
from xl_linreg.wording import quoted, short

_MOST_NAMES = 10
_TEXTS_TO_LOOK_AT = 2000
_CODES = frozenset(
    sign * float(digits)
    for sign in (1, -1)
    for nines in ("9" * count for count in range(1, 10))
    for digits in (
        f"{nines}9",
        f"{nines}98",
        f"{nines}97",
        f"{nines}.9",
        f"{nines}.99",
        f"{nines}.999",
        "8" * len(nines) + "88",
    )
)
_FEWEST_OTHER_VALUES = 5


def refuse_unlikely_categories(categories: Categories, allows_names: bool) -> None:
    """Text that is an ID, a date or a measurement. A model that shrinks each category takes no harm from an ID."""
    counts = np.bincount(categories.codes + 1, minlength=1)[1:]
    name, filled = categories.source.name, counts.sum()
    term = short(bracketed(name))
    keep = f"To use it as it is, write {in_place_of(term, f'category({term})')}."
    texts = [label(cell) for cell in categories.cells[:_TEXTS_TO_LOOK_AT]]

    def are_most_cells(places: list[int]) -> bool:
        return bool(2 * counts[places].sum() > counts[: len(texts)].sum())

    if are_most_cells(dated := [at for at, text in enumerate(texts) if looks_like_date(text)]):
        example = texts[dated[0]]
        if np.isnan(named_period(example)):
            fix = "Enter them as real dates, or year first (2025-01-31)."
        else:
            fix = f"To count them in months, write {in_place_of(term, f'trend({term})')}."
        raise InputError(f"{short(name)} holds dates as text, such as {quoted(example)}.", f"{fix} {keep}")
    units = {at: unit for at, text in enumerate(texts) if (unit := unit_of(text))}
    # "5 kg" and "7 kg" share a unit. Codes among words, as in 1Fam, 2fmCon and Duplex, do not.
    fewest = 3 if any(text.isalpha() for text in texts) else 2
    shared = [count for count in Counter(units.values()).values() if count >= fewest]
    if are_most_cells(list(units)) and (2 * max(shared, default=0) > len(texts) or sum(shared) > 0.8 * len(texts)):
        example = quoted(texts[min(units)])
        raise InputError(f"{short(name)} holds numbers with units, such as {example}.", f"Remove the units. {keep}")
    if not allows_names and len(counts) > _MOST_NAMES and 2 * len(counts) > filled:
        raise InputError(
            f"{short(name)} has {len(counts):,} different texts in {filled:,} cells, so it looks like an ID or a name.",
            f"Leave it out with terms=-{term}. {keep}",
        )


def refuse_periods_as_numbers(column: Numbers, set_aside: Mask | None) -> None:
    """From 202312 to 202401 is one month, but 89 on the number line. So it is from 20240131 to 20240201."""
    values = column.values
    if not len(values) or values.item(0) < 1800_01 or column.dates:
        return
    values = values if set_aside is None else values[~set_aside]
    if np.isnan(numbered_periods(values[:8][values[:8] > 0])).any():  # most columns are settled by their first cells
        return
    values = values[~np.isnan(values)]
    if len(values) < 3 or np.isnan(numbered_periods(values)).any():
        return
    first = values.min()
    if len(later := values[values // 100 > first // 100]):
        before, after, name = values[values < later.min()].max(), later.min(), column.source.name
        term = short(bracketed(name))
        raise InputError(
            f"{short(name)} holds periods, which jump from {label(before)} to {label(after)}, so they are not evenly "
            "spaced numbers.",
            f"Write {in_place_of(term, f'trend({term})')} to count them in months.",
        )


def find_missing_codes(
    values: Floats, only_sure: bool = False, extremes: tuple[float, float] | None = None
) -> list[float]:
    """Repeated values that may stand for "no value", such as -200 among readings from 521 to 662, or 999 among ages.

    `only_sure` leaves out the values that do not look like codes, such as a price of 5000 that comes three times.
    """
    if len(values) <= _FEWEST_OTHER_VALUES + 1:
        return []
    return [
        extreme
        for extreme in extremes or (float(values.min()), float(values.max()))
        if (extreme in _CODES or (extreme.is_integer() and (extreme < 0 or (extreme > 0 and not only_sure))))
        and _is_far_outside(extreme, values, only_sure)
    ]


def _is_far_outside(extreme: float, values: Floats, only_sure: bool) -> bool:
    others = values[values != extreme]
    count = len(values) - len(others)
    if count < 2 or not len(others):
        return False
    lowest, highest = others.min(), others.max()
    gap, spread = max(lowest - extreme, extreme - highest), highest - lowest
    if extreme <= -9 and lowest >= 0:  # the only negative value
        is_far = extreme in _CODES or gap > spread / 50
    elif extreme in _CODES:
        is_far = gap > spread * (1.5 if only_sure and 0 < extreme < 100 else 0.5)  # 99 and 9.99 are also prices
    else:
        is_far = gap > 3 * spread
    distinct = len(np.unique(others)) if is_far else 0
    if distinct < _FEWEST_OTHER_VALUES:
        return False
    # The top dose of an experiment is as frequent as the other doses.
    return extreme in _CODES or extreme < 0 or count > 1.5 * len(others) / distinct
