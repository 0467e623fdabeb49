"""Keeping fitted models between calls, so that a formula that is filled down fits once.

Only a host can say that two ranges hold the same cells, which it does by passing a `KeyedRange`. A list, an array or a
DataFrame may be changed in place by its owner, so a model that was fitted to one is never kept.
"""

import copy
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from xl_linreg.errors import InputError
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.ranges import KeyedRange
from xl_linreg.inputs.values.dates import calendar_key
from xl_linreg.model.work import TooMuchWork
from xl_linreg.places import origin_of, ranges_behind
from xl_linreg.problem import Model

Entry = TypeVar("Entry")

_BYTES_OF_ANY_MODEL = 40_000
_BYTES_PER_COLUMN = 4_000


class BoundedCache(Generic[Entry]):
    """Forgets the entries that were used least recently, once their sizes add up to more than the capacity."""

    def __init__(self, capacity: int, always_kept: int) -> None:
        """The latest `always_kept` entries stay even if they exceed the capacity."""
        self._capacity, self._always_kept = capacity, always_kept
        self._entries: OrderedDict[Hashable, tuple[Entry, int]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Entry | None:
        with self._lock:
            if (found := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return found[0]

    def put(self, key: Hashable, entry: Entry, size: int) -> None:
        with self._lock:
            _, replaced = self._entries.pop(key, (None, 0))
            self._entries[key] = entry, size
            self._size += size - replaced
            self._shrink(self._always_kept)

    def make_room(self) -> None:
        """Before a large entry is built, let go of what it would push out, so that the two are not held at once."""
        with self._lock:
            self._shrink(self._always_kept - 1)

    def _shrink(self, kept: int) -> None:
        while self._size > self._capacity and len(self._entries) > kept:
            _, (_, freed) = self._entries.popitem(last=False)
            self._size -= freed


@dataclass(slots=True)
class _Fitted:
    outcome: Model | InputError | TooMuchWork


class FitCache(BoundedCache[_Fitted]):
    def model(self, data: tuple[object, ...], options: Options, fit: Callable[[], Model]) -> Model:
        """What `fit` gives or raises. It must depend only on `data`, `options`, their origins and the date system."""
        if not all(each is None or isinstance(each, KeyedRange) for each in data):
            return fit()
        key = (
            *[each.key if isinstance(each, KeyedRange) else None for each in data],
            options.model_key,
            calendar_key(),
        )
        for name in ("known_y", "known_x", "weights"):
            key += (origin_of(name) is None, *[origin.key for origin in ranges_behind(name)])
        if (fitted := self.get(key)) is None:
            self.make_room()
            fitted = _Fitted(_outcome_of(fit))
            self.put(key, fitted, most_bytes_held_by(fitted.outcome) + len(options.model_key))
        model = fitted.outcome
        if not isinstance(model, Model):
            raise copy.copy(model)
        if model.options is not options:
            fitted.outcome = model = model.shown_with(options)
        return model


def _outcome_of(fit: Callable[[], Model]) -> Model | InputError | TooMuchWork:
    try:
        return fit()
    except (InputError, TooMuchWork) as refusal:
        return copy.copy(refusal)  # without its traceback, whose frames hold the cells


def most_bytes_held_by(outcome: Model | InputError | TooMuchWork) -> int:
    """An upper bound that allows for the leverages, covariances and so on that a model works out only when asked.

    It comes from sizes alone, since measuring would take longer than a small fit. A test holds it for every method.
    """
    if not isinstance(outcome, Model):
        return _BYTES_OF_ANY_MODEL
    sheet, width = outcome.sample.sheet, len(outcome.design.monomials)
    sources = [source for source in (sheet.y, *sheet.x, sheet.weights, sheet.groups) if source]
    read = len(outcome.sample.readings) + bool(sheet.weights)
    numbers = sheet.block.height * (2 * len(sources) + 4 * read + 3 * width + 12) + 24 * width**2
    # A text is held as it came, and as a category's label and key.
    texts = sum(3 * sum(map(sys.getsizeof, source.column.others)) for source in sources)
    return _BYTES_OF_ANY_MODEL + _BYTES_PER_COLUMN * (len(sources) + width) + 8 * numbers + texts
