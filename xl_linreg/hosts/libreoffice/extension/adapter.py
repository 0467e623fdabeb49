"""One call from a cell: check and trim its arguments, and hand them to the worker."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

from ....a1.addresses import LAST_ROW
from . import protocol
from .connection import Connection, WorkerError
from .guards import CallAnalyser, DeclaredParameter, EntryError, IncomingCall, RefusalError
from .workbook import Workbook

# Calc may calculate an edited cell before it reports the edit. Nobody edits this soon after the last call.
_NO_TIME_TO_EDIT_SECONDS = 0.02


class Adapter:
    def __init__(self, connection: Connection, watch: Callable[[Any, Callable[[], None]], None]) -> None:
        """`watch(document, notify)` arranges for `notify` to be called whenever the document is edited."""
        self._connection = connection
        self._watch = watch
        self._watched: set[str] = set()
        self._analysers: dict[str, CallAnalyser] = {}
        self._last_call = 0.0

    def calculate(self, function: str, parameters: Sequence[DeclaredParameter], document: Any, *arguments: Any) -> Any:
        try:
            return self._answer(IncomingCall(self._analyser(document), function, parameters, arguments), document)
        except (RefusalError, WorkerError) as error:
            return protocol.errors(str(error))
        finally:
            self._last_call = time.perf_counter()

    def _answer(self, call: IncomingCall, document: Any) -> Any:
        given = _trimmed(call.as_meant())
        while given and given[-1] is None:
            given.pop()
        null_date = document.NullDate  # dates arrive as plain counts of days from it
        request = (call.function, given, (null_date.Year, null_date.Month, null_date.Day), call.origins())
        answer = self._connection.ask(request)
        try:
            call.check()
        except EntryError as error:
            # Ctrl+Shift+Enter sizes the array by a trial call, so this refusal is as large as an answer.
            return protocol.errors(str(error), len(answer), len(answer[0]))
        return answer

    def _analyser(self, document: Any) -> CallAnalyser:
        """The calls of one recalculation share one reading of the workbook's formulas."""
        if time.perf_counter() - self._last_call > _NO_TIME_TO_EDIT_SECONDS:
            self._analysers.clear()
        key = document.RuntimeUID
        if key not in self._watched:
            self._watch(document, self._analysers.clear)
            self._watched.add(key)
        if key not in self._analysers:
            self._analysers[key] = CallAnalyser(Workbook(document))
        return self._analysers[key]


def _trimmed(arguments: list[Any]) -> list[Any]:
    """Cut whole columns, such as B:B or B2:B1048576, below the last row that any range in the formula uses."""
    ranges = [argument for argument in arguments if isinstance(argument, tuple)]
    if not any(map(_is_whole_column, ranges)):
        return arguments
    height = max(map(_rows_in_use, ranges))
    return [argument[:height] if _is_whole_column(argument) else argument for argument in arguments]


def _is_whole_column(argument: Any) -> bool:
    return isinstance(argument, tuple) and len(argument) > LAST_ROW - 1000


def _rows_in_use(rows: tuple[Any, ...]) -> int:
    empty = ("",) * len(rows[0])
    height = len(rows)
    for step in (4096, 64, 1):
        while height > step and rows[height - step : height].count(empty) == step:
            height -= step
    return height
