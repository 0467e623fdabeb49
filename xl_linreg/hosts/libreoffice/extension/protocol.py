"""What passes between the extension and its worker.

A request is a function's name, its arguments, the year, month and day of day 0, and what is known of each range, by
its position. The answer is rows of cells. Each argument travels as bytes of its own, by which the worker knows a
range that it has seen before.
"""

from __future__ import annotations

import marshal
import struct
from typing import IO, Any

# The worker's first line. Raise the number when messages change, so that an older extension asks to be reinstalled.
GREETING = b"xl-linreg worker 5\n"

# Version 2 keeps no table of shared objects, which makes it the quickest, and every Python 3 reads it.
_MARSHAL_VERSION = 2
_QUIET_NAN = 0x7FF8 << 48
_ERROR_NUMBERS = {
    "#NUM!": 503,
    "#VALUE!": 519,
    "#NULL!": 521,
    "#REF!": 524,
    "#NAME?": 525,
    "#DIV/0!": 532,
    "#N/A": 0x7FFF,
}


def send(stream: IO[bytes], message: Any) -> None:
    """Packed twice, because marshal reads a stream a value at a time, and bytes are one value."""
    marshal.dump(marshal.dumps(message, _MARSHAL_VERSION), stream, _MARSHAL_VERSION)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message. Raises EOFError once the other end has gone."""
    return marshal.loads(marshal.load(stream))


def encoded(request: tuple[Any, ...]) -> tuple[Any, ...]:
    """The request as it is sent. An omitted argument stays None."""
    function, arguments, *rest = request
    return function, [None if each is None else marshal.dumps(each, _MARSHAL_VERSION) for each in arguments], *rest


def decoded(argument: bytes | None) -> Any:
    return None if argument is None else marshal.loads(argument)


def error_value(code: str) -> float:
    """Calc keeps an error as a NaN whose low bits are the error's number."""
    return float(struct.unpack("<d", struct.pack("<Q", _QUIET_NAN | _ERROR_NUMBERS[code]))[0])


def errors(reason: str, rows: int = 1, columns: int = 2) -> tuple[tuple[float | str, ...], ...]:
    """`#VALUE!` in every cell but the second, which has the reason. A formula in one cell shows the error alone."""
    error = error_value("#VALUE!")
    cells: list[float | str] = [error, reason, *[error] * (rows * columns)]
    return tuple(tuple(cells[row * columns : (row + 1) * columns]) for row in range(rows))
