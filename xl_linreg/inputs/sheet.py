"""The arguments of one formula, lined up row for row, with their columns named."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from xl_linreg.errors import CellError, InputError
from xl_linreg.inputs.column_names import ColumnIndex, column_names, no_such_heading
from xl_linreg.inputs.layout.heading_cells import is_unit
from xl_linreg.inputs.layout.totals import Totals
from xl_linreg.inputs.line_up import line_up_blocks, line_up_cells
from xl_linreg.inputs.options import DEFAULTS, Options
from xl_linreg.inputs.ranges import Block, Rows, Source, as_rows, number_block
from xl_linreg.inputs.values.cells import Kind, is_blank, kind_of, label
from xl_linreg.places import name_rows
from xl_linreg.wording import capitalised, match_key, nearest, quoted, short


class Sheet(NamedTuple):
    y: Source
    x: list[Source]
    """Every column of known_x, in order."""
    block: Block
    taken: frozenset[int]
    """The columns of known_x that are y, the weights or the groups, or are empty: never predictors by default."""
    weights: Source | None
    groups: Source | None
    heading_row: int | None
    across: bool
    column_index: ColumnIndex
    totals: dict[Hashable, Totals]
    """As found so far, for each way of reading it. A search tries many models on one sheet."""
    y_column: int | None = None
    x_omitted: bool = False
    number_as_heading: str = ""
    headings_within: int = 0
    """How many of the block's first rows are further headings. A DataFrame keeps them, so that its index still fits."""
    further_headings: Sequence[int] = ()
    """The rows between the names and the data that hold anything."""

    def heading_remarks(self) -> list[str]:
        """What was taken for headings, though it might have been data."""
        remarks = (
            [f"The number {short(self.number_as_heading)} is read as a heading."] if self.number_as_heading else []
        )
        if rows := self.further_headings:
            named = capitalised(name_rows(self.y.argument, rows, self.y.line, 3))
            remarks.append(f"{named} {'are' if rows[1:] else 'is'} read as further headings.")
        return remarks

    def find(self, name: str) -> int | None:
        return self.column_index.find(name)

    def unknown_column(self, name: str) -> InputError:
        if not any(self.block.headings):
            return InputError(
                f"There is no column {quoted(name)}, because known_x has no headings.",
                "Include the heading row, as in Jobs[#All], or call the columns X1, X2 and so on.",
            )
        names = (source.name for at, source in enumerate(self.x) if at != self.y_column)
        problem = f"The data has no column {quoted(name)}."
        return InputError(problem, nearest(name, names, problem))


def read_sheet(
    known_y: object,
    known_x: object,
    weights: object = None,
    groups: object = None,
    names: tuple[str, str] = ("known_y", "known_x"),
    options: Options = DEFAULTS,
) -> Sheet:
    """An argument is cells, or a Block whose headings and rows are already settled."""
    arguments = {names[0]: known_y, names[1]: known_x, "weights": weights, "groups": groups}
    given = {
        name: argument if isinstance(argument, Block) else as_rows(argument, name)
        for name, argument in arguments.items()
        if argument is not None or name == names[0]
    }
    named = _take_out_single_cells(given, names)
    if Block in map(type, given.values()):
        lined = line_up_blocks(given, named.get(names[0]), names, options.headings)  # type: ignore[arg-type]
    else:
        lined = line_up_cells(given, named.get(names[0]), names, options.headings)  # type: ignore[arg-type]
    blocks, line = lined.blocks, "column" if lined.across else "row"
    block = blocks.get(names[1]) or _row_numbers(blocks[names[0]], lined.headings_within)
    x = [
        Source(name, column, block.top, line, block.matrix is not None, names[1], at)
        for at, (name, column) in enumerate(zip(column_names(block.headings, len(block.columns)), block.columns))
    ]
    taken = set() if block.matrix is not None else {at for at in range(len(x)) if _is_spacer(block, at)}
    places = {name: _named_column(name, cell, block, x) for name, cell in named.items()}

    def source(name: str, default: str) -> Source | None:
        if name in places:
            return x[places[name]]
        if name not in blocks:
            return None
        own = blocks[name]
        heading = own.headings[0] if own.headings and own.headings[0] != "FALSE" else ""
        return Source(heading or default, own.columns[0], own.top, line, own.matrix is not None, name)

    y, by = source(names[0], "Y" if names[0] == "known_y" else names[0]), source("groups", "groups")
    assert y is not None
    if by and len(x) > 1:
        taken |= {at for at, each in enumerate(x) if match_key(each.name) == match_key(by.name)}
    return Sheet(
        y,
        x,
        block,
        frozenset(taken | set(places.values())),
        source("weights", "weights"),
        by,
        lined.heading_row,
        lined.across,
        ColumnIndex(block.headings, [each.name for each in x], lined.subheadings),
        {},
        places.get(names[0]),
        names[1] not in blocks,
        lined.number_as_heading,
        lined.headings_within,
        lined.further_headings,
    )


def _row_numbers(y: Block, headings_within: int) -> Block:
    return number_block(np.arange(1.0, y.height + 1)[:, None] - headings_within, [], y.top)


def _take_out_single_cells(given: dict[str, Block | Rows], names: tuple[str, str]) -> dict[str, object]:
    """Beside a larger range, one cell is a heading, which is returned, or LINEST's flag in the place of the weights."""
    lone = {name: rows[0][0] for name, rows in given.items() if not isinstance(rows, Block) and _is_one_cell(rows)}
    if not lone:
        return lone
    for name, cell in lone.items():
        if isinstance(cell, CellError):
            fix = "Write a heading in quotes. Otherwise mend" if cell.code == "#NAME?" else "Mend"
            raise InputError(f"{name} is the error {cell}.", f"{fix} the cell or formula that it comes from.", cell)
    if names[1] in lone or names[1] not in given:
        lone.pop(names[0], None)
    named = {name: cell for name, cell in lone.items() if name != names[1] and _may_be_heading(name, cell)}
    for name in [*named, *({"weights"} & lone.keys())]:
        given.pop(name, None)
    return named


def _is_one_cell(rows: Rows) -> bool:
    return len(rows) == 1 and len(rows[0]) == 1


def _may_be_heading(argument: str, cell: object) -> bool:
    return kind_of(cell) is Kind.TEXT or is_unit(cell) or (argument == "known_y" and not is_blank(cell))


def _is_spacer(block: Block, at: int) -> bool:
    return not (block.headings and block.headings[at]) and block.columns[at].is_empty


def _named_column(argument: str, cell: object, block: Block, x: list[Source]) -> int:
    at = ColumnIndex(block.headings, [source.name for source in x]).find(label(cell))
    if at is None:
        raise no_such_heading(argument, cell, block.headings)
    return at
