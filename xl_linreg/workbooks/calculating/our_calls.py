"""Calling our own functions from a formula, without repeating work that an earlier formula has done."""

from collections.abc import Hashable
from dataclasses import dataclass

from xl_linreg import dispatch
from xl_linreg.a1.addresses import Area
from xl_linreg.a1.syntax import Call, Constant, Node
from xl_linreg.cache import BoundedCache, FitCache
from xl_linreg.catalog import Role
from xl_linreg.errors import NA
from xl_linreg.functions import FUNCTIONS
from xl_linreg.inputs.ranges import KeyedRange
from xl_linreg.pipeline import fitting_with
from xl_linreg.places import TYPED, Origin, origins_known
from xl_linreg.workbooks.calculating.evaluator import Evaluator, Operand, shape
from xl_linreg.workbooks.calculating.our_arguments import Argument, argument_key, build_argument
from xl_linreg.workbooks.formulas.values import CellGrid, Value, as_grid
from xl_linreg.workbooks.reading.book import WorkbookFile

_MOST_CELLS_KEPT = 500_000
_MOST_ARGUMENTS = 12
"""Those of two calls are kept however large they are."""
_CELLS_PER_ENTRY = 100
"""Roughly what an entry weighs besides its cells, so that small entries are bounded too."""
_MOST_BYTES_OF_FITS = 128_000_000


@dataclass(frozen=True, slots=True)
class Reply:
    grid: CellGrid
    reason: str | None
    """Why the call failed, if it did. An #N/A for one row of a table is not a failure."""


@dataclass(frozen=True, slots=True)
class OurCall:
    function: str
    operands: list[Operand]
    arguments: list[Value]
    keyed: list[object]
    """The same, but each range of data has the key under which its fit is kept."""
    origins: dict[str, Origin]
    reply: Reply

    def place(self, parameter: str) -> int:
        return [each.name for each in FUNCTIONS[self.function].parameters].index(parameter)

    def argument(self, parameter: str) -> Value:
        place = self.place(parameter)
        return self.arguments[place] if place < len(self.arguments) else None


class OurCaller:
    """Serves one pass of calculation, because the next may find other values in the same ranges."""

    def __init__(self, book: WorkbookFile) -> None:
        self._book, self._date1904 = book, book.dates_from_1904
        self._arguments = BoundedCache[tuple[Argument, object]](_MOST_CELLS_KEPT, _MOST_ARGUMENTS)
        self._replies = BoundedCache[Reply](_MOST_CELLS_KEPT, 1)
        self.fits = FitCache(_MOST_BYTES_OF_FITS, 1)

    def call(self, evaluator: Evaluator, function: str, call: Call) -> OurCall:
        inside = evaluator.for_our_argument(evaluator.whole_ranges)
        keys: list[Hashable] = [function]
        operands, values, keyed, known = [], [], [], []
        parameters = FUNCTIONS[function].parameters
        for at, node in enumerate(call.arguments):
            key, argument, with_key = self._argument(inside, node)
            is_data = at < len(parameters) and parameters[at].role is Role.DATA
            keys.append(key)
            operands.append(argument.operand)
            known.append(TYPED if isinstance(node, Constant) else self._origin(argument, evaluator.cell.sheet))
            values.append(argument.value)
            keyed.append(with_key if is_data else argument.value)
        while values and values[-1] is None:
            del values[-1], keyed[-1]
        origins = FUNCTIONS[function].origins(known)
        if (reply := self._replies.get(whole := (*keys, *origins.items()))) is None:
            with fitting_with(self.fits), origins_known(origins):
                reply = Reply(*dispatch.call_with_reason(function, *keyed, date1904=self._date1904))
            self._replies.put(whole, reply, _cells_in(reply.grid))
        return OurCall(function, operands, values, keyed, origins, reply)

    def notes_on_gaps(self, call: OurCall) -> list[str]:
        """The notes that a bare LINPREDICT leaves out, for those of its cases that are #N/A."""
        known_y, known_x, new_x, _, weights = [*call.keyed, None, None][:5]
        options = as_grid(call.argument("options"))
        asking = [*options, ["show=Note", *[None] * (len(options[0]) - 1)]]
        with fitting_with(self.fits), origins_known(call.origins):
            notes = dispatch.call("LINPREDICT", known_y, known_x, new_x, asking, weights, date1904=self._date1904)
        if shape(notes) != shape(call.reply.grid):  # the result has a column of notes already
            return []
        pairs = (pair for rows in zip(call.reply.grid, notes) for pair in zip(*rows))
        return [note for cell, note in pairs if cell == NA and note and isinstance(note, str)]

    def _origin(self, argument: Argument, seen_from: str) -> Origin | None:
        if isinstance(argument.operand, Area):
            return self._book.origin(argument.operand, seen_from)
        return Origin.calculated_from([self._book.origin(area, seen_from) for area in argument.inputs])

    def _argument(self, evaluator: Evaluator, node: Node) -> tuple[Hashable, Argument, object]:
        key = argument_key(evaluator, node)
        if (found := self._arguments.get(key)) is None:
            argument = build_argument(evaluator, node)
            found = argument, _with_key(argument.value)
            self._arguments.put(key, found, _cells_in(argument.value))
        argument, with_key = found
        evaluator.whole_ranges += argument.whole_ranges
        return key if isinstance(argument.value, list) else repr(argument.value), argument, with_key


def _with_key(value: Value) -> object:
    """Nothing changes a range once it is built, so it takes a key of its own. One cell is known by what it holds."""
    if value is None:
        return None
    return KeyedRange(object() if isinstance(value, list) else (repr(value),), lambda: value)


def _cells_in(value: object) -> int:
    return _CELLS_PER_ENTRY + (len(value) * len(value[0]) if isinstance(value, list) else 1)
