"""What the text of the calling formula says about a call, which its values cannot show. For both add-ins for Excel."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from xl_linreg.a1.addresses import LAST_ROW, Area, quoted, unquoted
from xl_linreg.a1.row_by_row import inputs_in_place
from xl_linreg.a1.syntax import (
    OMITTED,
    Call,
    Constant,
    Name,
    Node,
    Operation,
    Reference,
    TableReference,
    children,
    walk,
)
from xl_linreg.catalog import Role
from xl_linreg.errors import InputError
from xl_linreg.functions import FUNCTIONS
from xl_linreg.hosts import totals_rows
from xl_linreg.hosts.expressions import calls, is_arithmetic, let_variables, name_key, padded, read, without_plus
from xl_linreg.hosts.intersection import AGGREGATES, intersected, is_range

_DOWN_TO_THE_TOTALS = re.compile(r"\[#All\]|\[#Data\], *\[#Totals\]", re.IGNORECASE)
_COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")


class Intersections(NamedTuple):
    of_a_range: bool
    """Whether a range is cut down to one cell."""
    of_names: list[str]
    """The defined names that would be, if they stand for ranges. Only Excel can look them up."""


def intersections(function: str, formula: str, arrived_as_array: Sequence[bool]) -> Intersections:
    """For a formula that is not an array formula, given which arguments Excel calculated as arrays all the same."""
    found = calls(function, read(formula))
    if len(found) > 1:  # there is no telling which of them is being calculated
        arrived_as_array = [False] * len(arrived_as_array)
    arguments = (pair for call in found for pair in zip(call.arguments, arrived_as_array))
    cut = [node for argument, as_array in arguments for node in intersected(argument, as_array)]
    names = {f"{quoted(node.owner)}!{node.name}" if node.owner else node.name for node in cut if isinstance(node, Name)}
    return Intersections(any(map(is_range, cut)), sorted(names))


def is_one_call(function: str, formula: str) -> bool:
    """Whether the function's result goes straight to the cells, with nothing else calculated from it."""
    tree = read(formula)
    return calls(function, tree) == [without_plus(tree)]


def input_ranges(function: str, formula: str, sheet: str, position: int) -> list[str]:
    """The addresses that a calculated argument follows row for row, if every call that the formula makes agrees."""
    choices = {
        tuple(
            str(node.area(node.owner or sheet))
            for node in inputs_in_place(padded(call, position + 1)[position])
            if isinstance(node, Reference) and is_range(node)
        )
        for call in calls(function, read(formula))
    }
    return list(choices.pop()) if len(choices) == 1 else []


def with_constants(addresses: Sequence[str | None], function: str, formula: str) -> list[str | None]:
    """The arguments' addresses, with {} for each that is a constant in every call that the formula makes."""
    found = [padded(call, len(addresses)) for call in calls(function, read(formula))] if "{" in formula else []
    typed = {at for at, nodes in enumerate(zip(*found)) if all(isinstance(node, Constant) for node in nodes)}
    return ["{}" if at in typed else address for at, address in enumerate(addresses)]


def cannot_hold_blanks(formula: str, function: str, position: int) -> bool:
    """Whether that argument is a constant or an operator's result, in every call that the formula makes.

    `{0;1}`, `0` and `A1-5` are. `FILTER(A2:A9,B2:B9>0)`, `+A2:A9` and a name can hand on a blank cell as it is.
    """
    arguments = [padded(call, position + 1)[position] for call in calls(function, read(formula))]
    given = [without_plus(node) for node in arguments if node is not OMITTED]
    return bool(given) and all(isinstance(node, Constant) or is_arithmetic(node) for node in given)


class CallingFormula:
    """A formula as the formula bar of an Excel with spills shows it, and what it needs of its workbook.

    `names` holds each defined name's definition, with a sheet's own names spelled `Sheet1!Rate`. `totals` holds the
    address of each totals row by its Table's name. `sheet` is the one that the formula is on.
    """

    def __init__(
        self, function: str, formula: str, sheet: str, names: Mapping[str, str], totals: Mapping[str, str]
    ) -> None:
        self._parameters = FUNCTIONS[function].parameters
        self._sheet = sheet
        self._totals = {_key(table): Area.of(address.upper()) for table, address in totals.items()}
        self._definitions: dict[str, Node] = {}
        used = self._define(read(formula), _as_seen_from(sheet, names))
        self._calls = [call for tree in used for call in calls(function, tree)]

    def _define(self, formula: Node, names: Mapping[str, str]) -> list[Node]:
        """Look up each name that the formula uses, directly or not. Gives the formula and their definitions."""
        used = [formula]
        for tree in used:
            self._definitions |= let_variables(tree)
            for name in [name_key(node) for node in walk(tree) if isinstance(node, Name)]:
                if name not in self._definitions and (definition := names.get(name)):
                    self._definitions[name] = read(definition)
                    used.append(self._definitions[name])
        return used

    def refuse_cut_ranges(self) -> None:
        """`IF(@C2:C13="N", B2:B13)` tests one row, and hands over all of B2:B13 if that row passes."""
        for call in self._calls:
            for parameter, argument in zip(self._parameters, call.arguments):
                if parameter.role is Role.DATA and self._cuts_a_range(argument, set()):
                    raise InputError(
                        f"{parameter.name} has an @ in front of a range, so Excel uses only one cell of that range.",
                        "Delete the @. If you mean one cell, refer to that cell.",
                    )

    def _cuts_a_range(self, node: Node, followed: set[str]) -> bool:
        """Beside a whole range an @ is meant: `C2:C13=@C2:C13` picks the rows that are like the formula's own."""
        operands = list(_operands(node))
        cut = [padded(each, 1)[0] for each in operands if isinstance(each, Call) and each.name == "SINGLE"]
        if any(map(self._stands_for_a_range, cut)) and not any(map(self._stands_for_a_range, operands)):
            return True
        return any(self._cuts_a_range(inner, followed) for each in operands for inner in self._inside(each, followed))

    def _inside(self, node: Node, followed: set[str]) -> Iterator[Node]:
        if isinstance(node, Name) and (name := name_key(node)) in self._definitions.keys() - followed:
            followed.add(name)
            yield self._definitions[name]
        elif is_arithmetic(node):
            yield node
        elif not (isinstance(node, Call) and node.name in AGGREGATES):
            yield from children(node)

    def _stands_for_a_range(self, node: Node) -> bool:
        for _ in self._definitions:  # and no further, since names may go round in a circle
            node = self._definitions.get(name_key(node), node) if isinstance(node, Name) else node
        return is_range(without_plus(node))

    def totals_to_blank(self, calculated: Collection[int]) -> dict[int, frozenset[int]]:
        """For the arguments at these positions, the rows that come from a totals row. -1 is the last row."""
        count = len(self._parameters)
        by_call = [
            totals_rows.rows_to_blank(padded(call, count), self._definitions, self._totals_in) for call in self._calls
        ]
        found = {}
        for position in calculated:
            # A formula may call the function twice, and Excel does not say which call this is.
            choices = {rows[position] for rows in by_call}
            if len(choices) > 1 or None in choices:
                if self._parameters[position].role is Role.DATA:
                    raise InputError(*totals_rows.refusal(self._parameters[position].name))
            elif rows := next(iter(choices), None):
                found[position] = rows
        return found

    def _totals_in(self, reference: Node | None, runs_on: bool) -> list[int]:
        if isinstance(reference, Reference):
            place = reference.area((reference.owner or self._sheet).upper())
            place = place._replace(bottom=LAST_ROW) if runs_on else place
            return [total.top - place.top for total in self._totals.values() if place.runs_into(total)]
        if isinstance(reference, TableReference):
            table = name_key(Name(reference.owner, reference.text.partition("[")[0]))
            return [-1] if table in self._totals and _DOWN_TO_THE_TOTALS.search(reference.text) else []
        return [-1] if self._totals else []


def _operands(node: Node) -> Iterator[Node]:
    """What a run of operators works on. A comparison within it is a test of its own, and so one operand."""
    if not is_arithmetic(node):
        yield without_plus(node)
        return
    for child in children(node):
        yield from [child] if isinstance(child, Operation) and child.symbol in _COMPARISONS else _operands(child)


def _as_seen_from(sheet: str, names: Mapping[str, str]) -> dict[str, str]:
    """A sheet's own name needs no sheet in front of it there, and hides the workbook's."""
    keyed = {_key(name): definition for name, definition in names.items()}
    own = sheet.upper() + "!"
    return keyed | {name.removeprefix(own): definition for name, definition in keyed.items() if name.startswith(own)}


def _key(name: str) -> str:
    owner, _, bare = name.rpartition("!")
    return name_key(Name(unquoted(owner), bare))
