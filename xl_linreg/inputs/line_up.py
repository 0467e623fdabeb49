"""Cutting each argument to its data rows, so that they line up row for row. `layout/` judges where those start."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xl_linreg.errors import REF, InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.column_names import ColumnIndex, no_such_heading
from xl_linreg.inputs.layout import alignment, tables
from xl_linreg.inputs.layout.alignment import Placed
from xl_linreg.inputs.layout.heading_cells import VALUES, is_words
from xl_linreg.inputs.layout.headings import Top, find_top, names_row
from xl_linreg.inputs.layout.number_headings import may_be_heading, period_kind
from xl_linreg.inputs.ranges import Block, Column, Rows, filled_height, to_block, transposed
from xl_linreg.inputs.values.cells import Kind, is_blank, kind_of, label
from xl_linreg.wording import counted, quoted

_ROWS_NEAR_HEADINGS = 60


class LinedUp(NamedTuple):
    """Each argument's data rows. A field with no note here is the one of the same name in Sheet."""

    blocks: dict[str, Block]
    heading_row: int | None
    across: bool = False
    number_as_heading: str = ""
    subheadings: Sequence[str] = ()
    """The last of several heading rows. A column answers to these too."""
    headings_within: int = 0
    further_headings: Sequence[int] = ()


def line_up_blocks(
    blocks: dict[str, Block], y_heading: object, names: tuple[str, str], headings: int | None
) -> LinedUp:
    (first_name, first), *others = blocks.items()
    for name, block in blocks.items():
        if not isinstance(block, Block):
            raise alignment.different_lengths(name, 1, "the data", max(map(_height, blocks.values())), "row")
        if name != names[1] and len(block.columns) != 1:
            raise _too_wide(name, len(block.columns), names)
    for name, block in others:
        if block.height != first.height:
            raise alignment.different_lengths(first_name, first.height, name, block.height, "row")
    if headings is None:
        within = _headings_within(blocks.get(names[0]), blocks.get(names[1]), y_heading)
    else:
        within = min(max(headings - bool(first.headings), 0), first.height)
    return LinedUp(blocks, 0 if first.headings else None, headings_within=within)


def _headings_within(y: Block | None, x: Block | None, y_heading: object) -> int:
    """A row of units, or of years over unnamed columns, that was read into a DataFrame as if it were data."""
    holder = y or x
    at = 0 if y else ColumnIndex(x.headings, x.headings).find(label(y_heading)) if x else None
    if holder is None or at is None or not holder.height:
        return 0
    first, named = holder.columns[at].cell(0), int(bool(holder.headings))
    if not isinstance(first, str) and (named or not isinstance(first, float) or not period_kind(first)):
        return 0

    def near_top(columns: list[Column]) -> Rows:
        return [[""] * len(columns)] * named + list(tables.rows_of(columns, 0, _ROWS_NEAR_HEADINGS))

    top = find_top(near_top([holder.columns[at]]), near_top(x.columns) if x else None, "row", named, None if y else at)
    return top.height - named


def _height(argument: Block | Rows) -> int:
    return argument.height if isinstance(argument, Block) else len(argument)


def _too_wide(name: str, width: int, names: tuple[str, str]) -> InputError:
    fix = f"Select one column. {names[0]} comes first, then {names[1]}." if name == names[0] else "Select one column."
    return InputError(f"{name} is {width:,} columns wide.", fix, REF)


def _one_column(rows: Rows, name: str, names: tuple[str, str]) -> tuple[Rows, bool]:
    """The range as a column, and whether it ran along a row. Empty rows or columns after it do not count."""
    if len(rows[0]) == 1:
        return rows, False
    if filled_height(rows) <= 1:
        return transposed(rows[:1]), True
    limits.check_cells(len(rows), len(rows[0]))
    columns = transposed(rows)
    if filled_height(columns) > 1:
        raise _too_wide(name, filled_height(columns), names)
    return transposed(columns[:1]), False


def line_up_cells(ranges: dict[str, Rows], y_heading: object, names: tuple[str, str], headings: int | None) -> LinedUp:
    y_name, x_name = names
    x = ranges.get(x_name)
    if x is not None and len(x) * len(x[0]) > limits.MOST_CELLS:
        limits.check_cells(filled_height(x), len(x[0]))
    if x is not None and len(ranges) == 2 and y_name in ranges and headings is None:
        for top, heading_row in ((0, None), (1, 0)):
            if _is_plain(ranges[y_name], x, top):
                blocks = {name: to_block(rows, top, len(rows) - top, heading_row) for name, rows in ranges.items()}
                return LinedUp(blocks, heading_row)
    return _judge_and_line_up(ranges, y_heading, names, headings)


def _judge_and_line_up(
    ranges: dict[str, Rows], y_heading: object, names: tuple[str, str], headings: int | None
) -> LinedUp:
    y_name, x_name = names
    x = ranges.get(x_name)
    if x is not None and y_heading is not None:
        anchor, across = _place_table(x, y_heading, y_name, headings)
        placed = {x_name: anchor}
    else:
        y, across = _one_column(ranges[y_name], y_name, names)
        if x is not None and (len(x[0]) > 1 or len(x) == 1 if across else len(x) == 1 and len(y) > 1):
            x = transposed(x)
        anchor = _place_y(y, x, "column" if across else "row", headings)
        placed = {y_name: anchor}
    line, anchor_name = "column" if across else "row", next(iter(placed))
    for name, rows in ranges.items():
        if name not in placed:
            rows = x if name == x_name and x is not None else _one_column(rows, name, names)[0]
            settled = headings is not None or (name == x_name and _were_judged_together(anchor, rows))
            placed[name] = alignment.place_beside(anchor, rows, (anchor_name, name), line, settled)
            if name == x_name:  # the data runs to the last row that y or x fills
                anchor = anchor._replace(filled=max(anchor.filled, anchor.top + placed[name].filled - placed[name].top))

    height, skipped = max(0, anchor.filled - anchor.top), 0
    while anchor.heading_row is None and skipped < height and _all_blank(placed, names, skipped):
        skipped += 1
    blocks = {
        name: to_block(each.rows, each.top + skipped, height - skipped, each.heading_row)
        for name, each in placed.items()
    }
    reported = "" if headings is not None or y_heading is not None else _number_as_heading(placed.values())
    under_names = (
        range(anchor.heading_row + 1, anchor.top) if headings is None and anchor.heading_row is not None else ()
    )
    further = [row for row in under_names if not all(map(is_blank, anchor.rows[row]))]
    return LinedUp(blocks, anchor.heading_row, across, reported, _subheadings(placed.get(x_name)), 0, further)


def _is_plain(y: Rows, x: Rows, top: int) -> bool:
    """The usual case, which needs no judging: numbers from row `top` to the end, under one row of names or none."""
    if len(y) != len(x) or len(y) < 3 or len(y[0]) != 1:
        return False
    first, last = y[top][0], y[-1][0]
    if not type(first) is float is type(last) or math.isnan(first + last) or may_be_heading(first):
        return False
    if not top:
        return all(type(cell) is float and cell == cell for cell in x[0])
    return float in map(type, x[1]) and is_words(y[0][0]) and all(map(is_words, x[0]))


def _were_judged_together(y: Placed, x: Rows) -> bool:
    """A number is taken for y's heading only on the evidence of the whole row, x included."""
    cell = None if y.heading_row is None else y.rows[y.heading_row][0]
    return abs(len(x) - len(y.rows)) != 1 and kind_of(cell) in VALUES


def _number_as_heading(ranges: Iterable[Placed]) -> str:
    for each in ranges:
        for cell in () if each.heading_row is None else each.rows[each.heading_row]:
            # A 0 is what a filter such as 1*(Region="N") makes of a heading.
            if not (type(cell) is str and cell.isalpha()) and kind_of(cell) in VALUES and cell != 0:
                return label(cell)
    return ""


def _subheadings(x: Placed | None) -> list[str]:
    return [] if x is None or x.heading_row in (None, x.top - 1) else list(map(label, x.rows[x.top - 1]))


def _place_y(y: Rows, x: Rows | None, line: str, headings: int | None) -> Placed:
    if headings is None:
        # An x that is one row longer or shorter has its heading where y has none, or the other way round.
        is_offset = x is not None and abs(len(x) - len(y)) == 1 and kind_of(y[0][0]) is not Kind.TEXT
        return alignment.place(y, find_top(y, None if is_offset else x, line))
    _refuse_all_headings(headings, y, line)
    return alignment.place(y, Top(headings, names_row(y, x, list(range(headings))) if headings else None))


def _refuse_all_headings(headings: int, rows: Rows, line: str) -> None:
    if headings >= len(rows):
        raise InputError(
            f"The option headings is {headings:,}, but the ranges have only {counted(len(rows), line)}.",
            f"Give the number of {line}s above the data.",
        )


def _all_blank(placed: dict[str, Placed], names: tuple[str, str], row: int) -> bool:
    return all(is_blank(cell) for name in names if name in placed for cell in placed[name].rows[placed[name].top + row])


def _place_table(table: Rows, y_heading: object, y_name: str, headings: int | None) -> tuple[Placed, bool]:
    found = tables.find_heading(table, y_heading)
    if found is None:
        raise no_such_heading(y_name, y_heading, tables.likely_headings(table))
    across = tables.runs_across(table, *found)
    if across:
        table = transposed(table)
    row, column = found[::-1] if across else found
    line = "column" if across else "row"
    if headings is None:
        near = table[: row + _ROWS_NEAR_HEADINGS]
        top = find_top([(cells[column],) for cells in near], near, line, row + 1, column)
        return alignment.place(table, top), across
    _refuse_all_headings(headings, table, line)
    if headings <= row:
        raise InputError(
            f"The option headings is {headings}, but the heading {quoted(label(y_heading))} is in {line} {row + 1}.",
            f'Write "headings={row + 1}" or more, or leave it out.',
        )
    return alignment.place(table, Top(headings, row)), across
