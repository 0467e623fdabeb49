"""Reading `new_x`: which of its cells feed which predictor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xl_linreg.errors import REF, InputError
from xl_linreg.inputs import limits
from xl_linreg.inputs.column_names import column_names
from xl_linreg.inputs.layout.merged_labels import read_filled
from xl_linreg.inputs.layout.tables import duplicate_heading
from xl_linreg.inputs.options import Options
from xl_linreg.inputs.ranges import Block, Column, Rows, Source, as_rows, filled_height, to_block, transposed
from xl_linreg.inputs.sample import ColumnKey, Columns, Sample
from xl_linreg.inputs.sheet import Sheet
from xl_linreg.inputs.terms.encoding import Encoding
from xl_linreg.inputs.terms.numeric import holds_flag
from xl_linreg.inputs.terms.transform import CategoricalTransform
from xl_linreg.inputs.values import columns as reading
from xl_linreg.inputs.values.cells import Kind, is_blank, kind_of, label
from xl_linreg.inputs.values.columns import Categories, Numbers
from xl_linreg.inputs.values.conversion import Reading, read_column
from xl_linreg.model.arrays import Ints, Mask
from xl_linreg.wording import counted, listing, match_key, quoted

_MOST_TITLE_ROWS = 50


@dataclass(frozen=True)
class NewCases:
    columns: Columns
    blank: Mask
    """The cases with nothing in any column that the model uses."""
    places: dict[int, int]
    """For each column of known_x in use, its column in new_x."""
    top: int
    headed: bool
    across: bool
    grid_width: int | None
    """Where each cell of a rectangle is a case of its own, counted row by row."""
    block: Block
    argument: str
    order: Ints | None = None
    """Where a term looks back in time: the cases as the periods after the data, earliest first."""


def named(argument: str) -> str:
    """In a sentence, where a bridge's from and to would read as ordinary words."""
    return argument if argument == "new_x" else quoted(argument)


def read_new_cases(
    new_x: object, sample: Sample, encoding: Encoding, options: Options, argument: str = "new_x"
) -> NewCases:
    sheet = sample.sheet
    used = encoding.columns
    if isinstance(new_x, Block):
        block, across, grid_width = new_x, False, None
    else:
        block, across, grid_width = _arrange(as_rows(new_x, argument), sheet, encoding, options.predicts_bare)
    limits.check_cells(block.height, len(encoding.monomials))
    places = _match(block, sheet, used, "row" if across else "column", argument)
    if not block.headings and len(block.columns) == len(used) > 1:
        _refuse_order_of_terms(block, sample, used, options, argument)

    columns: Columns = {}
    in_use = [block.columns[at] for at in places.values()] if used else block.columns
    blank = empty_rows(in_use, block.height) if block.matrix is None else np.zeros(block.height, bool)
    line = "cell" if grid_width else "column" if across else "row"
    for key in encoding.keys:
        known = sample.columns[key]
        name, at = argument if len(block.columns) == 1 else known.source.name, places[key[0]]
        source = Source(name, block.columns[at], block.top, line, block.matrix is not None, argument, at)
        if isinstance(known, Numbers):
            _refuse_another_heading(source, known.source.name)
        columns[key] = read_like(key, source, sample, options)
    return NewCases(columns, blank, places, block.top, bool(block.headings), across, grid_width, block, argument)


def read_like(
    key: ColumnKey, source: Source, sample: Sample, options: Options, set_aside: Mask | None = None
) -> Numbers | Categories:
    """New values of one of the sample's columns, read in the way that its own were."""
    if isinstance(known := sample.columns[key], Categories):
        return reading.as_categories(read_filled(source, options), set_aside)
    cells = read_column(source, options, known.notation)
    if key[0] in sample.calendar_columns:
        return reading.as_times(cells, set_aside)
    return reading.as_numbers(cells, set_aside, flag=cells.kinds is not None and holds_flag(key, sample))


def rows_of(columns: Columns, rows: Ints) -> Columns:
    """These cases, in this order. A case may be taken several times."""
    taken: Columns = {}
    for key, column in columns.items():
        missing = None if column.missing is None else column.missing[rows]
        if isinstance(column, Numbers):
            taken[key] = column._replace(values=column.values[rows], missing=missing)
        else:
            taken[key] = column._replace(codes=column.codes[rows], missing=missing)
    return taken


def empty_rows(columns: Sequence[Column], height: int) -> Mask:
    empty = np.ones(height, bool)
    for column in columns:
        empty &= np.isnan(column.numbers)
        if column.codes is not None:
            empty &= np.array([*map(is_blank, column.others), True])[column.codes]
    return empty


def times_of(cases: NewCases, sample: Sample, options: Options) -> Numbers | None:
    """The cases' values in the column of the sample's timeline, if new_x has it, whether a term uses it or not."""
    timeline = sample.timeline
    if timeline is None or timeline.column is None or timeline.times is None:
        return None
    at, block, line = timeline.column, cases.block, "column" if cases.across else "row"
    if isinstance(in_use := cases.columns.get((at, False)), Numbers):
        return in_use
    try:
        place = _match(block, sample.sheet, sorted({*cases.places, at}), line, cases.argument)[at]
    except InputError:
        return None
    source = Source(sample.sheet.x[at].name, block.columns[place], block.top, line, argument=cases.argument, at=place)
    times = reading.as_times(read_column(source, options))
    only_counts = not block.headings and not cases.places and not (times.values > timeline.times[0] / 2).any()
    return None if only_counts else times  # as {1;2;3} asks for three periods of a model with only lags of y


def _refuse_order_of_terms(block: Block, sample: Sample, used: list[int], options: Options, argument: str) -> None:
    """With terms=Miles + Hours on a sheet of Hours and Miles, {20, 4.5} was probably typed in the terms' order."""
    known = {at: column for (at, _), column in sample.columns.items() if at in used}
    if list(known) == used or not block.height:
        return
    given = [read_column(Source(argument, column, 0), options) for column in block.columns]

    def misfit(order: list[int]) -> float:
        return max(_distance_outside(new, known[at], sample) for new, at in zip(given, order))

    if misfit(used) > max(0.25, 3 * misfit(list(known))):
        by_terms, by_sheet = ([known[at].source.name for at in order] for order in (known, used))
        raise InputError(
            f"{named(argument)} has no headings, and its values fit the order of terms= ({listing(by_terms, 3)}) but "
            "not that of the sheet.",
            f"Put the headings in {named(argument)}, or give {listing(by_sheet, 3)} in that order.",
        )


def _distance_outside(new: Reading, known: Numbers | Categories, sample: Sample) -> float:
    """How far a typical new value lies outside the known ones, in multiples of their range."""
    values = new.values[~np.isnan(new.values)]
    if not isinstance(known, Numbers):
        keys = reading.as_categories(new, new.kinds_without(None) == Kind.ERROR).keys
        return 0.0 if not keys or set(keys) & set(known.keys) else math.inf
    if not len(values) or known.periods:
        return math.inf if not known.periods and (new.kinds_without(None) == Kind.TEXT).any() else 0.0
    seen = sample.take(known.values)
    lowest, highest = float(seen.min()), float(seen.max())
    outside = float(np.median(np.maximum(np.maximum(lowest - values, values - highest), 0)))
    # 4 is near the range 1,000 to 90,000 by that measure, but not by ratio.
    by_ratio = math.log10(lowest / typical) if 0 < (typical := float(np.median(values))) < lowest else 0.0
    return max(outside / ((highest - lowest) or abs(highest) or 1), by_ratio)


def _refuse_another_heading(source: Source, heading: str) -> None:
    if source.column.codes is None:
        return
    first_two = [source.column.cell(row) for row in range(min(2, len(source.column.numbers)))]
    if not source.top and [kind_of(cell) for cell in first_two] == [Kind.TEXT, Kind.NUMBER]:
        raise InputError(
            f"{source.place(0)} holds the text {quoted(label(first_two[0]))}.",
            f"If it is a heading, make it {quoted(heading)} as in known_x, or leave it out of the range.",
        )


def _heading_row(rows: Rows, sheet: Sheet, encoding: Encoding) -> int | None:
    """The first row, above any number, that names a predictor.

    A number or a category that is also a heading, such as 2024 or "A", does not settle that by itself.
    """
    if len(rows) == 1 and Kind.TEXT not in map(kind_of, rows[0]):  # as in each cell of a filled-down formula
        return None
    names = {match_key(source.name) for at, source in enumerate(sheet.x) if at != sheet.y_column}
    groupings = [variable for variable in encoding.predictors if isinstance(variable, CategoricalTransform)]
    categories = {key for variable in groupings for key in variable.keys}
    wanted = {match_key(variable.heading) for variable in encoding.predictors}
    for row, cells in enumerate(rows[:_MOST_TITLE_ROWS]):
        kinds = [kind_of(cell) for cell in cells]
        keys = [match_key(label(cell)) for cell in cells]
        named = names & {key for key, kind in zip(keys, kinds) if kind is Kind.TEXT}
        if named - categories or len(named) > len(groupings):
            return row
        if wanted and wanted <= set(keys) and row + 1 < len(rows):
            return row
        if min(kinds) <= Kind.DATE:
            break
    return None


def _arrange(rows: Rows, sheet: Sheet, encoding: Encoding, bare: bool) -> tuple[Block, bool, int | None]:
    """The cases as rows; whether they ran along rows; and the width, if each cell of a rectangle is a case."""
    limits.check_cells(len(rows), len(rows[0]))
    used, across, grid_width = encoding.columns, sheet.across, None
    # Beside a table of just y and x, two numbers in a row are two cases, and not one case with its y.
    only_y_is_spare = sheet.y_column is not None and len(sheet.x) == 2 and len(rows) == 1
    whole = {1} if only_y_is_spare and max(map(kind_of, rows[0])) <= Kind.DATE else set(_whole_widths(sheet))
    if len(used) <= 1:
        height, width = len(rows), len(rows[0])
        beside = [kind_of(cell) for cell in rows[0][1:2]]
        if (
            height == 1 < width
            and kind_of(rows[0][0]) is Kind.TEXT
            and _heading_row([rows[0][:1]], sheet, encoding) == 0
        ):
            across = beside != [Kind.TEXT] or len(sheet.x) == 1 or sheet.across
        elif width == 1 < height and not (across and height == len(sheet.x)):
            across = False
        elif height == 1 < width and not (not across and width in whole):
            across = True
    turned = transposed(rows) if across else rows
    heading_row = _heading_row(turned, sheet, encoding)
    width = len(turned[0])
    if heading_row is None and len(used) <= 1 < width and bare and width not in whole:
        turned, across, grid_width = [(cell,) for row in rows for cell in row], False, len(rows[0])
    elif heading_row is None and width > len(used) and width not in whole:
        columns = transposed(turned)
        turned = transposed(columns[: max(filled_height(columns), len(used), 1)])
    top = 0 if heading_row is None else heading_row + 1
    return to_block(turned, top, len(turned) - top, heading_row), across, grid_width


def _whole_widths(sheet: Sheet) -> dict[int, list[int]]:
    """The ways to give all of known_x's columns: each width, and the columns that it holds."""
    every = list(range(len(sheet.x)))
    layouts = [[at for at in every if at not in sheet.taken], [at for at in every if at != sheet.y_column], every]
    return {len(layout): layout for layout in layouts}


def _match(block: Block, sheet: Sheet, used: list[int], noun: str, argument: str) -> dict[int, int]:
    width = len(block.columns)
    names = [sheet.x[at].name for at in used]
    given = [match_key(name) for name in column_names(block.headings, width)] if block.headings else []
    # Named columns are never matched by position to other names.
    if given and (any(sheet.block.headings) or width > 1):
        for name in names:
            if match_key(name) not in given:
                raise InputError(
                    f"{named(argument)} has headings, but none is {quoted(name)}.",
                    f"Give it a {noun} for each of {listing(names)}."
                    if any(sheet.block.headings)
                    else f"Give known_x the same headings, or take them off {named(argument)}.",
                    REF,
                )
            if f"{match_key(name)} (2)" in given and sheet.find(f"{name} (2)") is None:
                raise duplicate_heading(name)
        return {at: given.index(match_key(name)) for at, name in zip(used, names)}
    layout = used if width == len(used) or not used else _whole_widths(sheet).get(width, [])
    if not set(used) <= set(layout):
        raise InputError(
            f"{named(argument)} has {counted(width, noun)}, but the model uses {len(used)}: {listing(names, 3)}.",
            f"Give those {noun}s in that order, or put their headings in {named(argument)}.",
            REF,
        )
    return {at: layout.index(at) for at in used}
