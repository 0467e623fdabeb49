"""Calls from a live spreadsheet, which sends the same cells again for every formula that uses them.

A host gives each argument's *content*: the bytes or text in which it arrived. Equal contents are equal cells, type for
type, so nothing that is kept here can go stale. Cells that have been seen before are not even decoded.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from xl_linreg import dispatch
from xl_linreg.cache import BoundedCache
from xl_linreg.catalog import Role
from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs.ranges import KeyedRange
from xl_linreg.inputs.values.dates import calendar_key, calendar_uses
from xl_linreg.places import Origin, origins_known

CellsAndReason = tuple[dispatch.CellRows, str | None]
"""The cells, which are shared between calls and must not be changed; and the reason for an error."""

_MOST_BYTES_OF_RANGES = 64_000_000
_MOST_BYTES_OF_REPLIES = 32_000_000
_BYTES_PER_ENTRY = 1_000
_BYTES_PER_CELL = 100
_DATA_PLACES = {
    name: {at for at, parameter in enumerate(function.parameters) if parameter.role is Role.DATA}
    for name, function in FUNCTIONS.items()
}


class Received(NamedTuple):
    content: bytes | str
    decode: Callable[[], object]
    """Gives the argument as `call` takes it, and never None."""


class _RangeKey:
    """A small stand-in, so that a large range is held once, however many models and replies depend on it."""

    met_the_calendar = False
    """Whether any call on this range has used it. A later one may reuse that call's model, dates and all."""


class RepeatedCalls:
    """One for each host, because each has its own way to write cells as content."""

    def __init__(self) -> None:
        self._keys = BoundedCache[_RangeKey](_MOST_BYTES_OF_RANGES, max(map(len, _DATA_PLACES.values())))
        self._replies = BoundedCache[CellsAndReason](_MOST_BYTES_OF_REPLIES, 0)

    def call(
        self,
        name: str,
        arguments: Sequence[Received | None],
        date1904: bool = False,
        origins: Iterable[Origin | None] = (),
    ) -> CellsAndReason:
        """What `dispatch.call_with_reason` gives. An argument is None if it was omitted."""
        given = list(arguments)
        while given and given[-1] is None:
            given.pop()
        data = _DATA_PLACES.get(name, set())
        keys = [each and (self._key(each.content) if at in data else each.content) for at, each in enumerate(given)]
        known = FUNCTIONS[name].origins(origins) if name in FUNCTIONS else {}
        key = (name, date1904, calendar_key(), *keys, *[(parameter, each.key) for parameter, each in known.items()])
        if (reply := self._replies.get(key)) is None:
            cells = [
                each and (KeyedRange(keys[at], each.decode) if at in data else each.decode())
                for at, each in enumerate(given)
            ]
            uses = calendar_uses()
            with origins_known(known):
                result, reason = reply = dispatch.call_with_reason(name, *cells, date1904=date1904)
            for used in keys:
                if isinstance(used, _RangeKey):
                    used.met_the_calendar |= calendar_uses() != uses
            # A refusal is not kept, because a lack of memory may not happen again.
            if reason is None and _BYTES_PER_CELL * len(result) * len(result[0]) < _MOST_BYTES_OF_REPLIES:
                self._replies.put(key, reply, _bytes_held_by(key, result))
        return reply

    def may_involve_dates(self, arguments: Sequence[Received | None]) -> bool:
        """False only if the call just made with these arguments gives the same in every date system."""
        keys = [key for each in arguments if each and (key := self._keys.get(each.content))]
        return not keys or any(key.met_the_calendar for key in keys)

    def _key(self, content: bytes | str) -> _RangeKey:
        if (key := self._keys.get(content)) is None:
            key = _RangeKey()
            self._keys.put(content, key, _BYTES_PER_ENTRY + len(content))
        return key


def _bytes_held_by(key: tuple[object, ...], result: dispatch.CellRows) -> int:
    contents = sum(len(part) for part in key if isinstance(part, bytes | str))
    texts = sum([len(cell) for row in result for cell in row if type(cell) is str])
    return _BYTES_PER_ENTRY + contents + _BYTES_PER_CELL * len(result) * len(result[0]) + 2 * texts
