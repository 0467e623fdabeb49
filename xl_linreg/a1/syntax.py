"""A formula as a tree. Each call remembers where it stands in the text, so that it can be swapped for a value."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Union

from ..errors import CellError
from .addresses import LAST_COLUMN, LAST_ROW, Area, unquoted
from .tokens import Corner, Token, corners, tokenize

Literal = Union[float, str, bool, CellError]  # noqa: UP007


class Uncalculable(Exception):
    """We cannot be sure of what Excel would show. The message completes "This formula ..."."""


@dataclass(frozen=True, eq=False)
class Constant:
    """A value typed into the formula. None is an omitted argument."""

    value: Literal | list[list[Literal]] | None


@dataclass(frozen=True, eq=False)
class Reference:
    owner: str
    first: Corner
    last: Corner

    def area(self, sheet: str, shift: tuple[int, int] = (0, 0)) -> Area:
        """Where it points once its formula is copied so many rows down and columns across."""
        top, left = self.first.moved(*shift)
        bottom, right = (top, left) if self.last is self.first else self.last.moved(*shift)
        if not top:
            top, bottom = 1, LAST_ROW
        if not left:
            left, right = 1, LAST_COLUMN
        return Area(sheet, min(top, bottom), min(left, right), max(top, bottom), max(left, right))


@dataclass(frozen=True, eq=False)
class Name:
    owner: str
    name: str


@dataclass(frozen=True, eq=False)
class TableReference:
    owner: str
    text: str


@dataclass(frozen=True, eq=False)
class Operation:
    """A space is the intersection of two ranges, and a comma their union."""

    symbol: str
    left: Node
    right: Node


@dataclass(frozen=True)
class Call:
    """Two calls are equal if they stand at the same place in the same text."""

    formula: str
    owner: str
    name: str
    """In capitals, without the file format's `_xlfn.` and `_xlws.`."""
    arguments: tuple[Node, ...] = field(compare=False)
    start: int
    end: int
    argument_spans: tuple[tuple[int, int], ...] = ()


Node = Union[Constant, Reference, Name, TableReference, Operation, Call]  # noqa: UP007

OMITTED = Constant(None)
_BINDING = {"=": 1, "<>": 1, "<": 1, "<=": 1, ">": 1, ">=": 1, "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5}
_BINDING |= {"%": 6, " ": 8, ":": 9, "#": 10}
_SIGN_BINDING = 7  # tighter than ^, so -2^2 is 4
_OPERANDS = ("area", "name", "table", "function")
_UNREADABLE = "is written in a way that xl-linreg cannot read"


@lru_cache(maxsize=4096)
def parse(formula: str, keeps_plus: bool = False) -> Node:
    """The tree of a formula, given without its `=`. A leading + changes no value, but may be kept as a call of "+"."""
    parser = _Parser(formula, keeps_plus)
    try:
        tree = parser.expression()
    except RecursionError:
        raise Uncalculable("is nested too deeply") from None
    parser.expect("")
    return tree


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Operation):
        return node.left, node.right
    return node.arguments if isinstance(node, Call) else ()


def walk(tree: Node) -> Iterator[Node]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        waiting.extend(reversed(children(node)))


def calls_in(formula: str) -> list[Call]:
    """Every call, outermost first. A formula that cannot be parsed has none."""
    try:
        return [node for node in walk(parse(formula)) if isinstance(node, Call)] if set("(#@") & set(formula) else []
    except Uncalculable:
        return []


def function_name(text: str) -> str:
    return text.upper().removeprefix("_XLFN.").removeprefix("_XLWS.")


class _Parser:
    def __init__(self, formula: str, keeps_plus: bool) -> None:
        self.tokens = [token for token in tokenize(formula) if token.kind != "space"]
        self.tokens.append(Token("end", "", "", len(formula), len(formula)))
        self.formula, self.keeps_plus = formula, keeps_plus
        self.position = 0

    def take(self) -> Token:
        if self.position == len(self.tokens):
            raise Uncalculable(_UNREADABLE)
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, symbol: str) -> bool:
        found = self.tokens[self.position].text == symbol
        self.position += found
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise Uncalculable(_UNREADABLE)

    def expression(self, tighter_than: int = 0) -> Node:
        start = self.tokens[self.position].start
        node = self.operand()
        while True:
            token = self.tokens[self.position]
            after_space = token.start > self.tokens[self.position - 1].end
            symbol = " " if after_space and token.kind in _OPERANDS else token.text
            if (binding := _BINDING.get(symbol, 0)) <= tighter_than:
                return node
            self.position += symbol != " "
            if symbol == "%":
                node = Operation("/", node, Constant(100.0))
            elif symbol == "#":
                node = Call(self.formula, "", "ANCHORARRAY", (node,), start, token.end)
            else:
                node = Operation(symbol, node, self.expression(binding))

    def operand(self) -> Node:
        token = self.take()
        if token.kind == "area":
            ends = corners(token.text)
            if max(ends[0].row, ends[-1].row) > LAST_ROW:
                return Name(unquoted(token.owner), token.text)
            return Reference(unquoted(token.owner), ends[0], ends[-1])
        if token.kind == "function":
            call = self.call(token)
            if call.name == "LAMBDA" and self.tokens[self.position].text == "(":  # it is called at once
                given = self.call(token)
                return replace(given, arguments=call.arguments + given.arguments)
            return call
        if token.kind == "table":
            return TableReference(unquoted(token.owner), token.text)
        if token.kind == "name" and token.text.upper() not in ("TRUE", "FALSE"):
            return Name(unquoted(token.owner), token.text)
        if token.text == "(":
            node = self.expression()
            while self.accept(","):
                node = Operation(",", node, self.expression())
            self.expect(")")
            return node
        if token.text == "{":
            return self.array()
        if token.text in ("+", "-", "@"):
            node = self.expression(_SIGN_BINDING)
            if token.text == "@" or (token.text == "+" and self.keeps_plus):
                name = "SINGLE" if token.text == "@" else "+"
                return Call(self.formula, "", name, (node,), token.start, self.tokens[self.position - 1].end)
            return node if token.text == "+" else Operation("-", Constant(0.0), node)
        return Constant(_constant(token))

    def call(self, name: Token) -> Call:
        self.expect("(")
        arguments: list[Node] = []
        spans = []
        while not self.accept(")"):
            if arguments:
                self.expect(",")
            first = self.tokens[self.position]
            arguments.append(OMITTED if first.text in (",", ")") else self.expression())
            spans.append((first.start, self.tokens[self.position].start))
        end = self.tokens[self.position - 1].end
        owner, function = unquoted(name.owner), function_name(name.text)
        return Call(self.formula, owner, function, tuple(arguments), name.start, end, tuple(spans))

    def array(self) -> Constant:
        rows: list[list[Literal]] = [[]]
        while True:
            negative = self.accept("-")
            cell = _constant(self.take())
            if negative and not isinstance(cell, float):
                raise Uncalculable(_UNREADABLE)
            rows[-1].append(-cell if negative and isinstance(cell, float) else cell)
            if self.accept(";"):
                rows.append([])
            elif not self.accept(","):
                break
        self.expect("}")
        if len(set(map(len, rows))) > 1:
            raise Uncalculable(_UNREADABLE)
        return Constant(rows)


def _constant(token: Token) -> Literal:
    if token.kind == "number" and math.isfinite(number := float(token.text)):
        return number
    if token.kind == "text":
        return token.text[1:-1].replace('""', '"')
    if token.kind == "error":
        return CellError(token.text.upper())
    if token.text.upper() in ("TRUE", "FALSE"):
        return token.text.upper() == "TRUE"
    raise Uncalculable(_UNREADABLE)
